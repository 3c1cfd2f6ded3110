"""Matching rows by several integer columns at once."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from annolab.core.columns import MISSING, Ints, Mask, N

_SMALL = 2**31
_AT_A_TIME = 1 << 20


def combine(columns: Iterable[Ints]) -> Ints:
    """Return one integer a row, of 32 bits or 64, equal for equal rows and ordered as they are."""
    keys: Ints | None = None
    for column in columns:
        if not len(column):
            return np.empty(0, np.int64)
        low, high = int(column.min()), int(column.max())
        if high - low >= _SMALL:
            column = np.unique(column, return_inverse=True)[1]
            low, high = 0, int(column.max())
        span = high - low + 1
        if keys is None:
            keys, size = np.zeros(len(column), np.int32), 1
        if size * span >= _SMALL**2:
            keys = np.unique(keys, return_inverse=True)[1]
            size = int(keys.max()) + 1
        if size * span >= _SMALL:
            keys = keys.astype(np.int64, copy=False)
        if size > 1:
            keys *= span
        keys += np.subtract(column, low, dtype=np.result_type(column, np.int32)) if low else column
        size *= span
    assert keys is not None
    return keys


def sorting_order(keys: Ints) -> Ints:
    """Do as a stable `np.argsort` does, in 32 bits.

    NumPy sorts shuffled numbers several times faster than rows by them, so each carries its row.

    >>> sorting_order(np.array([5, 2, 5, 2])).tolist()
    [1, 3, 0, 2]
    """
    rows = np.arange(len(keys), dtype=np.int32)
    if (keys[1:] < keys[:-1]).any():
        keys = combine([keys, rows])
        keys.sort()
        np.remainder(keys, len(rows), out=rows, casting="unsafe")
    return rows


def repeats(keys: Ints) -> Ints:
    """List those of `combine`'s keys that occur more than once."""
    ordered = np.sort(keys)
    return np.extract(ordered[1:] == ordered[:-1], ordered[1:])


def find_rows(wanted: Sequence[Ints], among: Sequence[Ints], where: Mask | None = None) -> Ints:
    """For each row wanted, find the last equal row of those `where` allows, or `MISSING`.

    >>> a = np.array
    >>> find_rows([a([1, 2, 3])], [a([3, 1, 3])]).tolist()
    [1, -1, 2]
    """
    if where is not None:
        rows = np.flatnonzero(where).astype(np.int32)
        return pick(rows, find_rows(wanted, [column[rows] for column in among]))
    size = len(wanted[0])
    found = np.full(size, MISSING, np.int32)
    if not size or not len(among[0]):
        return found
    keys = combine(np.concatenate(pair) for pair in zip(wanted, among, strict=True))
    sought, stored = keys[:size], keys[size:]
    order = sorting_order(stored)
    stored[:] = stored[order]
    for start in range(0, size, _AT_A_TIME):
        part = slice(start, start + _AT_A_TIME)
        places = np.searchsorted(stored, sought[part], side="right") - 1
        found[part] = np.where(stored[places] == sought[part], order[places], MISSING)
    return found


def pick(values: Ints, rows: Ints, default: int = MISSING) -> Ints:
    """Look rows up in `values`, with a default for those that are `MISSING`."""
    return np.append(values, values.dtype.type(default))[rows]


def kept(keep: Mask, *columns: Ints) -> Sequence[Ints]:
    """Keep some rows of parallel columns, with no copy if that is all of them."""
    return columns if keep.all() else [column[keep] for column in columns]


def selected(keep: Mask) -> Mask | slice:
    """Return a mask or, if it marks every row, a slice, which selects without copying."""
    return slice(None) if keep.all() else keep


def joined(arrays: Sequence[NDArray[N]]) -> NDArray[N]:
    """Put arrays end to end, with no copy if there is one."""
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def distinct(ids: Ints) -> Ints:
    """Return the distinct values of small, non-negative ids in order, without sorting."""
    seen = np.zeros(int(ids.max(initial=0)) + 1, bool)
    seen[ids] = True
    return np.flatnonzero(seen)


def runs_of(ids: Ints) -> tuple[Ints, Ints]:
    """Return the first and the last of each run of consecutive ids, given in any order.

    >>> [ends.tolist() for ends in runs_of(np.array([7, 1, 2, 3, 2]))]
    [[1, 7], [3, 7]]
    """
    ids = distinct(ids)
    begins = np.diff(ids, prepend=-2) > 1
    return ids[begins], ids[np.roll(begins, -1)]


def within_runs(ids: Ints, first: Ints, last: Ints) -> Mask:
    """Mark the ids that lie in one of some runs, which may overlap."""
    begun = np.searchsorted(np.sort(first), ids, side="right")
    inside: Mask = begun > np.searchsorted(np.sort(last), ids)
    return inside
