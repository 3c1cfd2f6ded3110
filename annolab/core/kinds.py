"""The interface of a type of answer, and finding one by its name.

A kind has three parts, which load as they are needed. `Kind` reads and spells answers,
`annolab.kinds.measure.Measure` measures agreement, and `annolab.kinds.view.KindView` shows it.
"""

import json
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cache, cached_property
from pkgutil import resolve_name
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from annolab.core.errors import InputError, UsageError
from annolab.core.text import quoted, suggest

if TYPE_CHECKING:
    from annolab.core.table import Content
    from annolab.kinds.measure import Measure
    from annolab.kinds.view import KindView

A = TypeVar("A", bound=Hashable)
Problem = tuple[str, str]  # a cause and a remedy

ENTRY_POINTS = "annolab.kinds"
BUILT_IN = {
    "nominal": "annolab.kinds.category:NOMINAL",
    "ordinal": "annolab.kinds.category:ORDINAL",
    "multi": "annolab.kinds.multilabel:MULTI",
    "spans": "annolab.kinds.spans:SPANS",
    "attributes": "annolab.kinds.spans:ATTRIBUTES",
    "regions": "annolab.kinds.regions:REGIONS",
    "numeric": "annolab.kinds.numeric:NUMERIC",
    "ranking": "annolab.kinds.ranking:RANKING",
}


class Kind(Generic[A]):
    """A type of answer. A new one needs `name`, `answer_class`, `described` and `parse`.

    `described` is a clause, such as "reviewers give a time of day". By default an answer is stored
    as `str` writes it, which `parse` must read back unchanged.
    """

    name: str  # as `--type` and codebooks spell it
    # Its answers' own class, such as a `NamedTuple`. An answer is false only if it is `empty`.
    answer_class: type
    described: str
    measure_class = "annolab.kinds.measure:Measure"
    view_class = "annolab.kinds.view:KindView"

    has_categories = False  # its answers use some, which a codebook must list
    of_categories = False  # an answer is nothing but categories, so such kinds may be pooled
    single = False  # it is one category, on a scale that weights apply to
    ordered = False  # and that scale has an order
    by_category = False  # each category is answered by itself, as yes or no
    reads_categories = False  # single categories can be analysed as it, once `converted`
    empty: A | None = None  # the answer with no parts, if answers have several
    chance_corrected = True  # else its intervals come from a bootstrap
    own_interval: str | None = None  # the method, for a corrected figure that is no kappa or alpha
    figure = "kappa"  # what its agreement is called in passing
    # The long and the short title of each figure that only this kind has.
    titles: Mapping[str, tuple[str, str]] = MappingProxyType({})
    frame_columns: Mapping[str, str] = MappingProxyType({})  # beside `label`, with their dtypes
    checks_content = False  # whether `misfit` has anything to say
    checks_setting = False  # and whether `setting` has
    dataset: str | None = None  # the function that spells its consensus as a `.json` file

    @cached_property
    def measure(self) -> "Measure":
        """What measures agreement on such answers."""
        measure: Measure = resolve_name(self.measure_class)()
        return measure

    @cached_property
    def view(self) -> "KindView":
        """What shows them, and their figures."""
        view: KindView = resolve_name(self.view_class)()
        return view

    @property
    def fits_cell(self) -> bool:
        """Whether a reviewer can type an answer in a spreadsheet, as they cannot spans."""
        return self.empty is None or self.by_category

    def __reduce__(self) -> tuple[Any, ...]:
        return kind_of, (self.name,)

    def pools_with(self, other: "Kind[Any]") -> bool:
        """Say whether one question may take both kinds of answer."""
        return self is other or (self.of_categories and other.of_categories)

    @property
    def has_kappa(self) -> bool:
        """Whether its figure is a kappa or an alpha, with their intervals and their plans."""
        return self.chance_corrected and self.own_interval is None

    def interval_method(self, asked: str) -> str:
        """Name the method behind its intervals, given what `--interval` asks for."""
        return asked if self.has_kappa else self.own_interval or "bootstrap"

    def as_compared(self, answer: A) -> A:
        """Drop what an answer keeps of how it was shown, so that the same answers are equal."""
        return answer

    def parse(self, text: str) -> A | str:
        """Read a cell of a table, or a ruling. Raise `ValueError` with the form to write."""
        return text

    def converted(self, answer: Any) -> Any:
        """Take over an answer of another kind, where a table cannot tell the two apart."""
        return answer

    def parts(self, answer: A) -> list[str]:
        """Spell an answer as `decide` takes it."""
        return [self.in_words(answer)]

    def ruling(self, parts: Sequence[str], question: str) -> A | str:
        """Undo `parts`. The caller checks its categories."""
        if len(parts) != 1:
            raise UsageError(f'"{question}" takes one answer.', "Give --category once.")
        try:
            return self.parse(parts[0])
        except ValueError as error:
            cause = f'{quoted(parts)} is no answer to "{question}".'
            raise UsageError(cause, str(error)) from None

    def ruling_among(self, parts: Sequence[str], question: str, given: Sequence[Any]) -> A | str:
        """Read a ruling that may refer to the answers `given` on its object."""
        return self.ruling(parts, question)

    def joined(self, pieces: Sequence[A]) -> A | None:
        """Make one answer of a table's rows, if answers have parts; `None` if they are rivals."""
        return None

    def misfit(
        self, answer: A, name: str, content: "Content", text: str | None, *, stored: bool
    ) -> Problem | None:
        """Say why an answer, given on `text`, cannot be to the object that has this content."""
        return None

    def setting(self, answer: A) -> str | None:
        """Say what an answer was given on, if all the answers on one object must agree on that."""
        return None

    def units(self, answer: A) -> str | None:
        """Do as `setting`, for what can be told of an answer that does not state its setting."""
        return None

    def categories(self, answer: A) -> list[str]:
        """List the categories that an answer uses."""
        return []

    def renamed(self, answer: A, rename: Callable[[str], str | None]) -> A | None:
        """Rename an answer's categories, and take out the parts whose category becomes `None`."""
        return answer

    def in_words(self, answer: A) -> str:
        """Spell an answer for a person. By default `parse` reads it back."""
        return str(answer)

    def to_json(self, answer: A) -> Any:
        """Spell an answer in JSON's types. Stores keep this, so it must not change."""
        return {self.name: self.in_words(answer)}

    def from_json(self, value: Any) -> A | str:
        """Undo `to_json`."""
        return self.parse(value[self.name])

    def to_cell(self, answer: A) -> str:
        """Spell an answer for a cell of an export."""
        return self.in_words(answer)

    def from_cell(self, cell: str) -> A | str:
        """Undo `to_cell`. Raise `ValueError` with the form to write."""
        return self.parse(cell)

    def frame_rows(self, answer: A) -> list[tuple[Any, ...]]:
        """Give an answer's rows in the frame of `annolab.read`: a label, and `frame_columns`."""
        return [(self.to_cell(answer),)]


