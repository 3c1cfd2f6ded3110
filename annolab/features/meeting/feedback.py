"""One person's labels beside the rulings and gold answers that they missed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from annolab.core.answers import Answer, in_words
from annolab.core.columns import Ints
from annolab.core.errors import InputError
from annolab.core.mentions import VERBATIM, Mentions
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.study import Round, Study
from annolab.core.text import natural_key
from annolab.render import words
from annolab.render.blocks import Block, Heading, Next, Paragraph, Table, view
from annolab.render.listing import check_top
from annolab.render.result import Result, json_key, plain
from annolab.study import layout
from annolab.study.accuracy import (
    Marked,
    Score,
    known_answers,
    mark,
    score,
    with_near_answers_right,
)
from annolab.study.history import QuestionHistory
from annolab.study.lineage import used_versions
from annolab.study.questions import histories
from annolab.workspace import Workspace, find_reviewer, mentions_in

_LEVEL = 0.95
_HABITS = 3
_TEXT_WIDTH = 200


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
    """A reviewer's misses, the latest round's first. It names nobody else, so it can be sent."""

    reviewer: str = field(metadata=VERBATIM)
    rounds: tuple[str, ...]
    rulings: Score | None
    gold: Score | None
    total_missed: int
    habits: tuple[Habit, ...]
    missed: tuple[Miss, ...]

    def rows(self) -> list[dict[str, Any]]:
        return [
            plain(miss)
            | {"label": in_words(miss.label), "ruling": in_words(miss.ruling)}
            | {"changed_to": None if miss.changed_to is None else in_words(miss.changed_to)}
            for miss in self.missed
        ]


def missed_rulings(
    study: Study,
    person: int,
    asked: Sequence[tuple[QuestionHistory, Round]],
    colleagues: Mentions,
    options: AnalysisOptions,
    top: int | None = None,
) -> Feedback:
    """Mark a reviewer's labels on some rounds' questions, and list the first `top` misses."""
    check_top(top)
    # For rulings and for gold: the labels that were right at first, those right now, and all.
    counts = {False: np.zeros(3, int), True: np.zeros(3, int)}
    missed: list[Miss] = []
    rounds: dict[str, None] = {}
    for history, round_ in asked:
        ruled, gold = (known_answers(history, round_, gold=kind) for kind in (False, True))
        # Where a discussion has ruled on a gold object, its ruling is the answer to learn.
        gold = {object_id: answer for object_id, answer in gold.items() if object_id not in ruled}
        for is_gold, known in ((True, gold), (False, ruled)):
            if not known:
                continue
            marked = with_near_answers_right(mark(history, round_, known), options)
            if not len(own := np.flatnonzero(marked.reviewers == person)):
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
    habits = Counter((miss.question, miss.label, miss.ruling) for miss in missed)
    result = Feedback(
        reviewer=study.reviewers()[person].name,
        rounds=tuple(rounds),
        rulings=rulings,
        gold=golden,
        total_missed=len(missed),
        habits=tuple(
            Habit(question=question, label=label, ruling=ruling, times=times)
            for (question, label, ruling), times in habits.most_common(_HABITS)
            if times > 1
        ),
        missed=tuple(missed[:top]),
    )
    return colleagues.hide(result)


def _misses(history: QuestionHistory, round_: Round, marked: Marked, rows: Ints) -> Iterator[Miss]:
    study, objects = history.study, marked.objects[rows]
    question = history.stored_name(round_)
    notes = study.notes(round_.name, question, objects)
    books, used = study.codebooks(), used_versions(study)
    counted = [book for book in books if book.name in used or book is books[-1]]
    versions = filter(None, (book.question(question) for book in counted))
    clauses = {number: text for version in versions for number, text in version.clauses.items()}
    for row, name, content in zip(rows, study.names(objects), study.contents(objects), strict=True):
        object_id, first, last = int(marked.objects[row]), marked.first[row], marked.last[row]
        ruling = marked.rulings[object_id]
        yield Miss(
            round_name=round_.name,
            question=question,
            name=name,
            text=content.shown(question).text,
            label=marked.answers[first],
            changed_to=None if last == first else marked.answers[last],
            note=notes.get((object_id, int(marked.reviewers[row]))),
            ruling=marked.answers[marked.right[row]],
            cause=ruling.cause,
            clause=ruling.clause,
            clause_text=clauses.get(ruling.clause or ""),
            reason=ruling.reason,
        )


@view.register
def _(result: Feedback) -> list[Block]:
    name = result.reviewer
    scores = {"ruling": result.rulings, "gold answer": result.gold}
    matched = [_matched(score, noun) for noun, score in scores.items() if score]
    if not matched:
        text = f"None of the objects that {name} labelled has a ruled or gold answer yet."
        return [Paragraph(text, "answer"), Next("review")]
    blocks: list[Block] = [
        Heading(layout.dotted(f"Feedback for {name}", words.listed(result.rounds))),
        Paragraph(f"{name} matched {' and '.join(matched)}.", "answer"),
    ]
    habits = [
        f"{in_words(habit.label)} where the answer is {in_words(habit.ruling)} "
        f"({layout.dotted(words.question_name(habit.question), f'{habit.times:,} times')})"
        for habit in result.habits
    ]
    blocks += [Paragraph(f"Most often: {'; '.join(habits)}.")] if habits else []
    if result.missed:
        rows = [[_place(miss), _details(miss)] for miss in result.missed]
        table = Table(["object", "what differed"], rows, "lw")
        blocks.append(layout.part_of(table, result.total_missed, "miss", "misses"))
    # Each question numbers its own clauses.
    clauses = {
        layout.dotted(words.question_name(miss.question), miss.clause): miss.clause_text
        for miss in result.missed
        if miss.clause and miss.clause_text
    }
    if clauses:
        blocks.append(Table(["clause", "to read again"], list(clauses.items()), "lw"))
    if result.rulings:
        note = "Rulings are made on the hardest objects, so this is not accuracy overall."
        blocks.append(Paragraph(note, "note"))
    return blocks


def _matched(score: Score, noun: str) -> str:
    text = f"{score.correct_at_first:,} of {words.count(score.objects, noun)}"
    changed = score.correct != score.correct_at_first
    return f"{text} at first ({score.correct:,} after changes)" if changed else text


def _place(miss: Miss) -> str:
    return f"{words.cut(miss.name, 24)}\nin {words.round_name(words.cut(miss.round_name, 24))}"


def _details(miss: Miss) -> str:
    changed = "" if miss.changed_to is None else f" (then {in_words(miss.changed_to)})"
    why = [miss.cause if miss.cause != "gold" else "", miss.clause and f"clause {miss.clause}"]
    facts = ", ".join(filter(None, why))
    verb = "gold is" if miss.cause == "gold" else "ruled"
    text = words.own_text(miss.text, miss.name)
    lines = [
        layout.dotted(
            words.question_name(miss.question),
            f"gave {in_words(miss.label)}{changed}; {verb}"
            f" {in_words(miss.ruling)}{facts and f' ({facts})'}",
        ),
        text and f"“{words.cut(text, _TEXT_WIDTH)}”",
        miss.note and f"Note: {words.cut(miss.note, _TEXT_WIDTH)}",
        miss.reason and miss.reason != miss.clause_text and f"Why: {miss.reason}",
    ]
    return "\n".join(line for line in lines if isinstance(line, str) and line)


def feedback(
    project: Workspace,
    reviewer: str,
    *,
    round: str | None = None,
    question: str | None = None,
    top: int | None = None,
) -> Feedback:
    """Set a person's labels beside the rulings that they missed, in one round or in all.

    A ruling counts for its object in later rounds too, so a newcomer can be marked on it.
    """
    with project.reading() as study:
        person = find_reviewer(study, reviewer)
        if study.reviewers()[person].is_model:
            raise InputError(f'"{reviewer}" is a model.', "Feedback is for humans.")
        latest = study.catalogue.find_round(round)
        rounds = list(study.rounds()) if round is None else [latest]
        options = AnalysisOptions.of(project.settings, {"question": question})
        found = histories(study, rounds, options)
        asked = [
            (history, round_) for round_ in rounds for history in found if history.name_in(round_)
        ]
        return missed_rulings(study, person, asked, mentions_in(study, but=person), options, top)
