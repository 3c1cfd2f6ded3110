"""The models' answers to a question, coded on the same scale as the humans'."""

from dataclasses import dataclass
from math import nan

import numpy as np

from annolab.analysis.compound import compound_distance, spellings_in
from annolab.analysis.label_choice import find_reviewers
from annolab.analysis.order import detect_order
from annolab.analysis.question_history import rows_of
from annolab.analysis.scale import Scale, distance_on, inferred_scale
from annolab.analysis.selection import Selection
from annolab.model.answers import Answer, renamed
from annolab.model.codebook import match_categories
from annolab.model.columns import MISSING, Column, Floats, Ints
from annolab.model.study import RoundLabels
from annolab.model.text import natural_key
from annolab.stats.labels import CodedLabels
from annolab.stats.weights import Distance


@dataclass(frozen=True, kw_only=True, eq=False)
class ModelAnswers:
    """Codes stand for `answers`: the humans' scale, then whatever else the models said."""

    humans: CodedLabels  # on the objects with two human labels or more
    by_model: dict[str, Ints]  # a code for each of those objects, or `MISSING`
    changed: frozenset[str]  # the models that answered an object again, differently
    answers: list[Answer]
    values: Floats | None  # places on an ordered scale; NaN for an answer that is not on it
    distance: Distance


def model_answers(selection: Selection) -> ModelAnswers:
    """Gather the models of a selection's round."""
    labels = _model_labels(selection)
    counted = labels.revised if selection.options.revised else labels.blind
    said = Column(counted, labels.answers).compact()
    spelling = _spellings(selection, said.values)
    said = said.map(lambda answer: renamed(answer, spelling))
    scale = None if selection.type == "multi" else _widened(selection.scale, said.values)
    answers = list(
        dict.fromkeys([*(scale.categories if scale else selection.answers), *said.values])
    )
    codes = {answer: code for code, answer in enumerate(answers)}
    humans = selection.labels.subset(selection.labels.pairable[selection.labels.objects])
    humans = humans.recoded([codes[answer] for answer in selection.answers], len(answers))

    given = np.array([*(codes[answer] for answer in said.values), MISSING])[said.codes]
    judged = np.isin(labels.objects, humans.object_ids)
    everyone, by_model = selection.study.reviewers(), {}
    for index in np.unique(labels.reviewers).tolist():
        own = judged & (labels.reviewers == index)
        found = by_model[everyone[index].name] = np.full(humans.n_objects, MISSING, dtype=np.intp)
        found[np.searchsorted(humans.object_ids, labels.objects[own])] = given[own]
    changed = np.unique(labels.reviewers[counted != labels.revised]).tolist()
    strays = len(answers) - len(scale.categories) if scale else 0
    return ModelAnswers(
        humans=humans,
        by_model={name: by_model[name] for name in sorted(by_model, key=natural_key)},
        changed=frozenset(everyone[index].name for index in changed),
        answers=answers,
        values=np.array([*scale.values, *[nan] * strays]) if scale and scale.values else None,
        distance=_distance(selection, scale, strays) if scale else _between_sets(answers),
    )


def _model_labels(selection: Selection) -> RoundLabels:
    study, round_ = selection.study, selection.rounds[-1]
    labels = study.labels(round_.name, selection.history.name_in(round_) or selection.question)
    wanted = np.array([reviewer.is_model for reviewer in study.reviewers()], dtype=bool)
    wanted[find_reviewers(study, selection.options.without, models=True)] = False
    return rows_of(labels, wanted[labels.reviewers])


def _spellings(selection: Selection, said: list[Answer]) -> dict[str, str]:
    """Map the models' spellings to the humans', through the codebook's aliases if there is one."""
    spelt = spellings_in(said)
    defined = selection.history.defined_in(selection.rounds[-1])
    ids = {name: name for name in spelt} | (defined.resolve(spelt) if defined else {})
    known = {name: name for name in selection.scale.categories}
    found = match_categories(ids.values(), known)
    return {name: found.get(meant, meant) for name, meant in ids.items()}


def _widened(scale: Scale, said: list[Answer]) -> Scale:
    """Add to an inferred scale the points that only a model used."""
    if scale.source != "inferred" or scale.values is None:
        return scale
    extra = (one for one in said if isinstance(one, str) and one not in scale.categories)
    names = [*scale.categories, *(one for one in extra if detect_order([*scale.categories, one]))]
    return inferred_scale(names, names) if len(names) > len(scale.categories) else scale


def _distance(selection: Selection, scale: Scale, strays: int) -> Distance:
    """An answer off the scale is as far from every category as can be."""
    places = {name: code for code, name in enumerate(scale.categories)}
    codes = [places[name] for name in selection.scale.categories]
    labels = selection.labels.recoded(codes, len(places))
    matrix = distance_on(scale, selection.weights, labels, selection.question).matrix
    if matrix is not None:
        matrix = np.pad(matrix, (0, strays), constant_values=1)
        np.fill_diagonal(matrix, 0)
    return Distance(len(places) + strays, matrix)


def _between_sets(answers: list[Answer]) -> Distance:
    return compound_distance("multi", answers, spellings_in(answers))
