"""Rule 4: an edit never becomes blind, unless `--correction` says that it mends a mistake."""

from collections.abc import Collection
from math import sqrt

import numpy as np

from annolab.core.columns import MISSING, Column, Ints, Mask
from annolab.core.errors import InputError
from annolab.core.history import History
from annolab.core.joins import distinct, find_rows, pick
from annolab.core.options.recording import IntakeOptions
from annolab.core.table import Labels
from annolab.core.text import quoted
from annolab.ingest.record.ledger import Ledger, Stored
from annolab.store.batches import read_batches
from annolab.store.contents import with_several_texts
from annolab.store.labels import holding_batches, read_history
from annolab.store.rounds import RoundQuestion

_FEWEST_PREFILLED = 5  # changes from one answer; a meeting may well bring fewer


def check_against_undone(
    ledger: Ledger,
    rq: RoundQuestion,
    labels: Labels,
    first: Mask,
    files: Collection[str],
    options: IntakeOptions,
) -> Mask:
    """Refuse `first` labels that differ from the blind ones of an undone batch, or mark them.

    The same `files` read another way hold no edits, an id with another text is another object,
    and labels that match the undone ones only by chance are other work.
    """
    study, rq = ledger.study, rq.with_undone()
    past = Stored(ledger, rq, read_history(study.connection, rq, study.roster))
    places = past.find(labels)
    blind = pick(past.history.blind_and_revised()[0], places)
    answers = labels.answers.codes
    met = labels.answered() & (blind != MISSING) & study.roster.humans[labels.reviewers.codes]
    last = past.answers(pick(past.history.standing.last, places))
    edits = first & edits_of(blind, last, answers, met)
    if not edits.any():
        return edits
    rows = pick(past.history.standing.counted, places)
    batches = pick(holding_batches(study.connection, rq, past.history), rows)
    edits &= ~np.isin(batches, reread(ledger, files)) & ~with_several_texts(
        study.connection, labels.objects
    )
    if edits.any() and not options.correction:
        row = int(edits.argmax())
        (name,) = study.names(labels.objects[row : row + 1])
        raise InputError(
            f"Some labels ({int(edits.sum()):,}) differ from the blind ones that the undone batch "
            f'{batches[row]} brought to round "{rq.round_name}". The first is '
            f"{labels.reviewers.at(row)}'s on {quoted([name])}.",
            "If that batch was wrong, give --correction. If it had the labels as first given, "
            "ingest its files again before these.",
        )
    return edits


def reread(ledger: Ledger, files: Collection[str]) -> list[int]:
    """List the batches that had a file with one of these hashes."""
    batches = read_batches(ledger.study.connection)
    return [one.id for one in batches if any(file["sha256"] in files for file in one.files)]


def edits_of(blind: Ints, last: Ints, answers: Ints, met: Mask) -> Mask:
    """Mark the answers that edit the blind ones which they `met`.

    If the two match only by chance they are other work, but for the edits that were stored `last`.
    """
    edits: Mask = met & (blind != answers)
    if edits.any() and not _related(blind[met], answers[met]):
        edits &= answers == last
    return edits


def _related(old: Ints, new: Ints) -> bool:
    """Say whether two lists of answers match over two standard errors more than by chance."""
    size = int(np.append(old, new).max()) + 1
    p, q = (np.bincount(side, minlength=size) / len(side) for side in (old, new))
    chance = float(p @ q)
    # That of kappa where there is no agreement. It is small if one answer is most of them.
    variance = max(chance + chance**2 - float((p * q) @ (p + q)), 1e-12)
    return bool((old == new).mean() > chance + 2 * sqrt(variance / len(old)))


def edits_made_blind(before: History, after: History) -> Mask:
    """Mark the rows of `after` that are edits, and that an undo leaves in a blind label's place."""
    rows, was = after.standing.counted, before.standing.counted
    places = find_rows(
        [after.objects[rows], after.reviewers[rows]], [before.objects[was], before.reviewers[was]]
    )
    old = Column(pick(before.blind_and_revised()[0], places), before.answers.values)
    new = Column(after.blind_and_revised()[0], after.answers.values)
    differs = np.not_equal(*np.split(Column.concat([old, new]).codes, 2))
    later = after.serials[rows] > pick(before.serials[before.standing.first], places)
    marked = np.zeros(len(after), bool)
    marked[rows] = differs & later & (after.corrections[rows] == 0)
    return marked


def looks_mended(stored: Stored, labels: Labels, before: Ints, changed: Mask) -> int:
    """Count the changes that seem to mend a typo, or to replace a pre-filled answer.

    A typo is an answer that nobody gives any more. A pre-filled one was most of a reviewer's
    labels, and is all that they changed.
    """
    changed = changed & (before != MISSING)
    if not changed.any():
        return 0
    history, last = stored.history, stored.history.standing.last
    untouched = np.ones(len(last), bool)
    untouched[stored.find(labels.take(changed))] = False
    given = np.append(history.answers.codes[last[untouched]], labels.answers.codes[changed])
    is_category = np.array([isinstance(answer, str) for answer in history.answers.values], bool)
    mended = changed & ~np.isin(before, given) & is_category[before]
    people = labels.reviewers.codes
    for person in np.flatnonzero(np.bincount(people[changed]) >= _FEWEST_PREFILLED).tolist():
        own = changed & (people == person)
        answers = history.answers.codes[last[history.reviewers[last] == person]]
        if len(old := distinct(before[own])) == 1 and 2 * (answers == old[0]).sum() > len(answers):
            mended |= own
    return int(mended.sum())
