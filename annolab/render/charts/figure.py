"""A chart as a part of a page."""

from dataclasses import dataclass
from functools import singledispatch

from markupsafe import Markup

from annolab.render.html_text import joined
from annolab.render.result import Result


@dataclass(frozen=True, slots=True)
class Figure:
    """A drawing, and the sentence that says how to read it."""

    drawing: Markup
    caption: str = ""


def shape(name: str, classes: str, content: str = "", **places: float | str) -> Markup:
    """Make an SVG element. An underscore in an attribute's name stands for a hyphen."""
    attributes = joined(
        Markup(' {}="{}"').format(key.replace("_", "-"), at if isinstance(at, str) else f"{at:.5g}")
        for key, at in places.items()
    )
    return Markup('<{0} class="{1}"{2}>{3}</{0}>').format(name, classes, attributes, content)


def across(share: float) -> str:
    """Place something by a share of the width, so that a chart narrows and its text does not."""
    return f"{100 * share:.2f}%"


@singledispatch
def result_charts(result: Result) -> list[list[Figure]]:
    """Return the charts of each headed part of a result's screen. Views register theirs here."""
    return []
