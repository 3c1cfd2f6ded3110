"""Drawing blocks as HTML, for the report, the browser and notebooks alike."""

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import singledispatch
from importlib.resources import files

from markupsafe import Markup

from annolab.render.blocks import Block, Heading, HeatMap, Next, Paragraph, Table, view
from annolab.render.charts.figure import Figure, result_charts
from annolab.render.charts.grid import Cell, heat_map
from annolab.render.html_text import joined, tag
from annolab.render.result import Result
from annolab.render.words import spaced

Part = Block | Figure
# The tables that a chart says better, by their first and last headers.
_CHARTED = ("share of labels", "specific agreement")


def stylesheet() -> str:
    """Return the rules that every page shares. They reach only into `.annolab` elements."""
    return files("annolab.render").joinpath("html.css").read_text(encoding="utf-8")


def as_html(result: Result) -> str:
    """Return a result as a notebook's cell."""
    parts = (part for part in illustrated(result) if not isinstance(part, Next))
    return str(tag("div", [tag("style", Markup(stylesheet())), render(parts)], "annolab cell"))


def illustrated(result: Result) -> list[Part]:
    """Put a result into words, with each question's charts after its answer."""
    charts = iter(result_charts(result))
    parts: list[Part] = []
    unanswered, drawn = False, None
    for block in view(result):
        unanswered |= isinstance(block, Heading)
        if drawn is not None and isinstance(block, Table) and _is_charted(block):
            parts.append(parts.pop(drawn))  # the chart takes the table's place
            continue
        parts.append(block)
        if unanswered and isinstance(block, Paragraph) and block.tone == "answer":
            figures, unanswered = next(charts, []), False
            drawn = len(parts) if figures else None
            parts += figures
    return parts


def for_readers(parts: Iterable[Part]) -> list[Part]:
    """Leave out the commands and options, for people who have no terminal."""
    kept: list[Part] = []
    for part in parts:
        if isinstance(part, Paragraph | Table):
            kept.append(replace(part, hint=""))
        elif not isinstance(part, Next):
            kept.append(part)
    return kept


def render(parts: Iterable[Part]) -> Markup:
    """Draw blocks and charts, one under another."""
    return joined(map(draw, parts))


@singledispatch
def draw(part: object) -> Markup:
    """Draw one part; each kind is registered below."""
    raise NotImplementedError(type(part))


@draw.register
def _(part: Heading) -> Markup:
    return tag("h3", part.text)


@draw.register
def _(part: Paragraph) -> Markup:
    return tag("p", spaced(part.text, part.hint), part.tone)


@draw.register
def _(part: Next) -> Markup:
    return tag("p", ["Next: ", tag("code", shlex.join(["annolab", *part.words]))])


@draw.register
def _(part: Figure) -> Markup:
    return tag("figure", [part.drawing, *[tag("figcaption", part.caption)] * bool(part.caption)])


@draw.register
def _(part: Table) -> Markup:
    def line(kind: str, cells: Sequence[str], classes: str = "") -> Markup:
        aligned = zip(cells, part.align, strict=True)
        return tag("tr", [tag(kind, cell, align) for cell, align in aligned], classes)

    head = [tag("thead", line("th", part.headers))] if any(part.headers) else []
    stressed = set(part.stressed)
    rows = [
        line("td", row, "stressed" if at in stressed else "continued" * (not row[0]))
        for at, row in enumerate(part.rows)
    ]
    table = tag("div", tag("table", [*head, tag("tbody", rows)]), "scroll")
    return draw(Figure(table, spaced(part.caption, part.hint)))


@draw.register
def _(part: HeatMap) -> Markup:
    cells = {
        (row, column): Cell(text, shade or None)
        for row, (texts, shades) in enumerate(zip(part.texts, part.shades, strict=True))
        for column, (text, shade) in enumerate(zip(texts, shades, strict=True))
    }
    return draw(Figure(heat_map(part.names, part.names, cells), part.caption))


def _is_charted(table: Table) -> bool:
    return bool(table.headers) and (table.headers[0] in _CHARTED or table.headers[-1] in _CHARTED)
