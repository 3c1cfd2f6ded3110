"""Objects that the store already holds, arriving under other ids."""

import numpy as np

from annolab.core.columns import MISSING
from annolab.core.errors import InputError
from annolab.core.identity import match_objects
from annolab.core.joins import distinct, find_rows, pick
from annolab.core.stamps import Stamps
from annolab.core.study import shown_by
from annolab.core.table import Labels
from annolab.core.text import quoted
from annolab.ingest.record.annotations import same_minute
from annolab.ingest.record.ledger import Ledger, Stored

_FEWEST = 3  # matches; chance explains fewer
_NEARLY_ALL = 0.8
LEAVE_OUT_OLD = "If ids start again, leave the old labels out, with --since DATE or in the file."


def check_copies(ledger: Ledger, labels: Labels, *, repeat: bool, scoped: bool) -> None:
    """Refuse labels, or a tool's tasks, that are stored under other ids.

    Ids that are `scoped` hold in their own round only.
    """
    if not ledger.study.rounds():
        return
    stamped = (labels.annotation_ids, labels.times, labels.created)
    if any(stamp is not None for stamp in stamped):
        unknown = labels.take(labels.answered() & ~np.isin(labels.objects, ledger.objects()))
        for (round_name, question), part in unknown.parts():
            for rq in ledger.asking(question):
                if not repeat:
                    _check_annotations(ledger, ledger.stored(rq), part, scoped=scoped)
                if rq.round_name == round_name and labels.annotation_ids is not None:
                    _check_tasks(ledger, ledger.stored(rq), part)
    for key, part in () if repeat else labels.parts():
        if (own := ledger.study.catalogue.find(*key)) and own.parts:
            _check_texts(ledger, ledger.stored(own), part)


def _check_texts(ledger: Ledger, stored: Stored, labels: Labels) -> None:
    """Refuse a copy of a round's sheet whose objects have lost their ids, or have others."""
    study, history = ledger.study, stored.history
    rows = labels.answered() & study.roster.humans[labels.reviewers.codes]
    rows &= ~np.isin(labels.objects, history.objects)
    # An object that the files have under its own id too was not renamed.
    absent = np.isin(history.reviewers, labels.reviewers.codes[rows])
    absent &= ~np.isin(history.objects, labels.objects)
    if not absent.any():
        return
    new, old = distinct(labels.objects[rows]), distinct(history.objects[absent])
    seen = match_objects(shown_by(study, new), shown_by(study, old)).seen
    if 2 * seen.sum() > min(len(new), len(old)):
        raise InputError(
            f"These reviewers have labelled {int(seen.sum()):,} of these texts in round "
            f'"{stored.rq.round_name}" under other ids. The first is that of '
            f"{quoted(study.names(new[seen][:1]))}.",
            "If this is a mended copy, give the objects the ids that they had, in the file or with "
            "--object-column. If they are to count as further objects, give --repeat.",
        )


def _check_annotations(ledger: Ledger, stored: Stored, labels: Labels, *, scoped: bool) -> None:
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
        remedy = (
            "Give the --object-column that was used then; annolab batches --json shows it. "
            "If that id is gone, undo the batch and load both with --object-column text."
        )
        where = f"under other ids, such as {theirs} for {mine}"
        if scoped:
            where, remedy = "and --ids-per-round would make new objects of theirs", LEAVE_OUT_OLD
        raise InputError(
            f'{int(same.sum()):,} of these labels are already in round "{stored.rq.round_name}" '
            f"{where}.",
            f"{remedy} If the objects were labelled again, give --repeat.",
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
