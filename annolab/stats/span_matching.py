"""Matching two reviewers' spans one to one, for many pairs of answers at once."""

from dataclasses import dataclass, fields

import numpy as np

from annolab.core.columns import Floats, Ints, Mask
from annolab.stats.arrays import densify, divide
from annolab.stats.ragged import batches, starts_of, unroll
from annolab.stats.weights import Distance


class SpanSets:
    """Distinct answers. Each has `sizes` spans, which are distinct, not empty, and in order."""

    def __init__(self, sizes: Ints, spans: Ints, n_categories: int) -> None:
        """`spans` has a row of start, end and category for each span, answer after answer."""
        self.sizes, self.firsts, self.n_categories = sizes, starts_of(sizes), n_categories
        # Only the order of offsets matters, and their ranks cannot overflow a key.
        offsets, ranks = densify(spans[:, :2].ravel())
        self.starts, self.ends, self.categories = ranks[0::2], ranks[1::2], spans[:, 2]
        self.stride = len(offsets)
        self.keys = np.repeat(np.arange(len(sizes)), sizes) * self.stride + self.starts
        by_end = densify(self.ends * self.stride + self.starts)[1]
        # Equal for equal spans, and lower for one that ends earlier.
        self.ranks = by_end * n_categories + self.categories

    def marks(self, answers: Ints) -> tuple[Ints, Ints]:
        """List the answers' spans: each one's position in `answers`, and its category."""
        positions, spans = unroll(self.firsts[answers], self.sizes[answers])
        return positions, self.categories[spans]


@dataclass(frozen=True, kw_only=True, eq=False)
class Matches:
    """Matched spans, each under the position of its pair of answers."""

    exact: Ints
    exact_categories: Ints
    overlap: Ints  # as many as can be of one category that share a character
    overlap_categories: Ints
    crossed: Ints  # of the spans left over, those that overlap under different categories
    crossed_first: Ints
    crossed_second: Ints


def match_spans(sets: SpanSets, first: Ints, second: Ints) -> Matches:
    """Match the spans of each answer in `first` with those of the one beside it in `second`."""
    costs = sets.sizes[first] + sets.sizes[second] + 1
    parts = [_match(sets, first[some], second[some], some) for some in batches(costs)]
    names = [field.name for field in fields(Matches)]
    return Matches(**{name: np.concatenate([getattr(p, name) for p in parts]) for name in names})


class _Side:
    """The spans of one answer from each pair."""

    def __init__(self, sets: SpanSets, answers: Ints) -> None:
        self.sets, self.answers = sets, answers
        self.pairs, self.spans = unroll(sets.firsts[answers], sets.sizes[answers])
        self.shift = starts_of(sets.sizes[answers]) - sets.firsts[answers]

    def holding_starts_of(self, other: "_Side", skip: int) -> tuple[Ints, Ints]:
        """Pair each span with the other side's that start in it, from its start plus `skip`."""
        sets = self.sets
        base = other.answers[self.pairs] * sets.stride
        low = np.searchsorted(sets.keys, base + sets.starts[self.spans] + skip)
        high = np.searchsorted(sets.keys, base + sets.ends[self.spans])
        return unroll(low + other.shift[self.pairs], high - low)


def _match(sets: SpanSets, first: Ints, second: Ints, positions: Ints) -> Matches:
    one, other = _Side(sets, first), _Side(sets, second)
    forth, back = one.holding_starts_of(other, 0), other.holding_starts_of(one, 1)
    left, right = np.concatenate([forth[0], back[1]]), np.concatenate([forth[1], back[0]])
    ours, theirs = one.spans[left], other.spans[right]
    ranks = np.stack([sets.ranks[ours], sets.ranks[theirs]])
    ours, theirs = sets.categories[ours], sets.categories[theirs]
    exact = ranks[0] == ranks[1]
    overlap = _one_to_one(left, right, ranks, ours == theirs)
    free = ~np.isin(left, left[overlap]) & ~np.isin(right, right[overlap])
    crossed = _one_to_one(left, right, ranks, free)
    pairs = positions[one.pairs[left]]
    return Matches(
        exact=pairs[exact],
        exact_categories=ours[exact],
        overlap=pairs[overlap],
        overlap_categories=ours[overlap],
        crossed=pairs[crossed],
        crossed_first=ours[crossed],
        crossed_second=theirs[crossed],
    )


def _one_to_one(left: Ints, right: Ints, ranks: Ints, allowed: Mask) -> Ints:
    """Choose as many of the allowed overlaps as can be, using no span twice.

    Among intervals it is best to give the span that ends first its partner that ends first:
    whatever else that partner overlaps, the other candidates overlap too.
    """
    edges = np.flatnonzero(allowed)
    left, right = left[edges], right[edges]
    chosen = (np.bincount(left)[left] == 1) & (np.bincount(right)[right] == 1)
    contested = np.flatnonzero(~chosen)
    ranks = ranks[:, edges[contested]]
    contested = contested[np.lexsort((ranks.max(axis=0), ranks.min(axis=0)))]
    taken: set[int] = set()
    ends = (contested.tolist(), left[contested].tolist(), (~right[contested]).tolist())
    for edge, one, other in zip(*ends, strict=True):
        if one not in taken and other not in taken:
            taken.update((one, other))
            chosen[edge] = True
    return np.asarray(edges[chosen])


def span_distance(exact: Ints, overlap: Ints, spans: Ints) -> Floats:
    """One less the mean of exact and overlapping F1; 0 where neither marked anything."""
    return 1 - divide(exact + overlap, spans, 1.0)


@dataclass(frozen=True, eq=False, kw_only=True)
class SpanDistance(Distance):
    """`span_distance`, with a code for each of `sets`. Only answers on one text compare."""

    sets: SpanSets

    def between(self, first: Ints, second: Ints) -> Floats:
        found = match_spans(self.sets, first, second)
        exact, overlap = (
            np.bincount(x, minlength=len(first)) for x in (found.exact, found.overlap)
        )
        return span_distance(exact, overlap, self.sets.sizes[first] + self.sets.sizes[second])
