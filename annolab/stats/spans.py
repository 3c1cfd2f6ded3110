"""Matching spans one to one, for every two reviewers who marked the same text."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from annolab.core.columns import Floats, Ints, Mask
from annolab.core.errors import InputError
from annolab.stats.arrays import (
    ParallelArrays,
    chunks_by_cost,
    densify,
    divide,
    positions_by_code,
    starts_of,
    sum_by,
    unroll,
)
from annolab.stats.categories import Boundaries, rank_boundaries
from annolab.stats.coefficients import Panel
from annolab.stats.labels import CodedLabels
from annolab.stats.meetings import meetings
from annolab.stats.screen import Screen, allow_for_groups, screen_sums
from annolab.stats.weights import Distance

MAX_COMPARISONS = 40_000_000


class SpanSets:
    """Distinct answers. Each has `sizes` spans, which are distinct, not empty, and in order."""

    def __init__(self, sizes: Ints, spans: Ints, n_categories: int) -> None:
        """`spans` has a row of start, end and category for each span, answer after answer."""
        self.sizes, self.firsts, self.n_categories = sizes, starts_of(sizes), n_categories
        # Only the order of offsets matters, and their ranks cannot overflow a key.
        offsets, ranks = densify(spans[:, :2].ravel())
        self.starts, self.ends, self.categories = ranks[0::2], ranks[1::2], spans[:, 2]
        self.stride = len(offsets)
        self.keys = np.repeat(np.arange(len(sizes)), sizes) * self.stride + self.starts
        by_end = densify(self.ends * self.stride + self.starts)[1]
        # Equal for equal spans, and lower for one that ends earlier.
        self.ranks = by_end * n_categories + self.categories

    def marks(self, answers: Ints) -> tuple[Ints, Ints]:
        """List the answers' spans: each one's position in `answers`, and its category."""
        positions, spans = unroll(self.firsts[answers], self.sizes[answers])
        return positions, self.categories[spans]


@dataclass(frozen=True, kw_only=True, eq=False)
class Matches(ParallelArrays):
    """Matched spans, each under the position of its pair of answers."""

    exact: Ints
    exact_categories: Ints
    overlap: Ints  # as many as can be of one category that share a character
    overlap_categories: Ints
    crossed: Ints  # of the spans left over, those that overlap under different categories
    crossed_first: Ints
    crossed_second: Ints


def match_spans(sets: SpanSets, first: Ints, second: Ints) -> Matches:
    """Match the spans of each answer in `first` with those of the one beside it in `second`."""
    costs = sets.sizes[first] + sets.sizes[second] + 1
    chunks = chunks_by_cost(costs)
    return Matches.concat([_match(sets, first[some], second[some], some) for some in chunks])


class _Side:
    """The spans of one answer from each pair."""

    def __init__(self, sets: SpanSets, answers: Ints) -> None:
        self.sets, self.answers = sets, answers
        self.pairs, self.spans = unroll(sets.firsts[answers], sets.sizes[answers])
        self.shift = starts_of(sets.sizes[answers]) - sets.firsts[answers]

    def holding_starts_of(self, other: "_Side", skip: int) -> tuple[Ints, Ints]:
        """Pair each span with the other side's that start in it, from its start plus `skip`."""
        sets = self.sets
        base = other.answers[self.pairs] * sets.stride
        low = np.searchsorted(sets.keys, base + sets.starts[self.spans] + skip)
        high = np.searchsorted(sets.keys, base + sets.ends[self.spans])
        return unroll(low + other.shift[self.pairs], high - low)


def _match(sets: SpanSets, first: Ints, second: Ints, positions: Ints) -> Matches:
    one, other = _Side(sets, first), _Side(sets, second)
    forth, back = one.holding_starts_of(other, 0), other.holding_starts_of(one, 1)
    left, right = np.concatenate([forth[0], back[1]]), np.concatenate([forth[1], back[0]])
    ours, theirs = one.spans[left], other.spans[right]
    ranks = np.stack([sets.ranks[ours], sets.ranks[theirs]])
    ours, theirs = sets.categories[ours], sets.categories[theirs]
    exact = ranks[0] == ranks[1]
    overlap = _one_to_one(left, right, ranks, ours == theirs)
    free = ~np.isin(left, left[overlap]) & ~np.isin(right, right[overlap])
    crossed = _one_to_one(left, right, ranks, free)
    pairs = positions[one.pairs[left]]
    return Matches(
        exact=pairs[exact],
        exact_categories=ours[exact],
        overlap=pairs[overlap],
        overlap_categories=ours[overlap],
        crossed=pairs[crossed],
        crossed_first=ours[crossed],
        crossed_second=theirs[crossed],
    )


