"""A rectangle of text under a header, whatever kind of file it came from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from annolab.core.columns import MISSING, Column, Ints, Mask
from annolab.core.errors import InputError
from annolab.core.options.limits import Limits
from annolab.core.text import number
from annolab.ingest.cells import count_filled, may_exceed, text_column
from annolab.ingest.grouping import first_row, rows_where
from annolab.ingest.headers import reviewer_in, role_of
from annolab.ingest.limits import too_large
from annolab.ingest.patterns import header_key
from annolab.ingest.raw import Place

_FEW_VALUES = 5_000
_SAMPLE = 200  # cells


@dataclass(frozen=True, slots=True, kw_only=True)
class Sheet:
    """Blank cells are missing; the others are as they were typed."""

    place: Place
    header: list[str]
    columns: list[Column[str]]
    positions: Ints  # of each row, for `place.line`; the row's number in a spreadsheet
    remarks: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.positions)

    def take(self, rows: Ints | Mask | slice) -> "Sheet":
        """Select rows, and drop the values that they do not hold."""
        columns = [column.take(rows).compact() for column in self.columns]
        return replace(self, columns=columns, positions=self.positions[rows])

    @staticmethod
    def concat(sheets: Sequence["Sheet"], place: Place) -> "Sheet":
        """Stack sheets, matching their columns by header."""
        if len(sheets) == 1:
            return sheets[0]
        header = list(dict.fromkeys(name for sheet in sheets for name in sheet.header))
        blanks: list[Column[str]] = [Column.constant(None, len(sheet)) for sheet in sheets]
        named = (dict(zip(sheet.header, sheet.columns, strict=True)) for sheet in sheets)
        parts = list(zip(named, blanks, strict=True))
        return Sheet(
            place=place,
            header=header,
            columns=[Column.concat([c.get(name, blank) for c, blank in parts]) for name in header],
            positions=np.concatenate([np.empty(0, np.int32), *(s.positions for s in sheets)]),
        )

    def row(self, row: int) -> list[str]:
        """Return one row's cells, trimmed."""
        return [(column.at(row) or "").strip() for column in self.columns]

    def title(self, index: int) -> str:
        """Name a column, even one with no header."""
        return self.header[index] or f"column {index + 1}"

    def error(self, row: int, cause: str, remedy: str = "") -> InputError:
        """Make an error that points at a row."""
        return self.place.error(cause, remedy, self.positions[row])

    def remark(self, sentence: str) -> "Sheet":
        """Add a sentence about this sheet for the receipt."""
        return replace(self, remarks=(*self.remarks, f"{self.place.short_name}: {sentence}"))

    def records(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Yield each row's position and its cells by header, with `""` for a blank."""
        cells = ([cell or "" for cell in column.to_list()] for column in self.columns)
        for position, row in zip(self.positions.tolist(), zip(*cells, strict=True), strict=True):
            yield position, dict(zip(self.header, row, strict=True))


def without_header(sheet: Sheet, first: Sequence[str], position: int) -> Sheet:
    """Make what was read as the header the first row, and name the columns by their positions."""
    columns = [
        Column.concat([text_column([cell]), column])
        for cell, column in zip(first, sheet.columns, strict=True)
    ]
    return replace(
        sheet,
        header=[f"column {i}" if column.values else "" for i, column in enumerate(columns, 1)],
        columns=columns,
        positions=np.insert(sheet.positions, 0, position),
    )


def is_numeric(column: Column[str]) -> bool:
    """Say whether a column holds numbers, but for a few marks."""
    cells = column.take(slice(0, None, 1 + len(column) // _SAMPLE)).compact()
    numeric = np.array([number(value) is not None for value in cells.values], bool)
    counts = cells.counts()
    return bool(counts[numeric].sum() > 3 * counts[~numeric].sum())


def header_is_data(sheet: Sheet) -> bool:
    """Say whether the header is like the rows under it, so that the table may have none."""
    headed = zip(sheet.header, sheet.columns, strict=True)
    known = (role_of(n) or (reviewer_in(n) and not _names_others(n, c)) for n, c in headed)
    if any(known) or not len(sheet):
        return False
    like = unlike = 0
    repeats = np.ones(len(sheet), bool)  # of the whole header, which show nothing
    found = []
    for name, column in zip(sheet.header, sheet.columns, strict=True):
        if not name:
            continue
        if is_numeric(column):
            if number(name) is None and name not in column.values:
                return False
            like += number(name) is not None
        elif len(column.values) <= _FEW_VALUES and name in column.values:
            found.append(column.codes == column.values.index(name))
            repeats &= found[-1]
            continue
        elif 2 * len(column.values) <= count_filled(column):
            unlike += 1
        if name not in column.values[:_FEW_VALUES]:
            repeats[:] = False
    if len(found) > len(set(filter(None, sheet.header))):  # a header would not repeat itself
        return True
    return like + sum((rows & ~repeats).any() for rows in found) > unlike


def _names_others(name: str, column: Column[str]) -> bool:
    return any(cell != name and reviewer_in(cell) for cell in column.values[:_SAMPLE])


def trimmed(sheet: Sheet, above: Sequence[Sequence[str]] = ()) -> Sheet:
    """Drop empty rows, empty unnamed columns and repeats of the header."""
    kept = [i for i, name in enumerate(sheet.header) if name or sheet.columns[i].values]
    header, columns = [sheet.header[i] for i in kept], [sheet.columns[i] for i in kept]
    sheet = replace(sheet, header=header, columns=columns)
    if titles := sum(any(cell.strip() for cell in row) for row in above):
        rows = (
            "1 row above the header was" if titles == 1 else f"{titles} rows above the header were"
        )
        sheet = sheet.remark(f"{rows} left out.")
    wanted = np.zeros(len(sheet), bool)
    for column in columns:
        wanted |= column.codes != MISSING
    if repeats := _repeated_headers(sheet):
        wanted[repeats] = False
        sheet = sheet.remark("the header comes again further down, and was left out there.")
    return sheet if wanted.all() else sheet.take(wanted)


def _repeated_headers(sheet: Sheet) -> list[int]:
    """Find where files were pasted one under another."""
    keys = [header_key(name) for name in sheet.header]
    named = [i for i, key in enumerate(keys) if key and sheet.columns[i].values]
    if len(named) < 2 or header_is_data(sheet):
        return []
    first = sheet.columns[named[0]]
    plainest = min((sheet.columns[i] for i in named), key=lambda column: len(column.values))
    suspects = np.zeros(len(sheet), bool)
    if len(plainest.values) < _FEW_VALUES:
        suspects |= rows_where(plainest, lambda cell: header_key(cell[:200]) in keys)
    if sheet.header[named[0]] in first.values:
        suspects |= first.codes == first.values.index(sheet.header[named[0]])
    repeats = []
    for row in np.flatnonzero(suspects)[:_FEW_VALUES].tolist():
        cells = [header_key(cell[:200]) for cell in sheet.row(row)]
        if cells == keys:
            repeats.append(row)
        elif sorted(cells) == sorted(keys) or _starts_a_table(sheet, row, named[0]):
            cause = "A second table, with other columns, starts here."
            raise sheet.error(row, cause, "Save each table in a file or a sheet of its own.")
    return repeats


def _starts_a_table(sheet: Sheet, row: int, first: int) -> bool:
    if row == 0 or sheet.columns[first].at(row) != sheet.header[first]:
        return False
    return all(np.count_nonzero(c.codes == c.codes[row]) == 1 for c in sheet.columns if c.values)


def check_cell_sizes(sheet: Sheet, limits: Limits) -> None:
    """Refuse a cell past the limit."""
    for column in sheet.columns:
        if may_exceed(column.values, limits.cell_bytes):
            for cell in column.values:
                if len(cell.encode(errors="replace")) > limits.cell_bytes:
                    raise sheet.error(first_row(column, cell), *too_large(limits))
