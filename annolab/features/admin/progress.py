"""Who has labelled what in a round, and who still owes labels."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import compress
from typing import Any

import numpy as np

from annolab.core.columns import MISSING, Ints
from annolab.core.joins import combine, distinct, find_rows, runs_of
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.study import Round, Ruling, Study
from annolab.core.text import natural_key
from annolab.features.admin.debts import Debts, debts_of
from annolab.render.result import NOT_JSON, Result, json_key
from annolab.store.annotations import SKIPPED, find_tasks
from annolab.store.assignments import read_assignments
from annolab.store.rulings import read_rulings
from annolab.store.study import StoredStudy
from annolab.study.history import QuestionHistory, rounds_before
from annolab.study.questions import histories
from annolab.study.rulings import Causes, tally
from annolab.study.skip_logic import Contrary, contrary_answers, owed_answers

_NEARLY_ALL = 0.8  # of the objects: if nobody has so many, they were shared out
_COUNTS = ("reviewer", "labelled", "missing", "late", "changed")
_EXAMPLES = 3
_MOST_WITH_EXAMPLES = 50


class WithoutGold(StoredStudy):
    """A study that reads no gold answers, which may outnumber the rulings a thousandfold."""

    def rulings(self, question: str) -> Sequence[Ruling]:
        return read_rulings(self.connection, self.catalogue.of_question(question), gold=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class OwedRow:
    """A row of a sheet, and the questions that are still to be answered in it."""

    row: int
    object_id: str = field(metadata=json_key("object"))
    questions: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class SheetProgress:
    """One reviewer's sheet."""

    rows: int
    skipped: int  # answers passed over on purpose
    owed_rows: tuple[int, ...]
    details: tuple[OwedRow, ...]  # only for a reviewer asked about


@dataclass(frozen=True, slots=True, kw_only=True)
class Progress:
    """One reviewer's labels, over all questions."""

    reviewer: str
    labelled: int
    missing: int  # answers that their sheet asks for, or else that a colleague gave
    late: int
    changed: int
    owed: tuple[str, ...]  # the first few such objects; all, for a reviewer asked about
    sheet: SheetProgress | None


@dataclass(frozen=True, kw_only=True, repr=False)
class RoundStatus(Result):
    """A round's progress. Those who owe most come first."""

    round_name: str = field(metadata=json_key("round"))
    closed_at: datetime | None
    codebook: str | None
    objects: int
    labels: int
    handed_out: bool  # so that it is known who was to label what
    shared_out: bool  # objects seem to go to part of the panel each, so nobody misses any
    # Only one reviewer has nearly all: the others are behind, or were to check just a sample.
    one_leads: bool = field(metadata=NOT_JSON)
    passed_over: int = field(metadata=NOT_JSON)  # answers that were skipped in a tool
    single: int  # objects with a question that only one human answered
    reviewers: tuple[Progress, ...]
    absent: tuple[str, ...]  # labelled the round before, and nothing here
    contrary: tuple[Contrary, ...]  # answers that are stored and not counted
    causes: Causes

    def rows(self) -> list[dict[str, Any]]:
        rows = []
        for person in self.reviewers:
            row = {name: getattr(person, name) for name in _COUNTS}
            row["owed"] = "; ".join(person.owed)
            if sheet := person.sheet:
                owed = ranges(sheet.owed_rows)
                row |= {"rows": sheet.rows, "skipped": sheet.skipped, "owed_rows": "; ".join(owed)}
            rows.append(row)
        return rows


class _Expected:
    """What is owed where nothing says who was to label what: whatever a colleague answered.

    `skips` are the objects that were passed over on purpose, and by whom.
    """

    def __init__(
        self,
        histories: Sequence[QuestionHistory],
        round_: Round,
        people: int,
        skips: Sequence[Ints],
    ) -> None:
        plain = [history for history in histories if not history.ancestors(round_)]
        self._parts = [(history.given(round_), history.objects(round_)) for history in plain]
        self._led_to = [owed_answers(one, round_) for one in histories if one not in plain]
        size = sum(len(objects) for _, objects in self._parts)
        done = _per_person([part.reviewers for part, _ in self._parts], people)
        self._skips = objects, who = skips
        passed = [
            who[np.isin(objects, asked) & (find_rows(skips, [p.objects, p.reviewers]) == MISSING)]
            for p, asked in self._parts
        ]
        self.passed_over = sum(map(len, passed))
        done += _per_person(passed, people)
        self.thorough = int((done >= _NEARLY_ALL * size).sum())
        self.missing = size - done + _per_person([who for _, who in self._led_to], people)

    def lone(self) -> list[Ints]:
        """List, for each question without conditions, the objects that have one label."""
        return [np.flatnonzero(np.bincount(part.objects) == 1) for part, _ in self._parts]

    def objects(self, person: int) -> Ints:
        """List the objects on which somebody owes an answer."""
        lacking = [
            np.setdiff1d(asked, p.objects[p.reviewers == person]) for p, asked in self._parts
        ]
        skipped = self._skips[0][self._skips[1] == person]
        lacking = [np.setdiff1d(objects, skipped) for objects in lacking]
        lacking += [objects[who == person] for objects, who in self._led_to]
        return distinct(np.concatenate(lacking))


