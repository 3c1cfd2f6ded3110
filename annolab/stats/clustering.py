"""Finding groups that nobody declared, from how reviewers' disagreement clusters in them."""

from collections.abc import Mapping
from typing import TypeVar

import numpy as np

from annolab.core.columns import Floats, Ints
from annolab.stats.arrays import Numbers, count_cells, divide, sum_by
from annolab.stats.coefficients import Panel
from annolab.stats.interval import TINY
from annolab.stats.labels import CodedLabels
from annolab.stats.screen import cell_scores

Key = TypeVar("Key")

FEWEST_GROUPS = 5  # in fewer, not even somebody who is off in every one could be flagged
_CLEAR = 2  # as a z score


def runs(size: int) -> dict[int, Ints]:
    """Cut the objects, in their order, into 5, 10, 20, 40 and 80 equal runs."""
    return {n: np.arange(size) * n // size for n in (FEWEST_GROUPS << k for k in range(5))}


def is_sorted(panel: Panel) -> bool:
    """Say whether the objects are in order of somebody's answers, the commonest, or the split.

    Such an order makes runs of disagreement out of any labels.
    """
    labels, cells = panel.labels, panel.labels.object_cells
    ranked = np.lexsort((-cells.counts, cells.rows))
    commonest = cells.columns[ranked][np.diff(cells.rows[ranked], prepend=-1) > 0]
    keys: list[Numbers] = [commonest, panel.disagreement.round(9), 1 * (panel.disagreement > 0)]
    for reviewer in np.flatnonzero(2 * labels.per_reviewer > labels.n_objects):
        own = labels.reviewers == reviewer
        keys.append(labels.categories[own][np.argsort(labels.objects[own])])
    return any(0 < np.count_nonzero(np.diff(k)) < len(np.unique(k)) <= len(k) / 2 for k in keys)


def most_clustered(panel: Panel, groupings: Mapping[Key, Ints], suspects: Ints) -> Key | None:
    """Choose the grouping in which disagreement clusters most, if it clearly does in any.

    Each of the `suspects`, who are reviewers, must have labelled in enough of its groups.
    """
    left = _residuals(panel)
    found = {key: _z(panel.labels, left, groups, suspects) for key, groups in groupings.items()}
    return max((key for key in found if found[key] >= _CLEAR), key=found.__getitem__, default=None)


def _residuals(panel: Panel) -> Floats:
    """Each label's score less its reviewer's mean, so that being off throughout leaves no trace."""
    labels = panel.labels
    tested = (labels.per_object >= 3)[labels.objects]
    scores = cell_scores(panel)[labels.object_cells.cell_of]
    sums, sizes = (sum_by(labels.reviewers, x, labels.n_reviewers) for x in (scores, 1.0 * tested))
    centred: Floats = (scores - divide(sums, sizes)[labels.reviewers]) * tested
    return centred


def _z(labels: CodedLabels, left: Floats, groups: Ints, suspects: Ints) -> float:
    """Say how far a reviewer's residuals go together within the objects' groups."""
    size = int(groups.max()) + 1
    cells = count_cells(labels.reviewers, groups[labels.objects], labels.n_reviewers, size)
    met = np.bincount(cells.rows, minlength=labels.n_reviewers)[suspects]
    if (met < FEWEST_GROUPS).any() or 2 * np.bincount(groups).max() > len(groups):
        return 0
    powers = left, left**2, (left**2) ** 2  # NumPy is quick only at squares
    sums, squares, fourths = (sum_by(cells.cell_of, each, len(cells.rows)) for each in powers)
    # Twice the variance of independent products: colleagues' scores on an object mirror each other.
    variance = 4 * (squares**2 - fourths).sum()
    return float((sums**2 - squares).sum() / np.sqrt(variance)) if variance > TINY else 0
