"""A study that remembers what it has read, so that several analyses cost one reading."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache

from annolab.core.codebook import Codebook
from annolab.core.columns import Column, Ints
from annolab.core.study import (
    ObjectTraits,
    Prefilled,
    Reviewer,
    Round,
    RoundLabels,
    Ruling,
    Study,
    TimedLabels,
)
from annolab.core.table import Content


class Snapshot:
    """A `Study` that reads each round's labels, traits and rulings once."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._labels = cache(study.labels)
        self._rulings = cache(study.rulings)
        self._timed: dict[tuple[str, str], TimedLabels] = {}
        self._traits: dict[bytes, ObjectTraits] = {}

    def rounds(self) -> Sequence[Round]:
        return self._study.rounds()

    def reviewers(self) -> Sequence[Reviewer]:
        return self._study.reviewers()

    def codebooks(self) -> Sequence[Codebook]:
        return self._study.codebooks()

    def labels(self, round_name: str, question: str) -> RoundLabels:
        timed = self._timed.get((round_name, question))
        return timed.labels if timed else self._labels(round_name, question)

    def timed(self, round_name: str, question: str) -> TimedLabels:
        if (round_name, question) not in self._timed:
            self._timed[round_name, question] = self._study.timed(round_name, question)
        return self._timed[round_name, question]

    def prefilled(self, round_name: str, question: str) -> Prefilled:
        return self._study.prefilled(round_name, question)

    def rulings(self, question: str) -> Sequence[Ruling]:
        return self._rulings(question)

    def names(self, objects: Ints) -> list[str]:
        return self._study.names(objects)

    def find(self, names: Sequence[str]) -> dict[str, list[int]]:
        return self._study.find(names)

    def holders(self, objects: Ints, texts: Ints) -> Collection[str]:
        return self._study.holders(objects, texts)

    def traits(self, objects: Ints) -> ObjectTraits:
        key = objects.astype("int64").tobytes()
        if key not in self._traits:
            self._traits[key] = self._study.traits(objects)
        return self._traits[key]

    def groups(self, objects: Ints) -> Ints:
        return self._study.groups(objects)

    def contents(self, objects: Ints) -> list[Content]:
        return self._study.contents(objects)

    def notes(self, round_name: str, question: str, objects: Ints) -> dict[tuple[int, int], str]:
        return self._study.notes(round_name, question, objects)

    def fields(self, objects: Ints) -> Mapping[str, Column[str]]:
        return self._study.fields(objects)

    def worded_fields(self) -> Collection[str]:
        return self._study.worded_fields()
