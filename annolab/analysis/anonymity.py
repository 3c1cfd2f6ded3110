"""A study in which nobody is named."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from annolab.analysis.label_choice import find_reviewers
from annolab.analysis.snapshot import Snapshot
from annolab.model.columns import Ints
from annolab.model.mentions import Mentions
from annolab.model.result import plain
from annolab.model.study import Reviewer, RoundLabels, Ruling, Study
from annolab.model.table import Content
from annolab.model.text import fold
from annolab.options.analysis import AnalysisOptions

_TITLES = ("Reviewer", "Person", "Member", "Anonymous")


class AnonymousStudy(Snapshot):
    """A `Study` with the same figures, whose reviewers are numbered at random.

    Names are also taken out of free text. Those in the names of objects, rounds, questions and
    categories must stay, since results depend on them: `remaining` finds them in a finished page.
    """

    def __init__(self, study: Study, other_names: Iterable[str] = ()) -> None:
        """`other_names` are those that the study does not list: former ones, and who ruled."""
        super().__init__(study)
        people = study.reviewers()
        self.mentions = Mentions([*(person.name for person in people), *other_names])
        taken = " ".join(fold(person.name) for person in people)
        title = next((title for title in _TITLES if fold(title) not in taken), "No.")
        # Any fixed order would let whoever knows the team's names work out who is who.
        numbers = random.SystemRandom().sample(range(1, len(people) + 1), len(people))
        self._people = [
            replace(person, name=f"{title} {number}")
            for person, number in zip(people, numbers, strict=True)
        ]
        self._answers: set[str] = set()

    def options(self, options: AnalysisOptions) -> AnalysisOptions:
        """Translate the options that name reviewers."""
        return replace(
            options,
            reviewers=self.aliases(options.reviewers),
            without=self.aliases(options.without, models=True),
        )

    def aliases(self, names: Sequence[str], *, models: bool = False) -> tuple[str, ...]:
        """Return what these reviewers are called here."""
        found = find_reviewers(self._study, names, models=models)
        return tuple(self._people[index].name for index in found)

    def remaining(self, *others: Any) -> Mentions:
        """Return the names that the study's own terms, or these other results, still hold."""
        questions = [
            [one.name, *one.questions, [info.categories for info in one.questions.values()]]
            for one in self.rounds()
        ]
        clauses = [list(q.clauses) for book in self.codebooks() for q in book.questions]
        held = plain([questions, clauses, self.codebooks(), others])
        return self.mentions.among([*self._answers, *_texts(held)])

    def reviewers(self) -> Sequence[Reviewer]:
        return self._people

    def labels(self, round_name: str, question: str) -> RoundLabels:
        labels = super().labels(round_name, question)
        self._answers.update(_texts(plain(labels.answers)))
        return labels

    def rulings(self, question: str) -> Sequence[Ruling]:
        hide, rulings = self.mentions.hide, super().rulings(question)
        self._answers.update(_texts(plain([ruling.answer for ruling in rulings])))
        return [
            replace(
                r, by=None, reason=r.reason and hide(r.reason), clause=r.clause and hide(r.clause)
            )
            for r in rulings
        ]

    def contents(self, objects: Ints) -> list[Content]:
        texts = (content.text for content in self._study.contents(objects))
        return [Content(text=text and self.mentions.blot(text)) for text in texts]

    def notes(self, round_name: str, question: str, objects: Ints) -> dict[tuple[int, int], str]:
        notes = self._study.notes(round_name, question, objects)
        return {key: self.mentions.hide(note) for key, note in notes.items()}


def _texts(value: Any) -> Iterator[str]:
    """Walk JSON for its strings, keys aside."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _texts(member)
