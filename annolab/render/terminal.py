"""Drawing blocks at a terminal."""

import os
import shlex
import shutil
import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from math import ceil
from typing import Any

import click

from annolab.render.blocks import Block, Heading, HeatMap, Next, Paragraph, Table, view
from annolab.render.columns import GAP, layouts, row_lines, width_of, wrapped
from annolab.render.literal import literal
from annolab.render.result import Result
from annolab.render.words import spaced

_STYLES: dict[str, dict[str, Any]] = {
    "heading": {"bold": True, "fg": "cyan"},
    "answer": {"bold": True},
    "warning": {"fg": "yellow"},
    "note": {"dim": True},
    "header": {"underline": True},
    "command": {"fg": "cyan"},
}
_SHADES = " ░▒▓█"
# For our own marks, where the output's encoding lacks them, as a redirected one's may on Windows.
_STAND_INS = {
    **dict(zip("−–·“”⟦⟧×✓↓░▒▓█", '--|""[]x*v.:*#', strict=True)),
    "…": "...",
    "→": "->",
    "±": "+/-",
    "α": "alpha",
    "κ": "kappa",
}
_INDENT = "  "
_NARROWEST = 20
_LINES_A_WRITE = 1_000


def show(blocks: Iterable[Block]) -> None:
    """Print blocks to fit the terminal, in colour if somebody is watching and has not declined."""
    styled = sys.stdout.isatty() and os.getenv("TERM") != "dumb" and not os.getenv("NO_COLOR")
    width, encoding = shutil.get_terminal_size().columns, sys.stdout.encoding or "utf-8"
    lines = Screen(width, styled=styled, encoding=encoding).lines(blocks)
    while some := list(islice(lines, _LINES_A_WRITE)):
        click.echo("\n".join(some))


def as_text(result: Result) -> str:
    """Return a result's screen, 80 columns wide and without colour."""
    return "\n".join(Screen(80).lines(view(result)))


class Screen:
    """Turns blocks into lines of a given width."""

    def __init__(self, width: int, *, styled: bool = False, encoding: str = "utf-8") -> None:
        self._width, self._styled, self._encoding = max(width, _NARROWEST), styled, encoding
        self._stand_ins = {
            ord(mark): plain
            for mark, plain in _STAND_INS.items()
            if not mark.encode(encoding, "ignore")
        }

    def lines(self, blocks: Iterable[Block]) -> Iterator[str]:
        """Draw blocks with a blank line between them."""
        for position, block in enumerate(blocks):
            if position:
                yield ""
            match block:
                case Heading():
                    yield from self._text(block.text, "heading")
                case Paragraph():
                    yield from self._text(spaced(block.text, block.hint), block.tone)
                case Table():
                    yield from self._table(block)
                case HeatMap():
                    yield from self.lines(_shaded(block, self._width - len(_INDENT)))
                case Next():  # unwrapped, so that it can be copied
                    command = shlex.join(["annolab", *map(self._spelt, block.words)])
                    yield f"Next: {self._paint(command, 'command')}"

    def _spelt(self, text: str) -> str:
        """Spell a text as it will be printed, so that it is measured as that."""
        text = literal(text)
        if text.isascii():
            return text
        encoded = text.translate(self._stand_ins).encode(self._encoding, "backslashreplace")
        return encoded.decode(self._encoding)

    def _paint(self, text: str, style: str) -> str:
        return click.style(text, **_STYLES[style]) if self._styled and style in _STYLES else text

    def _text(self, text: str, style: str, indent: str = "") -> Iterator[str]:
        for line in wrapped(self._spelt(text), self._width - len(indent)):
            yield indent + self._paint(line.rstrip(), style)

    def _table(self, table: Table) -> Iterator[str]:
        headers, *rows = (list(map(self._spelt, row)) for row in (table.headers, *table.rows))
        stressed = set(table.stressed)
        parts = layouts([headers, *rows], table.align, self._width - len(_INDENT))
        for layout in parts:
            if layout is not parts[0]:
                yield ""
            for cells in row_lines(headers, table.align, layout) if any(headers) else ():
                yield (_INDENT + GAP.join(self._paint(cell, "header") for cell in cells)).rstrip()
            for position, row in enumerate(rows):
                style = "answer" if position in stressed else "plain"
                for cells in row_lines(row, table.align, layout):
                    yield self._paint((_INDENT + GAP.join(cells)).rstrip(), style)
        if caption := spaced(table.caption, table.hint):
            yield from self._text(caption, "note", _INDENT)


def _shaded(block: HeatMap, room: int) -> list[Table]:
    """Draw a map with numbered columns if names do not fit, and in parts if numbers do not."""
    cells = [list(map(_shaded_cell, *row)) for row in zip(block.texts, block.shades, strict=True)]
    cell_width = max(len(cell) for row in cells for cell in row)
    rows = columns = block.names

    def room_for_cells() -> int:
        return room - max(map(width_of, [block.corner, *rows]))

    step = len(columns)
    if sum(len(GAP) + max(cell_width, width_of(name)) for name in columns) > room_for_cells():
        columns = [f"#{number}" for number in range(1, len(rows) + 1)]
        rows = [f"{number} {name}" for number, name in zip(columns, rows, strict=True)]
        fitting = max(room_for_cells() // (len(GAP) + cell_width), 1)
        step = ceil(len(columns) / ceil(len(columns) / fitting))
    return [
        Table(
            [block.corner, *columns[part]],
            [[name, *row[part]] for name, row in zip(rows, cells, strict=True)],
            "l" + "r" * len(columns[part]),
        )
        for part in (slice(start, start + step) for start in range(0, len(columns), step))
    ]


def _shaded_cell(text: str, shade: float) -> str:
    """Shade with characters, which survive a pipe and `NO_COLOR`."""
    level = 0 if shade <= 0 else min(4, 1 + int(shade * 4))
    return f"{text} {_SHADES[level] * 2}"
