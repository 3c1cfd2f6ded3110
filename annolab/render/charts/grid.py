"""A heat map."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from annolab.render import words
from annolab.render.charts.figure import joined, shape, tag
from annolab.render.literal import literal

_LETTER = 7  # the usual width of one, in pixels
_MOST_WITH_TEXT = 16
_LEVELS = 7
_DARK = 5  # from this level on, text is white


@dataclass(frozen=True, slots=True)
class Cell:
    """A square: its shade from 0 to 1, a sign that stays when its text cannot, and a tooltip."""

    text: str
    shade: float | None
    sign: str = ""
    tip: str = ""


def heat_map(
    rows: Sequence[str],
    columns: Sequence[str],
    cells: Mapping[tuple[int, int], Cell],
    *,
    names_under: bool = False,
) -> Markup:
    """Draw the cells, by row and column. In a large map they are too small for their texts."""
    roomy = max(len(rows), len(columns)) <= _MOST_WITH_TEXT
    longest = max((len(cell.text) + 2 * len(cell.sign) for cell in cells.values()), default=0)
    width, height = (max(52, _LETTER * longest + 14), 36) if roomy else (14, 14)
    rows, columns = ([literal(words.cut(n, 32)) for n in names] for names in (rows, columns))
    left, widest = (_LETTER * max(map(len, names)) + 10 for names in (rows, columns))
    if roomy and widest * len(columns) < 420:
        width = max(width, widest)
    slant = 0 if widest <= width else 45 if roomy else 90
    band = {0: 22, 45: round(0.72 * widest) + 14, 90: widest}[slant]
    top, depth = 0 if names_under else band, height * len(rows)
    marks = [
        shape("text", "end", name, x=left - 8, y=top + (at + 0.5) * height + 4)
        for at, name in enumerate(rows)
    ]
    baseline = depth + (14 - slant // 10) if names_under else band - 7
    anchor = ("end" if names_under else "") if slant else "middle"
    for at, name in enumerate(columns):
        turn = f"translate({left + (at + 0.5) * width + slant // 20:g} {baseline}) rotate({-slant})"
        marks.append(shape("text", anchor, name, transform=turn))
    for (row, column), cell in cells.items():
        marks += _square(cell, left + column * width, top + row * height, width, height, roomy)
    whole = left + width * len(columns) + (band - 14 if slant == 45 and not names_under else 0)
    classes = f"heat {'' if roomy else 'fine'} {'wide' if whole > 440 else ''}"
    picture = shape(
        "svg", classes, joined(marks), width=whole, viewBox=f"0 0 {whole} {band + depth}"
    )
    return tag("div", picture, "scroll")


def _square(cell: Cell, x: int, y: int, width: int, height: int, roomy: bool) -> list[Markup]:
    level = _level(cell.shade)
    tip = Markup("<title>{}</title>").format(literal(cell.tip)) if cell.tip else ""
    marks = [shape("rect", f"s{level}", tip, x=x, y=y, width=width - 1, height=height - 1)]
    if text := (f"{cell.sign} {cell.text}".strip() if roomy else cell.sign):
        classes = "middle light" if level >= _DARK else "middle"
        marks.append(shape("text", classes, text, x=x + width / 2 - 0.5, y=y + height / 2 + 3.5))
    return marks


def shade_key(low: str, high: str) -> Markup:
    """Show what the lightest and the darkest shade stand for."""
    steps = (shape("rect", f"s{n + 1}", x=14 * n, width=14, height=12) for n in range(_LEVELS))
    ramp = shape("svg", "", joined(steps), width=14 * _LEVELS, height=12, aria_hidden="true")
    return tag("span", [low, ramp, high])


def _level(shade: float | None) -> int:
    return 0 if shade is None else 1 + min(_LEVELS - 1, int(max(shade, 0) * _LEVELS))
