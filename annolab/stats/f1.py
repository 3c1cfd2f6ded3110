"""F1 between reviewers' marks, and changes in it, with intervals from a bootstrap over objects."""

from dataclasses import dataclass, replace
from math import sqrt
from typing import Any

import numpy as np

from annolab.core.columns import Floats, Ints, Mask
from annolab.stats.arrays import CHUNK, count_cells, densify, distinct_rows, divide, sum_by
from annolab.stats.bootstrap import SAMPLES
from annolab.stats.coefficients import NOTHING_SHARED, Panel
from annolab.stats.comparison import MIN_OBJECTS, Difference, ObjectSet
from annolab.stats.distributions import normal_tail, student_quantile
from annolab.stats.estimates import Estimate
from annolab.stats.labels import CodedLabels
from annolab.stats.marks import MarkDistance, MarkPanel
from annolab.stats.screen import FALSE_ALARM_RATE

_RARE = 5  # units with a match, or with a miss; resamples of fewer understate the error
NOTHING_MARKED = "nothing was marked on an object that two reviewers read"
ONE_VALUE = "every matched span was given the same value"
ONE_UNIT = "an interval needs marks on two objects, from two groups if there are groups"


@dataclass(frozen=True, kw_only=True, eq=False)
class Ratio:
    """Matched marks and all marks, for each independent unit that has any."""

    units: Ints
    matched: Floats
    marks: Floats
    chance: float = 0.0  # the share that would match by chance, which a kappa takes out

    @classmethod
    def of(cls, units: Ints, matched: Ints, marks: Ints, chance: float = 0.0) -> "Ratio":
        """Add up counts by unit."""
        marked = marks > 0
        ids, codes = densify(units[marked])
        tops, bottoms = (sum_by(codes, counts[marked], len(ids)) for counts in (matched, marks))
        return cls(units=ids, matched=tops, marks=bottoms, chance=chance)

    @property
    def share(self) -> float:
        return float(self.matched.sum() / self.marks.sum())

    def figure(self, share: Any) -> Any:
        """Turn shares into the figure. Chance is held fixed, which errs towards wide intervals."""
        return (share - self.chance) / (1 - self.chance)

    @property
    def undefined(self) -> str | None:
        return NOTHING_MARKED if not len(self.units) else ONE_VALUE if self.chance == 1 else None


def panel_ratio(panel: Panel, name: str) -> Ratio:
    """Pool every meeting of two reviewers."""
    assert isinstance(panel, MarkPanel)
    counts = panel.per_meeting
    return Ratio.of(
        panel.units(panel.objects), counts.matched(name), counts.marks, panel.chance(name)
    )


def below_target(panel: MarkPanel, name: str, target: float) -> Mask:
    """Whether each pair's figure is clearly under the target, allowing for how many there are.

    The level is too strict for percentiles, and a crowd has too many pairs to resample, so this
    takes a ratio's standard error by formula.
    """
    first, _, pairs = panel.pairs
    counts, marked = panel.per_meeting, panel.per_meeting.marks > 0
    distinct, units = densify(panel.units(panel.objects[marked]))
    cells = count_cells(pairs[marked], units, len(first), len(distinct))
    both = counts.matched(name), counts.marks
    matched, marks = (sum_by(cells.cell_of, x[marked], 0) for x in both)
    target += (1 - target) * panel.chance(name)
    n, totals = np.maximum(np.bincount(cells.rows, minlength=len(first)), 2), cells.row_sums(marks)
    f1 = divide(cells.row_sums(matched), totals)
    squares = cells.row_sums((matched - f1[cells.rows] * marks) ** 2)
    rate = FALSE_ALARM_RATE / max(len(first), 1)
    reach = student_quantile(1 - rate, n - 1) * divide(np.sqrt(squares * n / (n - 1)), totals)
    rare = cells.row_sums(matched > 0) < _RARE
    unseen = np.where(rare, (1 - f1) * (1 - (rate / 2) ** (1 / n)), 0)
    return np.asarray((n >= MIN_OBJECTS) & (f1 + np.maximum(reach, unseen) < target))


