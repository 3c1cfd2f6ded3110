"""Skip logic that no codebook states, but that a round's labels follow without exception."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from annolab.core.answers import Answer
from annolab.core.codebook import Category, Codebook, Condition, Question
from annolab.core.columns import Column, Mask, recode
from annolab.core.joins import combine
from annolab.core.kinds import kind_of
from annolab.core.study import Round
from annolab.study.history import QuestionHistory, first_answers
from annolab.study.lineage import in_scheme

_FEWEST_BLANKS = 2  # one is a slip
_CHANCE = 0.001  # small, since every category of every other question is tried


def skip_logic_of(histories: Sequence[QuestionHistory], round_: Round) -> Codebook:
    """Return a round's codebook if it has conditions, or else one with those that its labels show.

    A category rules a question out if nobody who chose it answered that question, though they
    answer it elsewhere, and so many blanks are no accident. Figures never rest on this.
    """
    if round_.codebook and any(question.only_if for question in round_.codebook.questions):
        return round_.codebook
    given = [history.given(round_) for history in histories]
    sizes = [len(labels.objects) for labels in given]
    if max(sizes) - min(sizes) < _FEWEST_BLANKS:
        return Codebook(name="", questions=())
    pairs = [
        np.concatenate(ids) for ids in zip(*((g.objects, g.reviewers) for g in given), strict=True)
    ]
    keys, places = np.unique(combine(pairs), return_inverse=True)
    cases = np.split(places, np.cumsum(sizes)[:-1])
    parents = {
        at: _first_answers(history, round_)
        for at, history in enumerate(histories)
        if kind_of(history.info_in(round_).type).single
    }
    questions = []
    for child, history in enumerate(histories):
        answered, answers_it = np.zeros(len(keys), bool), np.zeros(pairs[1].max() + 1, bool)
        answered[cases[child]] = answers_it[given[child].reviewers] = True
        only_if = []
        for at, answers in parents.items():
            if sizes[at] - sizes[child] >= _FEWEST_BLANKS:  # so there is no cycle
                own = answers_it[given[at].reviewers]
                if allowed := _open_categories(answers.take(own), answered[cases[at][own]]):
                    only_if.append(Condition(question=histories[at].question, categories=allowed))
        question = Question(name=history.question, only_if=tuple(only_if))
        if child in parents:
            categories = tuple(Category(id=str(name)) for name in parents[child].values)
            question = replace(question, categories=categories)
        questions.append(question)
    return Codebook(name="", questions=tuple(questions))


def _first_answers(history: QuestionHistory, round_: Round) -> Column[Answer]:
    given = history.given(round_)
    spelt = Column.of(in_scheme(history, given.answers, round_, round_))
    return Column(recode(first_answers(given), spelt.codes), spelt.values)


def _open_categories(answers: Column[Answer], followed: Mask) -> tuple[str, ...]:
    """List the categories that do not rule a question out, if some do."""
    chosen, times = answers.counts(), answers.take(followed).counts()
    if not times.any():
        return ()
    blank_rate = 1 - times.sum() / chosen[times > 0].sum()
    closed = (times == 0) & (chosen >= _FEWEST_BLANKS) & (blank_rate**chosen < _CHANCE)
    return tuple(map(str, compress(answers.values, ~closed))) if closed.any() else ()
