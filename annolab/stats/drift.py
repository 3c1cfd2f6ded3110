"""Shiryaev–Roberts e-detectors of a rise in disagreement, and the risk of a lone label.

A label's score runs from 0 to 1. Arrays have a column for each week. docs/methods.md has the
formulas.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from math import log
from typing import NamedTuple

import numpy as np

from annolab.core.columns import Floats, Ints, Mask
from annolab.stats.arrays import ParallelArrays, divide, keys_of, slices, sum_by

WEEKS = 52
RECENT_WEEKS = 4
PER_REVIEWER = 20  # evidence at which an alarm is false in one year of twenty
TEAM_THRESHOLD = 400
CONFIRMS = 3  # the logarithm of evidence that stands by itself
_TOPIC_GAP = 3  # weeks, after which a short batch is over
_LONG_TOPIC = 6  # weeks
_SMALL_TEAM = 8  # fewer reviewers than this
_CLEAR = 2.5  # about two standard errors of a ratio of variances, times the root of their number
_LONG_BATCH = 2.75  # where batches last up to three weeks the ratio is 2, and up to twelve, 3.5
_LONG_SWING = 0.1  # what topics of eight weeks add, if they move disagreement by 11%
_FOLLOWS, _BEYOND_CHANCE = 2 / 3, 4  # a share of the usual distance, and standard errors
_TEAM_RISE, _TEAM_SWING, _BASELINE_WEEKS = 1.5, 0.04, 8


class Source(NamedTuple):
    """What a reviewer is compared with."""

    once: float  # ½ where each disagreement is scored for both of its sides
    rise: float  # the multiple of disagreement to look for
    slack: float  # the multiple of colleagues' that is still normal
    topical: bool = True  # it is measured on the reviewer's own batches


SOURCES = {
    "colleagues": Source(0.5, 1.5, 1.1),
    "gold": Source(1, 2, 1.25, topical=False),
    "model": Source(1, 1.4, 1.1),
}


@dataclass(frozen=True, kw_only=True, eq=False)
class Tally(ParallelArrays):
    """Scores by week, with a row for each reviewer or category."""

    n: Floats
    sums: Floats
    squares: Floats

    @classmethod
    def of(
        cls, rows: Ints, weeks: Ints, scores: Floats, size: int, weights: Floats | None = None
    ) -> "Tally":
        n, sums, squares = totals = np.zeros((3, size, WEEKS))
        for part in slices(len(rows)):
            keys, own = keys_of(rows[part], weeks[part], WEEKS), scores[part]
            counts = np.ones(len(keys)) if weights is None else weights[part]
            for total, values in zip(
                totals, (counts, counts * own, counts * own * own), strict=True
            ):
                np.add.at(total.ravel(), keys, values)
        return cls(n=n, sums=sums, squares=squares)

    def less(self, part: "Tally") -> "Tally":
        return Tally(
            n=self.n - part.n, sums=self.sums - part.sums, squares=self.squares - part.squares
        )

    def moments(self) -> tuple[float, float]:
        """Return the mean score, and the variance of a score divided by that."""
        total = self.sums.sum()
        mean = float(divide(total, self.n.sum()))
        return mean, max(float(divide(self.squares.sum(), total)) - mean, 0.01)


class Comparison:
    """Each reviewer's scores in one source, beside what colleagues scored in the same weeks."""

    def __init__(self, tally: Tally, source: Source, *, long_batches: bool) -> None:
        others = source.once * tally.n.sum(axis=0) - tally.n
        self.usable: Mask = (tally.n > 0) & (others > 0)
        n, observed = tally.n * self.usable, tally.sums * self.usable
        theirs = np.maximum(source.once * tally.sums.sum(axis=0) - observed, 0)
        expected, noise = n * divide(theirs, others), 1 + divide(n, others)
        mean, spread = tally.moments()
        swing = _swing(observed - expected, n, noise, mean, spread)
        if long_batches and source.topical:  # a year holds too few of them for a safe estimate
            swing = np.maximum(swing, _LONG_SWING)
        weights = 1 / (spread * noise + swing * mean * n)
        self.observed, self.expected = _onwards(weights * observed), _onwards(weights * expected)
        self.size = _onwards(weights * n)
        # What each week would add to `level`, had the reviewer twice the usual disagreement.
        gain = 2 * log(source.rise) - source.slack * (source.rise - 1)
        self.power = gain * weights * n * mean
        self.change = _change(self.observed, self.expected, source.rise)
        self.level = (
            self.observed * log(source.rise) - source.slack * (source.rise - 1) * self.expected
        )

    def multiples(self, reviewer: int, week: int) -> list[float]:
        """Give disagreement as a multiple of colleagues', before a week and from it on; or NaN."""
        own, theirs, _ = self._around(reviewer, week)
        return list(map(float, divide(own, theirs, np.nan)))

    def left_behind(self, reviewer: int, week: int) -> bool:
        """Say whether colleagues' disagreement fell in that week by more than their own rose."""
        own, theirs, size = self._around(reviewer, week)
        before, after = divide(own * theirs, size**2)
        return bool(after < before)

    def _around(self, reviewer: int, week: int) -> Floats:
        sums = np.array([one[reviewer] for one in (self.observed, self.expected, self.size)])
        return np.column_stack([sums[:, 0] - sums[:, week], sums[:, week]])


