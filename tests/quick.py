"""Stores for tests that are not about opening one: made and queried with less repeated work."""

from sqlalchemy import create_engine, event, inspect

from annolab.store.versions import migrate as run_migrations

_dialects, _compiled, _creation = {}, {}, {}


def engine(url, **settings):
    """Make an engine that shares its compiled statements, and does not wait for the disk."""
    made = create_engine(url, **settings)
    if url.drivername == "sqlite":
        event.listen(made, "connect", lambda raw, _: raw.execute("PRAGMA synchronous = OFF"))
    shared = _dialects.get(url.drivername)
    if shared and shared.server_version_info:  # a dialect is ready once it has met a database
        made.dialect = shared
    else:
        _dialects[url.drivername] = made.dialect
    made.update_execution_options(compiled_cache=_compiled)
    return made


def migrate(connection):
    """Create the first store by the migrations, and later ones by the statements that they ran."""
    name, statements = connection.dialect.name, []
    if inspect(connection).get_table_names():
        run_migrations(connection)
    elif name in _creation:
        cursor = connection.connection.cursor()
        for statement, parameters in _creation[name]:
            cursor.execute(statement, parameters)
    else:

        def record(_connection, _cursor, statement, parameters, *_):
            statements.append((statement, parameters))

        event.listen(connection, "before_cursor_execute", record)
        run_migrations(connection)
        event.remove(connection, "before_cursor_execute", record)
        _creation[name] = statements
