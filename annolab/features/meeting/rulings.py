"""Discussing an object, recording what was decided, and looking back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args, overload

from annolab.core.answers import DEFAULT_QUESTION, in_words
from annolab.core.errors import InputError, RulingConflict, UsageError
from annolab.core.options.values import Several, as_list
from annolab.core.study import Ruling
from annolab.core.table import Cause
from annolab.core.text import suggest, tidy
from annolab.features.meeting import card_view  # noqa: F401  # registers the screen
from annolab.features.meeting.card import Card, make_card
from annolab.features.meeting.history import ObjectHistory, object_history
from annolab.features.meeting.subject import Subject, decision, find_subject, standing
from annolab.render import words
from annolab.render.blocks import Block, Next, Paragraph, view
from annolab.render.result import Result, json_key
from annolab.store import schema, withdrawals
from annolab.store.rulings import add_rulings, read_ruling_columns
from annolab.study.rulings import Decision
from annolab.study.view import ruling_in_words
from annolab.workspace import Workspace

CAUSES: tuple[Cause, ...] = get_args(Cause)


@dataclass(frozen=True, kw_only=True)
class Decided(Result):
    """A ruling as it was stored."""

    round_name: str = field(metadata=json_key("round"))
    question: str
    name: str = field(metadata=json_key("object"))
    ruling: Decision
    replaced: Decision | None  # it stays in the object's history
    revision: int
    new_clause: bool  # the round's codebook has no clause of that number


@dataclass(frozen=True, kw_only=True)
class RulingWithdrawn(Result):
    """The ruling that stood. Those that it had replaced are withdrawn with it."""

    round_name: str = field(metadata=json_key("round"))
    question: str
    name: str = field(metadata=json_key("object"))
    withdrawn: Decision


def history(project: Workspace, object_id: str, *, question: str | None = None) -> ObjectHistory:
    """Return every label and ruling on an object, round by round."""
    with project.reading() as study:
        return object_history(study, tidy(str(object_id)), question)


def card(
    project: Workspace,
    round: str | None,
    object_id: str,
    *,
    question: str | None = None,
    hide_names: bool = False,
) -> Card:
    """Return all that a meeting needs to discuss one question of one object."""
    with project.reading() as study:
        return make_card(find_subject(study, round, object_id, question), hide_names)


@overload
def decide(
    project: Workspace,
    round: str | None,
    object_id: str,
    *,
    withdraw: Literal[True],
    cause: Cause | None = None,
    question: str | None = None,
    revision: int | None = None,
) -> RulingWithdrawn: ...


@overload
def decide(
    project: Workspace,
    round: str | None,
    object_id: str,
    *,
    category: Several | None = None,
    cause: Cause | None = None,
    clause: str | None = None,
    reason: str | None = None,
    by: str | None = None,
    question: str | None = None,
    revision: int | None = None,
) -> Decided: ...


def decide(
    project: Workspace,
    round: str | None,
    object_id: str,
    *,
    category: Several | None = None,
    cause: Cause | None = None,
    clause: str | None = None,
    reason: str | None = None,
    by: str | None = None,
    question: str | None = None,
    revision: int | None = None,
    withdraw: bool = False,
) -> Decided | RulingWithdrawn:
    """Record a ruling. It alters no label, and a later one on the object replaces it.

    `category` lists a multi-label answer's ticks, or spans as `CATEGORY:START-END`; an empty
    list means that none apply. Give the `revision` of the card that was discussed, and a
    ruling made by somebody else since raises `RulingConflict` instead of being replaced.

    `withdraw` takes the object's rulings back, or with `cause="gold"` its gold answer.
    """
    if withdraw:
        if category is not None or clause or reason or by or cause not in (None, "gold"):
            raise UsageError("--withdraw makes no new ruling.", "Give it by itself.")
        with project.writing() as study:
            subject = find_subject(study, round, object_id, question, ruled=True)
            return _withdraw(subject, cause == "gold", revision)
    given = None if category is None else list(map(str, as_list(category)))
    _cause(cause, has_category=given is not None)  # before anything is looked up
    with project.writing() as study:
        subject = find_subject(study, round, object_id, question, given or ())
        before = _rulings_at(subject, revision)
        ruling = new_ruling(subject, given, cause, clause, reason, by)
        add_rulings(study.connection, subject.rq, [ruling])
        replaced = standing(r for r in before if (r.cause == "gold") == (cause == "gold"))
        return Decided(
            round_name=ruling.round_name,
            question=ruling.question,
            name=subject.name,
            ruling=decision(subject.rulings()[-1]),
            replaced=decision(replaced) if replaced else None,
            revision=len(before) + 1,
            new_clause=bool(ruling.clause and ruling.clause not in subject.scheme.clauses),
        )


def new_ruling(
    subject: Subject,
    given: Sequence[str] | None,
    cause: str | None,
    clause: str | None,
    reason: str | None,
    by: str | None,
) -> Ruling:
    """Check what was decided, and keep erased names out of it."""
    scrubber = subject.study.scrubber
    return Ruling(
        round_name=subject.round_.name,
        question=subject.question,
        object_id=subject.object_id,
        answer=None if given is None else subject.answer(given),
        cause=_cause(cause, has_category=given is not None),
        clause=_text(clause),
        reason=_text(reason and scrubber.prose(reason)),
        by=_text(by and scrubber.reviewer(by)),
    )


def _withdraw(subject: Subject, gold: bool, revision: int | None) -> RulingWithdrawn:
    before = _rulings_at(subject, revision)
    last = standing(ruling for ruling in before if ruling.cause == "gold" or not gold)
    if last is None:
        raise InputError(
            f'"{subject.name}" has no {"gold answer" if gold else "ruling"} in round '
            f'"{subject.round_.name}".',
            "To see which rounds have one: annolab history OBJECT",
        )
    connection = subject.study.connection
    stored = read_ruling_columns(connection, [subject.rq], subject.ids)
    ids = stored.ids[stored.is_gold == (last.cause == "gold")]
    withdrawals.withdraw(connection, schema.rulings, ids)
    return RulingWithdrawn(
        round_name=subject.round_.name,
        question=subject.question,
        name=subject.name,
        withdrawn=decision(last),
    )


def _cause(cause: str | None, *, has_category: bool) -> Cause | None:
    if not cause and not has_category:
        raise UsageError("A ruling needs a category or a cause.", "Give --category or --cause.")
    if cause == "gold" and not has_category:
        raise UsageError("Gold is a known answer, so it needs one.", "Give --category.")
    found = next((known for known in CAUSES if known == cause), None)
    if cause and not found:
        raise UsageError(f'"{cause}" is not a cause.', suggest(cause, CAUSES))
    return found


def _text(given: object) -> str | None:
    text = "" if given is None else tidy(str(given))
    if "\0" in text:
        raise InputError("A ruling cannot hold a NUL character.", "Retype it.")
    return text or None


def _rulings_at(subject: Subject, revision: int | None) -> list[Ruling]:
    """Return an object's rulings, unless they have changed since the card that was discussed."""
    rulings = subject.rulings()
    if revision in (None, len(rulings)):
        return rulings
    last = rulings[-1] if rulings else None
    said = last and (last.cause if last.answer is None else in_words(last.answer))
    raise RulingConflict(
        f"Somebody else ruled on this object meanwhile{f': {said}' if said else ''}.",
        "Your ruling was not stored. Look at theirs, and rule again to replace it.",
    )


@view.register
def _(result: Decided) -> list[Block]:
    blocks: list[Block] = [
        Paragraph(f"Ruled on {_about(result)}: {ruling_in_words(result.ruling)}", "answer")
    ]
    if result.replaced:
        text = f"It replaces, and the history keeps: {ruling_in_words(result.replaced)}"
        blocks.append(Paragraph(text))
    if result.new_clause:
        text = f"Clause {result.ruling.clause} is new; annolab codebook draft will propose it."
        blocks.append(Paragraph(text, "note"))
    return [*blocks, Next("queue", result.round_name)]


@view.register
def _(result: RulingWithdrawn) -> list[Block]:
    what = "gold answer" if result.withdrawn.cause == "gold" else "ruling"
    text = f"Withdrew the {what} on {_about(result)}: {ruling_in_words(result.withdrawn)}"
    return [Paragraph(text, "answer"), Next("queue", result.round_name)]


def _about(result: Decided | RulingWithdrawn) -> str:
    question = "" if result.question == DEFAULT_QUESTION else f" ({result.question})"
    return f"{words.cut(result.name, 60)}{question} in {words.round_name(result.round_name)}"