@dataclass(frozen=True, kw_only=True)
class Bootstrap:
    """A bootstrap of F1. Each figure starts from the seed, so none depends on the others."""

    level: float = 0.95
    seed: int = 0
    samples: int = SAMPLES

    def panel(self, panel: Panel, name: str) -> Estimate:
        """Estimate one figure for the whole panel."""
        if not panel.labels.n_pairable:
            return Estimate(undefined=NOTHING_SHARED)
        return self.estimate(panel_ratio(panel, name))

    def estimate(self, ratio: Ratio) -> Estimate:
        """Estimate an F1 from its counts."""
        if ratio.undefined:
            return Estimate(undefined=ratio.undefined)
        n, share = len(ratio.units), ratio.share
        found = Estimate(value=ratio.figure(share))
        if ratio.chance:
            found = replace(found, pa=share, pe=ratio.chance)
        if n < 2:
            return replace(found, no_interval=ONE_UNIT)
        matched, marks = self._totals(np.stack([ratio.matched, ratio.marks]))
        se, (low, high) = self._spread(matched / marks, n)
        # Resamples cannot show what hardly occurred, and perfect agreement would give [1, 1].
        # The exact binomial bound for n out of n is then the least that is allowed for.
        bound = ((1 - self.level) / 2) ** (1 / n)
        if np.count_nonzero(ratio.matched < ratio.marks) < _RARE:
            low = min(low, share * bound)
        if np.count_nonzero(ratio.matched) < _RARE:
            high = max(high, 1 - (1 - share) * bound)
        ci = max(ratio.figure(low), -1.0), ratio.figure(high)
        return replace(found, se=se / (1 - ratio.chance), ci=ci)

    def difference(self, first: Ratio, second: Ratio) -> Difference:
        """Second minus first. A unit that is in both is drawn for both together."""
        if undefined := first.undefined or second.undefined:
            return Difference(undefined=undefined)
        n = min(len(first.units), len(second.units))
        value = second.figure(second.share) - first.figure(first.share)
        if n < 2:
            return Difference(value=value, no_interval=ONE_UNIT)
        units = np.union1d(first.units, second.units)
        counts = np.zeros((2, 2, len(units)))
        for own, ratio in zip(counts, (first, second), strict=True):
            own[:, np.searchsorted(units, ratio.units)] = ratio.matched, ratio.marks
        totals = self._totals(counts.reshape(4, -1))
        before, after = divide(totals[0::2], totals[1::2], np.nan)
        gains = second.figure(after) - first.figure(before)
        se, (low, high) = self._spread(gains[~np.isnan(gains)], n)
        # An F1 of 0 or 1 never varies in a resample, so its exact bound is added to that side.
        for ratio, sign in ((first, -1), (second, 1)):
            if ratio.share in (0, 1) and (ci := self.estimate(ratio).ci):
                reach = sign * (ci[0] + ci[1] - 2 * ratio.figure(ratio.share))
                low = value - float(np.hypot(value - low, min(reach, 0)))
                high = value + float(np.hypot(high - value, max(reach, 0)))
        most = 2.0 if first.chance else 1.0  # a kappa may be as low as −1
        return Difference(value=value, se=se, ci=(max(low, -most), min(high, most)))

    def _totals(self, counts: Floats) -> Floats:
        """Sum each row of counts (rows × units) over every resample of the units.

        Units with the same counts are interchangeable, so it is enough to draw how many of each
        kind there are. The result then does not depend on the units' order either.
        """
        (firsts, kind_of), n = distinct_rows(counts), counts.shape[1]
        kinds, shares = counts[:, firsts], np.bincount(kind_of) / n
        rng, step = np.random.default_rng(self.seed), max(1, CHUNK // len(firsts))
        sizes = (min(step, self.samples - done) for done in range(0, self.samples, step))
        draws = (rng.multinomial(n, shares, size).astype(np.float64) for size in sizes)
        return np.hstack([np.einsum("rk,sk->rs", kinds, drawn) for drawn in draws])

    def _spread(self, values: Floats, n: int) -> tuple[float, tuple[float, float]]:
        """Percentiles, taken further out for few units as Student's t is (Hesterberg, 2015)."""
        tail = float(normal_tail(student_quantile(self.level, n - 1) * sqrt(n / (n - 1)))[0])
        low, high = np.quantile(values, [tail, 1 - tail])
        return float(values.std(ddof=1)), (float(low), float(high))


@dataclass(frozen=True)
class F1Yardstick:
    """Compares rounds by one figure. No second figure has to confirm a gain."""

    name: str
    distance: MarkDistance
    bootstrap: Bootstrap

    def measure(self, labels: CodedLabels) -> ObjectSet:
        panel = MarkPanel(labels, self.distance)
        return ObjectSet(
            panel=panel, kappa=self.bootstrap.panel(panel, self.name), agreement=Estimate()
        )

    def gain(self, first: ObjectSet, second: ObjectSet) -> Difference:
        ratios = panel_ratio(first.panel, self.name), panel_ratio(second.panel, self.name)
        return self.bootstrap.difference(*ratios)

    def agreement_gain(self, first: ObjectSet, second: ObjectSet) -> Difference:
        return self.gain(first, second)
