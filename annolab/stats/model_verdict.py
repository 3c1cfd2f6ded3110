"""The verdict on a model: the alternative annotator test, and what a pass needs beyond it.

That test counts objects, so where one category is common it passes a model that misses the others.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from annolab.core.columns import MISSING, Floats, Ints
from annolab.stats.coefficients import Panel, headline
from annolab.stats.comparison import difference
from annolab.stats.distributions import student_tail
from annolab.stats.estimates import estimate
from annolab.stats.judge import (
    MIN_OBJECTS,
    Contest,
    Grading,
    beside_humans,
    contest,
    graded_figure,
    shared_part,
    unanswered_as_misses,
    without_labels,
)
from annolab.stats.labels import CodedLabels
from annolab.stats.masi import TickSets
from annolab.stats.scorecard import AnswerKey, Scorecard, answer_key, recall_leads
from annolab.stats.screen import screen_reviewers
from annolab.stats.weights import Distance

Verdict = Literal["pass", "fail", "uninformative", "too_few_objects"]
Reason = Literal[
    "few_objects",
    "one_group",
    "constant",
    "low_kappa",
    "missed_category",
    "test",
    "humans_disagree",
    "inconclusive",
    "formatting",
]
VERDICTS: dict[Reason | None, Verdict] = {
    "few_objects": "too_few_objects",
    "one_group": "too_few_objects",
    "low_kappa": "fail",
    "missed_category": "fail",
    "test": "fail",
    "constant": "uninformative",
    "humans_disagree": "uninformative",
    "inconclusive": "uninformative",
    None: "pass",
}
# How far past the margin the gap's interval may reach: its usual half-width on 200 objects.
SAMPLING_ALLOWANCE = 0.12
# Below this the humans are so near chance that a model which guesses is close to them.
LEAST_HUMAN_KAPPA = 0.2
# On fewer objects outside the commonest category, a good kappa may be luck.
FEWEST_UNCOMMON = 10
# Nothing is said of a category that the humans gave on fewer objects.
FEWEST_IN_CATEGORY = 5


@dataclass(frozen=True, slots=True, kw_only=True)
class Gap:
    """A model's kappa with the humans, less theirs with each other on the same objects."""

    value: float | None
    ci: tuple[float, float] | None
    model: float | None
    humans: float | None
    weights: str


@dataclass(frozen=True, kw_only=True, eq=False)
class ModelVerdict:
    """A verdict, as its reason, with the evidence. A pass has no reason."""

    reason: Reason | None
    contest: Contest
    gap: Gap | None = None
    missed: tuple[int, ...] = ()
    """The categories of which the model finds clearly less than a human does."""
    outliers: tuple[int, ...] = ()
    """The ids of the humans whom the gap leaves out."""

    @property
    def verdict(self) -> Verdict:
        return VERDICTS[self.reason]


def model_verdict(
    humans: CodedLabels,
    answers: Ints,
    distances: Mapping[str, Distance],
    *,
    epsilon: float,
    margin: float,
    level: float = 0.95,
    values: Floats | None = None,
    sets: TickSets | None = None,
    known: Ints | None = None,
) -> ModelVerdict:
    """Judge a model on objects that each have two human labels.

    The gap must hold under each of the `distances`, which are named by their weights. See `contest`
    for `values`, and `answer_key` for `sets` and `known`.
    """
    test = contest(humans, answers, epsilon, values)
    if not len(test.reviewers):
        return _untested(humans, test)
    filled = unanswered_as_misses(humans, answers)
    # A careless human lowers the humans' kappa more than the model's, and so would lower the bar.
    apart = screen_reviewers(Panel(humans, next(iter(distances.values())))).flagged
    key = answer_key(humans, sets, known)
    gaps = []
    for reading in _readings(key, filled):
        careful, theirs = shared_part(*without_labels(humans, reading, apart[humans.reviewers]))
        gaps += [_gap(careful, theirs, name, distances[name], level) for name in distances]
    # Under rmse a near miss earns credit, which recall does not give.
    careful, theirs = shared_part(*without_labels(humans, filled, apart[humans.reviewers]))
    missed = _missed(careful, theirs, sets, margin, level) if values is None else ()
    found = _verdict(
        test, answers, gaps, margin, missed, _uncommon_objects(humans) < FEWEST_UNCOMMON
    )
    return replace(found, outliers=tuple(humans.reviewer_ids[apart].tolist()))


