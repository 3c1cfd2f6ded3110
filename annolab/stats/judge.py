"""The alternative annotator test (Calderon, Reichart and Dror, 2025), and a model's agreement.

A model's answers are a category code for each object, negative where it gave none. The last
category is one that no human gave, and stands for any answer that is off the scale.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import sqrt

import numpy as np

from annolab.core.columns import Floats, Ints, Mask
from annolab.stats.arrays import sum_by
from annolab.stats.coefficients import Panel
from annolab.stats.distributions import student_tail
from annolab.stats.estimates import Estimate
from annolab.stats.labels import CodedLabels, code_labels
from annolab.stats.means import means_by

# Measures labels that are no categories, and agree by degrees: scores or rankings.
Grading = Callable[[CodedLabels], tuple[Panel, Estimate]]
MIN_OBJECTS = 30
FALSE_DISCOVERY_RATE = 0.05
PASS_MARK = 0.5
# A model that errs independently sides with a human in about half of their disputes. One that
# does so in nine of ten, of ten or more, has the same source as that human's labels.
_FEWEST_DISPUTES = 10
_COPY_SHARE = 0.1
# An independent model makes about half of the corrections that humans made to another's answers.
_TWIN_SHARE = 0.25


@dataclass(frozen=True, kw_only=True, eq=False)
class Contest:
    """A model against each human in turn: arrays with an entry per human who could be tested."""

    reviewers: Ints
    objects: Ints
    model_wins: Floats
    """The share of objects on which it did at least as well as this human."""
    human_wins: Floats
    p: Floats
    won: Mask

    @property
    def winning_rate(self) -> float | None:
        return float(self.won.mean()) if len(self.won) else None

    @property
    def advantage_probability(self) -> float | None:
        return float(self.model_wins.mean()) if len(self.won) else None

    @property
    def passes(self) -> bool:
        return (self.winning_rate or 0) >= PASS_MARK


def contest(
    humans: CodedLabels, answers: Ints, epsilon: float, values: Floats | Panel | None
) -> Contest:
    """Test that each human's lead over the model is under `epsilon`.

    Every object must have two human labels. Both sides are scored against the other humans: by
    the share matched or, given each category's value, by the root mean squared difference; or,
    given the humans' panel, by its distance.
    """
    given = answers[humans.objects]
    if isinstance(values, Panel):
        lead = _distance_lead(values, given)
    else:
        lead = _matches_lead(humans, given) if values is None else _rmse_lead(humans, given, values)
    lead = np.where(given < 0, 1, lead)
    groups = None if humans.groups is None else humans.groups[humans.objects]
    leads = means_by(humans.reviewers, np.sign(lead), groups, humans.n_reviewers)
    tested = np.flatnonzero((leads.sizes >= MIN_OBJECTS) & (leads.units > 1))
    sizes = leads.sizes[tested]
    ahead, behind = (
        sum_by(humans.reviewers, side, humans.n_reviewers)[tested] / sizes
        for side in (lead > 0, lead < 0)
    )
    tests = zip(leads.means[tested], leads.variances[tested], leads.freedom[tested], strict=True)
    p = np.array([_p_value(*test, epsilon) for test in tests])
    return Contest(
        reviewers=tested,
        objects=sizes,
        model_wins=1 - ahead,
        human_wins=1 - behind,
        p=p,
        won=benjamini_yekutieli(p, FALSE_DISCOVERY_RATE),
    )


def benjamini_yekutieli(p: Floats, rate: float) -> Mask:
    """Mark the tests rejected at a false discovery rate, however they depend on each other.

    >>> benjamini_yekutieli(np.array([0.04, 0.001, 0.015]), 0.05).tolist()
    [False, True, True]
    """
    ranks, ordered = np.arange(1, len(p) + 1), np.sort(p)
    under = ordered[ordered * len(p) * (1 / ranks).sum() <= ranks * rate]
    return np.asarray(p <= under.max(initial=-1))


def beside_humans(humans: CodedLabels, answers: Ints) -> CodedLabels:
    """Pair each human label with the model's answer, as the labels of two reviewers.

    The pairs of one object form a group, so that intervals do not take them for independent. It
    has the id that the object has as a unit of the humans' panel, so the two can be compared.
    """
    rows = np.flatnonzero(answers[humans.objects] >= 0)
    objects = humans.objects[rows]
    pairs = code_labels(
        np.tile(rows, 2),
        np.repeat([0, 1], len(rows)),
        np.concatenate([humans.categories[rows], answers[objects]]),
        humans.n_categories,
    )
    return replace(pairs, object_group_ids=humans.unit_ids[objects])


def graded_figure(humans: CodedLabels, answers: Ints, measure: Grading) -> tuple[Panel, Estimate]:
    """Measure a model beside the humans. An answer off the scale earns what chance would: 0."""
    off = answers == humans.n_categories - 1
    panel, found = measure(beside_humans(humans, np.where(off, -1, answers)))
    if found.value is None or not off.any():
        return panel, found
    share = 1 - float(off.sum() / np.count_nonzero(answers >= 0))
    ci = found.ci and (share * found.ci[0], share * found.ci[1])
    return panel, replace(found, value=share * found.value, ci=ci)


def without_labels(humans: CodedLabels, answers: Ints, unwanted: Mask) -> tuple[CodedLabels, Ints]:
    """Leave out some human labels, and the model's answers on objects that then have none."""
    kept = humans.subset(~unwanted)
    return kept, answers[np.searchsorted(humans.object_ids, kept.object_ids)]


