"""Which of a round's labels count, as the options choose."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from math import sqrt

import numpy as np

from annolab.core.columns import MISSING, Ints, Mask, count_by
from annolab.core.errors import InputError
from annolab.core.joins import distinct
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.study import FEW_ROUNDS, Round, RoundLabels, Study
from annolab.core.text import fold, suggest
from annolab.study.history import QuestionHistory, rows_of

_FAR_APART = 0.4  # as 50% is from 70%, or 5% from 17%
_BEYOND_CHANCE = 3.5  # standard errors


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Singles:
    """The labels that were left out for being alone on their objects."""

    objects: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    reviewers: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    unlike: bool = False  # the shared objects mostly have another mix of answers than these

    def __len__(self) -> int:
        return len(self.objects)


def pooled_labels(
    history: QuestionHistory, rounds: Sequence[Round], options: AnalysisOptions
) -> list[RoundLabels]:
    """Return each round's `chosen_labels`, less its checks, which reviewers may know by heart.

    An object counts in the first round that has it.
    """
    parts = [chosen_labels(history, round_, options) for round_ in rounds]
    if len(rounds) > FEW_ROUNDS:
        history.index_rounds()
    for position, (round_, part) in enumerate(zip(rounds, parts, strict=True)):
        if round_.checks and not options.keep_gold:
            parts[position] = part = rows_of(part, ~np.isin(part.objects, round_.checks))
        if position or options.fresh:
            counted = ~history.seen_in(round_, rounds[:position])
            if options.fresh:
                counted &= _fresh(history, round_)
            parts[position] = rows_of(part, np.isin(part.objects, history.objects(round_)[counted]))
    return parts


def chosen_labels(history: QuestionHistory, round_: Round, options: AnalysisOptions) -> RoundLabels:
    """Return a round's labels by the chosen humans, with the answer that counts as `blind`."""
    labels = history.labels(round_)
    if options.revised:
        labels = replace(labels, blind=labels.revised)
    keep = labels.blind != MISSING
    if options.reviewers:
        keep &= np.isin(labels.reviewers, find_reviewers(history.study, options.reviewers))
    if options.without:
        unwanted = find_reviewers(history.study, options.without, models=True)
        keep &= ~np.isin(labels.reviewers, unwanted)
    return rows_of(labels, keep)


def shared_objects(labels: RoundLabels) -> Mask:
    """Mark the labels whose object has another one too."""
    objects = labels.objects
    shared: Mask = (count_by(objects, int(objects.max(initial=0)) + 1) > 1)[objects]
    return shared


def part_singles(
    parts: Sequence[RoundLabels], options: AnalysisOptions
) -> tuple[list[RoundLabels], Singles]:
    """Take out the objects with one label, which say nothing about agreement."""
    if options.keep_singles:
        return list(parts), Singles()
    shared = list(map(shared_objects, parts))
    lone = [rows_of(part, ~rows) for part, rows in zip(parts, shared, strict=True)]
    kept = list(map(rows_of, parts, shared))
    singles = Singles(
        objects=np.concatenate([part.objects for part in lone]),
        reviewers=np.concatenate([part.reviewers for part in lone]),
        unlike=2 * _unlike(kept, lone) > 1,
    )
    return kept, singles


def _unlike(shared: Sequence[RoundLabels], lone: Sequence[RoundLabels]) -> float:
    """Give the share of the shared labels that are in rounds whose two mixes differ."""
    sizes = [len(part.objects) for part in shared]
    differ = map(_mixes_differ, shared, lone)
    return sum(compress(sizes, differ)) / max(sum(sizes), 1)


def _mixes_differ(shared: RoundLabels, lone: RoundLabels) -> bool:
    """Say whether some answer's share differs, by much and beyond chance, as Cohen's h tells."""
    if not (len(shared.objects) and len(lone.objects)):
        return False
    first, second = (
        np.arcsin(np.sqrt(count_by(part.blind, len(part.answers)) / len(part.blind)))
        for part in (shared, lone)
    )
    error = sqrt(1 / len(distinct(shared.objects)) + 1 / len(lone.objects))
    return bool(2 * np.abs(first - second).max() >= max(_FAR_APART, _BEYOND_CHANCE * error))


def only_complete(parts: Sequence[RoundLabels]) -> tuple[list[RoundLabels], int]:
    """Keep the objects that everyone in the parts labelled, and count the others."""
    everyone = np.count_nonzero(np.bincount(np.concatenate([part.reviewers for part in parts])))
    sizes = [np.bincount(part.objects) for part in parts]
    kept = [rows_of(p, n[p.objects] == everyone) for p, n in zip(parts, sizes, strict=True)]
    return kept, sum(int(np.count_nonzero((n > 0) & (n < everyone))) for n in sizes)


def find_reviewers(study: Study, names: Sequence[str], *, models: bool = False) -> list[int]:
    """Return the reviewers' indexes in the study."""
    everyone = study.reviewers()
    indexes = {fold(reviewer.name): index for index, reviewer in enumerate(everyone)}
    for name in names:
        if fold(name) not in indexes:
            humans = (reviewer.name for reviewer in everyone if not reviewer.is_model)
            raise InputError(f'There is no reviewer "{name}".', suggest(name, humans))
        if everyone[indexes[fold(name)]].is_model and not models:
            raise InputError(
                f'"{name}" is a model, and models never count in a team\'s figures.',
                "Name only humans.",
            )
    return [indexes[fold(name)] for name in names]


def _fresh(history: QuestionHistory, round_: Round) -> Mask:
    freshness = history.freshness(round_)
    if freshness.unknown.any() and not freshness.fresh.any():
        raise InputError(
            f'The objects of round "{round_.name}" have neither ids nor texts, '
            "so nothing says which are fresh.",
            "Load them with --object-column or --text-column, or measure them all: "
            "leave out --fresh, or give gate --all-objects.",
        )
    return freshness.fresh
