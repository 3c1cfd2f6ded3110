"""What a project already knows, against which new labels are cleaned."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from annolab.model.codebook import Codebook
from annolab.model.study import Round
from annolab.model.table import QuestionInfo


@dataclass(frozen=True, slots=True, kw_only=True)
class Known:
    """The defaults describe an empty project."""

    rounds: Sequence[Round] = ()  # each keeps its spelling, codebook and declared categories
    codebook: Codebook | None = None  # for rounds that are new
    questions: Mapping[str, QuestionInfo] = field(default_factory=dict)  # as last ingested
    categories: Mapping[str, Sequence[str]] = field(default_factory=dict)  # in use, by question
    # The present name of someone already stored or aliased, from any spelling; else None.
    reviewer: Callable[[str], str | None] = lambda name: None
    models: frozenset[str] = frozenset()  # by their present names
