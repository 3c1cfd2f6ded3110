"""Upgrading, backing up and copying the store."""

import os
from contextlib import closing, suppress
from dataclasses import dataclass

from annolab.core.errors import InputError, StoreError
from annolab.render.blocks import Block, Paragraph, view
from annolab.render.files import FilePath, file_errors, replacing
from annolab.render.result import Result
from annolab.render.words import count
from annolab.store.bulk import copy_rows, is_empty
from annolab.store.database import Database
from annolab.store.versions import HEAD
from annolab.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Upgraded(Result):
    """A store's schema version before and after; they are equal if it was up to date."""

    store: str
    before: str
    after: str
    backup: str | None


@dataclass(frozen=True, kw_only=True)
class BackedUp(Result):
    """A backup that was written. It is a SQLite store like any other."""

    store: str
    backup: str


@dataclass(frozen=True, kw_only=True)
class Copied(Result):
    """The rows copied, by table. They include those of undone batches."""

    store: str
    target: str
    copied: dict[str, int]


def db_upgrade(project: Workspace) -> Upgraded:
    """Bring an older store up to date, backing a SQLite file up first."""
    before, backup = project.database.upgrade()
    saved = str(backup) if backup else None
    return Upgraded(store=project.database.name, before=before, after=HEAD, backup=saved)


def db_backup(project: Workspace, path: FilePath | None = None) -> BackedUp:
    """Save the store as it stands to a new SQLite file; by default its name has the time."""
    database = project.database
    target = os.fspath(path or database.backup_path("backup"))
    if "://" in target:
        raise InputError("A backup is a file.", "To fill a database: annolab db copy URL")
    if os.path.lexists(os.path.expanduser(target)):
        raise InputError("It exists, and stays as it is.", "Choose another name.", file=target)
    with database.reading():
        pass  # refuses a store that is missing or not annolab's
    with replacing(target, database.access) as scratch:
        if database.address.path:
            database.backup(scratch)
        else:
            db_copy(project, scratch)
    return BackedUp(store=database.name, backup=target)


def db_copy(project: Workspace, url: FilePath) -> Copied:
    """Copy everything into a new file or an empty Postgres database."""
    target, access = Database(os.fspath(url)), project.database.access
    path = target.address.path
    existing = path if path and os.path.lexists(path) else None
    with project.database.reading() as source, closing(target):
        if path and not existing:
            with suppress(OSError):  # opening it will say what is wrong
                access.create(path)
        with target.writing(create=True) as connection:
            if not is_empty(connection):
                raise StoreError(
                    f"{target.name} holds a store already, so nothing was copied.",
                    "Name a new file or an empty database.",
                )
            if existing:
                with file_errors(target.name):
                    access.restrict(existing, existing.stat().st_mode)
            copied = copy_rows(source, connection)
    return Copied(store=project.database.name, target=target.name, copied=copied)


@view.register
def _(result: Upgraded) -> list[Block]:
    if result.before == result.after:
        return [Paragraph(f"{result.store} is up to date.", "answer")]
    saved = f" The old file is kept as {result.backup}." if result.backup else ""
    text = f"Upgraded {result.store} from {result.before} to {result.after}.{saved}"
    return [Paragraph(text, "answer")]


@view.register
def _(result: BackedUp) -> list[Block]:
    return [
        Paragraph(f"Backed {result.store} up to {result.backup}.", "answer"),
        Paragraph("The backup is a store too: open it with --db, or copy it back.", "note"),
    ]


@view.register
def _(result: Copied) -> list[Block]:
    labels, rulings = (count(result.copied[f"{noun}s"], noun) for noun in ("label", "ruling"))
    return [
        Paragraph(f"Copied {result.store} to {result.target}: {labels}, {rulings}.", "answer"),
        Paragraph(
            "The original is unchanged and still in use. To switch to the copy, set db in "
            "annolab.toml, or ANNOLAB_DB."
        ),
    ]
