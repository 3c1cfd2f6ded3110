"""The only use of SciPy, loaded on first call because importing it is slow."""

import numpy as np
from numpy.typing import ArrayLike

from annolab.core.columns import Floats
from annolab.stats.arrays import densify


def student_quantile(level: float, df: ArrayLike) -> Floats:
    """The two-sided Student quantile for each whole number of degrees of freedom."""
    from scipy.special import stdtrit

    # A million pairs have only a few different sizes, and each quantile is found by iteration.
    distinct, position = densify(np.atleast_1d(df))
    return np.asarray(-stdtrit(distinct, (1 - level) / 2))[position]


def student_tail(t: float, df: float) -> float:
    """The chance that a Student variable exceeds t."""
    from scipy.special import stdtr

    return float(stdtr(df, -t))


def exact_bounds(share: float, size: ArrayLike, level: float) -> tuple[Floats, Floats]:
    """Clopper and Pearson's interval for a share, at each size, whole or not."""
    from scipy.special import betaincinv

    hits, misses, tail = np.multiply(share, size), np.multiply(1 - share, size), (1 - level) / 2
    return (
        np.where(hits > 0, betaincinv(hits, misses + 1, tail), 0.0),
        np.where(misses > 0, betaincinv(hits + 1, misses, 1 - tail), 1.0),
    )


def normal_quantile(level: float) -> float:
    """The two-sided normal quantile: 1.96 at 0.95."""
    from scipy.special import ndtri

    return float(-ndtri((1 - level) / 2))


def normal_tail(z: ArrayLike) -> Floats:
    """The chance that a standard normal variable exceeds each z."""
    from scipy.special import ndtr

    return np.asarray(ndtr(np.negative(z)))


def gamma_tail(z: Floats, skew: Floats) -> Floats:
    """The chance that a gamma variable with this skew is over z deviations above its mean."""
    from scipy.special import gammaincc

    shape = 4 / skew**2
    return np.asarray(gammaincc(shape, np.maximum(shape + z * np.sqrt(shape), 0)))


def f_quantile(level: float, first: float, second: float) -> float:
    """The upper end of the central interval of an F variable with these degrees of freedom."""
    from scipy.special import fdtri

    return float(fdtri(first, second, (1 + level) / 2))


def f_tail(f: float, first: float, second: float) -> float:
    """The chance that an F variable exceeds f."""
    from scipy.special import fdtrc

    return float(fdtrc(first, second, f))
