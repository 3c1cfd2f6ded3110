"""Every two reviewers' marks on one object, spans or regions, matched and counted."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from annolab.core.columns import Floats, Ints
from annolab.core.errors import InputError
from annolab.stats.arrays import ParallelArrays, densify, divide, keys_of, positions_by_code, sum_by
from annolab.stats.categories import Boundaries, rank_boundaries
from annolab.stats.coefficients import Panel
from annolab.stats.labels import CodedLabels
from annolab.stats.matching import MarkSets, Matches
from annolab.stats.meetings import meetings
from annolab.stats.screen import Screen, allow_for_groups, screen_sums
from annolab.stats.weights import Distance

MAX_COMPARISONS = 40_000_000
MATCHED_KAPPA = "matched_kappa"


@dataclass(frozen=True, kw_only=True, eq=False)
class MarkCounts(ParallelArrays):
    """Counts for each of some meetings, objects or pairs. A match uses up two of the `marks`."""

    marks: Ints
    strict: Ints
    loose: Ints
    crossed: Ints

    def by(self, codes: Ints, size: int) -> "MarkCounts":
        """Add up the entries that share a code."""
        counts = {field.name: getattr(self, field.name) for field in fields(self)}
        return MarkCounts(**{k: sum_by(codes, v, size).astype(np.intp) for k, v in counts.items()})

    def matched(self, name: str) -> Ints:
        """The marks that have a partner, by the rule of one figure."""
        return 2 * (self.loose if name == "f1_overlap" else self.strict)

    @property
    def distances(self) -> Floats:
        """One less the mean of the two F1s; 0 where there is no mark."""
        return 1 - divide(self.strict + self.loose, self.marks, 1.0)


def _counted(sets: MarkSets, first: Ints, second: Ints, found: Matches) -> MarkCounts:
    strict, loose, crossed = (
        np.bincount(x, minlength=len(first)) for x in (found.strict, found.loose, found.crossed)
    )
    marks = sets.sizes[first] + sets.sizes[second] if sets.counts_missed else 2 * (loose + crossed)
    return MarkCounts(marks=marks, strict=strict, loose=loose, crossed=crossed)


@dataclass(frozen=True, eq=False, kw_only=True)
class MarkDistance(Distance):
    """A distance with a code for each of `sets`. Only answers on one object compare."""

    sets: MarkSets

    def between(self, first: Ints, second: Ints) -> Floats:
        return _counted(self.sets, first, second, self.sets.match(first, second)).distances


class MarkPanel(Panel):
    """Labels whose codes stand for lists of marks. It has disagreements, and no chance terms."""

    def __init__(self, labels: CodedLabels, distance: Distance) -> None:
        assert isinstance(distance, MarkDistance)
        super().__init__(labels, distance)
        self.sets = distance.sets

    @property
    def chance_disagreement(self) -> float:
        """Marks placed at random hardly ever match."""
        return 1.0

    @cached_property
    def shares(self) -> Floats:
        """Each category's share of the marks that have a partner."""
        found = self.matches
        given = [found.loose_categories] * 2 + [found.crossed_first, found.crossed_second]
        times = np.bincount(np.concatenate(given), minlength=self.sets.n_categories)
        return divide(times, times.sum())

    def chance(self, name: str, category: int | None = None) -> float:
        """The agreement that a figure takes out as chance, overall or on one category."""
        if name != MATCHED_KAPPA:
            return 0.0
        return float((self.shares**2).sum() if category is None else self.shares[category])

    @cached_property
    def met(self) -> tuple[Ints, Ints]:
        """The two labels of each meeting, with the lower reviewer code first."""
        labels = self.labels
        partners = labels.per_object[labels.objects] - 1
        work = int((partners * (self.sets.sizes[labels.categories] + 1)).sum())
        if work > MAX_COMPARISONS:
            raise InputError(
                f"Comparing every reviewer's marks with every colleague's takes {work:,} "
                f"comparisons, and the limit is {MAX_COMPARISONS:,}.",
                "Choose part of the team with --reviewers, or split the round.",
            )
        size = labels.n_labels
        numbered = replace(labels, categories=np.arange(size), n_categories=size)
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
        keys, pairs = densify(keys_of(first, second, size))
        return keys // size, keys % size, pairs

    @cached_property
    def answers(self) -> tuple[Ints, Ints]:
        """The two answers of each meeting."""
        return self.labels.categories[self.met[0]], self.labels.categories[self.met[1]]

    @cached_property
    def matches(self) -> Matches:
        return self.sets.match(*self.answers)

    @cached_property
    def per_meeting(self) -> MarkCounts:
        return _counted(self.sets, *self.answers, self.matches)

    @cached_property
    def distances(self) -> Floats:
        """How far apart the two answers of each meeting are."""
        return self.per_meeting.distances

    @cached_property
    def to_rest(self) -> Floats:
        cells = self.labels.object_cells
        sums = [sum_by(cells.cell_of[side], self.distances, len(cells.rows)) for side in self.met]
        return (sums[0] + sums[1]) / cells.counts

    @cached_property
    def disagreement(self) -> Floats:
        cells = self.labels.object_cells
        return divide(cells.row_sums(cells.counts * self.to_rest), self.ordered_pairs)

    def influence(self, name: str) -> tuple[Ints, Floats]:
        """Each unit's influence on the share of marks that match loosely, as models are judged."""
        counts, (ids, codes) = self.per_meeting, densify(self.units(self.objects))
        share = divide(counts.loose.sum(), counts.marks.sum())
        return ids, sum_by(codes, counts.loose - share * counts.marks, len(ids))

    def units(self, objects: Ints) -> Ints:
        """The id of what each object is resampled with: its group, or else itself."""
        return self.labels.unit_ids[objects]

    def meetings_of_reviewers(self) -> list[Ints]:
        """The meetings that each reviewer was in."""
        reviewers = self.labels.reviewers[np.column_stack(self.met).ravel()]
        return [at // 2 for at in positions_by_code(reviewers, self.labels.n_reviewers)]

    def per_category(self) -> tuple[Ints, Ints, MarkCounts]:
        """Count by category and object, in that order; return those two and the counts."""
        labels, found, size = self.labels, self.matches, max(self.labels.n_objects, 1)
        rows, categories = self.sets.marks(labels.categories)
        keys, cells = densify(keys_of(categories, labels.objects[rows], size))

        def count(meetings: Ints, categories: Ints) -> Ints:
            places = np.searchsorted(keys, keys_of(categories, self.objects[meetings], size))
            return np.bincount(places, minlength=len(keys))

        loose = count(found.loose, found.loose_categories)
        crossed = sum(count(found.crossed, x) for x in (found.crossed_first, found.crossed_second))
        compared = np.bincount(cells) * (labels.per_object[keys % size] - 1)
        counts = MarkCounts(
            marks=compared if self.sets.counts_missed else 2 * loose + crossed,
            strict=count(found.strict, found.strict_categories),
            loose=loose,
            crossed=np.asarray(crossed),
        )
        return keys // size, keys % size, counts

    def confused(self) -> Boundaries:
        """Rank the pairs of categories given to the same thing, as shares of all differences."""
        found, counts = self.matches, self.per_meeting
        total = int((counts.marks - counts.strict - counts.loose - counts.crossed).sum())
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
