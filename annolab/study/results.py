"""What the results of all analyses have in common."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from annolab.core.errors import AnnolabError, InputError
from annolab.core.kinds import Kind, kind_of
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.text import fold, suggest
from annolab.render.result import NOT_JSON, Result, json_key
from annolab.stats.estimates import Estimate
from annolab.stats.labels import CodedLabels
from annolab.study.scale import Scale

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, slots=True, kw_only=True)
class Skipped:
    """A question that an analysis has no answer for, and why."""

    question: str
    type: str
    skipped: str

    @classmethod
    def by(cls, error: AnnolabError, question: str, kind: str) -> "Skipped":
        """Give a refusal as the reason."""
        reason = str(error).removesuffix(".")
        return cls(question=question, type=kind, skipped=reason[:1].lower() + reason[1:])


@dataclass(frozen=True, slots=True, kw_only=True)
class Counts:
    """How much a figure rests on."""

    objects: int
    reviewers: int
    labels: int

    @classmethod
    def of(cls, labels: CodedLabels) -> "Counts":
        return cls(objects=labels.n_objects, reviewers=labels.n_reviewers, labels=labels.n_labels)


@dataclass(frozen=True, kw_only=True)
class Basis:
    """The labels that one question's figures rest on. Each analysis adds its own fields."""

    question: str
    type: str
    objects: int  # those with one label too
    pairable: int  # objects with two labels or more
    reviewers: int
    labels: int
    counted: Counts  # the three above, less the objects with one label unless those are kept
    groups: int | None  # groups that hold a pairable object, where objects come in groups
    weights: str
    scale: Scale
    notes: tuple[str, ...]  # sentences on what was mapped or left out

    @property
    def kind(self) -> Kind[Any]:
        """The type of its answers."""
        return kind_of(self.type)

    def rows(self) -> list[dict[str, Any]]:
        """Return this question's part of the main table."""
        raise NotImplementedError


Q = TypeVar("Q", bound=Basis)


@dataclass(frozen=True, kw_only=True, repr=False)
class Report(Result, Generic[Q]):
    """An analysis of a round, or of several pooled, question by question."""

    COLUMNS: ClassVar[tuple[str, ...]] = ()  # of the main table, where it can be empty

    round_name: str = field(metadata=json_key("round"))  # pooled rounds are joined by " + "
    round_names: tuple[str, ...] = field(metadata=NOT_JSON)
    level: float
    interval: str
    questions: tuple[Q | Skipped, ...]
    options: AnalysisOptions = field(metadata=NOT_JSON)
    stored: bool = field(default=True, metadata=NOT_JSON)  # whether further commands can see it

    def __post_init__(self) -> None:
        methods = {one.kind.interval_method(self.interval) for one in self.answered()}
        if len(methods) == 1:
            object.__setattr__(self, "interval", methods.pop())

    def question(self, name: str | None = None) -> Q:
        """Return one question's figures; a lone question needs no name."""
        names = [question.question for question in self.questions]
        if name is None and len(names) > 1:
            raise InputError("There are several questions; name one.", suggest("", names))
        for one in self.questions:
            if name is None or fold(one.question) == fold(name):
                if isinstance(one, Skipped):
                    raise InputError(f'"{one.question}" has no figures: {one.skipped}.')
                return one
        raise InputError(f'There is no question "{name}" here.', suggest(name or "", names))

    def answered(self) -> list[Q]:
        """Return the questions that have figures."""
        return [question for question in self.questions if not isinstance(question, Skipped)]

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"round": self.round_name, "question": question.question, **row}
            for question in self.answered()
            for row in question.rows()
        ]

    def to_frame(self) -> "pd.DataFrame":
        frame = super().to_frame()
        return frame if len(frame) else frame.reindex(columns=["round", "question", *self.COLUMNS])


def flat(estimate: Estimate, name: str = "value") -> Mapping[str, Any]:
    """Spread an estimate over the columns of a table."""
    low, high = estimate.ci or (None, None)
    return {
        name: estimate.value,
        "se": estimate.se,
        "ci_low": low,
        "ci_high": high,
        "undefined": estimate.undefined,
    }
