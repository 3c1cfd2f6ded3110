"""What the meeting's page shows of one object, and the choices it offers."""

from collections.abc import Callable
from typing import Any

from annolab.core.answers import Answer
from annolab.features.meeting.card import Card
from annolab.features.meeting.card_view import KEYS, choice_keys, given_by, label_in_words
from annolab.features.queue.page import LONGEST_MARKED, remark, ruling_html, sides_html
from annolab.kinds.view import Choice
from annolab.render import words
from annolab.render.html_text import joined, passage
from annolab.web.media import Media


def card_context(card: Card, media: list[Media], shown: Callable[[Any], Any]) -> dict[str, Any]:
    """Return what the card's template needs. `shown` hides names as they are hidden on the card."""
    named = {shown(one.source) for one in media}
    facts = {"group": card.group, **card.fields}
    kind, given = card.kind, [one.label for one in card.labels if one.label and not one.model]
    options = _categories(card) if kind.of_categories else kind.view.choices(given, card.text)
    keys = choice_keys(card, [one.value for one in options])
    ruled = card.ruling.category if card.ruling else None
    text = card.text if card.text and card.text.strip() not in {card.name, *named} else None
    return {
        "card": card,
        "text": text and passage(text.strip()),
        "media": media,
        "shown": shown,
        "facts": {name: value for name, value in facts.items() if value and value not in named},
        "sides": _sides(card),
        "notes": joined(remark(one.reviewer, one.note) for one in card.labels if one.note),
        "ruling": ruling_html(card.ruling)
        + (
            kind.view.on_page(ruled, card.text, None)
            if kind.view.marks_text and card.text and ruled
            else ""
        ),
        "precedents": [(one, ruling_html(one.ruling)) for one in card.precedents],
        "keyed": list(zip(keys, options, strict=False)),
        "others": options[len(keys) :],
        "several": kind.empty is not None,
    }


def _sides(card: Card) -> str:
    marks = card.kind.view.marks_text and bool(card.text)
    sides: dict[Answer, list[str]] = {}
    for one in card.labels:
        name, answer = given_by(one), label_in_words(one)
        if marks:
            name += (
                " (late)" if one.label is None else " (since changed)" * (one.label != one.revised)
            )
        shown = one.revised if one.label is None else one.label
        sides.setdefault(shown if marks and shown is not None else answer, []).append(name)
    named = [(answer, words.listed(who, 12)) for answer, who in sides.items()]
    return sides_html(named, card.text if marks else None, LONGEST_MARKED)


def _categories(card: Card) -> list[Choice]:
    """Keys keep their meaning from object to object, unless there are too few to go round."""
    options = [Choice(one.id, one.id, one.definition, one.given) for one in card.categories]
    return options if len(options) <= len(KEYS) else sorted(options, key=lambda one: -one.given)
