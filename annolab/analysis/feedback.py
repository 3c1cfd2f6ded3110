"""One person's labels beside the rulings and gold answers that they missed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from annolab.analysis.accuracy import Marked, Score, known_answers, mark, score
from annolab.analysis.lineage import used_versions
from annolab.analysis.listing import check_top
from annolab.analysis.question_history import QuestionHistory
from annolab.model.answers import Answer, in_words
from annolab.model.columns import Ints
from annolab.model.mentions import VERBATIM, Mentions
from annolab.model.result import Result, json_key, plain
from annolab.model.study import Round, Study
from annolab.model.text import natural_key

_LEVEL = 0.95
_HABITS = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class Miss:
    """A label that, as first given, differs from the ruling or the gold answer."""

    round_name: str = field(metadata=json_key("round"))
    question: str
    name: str = field(metadata=json_key("object"))
    text: str | None
    label: Answer = field(metadata=VERBATIM)
    changed_to: Answer | None = field(metadata=VERBATIM)
    note: str | None
    ruling: Answer = field(metadata=VERBATIM)
    cause: str | None = field(metadata=VERBATIM)
    clause: str | None
    clause_text: str | None  # in the newest version that has it
    reason: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Habit:
    """The same miss, made more than once."""

    question: str
    label: Answer = field(metadata=VERBATIM)
    ruling: Answer = field(metadata=VERBATIM)
    times: int


@dataclass(frozen=True, kw_only=True, repr=False)
class Feedback(Result):
    """It names nobody else, so it can be sent as it is. The latest round's misses come first."""

    reviewer: str = field(metadata=VERBATIM)
    rounds: tuple[str, ...]
    rulings: Score | None
    gold: Score | None
    total_missed: int
    habits: tuple[Habit, ...]
    missed: tuple[Miss, ...]

    def rows(self) -> list[dict[str, Any]]:
        return [
            plain(one)
            | {"label": in_words(one.label), "ruling": in_words(one.ruling)}
            | {"changed_to": None if one.changed_to is None else in_words(one.changed_to)}
            for one in self.missed
        ]


def feedback(
    study: Study,
    person: int,
    asked: Sequence[tuple[QuestionHistory, Round]],
    colleagues: Mentions,
    top: int | None = None,
) -> Feedback:
    """Mark a reviewer's labels on some rounds' questions, and list the first `top` misses."""
    check_top(top)
    counts = {False: np.zeros(3, int), True: np.zeros(3, int)}
    missed: list[Miss] = []
    rounds: dict[str, None] = {}
    for history, round_ in asked:
        ruled, gold = (known_answers(history, round_, gold=kind) for kind in (False, True))
        # Where a discussion has ruled on a gold object, its ruling is the answer to learn.
        gold = {object_id: one for object_id, one in gold.items() if object_id not in ruled}
        for is_gold, known in ((True, gold), (False, ruled)):
            marked = mark(history, round_, known) if known else None
            if marked is None or not len(own := np.flatnonzero(marked.reviewers == person)):
                continue
            first, last = (x[own] == marked.right[own] for x in (marked.first, marked.last))
            counts[is_gold] += (first.sum(), last.sum(), len(own))
            found = _misses(history, round_, marked, own[~first])
            missed[:0] = sorted(found, key=lambda miss: natural_key(miss.name))
            rounds[round_.name] = None
    rulings, golden = (
        score(int(first), int(last), int(size), _LEVEL) if size else None
        for first, last, size in counts.values()
    )
    habits = Counter((one.question, one.label, one.ruling) for one in missed).most_common(_HABITS)
    result = Feedback(
        reviewer=study.reviewers()[person].name,
        rounds=tuple(rounds),
        rulings=rulings,
        gold=golden,
        total_missed=len(missed),
        habits=tuple(
            Habit(question=question, label=label, ruling=ruling, times=times)
            for (question, label, ruling), times in habits
            if times > 1
        ),
        missed=tuple(missed[:top]),
    )
    return colleagues.hide(result)


def _misses(history: QuestionHistory, round_: Round, marked: Marked, rows: Ints) -> Iterator[Miss]:
    study, objects = history.study, marked.objects[rows]
    question = history.name_in(round_) or history.question
    notes = study.notes(round_.name, question, objects)
    books, used = study.codebooks(), used_versions(study)
    counted = [book for book in books if book.name in used or book is books[-1]]
    versions = filter(None, (book.question(question) for book in counted))
    clauses = {number: text for one in versions for number, text in one.clauses.items()}
    for row, name, content in zip(rows, study.names(objects), study.contents(objects), strict=True):
        object_id, first, last = int(marked.objects[row]), marked.first[row], marked.last[row]
        ruling = marked.rulings[object_id]
        yield Miss(
            round_name=round_.name,
            question=question,
            name=name,
            text=content.text,
            label=marked.answers[first],
            changed_to=None if last == first else marked.answers[last],
            note=notes.get((object_id, int(marked.reviewers[row]))),
            ruling=marked.answers[marked.right[row]],
            cause=ruling.cause,
            clause=ruling.clause,
            clause_text=clauses.get(ruling.clause or ""),
            reason=ruling.reason,
        )
