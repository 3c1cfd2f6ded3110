"""The tool's task of each annotation, and the objects that annolab drew to repeat."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection, select

from annolab.core.columns import Ints
from annolab.core.joins import find_rows, pick
from annolab.store.batches import next_batch_id
from annolab.store.bulk import insert_many, insert_one, next_id, read_ints
from annolab.store.roster import Roster
from annolab.store.schema import draws, tasks


def read_tasks(
    connection: Connection, round_id: int, roster: Roster, objects: Ints, reviewers: Ints
) -> Ints:
    """Return the digest of the task last recorded for each of a round's annotations, or 0."""
    c = tasks.c
    query = select(c.id, c.object_id, c.reviewer_id, c.digest).where(c.round_id == round_id)
    ids, *columns = read_ints(connection, query, wide=True)
    owners, authors, digests = (column[np.argsort(ids)] for column in columns)
    return pick(digests, find_rows([objects, reviewers], [owners, roster.person_of_id[authors]]), 0)


def add_tasks(
    connection: Connection, round_id: int, objects: Ints, reviewer_ids: Ints, digests: Ints
) -> None:
    """Record the tasks of some of a round's annotations."""
    first = next_id(connection, tasks)
    columns = {"object_id": objects, "reviewer_id": reviewer_ids, "digest": digests}
    ids = np.arange(first, first + len(objects))
    insert_many(connection, tasks, {"id": ids, "round_id": round_id, **columns})


def add_draw(connection: Connection, objects: Sequence[int]) -> None:
    """Record that these stored objects were written out to be labelled again."""
    insert_one(connection, draws, next_batch=next_batch_id(connection), objects=list(objects))


def drawn_since(connection: Connection, batch_id: int) -> list[Ints]:
    """Return the objects of each draw that was made after a batch."""
    query = select(draws.c.objects).where(draws.c.next_batch > batch_id)
    return [np.array(objects, np.int32) for objects in connection.scalars(query)]
