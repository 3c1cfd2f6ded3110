"""Matching the marks of two answers one to one."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annolab.core.columns import Floats, Ints, Mask
from annolab.core.errors import InputError
from annolab.stats.arrays import (
    Numbers,
    ParallelArrays,
    chunks_by_cost,
    densify,
    positions_by_code,
    starts_of,
    sum_by,
    unroll,
)

SLACK = 1e-9  # an overlap that is on its threshold may fall short of it in floating point
MAX_EDGES = 20_000_000  # between two answers; these take a few gigabytes


@dataclass(frozen=True, kw_only=True, eq=False)
class Edges(ParallelArrays):
    """Marks that might match. `left` and `right` number the marks of each pair of answers apart."""

    pairs: Ints
    left: Ints
    right: Ints
    ours: Ints  # the same two marks, as rows of their `MarkSets`
    theirs: Ints


@dataclass(frozen=True, kw_only=True, eq=False)
class Matches(ParallelArrays):
    """Matched marks, each under the position of its pair of answers."""

    strict: Ints  # identical spans, or tight regions
    strict_categories: Ints
    loose: Ints  # as many as can be of one category that overlap enough
    loose_categories: Ints
    loose_overlaps: Floats
    crossed: Ints  # of the marks left over, those that match under different categories
    crossed_first: Ints
    crossed_second: Ints


class MarkSets(ABC):
    """Answers. Each has `sizes` marks, distinct, not empty, and in order of their start."""

    counts_missed = True  # else only the marks that have a partner are measured
    threshold = 0.0  # the least overlap of a match

    def __init__(self, sizes: Ints, extents: Numbers, categories: Ints, n_categories: int) -> None:
        """`extents` has a row for each mark, answer after answer: its start and end on one axis."""
        self.sizes, self.firsts, self.extents = sizes, starts_of(sizes), extents
        self.categories, self.n_categories = categories, n_categories
        # To find candidates only the order of the ends matters, and ranks cannot overflow a key.
        offsets, ranks = np.unique(extents.ravel(), return_inverse=True)
        self.starts, self.ends, self.stride = ranks[0::2], ranks[1::2], len(offsets)
        self.owners = np.repeat(np.arange(len(sizes)), sizes)
        self.keys = self.owners * self.stride + self.starts

    @abstractmethod
    def overlaps(self, ours: Ints, theirs: Ints) -> Floats:
        """Return intersection over union. Below `threshold` it may be given as 0."""

    @abstractmethod
    def strict(self, edges: Edges, overlaps: Floats, alike: Mask) -> Ints:
        """Choose the edges that match by the stricter rule. Those `alike` share a category."""

    def choose(self, edges: Edges, overlaps: Floats, allowed: Mask) -> Ints:
        """Choose the most allowed edges that use no mark twice, and then the most overlap."""
        chosen, contested = uncontested(edges, allowed)
        if len(contested):
            best = _assigned(edges.left[contested], edges.right[contested], overlaps[contested])
            chosen = np.concatenate([chosen, contested[best]])
        return chosen

    def partners(self, edges: Edges, overlaps: Floats, alike: Mask) -> tuple[Ints, Ints, Ints]:
        """Choose the strict, the loose and the crossed matches."""
        loose = self.choose(edges, overlaps, alike)
        free = ~np.isin(edges.left, edges.left[loose]) & ~np.isin(edges.right, edges.right[loose])
        return self.strict(edges, overlaps, alike), loose, self.choose(edges, overlaps, free)

    def marks(self, answers: Ints) -> tuple[Ints, Ints]:
        """List the answers' marks: each one's position in `answers`, and its category."""
        positions, marks = unroll(self.firsts[answers], self.sizes[answers])
        return positions, self.categories[marks]

    @cached_property
    def order(self) -> Floats:
        """Put answers in an order that depends on their marks alone, by which ties are broken."""
        scores = self.extents @ [np.pi, np.e] + self.categories
        return sum_by(self.owners, scores, len(self.sizes))

    def edges(self, first: Ints, second: Ints) -> Iterator[tuple[Edges, Floats]]:
        """Yield the marks that overlap enough, and by how much, for a few pairs at a time."""
        for some in chunks_by_cost((self.sizes[first] + 1) * (self.sizes[second] + 1)):
            edges = _candidates(_Side(self, first[some]), _Side(self, second[some]), some)
            overlaps = self.overlaps(edges.ours, edges.theirs)
            enough = (overlaps > 0) & (overlaps >= self.threshold - SLACK)
            if not enough.all():
                edges, overlaps = edges.take(enough), overlaps[enough]
            yield edges, overlaps

    def match(self, first: Ints, second: Ints) -> Matches:
        """Match the marks of each answer in `first` with those of the one beside it in `second`."""
        turned = self.order[first] > self.order[second]
        ordered = np.where(turned, second, first), np.where(turned, first, second)
        return Matches.concat([self._matches(*found) for found in self.edges(*ordered)])

    def _matches(self, edges: Edges, overlaps: Floats) -> Matches:
        ours, theirs = self.categories[edges.ours], self.categories[edges.theirs]
        strict, loose, crossed = self.partners(edges, overlaps, ours == theirs)
        return Matches(
            strict=edges.pairs[strict],
            strict_categories=ours[strict],
            loose=edges.pairs[loose],
            loose_categories=ours[loose],
            loose_overlaps=overlaps[loose],
            crossed=edges.pairs[crossed],
            crossed_first=ours[crossed],
            crossed_second=theirs[crossed],
        )


class _Side:
    """The marks of one answer from each pair."""

    def __init__(self, sets: MarkSets, answers: Ints) -> None:
        self.sets, self.answers = sets, answers
        self.pairs, self.marks = unroll(sets.firsts[answers], sets.sizes[answers])
        self.shift = starts_of(sets.sizes[answers]) - sets.firsts[answers]

    def holding_starts_of(self, other: "_Side", skip: int) -> tuple[Ints, Ints]:
        """Pair each mark with the other side's that start in it, from its start plus `skip`."""
        sets = self.sets
        base = other.answers[self.pairs].astype(np.int64) * sets.stride
        low = np.searchsorted(sets.keys, base + sets.starts[self.marks] + skip)
        high = np.searchsorted(sets.keys, base + sets.ends[self.marks])
        if (high - low).sum() > MAX_EDGES:
            cause = f"Two reviewers' marks on one object overlap in over {MAX_EDGES:,} ways."
            raise InputError(cause, "Cut the object into smaller ones.")
        return unroll(low + other.shift[self.pairs], high - low)


