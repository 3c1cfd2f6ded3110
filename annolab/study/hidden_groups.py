"""Testing flags again where the objects come in groups that nobody declared."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from annolab.core.columns import MISSING, Ints
from annolab.stats.clustering import FEWEST_GROUPS, is_sorted, most_clustered, runs
from annolab.stats.screen import Screen
from annolab.study.selection import Selection

_ENOUGH_LABELS = 100_000  # to tell by; a larger round is thinned


def with_hidden_groups(
    selection: Selection, screen: Screen, suspects: Ints, again: Callable[[Selection], Screen]
) -> tuple[Screen, tuple[str, ...]]:
    """Screen `again` in the groups where disagreement clusters most, if it clearly does.

    `suspects` are the reviewers whom the flags name. A note says so if a flag is taken back.
    """
    labels = selection.labels
    if not len(suspects) or labels.groups is not None or labels.n_objects <= FEWEST_GROUPS:
        return screen, ()
    step = -(-labels.n_labels // _ENOUGH_LABELS)
    sample = selection.narrowed(labels.of_objects(labels.object_ids[::step]))
    named = np.isin(sample.labels.reviewer_ids, labels.reviewer_ids[suspects]).nonzero()[0]
    groupings = _groupings(sample)
    if is_sorted(sample.panel):
        groupings = {key: groups for key, groups in groupings.items() if isinstance(key, str)}
    best = most_clustered(sample.panel, groupings, named)
    if best is None:
        return screen, ()
    grouped = again(selection.narrowed(labels.grouped(_groupings(selection)[best])))
    allowed = replace(screen, p=np.maximum(screen.p, grouped.p))
    where = f'within each "{best}"' if isinstance(best, str) else "in runs of neighbouring objects"
    note = f"Disagreement clusters {where}, so a flag needs it in several."
    return allowed, (note,) if (allowed.flagged != screen.flagged).any() else ()


def _groupings(selection: Selection) -> dict[str | int, Ints]:
    """Group the objects by each field that is no list of answers, and into each number of runs."""
    ids = selection.labels.object_ids
    places = np.arange(len(ids))
    found: dict[str | int, Ints] = {
        name: np.where(column.codes == MISSING, len(column.values) + places, column.codes)
        for name, column in selection.study.fields(ids).items()
        if len(column.values) >= FEWEST_GROUPS
        and not set(column.values) <= set(selection.scale.categories)
    }
    return found | runs(len(ids))
