"""A model's labels as a reviewer's, for the two-reviewer report."""

from collections.abc import Sequence
from dataclasses import replace
from math import nan

import numpy as np

from annolab.analysis.model_answers import ModelAnswers, padded, with_singles
from annolab.analysis.question_history import rows_of
from annolab.analysis.scale import distance_on, inferred_scale
from annolab.analysis.selection import Selection
from annolab.model.answers import in_words
from annolab.model.columns import MISSING, Column, recode
from annolab.stats.labels import code_labels


def with_models(selection: Selection, reviewers: Sequence[int], models: Sequence[int]) -> Selection:
    """Select the labels of some reviewers, `models` among them.

    An answer off the humans' scale is a category of its own, as far from the others as can be.
    """
    said = ModelAnswers(with_singles(selection))
    selection, scale = said.selection, said.scale
    humans = said.humans.of_reviewers(reviewers)
    prefilled = said.prefilled(humans, [one for model in models for one in said.sources(model)])
    humans = humans.subset(~prefilled)
    counted = np.isin(said.labels.reviewers, models) & (said.labels.blind != MISSING)
    if selection.options.fresh or selection.options.complete_only:
        counted &= np.isin(said.labels.objects, said.humans.object_ids)
    own = rows_of(said.labels, counted)
    given = Column(own.blind, own.answers).compact().map(in_words)
    if not scale.categories:  # no human labelled anything
        scale = inferred_scale(given.values, given.values)
    names = list(dict.fromkeys([*scale.categories, *given.values]))
    codes = {name: code for code, name in enumerate(names)}
    labels = code_labels(
        np.concatenate([humans.object_ids[humans.objects], own.objects]),
        np.concatenate([humans.reviewer_ids[humans.reviewers], own.reviewers]),
        np.concatenate([humans.categories, recode(given.codes, [codes[x] for x in given.values])]),
        len(names),
    )
    strays = len(names) - len(scale.categories)
    if said.scale.categories:
        distance = said.on_scale(selection.weights)
    else:
        distance = distance_on(scale, selection.weights, labels, selection.question)
    notes = [f"Labels left out because the model, or a twin, pre-filled them: {prefilled.sum():,}."]
    return replace(
        selection,
        labels=labels.grouped(selection.study.groups(labels.object_ids)),
        scale=replace(
            scale, categories=tuple(names), values=scale.values and (*scale.values, *[nan] * strays)
        ),
        distance=padded(distance, strays),
        answers=names,
        changes=(*selection.changes, *(notes if prefilled.any() else [])),
    )
