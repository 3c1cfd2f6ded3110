"""Matching headers, sheets and file names against what an option says."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache, partial
from math import prod

from annolab.core.errors import UsageError
from annolab.core.options import values
from annolab.core.text import fold, suggest

SLOTS = ("round", "reviewer", "question", "object")
OBJECT_SLOT = "{object}"
_NUMBERED = re.compile(r"(?:column ?)?([1-9][0-9]{0,5})", re.IGNORECASE)
_SLOT = re.compile(r"\{(\w*)\}")
_SPACING = re.compile(r"[\s_.\-\u200b\ufeff]+")


@lru_cache(maxsize=8192)
def header_key(header: str) -> str:
    """Return the key that `Item ID`, `item_id` and `itemId` share."""
    return _SPACING.sub("", fold(header))


def has_slots(pattern: str) -> bool:
    """Say whether a pattern holds something like `{reviewer}`."""
    return bool(_SLOT.search(pattern))


def exactly(pattern: str, names: Sequence[str], *, numbered: bool = False) -> list[int]:
    """Find the names that a pattern gives in full or lists, preferring the closest match.

    A name may be cut short as messages cut it and, if `numbered`, be given by its position.

    >>> [exactly(p, ["id", "", "How clear?"], numbered=True) for p in ("column 2", "1,How…")]
    [[1], [0, 2]]
    """
    for key in (str.strip, fold, header_key):
        wanted = key(pattern)
        if found := [i for i, name in enumerate(names) if name and key(name) == wanted]:
            return found
    start = fold(pattern.removesuffix("…")) if pattern.endswith("…") else None
    if start and (found := [i for i, name in enumerate(names) if fold(name).startswith(start)]):
        return found
    if numbered and (match := _NUMBERED.fullmatch(pattern.strip())):
        at = int(match[1]) - 1
        return exactly(f"column {at + 1}", names) or ([at] if at < len(names) else [])
    parts = values.names(pattern) if "," in pattern else ()
    listed = [exactly(part, names, numbered=numbered) for part in parts if part != pattern]
    return [i for found in listed for i in found] if all(listed) else []


def matching(pattern: str, names: Sequence[str], *, numbered: bool = False) -> list[int]:
    """Find the names that a name, a glob or a range stands for.

    >>> [matching(p, ["id", "Rater 1", "Rater 2", "note"]) for p in ("rater_*", "id..rater1")]
    [[1, 2], [0, 1]]
    """
    find = partial(exactly, names=names, numbered=numbered)
    if found := find(pattern):
        return found
    first, dots, last = pattern.partition("..")
    if dots and (starts := find(first)) and (ends := find(last)):
        low, high = sorted((starts[0], ends[-1]))
        return list(range(low, high + 1))
    for key in (fold, header_key):
        if found := [i for i, n in enumerate(names) if n and fnmatchcase(key(n), key(pattern))]:
            return found
    return []


def fill_slots(pattern: str, names: Sequence[str], option: str) -> list[dict[str, str] | None]:
    """Read `{slots}` out of each name that fits.

    Where a name could be cut in two places, the cut that gives the tidier grid is taken.

    >>> names = ["tone_ana", "tone_ben", "word_choice_ana", "word_choice_ben"]
    >>> fill_slots("{question}_{reviewer}", names, "--wide")[2]
    {'question': 'word_choice', 'reviewer': 'ana'}
    """
    slots = _SLOT.findall(pattern)
    for slot in slots:
        if slot not in SLOTS:
            raise UsageError(f"{option} cannot hold {{{slot}}}.", suggest(slot, SLOTS))
    if not slots or len(set(slots)) < len(slots):
        raise UsageError(f"{option} needs a slot such as {{reviewer}}, and each only once.")

    def cut(anything: str) -> list[dict[str, str] | None]:
        pieces = enumerate(_SLOT.split(pattern))
        regex = "".join(f"(?P<{p}>{anything})" if i % 2 else _literal(p) for i, p in pieces)
        matches = (re.fullmatch(regex, n.strip()[:300], re.IGNORECASE | re.DOTALL) for n in names)
        return [match.groupdict() if match else None for match in matches]

    def grid(found: list[dict[str, str] | None]) -> tuple[int, int]:
        sides = [len({fold(parts[slot]) for parts in found if parts}) for slot in slots]
        return prod(sides), sum(sides)

    return min(cut(".+?"), cut(".+"), key=grid)


def _literal(piece: str) -> str:
    special = {"*": ".*", "?": ".", "_": "[ _]", " ": "[ _]"}
    return "".join(special.get(character) or re.escape(character) for character in piece)
