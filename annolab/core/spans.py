"""Whether spans fit the texts that they mark."""

import re
from collections.abc import Iterable
from sys import maxsize

import numpy as np

from annolab.core.answers import Answer, Span
from annolab.core.columns import Column, Ints
from annolab.core.erasure import is_placeholder

_ADDRESS = re.compile(r"([a-z][a-z0-9+]*://|/data/)\S+")
OFFSETS = "Offsets count characters from 0, an emoji as one, and the end is exclusive."


def reaches(answers: Column[Answer]) -> Ints:
    """Give each row the end of its last span, or 0."""
    ends = [max([s.end for s in a]) if a and isinstance(a, tuple) else 0 for a in answers.values]
    return np.array([*ends, 0], dtype=np.int64)[answers.codes]


def room_in(text: str | None, fields: Iterable[str] = ()) -> int:
    """Return the highest offset that can be right. A tool may have shown one of the `fields`."""
    if not text or is_placeholder(text) or _ADDRESS.fullmatch(text):  # the text is elsewhere
        return maxsize
    return max([len(text), *map(len, fields)])


def overrun(answer: Answer | None, name: str, room: int) -> str:
    """Say which of an answer's spans lies outside its text."""
    span = max((s for s in answer or () if isinstance(s, Span)), key=lambda s: s.end)
    return (
        f'The span {span.start} to {span.end} is outside the text of "{name[:80]}", '
        f"which has {room:,} characters."
    )


def shifted(answer: Answer | None, text: str | None, other: str | None) -> bool:
    """Say whether an answer's spans cover different words in two copies of a text."""
    if not (text and other and isinstance(answer, tuple)) or text == other:
        return False
    words = ([copy[s.start : s.end].split() for s in answer] for copy in (text, other))
    return next(words) != next(words)
