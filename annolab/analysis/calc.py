"""Conger's and Fleiss' kappa from summary figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from annolab.model.result import Result
from annolab.stats.calc import kappas_from_rates
from annolab.stats.estimates import Estimate

_ROUNDING = 0.01  # what figures quoted to two places can be out by


@dataclass(frozen=True, kw_only=True, repr=False)
class Calculation(Result):
    """What `calc` finds."""

    observed: float
    rates: tuple[float, ...]
    conger: Estimate
    fleiss: Estimate
    possible: tuple[float, float]  # the least and most agreement that the rates allow
    consistent: bool  # whether real labels could give these figures

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"coefficient": name, "value": one.value, "pa": one.pa, "pe": one.pe}
            for name, one in (("conger", self.conger), ("fleiss", self.fleiss))
        ]


def calculate(observed: float, rates: Sequence[float]) -> Calculation:
    """Take the share of agreeing pairs on a yes/no question, and each reviewer's rate of yes."""
    found = kappas_from_rates(observed, rates)
    least, most = found.possible
    return Calculation(
        observed=observed,
        rates=tuple(rates),
        conger=found.conger,
        fleiss=found.fleiss,
        possible=found.possible,
        consistent=least - _ROUNDING <= observed <= most + _ROUNDING,
    )
