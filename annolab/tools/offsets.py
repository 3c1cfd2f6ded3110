"""Converting span offsets to code points. Editors run in browsers, where an emoji counts as two."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from annolab.core.answers import Answer, in_words
from annolab.ingest.cells import cell_text
from annolab.kinds.marks import UNLABELLED
from annolab.kinds.spans import Attributes, Mark, Span, spans

_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")
_TEXTS_KEPT = 8  # so that a long text is searched once, and not for each of its spans


def span(start: Any, end: Any, category: Any) -> Span:
    """Make a span from a file's values, which must be two whole numbers and a name."""
    first, last = offset(start), offset(end)
    if first is None or last is None or not isinstance(category, str | int | float):
        raise TypeError("a span needs two whole numbers and a label")
    return Span(first, last, cell_text(category) or UNLABELLED)


def attributes(chosen: Iterable[tuple[str, Mark, Answer | None]]) -> dict[str, Answer | None]:
    """Make an answer to each question of the values chosen for spans. Ticks are one value."""
    marked: dict[str, list[Sequence[Any]]] = {}
    for question, marks, value in chosen:
        if value:
            valued = (*marks[:2], in_words(value), *marks[3:])
            marked.setdefault(question, []).append(valued)
    return {question: Attributes(spans(found)) for question, found in marked.items()}


def offset(value: Any) -> int | None:
    """Read a whole number, which a script may have turned into `4.0` or `"4"`."""
    if type(value) is int:
        return value
    digits = cell_text(value) or ""
    return int(digits) if digits.isdecimal() and len(digits) < 16 else None


def by_quotation(marked: Span, text: Any, quotation: Any) -> Span:
    """Count in whichever unit makes the span cover the words that the tool saved with it.

    >>> by_quotation(Span(3, 7, "X"), "🚀 lamp", "lamp")
    Span(start=2, end=6, category='X')
    """
    return fragments_by_quotation([marked], text, quotation)[0]


def fragments_by_quotation(fragments: list[Span], text: Any, quotation: Any) -> list[Span]:
    r"""Do as `by_quotation` for a span in pieces, whose words were saved with spaces between.

    An editor may also have counted a Windows line break as one character.

    >>> fragments_by_quotation([Span(2, 3, "X"), Span(7, 8, "X")], "a\r\nb 🚀 c", "b c")
    [Span(start=3, end=4, category='X'), Span(start=7, end=8, category='X')]
    """
    if not isinstance(text, str):
        return fragments
    for found in _readings(fragments, text):
        if " ".join(text[piece.start : piece.end] for piece in found) == quotation:
            return found
    return fragments


def _readings(fragments: list[Span], text: str) -> Iterator[list[Span]]:
    yield fragments
    yield [_from_utf16(piece, text) for piece in fragments]
    shown, breaks = _with_short_breaks(text)
    if breaks:
        for counted in (fragments, [_from_utf16(piece, shown) for piece in fragments]):
            yield [
                Span(start + bisect_left(breaks, start), end + bisect_left(breaks, end), category)
                for start, end, category in counted
            ]


@lru_cache(_TEXTS_KEPT)
def _with_short_breaks(text: str) -> tuple[str, list[int]]:
    """Make each Windows line break one character, and say where those now are."""
    breaks = [found.start() - n for n, found in enumerate(re.finditer("\r\n", text))]
    return text.replace("\r\n", "\n"), breaks


def from_browser(marked: Span, text: Any) -> Span:
    """Convert UTF-16 offsets, unless only the numbers as they stand fall between words.

    Spans that a script put into the tool are counted in code points already.

    >>> [from_browser(Span(*at, "X"), "🚀 red lamp")[:2] for at in [(3, 6), (2, 5)]]
    [(2, 5), (2, 5)]
    """
    if not isinstance(text, str):
        return marked
    converted = _from_utf16(marked, text)
    if _covers_words(marked, text) and not _covers_words(converted, text):
        return marked
    return converted


def _from_utf16(marked: Span, text: str) -> Span:
    """Convert offsets; a span that cuts an emoji in two takes in all of it."""
    halves = [] if text.isascii() else _second_halves(text)
    start, end, category = marked
    if start < 0 or end > len(text) + len(halves):
        return marked
    return Span(start - bisect_right(halves, start), end - bisect_left(halves, end), category)


@lru_cache(_TEXTS_KEPT)
def _second_halves(text: str) -> list[int]:
    """Return the UTF-16 offsets of the units that end a character of two."""
    return [found.end() + n for n, found in enumerate(_TWO_UNITS.finditer(text))]


def _covers_words(marked: Span, text: str) -> bool:
    words = text[marked.start : marked.end]
    if not words or marked.end > len(text) or words != words.strip():
        return False
    edges = (text[max(at - 1, 0) : at + 1] for at in (marked.start, marked.end))
    return not any(len(edge) == 2 and edge.isalnum() for edge in edges)
