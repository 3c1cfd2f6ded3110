"""Which two rounds to compare, and on whose labels."""

from collections.abc import Sequence

import numpy as np

from annolab.analysis.label_choice import chosen_labels, part_singles
from annolab.analysis.question_history import QuestionHistory, rows_of
from annolab.analysis.questions import histories
from annolab.errors import InputError, UsageError
from annolab.model.columns import Ints
from annolab.model.joins import distinct
from annolab.model.study import Round, RoundLabels, Study, find_round
from annolab.options.analysis import AnalysisOptions
from annolab.stats.comparison import MIN_OBJECTS


def choose_rounds(
    study: Study, earlier: str | None, later: str | None, options: AnalysisOptions
) -> tuple[Round, Round]:
    """Default to the latest round, and the last one before it with enough fresh objects."""
    every = list(study.rounds())
    names = [round_.name for round_ in every]
    second = find_round(every, later)
    first = None if earlier is None else find_round(every, earlier)
    before = every[: names.index(second.name)]
    if first and first.name == second.name:
        if later is not None:
            raise UsageError(f'Both rounds are "{first.name}".', "Name two different rounds.")
        first = None  # the one round named is the latest, so it can only be the later one
    if first and names.index(first.name) >= len(before):
        raise UsageError(
            f'Round "{first.name}" comes after "{second.name}".', "Name the earlier round first."
        )
    if not before:
        raise InputError(
            f'There is no round before "{second.name}" to compare it with.',
            "Load another: annolab ingest FILE --round NAME",
        )
    if first is None:
        questions = histories(study, [second], options)
        usable = (
            r for r in reversed(before) if any(_has_baseline(h, r, options) for h in questions)
        )
        first = next(usable, before[-1])
    return first, second


def compared_labels(
    history: QuestionHistory, rounds: Sequence[Round], options: AnalysisOptions, *, everyone: bool
) -> tuple[list[RoundLabels], Ints, Ints]:
    """Return two rounds' labels to compare, the reviewers who count in both, and the others."""
    parts = [chosen_labels(history, round_, options) for round_ in rounds]
    present = np.union1d(*(distinct(part.reviewers) for part in parts))
    while True:
        parts = part_singles(parts, options)[0]
        first, second = (distinct(part.reviewers) for part in parts)
        common = np.intersect1d(first, second)
        if everyone or len(first) == len(second) == len(common):
            return parts, common, np.setdiff1d(present, common)
        # Leaving somebody out can leave a colleague with no partner.
        parts = [rows_of(part, np.isin(part.reviewers, common)) for part in parts]


def nearest_with_panel(
    history: QuestionHistory, later: Round, options: AnalysisOptions
) -> str | None:
    """Name the nearest round, an earlier one if possible, that shares two reviewers with this."""
    asked = history.asked_in(history.study.rounds())
    position = [round_.name for round_ in asked].index(later.name)
    for other in (*reversed(asked[:position]), *asked[position + 1 :]):
        if len(compared_labels(history, (other, later), options, everyone=False)[1]) >= 2:
            return other.name
    return None


def _has_baseline(history: QuestionHistory, round_: Round, options: AnalysisOptions) -> bool:
    if not history.name_in(round_):
        return False
    freshness = history.freshness(round_)
    (labels,), _ = part_singles([history.labels(round_)], options)
    return int(np.isin(freshness.objects[freshness.fresh], labels.objects).sum()) >= MIN_OBJECTS
