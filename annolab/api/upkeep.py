"""Keeping the store itself: upgrading it, backing it up and moving it."""

import os
from contextlib import closing, suppress
from dataclasses import dataclass

from annolab.api.base import ProjectBase
from annolab.errors import InputError, StoreError
from annolab.model.result import Result
from annolab.output.writing import FilePath, file_errors, replacing
from annolab.store.copying import copy_rows, is_empty
from annolab.store.database import Database
from annolab.store.versions import HEAD


@dataclass(frozen=True, kw_only=True)
class Upgraded(Result):
    """The versions are equal if there was nothing to do."""

    store: str
    before: str
    after: str
    backup: str | None


@dataclass(frozen=True, kw_only=True)
class BackedUp(Result):
    """A backup is a SQLite store like any other."""

    store: str
    backup: str


@dataclass(frozen=True, kw_only=True)
class Copied(Result):
    """The rows copied, by table. They include those of undone batches."""

    store: str
    target: str
    copied: dict[str, int]


class Upkeep(ProjectBase):
    """None of these changes a label."""

    def db_upgrade(self) -> Upgraded:
        """Bring an older store up to date, backing a SQLite file up first."""
        before, backup = self._database.upgrade()
        saved = str(backup) if backup else None
        return Upgraded(store=self._database.name, before=before, after=HEAD, backup=saved)

    def db_backup(self, path: FilePath | None = None) -> BackedUp:
        """Save the store as it stands to a new SQLite file; by default, one named after now."""
        database = self._database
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
                self.db_copy(scratch)
        return BackedUp(store=database.name, backup=target)

    def db_copy(self, url: FilePath) -> Copied:
        """Copy everything into a new file or an empty Postgres database."""
        target, access = Database(os.fspath(url)), self._database.access
        path = target.address.path
        existing = path if path and os.path.lexists(path) else None
        with self._database.reading() as source, closing(target):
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
        return Copied(store=self._database.name, target=target.name, copied=copied)
