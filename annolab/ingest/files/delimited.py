"""CSV, TSV and other separated values, parsed by Arrow a block at a time."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np

from annolab.core.columns import MISSING, Column
from annolab.core.errors import InputError
from annolab.core.formulas import unguard
from annolab.core.options.reading import NO_HEADER, ReadOptions
from annolab.ingest.cells import text_column
from annolab.ingest.files.coding import Coder
from annolab.ingest.files.dialect import Top, find_dialect, records
from annolab.ingest.files.quoting import (
    QUOTE_REMEDY,
    UNCLOSED,
    check_swallowed_rows,
    line_ends,
    open_quote,
    whole_rows,
)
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
_PIECES_A_RELEASE = 16
_PREVIEW_ROWS = 250_000  # enough to be far past the limit on reviewers
_LINE_ENDS = (b"\n", b"\r")
# Where files were joined, a byte-order mark would hide the quotation mark that opens a row.
_JOIN_MARK = re.compile(r'\ufeff(?<![^\r\n].)(?="[^"]|""[,;\t|])')


Preview = Callable[[Sheet], None]


def read_delimited(source: Source, options: ReadOptions, preview: Preview | None = None) -> Sheet:
    """Read a file of separated values; short rows are padded and over-long ones refused.

    `preview` is shown the start of a long file, and may refuse it before the rest is read.
    """
    pieces = _utf8(source, options)
    first, top = find_dialect(pieces, source.suffix, options)
    place = Place(source.name, source.stem, partial(_line, source, options, top.separator))
    body = _Body(top, place, options)
    for number, piece in enumerate(chain([first], pieces), 1):
        if preview and body.rows >= _PREVIEW_ROWS:
            preview(_sheet(body.even_columns(), top, place))
            preview = None
        body.add(piece)
        if number % _PIECES_A_RELEASE == 0:
            _release_gaps()
    columns = body.columns()
    _release_gaps()
    for extra in columns[len(top.header) :]:
        if extra.values:
            raise _too_long(int(np.argmax(extra.codes != MISSING)), len(columns), top, place)
    sheet = _sheet(columns, top, place)
    if options.header == NO_HEADER:
        sheet = without_header(sheet, top.header, top.position(-1))
    if body.has_line_breaks:
        check_swallowed_rows(sheet, top.separator)
    if body.size > options.limits.cell_bytes:
        check_cell_sizes(sheet, options.limits)
    if body.has_apostrophes:
        columns = [column.map(unguard) for column in sheet.columns]
        sheet = replace(sheet, header=list(map(unguard, sheet.header)), columns=columns)
    return trimmed(sheet, top.titles)


def _release_gaps() -> None:
    """Give back the room between Arrow's pieces, which can be twice theirs and is not reused."""
    import pyarrow as pa

    pa.default_memory_pool().release_unused()


def _sheet(columns: list[Column[str]], top: Top, place: Place) -> Sheet:
    width, height = len(top.header), len(columns[0])
    return Sheet(
        place=place,
        header=header_names(top.rows, top.header_at),
        columns=columns[:width] + [Column.constant(None, height)] * (width - len(columns)),
        positions=np.arange(top.position(0), top.position(height), dtype=np.int32),
    )