def shared_part(humans: CodedLabels, answers: Ints) -> tuple[CodedLabels, Ints]:
    """Keep the objects with two human labels or more."""
    return without_labels(humans, answers, ~humans.pairable[humans.objects])


def unanswered_as_misses(humans: CodedLabels, answers: Ints) -> Ints:
    """Put an answer off the scale wherever the model gave none."""
    return np.where(answers < 0, humans.n_categories - 1, answers)


def copied_human(humans: CodedLabels, answers: Ints) -> int | None:
    """Find the one human whom a model follows even where colleagues differ, if there is one.

    Several such humans bear each other out: they and the model are all simply right.
    """
    cells, given = humans.object_cells, answers[humans.objects]
    panel = humans.per_object[humans.objects]
    compared = (panel > 1) & (given >= 0)
    against = (panel - cells.counts[cells.cell_of]) / np.maximum(panel - 1, 1)
    disputes, differences = (
        sum_by(humans.reviewers, np.where(compared, each, 0), humans.n_reviewers)
        for each in (against, given != humans.categories)
    )
    followed = (disputes >= _FEWEST_DISPUTES) & (differences <= _COPY_SHARE * disputes)
    return int(followed.argmax()) if np.count_nonzero(followed) == 1 else None


def repeats_mistakes(labels: Ints, offered: Ints, given: Ints) -> bool:
    """Say whether a model hardly ever joins the humans where they changed a pre-filled answer.

    Then it is the model that `offered` those answers, or so like it that it would be credited with
    every one that the humans merely accepted. The arrays have an entry for each pre-filled label.
    """
    changed = labels != offered
    return bool(np.sum(given[changed] == labels[changed]) <= _TWIN_SHARE * changed.sum())


def unanimous_answers(humans: CodedLabels) -> Ints:
    """Give each object the category that all its humans chose, if there are two or more, or −1."""
    cells = humans.object_cells
    whole = (cells.counts == humans.per_object[cells.rows]) & (cells.counts > 1)
    answers = np.full(humans.n_objects, -1, dtype=np.intp)
    answers[cells.rows[whole]] = cells.columns[whole]
    return answers


def _matches_lead(humans: CodedLabels, given: Ints) -> Floats:
    """For each label, how many more of the other humans it matches than the model does."""
    cells, same = humans.object_cells, humans.categories == given
    with_model = sum_by(humans.objects, same, humans.n_objects)[humans.objects] - same
    return np.asarray(cells.counts[cells.cell_of] - 1 - with_model)


def _distance_lead(panel: Panel, given: Ints) -> Floats:
    """For each label, how much nearer it is than the model's answer to the other humans' labels."""
    humans = panel.labels
    apart = panel.distance.between(humans.categories, np.maximum(given, 0))
    apart = np.nan_to_num(apart, nan=panel.chance_disagreement)
    to_others = sum_by(humans.objects, apart, humans.n_objects)[humans.objects] - apart
    return np.asarray((to_others - panel.to_rest[humans.object_cells.cell_of]).round(10))


def _rmse_lead(humans: CodedLabels, given: Ints, values: Floats) -> Floats:
    """For each label, how much nearer it is than the model's answer to the other humans' mean."""
    own = values[humans.categories]
    totals = sum_by(humans.objects, own, humans.n_objects)
    others = (totals[humans.objects] - own) / (humans.per_object[humans.objects] - 1)
    lead = np.abs(values[given] - others) - np.abs(own - others)
    # Rounding must not break a tie between decimals, and an answer off the scale has no value.
    lead[np.abs(lead) <= 1e-12 * np.abs(own).max(initial=0)] = 0
    return np.asarray(np.nan_to_num(lead, nan=1))


def _p_value(mean: float, variance: float, freedom: float, epsilon: float) -> float:
    """A one-sided t-test that a mean is under epsilon."""
    if variance <= 0:
        return float(mean >= epsilon)
    return student_tail((epsilon - mean) / sqrt(variance), freedom)
