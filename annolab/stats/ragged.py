"""Lists of different lengths, kept end to end in one array."""

import numpy as np

from annolab.core.columns import Ints
from annolab.stats.arrays import CHUNK


def starts_of(sizes: Ints) -> Ints:
    """Where each list begins."""
    return np.cumsum(sizes) - sizes


def unroll(starts: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """List the positions in some runs, each with the number of its run.

    >>> unroll(np.array([7, 0, 2]), np.array([2, 0, 1]))
    (array([0, 0, 2]), array([7, 8, 2]))
    """
    runs = np.repeat(np.arange(len(sizes)), sizes)
    return runs, (starts - starts_of(sizes))[runs] + np.arange(len(runs))


def positions_by_code(codes: Ints, size: int) -> list[Ints]:
    """For each code from 0 to size − 1, the positions that hold it."""
    # The narrowest integer type gets NumPy's radix sort.
    order = np.argsort(codes.astype(np.min_scalar_type(size)), kind="stable")
    return np.split(order, np.cumsum(np.bincount(codes, minlength=size)))[:-1]


def batches(costs: Ints) -> list[Ints]:
    """Cut positions into consecutive batches that each cost about a `CHUNK`."""
    cuts = np.flatnonzero(np.diff(starts_of(costs) // CHUNK)) + 1
    return np.split(np.arange(len(costs)), cuts)
