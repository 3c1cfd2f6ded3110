"""Reading and appending labels, their distinct answers, and the models that pre-filled them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    Integer,
    case,
    cast,
    func,
    literal,
    or_,
    select,
    true,
)

from annolab.core import clock
from annolab.core.answers import Answer, categories_of, from_plain, to_plain
from annolab.core.columns import MISSING, Column, Ints, Mask, recode
from annolab.core.history import History, State
from annolab.core.joins import distinct, find_rows, kept, pick, runs_of, sorting_order, within_runs
from annolab.core.study import TimedLabels
from annolab.core.table import Labels, QuestionInfo
from annolab.stats.arrays import join_chunks
from annolab.store import schema
from annolab.store.batches import batch_days, read_draws
from annolab.store.bulk import (
    among,
    insert_many,
    insert_numbered,
    insert_one,
    next_id,
    read_bounded,
    read_ints,
)
from annolab.store.roster import Roster
from annolab.store.rounds import RoundQuestion
from annolab.store.schema import answers, holdings, labels, parts, prefills, rulings

_MOST_RANGES = 64
_LABELS_A_PIECE = 250_000
_LAST_DAY = 100_000  # in the year 2243
_LONGEST_DURATION = 100_000  # seconds


@dataclass(frozen=True, slots=True, kw_only=True)
class Details:
    """The rest of what is kept of a `History`'s rows. Unknown times are 0."""

    created: Ints
    updated: Ints
    durations: list[float | None]
    annotation_ids: Column[str]
    notes: Column[str]
    batches: Ints


def read_history(
    connection: Connection, rq: RoundQuestion, roster: Roster, objects: Ints | None = None
) -> History:
    """Return the labels that live batches hold, on all objects or on some."""
    c = labels.c
    size = _next_serial(connection, rq)
    columns = {
        c.state: max(State),
        func.coalesce(c.answer_id, 0): next_id(connection, schema.answers),
        c.reviewer_id: next_id(connection, schema.reviewers),
        c.object_id: next_id(connection, schema.objects),
        c.serial: size,
    }
    query = select(*columns).where(*_on(connection, rq, objects))
    pieces = _pieces(connection, rq, size if objects is None else 0)
    found = join_chunks(
        (
            {
                "states": states.astype(np.int8),
                "answers": answers,
                "reviewers": reviewers,
                "objects": owners,
                "serials": serials,
            }
            for states, answers, reviewers, owners, serials in read_bounded(
                connection, query, list(columns.values()), pieces
            )
        ),
        size,
    )
    if (found["serials"][1:] < found["serials"][:-1]).any():
        order = sorting_order(found["serials"])
        for column in found.values():
            column[:] = column[order]
    holders, corrections = _holders(connection, rq, found["serials"])
    states, answers, reviewers, object_ids, serials, corrections = kept(
        holders != MISSING, *found.values(), corrections
    )
    return History(
        serials=serials,
        objects=object_ids,
        reviewers=roster.person_of_id[reviewers],
        answers=read_answers(connection, answers),
        states=states,
        corrections=corrections,
    )


def read_times(
    connection: Connection, rq: RoundQuestion, history: History, objects: Ints | None = None
) -> tuple[Ints, Ints]:
    """Return when each row of a history was created and last changed; 0 where unknown."""
    c = labels.c
    query = select(c.serial, func.coalesce(c.created_at, 0), func.coalesce(c.updated_at, 0))
    timed = c.created_at.is_not(None) | c.updated_at.is_not(None)
    query = query.where(timed, *_on(connection, rq, objects))
    serials, created, updated = read_ints(connection, query, wide=True)
    rows = find_rows([history.serials], [serials])
    return pick(created, rows, 0), pick(updated, rows, 0)


