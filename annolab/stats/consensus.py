"""One answer per object: by votes, or by the model of Dawid and Skene (1979)."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from annolab.core.columns import MISSING, Floats, Ints, Mask
from annolab.core.joins import find_rows
from annolab.core.options.judge import MAX_ITERATIONS
from annolab.stats.arrays import (
    Cells,
    count_cells,
    densify,
    divide,
    keys_of,
    starts_of,
    sum_by,
    unroll,
)
from annolab.stats.labels import CodedLabels

TOLERANCE = 1e-6
"""Estimation has converged once an object's probabilities move by less, on average.

In a crowd, a few objects creep on for thousands of iterations after the answers have settled.
"""
MAX_CANDIDATES = 32
"""With more categories, an object's truth is sought among this many of those it was given."""
_FLOOR = 1e-10  # a mistake that a reviewer has not made yet is unlikely, not impossible
_TIE = 1e-9
_NEGLIGIBLE = 1e-250


@dataclass(frozen=True, kw_only=True, eq=False)
class Support:
    """How far each candidate, a category for an object, is backed."""

    objects: Ints
    categories: Ints
    shares: Floats
    n_objects: int
    iterations: int = 0
    converged: bool = True

    def leading(self) -> Mask:
        """Mark each object's best candidate, or all of those that tie for it."""
        best = _largest(self.objects, self.shares, self.n_objects)
        return np.asarray(self.shares >= best[self.objects] - _TIE)


def vote_shares(labels: CodedLabels) -> Support:
    """Back each category by its share of the object's labels."""
    return _shares_of(labels.object_cells, labels)


def _shares_of(cells: Cells, labels: CodedLabels) -> Support:
    shares = cells.counts / labels.per_object[cells.rows]
    return Support(
        objects=cells.rows, categories=cells.columns, shares=shares, n_objects=cells.n_rows
    )


def weighed_shares(labels: CodedLabels, iterations: int = MAX_ITERATIONS) -> Support:
    """Back each category that an object was given by its Dawid–Skene probability among those.

    A lone label says nothing of who errs, so it stays as it is and takes no part in the estimates.
    """
    votes = vote_shares(labels)
    model = dawid_skene(labels.subset(labels.pairable[labels.objects]), iterations)
    objects = np.flatnonzero(labels.pairable)[model.objects]
    rows = find_rows([objects, model.categories], [votes.objects, votes.categories])
    # The votes decide where the model has no opinion, or its probabilities underflow.
    odds = votes.shares * _NEGLIGIBLE
    odds[rows[rows != MISSING]] += model.shares[rows != MISSING]
    shares = odds / sum_by(votes.objects, odds, labels.n_objects)[votes.objects]
    return replace(votes, shares=shares, iterations=model.iterations, converged=model.converged)


