"""An object's discussion card: all that a meeting needs to rule on it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import numpy as np

from annolab.codebook.changes import mentions
from annolab.core.answers import Answer, QuestionType, categories_of, in_words
from annolab.core.columns import MISSING
from annolab.core.kinds import Kind, kind_of
from annolab.core.mentions import SAME_LENGTH, VERBATIM
from annolab.core.study import Round
from annolab.core.text import natural_key
from annolab.features.meeting.subject import Subject, decision, respelt, standing
from annolab.render.result import Result, json_key
from annolab.store.rulings import read_rulings, recently_ruled
from annolab.study.lineage import in_scheme
from annolab.study.rulings import Decision
from annolab.workspace import mentions_in

_PRECEDENTS = 3
# Only so many of the newest rulings are searched, which keeps a card's cost fixed.
_SEARCHED = 300


@dataclass(frozen=True, slots=True, kw_only=True)
class GivenLabel:
    """One reviewer's answer. A late label has no blind one."""

    reviewer: str = field(metadata=VERBATIM)
    label: Answer | None = field(metadata=VERBATIM)
    revised: Answer | None = field(
        metadata=VERBATIM
    )  # differs from `label` where it was changed or late
    note: str | None
    model: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Choice:
    """A category that a ruling may name."""

    id: str = field(metadata=VERBATIM)
    definition: str | None
    given: int  # by so many humans, blind


@dataclass(frozen=True, slots=True, kw_only=True)
class Precedent:
    """A ruling on another object that split the reviewers along the same boundary."""

    round_name: str = field(metadata=json_key("round"))
    name: str = field(metadata=json_key("object"))
    text: str | None
    ruling: Decision


@dataclass(frozen=True, kw_only=True)
class Card(Result):
    """One question of one object. The labels come side by side, the largest side first."""

    round_name: str = field(metadata=json_key("round"))
    question: str
    type: QuestionType = field(metadata=VERBATIM)
    name: str = field(metadata=json_key("object"))
    text: str | None = field(metadata=SAME_LENGTH)
    group: str | None
    fields: Mapping[str, str]
    labels: tuple[GivenLabel, ...]
    codebook: str | None = field(metadata=VERBATIM)
    categories: tuple[Choice, ...]  # all of them, in order
    boundary: tuple[str, ...] = field(
        metadata=VERBATIM
    )  # the two most given that not everyone gave
    clauses: Mapping[str, str]  # those that name a category given, or that a ruling here cites
    other_clauses: Mapping[str, str]
    precedents: tuple[Precedent, ...]  # newest first
    ruling: Decision | None
    revision: int  # how many rulings it has had, for `decide`

    @property
    def kind(self) -> Kind[Any]:
        """The type of its answers."""
        return kind_of(self.type)

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"reviewer": label.reviewer, "label": in_words(label.label), "note": label.note}
            for label in self.labels
        ]


def make_card(subject: Subject, hide_names: bool) -> Card:
    """Gather a card. With `hide_names`, no member of it says who labelled or ruled."""
    content = subject.study.contents(subject.ids)[0].shown(subject.question)
    labels = _labels(subject)
    blind = [label.label for label in labels if label.label is not None and not label.model]
    given = Counter(name for answer in blind for name in dict.fromkeys(categories_of(answer)))
    boundary = tuple(name for name, times in given.most_common() if times < len(blind))[:2]
    precedents = tuple(islice(_precedents(subject, boundary, hide_names), _PRECEDENTS))
    rulings = subject.rulings()
    present = standing(rulings)
    cited = {precedent.ruling.clause for precedent in precedents} | {
        ruling.clause for ruling in rulings
    }
    scheme = subject.scheme
    at_stake = {
        number: text
        for number, text in scheme.clauses.items()
        if number in cited or any(mentions(text, name) for name in given)
    }
    card = Card(
        round_name=subject.round_.name,
        question=subject.question,
        type=scheme.type,
        name=subject.name,
        text=content.text,
        group=content.group,
        fields=content.fields,
        labels=_hidden(labels) if hide_names else tuple(labels),
        codebook=subject.round_.codebook.name if subject.round_.codebook else None,
        categories=tuple(
            Choice(id=c.id, definition=c.definition, given=given[c.id]) for c in scheme.categories
        ),
        boundary=boundary,
        clauses=at_stake,
        other_clauses={n: text for n, text in scheme.clauses.items() if n not in at_stake},
        precedents=precedents,
        ruling=decision(present, hide_name=hide_names) if present else None,
        revision=len(rulings),
    )
    return mentions_in(subject.study).hide(card) if hide_names else card


