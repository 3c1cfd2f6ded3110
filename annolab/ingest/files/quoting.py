"""Quotation marks in separated values that would lose rows, which Arrow lets pass."""

import re

from annolab.core.errors import InputError
from annolab.ingest.files.sheet import Sheet
from annolab.ingest.grouping import first_row

_REMEDY = 'Close it or remove it. Inside a quoted cell, a quotation mark is written "".'


def line_ends(data: bytearray, end: int | None = None) -> int:
    """Count line ends of any kind."""
    returns = data.count(b"\r", 0, end) - data.count(b"\r\n", 0, end) if b"\r" in data else 0
    return data.count(b"\n", 0, end) + returns


def check_quotes(
    data: bytearray, separator: str, file: str, *, last_line_only: bool = False
) -> None:
    """Refuse a mark that runs over the end of its line and never closes a cell."""
    edge = re.escape(separator) + r"\r\n"
    within_a_cell = rf'(?<=[^{edge}])"'
    on_one_line = r'"(?:[^"\r\n]++|"")*+"'
    over_lines = rf'"(?:[^"]++|"")*+"(?= *(?:[{edge}]|\Z))'
    sound = re.compile(rf'(?:[^"]++|{within_a_cell}|{over_lines}|{on_one_line})*+'.encode())
    start = max(data.rfind(end, 0, -2) for end in (b"\n", b"\r")) + 1 if last_line_only else 0
    if (match := sound.match(data, start)) and match.end() < len(data):
        cause = "A quotation mark opens here and is not closed, so later rows would be lost."
        raise InputError(cause, _REMEDY, file=file, line=line_ends(data, match.end()) + 1)


def check_swallowed_rows(sheet: Sheet, separator: str) -> None:
    """Refuse two stray quotation marks that happen to pair up round whole rows."""
    width = len(sheet.columns)
    elsewhere: list[set[str]] = []
    prose = f"{separator} "
    for at, column in enumerate(sheet.columns):
        for cell in [cell for cell in column.values if separator in cell and prose not in cell]:
            breaks = cell.count("\n") or cell.count("\r")
            if not breaks or cell.count(separator) != breaks * (width - 1):
                continue
            rows = [line.split(separator) for line in (separator * at + cell).splitlines()]
            if any(len(row) != width for row in rows[:-1]):
                continue
            elsewhere = elsewhere or [set(other.values) for other in sheet.columns]
            pairs = [pair for row in rows for pair in zip(row, elsewhere, strict=False) if pair[0]]
            if 2 * sum(value in values for value, values in pairs) >= len(pairs):
                cause = "A quotation mark opens here and takes in the rows below."
                raise sheet.error(first_row(column, cell), cause, _REMEDY)
