"""A store's address, connections and transactions. Database errors become annolab's here."""

import glob
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from annolab.core.access import OWNER_ONLY, Access
from annolab.core.errors import InputError, StoreError
from annolab.core.settings import is_url
from annolab.store import versions
from annolab.store.schema import metadata

_FORM = "Give a file's path, or a URL such as postgresql://USER:PASSWORD@HOST:5432/DATABASE."
_SECRETS = ("password", "sslpassword")
_POSTGRES = ("postgres", "postgresql", "postgresql+psycopg")
_LOCK_KEY = int.from_bytes(b"annolab")
_LOCK_WAIT_SECONDS = 300
_CONNECT_SECONDS = 10
_SQLITE_CACHE_KIB = 65_536
# SQLite checks the keys in this much of a file in the time that it checks one new row's.
_BYTES_CHECKED_A_ROW = 100
_REMEDIES = {
    "not a database": "It is not an annolab store; check --db.",
    "malformed": "The file is damaged; restore it from a backup.",
    "readonly": "Check that you may write to the file and to its folder.",
    "permission denied for schema": "Use the role that owns the database, or have its owner run "
    "CREATE SCHEMA AUTHORIZATION ROLE for yours.",
    "read-only": "Name a server and an account that may write.",
    "unable to open": "Check that its folder exists and that you may write there.",
    "full": "Free some disk space and try again.",
    "No space": "Free some disk space on the server and try again.",
    "locked": "Another program is holding it; try again when that has finished.",
    "connection": "Check that the server is running and that the URL is right.",
}


@dataclass(frozen=True, slots=True)
class Address:
    """Where a store is. `name` is safe to print: it never holds a password."""

    url: URL = field(repr=False)
    name: str
    path: Path | None = None

    @property
    def has_password(self) -> bool:
        return bool(self.url.password) or any(key in self.url.query for key in _SECRETS)

    def shareable(self) -> str:
        """Return the address without its secrets, for a file that a team may share."""
        if self.path:
            return self.name
        url = self.url.difference_update_query(_SECRETS)
        return url._replace(drivername="postgresql", password=None).render_as_string()


IN_MEMORY = Address(URL.create("sqlite"), "memory")


def parse_address(text: str) -> Address:
    """Read a path or a URL. No error repeats the text, which may hold a password."""
    text = text.removeprefix("sqlite:///")
    if not is_url(text):
        path = Path(os.path.expanduser(text)).absolute()
        return Address(URL.create("sqlite", database=str(path)), text, path)
    scheme, marked, rest = text.partition("://")
    if marked and scheme not in _POSTGRES and "=" not in scheme:
        raise StoreError(f"A store cannot be kept in {scheme}.", _FORM)
    parts = _postgres_parts(f"postgresql://{rest}" if scheme in _POSTGRES else text)
    if "@" in f"{parts.get('host')}{parts.get('dbname')}":
        raise StoreError("The store's URL has a stray @.", "In a password, write @ as %40.")
    if not re.fullmatch(r"[0-9,]*", parts.get("port", "")):
        raise StoreError("The store's URL cannot be read.", _FORM)
    # Several hosts, and a socket's folder, stay among the parameters.
    is_plain = not re.search("[,/]", parts.get("host", "") + parts.get("port", ""))
    host, port = (parts.pop(key, None) if is_plain else None for key in ("host", "port"))
    user, password, name = (parts.pop(key, None) for key in ("user", "password", "dbname"))
    url = URL.create("postgresql+psycopg", user, password, host, int(port) if port else None, name)
    place = {key: value for key, value in parts.items() if key in ("host", "port")}
    shown = url.set(drivername="postgresql", query=place).render_as_string(hide_password=True)
    return Address(url.set(query=parts), shown)


