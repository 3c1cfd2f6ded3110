"""Choosing two rounds, and measuring them on their fresh and their repeated objects."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from annolab.core.columns import MISSING, Ints
from annolab.core.errors import InputError, UsageError
from annolab.core.joins import distinct
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.study import Round, RoundLabels, Study, find_round
from annolab.stats.comparison import MIN_OBJECTS, Comparison, compare_rounds
from annolab.stats.labels import CodedLabels, code_labels
from annolab.study.history import QuestionHistory, rounds_before, rows_of
from annolab.study.labels import chosen_labels, part_singles
from annolab.study.onboarding import default_round, latest_team_rounds
from annolab.study.questions import histories
from annolab.study.selection import Selection


def choose_rounds(
    study: Study, earlier: str | None, later: str | None, options: AnalysisOptions
) -> tuple[Round, Round]:
    """Default to the team's latest round, and its last before that with enough fresh objects."""
    every = list(study.rounds())
    names = [round_.name for round_ in every]
    second = default_round(study, later)
    first = None if earlier is None else find_round(every, earlier)
    before = latest_team_rounds(study, rounds_before(every, second))
    if first and first.name == second.name:
        if later is not None:
            raise UsageError(f'Both rounds are "{first.name}".', "Name two different rounds.")
        first = None  # the one round named is the latest, so it can only be the later one
    if first and names.index(first.name) > names.index(second.name):
        raise UsageError(
            f'Round "{first.name}" comes after "{second.name}".', "Name the earlier round first."
        )
    if (last := next(before, None)) is None:
        raise InputError(
            f'There is no round before "{second.name}" to compare it with.',
            "Load another: annolab ingest FILE --round NAME",
        )
    if first is None:
        questions = histories(study, [second], options)
        usable = (
            r for r in chain([last], before) if any(_has_baseline(h, r, options) for h in questions)
        )
        first = next(usable, last)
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


def measure_rounds(selection: Selection, name: str) -> Comparison:
    """Part the two rounds' labels again, and compare them with one id for each object."""
    history, options, (first, second) = selection.history, selection.options, selection.rounds
    end = selection.round_sizes[0]
    earlier, later = map(selection.labels.subset, (slice(end), slice(end, None)))
    # Judged on the whole rounds: an object that only others labelled was still discussed.
    baseline, fresh = (
        found.objects[found.fresh | found.unknown]
        for found in map(history.freshness, (first, second))
    )
    if options.fresh:
        earlier, later = earlier.of_objects(baseline), later.of_objects(fresh)
    kind = selection.kind
    return compare_rounds(
        earlier,
        _under_ids(later, history.objects(second), history.matches(second, first)),
        selection.distance,
        coefficient=None if kind.single else kind.measure.formula(name),
        yardstick=kind.measure.yardstick(selection, name),
        baseline_ids=baseline,
        fresh_ids=fresh,
        level=options.level,
        margin=options.margin,
    )


def _under_ids(labels: CodedLabels, objects: Ints, matches: Ints) -> CodedLabels:
    """Give the objects that were recognised by their text the ids that they had before."""
    found = matches[np.searchsorted(objects, labels.object_ids)]
    ids = np.where(found == MISSING, labels.object_ids, found)
    if np.array_equal(ids, labels.object_ids):
        return labels
    groups = labels.object_group_ids
    return code_labels(
        ids[labels.objects],
        labels.reviewer_ids[labels.reviewers],
        labels.categories,
        labels.n_categories,
        groups=None if groups is None else groups[labels.objects],
    )
