"""How far apart two categories are. A weight is one minus the distance."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from annolab.core.columns import Floats, Ints
from annolab.core.errors import UsageError
from annolab.stats.arrays import Cells, divide
from annolab.stats.labels import CodedLabels


@dataclass(frozen=True, eq=False)
class Distance:
    """Distances between `size` categories: symmetric, from 0 to 1, and 0 on the diagonal.

    Without a matrix, different categories are at distance 1 and nothing of size² is ever built.
    """

    size: int
    matrix: Floats | None = None

    def between(self, first: Ints, second: Ints) -> Floats:
        """The distance of each pair of categories."""
        if self.matrix is None:
            return np.asarray(first != second, dtype=np.float64)
        return self.matrix[first, second]

    def times(self, mass: Floats) -> Floats:
        """For each category, its summed distance to `mass`, which has an entry per category."""
        if self.matrix is None:
            return np.asarray(mass.sum() - mass)
        return self.matrix @ mass

    def within(self, cells: Cells, mass: Floats) -> Floats:
        """For each cell, its category's summed distance to the mass in the cells of its row."""
        if self.matrix is None:
            sums = cells.row_sums(mass)[cells.rows]
            sums -= mass
            return sums
        sums = np.empty_like(mass)
        for block in cells.blocks():
            categories = cells.columns[block]
            if 8 * block.shape[1] > self.size:
                # Rows this full are quicker as a matrix product than by looking up each distance.
                full = np.zeros((len(block), self.size))
                np.put_along_axis(full, categories, mass[block], axis=1)
                sums[block] = np.take_along_axis(full @ self.matrix, categories, axis=1)
            else:
                distances = self.matrix[categories[:, :, None], categories[:, None, :]]
                sums[block] = np.einsum("ikl,il->ik", distances, mass[block])
        return sums

    @cached_property
    def squared(self) -> "Distance":
        return self if self.matrix is None else Distance(self.size, self.matrix**2)

    @cached_property
    def cubed(self) -> "Distance":
        return self if self.matrix is None else Distance(self.size, self.matrix**3)

    @cached_property
    def mean(self) -> float:
        """The distance expected between two categories drawn with equal chances."""
        if self.size == 0:
            return 0.0
        return 1 - 1 / self.size if self.matrix is None else float(self.matrix.mean())

    def weights(self) -> Floats:
        """The full matrix of weights."""
        return np.eye(self.size) if self.matrix is None else 1 - self.matrix


def _gaps(values: Floats) -> Floats:
    return np.abs(np.subtract.outer(values, values))


def _ordinal(values: Floats) -> Floats:
    steps = _gaps(np.unique(values, return_inverse=True)[1].astype(np.float64))
    return steps * (steps + 1)


def _ratio(values: Floats) -> Floats:
    if values.min() < 0:
        raise UsageError(
            f"Ratio weights need a scale that starts at zero, and this one has {values.min():g}.",
            "Use linear or quadratic weights.",
        )
    return divide(_gaps(values), np.add.outer(values, values)) ** 2


def _bipolar(values: Floats) -> Floats:
    sums = np.add.outer(values, values)
    return divide(_gaps(values) ** 2, (sums - 2 * values.min()) * (2 * values.max() - sums))


_FAMILIES: dict[str, Callable[[Floats], Floats]] = {
    "linear": _gaps,
    "quadratic": lambda values: _gaps(values) ** 2,
    "ordinal": _ordinal,
    "radical": lambda values: np.sqrt(_gaps(values)),
    "ratio": _ratio,
    "circular": lambda values: np.sin(np.pi * _gaps(values) / (np.ptp(values) + 1)) ** 2,
    "bipolar": _bipolar,
}


def family_distance(family: str, size: int, values: ArrayLike | None = None) -> Distance:
    """A family of weights over the categories' values, which default to the positions 1, 2, 3…

    >>> family_distance("linear", 3).weights()[0]
    array([1. , 0.5, 0. ])
    """
    if family == "identity" or size < 2:
        return Distance(size)
    scale = np.arange(1.0, size + 1) if values is None else np.asarray(values, dtype=np.float64)
    if scale.shape != (size,) or not (np.abs(scale) < 1e100).all():
        raise UsageError(
            f"{family.capitalize()} weights need a finite value for each of the {size} categories.",
            "Give every category a value in the codebook, or none.",
        )
    return _scaled(_FAMILIES[family](scale))


def custom_distance(weights: Sequence[Sequence[float]] | Floats, size: int) -> Distance:
    """The distance behind a valid matrix of weights, which is not rescaled."""
    matrix = np.asarray(weights, dtype=np.float64)
    if matrix.shape != (size, size):
        raise UsageError(
            f"The weight matrix must be {size} × {size}.",
            "Give a row and a column per category, in the codebook's order.",
        )
    return Distance(size, 1 - (matrix + matrix.T) / 2)


def rank_distance(labels: CodedLabels) -> Distance:
    """Krippendorff's ordinal metric: quadratic in the mid-ranks of the pairable labels."""
    counts = labels.pairable_per_category
    return _scaled(_gaps(np.cumsum(counts) - counts / 2) ** 2)


def _scaled(distances: Floats) -> Distance:
    return Distance(len(distances), divide(distances, distances.max(initial=0)))
