"""Telling the blanks where a question did not apply from the answers that are missing."""

import numpy as np

from annolab.codebook.conditions import applying
from annolab.core.codebook import Codebook, Question
from annolab.core.columns import MISSING, Column, Ints, Mask
from annolab.core.joins import combine, find_rows, pick
from annolab.core.known import Known
from annolab.core.text import fold
from annolab.ingest.cleaning.questions import codebook_of
from annolab.ingest.grouping import rows_where
from annolab.ingest.raw import RawTable


def count_inapplicable(raw: RawTable, known: Known) -> int:
    """Count the blank answers to questions that the reviewer's other answers here rule out."""
    assert raw.rounds is not None
    total = 0
    for code, name in enumerate(raw.rounds.values):
        book = codebook_of(name, known)
        if book and any(question.only_if for question in book.questions):
            total += _in_round(raw, raw.is_label() & (raw.rounds.codes == code), book)
    return total


def _in_round(raw: RawTable, here: Mask, book: Codebook) -> int:
    keys, blank = combine([raw.objects.codes, raw.reviewers.codes]), raw.answers.codes == MISSING
    asked = set(map(fold, raw.questions.values))

    def rows_of(question: Question) -> Ints:
        own = rows_where(raw.questions, lambda name: fold(name) == fold(question.name))
        return np.flatnonzero(here & own)

    blanks, unlisted = 0, 0
    for question in (q for q in book.questions if q.only_if and fold(q.name) in asked):
        parents = {parent.name: rows_of(parent) for parent in book.ancestors(question)}
        cases = np.unique(keys[np.concatenate(list(parents.values()))])
        answers = {
            name: Column(
                pick(raw.answers.codes[rows], find_rows([cases], [keys[rows]], ~blank[rows])),
                raw.answers.values,
            )
            for name, rows in parents.items()
        }
        closed, own = cases[applying(book, question, answers)[1]], rows_of(question)
        blanks += int(np.isin(keys[own[blank[own]]], closed).sum())
        unlisted += int(np.isin(closed, keys[own], invert=True).sum())
    # A sheet that is mostly blank gives its blanks no rows; a long table has no such cells.
    return blanks + min(unlisted, raw.blanks)
