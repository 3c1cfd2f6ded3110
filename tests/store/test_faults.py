"""After any fault the store is whole, holds each batch entirely or not at all, and works."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count
from pathlib import Path

import httpx
import pytest
from sqlalchemy import Engine, event

import annolab
from annolab.core.bundled import bundled
from annolab.store import versions
from annolab.store.database import Database
from tests.labels import PANEL_ROWS, kappa, stored, write
from tests.postgres import PASSWORD, find_binaries, running
from tests.serving import serving

pytestmark = pytest.mark.skipif(
    not hasattr(os, "fork"), reason="faults are made with POSIX signals"
)
NEW_ROWS = [(f"n{o}", who, label, f"The text of {o}") for o, who, label in PANEL_ROWS]

SIGNALS = ["SIGKILL", "SIGINT"]
PAGE = 4096

# A next release's migration, which rebuilds the labels on either database.
REBUILDING_REVISION = f"""
from alembic import op

revision, down_revision = "annolab_9998", "{versions.HEAD}"

def upgrade():
    op.execute("CREATE TABLE rebuilt AS SELECT labels.*, 0 AS extra FROM labels")
    op.execute("DROP TABLE labels")
    op.execute("ALTER TABLE rebuilt RENAME TO labels")
    op.execute("CREATE UNIQUE INDEX rebuilt_key ON labels (round_question_id, object_id, serial)")
