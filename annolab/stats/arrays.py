"""Sparse tables and ragged lists, in arrays whose memory follows the number of labels."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from annolab.core.columns import Floats, Ints, Mask, count_by
from annolab.core.joins import sorting_order

Numbers = NDArray[Any]
_SPARSE = 12  # times as many possible ids as given ones, past which sorting beats a table
CHUNK = 250_000
"""Elements worked on at a time: enough to hide Python's overhead, few enough to stay in cache."""


class ParallelArrays:
    """The base of a dataclass whose fields are arrays, with an entry each along their last axis."""

    __slots__ = ()
    __dataclass_fields__: ClassVar[dict[str, Any]]

    def take(self, entries: Ints | Mask | slice) -> Self:
        """Select entries."""
        return replace(self, **{f.name: getattr(self, f.name)[..., entries] for f in fields(self)})

    @classmethod
    def concat(cls, parts: Sequence[Self]) -> Self:
        """Put the entries of one or more parts end to end."""
        arrays = {f.name: [getattr(part, f.name) for part in parts] for f in fields(cls)}
        return cls(**{name: np.concatenate(same, axis=-1) for name, same in arrays.items()})


def densify(ids: ArrayLike, dtype: DTypeLike = np.intp) -> tuple[Ints, Ints]:
    """Return the distinct ids in ascending order, and each id's position among them.

    >>> densify([40, 7, 40])
    (array([ 7, 40]), array([1, 0, 1]))
    """
    keys = np.asarray(ids)
    if keys.size == 0:
        return keys.astype(np.intp), keys.astype(dtype)
    low = int(keys.min())
    span = int(keys.max()) - low + 1
    if span > _SPARSE * keys.size:
        distinct, places = np.unique(keys, return_inverse=True)
        return distinct.astype(np.intp, copy=False), places.astype(dtype, copy=False)
    if low:
        wide = np.promote_types(keys.dtype, dtype)
        offsets = np.subtract(
            keys, low, out=np.empty(keys.shape, dtype), dtype=wide, casting="unsafe"
        )
    else:
        offsets = keys.astype(dtype, copy=False)
    seen = np.zeros(span, dtype=bool)
    seen[offsets] = True
    distinct = np.flatnonzero(seen)
    if distinct.size == span:
        return distinct + low, offsets
    position = np.empty(span, dtype=dtype)
    position[distinct] = np.arange(distinct.size)
    return distinct + low, position[offsets]


def distinct_rows(columns: Numbers) -> tuple[Ints, Ints]:
    """Return one position for each different row, and each row's place among those.

    Many times quicker than `np.unique` along an axis.

    >>> distinct_rows(np.array([[5, 3, 5], [1, 1, 1]]))
    (array([1, 0]), array([1, 0, 1]))
    """
    order = np.lexsort(columns)
    ordered, first = columns[:, order], np.ones(len(order), dtype=bool)
    first[1:] = (ordered[:, 1:] != ordered[:, :-1]).any(axis=0)
    places = np.empty_like(order)
    places[order] = np.cumsum(first) - 1
    return order[first], places


def sum_by(codes: Ints, values: Numbers, size: int) -> Floats:
    """Sum values by their code, for codes 0 to size − 1."""
    return sum_in_chunks(codes, np.asarray(values).__getitem__, size)


def sum_in_chunks(codes: Ints, values_of: Callable[[slice], Numbers], size: int) -> Floats:
    """Do as `sum_by` does with values that are worked out a slice at a time, and never all held."""
    sums = np.zeros(max(size, int(codes.max()) + 1 if len(codes) else 0))
    for part in slices(len(codes)):
        at, values = codes[part].astype(np.intp, copy=False), values_of(part)
        np.add.at(sums, at, values.astype(np.float64, copy=False))  # quick only with these types
    return sums


def sum_at(codes: Ints, table: Numbers, places: Ints, size: int) -> Floats:
    """Sum `table[places]` by code."""
    return sum_in_chunks(codes, lambda part: table[places[part]], size)


def slices(size: int) -> Iterator[slice]:
    """Cut so many positions into `CHUNK`s."""
    return (slice(start, start + CHUNK) for start in range(0, size, CHUNK))


def keys_of(rows: Ints, columns: Ints, n_columns: int) -> Ints:
    """Number the cells of a table in 64 bits: a product of 32-bit codes would overflow unseen."""
    keys = rows.astype(np.int64)
    keys *= n_columns
    keys += columns
    return keys


def divide(top: ArrayLike, bottom: ArrayLike, otherwise: float = 0.0) -> Floats:
    """Divide elementwise, giving `otherwise` wherever the divisor is not positive."""
    top, bottom = np.asarray(top), np.asarray(bottom)
    quotient = np.full(np.broadcast_shapes(top.shape, bottom.shape), otherwise)
    np.divide(top, bottom, out=quotient, where=bottom > 0)
    return quotient


def inner(left: Numbers, right: Numbers) -> float:
    """The dot product, without BLAS: waking its threads costs more than a long sum."""
    return float(np.einsum("i,i", left, right))


