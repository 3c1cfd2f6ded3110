"""What the meeting's page shows of one object, and the choices it offers."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from annolab.core.answers import Answer
from annolab.features.meeting.card import Card
from annolab.features.meeting.card_view import KEYS, choice_keys, given_by, label_in_words
from annolab.features.queue.page import marked, passage, remark, ruling_html, sides_html
from annolab.render import words
from annolab.render.html_text import joined
from annolab.web.media import Media


@dataclass(frozen=True, slots=True)
class Option:
    """A box to tick: the value that `decide` takes, and how it reads."""

    value: str
    title: str
    about: str | None
    given: int


def card_context(card: Card, media: list[Media], shown: Callable[[Any], Any]) -> dict[str, Any]:
    """Return what the card's template needs. `shown` hides names as they are hidden on the card."""
    named = {shown(one.source) for one in media}
    facts = {"group": card.group, **card.fields}
    options = _spans(card) if card.type == "spans" else _categories(card)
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
        + (marked(card.text, ruled) if card.text and isinstance(ruled, tuple) else ""),
        "precedents": [(one, ruling_html(one.ruling)) for one in card.precedents],
        "keyed": list(zip(keys, options, strict=False)),
        "others": options[len(keys) :],
        "several": card.type in ("multi", "spans"),
    }


def _sides(card: Card) -> str:
    marks = card.type == "spans" and bool(card.text)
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
    return sides_html(named, card.text if marks else None, 400)


def _categories(card: Card) -> list[Option]:
    """Keys keep their meaning from object to object, unless there are too few to go round."""
    options = [Option(one.id, one.id, one.definition, one.given) for one in card.categories]
    return options if len(options) <= len(KEYS) else sorted(options, key=lambda one: -one.given)


def _spans(card: Card) -> list[Option]:
    answers = (one.label for one in card.labels if not one.model)
    given = Counter(span for answer in answers if isinstance(answer, tuple) for span in answer)
    return [
        Option(
            f"{span.category}:{span.start}-{span.end}",
            span.category,
            f"“{words.cut(card.text[span.start : span.end], 120)}”" if card.text else None,
            times,
        )
        for span, times in sorted(given.items(), key=lambda each: (-each[1], each[0]))
    ]