def _candidates(one: _Side, other: _Side, positions: Ints) -> Edges:
    forth, back = one.holding_starts_of(other, 0), other.holding_starts_of(one, 1)
    left, right = np.concatenate([forth[0], back[1]]), np.concatenate([forth[1], back[0]])
    return Edges(
        pairs=positions[one.pairs[left]],
        left=left,
        right=right,
        ours=one.marks[left],
        theirs=other.marks[right],
    )


def uncontested(edges: Edges, allowed: Mask) -> tuple[Ints, Ints]:
    """Part the allowed edges into those whose marks have no other, and the rest."""
    chosen = np.flatnonzero(allowed)
    left, right = edges.left[chosen], edges.right[chosen]
    alone = (np.bincount(left)[left] == 1) & (np.bincount(right)[right] == 1)
    return chosen[alone], chosen[~alone]


def _assigned(left: Ints, right: Ints, overlaps: Floats) -> Ints:
    """Solve the assignment problem of each connected group of edges."""
    from scipy.optimize import linear_sum_assignment
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    left, right = densify(left)[1], densify(right)[1]
    n_left = int(left.max()) + 1
    size = n_left + int(right.max()) + 1
    graph = coo_array((np.ones(len(left), bool), (left, right + n_left)), shape=(size, size))
    n_groups, groups = connected_components(graph, directed=False)
    rows, columns = _places(groups[:n_left])[left], _places(groups[n_left:])[right]
    heights, widths = np.bincount(groups[:n_left]), np.bincount(groups[n_left:])
    # One more match outweighs any total of overlaps, each of which is at most 1.
    weights = np.append(overlaps + heights[groups[left]], 0)
    chosen = []
    for own, *shape in zip(positions_by_code(groups[left], n_groups), heights, widths, strict=True):
        table = np.full(shape, -1)
        table[rows[own], columns[own]] = own
        chosen.append(table[linear_sum_assignment(weights[table], maximize=True)])
    found = np.concatenate(chosen)
    return np.asarray(found[found >= 0])


def _places(groups: Ints) -> Ints:
    """Number the members of each group from 0, in order."""
    order = np.argsort(groups, kind="stable")
    places = np.empty_like(order)
    places[order] = np.arange(len(order)) - starts_of(np.bincount(groups))[groups[order]]
    return places
