"""A column as integer codes into its distinct values, so that Python sees each value once."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
T = TypeVar("T", bound=Hashable)
U = TypeVar("U", bound=Hashable)
N = TypeVar("N", bound=np.generic)
MISSING = -1
_GLANCE = 4_096  # rows


def recode(codes: Ints, new_codes: Ints | Sequence[int]) -> Ints:
    """Look each code up in `new_codes`; a missing code stays missing."""
    return np.append(np.asarray(new_codes, dtype=np.int32), np.int32(MISSING))[codes]


def is_constant(cells: NDArray[Any]) -> bool:
    """Say whether an array is one value repeated in no memory, as by `Column.constant`."""
    return len(cells) > 1 and cells.strides == (0,)


def rows_in(cells: NDArray[N], rows: Ints | Mask | slice) -> NDArray[N]:
    """Select rows of an array. A constant one stays constant."""
    if isinstance(rows, slice) or not is_constant(cells):
        return cells[rows]
    return np.broadcast_to(cells[0], int(rows.sum()) if rows.dtype == bool else rows.shape)


def count_by(codes: Ints, size: int) -> Ints:
    """Count each code from 0 to size − 1, without the 64-bit copy that `np.bincount` makes."""
    counts = np.zeros(size + 1, np.intp)  # missing codes fall in the last
    np.add.at(counts, codes, 1)
    return counts[:-1]


@dataclass(frozen=True, slots=True)
class Column(Generic[T]):
    """Row `i` holds `values[codes[i]]`, or nothing where its code is `MISSING`.

    >>> Column.of(["b", None, "a", "b"]).map(str.upper).to_list()
    ['B', None, 'A', 'B']
    """

    codes: Ints
    values: list[T]

    @staticmethod
    def of(cells: Iterable[U | None]) -> "Column[U]":
        """Code Python values in order of appearance; `None` is missing."""
        cells = cells if isinstance(cells, list) else list(cells)
        values = [value for value in dict.fromkeys(cells) if value is not None]
        if len(values) == len(cells):
            return Column(np.arange(len(cells), dtype=np.int32), values)
        index: dict[U | None, int] = dict(zip(values, range(len(values)), strict=True))
        index[None] = MISSING
        return Column(np.fromiter(map(index.__getitem__, cells), np.int32, len(cells)), values)

    @staticmethod
    def constant(value: U | None, size: int) -> "Column[U]":
        """Repeat one value without spending memory on the rows."""
        code, values = (MISSING, []) if value is None else (0, [value])
        return Column(np.broadcast_to(np.int32(code), size), values)

    @staticmethod
    def concat(columns: Sequence["Column[U]"]) -> "Column[U]":
        """Stack one or more columns, uniting their values."""
        if len(columns) == 1:
            return columns[0]
        # The columns of a wide table share one list of object ids: unite it once.
        lists = {id(column.values): column.values for column in columns}
        united = Column.of([value for values in lists.values() for value in values])
        ends = np.cumsum([len(values) for values in lists.values()])
        new_codes = dict(zip(lists, np.split(united.codes, ends[:-1]), strict=True))
        codes = [recode(column.codes, new_codes[id(column.values)]) for column in columns]
        return Column(np.concatenate(codes), united.values)

    def __len__(self) -> int:
        return len(self.codes)

    def at(self, row: int | np.integer[Any]) -> T | None:
        """Return one row's value."""
        code = int(self.codes[row])
        return None if code == MISSING else self.values[code]

    def take(self, rows: Ints | Mask | slice) -> "Column[T]":
        """Select rows, keeping every value and so every code."""
        return Column(rows_in(self.codes, rows), self.values)

    def map(self, change: Callable[[T], U | None]) -> "Column[U]":
        """Change each distinct value, merging those that become equal; `None` is missing."""
        changed: list[Any] = list(map(change, self.values))
        if changed == self.values:
            return Column(self.codes, changed)
        merged: Column[U] = Column.of(changed)
        if is_constant(self.codes):
            return Column(
                np.broadcast_to(recode(self.codes[:1], merged.codes), len(self)), merged.values
            )
        return Column(recode(self.codes, merged.codes), merged.values)

    def counts(self) -> Ints:
        """Count the rows that hold each value."""
        return count_by(self.codes, len(self.values))

    def compact(self) -> "Column[T]":
        """Drop the values that no row holds."""
        seen = np.zeros(len(self.values) + 1, bool)
        used = seen[:-1]
        # The first rows usually show all of a few values.
        for codes in (self.codes[:_GLANCE], self.codes[_GLANCE:]):
            seen[codes] = True
            if used.all():
                return self
        old, new = np.flatnonzero(used), np.full(len(seen), MISSING, np.int32)
        new[old] = np.arange(len(old))
        return Column(new[self.codes], list(map(self.values.__getitem__, old.tolist())))

    def to_list(self) -> list[T | None]:
        """Return every row's value."""
        values: list[T | None] = [*self.values, None]
        return list(map(values.__getitem__, self.codes.tolist()))
