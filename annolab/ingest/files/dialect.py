"""How a file of separated values is written: its separator, and where its header is."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from annolab.core.options.reading import ReadOptions
from annolab.ingest.headers import SEARCHED_ROWS, count_known_headers, find_header

_SEPARATORS = ",;\t|"
_SEP_LINE = re.compile(rb'"?sep=([\t !#-/:-@|])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_SAMPLE = 1 << 20


@dataclass(frozen=True, slots=True)
class Top:
    """A file's first rows, as one separator splits them."""

    separator: str
    rows: list[list[str]]
    header_at: int
    body_start: int  # in bytes
    has_sep_line: bool  # Excel's `sep=;`, as the first row

    @property
    def header(self) -> list[str]:
        """The header's cells, as they were typed."""
        return self.rows[self.header_at]

    @property
    def titles(self) -> list[list[str]]:
        """The rows above the header."""
        return self.rows[self.has_sep_line : self.header_at]

    @property
    def is_spaced(self) -> bool:
        """Whether a space follows each separator, as in `id, rater, label`."""
        return len(self.header) > 1 and all(cell.startswith(" ") for cell in self.header[1:])

    def position(self, row: int) -> int:
        """Return the number that a spreadsheet would give a row of the body."""
        return self.header_at + 2 + row

    @property
    def usual_width(self) -> int:
        """How many cells most rows have, which need not be as many as the header."""
        header, *body = self.rows[self.header_at :]
        widths = Counter([len(header), *(len(row) for row in body if len(row) > 1)])
        return widths.most_common(1)[0][0]


def records(lines: Iterator[str], separator: str) -> Any:
    """Split lines into rows, with the standard library's reader."""
    csv.field_size_limit(2**31 - 1)  # the limit on cells is annolab's own, with its own message
    return csv.reader(lines, delimiter=separator)


def find_top(data: bytes, options: ReadOptions) -> Top:
    """Find the separator and the header together: the pair that looks most like a table."""
    start = len(data) - len(data.lstrip()) if data[:1].isspace() else 0
    sample = data[: start + _SAMPLE].decode(errors="ignore")  # it may end inside a character
    declared = _SEP_LINE.match(data)

    def split(separator: str) -> Top:
        stream = io.StringIO(sample, newline="")
        rows, ends, wanted = [], [], SEARCHED_ROWS
        for row in records(iter(stream.readline, ""), separator):
            rows.append(row)
            ends.append(stream.tell())
            if not (wanted := wanted - bool(row)):
                break
        at = find_header(rows, options)
        rows[at] = rows[at] or [""]
        return Top(separator, rows, at, len(sample[: ends[at]].encode()), bool(declared))

    def merit(top: Top) -> tuple[bool, int, float, int]:
        header, *body = filter(None, top.rows[top.header_at :])
        even = sum(len(row) == len(header) for row in body) / max(len(body), 1)
        return len(header) > 1, count_known_headers(header, options), even, len(header)

    found = [separator for separator in _SEPARATORS if separator in sample]
    separators = declared[1].decode() if declared else found or ","
    return max(map(split, separators), key=merit)
