"""Coefficients with their errors and intervals, as plain numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf, sqrt

import numpy as np

from annolab.core.errors import UsageError
from annolab.stats.arrays import inner
from annolab.stats.bootstrap import SAMPLES, resample
from annolab.stats.coefficients import COEFFICIENTS, Panel, Terms
from annolab.stats.distributions import student_quantile, student_tail
from annolab.stats.interval import TINY, Spread, score_interval
from annolab.stats.labels import CodedLabels

ONE_OBJECT = "an interval needs two objects that each have two labels"
ONE_GROUP = "an interval needs objects from two groups"
NO_ALTERNATIVE = "an interval needs a second category that reviewers could disagree on"
FEW_RESAMPLES = "the coefficient was undefined in most resamples"


@dataclass(frozen=True, slots=True, kw_only=True)
class Estimate:
    """A coefficient. `undefined` says why it has no value, `no_interval` why it has only that."""

    value: float | None = None
    se: float | None = None
    ci: tuple[float, float] | None = None
    undefined: str | None = None
    no_interval: str | None = None
    pa: float | None = None
    """Observed agreement."""
    pe: float | None = None
    """Agreement expected by chance."""
    p: float | None = None
    """The one-sided p-value against zero, with the classic interval only."""


def estimate_all(
    panel: Panel,
    names: Sequence[str] = COEFFICIENTS,
    *,
    level: float = 0.95,
    method: str = "score",
    seed: int = 0,
    samples: int = SAMPLES,
    population: float = inf,
) -> dict[str, Estimate]:
    """Estimate the named coefficients, with intervals by `method`: score, classic or bootstrap.

    `seed` and `samples` are for the bootstrap. `population`, the number of objects that these
    were drawn from, is for the classic interval, which is irrCAC's and ignores groups.
    """
    if method == "score":
        return score_estimates([panel], names, level)[0]
    estimates = {name: _point(panel, name) for name in names}
    defined = {name: point for name, point in estimates.items() if point.undefined is None}
    if reason := why_no_interval(panel.labels, method):
        return estimates | {name: replace(defined[name], no_interval=reason) for name in defined}
    if method == "bootstrap":
        return estimates | _with_bootstrap(panel, defined, level, seed, samples)
    return estimates | {
        name: classic_estimate(panel.labels, name, panel.terms(name), level, population)
        for name in defined
    }


def estimate(
    panel: Panel, name: str = "conger", *, level: float = 0.95, method: str = "score", seed: int = 0
) -> Estimate:
    """Estimate one coefficient; see `estimate_all`."""
    return estimate_all(panel, [name], level=level, method=method, seed=seed)[name]


def why_no_interval(labels: CodedLabels, method: str = "score") -> str | None:
    if labels.n_pairable < 2:
        return ONE_OBJECT
    return ONE_GROUP if method != "classic" and labels.n_pairable_groups < 2 else None


def point_estimate(terms: Terms, undefined: str | None = None) -> Estimate:
    """A coefficient's value and agreements, without an interval."""
    return Estimate(
        value=None if undefined else terms.value,
        undefined=undefined,
        pa=1 - terms.correction * terms.observed,
        pe=1 - terms.expected,
    )


def with_score_intervals(
    estimates: Sequence[Estimate], spreads: Sequence[Spread], level: float
) -> list[Estimate]:
    """Add the default interval to each estimate, in one bisection for them all."""
    if not spreads:
        return []
    spread = Spread.concat(spreads)
    lows, highs = score_interval(spread, level)
    return [
        replace(point, se=float(se), ci=(float(low), float(high)))
        for point, se, low, high in zip(estimates, spread.se(), lows, highs, strict=True)
    ]


def classic_estimate(
    labels: CodedLabels, name: str, terms: Terms, level: float, population: float = inf
) -> Estimate:
    """The t interval and one-sided p-value of Gwet's irrCAC 1.4."""
    n, value = labels.n_objects, terms.value
    if not population >= n:
        raise UsageError(
            f"A population of {population:g} is smaller than the {n:,} objects labelled.",
            "Give the number of objects that these were drawn from.",
        )
    influence, units = terms.influence(), labels.n_pairable
    if name != "alpha":
        # irrCAC takes the share of pairable objects as fixed, which inflates its error whenever
        # some objects have one label. Kept, since the point of this interval is to match it.
        influence, units = influence + value * (labels.pairable / labels.n_pairable - 1 / n), n
    se = sqrt((1 - n / population) * units / (units - 1) * inner(influence, influence))
    se = se if se > TINY else 0.0
    margin = float(student_quantile(level, n - 1)[0]) * se
    return replace(
        point_estimate(terms),
        se=se,
        ci=(value - margin, min(1.0, value + margin)),
        p=student_tail(value / se, n - 1) if se else None,
    )


def _point(panel: Panel, name: str) -> Estimate:
    undefined = panel.undefined(name)
    if panel.labels.n_pairable == 0:
        return Estimate(undefined=undefined)
    return point_estimate(panel.terms(name), undefined)


def score_estimates(
    panels: Sequence[Panel], names: Sequence[str], level: float
) -> list[dict[str, Estimate]]:
    """Estimate coefficients on several panels, all with groups or none, in one bisection."""
    found: list[dict[str, Estimate]] = [{} for _ in panels]
    places, spreads = [], []
    for panel, estimates in zip(panels, found, strict=True):
        reason = why_no_interval(panel.labels, "score")
        for name in names:
            estimates[name] = _point(panel, name)
            if estimates[name].undefined is not None:
                continue
            # Percent agreement is a straight-line function of Brennan–Prediger, so it borrows
            # its bounds.
            source = "bp" if name == "percent" else name
            if reason or panel.undefined(source):
                estimates[name] = replace(estimates[name], no_interval=reason or NO_ALTERNATIVE)
            else:
                places.append((panel, estimates, name))
                spreads.append(panel.spread(source))
    bounded = with_score_intervals([own[name] for _, own, name in places], spreads, level)
    for (panel, estimates, name), one in zip(places, bounded, strict=True):
        estimates[name] = _as_percent(one, panel.distance.mean) if name == "percent" else one
    return found


def _as_percent(found: Estimate, scale: float) -> Estimate:
    if found.ci is None or found.se is None:
        return found
    low, high = (max(0.0, 1 - scale * (1 - bound)) for bound in found.ci)
    return replace(found, se=found.se * scale, ci=(low, high))


def _with_bootstrap(
    panel: Panel, points: dict[str, Estimate], level: float, seed: int, samples: int
) -> dict[str, Estimate]:
    estimates = {}
    for name, values in resample(panel, list(points), np.random.default_rng(seed), samples).items():
        if len(values) <= samples / 2:
            estimates[name] = replace(points[name], no_interval=FEW_RESAMPLES)
            continue
        low, high = np.quantile(values, [(1 - level) / 2, (1 + level) / 2])
        se = float(values.std(ddof=1))
        estimates[name] = replace(points[name], se=se, ci=(float(low), float(high)))
    return estimates
