"""The default interval, for any number of kappas at once.

As Wilson's interval does for a proportion, it keeps each value x that lies within t standard
errors of the estimate, taking the error that would hold *if x were true*. To make a higher x true,
the data are mixed with unanimous objects; to make a lower one true, with randomly labelled ones.
"""

from dataclasses import dataclass, fields
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike

from annolab.core.columns import Floats
from annolab.stats.arrays import ParallelArrays, divide, inner
from annolab.stats.distributions import student_quantile
from annolab.stats.weights import Distance

TINY = 1e-12
_HALVINGS = 50


@dataclass(frozen=True, kw_only=True, eq=False)
class Spread(ParallelArrays):
    """All that an interval needs to know of the data. The last axis runs over the kappas."""

    kappa: Floats
    sums: Floats
    """Shape (1 or 2, 3, kappas): A, B and C of V(x) = A − 2B(1−x) + C(1−x)², over objects and,
    if there are any, over groups."""
    unevenness: Floats
    """How much a label's expected distance from a random one depends on its category (s1)."""
    chance_variance: Floats
    """One object's variance under random labelling (v0)."""
    inverse_size: Floats
    """The mean of 1 / labels over pairable objects (h1)."""
    pairable: Floats
    units: Floats
    """Independent units that hold a pairable object: groups, or else objects."""

    def variance(self, x: Floats) -> Floats:
        """V(x), by objects or by groups, whichever is larger."""
        return reduce(np.maximum, self._variances(x))

    def _variances(self, x: Floats) -> list[Floats]:
        gap = 1 - x
        return [np.maximum(a + gap * (gap * c - 2 * b), 0) for a, b, c in self.sums]

    def _variances_at_estimate(self) -> Floats:
        # Where the three terms cancel, as when a reviewer never varied, only rounding is left.
        variances = np.array(self._variances(self.kappa))
        return np.where(variances > TINY * self.sums[:, 0], variances, 0)

    def se(self) -> Floats:
        return np.asarray(np.sqrt(self._variances_at_estimate().max(axis=0)))

    def effective_size(self) -> Floats:
        """How many independent objects the data are worth."""
        variances = self._variances_at_estimate()
        inflation = np.maximum(1, divide(variances[-1], variances[0]))
        worth = np.maximum(self.units, self.pairable / inflation)
        return np.where(variances[0] <= 1e-20, self.units, worth)

    def as_table(self) -> Floats:
        """Everything that is known of each kappa, in a column of its own."""
        others = (getattr(self, f.name) for f in fields(self) if f.name != "sums")
        return np.vstack([*self.sums, *others])


def chance_moments(
    mean: ArrayLike, mean_row_square: ArrayLike, mean_square: ArrayLike, inverse_pairs: float
) -> tuple[Floats, Floats]:
    """`unevenness` and `chance_variance` from moments of the distance between two random labels.

    With shares p and e = δp, the moments are pᵀe, pᵀe² and pᵀδ²p. `inverse_pairs` is the mean of
    1 / (m(m−1)) over pairable objects.
    """
    scale = np.square(mean)
    unevenness = np.maximum(divide(mean_row_square, scale) - 1, 0)
    scatter = divide(mean_square, scale) - 1
    return unevenness, np.maximum(2 * (scatter - 2 * unevenness) * inverse_pairs, 0)


def moments_of_shares(shares: Floats, distance: Distance) -> Floats:
    """The three moments that `chance_moments` takes, as a column each, for one set of shares."""
    expected = distance.times(shares)
    terms = (expected, expected**2, distance.squared.times(shares))
    return np.array([[inner(shares, term)] for term in terms])


def score_interval(spread: Spread, level: float = 0.95) -> tuple[Floats, Floats]:
    """Lower and upper bounds. Every kappa must be defined and rest on two units or more."""
    kappa, size = spread.kappa, spread.effective_size()
    t = student_quantile(level, spread.units - 1)
    lower, upper = _farthest(spread, size, t)
    # Mixing in random labels cannot reach below zero, so the variance at zero serves from there.
    at_zero = spread.chance_variance / size
    variance = np.where(kappa <= TINY, np.maximum(spread.variance(kappa), at_zero), at_zero)
    beyond = kappa - t * np.sqrt(variance)
    lower = np.where((kappa <= TINY) | (beyond <= 0), beyond, lower)
    return np.maximum(lower, np.minimum(-1, kappa)), np.where(kappa > 1 - TINY, 1.0, upper)


def _farthest(spread: Spread, size: Floats, t: Floats) -> Floats:
    """Bisect for the last values that the data do not reject: a row towards 0, and one towards 1.

    The search is over the share of objects mixed in, which moves kappa that share of the way.
    """
    way = np.array([[0.0], [1.0]]) - spread.kappa
    squared = way**2
    # The variance of one mixed-in object, random or unanimous, is floor + slope × (way left)².
    floor = np.array([[1.0], [0.0]]) * spread.chance_variance / size
    slope = 4 * spread.unevenness * np.array([spread.inverse_size, np.ones(len(size))]) / size
    slope, between, reach = slope * squared, squared / size, squared / t**2
    kept = np.zeros_like(way)
    for step in 0.5 ** np.arange(1, _HALVINGS + 1):
        mixed = kept + step
        own = 1 - mixed
        variance = own * spread.variance(spread.kappa + mixed * way)
        variance += mixed * (floor + own * (own * slope + between))
        kept = np.where(mixed * mixed * reach <= variance, mixed, kept)
    return np.asarray(spread.kappa + kept * way)
