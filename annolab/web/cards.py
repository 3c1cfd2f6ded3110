"""What the meeting's page shows of one object, and the choices it offers."""

from collections.abc import Callable
from typing import Any

from annolab.core.answers import Answer
from annolab.features.meeting.card import Card
from annolab.features.meeting.card_view import KEYS, choice_keys, given_by, label_in_words
from annolab.features.queue.page import side_rows
from annolab.kinds.view import Choice
from annolab.render import words
from annolab.study.view import ruling_in_words
from annolab.web.media import Media


def card_context(card: Card, media: list[Media], shown: Callable[[Any], Any]) -> dict[str, Any]:
    """Return what the card's template needs. `shown` hides names as they are hidden on the card."""
    named = {shown(one.source) for one in media}
    facts = {"group": card.group, **card.fields}
    kind, given = (
        card.kind,
        [label.label for label in card.labels if label.label and not label.model],
    )
    options = _categories(card) if kind.of_categories else kind.view.choices(given, card.text)
    keys = choice_keys(card, [option.value for option in options])
    ruled = card.ruling.category if card.ruling else None
    text = card.text if card.text and card.text.strip() not in {card.name, *named} else None
    marked = kind.view.marks_text and bool(card.text)
    return {
        "card": card,
        "text": text and text.strip(),
        "media": media,
        "shown": shown,
        "facts": {name: value for name, value in facts.items() if value and value not in named},
        "marked": marked,
        "sides": _sides(card, marked),
        "ruled_marks": kind.view.on_page(ruled, card.text or "", None) if marked and ruled else "",
        "ruling_in_words": ruling_in_words,
        "keyed": list(zip(keys, options, strict=False)),
        "others": options[len(keys) :],
        "several": kind.empty is not None,
    }


def _sides(card: Card, marked: bool) -> list[tuple[str, str]]:
    sides: dict[Answer, list[str]] = {}
    for label in card.labels:
        name, answer = given_by(label), label_in_words(label)
        if marked and label.label is None:
            name += " (late)"
        elif marked and label.label != label.revised:
            name += " (since changed)"
        shown = label.revised if label.label is None else label.label
        sides.setdefault(shown if marked and shown is not None else answer, []).append(name)
    named = [(answer, words.listed(who, 12)) for answer, who in sides.items()]
    return side_rows(named, card.text if marked else None)


def _categories(card: Card) -> list[Choice]:
    """Offer the categories in the codebook's order, or most given first if keys run short."""
    options = [
        Choice(category.id, category.id, category.definition, category.given)
        for category in card.categories
    ]
    return options if len(options) <= len(KEYS) else sorted(options, key=lambda one: -one.given)