"""


def interrupted(signal_name, *words, stride):
    """Run a command again and again, stopping it later each time, until it gets through."""
    command = [sys.executable, Path(__file__).with_name("interrupter.py"), signal_name, *words]
    stopped = 1 if signal_name == "SIGINT" else -getattr(signal, signal_name)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as parent:
        for point in count(1, stride):
            print(point, file=parent.stdin, flush=True)
            code = int(parent.stdout.readline())
            if code == 0:
                break
            assert code == stopped
            yield point
        assert "Traceback" not in parent.communicate()[1]
    assert point > 3 * stride


@pytest.fixture
def next_release(tmp_path, monkeypatch):
    """Give the interrupted commands a newer schema. Returns what gives this process it too."""
    folder = shutil.copytree(bundled("migrations"), tmp_path / "later")
    (folder / "versions/next.py").write_text(REBUILDING_REVISION)
    monkeypatch.setenv("NEXT_MIGRATIONS", str(folder))

    def install():
        monkeypatch.setattr(versions, "HEAD", "annolab_9998")
        monkeypatch.setattr(versions, "bundled", lambda name: folder)

    return install


def label_columns(db):
    with closing(Database(db)) as database, database.reading() as connection:
        return list(connection.exec_driver_sql("SELECT * FROM labels").keys())


def assert_sound(db):
    if Path(db).exists():
        with closing(sqlite3.connect(db)) as connection:
            assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            assert connection.execute("PRAGMA foreign_key_check").fetchall() == []


@pytest.mark.parametrize("signal_name", SIGNALS)
def test_an_ingest_stopped_at_any_point(ingest, db, sizes, signal_name):
    ingest(PANEL_ROWS, "r1")
    before, name = sizes(), write("next.csv", NEW_ROWS, "text")
    for _ in interrupted(signal_name, "ingest", name, "--round", "r2", stride=9):
        assert sizes() == before
        assert_sound(db)
    assert kappa("r2") == pytest.approx(5 / 13)


def test_killed_while_migrating_a_new_store(db, run):
    name = write("first.csv", PANEL_ROWS)
    for _ in interrupted("SIGKILL", "ingest", name, "--round", "r1", stride=19):
        assert "There is no store" in run("rounds", code=1).stderr
    assert kappa() == pytest.approx(5 / 13)


def test_an_ingest_killed_while_its_pages_are_being_written(run):
    run("ingest", write("first.csv", PANEL_ROWS), "--round", "r1")
    name = write("big.csv", [(f"n{i}", who, "AB"[i % 2]) for i in range(3000) for who in "ab"])
    for _ in interrupted("SIGXFSZ", "ingest", name, "--round", "r2", stride=24 * PAGE):
        assert [row["round"] for row in run("rounds", "--json").json["rounds"]] == ["r1"]
        assert_sound("annolab.db")
    assert len(stored("r2")) == 6000


@pytest.mark.parametrize(("signal_name", "stride"), [("SIGKILL", 1), ("SIGINT", 3)])
def test_an_upgrade_stopped_at_any_point(ingest, db, sizes, next_release, signal_name, stride):
    ingest(PANEL_ROWS, "r1")
    before = sizes(), stored("r1"), label_columns(db)
    for _ in interrupted(signal_name, "db", "upgrade", stride=stride):
        # This process is the older release, which would refuse a store that says it is newer.
        assert (sizes(), stored("r1"), label_columns(db)) == before
        assert_sound(db)
    next_release()
    assert (sizes(), stored("r1"), label_columns(db)) == (*before[:2], [*before[2], "extra"])
    ingest(NEW_ROWS, "r2", more=["text"])
    assert kappa("r2") == pytest.approx(5 / 13)


@pytest.mark.parametrize("command", ["upgrade", "backup"])
def test_a_backup_cut_short_does_not_pass_for_a_whole_one(run, request, command):
    run("ingest", write("first.csv", PANEL_ROWS), "--round", "r1")
    if command == "upgrade":
        request.getfixturevalue("next_release")
    for _ in interrupted("SIGXFSZ", "db", command, stride=5 * PAGE):
        assert kappa() == pytest.approx(5 / 13)
    backups = list(Path().glob("annolab.*.db"))
    assert backups
    for backup in backups:
        assert run("batches", "--db", backup, "--json").json["batches"][0]["batch"] == 1
        assert_sound(backup)


@pytest.mark.parametrize("signal_name", SIGNALS)
def test_a_ruling_stopped_at_any_point(ingest, db, sizes, signal_name):
    ingest(PANEL_ROWS, "r1")
    for _ in interrupted(signal_name, "decide", "r1", "o3", "--category", "A", stride=6):
        assert sizes()["rulings"] == 0
    assert sizes()["rulings"] == 1


def test_a_full_disk(run):
    run("ingest", write("first.csv", PANEL_ROWS), "--round", "r1")
    name = write("big.csv", [(f"n{i}", who, "AB"[i % 2]) for i in range(9000) for who in "ab"])

    def cap(connection, record):
        connection.execute(
            f"PRAGMA max_page_count = {Path('annolab.db').stat().st_size // PAGE + 9}"
        )

    event.listen(Engine, "connect", cap)
    try:
        assert "Free some disk space" in run("ingest", name, "--round", "r2", code=1).stderr
    finally:
        event.remove(Engine, "connect", cap)
    assert_sound("annolab.db")
    assert run("ingest", name, "--round", "r2", "--json").json["batch"] == 2


def test_a_full_disk_on_postgres(postgres, run, monkeypatch):
    import psycopg

    monkeypatch.setenv("ANNOLAB_DB", url := postgres.new_database())
    run("ingest", write("first.csv", PANEL_ROWS), "--round", "r1")
    load = ("ingest", write("next.csv", NEW_ROWS, "text"), "--round", "r2", "--json")
    with psycopg.connect(url, autocommit=True) as connection:
        # The server's own error, raised once the objects and their texts have been written.
        connection.execute(
            "CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE "
            "disk_full USING message = 'could not extend file: No space left on device'; END $$;"
            "CREATE TRIGGER no_room BEFORE INSERT ON labels FOR EACH ROW EXECUTE FUNCTION no_room()"
        )
        assert "No space left on device" in run(*load, code=1).stderr
        assert connection.execute("SELECT count(*) FROM objects").fetchone() == (8,)
        connection.execute("DROP FUNCTION no_room CASCADE")
    assert run(*load).json["batch"] == 2


def test_a_read_only_store_can_be_read_but_not_changed(run):
    name = write("first.csv", PANEL_ROWS)
    run("ingest", name, "--round", "r1")

    # File modes do not bind root, which is who runs the tests in a container.
    def read_only(dialect, record, arguments, keywords):
        return sqlite3.connect(f"{Path(arguments[0]).as_uri()}?mode=ro", uri=True, **keywords)

    event.listen(Engine, "do_connect", read_only)
    try:
        assert kappa() == pytest.approx(5 / 13)
        assert "may write to the file" in run("ingest", name, "--round", "r1", code=1).stderr
    finally:
        event.remove(Engine, "do_connect", read_only)


def test_a_read_only_postgres_can_be_read_but_not_changed(postgres, run, monkeypatch):
    url, load = postgres.new_database(), ("ingest", write("first.csv", PANEL_ROWS), "--round", "r1")
    run(*load, "--db", url)
    monkeypatch.setenv("ANNOLAB_DB", f"{url}?options=-c%20default_transaction_read_only%3Don")
    assert kappa() == pytest.approx(5 / 13)
    assert "read-only" in run(*load, code=1).stderr
    assert run(*load, "--db", url, "--json").json["batch"] == 2


def test_no_export_or_stored_batch_holds_the_password(postgres, run, monkeypatch):
    url = postgres.new_database()
    assert PASSWORD in url
    monkeypatch.setenv("ANNOLAB_DB", url)
    said = [
        run("ingest", write("first.csv", PANEL_ROWS), "--round", "r1", "--db", url, "--json"),
        run("batches", "--json"),
        run(),
        run("export", "labels", "-o", "labels.csv", "--json"),
        run("report", "-o", "report.html", "--json"),
        run("db", "backup", "--json"),
        run("db", "copy", postgres.new_database(), "--json"),
    ]
    assert PASSWORD not in "".join(result.output for result in said)
    assert not [path for path in Path().iterdir() if PASSWORD.encode() in path.read_bytes()]


@pytest.mark.parametrize("damage", ["cut", "overwritten"])
def test_a_corrupt_store_is_refused_untouched(run, damage):
    name = write("first.csv", PANEL_ROWS)
    run("ingest", name, "--round", "r1")
    whole = Path("annolab.db").read_bytes()
    broken = whole[: len(whole) // 2] + (b"" if damage == "cut" else b"\x7f" * (len(whole) // 2))
    Path("annolab.db").write_bytes(broken)
    assert "restore it from a backup" in run("agreement", code=1).stderr
    assert "restore it from a backup" in run("ingest", name, "--round", "r2", code=1).stderr
    assert Path("annolab.db").read_bytes() == broken


def test_postgres_stopped_half_way(postgres, run, monkeypatch):
    with running(find_binaries(), durable=True) as server:
        monkeypatch.setenv("ANNOLAB_DB", server.new_database())
        run("ingest", write("first.csv", PANEL_ROWS), "--round", "r1")
        load = ("ingest", write("next.csv", NEW_ROWS, "text"), "--round", "r2", "--json")

        def stop(connection, cursor, statement, *rest):
            if statement.startswith("INSERT INTO parts"):
                server.stop()

        event.listen(Engine, "after_cursor_execute", stop)
        try:
            assert "Check that the server is running" in run(*load, code=1).stderr
        finally:
            event.remove(Engine, "after_cursor_execute", stop)
            server.start()
        assert [row["round"] for row in run("rounds", "--json").json["rounds"]] == ["r1"]
        assert run(*load).json["batch"] == 2


def whole_batches(project):
    """Say whether there is a round yet, having checked that no batch of 50 shows in part."""
    try:
        rounds = project.rounds().to_dict()["rounds"]
    except annolab.StoreError as error:
        assert "There is no store" in str(error)
        return False
    assert all(row["labels"] % 50 == 0 for row in rounds)
    return bool(rounds)


def test_eight_writers_from_an_empty_store_while_others_read_and_rule(db):
    def write_labels(number):
        rows = [(f"o{i}", f"reviewer{number}", "AB"[i % (number + 2) == 0]) for i in range(50)]
        name = write(f"{number}.csv", rows)
        command = [sys.executable, "-m", "annolab", "ingest", name, "--round", "r1"]
        return subprocess.run(command, capture_output=True, text=True)

    with ThreadPoolExecutor(8) as pool, annolab.open() as project:
        writers = [pool.submit(write_labels, number) for number in range(8)]
        while not whole_batches(project) and not all(writer.done() for writer in writers):
            time.sleep(0.05)
        # The server needs a round, so it starts as soon as the first writer has made one.
        with serving(project) as link, httpx.Client(base_url=link, trust_env=False) as client:
            made = 0
            while not (made and all(writer.done() for writer in writers)):
                assert whole_batches(project)
                assert [client.get(page).status_code for page in ("/", "/list")] == [200, 200]
                changes = {"category": ["B"], "cause": "gold"}
                sent = {"rulings": [{"question": 1, "object_id": 1, "seen": 0, "changes": changes}]}
                answer = client.post("/rulings", json=sent, headers={"Origin": link.rstrip("/")})
                assert answer.status_code == 200, answer.text
                made += 1
        assert project.card("r1", "o0").revision == made
    assert [writer.result().stderr for writer in writers] == [""] * 8
    assert sum("Created the store" in writer.result().stdout for writer in writers) == 1
    assert len(stored("r1")) == 400
    assert_sound(db)
