"""The schema, its migrations, and stores that must be refused."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

import annolab
from annolab import StoreError
from annolab.core.bundled import bundled
from annolab.store import schema, versions
from annolab.store.bulk import insert_many
from annolab.store.database import Database
from annolab.store.objects import Contents, add_contents, add_objects
from tests.labels import PANEL_ROWS, kappa, write
from tests.postgres import PASSWORD

NEXT_REVISION = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "annolab_9998", "{head}"

def upgrade():
    with op.batch_alter_table("rounds") as rounds:
        rounds.add_column(sa.Column("extra", sa.Text))
        rounds.alter_column("position", nullable=True)
    op.execute("{last_step}")
"""


def execute(db, statement):
    database = Database(db)
    try:
        with database._transaction(write=True) as connection:
            result = connection.exec_driver_sql(statement)
            rows = result.all() if result.returns_rows else None
            connection.commit()
    finally:
        database.close()
    return rows


def test_the_head_constant_is_the_newest_revision():
    assert ScriptDirectory(bundled("migrations")).get_heads() == [versions.HEAD]


def test_migrations_match_the_table_definitions(db):
    with closing(Database(db)) as database, database.writing(create=True) as connection:
        differences = compare_metadata(MigrationContext.configure(connection), schema.metadata)
        by_trigger = connection.dialect.name == "postgresql"
    assert [
        d
        for d in differences
        if not (by_trigger and d[0] == "add_fk" and d[1].table.name == "labels")
    ] == []


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM labels",
        "UPDATE labels SET state = 1",
        "DELETE FROM batches",
        "UPDATE objects SET name = 'x' WHERE id = 1",
    ],
)
def test_history_is_append_only(ingest, db, statement):
    ingest(PANEL_ROWS, "r1")
    with pytest.raises(StoreError, match="append-only"):
        execute(db, statement)


@pytest.mark.parametrize("keys", ["9, 1, 1, 1", "1, 99, 1, 1", "1, 1, 9, 1", "1, 1, 1, 9"])
def test_a_label_cannot_refer_to_nothing(ingest, db, keys):
    ingest(PANEL_ROWS, "r1")
    columns = "round_question_id, object_id, reviewer_id, answer_id, serial, state"
    with pytest.raises(StoreError, match=r"FOREIGN KEY|does not exist"):
        execute(db, f"INSERT INTO labels ({columns}) VALUES ({keys}, 99, 0)")


def test_keys_hold_in_a_batch_too_large_to_check_row_by_row(ingest, db):
    ingest(PANEL_ROWS, "r1")
    stored = execute(db, "SELECT count(*) FROM labels")
    orphan = {"round_question_id": 1, "object_id": [99], "reviewer_id": 1, "serial": 99, "state": 0}
    with (
        closing(Database(db)) as database,
        pytest.raises(StoreError, match=r"objects lacks|does not exist"),
        database.writing(rows=10**6) as connection,
    ):
        insert_many(connection, schema.labels, orphan)
    assert execute(db, "SELECT count(*) FROM labels") == stored


def test_somebody_elses_database_is_refused_untouched(ingest, db):
    execute(db, "CREATE TABLE invoices (id INTEGER)")
    assert "somebody else's" in ingest(PANEL_ROWS, "r1", code=1)
    with pytest.raises(StoreError):
        execute(db, "SELECT * FROM alembic_version")


def test_a_newer_store_is_refused_untouched(ingest, db, run):
    ingest(PANEL_ROWS, "r1")
    execute(db, "UPDATE alembic_version SET version_num = 'annolab_9999'")
    assert "newer annolab" in run("rounds", code=1).stderr
    assert "newer annolab" in ingest(PANEL_ROWS, "r1", code=1)
    assert execute(db, "SELECT count(*) FROM batches") == [(1,)]


