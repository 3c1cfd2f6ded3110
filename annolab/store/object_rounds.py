"""Finding where an object was labelled or ruled on, without reading any round."""

from collections.abc import Sequence

from sqlalchemy import Connection, select

from annolab.core.columns import Ints
from annolab.store.bulk import among
from annolab.store.schema import labels, rulings


def holding(connection: Connection, rq_ids: Sequence[int], objects: Ints) -> set[int]:
    """Keep the rounds' questions with a row on one of a few objects, standing or not."""
    found: set[int] = set()
    for table in (labels, rulings):
        rq, owner = table.c.round_question_id, table.c.object_id
        query = select(rq).where(rq.in_(rq_ids), among(connection, owner, objects))
        found.update(connection.scalars(query.distinct()))
    return found
