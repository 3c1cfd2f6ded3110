"""CSV, TSV and other separated values, parsed by Arrow."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from annolab.core.columns import MISSING, Column
from annolab.core.errors import InputError
from annolab.core.formulas import unguard
from annolab.core.options.reading import NO_HEADER, ReadOptions
from annolab.ingest.cells import text_column, without_blanks
from annolab.ingest.files.dialect import Top, find_dialect, records
from annolab.ingest.files.quoting import check_quotes, check_swallowed_rows, line_ends
from annolab.ingest.files.sheet import Sheet, check_cell_sizes, trimmed, without_header
from annolab.ingest.files.sources import Source
from annolab.ingest.headers import header_names
from annolab.ingest.limits import too_large
from annolab.ingest.raw import Place

CUT_SHORT = (
    "The file ends in the middle of a row, as if it had been cut short.",
    "Export it again or, if it is whole, end the line.",
)
_BLOCK, _LARGEST_BLOCK = 1 << 21, 1 << 30  # bytes
# Where files were joined, a byte-order mark would hide the quotation mark that opens a row.
_JOIN_MARK = re.compile(r'\ufeff(?<![^\r\n].)(?="[^"]|""[,;\t|])')


def read_delimited(source: Source, options: ReadOptions) -> Sheet:
    """Read a file of separated values; short rows are padded and over-long ones refused."""
    data, top = find_dialect(_utf8(source, options), source.suffix, options)
    place = Place(source.name, source.stem, partial(_line, source, options, top.separator))
    table, uneven = _split(data, top, source, options)
    ended, size, guarded = data.endswith((b"\n", b"\r")), len(data), b"'" in data
    rows = top.position(table.num_rows + len(uneven)) - 1
    has_line_breaks = b'"' in data and line_ends(data) + (not ended) != rows
    check_quotes(data, top.separator, source.name, last_line_only=not has_line_breaks)
    del data

    columns = [_column(chunks) for chunks in table.columns]
    del table
    if uneven:
        columns = _with_uneven_rows(columns, uneven, top, place, ended)
    width, height = len(top.header), len(columns[0])
    for extra in columns[width:]:
        if extra.values:
            raise _too_long(int(np.argmax(extra.codes != MISSING)), len(columns), top, place)
    sheet = Sheet(
        place=place,
        header=header_names(top.rows, top.header_at),
        columns=columns[:width] + [Column.constant(None, height)] * (width - len(columns)),
        positions=np.arange(top.position(0), top.position(height), dtype=np.int32),
    )
    if options.header == NO_HEADER:
        sheet = without_header(sheet, top.header, top.position(-1))
    if has_line_breaks:
        check_swallowed_rows(sheet, top.separator)
    if size > options.limits.cell_bytes:
        check_cell_sizes(sheet, options.limits)
    if guarded:
        columns = [column.map(unguard) for column in sheet.columns]
        sheet = replace(sheet, header=list(map(unguard, sheet.header)), columns=columns)
    return trimmed(sheet, top.titles)


def _utf8(source: Source, options: ReadOptions) -> bytearray:
    """Decode a piece at a time, as a whole text may take four times the room of its file."""
    data = bytearray()
    with source.open_text(options.encoding) as stream:
        while text := stream.read(_BLOCK) + stream.readline(_BLOCK):
            if "\0" in text:
                cause = "It holds NUL bytes, so it is not plain text."
                remedy = "Save it as CSV in UTF-8 or, if it is UTF-16, give --encoding utf-16-le."
                raise InputError(cause, remedy, file=source.name)
            if "\ufeff" in text:
                text = _JOIN_MARK.sub("", text if data else text.removeprefix("\ufeff"))
            data += text.encode(errors="replace")
    if not data or data.isspace():
        raise InputError("The file is empty.", "Export it again.", file=source.name)
    return data


def _split(
    data: bytearray, top: Top, source: Source, options: ReadOptions
) -> tuple[Any, dict[int, str]]:
    """Return an Arrow table of the rows that have the usual width, and the others by number."""
    import pyarrow as pa
    from pyarrow import csv as arrow_csv

    names = list(map(str, range(top.usual_width)))
    schema = pa.schema((name, pa.dictionary(pa.int32(), pa.string())) for name in names)
    uneven: dict[int, str] = {}
    body = memoryview(data)[top.body_start :]
    if body in (b"", "\ufeff".encode()):  # Arrow refuses an empty file
        return pa.Table.from_batches([], schema), uneven

    def set_aside(row: Any) -> str:
        uneven[row.number - 1] = row.text
        return "skip"

    parsing = arrow_csv.ParseOptions(
        delimiter=top.separator,
        newlines_in_values=True,
        ignore_empty_lines=False,
        invalid_row_handler=set_aside,
    )
    converting = arrow_csv.ConvertOptions(column_types=schema, check_utf8=False)
    # Small blocks are faster, but a row must fit in one. Only a single thread numbers the rows.
    for size in (_BLOCK, min(max(3 * options.limits.cell_bytes, _BLOCK), _LARGEST_BLOCK)):
        reading = arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=size)
        with suppress(pa.ArrowInvalid):
            return arrow_csv.read_csv(pa.py_buffer(body), reading, parsing, converting), uneven
    check_quotes(data, top.separator, source.name)
    raise InputError(*too_large(options.limits), file=source.name)


def _column(chunks: Any) -> Column[str]:
    if not len(chunks):
        return Column.of([])
    array = chunks.unify_dictionaries().combine_chunks()
    # Arrow's own `to_numpy` would import pandas.
    codes = np.asarray(np.from_dlpack(array.indices), dtype=np.int32)
    return without_blanks(Column(codes, array.dictionary.to_pylist()))


def _with_uneven_rows(
    columns: list[Column[str]], uneven: dict[int, str], top: Top, place: Place, ended: bool
) -> list[Column[str]]:
    """Put back, padded or trimmed, the rows that have not the usual number of cells."""
    width, usual, even = len(top.header), len(columns), len(columns[0])
    numbers, size = list(uneven), even + len(uneven)
    rows: list[list[str]] = list(records(iter(uneven.values()), top.separator))
    columns = columns + [Column.constant(None, even)] * (width - usual)
    for number, row in zip(numbers, rows, strict=True):
        if len(row) > width and any(cell.strip() for cell in row[width:]):
            raise _too_long(number, len(row), top, place)
        if not ended and numbers == [size - 1] and 1 < len(row) < min(width, usual) and size > 2:
            raise place.error(*CUT_SHORT, top.position(number))
        row += [""] * (len(columns) - len(row))
    is_even = np.ones(size, bool)
    is_even[numbers] = False
    order = np.empty(size, np.int64)
    order[np.concatenate([np.flatnonzero(is_even), numbers])] = np.arange(size)
    return [
        Column.concat([column, text_column([row[i] for row in rows])]).take(order)
        for i, column in enumerate(columns)
    ]


def _too_long(row: int, cells: int, top: Top, place: Place) -> InputError:
    cause = f"This row has {cells} cells, but the header has {len(top.header)}."
    separator = "a tab" if top.separator == "\t" else f'"{top.separator}"'
    remedy = f"Put quotation marks round a cell that holds {separator}, or name the column."
    return place.error(cause, remedy, top.position(row))


def _line(source: Source, options: ReadOptions, separator: str, position: int) -> int | None:
    """Count lines up to a row, as a cell may take several."""
    with source.open_text(options.encoding) as stream:
        rows = records(stream, separator)
        for _ in islice(rows, position - 1):
            pass
        return int(rows.line_num) + 1
