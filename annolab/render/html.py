"""Drawing blocks as HTML, for the report, the browser and notebooks alike."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from importlib.resources import files

from markupsafe import Markup

from annolab.render.blocks import Block, Heading, HeatMap, Next, Paragraph, Table, view
from annolab.render.charts.figure import Figure, result_charts
from annolab.render.charts.grid import Cell, heat_map
from annolab.render.result import Result
from annolab.render.templates import fill
from annolab.render.words import on_page, spaced

Part = Block | Figure
SUFFIXES = (".html", ".htm")


def stylesheet() -> str:
    """Return the rules that every page shares. They reach only into `.annolab` elements."""
    return files("annolab.render").joinpath("html.css").read_text(encoding="utf-8")


def as_html(result: Result) -> str:
    """Return a result as a notebook's cell."""
    parts = (part for part in illustrated(result) if not isinstance(part, Next))
    return str(fill("render/cell.html", style=Markup(stylesheet()), body=render(parts)))


def document(title: str, body: Markup, *, headed: bool = False) -> list[str]:
    """Return the text of a whole HTML file. If `headed`, it opens with its title."""
    from importlib.metadata import version

    page = fill(
        "render/document.html",
        title=title,
        headed=headed,
        style=Markup(stylesheet()),
        body=body,
        version=version("annolab-calibration"),
        today=date.today().isoformat(),
    )
    return [page]


@on_page()
def illustrated(result: Result) -> list[Part]:
    """Put a result into words, with each question's charts after its answer."""
    charts = iter(result_charts(result))
    parts: list[Part] = []
    unanswered, drawn = False, None
    for block in view(result):
        unanswered |= isinstance(block, Heading)
        if drawn is not None and isinstance(block, Table) and block.role == "charted":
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
    return fill(
        "render/blocks.html",
        parts=[_heat_figure(part) if isinstance(part, HeatMap) else part for part in parts],
        spaced=spaced,
        as_set=set,
        **{block.__name__: block for block in (Heading, Paragraph, Next, Table)},
    )


def _heat_figure(block: HeatMap) -> Figure:
    cells = {
        (row, column): Cell(
            text, shade or None, link=block.links[row][column] if block.links else ""
        )
        for row, (texts, shades) in enumerate(zip(block.texts, block.shades, strict=True))
        for column, (text, shade) in enumerate(zip(texts, shades, strict=True))
    }
    return Figure(
        heat_map(block.names, block.names, cells, row_links=block.row_links), block.caption
    )
