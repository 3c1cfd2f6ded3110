"""A study held in memory, for analysing files and frames without a store."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from annolab.core import clock
from annolab.core.codebook import Codebook
from annolab.core.columns import Column, Ints
from annolab.core.identity import digests_of, worded_fields
from annolab.core.joins import selected
from annolab.core.setup import Setup
from annolab.core.study import (
    ObjectTraits,
    Prefilled,
    Reviewer,
    Round,
    RoundLabels,
    Ruling,
    TimedLabels,
    find_all,
)
from annolab.core.table import Content, Labels, LabelTable, Unmeasured, summed


class MemoryStudy:
    """A `Study` of one label table. Every label in it is blind."""

    def __init__(
        self, table: LabelTable, codebook: Codebook | None = None, setup: Setup | None = None
    ) -> None:
        self._table = table
        self._codebook = codebook
        rounds = setup.rounds if setup else {}
        self._checks = {name: find_all(self, own.checks) for name, own in rounds.items()}

    @cached_property
    def _parts(self) -> dict[tuple[str, str], Labels]:
        parts = {
            key: labels.take(selected(labels.answered()))
            for key, labels in self._table.labels.parts()
        }
        return {key: labels for key, labels in parts.items() if len(labels)}

    @cached_property
    def _unmeasured(self) -> dict[str, tuple[Unmeasured, ...]]:
        labels, totals = self._table.labels, dict(self._table.unmeasured_totals)
        if labels.unmeasured is not None:
            rows = labels.with_unmeasured()
            for code, name in enumerate(labels.rounds.values):
                held = labels.unmeasured.take(rows[labels.rounds.codes[rows] == code])
                if len(held):
                    totals[name] = summed(zip(held.values, held.counts().tolist(), strict=True))
        return totals

    def rounds(self) -> Sequence[Round]:
        return [
            Round(
                name=name,
                questions={q: self._table.questions[q] for r, q in self._parts if r == name},
                codebook=self._codebook,
                unmeasured=self._unmeasured.get(name, ()),
                checks=self._checks.get(name, ()),
            )
            for name in dict.fromkeys(name for name, _ in self._parts)
        ]

    def reviewers(self) -> Sequence[Reviewer]:
        names = self._table.labels.reviewers.values
        return [Reviewer(name=name, is_model=name in self._table.models) for name in names]

    def codebooks(self) -> Sequence[Codebook]:
        return [self._codebook] if self._codebook else []

    def labels(self, round_name: str, question: str) -> RoundLabels:
        labels = self._part(round_name, question)
        return RoundLabels(
            objects=labels.objects,
            reviewers=labels.reviewers.codes,
            blind=labels.answers.codes,
            revised=labels.answers.codes,
            answers=labels.answers.values,
        )

    def timed(self, round_name: str, question: str) -> TimedLabels:
        labels = self._part(round_name, question)
        made, changed = (clock.from_seconds(t, len(labels)) for t in (labels.created, labels.times))
        made = np.where(made > 0, made, changed)
        durations = np.full(len(labels), np.nan) if labels.durations is None else labels.durations
        return TimedLabels(
            labels=self.labels(round_name, question),
            days=np.where(made > 0, made, clock.now()) // clock.DAY,
            undated=made <= 0,
            durations=durations,
            requested=np.zeros(len(labels), bool),
        )

    def prefilled(self, round_name: str, question: str) -> Prefilled:
        labels, people = self._part(round_name, question), self.reviewers()
        names = labels.prefills or Column.constant(None, len(labels))
        places = {person.name: index for index, person in enumerate(people)}
        return Prefilled.of(labels.objects, labels.reviewers.codes, names, people, places.get)

    def rulings(self, question: str) -> Sequence[Ruling]:
        people = {name: index for index, name in enumerate(self._table.labels.reviewers.values)}
        return [
            replace(
                Ruling.of_sheet(ruling, ruling.object_row), author=people.get(ruling.author or "")
            )
            for ruling in self._table.rulings
            if ruling.question == question
        ]

    def names(self, objects: Ints) -> list[str]:
        return list(map(self._table.objects.names.__getitem__, objects.tolist()))

    def find(self, names: Sequence[str]) -> dict[str, list[int]]:
        wanted = set(names)
        found: dict[str, list[int]] = {}
        for row, name in enumerate(self._table.objects.names if wanted else ()):
            if name in wanted:
                found.setdefault(name, []).append(row)
        return found

    @cached_property
    def _digests(self) -> Ints:
        return digests_of(self._table.objects.texts)

    def holders(self, objects: Ints, texts: Ints) -> Collection[str]:
        return {round_.name for round_ in self.rounds()}

    def traits(self, objects: Ints) -> ObjectTraits:
        return ObjectTraits(
            digests=self._digests[objects],
            anonymous=self._table.objects.anonymous[objects],
        )

    def groups(self, objects: Ints) -> Ints:
        return self._table.objects.groups.codes[objects]

    def contents(self, objects: Ints) -> list[Content]:
        return self._table.objects.contents(objects)

    def fields(self, objects: Ints) -> Mapping[str, Column[str]]:
        columns = {**self._table.objects.fields, "group": self._table.objects.groups}
        return {name: column.take(objects) for name, column in columns.items()}

    @cached_property
    def _worded(self) -> Collection[str]:
        return worded_fields(self._table.objects.fields)

    def worded_fields(self) -> Collection[str]:
        return self._worded

    def notes(self, round_name: str, question: str, objects: Ints) -> dict[tuple[int, int], str]:
        labels = self._part(round_name, question)
        if labels.notes is None:
            return {}
        rows = np.flatnonzero(np.isin(labels.objects, objects))
        return {
            (int(labels.objects[row]), int(labels.reviewers.codes[row])): note
            for row in rows.tolist()
            if (note := labels.notes.at(row))
        }

    def _part(self, round_name: str, question: str) -> Labels:
        return self._parts.get((round_name, question)) or self._table.labels.take(slice(0))
