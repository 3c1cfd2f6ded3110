"""The intraclass correlation of scores, with a jackknife interval, from sums alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import comb, isnan, sqrt

import numpy as np

from annolab.core.columns import Floats, Ints, Mask
from annolab.stats.arrays import (
    Cells,
    Numbers,
    count_cells,
    divide,
    inner,
    keys_of,
    starts_of,
    sum_by,
)
from annolab.stats.coefficients import MAX_IMBALANCE, NOTHING_SHARED, Panel, imbalance, kappas_of
from annolab.stats.distributions import student_quantile
from annolab.stats.estimates import ONE_GROUP, Estimate
from annolab.stats.interval import TINY
from annolab.stats.labels import CodedLabels
from annolab.stats.meetings import Meetings
from annolab.stats.weights import Distance

NO_VARIETY = "the scores do not vary from object to object"
_ONE_OBJECT = "an ICC needs two objects that each have two scores"
_FEW_OBJECTS = "an interval needs three objects that each have two scores"
_AT_THE_FLOOR = "the ICC is as low as it can be, which leaves no interval"
_RARE = 5  # objects with a difference; a jackknife of fewer understates the error


@dataclass(frozen=True, eq=False)
class ScoreDistance(Distance):
    """A power of the difference between two scores, in units of `unit`. It needs no matrix."""

    values: Floats = field(kw_only=True)
    unit: float = 1.0
    power: int = 2

    def between(self, first: Ints, second: Ints) -> Floats:
        return np.square((self.values[first] - self.values[second]) / self.unit) ** (
            self.power // 2
        )

    def times(self, mass: Floats) -> Floats:
        codes = np.arange(self.size)
        return self.within(count_cells(np.zeros_like(codes), codes, 1, self.size), mass)

    def within(self, cells: Cells, mass: Floats) -> Floats:
        """Expand the power binomially, about a score of the row so that no digits are lost."""
        scores, anchors = self.values[cells.columns], np.zeros(cells.n_rows)
        anchors[cells.rows] = scores
        scores = (scores - anchors[cells.rows]) / self.unit
        sums, weighted = np.zeros(len(scores)), mass.astype(np.float64)
        for order in range(self.power + 1):
            sums *= scores
            sums += (cells.row_sums(weighted) * comb(self.power, order) * (-1) ** order)[cells.rows]
            weighted *= scores
        return sums

    @cached_property
    def squared(self) -> Distance:
        return replace(self, power=2 * self.power)

    @cached_property
    def cubed(self) -> Distance:
        return replace(self, power=3 * self.power)


def needs_one_way(labels: CodedLabels) -> bool:
    """Say whether workloads are too uneven, or too sparse, for reviewers' own means."""
    sparse = 2 * labels.n_labels < labels.n_objects * labels.n_reviewers
    return sparse or imbalance(labels) > MAX_IMBALANCE + TINY


@dataclass(frozen=True, kw_only=True, eq=False)
class Jackknife:
    """Several ICCs, and what their intervals need. Each array has an entry for each."""

    icc: Floats
    variance: Floats
    """Of Fisher's z."""
    panel: float
    """The mean number of scores on a pairable object."""
    pairable: Numbers
    units: Numbers
    differing: Numbers
    """How many objects have two different scores."""

    def bounds(self, level: float) -> tuple[Floats, Floats, Floats]:
        """Return the lower and upper bounds and the errors, which are NaN without an interval."""
        k, icc, units = self.panel, self.icc, np.maximum(self.units, 2).astype(np.intp)
        floor = k / (2 * (k - 1) * np.maximum(self.pairable - 1, 1))
        error = np.sqrt(np.fmax(self.variance, floor))
        above, below = 1 + (k - 1) * icc, np.maximum(1 - icc, 0)
        known = (self.pairable >= 3) & (self.units >= 2) & (above > TINY)
        # e^(2z) is above / below, which this form keeps finite at an ICC of 1.
        reach = np.exp(np.minimum(2 * student_quantile(level, units - 1) * error, 100))
        low, high = (
            divide(above * step - below, known * (above * step + (k - 1) * below), np.nan)
            for step in (1 / reach, reach)
        )
        unseen = icc * ((1 - level) / 2) ** (1 / units)
        low = np.where((self.differing < _RARE) & (icc > 0), np.minimum(low, unseen), low)
        return low, high, error * 2 * above * below / k

    def estimates(self, level: float) -> list[Estimate]:
        """Give each ICC its interval, or the reason that it has none."""
        columns = self.icc, self.pairable, self.units, *self.bounds(level)
        return [_estimate(*row) for row in zip(*(one.tolist() for one in columns), strict=True)]


