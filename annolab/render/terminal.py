"""Drawing blocks at a terminal, with rich."""

import io
import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence

import click
from rich import box
from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table as RichTable
from rich.text import Text
from rich.theme import Theme

from annolab.render.blocks import Block, Heading, HeatMap, Next, Paragraph, Table, view
from annolab.render.literal import literal
from annolab.render.result import Result
from annolab.render.words import cut, spaced

_THEME = Theme(
    {"heading": "bold cyan", "answer": "bold", "plain": "none", "warning": "yellow", "note": "dim"}
)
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
_NARROWEST_COLUMN = 12  # holds any number whole
_NARROWEST_SCREEN = 31  # holds two such columns in a box
_LONGEST_NAME = 24  # a left-aligned column that is wider wraps like running text
_MAPPED_NAME = 20
_MOST_ROWS = 1_000  # a longer list is searched and not read, so each row gets one plain line


def show(blocks: Iterable[Block], *, boxed: bool = True) -> None:
    """Print blocks to fit the terminal, in colour unless it is a pipe or `NO_COLOR` is set."""
    styled = sys.stdout.isatty() and os.getenv("TERM") != "dumb" and not os.getenv("NO_COLOR")
    width, encoding = shutil.get_terminal_size().columns, sys.stdout.encoding or "utf-8"
    for text in Screen(width, styled=styled, encoding=encoding, boxed=boxed).draw(blocks):
        click.echo(text)


def as_text(result: Result) -> str:
    """Return a result's screen, 80 columns wide and without colour."""
    return "\n".join(Screen(80).draw(view(result)))


class Screen:
    """Turns blocks into text of a given width. Tables that are not `boxed` take fewer lines."""

    def __init__(
        self, width: int, *, styled: bool = False, encoding: str = "utf-8", boxed: bool = True
    ) -> None:
        self._width, self._encoding, self._boxed = max(width, _NARROWEST_SCREEN), encoding, boxed
        self._unicode = encoding.lower().startswith("utf")
        self._stand_ins = {
            ord(mark): plain
            for mark, plain in _STAND_INS.items()
            if not mark.encode(encoding, "ignore")
        }
        self._console = Console(
            file=io.StringIO(),
            width=self._width,
            height=1,  # without both sizes, rich asks the terminal for them
            theme=_THEME,
            color_system="standard" if styled else None,
            force_jupyter=False,
            legacy_windows=False,
        )

    def lines(self, blocks: Iterable[Block]) -> list[str]:
        """Return every line of the screen."""
        return "\n".join(self.draw(blocks)).split("\n")

    def draw(self, blocks: Iterable[Block]) -> Iterator[str]:
        """Yield the screen in pieces of whole lines, with a blank line between blocks."""
        before = None
        for block in blocks:
            if before and not (isinstance(before, Next) and isinstance(block, Next)):
                yield ""
            before = block
            if isinstance(block, Table) and len(block.rows) > _MOST_ROWS:
                yield self._listed(block)
            for renderable in self._renderables(block):
                with self._console.capture() as capture:
                    # A command is left unwrapped, so that it can be copied.
                    self._console.print(renderable, soft_wrap=isinstance(block, Next))
                yield "\n".join(line.rstrip() for line in capture.get().splitlines())

    def _renderables(self, block: Block) -> Iterator[RenderableType]:
        """Users' text reaches rich only as `Text`, which is never read as markup."""
        match block:
            case Heading():
                yield Text(self._printable(block.text), "heading")
            case Paragraph():
                yield Text(self._printable(spaced(block.text, block.hint)), block.tone)
            case Next():
                command = Next(*map(self._printable, block.words)).command
                yield Text.assemble(f"{block.lead}: ", (command, "cyan"))
            case HeatMap():
                yield from self._renderables(_shaded(block, self._width))
            case Table():
                tables = self._tables(block) if len(block.rows) <= _MOST_ROWS else ()
                for position, table in enumerate(tables):
                    if position:
                        yield Text()
                    yield table
                if caption := spaced(block.caption, block.hint):
                    yield Padding.indent(Text(self._printable(caption), "note"), 2)

    def _printable(self, text: str) -> str:
        """Return a text as it will be printed, so that it is measured as that."""
        text = literal(text)
        if text.isascii():
            return text
        encoded = text.translate(self._stand_ins).encode(self._encoding, "backslashreplace")
        return encoded.decode(self._encoding)

    def _tables(self, block: Table) -> Iterator[RichTable]:
        """Split a table that is too wide by its columns."""
        headers, stressed = list(map(self._printable, block.headers)), set(block.stressed)
        rows = [list(map(self._printable, row)) for row in block.rows]
        parts = _parts(headers, rows, block.align, self._width, boxed=False)
        in_boxes = _parts(headers, rows, block.align, self._width, boxed=True)
        # A table gives up its box where that keeps it in one part.
        boxed = self._boxed and any(headers) and not len(parts) == 1 < len(in_boxes)
        for part in in_boxes if boxed else parts:
            table = self._empty_table(boxed=boxed, headed=any(headers))
            table.show_lines = boxed and any("\n" in row[at] for row in rows for at in part)
            for at, width in part.items():
                table.add_column(
                    Text(headers[at]),
                    justify="right" if block.align[at] == "r" else "left",
                    width=width,
                    overflow="fold",
                )
            for number, row in enumerate(rows):
                style = "answer" if number in stressed else None
                table.add_row(*(Text(row[at]) for at in part), style=style)
            yield table

    def _listed(self, block: Table) -> str:
        """Align a long table's columns, with no box and no wrapping."""
        rows = [block.headers, *block.rows] if any(block.headers) else block.rows
        columns = []
        for cells, kind in zip(zip(*rows, strict=True), block.align, strict=True):
            texts = [self._printable(cell.replace("\n", " · ")) for cell in cells]
            lengths = list(map(cell_len, texts))
            if width := min(max(lengths), self._width):
                gaps = (" " * (width - length) for length in lengths)
                pairs = zip(texts, gaps, strict=True)
                columns.append([gap + text if kind == "r" else text + gap for text, gap in pairs])
        return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))

    def _empty_table(self, *, boxed: bool, headed: bool) -> RichTable:
        if boxed:
            return RichTable(box=box.ROUNDED if self._unicode else box.ASCII2, border_style="note")
        if headed and self._boxed and self._unicode:
            return RichTable(
                box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 0, 0, 1), border_style="note"
            )
        return RichTable(
            box=None, show_header=headed, header_style="underline", padding=(0, 0, 0, 2)
        )


