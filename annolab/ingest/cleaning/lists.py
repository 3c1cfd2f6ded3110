"""Cells that look like several labels, though nothing has said how to split them."""

import re
from collections.abc import Callable, Collection

from annolab.core.answers import Answer
from annolab.core.errors import InputError, UnclearLayout
from annolab.core.text import fold, quoted, tidy
from annolab.ingest.cells import NO_ANSWER

Complain = Callable[[str | None, str, str], InputError]  # from a spelling, a cause and a remedy
_SEPARATORS = ";|,"
_BRACKETED = re.compile(r"\s*\[\s*-?\d+(\s*,\s*-?\d+)*\s*\]\s*")
_HALF_POINT = re.compile(r"\d+,[05]0*")
_OTHERWISE = (
    "If each place in a list is an object of its own, such as a sentence, add --explode COLUMN. "
    "If a whole cell is one category, give --type nominal; if it is a number, --type ordinal."
)
_MIXED = (
    "If the lists have different separators, name the categories in a codebook or with "
    "--categories. If it is one category, give it to --keep."
)


def numbered_ticks(
    cells: Collection[str], complain: Complain, *, is_multi: bool
) -> dict[Answer | None, Answer]:
    """Read a question whose cells are lists of numbers, as `[5, 2]`, if they can only be ticks."""
    lists = {cell: re.findall(r"-?\d+", cell) for cell in cells if _BRACKETED.fullmatch(cell)}
    others = (cell for cell in cells if cell not in lists and fold(cell) not in NO_ANSWER)
    if not lists or not (is_multi or all(cell.strip().isdigit() for cell in others)):
        return {}
    # Repeats mean a code for each place, and lists that are all as long may be ranks or scores.
    repeating = [cell for cell, parts in lists.items() if len(set(parts)) < len(parts)]
    if not is_multi and (repeating or min(map(len, lists.values())) > 1):
        cell = (repeating or list(lists))[0]
        remedy = f"If it lists the categories that apply, give --type multi. {_OTHERWISE}"
        raise UnclearLayout.of(
            complain(cell, f"{quoted([cell])} looks like a list of labels.", remedy)
        )
    return {cell: frozenset(parts) if parts[1:] else parts[0] for cell, parts in lists.items()}


def split_ticks(cell: str, is_category: Callable[[str], bool]) -> list[str]:
    """Split a typed list at whatever separators it has, but keep whole what is a category.

    >>> split_ticks("a, b; c, d", {"a", "b", "c, d"}.__contains__)
    ['a', 'b', 'c, d']
    """
    parts = [cell]
    for separator in ("[;|\n]", "[,+]"):
        split = ([part] if is_category(part) else re.split(separator, part) for part in parts)
        parts = [tidy(piece) for pieces in split for piece in pieces if piece.strip()]
    return parts


def check_unsplit(
    cells: Collection[str], kept: Collection[str], complain: Complain, *, were_split: bool = False
) -> None:
    """Refuse labels such as `a|b` beside `a` and `b`, which would count as a third category."""
    alone = set(map(fold, cells))
    for separator in _SEPARATORS:
        lists = {
            cell: [fold(part) for part in cell.split(separator)]
            for cell in cells
            if separator in cell and fold(cell) not in kept
        }
        orders: dict[frozenset[str], list[str]] = {}
        for cell, parts in lists.items():
            is_reordered = orders.setdefault(frozenset(parts), parts) != parts
            if alone.issuperset(parts) or is_reordered:
                remedy = f'Split such lists with --multi "{separator}". {_OTHERWISE}'
                remedy = _MIXED if were_split else remedy
                raise UnclearLayout.of(
                    complain(cell, f"{quoted([cell])} looks like a list of labels.", remedy)
                )


def decimals(cells: Collection[str], *, on_a_scale: bool) -> set[str]:
    """Find the cells whose comma is a decimal one. `1,2` beside `1` and `2` may be a list."""
    alone = set(map(fold, cells))
    found = {cell for cell in alone if re.fullmatch(r"-?\d+,\d+", cell)}
    if on_a_scale or not all(alone.issuperset(cell.split(",")) for cell in found):
        return found
    return set(filter(_HALF_POINT.fullmatch, found))