def _estimate(
    icc: float, pairable: int, units: int, low: float, high: float, se: float
) -> Estimate:
    if pairable < 2:
        return Estimate(undefined=_ONE_OBJECT if pairable else NOTHING_SHARED)
    if isnan(icc):
        return Estimate(undefined=NO_VARIETY)
    if isnan(low):
        reason = _FEW_OBJECTS if pairable < 3 else ONE_GROUP if units < 2 else _AT_THE_FLOOR
        return Estimate(value=icc, no_interval=reason)
    return Estimate(value=icc, se=se, ci=(low, high))


def _z_variances(rows: Ints, without: Floats, k: float, size: int) -> Floats:
    """Give each row's jackknife variance of z, or NaN if one of its values has no z."""
    above, below = 1 + (k - 1) * without, 1 - without
    z = np.log(divide(above, np.where((above > TINY) & (below > TINY), below, 0), np.nan)) / 2
    n = np.bincount(rows, minlength=size)
    z -= divide(sum_by(rows, z, size), n)[rows]
    return divide(n - 1, n) * sum_by(rows, z * z, size)


def _absolute(objects: Numbers, observed: Numbers, expected: Numbers) -> Floats:
    """Turn the concordance into ICC(A,1), by taking same-object pairs out of chance."""
    kappa = kappas_of(observed, expected)
    divisor = objects - 1 + kappa
    return divide(objects * kappa, np.where(divisor > TINY, divisor, 0), np.nan)


def _reviewer_terms(count: Numbers, total: Numbers, squares: Numbers) -> list[Floats]:
    mean = divide(total, count)
    return [(count > 0).astype(np.float64), divide(squares, count), mean, mean * mean]


def _expected(reviewers: Numbers, squares: Numbers, means: Numbers, own: Numbers) -> Floats:
    """Average the squared distance over pairs of reviewers, from their summed terms."""
    pairs = reviewers * (reviewers - 1) / 2
    return divide((reviewers - 1) * squares - (means * means - own), pairs)


def _mean_squares(*sums: Numbers) -> tuple[Floats, Floats, Floats]:
    """Give the mean squares between and within objects, and the objects' effective size."""
    n, size, size_squares, total, squares, within = sums
    between = divide(squares - divide(total * total, size), n - 1, np.nan)
    return between, divide(within, size - n), divide(size - divide(size_squares, size), n - 1)


