"""Reviewers under their present names, after renames, merges and aliases."""

from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np
from sqlalchemy import Connection, select

from annolab.core import clock
from annolab.core.columns import MISSING, Column, Ints, Mask, recode
from annolab.core.study import Reviewer
from annolab.core.text import fold, tidy
from annolab.store import schema
from annolab.store.batches import live
from annolab.store.bulk import insert_numbered, insert_one
from annolab.store.withdrawals import withdraw, withdrawn


class Roster:
    """The reviewers. `people` lists each person once; one may have several rows in the store."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._load()

    def _load(self) -> None:
        run = self._connection.execute
        stored = run(select(schema.reviewers).order_by(schema.reviewers.c.id)).all()
        by_key: dict[str, tuple[str, list[int]]] = {}
        for row in stored:
            by_key.setdefault(fold(row.name), (row.name, []))[1].append(row.id)
        self._former: dict[str, str] = {}
        self._original: dict[str, int] = {}  # the stored reviewer that each former name stood for
        aliases = select(schema.aliases).where(live(schema.aliases.c.batch_id))
        rows = run(aliases.order_by(schema.aliases.c.id)).all()
        ids = np.array([row.id for row in rows], np.int32)
        self._aliases = list(compress(rows, ~withdrawn(self._connection, schema.aliases, ids)))
        for alias in self._aliases:
            old, new = fold(alias.old_name), alias.new_name
            if old in by_key:
                moved = by_key.pop(old)[1]
                name, own = by_key.get(fold(new), (new, []))
                by_key[fold(new)], self._original[old] = (name, own + moved), moved[0]
            self._former = {k: new if fold(v) == old else v for k, v in self._former.items()}
            self._former[old] = new
        models = select(schema.models.c.reviewer_id).where(live(schema.models.c.batch_id))
        model_ids = set(run(models).scalars())
        groups = sorted(by_key.values(), key=lambda group: min(group[1]))
        self.people = [Reviewer(name=n, is_model=not model_ids.isdisjoint(i)) for n, i in groups]
        self.humans: Mask = np.array([not person.is_model for person in self.people], bool)
        self.ids: Ints = np.array([own[0] for _, own in groups], np.int32)
        self.person_of_id: Ints = np.zeros(len(stored) + 1, np.int32)
        for person, (_, own) in enumerate(groups):
            self.person_of_id[own] = person
        self._places = {fold(name): person for person, (name, _) in enumerate(groups)}

    def find(self, name: str) -> int | None:
        """Return a person's place in `people`, from a present or a former name."""
        key = fold(name)
        return self._places.get(key if key in self._places else fold(self._former.get(key, key)))

    def present_name(self, name: str) -> str | None:
        """Return what someone is called now, or None for a stranger."""
        person = self.find(name)
        return self._former.get(fold(name)) if person is None else self.people[person].name

    def former_names(self) -> list[str]:
        """List the names that were renamed or merged away, folded."""
        return list(self._former)

    def original_ids(self, people: Ints, signatures: Column[str] | None) -> Ints:
        """Give labels the stored reviewers whose names they came with, for an unmerge."""
        ids = self.ids[people]
        if signatures is None:
            return ids
        keys = (fold(tidy(name)) for name in signatures.values)
        former = [MISSING if k in self._places else self._original.get(k, MISSING) for k in keys]
        own = recode(signatures.codes, former)
        return np.where((own != MISSING) & (self.person_of_id[own] == people), own, ids)

    def enrol(self, names: Sequence[str]) -> Ints:
        """Add those who are new, and return each name's place in `people`."""
        new = list({fold(name): name for name in names if self.find(name) is None}.values())
        if new:
            insert_numbered(self._connection, schema.reviewers, {"name": new})
            self._load()
        return np.array([self.find(name) for name in names], np.int32)

    def add_aliases(self, aliases: Iterable[tuple[str, str]], batch_id: int | None = None) -> None:
        """Call each first name by the second from now on, in stored labels too."""
        for old, new in aliases:
            values = {"old_name": old, "new_name": new, "batch_id": batch_id}
            insert_one(self._connection, schema.aliases, created_at=clock.now(), **values)
            self._load()

    def withdraw_aliases(self, old: str) -> str | None:
        """Withdraw a former name's aliases, and return the name as stored; `None` if unknown."""
        found = [alias for alias in self._aliases if fold(alias.old_name) == fold(old)]
        if not found or fold(old) in self._places:
            return None
        withdraw(self._connection, schema.aliases, np.array([alias.id for alias in found]))
        self._load()
        return str(found[-1].old_name)

    def mark_models(self, people: Ints, batch_id: int) -> None:
        """Record that these reviewers are models, for as long as the batch stands."""
        for reviewer_id in self.ids[people].tolist():
            insert_one(self._connection, schema.models, reviewer_id=reviewer_id, batch_id=batch_id)
        if len(people):
            self._load()
