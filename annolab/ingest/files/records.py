"""JSON and JSON Lines as a table, with a column for each path."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice, repeat
from typing import Any

import numpy as np

from annolab.core.columns import MISSING, Column
from annolab.core.errors import InputError
from annolab.core.options.reading import ReadOptions
from annolab.ingest.cells import count_filled, text_column
from annolab.ingest.files.json_values import Batch, json_batches
from annolab.ingest.files.sheet import Sheet, check_cell_sizes, trimmed
from annolab.ingest.files.sources import Source
from annolab.ingest.headers import count_known_headers, role_of
from annolab.ingest.limits import too_deep
from annolab.ingest.raw import Place

Cells = tuple[str, list[Any]]  # a key, and each record's value for it
_BATCH = 2_000  # small enough to stay in the processor's cache
_CHUNK = 1 << 24  # characters
_MOST_GAPS = 50_000_000  # cells of records that lack the key
_DEEPEST_COLUMN = 5  # as in `a.b.c.d.e`
_SHAPE = 'annolab reads records such as {"object": "a1", "reviewer": "ana", "label": "yes"}.'


def read_records(source: Source, options: ReadOptions) -> Sheet:
    """Read an array of records, an object that holds a table, or a record on each line."""
    chunks = _chunks(source, options)
    start = next(chunks)
    is_array = bool(re.match(r"[\s\ufeff]*\[", start))
    records: Iterator[Any] = chain.from_iterable(
        batch.values for batch in _batches(chain([start], chunks), source, options)
    )
    first = list(islice(records, 2))
    if not first:
        raise InputError("The file is empty.", "Export it again.", file=source.name)
    if len(first) == 1 and not is_array:
        place = Place(source.name, source.stem, lambda position: None)
        first = _unwrapped(first[0], options)
    else:
        place = Place(source.name, source.stem, partial(_line, source, options))
    cells = partial(_cells, place=place, options=options)
    if all(isinstance(record, list) for record in first):  # rows with no header
        first, records = [], map(_numbered, chain(first, records))
    sheet = sheet_of_records(chain(first, records), place, cells)
    check_cell_sizes(sheet, options.limits)
    _check_no_wrapped_rows(sheet)
    return trimmed(sheet)


def sheet_of_records(
    records: Iterator[Any], place: Place, cells: Callable[[list[Any]], Iterable[Cells]]
) -> Sheet:
    """Turn records into columns a batch at a time, so that few are held as Python objects."""
    parts, size, held = [], 0, 0
    keys: set[str] = set()
    texts: dict[str, str] = {}  # so that one which recurs in many batches is held once
    while batch := list(islice(records, _BATCH)):
        if set(map(type, batch)) != {dict}:
            at = next(i for i, record in enumerate(batch, 1) if not isinstance(record, dict))
            raise place.error("This is JSON, but not a list of records.", _SHAPE, size + at)
        named = list(cells(batch))
        columns = (text_column(column) for _, column in named)
        parts.append(
            Sheet(
                place=place,
                header=[name.strip() for name, _ in named],
                columns=[
                    Column(c.codes, list(map(texts.setdefault, c.values, c.values)))
                    for c in columns
                ],
                positions=np.arange(size + 1, size + len(batch) + 1),
            )
        )
        size += len(batch)
        keys.update(parts[-1].header)
        held += sum(map(len, batch))
        _check_gaps(len(keys) * size, held, place)
    return Sheet.concat(parts, place)


def _numbered(row: Any) -> Any:
    return {f"column {i}": cell for i, cell in enumerate(row, 1)} if isinstance(row, list) else row


def _chunks(source: Source, options: ReadOptions) -> Iterator[str]:
    """Yield the text in chunks that, but for the last, end with a quotation mark."""
    rest = ""
    with source.open_text(options.encoding) as stream:
        while len(more := stream.read(_CHUNK)) == _CHUNK:
            if end := more.rfind('"') + 1:
                yield rest + more[:end]
                rest = ""
            rest += more[end:]
    yield rest + more


def _batches(chunks: Iterable[str], source: Source, options: ReadOptions) -> Iterator[Batch]:
    return json_batches(chunks, source.name, options.limits, unique_keys=True)


def _line(source: Source, options: ReadOptions, position: int) -> int | None:
    batches = _batches(_chunks(source, options), source, options)
    lines = chain.from_iterable(batch.lines for batch in batches)
    return next(islice(lines, position - 1, None), None)


def _check_no_wrapped_rows(sheet: Sheet) -> None:
    """Refuse a table such as `{"rows": [...]}` among records, where it would pass for a blank."""
    usual = [column for column in sheet.columns if 2 * count_filled(column) > len(column)]
    if not usual:
        return
    strays = np.logical_and.reduce([column.codes == MISSING for column in usual])
    for row in np.flatnonzero(strays).tolist():
        for name, column in zip(sheet.header, sheet.columns, strict=True):
            if (column.at(row) or "").startswith("[{"):
                cause = f'Under "{name}", this record holds a table of its own.'
                raise sheet.error(row, cause, "Save the two tables as separate files.")


def _check_gaps(cells: int, held: int, place: Place) -> None:
    if cells > max(_MOST_GAPS, 20 * held):
        raise place.error("Its records have hardly any keys in common.", _SHAPE)


def _unwrapped(value: Any, options: ReadOptions) -> list[Any]:
    """Find the records in a value, which may hold a table in any of pandas' orientations."""
    if not isinstance(value, dict) or not value:
        return [value]
    members = list(value.values())
    lists = [m for m in members if isinstance(m, list) and m and isinstance(m[0], dict)]
    if len(lists) == 1:
        return _with_wrapper(lists[0], value)
    if len(lists) > 1 and all(isinstance(member, list) for member in members):
        rows = ((key, member) for key, each in value.items() for member in each)
        return [{"": key, **row} if isinstance(row, dict) else row for key, row in rows]
    if len(lists) > 1:  # `--explode` chooses one
        return [value]
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        with suppress(TypeError, ValueError):
            indexed = zip(value.get("index") or repeat(None), value["data"], strict=False)
            names = list(map(str, value["columns"]))
            return [{"": key, **dict(zip(names, row, strict=True))} for key, row in indexed]
    sizes = {len(member) if isinstance(member, list) else 0 for member in members}
    is_flat = not any(isinstance(member, dict) for member in members)
    by_id = len(members) > 2 and (len(sizes) > 1 or max(sizes) < len(members))
    if is_flat and by_id and not count_known_headers(list(value), options):
        return [{"id": key, "label": member} for key, member in value.items()]
    if all(isinstance(m, list) and len(m) == len(members[0]) for m in members):
        return [dict(zip(value, row, strict=True)) for row in zip(*members, strict=True)]
    if len(members) < 2 or not all(isinstance(member, dict) for member in members):
        return [value]
    inner = list(dict.fromkeys(chain.from_iterable(members)))
    scores = [(count_known_headers(keys, options) > 0, -len(keys)) for keys in (list(value), inner)]
    if scores[0] > scores[1]:  # the outer keys are the columns
        value = {key: {name: m.get(key) for name, m in value.items()} for key in inner}
    return [{"": key, **record} for key, record in value.items()]


