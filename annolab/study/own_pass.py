"""Each reviewer against their own labels of an earlier round."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from annolab.core.columns import MISSING
from annolab.core.errors import AnnolabError
from annolab.core.joins import find_rows
from annolab.core.options.analysis import ON_SCREEN, AnalysisOptions
from annolab.core.study import Round, RoundLabels
from annolab.stats.estimates import Estimate
from annolab.stats.labels import code_labels
from annolab.study.estimates import headline_estimate
from annolab.study.history import QuestionHistory, rounds_before, rows_of
from annolab.study.labels import chosen_labels
from annolab.study.results import Skipped
from annolab.study.scale import weights_name
from annolab.study.selection import code_rounds


@dataclass(frozen=True, slots=True, kw_only=True)
class OwnPass:
    """One reviewer's two passes over the same objects, measured as two reviewers would be."""

    reviewer: str
    earlier: str
    later: str
    objects: int
    coefficient: str
    weights: str
    kappa: Estimate


def own_passes(
    history: QuestionHistory, first: Round, second: Round, options: AnalysisOptions
) -> tuple[OwnPass, ...]:
    """Measure those who labelled the same objects in both rounds, the busiest few."""
    earlier, later = (chosen_labels(history, round_, options) for round_ in (first, second))
    objects = history.objects(second)
    known_as = history.matches(second, first)[np.searchsorted(objects, later.objects)]
    rows = find_rows([known_as, later.reviewers], [earlier.objects, earlier.reviewers])
    again = rows != MISSING
    if not again.any():
        return ()
    before = RoundLabels(
        objects=earlier.objects[rows[again]],
        reviewers=earlier.reviewers[rows[again]],
        blind=earlier.blind[rows[again]],
        revised=earlier.revised[rows[again]],
        answers=earlier.answers,
    )
    return tuple(_measured(history, (first, second), before, rows_of(later, again), options))


def latest_own_passes(
    history: QuestionHistory, round_: Round, options: AnalysisOptions
) -> tuple[OwnPass, ...]:
    """Find the last earlier round that a round's reviewers repeat themselves on."""
    for earlier in reversed(history.asked_in(rounds_before(history.study.rounds(), round_))):
        try:
            if found := own_passes(history, earlier, round_, options):
                return found
        except AnnolabError:
            break  # `compare` says why the two rounds cannot be put on one scale
    return ()


def _measured(
    history: QuestionHistory,
    rounds: tuple[Round, Round],
    before: RoundLabels,
    after: RoundLabels,
    options: AnalysisOptions,
) -> Iterator[OwnPass]:
    """Row `i` of `before` and of `after` are one reviewer's two labels on one object."""
    both = code_rounds(history, rounds, [before, after], options, any_type=True, asked_in_all=True)
    if isinstance(both, Skipped):
        return
    name = "conger" if both.kind.single else both.headline
    answers = both.labels.categories.reshape(2, -1)
    counts = np.bincount(after.reviewers)
    for person in np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), ON_SCREEN)]:
        own = np.flatnonzero(after.reviewers == person)
        labels = code_labels(
            np.tile(after.objects[own], 2),
            np.repeat([0, 1], len(own)),
            answers[:, own].ravel(),
            both.labels.n_categories,
        )
        labels = labels.grouped(history.study.groups(labels.object_ids))
        yield OwnPass(
            reviewer=history.study.reviewers()[person].name,
            earlier=rounds[0].name,
            later=rounds[1].name,
            objects=len(own),
            coefficient=name,
            weights=weights_name(both.weights),
            kappa=headline_estimate(both.narrowed(labels), name),
        )