class ScorePanel(Panel):
    """Scores under the squared distance, in units of what two reviewers differ by chance."""

    def __init__(
        self, labels: CodedLabels, distance: Distance, *, one_way: bool | None = None
    ) -> None:
        assert isinstance(distance, ScoreDistance)
        self.labels, self.values = labels, distance.values
        self.one_way = needs_one_way(labels) if one_way is None else one_way
        self.scores = distance.values[labels.categories]
        centred = self.scores - self.scores[:1]
        centred -= centred.sum() / max(labels.n_labels, 1)
        # Sums are of standard scores, so that `TINY` means the same on every scale.
        self.sd = sqrt(inner(centred, centred) / max(labels.n_labels, 1)) or 1.0
        self.standard = centred / self.sd
        self._expected = float(_expected(*np.sum(_reviewer_terms(*self._reviewer_sums), axis=1)))
        unit = self.sd * sqrt(self._expected) if self._expected >= TINY else self.sd
        super().__init__(labels, replace(distance, unit=unit))

    @property
    def chance_disagreement(self) -> float:
        return 1.0

    @cached_property
    def _reviewer_sums(self) -> list[Numbers]:
        labels, x = self.labels, self.standard
        sums = (sum_by(labels.reviewers, each, labels.n_reviewers) for each in (x, x * x))
        return [labels.per_reviewer, *sums]

    @cached_property
    def object_means(self) -> Floats:
        """Of the standard scores."""
        labels = self.labels
        return sum_by(labels.objects, self.standard, labels.n_objects) / labels.per_object

    @cached_property
    def _within(self) -> Floats:
        """Each object's sum of squares."""
        labels = self.labels
        departures = self.standard - self.object_means[labels.objects]
        squares = sum_by(labels.objects, departures * departures, labels.n_objects)
        return np.where(squares > TINY**2, squares, 0)

    @cached_property
    def _distances(self) -> Floats:
        return divide(2 * self._within, self.labels.per_object - 1)

    @property
    def _observed_distance(self) -> float:
        return float(self._distances.sum()) / max(self.labels.n_pairable, 1)

    @property
    def within_sd(self) -> float:
        """The standard deviation of an object's scores."""
        return self.sd * sqrt(self._observed_distance / 2)

    @property
    def concordance(self) -> float | None:
        """The overall concordance correlation, which is Lin's for two reviewers."""
        defined = self._expected >= TINY and self.labels.n_pairable
        return 1 - self._observed_distance / self._expected if defined else None

    @property
    def alpha(self) -> float | None:
        """Krippendorff's alpha for interval data."""
        labels = self.labels
        paired = self.standard[labels.pairable[labels.objects]]
        if len(paired) < 2 or (expected := 2 * float(paired.var(ddof=1))) < TINY:
            return None
        return 1 - inner(self._distances, labels.per_object) / len(paired) / expected

    @cached_property
    def mean_differences(self) -> Floats:
        """For each object, the mean absolute difference between two of its scores."""
        labels, sizes, order = self.labels, self.labels.per_object, np.argsort(self.values)
        keys = np.sort(keys_of(labels.objects, np.argsort(order)[labels.categories], len(order)))
        objects, places = np.divmod(keys, max(len(order), 1))
        # In order, the gap after the i-th of m scores lies between i × (m − i) pairs.
        before = np.arange(1, len(keys) + 1) - starts_of(sizes)[objects]
        gaps = np.diff(self.values[order][places], append=0) * (before * (sizes[objects] - before))
        return divide(2 * sum_by(objects, gaps, labels.n_objects), self.ordered_pairs)

    @property
    def leads(self) -> tuple[Mask, Floats]:
        """Mark the labels that have colleagues, and give each less those colleagues' mean."""
        labels = self.labels
        shared = labels.pairable[labels.objects]
        objects = labels.objects[shared]
        sizes, departures = labels.per_object[objects], self.standard[shared]
        departures -= self.object_means[objects]
        return shared, departures * self.sd * sizes / (sizes - 1)

    def estimate(self, level: float) -> Estimate:
        """Estimate the ICC, leaving out objects, and then groups, for its interval."""
        labels = self.labels
        if not labels.n_pairable:
            return Estimate(undefined=NOTHING_SHARED)
        k, variance = float(labels.per_object[labels.pairable].mean()), np.zeros(1)
        for without in self._without:
            own = _z_variances(np.zeros(len(without), np.intp), without, k, 1)
            variance = np.fmax(variance, own)
        found = Jackknife(
            icc=self._icc([terms.sum(keepdims=True) for terms in self._terms_of_whole]),
            variance=variance,
            panel=k,
            pairable=np.array([labels.n_pairable]),
            units=np.array([labels.n_pairable_groups]),
            differing=np.array([np.count_nonzero(self._within)]),
        )
        return found.estimates(level)[0]

    def steps(self) -> dict[str, float]:
        """Give the terms of the ICC's formula, in the scores' own units."""
        scale, labels = self.sd**2, self.labels
        if not self.one_way:
            observed, expected = scale * self._observed_distance, scale * self._expected
            return {"observed": observed, "expected": expected, "objects": labels.n_objects}
        between, within, k = _mean_squares(*(terms.sum() for terms in self._object_terms))
        return {"between": scale * float(between), "within": scale * float(within), "k": float(k)}

    def influence(self, name: str) -> tuple[Ints, Floats]:
        without, ids = self._without[-1], self.labels.unit_ids[self._counted]
        if self.labels.groups is not None:
            ids = np.unique(ids)
        return ids, np.nan_to_num(without.mean() - without)

    @property
    def _counted(self) -> Mask:
        return self.labels.pairable if self.one_way else np.ones(self.labels.n_objects, dtype=bool)

    @cached_property
    def _object_terms(self) -> list[Numbers]:
        """What each object adds to the sums from which `_icc` begins."""
        pairable = self.labels.pairable * 1.0
        if not self.one_way:
            return [np.ones(len(pairable)), pairable, self._distances]
        sizes, means = self.labels.per_object * pairable, self.object_means
        return [pairable, sizes, sizes * sizes, sizes * means, sizes * means * means, self._within]

    @property
    def _terms_of_whole(self) -> list[Numbers]:
        return [
            *self._object_terms,
            *([] if self.one_way else _reviewer_terms(*self._reviewer_sums)),
        ]

    def _icc(self, sums: Sequence[Numbers]) -> Floats:
        if not self.one_way:
            objects, pairable, distances, *reviewers = sums
            return _absolute(objects, divide(distances, pairable, np.nan), _expected(*reviewers))
        between, within, k = _mean_squares(*sums)
        whole = between + (k - 1) * within
        return divide(between - within, np.where(whole >= TINY, whole, 0), np.nan)

    @cached_property
    def _without(self) -> list[Floats]:
        """The ICC without each object that counts and then, if there are any, each group."""
        labels, x = self.labels, self.standard
        by_object = self._left_out(
            self._object_terms, labels.objects, labels.reviewers, [1, x, x * x]
        )
        if (groups := labels.groups) is None:
            return [by_object[self._counted]]
        size = int(groups.max()) + 1
        cells = count_cells(groups[labels.objects], labels.reviewers, size, labels.n_reviewers)
        by_group = self._left_out(
            [sum_by(groups, terms, size) for terms in self._object_terms],
            cells.rows,
            cells.columns,
            [cells.counts, *(sum_by(cells.cell_of, each, 0) for each in (x, x * x))],
        )
        return [by_object[self._counted], by_group[np.unique(groups[self._counted])]]

    def _left_out(
        self, terms: list[Numbers], units: Ints, reviewers: Ints, lost: list[Numbers | int]
    ) -> Floats:
        """Take each unit out of the sums. `lost` is what it holds of each of its reviewers'."""
        sums = [each.sum() - each for each in terms]
        if not self.one_way:
            left = (
                own[reviewers] - part for own, part in zip(self._reviewer_sums, lost, strict=True)
            )
            changes = zip(
                _reviewer_terms(*self._reviewer_sums), _reviewer_terms(*left), strict=True
            )
            for before, after in changes:
                sums.append(before.sum() + sum_by(units, after - before[reviewers], len(terms[0])))
        return self._icc(sums)


