"""Rows that were taken back, and the later batches that brought a row again.

Both are kept as runs of ids, since one sheet can bring a text and a gold answer for every object.
"""

import numpy as np
from sqlalchemy import Connection, Table, select

from annolab.core import clock
from annolab.core.columns import Ints, Mask
from annolab.core.joins import runs_of, within_runs
from annolab.store.batches import live
from annolab.store.bulk import insert_numbered, read_ints
from annolab.store.schema import restatements, withdrawals


def withdraw(connection: Connection, table: Table, ids: Ints) -> None:
    """Take back some rows of a table."""
    _add_runs(connection, withdrawals, table, ids, created_at=clock.now())


def withdrawn(connection: Connection, table: Table, ids: Ints) -> Mask:
    """Mark those of a table's rows that were taken back."""
    c = withdrawals.c
    runs = read_ints(connection, select(c.first_id, c.last_id).where(c.kind == table.name))
    return within_runs(ids, *runs) if len(runs[0]) else np.zeros(len(ids), bool)


def restate(connection: Connection, table: Table, ids: Ints, batch_id: int) -> None:
    """Record that a batch's files also had these rows, which then outlive their own batch."""
    _add_runs(connection, restatements, table, ids, batch_id=batch_id)


def last_batches(connection: Connection, table: Table, ids: Ints) -> Ints:
    """Return the last live batch whose files had each row, or 0."""
    if not len(ids):
        return ids
    c = restatements.c
    own = select(table.c.id, table.c.batch_id).where(
        table.c.id.between(int(ids.min()), int(ids.max())),
        table.c.batch_id.is_not(None),
        live(table.c.batch_id),
    )
    found = np.zeros(int(ids.max()) + 1, np.int32)
    rows, batches = read_ints(connection, own)
    found[rows] = batches
    found = found[ids]
    again = select(c.batch_id, c.first_id, c.last_id).where(c.kind == table.name, live(c.batch_id))
    batches, first, last = read_ints(connection, again)
    for batch_id in np.unique(batches).tolist():
        found[within_runs(ids, first[batches == batch_id], last[batches == batch_id])] = batch_id
    return found


def withdraw_undone(connection: Connection, table: Table) -> int:
    """Take back and count the rows that came only in the files of undone batches."""
    (ids,) = read_ints(connection, select(table.c.id).where(~live(table.c.batch_id)))
    ids = ids[~withdrawn(connection, table, ids)]
    ids = ids[last_batches(connection, table, ids) == 0]
    withdraw(connection, table, ids)
    return len(ids)


def _add_runs(connection: Connection, target: Table, table: Table, ids: Ints, **fixed: int) -> None:
    if len(ids):
        first, last = runs_of(ids)
        runs = {"kind": [table.name] * len(first), "first_id": first, "last_id": last}
        insert_numbered(connection, target, runs | fixed)
