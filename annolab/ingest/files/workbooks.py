"""Excel and OpenDocument workbooks."""

import io
from typing import Any

import numpy as np

from annolab.core.errors import InputError
from annolab.core.options.reading import NO_HEADER, ReadOptions
from annolab.core.text import quoted, suggest
from annolab.ingest.cells import cell_text, text_column
from annolab.ingest.files.sheet import Sheet, check_cell_sizes, trimmed, without_header
from annolab.ingest.files.sources import Source
from annolab.ingest.files.workbook_xml import Merge, survey
from annolab.ingest.headers import SEARCHED_ROWS, find_header, header_names
from annolab.ingest.patterns import matching
from annolab.ingest.raw import Place

OLD_EXCEL_MAGIC = b"\xd0\xcf\x11\xe0"
_Grid = tuple[int, list[list[Any]]]  # how many rows lie above, and the rows


def read_workbook(source: Source, options: ReadOptions) -> list[Sheet]:
    """Read the sheets that `--sheet` chooses, or else all that hold anything."""
    grids, hidden = _grids(source, options)
    if not grids:
        raise InputError("The workbook is empty.", "Check that it was saved.", file=source.name)
    several = len(grids) > 1
    places = {
        name: Place(f"{source.name} [{name}]", name, in_sheets=True, chosen=bool(options.sheet))
        if several
        else Place.of(source)
        for name in grids
    }
    sheets = [_sheet(places[name], rows, options, top) for name, (top, rows) in grids.items()]
    if hidden:
        sheets[0] = sheets[0].remark(f"hidden sheets and charts were not read: {quoted(hidden)}.")
    return sheets


def _sheet(place: Place, rows: list[list[Any]], options: ReadOptions, top: int) -> Sheet:
    """Find the header among rows of equal length, the first of which has `top` rows above it."""
    first = [[cell_text(cell) or "" for cell in row] for row in rows[:SEARCHED_ROWS]]
    at = find_header(first, options, top)
    body = rows[at + 1 :]
    sheet = Sheet(
        place=place,
        header=header_names(first, at),
        columns=[text_column([row[i] for row in body]) for i in range(len(first[at]))],
        positions=np.arange(len(body)) + top + at + 2,
    )
    if options.header == NO_HEADER:
        sheet = without_header(sheet, first[at], top + at + 1)
    check_cell_sizes(sheet, options.limits)
    return trimmed(sheet, first[:at])


def _grids(source: Source, options: ReadOptions) -> tuple[dict[str, _Grid], list[str]]:
    """Return the filled sheets that were chosen, and the names of hidden ones passed over."""
    from python_calamine import CalamineWorkbook, PasswordError

    data = source.read_bytes()
    try:
        ods_merges = survey(data, source.name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        chosen = _chosen(book, source, options)
        grids = {name: _grid(book, name, ods_merges) for name in chosen}
    except PasswordError:
        remedy = "Save a copy without one."
        raise InputError("It is locked with a password.", remedy, file=source.name) from None
    except (InputError, KeyboardInterrupt, MemoryError):
        raise
    except BaseException:  # a panic in the library's Rust is no `Exception`
        cause = "It is damaged, or is not a workbook."
        raise InputError(cause, "Save it again as XLSX or CSV.", file=source.name) from None
    hidden = [] if options.sheet else [name for name in book.sheet_names if name not in chosen]
    return {name: grid for name, grid in grids.items() if grid[1]}, hidden


def _chosen(book: Any, source: Source, options: ReadOptions) -> list[str]:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if not options.sheet:
        return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    for pattern in options.sheet:
        if not matching(pattern, names):
            cause = f'It has no sheet "{pattern}".'
            raise InputError(cause, suggest(pattern, names), file=source.name)
    return [names[i] for pattern in options.sheet for i in matching(pattern, names)]


def _grid(book: Any, name: str, ods_merges: dict[str, list[Merge]] | None) -> _Grid:
    sheet = book.get_sheet_by_name(name, load_merged_cells=ods_merges is None)
    if sheet.start is None:
        return 0, []
    (top, left), rows = sheet.start, sheet.to_python()
    merges = sheet.merged_cell_ranges if ods_merges is None else ods_merges.get(name)
    # A cell merged down several rows, such as an id beside its reviewers, belongs to them all.
    for (first, column), (last, _) in merges or ():
        if 0 <= first - top < len(rows) and 0 <= column - left < len(rows[0]):
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    return top, rows if any(cell != "" for row in rows for cell in row) else []
