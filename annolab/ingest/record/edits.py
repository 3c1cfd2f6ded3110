"""Rule 4: an edit never becomes blind, unless `--correction` says that it mends a mistake."""

from collections.abc import Collection
from dataclasses import dataclass
from math import sqrt

import numpy as np

from annolab.core.columns import MISSING, Column, Ints, Mask
from annolab.core.errors import InputError
from annolab.core.history import History
from annolab.core.identity import content_digest
from annolab.core.joins import distinct, find_rows, pick
from annolab.core.options.recording import IntakeOptions
from annolab.core.table import Labels
from annolab.ingest.record.label_cache import LabelCache, StoredQuestion
from annolab.stats.arrays import ParallelArrays
from annolab.store.batches import read_batches
from annolab.store.labels import holding_batches
from annolab.store.objects import last_digests, with_several_texts
from annolab.store.rounds import RoundQuestion

_FEWEST_PREFILLED = 5  # changes from one answer; a meeting may well bring fewer


def check_against_undone(
    cache: LabelCache,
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
    connection, past = cache.study.connection, cache.with_undone(rq)
    places = past.find(labels)
    blind = pick(past.history.blind_and_revised()[0], places)
    answers = labels.answers.codes
    met = labels.answered() & (blind != MISSING) & cache.by_humans(labels)
    last = past.answers(pick(past.history.standing.last, places))
    edits = first & find_edits(blind, last, answers, met)
    if not edits.any():
        return edits
    rows = pick(past.history.standing.counted, places)
    batches = pick(holding_batches(connection, past.rq, past.history), rows)
    edits &= ~np.isin(batches, batches_with_files(cache, files))
    edits &= ~with_several_texts(connection, labels.objects)
    if edits.any() and not options.correction:
        row = int(edits.argmax())
        raise InputError(
            f"Some labels ({int(edits.sum()):,}) differ from the originals that the undone batch "
            f'{batches[row]} brought to round "{rq.round_name}". '
            f"{cache.first_of(labels, row)}",
            "If that batch was wrong, give --correction. If it had the labels as first given, "
            "ingest its files again before these.",
        )
    return edits


def batches_with_files(cache: LabelCache, files: Collection[str]) -> list[int]:
    """List the batches that had a file with one of these hashes."""
    batches = read_batches(cache.study.connection)
    return [batch.id for batch in batches if any(file["sha256"] in files for file in batch.files)]


def find_edits(blind: Ints, last: Ints, answers: Ints, met: Mask) -> Mask:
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


def count_mended(stored: StoredQuestion, labels: Labels, before: Ints, changed: Mask) -> int:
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


@dataclass(frozen=True, slots=True, kw_only=True)
class _Undone(ParallelArrays):
    """The labels that only undone batches hold."""

    keys: Ints  # of the objects
    reviewers: Ints
    blind: Ints
    last: Ints
    batches: Ints


def moved_edits_error(
    cache: LabelCache, labels: Labels, files: Collection[str]
) -> InputError | None:
    """Return the question to ask if some labels edit those that were undone elsewhere.

    `check_against_undone` sees to the labels that return to their own round and object.
    """
    for code, question in enumerate(labels.questions.values):
        if any(rq.undone for rq in cache.study.catalogue.of_question(question)):
            rows = labels.answered() & cache.by_humans(labels)
            own = labels.take(rows & (labels.questions.codes == code))
            if len(own) and (asked := _on_question(cache, question, own, files)):
                return asked
    return None


def _on_question(
    cache: LabelCache, question: str, labels: Labels, files: Collection[str]
) -> InputError | None:
    study, same_files = cache.study, batches_with_files(cache, files)
    new, found = np.ones(len(labels), bool), []
    places = {study.catalogue.round_id(name): at for at, name in enumerate(labels.rounds.values)}
    for rq in study.catalogue.of_question(question):
        place = places.get(study.catalogue.round_id(rq.round_name), MISSING)
        if place == MISSING and not rq.undone:
            continue
        here, past = np.flatnonzero(labels.rounds.codes == place), cache.with_undone(rq)
        returned = past.find(labels.take(here))
        new[here[returned != MISSING]] = False
        found.append(_undone(cache, rq, past, returned, same_files))
    if not (found and new.any()):
        return None
    old = _Undone.concat(found)
    if not len(old.keys):
        return None
    who = [_object_keys(cache, labels.objects), labels.reviewers.codes]
    old_who = [old.keys, old.reviewers]
    wanted = find_rows(old_who, who, new) != MISSING
    if not wanted.any():
        return None
    wanted &= ~_replaced(cache, question, old)
    rows, answers = find_rows(who, old_who, wanted), labels.answers.codes
    # Where several undone rounds had the label, it need only be one of theirs.
    same = find_rows([*who, answers], [*old_who, old.blind], wanted)
    rows = np.where(same != MISSING, same, rows)
    met = new & (rows != MISSING)
    edits = find_edits(pick(old.blind, rows), pick(old.last, rows), answers, met)
    if not (edits & ~with_several_texts(study.connection, labels.objects)).any():
        return None
    row = int(edits.argmax())
    return InputError(
        f"Some labels ({int(edits.sum()):,}) differ from the originals that the undone batch "
        f"{old.batches[rows[row]]} had for the same objects and reviewers. "
        f"{cache.first_of(labels, row)}",
        "If they mend mistakes, give --correction. If the objects were labelled again, give "
        "--repeat. If they were edited after a discussion, ingest that batch's files again first.",
    )


def _undone(
    cache: LabelCache,
    rq: RoundQuestion,
    past: StoredQuestion,
    returned: Ints,
    same_files: list[int],
) -> _Undone:
    """Gather a round's undone labels, but for those `returned` to it, or in these very files."""
    history, rows = past.history, past.history.standing.counted
    blind, last = history.blind_and_revised()
    batches = holding_batches(cache.study.connection, past.rq, history)[rows]
    gone = (blind != MISSING) & ~np.isin(batches, [*same_files, *rq.batches])
    gone[returned[returned != MISSING]] = False
    if gone.any() and rq.parts:
        live, who = cache.history(rq), [history.objects[rows], history.reviewers[rows]]
        gone &= find_rows(who, [live.objects, live.reviewers]) == MISSING
    return _Undone(
        keys=_object_keys(cache, history.objects[rows[gone]]),
        reviewers=history.reviewers[rows[gone]],
        blind=blind[gone],
        last=last[gone],
        batches=batches[gone],
    )


def _replaced(cache: LabelCache, question: str, old: _Undone) -> Mask:
    """Mark the undone labels whose place a later batch has taken, in whatever round."""
    replaced = np.zeros(len(old.keys), bool)
    for rq in cache.asking(question):
        if (earlier := old.batches < rq.batches[-1]).any():
            history = cache.history(rq)
            held = [_object_keys(cache, history.objects), history.reviewers]
            replaced |= earlier & (find_rows([old.keys, old.reviewers], held) != MISSING)
    return replaced


def _object_keys(cache: LabelCache, objects: Ints) -> Ints:
    """Give each object a key: the digest of its text if that is unique, else of its name."""
    if not len(objects):
        return np.empty(0, np.int64)
    ids, places = np.unique(objects, return_inverse=True)
    keys = last_digests(cache.study.connection, ids)
    _, texts, copies = np.unique(keys, return_inverse=True, return_counts=True)
    named = (keys == 0) | (copies[texts] > 1)
    if named.any():
        keys[named] = list(map(content_digest, cache.study.names(ids[named])))
    return keys[places]
