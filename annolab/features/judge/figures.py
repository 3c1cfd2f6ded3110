"""A model's figures against the humans: kappa, recall, confusion, leniency, and two compared."""

from dataclasses import dataclass, field, replace

import numpy as np

from annolab.core.answers import categories_in, in_words
from annolab.core.columns import MISSING, Ints
from annolab.features.judge.answers import Model, ModelAnswers
from annolab.render.result import NOT_JSON
from annolab.stats.arrays import count_cells, sum_by
from annolab.stats.coefficients import Panel
from annolab.stats.estimates import Estimate
from annolab.stats.judge import beside_humans, graded_figure, unanswered_as_misses, without_labels
from annolab.stats.labels import CodedLabels
from annolab.stats.means import Figure, mean_difference
from annolab.stats.scorecard import AnswerKey, Scorecard, answer_key
from annolab.stats.weights import Distance
from annolab.study.estimates import estimate

_EXAMPLES = 2


@dataclass(frozen=True, slots=True, kw_only=True)
class CategoryScore:
    """How a model does on one category."""

    category: str
    support: int  # objects on which it is the right answer
    given: int  # objects on which the model gave it
    recall: Figure
    precision: Figure


@dataclass(frozen=True, slots=True, kw_only=True)
class Leniency:
    """The model less the humans: in the share of the `category` it favours, or in mean rating."""

    category: str | None
    value: float
    ci: tuple[float, float] | None


@dataclass(frozen=True, kw_only=True)
class ModelFigures:
    """One model, on the objects that it answered and at least one human labelled."""

    model: str
    answered: int
    unanswered: int  # objects that only humans labelled
    refusals: int  # answers off the scale, which are misses
    refused_with: tuple[str, ...]  # the commonest of them
    formatted: dict[str, str] = field(metadata=NOT_JSON)  # those that hold a category, and which
    prefilled: int
    prefilled_by: tuple[str, ...]
    copies: str | None
    ruled_out: int
    kappa: Estimate  # with a human; `pa` is the plain agreement
    marked: int  # objects with a right answer (ruling, gold or the humans' commonest), or refused
    tied: int  # objects on which the humans tie, which widen the intervals
    correct: int
    accuracy: Figure
    classes: tuple[CategoryScore, ...]
    confusion: dict[str, dict[str, int]] | None  # by right answer, then the model's
    leniency: Leniency | None


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelComparison:
    """Two models on the same objects. One that only the other answered is a miss."""

    model: str
    against: str
    objects: int
    fixed: int
    broken: int
    gain: Figure  # in accuracy


def model_figures(said: ModelAnswers, model: Model) -> ModelFigures:
    """Measure a model against the humans."""
    level = said.selection.options.level
    card = beside = Scorecard(key_of(said, model.humans), model.answers)
    if (wider := said.with_gold(model)) is not model:
        card = Scorecard(key_of(said, wider.humans), wider.answers)
    answered = int(np.count_nonzero(model.answers != MISSING))
    refusals = said.refusals(model.index, model.humans.object_ids)
    return ModelFigures(
        model=model.name,
        answered=answered,
        unanswered=len(model.answers) - answered,
        refusals=refusals.total(),
        refused_with=tuple(in_words(answer) for answer, _ in refusals.most_common(_EXAMPLES)),
        formatted={
            name: said.formatted[name]
            for name in sorted(categories_in(refusals))
            if name in said.formatted
        },
        prefilled=model.prefilled,
        prefilled_by=model.prefilled_by,
        copies=model.copies,
        ruled_out=model.ruled_out,
        kappa=kappa_with_humans(said, model.humans, model.answers, said.distance),
        marked=int(card.graded.sum()),
        tied=0 if said.is_graded else card.tied,
        correct=int(card.right.sum()),
        accuracy=Figure() if said.is_graded else card.accuracy(level),
        classes=() if said.is_graded else category_scores(said, card),
        confusion=_confusion(said, card) if said.kind.single else None,
        leniency=_leniency(said, model, beside),
    )


def key_of(said: ModelAnswers, humans: CodedLabels) -> AnswerKey:
    """Settle the right answers on some humans' objects."""
    return answer_key(humans, said.sets, said.known(humans.object_ids))


