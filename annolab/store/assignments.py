"""The rows of the sheets that were handed out, and the answers that came back as skipped."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection, select

from annolab.core.columns import Ints, Mask
from annolab.store.batches import live
from annolab.store.bulk import insert_numbered, read_ints
from annolab.store.schema import assignments, skips


@dataclass(frozen=True, slots=True)
class Assignments:
    """Rows of sheets, in the order in which they were written."""

    ids: Ints
    batches: Ints
    rounds: Ints
    reviewers: Ints  # stored ids, which `Roster.person_of_id` turns into people
    numbers: Ints
    objects: Ints

    def take(self, rows: Ints | Mask) -> "Assignments":
        """Select rows."""
        return Assignments(*(getattr(self, name)[rows] for name in self.__slots__))


def read_assignments(connection: Connection, round_id: int | None = None) -> Assignments:
    """Return the rows that stand, of one round or of all."""
    query = select(assignments).where(live(assignments.c.batch_id))
    if round_id is not None:
        query = query.where(assignments.c.round_id == round_id)
    found = Assignments(*read_ints(connection, query))
    return found.take(np.argsort(found.ids))


def handed_out(connection: Connection) -> dict[int, int]:
    """Return the batch that handed each round out, by the round's id."""
    c = assignments.c
    query = select(c.round_id, c.batch_id).where(c.number == 1, live(c.batch_id))
    return dict(connection.execute(query).all())


def add_sheet(
    connection: Connection, batch_id: int, round_id: int, reviewer_id: int, objects: Ints
) -> None:
    """Record one reviewer's rows."""
    keys = {"batch_id": batch_id, "round_id": round_id, "reviewer_id": reviewer_id}
    rows = {"number": np.arange(len(objects)) + 1, "object_id": objects}
    insert_numbered(connection, assignments, keys | rows)


def read_skips(connection: Connection) -> list[Ints]:
    """Return the assignment, and the round's question, of each skip that stands."""
    c = skips.c
    return read_ints(
        connection, select(c.assignment_id, c.round_question_id).where(live(c.batch_id))
    )


def add_skips(connection: Connection, batch_id: int, rq_id: int, assignment_ids: Ints) -> None:
    """Record that one question was skipped on some rows."""
    columns = {"batch_id": batch_id, "round_question_id": rq_id, "assignment_id": assignment_ids}
    insert_numbered(connection, skips, columns)
