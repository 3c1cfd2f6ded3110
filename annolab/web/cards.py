"""What the meeting's page shows of one object, and the choices it offers."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from annolab.core.answers import Answer, in_words
from annolab.core.kinds import kind_holding
from annolab.features.meeting.card import Card, GivenLabel
from annolab.features.meeting.card_view import label_in_words
from annolab.features.meeting.object_card import Asked, ObjectCard
from annolab.kinds.view import Choice, Picker
from annolab.render import words
from annolab.render.templates import inline
from annolab.study.rulings import Decision

_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_MOST_UNFOLDED = 12
_MOST_COUNTED = 4
_LONGEST_CELL = 160


class Form(NamedTuple):
    """One question's part of the form, which opens on the ruling that stands."""

    asked: Asked
    card: Card
    choices: list[Choice]
    folded: list[Choice]
    keys: dict[str, str]  # by a choice's value
    none_key: str | None  # where an answer may have no parts
    ruling: Decision | None
    chosen: list[str] | None
    agreed: list[str]  # ticked beforehand, where there is no ruling
    picker: Picker | None
    drawn: list[str]  # whose answers the picker has


class Cell(NamedTuple):
    """A reviewer's answer to a question."""

    text: str
    note: str | None
    apart: bool  # it is not the one most given


def form_of(asked: Asked, card: Card) -> Form:
    """Offer a question's choices, and draw its answers if its kind can."""
    kind = card.kind
    ruling = card.ruling if card.ruling and card.ruling.cause != "gold" else None
    ruled = ruling.category if ruling else None
    chosen = None if ruled is None else kind_holding(ruled).parts(ruled)
    answers = {x.reviewer: x.revised if x.label is None else x.label for x in card.labels}
    choices = _choices(card, ruled, chosen or [])
    keys = choice_keys([one.value for one in choices], kind.empty is not None, kind.has_categories)
    drawn = {who: answer for who, answer in answers.items() if answer is not None}
    if ruled:
        drawn["the ruling"] = ruled
    long = kind.of_categories and not kind.ordered and len(choices) > _MOST_UNFOLDED
    folded = [c for c in choices if long and not c.given and c.value not in (chosen or ())]
    humans = [x.label for x in card.labels if x.label is not None and not x.model]
    return Form(
        asked=asked,
        card=card,
        choices=[one for one in choices if one not in folded],
        folded=folded,
        keys=keys,
        none_key=None if kind.empty is None else "0" * len(str(len(choices))),
        ruling=ruling,
        chosen=chosen,
        agreed=[] if card.ruling else kind.view.agreed(humans),
        picker=kind.view.picker(drawn, keys, card.text),
        drawn=list(drawn),
    )


def _choices(card: Card, ruled: Answer | None, chosen: Sequence[str]) -> list[Choice]:
    """List the categories, or else the parts of all the answers. The ruling's are among them."""
    if card.kind.of_categories:
        found = [Choice(c.id, c.id, c.definition, c.given) for c in card.categories]
        more = [Choice(name, name, None, 0) for name in chosen]
    else:
        given = [x.label for x in card.labels if x.label and not x.model]
        others = [a for x in card.labels for a in (x.label, x.revised) if a]
        found = card.kind.view.choices(given, card.text)
        more = card.kind.view.choices([*others, *filter(None, [ruled])], card.text)
    known = {one.value for one in found}
    found += [one._replace(given=0) for one in more if one.value not in known]
    if not card.kind.ordered and all(_NUMBER.fullmatch(one.value) for one in found):
        found.sort(key=lambda one: float(one.value))
    return found


def choice_keys(values: Sequence[str], several: bool, closed: bool) -> dict[str, str]:
    """Say what to type for each choice: its place in the list, unless the choices are numbers.

    Where `several` are ticked, keys have one length, so that 1 and 2 are not 12. Numbers on a
    scale that is not `closed` have none, since any may be typed.

    >>> choice_keys(["0", "5", "10"], False, True), choice_keys(["b", "a"], False, True)
    ({'0': '0', '5': '5', '10': '10'}, {'b': '1', 'a': '2'})
    """
    numbers = all(map(_NUMBER.fullmatch, values))
    if numbers and not several:
        return {value: value for value in values if closed}
    if numbers and all(re.fullmatch("[1-9]", value) for value in values):
        return {value: value for value in values}
    width = len(str(len(values))) if several else 1
    return {value: f"{place:0{width}}" for place, value in enumerate(values, 1)}


def grid(card: ObjectCard, forms: Sequence[Form]) -> tuple[list[str], list[tuple[str, list[Cell]]]]:
    """Lay out questions by reviewers, with whichever there are more of down the side."""
    drawn = {form.asked.id: form.keys for form in forms if form.picker}
    cells = [_cells(one.labels, card.reviewers, drawn.get(one.id)) for one in card.questions]
    questions = [one.question for one in card.questions]
    if len(questions) >= len(card.reviewers):
        return list(card.reviewers), list(zip(questions, cells, strict=True))
    return questions, [(who, [own[at] for own in cells]) for at, who in enumerate(card.reviewers)]


def _cells(
    labels: Sequence[GivenLabel], reviewers: Sequence[str], keys: dict[str, str] | None
) -> list[Cell]:
    times = Counter(x.label for x in labels if not x.model and x.label is not None)
    top = times.most_common(2)
    usual = top[0][0] if len(top) == 1 or (top and top[0][1] > top[1][1]) else None
    cells = {
        x.reviewer: Cell(words.cut(_in_cell(x, keys), _LONGEST_CELL), x.note, x.label != usual)
        for x in labels
    }
    return [cells.get(who, Cell("", None, False)) for who in reviewers]


def _in_cell(label: GivenLabel, keys: dict[str, str] | None) -> str:
    """Name what is drawn by its keys in the drawing."""
    if keys is None:
        return label_in_words(label)

    def listed(answer: Answer | None) -> str:
        parts = kind_holding(answer).parts(answer) if answer else []
        return ", ".join(sorted(keys.get(part, part) for part in parts)) or in_words(answer)

    if label.label is None:
        return f"{listed(label.revised)} (late)"
    changed = "" if label.revised == label.label else f" (changed to {listed(label.revised)})"
    return listed(label.label) + changed


def votes(answers: Sequence[Answer]) -> Markup:
    """Count an object's answers, for its line in the list."""
    times = Counter(map(in_words, answers)).most_common()
    counted = [
        Markup("<bdi>{}</bdi> × {}").format(inline(words.cut(a, 40)), n)
        for a, n in times[:_MOST_COUNTED]
    ]
    return Markup(", ").join([*counted, "…"] if times[_MOST_COUNTED:] else counted)
