"""Turning text into HTML. Templates here are `Markup`, whose `format` escapes what it is given."""

import re
from collections.abc import Iterable

from markupsafe import Markup, escape

from annolab.render.literal import literal

_LETTERS = (
    "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc][\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u200c]*"
)
_RIGHT_TO_LEFT = re.compile(f"{_LETTERS}(?:[ _-]+{_LETTERS})*(?: [0-9]+(?![.,]?[0-9%]))?")


def inline(text: str) -> Markup:
    """Escape a line, keeping right-to-left names from pulling the figures near them around.

    >>> str(inline("<b> & כן (45%)"))
    '&lt;b&gt; &amp; <bdi>כן</bdi> (45%)'
    """
    return Markup(_RIGHT_TO_LEFT.sub(r"<bdi>\g<0></bdi>", str(escape(literal(text)))))


def tag(name: str, content: str | Iterable[str] = "", classes: str = "") -> Markup:
    """Wrap text, markup or several pieces of markup in an element."""
    if not isinstance(content, Markup):
        content = inline(content) if isinstance(content, str) else joined(content)
    opening = Markup('{} class="{}"').format(name, classes) if classes.strip() else name
    return Markup("<{}>{}</{}>").format(opening, content, name)


def joined(pieces: Iterable[str]) -> Markup:
    """Put pieces together, escaping those that are plain text."""
    return Markup("").join(pieces)


def passage(text: str) -> Markup:
    """Show running text in its own direction."""
    return Markup('<p class="passage" dir="auto">{}</p>').format(text)
