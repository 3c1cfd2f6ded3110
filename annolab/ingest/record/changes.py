"""Deciding, for one question of one round, which labels are new, changed or already stored."""

from dataclasses import dataclass

import numpy as np

from annolab.core import clock
from annolab.core.columns import MISSING, Ints, Mask
from annolab.core.history import State
from annolab.core.joins import find_rows, pick
from annolab.core.stamps import Stamps
from annolab.core.table import Labels
from annolab.ingest.record.ledger import Stored


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    """A row per incoming label. A blank that withdraws nothing is in none of the masks."""

    held: Ints  # the row of the stored history that already says this, or `MISSING`
    fresh: Mask  # to be appended
    first: Mask  # its reviewer's first label on the object
    changed: Mask
    unchanged: Mask
    corrects: Mask
    before: Ints  # the answer that a change departs from
    absent: int  # these reviewers' stored labels that are not among the incoming


def compare_with_stored(
    stored: Stored, labels: Labels, correctable: Mask, *, reloaded: bool
) -> Outcome:
    """Match labels to the history. `reloaded` says that these very files were loaded before."""
    history, standing = stored.history, stored.history.standing
    answers, is_label = labels.answers.codes, labels.answered()
    replaced = (answers != MISSING) & ~is_label
    places = stored.find(labels)
    known = (places != MISSING) & ~replaced
    last = pick(standing.last, places)
    counted, latest = stored.answers(pick(standing.counted, places)), stored.answers(last)

    corrects = known & correctable & (counted != answers)
    held = np.where(known & (latest == answers), last, MISSING)
    differs = known & (latest != answers) & (is_label | correctable)
    if (doubtful := np.flatnonzero(differs & ~correctable)).size:
        held[doubtful] = _older_version(stored, labels.take(doubtful), reloaded)
    if replaced.any():
        held[replaced] = _same_answer(stored, labels.take(replaced), np.ones(len(history), bool))
    held[(answers == MISSING) & ~corrects] = MISSING
    first = is_label & ~known
    changed = corrects | (differs & (held == MISSING))
    return Outcome(
        held=held,
        fresh=(first | changed | replaced) & (held == MISSING),
        first=first,
        changed=changed,
        unchanged=is_label & known & ~changed,
        corrects=corrects,
        before=np.where(corrects, counted, latest),
        absent=_absent(stored, labels, places[known & (is_label | corrects)]),
    )


def _older_version(stored: Stored, labels: Labels, reloaded: bool) -> Ints:
    """An old export, loaded again after a newer one, does not change a label back."""
    rows = _same_answer(stored, labels, stored.history.states != State.SUPERSEDED)
    if reloaded or (rows == MISSING).all():
        return rows
    stamps = Stamps.of_labels(labels)
    older = (stamps.changed % clock.DAY != 0) & (
        stamps.changed <= pick(stored.stamps.changed, rows, 0)
    )
    return np.where(older, rows, MISSING)


def _same_answer(stored: Stored, labels: Labels, where: Mask) -> Ints:
    history = stored.history
    return find_rows(
        [labels.objects, labels.reviewers.codes, labels.answers.codes],
        [history.objects, history.reviewers, history.answers.codes],
        where,
    )


def _absent(stored: Stored, labels: Labels, met: Ints) -> int:
    """Files that share no label with the store add to it; they are not the same export again."""
    if not len(met):
        return 0
    history, last = stored.history, stored.history.standing.last
    arriving = np.zeros(len(labels.reviewers.values), bool)
    arriving[labels.reviewers.codes] = True
    theirs = (arriving[history.reviewers] & (history.answers.codes != MISSING))[last]
    theirs[met] = False
    return int(theirs.sum())
