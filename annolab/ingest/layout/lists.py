"""Giving each member of a list in a cell a row of its own."""

import ast
import json
import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from annolab.core.columns import Column, Ints
from annolab.ingest.cells import text_column
from annolab.ingest.files.sheet import Sheet
from annolab.ingest.layout.picker import Picker, no_such_column
from annolab.stats.arrays import starts_of, unroll

POSITION = "position"  # the column that numbers a list's members
_KEY = "key"  # the column that names a map's members


def listed(cell: str) -> list[Any] | dict[Any, Any] | None:
    """Read a list, a tuple or a map as JSON or Python writes it, or return `None`."""
    if not cell.lstrip().startswith(("[", "{", "('", '("')):
        return None
    for parse in (json.loads, ast.literal_eval):
        try:
            with warnings.catch_warnings(action="ignore"):
                found = parse(cell.strip())
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        if isinstance(found, tuple):
            return list(found)
        return found if isinstance(found, list | dict) else None
    return None


def runs(sizes: Ints) -> tuple[Ints, Ints]:
    """Repeat each row; return the rows, and each one's place in its run.

    >>> [part.tolist() for part in runs(np.array([2, 0, 1]))]
    [[0, 0, 2], [0, 1, 0]]
    """
    return unroll(np.zeros_like(sizes), sizes)


def exploded(sheet: Sheet, patterns: Sequence[str], separator: str | None) -> Sheet:
    """Unfold lists side by side, and then those that the patterns name inside them."""
    picker = Picker(sheet)
    if not (indexes := picker.named(patterns, "--explode", lenient=True)):
        raise no_such_column(sheet, patterns[0], "--explode")
    members = {i: [_members(cell, separator) for cell in sheet.columns[i].values] for i in indexes}
    lengths = {i: np.array([*map(len, members[i]), 0]) for i in indexes}
    sizes = lengths[indexes[0]][sheet.columns[indexes[0]].codes]
    for i in indexes:
        if (uneven := lengths[i][sheet.columns[i].codes] != sizes).any():
            cause = f"The lists under {picker.titles([indexes[0], i])} differ in length."
            raise sheet.error(int(uneven.argmax()), cause, "Each member needs its partner.")
    rows, places = runs(sizes)
    whole = sheet.take(rows)
    header, columns = list(whole.header), list(whole.columns)
    for i in indexes:
        taken = starts_of(lengths[i])[sheet.columns[i].codes[rows]] + places
        every = [member for cell in members[i] for member in cell]
        found = _columns(every)
        columns[i] = found.pop("", Column.constant(None, len(every))).take(taken)
        for key, column in found.items():
            header.append(f"{sheet.title(i)}.{key}" if key in header else key)
            columns.append(column.take(taken))
    if POSITION not in header:
        header.append(POSITION)
        columns.append(Column(places, list(map(str, range(1, sizes.max(initial=0) + 1)))))
    kept = [i for i, column in enumerate(columns) if column.values or i not in indexes]
    whole = replace(
        whole, header=[header[i] for i in kept], columns=[columns[i].compact() for i in kept]
    )
    inner = [pattern for pattern in patterns if not Picker(sheet).find(pattern)]
    return exploded(whole, inner, separator) if inner else whole


def _members(cell: str, separator: str | None) -> list[Any]:
    found = listed(cell)
    if isinstance(found, dict):
        return [{_KEY: key, **(v if isinstance(v, dict) else {"": v})} for key, v in found.items()]
    if found is not None:
        return found
    return [part.strip() for part in cell.split(separator)] if separator else [cell]


def _columns(members: list[Any]) -> dict[str, Column[str]]:
    """Make a column of each path in some records. Plain values have the empty one."""
    records = [dict(_paths(member, "")) for member in members]
    keys = dict.fromkeys(key for record in records for key in record)
    return {key: text_column([record.get(key) for record in records]) for key in keys}


def _paths(value: Any, path: str) -> list[tuple[str, Any]]:
    if not isinstance(value, dict):
        return [(path, value)]
    inner = ((f"{path}.{key}" if path else str(key), member) for key, member in value.items())
    return [found for key, member in inner for found in _paths(member, key)]
