"""One object over time: its labels, the rulings on it, and the codebooks that took them up."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import numpy as np

from annolab.core import clock
from annolab.core.answers import Answer, in_words
from annolab.core.codebook import Codebook
from annolab.core.columns import MISSING, Ints
from annolab.core.errors import InputError
from annolab.core.history import History, State
from annolab.core.identity import match_objects
from annolab.core.study import shown_by
from annolab.core.text import fold, natural_key, quoted
from annolab.features.meeting.subject import decision
from annolab.render import words
from annolab.render.blocks import Block, Heading, Paragraph, Table, view
from annolab.render.result import Result, json_key, plain
from annolab.store.labels import holding, read_details
from annolab.store.objects import with_texts
from annolab.store.rounds import RoundQuestion
from annolab.store.rulings import read_ruling_columns, read_rulings
from annolab.store.study import StoredStudy
from annolab.study.layout import dotted
from annolab.study.rulings import Decision
from annolab.study.view import ruling_in_words

_MOST_LABELS = 40


@dataclass(frozen=True, slots=True, kw_only=True)
class PastLabel:
    """One version of a reviewer's label."""

    reviewer: str
    label: Answer | None  # none where it was withdrawn or deleted
    status: str  # blind, late, changed, deleted, corrected, correction or superseded
    model: bool
    time: datetime | None
    note: str | None
    batch: int


