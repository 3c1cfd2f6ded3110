"""Marked stretches of an object's text."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

from annolab.core.erasure import is_placeholder
from annolab.core.errors import UsageError
from annolab.core.kinds import Kind, Problem, as_json
from annolab.core.text import quoted

if TYPE_CHECKING:
    from annolab.core.table import Content

_TYPED = re.compile(r"(.+):([0-9]{1,9})[-–]([0-9]{1,9})", re.DOTALL)
_ADDRESS = re.compile(r"([a-z][a-z0-9+]*://|/data/)\S+")
OFFSETS = "Offsets count characters from 0, an emoji as one, and the end is exclusive."


class Span(NamedTuple):
    """Characters (code points) from `start` up to, but not including, `end`."""

    start: int
    end: int
    category: str

    def __str__(self) -> str:
        return f"{self.category}:{self.start}-{self.end}"

    @property
    def is_forwards(self) -> bool:
        return 0 <= self.start < self.end < 2**31


Spans = tuple[Span, ...]  # sorted; none at all means "read, nothing marked"


def spans(marked: Iterable[Sequence[Any]]) -> Spans:
    """Return the one spelling of some spans, each given as start, end and category."""
    return tuple(sorted({Span(*span) for span in marked}))


class SpanKind(Kind[Spans]):
    """An answer is all of a reviewer's spans on one object."""

    name = "spans"
    answer_class = tuple
    described = "reviewers mark spans of text"
    measure_class = "annolab.kinds.spans.measure:SpanMeasure"
    view_class = "annolab.kinds.spans.view:SpanView"
    has_categories = True
    empty = ()
    chance_corrected = False
    figure = "F1"
    titles = MappingProxyType(
        {"f1_exact": ("Exact F1", "exact F1"), "f1_overlap": ("Overlapping F1", "overlapping F1")}
    )
    frame_columns = MappingProxyType({"start": "Int64", "end": "Int64"})
    checks_content = True

    def parts(self, answer: Spans) -> list[str]:
        return list(map(str, answer))

    def ruling(self, parts: Sequence[str], question: str) -> Spans:
        found = [match for match in map(_TYPED.fullmatch, parts) if match]
        if len(found) < len(parts):
            raise UsageError(f'"{question}" takes spans.', "Give CATEGORY:START-END.")
        return spans((int(match[2]), int(match[3]), match[1]) for match in found)

    def joined(self, pieces: Sequence[Spans]) -> Spans:
        return spans(span for piece in pieces for span in piece)

    def misfit(
        self, answer: Spans, name: str, content: "Content", text: str | None, *, stored: bool
    ) -> Problem | None:
        for span in answer:
            if not span.is_forwards:
                cause = f"{span.start} to {span.end} is not a span."
                return cause, f"The end must come after the start. {OFFSETS}"
        own = content.text
        if not (answer and own) or is_placeholder(own) or _ADDRESS.fullmatch(own):
            return None  # the text itself is elsewhere
        # A tool may have shown one of the fields.
        room, last = (
            max(map(len, (own, *content.fields.values()))),
            max(answer, key=lambda s: s.end),
        )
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
        return spans((start, end, new) for start, end, old in answer if (new := rename(old)))

    def in_words(self, answer: Spans) -> str:
        return ", ".join(f"{s.category} {s.start}–{s.end}" for s in answer) or "(nothing marked)"

    def to_json(self, answer: Spans) -> Any:
        return {self.name: [list(span) for span in answer]}

    def from_json(self, value: Any) -> Spans:
        return tuple(Span(*span) for span in value[self.name])

    def to_cell(self, answer: Spans) -> str:
        return as_json(answer)

    def from_cell(self, cell: str) -> Spans:
        try:
            if isinstance(listed := json.loads(cell), list):
                found = spans((start, end, str.strip(name)) for start, end, name in listed)
                if all(type(s.start) is type(s.end) is int and s.is_forwards for s in found):
                    return found
        except (ValueError, TypeError, RecursionError):
            pass
        raise ValueError('Write it as [[0, 5, "a"]].')

    def frame_rows(self, answer: Spans) -> list[tuple[Any, ...]]:
        """A text that was read and left unmarked keeps one row, with no label."""
        return [(span.category, span.start, span.end) for span in answer] or [(None, None, None)]


def _words(answer: Spans, text: str) -> list[list[str]]:
    return [text[span.start : span.end].split() for span in answer]


SPANS = SpanKind()