_loaded: dict[str, Kind[Any]] = {}
_by_class: dict[type, Kind[Any]] = {}


def kind_of(name: str) -> Kind[Any]:
    """Return the kind that a question's type names."""
    if name not in _loaded:
        kind = resolve_name(BUILT_IN[name]) if name in BUILT_IN else _plug_in(name)
        _loaded[name] = kind
        _by_class.setdefault(kind.answer_class, kind)
    return _loaded[name]


def kind_holding(answer: Hashable) -> Kind[Any]:
    """Return the kind whose class an answer has, where its question is not at hand."""
    if type(answer) not in _by_class:
        # Looking for plug-ins reads a file of every installed package, so it comes last.
        names = (name for listed in (BUILT_IN.keys, _entry_points) for name in listed())
        next(name for name in names if kind_of(name).answer_class is type(answer))
    return _by_class[type(answer)]


def is_kind(name: str) -> bool:
    """Say whether a type of question is built in or installed."""
    return name in BUILT_IN or name in _entry_points()


def kind_names() -> list[str]:
    """List the built-in kinds, and then the installed ones."""
    return [*BUILT_IN, *_entry_points()]


def title_of(figure: str) -> tuple[str, str] | None:
    """Return the titles of a figure that one of the kinds in use has."""
    return next((kind.titles[figure] for kind in _loaded.values() if figure in kind.titles), None)


def as_json(value: object) -> str:
    """Spell a value for a cell, with its letters as they are."""
    return json.dumps(value, ensure_ascii=False)


@cache
def _entry_points() -> dict[str, Any]:
    from importlib.metadata import entry_points

    return {entry.name: entry for entry in entry_points(group=ENTRY_POINTS)}


def _plug_in(name: str) -> Kind[Any]:
    if name not in _entry_points():
        remedy = f"Install the package that has it. {suggest(name, kind_names())}"
        raise InputError(f'"{name}" is not a type of question.', remedy)
    try:
        loaded = _entry_points()[name].load()
        kind: Kind[Any] = loaded() if isinstance(loaded, type) else loaded
        others = [*map(kind_of, BUILT_IN), *_loaded.values()]
        if kind.name != name or any(kind.answer_class is other.answer_class for other in others):
            raise ValueError("it needs its entry point's name, and an answer class of its own")
    except Exception as error:
        cause = f'The type of question "{name}" cannot be loaded: {error}.'
        raise InputError(cause, "Mend or uninstall its package.") from None
    return kind
