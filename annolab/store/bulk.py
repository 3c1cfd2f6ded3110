"""Reading, inserting and copying many rows at once, in each database's quickest way."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from sqlite3 import SQLITE_LIMIT_VARIABLE_NUMBER
from typing import Any

import numpy as np
from sqlalchemy import (
    ARRAY,
    JSON,
    BigInteger,
    ColumnElement,
    Connection,
    Select,
    Table,
    TableValuedAlias,
    Text,
    cast,
    func,
    literal,
    select,
)

from annolab.core.columns import Ints
from annolab.core.errors import StoreError
from annolab.store.schema import metadata

_ROWS_A_STATEMENT = 250
_ROWS_A_CHUNK = 400 * _ROWS_A_STATEMENT
_ROWS_A_FETCH = 50_000


def next_id(connection: Connection, table: Table) -> int:
    """Return the first free id. Only for the holder of the write lock."""
    return (connection.scalar(_last_id(table)) or 0) + 1


@cache  # building a query costs more than running this one
def _last_id(table: Table) -> Select[int]:
    return select(func.max(table.c.id))


def insert_one(connection: Connection, table: Table, **values: Any) -> int:
    """Insert a row under the next id, and return that."""
    values.setdefault("id", next_id(connection, table))
    connection.execute(table.insert(), values)
    return int(values["id"])


def insert_many(connection: Connection, table: Table, columns: Mapping[str, Any]) -> None:
    """Insert columns: lists or arrays of one length, in which masked means null, or one integer."""
    fixed = {name: value for name, value in columns.items() if isinstance(value, int)}
    varying = {name: cells for name, cells in columns.items() if name not in fixed}
    size = len(next(iter(varying.values())))
    target = f"{table.name} ({', '.join([*varying, *fixed])})"
    write = _insert_values if connection.dialect.name == "sqlite" else _copy_in
    for start in range(0, size, _ROWS_A_CHUNK):
        chunk = [cells[start : start + _ROWS_A_CHUNK] for cells in varying.values()]
        write(connection.connection.driver_connection, target, chunk, list(fixed.values()))


def insert_numbered(connection: Connection, table: Table, columns: Mapping[str, Any]) -> Ints:
    """Insert columns as `insert_many` does, under the next ids, and return those."""
    first = next_id(connection, table)
    size = next(len(cells) for cells in columns.values() if not isinstance(cells, int))
    ids = np.arange(first, first + size, dtype=np.int32)
    insert_many(connection, table, {"id": ids, **columns})
    return ids


def _insert_values(driver: Any, target: str, chunk: list[Any], fixed: list[int]) -> None:
    width = len(chunk)
    row = f"({', '.join(['?'] * width + [str(int(value)) for value in fixed])})"
    step = min(_ROWS_A_STATEMENT, driver.getlimit(SQLITE_LIMIT_VARIABLE_NUMBER) // width)

    @cache
    def statement(rows: int) -> str:
        # OR FAIL spares SQLite a journal a statement; any failure ends the transaction.
        return f"INSERT OR FAIL INTO {target} VALUES {','.join([row] * rows)}"

    for start in range(0, len(chunk[0]), step):
        rows = min(step, len(chunk[0]) - start)
        values: list[Any] = [None] * (width * rows)
        for position, cells in enumerate(chunk):
            values[position::width] = _plain(cells[start : start + rows])
        driver.execute(statement(rows), values)


def _copy_in(driver: Any, target: str, chunk: list[Any], fixed: list[int]) -> None:
    """Insert a chunk with one COPY, so that the trigger on `labels` checks its keys in memory."""
    repeated = [[value] * len(chunk[0]) for value in fixed]
    # Keys are checked by plans that the session keeps. One made while a table was small would
    # scan all of it for each row.
    driver.execute("DISCARD PLANS")
    with driver.cursor() as cursor, cursor.copy(f"COPY {target} FROM STDIN") as copy:
        for record in zip(*map(_plain, chunk), *repeated, strict=True):
            copy.write_row(record)


def read_ints(
    connection: Connection, query: Select[*tuple[Any, ...]], *, wide: bool = False
) -> list[Ints]:
    """Run a query of integers that are never null, and return its columns, in no set row order.

    Each column travels as one string, several times faster than rows do. `wide` is for 64 bits.
    """
    kind = np.int64 if wide else np.int32
    sqlite = connection.dialect.name == "sqlite"
    joined = [
        func.group_concat(c) if sqlite else func.string_agg(func.int8send(cast(c, BigInteger)), b"")
        for c in query.selected_columns
    ]
    query = query.with_only_columns(*joined, maintain_column_froms=True)
    if sqlite:
        return [
            np.fromstring(text or "", kind, sep=",") for text in connection.execute(query).one()
        ]
    # SQLAlchemy would fetch the bytes as hexadecimal text.
    sql = query.compile(connection, compile_kwargs={"render_postcompile": True})
    driver: Any = connection.connection.driver_connection
    row = driver.execute(str(sql), sql.params, binary=True).fetchone()
    return [np.frombuffer(data or b"", ">i8").astype(kind) for data in row]


def read_bounded(
    connection: Connection,
    query: Select[*tuple[Any, ...]],
    bounds: Sequence[int],
    pieces: Iterable[ColumnElement[bool]],
) -> Iterator[list[Ints]]:
    """Do as `read_ints` does for each piece, with columns from 0 up to their bounds.

    They are packed several to a number.
    """
    words: list[ColumnElement[int]] = []
    fields = []
    used = 63
    for column, bound in zip(query.selected_columns, bounds, strict=True):
        bits = bound.bit_length()
        if used + bits > 62:
            words, used = [*words, column], 0
        else:
            words[-1] += column * literal(1 << used, BigInteger)
        fields.append((len(words) - 1, used, (1 << bits) - 1))
        used += bits
    for piece in pieces:
        packed = read_ints(connection, query.with_only_columns(*words).where(piece), wide=True)
        yield [_bits(packed[word], shift, mask) for word, shift, mask in fields]


def values_table(
    connection: Connection, values: Ints | Sequence[str]
) -> tuple[TableValuedAlias, ColumnElement[int]]:
    """Pass any number of values as one parameter: a table with `value`, and each one's position."""
    if connection.dialect.name == "sqlite":
        rows = func.json_each(json.dumps(_plain(values), ensure_ascii=False)).table_valued(
            "key", "value"
        )
        return rows, rows.c.key
    kind: Any = BigInteger if isinstance(values, np.ndarray) else Text
    unnested = func.unnest(cast(_plain(values), ARRAY(kind)))
    rows = unnested.table_valued("value", with_ordinality="place").render_derived()
    return rows, rows.c.place - 1


def among(connection: Connection, column: ColumnElement[int], ids: Ints) -> ColumnElement[bool]:
    """Test for membership in any number of ids."""
    return column.in_(select(values_table(connection, ids)[0].c.value))


def _bits(words: Ints, shift: int, mask: int) -> Ints:
    field = np.right_shift(words, shift, out=np.empty(len(words), np.int32), casting="unsafe")
    field &= mask
    return field


def _plain(cells: Any) -> list[Any]:
    """Make a list of Python values: SQLite would store a NumPy integer as a blob."""
    return cells.tolist() if isinstance(cells, np.ndarray) else list(cells)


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
    """Turn rows into columns, less those that are all null, as half of a label's usually are."""
    return {
        column.name: list(map(json.dumps, cells)) if isinstance(column.type, JSON) else cells
        for column, cells in zip(table.columns, zip(*rows, strict=True), strict=True)
        if cells.count(None) < len(cells)
    }


def _count(connection: Connection, table: Table) -> int:
    return connection.scalar(select(func.count()).select_from(table)) or 0
