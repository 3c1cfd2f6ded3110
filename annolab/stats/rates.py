"""Conger's and Fleiss' kappa for a yes/no question, from summary figures alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annolab.core.errors import UsageError
from annolab.stats.estimates import Estimate
from annolab.stats.interval import TINY

SAME_ANSWER = "everybody always gave the same answer, so agreement cannot be told from chance"
NO_COUNTS = "an interval needs the labels themselves"


@dataclass(frozen=True, slots=True, kw_only=True)
class FromRates:
    conger: Estimate
    fleiss: Estimate
    possible: tuple[float, float]
    """The least and most pair agreement that reviewers with these rates can reach."""


def kappas_from_rates(observed: float, rates: Sequence[float]) -> FromRates:
    """Both kappas from the share of agreeing pairs and each reviewer's rate of saying yes.

    >>> round(kappas_from_rates(0.78, [0.25, 0.55, 0.40]).conger.value, 4)
    0.5556
    """
    if len(rates) < 2:
        raise UsageError(
            "Kappa needs the rates of at least two reviewers.", "Give them as in 0.25,0.55,0.40."
        )
    for what, share in [("Observed agreement", observed), *(("A rate", rate) for rate in rates)]:
        if not 0 <= share <= 1:
            raise UsageError(
                f"{what} must lie between 0 and 1, not {share:g}.", "Write 78% as 0.78."
            )
    yes, r = np.sort(np.asarray(rates, dtype=np.float64)), len(rates)
    total, pairs = float(yes.sum()), r * (r - 1) / 2
    own_rates = 1 - float(yes @ (r - 1 - (total - yes))) / pairs
    pooled = 1 - 2 * (total / r) * (1 - total / r)

    def kappa(chance: float) -> Estimate:
        if 1 - chance < TINY:
            return Estimate(undefined=SAME_ANSWER, pa=observed, pe=chance)
        value = (observed - chance) / (1 - chance)
        return Estimate(value=value, no_interval=NO_COUNTS, pa=observed, pe=chance)

    # Agreement is highest when the stricter reviewer's yeses are all among the other's, and lowest
    # when the yeses are spread over the objects as evenly as whole votes allow.
    gaps = float(yes @ (2 * np.arange(r) - r + 1))
    votes, extra = divmod(total, 1)
    split = (1 - extra) * votes * (r - votes) + extra * (votes + 1) * (r - votes - 1)
    return FromRates(
        conger=kappa(own_rates),
        fleiss=kappa(pooled),
        possible=(1 - split / pairs, 1 - gaps / pairs),
    )
