"""Storing what a meeting's form holds: all of its rulings, or none."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from annolab.core.answers import as_compared
from annolab.core.errors import InputError
from annolab.core.kinds import kind_holding
from annolab.core.study import Ruling
from annolab.features.meeting.object_card import TYPED, is_settled, standing_ids
from annolab.features.meeting.placeholders import with_names
from annolab.features.meeting.precedents import same_content_rulings
from annolab.features.meeting.rulings import new_ruling
from annolab.features.meeting.subject import Subject, decision, subjects_of
from annolab.store.rulings import add_rulings, read_ruling_columns, read_rulings
from annolab.store.study import StoredStudy
from annolab.study.rulings import Decision
from annolab.workspace import mentions_in

PARTS = ("category", "cause", "clause", "reason", "by")


@dataclass(frozen=True, slots=True, kw_only=True)
class Draft:
    """Changes to the ruling that was on the screen. What they leave out stays as it was there."""

    question: int
    object_id: int
    seen: int  # that ruling's id, or 0
    changes: Mapping[str, Any]  # some of `PARTS`


@dataclass(frozen=True, slots=True, kw_only=True)
class Stated:
    """A ruling, and what it is on."""

    round_name: str
    name: str
    question: str
    ruling: Decision | None  # none where it was withdrawn


@dataclass(frozen=True, slots=True, kw_only=True)
class Objection:
    """Another ruling, which somebody must look at before the draft is stored."""

    key: tuple[int, ...]  # sent back to say that they have
    replaces: bool  # it was made meanwhile; else it is on the same content, and differs
    other: Stated


@dataclass(frozen=True, slots=True, kw_only=True)
class Saved:
    """What now stands, unless there are objections."""

    objections: Sequence[Objection]
    rulings: Sequence[Stated] = ()
    settled: Sequence[int] = ()  # the questions of the last object that need no more


def save(
    study: StoredStudy, drafts: Sequence[Draft], accepted: Collection[tuple[int, ...]], hide: bool
) -> Saved:
    """Store the drafts, unless one meets an objection that is not `accepted`.

    A draft that says what already stands stores nothing, so it is safe to send one again.
    """
    objections: list[Objection] = []
    new, stated = [], []
    for draft in drafts:
        rq = study.catalogue.by_id.get(draft.question)
        subjects = (
            subjects_of(study, study.catalogue.find_round(rq.round_name), draft.object_id)
            if rq
            else []
        )
        subject = next((one for one in subjects if one.rq is rq), None)
        if subject is None:
            raise InputError("That question has no labels on that object.", "Reload the page.")
        ids = read_ruling_columns(study.connection, [subject.rq], subject.ids, gold=False).ids
        stored = read_rulings(study.connection, [subject.rq], subject.ids, gold=False)
        before = dict(zip(ids.tolist(), stored, strict=True))
        last, seen = max(before, default=0), before.get(draft.seen)
        ruling = _changed(subject, seen, draft.changes)
        stated.append(_stated(subject, ruling, hide))
        if last and replace(before[last], at=ruling.at) == ruling:
            continue
        new.append((subject.rq, ruling))
        if last != draft.seen:
            key, theirs = (subject.rq.id, subject.object_id, last), before.get(last)
            objections.append(
                Objection(key=key, replaces=True, other=_stated(subject, theirs, hide))
            )
        if ruling.answer is not None and not (seen and seen.answer == ruling.answer):
            objections += _contradicted(subject, ruling, drafts, hide)
    if objections := [one for one in objections if one.key not in accepted]:
        return Saved(objections=list({one.key: one for one in objections}.values()))
    for rq, ruling in new:
        add_rulings(study.connection, rq, [ruling])
    # Read again, since a question's history keeps the rulings that it has read.
    subjects = subjects_of(study, subjects[0].round_, drafts[-1].object_id)
    standing = zip(subjects, standing_ids(subjects), strict=True)
    settled = [subject.rq.id for subject, ruling_id in standing if is_settled(subject, ruling_id)]
    return Saved(objections=(), rulings=stated, settled=settled)


def _changed(subject: Subject, seen: Ruling | None, changes: Mapping[str, Any]) -> Ruling:
    said: dict[str, Any] = {name: getattr(seen, name, None) for name in PARTS[1:]}
    answer = seen.answer if seen else None
    said["category"] = None if answer is None else kind_holding(answer).parts(answer)
    said |= changes
    for part in TYPED:
        if changes.get(part) and (original := getattr(seen, part, None)):
            said[part] = with_names(changes[part], original, mentions_in(subject.study))
    if said["category"] is None and not said["cause"]:
        raise InputError(f'"{subject.name}" needs an answer or a cause for "{subject.question}".')
    return new_ruling(subject, *map(said.get, PARTS))


def _stated(subject: Subject, ruling: Ruling | None, hide: bool) -> Stated:
    return Stated(
        round_name=subject.round_.name,
        name=subject.name,
        question=subject.question,
        ruling=decision(ruling, hide_name=hide) if ruling else None,
    )


def _contradicted(
    subject: Subject, ruling: Ruling, drafts: Sequence[Draft], hide: bool
) -> Iterator[Objection]:
    changing = {(subject.round_.name, one.object_id) for one in drafts if "category" in one.changes}
    for one in same_content_rulings(subject, hide):
        answer = one.ruling.category
        if answer is None or (one.round_name, one.object_id) in changing:
            continue
        if ruling.answer is not None and as_compared(answer) != as_compared(ruling.answer):
            round_id = subject.study.catalogue.round_id(one.round_name)
            other = Stated(
                round_name=one.round_name,
                name=one.name,
                question=subject.question,
                ruling=one.ruling,
            )
            yield Objection(
                key=(subject.rq.id, one.object_id, round_id, 0), replaces=False, other=other
            )
