"""Rule 4: edits of an undone batch's labels, arriving in another round or under other ids."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from annolab.core.columns import MISSING, Ints, Mask
from annolab.core.errors import InputError
from annolab.core.identity import content_digest
from annolab.core.joins import find_rows, pick
from annolab.core.table import Labels
from annolab.core.text import quoted
from annolab.ingest.record.edits import edits_of, reread
from annolab.ingest.record.ledger import Ledger, Stored
from annolab.store.contents import last_digests, with_several_texts
from annolab.store.labels import holding_batches, read_history
from annolab.store.rounds import RoundQuestion


@dataclass(frozen=True, slots=True, kw_only=True)
class _Undone:
    """A row per label that only undone batches hold."""

    keys: Ints  # of the objects
    reviewers: Ints
    blind: Ints
    last: Ints
    batches: Ints


def moved_edits(ledger: Ledger, labels: Labels, files: Collection[str]) -> InputError | None:
    """Return the question to ask if some labels edit those that were undone elsewhere.

    `edits.check_against_undone` sees to the labels that return to their own round and object.
    """
    study = ledger.study
    for code, question in enumerate(labels.questions.values):
        if any(rq.undone for rq in study.catalogue.of_question(question)):
            rows = labels.answered() & study.roster.humans[labels.reviewers.codes]
            own = labels.take(rows & (labels.questions.codes == code))
            if len(own) and (asked := _on_question(ledger, question, own, files)):
                return asked
    return None


def _on_question(
    ledger: Ledger, question: str, labels: Labels, files: Collection[str]
) -> InputError | None:
    study, same_files = ledger.study, reread(ledger, files)
    new, found = np.ones(len(labels), bool), []
    places = {study.catalogue.round_id(name): at for at, name in enumerate(labels.rounds.values)}
    for rq in study.catalogue.of_question(question):
        place = places.get(study.catalogue.round_id(rq.round_name), MISSING)
        if place == MISSING and not rq.undone:
            continue
        here, whole = np.flatnonzero(labels.rounds.codes == place), rq.with_undone()
        past = Stored(ledger, whole, read_history(study.connection, whole, study.roster))
        returned = past.find(labels.take(here))
        new[here[returned != MISSING]] = False
        found.append(_undone(ledger, rq, past, returned, same_files))
    if not (found and new.any()):
        return None
    old = _Undone(**{n: np.concatenate([getattr(u, n) for u in found]) for n in _Undone.__slots__})
    if not len(old.keys):
        return None
    who, old_who = (
        [_keys(ledger, labels.objects), labels.reviewers.codes],
        [old.keys, old.reviewers],
    )
    wanted = find_rows(old_who, who, new) != MISSING
    if not wanted.any():
        return None
    wanted &= ~_replaced(ledger, question, old)
    rows, answers = find_rows(who, old_who, wanted), labels.answers.codes
    # Where several undone rounds had the label, it need only be one of theirs.
    same = find_rows([*who, answers], [*old_who, old.blind], wanted)
    rows = np.where(same != MISSING, same, rows)
    edits = edits_of(pick(old.blind, rows), pick(old.last, rows), answers, new & (rows != MISSING))
    if not (edits & ~with_several_texts(study.connection, labels.objects)).any():
        return None
    row = int(edits.argmax())
    return InputError(
        f"Some labels ({int(edits.sum()):,}) differ from the blind ones that the undone batch "
        f"{old.batches[rows[row]]} had for the same objects and reviewers. The first is "
        f"{labels.reviewers.at(row)}'s on {quoted(study.names(labels.objects[row : row + 1]))}.",
        "If they mend mistakes, give --correction. If the objects were labelled again, give "
        "--repeat. If they were edited after a discussion, ingest that batch's files again first.",
    )


def _undone(
    ledger: Ledger, rq: RoundQuestion, past: Stored, returned: Ints, same_files: list[int]
) -> _Undone:
    """Gather a round's undone labels, but for those `returned` to it, or in these very files."""
    history, rows = past.history, past.history.standing.counted
    blind, last = history.blind_and_revised()
    batches = holding_batches(ledger.study.connection, past.rq, history)[rows]
    gone = (blind != MISSING) & ~np.isin(batches, [*same_files, *rq.batches])
    gone[returned[returned != MISSING]] = False
    if gone.any() and rq.parts:
        live, who = ledger.history(rq), [history.objects[rows], history.reviewers[rows]]
        gone &= find_rows(who, [live.objects, live.reviewers]) == MISSING
    return _Undone(
        keys=_keys(ledger, history.objects[rows[gone]]),
        reviewers=history.reviewers[rows[gone]],
        blind=blind[gone],
        last=last[gone],
        batches=batches[gone],
    )


def _replaced(ledger: Ledger, question: str, old: _Undone) -> Mask:
    """Mark the undone labels whose place a later batch has taken, in whatever round."""
    replaced = np.zeros(len(old.keys), bool)
    for rq in ledger.asking(question):
        if (earlier := old.batches < rq.batches[-1]).any():
            history = ledger.history(rq)
            held = [_keys(ledger, history.objects), history.reviewers]
            replaced |= earlier & (find_rows([old.keys, old.reviewers], held) != MISSING)
    return replaced


def _keys(ledger: Ledger, objects: Ints) -> Ints:
    """Know each object by its text if it alone has that, and else by its name, in any round."""
    if not len(objects):
        return np.empty(0, np.int64)
    ids, places = np.unique(objects, return_inverse=True)
    keys = last_digests(ledger.study.connection, ids)
    _, texts, copies = np.unique(keys, return_inverse=True, return_counts=True)
    named = (keys == 0) | (copies[texts] > 1)
    if named.any():
        keys[named] = list(map(content_digest, ledger.study.names(ids[named])))
    return keys[places]