def read_timed(connection: Connection, rq: RoundQuestion, history: History) -> TimedLabels:
    """Add days and durations to a whole history's current labels, in one packed number each."""
    c, size = labels.c, _next_serial(connection, rq)
    made = func.coalesce(c.created_at, c.updated_at)
    day = made // literal(clock.DAY, BigInteger)
    tenths = cast(func.round(c.duration * 10), Integer)
    columns = [
        c.serial,
        case((day.between(0, _LAST_DAY), day), else_=0),
        case((c.duration.between(0, _LONGEST_DURATION), tenths), else_=0),
    ]
    query = select(*columns).where(*_on(connection, rq, None))
    bounds, pieces = [size, _LAST_DAY, 10 * _LONGEST_DURATION], _pieces(connection, rq, size)
    days, lengths = np.zeros(size, np.int32), np.zeros(size, np.int32)
    for serials, own_days, own_lengths in read_bounded(connection, query, bounds, pieces):
        days[serials], lengths[serials] = own_days, own_lengths
    rows = history.current_rows()
    serials = history.serials[rows]
    days, lengths = days[serials], lengths[serials]
    durations = np.broadcast_to(np.nan, len(rows))  # which takes no memory
    if lengths.any():
        durations = np.divide(lengths, 10, out=durations.copy(), where=lengths > 0)
    del serials, lengths
    undated, requested = days == 0, np.zeros(len(rows), bool)
    draws = read_draws(connection)
    if draws or undated.any():
        batches = holding_batches(connection, rq, history)[rows]
        np.copyto(days, batch_days(connection).astype(np.int32)[batches], where=undated)
        for first_batch, objects in draws:
            later = np.flatnonzero(batches >= first_batch)
            requested[later] |= np.isin(history.objects[rows[later]], objects)
    return TimedLabels(
        labels=history.current(),
        days=days,
        undated=undated,
        durations=durations,
        requested=requested,
    )


def read_sparse(
    connection: Connection,
    rq: RoundQuestion,
    history: History,
    name: str,
    objects: Ints | None = None,
) -> Column[Any]:
    """Return the `note`, `annotation_id` or `duration` of each row of a history."""
    column = labels.c[name]
    query = select(labels.c.serial, column).where(
        column.is_not(None), *_on(connection, rq, objects)
    )
    found = connection.execute(query).all()
    values = Column.of([row[1] for row in found])
    rows = find_rows([history.serials], [np.array([row[0] for row in found], np.int32)])
    return Column(pick(values.codes, rows), values.values)


def read_details(
    connection: Connection, rq: RoundQuestion, history: History, objects: Ints | None = None
) -> Details:
    """Return all that a history leaves out."""
    created, updated = read_times(connection, rq, history, objects)
    return Details(
        created=created,
        updated=updated,
        durations=read_sparse(connection, rq, history, "duration", objects).to_list(),
        annotation_ids=read_sparse(connection, rq, history, "annotation_id", objects),
        notes=read_sparse(connection, rq, history, "note", objects),
        batches=holding_batches(connection, rq, history),
    )


def holding_batches(connection: Connection, rq: RoundQuestion, history: History) -> Ints:
    """Return the first live batch that holds each row of a history."""
    return np.array(rq.batches, np.int32)[_holders(connection, rq, history.serials)[0]]


def append_labels(
    connection: Connection, rq: RoundQuestion, roster: Roster, new: Labels, states: Ints
) -> Ints:
    """Store labels whose objects are ids and whose reviewers are the roster's; return serials."""
    first = _next_serial(connection, rq)
    # In the order of the primary key, the table only ever grows at its end.
    is_sorted = (new.objects[1:] >= new.objects[:-1]).all()
    order = slice(None) if is_sorted else sorting_order(new.objects)
    new, size = new.take(order), len(new)
    answers = new.answers.compact()
    ids = recode(answers.codes, answer_ids(connection, rq.question_id, answers.values))
    columns: dict[str, Any] = {
        "round_question_id": rq.id,
        "object_id": new.objects,
        "serial": np.arange(first, first + size, dtype=np.int32),
        "reviewer_id": roster.original_ids(new.reviewers.codes, new.signatures),
        "answer_id": _null_where(ids, ids == MISSING),
        "state": states[order] if states.any() else int(State.BLIND),
    }
    for name, seconds in (("created_at", new.created), ("updated_at", new.times)):
        if seconds is not None:
            columns[name] = _null_where(clock.from_seconds(seconds, size), np.isnan(seconds))
    if new.durations is not None:
        columns["duration"] = _null_where(new.durations, ~np.isfinite(new.durations))
    for name, texts in (("annotation_id", new.annotation_ids), ("note", new.notes)):
        if texts is not None:
            columns[name] = texts.to_list()
    insert_many(connection, labels, columns)
    serials = np.empty(size, np.int32)
    serials[order] = columns["serial"]
    return serials


