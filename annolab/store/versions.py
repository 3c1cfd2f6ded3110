"""Checking that a database is an annolab store and how old it is, and migrating it."""

from sqlalchemy import Connection, inspect

from annolab.core.bundled import bundled
from annolab.core.errors import StoreError

# The newest revision in `migrations/`. Asking Alembic would slow every command down.
HEAD = "annolab_0002"


def stored_version(connection: Connection, name: str) -> str | None:
    """Return the store's revision, or None for an empty database; refuse any other."""
    # A role with a schema of its own sees those of others too, but writes only to its own.
    tables = inspect(connection).get_table_names(connection.dialect.default_schema_name)
    if not tables:
        return None
    version = ""
    if "alembic_version" in tables:
        version = (
            connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar() or ""
        )
    if not version.startswith("annolab_"):
        raise StoreError(
            f"{name} holds somebody else's tables, so annolab left it untouched.",
            "Name an empty database or a new file with --db.",
        )
    if version > HEAD:
        raise StoreError(
            f"{name} was written by a newer annolab, so this one left it untouched.",
            "Upgrade annolab.",
        )
    return version


def migrate(connection: Connection) -> None:
    """Create the tables or bring them up to date, inside the caller's transaction."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(bundled("migrations")).replace("%", "%%"))
    command.upgrade(config, HEAD)
