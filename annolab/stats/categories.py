"""Agreement category by category, for single and multi-label answers, and confused boundaries."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from annolab.core.columns import Floats, Ints
from annolab.stats.arrays import (
    count_cells,
    densify,
    divide,
    inner,
    keys_of,
    positions_by_code,
    starts_of,
    sum_at,
    sum_by,
    unroll,
)
from annolab.stats.bootstrap import SAMPLES
from annolab.stats.coefficients import NOTHING_SHARED, Panel, Terms, weighted_mean
from annolab.stats.estimates import (
    Estimate,
    classic_estimate,
    estimate_all,
    point_estimate,
    why_no_interval,
    with_score_intervals,
)
from annolab.stats.interval import TINY
from annolab.stats.labels import CodedLabels
from annolab.stats.masi import TickSets
from annolab.stats.weights import Distance

UNUSED = "nobody chose this category"
ONLY_ALONE = "this category was chosen only on objects with one label"
ALWAYS = "everybody always chose this category"


def specific_agreement(labels: CodedLabels) -> Floats:
    """For each category, the chance that a second reviewer chose it given that one did.

    NaN for a category that no pairable object was given.
    """
    cells, size = labels.object_cells, labels.n_categories
    matched = sum_by(cells.columns, cells.counts * (cells.counts - 1), size)
    possible = sum_by(cells.columns, cells.counts * (labels.per_object[cells.rows] - 1), size)
    return divide(matched, possible, np.nan)


def category_estimates(
    panel: Panel,
    chosen: Iterable[int],
    name: str = "conger",
    *,
    level: float = 0.95,
    method: str = "score",
    seed: int = 0,
    samples: int = SAMPLES,
    labels_of: Sequence[Ints] | None = None,
) -> list[Estimate]:
    """Conger's kappa or alpha for each chosen category against all the rest, unweighted.

    Where a label can have several categories, `labels_of` lists the labels that have each.
    """
    labels = panel.labels
    if labels.n_pairable == 0:
        return [Estimate(undefined=NOTHING_SHARED) for _ in chosen]
    if labels_of is None:
        labels_of = positions_by_code(labels.categories, labels.n_categories)
    binary = _AgainstRest(panel, labels_of)
    no_interval = why_no_interval(labels, method)
    estimates, spreads = [], {}
    for position, category in enumerate(chosen):
        if not len(labels_of[category]):
            estimates.append(Estimate(undefined=UNUSED, pa=1.0, pe=1.0))
            continue
        terms = binary.alpha(category) if name == "alpha" else binary.conger(category)
        if terms.expected < TINY:
            found = point_estimate(terms, ALWAYS if terms.shares[1] else ONLY_ALONE)
        elif no_interval:
            found = replace(point_estimate(terms), no_interval=no_interval)
        elif method == "score":
            found, spreads[position] = point_estimate(terms), panel.spread(name, terms)
        elif method == "classic":
            found = classic_estimate(labels, name, terms, level)
        else:
            chose = np.bincount(labels_of[category], minlength=labels.n_labels)
            merged = Panel(replace(labels, categories=chose, n_categories=2))
            drawn = estimate_all(
                merged, [name], level=level, method=method, seed=seed, samples=samples
            )
            found = drawn[name]
        estimates.append(found)
    bounded = with_score_intervals([estimates[at] for at in spreads], [*spreads.values()], level)
    for position, found in zip(spreads, bounded, strict=True):
        estimates[position] = found
    return estimates


class _AgainstRest:
    """The terms of "is it this category?", from that category's labels and the panel's layout."""

    def __init__(self, panel: Panel, labels_of: Sequence[Ints]) -> None:
        self.labels = labels = panel.labels
        self.inverse_pairs = divide(1, panel.ordered_pairs)
        self.pairable = labels.pairable.astype(np.float64)
        self.sizes = self.pairable * labels.per_object
        self.labels_of = labels_of

    def _votes(self, category: int) -> tuple[Floats, Floats]:
        """How many labels each object has in the category, and its disagreement over that."""
        labels = self.labels
        votes = np.bincount(labels.objects[self.labels_of[category]], minlength=labels.n_objects)
        return votes * self.pairable, 2 * votes * (labels.per_object - votes) * self.inverse_pairs

    def conger(self, category: int) -> Terms:
        labels, own = self.labels, self.labels_of[category]
        r, reviewers = labels.n_reviewers, labels.reviewers[own]
        rates = np.bincount(reviewers, minlength=r) / labels.per_reviewer
        others = (rates.sum() - rates) / (r - 1)
        slopes = 2 * (1 - 2 * others) / (r * labels.per_reviewer)
        to_expected = sum_by(labels.objects[own], slopes[reviewers], labels.n_objects)
        to_expected -= sum_at(labels.objects, slopes * rates, labels.reviewers, labels.n_objects)
        observed, to_observed = weighted_mean(self._votes(category)[1], self.pairable)
        share = len(own) / labels.n_labels
        return Terms(
            observed=observed,
            expected=2 * inner(rates, 1 - others) / r,
            to_observed=to_observed,
            to_expected=to_expected,
            shares=np.array([1 - share, share]),
            distance=Distance(2),
        )

    def alpha(self, category: int) -> Terms:
        votes, disagreement = self._votes(category)
        total = float(self.sizes.sum())
        share = float(votes.sum()) / total
        observed, to_observed = weighted_mean(disagreement, self.sizes)
        return Terms(
            observed=observed,
            expected=2 * share * (1 - share),
            to_observed=to_observed,
            to_expected=2 * (1 - 2 * share) * (votes - share * self.sizes) / total,
            shares=np.array([1 - share, share]),
            distance=Distance(2),
            correction=1 - 1 / total,
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class Boundaries:
    """Pairs of categories given to the same object, most confused first, `first` < `second`."""

    first: Ints
    second: Ints
    objects: Ints
    """How many objects were given both."""
    share: Floats
    """The boundary's part of all disagreement, unweighted, with every object counting once."""


