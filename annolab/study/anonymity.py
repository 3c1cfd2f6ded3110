"""A study in which nobody is named."""

import random
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from annolab.core.codebook import Codebook
from annolab.core.columns import Column, Ints
from annolab.core.mentions import Mentions
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.study import (
    Prefilled,
    Reviewer,
    Round,
    RoundLabels,
    Ruling,
    Study,
    TimedLabels,
)
from annolab.core.table import Content
from annolab.core.text import fold
from annolab.study.labels import find_reviewers
from annolab.study.onboarding import default_round
from annolab.study.snapshot import Snapshot

_TITLES = ("Reviewer", "Person", "Member", "Anonymous")


class AnonymousStudy(Snapshot):
    """A `Study` with the same figures, whose reviewers are numbered at random.

    All that it gives has been through `Mentions.hide`, so no result made from it can hold a name,
    and annolab's own sentences need no searching. Categories stay as they are.
    """

    def __init__(self, study: Study, other_names: Iterable[str] = ()) -> None:
        """`other_names` are those that the study does not list: former ones, and who ruled."""
        super().__init__(study)
        people = study.reviewers()
        self._mentions = Mentions.of([*(person.name for person in people), *other_names])
        taken = " ".join(fold(person.name) for person in people)
        title = next((title for title in _TITLES if fold(title) not in taken), "No.")
        # Any fixed order would let whoever knows the team's names work out who is who.
        numbers = random.SystemRandom().sample(range(1, len(people) + 1), len(people))
        self._people = [
            replace(person, name=f"{title} {number}")
            for person, number in zip(people, numbers, strict=True)
        ]
        self._real: dict[str, str] = {}  # the names of rounds, questions and examples
        for round_ in study.rounds():
            self._rename([round_.name, *round_.questions])
        for question in (question for book in study.codebooks() for question in book.questions):
            self._rename([question.name, *(e for c in question.categories for e in c.examples)])

    def _rename(self, names: Iterable[str]) -> None:
        self._real.update((self._mentions.hide_id(name), name) for name in names)

    def round_name(self, name: str | None) -> str:
        """Return what a round, by default the latest, is called here."""
        return self._mentions.hide(default_round(self._study, name).name)

    def options(self, options: AnalysisOptions) -> AnalysisOptions:
        """Translate the options that name reviewers and questions."""
        known = {fold(real): shown for shown, real in self._real.items()}
        return replace(
            options,
            question=options.question and known.get(fold(options.question), options.question),
            type=tuple((known.get(fold(name), name), kind) for name, kind in options.type),
            reviewers=self.aliases(options.reviewers),
            without=self.aliases(options.without, models=True),
        )

    def aliases(self, names: Sequence[str], *, models: bool = False) -> tuple[str, ...]:
        """Return what these reviewers are called here."""
        found = find_reviewers(self._study, names, models=models)
        return tuple(self._people[index].name for index in found)

    def rounds(self) -> Sequence[Round]:
        return self._rounds

    @cached_property
    def _rounds(self) -> Sequence[Round]:
        return self._mentions.hide(list(super().rounds()))

    def reviewers(self) -> Sequence[Reviewer]:
        return self._people

    def codebooks(self) -> Sequence[Codebook]:
        return self._codebooks

    @cached_property
    def _codebooks(self) -> Sequence[Codebook]:
        return self._mentions.hide(list(super().codebooks()))

    def labels(self, round_name: str, question: str) -> RoundLabels:
        return super().labels(*self._as_stored(round_name, question))

    def timed(self, round_name: str, question: str) -> TimedLabels:
        return super().timed(*self._as_stored(round_name, question))

    def prefilled(self, round_name: str, question: str) -> Prefilled:
        return super().prefilled(*self._as_stored(round_name, question))

    def rulings(self, question: str) -> Sequence[Ruling]:
        rulings = super().rulings(*self._as_stored(question))
        return self._mentions.hide([replace(ruling, by=None) for ruling in rulings])

    def names(self, objects: Ints) -> list[str]:
        return self._mentions.hide(super().names(objects))

    def find(self, names: Sequence[str]) -> dict[str, list[int]]:
        return self._mentions.hide(super().find(self._as_stored(*names)))

    def holders(self, objects: Ints, texts: Ints) -> Collection[str]:
        found = super().holders(objects, texts)
        both = zip(super().rounds(), self.rounds(), strict=True)
        return {shown.name for stored, shown in both if stored.name in found}

    def contents(self, objects: Ints) -> list[Content]:
        return self._mentions.hide(super().contents(objects))

    def fields(self, objects: Ints) -> Mapping[str, Column[str]]:
        hide = self._mentions.hide_id
        return {hide(name): column.map(hide) for name, column in super().fields(objects).items()}

    def worded_fields(self) -> Collection[str]:
        return list(map(self._mentions.hide_id, super().worded_fields()))

    def notes(self, round_name: str, question: str, objects: Ints) -> dict[tuple[int, int], str]:
        round_name, question = self._as_stored(round_name, question)
        return self._mentions.hide(super().notes(round_name, question, objects))

    def _as_stored(self, *names: str) -> list[str]:
        return [self._real.get(name, name) for name in names]