def _longest_row(options: ReadOptions) -> int:
    return min(max(3 * options.limits.cell_bytes, _BLOCK), _LARGEST_BLOCK // 8)


def _utf8(source: Source, options: ReadOptions) -> Iterator[bytes]:
    """Decode pieces of whole lines. The last may end in mid-line, as may too long a line."""
    blank, is_first = "", True
    with source.open_text(options.encoding) as stream:
        while text := stream.read(_BLOCK) + stream.readline(_longest_row(options)):
            if "\0" in text:
                cause = "It holds NUL bytes, so it is not plain text."
                remedy = "Save it as CSV in UTF-8 or, if it is UTF-16, give --encoding utf-16-le."
                raise InputError(cause, remedy, file=source.name)
            if "\ufeff" in text:
                text = _JOIN_MARK.sub("", text.removeprefix("\ufeff") if is_first else text)
            if is_first and not text.strip():
                blank += text
                continue
            yield (blank + text).encode(errors="replace")
            blank, is_first = "", False
    if is_first:
        raise InputError("The file is empty.", "Export it again.", file=source.name)


class _Body:
    """The rows under the header, as they are read."""

    def __init__(self, top: Top, place: Place, options: ReadOptions) -> None:
        self._top, self._place, self._options = top, place, options
        self._coders = [Coder() for _ in range(top.usual_width)]
        self._uneven: dict[int, str] = {}  # rows of another width, by number
        self._open = b""  # from the start of a row that has not ended yet
        self.rows = 0
        self._ends_its_line = True
        self.size = 0  # in bytes
        self.has_line_breaks = self.has_apostrophes = False

    def add(self, piece: bytes) -> None:
        """Parse the rows that a piece completes. The first begins with the top of the file."""
        if not self._ends_its_line or len(self._open) > _longest_row(self._options):
            raise self._unended(is_long=True)
        top, block = self._top, self._open + piece
        if not block.endswith(_LINE_ENDS):
            self._ends_its_line = False
            block += b"\n"
        self.has_apostrophes |= b"'" in piece
        start = max(top.body_start - self.size, 0)
        if start + 1 == len(block) and not self._ends_its_line:  # only a header
            start += 1
        is_quoted, end = b'"' in block, len(block)
        # Following the quotation marks is slow, and needless while each line is a row.
        if not (is_quoted and self.has_line_breaks):
            table, uneven = _split(memoryview(block)[start:], top)
            rows = table.num_rows + len(uneven) + (0 if self.size else top.position(-1))
            last_line = max(block.rfind(mark, 0, -2) for mark in _LINE_ENDS) + 1
            if is_quoted and not self.has_line_breaks:
                is_closed = whole_rows(block, top.separator, last_line) == end
                self.has_line_breaks = not is_closed or line_ends(block) != rows
        if is_quoted and self.has_line_breaks:
            end = whole_rows(block, top.separator)
            table, uneven = _split(memoryview(block)[start:end], top)
        self._open = block[end:]
        self._uneven |= {self.rows + number: row for number, row in uneven.items()}
        self.rows += table.num_rows + len(uneven)
        self.size += end
        for coder, column in zip(self._coders, table.columns, strict=True):
            coder.add(column.chunks)

    def even_columns(self) -> list[Column[str]]:
        """Return the rows so far that have the usual width."""
        return [coder.column() for coder in self._coders]

    def columns(self) -> list[Column[str]]:
        """Return all the rows."""
        if self._open:
            raise self._unended(is_long=False)
        columns = self.even_columns()
        self._coders.clear()
        if not self._uneven:
            return columns
        return _with_uneven_rows(columns, self._uneven, self._top, self._place, self._ends_its_line)

    def _unended(self, *, is_long: bool) -> InputError:
        """Make the error for a row that never ends, or is given up on for its length."""
        limit = too_large(self._options.limits)
        if (at := open_quote(self._open, self._top.separator)) is None:
            return self._place.error(*limit, self._top.position(self.rows - 1))
        start = self._place.line(self._top.position(self.rows)) if self.size else 1
        line = (start or 1) + line_ends(self._open, at)
        remedy = QUOTE_REMEDY
        if is_long:
            remedy += f" If it is closed much later: {' '.join(limit)}"
        return InputError(UNCLOSED, remedy, file=self._place.name, line=line)


def _split(rows: memoryview, top: Top) -> tuple[Any, dict[int, str]]:
    """Return an Arrow table of the rows that have the usual width, and the others by number."""
    import pyarrow as pa
    from pyarrow import csv as arrow_csv

    names = list(map(str, range(top.usual_width)))
    schema = pa.schema((name, pa.dictionary(pa.int32(), pa.string())) for name in names)
    uneven: dict[int, str] = {}
    if not rows:  # Arrow refuses an empty file
        return pa.Table.from_batches([], schema), uneven

    def set_aside(row: Any) -> str:
        uneven[row.number - 1] = row.text
        return "skip"

    # Only a single thread numbers the rows.
    reading = arrow_csv.ReadOptions(
        column_names=names, use_threads=False, block_size=_LARGEST_BLOCK
    )
    parsing = arrow_csv.ParseOptions(
        delimiter=top.separator,
        newlines_in_values=True,
        ignore_empty_lines=False,
        invalid_row_handler=set_aside,
    )
    converting = arrow_csv.ConvertOptions(column_types=schema, check_utf8=False)
    return arrow_csv.read_csv(pa.py_buffer(rows), reading, parsing, converting), uneven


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
