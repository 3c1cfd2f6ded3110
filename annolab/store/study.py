"""The `Study` over a store, through which analyses read it."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

import numpy as np
from sqlalchemy import Connection

from annolab.core.codebook import Codebook
from annolab.core.columns import MISSING, Column, Ints
from annolab.core.erasure import Scrubber
from annolab.core.history import History, State
from annolab.core.study import (
    ObjectTraits,
    Prefilled,
    Reviewer,
    Round,
    RoundLabels,
    Ruling,
    TimedLabels,
)
from annolab.core.table import Content
from annolab.store.batches import live_batches
from annolab.store.erasures import read_scrubber
from annolab.store.labels import (
    labelled_near,
    prefilling_models,
    read_history,
    read_prefills,
    read_sparse,
    read_timed,
)
from annolab.store.objects import (
    find_objects,
    read_contents,
    read_fields,
    read_groups,
    read_names,
    read_traits,
    sharing_texts,
)
from annolab.store.roster import Roster
from annolab.store.rounds import Catalogue
from annolab.store.rulings import read_rulings


class StoredStudy:
    """A `Study` of one transaction's view of the store."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self.connection)

    @cached_property
    def roster(self) -> Roster:
        return Roster(self.connection)

    @cached_property
    def scrubber(self) -> Scrubber:
        """What keeps erased names and texts out of whatever is added."""
        return read_scrubber(self.connection)

    def snapshot(self) -> "StoredStudy":
        """Return a study whose rounds, labels and names stay as they are now, whatever is added."""
        frozen = StoredStudy(self.connection)
        frozen.catalogue, frozen.roster = Catalogue(self.connection), Roster(self.connection)
        return frozen

    def rounds(self) -> Sequence[Round]:
        return self.catalogue.rounds

    def reviewers(self) -> Sequence[Reviewer]:
        return self.roster.people

    def codebooks(self) -> Sequence[Codebook]:
        return [stored.codebook for stored in self.catalogue.codebooks]

    def history(self, round_name: str, question: str, objects: Ints | None = None) -> History:
        """Return every label that stands, changed ones too, on all objects or on some."""
        rq = self.catalogue.find(round_name, question)
        if rq and rq.parts:
            return read_history(self.connection, rq, self.roster, objects)
        none = np.empty(0, np.int32)
        return History(
            serials=none,
            objects=none,
            reviewers=none,
            answers=Column(none, []),
            states=none,
            corrections=none,
        )

    def labels(self, round_name: str, question: str) -> RoundLabels:
        return self.history(round_name, question).current()

    def timed(self, round_name: str, question: str) -> TimedLabels:
        rq = self.catalogue.find(round_name, question)
        assert rq is not None
        return read_timed(self.connection, rq, self.history(round_name, question))

    def prefilled(self, round_name: str, question: str) -> Prefilled:
        rq, none = self.catalogue.find(round_name, question), np.empty(0, np.int32)
        if rq is None or not prefilling_models(self.connection, rq):
            return Prefilled(objects=none, reviewers=none, models=none)
        history = self.history(round_name, question)
        rows = history.states != State.SUPERSEDED
        names = read_prefills(self.connection, rq, history.serials[rows])
        objects, reviewers = history.objects[rows], history.reviewers[rows]
        return Prefilled.of(objects, reviewers, names, self.reviewers(), self.roster.find)

    def rulings(self, question: str) -> Sequence[Ruling]:
        return read_rulings(
            self.connection, self.catalogue.of_question(question), roster=self.roster
        )

    def names(self, objects: Ints) -> list[str]:
        return read_names(self.connection, objects)

    def find(self, names: Sequence[str]) -> dict[str, list[int]]:
        places, _, ids = find_objects(self.connection, names)
        found: dict[str, list[int]] = {}
        for place, object_id in sorted(zip(places.tolist(), ids.tolist(), strict=True)):
            found.setdefault(names[place], []).append(object_id)
        return found

    def holders(self, objects: Ints, texts: Ints) -> Collection[str]:
        wanted = np.append(objects, sharing_texts(self.connection, texts))
        found = labelled_near(self.connection, wanted)
        return {self.catalogue.by_id[rq].round_name for rq in found}

    def traits(self, objects: Ints) -> ObjectTraits:
        return read_traits(self.connection, objects)

    def groups(self, objects: Ints) -> Ints:
        return read_groups(self.connection, objects)

    def contents(self, objects: Ints) -> list[Content]:
        return read_contents(self.connection, objects)

    def fields(self, objects: Ints) -> Mapping[str, Column[str]]:
        return read_fields(self.connection, objects)

    @cached_property
    def _worded(self) -> Collection[str]:
        listed = (batch.receipt.get("columns", {}) for batch in live_batches(self.connection))
        # An older receipt does not say which of its fields held words.
        return {name for said in listed for name in said.get("worded", said.get("fields", ()))}

    def worded_fields(self) -> Collection[str]:
        return self._worded

    def notes(self, round_name: str, question: str, objects: Ints) -> dict[tuple[int, int], str]:
        rq = self.catalogue.find(round_name, question)
        if rq is None:
            return {}
        history = self.history(round_name, question, objects)
        notes = read_sparse(self.connection, rq, history, "note", objects)
        rows = np.flatnonzero((notes.codes != MISSING) & (history.states != State.SUPERSEDED))
        keys = zip(history.objects[rows].tolist(), history.reviewers[rows].tolist(), strict=True)
        return {key: notes.values[code] for key, code in zip(keys, notes.codes[rows], strict=True)}
