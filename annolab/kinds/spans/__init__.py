"""Marked stretches of an object's text."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

from annolab.core.erasure import is_placeholder
from annolab.core.errors import UsageError
from annolab.core.kinds import Problem, as_json
from annolab.core.text import quoted
from annolab.kinds.marks import NOTHING, OVERLAPPING, UNLABELLED, MarkKind

if TYPE_CHECKING:
    from annolab.core.table import Content

_PIECE = r"([0-9]{1,9})[-–]([0-9]{1,9})"
_TYPED = re.compile(rf"(.+):({_PIECE}(?:\+{_PIECE})*)", re.DOTALL)
_ADDRESS = re.compile(r"([a-z][a-z0-9+]*://|/data/)\S+")
OFFSETS = "Offsets count characters from 0, an emoji as one, and the end is exclusive."


Pieces = tuple[tuple[int, int], ...]


class Span(NamedTuple):
    """Characters (code points) from `start` up to, but not including, `end`."""

    start: int
    end: int
    category: str

    def __str__(self) -> str:
        return f"{self.category}:{self.start}-{self.end}"

    @property
    def pieces(self) -> Pieces:
        return (self[:2],)


class SplitSpan(NamedTuple):
    """One entity in several pieces, which run from `start` to `end`."""

    start: int
    end: int
    category: str
    pieces: Pieces

    def __str__(self) -> str:
        return f"{self.category}:{_places(self, '-')}"


Mark = Span | SplitSpan
Spans = tuple[Mark, ...]  # sorted; none at all means "read, nothing marked"


class Attributes(Spans):
    """Spans whose category is a value that was chosen for them. They equal no plain spans."""

    __slots__ = ()
    __hash__ = tuple.__hash__

    def __eq__(self, other: object) -> bool:
        return type(other) is Attributes and tuple.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other


def spans(marked: Iterable[Sequence[Any]]) -> Spans:
    """Sort spans, each given as start, end, category and perhaps pieces, and drop repeats."""
    found = {Span(*span) if len(span) == 3 else entity(*span[2:]) for span in marked}
    return tuple(sorted(found))


def entity(category: str, pieces: Iterable[Sequence[int]]) -> Mark:
    """Make one span of its pieces, joining those that meet.

    >>> [str(entity("a", pieces)) for pieces in ([(7, 9), (0, 5)], [(0, 5), (5, 9)])]
    ['a:0-5+7-9', 'a:0-9']
    """
    joined: list[tuple[int, int]] = []
    for start, end in sorted(map(tuple, pieces)):
        if joined and joined[-1][0] < joined[-1][1] >= start and start < end:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    whole = joined[0][0], joined[-1][1], category
    return Span(*whole) if len(joined) == 1 else SplitSpan(*whole, tuple(joined))


def quotation(span: Mark, text: str) -> str:
    """Return the words that a span marks."""
    return " … ".join(text[start:end] for start, end in span.pieces)


def read_pieces(text: str) -> list[tuple[int, int]]:
    """Read pieces such as `0-5+7-9`."""
    return [(int(start), int(end)) for start, end in re.findall(_PIECE, text)]


def _places(span: Mark, dash: str) -> str:
    return "+".join(f"{start}{dash}{end}" for start, end in span.pieces)


def _backwards(answer: Spans) -> Iterator[tuple[int, int]]:
    return (at for span in answer for at in span.pieces if not 0 <= at[0] < at[1] < 2**31)


class SpanKind(MarkKind[Spans]):
    """An answer is all of a reviewer's spans on one object."""

    name = "spans"
    answer_class: type = tuple
    described = "reviewers mark spans of text"
    measure_class = "annolab.kinds.spans.measure:SpanMeasure"
    view_class = "annolab.kinds.spans.view:SpanView"
    empty: Spans = ()
    titles = MappingProxyType({"f1_exact": ("Exact F1", "exact F1"), "f1_overlap": OVERLAPPING})
    frame_columns = MappingProxyType({"start": "Int64", "end": "Int64", "pieces": "str"})

    def _of(self, marked: Iterable[Sequence[Any]]) -> Spans:
        answer: Spans = self.answer_class(spans(marked))
        return answer

    def parts(self, answer: Spans) -> list[str]:
        return list(map(str, answer))

    def ruling(self, parts: Sequence[str], question: str) -> Spans:
        found = [match for match in map(_TYPED.fullmatch, parts) if match]
        if len(found) < len(parts):
            raise UsageError(f'"{question}" takes spans.', "Give CATEGORY:START-END.")
        return self._of(entity(match[1], read_pieces(match[2])) for match in found)

    def joined(self, pieces: Sequence[Spans]) -> Spans:
        return self._of(span for piece in pieces for span in piece)

    def misfit(
        self, answer: Spans, name: str, content: "Content", text: str | None, *, stored: bool
    ) -> Problem | None:
        for start, end in _backwards(answer):
            cause = f"{start} to {end} is not a span."
            return cause, f"The end must come after the start. {OFFSETS}"
        own = content.text
        if not (answer and own) or is_placeholder(own) or _ADDRESS.fullmatch(own):
            return None  # the text itself is elsewhere
        # A tool may have shown one of the fields.
        room = max(map(len, (own, *content.fields.values())))
        last = max(answer, key=lambda span: span.end)
        if last.end > room:
            outside = f'The span {last.start} to {last.end} is outside the text of "{name[:80]}"'
            return f"{outside}, which has {room:,} characters.", OFFSETS
        if text and text != own and _words(answer, text) != _words(answer, own):
            other = "from the stored one" if stored else "here than in its other rows"
            cause = (
                f"The text of {quoted([name])} is spaced differently {other}, so the same offsets "
                "are other characters."
            )
            if stored:
                return cause, "Give the spans on the text as it was first loaded."
            return cause, "Give every reviewer's spans on one copy of the text."
        return None

    def categories(self, answer: Spans) -> list[str]:
        return [span.category for span in answer]

    def renamed(self, answer: Spans, rename: Callable[[str], str | None]) -> Spans:
        names = {name: rename(name) for name in set(self.categories(answer))}
        if all(old == new for old, new in names.items()):
            return answer
        return self._of((*s[:2], names[s.category], *s[3:]) for s in answer if names[s.category])

    def in_words(self, answer: Spans) -> str:
        return ", ".join(f"{span.category} {_places(span, '–')}" for span in answer) or NOTHING

    def to_json(self, answer: Spans) -> Any:
        return {self.name: [list(span) for span in answer]}

    def from_json(self, value: Any) -> Spans:
        return self._of(value[self.name])

    def to_cell(self, answer: Spans) -> str:
        return as_json(answer)

    def from_cell(self, cell: str) -> Spans:
        try:
            if isinstance(listed := json.loads(cell), list):
                found = self._of((a, b, str.strip(name), *rest) for a, b, name, *rest in listed)
                ends = {type(x) for span in found for piece in span.pieces for x in piece}
                if ends <= {int} and not any(_backwards(found)):
                    return found
        except (ValueError, TypeError, IndexError, RecursionError):
            pass
        raise ValueError('Write it as [[0, 5, "a"]].')

    def frame_rows(self, answer: Spans) -> list[tuple[Any, ...]]:
        """A text that was read and left unmarked keeps one row, with no label."""
        return [
            (span.category, span.start, span.end, _places(span, "-") if span[3:] else None)
            for span in answer
        ] or [(None,) * 4]


class AttributeKind(SpanKind):
    """An answer is the value that a reviewer chose for each of their spans."""

    name = "attributes"
    answer_class = Attributes
    described = "reviewers choose a value for each span"
    measure_class = "annolab.kinds.spans.measure:AttributeMeasure"
    view_class = "annolab.kinds.spans.view:AttributeView"
    empty = Attributes()
    figure = "kappa"
    titles = MappingProxyType(
        {
            "matched_kappa": ("Kappa on matched spans", "kappa"),
            "matched_agreement": ("Agreement on matched spans", "agreement"),
        }
    )

    def converted(self, answer: Any) -> Any:
        if type(answer) is not tuple:
            return answer
        return self._of(span for span in answer if span.category != UNLABELLED)


def _words(answer: Spans, text: str) -> list[list[str]]:
    return [quotation(span, text).split() for span in answer]


SPANS = SpanKind()
ATTRIBUTES = AttributeKind()
