"""Filling the Jinja2 templates, which lie beside the modules that use them."""

import re
from functools import cache
from typing import TYPE_CHECKING

from markupsafe import Markup, escape

from annolab.render import words
from annolab.render.literal import literal

if TYPE_CHECKING:
    from jinja2 import Environment

_LETTERS = (
    "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc][\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u200c]*"
)
_RIGHT_TO_LEFT = re.compile(f"{_LETTERS}(?:[ _-]+{_LETTERS})*(?: [0-9]+(?![.,]?[0-9%]))?")


def inline(text: str) -> Markup:
    """Escape a line, keeping right-to-left names from pulling the figures near them around.

    >>> str(inline("<b> & כן (45%)"))
    '&lt;b&gt; &amp; <bdi>כן</bdi> (45%)'
    """
    if isinstance(text, Markup):
        return text
    return Markup(_RIGHT_TO_LEFT.sub(r"<bdi>\g<0></bdi>", str(escape(literal(text)))))


FILTERS = {
    "inline": inline,
    "literal": literal,
    "cut": words.cut,
    "figure": words.figure,
    "counted": words.count,
}


def fill(name: str, **context: object) -> Markup:
    """Render a template, which is named by its path in the package. Plain text is escaped."""
    return Markup(environment().get_template(name).render(context))


@cache
def environment() -> "Environment":
    """Load Jinja2, which only pages need."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    found = Environment(
        loader=PackageLoader("annolab", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    found.filters.update(FILTERS)
    found.tests["instance"] = isinstance
    return found
