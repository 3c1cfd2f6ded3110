"""Rule 3: recording each annotation's task, and the annotations that have gone from theirs."""

from dataclasses import replace

import numpy as np

from annolab.core.columns import MISSING, Column, Ints
from annolab.core.history import State
from annolab.core.identity import content_digest
from annolab.core.joins import combine, distinct, find_rows
from annolab.core.stamps import Stamps, task_digests
from annolab.core.table import Labels
from annolab.ingest.record.ledger import Ledger
from annolab.ingest.record.receipt import Deletion
from annolab.store.labels import add_part, append_labels
from annolab.store.rounds import RoundQuestion
from annolab.store.tasks import add_tasks


def record_tasks(ledger: Ledger, labels: Labels) -> None:
    """Note the task of each person's annotation, where that is news."""
    if labels.tasks is None:
        return
    study, digests, people = ledger.study, task_digests(labels), labels.reviewers.codes
    rows = np.flatnonzero(labels.answered() & study.roster.humans[people] & (digests != 0))
    keys = combine(key[rows] for key in (labels.rounds.codes, labels.objects, people))
    rows = rows[np.unique(keys, return_index=True)[1]]
    for code in distinct(labels.rounds.codes[rows]).tolist():
        name, own = labels.rounds.values[code], rows[labels.rounds.codes[rows] == code]
        own = own[ledger.tasks(name, labels.objects[own], people[own]) != digests[own]]
        annotations = labels.objects[own], study.roster.ids[people[own]], digests[own]
        add_tasks(study.connection, study.catalogue.round_id(name), *annotations)


def record_deletions(
    ledger: Ledger, labels: Labels, whole_tasks: frozenset[str], batch_id: int
) -> list[Deletion]:
    """Find the stored annotations that a later export of their tasks lacks, and record that."""
    stored = [name for name in labels.rounds.values if name in ledger.study.catalogue.by_name]
    if not (whole_tasks and stored):
        return []
    listed = np.fromiter(map(content_digest, whole_tasks), np.int64)
    tasks, people = task_digests(labels), labels.reviewers.codes
    authors = distinct(people[ledger.study.roster.humans[people]])
    as_of = int(Stamps.of_labels(labels).changed.max())
    found: dict[Deletion, None] = {}
    for name in stored:
        here = labels.rounds.codes == labels.rounds.values.index(name)
        for rq in ledger.study.catalogue.of_round(name):
            history = ledger.history(rq)
            rows = history.standing.last
            who = [history.objects[rows], history.reviewers[rows]]
            met = find_rows(who, [labels.objects, people], here) != MISSING
            if met.all() or not met.any():  # with none in common, it is no export of the same work
                continue
            own = ledger.tasks(name, *who)
            gone = (
                ~met & np.isin(own, listed) & (find_rows([own, who[1]], [tasks, people]) == MISSING)
            )
            if len(authors) == 1:  # one person's file says nothing of the others' work
                gone &= who[1] == authors[0]
            # An older export lacks an annotation only because that was made afterwards.
            changed = ledger.stamps(rq).changed[rows]
            gone &= (history.answers.codes[rows] == MISSING) | ((changed != 0) & (changed <= as_of))
            found |= dict.fromkeys(_delete(ledger, rq, rows[gone], batch_id))
    if found:
        ledger.refresh()
    return list(found)


def restore_deletions(ledger: Ledger, labels: Labels, batch_id: int) -> None:
    """Record the deletions that annolab's own export marks, once its labels are stored."""
    if labels.deleted is None:
        return
    ledger.refresh()
    for key, part in labels.take(labels.deleted).parts():
        rq = ledger.study.catalogue.ensure(*key)
        stored = ledger.stored(rq)
        _delete(ledger, rq, stored.history.standing.last[stored.find(part)], batch_id)


def _delete(ledger: Ledger, rq: RoundQuestion, rows: Ints, batch_id: int) -> list[Deletion]:
    """Follow some rows of a history with a blank, unless they are one; list those that were not."""
    if not len(rows):
        return []
    study, history = ledger.study, ledger.history(rq)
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
