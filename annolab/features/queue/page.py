"""An object on a page: its text, who said what, the marks on it, and its ruling."""

from collections.abc import Iterable, Mapping

from markupsafe import Markup

from annolab.core.answers import Answer, categories_of, in_words
from annolab.core.kinds import kind_holding
from annolab.core.text import natural_key
from annolab.features.queue.compute import QueueEntry
from annolab.render import words
from annolab.render.html_text import inline, passage, tag
from annolab.study.rulings import Decision
from annolab.study.view import ruling_in_words

_LONGEST_TEXT = 700
_LONGEST_NOTE = 300
LONGEST_MARKED = 400  # characters: in a longer text, what is not marked is shortened
_MOST_NAMES = 6
_MOST_SIDES = 6
_MOST_NOTES = 4


def entry_html(entry: QueueEntry, notes: Mapping[str, str]) -> Markup:
    """Draw a split object compactly, for a list."""
    sides: dict[Answer, list[str]] = {}
    for reviewer in sorted(entry.labels, key=natural_key):
        sides.setdefault(entry.labels[reviewer], []).append(reviewer)
    ordered = sorted(sides.items(), key=lambda side: (-len(side[1]), in_words(side[0])))
    marks = bool(entry.text) and entry.kind.view.marks_text
    title = [tag("b", words.cut(entry.name, 200))]
    parts = [tag("header", [*title, tag("span", f"split {words.figure(entry.score)}", "note")])]
    if (text := words.own_text(entry.text, entry.name)) and not marks:
        parts.append(passage(_shortened(text)))
    shown = ordered[: _MOST_SIDES // 2 if marks else _MOST_SIDES]
    named = [(answer, words.listed(who, _MOST_NAMES)) for answer, who in shown]
    parts.append(sides_html(named, entry.text if marks else None, LONGEST_MARKED))
    if entry.kind.by_category and any(len(categories_of(answer)) != 1 for answer in sides):
        parts.append(tag("p", f"They differ on {words.listed(entry.differing)}.", "remark"))
    if rest := len(ordered) - len(shown):
        parts.append(tag("p", f"And {words.count(rest, 'other answer')}.", "remark"))
    noted = [(who, notes[who]) for who in entry.labels if who in notes][:_MOST_NOTES]
    parts += [remark(who, words.cut(note, _LONGEST_NOTE)) for who, note in noted]
    return tag("article", [*parts, ruling_html(entry.ruling)], "object")


def sides_html(sides: Iterable[tuple[Answer, str]], text: str | None, most: int | None) -> Markup:
    """List each answer with those who gave it. Given the text, they show as marks on it."""
    rows = []
    for answer, who in sides:
        if text:
            shown = kind_holding(answer).view.on_page(answer, text, most)
            rows += [tag("dt", who), tag("dd", shown)]
        else:
            rows += [tag("dt", words.cut(in_words(answer), 200)), tag("dd", who)]
    return tag("dl", rows, "sides marked" if text else "sides")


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


def _shortened(text: str) -> str:
    return text.strip() if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT].strip()}…"
