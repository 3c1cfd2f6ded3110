"""Numbered stand-ins for the names in a ruling, so that it can be edited while they are hidden."""

import re
from itertools import count

from annolab.core.mentions import Mentions

_BLOTS = re.compile(r"█+(?:\s+█+)*")
_PLACEHOLDER = re.compile(r"\[name \d+\]")


def _placed(text: str, mentions: Mentions) -> list[tuple[str, slice]]:
    unused = (one for number in count(1) if (one := f"[name {number}]") not in text)
    places = (slice(*blot.span()) for blot in _BLOTS.finditer(mentions.replace(text, None)))
    return list(zip(unused, places, strict=False))


def with_placeholders(text: str, mentions: Mentions) -> str:
    """Number each mention.

    >>> with_placeholders("Ann Lee was right, not Bo", Mentions.of(["Ann Lee", "Bo"]))
    '[name 1] was right, not [name 2]'
    """
    for placeholder, place in reversed(_placed(text, mentions)):
        text = text[: place.start] + placeholder + text[place.stop :]
    return text


def with_names(edited: str, original: str, mentions: Mentions) -> str:
    """Put back the names for which the `original` was shown with placeholders.

    >>> with_names("[name 2] was right", "Ann was right, not Bo", Mentions.of(["Ann", "Bo"]))
    'Bo was right'
    """
    names = {placeholder: original[place] for placeholder, place in _placed(original, mentions)}
    return _PLACEHOLDER.sub(lambda found: names.get(found[0], found[0]), edited)
