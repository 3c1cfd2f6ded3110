"""Grouping rows by their integer codes."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from annolab.core.columns import MISSING, Column, Ints, Mask, T, is_constant
from annolab.core.joins import combine


def row_keys(*codes: Ints) -> Ints:
    """Give rows the same number where all their codes are the same."""
    varying = [part for part in codes if not is_constant(part)]
    return combine(varying or codes[:1])


def groups(*codes: Ints) -> tuple[Ints, Ints]:
    """Number the distinct rows as they first appear; return each row's number, and each first row.

    >>> [part.tolist() for part in groups(np.array([5, 2, 5, 5]), np.array([0, 0, 0, -1]))]
    [[0, 1, 0, 2], [0, 1, 3]]
    """
    keys = row_keys(*codes)
    rows = len(keys)
    if keys.max(initial=0) > 4 * rows:
        keys = np.unique(keys, return_inverse=True)[1]
    first = np.full(keys.max(initial=0) + 1, rows, np.int32)
    np.minimum.at(first, keys, np.arange(rows, dtype=np.int32))
    firsts = np.sort(first[first < rows]).astype(np.int64)
    numbers = np.empty(len(first), np.int32)
    numbers[keys[firsts]] = np.arange(len(firsts))
    return numbers[keys], firsts


def per_group(owners: Ints, size: int, codes: Ints) -> tuple[Ints, Mask]:
    """Return the lowest code that each of `size` groups holds, and the rows that hold another."""
    filled = (codes != MISSING) & (owners != MISSING)
    none = np.iinfo(np.int32).max
    lowest = np.full(size + 1, none, np.int32)
    np.minimum.at(lowest, owners[filled], codes[filled].astype(np.int32, copy=False))
    differing = filled & (lowest[owners] != codes)
    return np.where(lowest == none, MISSING, lowest)[:size], differing


def depends_on(column: Column[T], leader: Column[str]) -> bool:
    """Say whether a column holds one value for each value of another."""
    return not per_group(leader.codes, len(leader.values), column.codes)[1].any()


def rows_where(column: Column[T], test: Callable[[T], object]) -> Mask:
    """Test each distinct value once; a missing one fails."""
    passed = [bool(test(value)) for value in column.values]
    return np.array([*passed, False])[column.codes] if any(passed) else np.zeros(len(column), bool)


def first_row(column: Column[T], value: T) -> int:
    """Find where a value first occurs."""
    return int(np.argmax(column.codes == column.values.index(value)))


def filled_from(column: Column[T], other: Column[T]) -> Column[T]:
    """Take from `other` where `column` is missing."""
    missing = column.codes == MISSING
    if not missing.any() or not other.values:
        return column
    if missing.all():
        return other
    both = Column.concat([column, other])
    return both.take(np.arange(len(column)) + missing * len(column)).compact()


def without(column: Column[T], rows: Mask) -> Column[T]:
    """Make some rows missing."""
    return Column(np.where(rows, MISSING, column.codes), column.values)


def combined(columns: Sequence[Column[Any]], join: Callable[..., T | None]) -> Column[T]:
    """Make one column of several, calling `join` once for each distinct row of values."""
    numbers, firsts = groups(*(column.codes for column in columns))
    cells = (column.take(firsts).to_list() for column in columns)
    return Column.of(list(map(join, *cells))).take(numbers)
