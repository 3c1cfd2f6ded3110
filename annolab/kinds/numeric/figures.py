"""The results of a question that takes scores."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from annolab.core.columns import Floats
from annolab.kinds.agreement import AgreementBasis, counts_of
from annolab.kinds.pairs import PairBasis
from annolab.kinds.reviewers import ReviewersBasis
from annolab.render.result import NOT_JSON
from annolab.stats.estimates import Estimate
from annolab.stats.means import Figure
from annolab.stats.scores import Classic
from annolab.study.results import Basis, flat

CLASSIC = ("icc_1_1", "icc_a_1", "icc_c_1", "icc_1_k", "icc_a_k", "icc_c_k")


def _rows(figures: Mapping[str, Estimate | Figure | float | None]) -> list[dict[str, Any]]:
    def as_estimate(found: Estimate | Figure | float | None) -> Estimate:
        if isinstance(found, Figure):
            return Estimate(value=found.value, ci=found.ci)
        return found if isinstance(found, Estimate) else Estimate(value=found)

    return [{"coefficient": name, **flat(as_estimate(found))} for name, found in figures.items()]


@dataclass(frozen=True, kw_only=True)
class ScoreAgreement(AgreementBasis):
    """One question's figures. Differences are in the scores' own units."""

    icc: Estimate
    icc_form: str  # `absolute`, or `one_way` where workloads are uneven or sparse
    concordance: float | None
    alpha: float | None
    mean_difference: float | None
    within_sd: float | None
    range: tuple[float, float] | None  # the lowest and the highest score
    imbalance: float
    filled: float  # the share of object × reviewer cells that hold a score
    classic: Classic | None
    explanation: dict[str, float] | None = None

    @property
    def kappa(self) -> Estimate:
        """The headline figure."""
        return self.icc

    def figure_rows(self) -> list[dict[str, Any]]:
        names = ("icc", "concordance", "alpha", "mean_difference", "within_sd")
        rows = [row | counts_of(self) for row in _rows({n: getattr(self, n) for n in names})]
        if self.classic:
            six = _rows({name: getattr(self.classic, name) for name in CLASSIC})
            rows += [row | {"objects": self.classic.objects} for row in six]
        return rows


@dataclass(frozen=True, slots=True, kw_only=True)
class ScorePair(PairBasis):
    """Two reviewers. `kappa` is their ICC, and `agreement` the share of identical scores."""

    bias: float  # the first less the second
    mean_difference: float

    def figures(self) -> Mapping[str, Any]:
        return {
            **flat(self.kappa, "icc"),
            "bias": self.bias,
            "mean_difference": self.mean_difference,
        }


@dataclass(frozen=True, slots=True, kw_only=True)
class ScoreReviewer:
    """One reviewer. `bias` and `spread` are of their score less their colleagues' mean."""

    reviewer: str
    labels: int
    objects: int  # those that a colleague scored too
    bias: Figure
    spread: float | None
    # The mean distance from the known answers, which scores seldom match exactly.
    from_rulings: float | None
    from_gold: float | None
    flags: tuple[str, ...]
    excess: float | None
    p_holm: float | None


@dataclass(frozen=True, kw_only=True)
class ScoreReviewers(ReviewersBasis[ScoreReviewer]):
    """The reviewers of a question that takes scores."""

    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "reviewer": member.reviewer,
                "labels": member.labels,
                "bias": member.bias.value,
                "ci_low": member.bias.ci and member.bias.ci[0],
                "ci_high": member.bias.ci and member.bias.ci[1],
                "spread": member.spread,
                "from_rulings": member.from_rulings,
                "from_gold": member.from_gold,
                "excess": member.excess,
                "p_holm": member.p_holm,
                "flags": " ".join(member.flags),
            }
            for member in self.members
        ]


@dataclass(frozen=True, kw_only=True)
class BlandAltman(Basis):
    """Two reviewers in detail. Differences are the first's score less the second's."""

    left_out: int  # objects that only one of the two scored
    icc: Estimate
    bias: Figure
    sd: float | None
    limits: tuple[Figure, Figure] | None
    outside: int  # objects beyond the limits
    pearson: float | None
    concordance: float | None
    means: Floats = field(metadata=NOT_JSON, compare=False)  # by object, as are the differences
    differences: Floats = field(metadata=NOT_JSON, compare=False)

    def rows(self) -> list[dict[str, Any]]:
        lower, upper = self.limits or (None, None)
        figures: dict[str, Any] = {"icc": self.icc, "bias": self.bias, "sd": self.sd}
        figures |= {"lower_limit": lower, "upper_limit": upper}
        figures |= {"pearson": self.pearson, "concordance": self.concordance}
        return [row | {"objects": self.objects} for row in _rows(figures)]
