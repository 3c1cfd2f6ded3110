"""When two spans match."""

from collections.abc import Mapping

import numpy as np

from annolab.core.columns import Floats, Ints, Mask
from annolab.stats.arrays import densify
from annolab.stats.matching import Edges, MarkSets, uncontested
from annolab.stats.runs import length, shared_length


class SpanSets(MarkSets):
    """Answers of spans. A strict match has the same characters."""

    def __init__(
        self,
        sizes: Ints,
        spans: Ints,
        n_categories: int,
        pieces: Mapping[int, Ints],
        threshold: float = 0.0,
    ) -> None:
        """`spans` has a row of start, end and category for each; those in `pieces` are split."""
        super().__init__(sizes, spans[:, :2], spans[:, 2], n_categories)
        self.pieces, self.threshold = pieces, threshold
        by_end = densify(self.ends * self.stride + self.starts)[1]
        # Equal for equal spans, and lower for one that ends earlier.
        self.ranks = by_end * n_categories + self.categories

    def overlaps(self, ours: Ints, theirs: Ints) -> Floats:
        starts, ends = self.extents.T
        shared = np.minimum(ends[ours], ends[theirs]) - np.maximum(starts[ours], starts[theirs])
        both = ends[ours] - starts[ours] + ends[theirs] - starts[theirs]
        if self.pieces:
            split = list(self.pieces)
            for edge in np.flatnonzero(np.isin(ours, split) | np.isin(theirs, split)):
                one, other = (
                    self.pieces.get(row, self.extents[[row]]) for row in (ours[edge], theirs[edge])
                )
                shared[edge], both[edge] = shared_length(one, other), length(one) + length(other)
        return np.asarray(shared / (both - shared))

    def strict(self, edges: Edges, overlaps: Floats, alike: Mask) -> Ints:
        return np.flatnonzero(alike & (overlaps == 1))

    def choose(self, edges: Edges, overlaps: Floats, allowed: Mask) -> Ints:
        """Where any shared character will do, no assignment problem needs solving.

        Among intervals it is best to give the span that ends first its partner that ends first:
        whatever else that partner overlaps, the other candidates overlap too.
        """
        if self.threshold or self.pieces:
            return super().choose(edges, overlaps, allowed)
        alone, contested = uncontested(edges, allowed)
        ranks = self.ranks[edges.ours[contested]], self.ranks[edges.theirs[contested]]
        contested = contested[np.lexsort((np.maximum(*ranks), np.minimum(*ranks)))]
        chosen, taken = [], set[int]()
        ends = edges.left[contested].data, (~edges.right[contested]).data
        for edge, one, other in zip(contested.data, *ends, strict=True):
            if one not in taken and other not in taken:
                taken.update((one, other))
                chosen.append(edge)
        return np.append(alone, np.array(chosen, np.intp))


class AttributeSets(SpanSets):
    """Spans whose category is a value that was chosen for them."""

    counts_missed = False

    def partners(self, edges: Edges, overlaps: Floats, alike: Mask) -> tuple[Ints, Ints, Ints]:
        """Match by place alone: preferring partners that agree would raise the agreement."""
        chosen = MarkSets.choose(self, edges, overlaps, np.ones(len(alike), bool))
        return chosen[alike[chosen]], chosen[alike[chosen]], chosen[~alike[chosen]]