def _with_wrapper(records: list[Any], wrapper: dict[str, Any]) -> list[Any]:
    """Hand the records their reviewer, round or object, where only their wrapper names it."""
    lacking = {"reviewer", "round", "object", "text"} - set(map(role_of, records[0]))
    if any(key.lower().endswith("id") and not role_of(key) for key in records[0]):
        lacking -= {"object", "text"}
    shared = {key: value for key, value in wrapper.items() if role_of(key) in lacking}
    return [{**shared, **record} if isinstance(record, dict) else record for record in records]


def _cells(
    records: list[Any], prefix: str = "", depth: int = 1, *, place: Place, options: ReadOptions
) -> list[Cells]:
    """Make a column of each key, and of each key of a nested record, as `outer.inner`."""
    keys = dict.fromkeys(chain.from_iterable(records))
    _check_gaps(len(keys) * len(records), sum(map(len, records)), place)
    columns = []
    for key in keys:
        cells = list(map(dict.get, records, repeat(key)))
        kinds = set(map(type, cells)) - {type(None)}
        if depth == 1 and kinds & {dict, list}:
            _check_depth(cells, place, options)
        if kinds == {dict} and depth < _DEEPEST_COLUMN:
            inner = [cell or {} for cell in cells]
            columns += _cells(inner, f"{prefix}{key}.", depth + 1, place=place, options=options)
        else:
            columns.append((prefix + key, cells))
    return columns


def _check_depth(level: list[Any], place: Place, options: ReadOptions) -> None:
    for _ in range(options.limits.json_depth):
        nested = [value for value in level if isinstance(value, dict | list)]
        if not nested:
            return
        level = [
            x for value in nested for x in (value.values() if isinstance(value, dict) else value)
        ]
    raise place.error(*too_deep(options.limits))
