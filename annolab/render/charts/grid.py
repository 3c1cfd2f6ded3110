"""A heat map, as a table, so that the browser lays out its names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from annolab.render.charts.figure import tag
from annolab.render.templates import fill

_MOST_WITH_TEXT = 16
_MOST_IN_PRINT = 40  # columns that fit across a sheet at the usual size
_MOST_LEVEL = 4  # columns that have room to wrap their names; more have them upright
_SHORT_NAME = 6  # is no wider than a cell
_LEVELS = 7


@dataclass(frozen=True, slots=True)
class Cell:
    """A square: its shade from 0 to 1, a sign that stays when its text cannot, and a tooltip."""

    text: str
    shade: float | None
    sign: str = ""
    tip: str = ""
    link: str = ""  # the address that it leads to

    @property
    def level(self) -> int:
        """Its shade as a step of the key, or 0 if it has none."""
        if self.shade is None:
            return 0
        return 1 + min(_LEVELS - 1, int(max(self.shade, 0) * _LEVELS))


def heat_map(
    rows: Sequence[str],
    columns: Sequence[str],
    cells: Mapping[tuple[int, int], Cell],
    *,
    names_under: bool = False,
    row_links: Sequence[str] = (),
) -> Markup:
    """Draw the cells, by row and column. In a large map they are too small for their texts."""
    size = max(len(rows), len(columns))
    fine = size > _MOST_WITH_TEXT
    long = max(map(len, columns)) > _SHORT_NAME
    return fill(
        "render/charts/grid.html",
        rows=rows,
        columns=columns,
        cells=cells,
        names_under=names_under,
        row_links=row_links,
        fine=fine,
        finest=size > _MOST_IN_PRINT,
        upright=fine or (long and size > _MOST_LEVEL),
        long=long and size > 2,
    )


def shade_key(low: str, high: str) -> Markup:
    """Show what the lightest and the darkest shade stand for."""
    ramp = tag("span", [tag("i", "", f"s{n + 1}") for n in range(_LEVELS)], "ramp")
    return tag("span", [low, ramp, high])