def graded_verdict(
    humans: CodedLabels, answers: Ints, measure: Grading, *, epsilon: float, margin: float
) -> ModelVerdict:
    """Judge a model as `model_verdict` does, where the nearer of two answers is the better."""
    panel = measure(humans)[0]
    test = contest(humans, answers, epsilon, panel)
    if not len(test.reviewers):
        return _untested(humans, test)
    apart, filled = screen_reviewers(panel).flagged, unanswered_as_misses(humans, answers)
    careful, theirs = shared_part(*without_labels(humans, filled, apart[humans.reviewers]))
    (panel, own), (pairs, model) = measure(careful), graded_figure(careful, theirs, measure)
    gain = difference("", panel, own, pairs, model)
    gap = Gap(value=gain.value, ci=gain.ci, model=model.value, humans=own.value, weights="identity")
    found = _verdict(test, answers, [gap], margin, (), False)
    return replace(found, outliers=tuple(humans.reviewer_ids[apart].tolist()))


def _untested(humans: CodedLabels, test: Contest) -> ModelVerdict:
    enough = humans.per_reviewer.max(initial=0) >= MIN_OBJECTS
    return ModelVerdict(reason="one_group" if enough else "few_objects", contest=test)


def _verdict(
    test: Contest,
    answers: Ints,
    gaps: list[Gap],
    margin: float,
    missed: tuple[int, ...],
    rare: bool,
) -> ModelVerdict:
    """Give the first objection that holds. `rare` says that few objects were uncommon."""
    too_low = [gap for gap in gaps if gap.value is not None and gap.value < -margin]
    no_bar = [gap for gap in gaps if gap.humans is not None and gap.humans < LEAST_HUMAN_KAPPA]
    wide = [gap for gap in gaps if not gap.ci or gap.ci[0] < -margin - SAMPLING_ALLOWANCE]
    objections: dict[Reason, object] = {
        "constant": test.passes and len(np.unique(answers[answers != MISSING])) == 1,
        "low_kappa": too_low,
        "missed_category": missed,
        "test": not test.passes,
        "humans_disagree": no_bar,
        "inconclusive": wide or rare,
    }
    return ModelVerdict(
        reason=next((reason for reason, holds in objections.items() if holds), None),
        contest=test,
        gap=(too_low or no_bar or wide or gaps)[0],
        missed=missed,
    )


def _readings(key: AnswerKey, answers: Ints) -> list[Ints]:
    """List the answers as given and, if it differs, with each refusal as the usual mistake.

    Kappa punishes a refusal less than giving the commonest category wrongly, and a model must not
    gain by declining the rare ones.
    """
    refused = answers == key.humans.n_categories - 1
    if key.sets or not refused.any():
        return [answers]
    usual = np.full(len(answers), key.humans.per_category.argmax())
    mistaken = refused & key.settled & ~Scorecard(key, usual).right
    return [answers, np.where(mistaken, usual, answers)] if mistaken.any() else [answers]


def _gap(humans: CodedLabels, answers: Ints, weights: str, distance: Distance, level: float) -> Gap:
    panel, pairs = Panel(humans, distance), Panel(beside_humans(humans, answers), distance)
    name = "alpha" if weights == "masi" else headline(humans)
    own = estimate(panel, name, level=level)
    model = estimate(pairs, "alpha" if weights == "masi" else "conger", level=level)
    found = difference(name, panel, own, pairs, model)
    return Gap(value=found.value, ci=found.ci, model=model.value, humans=own.value, weights=weights)


def _uncommon_objects(humans: CodedLabels) -> float:
    """Count each object by the share of its labels that are not the commonest category."""
    uncommon = humans.objects[humans.categories != humans.per_category.argmax()]
    return float((1 / humans.per_object[uncommon]).sum())


def _missed(
    humans: CodedLabels, answers: Ints, sets: TickSets | None, margin: float, level: float
) -> tuple[int, ...]:
    """Find the categories where the model trails by over the margin, and not by chance."""
    found, objects = recall_leads(humans, answers, sets)
    tested = objects >= FEWEST_IN_CATEGORY
    # As in `mean_difference`, two imagined objects keep the error from shrinking to nothing.
    errors = np.sqrt(found.variances + 2 / (objects + 2) ** 2)
    return tuple(
        at
        for at in np.flatnonzero(tested & (found.units > 1) & (found.means < -margin)).tolist()
        if student_tail(-found.means[at] / errors[at], found.freedom[at]) * tested.sum() < 1 - level
    )
