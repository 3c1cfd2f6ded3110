"""The MASI distance between sets of categories (Passonneau, 2006), with no matrix of all pairs.

The distance depends only on the sizes of two sets and of their intersection. Any function of the
intersection's size is a sum of one term for each subset that the two share, so a set's distance
to thousands of others comes from totals by subset, in time that follows the number of sets.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import comb

import numpy as np

from annolab.core.columns import Floats, Ints, Mask
from annolab.stats.arrays import CHUNK, Cells, Numbers, densify, starts_of, sum_by, unroll
from annolab.stats.weights import Distance

_MOST_TICKS = 8  # a larger set has too many subsets, and is compared with the others one by one
_FEW_SETS = 100  # so few are quicker to compare one by one


def masi(first: Numbers, second: Numbers, shared: Numbers) -> Floats:
    """The distance between sets of these sizes that have `shared` members in common.

    >>> masi(np.array([0, 1, 2, 1]), np.array([0, 2, 2, 1]), np.array([0, 1, 1, 0])) * 9
    array([0., 6., 8., 9.])
    """
    thirds = 1.0 + (shared == first) + (shared == second)
    union = first + second - shared
    return np.where(union == 0, 0.0, 1 - shared * thirds / (3 * np.maximum(union, 1)))


@dataclass(frozen=True, kw_only=True, eq=False)
class _Subsets:
    """Every subset of every small set, set by set. Equal subsets have equal ids."""

    counts: Ints
    starts: Ints
    ids: Ints
    size_of: Ints  # by id


class TickSets:
    """Distinct sets of category codes."""

    def __init__(self, sets: Sequence[Collection[int]], n_categories: int) -> None:
        self.n_categories = n_categories
        self.sizes = np.fromiter(map(len, sets), np.intp, len(sets))
        self.starts = starts_of(self.sizes)
        self.members = np.array([code for ticks in sets for code in sorted(ticks)], dtype=np.intp)
        self._bits = np.zeros((n_categories // 64 + 1, len(sets)), dtype=np.uint64)
        owners = np.repeat(np.arange(len(sets)), self.sizes)
        np.bitwise_or.at(self._bits, (self.members // 64, owners), _bit(self.members))

    def ticks(self, sets: Ints) -> tuple[Ints, Ints]:
        """List the sets' members: each one's position in `sets`, and its category."""
        positions, at = unroll(self.starts[sets], self.sizes[sets])
        return positions, self.members[at]

    def holds(self, sets: Ints, categories: Ints) -> Mask:
        """Whether each set has the category beside it."""
        return np.asarray(self._bits[categories // 64, sets] & _bit(categories) != 0)

    def distances(self, first: Ints, second: Ints) -> Floats:
        """The distance of each pair of sets."""
        shared = np.zeros(np.broadcast_shapes(first.shape, second.shape), dtype=np.intp)
        for word in self._bits:
            shared += np.bitwise_count(word[first] & word[second])
        return masi(self.sizes[first], self.sizes[second], shared)

    @cached_property
    def subsets(self) -> _Subsets:
        """Grow the subsets a member at a time, each from the members after its last."""
        owners = np.flatnonzero(self.sizes <= _MOST_TICKS)
        following, ids, size_of = self.starts[owners], np.zeros(len(owners), dtype=np.intp), [0]
        levels = [(owners, ids)]
        for size in range(1, _MOST_TICKS + 1):
            parents, at = unroll(following, (self.starts + self.sizes)[owners] - following)
            distinct, ids = densify(ids[parents] * self.n_categories + self.members[at])
            owners, following = owners[parents], at + 1
            levels.append((owners, ids + len(size_of)))
            size_of += [size] * len(distinct)
        owners, ids = map(np.concatenate, zip(*levels, strict=True))
        counts = np.bincount(owners, minlength=len(self.sizes))
        return _Subsets(
            counts=counts,
            starts=starts_of(counts),
            ids=ids[np.argsort(owners, kind="stable")],
            size_of=np.array(size_of),
        )


def _bit(categories: Ints) -> Numbers:
    return np.uint64(1) << (categories % 64).astype(np.uint64)


@dataclass(frozen=True, eq=False, kw_only=True)
class MasiDistance(Distance):
    """MASI, to some power, with a code for each of `sets`."""

    sets: TickSets
    power: int = 1

    def between(self, first: Ints, second: Ints) -> Floats:
        return self.sets.distances(first, second) ** self.power

    def times(self, mass: Floats) -> Floats:
        return self._among(np.arange(self.size), mass)

    def within(self, cells: Cells, mass: Floats) -> Floats:
        sums = np.empty_like(mass)
        for block in cells.blocks():
            codes = cells.columns[block]
            if block.shape[1] <= _FEW_SETS:
                distances = self.between(codes[:, :, None], codes[:, None, :])
                sums[block] = np.einsum("ikl,il->ik", distances, mass[block])
            else:
                sums[block] = list(map(self._among, codes, mass[block]))
        return sums

    @cached_property
    def squared(self) -> Distance:
        return MasiDistance(self.size, sets=self.sets, power=2)

    @cached_property
    def cubed(self) -> Distance:
        return MasiDistance(self.size, sets=self.sets, power=3)

    @cached_property
    def mean(self) -> float:
        return float(self.times(np.ones(self.size)).sum()) / max(self.size, 1) ** 2

    def weights(self) -> Floats:
        codes = np.arange(self.size)
        return 1 - self.between(codes[:, None], codes)

    def _among(self, codes: Ints, mass: Floats) -> Floats:
        """Each of these sets' summed distance to the mass on them all."""
        small = (self.sets.sizes[codes] <= _MOST_TICKS) & (len(codes) > _FEW_SETS)
        sums = np.zeros(len(codes))
        if small.any():
            sums[small] = self._by_subset(codes[small], mass[small])
        rest, step = np.flatnonzero(~small), max(1, CHUNK // max(len(codes), 1))
        for start in range(0, len(rest), step):
            some = rest[start : start + step]
            distances = self.between(codes[some, None], codes)
            sums[some] += np.einsum("kl,l->k", distances, mass)
            sums += np.einsum("kl,k->l", distances, mass[some]) * small
        return sums

    def _by_subset(self, codes: Ints, mass: Floats) -> Floats:
        subsets = self.sets.subsets
        owners, at = unroll(subsets.starts[codes], subsets.counts[codes])
        distinct, ids = densify(subsets.ids[at])
        sizes = self.sets.sizes[codes][owners]
        width = int(sizes.max()) + 1
        places = ids * width + sizes
        # The mass on the sets of each size that contain each subset.
        totals = sum_by(places, mass[owners], len(distinct) * width).reshape(-1, width)
        ends = np.searchsorted(subsets.size_of[distinct], np.arange(width), "right")
        for terms, level in zip(self._terms, np.split(totals, ends[:-1]), strict=False):
            level[:] = np.einsum("sb,ab->sa", level, terms[:width, :width])
        return sum_by(owners, totals.ravel()[places], len(codes))

    @cached_property
    def _terms(self) -> Floats:
        """By binomial inversion, what a shared subset of size t adds for sets of sizes a and b."""
        sizes = range(_MOST_TICKS + 1)
        shared, first, second = np.meshgrid(sizes, sizes, sizes, indexing="ij")
        inverse = [[comb(t, i) * (-1) ** abs(t - i) for i in sizes] for t in sizes]
        return np.asarray(np.tensordot(inverse, masi(first, second, shared) ** self.power, 1))
