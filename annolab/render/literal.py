"""Escaping users' text, so that no terminal obeys it and no spreadsheet runs it."""

import csv
import re
from collections.abc import Mapping, Sequence
from typing import Any, TextIO

from annolab.core.formulas import guard

# Control characters but for the line feed, and the marks that reorder a line.
_ACTIVE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def literal(text: str) -> str:
    r"""Replace control characters with their escapes.

    >>> print(literal("\x1b[31m[/INST]"))
    \x1b[31m[/INST]
    """
    spaced = text.replace("\r\n", "\n").replace("\t", " ")
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], spaced)


def write_csv(rows: Sequence[Mapping[str, Any]], out: TextIO) -> None:
    """Print records as CSV in which no text is a formula."""
    headers = list(dict.fromkeys(key for row in rows for key in row))
    writer = csv.writer(out, lineterminator="\n")
    lines: list[Sequence[Any]] = [headers, *([row.get(key) for key in headers] for row in rows)]
    for cells in lines if headers else ():
        writer.writerow(guard(literal(cell)) if isinstance(cell, str) else cell for cell in cells)
