"""An object on a page: its text, who said what, the marks on it, and its ruling."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from markupsafe import Markup

from annolab.core.answers import Answer, categories_of, in_words
from annolab.core.text import natural_key
from annolab.features.queue.compute import QueueEntry
from annolab.render import words
from annolab.render.templates import fill
from annolab.study.view import ruling_in_words

_LONGEST_TEXT = 700
_LONGEST_MARKED = 400  # characters: in a longer text, what is not marked is shortened
_MOST_NAMES = 6
_MOST_SIDES = 6
_MOST_DRAWN = 5  # which leaves a colour for the ruling
_MOST_MARKED = 3
_MOST_NOTES = 4


def entry_html(entry: QueueEntry, notes: Mapping[str, str]) -> Markup:
    """Draw a split object compactly, for a list."""
    sides: dict[Answer, list[str]] = {}
    for reviewer in sorted(entry.labels, key=natural_key):
        sides.setdefault(entry.labels[reviewer], []).append(reviewer)
    ordered = sorted(sides.items(), key=lambda side: (-len(side[1]), in_words(side[0])))
    named = [(answer, words.listed(who, _MOST_NAMES)) for answer, who in ordered[:_MOST_SIDES]]
    view, ruling = entry.kind.view, entry.ruling
    drawn = {who: answer for answer, who in named[:_MOST_DRAWN]}
    if ruling and ruling.category is not None:
        drawn["the ruling"] = ruling.category
    picker = view.picker(drawn, {}, None)  # with no text, only regions are drawn
    marked = bool(entry.text) and view.marks_text and not picker
    named = named[: _MOST_DRAWN if picker else _MOST_MARKED if marked else _MOST_SIDES]
    rows: Sequence[tuple[str, str]]
    if picker or marked:
        shown = drawn if picker else {who: answer for answer, who in named}
        rows = [(who, view.on_page(shown[who], entry.text or "", _LONGEST_MARKED)) for who in shown]
    else:
        rows = [(words.cut(in_words(answer), 200), who) for answer, who in named]
    if picker and ruling and ruling.category:
        ruling = replace(ruling, category="as drawn")
    several = entry.kind.by_category and any(len(categories_of(answer)) != 1 for answer in sides)
    text = words.own_text(entry.text, entry.name)
    return fill(
        "features/queue/entry.html",
        entry=entry,
        text=_shortened(text),
        marked=marked,
        picker=picker,
        sides=rows,
        more_sides=len(ordered) - len(named),
        ruling=ruling,
        differing=words.listed(entry.differing) if several else None,
        notes=[(who, notes[who]) for who in entry.labels if who in notes][:_MOST_NOTES],
        ruling_in_words=ruling_in_words,
    )


def _shortened(text: str) -> str:
    return text.strip() if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT].strip()}…"
