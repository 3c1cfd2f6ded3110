"""Several questions at once: a row for each, worst first, and their mean."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from typing import Any, ClassVar

from annolab.core.kinds import kind_of
from annolab.render.result import NOT_JSON, plain
from annolab.stats.estimates import Estimate
from annolab.study.results import Basis, Q, Report, Skipped


@dataclass(frozen=True, slots=True, kw_only=True)
class SummaryRow:
    """One question's leading figure. Without a `value`, `undefined` says why."""

    question: str
    type: str
    coefficient: str | None = None
    weights: str | None = None
    objects: int = 0  # those that the figure rests on
    value: float | None = None
    ci: tuple[float, float] | None = None
    undefined: str | None = None
    no_interval: str | None = None
    verdict: str | None = None
    cohen: bool = field(default=False, metadata=NOT_JSON)  # two reviewers labelled them all

    @classmethod
    def of(
        cls, one: Basis, coefficient: str, found: Estimate, verdict: str | None = None
    ) -> "SummaryRow":
        return cls(
            question=one.question,
            type=one.type,
            coefficient=coefficient,
            weights=one.weights,
            objects=one.pairable,
            value=found.value,
            ci=found.ci,
            undefined=found.undefined,
            no_interval=found.no_interval,
            verdict=verdict,
            cohen=one.counted.reviewers == 2 and one.pairable == one.counted.objects,
        )

    @property
    def measure(self) -> tuple[str | None, ...]:
        """What two figures must share to be alike."""
        return self.coefficient, self.weights, None if kind_of(self.type).single else self.type


@dataclass(frozen=True, slots=True, kw_only=True)
class Mean:
    """The mean of the questions that one coefficient measures under the same weights."""

    coefficient: str | None
    weights: str | None
    value: float
    questions: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Summary:
    """All questions, worst first. Each counts once in the mean, whatever its size."""

    questions: tuple[SummaryRow, ...]
    mean: float | None
    left_out: tuple[str, ...]  # of the mean
    mixed: bool  # the mean is of unlike coefficients
    means: tuple[Mean, ...]  # one for each coefficient, the commonest first


def summarise(rows: Iterable[SummaryRow], worst: Sequence[Sequence[str | None]] = ()) -> Summary:
    """Sort by verdict, in the classes of `worst`, and then by figure.

    A figure that is not corrected for chance never shares a mean with one that is.
    """
    ranks = {verdict: rank for rank, verdicts in enumerate(worst) for verdict in verdicts}
    ordered = sorted(
        rows, key=lambda row: (ranks.get(row.verdict, len(worst)), row.value is None, row.value)
    )
    measured = [row for row in ordered if row.value is not None]
    averaged = [row for row in measured if kind_of(row.type).chance_corrected] or measured
    names = {row.question for row in averaged}
    return Summary(
        questions=tuple(ordered),
        mean=mean_of(row.value for row in averaged),
        left_out=tuple(row.question for row in ordered if row.question not in names),
        mixed=len(alike(averaged)) > 1,
        means=tuple(
            Mean(
                coefficient=group[0].coefficient,
                weights=group[0].weights,
                value=fmean(row.value or 0 for row in group),
                questions=tuple(row.question for row in group),
            )
            for group in alike(measured)
        ),
    )


def alike(rows: Iterable[SummaryRow]) -> list[list[SummaryRow]]:
    """Group the rows that have a figure by its coefficient and weights, the largest first."""
    groups: dict[tuple[str | None, ...], list[SummaryRow]] = {}
    for row in rows:
        if row.value is not None:
            groups.setdefault(row.measure, []).append(row)
    return sorted(groups.values(), key=len, reverse=True)


def mean_of(values: Iterable[float | None]) -> float | None:
    """Average the values that are defined."""
    defined = [value for value in values if value is not None]
    return fmean(defined) if defined else None


@dataclass(frozen=True, kw_only=True, repr=False)
class SummarisedReport(Report[Q]):
    """An analysis that shows several questions as one table."""

    WORST: ClassVar[Sequence[Sequence[str | None]]] = ()  # see `summarise`

    def summary_row(self, one: Q) -> SummaryRow:
        """Return a question's leading figure."""
        raise NotImplementedError

    @cached_property
    def summary(self) -> Summary:
        """A row for each question, worst first, and their mean."""
        rows = (
            SummaryRow(question=one.question, type=one.type, undefined=one.skipped)
            if isinstance(one, Skipped)
            else self.summary_row(one)
            for one in self.questions
        )
        return summarise(rows, self.WORST)

    @property
    def summarised(self) -> bool:
        """Whether its screen is the one table."""
        return len(self.questions) > 1

    def to_dict(self) -> dict[str, Any]:
        found = super().to_dict()
        return found | {"summary": plain(self.summary)} if len(self.questions) > 1 else found