def medians(labels: CodedLabels, values: Sequence[float]) -> Ints:
    """Give each object the category of its median label, or `MISSING` if that falls between two.

    `values` places the categories on the scale.

    >>> from annolab.stats.labels import code_labels
    >>> medians(code_labels([0, 0, 0, 1, 1], [0, 1, 2, 0, 1], [2, 0, 1, 0, 2], 3), [1, 2, 3])
    array([ 1, -1], dtype=int32)
    """
    places, sizes = np.array(values), labels.per_object
    ordered = labels.categories[np.lexsort((places[labels.categories], labels.objects))]
    low, high = (ordered[starts_of(sizes) + middle] for middle in ((sizes - 1) // 2, sizes // 2))
    # Two categories may have one value, and then the median cannot choose between them.
    rival = places[labels.categories] == places[low][labels.objects]
    rival &= labels.categories != low[labels.objects]
    return np.where((low == high) & (sum_by(labels.objects, rival, len(sizes)) == 0), low, MISSING)


Estimator = Callable[[CodedLabels], Support]


@dataclass(frozen=True, kw_only=True, eq=False)
class Ticks:
    """The (object, category) pairs of a multi-label question on which yes wins or ties."""

    objects: Ints
    categories: Ints
    tied: Mask
    certainty: Floats
    """For each object, the winning side's share on its closest category."""
    iterations: int
    converged: bool


def tick_shares(
    labels: CodedLabels, sets: Sequence[Sequence[int]], size: int, estimator: Estimator | None
) -> Ticks:
    """Settle each of `size` categories as yes or no; a label's code stands for one of `sets`.

    Without an estimator it is by votes, which need only the ticks that were made.
    "None apply" has to be somebody's answer too. If it is nobody's, the best backed ticks tie.
    """
    sizes = np.array([len(ticks) for ticks in sets], dtype=np.intp)
    ticked = np.fromiter(chain.from_iterable(sets), np.intp)
    if estimator is None or not size:
        label_of, places = _members_of(sizes, labels.categories)
        cells = count_cells(labels.objects[label_of], ticked[places], labels.n_objects, size)
        yes = _shares_of(cells, labels)
    else:
        owners = np.repeat(np.arange(len(sets)), sizes)
        having = (np.isin(range(len(sets)), owners[ticked == category]) for category in range(size))
        yes = _yes_of_each(estimator(labels.recoded(has, 2)) for has in having)
    certainty = np.ones(labels.n_objects)
    np.minimum.at(certainty, yes.objects, np.maximum(yes.shares, 1 - yes.shares))
    keep = yes.shares >= 0.5 - _TIE
    answered = np.zeros(labels.n_objects, dtype=bool)
    answered[yes.objects[keep]] = True
    answered[labels.objects[sizes[labels.categories] == 0]] = True
    keep |= yes.leading() & ~answered[yes.objects]
    return Ticks(
        objects=yes.objects[keep],
        categories=yes.categories[keep],
        tied=yes.shares[keep] <= 0.5 + _TIE,
        certainty=certainty,
        iterations=yes.iterations,
        converged=yes.converged,
    )


def _yes_of_each(parts: Iterable[Support]) -> Support:
    """Join the backing for yes (code 1), from an estimate for each category in turn."""
    kept, iterations, converged = [], 0, True
    for category, part in enumerate(parts):
        yes = part.categories == 1
        kept.append((part.objects[yes], np.full(yes.sum(), category), part.shares[yes]))
        iterations, converged = max(iterations, part.iterations), converged and part.converged
    objects, categories, shares = map(np.concatenate, zip(*kept, strict=True))
    return Support(
        objects=objects,
        categories=categories,
        shares=shares,
        n_objects=part.n_objects,
        iterations=iterations,
        converged=converged,
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class _Links:
    """Which error rate links each label to each candidate of its object.

    The links come in equal blocks, which differ only by an offset into candidates and rates, so
    one block's arrays serve for all. A rate is a reviewer's chance of a label, given a truth.
    """

    start: Support
    blocks: int
    candidates: Ints
    rates: Ints
    rows: Ints
    """For each rate, its row (reviewer and truth) in the confusion matrices."""


def dawid_skene(labels: CodedLabels, iterations: int = MAX_ITERATIONS) -> Support:
    """Estimate the truths, each reviewer's confusions and the class prior by EM from the votes.

    A reviewer may have labelled an object several times.
    """
    if not labels.n_labels:
        return vote_shares(labels)
    few = labels.n_categories <= MAX_CANDIDATES
    links = _to_every_category(labels) if few else _to_given_categories(labels)
    shares, done, converged = links.start.shares, 0, False
    while done < iterations and not converged:
        before, shares = shares, _posterior(links, shares, _log_rates(links, shares))
        moved = float(np.abs(shares - before).sum()) / labels.n_objects
        done, converged = done + 1, moved < TOLERANCE
    return replace(links.start, shares=shares, iterations=done, converged=converged)


def _log_rates(links: _Links, shares: Floats) -> Floats:
    size = len(links.rows) // links.blocks
    blocks = np.split(shares, links.blocks)
    counts = np.concatenate([sum_by(links.rates, part[links.candidates], size) for part in blocks])
    counts = np.maximum(counts, _FLOOR)
    return np.asarray(np.log(counts / sum_by(links.rows, counts, 0)[links.rows]))


def _posterior(links: _Links, shares: Floats, log_rates: Floats) -> Floats:
    start, size = links.start, len(shares) // links.blocks
    blocks = np.split(log_rates, links.blocks)
    logs = np.concatenate([sum_by(links.candidates, block[links.rates], size) for block in blocks])
    prior = np.maximum(sum_by(start.categories, shares, 0) / start.n_objects, _FLOOR)
    logs += np.log(prior)[start.categories]
    logs -= _largest(start.objects, logs, start.n_objects)[start.objects]
    odds: Floats = np.exp(logs, out=logs)
    odds /= sum_by(start.objects, odds, start.n_objects)[start.objects]
    return odds


def _to_every_category(labels: CodedLabels) -> _Links:
    """Link each label to every category in use, with a block for each."""
    votes, cells, size = vote_shares(labels), labels.reviewer_cells, labels.n_objects
    used, places = densify(votes.categories)
    shares = np.zeros(len(used) * size)
    shares[places * size + votes.objects] = votes.shares
    start = Support(
        objects=np.tile(np.arange(size), len(used)),
        categories=np.repeat(used, size),
        shares=shares,
        n_objects=size,
    )
    rows = (np.arange(len(used))[:, None] * labels.n_reviewers + cells.rows).ravel()
    return _Links(
        start=start, blocks=len(used), candidates=labels.objects, rates=cells.cell_of, rows=rows
    )


def _to_given_categories(labels: CodedLabels) -> _Links:
    """Link each label, in one block, to the categories that its object was given most."""
    votes, cells, size = vote_shares(labels), labels.reviewer_cells, labels.n_objects
    order = np.lexsort((-votes.shares, votes.objects))
    given = np.bincount(votes.objects)
    kept = order[unroll(starts_of(given), np.minimum(given, MAX_CANDIDATES))[1]]
    objects, categories, shares = votes.objects[kept], votes.categories[kept], votes.shares[kept]
    shares = divide(shares, sum_by(objects, shares, size)[objects])
    label_of, candidates = _members_of(np.bincount(objects), labels.objects)
    keys, rates = densify(
        keys_of(cells.cell_of[label_of], categories[candidates], labels.n_categories)
    )
    cell_of, truths = np.divmod(keys, labels.n_categories)
    return _Links(
        start=Support(objects=objects, categories=categories, shares=shares, n_objects=size),
        blocks=1,
        candidates=candidates,
        rates=rates,
        rows=densify(cells.rows[cell_of] * labels.n_categories + truths)[1],
    )


def _members_of(sizes: Ints, chosen: Ints) -> tuple[Ints, Ints]:
    """Expand a choice of consecutive runs into their members: whose each is, and its position."""
    return unroll(starts_of(sizes)[chosen], sizes[chosen])


def _largest(codes: Ints, values: Floats, size: int) -> Floats:
    largest = np.full(size, -np.inf)
    np.maximum.at(largest, codes, values)
    return largest
