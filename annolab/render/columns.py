"""Fitting text and tables to a terminal's width.

rich's own tables take 0.4 ms a row, and longer to import than a small result takes to measure.
So only its knowledge of how wide characters are is used.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest

from rich.cells import cell_len, chop_cells

GAP = "  "
_ONE_PLACE_EACH = re.compile("[ -~·–−…→À-ɏ]*")  # Latin letters, and the marks on our own screens
_LONG_CELL = 24
_NARROWEST = 10  # holds any figure whole


def width_of(line: str) -> int:
    """Count the places that a line takes; many Asian characters and emoji take two."""
    return len(line) if line.isascii() or _ONE_PLACE_EACH.fullmatch(line) else cell_len(line)


def wrapped(text: str, width: int) -> list[str]:
    r"""Break text into lines, between words where it can. Nothing is cut off.

    >>> wrapped("one two  three\nabcdefghij", 7)
    ['one two', 'three', 'abcdefg', 'hij']
    """
    return [part for line in text.split("\n") for part in _wrapped_line(line, width)]


def _wrapped_line(line: str, width: int) -> list[str]:
    if len(line) <= 2 * width and width_of(line) <= width:
        return [line]
    lines: list[str] = []
    words: list[str] = []
    used = 0
    for word in line.split(" "):
        size = width_of(word)
        if words and used + size > width:
            lines.append(" ".join(words).rstrip())
            words, used = [], 0
        if size > width:
            *whole, word = chop_cells(word, width)
            lines += whole
            size = width_of(word)
        if word or words or not lines:  # spaces at a break are dropped
            words.append(word)
            used += size + 1
    return [*lines, " ".join(words).rstrip()] if words else lines


def layouts(rows: Sequence[Sequence[str]], align: str, room: int) -> list[dict[int, int]]:
    """Give each column, by position, a width at which the rows fit.

    Columns that cannot fit side by side come in several parts, each led by the first column.
    """
    natural = [
        max(map(width_of, "\n".join(column).split("\n"))) for column in zip(*rows, strict=True)
    ]
    parts = [[0]]
    for at in range(1, len(natural)):
        needed = sum(min(natural[one], _NARROWEST) + len(GAP) for one in (*parts[-1], at))
        if needed - len(GAP) > room and at > 1:
            parts.append([0])
        parts[-1].append(at)
    widths = (_widths([natural[at] for at in p], [align[at] for at in p], room) for p in parts)
    return [dict(zip(*both, strict=True)) for both in zip(parts, widths, strict=True)]


def _widths(natural: Sequence[int], align: Sequence[str], room: int) -> list[int]:
    """Narrow the widest columns until the rows fit. Figures and short names give way last."""
    room -= len(GAP) * (len(align) - 1)
    narrowest = [min(width, _NARROWEST) for width in natural]
    least = [
        narrow if kind == "w" or width > _LONG_CELL else width
        for kind, width, narrow in zip(align, natural, narrowest, strict=True)
    ]
    least = least if sum(least) <= room else narrowest
    widths = [max(low, min(width, room)) for low, width in zip(least, natural, strict=True)]
    for _ in range(sum(widths) - max(room, sum(least))):
        widest = max(range(len(widths)), key=lambda at: widths[at] * (widths[at] > least[at]))
        widths[widest] -= 1
    return widths


def row_lines(row: Sequence[str], align: str, layout: Mapping[int, int]) -> Iterator[list[str]]:
    """Yield each line of a row, as the layout's cells, padded to their widths."""
    kinds, widths = [align[at] for at in layout], layout.values()
    for cells in zip_longest(*map(wrapped, [row[at] for at in layout], widths), fillvalue=""):
        yield list(map(_padded, cells, kinds, widths))


def _padded(cell: str, kind: str, width: int) -> str:
    padding = " " * (width - width_of(cell))
    return padding + cell if kind == "r" else cell + padding
