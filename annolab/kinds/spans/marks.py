"""Spans on their text, at a terminal and on a page."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise

from markupsafe import Markup

from annolab.core.answers import in_words
from annolab.kinds.spans import Mark, Span, Spans, quotation
from annolab.kinds.view import largest_sides
from annolab.render import words
from annolab.render.blocks import Table
from annolab.render.templates import fill

_CONTEXT = 24  # characters kept on either side of a mark
_MARKED = 36  # and at either end of a long one
_MOST_SPANS = 3
_LISTED = 15
_SPACES = re.compile(r"\s+")
_LONGEST_MARK = 400
_AROUND_MARK = 60


def marked_text(text: str | None, spans: Sequence[Mark]) -> str:
    """Put spans on their text, and shorten what lies between them.

    >>> marked_text("Ann met Bo in Oslo.", [Span(0, 3, "who"), Span(14, 18, "where")])
    '⟦who: Ann⟧ met Bo in ⟦where: Oslo⟧.'
    >>> marked_text("one two three", [Span(0, 7, "a"), Span(4, 13, "b")])
    '⟦a: one ⟦b: two /a⟧ three⟧'
    """
    if not text or not spans or max(span.end for span in spans) > len(text):
        return in_words(tuple(spans))
    # Where several meet, ends come before starts, and an inner span stays inside the outer.
    ordered = sorted(_in_pieces(spans), key=lambda span: (span.start, -span.end))
    edges = sorted(
        [(span.start, 1, at) for at, span in enumerate(ordered)]
        + [(span.end, 0, -at) for at, span in enumerate(ordered)]
    )
    parts, opened, done = list[str](), list[int](), 0
    for offset, starts, at in edges:
        room = _MARKED if opened else _CONTEXT
        parts.append(_shortened(text[done:offset], room if parts else 0, room))
        name, done = words.cut(ordered[abs(at)].category, 30), offset
        if starts:
            parts.append(f"⟦{name}: ")
            opened.append(at)
        else:
            parts.append("⟧" if opened[-1] == -at else f" /{name}⟧")
            opened.remove(-at)
    return "".join([*parts, _shortened(text[done:], _CONTEXT, 0)]).strip()


def _in_pieces(spans: Sequence[Mark]) -> list[Span]:
    """Draw a split span as its pieces, numbered."""
    return [
        Span(*piece, f"{span.category} {n}/{len(span.pieces)}" if span[3:] else span.category)
        for span in spans
        for n, piece in enumerate(span.pieces, start=1)
    ]


def _shortened(text: str, head: int, tail: int) -> str:
    return words.cut_middle(_SPACES.sub(" ", text), head, tail)


def span_sides(labels: Mapping[str, Spans], text: str | None) -> list[list[str]]:
    """Give each of the largest sides a row: who they are, and their marks."""
    times = Counter(span for answer in labels.values() for span in answer)
    agreed = {span for span, count in times.items() if count == len(labels)}
    return largest_sides(labels, lambda answer: answer, lambda spans: _excerpt(text, spans, agreed))


def _excerpt(text: str | None, spans: Sequence[Mark], agreed: Collection[Mark]) -> str:
    """Where there are too many spans to show, those that everyone marked go first."""
    shown = sorted(sorted(spans, key=agreed.__contains__)[:_MOST_SPANS])
    rest = len(spans) - len(shown)
    return marked_text(text, shown) + (f" (and {rest:,} more)" if rest else "")


def by_votes(answers: Sequence[Spans]) -> list[tuple[Mark, int]]:
    """Count those who marked each span, and put the most often marked first."""
    times = Counter(span for answer in answers for span in answer)
    return sorted(times.items(), key=lambda each: (-each[1], each[0]))


def span_votes(answers: Sequence[Spans], text: str | None) -> Table:
    """List the spans as a ruling names them, the most often marked first."""
    times = by_votes(answers)
    rows = [
        [
            str(span),
            f"{count:,} of {len(answers):,}",
            words.cut(quotation(span, text or ""), 3 * _MARKED),
        ]
        for span, count in times[:_LISTED]
    ]
    rest = f"The {_LISTED} most marked of {len(times):,} spans." if len(times) > _LISTED else ""
    return Table(["span", "marked by", "words" if text else ""], rows, "lrw", caption=rest)


def marked_html(text: str, spans: Sequence[Mark], most: int | None = None) -> Markup:
    """Show spans on their text; past `most` characters, unmarked stretches are shortened.

    >>> print(marked_html("a <b> c", [Span(2, 5, "x")]))
    <p class="passage" dir="auto">a <mark>&lt;b&gt;</mark><span class="kind">x</span> c</p>
    """
    spans = _in_pieces(spans)
    edges = sorted({0, len(text), *(min(e, len(text)) for s in spans for e in (s.start, s.end))})
    long = most is not None and len(text) > most
    pieces = []
    for start, end in pairwise(edges):
        piece, depth = text[start:end], sum(span.start <= start < span.end for span in spans)
        if long and depth:
            piece = _middle_cut(piece, _LONGEST_MARK // 2, _LONGEST_MARK // 2)
        elif long:
            head, tail = _AROUND_MARK if start else 0, _AROUND_MARK if end < len(text) else 0
            piece = _middle_cut(piece, head, tail)
        ending = [span.category for span in spans if min(span.end, len(text)) == end]
        pieces.append((piece, depth, ending))
    return fill("kinds/spans/marks.html", pieces=pieces)


def in_context(span: Mark, text: str | None) -> str:
    """Quote a span among its neighbours, and say where it is, since the same words may recur.

    >>> in_context(Span(4, 7, "x"), "Ann met Bo")
    'Ann ⟦met⟧ Bo (4-7)'
    """
    where = str(span).rpartition(":")[2]
    if not text:
        return where
    start, end = max(span.start - _CONTEXT, 0), span.end + _CONTEXT
    before = "…" * bool(start) + text[start : span.start]
    after = text[span.end : end] + "…" * (end < len(text))
    return _SPACES.sub(" ", f"{before}⟦{words.cut(quotation(span, text), 80)}⟧{after} ({where})")


def picking_html(text: str, spans: Sequence[Mark], keys: Mapping[str, str]) -> Markup:
    """Show every span on the text, each followed by its key. A click picks the shortest there."""
    places = [(start, min(end, len(text)), span) for span in spans for start, end in span.pieces]
    places.sort(key=lambda place: place[1] - place[0])
    edges = sorted({0, len(text), *(min(e, len(text)) for place in places for e in place[:2])})
    pieces = [
        (
            text[start:end],
            [str(span) for first, last, span in places if first <= start < last],
            [span for _, last, span in places if last == end],
        )
        for start, end in pairwise(edges)
    ]
    return fill("kinds/spans/picker.html", pieces=pieces, keys=keys)


def _middle_cut(text: str, head: int, tail: int) -> str:
    return words.cut_middle(text, head, tail, gap="[…]", slack=_AROUND_MARK // 2)
