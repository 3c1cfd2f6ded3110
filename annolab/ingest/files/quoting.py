"""Quotation marks in separated values that would lose rows, which Arrow lets pass."""

import re

from annolab.ingest.files.sheet import Sheet
from annolab.ingest.grouping import first_row

UNCLOSED = "A quotation mark opens here and is not closed, so later rows would be lost."
QUOTE_REMEDY = 'Close it or remove it. Inside a quoted cell, a quotation mark is written "".'


def line_ends(data: bytes, end: int | None = None) -> int:
    """Count line ends of any kind."""
    returns = data.count(b"\r", 0, end) - data.count(b"\r\n", 0, end) if b"\r" in data else 0
    return data.count(b"\n", 0, end) + returns


def _row(separator: str) -> str:
    """Match a row up to its end, or up to a mark that runs over its line and closes no cell."""
    edge = re.escape(separator) + r"\r\n"
    within_a_cell = rf'(?<=[^{edge}])"'
    on_one_line = r'"(?:[^"\r\n]++|"")*+"'
    over_lines = rf'"(?:[^"]++|"")*+"(?= *[{edge}])'
    return rf'(?:[^"\r\n]++|{within_a_cell}|{over_lines}|{on_one_line})*+'


def whole_rows(data: bytes, separator: str, start: int = 0) -> int:
    """Find where the rows end in which every quotation mark is closed."""
    match = re.compile(rf"(?:{_row(separator)}[\r\n])*+".encode()).match(data, start)
    return match.end() if match else start


def open_quote(row: bytes, separator: str) -> int | None:
    """Find the quotation mark that keeps a row from ending."""
    match = re.match(_row(separator).encode(), row)
    return match.end() if match and row[match.end() :].startswith(b'"') else None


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
                raise sheet.error(first_row(column, cell), cause, QUOTE_REMEDY)
