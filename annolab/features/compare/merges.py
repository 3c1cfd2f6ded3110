"""Is a gain only the work of a merge of categories that no codebook records?

Merging two categories raises kappa and percent agreement by itself. The one sign of it in the
labels is a category that was common and then all but vanishes.
"""

import numpy as np

from annolab.core.columns import Ints, Mask
from annolab.core.text import quoted
from annolab.features.compare.rounds import measure_rounds
from annolab.stats.categories import confused_boundaries
from annolab.stats.coefficients import Panel
from annolab.stats.comparison import Comparison
from annolab.stats.labels import CodedLabels
from annolab.study.scheme import HARD_TO_MISS
from annolab.study.selection import Selection

_STRAYS = 0.05  # of a category's expected labels: people slip back into an old scheme now and then


def merge_behind_gain(selection: Selection, comparison: Comparison) -> str | None:
    """Say why a gain cannot be trusted, if a merge of categories would explain it."""
    if comparison.verdict != "generalised" or not selection.kind.single:
        return None
    labels, names = selection.labels, selection.scale.categories
    codes = _suspected_merges(comparison.baseline.panel, comparison.fresh.panel.labels)
    gone = np.flatnonzero(codes != np.arange(len(codes)))
    if not len(gone):
        return None
    merged = selection.narrowed(labels.recoded(codes, labels.n_categories))
    if measure_rounds(merged, selection.headline).verdict == "generalised":
        return None
    return (
        f"the later round all but drops {quoted([names[code] for code in gone])}, and the gain "
        f"may be no more than a merge into {quoted([names[c] for c in np.unique(codes[gone])])} "
        "would give. If categories were merged or renamed, say so with `replaces` in the later "
        "round's codebook, or give both rounds the same categories"
    )


def _suspected_merges(before: Panel, after: CodedLabels) -> Ints:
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
