"""Questions that apply only after certain answers: what is owed, and what is not counted."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from annolab.codebook.conditions import applying, conditions_text
from annolab.core.answers import Answer, in_words
from annolab.core.columns import MISSING, Column, Ints, Mask
from annolab.core.joins import find_rows
from annolab.core.mentions import VERBATIM
from annolab.core.study import Round, Study
from annolab.render import words
from annolab.render.blocks import Block, Table
from annolab.render.result import json_key
from annolab.study.accuracy import known_answers
from annolab.study.history import QuestionHistory, first_answers, rows_of

_ON_SCREEN = 10


@dataclass(frozen=True, slots=True, kw_only=True)
class Contrary:
    """An answer to a question that, by the reviewer's own other answers, did not apply."""

    round_name: str = field(metadata=json_key("round"))
    question: str
    object_id: str = field(metadata=json_key("object"))
    reviewer: str
    answer: Answer | None = field(metadata=VERBATIM)
    only_if: str


def contrary_rows(history: QuestionHistory, round_: Round, *, revised: bool) -> Ints:
    """List the rows of `given` whose first or `revised` answer is contrary. An empty one is not."""
    given = history.given(round_)
    codes = given.revised if revised else first_answers(given)
    answered = np.array([*map(bool, given.answers), False])[codes]
    return np.flatnonzero(answered & history.applies(round_, given, revised=revised)[1])


def contrary_answers(
    study: Study, rounds: Sequence[Round], reviewers: Collection[str] | None = None
) -> tuple[Contrary, ...]:
    """List the contrary answers that still stand, of everyone or of some reviewers."""
    found, people = [], study.reviewers()
    siblings: dict[str, QuestionHistory] = {}
    for round_ in (round_ for round_ in rounds if round_.codebook):
        for question in round_.questions:
            history = QuestionHistory(study, question, siblings)
            if not (history.ancestors(round_) and (defined := history.defined_in(round_))):
                continue
            given, rows = history.given(round_), contrary_rows(history, round_, revised=True)
            answers = Column(given.revised, given.answers)
            only_if = conditions_text(defined.only_if)
            found += [
                Contrary(
                    round_name=round_.name,
                    question=question,
                    object_id=name,
                    reviewer=people[given.reviewers[row]].name,
                    answer=answers.at(row),
                    only_if=only_if,
                )
                for row, name in zip(rows, study.names(given.objects[rows]), strict=True)
            ]
    return tuple(one for one in found if reviewers is None or one.reviewer in reviewers)


def owed_answers(history: QuestionHistory, round_: Round) -> tuple[Ints, Ints]:
    """List the objects and reviewers whose answers lead on to a question, and who left it blank.

    The question must have `ancestors` in the round.
    """
    parent = [*history.ancestors(round_).values()][-1].given(round_)
    led = rows_of(parent, history.applies(round_, parent, revised=True)[0])
    given = history.given(round_)
    places = find_rows([led.objects, led.reviewers], [given.objects, given.reviewers])
    return led.objects[places == MISSING], led.reviewers[places == MISSING]


def ruled_out(history: QuestionHistory, round_: Round, objects: Ints) -> Mask:
    """Mark the objects on which a ruling on another question says that this one does not apply."""
    answers = {}
    for name, parent in history.ancestors(round_).items():
        ruled = {o: one.answer for o, one in known_answers(parent, round_, gold=False).items()}
        answers[name] = Column.of(map(ruled.get, objects.tolist()))
    if not (answers and round_.codebook and (defined := history.defined_in(round_))):
        return np.zeros(len(objects), bool)
    return applying(round_.codebook, defined, answers)[1]


def condition_notes(history: QuestionHistory, rounds: Sequence[Round], revised: bool) -> list[str]:
    """Say among whom a conditional question is measured, and how many answers that leaves out."""
    rounds = [round_ for round_ in rounds if history.ancestors(round_)]
    if not (rounds and (defined := history.defined_in(rounds[-1]))):
        return []
    notes = [f"Measured among the reviewers who answered {conditions_text(defined.only_if)}."]
    if left_out := sum(len(contrary_rows(history, one, revised=revised)) for one in rounds):
        notes.append(f"Answers given where it did not apply, and not counted: {left_out:,}.")
    return notes


def contrary_blocks(found: Sequence[Contrary]) -> list[Block]:
    """List the first contrary answers."""
    if not found:
        return []
    rows = [
        [words.cut(text, 40) for text in (c.object_id, c.reviewer, c.question, in_words(c.answer))]
        + [words.cut(c.only_if, 80)]
        for c in found[:_ON_SCREEN]
    ]
    caption = (
        f"{words.count(len(found), 'answer goes', 'answers go')} against the reviewer's own "
        "answer to another question: stored, but not counted."
    )
    hint = "--json lists them all." if len(found) > len(rows) else ""
    headers = ["object", "reviewer", "question", "answer", "applies only if"]
    return [Table(headers, rows, "wwwww", caption=caption, hint=hint)]
