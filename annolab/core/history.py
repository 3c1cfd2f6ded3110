"""Labels over time, and which of them count."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from annolab.core.answers import Answer
from annolab.core.columns import MISSING, Column, Ints
from annolab.core.joins import combine, kept, repeats, sorting_order
from annolab.core.study import RoundLabels


class State(IntEnum):
    """How a label was made. Stores keep these numbers."""

    BLIND = 0
    LATE = 1  # after its object's ruling or the round's close
    SUPERSEDED = 2  # replaced within its own batch


@dataclass(frozen=True, slots=True, kw_only=True)
class Standing:
    """Rows of a `History`, one set for each object and reviewer."""

    first: Ints  # the first ingested
    counted: Ints  # the last correction, else the first
    last: Ints


@dataclass(frozen=True, kw_only=True)
class History:
    """The labels that live batches hold for one question of one round, in order of ingest."""

    serials: Ints
    objects: Ints
    reviewers: Ints
    answers: Column[Answer]  # missing for a withdrawal
    states: Ints
    corrections: Ints  # 0, or a number that is higher the later a batch made this one count

    def __len__(self) -> int:
        return len(self.serials)

    @cached_property
    def standing(self) -> Standing:
        """Sort out each reviewer's labels on each object."""
        rows, keys = kept(
            self.states != State.SUPERSEDED,
            np.arange(len(self), dtype=np.int32),
            combine([self.objects, self.reviewers]),
        )
        if not len(repeats(keys)):
            return Standing(first=rows, counted=rows, last=rows)
        order = sorting_order(keys)
        rows, keys = rows[order], keys[order]
        begins = np.append(True, keys[1:] != keys[:-1])
        first, last = rows[begins], rows[np.roll(begins, -1)]
        counted = first.copy()
        places = np.flatnonzero(self.corrections[rows])
        if len(places):
            places = places[np.argsort(self.corrections[rows[places]], kind="stable")]
            counted[np.cumsum(begins)[places] - 1] = rows[places]  # the last assignment stays
        return Standing(first=first, counted=counted, last=last)

    def blind_and_revised(self) -> tuple[Ints, Ints]:
        """Return the two answer codes for each set of `standing`. A late label is not blind."""
        standing, codes = self.standing, self.answers.codes
        late = self._at(standing.first, self.states) == State.LATE
        blind = self._at(standing.counted, codes)
        if late.any():
            blind = np.where(late, MISSING, blind)
        return blind, self._at(standing.last, codes)

    def current(self) -> RoundLabels:
        """Return each reviewer's blind and revised answer, but for those withdrawn."""
        blind, revised = self.blind_and_revised()
        objects, reviewers, blind, revised = kept(
            (blind != MISSING) | (revised != MISSING),
            self._at(self.standing.first, self.objects),
            self._at(self.standing.first, self.reviewers),
            blind,
            revised,
        )
        return RoundLabels(
            objects=objects,
            reviewers=reviewers,
            blind=blind,
            revised=revised,
            answers=self.answers.values,
        )

    def current_rows(self) -> Ints:
        """Return the row of the first answer behind each of the `current` labels."""
        blind, revised = self.blind_and_revised()
        return kept((blind != MISSING) | (revised != MISSING), self.standing.first)[0]

    def _at(self, rows: Ints, column: Ints) -> Ints:
        """Take some rows of an array, with no copy where they are all of its rows, in order."""
        return column if len(rows) == len(self) else column[rows]
