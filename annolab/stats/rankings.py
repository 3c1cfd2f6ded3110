"""Agreement on rankings: tau with ties, Kendall's W, and the order by mean rank."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from annolab.core.columns import Floats, Ints
from annolab.stats.arrays import (
    Cells,
    Numbers,
    chunks_by_cost,
    count_cells,
    densify,
    divide,
    keys_of,
    starts_of,
    sum_by,
    unroll,
)
from annolab.stats.coefficients import Panel
from annolab.stats.estimates import ONE_GROUP, ONE_OBJECT, Estimate
from annolab.stats.f1 import Bootstrap
from annolab.stats.interval import TINY
from annolab.stats.labels import CodedLabels
from annolab.stats.weights import Distance

NOTHING_COMPARED = "no two reviewers ranked the same two options of an object"
ALL_TIED = "every option was tied, so agreement cannot be told from chance"
_RARE = 5  # units with a difference; resamples of fewer understate the error


@dataclass(frozen=True, eq=False)
class RankDistance(Distance):
    """Rankings end to end, each as its options' codes, ascending, and their mid-ranks."""

    sizes: Ints = field(kw_only=True)
    options: Ints = field(kw_only=True)
    ranks: Floats = field(kw_only=True)

    @cached_property
    def n_options(self) -> int:
        return int(self.options.max(initial=0)) + 1

    @cached_property
    def _starts(self) -> Ints:
        return starts_of(self.sizes)

    @cached_property
    def _keys(self) -> Ints:
        return np.repeat(np.arange(self.size), self.sizes) * self.n_options + self.options

    def entries(self, codes: Ints) -> tuple[Ints, Ints]:
        """List the options of some rankings: a place in `codes`, and one in `options`."""
        return unroll(self._starts[codes], self.sizes[codes])

    def between(self, first: Ints, second: Ints) -> Floats:
        """The distance of each two rankings; NaN if they share under two options."""
        return np.asarray(self.compare(first, second)[0])

    def compare(self, first: Ints, second: Ints) -> Floats:
        """Give three rows: the distance, the share of ties, and the share ordered alike."""
        keys, codes = densify(keys_of(first, second, self.size))
        first, second = np.divmod(keys, max(self.size, 1))
        chunks = chunks_by_cost(self.sizes[first])
        return np.hstack([self._compare(first[at], second[at]) for at in chunks])[:, codes]

    def _compare(self, first: Ints, second: Ints) -> Floats:
        rows, own = self.entries(first)
        wanted = second[rows] * self.n_options + self.options[own]
        other = np.minimum(np.searchsorted(self._keys, wanted), len(self._keys) - 1)
        shared = self._keys[other] == wanted
        rows, own, other = rows[shared], own[shared], other[shared]
        found = np.full((3, len(first)), np.nan)
        for block in count_cells(rows, self.options[own], len(first), self.n_options).blocks():
            if block.shape[1] > 1:
                i, j = np.triu_indices(block.shape[1], 1)
                x, y = (
                    np.sign(ranks[:, i] - ranks[:, j])
                    for ranks in (self.ranks[own[block]], self.ranks[other[block]])
                )
                each = np.abs(x - y) / 2, 1 - (np.abs(x) + np.abs(y)) / 2, x == y
                found[:, rows[block[:, 0]]] = [shares.mean(axis=1) for shares in each]
        return found


def taus_of(count: Numbers, distances: Numbers, ties: Numbers) -> Floats:
    """Give tau from sums over comparisons, and NaN where all is tied or there are none."""
    expected = (1 - divide(ties, count, 1.0) ** 2) / 2
    return 1 - divide(divide(distances, count), np.where(expected >= TINY, expected, 0), np.nan)


class TauBootstrap(Bootstrap):
    """A bootstrap of tau."""

    def tau(self, units: Ints, distances: Floats, ties: Floats) -> Estimate:
        """Estimate tau from comparisons, each of which belongs to one of `units`."""
        if not len(units):
            return Estimate(undefined=NOTHING_COMPARED)
        ids, codes = densify(units)
        n = len(ids)
        sums = np.stack([sum_by(codes, x, n) for x in (np.ones(len(codes)), distances, ties)])
        if np.isnan(value := float(taus_of(*sums.sum(axis=1)))):
            return Estimate(undefined=ALL_TIED)
        if n < 2:
            return Estimate(value=value, no_interval=ONE_OBJECT if len(units) < 2 else ONE_GROUP)
        drawn = taus_of(*self._totals(sums.round(12)))
        se, (low, high) = self._spread(drawn[~np.isnan(drawn)], n)
        # Resamples cannot show what hardly occurred, so the exact binomial bound is allowed for.
        bound = ((1 - self.level) / 2) ** (1 / n)
        if np.count_nonzero(sums[1] > TINY) < _RARE:
            low = min(low, (1 + value) * bound - 1)
        if np.count_nonzero(sums[1] < sums[0] - TINY) < _RARE:
            high = max(high, 1 - (1 - value) * bound)
        return Estimate(value=value, se=se, ci=(low, high))


