"""What each reviewer still owes in a round that was handed out."""

from dataclasses import dataclass

import numpy as np

from annolab.codebook.conditions import applying
from annolab.core.answers import Answer
from annolab.core.columns import MISSING, Column, Ints, Mask
from annolab.core.joins import combine, find_rows, pick
from annolab.core.kinds import kind_of
from annolab.core.study import Round, Study
from annolab.store.annotations import has_tasks
from annolab.store.assignments import read_assignments, read_skips
from annolab.store.stand_ins import read_stand_ins
from annolab.store.study import StoredStudy


@dataclass(frozen=True, slots=True, kw_only=True)
class Debts:
    """The rows of a round's sheets. The masks have a column for each of the `questions`."""

    people: Ints
    numbers: Ints
    objects: Ints
    questions: list[str]
    owed: Mask
    skipped: Mask


def debts_of(store: StoredStudy, study: Study, round_: Round) -> Debts | None:
    """Set the sheets in the `store` against the `study`'s labels; `None` if there are no sheets.

    An answer is owed once the reviewer's own answers show that its question applies. Those of
    somebody who took the sheet over count as its owner's.
    """
    catalogue, book = store.catalogue, round_.codebook
    if round_.name not in catalogue.handed_out or book is None:
        return None
    if has_tasks(store.connection, catalogue.round_id(round_.name)):
        return None  # a tool gives each task to whoever comes next
    every = read_assignments(store.connection, catalogue.round_id(round_.name))
    # Two names that were merged since may have had the same object.
    pairs = combine([store.roster.person_of_id[every.reviewers], every.objects])
    rows = np.sort(np.unique(pairs, return_index=True)[1])
    assigned = every.take(rows)
    people = store.roster.person_of_id[assigned.reviewers]
    questions = [question for question in book.questions if kind_of(question.type).fits_cell]
    stand_ins = [
        (person, (people == owner) & ~np.isin(assigned.objects, assigned.objects[people == person]))
        for owner, person, _ in read_stand_ins(store, round_.name)
    ]
    skip_ids, skip_questions = read_skips(store.connection)
    stored = {own.name: name for name in round_.questions if (own := book.question(name))}
    answers: dict[str, Column[Answer]] = {}
    owed, skipped = np.zeros((2, len(rows), len(questions)), bool)
    for place, question in enumerate(questions):
        name = stored.get(question.name, question.name)
        labels = study.labels(round_.name, name)
        found = find_rows([assigned.objects, people], [labels.objects, labels.reviewers])
        for person, taken_over in stand_ins:
            keys = [assigned.objects, np.full_like(people, person)]
            theirs = find_rows(keys, [labels.objects, labels.reviewers])
            found = np.where(taken_over & (found == MISSING), theirs, found)
        answers[question.name] = Column(pick(labels.revised, found), labels.answers)
        if rq := catalogue.find(round_.name, name) or catalogue.find(round_.name, question.name):
            passed = pairs[np.isin(every.ids, skip_ids[skip_questions == rq.id])]
            skipped[:, place] = np.isin(pairs[rows], passed) & (found == MISSING)
        owed[:, place] = (found == MISSING) & ~skipped[:, place]
    for place, question in enumerate(questions):
        if question.only_if:
            parents = {
                q.name: answers[q.name] for q in book.ancestors(question) if q.name in answers
            }
            applies = applying(book, question, parents)[0] if parents else False
            owed[:, place] &= applies
            skipped[:, place] &= applies
    return Debts(
        people=people,
        numbers=assigned.numbers,
        objects=assigned.objects,
        questions=[question.name for question in questions],
        owed=owed,
        skipped=skipped,
    )
