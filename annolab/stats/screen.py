"""Testing whether a pair or a reviewer disagrees more than colleagues on the same objects.

If reviewers are interchangeable, a candidate's score on an object is a random draw from all the
scores on that object. Summing gives a z statistic, corrected for skew. Objects with two labels
offer no colleagues, and score zero. Where objects come in groups, what is drawn is a candidate's
sum over a group.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from annolab.core.columns import Floats, Ints, Mask
from annolab.stats.arrays import Numbers, count_cells, divide, slices, sum_at, sum_by
from annolab.stats.coefficients import Panel
from annolab.stats.distributions import gamma_tail, normal_tail
from annolab.stats.interval import TINY
from annolab.stats.labels import CodedLabels

FALSE_ALARM_RATE = 0.05
MIN_EXCESS = 0.10
MIN_OBJECTS_FOR_LOWEST = 5
_MOST_SKEW = 6  # past this, the approximation gives a positive variable a negative median


@dataclass(frozen=True, kw_only=True, eq=False)
class Screen:
    """Each pair's or reviewer's test. One with no object to test has excess 0 and p = 1."""

    objects: Ints
    """How many of the candidate's objects have three labels or more."""
    excess: Floats
    """Disagreement beyond the colleagues', on the scale of kappa."""
    p: Floats

    @cached_property
    def p_holm(self) -> Floats:
        return holm(self.p, int(np.count_nonzero(self.objects)))

    @property
    def flagged(self) -> Mask:
        return (self.p_holm <= FALSE_ALARM_RATE) & (self.excess >= MIN_EXCESS)

    def figures(self, at: int) -> dict[str, Any]:
        """One candidate's `excess` and `p_holm`, which are None if they could not be tested."""
        tested = self.objects[at] > 0
        return {
            "excess": float(self.excess[at]) if tested else None,
            "p_holm": float(self.p_holm[at]) if tested else None,
        }

    @cached_property
    def lowest(self) -> int | None:
        """The one candidate who stands out most, if any does: a pointer that may be chance."""
        excess = np.where(self.objects >= MIN_OBJECTS_FOR_LOWEST, self.excess, 0)
        largest = excess.max(initial=0)
        leaders = np.flatnonzero(excess >= largest - TINY)
        return int(leaders[0]) if largest >= MIN_EXCESS and len(leaders) == 1 else None


def cell_scores(panel: Panel) -> Floats:
    """For each of the objects' cells, a label's mean distance to the others, less the object's."""
    rows, sizes = panel.labels.object_cells.rows, panel.labels.per_object
    scores: Floats = divide(panel.to_rest, sizes[rows] - 1) - panel.disagreement[rows]
    scores *= (sizes >= 3)[rows]
    return scores


def screen_reviewers(panel: Panel) -> Screen:
    """Screen each reviewer, in the order of their codes."""
    labels, cells = panel.labels, panel.labels.object_cells
    sizes = labels.per_object
    tested = labels.has_colleagues
    scores = cell_scores(panel)
    squares = panel.cell_shares * scores**2
    moments = cells.row_sums(squares), cells.row_sums(squares * scores)
    del squares

    def scored() -> Iterator[tuple[Ints, Ints, Floats]]:
        yield labels.reviewers, labels.objects, scores[cells.cell_of]

    def total(values: Numbers, places: Ints) -> Floats:
        return sum_at(labels.reviewers, values, places, labels.n_reviewers)

    variance, skew = allow_for_groups(labels, moments, scored())
    return screen_sums(
        panel,
        objects=total(tested, labels.objects).astype(np.intp),
        score=total(scores, cells.cell_of),
        variance=total(variance, labels.objects),
        skew=total(skew, labels.objects),
        # A reviewer is part of the mean they are compared with; m/(m−2) takes them out of it.
        excess=total(scores * divide(sizes, sizes - 2)[cells.rows], cells.cell_of),
    )


