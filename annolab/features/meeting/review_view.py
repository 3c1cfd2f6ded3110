"""What a meeting at the terminal sees: a card, and the keys that rule on it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from annolab.core.answers import Answer, in_words
from annolab.core.table import Cause
from annolab.features.meeting.card import Card
from annolab.features.meeting.card_view import KEYS, card_title, choice_keys, reference_blocks
from annolab.features.meeting.rulings import Decided
from annolab.features.queue.compute import QueueReport, SplitObject
from annolab.render import words
from annolab.render.blocks import Block, Heading, Next, Paragraph, Table, view
from annolab.study.rulings import Causes, Decision
from annolab.study.view import ruling_in_words, tally_blocks

CAUSE_KEYS: dict[str, Cause] = {"c": "codebook", "l": "slip", "a": "ambiguous"}


@dataclass(frozen=True, slots=True, kw_only=True)
class Pending:
    """What has been said of the object on the screen, and is not stored yet."""

    ticks: frozenset[str] = frozenset()
    cause: Cause | None = None
    clause: str = ""
    reason: str = ""


class Place(NamedTuple):
    """Where a meeting is. Both positions count from 0."""

    split: SplitObject
    number: int  # of the object
    objects: int
    question: int  # among the object's split ones
    made: Mapping[int, Decision]  # this meeting's rulings on those


def offered(card: Card) -> dict[str, Answer]:
    """Give keys to the categories, in the codebook's order so that a key keeps its meaning."""
    answers: Sequence[Answer]
    if not card.kind.of_categories:
        answers = list(dict.fromkeys(label.label for label in card.labels if label.label))
    elif len(card.categories) <= len(KEYS):
        answers = [category.id for category in card.categories]
    else:
        answers = [c.id for c in sorted(card.categories, key=lambda c: -c.given) if c.given]
    none = {} if card.kind.empty is None else {"0": card.kind.empty}
    keys = choice_keys(card, list(map(in_words, answers)))
    return dict(zip(keys, answers, strict=False)) | none


def card_screen(
    card: Card,
    pending: Pending,
    place: Place,
    said: Sequence[Block],
    hidden: bool,
    *,
    reference_first: bool = False,
) -> list[Block]:
    """Draw a card, with what the last key did and the keys to press now.

    On a screen too short for it, `reference_first` lets the codebook scroll away instead.
    """
    heading = Heading(f"{place.number + 1:,} of {place.objects:,} · {card_title(card)}")
    several = len(place.split.questions) > 1
    said = [_questions(place), *said] if several else said
    onward = "[s] skip  [o] next object" if several else "[s] skip"
    answers = [
        _key(key, _meaning(card, answer), on=answer in pending.ticks)
        for key, answer in offered(card).items()
    ]
    if not card.kind.of_categories or len(card.categories) > len(KEYS):
        answers.append(_key("/", "type it"))
    ticking = card.kind.by_category
    enter = "save" if ticking and pending.ticks else "no category" if pending.cause else ""
    causes = [_key(key, name, on=name == pending.cause) for key, name in CAUSE_KEYS.items()]
    noted = [pending.clause and f"clause {pending.clause}", pending.reason]
    rows = [
        ["First, why", "  ".join([*causes, _key("r", "reason"), _key("n", "clause")])],
        *([["", ": ".join(filter(None, noted))]] if any(noted) else []),
        ["Tick" if ticking else "Rule", "  ".join(answers)],
        *([["", _key("Enter", enter)]] if enter else []),
        ["Or", f"{onward}  [b] back  [h] {'show' if hidden else 'hide'} names  [q] quit"],
    ]
    keys = Table(["", ""], rows, "lw", stressed=[2 if any(noted) else 1])
    if not reference_first:
        return [heading, *view(card)[1:], *said, keys]
    bare = replace(card, categories=(), clauses={}, other_clauses={}, precedents=())
    return [*reference_blocks(card), heading, *view(bare)[1:], *said, keys]


def _questions(place: Place) -> Table:
    """List the object's split questions with their votes, which name nobody."""
    rows = []
    for at, (question, entry) in enumerate(place.split.questions.items()):
        votes = Counter(map(in_words, entry.labels.values())).most_common()
        state = "" if entry.kind.view.marks_text else ", ".join(f"{a} ×{n:,}" for a, n in votes)
        if ruling := place.made.get(at):
            state = f"✓ {_in_brief(ruling)}"
        name = f"{'→' if at == place.question else ' '} {words.cut(question, 22)}"
        rows.append([name, words.cut(state, 48)])
    return Table(["", ""], rows, "lw", stressed=[place.question])


def _in_brief(ruling: Decision) -> str:
    return words.cut(ruling_in_words(replace(ruling, by=None, reason=None)), 40)


def saved(card: Card, result: Decided) -> list[Block]:
    """Confirm the last ruling, in a line."""
    return [Paragraph(f"Saved {words.cut(card.name, 30)}: {_in_brief(result.ruling)}", "note")]


def closing(report: QueueReport, made: Causes, size: int) -> list[Block]:
    """Say what the meeting did, and what is left."""
    noun = "split answer" if report.agenda else "object"
    lead = f"Ruled on {made.total:,} of {words.count(size, noun)}."
    if made.total:
        lead += " Every ruling is saved."
    done = made.total == size or made.codebook
    then = (
        Next("codebook", "draft", report.round_name) if done else Next("review", report.round_name)
    )
    return [Paragraph(lead, "answer"), *tally_blocks(made), then]


def _meaning(card: Card, answer: Answer) -> str:
    """Name an answer beside its key. Marks on a text are named after a reviewer who made them."""
    if card.kind.view.marks_text and answer:
        return f"as {words.cut(next(x.reviewer for x in card.labels if x.label == answer), 24)}"
    return words.cut(in_words(answer), 60)


def _key(key: str, meaning: str, *, on: bool = False) -> str:
    return f"[{key}] {meaning} ✓" if on else f"[{key}] {meaning}"
