"""Recording each annotation's task and unmeasured answers, and its deletion from its tool."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

import numpy as np

from annolab.core.columns import MISSING, Column, Ints
from annolab.core.history import State
from annolab.core.identity import content_digest
from annolab.core.joins import combine, distinct, find_rows
from annolab.core.stamps import Stamps, task_digests
from annolab.core.table import Labels
from annolab.ingest.record.label_cache import LabelCache
from annolab.ingest.record.receipt import Deletion
from annolab.store.annotations import (
    SKIPPED,
    add_tasks,
    add_unmeasured,
    find_tasks,
    read_tasks,
    recorded_annotations,
)
from annolab.store.labels import add_part, append_labels, read_sparse
from annolab.store.rounds import RoundQuestion
from annolab.store.study import StoredStudy


def record_tasks(cache: LabelCache, labels: Labels) -> None:
    """Note the task of each person's annotation, where that is news."""
    if labels.tasks is None:
        return
    study, digests, people = cache.study, task_digests(labels), labels.reviewers.codes
    rows = np.flatnonzero(labels.answered() & study.roster.humans[people] & (digests != 0))
    keys = combine(key[rows] for key in (labels.rounds.codes, labels.objects, people))
    rows = rows[np.unique(keys, return_index=True)[1]]
    for code in distinct(labels.rounds.codes[rows]).tolist():
        name, own = labels.rounds.values[code], rows[labels.rounds.codes[rows] == code]
        own = own[cache.tasks(name, labels.objects[own], people[own]) != digests[own]]
        annotations = labels.objects[own], study.roster.ids[people[own]], digests[own]
        add_tasks(study.connection, study.catalogue.round_id(name), *annotations)


def record_skipped_tasks(
    study: StoredStudy, rounds: Iterable[str], declined: Collection[tuple[str, str]]
) -> None:
    """Note who skipped which object of some rounds, which a colleague's label on the task tells."""
    connection, roster = study.connection, study.roster
    found = ((task, roster.find(study.scrubber.reviewer(name))) for task, name in declined)
    skips = sorted({(content_digest(task), who) for task, who in found if who is not None})
    if not skips:
        return
    digests, skippers = np.array(skips, np.int64).T
    round_ids, objects, authors, tasks = find_tasks(connection, np.append(digests, SKIPPED))
    for round_id in map(study.catalogue.round_id, rounds):
        rows = find_rows([digests], [tasks], round_ids == round_id)
        keys = [objects[rows[rows != MISSING]], skippers[rows != MISSING]]
        noted = (round_ids == round_id) & (tasks == SKIPPED)
        new = find_rows(keys, [objects, roster.person_of_id[authors]], noted) == MISSING
        new &= read_tasks(connection, round_id, roster, *keys) == 0  # or they answered it too
        marks = np.full(new.sum(), SKIPPED)
        add_tasks(connection, round_id, keys[0][new], roster.ids[keys[1][new]], marks)


def record_deletions(
    cache: LabelCache, labels: Labels, whole_tasks: frozenset[str], batch_id: int
) -> list[Deletion]:
    """Find the stored annotations that a later export of their tasks lacks, and record that."""
    stored = [name for name in labels.rounds.values if name in cache.study.catalogue.by_name]
    if not (whole_tasks and stored):
        return []
    listed = np.fromiter(map(content_digest, whole_tasks), np.int64)
    tasks, people = task_digests(labels), labels.reviewers.codes
    authors = distinct(people[cache.study.roster.humans[people]])
    as_of = int(Stamps.of_labels(labels).changed.max())
    found: dict[Deletion, None] = {}
    for name in stored:
        here = labels.rounds.codes == labels.rounds.values.index(name)
        for rq in cache.study.catalogue.of_round(name):
            history = cache.history(rq)
            rows = history.standing.last
            who = [history.objects[rows], history.reviewers[rows]]
            met = find_rows(who, [labels.objects, people], here) != MISSING
            if met.all() or not met.any():  # with none in common, it is no export of the same work
                continue
            own = cache.tasks(name, *who)
            gone = (
                ~met & np.isin(own, listed) & (find_rows([own, who[1]], [tasks, people]) == MISSING)
            )
            if len(authors) == 1:  # one person's file says nothing of the others' work
                gone &= who[1] == authors[0]
            # An older export lacks an annotation only because that was made afterwards.
            changed = cache.stamps(rq).changed[rows]
            gone &= (history.answers.codes[rows] == MISSING) | ((changed != 0) & (changed <= as_of))
            found |= dict.fromkeys(_delete(cache, rq, rows[gone], batch_id))
    if found:
        cache.refresh()
    return list(found)


