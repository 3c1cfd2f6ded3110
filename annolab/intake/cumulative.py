"""Keeping each label in the round that it was made in, though every export repeats it."""

from dataclasses import replace

import numpy as np

from annolab.errors import InputError
from annolab.intake.copies import same_minute
from annolab.intake.ledger import Ledger, Stored
from annolab.model.columns import MISSING, Column, Ints, Mask
from annolab.model.joins import find_rows, pick
from annolab.model.stamps import Stamps
from annolab.model.table import Labels
from annolab.options.intake import IntakeOptions

# A file passes for a running total if it has this share of a round's labels, so many unchanged.
_THERE_AGAIN = 0.9
_UNCHANGED = 0.8
_FEWEST_IMPORTED = 10  # equal answers under equal ids, before chance is ruled out


def keep_in_their_rounds(ledger: Ledger, labels: Labels, options: IntakeOptions) -> Labels:
    """Send back to their own rounds the labels, meant for one round, that others already hold."""
    (target,) = labels.rounds.values
    order = [one.name for one in ledger.study.rounds()]
    others = [name for name in order if name != target]
    if not others:
        return labels
    stamps = Stamps.of_labels(labels)
    homes = np.zeros(len(labels), np.int32)  # 0 for the target, else a place in `others` from 1
    stamped = (stamps.instants != 0) | (stamps.tags != 0)
    comparable = np.zeros(len(labels), bool)
    if stamped.any():
        for place, name in enumerate(others, 1):
            same, edited, judged = _same_annotations(ledger, name, labels, stamps)
            homes[same] = place
            homes[same & edited & options.repeat] = 0
            comparable |= judged
        homes[_same_annotations(ledger, target, labels, stamps)[0]] = 0
    if not options.repeat:
        undecided = ~comparable & (homes == 0) & ~_find(ledger, target, labels)[0]
        earlier = others[: order.index(target)] if target in order else others
        for place, name in enumerate(earlier if undecided.any() else (), 1):
            there, unchanged = _find(ledger, name, labels)
            if options.new_only:
                homes[there & undecided] = place
            else:
                counted = undecided & labels.answered()
                _refuse_if_copied(ledger, name, labels, there & counted, unchanged & counted)
    return replace(labels, rounds=Column(homes, [target, *others]).compact())


def _of_question(labels: Labels, stored: Stored) -> Mask:
    asked = np.array([name == stored.rq.question for name in labels.questions.values])
    return asked[labels.questions.codes]


def _find(ledger: Ledger, round_name: str, labels: Labels) -> tuple[Mask, Mask]:
    """Mark the labels whose reviewer labelled that object in a round, and those unchanged since."""
    there, unchanged = np.zeros((2, len(labels)), bool)
    for stored in ledger.of_round(round_name):
        rows = np.flatnonzero(_of_question(labels, stored))
        places, standing = stored.find(labels.take(rows)), stored.history.standing
        there[rows] = places != MISSING
        for version in (standing.counted, standing.last):
            unchanged[rows] |= stored.answers(pick(version, places)) == labels.answers.codes[rows]
    return there, there & unchanged


def _same_annotations(
    ledger: Ledger, round_name: str, labels: Labels, stamps: Stamps
) -> tuple[Mask, Mask, Mask]:
    """Mark the annotations that a round holds, those edited since, and those that it can judge.

    An annotation spans questions: one that gains an answer is still the same annotation.
    """
    same, timed, judged = np.zeros((3, len(labels)), bool)
    last_change = np.zeros(len(labels), np.int64)
    who = [labels.objects, labels.reviewers.codes]
    instants = stamps.instants
    for stored in ledger.of_round(round_name):
        old, whose = stored.stamps, [stored.history.objects, stored.history.reviewers]
        by_time = find_rows([*who, instants], [*whose, old.instants], old.instants != 0)
        by_tag = find_rows([*who, stamps.tags], [*whose, old.tags], old.tags != 0)
        # Another server can give out the same annotation ids, so times decide where both have them.
        before = pick(old.instants, by_tag, 0)
        apart = (instants != 0) & (before != 0) & ~same_minute(instants, before)
        # But an import into another project renews the times, and keeps every id and answer.
        alike = (stored.answers(by_tag) == labels.answers.codes)[
            apart & _of_question(labels, stored)
        ]
        if len(alike) < _FEWEST_IMPORTED or not alike.all():
            by_tag[apart] = MISSING
        rows = np.where(by_time != MISSING, by_time, by_tag)
        same |= rows != MISSING
        timed |= by_time != MISSING
        last_change = np.maximum(last_change, pick(old.changed, rows, 0))
        any_row = find_rows(who, whose)
        judged |= (instants != 0) & (pick(old.instants, any_row, 0) != 0)
        judged |= (stamps.tags != 0) & (pick(old.tags, any_row, 0) != 0)
    there, unchanged = _find(ledger, round_name, labels)
    return same, (timed & (stamps.changed > last_change)) | (there & ~unchanged), judged


def _refuse_if_copied(
    ledger: Ledger, name: str, labels: Labels, there: Mask, unchanged: Mask
) -> None:
    again = int(there.sum())
    if not again or unchanged.sum() < _UNCHANGED * again:
        return
    held = sum(
        _count_by(stored, labels.reviewers.codes[_of_question(labels, stored) & labels.answered()])
        for stored in ledger.of_round(name)
    )
    if again >= _THERE_AGAIN * held:
        raise InputError(
            f'{again:,} of the {held:,} labels that these reviewers gave in round "{name}" '
            f"are here again, {int(unchanged.sum()):,} of them unchanged, and nothing says when "
            "they were made.",
            "If the file is a running total, give --new-only. "
            "If those objects were labelled again, give --repeat.",
        )


def _count_by(stored: Stored, reviewers: Ints) -> int:
    return int(np.isin(stored.history.current().reviewers, reviewers).sum())
