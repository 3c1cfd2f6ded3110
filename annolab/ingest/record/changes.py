"""Deciding which labels of one question and round are new, changed, late or already stored."""

from dataclasses import dataclass

import numpy as np

from annolab.core import clock
from annolab.core.columns import MISSING, Ints, Mask
from annolab.core.history import State
from annolab.core.joins import find_rows, pick
from annolab.core.stamps import Stamps
from annolab.core.table import Labels
from annolab.ingest.record.label_cache import StoredQuestion
from annolab.store.rulings import Rulings

_NEVER = np.iinfo(np.int64).max


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    """What becomes of each incoming label. A blank that withdraws nothing is in no mask."""

    held: Ints  # the row of the stored history that already says this, or `MISSING`
    fresh: Mask  # to be appended
    first: Mask  # its reviewer's first label on the object
    changed: Mask
    unchanged: Mask
    corrects: Mask
    before: Ints  # the answer that a change departs from
    absent: int  # these reviewers' stored labels that are not among the incoming


def compare_with_stored(
    stored: StoredQuestion, labels: Labels, correctable: Mask, *, reloaded: bool
) -> Outcome:
    """Match labels to the history. `reloaded` says that these very files were loaded before."""
    history, standing = stored.history, stored.history.standing
    answers, is_label = labels.answers.codes, labels.answered()
    if not len(history):
        nowhere, none = np.broadcast_to(np.int32(MISSING), len(labels)), np.zeros(len(labels), bool)
        return Outcome(
            held=nowhere,
            fresh=answers != MISSING,
            first=is_label,
            changed=none,
            unchanged=none,
            corrects=none,
            before=nowhere,
            absent=0,
        )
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


def _older_version(stored: StoredQuestion, labels: Labels, reloaded: bool) -> Ints:
    """Find each label's earlier stored version, so that an old export changes nothing back."""
    rows = _same_answer(stored, labels, stored.history.states != State.SUPERSEDED)
    if reloaded or (rows == MISSING).all():
        return rows
    stamps = Stamps.of_labels(labels)
    older = (stamps.changed % clock.DAY != 0) & (
        stamps.changed <= pick(stored.stamps.changed, rows, 0)
    )
    return np.where(older, rows, MISSING)


def _same_answer(stored: StoredQuestion, labels: Labels, where: Mask) -> Ints:
    history = stored.history
    return find_rows(
        [labels.objects, labels.reviewers.codes, labels.answers.codes],
        [history.objects, history.reviewers, history.answers.codes],
        where,
    )


def _absent(stored: StoredQuestion, labels: Labels, met: Ints) -> int:
    """Count these reviewers' stored labels that the files lack, if they repeat any at all."""
    if not len(met):
        return 0
    history, last = stored.history, stored.history.standing.last
    arriving = np.zeros(len(labels.reviewers.values), bool)
    arriving[labels.reviewers.codes] = True
    theirs = (arriving[history.reviewers] & (history.answers.codes != MISSING))[last]
    theirs[met] = False
    return int(theirs.sum())


@dataclass(frozen=True, slots=True)
class Lateness:
    """Whether each label was made after its deadline."""

    late: Mask
    unsure: Mask  # its time cannot tell
    needs_zone: Mask  # of those, the ones whose time zone would


def deadlines(objects: Ints, discussed: Rulings, closed_at: int | None) -> Ints:
    """Return each object's first ruling's time or the round's close, whichever came first."""
    newest_first = discussed.take(slice(None, None, -1))
    ruled_at = pick(newest_first.times, find_rows([objects], [newest_first.objects]), _NEVER)
    return np.minimum(ruled_at, closed_at or _NEVER)


def lateness(labels: Labels, due: Ints) -> Lateness:
    """Find the labels that were made, or last edited, after they were due."""
    stamp = Stamps.of_labels(labels).changed
    offsets = np.zeros(len(labels)) if labels.zone_offsets is None else labels.zone_offsets
    zoneless, is_date = np.isnan(offsets), stamp % clock.DAY == 0
    start = stamp - np.where(is_date, clock.from_seconds(offsets, len(labels)), 0)
    earliest = start - np.where(zoneless, clock.MOST_AHEAD, 0)
    latest = start + np.where(is_date, clock.DAY, 0) + np.where(zoneless, clock.MOST_BEHIND, 0)
    if labels.imported is not None:  # it was made at some time before that
        earliest[labels.imported] = 0
    unsure = (due != _NEVER) & ((stamp == 0) | ((earliest <= due) & (due < latest)))
    needs_zone = unsure & zoneless & (stamp != 0)
    if labels.row_timed is not None:  # the cell may have been filled in at any time after that
        unsure |= labels.row_timed & (due != _NEVER) & (earliest <= due)
        needs_zone &= ~labels.row_timed
    return Lateness(earliest > due, unsure, needs_zone)
