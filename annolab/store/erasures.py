"""The record of what was erased, and the only code that alters stored history."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from sqlalchemy import Connection, Table, bindparam, or_, select

from annolab.core import clock
from annolab.core.erasure import Erasure, Scrubber
from annolab.store.bulk import insert_one
from annolab.store.schema import erasures, rounds

Row = dict[str, Any]
_ROWS_A_FETCH = 10_000


def read_scrubber(connection: Connection) -> Scrubber:
    """Return what applies every erasure so far."""
    query = select(erasures.c.record).order_by(erasures.c.id)
    return Scrubber([Erasure(**record) for record in connection.scalars(query)])


def add_erasure(connection: Connection, erasure: Erasure) -> None:
    """Record an erasure."""
    insert_one(connection, erasures, record=asdict(erasure), created_at=clock.now())


def scan(connection: Connection, table: Table, *columns: str) -> Iterator[Row]:
    """Yield the rows that fill one of some columns, with their keys, undone or not."""
    names = list(dict.fromkeys([*table.primary_key.columns.keys(), *columns]))
    query = select(*(table.c[name] for name in names))
    query = query.where(or_(*(table.c[name].is_not(None) for name in columns)))
    with connection.execute(query, execution_options={"yield_per": _ROWS_A_FETCH}) as found:
        yield from (dict(zip(names, row, strict=True)) for row in found)


def overwrite(connection: Connection, table: Table, rows: Sequence[Row]) -> None:
    """Write back some rows of a `scan`."""
    keys = table.primary_key.columns.keys()
    statement = table.update().where(*(table.c[key] == bindparam(f"_{key}") for key in keys))
    values = [{f"_{k}" if k in keys else k: cell for k, cell in row.items()} for row in rows]
    with _updates_allowed(connection, table):
        connection.execute(statement, values)


@contextmanager
def _updates_allowed(connection: Connection, table: Table) -> Iterator[None]:
    """Lift a table's trigger. No other transaction sees that, and a rollback restores it."""
    run = connection.exec_driver_sql
    if table is rounds:
        yield
    elif connection.dialect.name == "sqlite":
        trigger = f"{table.name}_no_update"
        definition = run("SELECT sql FROM sqlite_master WHERE name = ?", (trigger,)).scalar_one()
        run(f"DROP TRIGGER {trigger}")
        yield
        run(definition)
    else:
        run(f"ALTER TABLE {table.name} DISABLE TRIGGER {table.name}_append_only")
        yield
        run("SET CONSTRAINTS ALL IMMEDIATE")  # a table with checks pending cannot be altered
        run(f"ALTER TABLE {table.name} ENABLE TRIGGER {table.name}_append_only")
