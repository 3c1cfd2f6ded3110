"""F1 between reviewers' spans, and changes in it, with intervals from a bootstrap over objects."""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from annolab.core.columns import Floats, Ints, Mask
from annolab.stats.arrays import CHUNK, count_cells, densify, distinct_rows, divide, sum_by
from annolab.stats.bootstrap import SAMPLES
from annolab.stats.coefficients import NOTHING_SHARED, Panel
from annolab.stats.comparison import MIN_OBJECTS, Difference, ObjectSet
from annolab.stats.distributions import normal_tail, student_quantile
from annolab.stats.estimates import Estimate
from annolab.stats.labels import CodedLabels
from annolab.stats.screen import FALSE_ALARM_RATE
from annolab.stats.spans import SpanDistance, SpanPanel

F1S = ("f1_exact", "f1_overlap")
_RARE = 5  # units with a match, or with a miss; resamples of fewer understate the error
NOTHING_MARKED = "nothing was marked on an object that two reviewers read"
ONE_UNIT = "an interval needs spans on two objects, from two groups if there are groups"


@dataclass(frozen=True, kw_only=True, eq=False)
class Ratio:
    """Matched spans and all spans, for each independent unit that has any."""

    units: Ints
    matched: Floats
    spans: Floats

    @classmethod
    def of(cls, units: Ints, matched: Ints, spans: Ints) -> "Ratio":
        """Add up counts by unit."""
        marked = spans > 0
        ids, codes = densify(units[marked])
        tops, bottoms = (sum_by(codes, counts[marked], len(ids)) for counts in (matched, spans))
        return cls(units=ids, matched=tops, spans=bottoms)

    @property
    def value(self) -> float:
        return float(self.matched.sum() / self.spans.sum())


def panel_ratio(panel: Panel, name: str) -> Ratio:
    """Pool every meeting of two reviewers."""
    assert isinstance(panel, SpanPanel)
    counts = panel.per_meeting
    return Ratio.of(panel.units(panel.objects), counts.matched(name), counts.spans)


def below_target(panel: SpanPanel, target: float) -> Mask:
    """Whether each pair's exact F1 is clearly under the target, allowing for how many there are.

    The level is too strict for percentiles, and a crowd has too many pairs to resample, so this
    takes a ratio's standard error by formula.
    """
    first, _, pairs = panel.pairs
    counts, marked = panel.per_meeting, panel.per_meeting.spans > 0
    distinct, units = densify(panel.units(panel.objects[marked]))
    cells = count_cells(pairs[marked], units, len(first), len(distinct))
    matched, spans = (sum_by(cells.cell_of, x[marked], 0) for x in (2 * counts.exact, counts.spans))
    n, totals = np.maximum(np.bincount(cells.rows, minlength=len(first)), 2), cells.row_sums(spans)
    f1 = divide(cells.row_sums(matched), totals)
    squares = cells.row_sums((matched - f1[cells.rows] * spans) ** 2)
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
        """Estimate one of `F1S` for the whole panel."""
        if not panel.labels.n_pairable:
            return Estimate(undefined=NOTHING_SHARED)
        return self.estimate(panel_ratio(panel, name))

    def estimate(self, ratio: Ratio) -> Estimate:
        """Estimate an F1 from its counts."""
        n = len(ratio.units)
        if n < 2:
            lone = Estimate(value=ratio.value, no_interval=ONE_UNIT) if n else None
            return lone or Estimate(undefined=NOTHING_MARKED)
        matched, spans = self._totals(np.stack([ratio.matched, ratio.spans]))
        se, (low, high) = self._spread(matched / spans, n)
        # Resamples cannot show what hardly occurred, and perfect agreement would give [1, 1].
        # The exact binomial bound for n out of n is then the least that is allowed for.
        bound = ((1 - self.level) / 2) ** (1 / n)
        if np.count_nonzero(ratio.matched < ratio.spans) < _RARE:
            low = min(low, ratio.value * bound)
        if np.count_nonzero(ratio.matched) < _RARE:
            high = max(high, 1 - (1 - ratio.value) * bound)
        return Estimate(value=ratio.value, se=se, ci=(low, high))

    def difference(self, first: Ratio, second: Ratio) -> Difference:
        """Second minus first. A unit that is in both is drawn for both together."""
        n = min(len(first.units), len(second.units))
        if not n:
            return Difference(undefined=NOTHING_MARKED)
        value = second.value - first.value
        if n < 2:
            return Difference(value=value, no_interval=ONE_UNIT)
        units = np.union1d(first.units, second.units)
        counts = np.zeros((2, 2, len(units)))
        for own, ratio in zip(counts, (first, second), strict=True):
            own[:, np.searchsorted(units, ratio.units)] = ratio.matched, ratio.spans
        totals = self._totals(counts.reshape(4, -1))
        before, after = divide(totals[0::2], totals[1::2], np.nan)
        se, (low, high) = self._spread((after - before)[~np.isnan(after - before)], n)
        # An F1 of 0 or 1 never varies in a resample, so its exact bound is added to that side.
        for ratio, sign in ((first, -1), (second, 1)):
            if ratio.value in (0, 1) and (ci := self.estimate(ratio).ci):
                reach = sign * (ci[0] + ci[1] - 2 * ratio.value)
                low = value - float(np.hypot(value - low, min(reach, 0)))
                high = value + float(np.hypot(high - value, max(reach, 0)))
        return Difference(value=value, se=se, ci=(max(low, -1.0), min(high, 1.0)))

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
    """Compares rounds by one of `F1S`. With no chance term, there is nothing to confirm."""

    name: str
    distance: SpanDistance
    bootstrap: Bootstrap

    def measure(self, labels: CodedLabels) -> ObjectSet:
        panel = SpanPanel(labels, self.distance)
        return ObjectSet(
            panel=panel, kappa=self.bootstrap.panel(panel, self.name), agreement=Estimate()
        )

    def gain(self, first: ObjectSet, second: ObjectSet) -> Difference:
        ratios = panel_ratio(first.panel, self.name), panel_ratio(second.panel, self.name)
        return self.bootstrap.difference(*ratios)

    def agreement_gain(self, first: ObjectSet, second: ObjectSet) -> Difference:
        return self.gain(first, second)
