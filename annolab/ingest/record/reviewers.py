"""Checking new reviewers against stored ones, and two names before they are merged."""

from collections.abc import Collection, Iterable

import numpy as np

from annolab.core.columns import MISSING
from annolab.core.errors import InputError
from annolab.core.joins import find_rows
from annolab.core.table import Labels
from annolab.core.text import shell_line
from annolab.ingest.record.duplicate_reviewers import (
    GivenLabels,
    check_replaced,
    check_same_times,
    mark_names,
)
from annolab.ingest.record.label_cache import LabelCache, StoredQuestion
from annolab.store.study import StoredStudy


def check_reviewers(
    cache: LabelCache, labels: Labels, new: Collection[str], *, reloaded: bool
) -> None:
    """Refuse a reviewer, among those `new`, who is somebody already stored."""
    people = cache.study.reviewers()
    names = [person.name for person in people]
    humans = np.array([not person.is_model for person in people])
    suspects = mark_names(names, new) & humans
    if not suspects.any() or not cache.study.rounds():
        return
    timed = labels.times is not None or labels.created is not None
    for (round_name, question), part in labels.parts():
        asking = cache.asking(question)
        incoming = GivenLabels.of(part)
        works = [_given_labels(cache.stored(rq), timed) for rq in asking]
        if timed:
            check_same_times([*works, incoming], names, suspects, humans)
        for rq, work in zip(asking, works, strict=True):
            here = rq.round_name == round_name
            check_replaced(
                incoming, work, names, suspects, humans, reloaded=reloaded, same_round=here
            )


def _given_labels(stored: StoredQuestion, timed: bool) -> GivenLabels:
    history, rows = stored.history, stored.history.standing.last
    unknown = np.zeros(len(rows), np.int64)
    return GivenLabels(
        objects=history.objects[rows],
        reviewers=history.reviewers[rows],
        answers=history.answers.codes[rows],
        instants=stored.stamps.instants[rows] if timed else unknown,
        tags=stored.stamps.tags[rows] if timed else unknown,
    )


def check_merge(
    study: StoredStudy, one: int, other: int, remedy: str, *, force: bool = False
) -> tuple[int, int]:
    """Refuse two who may be two people. Return how many answers both gave, and how many differ."""
    former, kept = study.reviewers()[one], study.reviewers()[other]
    if former.is_model != kept.is_model:
        raise InputError("A model and a human cannot be one reviewer.")
    shared = differing = 0
    for round_ in study.rounds():
        for question in round_.questions:
            labels = study.labels(round_.name, question)
            answers = np.where(labels.blind == MISSING, labels.revised, labels.blind)
            own = np.flatnonzero(labels.reviewers == one)
            met = find_rows([labels.objects[own]], [labels.objects], labels.reviewers == other)
            shared += int((met != MISSING).sum())
            differing += int(((met != MISSING) & (answers[own] != answers[met])).sum())
    if differing and not force:
        raise InputError(
            f'"{former.name}" and "{kept.name}" gave different answers on {differing:,} '
            f"of the {shared:,} objects that both labelled, so they may be two people.",
            remedy,
        )
    return shared, differing


def apply_aliases(study: StoredStudy, aliases: Iterable[tuple[str, str]], batch_id: int) -> bool:
    """Record a batch's `--alias` options, and say whether one merged two stored reviewers."""
    merged = False
    for old, new in aliases:
        one, other = study.roster.find(old), study.roster.find(new)
        if one is not None and other is not None and one != other:
            words = shell_line([old, new])
            remedy = (
                "--alias would join them in every round. If only these files have the wrong name, "
                f"mend it there. If they are one person: annolab reviewer merge {words} --force"
            )
            check_merge(study, one, other, remedy)
            merged = True
        study.roster.add_aliases([(old, new)], batch_id)
    return merged