def pair_sums(panel: ScorePanel, met: Meetings) -> dict[str, Numbers]:
    """Give each pair of a chunk the members of its `Jackknife`, and its mean difference."""
    size, pairs, groups = len(met.first), met.pairs, panel.labels.groups
    first, second = panel.values[met.first_categories], panel.values[met.second_categories]
    objects, anchors = np.bincount(pairs, minlength=size), np.zeros(size)
    anchors[pairs] = first
    x, y = ((scores - anchors[pairs]) / panel.sd for scores in (first, second))
    terms = [x, y, x * x + y * y, np.square(x - y)]
    totals = [sum_by(pairs, each, size) for each in terms]

    def icc(n: Numbers, xs: Floats, ys: Floats, squares: Floats, distances: Floats) -> Floats:
        return _absolute(n, divide(distances, n), divide(squares - 2 * divide(xs * ys, n), n))

    def variances(rows: Ints, count: Numbers | int, lost: list[Floats]) -> Floats:
        left = (total[rows] - part for total, part in zip(totals, lost, strict=True))
        return _z_variances(rows, icc(objects[rows] - count, *left), 2, size)

    variance, units = variances(pairs, 1, terms), objects
    if groups is not None:
        cells = count_cells(pairs, groups[met.objects], size, int(groups.max(initial=0)) + 1)
        lost = [sum_by(cells.cell_of, each, 0) for each in terms]
        variance = np.fmax(variance, variances(cells.rows, cells.counts, lost))
        units = np.bincount(cells.rows, minlength=size)
    return {
        "icc": np.where(objects > 1, icc(objects, *totals), np.nan),
        "variance": variance,
        "units": units,
        "differing": sum_by(pairs, first != second, size),
        "bias": divide(totals[0] - totals[1], objects) * panel.sd,
        "mean_difference": divide(sum_by(pairs, np.abs(first - second), size), objects),
    }
