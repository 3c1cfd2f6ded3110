"""A model's answers marked against the humans' majority, category by category.

A *mark* is one category on one object, coded as object × categories + category. A single answer
makes one mark, and a multi-label answer one for each tick.
"""

from dataclasses import dataclass

import numpy as np

from annolab.core.columns import MISSING, Floats, Ints, Mask
from annolab.stats.arrays import count_cells, divide, sum_by
from annolab.stats.labels import CodedLabels
from annolab.stats.masi import TickSets
from annolab.stats.means import Figure, shares_by


@dataclass(frozen=True, kw_only=True, eq=False)
class AnswerKey:
    """What counts as right on each of the humans' objects."""

    humans: CodedLabels
    sets: TickSets | None
    """What each code ticks, for a multi-label question."""
    marks: Ints
    open_marks: Ints
    """Ticks that exactly half of the humans made: neither right nor wrong."""
    settled: Mask
    """For each object, whether it has a right answer: a tie between single answers has none."""
    human_recall: Floats
    """For each category, how often a second human gives it when one does."""

    @property
    def n_categories(self) -> int:
        return len(self.human_recall)


def answer_key(humans: CodedLabels, sets: TickSets | None, known: Ints | None = None) -> AnswerKey:
    """Take the commonest answer, or the ticks of more than half, unless an answer is `known`."""
    size = sets.n_categories if sets else humans.n_categories
    known = np.full(humans.n_objects, MISSING) if known is None else known
    cells = humans.object_cells
    if sets:
        positions, ticked = sets.ticks(humans.categories)
        cells = count_cells(humans.objects[positions], ticked, humans.n_objects, size)
    panel, marks = humans.per_object[cells.rows], cells.rows * size + cells.columns
    if sets:
        settled = np.ones(humans.n_objects, dtype=bool)
        chosen, halved = 2 * cells.counts > panel, 2 * cells.counts == panel
    else:
        most = np.zeros(humans.n_objects)
        np.maximum.at(most, cells.rows, cells.counts)
        commonest = cells.counts == most[cells.rows]
        settled = cells.row_sums(commonest) == 1
        chosen, halved = commonest & settled[cells.rows], np.zeros(len(marks), dtype=bool)
    voted = known[cells.rows] == MISSING
    agreeing, possible = (
        sum_by(cells.columns, cells.counts * (others - 1), size) for others in (cells.counts, panel)
    )
    return AnswerKey(
        humans=humans,
        sets=sets,
        marks=np.sort(np.concatenate([marks[chosen & voted], _marks(known, sets, size)])),
        open_marks=marks[halved & voted],
        settled=settled | (known != MISSING),
        human_recall=divide(agreeing, possible),
    )


class Scorecard:
    """A model's marks beside the right ones, on the settled objects that it answered."""

    def __init__(self, key: AnswerKey, answers: Ints) -> None:
        self.key, size = key, key.n_categories
        self.marked = key.settled & (answers != MISSING)
        # An answer off the scale is wrong whichever way a tie would go.
        self.graded = self.marked | (answers == key.humans.n_categories - 1)
        given = _marks(np.where(self.marked, answers, MISSING), key.sets, size)
        self.given = given[~np.isin(given, key.open_marks)]
        self.due = key.marks[self.marked[key.marks // size]]
        self.found, self.rightly_given = (
            np.isin(self.due, self.given),
            np.isin(self.given, self.due),
        )
        self.right = self.marked.copy()
        self.right[self.due[~self.found] // size] = False
        self.right[self.given[~self.rightly_given] // size] = False
        self.support = np.bincount(self.due % size, minlength=size)
        self.uses = np.bincount(self.given % size, minlength=size)

    def groups(self, objects: Ints | Mask) -> Ints | None:
        groups = self.key.humans.groups
        return None if groups is None else groups[objects]

    def accuracy(self, level: float) -> Figure:
        hits = self.right[self.graded]
        return shares_by(np.zeros(len(hits), np.intp), hits, self.groups(self.graded), 1, level)[0]

    def recall(self, level: float) -> list[Figure]:
        return self._by_category(self.due, self.found, level)

    def precision(self, level: float) -> list[Figure]:
        return self._by_category(self.given, self.rightly_given, level)

    def surplus(self, category: int) -> Ints:
        """For each marked object: 1 if only the model gave the category, −1 if only the humans."""
        marks = np.flatnonzero(self.marked) * self.key.n_categories + category
        return np.isin(marks, self.given).astype(np.intp) - np.isin(marks, self.due)

    def _by_category(self, marks: Ints, hits: Mask, level: float) -> list[Figure]:
        objects, categories = np.divmod(marks, self.key.n_categories)
        return shares_by(categories, hits, self.groups(objects), self.key.n_categories, level)


def _marks(answers: Ints, sets: TickSets | None, size: int) -> Ints:
    objects = np.flatnonzero(answers != MISSING)
    if sets is None:
        return objects * size + answers[objects]
    positions, ticked = sets.ticks(answers[objects])
    return objects[positions] * size + ticked
