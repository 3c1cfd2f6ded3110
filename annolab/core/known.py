"""What a project already knows, against which new labels are cleaned."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from annolab.core.codebook import Codebook
from annolab.core.columns import Column, Ints, Mask
from annolab.core.study import Round
from annolab.core.table import Labels, QuestionInfo


@dataclass(frozen=True, slots=True, kw_only=True)
class Arrivals:
    """A batch's rows, before their answers are checked and a reviewer's two are made one."""

    labels: Labels  # a sheet's rulings are among them, with no reviewer
    names: list[str]  # of the objects
    lasting: Mask  # the objects whose names hold in every round
    humans: Mask  # the rows that are people's
    ground_truth: Mask  # the rows that their tool marks so
    pieces: Mask  # the rows that may each be one tick or span of an answer
    has_texts: bool
    fixed: bool  # a column names each row's round
    named: bool  # the files name their rounds, in a column or in their own names

    def take(self, rows: Ints) -> "Arrivals":
        """Select rows."""
        marks = {name: getattr(self, name)[rows] for name in ("humans", "ground_truth", "pieces")}
        return replace(self, labels=self.labels.take(rows), **marks)


@dataclass(frozen=True, slots=True, kw_only=True)
class Routes:
    """Where the rows of `Arrivals` belong."""

    rounds: Column[str]
    only_gold: Mask  # ground truth that somebody outside the round added


@dataclass(frozen=True, kw_only=True)
class Known:
    """The defaults describe an empty project."""

    rounds: Sequence[Round] = ()  # each keeps its spelling, codebook and declared categories
    codebook: Codebook | None = None  # for rounds that are new
    codebooks: Sequence[Codebook] = ()  # every version, oldest first
    questions: Mapping[str, QuestionInfo] = field(default_factory=dict)  # as last ingested
    categories: Mapping[str, Sequence[str]] = field(default_factory=dict)  # in use, by question
    # The present name of someone already stored or aliased, from any spelling; else None.
    reviewer: Callable[[str], str | None] = lambda name: None
    models: frozenset[str] = frozenset()  # by their present names
    images: Callable[[], Sequence[str]] = tuple  # the ids of the objects that hold regions
    route: Callable[[Arrivals], Routes] | None = None  # finds the rows that stored rounds hold
    carried: frozenset[str] = frozenset()  # the rounds in which `route` found some

    @cached_property
    def by_name(self) -> dict[str, Round]:
        """The rounds, by their present names."""
        return {round_.name: round_ for round_ in self.rounds}
