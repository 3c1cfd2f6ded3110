"""Is a gain only the work of a merge of categories that no codebook records?

Merging two categories raises kappa and percent agreement by itself. The one sign of it in the
labels is a category that was common and then all but vanishes.
"""

import numpy as np

from annolab.analysis.scheme import HARD_TO_MISS
from annolab.model.columns import Ints, Mask
from annolab.stats.categories import confused_boundaries
from annolab.stats.coefficients import Panel
from annolab.stats.labels import CodedLabels

_STRAYS = 0.05  # of a category's expected labels: people slip back into an old scheme now and then


def suspected_merges(before: Panel, after: CodedLabels) -> Ints:
    """Give each category the code that it would count as, had the vanished ones been merged.

    Nothing says where a category went, so it goes where it was most confused. That merge raises
    the earlier percent agreement most, and a gain that survives it survives any other.
    """
    vanished, appeared = _lacking(before.labels, after), _lacking(after, before.labels)
    codes = np.arange(after.n_categories)
    if not vanished.any():
        return codes
    # A new category may be a vanished one renamed, or an addition that hides a merge.
    merges = max(int(vanished.sum()) - int(appeared.sum()), 1)
    merges = min(merges, int(np.count_nonzero(before.labels.per_category)) - 2)
    confused = confused_boundaries(before)
    cost = confused.share * before.distance.between(confused.first, confused.second)
    touched = np.flatnonzero(vanished[confused.first] | vanished[confused.second])
    for at in touched[np.argsort(-cost[touched], kind="stable")]:
        sides = codes[confused.first[at]], codes[confused.second[at]]
        kept, gone = sorted(sides, key=lambda code: bool(vanished[code]))
        if merges > 0 and kept != gone and vanished[gone]:
            codes[codes == gone] = kept
            merges -= 1
    return codes


def _lacking(source: CodedLabels, other: CodedLabels) -> Mask:
    """Mark the categories that are common in `source` and as good as absent from `other`."""
    expected = source.per_category * (other.n_labels / source.n_labels)
    return (expected >= HARD_TO_MISS) & (other.per_category <= _STRAYS * expected)
