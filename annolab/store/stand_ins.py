"""Sheets that were filled in by somebody other than the one to whom they were handed."""

from typing import NamedTuple

from annolab.store.batches import live_batches
from annolab.store.study import StoredStudy

STOOD_IN = "stood_in"  # the option of such a batch: the ids of the round and of the sheet's owner


class StandIn(NamedTuple):
    """One batch of such sheets. People are places in the roster."""

    owner: int
    person: int
    files: frozenset[str]  # their digests


def read_stand_ins(study: StoredStudy, round_name: str) -> list[StandIn]:
    """List a round's stand-ins, oldest first."""
    roster, found = study.roster, []
    for batch in live_batches(study.connection):
        round_id, owner = batch.options.get(STOOD_IN, (None, None))
        if round_id == study.catalogue.round_id(round_name):
            person = roster.find(batch.options["reviewer"])
            files = frozenset(file["sha256"] for file in batch.files)
            if person is not None:
                found.append(StandIn(int(roster.person_of_id[owner]), person, files))
    return found
