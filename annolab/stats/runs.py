"""Stretches of one axis, as rows of start and end: characters, seconds, or a mask's pixels."""

import numpy as np

from annolab.stats.arrays import Numbers


def united(runs: Numbers) -> Numbers:
    """Sort runs, and join those that meet.

    >>> united(np.array([[7, 9], [0, 5], [1, 2]])).tolist()
    [[0, 5], [7, 9]]
    """
    starts, ends = np.sort(runs, axis=0).T
    apart = np.flatnonzero(starts[1:] > ends[:-1])
    return np.column_stack([starts[np.append(0, apart + 1)], ends[np.append(apart, -1)]])


def length(runs: Numbers) -> float:
    """Add up runs that do not overlap."""
    return float((runs[:, 1] - runs[:, 0]).sum())


def shared_length(first: Numbers, second: Numbers) -> float:
    """Return what two lists have in common. In each, runs are in order and do not overlap.

    >>> shared_length(np.array([[0, 5], [7, 9]]), np.array([[4, 8]]))
    2.0
    """
    before = np.append(0, np.cumsum(first[:, 1] - first[:, 0]))
    return length(np.interp(second, first.ravel(), np.repeat(before, 2)[1:-1]))
