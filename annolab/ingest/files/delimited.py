"""CSV and TSV files, read a block at a time."""

from codecs import BOM_UTF8
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from annolab.core.columns import MISSING, Column
from annolab.core.errors import InputError
from annolab.core.formulas import unguard
from annolab.core.options.limits import Limits
from annolab.core.options.reading import ReadOptions
from annolab.ingest.cells import text_column
from annolab.ingest.files.blocks import LARGEST_BLOCK, Blocks, longest_row
from annolab.ingest.files.coding import Coder
from annolab.ingest.files.dialect import Top, records
from annolab.ingest.files.quoting import (
    QUOTE_REMEDY,
    check_swallowed_rows,
    ends_in_quotes,
    line_ends,
    unclosed_quote,
)
from annolab.ingest.files.sheet import Sheet, check_cell_sizes, trimmed
from annolab.ingest.files.sources import Source
from annolab.ingest.headers import header_names
from annolab.ingest.limits import too_large
from annolab.ingest.raw import Place

_PREVIEW_ROWS = 250_000  # enough to be far past the limit on reviewers
CUT_SHORT = (
    "The file ends in the middle of a row, as if it had been cut short.",
    "Export it again or, if it is whole, end the line.",
)


def read_delimited(
    source: Source, options: ReadOptions, preview: Callable[[Sheet], None] | None = None
) -> Sheet:
    """Read a file of separated values; short rows are padded and over-long ones refused.

    `preview` is shown the start of a long file, and may refuse it before the rest is read.
    """
    with source.open_text(options.encoding) as stream:
        blocks = Blocks(stream, source.name, options)
        top = blocks.top
        place = Place(source.name, source.stem, partial(_line, source, options, top.separator))
        body = _Body(top, place, options.limits)
        for block in blocks:
            if preview and body.size >= _PREVIEW_ROWS:
                preview(body.preview())
                preview = None
            body.add(block)
    return trimmed(body.sheet(), top.titles)


class _Body:
    """The rows under the header, as they are read."""

    def __init__(self, top: Top, place: Place, limits: Limits) -> None:
        self._top, self._place, self._limits = top, place, limits
        self._coders = [Coder() for _ in range(top.usual_width)]
        self._uneven: dict[int, str] = {}  # rows of another width, by number
        self._bytes = 0
        self._has_line_breaks = self._has_apostrophes = self._ends_its_line = False
        self.size = 0

    def add(self, block: bytes) -> None:
        """Parse a block of whole rows. The first block begins with the top of the file."""
        top, is_first = self._top, not self._bytes
        position = 1 if is_first else top.position(self.size)
        self._ends_its_line = block.endswith((b"\n", b"\r"))
        self._has_apostrophes |= b"'" in block
        self._bytes += len(block)
        self._check_end(block, position)
        rows = memoryview(block)[top.body_start if is_first else 0 :]
        if bytes(rows[:4]).removeprefix(BOM_UTF8):  # Arrow refuses an empty file
            table, uneven = _split(rows, top)
            self._uneven |= {self.size + number: row for number, row in uneven.items()}
            self.size += table.num_rows + len(uneven)
            for coder, column in zip(self._coders, table.columns, strict=True):
                coder.add(column.chunks)
        lines_of_rows = top.position(self.size) - position - (not self._ends_its_line)
        if b'"' in block and line_ends(block) != lines_of_rows:
            self._has_line_breaks = True
            self._check_quotes(block, position)

    def preview(self) -> Sheet:
        """Return the rows so far that have the usual width, untidied."""
        return self._sheet([coder.column() for coder in self._coders])

    def sheet(self) -> Sheet:
        """Return all the rows."""
        top, place = self._top, self._place
        columns = [coder.column() for coder in self._coders]
        if self._uneven:
            columns = _with_uneven_rows(columns, self._uneven, top, place, self._ends_its_line)
        for extra in columns[len(top.header) :]:
            if extra.values:
                raise _too_long(int(np.argmax(extra.codes != MISSING)), len(columns), top, place)
        sheet = self._sheet(columns)
        if self._has_line_breaks:
            check_swallowed_rows(sheet, top.separator)
        if self._bytes > self._limits.cell_bytes:
            check_cell_sizes(sheet, self._limits)
        if self._has_apostrophes:
            columns = [column.map(unguard) for column in sheet.columns]
            sheet = replace(sheet, header=list(map(unguard, sheet.header)), columns=columns)
        return sheet

    def _sheet(self, columns: list[Column[str]]) -> Sheet:
        top, size = self._top, len(columns[0])
        width = len(top.header)
        return Sheet(
            place=self._place,
            header=header_names(top.rows, top.header_at),
            columns=columns[:width] + [Column.constant(None, size)] * (width - len(columns)),
            positions=np.arange(top.position(0), top.position(size), dtype=np.int32),
        )

    def _check_end(self, block: bytes, position: int) -> None:
        """Refuse a block whose last row never ended, or was given up on for its length."""
        if not self._ends_its_line:
            last_line = max(block.rfind(b"\n"), block.rfind(b"\r")) + 1
            if len(block) - last_line > longest_row(self._limits):
                raise self._error(block, position, last_line, *too_large(self._limits))
        if ends_in_quotes(block, self._top.separator):
            self._check_quotes(block, position)

    def _check_quotes(self, block: bytes, position: int) -> None:
        if (at := unclosed_quote(block, self._top.separator)) is None:
            return
        cause = "A quotation mark opens here and is not closed, so later rows would be lost."
        remedy = QUOTE_REMEDY
        if len(block) - at > longest_row(self._limits):
            remedy += " If it is closed much later: " + " ".join(too_large(self._limits))
        raise self._error(block, position, at, cause, remedy)

    def _error(self, block: bytes, position: int, at: int, cause: str, remedy: str) -> InputError:
        """Point at a byte of a block, whose first row has this position."""
        line = (self._place.line(position) or 1) + line_ends(block[:at])
        return InputError(cause, remedy, file=self._place.name, line=line)


def _split(rows: memoryview, top: Top) -> tuple[Any, dict[int, str]]:
    """Return an Arrow table of the rows that have the usual width, and the others by number."""
    import pyarrow as pa
    from pyarrow import csv as arrow_csv

    names = list(map(str, range(top.usual_width)))
    uneven = {}

    def set_aside(row: Any) -> str:
        uneven[row.number - 1] = row.text
        return "skip"

    table = arrow_csv.read_csv(
        pa.BufferReader(pa.py_buffer(rows)),
        # Only a single thread knows the numbers of rows.
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=LARGEST_BLOCK),
        arrow_csv.ParseOptions(
            delimiter=top.separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.dictionary(pa.int32(), pa.string())),
            check_utf8=False,
        ),
    )
    return table, uneven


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
