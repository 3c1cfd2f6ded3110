"""Objects' ids and names."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import ColumnElement, Connection, select

from annolab.core.columns import Ints, Mask
from annolab.store.bulk import among, insert_many, listed, next_id, read_ints
from annolab.store.schema import objects

ANY_ROUND = 0
_NAMES_A_QUERY = 50_000  # the database holds several copies of those that it is sent


def find_objects(connection: Connection, names: Sequence[str]) -> tuple[Ints, Ints, Ints]:
    """Return, for every stored object with one of these names: the name's place, scope and id."""
    found = [[np.empty(0, np.int32)] * 3]
    any_stored = next_id(connection, objects) > 1
    for start in range(0, len(names) if any_stored else 0, _NAMES_A_QUERY):
        wanted, place = listed(connection, names[start : start + _NAMES_A_QUERY])
        query = select(place + start, objects.c.scope, objects.c.id)
        found.append(read_ints(connection, query.where(objects.c.name == wanted.c.value)))
    places, scopes, ids = map(np.concatenate, zip(*found, strict=True))
    return places, scopes, ids


def add_objects(
    connection: Connection, names: Sequence[str], scopes: Ints, anonymous: Mask
) -> Ints:
    """Store new objects, and return their ids."""
    first = next_id(connection, objects)
    ids = np.arange(first, first + len(names), dtype=np.int32)
    columns = {"id": ids, "name": names, "scope": scopes if scopes.any() else ANY_ROUND}
    insert_many(
        connection, objects, columns | ({"anonymous": anonymous} if anonymous.any() else {})
    )
    return ids


def read_names(connection: Connection, ids: Ints) -> list[str]:
    """Return the objects' names."""
    query = select(objects.c.id, objects.c.name).where(among(connection, objects.c.id, ids))
    names: dict[int, str] = dict(connection.execute(query).all())
    return list(map(names.__getitem__, ids.tolist()))


def read_scoped(connection: Connection, ids: Ints) -> Mask:
    """Mark the objects whose name means them in one round only."""
    return _marked(connection, ids, objects.c.scope != ANY_ROUND)


def read_anonymous(connection: Connection, ids: Ints) -> Mask:
    """Mark the objects whose name is only a file and a row."""
    return _marked(connection, ids, objects.c.anonymous)


def _marked(connection: Connection, ids: Ints, condition: ColumnElement[bool]) -> Mask:
    query = select(objects.c.id).where(condition, around(connection, objects.c.id, ids))
    return np.isin(ids, read_ints(connection, query)[0])


def around(connection: Connection, column: ColumnElement[int], ids: Ints) -> ColumnElement[bool]:
    """Select these ids, and those between them if they lie so close that a scan is quicker."""
    if len(ids) and ids.max() - ids.min() < 8 * len(ids):
        return column.between(int(ids.min()), int(ids.max()))
    return among(connection, column, ids)
