"""Comparing two rounds, to tell a rise on fresh objects from one on discussed objects only."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from annolab.core.errors import UsageError
from annolab.stats.arrays import inner
from annolab.stats.coefficients import Panel, headline
from annolab.stats.estimates import Estimate, score_estimates
from annolab.stats.labels import CodedLabels
from annolab.stats.weights import Distance

MIN_OBJECTS = 10
MARGIN = 0.15


@dataclass(frozen=True, kw_only=True, eq=False)
class ObjectSet:
    """One of the four sets of objects, measured."""

    panel: Panel
    kappa: Estimate
    agreement: Estimate

    @property
    def pairable(self) -> int:
        return self.panel.labels.n_pairable


@dataclass(frozen=True, slots=True, kw_only=True)
class Difference:
    """Later minus earlier. `undefined` and `no_interval` give reasons, as in an `Estimate`."""

    value: float | None = None
    se: float | None = None
    ci: tuple[float, float] | None = None
    rho: float | None = None
    """The correlation between the two estimates, from the objects or groups that they share."""
    undefined: str | None = None
    no_interval: str | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Comparison:
    coefficient: str
    baseline: ObjectSet
    repeated_before: ObjectSet
    repeated_after: ObjectSet
    fresh: ObjectSet
    fresh_gain: Difference
    fresh_agreement_gain: Difference
    repeated_gain: Difference
    memory_gap: Difference
    memory: bool
    verdict: str | None
    undefined: str | None
    """Why there is no verdict."""
    left_out: int
    """Later objects that are neither fresh nor repeated."""


class Yardstick(Protocol):
    """How a set of objects is measured, and the change from one set to another."""

    def measure(self, labels: CodedLabels) -> ObjectSet: ...
    def gain(self, first: ObjectSet, second: ObjectSet) -> Difference: ...
    def agreement_gain(self, first: ObjectSet, second: ObjectSet) -> Difference: ...


@dataclass(frozen=True)
class _Coefficient:
    name: str
    distance: Distance | None
    level: float

    def measure_all(self, sets: Sequence[CodedLabels]) -> list[ObjectSet]:
        panels = [Panel(labels, self.distance) for labels in sets]
        found = score_estimates(panels, [self.name, "percent"], self.level)
        return [
            ObjectSet(panel=panel, kappa=own[self.name], agreement=own["percent"])
            for panel, own in zip(panels, found, strict=True)
        ]

    def gain(self, first: ObjectSet, second: ObjectSet) -> Difference:
        return difference(self.name, first.panel, first.kappa, second.panel, second.kappa)

    def agreement_gain(self, first: ObjectSet, second: ObjectSet) -> Difference:
        return difference("percent", first.panel, first.agreement, second.panel, second.agreement)


def compare_rounds(
    earlier: CodedLabels,
    later: CodedLabels,
    distance: Distance | None = None,
    *,
    baseline_ids: ArrayLike,
    fresh_ids: ArrayLike,
    coefficient: str | None = None,
    level: float = 0.95,
    margin: float = MARGIN,
    yardstick: Yardstick | None = None,
) -> Comparison:
    """Compare two rounds that use the same ids and categories, on the reviewers given.

    Restrict both to their common reviewers first, unless the point is to compare two panels.
    `baseline_ids` and `fresh_ids` are the objects that were fresh in the earlier and the later
    round. `margin` is the largest change in kappa that counts as none. A `yardstick` measures by
    something other than a coefficient.
    """
    if not 0 < margin < 1:
        raise UsageError(
            f"The margin must lie between 0 and 1, not {margin:g}.", f"The default is {MARGIN}."
        )
    fresh_sets = earlier.of_objects(baseline_ids), later.of_objects(fresh_ids)
    # Someone who did the repeats and hardly any fresh objects unbalances only that set.
    name = coefficient or headline(earlier, later, parts=fresh_sets)
    repeated_ids = np.intersect1d(
        earlier.object_ids[earlier.pairable], later.object_ids[later.pairable], assume_unique=True
    )

    by_coefficient = _Coefficient(name, distance, level)
    rule = yardstick or by_coefficient
    gain = rule.gain

    sets = [*fresh_sets, earlier.of_objects(repeated_ids), later.of_objects(repeated_ids)]
    measured = map(yardstick.measure, sets) if yardstick else by_coefficient.measure_all(sets)
    baseline, fresh, before, after = measured
    fresh_gain, repeated_gain, gap = gain(baseline, fresh), gain(before, after), gain(fresh, after)
    agreement_gain = rule.agreement_gain(baseline, fresh)
    enough = min(baseline.pairable, after.pairable, fresh.pairable) >= MIN_OBJECTS
    memory = enough and all(rise.ci is not None and rise.ci[0] > 0 for rise in (repeated_gain, gap))
    verdict = _verdict_by_size(baseline.pairable, after.pairable, fresh.pairable)
    undefined = None
    if verdict is None and fresh_gain.ci and agreement_gain.ci:
        verdict = verdict_by_gains(fresh_gain.ci, agreement_gain.ci, memory=memory, margin=margin)
    elif verdict is None:
        lacking = agreement_gain if fresh_gain.ci else fresh_gain
        undefined = lacking.undefined or lacking.no_interval
    used = np.isin(later.object_ids, fresh_ids) | np.isin(later.object_ids, repeated_ids)
    return Comparison(
        coefficient=name,
        baseline=baseline,
        repeated_before=before,
        repeated_after=after,
        fresh=fresh,
        fresh_gain=fresh_gain,
        fresh_agreement_gain=agreement_gain,
        repeated_gain=repeated_gain,
        memory_gap=gap,
        memory=memory,
        verdict=verdict,
        undefined=undefined,
        left_out=int(np.count_nonzero(~used)),
    )


def _verdict_by_size(baseline: int, repeated: int, fresh: int) -> str | None:
    if fresh < MIN_OBJECTS <= repeated:
        return "repeat_only"
    return "too_few_objects" if min(baseline, fresh) < MIN_OBJECTS else None


def verdict_by_gains(
    kappa: tuple[float, float], agreement: tuple[float, float], *, memory: bool, margin: float
) -> str:
    """The verdict from the intervals of the two fresh gains.

    Kappa alone rises when the mix of categories evens out, so percent agreement must confirm it.
    """
    low, high = kappa
    if low > 0 and agreement[0] > 0:
        return "generalised"
    if high < 0 and agreement[1] < 0:
        return "worse"
    if memory:
        return "memorised_only" if low <= 0 and high < margin else "memory_effect"
    if low > 0 or high < 0:
        return "kappa_only"
    return "no_change" if -margin <= low and high <= margin else "too_few_objects"


def difference(
    name: str, first_panel: Panel, first: Estimate, second_panel: Panel, second: Estimate
) -> Difference:
    """Second minus first, by MOVER: one formula for the same, different or overlapping objects."""
    if first.value is None or second.value is None:
        return Difference(undefined=first.undefined or second.undefined)
    value = second.value - first.value
    if first.ci is None or second.ci is None or first.se is None or second.se is None:
        return Difference(value=value, no_interval=first.no_interval or second.no_interval)
    rho = _correlation(name, first_panel, second_panel)

    def combined(x: float, y: float) -> float:
        return sqrt(max(x * x + y * y - 2 * rho * x * y, 0))

    return Difference(
        value=value,
        se=combined(first.se, second.se),
        ci=(
            value - combined(second.value - second.ci[0], first.ci[1] - first.value),
            value + combined(second.ci[1] - second.value, first.value - first.ci[0]),
        ),
        rho=rho,
    )


def _correlation(name: str, first: Panel, second: Panel) -> float:
    (first_ids, x), (second_ids, y) = first.influence(name), second.influence(name)
    squares = inner(x, x), inner(y, y)
    if min(squares) <= 1e-20:
        return 0.0
    _, in_first, in_second = np.intersect1d(
        first_ids, second_ids, assume_unique=True, return_indices=True
    )
    return inner(x[in_first], y[in_second]) / sqrt(squares[0] * squares[1])