def _parts(
    headers: Sequence[str], rows: Sequence[Sequence[str]], align: str, room: int, *, boxed: bool
) -> list[dict[int, int | None]]:
    """Group the columns into parts that fit side by side, each led by the first column.

    A part maps a column's position to its width. Figures and short names have a fixed one, since
    rich would narrow them like any text; the rest have `None`, and share what is left.
    """
    widest = (room - _borders(2, boxed)) // 2
    fixed: dict[int, int] = {}
    least: dict[int, int] = {}
    cells = [_width(row[at] for row in rows) for at in range(len(headers))]
    whole = [max(width, _width([header])) for width, header in zip(cells, headers, strict=True)]
    tight = sum(whole) + _borders(len(whole), boxed) > room
    for at, kind in enumerate(align):
        # Headers wrap before anything else does.
        width = max(cells[at], _width(headers[at].split())) if tight else whole[at]
        if not width:
            continue
        if width <= {"r": widest, "l": min(widest, _LONGEST_NAME), "w": 0}[kind]:
            fixed[at] = width
        least[at] = fixed.get(at, min(width, _NARROWEST_COLUMN))
    parts = [list(least)[:1]]
    for at in list(least)[1:]:
        columns = [*parts[-1], at]
        if sum(least[column] for column in columns) + _borders(len(columns), boxed) > room:
            parts.append(parts[0][:1])
        parts[-1].append(at)
    return [{at: fixed.get(at) for at in part} for part in parts]


def _borders(columns: int, boxed: bool) -> int:
    """Return the width that a table's rules and padding take."""
    return 3 * columns + 1 if boxed else 2 * columns


def _width(texts: Iterable[str]) -> int:
    return max((cell_len(line) for text in texts for line in text.split("\n")), default=0)


def _shaded(block: HeatMap, room: int) -> Table:
    """Shade with characters, which survive a pipe. Columns are numbered if names do not fit."""
    width = _width(text for row in block.texts for text in row)

    def cell(text: str, shade: float) -> str:
        level = 0 if shade <= 0 else min(4, 1 + int(shade * 4))
        return f"{_SHADES[level] * 2} {text:>{width}}"

    cells = [list(map(cell, *row)) for row in zip(block.texts, block.shades, strict=True)]
    names = columns = [cut(name, _MAPPED_NAME) for name in block.names]
    needed = sum(max(len(cells[0][0]), cell_len(name)) for name in columns)
    if _width([block.corner, *names]) + needed + _borders(len(columns) + 1, True) > room:
        columns = [f"#{number}" for number in range(1, len(names) + 1)]
        names = [f"{number} {name}" for number, name in zip(columns, names, strict=True)]
    rows = [[name, *row] for name, row in zip(names, cells, strict=True)]
    return Table([block.corner, *columns], rows, "l" + "r" * len(columns))
