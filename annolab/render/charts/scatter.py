"""Points on two axes, with named levels across them: as a picture, and as rows of text."""

from collections.abc import Mapping

import numpy as np
from markupsafe import Markup

from annolab.core.columns import Floats, Ints
from annolab.render.charts.figure import across, joined, shape, tag

_HEIGHT = 240
_PIXEL_GRID = 120, 60  # points in one cell are drawn once, which bounds a page's size
_TEXT_GRID = 46, 13
_FEW = 3  # points in a cell of text, past which its mark is heavier


def _cells(values: Floats, low: float, high: float, size: int) -> Ints:
    shares = (values - low) / (high - low) if high > low else np.full(len(values), 0.5)
    return np.rint(shares * (size - 1)).astype(np.intp)


def _gridded(
    x: Floats, y: Floats, levels: Mapping[str, float], width: int, height: int
) -> tuple[Ints, Ints]:
    """Count the points in each cell, top row first, and give the row of each level."""
    depths = -np.append(y, list(levels.values()))
    rows, counts = (
        _cells(depths, depths.min(), depths.max(), height),
        np.zeros((height, width), int),
    )
    np.add.at(counts, (rows[: len(y)], _cells(x, x.min(), x.max(), width)), 1)
    return counts, rows[len(y) :]


def _number(value: float) -> str:
    return (f"{value:z.3g}" if abs(value) < 100 else f"{value:,.0f}").replace("-", "−")


def scatter(x: Floats, y: Floats, levels: Mapping[str, float]) -> Markup:
    """Draw at least one point, and a dashed line for each level."""
    width, height = _PIXEL_GRID
    counts, rows = _gridded(x, y, levels, width, height)
    step = _HEIGHT / (height - 1)
    marks = [
        shape("circle", "fill", cx=across(column / (width - 1)), cy=row * step, r=3)
        for row, column in np.argwhere(counts).tolist()
    ]
    for (name, value), at in zip(levels.items(), (rows * step).tolist(), strict=True):
        marks.append(shape("line", "target", x1=0, x2="100%", y1=at, y2=at))
        marks.append(shape("text", "tick end", _number(value), x=-8, y=at + 4))
        marks.append(shape("text", "value end", name, x="100%", y=at - 5))
    picture = shape("svg", "", joined(marks), width="100%", height=_HEIGHT + 8, aria_hidden="true")
    ends = [tag("span", _number(end)) for end in (x.min(), x.max())]
    return tag("div", [picture, tag("div", ends, "names ends")], "trend")


def scatter_rows(x: Floats, y: Floats, levels: Mapping[str, float]) -> list[list[str]]:
    """Draw the same in text. A row holds a level's value, the marks, and the level's name."""
    width, height = _TEXT_GRID
    counts, rows = _gridded(x, y, levels, width, height)
    named = dict(zip(rows.tolist(), levels, strict=True))
    lines = []
    for row, cells in enumerate(counts.tolist()):
        name = named.get(row, "")
        marks = ("●" if n > _FEW else "•" if n else "┄" if name else " " for n in cells)
        lines.append([_number(levels[name]) if name else "", f"│{''.join(marks)}", name])
    low, high = _number(x.min()), _number(x.max())
    return [*lines, ["", f"└{low} {f' {high}':─>{width - len(low) - 1}}", ""]]
