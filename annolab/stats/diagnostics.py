"""Explaining a coefficient: the objects and reviewers that lower it, and how to read it."""

import numpy as np

from annolab.core.columns import Floats
from annolab.stats.arrays import count_cells, divide, sum_at, sum_by
from annolab.stats.coefficients import Panel, kappas_of
from annolab.stats.interval import TINY
from annolab.stats.labels import CodedLabels

# Where a reader would expect the two figures to be alike, and one category explains the gap.
_HIGH_AGREEMENT, _LOW_KAPPA, _DOMINANT_SHARE = 0.7, 0.6, 0.75
_LANDIS_KOCH = ((0.2, "slight"), (0.4, "fair"), (0.6, "moderate"), (0.8, "substantial"))


def split_scores(panel: Panel) -> Floats:
    """Each object's disagreement, shrunk by (m−1)/m so that two labels do not outrank many."""
    sizes = panel.labels.per_object
    scores = sizes - np.float64(1)
    scores *= panel.disagreement
    scores /= sizes
    return scores.round(12, out=scores)


def count_unanimous(panel: Panel) -> int:
    """How many pairable objects got one and the same category from everyone who labelled them."""
    labels = panel.labels
    categories_used = np.bincount(labels.object_cells.rows, minlength=labels.n_objects)
    return int(np.count_nonzero(labels.pairable & (categories_used == 1)))


def without_each_reviewer(panel: Panel, name: str = "conger") -> Floats:
    """Conger's kappa or alpha with each reviewer left out in turn; NaN where it is undefined.

    It costs about one pass over the labels, however many reviewers there are.
    """
    labels, cells = panel.labels, panel.labels.object_cells
    if labels.n_reviewers < 3:
        return np.full(labels.n_reviewers, np.nan)
    sizes = labels.per_object
    left = sizes - 1
    # Each cell's object once one of that cell's labels is gone.
    after = (panel.disagreement * panel.ordered_pairs)[cells.rows] - 2 * panel.to_rest
    weights, weights_after = (
        np.where(m >= 2, m if name == "alpha" else 1, 0.0) for m in (sizes, left)
    )
    after *= divide(weights_after, left * (left - 1))[cells.rows]
    before = weights * panel.disagreement
    after -= before[cells.rows]
    who, size = labels.reviewers, labels.n_reviewers
    total = sum_at(who, weights_after - weights, labels.objects, size) + float(weights.sum())
    observed = divide(sum_at(who, after, cells.cell_of, size) + float(before.sum()), total, np.nan)
    if name == "alpha":
        expected = divide(_pooled_distance_after(panel), total * (total - 1))
    else:
        per_reviewer, others = panel.reviewer_chance.per_reviewer, labels.n_reviewers - 1
        expected = (per_reviewer.sum() - 2 * per_reviewer) / (others * (others - 1))
    return kappas_of(observed, expected)


def _pooled_distance_after(panel: Panel) -> Floats:
    """The distance summed over all pairs of the labels that stay pairable without each reviewer."""
    labels, distance = panel.labels, panel.distance
    sizes = labels.per_object[labels.objects]
    pairable, twos = np.flatnonzero(sizes >= 2), np.flatnonzero(sizes == 2)
    # On an object with two labels, the partner's label stops counting too.
    both = sum_by(labels.objects[twos], labels.categories[twos], labels.n_objects).astype(np.intp)
    partners = both[labels.objects[twos]] - labels.categories[twos]
    lost = count_cells(
        np.concatenate([labels.reviewers[pairable], labels.reviewers[twos]]),
        np.concatenate([labels.categories[pairable], partners]),
        labels.n_reviewers,
        labels.n_categories,
    )
    counts = np.bincount(labels.categories[pairable], minlength=distance.size).astype(np.float64)
    to_all = distance.times(counts)
    change = distance.within(lost, lost.counts) - 2 * to_all[lost.columns]
    return lost.row_sums(lost.counts * change) + float(counts @ to_all)


def is_paradox(labels: CodedLabels, agreement: float | None, kappa: float | None) -> bool:
    """Whether agreement is high and kappa low because one category far outnumbers the rest."""
    if agreement is None or kappa is None:
        return False
    commonest = int(labels.per_category.max()) / labels.n_labels
    high_and_low = agreement >= _HIGH_AGREEMENT - TINY and kappa < _LOW_KAPPA - TINY
    return high_and_low and commonest >= _DOMINANT_SHARE


def landis_koch(kappa: float) -> str:
    """The word that Landis and Koch (1977) give a kappa: a convention, never a verdict.

    >>> landis_koch(0.6), landis_koch(0.62)
    ('moderate', 'substantial')
    """
    # Their bands are stated to two places, which is also how a reader sees the figure.
    shown = round(kappa, 2)
    if shown < 0:
        return "poor"
    return next((word for top, word in _LANDIS_KOCH if shown <= top), "almost perfect")
