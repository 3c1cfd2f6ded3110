"""Objects that the store already holds, arriving under other ids."""

import numpy as np

from annolab.errors import InputError
from annolab.intake.annotations import same_minute
from annolab.intake.ledger import Ledger, Stored
from annolab.model.columns import MISSING
from annolab.model.joins import distinct, find_rows, pick
from annolab.model.stamps import Stamps
from annolab.model.table import Labels
from annolab.model.text import quoted

_FEWEST = 3  # matches; chance explains fewer
_NEARLY_ALL = 0.8


def check_copies(ledger: Ledger, labels: Labels, *, repeat: bool) -> None:
    """Refuse a tool's annotations, or its tasks, that are stored under other ids."""
    stamped = (labels.annotation_ids, labels.times, labels.created)
    if all(stamp is None for stamp in stamped) or not ledger.study.rounds():
        return
    labels = labels.take(labels.answered() & ~np.isin(labels.objects, ledger.objects()))
    for (round_name, question), part in labels.parts():
        for rq in ledger.asking(question):
            if not repeat:
                _check_annotations(ledger, ledger.stored(rq), part)
            if rq.round_name == round_name and labels.annotation_ids is not None:
                _check_tasks(ledger, ledger.stored(rq), part)


def _check_annotations(ledger: Ledger, stored: Stored, labels: Labels) -> None:
    new, old, history = Stamps.of_labels(labels), stored.stamps, stored.history
    people, texts = labels.reviewers.codes, ledger.study.traits(labels.objects).digests
    old_texts = ledger.study.traits(history.objects).digests
    tagged = find_rows([people, new.tags], [history.reviewers, old.tags], old.tags != 0)
    # Importing an export into another project keeps the annotations' ids, but not their times.
    alike = (texts != 0) & (texts == pick(old_texts, tagged, 0))
    alike |= (new.instants != 0) & same_minute(new.made, pick(old.made, tagged, 0))
    timed = find_rows(
        [people, texts, new.instants],
        [history.reviewers, old_texts, old.instants],
        (old_texts != 0) & (old.instants != 0),
    )
    found = np.where(alike, tagged, timed)
    same = found != MISSING
    here, there = labels.objects, history.objects[found]
    if same.sum() >= _FEWEST:
        mine, theirs = (quoted(ledger.study.names(ids[same][:1])) for ids in (here, there))
        raise InputError(
            f'{int(same.sum()):,} of these labels are already in round "{stored.rq.round_name}" '
            f"under other ids, such as {theirs} for {mine}.",
            "Give the --object-column that was used then; annolab batches --json shows it. "
            "If that id is gone, undo the batch and load both with --object-column text. "
            "If the objects were labelled again, give --repeat.",
        )


def _check_tasks(ledger: Ledger, stored: Stored, labels: Labels) -> None:
    """Copies of the tasks, one person's at a time, would never meet."""
    if np.isin(labels.reviewers.codes, stored.history.reviewers).any():
        return
    new, old = (
        ledger.study.traits(distinct(ids)).digests
        for ids in (labels.objects, stored.history.objects)
    )
    again = int((pick(old, find_rows([new], [old]), 0) != 0).sum())
    if again >= max(_FEWEST, _NEARLY_ALL * min(len(new), len(old))):
        raise InputError(
            f'{again:,} of these texts are in round "{stored.rq.round_name}" under other ids: '
            "the tasks were copied for each reviewer.",
            "Undo the round's batches, and load all the files with --object-column text.",
        )