@pytest.mark.parametrize("last_step", ["SELECT 1", "SELECT * FROM nowhere"])
def test_an_older_store_is_upgraded_whole_or_not_at_all(
    ingest, db, tmp_path, monkeypatch, last_step
):
    ingest(PANEL_ROWS, "r1")
    old = versions.HEAD
    folder = shutil.copytree(bundled("migrations"), tmp_path / "later%migrations")
    (folder / "versions/next.py").write_text(NEXT_REVISION.format(head=old, last_step=last_step))
    monkeypatch.setattr(versions, "HEAD", "annolab_9998")
    monkeypatch.setattr(versions, "bundled", lambda name: folder)
    if "nowhere" in last_step:
        with pytest.raises(StoreError):
            kappa()
        monkeypatch.setattr(versions, "HEAD", old)
    assert kappa() == pytest.approx(5 / 13)
    assert len(execute(db, "SELECT * FROM rounds")[0]) == (5 if "nowhere" in last_step else 6)
    if Path(db).exists():
        (backup,) = tmp_path.glob(f"store.{old}-*.db")
        assert execute(str(backup), "SELECT count(*) FROM labels") == [(24,)]


def test_a_file_that_is_no_store_is_refused_untouched(run):
    name = write("labels.csv", PANEL_ROWS)
    before = Path(name).read_bytes()
    assert (
        "not an annolab store" in run("ingest", name, "--round", "r", "--db", name, code=1).stderr
    )
    assert Path(name).read_bytes() == before


def test_reading_creates_no_store(run):
    assert "There is no store at annolab.db" in run("rounds", code=1).stderr
    assert not list(Path().iterdir())


def test_the_store_is_chosen_by_option_then_environment_then_settings(run, monkeypatch):
    load = ("ingest", write("labels.csv", PANEL_ROWS), "--round", "r", "--json")
    assert run(*load).json["created_store"] == "annolab.db"
    Path("annolab.toml").write_text('db = "settings.db"')
    assert run(*load).json["created_store"] == "settings.db"
    monkeypatch.setenv("ANNOLAB_DB", "environment.db")
    assert run(*load).json["created_store"] == "environment.db"
    run("--db", "what? 100%.db", *load)
    run(*load, "--db", "after.db")
    for name in ("what? 100%.db", "after.db"):
        with closing(sqlite3.connect(name)) as connection:
            assert connection.execute("SELECT count(*) FROM labels").fetchone() == (24,)


def test_no_message_or_file_shows_a_password(postgres, run):
    url = postgres.new_database()
    said = [
        run("init", "--db", url.replace("postgresql:", "postgres:")).output,
        Path("annolab.toml").read_text(),
        run("rounds", "--db", url + "x", code=1).output,
        run("rounds", "--db", url.replace(PASSWORD, f"{PASSWORD}-wrong"), code=1).output,
        run("rounds", "--db", url.replace(PASSWORD, f"a@{PASSWORD}"), code=1).output,
        run("rounds", "--db", url.replace("postgresql", "mysql"), code=1).output,
        run("rounds", "--db", f"dbname=x password={PASSWORD}", code=1).output,
        run(
            "rounds", "--db", url.replace(f":{PASSWORD}", "") + f"x?password={PASSWORD}", code=1
        ).output,
    ]
    assert PASSWORD not in "".join(said)
    assert "PGPASSWORD" in said[0]


def test_a_session_that_began_on_a_small_store_does_not_scan_it_for_each_new_row(postgres):
    address = postgres.new_database()
    annolab.open(address).ingest(write("first.csv", PANEL_ROWS), round="r1")
    execute(address, "ANALYZE")
    scanned = "SELECT pg_stat_get_xact_tuples_returned('objects'::regclass)"
    with closing(Database(address)) as database, database.writing() as connection:
        for size in (10, 2_000):
            names = [f"{size}-{number}" for number in range(size)]
            ids = add_objects(connection, names, np.zeros(size, int), np.zeros(size, bool))
            add_contents(connection, ids, Contents(names, [None] * size, [None] * size), 1)
        assert connection.exec_driver_sql(scanned).scalar() < 10 * size
