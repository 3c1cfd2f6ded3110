"""An object's discussion card."""

from collections.abc import Sequence
from dataclasses import replace

from annolab.core.answers import in_words
from annolab.features.meeting.card import Card, GivenLabel
from annolab.kinds.view import stacked
from annolab.render import words
from annolab.render.blocks import Block, Heading, Paragraph, Table, view
from annolab.study.layout import dotted
from annolab.study.view import ruling_in_words

KEYS = "123456789"
_MOST_NAMES = 8
_MOST_NOTES = 12
_MOST_SIDES = 10
_FEW_CLAUSES = 4
_LONGEST_TEXT = 4_000
_LONGEST_CELL = 400


@view.register
def _(card: Card) -> list[Block]:
    blocks: list[Block] = [Heading(card_title(card))]
    if text := words.own_text(card.text, card.name):
        rest = len(text) - _LONGEST_TEXT
        more = f"… ({rest:,} more characters; annolab history OBJECT has all)" if rest > 0 else ""
        blocks.append(Paragraph(text[:_LONGEST_TEXT].strip() + more, "answer"))
    facts = {"group": card.group, **card.fields}
    if rows := [[name, words.cut(text, _LONGEST_CELL)] for name, text in facts.items() if text]:
        blocks.append(Table(["", ""], rows, "lw"))
    blocks += _marks(card) if card.kind.view.marks_text else _labels(card)
    blocks += [*_differences(card), *reference_blocks(card)]
    if card.ruling:
        blocks.append(Paragraph(f"Ruled: {ruling_in_words(card.ruling)}", "warning"))
    return blocks


def card_title(card: Card) -> str:
    """Name the round, the object and the question."""
    return dotted(words.round_name(card.round_name), card.name, words.question_name(card.question))


def reference_blocks(card: Card) -> list[Block]:
    """Show the definitions and clauses at stake, and the earlier rulings."""
    return [*_codebook(card), *_precedents(card)]


def choice_keys(card: Card, choices: Sequence[str]) -> str:
    """Return the keys that rule for these choices: 1 to 9, unless the choices are digits.

    On a question of 0 and 1, or a scale from 1 to 5, each key has to mean itself.
    """
    # Where an answer may be empty, 0 says so.
    digits = {"0", *KEYS} if card.kind.empty is None else set(KEYS)
    return "".join(choices) if digits.issuperset(choices) else KEYS[: len(choices)]


def given_by(label: GivenLabel) -> str:
    """Name who gave a label."""
    return label.reviewer + (" (model)" if label.model else "")


def label_in_words(label: GivenLabel) -> str:
    """Describe a reviewer's blind answer, and what became of it."""
    if label.label is None:
        return f"{in_words(label.revised)} (late)"
    changed = "" if label.revised == label.label else f" (changed to {in_words(label.revised)})"
    return in_words(label.label) + changed


def _labels(card: Card) -> list[Block]:
    """List the labels. Reviewers with no note share their answer's row, so that a crowd fits."""
    sides: dict[tuple[str, str], list[str]] = {}
    noted = [label for label in card.labels if label.note][:_MOST_NOTES]
    for one in card.labels:
        note = words.cut(one.note or "", _LONGEST_CELL) if one in noted else ""
        sides.setdefault((label_in_words(one), note), []).append(given_by(one))
    rows = [[label, words.listed(who, _MOST_NAMES), note] for (label, note), who in sides.items()]
    if noted:
        return [Table(["label", "given by", "note"], rows, "lww")]
    return [Table(["label", "given by"], [row[:2] for row in rows], "lw")]


def _marks(card: Card) -> list[Block]:
    """Show each side's marks on the text, with its notes underneath."""
    sides: dict[str, list[GivenLabel]] = {}
    for one in card.labels:
        sides.setdefault(label_in_words(one), []).append(one)
    rows = []
    for side in list(sides.values())[:_MOST_SIDES]:
        first = side[0]
        answer, state = first.label, "" if first.revised == first.label else " (changed since)"
        if first.label is None:
            answer, state = first.revised, " (late)"
        marks = card.kind.view.on_text(answer or card.kind.empty, card.text) + state
        notes = [f"“{words.cut(one.note, _LONGEST_CELL)}”" for one in side if one.note]
        names = list(map(given_by, side))
        rows.append([stacked(names), "\n".join([marks, *notes[:_MOST_NOTES]])])
    rest = len(sides) - len(rows)
    caption = f"And {words.count(rest, 'other answer')}." if rest else ""
    return [Table(["given by", "marks"], rows, "lw", caption=caption)]


def _differences(card: Card) -> list[Block]:
    """Count the humans behind each tick or span."""
    answers = [label.label for label in card.labels if label.label is not None and not label.model]
    return card.kind.view.votes(answers, card.text) if any(answers) else []


def _codebook(card: Card) -> list[Block]:
    rows = [[c.id, c.definition] for c in card.categories if c.given and c.definition]
    few = len(card.clauses) + len(card.other_clauses) <= _FEW_CLAUSES
    clauses = {**card.clauses, **(card.other_clauses if few else {})}
    rows += [[f"clause {number}", text] for number, text in clauses.items()]
    rest = "" if few or not card.other_clauses else words.count(len(card.other_clauses), "clause")
    caption = rest and f"{rest} not shown: annolab codebook show {card.codebook}"
    return [Table([f"codebook {card.codebook}", ""], rows, "lw", caption=caption)] if rows else []


def _precedents(card: Card) -> list[Block]:
    reasons = [precedent.ruling.reason for precedent in card.precedents]
    rulings = [
        replace(one.ruling, by=None, reason=None if reasons[at] in reasons[:at] else reasons[at])
        for at, one in enumerate(card.precedents)
    ]
    rows = [
        [
            dotted(words.round_name(one.round_name), words.cut(one.name, 24)),
            words.cut(ruling_in_words(ruling), _LONGEST_CELL)
            + (f"\n“{words.cut(one.text, 100)}”" if one.text else ""),
        ]
        for one, ruling in zip(card.precedents, rulings, strict=True)
    ]
    return [Table(["ruled before", "on objects like it"], rows, "lw")] if rows else []
