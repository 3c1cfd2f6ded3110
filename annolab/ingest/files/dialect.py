"""How a file of separated values is written: its separator, and where its header is."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from typing import Any

from annolab.core.options.reading import ReadOptions
from annolab.ingest.headers import SEARCHED_ROWS, count_known_headers, find_header

_SEPARATORS = ",;\t|"
_SEP_LINE = re.compile(rb'"?sep=([\t !#-/:-@|])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_SAMPLE, _SPACED_SAMPLE = 1 << 20, 1 << 16  # bytes
_EVEN = 0.9  # prose has spaces too, but not as many on each line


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
    def evenness(self) -> float:
        """The share of rows that are as wide as the header, if that has several cells."""
        header, *body = filter(None, self.rows[self.header_at :])
        even = sum(len(row) == len(header) for row in body) / max(len(body), 1)
        return even if len(header) > 1 else 0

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


def find_dialect(pieces: Iterator[bytes], suffix: str, options: ReadOptions) -> tuple[bytes, Top]:
    """Find the top in a file's first piece, and return that piece.

    Spaces between cells, which Arrow cannot pass over, are taken out, and such a file is one piece.
    """
    data = next(pieces)
    top = _find_top(data, _SEPARATORS, options)
    if suffix not in (".csv", ".tsv", ".tab"):
        spaced = _find_top(_single_spaced(data[: top.body_start + _SPACED_SAMPLE]), " ", options)
        # A comma inside a cell of every row makes a table too, but under no known header.
        headed = count_known_headers(spaced.header, options) > 1
        unheaded = not count_known_headers(top.header, options) and spaced.header_at < top.header_at
        if spaced.evenness > _EVEN and (not top.evenness or (headed and unheaded)):
            data = _single_spaced(b"".join([data, *pieces]))
            return data, _find_top(data, " ", options)
    if len(top.header) > 1 and all(cell.startswith(" ") for cell in top.header[1:]):
        # As in `a, "b"`: a quotation mark counts only straight after the separator.
        gap = rf'("[^"]*")|(?<={re.escape(top.separator)}) +(?=")'
        data = re.sub(gap.encode(), rb"\1", b"".join([data, *pieces]))
        top = _find_top(data, top.separator, options)
    return data, top


def _single_spaced(data: bytes) -> bytes:
    """Leave one space between cells that are lined up with spaces or tabs."""
    needless = rb'("[^"]*")|(?<![^\r\n]) +| +(?![^ \r\n])'
    return re.sub(needless, rb"\1", data.replace(b"\t", b" "))


def _find_top(data: bytes, separators: str, options: ReadOptions) -> Top:
    """Find the separator and the header together: the pair that looks most like a table."""
    blank = re.match(rb"\s*", data)
    sample = data[: (blank.end() if blank else 0) + _SAMPLE]
    text = sample.decode(errors="ignore")  # it may end inside a character
    declared = _SEP_LINE.match(data)

    def split(separator: str) -> Top:
        stream = io.StringIO(text, newline="")
        rows, ends, wanted = [], [], SEARCHED_ROWS
        for row in records(iter(stream.readline, ""), separator):
            rows.append(row)
            ends.append(stream.tell())
            if not (wanted := wanted - bool(row)):
                break
        at = find_header(rows, options)
        rows[at] = rows[at] or [""]
        return Top(separator, rows, at, len(text[: ends[at]].encode()), bool(declared))

    found = [separator for separator in separators if separator in text] or [separators[0]]
    tops = list(map(split, [declared[1].decode()] if declared else found))
    # Lists in the cells of an even table make one too, whose header is the first of its rows.
    start = min((top.header_at for top in tops if top.evenness == 1), default=inf)

    def merit(top: Top) -> tuple[bool, bool, int, float, int]:
        width, known = len(top.header), count_known_headers(top.header, options)
        return width > 1, top.header_at <= start, known, top.evenness, width

    return max(tops, key=merit)
