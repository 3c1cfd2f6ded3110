"""Measuring a selection of two rounds on its fresh and its repeated objects."""

import numpy as np

from annolab.analysis.basis import bootstrap_of, formula_of
from annolab.analysis.compound import COMPOUND
from annolab.analysis.selection import Selection
from annolab.model.columns import MISSING, Ints
from annolab.stats.comparison import Comparison, compare_rounds
from annolab.stats.f1 import F1Yardstick
from annolab.stats.labels import CodedLabels, code_labels
from annolab.stats.span_matching import SpanDistance


def measure_rounds(selection: Selection, name: str) -> Comparison:
    """Part the two rounds' labels again, and compare them with one id for each object."""
    history, options, (first, second) = selection.history, selection.options, selection.rounds
    is_earlier = np.arange(selection.labels.n_labels) < selection.round_sizes[0]
    earlier, later = selection.labels.subset(is_earlier), selection.labels.subset(~is_earlier)
    # Judged on the whole rounds: an object that only others labelled was still discussed.
    baseline, fresh = (
        found.objects[found.fresh | found.unknown]
        for found in map(history.freshness, (first, second))
    )
    if options.fresh:
        earlier, later = earlier.of_objects(baseline), later.of_objects(fresh)
    distance, yardstick = selection.distance, None
    if isinstance(distance, SpanDistance):
        yardstick = F1Yardstick(name, distance, bootstrap_of(options))
    return compare_rounds(
        earlier,
        _under_ids(later, history.objects(second), history.matches(second, first)),
        distance,
        coefficient=formula_of(name) if selection.type in COMPOUND else None,
        yardstick=yardstick,
        baseline_ids=baseline,
        fresh_ids=fresh,
        level=options.level,
        margin=options.margin,
    )


def _under_ids(labels: CodedLabels, objects: Ints, matches: Ints) -> CodedLabels:
    """Give the objects that were recognised by their text the ids that they had before."""
    found = matches[np.searchsorted(objects, labels.object_ids)]
    ids = np.where(found == MISSING, labels.object_ids, found)
    if np.array_equal(ids, labels.object_ids):
        return labels
    groups = labels.object_group_ids
    return code_labels(
        ids[labels.objects],
        labels.reviewer_ids[labels.reviewers],
        labels.categories,
        labels.n_categories,
        groups=None if groups is None else groups[labels.objects],
    )