def _labels(subject: Subject) -> list[GivenLabel]:
    study, held = subject.study, subject.labels
    notes = study.notes(subject.round_.name, subject.question, subject.ids)
    answers: list[Answer | None] = [*respelt(held.answers, subject.scheme), None]
    people = study.reviewers()
    labels = [
        GivenLabel(
            reviewer=people[who].name,
            label=answers[blind],
            revised=answers[revised],
            note=notes.get((subject.object_id, who)),
            model=people[who].is_model,
        )
        for who, blind, revised in zip(
            held.reviewers.tolist(), held.blind.tolist(), held.revised.tolist(), strict=True
        )
    ]
    sides: Counter[Answer | None] = Counter(x.label for x in labels if not x.model)
    del sides[None]
    return sorted(
        labels,
        key=lambda x: (x.model, -sides[x.label], in_words(x.label), natural_key(x.reviewer)),
    )


def _hidden(labels: Sequence[GivenLabel]) -> tuple[GivenLabel, ...]:
    """Number the humans afresh on each card, so that nobody can be followed across cards."""
    sides = {label: side for side, label in enumerate(dict.fromkeys(x.label for x in labels))}
    ordered = sorted(
        labels, key=lambda x: (x.model, sides[x.label], in_words(x.revised), x.note or "")
    )
    return tuple(
        one if one.model else replace(one, reviewer=f"reviewer {number}")
        for number, one in enumerate(ordered, 1)
    )


def _precedents(subject: Subject, boundary: Sequence[str], hide: bool) -> Iterator[Precedent]:
    study, history = subject.study, subject.history
    rounds = {
        rq.id: one
        for one in (history.asked_in(study.rounds()) if boundary else ())
        if (rq := study.catalogue.find(one.name, history.name_in(one) or ""))
    }
    for rq_id, objects in recently_ruled(study.connection, list(rounds), _SEARCHED).items():
        rq = study.catalogue.by_id[rq_id]
        others = [o for o in objects if (rq_id, o) != (subject.rq.id, subject.object_id)]
        alike = _split_along(subject, rounds[rq_id], rq.question, others, boundary)
        ids = np.array(alike[:_PRECEDENTS], np.int32)
        if not len(ids):
            continue
        rulings = read_rulings(study.connection, [rq], ids, gold=False)
        last = {ruling.object_id: ruling for ruling in rulings}
        shown = zip(ids.tolist(), study.names(ids), study.contents(ids), strict=True)
        for object_id, name, content in shown:
            made = last[object_id]
            (now,) = in_scheme(history, [made.answer], rounds[rq_id], subject.round_)
            ruling = decision(made if now is None else replace(made, answer=now), hide_name=hide)
            yield Precedent(
                round_name=rq.round_name,
                name=name,
                text=content.shown(rq.question).text,
                ruling=ruling,
            )


def _split_along(
    subject: Subject, round_: Round, question: str, objects: list[int], boundary: Sequence[str]
) -> list[int]:
    """Keep the objects to which some humans, but not all, gave each category of the boundary."""
    study = subject.study
    held = study.history(round_.name, question, np.array(objects, np.int32)).current()
    humans = np.array([not person.is_model for person in study.reviewers()])
    counted = humans[held.reviewers] & (held.blind != MISSING)
    answers = in_scheme(subject.history, held.answers, round_, subject.round_)
    names = [set(categories_of(answer or ())) for answer in answers]
    kept = set(objects)
    for category in boundary:
        gave = np.array([category in name for name in names] + [False])[held.blind]
        kept &= set(held.objects[counted & gave].tolist())
        kept &= set(held.objects[counted & ~gave].tolist())
    return [object_id for object_id in objects if object_id in kept]
