"""Copying a whole store, row for row."""

import json
from typing import Any

from sqlalchemy import JSON, Connection, Table, func, select

from annolab.core.errors import StoreError
from annolab.store.bulk import insert_many
from annolab.store.schema import metadata

_ROWS_A_FETCH = 50_000


def is_empty(connection: Connection) -> bool:
    """Say whether a store has never held anything."""
    tables = metadata.sorted_tables
    return not any(connection.execute(select(table).limit(1)).first() for table in tables)


def copy_rows(source: Connection, target: Connection) -> dict[str, int]:
    """Fill an empty store, and return how many rows each table has."""
    counts = {}
    for table in metadata.sorted_tables:
        query = select(table).order_by(*table.primary_key)
        streamed = source.execute(query, execution_options={"yield_per": _ROWS_A_FETCH})
        for rows in streamed.partitions():
            insert_many(target, table, _columns(table, rows))
        counts[table.name] = _count(source, table)
        if _count(target, table) != counts[table.name]:
            raise StoreError(f"Some {table.name} did not arrive, so the copy was not kept.")
    return counts


def _columns(table: Table, rows: Any) -> dict[str, Any]:
    """Leave out the columns that are null throughout, as half of a label's usually are."""
    return {
        column.name: list(map(json.dumps, cells)) if isinstance(column.type, JSON) else cells
        for column, cells in zip(table.columns, zip(*rows, strict=True), strict=True)
        if cells.count(None) < len(cells)
    }


def _count(connection: Connection, table: Table) -> int:
    return connection.scalar(select(func.count()).select_from(table)) or 0
