"""A study as the analyses see it, whether it comes from files or from a store."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Protocol

import numpy as np

from annolab.core.answers import Answer
from annolab.core.codebook import Codebook
from annolab.core.columns import Column, Floats, Ints, Mask
from annolab.core.errors import InputError
from annolab.core.identity import Shown
from annolab.core.joins import combine
from annolab.core.mentions import VERBATIM
from annolab.core.table import Cause, Content, QuestionInfo, SheetRuling, Unmeasured
from annolab.core.text import fold, suggest

FEW_ROUNDS = 8  # reading so many costs less than finding out which of them matter


@dataclass(frozen=True, slots=True, kw_only=True)
class Round:
    """A pass of labelling."""

    name: str
    questions: Mapping[str, QuestionInfo]  # those with labels in this round
    codebook: Codebook | None = None
    closed_at: datetime | None = None
    former_names: tuple[str, ...] = ()  # by which it is still known
    unmeasured: tuple[Unmeasured, ...] = ()  # its exports' other questions, such as boxes
    checks: tuple[int, ...] = ()  # objects with known answers that were mixed in among its own


@dataclass(frozen=True, slots=True, kw_only=True)
class Reviewer:
    """A human or a model. Models never count in a panel's figures."""

    name: str
    is_model: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class RoundLabels:
    """One question's labels in one round: a row per object and reviewer, in no set order.

    `blind` and `revised` index `answers`, and are `MISSING` where there is none: a late label
    has no blind answer, and one deleted in its tool has no revised one. Answers are spelt as
    ingested; a codebook attached since may know them under an alias. `answers` may hold some
    that no row uses.
    """

    objects: Ints  # the same in every round of the study; small, but with gaps
    reviewers: Ints  # indexes into `Study.reviewers()`
    blind: Ints
    revised: Ints
    answers: list[Answer]


@dataclass(frozen=True, slots=True, kw_only=True)
class TimedLabels:
    """A round's labels, and for each row how its first answer came about."""

    labels: RoundLabels
    days: Ints  # since 1970, in UTC
    undated: Mask  # it has no time, so the day is that on which it was loaded
    durations: Floats  # seconds; NaN where unknown
    requested: Mask  # it came after `next` drew its object to be labelled again


@dataclass(frozen=True, slots=True, kw_only=True)
class Prefilled:
    """The labels that began from a prediction, kept or changed: a row per label and model.

    Where the export does not say which of the study's models it was, there is a row for each.
    """

    objects: Ints
    reviewers: Ints  # indexes into `Study.reviewers()`
    models: Ints  # the same

    @staticmethod
    def of(
        objects: Ints,
        reviewers: Ints,
        names: Column[str],
        people: Sequence[Reviewer],
        find: Callable[[str], int | None],
    ) -> "Prefilled":
        """Gather them from the name of the model, if any, behind each of some labels."""
        every = [index for index, person in enumerate(people) if person.is_model]
        found = [np.empty((3, 0), np.int32)]
        for code, index in enumerate(map(find, names.values)):
            rows = np.flatnonzero(names.codes == code)
            for model in [index] if index in every else every:
                found.append(np.stack([objects[rows], reviewers[rows], np.full(len(rows), model)]))
        table = np.concatenate(found, axis=1)
        table = table[:, np.unique(combine(table), return_index=True)[1]]
        return Prefilled(objects=table[0], reviewers=table[1], models=table[2])


@dataclass(frozen=True, slots=True, kw_only=True)
class ObjectTraits:
    """What some objects can be recognised by, in the order asked."""

    digests: Ints  # `content_digest` of the text
    anonymous: Mask  # neither id nor text, so freshness is unknown


@dataclass(frozen=True, slots=True, kw_only=True)
class Ruling:
    """What a discussion decided on one question of one object."""

    round_name: str
    question: str
    object_id: int
    answer: Answer | None = field(default=None, metadata=VERBATIM)
    cause: Cause | None = field(default=None, metadata=VERBATIM)
    clause: str | None = None
    reason: str | None = None
    by: str | None = None
    at: datetime | None = None
    author: int | None = None  # the reviewer whose own annotation this gold answer is

    @staticmethod
    def of_sheet(found: SheetRuling, object_id: int) -> "Ruling":
        """Return a decision found beside the labels, on the study's object."""
        return Ruling(
            round_name=found.round_name,
            question=found.question,
            object_id=object_id,
            answer=found.answer,
            cause="gold" if found.gold else None,
            by=found.author,
        )


