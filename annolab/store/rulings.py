"""Reading and adding rulings."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import get_args

import numpy as np
from sqlalchemy import ColumnElement, Connection, case, exists, func, select

from annolab.core import clock
from annolab.core.answers import Answer
from annolab.core.columns import MISSING, Column, Ints, Mask
from annolab.core.joins import find_rows, pick
from annolab.core.study import Ruling
from annolab.core.table import Cause
from annolab.store.bulk import among, insert_numbered, read_ints
from annolab.store.labels import answer_ids, read_answers
from annolab.store.roster import Roster
from annolab.store.rounds import RoundQuestion
from annolab.store.schema import contents, rulings
from annolab.store.withdrawals import withdrawn

_CAUSES: list[Cause] = list(get_args(Cause))
_DISCUSSED = rulings.c.cause.is_distinct_from("gold")
_NUMBERS = select(
    rulings.c.id,
    rulings.c.round_question_id,
    rulings.c.object_id,
    func.coalesce(rulings.c.answer_id, 0),
    case({cause: code for code, cause in enumerate(_CAUSES)}, value=rulings.c.cause, else_=MISSING),
    rulings.c.created_at,
    func.coalesce(rulings.c.batch_id, 0),
)
# Text comes row by row, so only for the rulings that have any: a sheet's have none.
_WORDS = select(rulings.c.id, rulings.c.clause, rulings.c.reason, rulings.c.made_by).where(
    func.coalesce(rulings.c.clause, rulings.c.reason, rulings.c.made_by).is_not(None)
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Rulings:
    """Rulings as columns, oldest first: a sheet can bring a gold answer for every object."""

    ids: Ints
    batches: Ints  # 0 for a ruling that came in no file
    rq_ids: Ints
    objects: Ints
    answers: Column[Answer]
    causes: Column[Cause]
    clauses: Column[str]
    reasons: Column[str]
    authors: Column[str]
    times: Ints

    def __len__(self) -> int:
        return len(self.objects)

    def take(self, rows: Ints | Mask | slice) -> "Rulings":
        """Select rows."""
        members = {name: getattr(self, name) for name in self.__slots__}
        for name, member in members.items():
            members[name] = member.take(rows) if isinstance(member, Column) else member[rows]
        return Rulings(**members)

    @property
    def is_gold(self) -> Mask:
        gold: Mask = self.causes.codes == _CAUSES.index("gold")
        return gold


def read_ruling_columns(
    connection: Connection,
    asking: Collection[RoundQuestion],
    objects: Ints | None = None,
    *,
    gold: bool = True,
    taken_back: bool = False,
) -> Rulings:
    """Return the rulings on some rounds' questions, on all objects or on some, `gold` ones too.

    Withdrawn ones are left out, unless those `taken_back` are wanted.
    """
    c = rulings.c
    wanted: list[ColumnElement[bool]] = [c.round_question_id.in_([rq.id for rq in asking])]
    if objects is not None:
        wanted.append(among(connection, c.object_id, objects))
    if not gold:
        wanted.append(_DISCUSSED)
    found = read_ints(connection, _NUMBERS.where(*wanted), wide=True)
    order = np.argsort(found[0])
    if len(order) and not taken_back:
        order = order[~withdrawn(connection, rulings, found[0][order])]
    ids, rq_ids, object_ids, answers, causes, times, batches = (column[order] for column in found)

    worded = connection.execute(_WORDS.where(*wanted)).all() if len(ids) else []
    rows = find_rows([ids], [np.array([row[0] for row in worded], np.int64)])
    columns = (Column.of([row[at] for row in worded]) for at in (1, 2, 3))
    clauses, reasons, authors = (Column(pick(text.codes, rows), text.values) for text in columns)
    return Rulings(
        ids=ids,
        batches=batches,
        rq_ids=rq_ids,
        objects=object_ids,
        answers=read_answers(connection, answers) if len(ids) else Column(answers, []),
        causes=Column(causes, _CAUSES),
        clauses=clauses,
        reasons=reasons,
        authors=authors,
        times=times,
    )


def read_rulings(
    connection: Connection,
    asking: Collection[RoundQuestion],
    objects: Ints | None = None,
    *,
    gold: bool = True,
    roster: Roster | None = None,
) -> list[Ruling]:
    """Return what `read_ruling_columns` does, one at a time. A `roster` finds gold's authors."""
    found = read_ruling_columns(connection, asking, objects, gold=gold)
    by_id = {rq.id: rq for rq in asking}
    times = Column.of(found.times.tolist()).map(clock.to_datetime)
    annotated = np.where(found.is_gold & (found.batches != 0), found.authors.codes, MISSING)
    authors = Column(annotated, found.authors.values).map(lambda name: roster and roster.find(name))
    said = found.answers, found.causes, found.clauses, found.reasons, found.authors, times, authors
    return [
        Ruling(
            round_name=by_id[rq_id].round_name,
            question=by_id[rq_id].question,
            object_id=object_id,
            answer=answer,
            cause=cause,
            clause=clause,
            reason=reason,
            by=by,
            at=at,
            author=author,
        )
        for rq_id, object_id, answer, cause, clause, reason, by, at, author in zip(
            found.rq_ids.tolist(),
            found.objects.tolist(),
            *(column.to_list() for column in said),
            strict=True,
        )
    ]


