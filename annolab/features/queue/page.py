"""An object on a page: its text, who said what, the marks on it, and its ruling."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from markupsafe import Markup

from annolab.core.answers import Answer, Span, in_words
from annolab.core.text import natural_key
from annolab.features.queue.compute import QueueEntry
from annolab.render import words
from annolab.render.html_text import inline, joined, tag
from annolab.study.rulings import Decision
from annolab.study.view import ruling_in_words

_LONGEST_TEXT = 700
_LONGEST_NOTE = 300
_LONGEST_MARK = 400
_CONTEXT = 60
_MOST_NAMES = 6
_MOST_SIDES = 6
_MOST_NOTES = 4


def entry_html(entry: QueueEntry, notes: Mapping[str, str]) -> Markup:
    """Draw a split object compactly, for a list."""
    sides: dict[Answer, list[str]] = {}
    for reviewer in sorted(entry.labels, key=natural_key):
        sides.setdefault(entry.labels[reviewer], []).append(reviewer)
    ordered = sorted(sides.items(), key=lambda side: (-len(side[1]), in_words(side[0])))
    marks = bool(entry.text) and any(isinstance(answer, tuple) for answer in sides)
    title = [tag("b", words.cut(entry.name, 200))]
    parts = [tag("header", [*title, tag("span", f"split {words.figure(entry.score)}", "note")])]
    if (text := words.own_text(entry.text, entry.name)) and not marks:
        parts.append(passage(_shortened(text)))
    shown = ordered[: _MOST_SIDES // 2 if marks else _MOST_SIDES]
    named = [(answer, words.listed(who, _MOST_NAMES)) for answer, who in shown]
    parts.append(sides_html(named, entry.text if marks else None, _LONGEST_MARK))
    if any(isinstance(answer, frozenset) for answer in sides):
        parts.append(tag("p", f"They differ on {words.listed(entry.differing)}.", "remark"))
    if rest := len(ordered) - len(shown):
        parts.append(tag("p", f"And {words.count(rest, 'other answer')}.", "remark"))
    noted = [(who, notes[who]) for who in entry.labels if who in notes][:_MOST_NOTES]
    parts += [remark(who, words.cut(note, _LONGEST_NOTE)) for who, note in noted]
    return tag("article", [*parts, ruling_html(entry.ruling)], "object")


def sides_html(sides: Iterable[tuple[Answer, str]], text: str | None, most: int | None) -> Markup:
    """List each answer with those who gave it. Given the text, spans show as marks on it."""
    rows = []
    for answer, who in sides:
        if text and isinstance(answer, tuple):
            shown = marked(text, answer, most) if answer else inline(in_words(answer))
            rows += [tag("dt", who), tag("dd", shown)]
        else:
            rows += [tag("dt", words.cut(in_words(answer), 200)), tag("dd", who)]
    return tag("dl", rows, "sides marked" if text else "sides")


def marked(text: str, spans: Sequence[Span], most: int | None = None) -> Markup:
    """Show spans on their text; past `most` characters, unmarked stretches are shortened.

    >>> print(marked("a <b> c", [Span(2, 5, "x")]))
    <p class="passage" dir="auto">a <mark>&lt;b&gt;</mark><span class="kind">x</span> c</p>
    """
    edges = sorted({0, len(text), *(min(e, len(text)) for s in spans for e in (s.start, s.end))})
    long = most is not None and len(text) > most
    pieces: list[str] = []
    for start, end in pairwise(edges):
        piece, depth = text[start:end], sum(span.start <= start < span.end for span in spans)
        if long and depth:
            piece = _middle_cut(piece, _LONGEST_MARK // 2, _LONGEST_MARK // 2)
        elif long:
            piece = _middle_cut(piece, _CONTEXT * (start > 0), _CONTEXT * (end < len(text)))
        pieces.append(tag("mark", joined([piece]), "twice" * (depth > 1)) if depth else piece)
        pieces += [tag("span", s.category, "kind") for s in spans if min(s.end, len(text)) == end]
    return passage(joined(pieces))


def passage(text: str) -> Markup:
    """Show running text in its own direction."""
    return Markup('<p class="passage" dir="auto">{}</p>').format(text)


def remark(reviewer: str, note: str) -> Markup:
    """Show a reviewer's note."""
    return tag("p", [inline(f"{reviewer}: "), Markup("“<bdi>{}</bdi>”").format(note)], "remark")


def ruling_html(ruling: Decision | None) -> Markup:
    """Show a ruling, or nothing."""
    if ruling is None:
        return Markup("")
    title = "Known answer: " if ruling.cause == "gold" else "Ruled: "
    said = inline(words.cut(ruling_in_words(ruling), 2_000))
    return tag("p", [tag("b", title), said], "ruling")


def _middle_cut(text: str, head: int, tail: int) -> str:
    return words.cut_middle(text, head, tail, gap="[…]", slack=_CONTEXT // 2)


def _shortened(text: str) -> str:
    return text.strip() if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT].strip()}…"
