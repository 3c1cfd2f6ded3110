"""Disagreement expected by chance: the one thing in which the six coefficients differ."""

from dataclasses import dataclass

import numpy as np

from annolab.core.columns import Floats
from annolab.stats.arrays import Cells, divide, inner, sum_by
from annolab.stats.weights import Distance


@dataclass(frozen=True, kw_only=True, eq=False)
class ReviewerChance:
    """Conger's chance term, in which every reviewer keeps their own category shares."""

    expected: float
    to_others: Floats
    """For each (reviewer, category) cell, its distance summed over the other reviewers' shares."""
    per_reviewer: Floats
    """The mean of that over each reviewer's labels."""


def reviewer_chance(cells: Cells, counts: Floats, distance: Distance) -> ReviewerChance:
    """Average over pairs of reviewers, given a count for each (reviewer, category) cell."""
    totals = cells.row_sums(counts)
    shares = counts / np.maximum(totals, 1)[cells.rows]
    everyone = distance.times(sum_by(cells.columns, shares, distance.size))
    to_others = everyone[cells.columns] - distance.within(cells, shares)
    per_reviewer = cells.row_sums(shares * to_others)
    present = int(np.count_nonzero(totals))
    return ReviewerChance(
        expected=float(per_reviewer.sum()) / max(present * (present - 1), 1),
        to_others=to_others,
        per_reviewer=per_reviewer,
    )


def pooled_chance(shares: Floats, distance: Distance) -> tuple[float, Floats]:
    """Fleiss' and Krippendorff's term, and each category's expected distance."""
    per_category = distance.times(shares)
    return inner(shares, per_category), per_category


def gwet_chance(shares: Floats, distance: Distance) -> tuple[float, Floats]:
    """Gwet's term, and each category's part in it."""
    scale = (1 - distance.mean) * divide(distance.size, distance.size - 1)
    per_category = 1 - scale * (1 - shares)
    return inner(shares, per_category), per_category
