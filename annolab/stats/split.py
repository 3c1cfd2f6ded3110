"""Which objects divide the reviewers most."""

import numpy as np

from annolab.core.columns import Floats
from annolab.stats.coefficients import Panel


def split_scores(panel: Panel) -> Floats:
    """Each object's disagreement, shrunk by (m−1)/m so that two labels do not outrank many."""
    sizes = panel.labels.per_object
    return np.round(panel.disagreement * (sizes - 1) / sizes, 12)


def count_unanimous(panel: Panel) -> int:
    """How many pairable objects got one and the same category from everyone who labelled them."""
    labels = panel.labels
    categories_used = np.bincount(labels.object_cells.rows, minlength=labels.n_objects)
    return int(np.count_nonzero(labels.pairable & (categories_used == 1)))
