"""Every meeting of two reviewers on a text, with their spans matched."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from annolab.core.columns import Floats, Ints
from annolab.core.errors import InputError
from annolab.stats.arrays import densify, divide, sum_by
from annolab.stats.categories import Boundaries, rank_boundaries
from annolab.stats.coefficients import Panel
from annolab.stats.labels import CodedLabels
from annolab.stats.meetings import meetings
from annolab.stats.ragged import positions_by_code
from annolab.stats.screen import Screen, allow_for_groups, screen_sums
from annolab.stats.span_matching import Matches, SpanDistance, match_spans, span_distance
from annolab.stats.weights import Distance

MAX_COMPARISONS = 40_000_000


@dataclass(frozen=True, kw_only=True, eq=False)
class Tally:
    """Counts for each of some meetings, objects or pairs. A match uses up two of the `spans`."""

    spans: Ints
    exact: Ints
    overlap: Ints
    crossed: Ints

    def by(self, codes: Ints, size: int) -> "Tally":
        """Add up the entries that share a code."""
        counts = {field.name: getattr(self, field.name) for field in fields(self)}
        return Tally(**{k: sum_by(codes, v, size).astype(np.intp) for k, v in counts.items()})

    def take(self, chosen: Ints | slice) -> "Tally":
        return Tally(**{field.name: getattr(self, field.name)[chosen] for field in fields(self)})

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
    def per_meeting(self) -> Tally:
        found, size = self.matches, len(self.objects)
        first, second = (self.sets.sizes[self.labels.categories[side]] for side in self.met)
        return Tally(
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
        groups = self.labels.object_group_ids
        return -1 - self.labels.object_ids[objects] if groups is None else groups[objects]

    def meetings_of_reviewers(self) -> list[Ints]:
        """The meetings that each reviewer was in."""
        reviewers = self.labels.reviewers[np.column_stack(self.met).ravel()]
        return [at // 2 for at in positions_by_code(reviewers, self.labels.n_reviewers)]

    def per_category(self) -> tuple[Ints, Ints, Tally]:
        """Count by category and object, in that order; return those two and the counts."""
        labels, found, size = self.labels, self.matches, max(self.labels.n_objects, 1)
        rows, categories = self.sets.marks(labels.categories)
        keys, cells = densify(categories * size + labels.objects[rows])

        def count(meetings: Ints, categories: Ints) -> Ints:
            places = np.searchsorted(keys, categories * size + self.objects[meetings])
            return np.bincount(places, minlength=len(keys))

        counts = Tally(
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
