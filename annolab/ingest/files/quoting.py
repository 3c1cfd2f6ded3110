"""Quotation marks in separated values: where rows end, and the marks that would lose rows."""

import re

from annolab.ingest.files.sheet import Sheet
from annolab.ingest.grouping import first_row

QUOTE_REMEDY = 'Close it or remove it. Inside a quoted cell, a quotation mark is written "".'
_QUOTE = ord('"')


def ends_in_quotes(lines: bytes, separator: str, *, starts_in_quotes: bool = False) -> bool:
    """Say whether some whole lines end inside a quoted cell.

    They are read from the end, as their last marks nearly always tell. Doubled marks change
    nothing, and a mark after text leaves no cell open, whether it closes one or is itself text.

    >>> [ends_in_quotes(lines, ",") for lines in (b'a,"b', b'a,"b,"', b'a,5" disk', b'"a""')]
    [True, False, False, True]
    """
    edges, flipped, start = f"{separator}\r\n".encode(), False, len(lines)
    while end := lines.rfind(b'"', 0, start) + 1:
        start = end - 1
        while start and lines[start - 1] == _QUOTE:
            start -= 1
        if (end - start) % 2:
            if start and lines[start - 1] not in edges:
                return flipped
            flipped = not flipped
    return flipped != starts_in_quotes


def line_ends(data: bytes) -> int:
    """Count line ends of any kind."""
    lone_returns = data.count(b"\r") - data.count(b"\r\n") if b"\r" in data else 0
    return data.count(b"\n") + lone_returns


def unclosed_quote(rows: bytes, separator: str) -> int | None:
    """Find a mark that runs over the end of its line and never closes a cell, if there is one."""
    edge = re.escape(separator) + r"\r\n"
    within_a_cell = rf'(?<=[^{edge}])"'
    on_one_line = r'"(?:[^"\r\n]++|"")*+"'
    over_lines = rf'"(?:[^"]++|"")*+"(?= *(?:[{edge}]|\Z))'
    sound = re.match(rf'(?:[^"]++|{within_a_cell}|{over_lines}|{on_one_line})*+'.encode(), rows)
    return sound.end() if sound and sound.end() < len(rows) else None


def without_spaces_before_quotes(data: bytes, separator: str) -> bytes:
    """Mend `a, "b"`: a quotation mark counts only straight after the separator."""
    return re.sub(rf'("[^"]*")|(?<={re.escape(separator)}) +(?=")'.encode(), rb"\1", data)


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
