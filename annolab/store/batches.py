"""Batches, and undoing them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, func, select

from annolab.core import clock
from annolab.core.columns import Ints
from annolab.store import schema
from annolab.store.bulk import insert_one, next_id
from annolab.store.schema import draws

MEETING = "meeting"  # the option of a batch of a meeting's rulings: its sheet's number
CHECKS = "checks"  # and of one that sets a round's `checks`: the objects, by the round's id


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredBatch:
    """One ingest."""

    id: int
    files: list[dict[str, str]]
    options: dict[str, Any]
    receipt: dict[str, Any]
    created_at: int
    undone_at: int | None


def live(batch_id: ColumnElement[int]) -> ColumnElement[bool]:
    """Test that a row's batch has not been undone."""
    return func.coalesce(batch_id, 0).not_in(select(schema.undos.c.batch_id))


def read_batches(connection: Connection) -> list[StoredBatch]:
    """Return every batch, oldest first."""
    undone_at = schema.undos.c.created_at.label("undone_at")
    query = select(schema.batches, undone_at).outerjoin(schema.undos).order_by(schema.batches.c.id)
    return [StoredBatch(**row._asdict()) for row in connection.execute(query)]


def live_batches(connection: Connection) -> list[StoredBatch]:
    """Return the batches that were not undone, oldest first."""
    return [batch for batch in read_batches(connection) if not batch.undone_at]


def read_checks(connection: Connection) -> dict[int, tuple[int, ...]]:
    """Return the objects that were mixed into rounds as checks, by the round's id."""
    c = schema.batches.c
    found = connection.scalars(select(c.options[CHECKS]).where(live(c.id)).order_by(c.id))
    return {int(key): tuple(ids) for checks in found if checks for key, ids in checks.items()}


def batch_days(connection: Connection) -> Ints:
    """Return the day of each batch, since 1970, at the place of its id."""
    days = np.zeros(next_batch_id(connection), np.int32)
    c = schema.batches.c
    for batch_id, at in connection.execute(select(c.id, c.created_at)):
        days[batch_id] = at // clock.DAY
    return days


def next_batch_id(connection: Connection) -> int:
    """Return the id that the batch in hand will have."""
    return next_id(connection, schema.batches)


def add_batch(connection: Connection, *, files: Any, options: Any, receipt: Any) -> None:
    """Finish the batch in hand."""
    values = {"files": files, "options": options, "receipt": receipt}
    insert_one(connection, schema.batches, created_at=clock.now(), **values)


def undo_batch(connection: Connection, batch_id: int) -> None:
    """Mark a batch as withdrawn."""
    insert_one(connection, schema.undos, batch_id=batch_id, created_at=clock.now())


def add_draw(connection: Connection, objects: Sequence[int]) -> None:
    """Record that these stored objects were written out to be labelled again."""
    insert_one(connection, draws, next_batch=next_batch_id(connection), objects=list(objects))


def read_draws(connection: Connection) -> list[tuple[int, Ints]]:
    """Return each draw's objects, with the id of the first batch that came after it."""
    rows = connection.execute(select(draws.c.next_batch, draws.c.objects))
    return [(batch_id, np.array(objects, np.int32)) for batch_id, objects in rows]


def drawn_since(connection: Connection, batch_id: int) -> list[Ints]:
    """Return the objects of each draw that was made after a batch."""
    return [objects for first, objects in read_draws(connection) if first > batch_id]
