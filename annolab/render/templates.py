"""Filling the Jinja2 templates, which lie beside the modules that use them."""

import re
from functools import cache
from typing import TYPE_CHECKING

from markupsafe import Markup

from annolab.render import words
from annolab.render.literal import literal

if TYPE_CHECKING:
    from jinja2 import Environment

_ISOLATED = re.compile(f"{words.ISOLATE}(.*?){words.END_ISOLATE}")
# From one right-to-left letter to the last, over numbers and punctuation but not our own marks.
_LETTER = f"[{words.RIGHT_TO_LEFT}]"
_BETWEEN = rf"(?:(?!{_LETTER})(?:[^\w\n·→]|[\d_]))"
_RUN = re.compile(
    rf"({_LETTER}(?:{_BETWEEN}*{_LETTER})*(?:[ ,]+[0-9]+(?![.,]?[0-9%]))?(?:[.!?]+$)?)"
)


def inline(text: str) -> Markup:
    """Escape a line, keeping right-to-left text in order and the figures near it in place.

    >>> str(inline("<b> & כן (45%)"))
    '&lt;b&gt; &amp; <bdi>כן</bdi> (45%)'
    """
    if isinstance(text, Markup):
        return text
    pieces: list[str] = []
    for at, part in enumerate(_ISOLATED.split(text)):
        # Each split leaves what it matched at the odd places.
        pieces += [literal(part)] if at % 2 else _RUN.split(literal(part))
    return Markup("").join(
        Markup("<bdi>{}</bdi>").format(piece) if at % 2 else piece
        for at, piece in enumerate(pieces)
    )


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