def recently_ruled(
    connection: Connection, rq_ids: Sequence[int], most: int, *only: ColumnElement[bool]
) -> list[tuple[int, int]]:
    """Return the round's question and the object of the newest rulings but gold, newest first."""
    c = rulings.c
    query = select(c.id, c.round_question_id, c.object_id).where(
        c.round_question_id.in_(rq_ids), _DISCUSSED, *only
    )
    rows = connection.execute(query.order_by(c.id.desc()).limit(most)).all()
    gone = withdrawn(connection, rulings, np.array([row.id for row in rows], np.int32))
    return [(rq_id, object_id) for _, rq_id, object_id in compress(rows, ~gone)]


def ruled_alike(
    connection: Connection, rq_ids: Sequence[int], object_id: int, most: int
) -> list[tuple[int, int]]:
    """Do as `recently_ruled` does for one object, and those that ever had its text or fields."""
    own, other = contents.alias(), contents.alias()
    alike = exists().where(
        own.c.object_id == object_id,
        other.c.object_id == rulings.c.object_id,
        case(
            (own.c.text.is_(None), own.c.fields == other.c.fields),
            else_=own.c.digest == other.c.digest,
        ),
    )
    return recently_ruled(connection, rq_ids, most, (rulings.c.object_id == object_id) | alike)


def add_rulings(
    connection: Connection, rq: RoundQuestion, new: Sequence[Ruling], batch_id: int | None = None
) -> None:
    """Store rulings on one question of one round, as made now."""
    answers = list(dict.fromkeys(r.answer for r in new if r.answer is not None))
    ids = dict(zip(answers, answer_ids(connection, rq.question_id, answers).tolist(), strict=True))
    columns = {
        "round_question_id": rq.id,
        "object_id": [ruling.object_id for ruling in new],
        "answer_id": [None if r.answer is None else ids[r.answer] for r in new],
        "cause": [ruling.cause for ruling in new],
        "clause": [ruling.clause for ruling in new],
        "reason": [ruling.reason for ruling in new],
        "made_by": [ruling.by for ruling in new],
        "batch_id": [batch_id] * len(new),
        "created_at": clock.now(),
    }
    insert_numbered(connection, rulings, columns)


def read_authors(connection: Connection) -> list[str]:
    """List everyone in whose name a ruling was made."""
    author = rulings.c.made_by
    return list(connection.scalars(select(author).where(author.is_not(None)).distinct()))