def add_part(
    connection: Connection,
    rq: RoundQuestion,
    batch_id: int,
    info: QuestionInfo,
    answers: Column[Answer],
    serials: Ints,
    corrects: Mask,
) -> int:
    """Record that a batch holds these labels, some as corrections; return the part's id.

    `answers` are the humans', whose categories are then in use.
    """
    used = dict.fromkeys(c for answer in answers.compact().values for c in categories_of(answer))
    part_id = insert_one(
        connection,
        parts,
        batch_id=batch_id,
        round_question_id=rq.id,
        type=info.type,
        type_declared=info.type_declared,
        declared_categories=list(info.categories or ()),
        used_categories=list(used),
    )
    marks = np.zeros(int(serials.max()) + 2, np.int8)
    marks[serials] = 1
    marks[serials[corrects]] = 2
    edges = np.flatnonzero(np.diff(marks, prepend=0))
    runs = marks[edges[:-1]] > 0
    first, last = edges[:-1][runs], edges[1:][runs] - 1
    values = {"first_serial": first, "last_serial": last, "corrects": marks[first] == 2}
    insert_many(connection, holdings, {"part_id": part_id, **values})
    return part_id


def _next_serial(connection: Connection, rq: RoundQuestion) -> int:
    """Return the first free serial, which follows all that batches hold, undone or not."""
    query = select(func.max(holdings.c.last_serial)).join(parts)
    last = connection.scalar(query.where(parts.c.round_question_id == rq.id))
    return 0 if last is None else int(last) + 1


def _on(
    connection: Connection, rq: RoundQuestion, objects: Ints | None
) -> Sequence[ColumnElement[bool]]:
    some = [] if objects is None else [among(connection, labels.c.object_id, objects)]
    return [labels.c.round_question_id == rq.id, *some]


def _pieces(connection: Connection, rq: RoundQuestion, size: int) -> list[ColumnElement[bool]]:
    """Cut about so many labels into ranges of objects, as a piece is held several times over."""
    owner = labels.c.object_id
    if size <= _LABELS_A_PIECE:
        return [true()]
    low, high = (
        connection.scalar(select(end(owner)).where(*_on(connection, rq, None))) or 0
        for end in (func.min, func.max)
    )
    step = (high - low) * _LABELS_A_PIECE // size + 1
    return [owner.between(at, min(at + step - 1, high)) for at in range(low, high + 1, step)]


def _holders(connection: Connection, rq: RoundQuestion, serials: Ints) -> tuple[Ints, Ints]:
    """For sorted serials, find the first live part that holds each, and the last that corrects."""
    c = holdings.c
    query = select(c.part_id, c.first_serial, c.last_serial, cast(c.corrects, Integer))
    part_ids, first, last, corrects = read_ints(connection, query.where(c.part_id.in_(rq.parts)))
    starts, ends = np.searchsorted(serials, first), np.searchsorted(serials, last, side="right")
    holders = np.full(len(serials), MISSING, np.int32)
    corrections = np.zeros(len(serials), np.int32)
    for place, part_id in reversed(list(enumerate(rq.parts))):
        runs = part_ids == part_id
        holders[_within(starts[runs], ends[runs], len(serials))] = place
        if (runs := runs & (corrects == 1)).any():
            fixed = _within(starts[runs], ends[runs], len(serials))
            corrections[fixed & (corrections == 0)] = place + 1
    return holders, corrections


def _within(starts: Ints, ends: Ints, size: int) -> Mask:
    """Mark the positions in some runs that do not overlap."""
    edges = np.sort(np.concatenate([[0, size], starts, ends]))
    return np.repeat(np.arange(len(edges) - 1) % 2 == 1, np.diff(edges))


