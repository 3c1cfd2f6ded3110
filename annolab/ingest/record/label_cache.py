"""The stored labels that one ingest compares with, each round's read at most once."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from annolab.core.answers import Answer, categories_of, renamed
from annolab.core.codebook import match_categories
from annolab.core.columns import MISSING, Column, Ints, Mask
from annolab.core.history import History
from annolab.core.joins import distinct, find_rows, pick
from annolab.core.kinds import kind_of
from annolab.core.stamps import Stamps
from annolab.core.table import Labels
from annolab.core.text import quoted
from annolab.store.annotations import read_tasks
from annolab.store.labels import read_history, read_sparse, read_times
from annolab.store.objects import find_objects
from annolab.store.rounds import RoundQuestion
from annolab.store.study import StoredStudy


class LabelCache:
    """Reads and keeps the labels that were stored before this batch."""

    def __init__(self, study: StoredStudy) -> None:
        self.study = study
        self.incoming: Sequence[Answer] = ()
        self._histories: dict[int, History] = {}
        self._stamps: dict[int, Stamps] = {}
        self._stored: dict[int, StoredQuestion] = {}
        self._found: tuple[list[str], tuple[Ints, Ints, Ints]] | None = None

    def expect(self, answers: Sequence[Answer]) -> None:
        """From now on, code the stored answers as a batch with these does."""
        self.incoming = answers
        self._stored.clear()

    def find_objects(self, names: list[str]) -> tuple[Ints, Ints, Ints]:
        """Return, for every stored object with one of these names: its place, scope and id."""
        if self._found is None or self._found[0] != names:
            self._found = names, find_objects(self.study.connection, names)
        return self._found[1]

    def history(self, rq: RoundQuestion) -> History:
        """Return the labels of one question of one round, under their stored category names."""
        if rq.id not in self._histories:
            self._histories[rq.id] = self.study.history(rq.round_name, rq.question)
        return self._histories[rq.id]

    def stamps(self, rq: RoundQuestion) -> Stamps:
        """Return the times and annotation ids of the rows of `history`."""
        if rq.id not in self._stamps:
            connection, history = self.study.connection, self.history(rq)
            ids = read_sparse(connection, rq, history, "annotation_id")
            self._stamps[rq.id] = Stamps.of(*read_times(connection, rq, history), ids)
        return self._stamps[rq.id]

    def tasks(self, round_name: str, objects: Ints, reviewers: Ints) -> Ints:
        """Return the digest of the task of each of a round's annotations, or 0."""
        study = self.study
        round_id = study.catalogue.round_id(round_name)
        return read_tasks(study.connection, round_id, study.roster, objects, reviewers)

    def stored(self, rq: RoundQuestion) -> "StoredQuestion":
        """Return `history` with its answers coded as the incoming labels' are."""
        if rq.id not in self._stored:
            self._stored[rq.id] = StoredQuestion(self, rq, self.history(rq))
        return self._stored[rq.id]

    def with_undone(self, rq: RoundQuestion) -> "StoredQuestion":
        """Return what `stored` would if no batch had been undone."""
        study, rq = self.study, rq.with_undone()
        return StoredQuestion(self, rq, read_history(study.connection, rq, study.roster))

    def by_humans(self, labels: Labels) -> Mask:
        """Mark the labels of human reviewers."""
        return self.study.roster.humans[labels.reviewers.codes]

    def first_of(self, labels: Labels, row: int) -> str:
        """Name the reviewer and object of the first label that an error is about."""
        name = quoted(self.study.names(labels.objects[row : row + 1]))
        return f"The first is {labels.reviewers.at(row)}'s on {name}."

    def asking(self, question: str) -> list[RoundQuestion]:
        """List the rounds that hold labels on a question."""
        return [rq for rq in self.study.catalogue.of_question(question) if rq.parts]

    def refresh(self) -> None:
        """Take in what this batch has stored so far."""
        self.study.catalogue.reload()
        for read in (self._histories, self._stamps, self._stored):
            read.clear()

    def objects(self, round_name: str | None = None) -> Ints:
        """Return the objects that hold a label in one round, or in any."""
        rounds = [round_name] if round_name else [round_.name for round_ in self.study.rounds()]
        asked = (rq for name in rounds for rq in self.study.catalogue.of_round(name))
        held = [self.history(rq).objects for rq in asked]
        return distinct(np.concatenate([np.empty(0, np.int32), *held]))

    def images(self) -> list[str]:
        """Name the objects that hold regions."""
        asked = self.study.catalogue.questions.items()
        drawn = (name for name, info in asked if kind_of(info.type).checks_setting)
        held = [self.history(rq).objects for name in drawn for rq in self.asking(name)]
        return self.study.names(distinct(np.concatenate([np.empty(0, np.int32), *held])))


class StoredQuestion:
    """One question of one round, with its answers coded as the incoming labels' are."""

    def __init__(self, cache: LabelCache, rq: RoundQuestion, history: History) -> None:
        self._cache, self.rq = cache, rq
        names = self._respelling(history) if len(history) else {}
        answers = history.answers.map(lambda answer: renamed(answer, names))
        both = Column.concat([Column(np.empty(0, np.int32), list(cache.incoming)), answers])
        self.history: History = replace(history, answers=both)

    def _respelling(self, history: History) -> dict[str, str]:
        """Map stored categories to the names that the batch, or a codebook attached since, uses."""
        stored = {name for answer in history.answers.values for name in categories_of(answer)}
        arriving = {n: n for answer in self._cache.incoming for n in categories_of(answer)}
        names = {
            old: new
            for old, new in match_categories(stored - set(arriving), arriving).items()
            if new not in stored
        }
        round_ = self._cache.study.catalogue.by_name.get(self.rq.round_name)
        entry = round_.codebook.question(self.rq.question) if round_ and round_.codebook else None
        return names | (entry.resolve(stored) if entry else {})

    @property
    def stamps(self) -> Stamps:
        return self._cache.stamps(self.rq)

    def find(self, labels: Labels) -> Ints:
        """Find each label's object and reviewer among `history.standing`, or `MISSING`."""
        history, rows = self.history, self.history.standing.first
        keys = [history.objects[rows], history.reviewers[rows]]
        return find_rows([labels.objects, labels.reviewers.codes], keys)

    def answers(self, rows: Ints) -> Ints:
        """Return the answer codes of some rows of the history; `MISSING` rows have none."""
        return pick(self.history.answers.codes, rows, MISSING)
