"""The checks that two names must pass to become one reviewer, by `reviewer merge` or `--alias`."""

import shlex
from collections.abc import Iterable

import numpy as np

from annolab.core.columns import MISSING
from annolab.core.errors import InputError
from annolab.core.joins import find_rows
from annolab.store.study import StoredStudy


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
            words = shlex.join([old, new])
            remedy = (
                "--alias would join them in every round. If only these files have the wrong name, "
                f"mend it there. If they are one person: annolab reviewer merge {words} --force"
            )
            check_merge(study, one, other, remedy)
            merged = True
        study.roster.add_aliases([(old, new)], batch_id)
    return merged
