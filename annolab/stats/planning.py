"""How many objects it takes for the default interval to be no wider than a target."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import sqrt

import numpy as np
from numpy.typing import ArrayLike

from annolab.core.columns import Floats, Ints
from annolab.core.errors import InputError, UsageError
from annolab.stats.coefficients import Panel
from annolab.stats.estimates import why_no_interval
from annolab.stats.interval import (
    TINY,
    Spread,
    chance_moments,
    moments_of_shares,
    score_interval,
)
from annolab.stats.weights import Distance

MAX_OBJECTS = 10_000_000
MAX_REVIEWERS = 2000
_ROUNDING = 0.02  # of the shares' sum: thirds typed as 0.33 are meant to add up
_TRIED = 60  # sizes at a time, which reach `MAX_OBJECTS` in four steps


@dataclass(frozen=True, slots=True, kw_only=True)
class Need:
    objects: int | None
    """None if even `MAX_OBJECTS` would not do."""
    ci: tuple[float, float]
    """The interval to expect from that many."""


def plan_from_assumptions(
    kappa: float,
    panel_sizes: Sequence[int],
    shares: ArrayLike,
    width: float,
    *,
    distance: Distance | None = None,
    level: float = 0.95,
) -> list[Need]:
    """The need of each panel size, if every reviewer labels every object.

    Each reviewer is taken to see an object's true category with chance √kappa, and otherwise to
    draw from `shares`, which add up to 1.

    >>> plan_from_assumptions(0.7, [2], [0.5, 0.5], 0.2)[0].objects
    199
    """
    if not 0 <= kappa <= 1:
        raise UsageError(f"The expected kappa must lie between 0 and 1, not {kappa:g}.", "Try 0.7.")
    for size in panel_sizes:
        if not 2 <= size <= MAX_REVIEWERS:
            raise UsageError(
                f"A team has from 2 to {MAX_REVIEWERS:,} reviewers, not {size:,}.",
                "Give the number who label each object.",
            )
    p = np.asarray(shares, dtype=np.float64)
    distance = distance or Distance(len(p))
    _check_shares(p, distance)
    model = _Model(kappa, p / p.sum(), distance)
    return _smallest(Spread.concat([model.one_object(size) for size in panel_sizes]), width, level)


def plan_from_pilot(panel: Panel, name: str, width: float, *, level: float = 0.95) -> Need:
    """The need of a round like this one: the same reviewers, overlap and size of groups."""
    if reason := panel.undefined(name) or why_no_interval(panel.labels):
        raise InputError(
            f"These labels cannot serve as a pilot: {reason}.",
            "Plan from an expected kappa and category shares instead.",
        )
    return _smallest(panel.spread(name), width, level)[0]


def _check_shares(shares: Floats, distance: Distance) -> None:
    remedy = "Give each category's share of the labels, as in 0.8,0.2."
    outside = shares[~((shares >= 0) & (shares <= 1))]
    if outside.size:
        raise UsageError(f"A share must lie between 0 and 1, not {outside[0]:g}.", remedy)
    if abs(shares.sum() - 1) > _ROUNDING + TINY:
        raise UsageError(f"The shares add up to {shares.sum():g}, not 1.", remedy)
    if shares @ distance.times(shares) < TINY:
        raise UsageError("Kappa is undefined unless two categories have a share.", remedy)


def _scaled(spread: Spread, objects: Ints) -> Spread:
    growth = objects / spread.pairable
    return replace(
        spread,
        sums=spread.sums / growth,
        pairable=objects.astype(np.float64),
        units=np.maximum(np.round(spread.units * growth), 2),
    )


def _smallest(spread: Spread, width: float, level: float) -> list[Need]:
    if not 0 < width <= 2:
        raise UsageError(
            f"The interval's width must be above 0 and at most 2, not {width:g}.",
            "A width of 0.2 is about ±0.1.",
        )
    too_few = np.ones(len(spread.kappa), dtype=np.intp)
    enough = np.full(len(spread.kappa), MAX_OBJECTS)
    plans = np.arange(len(enough))
    copies = spread.take(plans.repeat(_TRIED))
    while (enough - too_few > 1).any():
        # From one above `too_few` to `enough`: many sizes cost no more to try than one does.
        steps = (np.outer(enough - too_few, np.arange(1, _TRIED + 1)) + _TRIED - 1) // _TRIED
        sizes = too_few[:, None] + steps
        low, high = score_interval(_scaled(copies, sizes.ravel()), level)
        narrow = (high - low <= width).reshape(sizes.shape) | (sizes == enough[:, None])
        first = narrow.argmax(axis=1)
        too_few, enough = np.where(first, sizes[plans, first - 1], too_few), sizes[plans, first]
    lows, highs = score_interval(_scaled(spread, enough), level)
    return [
        Need(objects=int(objects) if high - low <= width else None, ci=(float(low), float(high)))
        for objects, low, high in zip(enough, lows, highs, strict=True)
    ]


class _Model:
    """Labels on an object of true category j follow P_j = √κ·1_j + (1−√κ)p, independently."""

    def __init__(self, kappa: float, shares: Floats, distance: Distance) -> None:
        self.kappa, self.shares, self.distance = kappa, shares, distance
        self.moments = moments_of_shares(shares, distance)
        # The variance is quadratic in 1−x, so three points give its coefficients.
        self.parts = np.array([self._variance_parts(gap) for gap in (0, 1, -1)])

    def _variance_parts(self, gap: float) -> Floats:
        """For h = δ_kl − gap·(e_k + e_l): its variance between true categories, and within them
        that of one label's mean score and of the score itself."""
        p, distance = self.shares, self.distance
        hit = sqrt(self.kappa)
        miss = 1 - hit
        g = gap * distance.times(p)

        def h_times(mass: Floats) -> Floats:
            return distance.times(mass) - g * float(mass.sum()) - float(g @ mass)

        # P_j has only two parts, so every mean under it comes from products with p.
        own, to_p = -2 * g, h_times(p)
        squares_to_p = (
            distance.squared.times(p)
            - 2 * (g * distance.times(p) + distance.times(p * g))
            + (g**2 + 2 * g * (p @ g) + p @ g**2)
        )
        theta = hit**2 * own + 2 * hit * miss * to_p + miss**2 * (p @ to_p)
        one_label = hit * (hit * own + miss * to_p) ** 2 + miss * (
            hit**2 * squares_to_p + 2 * hit * miss * h_times(p * to_p) + miss**2 * (p @ to_p**2)
        )
        two_labels = hit**2 * own**2 + 2 * hit * miss * squares_to_p + miss**2 * (p @ squares_to_p)
        mean_square = p @ theta**2
        return np.array(
            [
                mean_square - (p @ theta) ** 2,
                p @ one_label - mean_square,
                p @ two_labels - mean_square,
            ]
        )

    def one_object(self, reviewers: int) -> Spread:
        pairs = reviewers * (reviewers - 1)
        mean, row_square, square = self.moments
        at_0, at_1, at_minus_1 = self.parts @ [1, 4 * (reviewers - 2) / pairs, 2 / pairs] / mean**2
        sums = [at_0, (at_minus_1 - at_1) / 4, (at_1 + at_minus_1) / 2 - at_0]
        unevenness, chance_variance = chance_moments(mean, row_square, square, 1 / pairs)
        return Spread(
            kappa=np.array([self.kappa], dtype=np.float64),
            sums=np.reshape(sums, (1, 3, 1)),
            unevenness=unevenness,
            chance_variance=chance_variance,
            inverse_size=np.array([1 / reviewers]),
            pairable=np.ones(1),
            units=np.ones(1),
        )
