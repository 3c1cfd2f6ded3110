"""Means and shares over objects that may come in groups, with their errors and intervals."""

from dataclasses import dataclass

import numpy as np

from annolab.core.columns import Floats, Ints
from annolab.stats.arrays import Numbers, count_cells, divide, sum_by
from annolab.stats.distributions import normal_quantile, student_quantile


@dataclass(frozen=True, slots=True, kw_only=True)
class Figure:
    """A share or a mean. It has no value without objects, and no interval within one group."""

    value: float | None = None
    ci: tuple[float, float] | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Means:
    """Several means at once: each array has an entry per mean."""

    sizes: Ints
    means: Floats
    variances: Floats
    """Of the mean: by objects or by groups, whichever is larger."""
    units: Floats
    """How many independent objects, or groups of equal size, the values are worth: n² / Σnⱼ²."""

    @property
    def freedom(self) -> Floats:
        return np.maximum(self.units - 1, 1)


def means_by(rows: Ints, values: Numbers, groups: Ints | None, n_rows: int) -> Means:
    """Average the values of each row. `groups` has each value's group code."""
    sizes = np.bincount(rows, minlength=n_rows)
    means = divide(sum_by(rows, values, n_rows), sizes)
    departures = values - means[rows]
    variances = divide(sum_by(rows, departures**2, n_rows), sizes * (sizes - 1.0))
    if groups is None or not len(rows):
        return Means(sizes=sizes, means=means, variances=variances, units=sizes.astype(np.float64))
    cells = count_cells(rows, groups, n_rows, int(groups.max()) + 1)
    # The jackknife: how far the mean moves when each group is left out.
    totals = sum_by(cells.cell_of, departures, len(cells.counts))
    moves = divide(totals, sizes[cells.rows] - cells.counts)
    n_groups = np.bincount(cells.rows, minlength=n_rows)
    by_groups = divide(n_groups - 1, n_groups) * cells.row_sums(moves**2)
    return Means(
        sizes=sizes,
        means=means,
        variances=np.maximum(variances, by_groups),
        units=divide(np.square(sizes, dtype=np.float64), cells.row_sums(cells.counts**2)),
    )


def shares_by(
    rows: Ints, hits: Numbers, groups: Ints | None, n_rows: int, level: float
) -> list[Figure]:
    """Give each row's share of hits Wilson's interval, on as many objects as its groups are worth.

    >>> (found,) = shares_by(np.zeros(10, dtype=int), np.arange(10) < 8, None, 1, 0.95)
    >>> found.value, [round(bound, 2) for bound in found.ci]
    (0.8, [0.49, 0.94])
    """
    found = means_by(rows, hits, groups, n_rows)
    share, alone = found.means, found.units == found.sizes
    worth = np.clip(divide(share * (1 - share), found.variances) + 1, found.units, found.sizes)
    worth = np.maximum(worth, 1)
    t = np.where(alone, normal_quantile(level), student_quantile(level, found.freedom.astype(int)))
    middle = (share * worth + t**2 / 2) / (worth + t**2)
    half = t * np.sqrt(share * (1 - share) * worth + t**2 / 4) / (worth + t**2)
    lows = np.where(share > 0, middle - half, 0).tolist()
    highs = np.where(share < 1, middle + half, 1).tolist()
    bounded = (alone | (found.units > 1)).tolist()
    return [
        Figure(value=value, ci=(low, high) if known else None) if size else Figure()
        for size, value, low, high, known in zip(
            found.sizes.tolist(), share.tolist(), lows, highs, bounded, strict=True
        )
    ]


def mean_difference(values: Numbers, groups: Ints | None, level: float, step: float = 1) -> Figure:
    """Average differences between two answers to the same object, with a t interval.

    The interval imagines two more objects, one `step` up and one down, so that it does not shrink
    to a point where the two never differ.
    """
    size = len(values)
    if not size:
        return Figure()
    found = means_by(np.zeros(size, dtype=np.intp), values, groups, 1)
    mean = float(found.means[0])
    if found.units[0] <= 1:
        return Figure(value=mean)
    error = np.sqrt(found.variances[0] + 2 * (step / (size + 2)) ** 2)
    half = float(student_quantile(level, found.freedom.astype(int))[0] * error)
    widest = max(step, float(np.abs(values).max()))
    return Figure(value=mean, ci=(max(mean - half, -widest), min(mean + half, widest)))
