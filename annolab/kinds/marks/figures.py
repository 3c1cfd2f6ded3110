"""The results for a question of marks. Each kind names its own figures."""

from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

from annolab.core.columns import Ints
from annolab.core.mentions import VERBATIM
from annolab.core.options.analysis import AnalysisOptions
from annolab.kinds.agreement import AgreementBasis, counts_of
from annolab.kinds.categories import CategoriesBasis
from annolab.kinds.marks import MarkKind
from annolab.kinds.reviewers import ReviewersBasis
from annolab.render.result import NOT_JSON, Result
from annolab.stats.estimates import Estimate
from annolab.stats.f1 import Bootstrap, Ratio
from annolab.stats.marks import MarkCounts, MarkPanel
from annolab.study.accuracy import accuracy_columns
from annolab.study.results import flat
from annolab.study.selection import Selection


class Outcomes(SimpleNamespace):
    """What became of marks when held against a colleague's. The last four add up to the first.

    `compared` counts a mark once for each colleague who saw its object. Its partner is `exact` or
    `tight`, has another `boundary`, or another `category`; or it has none, and was `missed`.
    """

    def to_dict(self) -> dict[str, int]:
        return dict(vars(self))


@dataclass(frozen=True, kw_only=True)
class Named:
    """Has figures under the names that their kind gives them, as attributes and as JSON keys."""

    named: dict[str, Any] = field(metadata=VERBATIM)

    def __getattr__(self, name: str) -> Any:
        try:
            return vars(self)["named"][name]
        except KeyError:
            raise AttributeError(name) from None

    def to_dict(self) -> dict[str, Any]:
        found = Result.to_dict(self)  # type: ignore[arg-type]
        own = found.pop("named")
        return {**found, **own}

    @property
    def estimates(self) -> dict[str, Estimate]:
        """The two figures that have intervals. The first leads."""
        return {name: x for name, x in self.named.items() if isinstance(x, Estimate)}

    @property
    def leading(self) -> Estimate:
        return next(iter(self.estimates.values()))

    def columns(self, kind: Any) -> dict[str, Any]:
        """Spread the figures over the columns of a table."""
        found: dict[str, Any] = {}
        for name, value in self.named.items():
            if isinstance(value, Estimate):
                parts = flat(value, name).items()
                found |= {key if key == name else f"{name}_{key}": x for key, x in parts}
            elif isinstance(value, Outcomes):
                found |= {f"{kind.plural}_{key}": count for key, count in vars(value).items()}
            else:
                found[name] = value
        return found


@dataclass(frozen=True, kw_only=True)
class MarkAgreement(Named, AgreementBasis):
    """One question's figures. A label is one reviewer's marks on one object."""

    nothing_marked: int  # labels with no mark
    explanation: dict[str, float] | None = None

    @property
    def kappa(self) -> Estimate:
        """The headline figure."""
        return self.leading

    def figure_rows(self) -> list[dict[str, Any]]:
        others = {name: x for name, x in self.named.items() if name not in self.estimates}
        counts = {**counts_of(self), **Named(named=others).columns(self.kind)}
        return [{"coefficient": name, **flat(x), **counts} for name, x in self.estimates.items()]


@dataclass(frozen=True, kw_only=True)
class MarkCategory(Named):
    """The figures on the marks of one category."""

    category: str


@dataclass(frozen=True, kw_only=True)
class MarkCategories(CategoriesBasis[MarkCategory]):
    """A question's categories. A boundary is two categories on the same thing."""

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"category": entry.category, **entry.columns(self.kind)} for entry in self.categories
        ]


@dataclass(frozen=True, kw_only=True)
class MarkReviewer(Named):
    """One reviewer, against all colleagues on the same objects."""

    reviewer: str
    labels: int
    flags: tuple[str, ...]
    excess: float | None
    p_holm: float | None


@dataclass(frozen=True, kw_only=True)
class MarkReviewers(Named, ReviewersBasis[MarkReviewer]):
    """A question's reviewers."""

    kappa: Estimate = field(metadata=NOT_JSON)  # the headline figure

    def rows(self) -> list[dict[str, Any]]:
        scores = accuracy_columns(self.accuracy)
        return [
            {
                "reviewer": member.reviewer,
                "labels": member.labels,
                **member.columns(self.kind),
                "excess": member.excess,
                "p_holm": member.p_holm,
                "flags": " ".join(member.flags),
                **scores.get(member.reviewer, {}),
            }
            for member in self.members
        ]


def bootstrap_of(options: AnalysisOptions) -> Bootstrap:
    """Return the bootstrap behind the intervals."""
    return Bootstrap(level=options.level, seed=options.seed, samples=options.samples)


class Counting:
    """Turns the counts of some of a question's meetings into figures."""

    def __init__(self, selection: Selection) -> None:
        assert isinstance(selection.panel, MarkPanel)
        assert isinstance(selection.kind, MarkKind)
        self.panel, self.kind = selection.panel, selection.kind
        self._bootstrap = bootstrap_of(selection.options)

    def estimates(
        self, objects: Ints, counts: MarkCounts, category: int | None = None
    ) -> dict[str, Estimate]:
        """Estimate both figures from counts, each of which is on one of `objects`."""
        units, chance = self.panel.units(objects), self.panel.chance
        return {
            name: self._bootstrap.estimate(
                Ratio.of(units, counts.matched(name), counts.marks, chance(name, category))
            )
            for name in self.kind.figures
        }

    def outcomes(self, counts: MarkCounts, *, per_crossing: int = 2) -> Outcomes:
        """Add up counts. A category's own counts hold only its half of each crossed match."""
        marks, strict, loose = (int(x.sum()) for x in (counts.marks, counts.strict, counts.loose))
        crossed = per_crossing * int(counts.crossed.sum())
        return Outcomes(
            compared=marks,
            **{self.kind.strict: 2 * strict},
            boundary=2 * (loose - strict),
            category=crossed,
            missed=marks - 2 * loose - crossed,
        )
