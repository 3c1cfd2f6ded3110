"""Who has labelled what in a round, and who still owes labels."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime
from itertools import compress
from typing import Any

import numpy as np

from annolab.core.columns import MISSING, Ints
from annolab.core.joins import distinct
from annolab.core.options.analysis import ON_SCREEN
from annolab.core.study import Round, RoundLabels, Ruling, Study
from annolab.core.text import natural_key
from annolab.render import words
from annolab.render.blocks import Block, Heading, Next, Paragraph, Table, view
from annolab.render.result import NOT_JSON, Result, json_key
from annolab.store.rulings import read_rulings
from annolab.store.study import StoredStudy
from annolab.study.history import QuestionHistory, rounds_before
from annolab.study.layout import dotted
from annolab.study.rulings import Causes, tally
from annolab.study.view import tally_blocks
from annolab.workspace import Workspace, find_reviewer

_NEARLY_ALL = 0.8  # of the objects: if nobody has so many, they were shared out
_EXAMPLES = 3
_MOST_WITH_EXAMPLES = 50


class WithoutGold(StoredStudy):
    """A study that reads no gold answers, which may outnumber the rulings a thousandfold."""

    def rulings(self, question: str) -> Sequence[Ruling]:
        return read_rulings(self.connection, self.catalogue.of_question(question), gold=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class Progress:
    """One reviewer's labels, over all questions."""

    reviewer: str
    labelled: int
    missing: int  # answers that a colleague gave and they have not
    late: int
    changed: int
    owed: tuple[str, ...]  # the first few such objects; all, for a reviewer asked about


@dataclass(frozen=True, kw_only=True, repr=False)
class RoundStatus(Result):
    """A round's progress. Those who owe most come first."""

    round_name: str = field(metadata=json_key("round"))
    closed_at: datetime | None
    codebook: str | None
    objects: int
    labels: int
    shared_out: bool  # objects go to part of the panel each, so nobody misses any
    # Only one reviewer has nearly all: the others are behind, or were to check just a sample.
    one_leads: bool = field(metadata=NOT_JSON)
    single: int  # objects with a question that only one human answered
    reviewers: tuple[Progress, ...]
    absent: tuple[str, ...]  # labelled the round before, and nothing here
    causes: Causes

    def rows(self) -> list[dict[str, Any]]:
        return [asdict(person) | {"owed": "; ".join(person.owed)} for person in self.reviewers]


def status_of(study: Study, round_: Round, person: int | None = None) -> RoundStatus:
    """Count each human's labels in a round, or one `person`'s, and what they still owe."""
    histories = [QuestionHistory(study, question) for question in round_.questions]
    parts = [history.labels(round_) for history in histories]
    asked = [history.objects(round_) for history in histories]
    size, people = sum(map(len, asked)), study.reviewers()
    who = np.concatenate([part.reviewers for part in parts])
    late = np.concatenate([part.blind == MISSING for part in parts])
    changed = np.concatenate([part.blind != part.revised for part in parts]) & ~late
    done, lates, changes = (
        np.bincount(who[rows], minlength=len(people)).tolist()
        for rows in (slice(None), late, changed)
    )
    panel = distinct(who).tolist()
    thorough = sum(done[index] / size >= _NEARLY_ALL for index in panel)
    shared_out = not thorough
    listed = panel if person is None else [person]
    listed.sort(key=lambda index: (done[index], natural_key(people[index].name)))
    most = _EXAMPLES if person is None else None
    named = () if shared_out else listed[:_MOST_WITH_EXAMPLES]
    owed = {index: _owed(study, parts, asked, index, most) for index in named if done[index] < size}
    lone = np.concatenate([np.flatnonzero(np.bincount(part.objects) == 1) for part in parts])
    before = set(_panel_before(study, round_)) - set(panel)
    return RoundStatus(
        round_name=round_.name,
        closed_at=round_.closed_at,
        codebook=round_.codebook.name if round_.codebook else None,
        objects=len(distinct(np.concatenate(asked))),
        labels=len(who),
        shared_out=shared_out,
        one_leads=thorough == 1 < len(panel),
        single=len(distinct(lone)),
        reviewers=tuple(
            Progress(
                reviewer=people[index].name,
                labelled=done[index],
                missing=0 if shared_out else size - done[index],
                late=lates[index],
                changed=changes[index],
                owed=owed.get(index, ()),
            )
            for index in listed
        ),
        absent=tuple(sorted((people[index].name for index in before), key=natural_key)),
        causes=tally(ruling for history in histories for ruling in history.rulings([round_])),
    )


def _owed(
    study: Study, parts: Sequence[RoundLabels], asked: Sequence[Ints], person: int, most: int | None
) -> tuple[str, ...]:
    lacking = [
        objects[~np.isin(objects, part.objects[part.reviewers == person])]
        for part, objects in zip(parts, asked, strict=True)
    ]
    return tuple(study.names(distinct(np.concatenate(lacking))[:most]))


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
    hidden = {"missing"} if status.shared_out else set()
    if not any(person.owed for person in shown):
        hidden.add("missing on")
    kept = [header not in hidden for header in headers]
    table = Table(
        list(compress(headers, kept)),
        [list(compress(row, kept)) for row in rows],
        "".join(compress("lrrrrw", kept)),
        caption=caption,
    )
    waiting = not status.closed_at and any(person.missing for person in shown)
    then = ("ingest", "FILE", "--round") if waiting else ("queue",)
    return [
        Heading(status_title(status)),
        Paragraph(who_owes(status), "answer"),
        table,
        *tally_blocks(status.causes),
        Next(*then, status.round_name),
    ]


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
        chosen = study.catalogue.find_round(round)
        return status_of(study, chosen, person)
