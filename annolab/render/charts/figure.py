"""A chart as a part of a page."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import singledispatch

from markupsafe import Markup

from annolab.render.result import Result
from annolab.render.templates import inline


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


def tag(name: str, content: str | Iterable[str] = "", classes: str = "") -> Markup:
    """Make an HTML element around a chart's text, markup or several pieces of markup."""
    content = inline(content) if isinstance(content, str) else joined(content)
    opening = Markup('{} class="{}"').format(name, classes) if classes.strip() else name
    return Markup("<{}>{}</{}>").format(opening, content, name)


def joined(pieces: Iterable[str]) -> Markup:
    """Put pieces together, escaping those that are plain text."""
    return Markup("").join(pieces)


def across(share: float) -> str:
    """Place something by a share of the width, so that a chart narrows and its text does not."""
    return f"{100 * share:.2f}%"


@singledispatch
def result_charts(result: Result) -> list[list[Figure]]:
    """Return the charts of each headed part of a result's screen. Views register theirs here."""
    return []
