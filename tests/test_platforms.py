"""Other systems, versions and servers, as far as this one can stand in for them."""

import csv
import io
import sqlite3
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

import psycopg
import pytest

from annolab.store.database import parse_address
from tests.labels import PANEL_ROWS, write
from tests.postgres import PASSWORD

AS_ON_WINDOWS = """
import os, click.core, types
click.core.os = types.SimpleNamespace(**{**vars(os), "name": "nt"})
from annolab.cli import main
main()
"""


def test_on_windows_patterns_stay_patterns_and_redirected_csv_is_utf_8(run, monkeypatch):
    Path("raters.csv").write_text("id,rater1,rater2\nŁódź,да,нет\nb,да,да\n", encoding="utf-8")
    run("ingest", "rat*.csv", "--round", "r")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")

    def windows(*words):
        command = [sys.executable, "-c", AS_ON_WINDOWS, *words]
        return subprocess.run(command, capture_output=True, check=True).stdout

    assert b"Read 4 labels" in windows("check", "*.csv", "--wide", "rater*")
    (row,) = csv.DictReader(io.StringIO(windows("queue", "--csv").decode()))
    assert row["object"] == "Łódź"


def test_an_older_sqlite_and_a_newer_python(run, monkeypatch):
    """The one takes 999 variables a statement, and the other no timeout by position."""
    real = sqlite3.connect

    def connect(database, **settings):
        connection = real(database, **settings)
        connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 999)
        return connection

    monkeypatch.setattr(sqlite3, "connect", connect)
    monkeypatch.setattr(sqlite3.dbapi2, "connect", connect)
    rows = [(f"o{n}", who, "xy"[n % 2], f"Text {n}") for n in range(1200) for who in "ab"]
    for name in ("one", "two"):
        path = write(f"{name}.csv", rows, "text")
        assert run("ingest", path, "--round", name, "--repeat", "--json").json["added"] == 2400
    run("compare")
    run("db", "backup")


def test_postgres_addresses_as_psql_takes_them(run, postgres):
    name, port = postgres.new_database().rpartition("/")[2], postgres.port
    settings = f"dbname={name} user=annolab password={PASSWORD} host=127.0.0.1 port={port}"
    first = run("ingest", write("a.csv", PANEL_ROWS), "--round", "r", "--db", settings)
    two_hosts = f"postgresql://annolab:{PASSWORD}@127.0.0.1:{port},127.0.0.1:{port}/{name}"
    second = run("agreement", "--db", two_hosts)
    assert "24 labels" in second.stdout
    assert PASSWORD not in first.output + second.output
    assert [path.name for path in Path().iterdir()] == ["a.csv"]
    socket = parse_address(f"postgresql://lead@{quote('/run/postgresql', safe='')}/labels")
    assert (socket.url.host, socket.url.query["host"]) == (None, "/run/postgresql")


@pytest.mark.parametrize("has_schema", [True, False])
def test_a_role_that_does_not_own_the_database(run, postgres, has_schema):
    url, role = postgres.new_database(), f"lead{int(has_schema)}"
    with psycopg.connect(url, autocommit=True) as owner:
        owner.execute(f"CREATE ROLE {role} LOGIN PASSWORD '{PASSWORD}'")
        owner.execute("REVOKE CREATE ON SCHEMA public FROM PUBLIC")
        if has_schema:
            owner.execute(f"CREATE SCHEMA AUTHORIZATION {role}; CREATE TABLE other (n int)")
    words = ("--round", "r", "--db", url.replace("annolab:", f"{role}:"))
    result = run("ingest", write("a.csv", PANEL_ROWS), *words, code=0 if has_schema else 1)
    assert ("added 24 labels" if has_schema else "CREATE SCHEMA") in " ".join(result.output.split())
