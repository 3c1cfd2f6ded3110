from itertools import count

import pytest
from sqlalchemy import func, select

import annolab
from annolab.store import schema
from annolab.store.database import Database
from tests.labels import write


@pytest.fixture
def ingest(db, run):
    """Write rows to a new file and ingest it; return the receipt, or a refusal's message."""
    numbers = count(1)

    def ingest(rows, round_name, *options, more=(), code=0):
        name = write(f"file{next(numbers)}.csv", rows, *more)
        result = run("ingest", name, "--round", round_name, *options, "--json", code=code)
        return result.stderr if code else result.json

    return ingest


@pytest.fixture
def sizes(db):
    """Count the rows of every table."""

    def sizes():
        database = Database(db)
        with database.reading() as connection:
            tables = schema.metadata.tables.items()
            found = {n: connection.scalar(select(func.count()).select_from(t)) for n, t in tables}
        database.close()
        return found

    return sizes


@pytest.fixture
def project(db):
    with annolab.open(db) as opened:
        yield opened
