"""The figures of a question that takes one category."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from annolab.kinds.agreement import AgreementBasis, Part, counts_of
from annolab.stats.estimates import Estimate
from annolab.study.results import Basis, flat

if TYPE_CHECKING:
    from annolab.kinds.category.arithmetic import Arithmetic


@dataclass(frozen=True, kw_only=True)
class QuestionAgreement(AgreementBasis):
    """One question's coefficients."""

    coefficients: dict[str, Estimate]
    imbalance: float  # of the workloads: 1 when they are equal
    shares: dict[str, float]  # each category's share of the labels
    paradox: bool  # agreement is high and kappa low, because one category dominates
    weighted: dict[str, Estimate]  # the headline under other weights, on an ordered scale
    explanation: "Arithmetic | None" = None

    @property
    def kappa(self) -> Estimate:
        """The headline coefficient."""
        return self.coefficients[self.headline]

    def rows(self) -> list[dict[str, Any]]:
        def row(name: str, found: Estimate, counted: Basis | Part) -> dict[str, Any]:
            return {
                "coefficient": name,
                **flat(found),
                "pa": found.pa,
                "pe": found.pe,
                "weights": self.weights,
                **counts_of(counted),
            }

        if self.by is not None:
            return [
                {"by": part.value, **row(part.coefficient, part.kappa, part)} for part in self.by
            ]
        return [row(name, found, self) for name, found in self.coefficients.items()]
