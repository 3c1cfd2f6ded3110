"""Putting a model's answers among the humans' labels, to compare it with one reviewer."""

from collections.abc import Sequence
from dataclasses import replace
from math import nan

import numpy as np

from annolab.core.answers import in_words
from annolab.core.columns import MISSING, Column, Ints, recode
from annolab.features.judge.answers import ModelAnswers, padded, with_singles
from annolab.stats.labels import CodedLabels, code_labels
from annolab.study.history import rows_of
from annolab.study.scale import distance_on, inferred_scale
from annolab.study.selection import Selection


def with_models(selection: Selection, reviewers: Sequence[int], models: Sequence[int]) -> Selection:
    """Select the labels of some reviewers, `models` among them.

    An answer off the humans' scale is a category of its own, as far from the others as can be.
    """
    said = ModelAnswers(with_singles(selection))
    selection, scale = said.selection, said.scale
    humans = said.humans.of_reviewers(reviewers)
    prefilled = said.prefilled(
        humans, [source for model in models for source in said.sources(model)]
    )
    humans = humans.subset(~prefilled)
    if prefilled.any():
        size = prefilled.sum()
        note = f"Labels left out because the model, or a twin, pre-filled them: {size:,}."
        selection = replace(selection, changes=(*selection.changes, note))
    counted = np.isin(said.labels.reviewers, models) & (said.labels.blind != MISSING)
    if selection.options.fresh or selection.options.complete_only:
        counted &= np.isin(said.labels.objects, said.humans.object_ids)
    own = rows_of(said.labels, counted)

    def together(codes: Ints, size: int) -> CodedLabels:
        labels = code_labels(
            np.concatenate([humans.object_ids[humans.objects], own.objects]),
            np.concatenate([humans.reviewer_ids[humans.reviewers], own.reviewers]),
            np.concatenate([humans.categories, codes]),
            size,
        )
        return labels.grouped(selection.study.groups(labels.object_ids))

    if not selection.kind.single:
        labels = together(said.coded(own.answers)[own.blind], len(said.answers))
        return replace(selection, labels=labels, distance=said.distance, answers=said.answers)
    given = Column(own.blind, own.answers).compact().map(in_words)
    if not scale.categories:  # no human labelled anything
        scale = inferred_scale(given.values, given.values)
    names = list(dict.fromkeys([*scale.categories, *given.values]))
    codes = {name: code for code, name in enumerate(names)}
    labels = together(recode(given.codes, [codes[x] for x in given.values]), len(names))
    strays = len(names) - len(scale.categories)
    if said.scale.categories:
        distance = said.on_scale(selection.weights)
    else:
        distance = distance_on(scale, selection.weights, labels, selection.question)
    return replace(
        selection,
        labels=labels,
        scale=replace(
            scale, categories=tuple(names), values=scale.values and (*scale.values, *[nan] * strays)
        ),
        distance=padded(distance, strays),
        answers=names,
    )
