"""Storing what one batch brings to one question of one round."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from annolab.core.columns import MISSING, Mask
from annolab.core.errors import InputError
from annolab.core.history import State
from annolab.core.joins import find_rows, pick, selected
from annolab.core.options.reading import ASK_FOR_ZONE
from annolab.core.options.recording import IntakeOptions
from annolab.core.table import Labels, QuestionInfo
from annolab.ingest.record.changes import Outcome, compare_with_stored, deadlines, lateness
from annolab.ingest.record.counts import BatchCounts
from annolab.ingest.record.edits import check_against_undone, count_mended
from annolab.ingest.record.label_cache import LabelCache
from annolab.store.labels import add_part, add_prefills, append_labels
from annolab.store.rulings import Rulings, read_ruling_columns


@dataclass(frozen=True, slots=True, kw_only=True)
class Part:
    """Labels whose objects are ids and whose reviewers are the roster's, and how to take them."""

    round_name: str
    question: str
    labels: Labels
    info: QuestionInfo
    named: bool  # the batch is meant for this round, and does not merely repeat labels of it
    reloaded: bool  # an answer that was since changed is no change back
    files: frozenset[str]  # their hashes
    correcting: bool
    selected: bool  # by `--where`, which lets a correction reach objects that have a ruling
    late: bool | None = None  # for all its labels, where an export says; else their times tell


def record_part(
    cache: LabelCache, part: Part, batch_id: int, options: IntakeOptions, counts: BatchCounts
) -> None:
    """Append the labels that are new or changed, and note all that the batch holds."""
    study, labels = cache.study, part.labels
    rq = study.catalogue.ensure(part.round_name, part.question)
    stored = cache.stored(rq)
    discussed = read_ruling_columns(study.connection, [rq], gold=False)
    correctable = np.full(len(labels), part.correcting)
    if part.correcting and not part.selected:
        correctable &= ~np.isin(labels.objects, discussed.objects)
    outcome = compare_with_stored(stored, labels, correctable, reloaded=part.reloaded)
    mends = np.zeros(len(labels), bool)
    if part.late is None and rq.undone:
        mends = check_against_undone(cache, rq, labels, outcome.first, part.files, options)
    late = _late(cache, part, outcome, discussed, options)
    serials = pick(stored.history.serials, outcome.held)
    if outcome.fresh.any():
        states = np.where(late, np.int8(State.LATE), np.int8(State.BLIND))
        if labels.superseded is not None:
            states[labels.superseded] = State.SUPERSEDED
        rows = selected(outcome.fresh)
        serials[rows] = append_labels(
            study.connection, rq, study.roster, labels.take(rows), states[rows]
        )
    if (held := serials != MISSING).any():
        rows = selected(held)
        used = labels.answers.take(selected(held & cache.by_humans(labels)))
        serials, corrects = serials[rows], (outcome.corrects | mends)[rows]
        part_id = add_part(study.connection, rq, batch_id, part.info, used, serials, corrects)
        if labels.prefills is not None:
            add_prefills(study.connection, part_id, serials, labels.prefills.take(rows))
    counts.add(stored, labels, outcome, late, named=part.named)
    if part.named and not part.correcting and not study.catalogue.closed_at(part.round_name):
        open_changes = outcome.changed & ~np.isin(labels.objects, discussed.objects)
        counts.totals["mended"] += count_mended(stored, labels, outcome.before, open_changes)
    if part.correcting:
        counts.totals["uncorrected"] += int((outcome.changed & ~correctable).sum())


def _late(
    cache: LabelCache, part: Part, outcome: Outcome, discussed: Rulings, options: IntakeOptions
) -> Mask:
    study, labels = cache.study, part.labels
    closed_at = study.catalogue.closed_at(part.round_name)
    if part.late is not None or not (closed_at or len(discussed)):
        return np.full(len(labels), bool(part.late))
    found = lateness(labels, deadlines(labels.objects, discussed, closed_at))
    humans = cache.by_humans(labels)
    asked = found.unsure & outcome.first & humans
    if asked.any() and not (options.blind or options.late):
        by_zone = (asked & found.needs_zone).any()
        row = int((asked & found.needs_zone if by_zone else asked).argmax())
        lack = "their times have no zone" if by_zone else "no time says when they were made"
        if labels.row_timed is not None and labels.row_timed[row]:
            lack = "a row's time does not say when each of its cells was filled in"
        raise InputError(
            f"Some new labels ({int(asked.sum()):,}) arrive after their object's ruling or "
            f'the close of round "{part.round_name}", and {lack}. {cache.first_of(labels, row)}',
            f"{ASK_FOR_ZONE if by_zone else ''} If they were made before the discussion, give "
            "--blind. If after, give --late.".lstrip(),
        )
    # A change is marked too, so that undoing the label before it cannot make it blind.
    late = found.late if options.blind else found.late | found.unsure
    return late & humans


def split_revisions(cache: LabelCache, part: Part) -> Iterator[Part]:
    """Yield a part's labels, and then the later answers that revise those which are new.

    Where the round holds the label already, only the later answer is compared with it.
    """
    labels, revisions = part.labels, part.labels.revisions
    if revisions is None or labels.superseded is None or not revisions.any():
        yield part
        return
    stored = cache.stored(cache.study.catalogue.ensure(part.round_name, part.question))
    known, who = stored.find(labels) != MISSING, [labels.objects, labels.reviewers.codes]
    revised = known & (find_rows(who, who, revisions) != MISSING)
    labels = replace(labels, superseded=np.where(revised, ~revisions, labels.superseded))
    later = revisions & ~known
    yield replace(part, labels=labels.take(~later))
    if later.any():
        yield replace(part, labels=replace(labels.take(later), superseded=None), reloaded=False)
