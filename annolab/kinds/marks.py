"""How reviewers' ticks and spans differ on one object, in text that survives a pipe."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from annolab.core.answers import Answer, Span, categories_of, in_words
from annolab.render import words
from annolab.render.blocks import Table

_CONTEXT = 24  # characters kept on either side of a mark
_MARKED = 36  # and at either end of a long one
_MOST_NAMES = 4
_MOST_TICKS = 6
_MOST_SIDES = 4
_MOST_SPANS = 3
_LISTED = 15
_SPACES = re.compile(r"\s+")


def marked_text(text: str | None, spans: Sequence[Span]) -> str:
    """Put spans on their text, and shorten what lies between them.

    >>> marked_text("Ann met Bo in Oslo.", [Span(0, 3, "who"), Span(14, 18, "where")])
    '⟦who: Ann⟧ met Bo in ⟦where: Oslo⟧.'
    >>> marked_text("one two three", [Span(0, 7, "a"), Span(4, 13, "b")])
    '⟦a: one ⟦b: two /a⟧ three⟧'
    """
    if not text or not spans or max(span.end for span in spans) > len(text):
        return in_words(tuple(spans))
    # Where several meet, ends come before starts, and an inner span stays inside the outer.
    ordered = sorted(spans, key=lambda span: (span.start, -span.end))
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


def _shortened(text: str, head: int, tail: int) -> str:
    return words.cut_middle(_SPACES.sub(" ", text), head, tail)


def who(names: Sequence[str]) -> str:
    """Name a few reviewers, or count many."""
    if len(names) > _MOST_NAMES:
        return words.count(len(names), "reviewer")
    return words.reviewer_title(names) + ", ".join(words.cut(name, 32) for name in names)


def stacked(names: Sequence[str]) -> str:
    """The same with a name a line, to leave the width to marked text."""
    if len(names) > _MOST_NAMES or words.reviewer_title(names):
        return who(names)
    return ",\n".join(words.cut(name, 24) for name in names)


def tick_votes(answers: Sequence[Answer]) -> Table:
    """Count the reviewers behind each tick, and stress the ticks that differ."""
    times = Counter(name for answer in answers for name in categories_of(answer)).most_common()
    rows = [[words.cut(name, 60), f"{count:,} of {len(answers):,}"] for name, count in times]
    differing = [row for row, (_, count) in enumerate(times) if count < len(answers)]
    return Table(["tick", "ticked by"], rows, "wr", stressed=differing)


def tick_lines(labels: Mapping[str, Answer]) -> list[str]:
    """Say who ticked each category that not everyone did, the most evenly split first."""
    ticked: dict[str, list[str]] = {}
    for reviewer, answer in labels.items():
        for category in categories_of(answer):
            ticked.setdefault(category, []).append(reviewer)
    agreed = sorted(name for name, names in ticked.items() if len(names) == len(labels))
    split = sorted(ticked.keys() - agreed, key=lambda c: (abs(2 * len(ticked[c]) - len(labels)), c))
    lines = [f"{words.cut(name, 40)}: only {who(ticked[name])}" for name in split[:_MOST_TICKS]]
    if rest := len(split[_MOST_TICKS:]):
        lines.append(f"and {words.count(rest, 'other tick')}")
    if none := [reviewer for reviewer, answer in labels.items() if answer == frozenset()]:
        lines.append(f"(none apply): {who(none)}")
    return lines + [f"{words.listed(agreed)}: everyone"] * bool(agreed)


def span_sides(labels: Mapping[str, Answer], text: str | None) -> list[list[str]]:
    """Give each of the largest sides a row: who they are, and their marks."""
    sides: dict[tuple[Span, ...], list[str]] = {}
    for reviewer, answer in labels.items():
        sides.setdefault(answer if isinstance(answer, tuple) else (), []).append(reviewer)
    times = Counter(span for spans in sides for span in spans)
    agreed = {span for span, count in times.items() if count == len(sides)}
    ordered = sorted(sides, key=lambda spans: -len(sides[spans]))
    lines = [[stacked(sides[s]), _excerpt(text, s, agreed)] for s in ordered[:_MOST_SIDES]]
    if rest := sum(len(sides[spans]) for spans in ordered[_MOST_SIDES:]):
        lines.append(["", f"and {words.count(rest, 'other reviewer')}"])
    return lines


def _excerpt(text: str | None, spans: Sequence[Span], agreed: Collection[Span]) -> str:
    """Where there are too many spans to show, those that everyone marked go first."""
    shown = sorted(sorted(spans, key=agreed.__contains__)[:_MOST_SPANS])
    rest = len(spans) - len(shown)
    return marked_text(text, shown) + f" (and {rest:,} more)" * bool(rest)


def span_votes(answers: Sequence[Answer], text: str | None) -> Table:
    """List the spans as a ruling names them, the most often marked first."""
    times = Counter(span for answer in answers if isinstance(answer, tuple) for span in answer)
    rows = [
        [
            f"{span.category}:{span.start}-{span.end}",
            f"{count:,} of {len(answers):,}",
            words.cut((text or "")[span.start : span.end], 3 * _MARKED),
        ]
        for span, count in sorted(times.items(), key=lambda each: (-each[1], each[0]))[:_LISTED]
    ]
    rest = f"The {_LISTED} most marked of {len(times):,} spans." * (len(times) > _LISTED)
    return Table(["span", "marked by", "words" * bool(text)], rows, "lrw", caption=rest)