def _one_to_one(left: Ints, right: Ints, ranks: Ints, allowed: Mask) -> Ints:
    """Choose as many of the allowed overlaps as can be, using no span twice.

    Among intervals it is best to give the span that ends first its partner that ends first:
    whatever else that partner overlaps, the other candidates overlap too.
    """
    edges = np.flatnonzero(allowed)
    left, right = left[edges], right[edges]
    chosen = (np.bincount(left)[left] == 1) & (np.bincount(right)[right] == 1)
    contested = np.flatnonzero(~chosen)
    ranks = ranks[:, edges[contested]]
    contested = contested[np.lexsort((ranks.max(axis=0), ranks.min(axis=0)))]
    taken: set[int] = set()
    ends = (contested.tolist(), left[contested].tolist(), (~right[contested]).tolist())
    for edge, one, other in zip(*ends, strict=True):
        if one not in taken and other not in taken:
            taken.update((one, other))
            chosen[edge] = True
    return np.asarray(edges[chosen])


def span_distance(exact: Ints, overlap: Ints, spans: Ints) -> Floats:
    """One less the mean of exact and overlapping F1; 0 where neither marked anything."""
    return 1 - divide(exact + overlap, spans, 1.0)


@dataclass(frozen=True, eq=False, kw_only=True)
class SpanDistance(Distance):
    """`span_distance`, with a code for each of `sets`. Only answers on one text compare."""

    sets: SpanSets

    def between(self, first: Ints, second: Ints) -> Floats:
        found = match_spans(self.sets, first, second)
        exact, overlap = (
            np.bincount(x, minlength=len(first)) for x in (found.exact, found.overlap)
        )
        return span_distance(exact, overlap, self.sets.sizes[first] + self.sets.sizes[second])


@dataclass(frozen=True, kw_only=True, eq=False)
class SpanCounts(ParallelArrays):
    """Counts for each of some meetings, objects or pairs. A match uses up two of the `spans`."""

    spans: Ints
    exact: Ints
    overlap: Ints
    crossed: Ints

    def by(self, codes: Ints, size: int) -> "SpanCounts":
        """Add up the entries that share a code."""
        counts = {field.name: getattr(self, field.name) for field in fields(self)}
        return SpanCounts(**{k: sum_by(codes, v, size).astype(np.intp) for k, v in counts.items()})

    def matched(self, name: str) -> Ints:
        """The spans that have a partner, for `f1_exact` or `f1_overlap`."""
        return 2 * (self.exact if name == "f1_exact" else self.overlap)


