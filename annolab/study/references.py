"""Answers that are no part of a panel, a model's or gold, put beside the humans' labels."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from annolab.codebook.conditions import applying
from annolab.core.answers import categories_in, categories_of
from annolab.core.columns import MISSING, Column, Ints, Mask
from annolab.core.errors import InputError
from annolab.core.joins import find_rows, joined, pick
from annolab.core.kinds import kind_holding, kind_of
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.study import Round, RoundLabels
from annolab.study.history import QuestionHistory, first_answers, rows_of
from annolab.study.labels import chosen_labels
from annolab.study.lineage import in_scheme
from annolab.study.results import Skipped
from annolab.study.selection import Selection, code_rounds


def on_scale(
    history: QuestionHistory, round_: Round, labels: RoundLabels, used: Collection[str]
) -> RoundLabels:
    """Drop what is no answer, such as a refusal. With no list of categories, `used` is the list."""
    defined, info = history.defined_in(round_), history.info_in(round_)
    known: Collection[str] = set(info.categories or used)
    if defined and defined.categories:
        known = defined.resolve(categories_in(labels.answers))
    fits = [
        kind_of(info.type).pools_with(kind_holding(answer))
        and all(name in known for name in categories_of(answer))
        for answer in labels.answers
    ]
    return rows_of(labels, np.array([*fits, False])[labels.blind])


class OwnSkips:
    """Where a question did not apply, by a model's or a person's own answers in one round."""

    def __init__(self, history: QuestionHistory, round_: Round, *, revised: bool) -> None:
        self._codebook, self._defined = round_.codebook, history.defined_in(round_)
        self._parents = {}
        for name, parent in history.ancestors(round_).items():
            labels = history.study.labels(round_.name, parent.question)
            counted = labels.revised if revised else first_answers(labels)
            # A refusal rules nothing out.
            self._parents[name] = on_scale(parent, round_, replace(labels, blind=counted), ())

    def of(self, reviewers: Ints | int, objects: Ints) -> Mask:
        """Mark the objects that one reviewer, or the reviewer beside each, ruled out."""
        if not (self._parents and self._codebook and self._defined):
            return np.zeros(len(objects), bool)
        keys = [objects, np.broadcast_to(reviewers, len(objects))]
        answers = {}
        for name, own in self._parents.items():
            rows = find_rows(keys, [own.objects, own.reviewers])
            answers[name] = Column(pick(own.blind, rows), own.answers)
        return applying(self._codebook, self._defined, answers)[1]


def stacked(parts: Sequence[RoundLabels]) -> RoundLabels:
    """Put one round's labels after one another, with the answer that counts as both."""
    parts = [part for part in parts if len(part.objects)] or parts[:1]
    answers = Column.concat([Column(part.blind, part.answers) for part in parts])
    return RoundLabels(
        objects=joined([part.objects for part in parts]),
        reviewers=joined([part.reviewers for part in parts]),
        blind=answers.codes,
        revised=answers.codes,
        answers=answers.values,
    )


def lone_beside_model(
    history: QuestionHistory, round_: Round, model: int, options: AnalysisOptions
) -> Selection | Skipped:
    """Select a round's lone labels that a model answered too, with the model as their partner."""
    humans = history.labels(round_)
    if not len(humans.objects):
        cause = f'Round "{round_.name}" has no human labels.'
        raise InputError(cause, "Name the round that the reviewers labelled.")
    said = _model_answers(history, round_, model)
    said = on_scale(history, round_, said, categories_in(humans.answers))
    alone = np.flatnonzero(np.bincount(humans.objects) == 1)
    own = chosen_labels(history, round_, options)
    if options.fresh:
        alone = np.intersect1d(alone, history.objects(round_)[history.freshness(round_).fresh])
    own = rows_of(own, np.isin(own.objects, alone) & np.isin(own.objects, said.objects))
    both = stacked([own, rows_of(said, np.isin(said.objects, own.objects))])
    return code_rounds(history, [round_], [both], options, any_type=True)


def _model_answers(history: QuestionHistory, round_: Round, model: int) -> RoundLabels:
    """Return a model's last answers on a round's objects, from it or else the latest round."""
    study = history.study
    for source in (round_, *reversed(history.asked_in(study.rounds()))):
        every = study.labels(source.name, history.stored_name(source))
        own = (every.reviewers == model) & np.isin(every.objects, history.objects(round_))
        if own.any():
            skipped = OwnSkips(history, source, revised=True).of(model, every.objects)
            said = rows_of(every, own & ~skipped)
            last = Column(np.where(said.revised == MISSING, said.blind, said.revised), said.answers)
            if source is not round_:
                spelt = in_scheme(history, said.answers, source, round_)
                last = last.map(dict(zip(said.answers, spelt, strict=True)).get)
            return replace(said, blind=last.codes, answers=last.values)
    cause = f'"{study.reviewers()[model].name}" answered no object of round "{round_.name}".'
    raise InputError(cause, "Load its answers under the same ids, or name another round.")