def _postgres_parts(address: str) -> dict[str, Any]:
    """Read a URL, or settings such as `dbname=labels user=lead`, as psql does."""
    try:
        from psycopg import ProgrammingError
        from psycopg.conninfo import conninfo_to_dict
    except ImportError:
        remedy = 'Install it: pip install "psycopg[binary]"'
        raise StoreError("Postgres needs a driver that is not installed.", remedy) from None
    try:
        return conninfo_to_dict(address)
    except (ProgrammingError, UnicodeError):
        raise StoreError("The store's URL cannot be read.", _FORM) from None


class Database:
    """A store that may not exist yet. Each transaction has its own connection."""

    def __init__(self, address: str | Address) -> None:
        self.address = parse_address(address) if isinstance(address, str) else address
        self.name = self.address.name

    def exists(self) -> bool:
        """Say whether there is a store here already."""
        return self._version() is not None

    def is_current(self) -> bool:
        """Say whether there is a store here that can be read with no upgrade."""
        return self._version() == versions.HEAD

    @property
    def access(self) -> Access:
        """The most that a file written from this store may allow."""
        return Access.of(self.address.path) if self.address.path else OWNER_ONLY

    def close(self) -> None:
        """Let go of pooled connections."""
        if "_engine" in vars(self):
            self._engine.dispose()

    def reading(self) -> AbstractContextManager[Connection]:
        """Read from one snapshot."""
        return self._up_to_date(write=False, create=False)

    @contextmanager
    def writing(
        self, *, create: bool = False, dry_run: bool = False, rows: int = 0
    ) -> Iterator[Connection]:
        """Hold the write lock, and keep all of the work or none; on a dry run, none.

        `rows` is about how many may be added, which decides how SQLite checks their keys.
        """
        path = self.address.path
        size = path.stat().st_size if path and path.exists() else 0
        keys_by_row = rows * _BYTES_CHECKED_A_ROW < size
        with self._up_to_date(write=True, create=create, keys_by_row=keys_by_row) as connection:
            yield connection
            if not dry_run:
                self._commit(connection)

    def upgrade(self) -> tuple[str, Path | None]:
        """Migrate an older store. Returns the version it had, and where its backup is."""
        version = self._version()
        if version is None:
            raise self._missing()
        if version == versions.HEAD:
            return version, None
        backup = None
        # With keys on, rebuilding a table would act on the rows that refer to it.
        with self._transaction(write=True, keys_by_row=False) as connection:
            if self.address.path:
                backup = self.backup_path(version)
                # Named only when whole, so that a killed copy cannot pass for a backup.
                partial = backup.with_suffix(".partial")
                with suppress(OSError):  # opening it will say what is wrong
                    self.access.create(partial)
                self.backup(partial).replace(backup)
            versions.migrate(connection)
            self._commit(connection)
        return version, backup

    def compact(self) -> None:
        """Write the store anew, so that nothing overwritten lingers in free space or statistics."""
        with self._translated(), self._engine.connect() as connection:
            if connection.dialect.name == "sqlite":
                connection.exec_driver_sql("VACUUM")
            else:
                connection.execution_options(isolation_level="AUTOCOMMIT").exec_driver_sql(
                    f"VACUUM (FULL, ANALYZE) {', '.join(metadata.tables)}"
                )

    def backups(self) -> list[Path]:
        """List the backups that `backup_path` has named."""
        path = self.address.path or Path("annolab.db")
        return sorted(path.parent.glob(f"{glob.escape(path.stem)}.*-*-*-*.db"))

    def backup_path(self, tag: str) -> Path:
        """Name a backup beside the SQLite file."""
        path = self.address.path or Path("annolab.db")
        return path.with_name(f"{path.stem}.{tag}-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.db")

    def backup(self, target: Path) -> Path:
        """Copy the SQLite file as it stands, even while others use it."""
        with (
            self._translated(),
            closing(sqlite3.connect(str(self.address.path), timeout=_LOCK_WAIT_SECONDS)) as source,
            closing(sqlite3.connect(target)) as copy,
        ):
            source.backup(copy)
        return target

    @contextmanager
    def _up_to_date(self, *, create: bool, **mode: bool) -> Iterator[Connection]:
        """Begin on a store of today's format, checked in the transaction that then uses it."""
        if not create and self._lacks_file():
            raise self._missing()
        with self._transaction(**mode) as connection:
            version = versions.stored_version(connection, self.name)
            if version is None:
                if not create:
                    raise self._missing()
                versions.migrate(connection)
            if version in (None, versions.HEAD):
                yield connection
                return
        self.upgrade()
        with self._up_to_date(create=create, **mode) as connection:
            yield connection

    def _commit(self, connection: Connection) -> None:
        """Commit, after checking the keys that SQLite did not check row by row."""
        run = connection.exec_driver_sql
        unchecked = connection.dialect.name == "sqlite" and not run("PRAGMA foreign_keys").scalar()
        if unchecked and (orphan := run("PRAGMA foreign_key_check").first()):
            raise StoreError(
                f"A row of {orphan.table} in {self.name} would refer to one that {orphan.parent} "
                "lacks, so the store was left as it was.",
                "If another program has edited the store, restore it from a backup.",
            )
        connection.commit()

    def _lacks_file(self) -> bool:
        """Say whether the SQLite file is absent. Connecting to find out would create it."""
        return bool(self.address.path and not self.address.path.exists())

    def _version(self) -> str | None:
        if self._lacks_file():
            return None
        with self._transaction(write=False) as connection:
            return versions.stored_version(connection, self.name)

    def _missing(self) -> StoreError:
        return StoreError(
            f"There is no store at {self.name}.",
            "Load labels with annolab ingest FILE --round NAME, or name another store with --db.",
        )

    @cached_property
    def _engine(self) -> Engine:
        url = self.address.url
        if url.drivername == "sqlite":
            # The driver would not begin a transaction before DDL or SELECT: we do.
            manual = {"isolation_level": None, "timeout": _LOCK_WAIT_SECONDS}
            return create_engine(url, connect_args=manual, poolclass=NullPool)
        # A prepared statement would keep the plan that suited the store when it was small.
        settings: dict[str, Any] = {"prepare_threshold": None}
        if "connect_timeout" not in url.query:
            settings["connect_timeout"] = _CONNECT_SECONDS
        return create_engine(url, connect_args=settings, client_encoding="utf8", pool_pre_ping=True)

    @contextmanager
    def _transaction(self, *, write: bool, keys_by_row: bool = True) -> Iterator[Connection]:
        """Begin; whatever the caller has not committed is rolled back."""
        with self._translated(), self._engine.connect() as connection:
            run = connection.exec_driver_sql
            if connection.dialect.name == "sqlite":
                run(f"PRAGMA foreign_keys = {int(keys_by_row)}")
                if write:  # a batch that fits the cache keeps readers waiting only at its commit
                    run(f"PRAGMA cache_size = -{_SQLITE_CACHE_KIB}")
                # A reader that turns writer fails at once if another has written meanwhile.
                run("BEGIN IMMEDIATE" if write else "BEGIN")
            else:
                mode = "READ COMMITTED" if write else "REPEATABLE READ READ ONLY"
                run(f"SET TRANSACTION ISOLATION LEVEL {mode}")
                run("SET LOCAL jit = off")  # compiling costs more than these queries do
                if write:
                    run(f"SELECT pg_advisory_xact_lock({_LOCK_KEY})")
            yield connection

    @contextmanager
    def _translated(self) -> Iterator[None]:
        driver: Any = self._engine.dialect.loaded_dbapi
        try:
            yield
        except UnicodeEncodeError:
            raise InputError(
                "A name or text holds bytes that are not Unicode.", "Retype it."
            ) from None
        except (DBAPIError, driver.Error) as error:
            said = str(getattr(error, "orig", error)).strip().partition("\n")[0].rstrip(".")
            remedy = next((text for phrase, text in _REMEDIES.items() if phrase in said), "")
            raise StoreError(f"The store at {self.name} cannot be used: {said}.", remedy) from None
