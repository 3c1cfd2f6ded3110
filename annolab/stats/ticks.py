"""Multi-label answers category by category."""

from dataclasses import replace

import numpy as np

from annolab.core.columns import Floats, Ints
from annolab.stats.arrays import divide, inner, sum_by
from annolab.stats.categories import Boundaries, differing_cells, rank_boundaries
from annolab.stats.coefficients import Panel
from annolab.stats.labels import CodedLabels
from annolab.stats.masi import TickSets
from annolab.stats.ragged import positions_by_code, starts_of, unroll


def one_per_tick(labels: CodedLabels, sets: TickSets) -> CodedLabels:
    """Repeat each label for each of its ticks: good for counting, and not for agreement."""
    rows, categories = sets.ticks(labels.categories)
    return replace(
        labels,
        objects=labels.objects[rows],
        reviewers=labels.reviewers[rows],
        categories=categories,
        n_categories=sets.n_categories,
    )


def labels_with_each(labels: CodedLabels, sets: TickSets) -> list[Ints]:
    """For each category, the labels that tick it."""
    rows, categories = sets.ticks(labels.categories)
    return [rows[at] for at in positions_by_code(categories, sets.n_categories)]


def positive_agreement(labels: CodedLabels, ticking: Ints) -> float | None:
    """The chance that a second reviewer ticked a category, given the labels that did."""
    objects = labels.objects[ticking]
    votes = np.bincount(objects).astype(np.float64)
    possible = int((labels.per_object[objects] - 1).sum())
    return inner(votes, votes - 1) / possible if possible else None


def swapped_ticks(panel: Panel, sets: TickSets) -> Boundaries:
    """Rank the pairs of categories of which each of two reviewers ticked one and not the other.

    Two answers that differ count once, shared equally among their swaps. An extra tick alone is
    disagreement without a swap, so the shares need not add up to 1.
    """
    cells, total = panel.labels.object_cells, 0.0
    found: list[tuple[Ints, Ints, Ints, Floats]] = []
    for left, right, mass in differing_cells(panel):
        objects = cells.rows[left]
        total += float(mass.sum())
        pairs, ours = _only_in(sets, cells.columns[left], cells.columns[right])
        owners, theirs = _only_in(sets, cells.columns[right], cells.columns[left])
        counts = np.bincount(owners, minlength=len(left))
        own, other = unroll(starts_of(counts)[pairs], counts[pairs])
        pairs = pairs[own]
        each = divide(mass, sum_by(pairs, np.ones(len(pairs)), len(left)))
        found.append((objects[pairs], ours[own], theirs[other], each[pairs]))
    return rank_boundaries(found, sets.n_categories, total)


def _only_in(sets: TickSets, first: Ints, second: Ints) -> tuple[Ints, Ints]:
    pairs, categories = sets.ticks(first)
    alone = ~sets.holds(second[pairs], categories)
    return pairs[alone], categories[alone]
