"""The earlier rulings on the objects that are most like one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from heapq import nlargest
from typing import NamedTuple

import numpy as np

from annolab.core.answers import categories_of
from annolab.core.columns import MISSING
from annolab.core.identity import content_digest
from annolab.core.mentions import words_in
from annolab.core.table import Content
from annolab.features.meeting.media import media_named
from annolab.features.meeting.subject import Subject, decision
from annolab.render.result import NOT_JSON, json_key
from annolab.store.rounds import RoundQuestion
from annolab.store.rulings import read_rulings, recently_ruled, ruled_alike
from annolab.store.study import StoredStudy
from annolab.study.history import QuestionHistory
from annolab.study.lineage import in_scheme
from annolab.study.rulings import Decision

_SHOWN = 3
# Only so many of the newest rulings are compared by wording, which keeps a card's cost fixed.
_SEARCHED = 300
_COMPARED = 400  # characters
_ALIKE = 0.6  # of two objects' words in common: enough without a common boundary


@dataclass(frozen=True, slots=True, kw_only=True)
class Precedent:
    """A ruling on an object with the same content or boundary, or with much the same words."""

    round_name: str = field(metadata=json_key("round"))
    name: str = field(metadata=json_key("object"))
    object_id: int = field(metadata=NOT_JSON)
    text: str | None
    ruling: Decision
    same_content: bool


class _Ruled(NamedTuple):
    rq: RoundQuestion
    object_id: int
    content: Content
    same: bool


def precedents(subject: Subject, boundary: Sequence[str], hide: bool) -> tuple[Precedent, ...]:
    """Rank by the same content, then the same boundary, then words in common, then the newest."""
    ruled = list(_ruled(subject, _SEARCHED))
    along: set[tuple[int, int]] = set()
    for rq in {one.rq.id: one.rq for one in ruled if boundary}.values():
        objects = [one.object_id for one in ruled if one.rq is rq]
        along |= {(rq.id, alike) for alike in _split_along(subject, rq, objects, boundary)}
    own = _words(subject.content)

    def likeness(one: _Ruled) -> tuple[bool, bool, float]:
        words = _words(one.content)
        shared = len(own & words) / max(len(own | words), 1)
        return one.same, (one.rq.id, one.object_id) in along, shared

    least = False, False, _ALIKE
    ranks = {at: rank for at, rank in enumerate(map(likeness, ruled)) if rank >= least}
    best = nlargest(_SHOWN, ranks, key=ranks.__getitem__)
    return _precedents(subject, [ruled[at] for at in best], hide)


def same_content_rulings(subject: Subject, hide: bool) -> tuple[Precedent, ...]:
    """List the rulings on this object in other rounds, and on other objects with its content."""
    return _precedents(subject, [one for one in _ruled(subject, 0) if one.same], hide)


def may_be_ruled(subject: Subject, history: QuestionHistory) -> bool:
    """Say whether a question has a ruling, in any round, on this object or one with its content."""
    study = subject.study
    return bool(
        ruled_alike(study.connection, _asking(study, history), subject.object_id, _SEARCHED)
    )


def _asking(study: StoredStudy, history: QuestionHistory) -> list[int]:
    return [
        rq.id
        for round_ in history.asked_in(study.rounds())
        if (rq := study.catalogue.find(round_.name, history.stored_name(round_)))
    ]


def _ruled(subject: Subject, newest: int) -> Iterator[_Ruled]:
    """Yield the objects of the `newest` rulings on the question, and any with this content."""
    study, asking = subject.study, _asking(subject.study, subject.history)
    found = recently_ruled(study.connection, asking, newest)
    alike = ruled_alike(study.connection, asking, subject.object_id, _SEARCHED)
    found += alike
    found = [key for key in dict.fromkeys(found) if key != (subject.rq.id, subject.object_id)]
    if not found:
        return
    own = _identity(subject, subject.content)
    contents = study.contents(np.array([object_id for _, object_id in found], np.int32))
    for (rq_id, object_id), content in zip(found, contents, strict=True):
        possible = any(own) and (not content.text or (rq_id, object_id) in alike)
        same = object_id == subject.object_id or (possible and _identity(subject, content) == own)
        yield _Ruled(study.catalogue.by_id[rq_id], object_id, content, same)


def _identity(subject: Subject, content: Content) -> tuple[int, set[str], set[str]]:
    """Keep what reviewers judge: fields such as a source or a date make no other object."""
    worded = {c for name, c in content.fields.items() if name in subject.study.worded_fields()}
    return content_digest(content.text), worded, {one.path for one in media_named("", content)}


def _words(content: Content) -> frozenset[str]:
    return _words_of((content.text or " ".join(content.fields.values()))[:_COMPARED])


@lru_cache(maxsize=8 * _SEARCHED)
def _words_of(text: str) -> frozenset[str]:
    return frozenset(word for word, _ in words_in(text))


def _precedents(subject: Subject, ruled: Sequence[_Ruled], hide: bool) -> tuple[Precedent, ...]:
    if not ruled:
        return ()
    study, ids = subject.study, np.array([one.object_id for one in ruled], np.int32)
    rulings = read_rulings(study.connection, [one.rq for one in ruled], np.unique(ids), gold=False)
    last = {(ruling.round_name, ruling.object_id): ruling for ruling in rulings}
    found = []
    for one, name in zip(ruled, study.names(ids), strict=True):
        made = last[one.rq.round_name, one.object_id]
        given_in = study.catalogue.find_round(made.round_name)
        (now,) = in_scheme(subject.history, [made.answer], given_in, subject.round_)
        found.append(
            Precedent(
                round_name=made.round_name,
                name=name,
                object_id=one.object_id,
                text=one.content.shown(one.rq.question).text,
                ruling=decision(made if now is None else replace(made, answer=now), hide_name=hide),
                same_content=one.same,
            )
        )
    return tuple(found)


def _split_along(
    subject: Subject, rq: RoundQuestion, objects: list[int], boundary: Sequence[str]
) -> set[int]:
    """Keep the objects to which some humans, but not all, gave each category of the boundary."""
    study = subject.study
    held = study.history(rq.round_name, rq.question, np.array(objects, np.int32)).current()
    humans = np.array([not person.is_model for person in study.reviewers()])
    counted = humans[held.reviewers] & (held.blind != MISSING)
    given_in = study.catalogue.find_round(rq.round_name)
    answers = in_scheme(subject.history, held.answers, given_in, subject.round_)
    names = [set(categories_of(answer or ())) for answer in answers]
    kept = set(objects)
    for category in boundary:
        gave = np.array([category in name for name in names] + [False])[held.blind]
        kept &= set(held.objects[counted & gave].tolist())
        kept &= set(held.objects[counted & ~gave].tolist())
    return kept