def rank_boundaries(
    swaps: Iterable[tuple[Ints, Ints, Ints, Floats]], n_categories: int, total: float
) -> Boundaries:
    """Add up swaps, given as their objects, their two categories and their parts of `total`.

    They come in chunks that divide no object.
    """
    none, size = np.zeros(0, dtype=np.intp), max(n_categories, 1)
    keys, masses, counts = [none], [np.zeros(0)], [none]
    for objects, one, other, mass in swaps:
        distinct, at = densify(keys_of(np.minimum(one, other), np.maximum(one, other), size))
        held, places = densify(objects)
        keys.append(distinct)
        masses.append(sum_by(at, mass, 0))
        counts.append(np.bincount(count_cells(at, places, len(distinct), len(held)).rows))
    distinct, at = densify(np.concatenate(keys))
    share = divide(sum_by(at, np.concatenate(masses), 0), total)
    order = np.argsort(-np.round(share, 12), kind="stable")
    return Boundaries(
        first=distinct[order] // size,
        second=distinct[order] % size,
        objects=sum_by(at, np.concatenate(counts), 0).astype(np.intp)[order],
        share=share[order],
    )


def confused_boundaries(panel: Panel) -> Boundaries:
    """Rank the pairs of categories that two reviewers gave to the same object."""
    labels, cells = panel.labels, panel.labels.object_cells
    unlike = labels.per_object**2 - cells.row_sums(cells.counts**2)  # ordered pairs of labels
    swaps = (
        (cells.rows[left], cells.columns[left], cells.columns[right], mass)
        for left, right, mass in differing_cells(panel)
    )
    total = float(divide(unlike, panel.ordered_pairs).sum()) / 2
    return rank_boundaries(swaps, labels.n_categories, total)


def differing_cells(panel: Panel) -> Iterator[tuple[Ints, Ints, Floats]]:
    """Yield each two cells of one object, and the share of its ordered label pairs they make."""
    cells, ordered = panel.labels.object_cells, panel.ordered_pairs
    for block in cells.blocks():
        left, right = (block[:, side].ravel() for side in np.triu_indices(block.shape[1], 1))
        pairs = cells.counts[left] * cells.counts[right]
        yield left, right, pairs / ordered[cells.rows[left]]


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