def kappa_with_humans(
    said: ModelAnswers, humans: CodedLabels, answers: Ints, distance: Distance
) -> Estimate:
    """Estimate Cohen's kappa, or MASI alpha, over each pairing of an answer with a human label."""
    options = said.selection.options
    if options.interval == "classic":  # it would count an object once for each of its humans
        options = replace(options, interval="score")
    pairs = Panel(beside_humans(humans, answers), distance)
    if not pairs.labels.n_labels:
        return Estimate(undefined="the model answered no object with a human label that counts")
    if said.is_graded:
        return graded_figure(humans, answers, said.graded)[1]
    return estimate(pairs, "conger" if said.kind.single else "alpha", options)


def category_scores(said: ModelAnswers, card: Scorecard) -> tuple[CategoryScore, ...]:
    """Score each category of the scale."""
    level = said.selection.options.level
    recall, precision = card.recall(level), card.precision(level)
    return tuple(
        CategoryScore(
            category=name,
            support=int(card.support[code]),
            given=int(card.uses[code]),
            recall=recall[code],
            precision=precision[code],
        )
        for code, name in enumerate(said.scale.categories)
    )


def compare_models(said: ModelAnswers, model: Model, against: Model) -> ModelComparison:
    """Count the objects that only one of two models gets right, by labels that count for both."""
    theirs = np.isin(model.humans.reviewer_ids, against.humans.reviewer_ids)
    unwanted = ~theirs[model.humans.reviewers]
    unwanted |= said.prefilled(model.humans, said.sources(against.index))
    unwanted |= said.ruled_out(against.index, model.humans.object_ids)[model.humans.objects]
    humans, new = without_labels(model.humans, model.answers, unwanted)
    old, key = said.answers_of(against.index, humans.object_ids), key_of(said, humans)
    before, after = (Scorecard(key, unanswered_as_misses(humans, one)) for one in (old, new))
    counted = key.settled & ((old != MISSING) | (new != MISSING))
    changes = after.right[counted].astype(np.intp) - before.right[counted]
    return ModelComparison(
        model=model.name,
        against=against.name,
        objects=len(changes),
        fixed=int(np.count_nonzero(changes > 0)),
        broken=int(np.count_nonzero(changes < 0)),
        gain=mean_difference(changes, after.groups(counted), said.selection.options.level),
    )


def cell_objects(said: ModelAnswers, model: Model, right: str, given: str) -> Ints:
    """Return the ids of the objects in one cell of a model's confusion matrix."""
    card = Scorecard(key_of(said, model.humans), model.answers)
    size, names = card.key.n_categories, np.array(said.categories, object)
    inside = (names[card.due % size] == right) & (names[card.given % size] == given)
    found: Ints = model.humans.object_ids[card.due[inside] // size]
    return found


def _confusion(said: ModelAnswers, card: Scorecard) -> dict[str, dict[str, int]]:
    names = said.categories
    size = card.key.n_categories
    cells = count_cells(card.due % size, card.given % size, size, size)
    table: dict[str, dict[str, int]] = {}
    for row, column, count in zip(cells.rows, cells.columns, cells.counts, strict=True):
        table.setdefault(names[row], {})[names[column]] = int(count)
    return table


def _leniency(said: ModelAnswers, model: Model, card: Scorecard) -> Leniency | None:
    scale, humans, level = said.scale, model.humans, said.selection.options.level
    values, category = said.values, None
    rated = scale.ordinal or said.selection.kind.ordered
    rated = rated and scale.is_ordered and len(scale.categories) > 2
    if values is not None and (rated or said.is_graded):
        totals = sum_by(humans.objects, values[humans.categories], humans.n_objects)
        differences = values[model.answers] - totals / humans.per_object
        counted = ~np.isnan(differences)
        step = float(np.diff(np.unique(values[:-1])).min(initial=np.ptp(values[:-1])))
        found = mean_difference(differences[counted], card.groups(counted), level, step)
    elif scale.categories and not said.is_graded:
        code = int((card.uses - card.support)[: len(scale.categories)].argmax())
        found = mean_difference(card.surplus(code), card.groups(card.marked), level)
        category = scale.categories[code]
    else:
        return None
    if found.value is None:
        return None
    return Leniency(category=category, value=found.value, ci=found.ci)
