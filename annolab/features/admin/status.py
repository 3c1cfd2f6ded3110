"""Who has labelled what in a round, and who still owes labels."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import compress
from typing import Any

import numpy as np

from annolab.core.columns import MISSING, Ints
from annolab.core.joins import distinct, runs_of
from annolab.core.options.analysis import ON_SCREEN, AnalysisOptions
from annolab.core.study import Round, Ruling, Study
from annolab.core.text import natural_key
from annolab.features.admin.debts import Debts, debts_of
from annolab.render import words
from annolab.render.blocks import Block, Heading, Next, Paragraph, Table, view
from annolab.render.result import NOT_JSON, Result, json_key
from annolab.store.assignments import read_assignments
from annolab.store.rulings import read_rulings
from annolab.store.study import StoredStudy
from annolab.study.history import QuestionHistory, rounds_before
from annolab.study.layout import dotted
from annolab.study.questions import histories
from annolab.study.rulings import Causes, tally
from annolab.study.skip_logic import Contrary, contrary_answers, contrary_blocks, owed_answers
from annolab.study.snapshot import Snapshot
from annolab.study.view import tally_blocks
from annolab.workspace import Workspace, find_reviewer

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
    single: int  # objects with a question that only one human answered
    reviewers: tuple[Progress, ...]
    absent: tuple[str, ...]  # labelled the round before, and nothing here
    contrary: tuple[Contrary, ...]  # answers that are stored and not counted
    causes: Causes

    def rows(self) -> list[dict[str, Any]]:
        rows = []
        for person in self.reviewers:
            row = {name: getattr(person, name) for name in _COUNTS} | {
                "owed": "; ".join(person.owed)
            }
            if sheet := person.sheet:
                owed = _ranges(sheet.owed_rows)
                row |= {"rows": sheet.rows, "skipped": sheet.skipped, "owed_rows": "; ".join(owed)}
            rows.append(row)
        return rows


class _Expected:
    """What is owed where nothing says who was to label what: whatever a colleague answered."""

    def __init__(self, histories: Sequence[QuestionHistory], round_: Round, people: int) -> None:
        plain = [history for history in histories if not history.ancestors(round_)]
        self._parts = [(history.given(round_), history.objects(round_)) for history in plain]
        self._led_to = [owed_answers(one, round_) for one in histories if one not in plain]
        size = sum(len(objects) for _, objects in self._parts)
        done = _per_person([part.reviewers for part, _ in self._parts], people)
        self.thorough = int((done >= _NEARLY_ALL * size).sum())
        self.missing = size - done + _per_person([who for _, who in self._led_to], people)

    def objects(self, person: int) -> Ints:
        """List the objects on which somebody owes an answer."""
        lacking = [
            np.setdiff1d(asked, p.objects[p.reviewers == person]) for p, asked in self._parts
        ]
        lacking += [objects[who == person] for objects, who in self._led_to]
        return distinct(np.concatenate(lacking))


def status_of(
    study: Study,
    round_: Round,
    debts: Debts | None,
    person: int | None = None,
    *,
    shared: bool = False,
) -> RoundStatus:
    """Count each human's labels in a round, or one `person`'s, and what they still owe.

    `shared` says that the objects are known to go to part of the panel each.
    """
    asked = histories(study, [round_], AnalysisOptions())
    parts, people = [history.given(round_) for history in asked], study.reviewers()
    done, lates, changes = (
        _per_person([part.reviewers[rows(part)] for part in parts], len(people))
        for rows in (
            lambda part: slice(None),
            lambda part: part.blind == MISSING,
            lambda part: (part.blind != part.revised) & (part.blind != MISSING),
        )
    )
    panel, objects = np.flatnonzero(done), [part.objects for part in parts]
    if debts:
        panel, objects = np.union1d(panel, debts.people), [*objects, debts.objects]
        missing = _per_person([np.repeat(debts.people, debts.owed.sum(axis=1))], len(people))
        thorough, lone, before = len(panel), [], []
    else:
        expected = _Expected(asked, round_, len(people))
        thorough = 0 if shared else expected.thorough
        missing = expected.missing if thorough else np.zeros_like(done)
        plain = (
            p for p, history in zip(parts, asked, strict=True) if not history.ancestors(round_)
        )
        lone = [np.flatnonzero(np.bincount(part.objects) == 1) for part in plain]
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


@view.register
def _(status: RoundStatus) -> list[Block]:
    waiting = not status.closed_at and any(person.missing for person in status.reviewers)
    then = ["queue", status.round_name]
    if waiting:
        then = ["ingest", "FOLDER"] if status.handed_out else ["ingest", "FILE", "--round", then[1]]
    return [
        Heading(status_title(status)),
        Paragraph(who_owes(status), "answer"),
        *(_sheet_tables(status) if status.handed_out else [_table(status)]),
        *contrary_blocks(status.contrary),
        *tally_blocks(status.causes),
        Next(*then),
    ]


def _sheet_tables(status: RoundStatus) -> list[Table]:
    sheets = [(person, person.sheet) for person in status.reviewers if person.sheet]
    rows = []
    for person, sheet in sheets:
        counts = (
            sheet.rows,
            person.labelled,
            person.missing,
            sheet.skipped,
            person.late,
            person.changed,
        )
        owed = words.listed(_ranges(sheet.owed_rows))
        rows.append([person.reviewer, *(f"{n:,}" for n in counts), owed])
    headers = ["reviewer", "rows", "labels", "owed", "skipped", "late", "changed", "owed in rows"]
    unused = {
        h: all(row[at] in ("0", "") for row in rows) for at, h in enumerate(headers) if at > 3
    }
    details = [
        [str(one.row), words.cut(one.object_id, 30), words.listed(one.questions, 12)]
        for _, sheet in sheets
        for one in sheet.details
    ]
    hint = "" if details or unused["owed in rows"] else "--reviewer NAME lists the questions too."
    tables = [Table(headers, rows, "lrrrrrrw", hint=hint).hiding(**unused)]
    if details:
        tables.append(Table(["row", "object", "owed"], details, "rlw"))
    return tables


def _ranges(numbers: Sequence[int]) -> list[str]:
    """Spell row numbers, such as 2, 5, 6 and 7, as `2` and `5–7`."""
    runs = zip(*runs_of(np.array(numbers, np.int32)), strict=True)
    return [str(first) if first == last else f"{first}–{last}" for first, last in runs]


def _table(status: RoundStatus) -> Table:
    shown = status.reviewers[:ON_SCREEN]
    rest = len(status.reviewers) - len(shown)
    caption = f"{words.count(rest, 'more reviewer')}; --csv lists all." if rest else ""
    if len(shown) > 1 and any(
        person.owed and person.missing > len(person.owed) for person in shown
    ):
        caption = f"--reviewer NAME lists all that one person lacks. {caption}".strip()
    rows = [
        [
            person.reviewer,
            *(f"{n:,}" for n in (person.labelled, person.missing, person.late, person.changed)),
            _owed_names(person),
        ]
        for person in shown
    ]
    headers = ["reviewer", "labelled", "missing", "late", "changed", "missing on"]
    hidden = {"missing": status.shared_out, "missing on": not any(person.owed for person in shown)}
    return Table(headers, rows, "lrrrrw", caption=caption).hiding(**hidden)


def status_title(status: RoundStatus) -> str:
    """Name a round, its size and its state."""
    return dotted(
        words.round_name(status.round_name),
        words.count(status.objects, "object"),
        words.count(status.labels, "label"),
        status.codebook and f"codebook {status.codebook}",
        f"closed {status.closed_at:%Y-%m-%d}" if status.closed_at else "open",
    )


def who_owes(status: RoundStatus) -> str:
    """Say who has not finished."""
    behind = [person for person in status.reviewers if person.missing]
    names = words.reviewers(
        [person.reviewer for person in behind or status.reviewers], opening=True
    )
    if status.shared_out:
        said = ["The objects are shared out, so nobody is expected to label them all."]
    elif behind:
        labels = words.count(sum(person.missing for person in behind), "label")
        verb = "left out" if status.closed_at else f"still {'owe' if behind[1:] else 'owes'}"
        said = [f"{names} {verb} {labels}."]
        if status.one_leads:
            names = words.reviewers([person.reviewer for person in behind])
            said = [f"If everyone is to label every object, {names} {verb} {labels}."]
        if silent := [p.reviewer for p in behind if status.handed_out and not p.labelled]:
            said.append(f"Nothing has come back from {words.reviewers(silent)}.")
    elif status.handed_out:
        said = [f"{'Everyone' if status.reviewers[1:] else names} has finished."]
    else:
        said = [f"{'Everyone' if status.reviewers[1:] else names} has labelled every object."]
    if status.single:
        have = "has" if status.single == 1 else "have"
        said.append(f"{words.count(status.single, 'object')} {have} only one label.")
    if status.absent and not status.shared_out:
        said.append(
            f"Nothing from {words.reviewers(status.absent)}, who labelled the round before."
        )
    return " ".join(said)


def _owed_names(person: Progress) -> str:
    more = ["…"] if person.owed and person.missing > len(person.owed) else []
    return ", ".join([*(words.cut(name, 30) for name in person.owed), *more])


def round_status(
    project: Workspace, round: str | None = None, *, reviewer: str | None = None
) -> RoundStatus:
    """Say who still owes labels; for one `reviewer`, list every object owed."""
    with project.reading() as stored:
        study = WithoutGold(stored.connection)
        person = None if reviewer is None else find_reviewer(study, reviewer)
        chosen = study.catalogue.find_begun(round)
        cached = Snapshot(study)
        rows = read_assignments(study.connection, study.catalogue.round_id(chosen.name))
        shared = len(rows.ids) < len(distinct(rows.objects)) * len(distinct(rows.reviewers))
        return status_of(cached, chosen, debts_of(study, cached, chosen), person, shared=shared)