@dataclass(frozen=True, kw_only=True, eq=False)
class Cells:
    """The occupied cells of a table of counts, sorted by row and then column."""

    rows: Ints
    columns: Ints
    counts: Floats
    n_rows: int
    locate: Callable[[], Ints]
    """Find the cell that each tallied entry fell in. Few callers ask, and it is a large array."""

    @cached_property
    def cell_of(self) -> Ints:
        """What `locate` finds, kept."""
        return self.locate()

    def row_sums(self, values: Numbers) -> Floats:
        return sum_by(self.rows, values, self.n_rows)

    def times(self, per_column: Floats) -> Floats:
        """The table as a matrix, times a vector."""
        return sum_in_chunks(
            self.rows, lambda part: per_column[self.columns[part]] * self.counts[part], self.n_rows
        )

    def parts(self) -> Iterator[tuple[slice, "Cells"]]:
        """Yield runs of whole rows, as tables of about a `CHUNK` of cells that cannot `locate`."""
        for low, high in pairwise([0, *self.rows[CHUNK::CHUNK].tolist(), self.n_rows]):
            own = slice(*np.searchsorted(self.rows, [low, high]))
            rows, columns, counts = self.rows[own] - low, self.columns[own], self.counts[own]
            part = replace(self, rows=rows, columns=columns, counts=counts, n_rows=high - low)
            yield slice(low, high), part

    def blocks(self) -> Iterator[Ints]:
        """Yield matrices of cell indices, a line per row, for rows that have equally many cells."""
        for width, starts in self._starts_by_width.items():
            step = max(1, CHUNK // width**2)
            for start in range(0, len(starts), step):
                yield starts[start : start + step, None] + np.arange(width)

    @cached_property
    def _starts_by_width(self) -> dict[int, Ints]:
        widths = np.bincount(self.rows, minlength=self.n_rows)
        starts = starts_of(widths)
        found = np.flatnonzero(np.bincount(widths)).tolist()
        return {width: starts[widths == width] for width in found if width}


def count_cells(rows: Ints, columns: Ints, n_rows: int, n_columns: int) -> Cells:
    """Count each (row, column) combination that occurs."""
    locate: Callable[[], Ints]
    if n_rows * n_columns <= 2 * len(rows):  # full enough to be counted as a whole table
        counts = np.zeros(n_rows * n_columns, np.int32)
        for part in slices(len(rows)):
            np.add.at(counts, keys_of(rows[part], columns[part], n_columns), np.int32(1))
        occupied = counts > 0
        keys = np.flatnonzero(occupied)
        counts = counts[keys]
        locate = partial(_cells_of, rows, columns, n_columns, occupied)
    else:
        keys, cell_of = densify(keys_of(rows, columns, n_columns), np.int32)
        counts, locate = count_by(cell_of, len(keys)), cell_of.view
    cell_rows = keys // max(n_columns, 1)
    keys -= cell_rows * n_columns
    return Cells(
        rows=cell_rows, columns=keys, counts=counts.astype(np.float64), n_rows=n_rows, locate=locate
    )


def _cells_of(rows: Ints, columns: Ints, n_columns: int, occupied: Mask) -> Ints:
    places, found = np.cumsum(occupied, dtype=np.int32), np.empty(len(rows), np.int32)
    for part in slices(len(rows)):
        found[part] = places.take(keys_of(rows[part], columns[part], n_columns))
    found -= 1
    return found


def join_chunks(chunks: Iterable[dict[str, Numbers]], most: int) -> dict[str, Numbers]:
    """Join the arrays of each name along their last axis, which has at most `most` entries in all.

    Unlike `np.concatenate`, this holds one chunk at a time. Room that stays unused costs nothing.
    """
    whole: dict[str, Numbers] = {}
    ends: dict[str, int] = {}
    for chunk in chunks:
        for name, part in chunk.items():
            if name not in whole:
                whole[name], ends[name] = np.empty((*part.shape[:-1], most), part.dtype), 0
            start, ends[name] = ends[name], ends[name] + part.shape[-1]
            whole[name][..., start : ends[name]] = part
    return {name: array[..., : ends[name]] for name, array in whole.items()}


def starts_of(sizes: Ints) -> Ints:
    """Where each list begins."""
    return np.cumsum(sizes) - sizes


def unroll(starts: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """List the positions in some runs, each with the number of its run.

    >>> unroll(np.array([7, 0, 2]), np.array([2, 0, 1]))
    (array([0, 0, 2]), array([7, 8, 2]))
    """
    runs = np.repeat(np.arange(len(sizes)), sizes)
    return runs, (starts - starts_of(sizes))[runs] + np.arange(len(runs))


def positions_by_code(codes: Ints, size: int) -> list[Ints]:
    """For each code from 0 to size − 1, the positions that hold it."""
    return np.split(sorting_order(codes), np.cumsum(count_by(codes, size)))[:-1]


def chunks_by_cost(costs: Ints) -> list[Ints]:
    """Cut positions into consecutive chunks that each cost about a `CHUNK`."""
    cuts = np.flatnonzero(np.diff(starts_of(costs) // CHUNK)) + 1
    return np.split(np.arange(len(costs)), cuts)