def record_absences(
    study: StoredStudy,
    rounds: Iterable[str],
    present: Mapping[str, Mapping[str, str]],
    batch_id: int,
) -> list[Deletion]:
    """Record the annotations of some rounds that a server's tasks have just been seen to lack.

    `present` gives each task's annotations: their authors, by id. Unlike a file, a server is never
    out of date, and never shows one person's work alone.
    """
    roster, catalogue, cache = study.roster, study.catalogue, LabelCache(study)
    held = {content_digest(task): annotations for task, annotations in present.items()}
    named = {name for annotations in present.values() for name in annotations.values()}
    people = {name: roster.find(study.scrubber.reviewer(name)) for name in named}
    round_ids, objects, authors, digests = find_tasks(study.connection, np.fromiter(held, np.int64))
    authors = roster.person_of_id[authors]
    pairs = zip(digests.tolist(), authors.tolist(), strict=True)
    lacking = np.array([who not in map(people.get, held[d].values()) for d, who in pairs], bool)
    found: dict[Deletion, None] = {}
    for name in rounds:
        own = lacking & (round_ids == catalogue.round_id(name))
        for rq in catalogue.of_round(name) if own.any() else ():
            history = cache.history(rq)
            rows = history.standing.last[history.answers.codes[history.standing.last] != MISSING]
            who = [history.objects[rows], history.reviewers[rows]]
            task = [*who, cache.tasks(name, *who)]
            gone = find_rows(task, [objects, authors, digests], own) != MISSING
            # Its id still shows an annotation whose reviewer was read from the task's data.
            ids = read_sparse(study.connection, rq, history, "annotation_id")
            pairs = zip(rows[gone].tolist(), task[2][gone].tolist(), strict=True)
            rows = np.array([row for row, d in pairs if ids.at(row) not in held[d]], np.int32)
            found |= dict.fromkeys(_delete(cache, rq, rows, batch_id))
    return list(found)


def restore_deletions(cache: LabelCache, labels: Labels, batch_id: int) -> None:
    """Record the deletions that annolab's own export marks, once its labels are stored."""
    if labels.deleted is None:
        return
    cache.refresh()
    for key, part in labels.take(labels.deleted).parts():
        rq = cache.study.catalogue.ensure(*key)
        stored = cache.stored(rq)
        _delete(cache, rq, stored.history.standing.last[stored.find(part)], batch_id)


def _delete(cache: LabelCache, rq: RoundQuestion, rows: Ints, batch_id: int) -> list[Deletion]:
    """Follow some rows of a history with a blank, unless they are one; list those that were not."""
    if not len(rows):
        return []
    study, history = cache.study, cache.history(rq)
    serials, new = history.serials[rows], history.answers.codes[rows] != MISSING
    size, names = int(new.sum()), [person.name for person in study.reviewers()]
    blanks = Labels(
        rounds=Column.constant(rq.round_name, size),
        questions=Column.constant(rq.question, size),
        objects=history.objects[rows[new]],
        reviewers=Column(history.reviewers[rows[new]], names),
        answers=Column.constant(None, size),
    )
    if size:
        states = np.full(size, State.BLIND, np.int8)
        serials[new] = append_labels(study.connection, rq, study.roster, blanks, states)
    info = replace(study.catalogue.by_name[rq.round_name].questions[rq.question], categories=None)
    add_part(
        study.connection, rq, batch_id, info, blanks.answers, serials, np.zeros(len(rows), bool)
    )
    return [
        Deletion(round_name=rq.round_name, object_id=name, reviewer=str(reviewer))
        for name, reviewer in zip(
            study.names(blanks.objects), blanks.reviewers.to_list(), strict=True
        )
    ]


def record_unmeasured(study: StoredStudy, labels: Labels, batch_id: int) -> None:
    """Store the counts of unmeasured answers, for labels with stored objects and reviewers."""
    if labels.unmeasured is None:
        return
    round_ids = np.array(list(map(study.catalogue.round_id, labels.rounds.values)), np.int32)
    keys = [
        round_ids[labels.rounds.codes],
        labels.objects,
        study.roster.ids[labels.reviewers.codes],
    ]
    rows = labels.with_unmeasured()
    own = [key[rows] for key in keys]
    labelled = find_rows(own, keys, labels.answered()) != MISSING
    # An annotation with no label is known in later exports only by its object and reviewer.
    recorded = recorded_annotations(study.connection)
    before = find_rows(own[1:], recorded[1:])
    again = ~labelled & (before != MISSING)
    own[0][again] = recorded[0][before[again]]
    add_unmeasured(study.connection, batch_id, own[0], own[1], own[2], labels.unmeasured.take(rows))