@dataclass(frozen=True, slots=True, kw_only=True)
class RoundEntry:
    """One question in one round. Each reviewer's labels, and the rulings, come oldest first."""

    round_name: str = field(metadata=json_key("round"))
    question: str
    name: str = field(metadata=json_key("object"))  # a tool may have given it a new id
    codebook: str | None
    text: str | None  # where ids restart in each round, it may differ from the object's
    labels: tuple[PastLabel, ...]
    rulings: tuple[Decision, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class CodebookMention:
    """Where a codebook first quotes the object, or first has this wording of a ruling's clause."""

    version: str
    question: str
    category: str | None = None
    clause: str | None = None
    text: str | None = None


@dataclass(frozen=True, kw_only=True)
class ObjectHistory(Result):
    """An object's labels and rulings in every round, leaving out undone batches."""

    name: str = field(metadata=json_key("object"))
    text: str | None
    group: str | None
    fields: Mapping[str, str]
    rounds: tuple[RoundEntry, ...]
    codebooks: tuple[CodebookMention, ...]

    def rows(self) -> list[dict[str, Any]]:
        rows = []
        for entry in self.rounds:
            where = {"round": entry.round_name, "question": entry.question, "object": entry.name}
            for label in entry.labels:
                rows.append({**where, **plain(label), "label": in_words(label.label)})
            for ruling in entry.rulings:
                answer = "" if ruling.category is None else in_words(ruling.category)
                said = {
                    "reviewer": ruling.by,
                    "label": answer,
                    "status": "ruling",
                    "note": ruling.reason,
                }
                why = {"time": plain(ruling.at), "cause": ruling.cause, "clause": ruling.clause}
                rows.append(where | said | why)
        return rows


def object_history(study: StoredStudy, name: str, question: str | None) -> ObjectHistory:
    """Gather the history of the objects with an id, and of those with the same text."""
    ids = np.array(study.find([name]).get(name, []), np.int32)
    twins = with_texts(study.connection, study.traits(ids).digests)
    held = _questions_holding(study, np.union1d(ids, twins).astype(np.int32), question)
    followed = {*ids.tolist(), *_same_under_other_ids(study, ids, held)}
    entries = [
        _entry(study, rq, object_id, with_text=len(ids) > 1)
        for rq, objects in held
        for object_id in objects.tolist()
        if object_id in followed
    ]
    if not entries:
        raise InputError(
            f"No {f'{question} ' if question else ''}label or ruling is on an object "
            f"{quoted([name])}.",
            "Ids are matched exactly. To list the split ones: annolab queue",
        )
    content = study.contents(ids[-1:])[0].shown(question)
    return ObjectHistory(
        name=name,
        text=content.text,
        group=content.group,
        fields=content.fields,
        rounds=tuple(entries),
        codebooks=_mentions(study.codebooks(), entries),
    )


def _questions_holding(
    study: StoredStudy, ids: Ints, question: str | None
) -> list[tuple[RoundQuestion, Ints]]:
    """List the rounds' questions in order, each with those of the objects that it holds."""
    order = {round_.name: position for position, round_ in enumerate(study.rounds())}
    by_id = study.catalogue.by_id
    wanted = [rq.id for rq in study.catalogue.of_question(question)] if question else list(by_id)
    held = []
    for rq in map(by_id.__getitem__, sorted(holding(study.connection, wanted, ids))):
        ruled = read_ruling_columns(study.connection, [rq], ids).objects
        labelled = study.history(rq.round_name, rq.question, ids).objects
        held.append((rq, np.union1d(labelled, ruled).astype(np.int32)))
    return sorted(held, key=lambda pair: order.get(pair[0].round_name, len(order)))


def _same_under_other_ids(
    study: StoredStudy, ids: Ints, held: Sequence[tuple[RoundQuestion, Ints]]
) -> Iterator[int]:
    """Yield the same objects under other ids, matched by the rule that decides what is fresh."""
    if all(np.isin(objects, ids).all() for _, objects in held):
        return
    # Which fields are content shows only in whole rounds. Their questions hold the same objects.
    whole = (np.union1d(few, study.labels(rq.round_name, rq.question).objects) for rq, few in held)
    kinds = {objects.tobytes(): objects for objects in whole}.values()
    known = [shown_by(study, objects) for objects in kinds]
    for own in known:
        if (mine := np.isin(own.objects, ids)).any():
            for others in known:
                yield from match_objects(own, others).ids[mine].tolist()


def _entry(study: StoredStudy, rq: RoundQuestion, object_id: int, *, with_text: bool) -> RoundEntry:
    ids = np.array([object_id], np.int32)
    history = study.history(rq.round_name, rq.question, ids)
    book = next(
        (round_.codebook for round_ in study.rounds() if round_.name == rq.round_name), None
    )
    return RoundEntry(
        round_name=rq.round_name,
        question=rq.question,
        name=study.names(ids)[0],
        codebook=book.name if book else None,
        text=study.contents(ids)[0].text if with_text else None,
        labels=_labels(study, rq, history, ids) if len(history) else (),
        rulings=tuple(map(decision, read_rulings(study.connection, [rq], ids))),
    )


def _labels(
    study: StoredStudy, rq: RoundQuestion, history: History, ids: Ints
) -> tuple[PastLabel, ...]:
    details, people = read_details(study.connection, rq, history, ids), study.reviewers()
    times = np.where(details.updated != 0, details.updated, details.created).tolist()
    labels = [
        PastLabel(
            reviewer=people[who].name,
            label=history.answers.at(row),
            status=status,
            model=people[who].is_model,
            time=clock.to_datetime(times[row]) if times[row] else None,
            note=details.notes.at(row),
            batch=int(details.batches[row]),
        )
        for row, (who, status) in enumerate(
            zip(history.reviewers.tolist(), _statuses(history), strict=True)
        )
    ]
    labels.sort(key=lambda x: (x.model, natural_key(x.reviewer), x.batch, x.status != "superseded"))
    return tuple(labels)


def _statuses(history: History) -> list[str]:
    standing = history.standing
    statuses = np.full(len(history), "changed", object)
    statuses[history.answers.codes == MISSING] = "deleted"
    statuses[history.states == State.SUPERSEDED] = "superseded"
    statuses[standing.first] = "corrected"
    statuses[standing.counted] = "correction"
    kept = standing.first[standing.first == standing.counted]
    statuses[kept] = np.where(history.states[kept] == State.LATE, "late", "blind")
    return list(map(str, statuses))


def _mentions(
    books: Sequence[Codebook], entries: Sequence[RoundEntry]
) -> tuple[CodebookMention, ...]:
    found: dict[tuple[str | None, ...], CodebookMention] = {}
    for book, entry in ((book, entry) for book in books for entry in entries):
        if not (question := book.question(entry.question)):
            continue
        where: dict[str, Any] = {"version": book.name, "question": question.name}
        for number, text in question.clauses.items():
            # A clause that a draft made of a reason has a number that no ruling cites.
            if any(r.clause == number or _quotes(text, r.reason) for r in entry.rulings):
                key = (question.name, number, text)
                found.setdefault(key, CodebookMention(**where, clause=number, text=text))
        for category in question.categories:
            if entry.name in category.examples:
                found.setdefault(
                    (question.name, category.id), CodebookMention(**where, category=category.id)
                )
    return tuple(found.values())


def _quotes(clause: str, reason: str | None) -> bool:
    return reason is not None and len(reason.split()) > 2 and fold(reason) in fold(clause)


@view.register
def _(history: ObjectHistory) -> list[Block]:
    entries = history.rounds
    labels = sum(len(entry.labels) for entry in entries)
    rulings = sum(len(entry.rulings) for entry in entries)
    lead = (
        f"{words.cut(history.name, 60)} has {words.count(labels, 'label')} and "
        f"{words.count(rulings, 'ruling')} in "
        f"{words.count(len({entry.round_name for entry in entries}), 'round')}."
    )
    blocks: list[Block] = [Paragraph(lead, "answer")]
    if history.text and not any(entry.text for entry in entries):
        blocks.append(Paragraph(f"“{history.text.strip()}”"))
    facts = {"group": history.group, **history.fields}
    if rows := [[name, text] for name, text in facts.items() if text]:
        blocks.append(Table(["", ""], rows, "lw"))
    blocks += [block for entry in entries for block in _entry_blocks(entry, history.name)]
    mentions = [
        [
            mention.version,
            f"clause {mention.clause}: {mention.text}"
            if mention.clause
            else f"quotes it as an example of {mention.category}",
        ]
        for mention in history.codebooks
    ]
    if mentions:
        blocks += [Heading("In the codebook"), Table(["", ""], mentions, "lw")]
    return blocks


def _entry_blocks(entry: RoundEntry, name: str) -> list[Block]:
    title = dotted(words.round_name(entry.round_name), words.question_name(entry.question))
    book = entry.codebook and f"codebook {entry.codebook}"
    renamed = f"as {words.cut(entry.name, 40)}, by its text" if entry.name != name else ""
    blocks: list[Block] = [Heading(dotted(title, book, renamed))]
    blocks += [Paragraph(f"“{entry.text.strip()}”")] if entry.text else []
    if entry.labels:
        rows = list(map(_row, entry.labels[:_MOST_LABELS]))
        headers = ["reviewer", "label", "status", "batch", "made", "note"]
        rest = len(entry.labels) - len(rows)
        caption = f"{words.count(rest, 'more label')}; --csv lists all." if rest else ""
        empty = {header: not any(row[at] for row in rows) for at, header in enumerate(headers)}
        blocks.append(Table(headers, rows, "lllrlw", caption=caption).hiding(**empty))
    said = [f"Ruled {ruling.at:%Y-%m-%d}: {ruling_in_words(ruling)}" for ruling in entry.rulings]
    return blocks + ([Paragraph("\n".join(said))] if said else [])


def _row(label: PastLabel) -> list[str]:
    return [
        f"{label.reviewer} (model)" if label.model else label.reviewer,
        in_words(label.label),
        label.status,
        str(label.batch),
        f"{label.time:%Y-%m-%d}" if label.time else "",
        label.note or "",
    ]