def following(tally: Tally) -> Mask:
    """Mark the weeks in which a reviewer is far closer to a model than most of the team is.

    They may have seen its answers, and everybody else would look worse beside them.
    """
    n, sums = _runs(tally.n, RECENT_WEEKS), _runs(tally.sums, RECENT_WEEKS)
    rates, present = np.sort(divide(sums, n, np.inf), axis=0), (n > 0).sum(axis=0)
    middle = rates[(present - 1) // 2, np.arange(len(present))]
    usual = n * np.where(present > 0, middle, 0)
    chance = _BEYOND_CHANCE * np.sqrt(usual * tally.moments()[1])
    starts = (sums < _FOLLOWS * usual) & (sums < usual - chance)
    return (_runs(starts[:, ::-1] * 1.0, RECENT_WEEKS)[:, ::-1] > 0) & (tally.n > 0)


def _swing(excess: Floats, n: Floats, noise: Floats, mean: float, spread: float) -> Floats:
    """Estimate how far topics move a reviewer's disagreement, as a relative variance a week.

    A topic that lasts moves many weeks together, which shows between runs of weeks. Drift moves
    them too and would hide itself, so each reviewer's allowance is estimated from the others.
    """

    def between_runs(length: int, gap: int) -> Floats:
        size = _runs(n, length)
        level = divide(_runs(excess, length), size)
        sampling, topical = (divide(_runs(n * x, length), size**2) for x in (noise, n))
        both = (size[:, gap:] > 0) & (size[:, :-gap] > 0)
        precision = both * divide(1, sampling[:, gap:] + sampling[:, :-gap])
        beyond = (level[:, gap:] - level[:, :-gap]) ** 2 * precision - both * mean * spread
        units = precision * (topical[:, gap:] + topical[:, :-gap]) * mean**2
        beyond, units = beyond.sum(axis=1), units.sum(axis=1)
        each = np.sort(divide(beyond, units)[units > 0])
        if length > 1 and len(each) >= _SMALL_TEAM:
            # A partner's runs move with one who drifts, so the two largest count as the third.
            beyond = np.minimum(beyond, each[-3] * units)
        return divide(beyond.sum() - beyond, units.sum() - units)[:, None]

    short = 2 * between_runs(1, _TOPIC_GAP)  # such a batch lasts about two weeks
    long = 1.5 * between_runs(_LONG_TOPIC, _LONG_TOPIC)  # and such a one may outlast a run
    return np.maximum(np.maximum(short, long), 0)


def in_long_batches(counts: Floats) -> bool:
    """Say whether reviewers keep their own topics for weeks, given labels by reviewer and category.

    Then the typical reviewer's mix of categories changes more than chance makes it in four
    weeks, and little of that in one.
    """
    n = counts.sum(axis=1, keepdims=True)
    if np.count_nonzero(n.any(axis=(1, 2))) < _SMALL_TEAM:
        # One who drifts would move the team's mix, and so everybody's gap from it.
        usual = divide(counts.sum(axis=2, keepdims=True), n.sum(axis=2, keepdims=True))
        moved = divide((counts - n * usual) ** 2, n).sum(axis=(1, 2)).argmax()
        counts, n = np.delete(counts, moved, axis=0), np.delete(n, moved, axis=0)
    team = divide(counts.sum(axis=0), n.sum(axis=0))
    gaps = divide(counts - n * team, n)
    noise = team * (1 - team) * (divide(1, n) - divide(1, n.sum(axis=0)))

    def change(weeks: int) -> tuple[float, bool]:
        """Return the mean squared change beyond chance, and whether that is clearly above 0."""
        both = (n[..., weeks:] > 0) & (n[..., :-weeks] > 0)
        seen = (both * (gaps[..., weeks:] - gaps[..., :-weeks]) ** 2).sum(axis=(1, 2))
        chance = (both * (noise[..., weeks:] + noise[..., :-weeks])).sum(axis=(1, 2))
        if not (chance > 0).any():
            return 0, False
        typical = np.median(divide(seen, chance)[chance > 0])  # so not one who drifts
        return (seen - chance).sum() / both.sum(), typical > 1 + _CLEAR / np.sqrt(both.sum())

    (weekly, _), (monthly, clear) = change(1), change(4)
    return bool(clear and monthly > _LONG_BATCH * weekly)


def _runs(values: Floats, length: int) -> Floats:
    """Sum the `length` weeks that begin with each week."""
    sums = _onwards(values)
    sums[:, :-length] -= sums[:, length:]
    return sums


def _onwards(values: Floats) -> Floats:
    return np.asarray(np.cumsum(values[..., ::-1], axis=-1)[..., ::-1])


def _change(observed: Floats, expected: Floats, rise: float) -> Floats:
    """The log-likelihood ratio of a rise in each week, given the total of all weeks."""
    later = divide(expected, expected[..., :1], 1.0)
    ratio: Floats = observed * log(rise) - observed[..., :1] * np.log1p((rise - 1) * later)
    return ratio


class Finding(NamedTuple):
    """One test of a reviewer or of the team."""

    evidence: float
    since: int  # the likeliest week of the change
    earliest: int  # the first that is nearly as likely

    @classmethod
    def of(cls, logs: Floats) -> "Finding":
        earliest = int(np.argmax(logs >= logs.max() - CONFIRMS))
        return cls(float(_evidence(logs)), int(logs.argmax()), earliest)


def _evidence(logs: Floats) -> Floats:
    return np.asarray(np.exp(np.minimum(logs, 700)).sum(axis=-1) / WEEKS)  # a float ends at e^709


class Watch:
    """The two tests of every reviewer, `change` and `level`, on all sources together."""

    def __init__(self, tallies: Mapping[str, Tally], mix: Floats, questions: int = 1) -> None:
        """`mix` counts labels by reviewer, category and week. All `questions` share the risk."""
        self.long_batches = in_long_batches(mix)
        self.sources = {name: self.compare(name, tally) for name, tally in tallies.items()}
        self.usable: Mask = np.any([one.usable for one in self.sources.values()], axis=0)
        scored = sum(tally.n[:, -RECENT_WEEKS:].sum(axis=1) for tally in tallies.values())
        self.threshold = questions * PER_REVIEWER * max(int(np.count_nonzero(scored)), 1)
        # A slip on a shared object shows against colleagues and the model, and must count once.
        # So must a long, hard topic, which shows on all objects.
        self._unshared = np.zeros((len(self.usable), 1))
        if {"colleagues", "model"} <= tallies.keys() and not self.long_batches:
            shared, every = (tallies[s].n.sum(axis=1)[:, None] for s in ("colleagues", "model"))
            self._unshared = np.maximum(1 - divide(shared, every), 0)
        self.change, self.level = (self._joined(test) for test in ("change", "level"))
        # The share of an alarm's evidence that each week would give, had disagreement doubled.
        self.power = self._summed("power", tuple(self.sources)) / log(WEEKS * self.threshold)

    def compare(self, source: str, tally: Tally) -> Comparison:
        return Comparison(tally, SOURCES[source], long_batches=self.long_batches)

    def fires(self, logs: Floats) -> Mask:
        """Mark the reviewers on whom one of the tests fires."""
        return _evidence(logs) >= self.threshold

    def _joined(self, test: str) -> Floats:
        """Average the evidence of every set of sources, in logarithms."""
        names = list(self.sources)
        sets = [
            self._summed(test, chosen)
            for size in range(len(names))
            for chosen in combinations(names, size + 1)
        ]
        return np.where(self.usable, np.logaddexp.reduce(sets) - log(len(sets)), -np.inf)

    def _summed(self, value: str, names: tuple[str, ...]) -> Floats:
        weights = {"model": self._unshared} if "colleagues" in names else {}
        return np.asarray(sum(getattr(self.sources[n], value) * weights.get(n, 1) for n in names))


def team_change(by_category: Tally) -> Floats:
    """Test for a rise in everybody's disagreement that the mix of categories does not explain."""
    n, observed = by_category.n.sum(axis=0), by_category.sums.sum(axis=0)
    mean, spread = by_category.moments()
    first = int(np.argmax(n > 0))
    early = by_category.take(slice(first, first + _BASELINE_WEEKS))
    rates = _shrunk(early.sums.sum(axis=1), early.n.sum(axis=1), mean, 10)
    weights = 1 / (spread + _TEAM_SWING * mean * n)
    plain, mixed = (
        _change(_onwards(weights * observed), _onwards(weights * expected), _TEAM_RISE)
        for expected in (n, rates @ by_category.n)
    )
    return np.where(n > 0, np.minimum(plain, mixed), -np.inf)


def risks(scored: tuple[Ints, Ints], scores: Floats, shape: tuple[int, int]) -> Floats:
    """Predict a label's score from its reviewer and its category, given those of some `scores`."""
    keys, size = keys_of(*scored, shape[1]), shape[0] * shape[1]
    n, sums = np.bincount(keys, minlength=size).reshape(shape), sum_by(keys, scores, size)
    sums, mean = sums.reshape(shape), float(divide(scores.sum(), len(scores)))
    rates = _shrunk(sums.sum(axis=0), n.sum(axis=0), mean, 20)
    levels = divide(sums.sum(axis=1) + 20 * mean, n @ rates + 20 * mean)
    return np.minimum(_shrunk(sums, n, np.outer(levels, rates), 50), 1)


def _shrunk(sums: Floats, n: Floats | Ints, usual: Floats | float, weight: int) -> Floats:
    """Average some scores with `weight` imagined ones of the usual size."""
    return np.asarray((sums + weight * usual) / (n + weight))
