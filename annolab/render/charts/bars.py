"""Shares as a table of bars, which needs no colours to tell categories apart."""

from collections.abc import Sequence

from markupsafe import Markup

from annolab.render import words
from annolab.render.charts.figure import across, shape, tag

_SHORT_NAME = 18


def bar_table(
    headers: Sequence[str],
    rows: Sequence[tuple[str, Sequence[float | None]]],
    *,
    places: int = 0,
    total: bool = False,
) -> Markup:
    """Give each named row a bar a column, on one scale. With `total`, the last row stands apart."""
    longest = max((share or 0 for _, shares in rows for share in shares), default=0) or 1

    def cell(share: float | None) -> Markup:
        if share is None:
            return tag("td", "–")
        bar = shape("rect", "fill", width=across(share / longest), height=8, rx=1.5)
        picture = shape("svg", "", bar, width="100%", height=8, aria_hidden="true")
        return tag("td", tag("div", [tag("span", words.percent(share, places)), picture]))

    lines = [
        tag("tr", [tag("td", words.cut(name, 60)), *map(cell, shares)], "total" if is_total else "")
        for at, (name, shares) in enumerate(rows, 1)
        for is_total in [total and at == len(rows)]
    ]
    head = tag(
        "thead", tag("tr", [tag("th", tag("div", words.cut(header, 40))) for header in headers])
    )
    long = any(len(name) > _SHORT_NAME for name, _ in rows)
    classes = "bars" + (" many" if len(headers) > 5 else "") + (" long" if long else "")
    classes += f" stacked c{len(headers)}"
    table = tag("table", [head, tag("tbody", lines)], classes)
    return Markup(
        '<div class="scroll" tabindex="0" role="group" aria-label="Bars">{}</div>'
    ).format(table)
