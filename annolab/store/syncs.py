"""How far `sync` has read a server's project."""

import hashlib
import json
from typing import Any

from sqlalchemy import Connection, func, select

from annolab.store.bulk import insert_one
from annolab.store.schema import syncs, undos


def source_key(connection: Connection, *described: object) -> str:
    """Name a way of reading a project. An undo changes it, since all must then be read again."""
    undone = connection.scalar(select(func.count()).select_from(undos))
    return hashlib.sha256(json.dumps([undone, *described], default=str).encode()).hexdigest()


def read_mark(connection: Connection, source: str) -> Any:
    """Return where the last sync ended; `None` if there was none."""
    query = select(syncs.c.mark).where(syncs.c.source == source)
    return connection.scalar(query.order_by(syncs.c.id.desc()).limit(1))


def add_mark(connection: Connection, source: str, mark: Any) -> None:
    """Record where a sync ended."""
    insert_one(connection, syncs, source=source, mark=mark)