class SpanPanel(Panel):
    """Labels whose codes stand for lists of spans. It has disagreements, and no chance terms."""

    def __init__(self, labels: CodedLabels, distance: Distance) -> None:
        assert isinstance(distance, SpanDistance)
        super().__init__(labels, distance)
        self.sets = distance.sets

    @property
    def chance_disagreement(self) -> float:
        """Spans placed at random hardly ever match."""
        return 1.0

    @cached_property
    def met(self) -> tuple[Ints, Ints]:
        """The two labels of each meeting, with the lower reviewer code first."""
        labels = self.labels
        partners = labels.per_object[labels.objects] - 1
        work = int((partners * (self.sets.sizes[labels.categories] + 1)).sum())
        if work > MAX_COMPARISONS:
            raise InputError(
                f"Comparing every reviewer's spans with every colleague's takes {work:,} "
                f"comparisons, and the limit is {MAX_COMPARISONS:,}.",
                "Choose part of the panel with --reviewers, or split the round.",
            )
        numbered = replace(labels, categories=np.arange(labels.n_labels))
        chunks = list(meetings(numbered)) if labels.n_pairable else []
        none = np.zeros(0, dtype=np.intp)
        return (
            np.concatenate([none, *(chunk.first_categories for chunk in chunks)]),
            np.concatenate([none, *(chunk.second_categories for chunk in chunks)]),
        )

    @cached_property
    def objects(self) -> Ints:
        """Each meeting's object."""
        return self.labels.objects[self.met[0]]

    @cached_property
    def pairs(self) -> tuple[Ints, Ints, Ints]:
        """The first and second reviewer of each pair, and each meeting's pair."""
        size = max(self.labels.n_reviewers, 1)
        first, second = (self.labels.reviewers[side] for side in self.met)
        keys, pairs = densify(first * size + second)
        return keys // size, keys % size, pairs

    @cached_property
    def matches(self) -> Matches:
        first, second = (self.labels.categories[side] for side in self.met)
        return match_spans(self.sets, first, second)

    @cached_property
    def per_meeting(self) -> SpanCounts:
        found, size = self.matches, len(self.objects)
        first, second = (self.sets.sizes[self.labels.categories[side]] for side in self.met)
        return SpanCounts(
            spans=first + second,
            exact=np.bincount(found.exact, minlength=size),
            overlap=np.bincount(found.overlap, minlength=size),
            crossed=np.bincount(found.crossed, minlength=size),
        )

    @cached_property
    def distances(self) -> Floats:
        """How far apart the two answers of each meeting are."""
        counts = self.per_meeting
        return span_distance(counts.exact, counts.overlap, counts.spans)

    @cached_property
    def to_rest(self) -> Floats:
        cells = self.labels.object_cells
        sums = [sum_by(cells.cell_of[side], self.distances, len(cells.rows)) for side in self.met]
        return (sums[0] + sums[1]) / cells.counts

    def units(self, objects: Ints) -> Ints:
        """The id of what each object is resampled with: its group, or else itself."""
        return self.labels.unit_ids[objects]

    def meetings_of_reviewers(self) -> list[Ints]:
        """The meetings that each reviewer was in."""
        reviewers = self.labels.reviewers[np.column_stack(self.met).ravel()]
        return [at // 2 for at in positions_by_code(reviewers, self.labels.n_reviewers)]

    def per_category(self) -> tuple[Ints, Ints, SpanCounts]:
        """Count by category and object, in that order; return those two and the counts."""
        labels, found, size = self.labels, self.matches, max(self.labels.n_objects, 1)
        rows, categories = self.sets.marks(labels.categories)
        keys, cells = densify(categories * size + labels.objects[rows])

        def count(meetings: Ints, categories: Ints) -> Ints:
            places = np.searchsorted(keys, categories * size + self.objects[meetings])
            return np.bincount(places, minlength=len(keys))

        counts = SpanCounts(
            spans=np.bincount(cells) * (labels.per_object[keys % size] - 1),
            exact=count(found.exact, found.exact_categories),
            overlap=count(found.overlap, found.overlap_categories),
            crossed=count(found.crossed, found.crossed_first)
            + count(found.crossed, found.crossed_second),
        )
        return keys // size, keys % size, counts

    def confused(self) -> Boundaries:
        """Rank the pairs of categories given to the same words, as shares of all differences."""
        found, counts = self.matches, self.per_meeting
        total = int((counts.spans - counts.exact - counts.overlap - counts.crossed).sum())
        objects = self.objects[found.crossed]
        swaps = (objects, found.crossed_first, found.crossed_second, np.ones(len(objects)))
        return rank_boundaries([swaps], self.sets.n_categories, total)

    def screen_pairs(self) -> Screen:
        """Screen each of `pairs` against the other pairs on the same objects."""
        first, _, pairs = self.pairs
        scores = self.distances - self.disagreement[self.objects]
        scores[np.abs(scores) < 1e-12] = 0

        def moment(power: int) -> Floats:
            sums = sum_by(self.objects, scores**power, self.labels.n_objects)
            return divide(2 * sums, self.ordered_pairs)

        scored = [(pairs, self.objects, scores)]
        moments = allow_for_groups(self.labels, (moment(2), moment(3)), scored)
        variance, skew = (sum_by(pairs, each[self.objects], len(first)) for each in moments)
        score = sum_by(pairs, scores, len(first))
        tested = np.bincount(pairs[self.labels.per_object[self.objects] >= 3], minlength=len(first))
        return screen_sums(
            self, objects=tested, score=score, variance=variance, skew=skew, excess=score
        )