def status_of(
    store: StoredStudy, study: Study, round_: Round, person: int | None = None
) -> RoundStatus:
    """Count each human's labels in a round, or one `person`'s, and what they still owe."""
    debts = debts_of(store, study, round_)
    asked = histories(study, [round_], AnalysisOptions())
    parts, people = [history.given(round_) for history in asked], study.reviewers()
    done = _per_person([p.reviewers for p in parts], len(people))
    lates = _per_person([p.reviewers[p.blind == MISSING] for p in parts], len(people))
    changed = [p.reviewers[(p.blind != p.revised) & (p.blind != MISSING)] for p in parts]
    changes = _per_person(changed, len(people))
    panel, objects = np.flatnonzero(done), [part.objects for part in parts]
    if debts:
        panel, objects = np.union1d(panel, debts.people), [*objects, debts.objects]
        missing = _per_person([np.repeat(debts.people, debts.owed.sum(axis=1))], len(people))
        thorough, lone, before = len(panel), [], []
    else:
        expected = _Expected(asked, round_, len(people), _skipped_tasks(store, round_))
        thorough = 0 if _is_shared_out(store, round_) else expected.thorough
        missing = expected.missing if thorough else np.zeros_like(done)
        lone = expected.lone()
        before = np.setdiff1d(_panel_before(study, round_), panel).astype(int).tolist()
    listed = panel.tolist() if person is None else [person]
    listed.sort(key=lambda i: (-missing[i], 0 if debts else done[i], natural_key(people[i].name)))

    def owed(index: int) -> tuple[str, ...]:
        if not missing[index] or index not in listed[:_MOST_WITH_EXAMPLES]:
            return ()
        ids = debts.objects[_owing(debts, index)] if debts else expected.objects(index)
        return tuple(study.names(ids[: _EXAMPLES if person is None else None]))

    return RoundStatus(
        round_name=round_.name,
        closed_at=round_.closed_at,
        codebook=round_.codebook.name if round_.codebook else None,
        objects=len(distinct(np.concatenate(objects))),
        labels=int(done.sum()),
        handed_out=debts is not None,
        shared_out=not thorough,
        one_leads=thorough == 1 < len(panel),
        passed_over=0 if debts else expected.passed_over,
        single=len(distinct(np.concatenate(lone))) if lone else 0,
        reviewers=tuple(
            Progress(
                reviewer=people[index].name,
                labelled=int(done[index]),
                missing=int(missing[index]),
                late=int(lates[index]),
                changed=int(changes[index]),
                owed=owed(index),
                sheet=_sheet(study, debts, index, in_detail=person is not None) if debts else None,
            )
            for index in listed
        ),
        absent=tuple(sorted((people[index].name for index in before), key=natural_key)),
        contrary=contrary_answers(
            study, [round_], None if person is None else [people[person].name]
        ),
        causes=tally(ruling for history in asked for ruling in history.rulings([round_])),
    )


def _skipped_tasks(store: StoredStudy, round_: Round) -> list[Ints]:
    rounds, objects, reviewers, _ = find_tasks(store.connection, np.array([SKIPPED]))
    own = rounds == store.catalogue.round_id(round_.name)
    keys = [objects[own], store.roster.person_of_id[reviewers[own]]]
    rows = np.unique(combine(keys), return_index=True)[1]  # two names may have been merged
    return [key[rows] for key in keys]


def _is_shared_out(store: StoredStudy, round_: Round) -> bool:
    """Say whether a round was handed out with objects that go to only part of the panel."""
    rows = read_assignments(store.connection, store.catalogue.round_id(round_.name))
    return len(rows.ids) < len(distinct(rows.objects)) * len(distinct(rows.reviewers))


def _per_person(reviewers: Sequence[Ints], people: int) -> Ints:
    return np.bincount(np.concatenate([np.empty(0, np.int32), *reviewers]), minlength=people)


def _owing(debts: Debts, person: int) -> Ints:
    own = np.flatnonzero(debts.people == person)
    return own[debts.owed[own].any(axis=1)]


def _sheet(study: Study, debts: Debts, person: int, *, in_detail: bool) -> SheetProgress:
    rows = _owing(debts, person)
    shown = rows if in_detail else rows[:0]
    return SheetProgress(
        rows=int((debts.people == person).sum()),
        skipped=int(debts.skipped[debts.people == person].sum()),
        owed_rows=tuple(debts.numbers[rows].tolist()),
        details=tuple(
            OwedRow(
                row=int(debts.numbers[row]),
                object_id=name,
                questions=tuple(compress(debts.questions, debts.owed[row])),
            )
            for row, name in zip(shown, study.names(debts.objects[shown]), strict=True)
        ),
    )


def _panel_before(study: Study, round_: Round) -> list[int]:
    earlier = rounds_before(study.rounds(), round_)
    return [
        index
        for previous in earlier[-1:]
        for question in previous.questions
        for index in distinct(QuestionHistory(study, question).labels(previous).reviewers).tolist()
    ]


def ranges(numbers: Sequence[int]) -> list[str]:
    """Spell row numbers, such as 2, 5, 6 and 7, as `2` and `5–7`."""
    runs = zip(*runs_of(np.array(numbers, np.int32)), strict=True)
    return [str(first) if first == last else f"{first}–{last}" for first, last in runs]