def pair_score_moments(panel: Panel) -> tuple[Floats, Floats]:
    """For each object, the second and third central moments of the distance in its pairs."""
    distance, means = panel.distance, panel.disagreement
    squares, cubes = (
        means if power is distance else panel.mean_between(power)
        for power in (distance.squared, distance.cubed)
    )
    variances, skews = np.empty(len(means)), np.empty(len(means))
    for part in slices(len(means)):
        mean, square = means[part], squares[part]
        variance, skew = square - mean**2, cubes[part] - mean * (3 * square - 2 * mean**2)
        # Left alone, rounding errors on objects whose pairs all score alike would add up.
        variances[part], skews[part] = np.where(variance > 1e-15, [variance, skew], 0)
    return variances, skews


def allow_for_groups(
    labels: CodedLabels,
    moments: tuple[Floats, Floats],
    scored: Iterable[tuple[Ints, Ints, Floats]],
) -> tuple[Floats, Floats]:
    """Rescale each object's second and third moments to how the scores add up within its group.

    A reviewer who misreads one document is off on all its sentences, which is one piece of
    evidence and not many. `scored` gives candidates, objects and scores, in chunks that divide no
    candidate; it is read only if there are groups. A group of one object keeps its moments.
    """
    groups = labels.groups
    if groups is None:
        return moments
    variance, size = moments[0], int(groups.max(initial=0)) + 1
    independent, squares, cubes = np.zeros((3, size))
    for candidates, objects, scores in scored:
        cells = count_cells(candidates, groups[objects], int(candidates.max(initial=0)) + 1, size)
        sums = sum_by(cells.cell_of, scores, len(cells.rows))
        independent += sum_by(groups[objects], variance[objects], size)
        squares += sum_by(cells.columns, sums**2, size)
        cubes += sum_by(cells.columns, sums**3, size)
    shares = divide(variance, independent[groups])
    return shares * squares[groups], shares * cubes[groups]


def screen_sums(
    panel: Panel, *, objects: Ints, score: Floats, variance: Floats, skew: Floats, excess: Floats
) -> Screen:
    """Turn each candidate's sums over their objects into p-values and an excess."""
    varies = np.flatnonzero(variance > TINY)
    deviation = np.sqrt(variance[varies])
    z = score[varies] / deviation
    gamma = skew[varies] / (deviation * variance[varies])
    p = np.ones(len(objects))
    p[varies] = _skewed_tail(z, gamma)
    return Screen(objects=objects, excess=divide(excess, objects * panel.chance_disagreement), p=p)


def _skewed_tail(z: Floats, gamma: Floats) -> Floats:
    """The tail of a gamma distribution with this skew, by Wilson and Hilferty's cube root.

    That fails where a rare event is all the evidence, as when one in thousands misses a check.
    """
    skewed, normal = np.flatnonzero(gamma > 1e-6), z.copy()
    skew = gamma[skewed]
    normal[skewed] = 6 / skew * (np.cbrt(1 + skew * z[skewed] / 2) - 1) + skew / 6
    p, extreme = normal_tail(normal), np.flatnonzero(gamma > _MOST_SKEW)
    p[extreme] = gamma_tail(z[extreme], gamma[extreme])
    return p


def beyond_chance(flagged: Iterable[float | None], questions: int) -> bool:
    """Say, by Simes' test, whether flags with these p-values are more than so many questions give.

    >>> beyond_chance([0.02], 2), beyond_chance([0.02], 5), beyond_chance([0.02, 0.01], 4)
    (True, False, True)
    """
    ordered = sorted(p for p in flagged if p is not None)
    return any(p * questions <= FALSE_ALARM_RATE * rank for rank, p in enumerate(ordered, 1))


def holm(p: Floats, tests: int) -> Floats:
    """Holm's adjustment for so many tests; any further entries must be 1.

    >>> holm(np.array([0.04, 0.01, 0.03]), 3)
    array([0.06, 0.03, 0.06])
    """
    adjusted = np.ones(len(p))
    # Unless half the p-values are under 2/tests, the first one above it is already adjusted to 1.
    small = np.flatnonzero(p * tests < 2)
    if 2 * len(small) > tests:
        small = np.flatnonzero(p < 1)
    small = small[np.argsort(p[small])]
    scaled = p[small] * (tests - np.arange(len(small)))
    adjusted[small] = np.minimum(np.maximum.accumulate(scaled), 1)
    return adjusted
