"""The stored labels that one ingest compares with, each round's read at most once."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from annolab.model.answers import Answer, categories_of, renamed
from annolab.model.codebook import match_categories
from annolab.model.columns import MISSING, Column, Ints
from annolab.model.history import History
from annolab.model.joins import distinct, find_rows, pick
from annolab.model.stamps import Stamps
from annolab.model.table import Labels
from annolab.store.labels import read_sparse, read_times
from annolab.store.rounds import RoundQuestion
from annolab.store.study import StoredStudy


class Stored:
    """One question of one round, with its answers coded as the incoming labels' are."""

    def __init__(self, study: StoredStudy, rq: RoundQuestion, incoming: list[Answer]) -> None:
        self._study, self.rq = study, rq
        history = study.history(rq.round_name, rq.question)
        names = self._respelling(history, incoming)
        answers = history.answers.map(lambda answer: renamed(answer, names))
        both = Column.concat([Column(np.empty(0, np.int32), incoming), answers])
        self.history: History = replace(history, answers=both)

    def _respelling(self, history: History, incoming: list[Answer]) -> dict[str, str]:
        """A codebook attached since may know the stored labels under other names."""
        stored = {name for answer in history.answers.values for name in categories_of(answer)}
        arriving = {name: name for answer in incoming for name in categories_of(answer)}
        names = {
            old: new
            for old, new in match_categories(stored - set(arriving), arriving).items()
            if new not in stored
        }
        round_ = next((r for r in self._study.rounds() if r.name == self.rq.round_name), None)
        entry = round_.codebook.question(self.rq.question) if round_ and round_.codebook else None
        return names | (entry.resolve(stored) if entry else {})

    @cached_property
    def stamps(self) -> Stamps:
        connection, history = self._study.connection, self.history
        ids = read_sparse(connection, self.rq, history, "annotation_id")
        return Stamps.of(*read_times(connection, self.rq, history), ids)

    def find(self, labels: Labels) -> Ints:
        """Find each label's object and reviewer among `history.standing`, or `MISSING`."""
        history, rows = self.history, self.history.standing.first
        keys = [history.objects[rows], history.reviewers[rows]]
        return find_rows([labels.objects, labels.reviewers.codes], keys)

    def answers(self, rows: Ints) -> Ints:
        """Return the answer codes of some rows of the history; `MISSING` rows have none."""
        return pick(self.history.answers.codes, rows, MISSING)


class Ledger:
    """The store as it was before this batch's labels."""

    def __init__(self, study: StoredStudy, incoming: list[Answer]) -> None:
        self.study = study
        self._incoming = incoming
        self._stored: dict[int, Stored] = {}

    def stored(self, rq: RoundQuestion) -> Stored:
        """Return what one question of one round holds."""
        if rq.id not in self._stored:
            self._stored[rq.id] = Stored(self.study, rq, self._incoming)
        return self._stored[rq.id]

    def of_round(self, name: str) -> list[Stored]:
        """Return what each question of a round holds."""
        return [self.stored(rq) for rq in self.study.catalogue.of_round(name)]

    def asking(self, question: str) -> list[RoundQuestion]:
        """List the rounds that hold labels on a question."""
        return [rq for rq in self.study.catalogue.of_question(question) if rq.parts]

    def refresh(self) -> None:
        """Take in what this batch has stored so far."""
        self.study.catalogue.reload()
        self._stored.clear()

    def objects(self, round_name: str | None = None) -> Ints:
        """Return the objects that hold a label in one round, or in any."""
        rounds = [round_name] if round_name else [one.name for one in self.study.rounds()]
        held = [stored.history.objects for name in rounds for stored in self.of_round(name)]
        return distinct(np.concatenate([np.empty(0, np.int32), *held]))
