"""What is kept for a whole annotation: its task, and the answers that annolab cannot measure."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple

import numpy as np
from sqlalchemy import Connection, func, select

from annolab.core.columns import Column, Ints
from annolab.core.joins import find_rows, pick
from annolab.core.table import Unmeasured, summed
from annolab.store.batches import live
from annolab.store.bulk import among, insert_numbered, insert_one, read_ints
from annolab.store.roster import Roster
from annolab.store.schema import tasks, unmeasured

SKIPPED = 0  # in the place of a task's digest: the reviewer passed over the object on purpose


def read_tasks(
    connection: Connection, round_id: int, roster: Roster, objects: Ints, reviewers: Ints
) -> Ints:
    """Return the digest of the task last recorded for each of a round's annotations, or 0."""
    c = tasks.c
    query = select(c.id, c.object_id, c.reviewer_id, c.digest).where(c.round_id == round_id)
    ids, *columns = read_ints(connection, query, wide=True)
    owners, authors, digests = (column[np.argsort(ids)] for column in columns)
    return pick(digests, find_rows([objects, reviewers], [owners, roster.person_of_id[authors]]), 0)


def find_tasks(connection: Connection, digests: Ints) -> list[Ints]:
    """Return the round, object, reviewer and digest of each annotation recorded on some tasks."""
    c = tasks.c
    query = select(c.round_id, c.object_id, c.reviewer_id, c.digest)
    return read_ints(connection, query.where(among(connection, c.digest, digests)), wide=True)


def has_tasks(connection: Connection, round_id: int) -> bool:
    """Say whether a round was labelled in a tool."""
    return (
        connection.scalar(select(tasks.c.id).where(tasks.c.round_id == round_id).limit(1))
        is not None
    )


def add_tasks(
    connection: Connection, round_id: int, objects: Ints, reviewer_ids: Ints, digests: Ints
) -> None:
    """Record the tasks of some of a round's annotations."""
    columns = {"object_id": objects, "reviewer_id": reviewer_ids, "digest": digests}
    insert_numbered(connection, tasks, {"round_id": round_id, **columns})


def add_unmeasured(
    connection: Connection,
    batch_id: int,
    round_ids: Ints,
    object_ids: Ints,
    reviewer_ids: Ints,
    counts: Column[tuple[Unmeasured, ...]],
) -> None:
    """Record what each of some annotations held."""
    columns = {
        "batch_id": batch_id,
        "round_id": round_ids,
        "object_id": object_ids,
        "reviewer_id": reviewer_ids,
        "counts": counts.map(_encoded).to_list(),
    }
    insert_numbered(connection, unmeasured, columns)


def add_round_total(
    connection: Connection, batch_id: int, round_id: int, total: Sequence[Unmeasured]
) -> None:
    """Record what annolab's own export says of a whole round."""
    insert_one(connection, unmeasured, batch_id=batch_id, round_id=round_id, counts=_encoded(total))


def recorded_annotations(connection: Connection) -> list[Ints]:
    """Return the round, object and reviewer ids of the annotations that live batches recorded."""
    c = unmeasured.c
    query = select(c.round_id, c.object_id, c.reviewer_id)
    return read_ints(connection, query.where(live(c.batch_id), c.object_id.is_not(None)))


def read_unmeasured(connection: Connection) -> dict[int, tuple[Unmeasured, ...]]:
    """Total each round's, by its id. An annotation counts once, as it was last loaded."""
    c = unmeasured.c
    last = select(func.max(c.id)).where(live(c.batch_id))
    last = last.group_by(c.round_id, c.object_id, c.reviewer_id)
    keys = (c.round_id, c.object_id.is_(None), c.counts)
    query = select(*keys, func.count()).where(c.id.in_(last)).group_by(*keys)
    found: dict[tuple[int, bool], list[tuple[list[Unmeasured], int]]] = defaultdict(list)
    for round_id, is_total, counts, times in connection.execute(query):
        found[round_id, is_total].append(([Unmeasured(*row) for row in json.loads(counts)], times))
    rounds: dict[int, dict[tuple[str, str], Unmeasured]] = defaultdict(dict)
    for (round_id, _), held in found.items():
        # A total from annolab's own export counts the same answers as the tool's export does.
        for entry in summed(held):
            key = entry.question, entry.what
            rounds[round_id][key] = max(entry, rounds[round_id].get(key, entry))
    return {round_id: tuple(sorted(ones.values())) for round_id, ones in rounds.items()}


def _encoded(counts: Sequence[Unmeasured]) -> str:
    return json.dumps(list(map(astuple, counts)), ensure_ascii=False)