class RankPanel(Panel):
    """Rankings, of which two are compared on the options that both have."""

    distance: RankDistance

    @cached_property
    def _couples(self) -> tuple[Ints, Floats, Floats]:
        """Meet each cell with those of its object: the cell, the colleagues, and `compare`."""
        cells = self.labels.object_cells
        widths = np.bincount(cells.rows, minlength=cells.n_rows)
        own, other = unroll(starts_of(widths)[cells.rows], widths[cells.rows])
        found = self.distance.compare(cells.columns[own], cells.columns[other])
        colleagues = np.where(np.isnan(found[0]), 0, cells.counts[other] - (own == other))
        return own, colleagues, np.nan_to_num(found)

    def _per_cell(self, values: Floats | float) -> Floats:
        own, colleagues, _ = self._couples
        return sum_by(own, colleagues * values, len(self.labels.object_cells.rows))

    def _per_object(self, values: Floats, otherwise: float = 0.0) -> Floats:
        cells = self.labels.object_cells
        sums, count = (cells.row_sums(cells.counts * self._per_cell(x)) for x in (values, 1))
        return divide(sums, count, otherwise)

    @cached_property
    def by_object(self) -> tuple[Ints, Floats]:
        """The objects with two comparable labels, and their means of `compare`'s rows."""
        means = np.stack([self._per_object(row, np.nan) for row in self._couples[2]])
        objects = np.flatnonzero(~np.isnan(means[0]))
        return objects, means[:, objects]

    @cached_property
    def by_label(self) -> Floats:
        """Each label's means of `compare`'s rows over its colleagues; NaN if it has none."""
        count = self._per_cell(1)
        means = np.stack([divide(self._per_cell(row), count, np.nan) for row in self._couples[2]])
        return means[:, self.labels.object_cells.cell_of]

    @cached_property
    def disagreement(self) -> Floats:
        return self._per_object(self._couples[2][0])

    @cached_property
    def to_rest(self) -> Floats:
        """A colleague who cannot be compared counts as the object's mean, and so for nothing."""
        rows = self.labels.object_cells.rows
        others = self.labels.per_object[rows] - 1 - self._per_cell(1)
        return self._per_cell(self._couples[2][0]) + others * self.disagreement[rows]

    @property
    def pair_moments(self) -> tuple[Floats, Floats]:
        """For each object, the second and third central moments of the distance in its pairs."""
        own, _, (distances, *_) = self._couples
        scores = (distances - self.disagreement[self.labels.object_cells.rows[own]]).round(12)
        return self._per_object(scores**2), self._per_object(scores**3)

    @cached_property
    def chance_disagreement(self) -> float:
        ties = self.by_object[1][1]
        return (1 - float(ties.mean()) ** 2) / 2 if len(ties) else 0.0

    def estimate(self, bootstrap: TauBootstrap) -> Estimate:
        """Estimate tau. Its `pa` is the share of option pairs that two reviewers order alike."""
        objects, (distances, ties, alike) = self.by_object
        found = bootstrap.tau(self.labels.unit_ids[objects], distances, ties)
        return replace(found, pa=float(alike.mean())) if len(objects) else found

    def influence(self, name: str) -> tuple[Ints, Floats]:
        objects, (distances, ties, _) = self.by_object
        slope = distances.mean() * ties.mean() / self.chance_disagreement
        moves = -(distances + slope * ties)
        ids, codes = densify(self.labels.unit_ids[objects])
        return ids, sum_by(codes, moves - moves.mean(), len(ids))


def _rank_table(labels: CodedLabels, distance: RankDistance) -> tuple[Cells, Ints, Floats]:
    """Tally objects × options; also give each entry's label, and its rank less the label's mean."""
    owners, at = distance.entries(labels.categories)
    objects, options = labels.objects[owners], distance.options[at]
    cells = count_cells(objects, options, labels.n_objects, distance.n_options)
    return cells, owners, distance.ranks[at] - (distance.sizes[labels.categories[owners]] + 1) / 2


def kendall_ws(labels: CodedLabels, distance: RankDistance) -> Floats:
    """Give the tie-corrected W of each object whose reviewers ranked the same options."""
    cells, owners, ranks = _rank_table(labels, distance)
    alike = labels.pairable & (cells.row_sums(cells.counts != labels.per_object[cells.rows]) == 0)
    most = labels.per_object * sum_by(labels.objects[owners], ranks * ranks, labels.n_objects)
    totals = cells.row_sums(sum_by(cells.cell_of, ranks, 0) ** 2)
    return np.asarray(divide(totals, most)[alike & (most > 0)])


def mean_ranks(labels: CodedLabels, distance: RankDistance) -> tuple[Cells, Floats]:
    """Give each object's options their mean rank, on which short and long lists weigh alike."""
    cells, owners, ranks = _rank_table(labels, distance)
    shares = divide(ranks, distance.sizes[labels.categories[owners]] - 1)
    return cells, (sum_by(cells.cell_of, shares, 0) / cells.counts).round(12)
