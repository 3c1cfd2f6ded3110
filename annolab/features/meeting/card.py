"""An object's discussion card: all that a meeting needs to rule on it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from annolab.codebook.changes import mentions
from annolab.core.answers import Answer, QuestionType, categories_of, in_words
from annolab.core.kinds import Kind, kind_of
from annolab.core.mentions import SAME_LENGTH, VERBATIM
from annolab.core.text import natural_key
from annolab.features.meeting.precedents import Precedent, precedents
from annolab.features.meeting.subject import Subject, decision, respelt, standing
from annolab.render.result import Result, json_key
from annolab.study.rulings import Decision
from annolab.workspace import mentions_in


@dataclass(frozen=True, slots=True, kw_only=True)
class GivenLabel:
    """One reviewer's answer. A late label has no blind one."""

    reviewer: str = field(metadata=VERBATIM)
    label: Answer | None = field(metadata=VERBATIM)
    revised: Answer | None = field(metadata=VERBATIM)  # differs where it was changed or late
    note: str | None
    model: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Choice:
    """A category that a ruling may name."""

    id: str = field(metadata=VERBATIM)
    definition: str | None
    given: int  # by so many humans, blind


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
    boundary: tuple[str, ...] = field(metadata=VERBATIM)  # the two most given, but not by all
    clauses: Mapping[str, str]  # those that name a category given, or that a ruling here cites
    other_clauses: Mapping[str, str]
    precedents: tuple[Precedent, ...]  # the most like it first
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
    labels = given_labels(subject)
    card = gather_card(subject, _hidden(labels) if hide_names else tuple(labels), hide_names)
    return mentions_in(subject.study).hide(card) if hide_names else card


def gather_card(subject: Subject, labels: tuple[GivenLabel, ...], hide_names: bool) -> Card:
    """Do as `make_card` does, with these labels, and leave the names that texts mention."""
    content = subject.content.shown(subject.question)
    blind = [label.label for label in labels if label.label is not None and not label.model]
    given = Counter(name for answer in blind for name in dict.fromkeys(categories_of(answer)))
    boundary = tuple(name for name, times in given.most_common() if times < len(blind))[:2]
    earlier = precedents(subject, boundary, hide_names)
    rulings = subject.rulings()
    present = standing(rulings)
    cited = {one.ruling.clause for one in earlier} | {ruling.clause for ruling in rulings}
    scheme = subject.scheme
    at_stake = {
        number: text
        for number, text in scheme.clauses.items()
        if number in cited or any(mentions(text, name) for name in given)
    }
    return Card(
        round_name=subject.round_.name,
        question=subject.question,
        type=scheme.type,
        name=subject.name,
        text=content.text,
        group=content.group,
        fields=content.fields,
        labels=labels,
        codebook=subject.round_.codebook.name if subject.round_.codebook else None,
        categories=tuple(
            Choice(id=c.id, definition=c.definition, given=given[c.id]) for c in scheme.categories
        ),
        boundary=boundary,
        clauses=at_stake,
        other_clauses={n: text for n, text in scheme.clauses.items() if n not in at_stake},
        precedents=earlier,
        ruling=decision(present, hide_name=hide_names) if present else None,
        revision=len(rulings),
    )


def given_labels(subject: Subject) -> list[GivenLabel]:
    """List each reviewer's answer, the largest side first."""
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
