"""Codebook versions."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import compress
from typing import Any

import numpy as np
from sqlalchemy import Connection, select

from annolab.core import clock
from annolab.core.codebook import Category, Codebook, Condition, Question
from annolab.core.errors import InputError
from annolab.core.text import fold
from annolab.store import schema
from annolab.store.bulk import insert_one, next_id
from annolab.store.withdrawals import withdrawn


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredCodebook:
    """A version, with the file it came from."""

    id: int
    codebook: Codebook
    source: str
    created_at: int


def read_codebooks(connection: Connection) -> list[StoredCodebook]:
    """Return every version that was not withdrawn, oldest first."""
    rows = connection.execute(select(schema.codebooks).order_by(schema.codebooks.c.id)).all()
    gone = withdrawn(connection, schema.codebooks, np.array([row.id for row in rows], np.int32))
    return [
        StoredCodebook(
            id=row.id,
            codebook=Codebook(name=f"v{row.id}", questions=tuple(map(_question, row.questions))),
            source=row.source,
            created_at=row.created_at,
        )
        for row in compress(rows, ~gone)
    ]


def find_codebook(versions: Sequence[StoredCodebook], name: str | None) -> StoredCodebook:
    """Return the version called `v2` or `2`, or the newest."""
    if not versions:
        raise InputError("There is no codebook yet.", "Add one: annolab codebook add FILE")
    if name is None:
        return versions[-1]
    for version in versions:
        if fold(str(name)) in (version.codebook.name, str(version.id)):
            return version
    raise InputError(
        f'There is no codebook "{name}"; the newest is {versions[-1].codebook.name}.',
        "A file becomes a version with: annolab codebook add FILE",
    )


def add_codebook(connection: Connection, codebook: Codebook, source: str) -> int:
    """Store the next version, and return its id."""
    questions = [asdict(question) for question in codebook.questions]
    return insert_one(
        connection, schema.codebooks, questions=questions, source=source, created_at=clock.now()
    )


def next_version(connection: Connection) -> int:
    """Return the number that the next version will have; a withdrawn one keeps its own."""
    return next_id(connection, schema.codebooks)


def _question(stored: dict[str, Any]) -> Question:
    categories = tuple(Category(**_frozen(category)) for category in stored["categories"])
    only_if = tuple(Condition(**_frozen(condition)) for condition in stored.get("only_if", ()))
    return Question(**{**_frozen(stored), "categories": categories, "only_if": only_if})


def _frozen(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _frozen(member) for key, member in value.items()}
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
