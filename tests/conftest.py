import gc
import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests import quick
from tests.postgres import find_binaries, running

SHARED = Path(__file__).resolve().parents[2] / "shared"
# Their cases are about what the databases do differently.
ON_BOTH = (
    "test_database.py",
    "test_erase.py",
    "test_faults.py",
    "test_frozen.py",
    "test_platforms.py",
    "test_upgrade.py",
)
# As the command does: the workers already fill the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_collection_modifyitems(config, items):
    """Of a test's several cases, SQLite takes all and Postgres the first, to keep CI short."""
    if os.environ.get("ANNOLAB_TEST_EVERY_CASE"):
        return
    firsts, further = {}, []
    for item in items:
        on_postgres = hasattr(item, "callspec") and item.callspec.params.get("db") == "postgres"
        is_further = on_postgres and firsts.setdefault(item.function, item) is not item
        if is_further and item.path.name not in ON_BOTH:
            further.append(item)
    config.hook.pytest_deselected(items=further)
    items[:] = [item for item in items if item not in further]


def pytest_collection_finish():
    """Spare the collector from walking thousands of collected tests again and again."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(scope="session")
def shared():
    """The folder of real studies and tool exports, which are other people's data."""
    if not (SHARED / "samples").is_dir():
        pytest.skip("../shared, with other people's data, is not beside this checkout")
    return SHARED


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    """Keep every test away from the developer's own store and settings."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ANNOLAB_DB", raising=False)
    monkeypatch.setenv("COLUMNS", "80")


@pytest.fixture(autouse=True)
def quick_stores(request, monkeypatch):
    """Spare each test the set-up that an earlier one did, unless the set-up is what it tests."""
    if request.path.name not in ON_BOTH:
        monkeypatch.setattr("annolab.store.database.create_engine", quick.engine)
        monkeypatch.setattr("annolab.store.versions.migrate", quick.migrate)


@pytest.fixture
def run():
    """Run a command in this process and check its exit code; `.json` parses what it printed."""
    from annolab.cli.group import commands

    def run(*words, code=0, stdin=None):
        result = CliRunner().invoke(commands, list(map(str, words)), stdin, catch_exceptions=False)
        assert result.exit_code == code, result.output
        if "--json" in words and result.stdout:
            result.json = json.loads(result.stdout)
        return result

    return run


@pytest.fixture(scope="session")
def postgres():
    binaries = find_binaries()
    if binaries is None:
        # CI sets this, so that half of the suite cannot go missing unnoticed.
        stop = pytest.fail if os.environ.get("ANNOLAB_TEST_NO_SKIPS") else pytest.skip
        stop("Postgres is not installed: there is no initdb on PATH or in /usr/lib/postgresql")
    with running(binaries) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def db(request, tmp_path, monkeypatch, scratch_folder):
    """The address of a store yet to be created, on each database; commands use it by default."""
    if request.param == "sqlite":
        address = str(tmp_path / "store.db")
    else:
        address = request.getfixturevalue("postgres").new_database()
    monkeypatch.setenv("ANNOLAB_DB", address)
    return address