class Study(Protocol):
    """One unchanging view of a team's work. Undone batches are already left out."""

    def rounds(self) -> Sequence[Round]:
        """Return the rounds that hold labels, in order."""

    def reviewers(self) -> Sequence[Reviewer]:
        """Return everyone who ever labelled, under their present names."""

    def codebooks(self) -> Sequence[Codebook]:
        """Return every codebook version, oldest first."""

    def labels(self, round_name: str, question: str) -> RoundLabels:
        """Return the labels, models' too; none if the round lacks the question."""

    def timed(self, round_name: str, question: str) -> TimedLabels:
        """Return the labels of a question that the round asked, with their days and durations."""

    def prefilled(self, round_name: str, question: str) -> Prefilled:
        """Return the labels that began from a model's prediction."""

    def rulings(self, question: str) -> Sequence[Ruling]:
        """Return all rulings on a question, oldest first; an object's last in a round stands."""

    def names(self, objects: Ints) -> list[str]:
        """Return the objects' ids as the user wrote them. Costs in proportion to their number."""

    def find(self, names: Sequence[str]) -> dict[str, list[int]]:
        """Look up objects by name. Ids that restart in each round find several."""

    def holders(self, objects: Ints, texts: Ints) -> Collection[str]:
        """Name the rounds that hold one of the objects, or one of several that share a text.

        `texts` are digests, where 0 is for no text. Rounds that hold none may be named too.
        """

    def traits(self, objects: Ints) -> ObjectTraits:
        """Return the objects' traits, quickly even for millions."""

    def groups(self, objects: Ints) -> Ints:
        """Return a number that is equal for equal groups in all rounds; `MISSING` for none."""

    def contents(self, objects: Ints) -> list[Content]:
        """Return the objects' contents. Costs in proportion to their number."""

    def fields(self, objects: Ints) -> Mapping[str, Column[str]]:
        """Return the objects' fields, and their `group`, without their texts."""

    def worded_fields(self) -> Collection[str]:
        """Name the fields that held words, and not numbers or times, when they were read."""

    def notes(self, round_name: str, question: str, objects: Ints) -> dict[tuple[int, int], str]:
        """Return the reviewers' notes on these objects, by object and reviewer."""


def shown_by(study: Study, objects: Ints) -> Shown:
    """Return what some distinct objects can be recognised by."""
    return Shown(objects, study.traits(objects).digests, study.fields, study.worded_fields())


def rounds_near(
    study: Study, here: Shown, rows: Mask | slice, others: Sequence[Round], *, by_id: bool = True
) -> Sequence[Round]:
    """Keep the other rounds in which some of a round's objects may be found, without reading them.

    Unless `by_id`, an object is looked for only if it may be there under another id.
    """
    if len(others) <= FEW_ROUNDS or (here.lacks_texts and here.field_marks):
        return others
    texts = here.texts[rows][here.texts[rows] != 0]
    if len(texts) and study.worded_fields():  # a field may stand for a text that is missing
        texts = np.append(texts, 0)
    names = study.holders(here.objects[rows] if by_id else here.objects[:0], texts)
    return [round_ for round_ in others if round_.name in names]


def find_all(study: Study, names: Sequence[str]) -> tuple[int, ...]:
    """Return the objects that have any of these names."""
    return tuple(one for found in study.find(names).values() for one in found)


def rounds_by_name(rounds: Sequence[Round]) -> dict[str, Round]:
    """Index rounds by their folded names, former ones too."""
    former = {fold(name): round_ for round_ in rounds for name in round_.former_names}
    return former | {fold(round_.name): round_ for round_ in rounds}


def find_round(rounds: Sequence[Round], name: str | None) -> Round:
    """Return the round of that name, or the latest if there is no name."""
    if not rounds:
        raise InputError("There are no labels yet.", "Load some: annolab ingest FILE --round NAME")
    if name is None:
        return rounds[-1]
    name = str(name)  # Python callers number their rounds
    if found := rounds_by_name(rounds).get(fold(name)):
        return found
    raise InputError(f'There is no round "{name}".', suggest(name, (r.name for r in rounds)))