def _null_where(values: Any, null: Mask) -> Any:
    return np.ma.masked_array(values, null) if null.any() else values


def read_answers(connection: Connection, ids: Ints) -> Column[Answer]:
    """Turn answer ids, 0 for none, into a column."""
    used = distinct(ids)
    rows = connection.execute(
        select(answers.c.id, answers.c.value)
        .where(among(connection, answers.c.id, used))
        .order_by(answers.c.id)
    ).all()
    codes = np.full(int(used.max(initial=0)) + 1, MISSING, np.int32)
    codes[[row.id for row in rows]] = np.arange(len(rows))
    values = json.loads(f"[{','.join(row.value for row in rows)}]")
    return Column(codes[ids], list(map(from_plain, values)))


def answer_ids(connection: Connection, question_id: int, values: Sequence[Answer]) -> Ints:
    """Return each answer's id, storing those that are new."""
    stored = select(answers.c.value, answers.c.id).where(answers.c.question_id == question_id)
    ids: dict[str, int] = {row.value: row.id for row in connection.execute(stored)}
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
    texts = [encode(to_plain(value)) for value in values]
    new = [text for text in dict.fromkeys(texts) if text not in ids]
    new_ids = insert_numbered(connection, answers, {"value": new, "question_id": question_id})
    ids.update(zip(new, new_ids.tolist(), strict=True))
    return np.array([ids[text] for text in texts], np.int32)


def add_prefills(connection: Connection, part_id: int, serials: Ints, models: Column[str]) -> None:
    """Record the model, if any, behind each label that a part holds."""
    serials, rows = np.unique(serials, return_index=True)
    for code, model in enumerate(models.values):
        first, last = runs_of(serials[models.codes[rows] == code])
        runs = {"first_serial": first, "last_serial": last, "model": [model] * len(first)}
        insert_many(connection, prefills, {"part_id": part_id, **runs})


def prefilling_models(connection: Connection, rq: RoundQuestion) -> list[str]:
    """List the models behind some of the labels that live batches hold."""
    query = select(prefills.c.model).where(prefills.c.part_id.in_(rq.parts)).distinct()
    return sorted(connection.scalars(query))


def read_prefills(connection: Connection, rq: RoundQuestion, serials: Ints) -> Column[str]:
    """Return the model behind each of these labels, under the name that its file gave it."""
    c, models = prefills.c, prefilling_models(connection, rq)
    codes = np.full(len(serials), MISSING, np.int32)
    query = select(c.first_serial, c.last_serial).where(prefills.c.part_id.in_(rq.parts))
    for code, model in enumerate(models):
        codes[within_runs(serials, *read_ints(connection, query.where(c.model == model)))] = code
    return Column(codes, models)


def labelled_near(connection: Connection, objects: Ints) -> list[int]:
    """Return the round questions that have a label, standing or not, on or among some objects."""
    first, last = runs_of(objects)
    if not len(first):
        return []
    # Each range costs a look-up in every round, so only the widest gaps are kept.
    gaps = np.sort(np.argsort(last[:-1] - first[1:])[: _MOST_RANGES - 1])
    first, last = first[np.append(0, gaps + 1)], last[np.append(gaps, -1)]
    rq, c = schema.round_questions.c.id, labels.c
    lowest = select(func.min(c.object_id)).where(c.round_question_id == rq)
    within = [
        lowest.where(c.object_id >= start).scalar_subquery() <= end
        for start, end in zip(first.tolist(), last.tolist(), strict=True)
    ]
    return list(connection.scalars(select(rq).where(or_(*within))))


def holding(connection: Connection, rq_ids: Sequence[int], objects: Ints) -> set[int]:
    """Return those of `rq_ids` that have a label or ruling on some objects, standing or not."""
    found: set[int] = set()
    for table in (labels, rulings):
        rq, owner = table.c.round_question_id, table.c.object_id
        query = select(rq).where(rq.in_(rq_ids), among(connection, owner, objects))
        found.update(connection.scalars(query.distinct()))
    return found
