"""What a workbook's XML says before it is loaded: how far its cells spread, and ODS's merges."""

import io
import re
import zipfile
from typing import IO

from annolab.core.errors import InputError
from annolab.ingest.files.sources import ZIP_MAGIC

Merge = tuple[tuple[int, int], tuple[int, int]]  # the first and last (row, column), from 0
_MOST_CELLS = 100_000_000
_FEW_CELLS = 1_000_000  # as many as are laid out in a moment, however few are filled
_MOST_SPREAD = 10  # times the area of the rows and columns that hold anything
_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\s[^>]*?\br="([A-Z]{1,3})(\d{1,9})"[^>/]*>\s*<(?!/)')
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


def survey(data: bytes, file: str) -> dict[str, list[Merge]] | None:
    """Refuse a stray far cell, as calamine would lay out every cell up to it.

    For an ODS file, return each sheet's merged cells, which calamine does not read.
    """
    if not data.startswith(ZIP_MAGIC):
        return None
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "content.xml" in archive.namelist():
            return _survey_ods(archive.open("content.xml"), file)
        for member in archive.infolist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member.filename):
                _survey_xlsx(archive.open(member), member.file_size, file)
    return None


def _survey_xlsx(stream: IO[bytes], size: int, file: str) -> None:
    start = stream.read(4096)
    # Searching a large sheet is slow, so it is believed if it states fewer cells than it has bytes.
    stated = _DIMENSION.search(start)
    if size > _FEW_CELLS and stated and _column(stated[1]) * int(stated[2]) < size:
        return
    cells = _FILLED_CELL.findall(start + stream.read())
    columns = set(map(_column, {letters for letters, _ in cells}))
    _check_spread({int(row) for _, row in cells}, columns, file)


def _column(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**i for i, letter in enumerate(reversed(letters)))


def _survey_ods(stream: IO[bytes], file: str) -> dict[str, list[Merge]]:
    from defusedxml.ElementTree import iterparse

    sheets: dict[str, list[Merge]] = {}
    merges: list[Merge] = []
    rows: set[int] = set()
    columns: set[int] = set()
    row = 0
    for _, element in iterparse(stream):
        if element.tag == f"{_TABLE}table":
            _check_spread(rows, columns, file)
            sheets[element.get(f"{_TABLE}name", "")] = merges
            merges, rows, columns, row = [], set(), set(), 0
        elif element.tag == f"{_TABLE}table-row":
            height, column = int(element.get(f"{_TABLE}number-rows-repeated", 1)), 0
            for cell in element:
                width = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
                if len(cell) or cell.get(_VALUE_TYPE):
                    rows.update((row + 1, row + height))
                    columns.update((column + 1, column + width))
                if (spanned := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                    merges.append(((row, column), (row + spanned - 1, column)))
                column += width
            row += height
            element.clear()
    return sheets


def _check_spread(rows: set[int], columns: set[int], file: str) -> None:
    """Judge a sheet by the rows and columns that hold anything, counted from 1."""
    height, width = max(rows, default=0), max(columns, default=0)
    allowed = max(_FEW_CELLS, _MOST_SPREAD * len(rows) * len(columns))
    if height * width > min(allowed, _MOST_CELLS):
        cause = f"A sheet's filled cells are spread over {height:,} rows and {width:,} columns."
        remedy = "Delete whatever lies far outside the table (Ctrl+End goes there)."
        raise InputError(cause, remedy, file=file)
