"""Who has labelled what in a round, and who still owes labels."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any

import numpy as np

from annolab.analysis.causes import Causes, tally
from annolab.analysis.question_history import QuestionHistory, rounds_before
from annolab.model.columns import MISSING, Ints
from annolab.model.joins import distinct
from annolab.model.result import NOT_JSON, Result, json_key
from annolab.model.study import Round, RoundLabels, Study
from annolab.model.text import natural_key

_NEARLY_ALL = 0.8  # of the objects: if nobody has so many, they were shared out
_EXAMPLES = 3
_MOST_WITH_EXAMPLES = 50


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
        return [asdict(one) | {"owed": "; ".join(one.owed)} for one in self.reviewers]


def round_status(study: Study, round_: Round, person: int | None = None) -> RoundStatus:
    """Count every human's labels, or one's, against all that were asked."""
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
        for one in earlier[-1:]
        for question in one.questions
        for index in distinct(QuestionHistory(study, question).labels(one).reviewers).tolist()
    ]
