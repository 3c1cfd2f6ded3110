"""The results of a question that takes rankings."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from annolab.kinds.agreement import AgreementBasis, counts_of
from annolab.kinds.pairs import PairBasis
from annolab.kinds.reviewers import ReviewersBasis
from annolab.stats.estimates import Estimate
from annolab.stats.means import Figure
from annolab.study.accuracy import accuracy_columns
from annolab.study.results import flat


@dataclass(frozen=True, kw_only=True)
class RankAgreement(AgreementBasis):
    """One question's figures. Shares are of pairs of options that two reviewers both ranked."""

    tau: Estimate
    compared: int  # objects on which two labels share two options
    observed_distance: float | None
    pair_agreement: float | None
    tied_share: float | None
    kendall_w: float | None
    kendall_w_objects: int  # those whose reviewers ranked the same options, and not all tied
    left_share: Figure | None  # of the untied choices between two sides
    explanation: dict[str, float] | None = None

    @property
    def kappa(self) -> Estimate:
        """The headline figure."""
        return self.tau

    def figure_rows(self) -> list[dict[str, Any]]:
        names = ("pair_agreement", "tied_share", "kendall_w")
        figures = {"tau": self.tau} | {n: Estimate(value=getattr(self, n)) for n in names}
        return [{"coefficient": n, **flat(x), **counts_of(self)} for n, x in figures.items()]


@dataclass(frozen=True, slots=True, kw_only=True)
class RankPair(PairBasis):
    """Two reviewers. `kappa` is their tau, and `agreement` the option pairs ordered alike."""

    def figures(self) -> Mapping[str, Any]:
        return flat(self.kappa, "tau")


@dataclass(frozen=True, slots=True, kw_only=True)
class RankReviewer:
    """One reviewer, with their tau against all colleagues on the same objects."""

    reviewer: str
    labels: int
    tau: Estimate
    left_share: float | None  # of their untied choices between two sides
    left_share_ci: tuple[float, float] | None
    flags: tuple[str, ...]
    excess: float | None
    p_holm: float | None


@dataclass(frozen=True, kw_only=True)
class RankReviewers(ReviewersBasis[RankReviewer]):
    """The reviewers of a question that takes rankings."""

    def rows(self) -> list[dict[str, Any]]:
        scores = accuracy_columns(self.accuracy)
        return [
            {
                "reviewer": member.reviewer,
                "labels": member.labels,
                **flat(member.tau, "tau"),
                "left_share": member.left_share,
                "excess": member.excess,
                "p_holm": member.p_holm,
                "flags": " ".join(member.flags),
                **scores.get(member.reviewer, {}),
            }
            for member in self.members
        ]
