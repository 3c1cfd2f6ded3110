"""Objects that the store already holds, arriving under other ids."""

import numpy as np

from annolab.errors import InputError
from annolab.intake.ledger import Ledger, Stored
from annolab.model import clock
from annolab.model.columns import MISSING, Ints, Mask
from annolab.model.joins import distinct, find_rows, pick
from annolab.model.stamps import Stamps
from annolab.model.table import Labels
from annolab.model.text import quoted

_FEWEST = 3  # matches; chance explains fewer
_NEARLY_ALL = 0.8


def same_minute(one: Ints, other: Ints) -> Mask:
    """Compare times, of which a spreadsheet may have cut the seconds."""
    close: Mask = np.abs(one - other) < 60 * clock.SECOND
    return close


def check_copies(ledger: Ledger, labels: Labels, *, repeat: bool) -> None:
    """Refuse a tool's annotations, or its tasks, that are stored under other ids."""
    if labels.annotation_ids is None or not ledger.study.rounds():
        return
    labels = labels.take(labels.answered() & ~np.isin(labels.objects, ledger.objects()))
    for (round_name, question), part in labels.parts():
        for rq in ledger.asking(question):
            if not repeat:
                _check_annotations(ledger, ledger.stored(rq), part)
            if rq.round_name == round_name:
                _check_tasks(ledger, ledger.stored(rq), part)


def _check_annotations(ledger: Ledger, stored: Stored, labels: Labels) -> None:
    new, old, history = Stamps.of_labels(labels), stored.stamps, stored.history
    wanted, among = [labels.reviewers.codes, new.tags], [history.reviewers, old.tags]
    found = find_rows(wanted, among, old.tags != 0)
    rows = np.flatnonzero(found != MISSING)
    if len(rows) < _FEWEST:
        return
    found = found[rows]
    here, there = labels.objects[rows], history.objects[found]
    # Importing an export into another project keeps the annotations' ids, but not their times.
    digests = [ledger.study.traits(objects).digests for objects in (here, there)]
    imported = (digests[0] != 0) & (digests[0] == digests[1])
    imported &= (labels.answers.codes[rows] == stored.answers(found))[imported].all()
    same = imported | ((new.instants[rows] != 0) & same_minute(new.made[rows], old.made[found]))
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
