"""One object with all its questions, for a meeting."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from annolab.core.answers import as_compared, in_words
from annolab.core.mentions import VERBATIM
from annolab.core.study import Round
from annolab.core.table import Content
from annolab.core.text import natural_key
from annolab.features.meeting.card import Card, GivenLabel, gather_card, given_labels
from annolab.features.meeting.placeholders import with_placeholders
from annolab.features.meeting.precedents import may_be_ruled
from annolab.features.meeting.subject import Subject, subjects_of
from annolab.store.rulings import read_ruling_columns
from annolab.store.study import StoredStudy
from annolab.study.skip_logic import ruled_out
from annolab.workspace import mentions_in

TYPED = ("reason", "clause")  # the parts of a ruling that the form opens with as text


@dataclass(frozen=True, slots=True, kw_only=True)
class Asked:
    """One question of the object."""

    id: int  # the store's, for this question in this round
    question: str
    labels: tuple[GivenLabel, ...]
    card: Card | None  # only if there is something to rule on
    standing: int  # the id of the ruling that stands, or 0
    settled: bool
    # For it to apply, each of these questions must have one of the categories beside its id.
    only_if: tuple[tuple[int, tuple[str, ...]], ...] = field(metadata=VERBATIM)


@dataclass(frozen=True, slots=True, kw_only=True)
class ObjectCard:
    """An object's content, and each question's labels."""

    id: int
    name: str
    content: Content
    reviewers: tuple[str, ...] = field(metadata=VERBATIM)  # humans first
    questions: tuple[Asked, ...]


def standing_ids(subjects: Sequence[Subject]) -> list[int]:
    """Give each question of one object the id of its last ruling that is not gold, or 0."""
    connection, asking = subjects[0].study.connection, [subject.rq for subject in subjects]
    found = read_ruling_columns(connection, asking, subjects[0].ids, gold=False)
    last = dict(zip(found.rq_ids.tolist(), found.ids.tolist(), strict=True))
    return [last.get(rq.id, 0) for rq in asking]


def is_settled(subject: Subject, standing: int) -> bool:
    """Say whether it has a ruling, or a ruling on another question says that it does not apply."""
    if standing:
        return True
    # `ruled_out` reads the whole round, and most objects that come up have no ruling at all.
    parents = subject.history.ancestors(subject.round_).values()
    return any(may_be_ruled(subject, parent) for parent in parents) and bool(
        ruled_out(subject.history, subject.round_, subject.ids)[0]
    )


def object_card(study: StoredStudy, round_: Round, object_id: int, hide: bool) -> ObjectCard:
    """Gather a card for each question that is split or ruled on, or for all if none is.

    `hide` numbers the reviewers, and leaves the names that texts mention to the caller.
    """
    subjects = subjects_of(study, round_, object_id)
    labels = [given_labels(subject) for subject in subjects]
    standing = standing_ids(subjects)
    disputed = [
        bool(ruling) or _is_split(own) for ruling, own in zip(standing, labels, strict=True)
    ]
    names = _shown_names(labels, hide)
    questions = []
    for subject, given, ruling, split in zip(subjects, labels, standing, disputed, strict=True):
        named = tuple(replace(one, reviewer=names[one.reviewer]) for one in given)
        discussed = split or not any(disputed)
        questions.append(
            Asked(
                id=subject.rq.id,
                question=subject.question,
                labels=named,
                card=_card(subject, named, hide) if discussed else None,
                standing=ruling,
                settled=is_settled(subject, ruling),
                only_if=_conditions(subject, subjects),
            )
        )
    return ObjectCard(
        id=object_id,
        name=subjects[0].name,
        content=subjects[0].content.shown(),
        reviewers=tuple(names.values()),
        questions=tuple(questions),
    )


def _card(subject: Subject, labels: tuple[GivenLabel, ...], hide: bool) -> Card:
    card = gather_card(subject, labels, hide)
    if not (hide and card.ruling):
        return card
    mentions = mentions_in(subject.study)
    texts: dict[str, Any] = {
        part: with_placeholders(text, mentions)
        for part in TYPED
        if (text := getattr(card.ruling, part))
    }
    return replace(card, ruling=replace(card.ruling, **texts))


def _conditions(
    subject: Subject, subjects: Sequence[Subject]
) -> tuple[tuple[int, tuple[str, ...]], ...]:
    """List its own conditions and its ancestors', where they are on one of the `subjects`."""
    book = subject.round_.codebook
    ids = {one.scheme.name: one.rq.id for one in subjects}
    return tuple(
        (ids[condition.question], condition.categories)
        for question in (subject.scheme, *(book.ancestors(subject.scheme) if book else ()))
        for condition in question.only_if
        if condition.question in ids
    )


def _is_split(labels: list[GivenLabel]) -> bool:
    return len({as_compared(x.label) for x in labels if x.label is not None and not x.model}) > 1


def _shown_names(labels: list[list[GivenLabel]], hide: bool) -> dict[str, str]:
    """Order the reviewers. Hidden ones go by their answers, so that none can be followed."""
    said: dict[str, list[tuple[int, str, str, str]]] = {}
    for at, given in enumerate(labels):
        for one in given:
            own = at, in_words(one.label), in_words(one.revised), one.note or ""
            said.setdefault(one.reviewer, []).append(own)
    models = {one.reviewer for given in labels for one in given if one.model}
    humans = sorted(said.keys() - models, key=said.__getitem__ if hide else natural_key)
    names = {name: f"reviewer {n}" if hide else name for n, name in enumerate(humans, 1)}
    return names | {name: f"{name} (model)" for name in sorted(models, key=natural_key)}
