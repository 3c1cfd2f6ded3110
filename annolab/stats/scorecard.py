"""A model's answers marked against the humans' majority, category by category.

A *mark* is one category on one object, coded as object × categories + category. A single answer
makes one mark, and a multi-label answer one for each tick.
"""

from dataclasses import dataclass, replace

import numpy as np

from annolab.core.columns import MISSING, Floats, Ints, Mask
from annolab.stats.arrays import Numbers, count_cells, divide, sum_by
from annolab.stats.labels import CodedLabels
from annolab.stats.masi import TickSets
from annolab.stats.means import Figure, Means, means_by, shares_by


@dataclass(frozen=True, kw_only=True, eq=False)
class AnswerKey:
    """What counts as right on each of the humans' objects."""

    humans: CodedLabels
    sets: TickSets | None
    """What each code ticks, for a multi-label question."""
    marks: Ints
    open_marks: Ints
    """Answers that tie, or ticks that exactly half of the humans made: neither right nor wrong."""
    open_shares: Floats
    """The chance of each of those, if lots were drawn."""
    settled: Mask
    """For each object, whether it has a right answer: a tie between single answers has none."""
    n_categories: int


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
        chosen, tied = 2 * cells.counts > panel, 2 * cells.counts == panel
        shares = np.full(len(marks), 0.5)
    else:
        most = np.zeros(humans.n_objects)
        np.maximum.at(most, cells.rows, cells.counts)
        commonest = cells.counts == most[cells.rows]
        leaders = cells.row_sums(commonest)
        settled, shares = leaders == 1, 1 / leaders[cells.rows]
        chosen, tied = commonest & settled[cells.rows], commonest & ~settled[cells.rows]
    voted = known[cells.rows] == MISSING
    return AnswerKey(
        humans=humans,
        sets=sets,
        marks=np.sort(np.concatenate([marks[chosen & voted], _marks(known, sets, size)])),
        open_marks=marks[tied & voted],
        open_shares=shares[tied & voted],
        settled=settled | (known != MISSING),
        n_categories=size,
    )


class Scorecard:
    """A model's marks beside the right ones, on the settled objects that it answered.

    Ties may be the hardest objects, so a figure without them may run high. They may also be
    humans' slips, so one that drew lots for them may run low. Each interval reaches both.
    """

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
        self._answered = answers != MISSING
        self._said = _marks(answers, key.sets, size)
        faced = self._answered[key.open_marks // size]
        self._open, self._shares = key.open_marks[faced], key.open_shares[faced]
        self._credit = self._shares * np.isin(self._open, self._said)
        self.tied = len(np.unique(self._open // size))

    def groups(self, objects: Ints | Mask) -> Ints | None:
        groups = self.key.humans.groups
        return None if groups is None else groups[objects]

    def accuracy(self, level: float) -> Figure:
        hits = self.right[self.graded]
        found = shares_by(np.zeros(len(hits), np.intp), hits, self.groups(self.graded), 1, level)
        objects, size = self._open // self.key.n_categories, len(self.right)
        if self.key.sets:  # every open tick must fall the model's way
            by_lot = self.right * 0.5 ** np.bincount(objects, minlength=size)
        else:
            by_lot = self.right + sum_by(objects, self._credit, size)
        return _reaching(found[0], by_lot.sum() / max(self._answered.sum(), 1))

    def recall(self, level: float) -> list[Figure]:
        size = self.key.n_categories
        by_lot = self.support + sum_by(self._open % size, self._shares, size)
        return self._by_category(self.due, self.found, by_lot, level)

    def precision(self, level: float) -> list[Figure]:
        size = self.key.n_categories
        by_lot = np.bincount(self._said % size, minlength=size)
        return self._by_category(self.given, self.rightly_given, by_lot, level)

    def surplus(self, category: int) -> Ints:
        """For each marked object: 1 if only the model gave the category, −1 if only the humans."""
        marks = np.flatnonzero(self.marked) * self.key.n_categories + category
        return np.isin(marks, self.given).astype(np.intp) - np.isin(marks, self.due)

    def _by_category(self, marks: Ints, hits: Mask, totals: Numbers, level: float) -> list[Figure]:
        """Give the share of hits. `totals` count each category's marks with the ties too."""
        size = self.key.n_categories
        objects, categories = np.divmod(marks, size)
        found = shares_by(categories, hits, self.groups(objects), size, level)
        by_lot = sum_by(categories, hits, size) + sum_by(self._open % size, self._credit, size)
        return list(map(_reaching, found, divide(by_lot, totals).tolist()))


def _reaching(found: Figure, other: float) -> Figure:
    """Stretch a share's interval by as much as another reading moves the share."""
    if found.value is None or found.ci is None:
        return found
    (low, high), move = found.ci, float(other - found.value)
    return replace(found, ci=(max(low + min(move, 0), 0.0), min(high + max(move, 0), 1.0)))


def recall_leads(humans: CodedLabels, answers: Ints, sets: TickSets | None) -> tuple[Means, Ints]:
    """For each category, how much more often the model gives it than a colleague, if a human did.

    Both are held to the same labels, so a tie needs no right answer. Every object must have two
    humans. The second result counts the objects on which one of them gave the category.
    """
    size = sets.n_categories if sets else humans.n_categories
    labels, categories = np.divmod(_marks(humans.categories, sets, size), size)
    objects = humans.objects[labels]
    cells = count_cells(objects, categories, humans.n_objects, size)
    colleagues = (cells.counts[cells.cell_of] - 1) / (humans.per_object[objects] - 1)
    model = np.isin(objects.astype(np.intp) * size + categories, _marks(answers, sets, size))
    units = objects if humans.groups is None else humans.groups[objects]
    leads = means_by(categories, model - colleagues, units, size)
    return leads, np.bincount(cells.columns, minlength=size)


def _marks(answers: Ints, sets: TickSets | None, size: int) -> Ints:
    objects = np.flatnonzero(answers != MISSING)
    if sets is None:
        return objects * size + answers[objects]
    positions, ticked = sets.ticks(answers[objects])
    return objects[positions] * size + ticked
