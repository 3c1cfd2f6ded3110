"""Other systems, versions and servers, as far as this one can stand in for them."""

import codecs
import csv
import errno
import io
import mimetypes
import re
import sqlite3
import subprocess
import sys
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace
from urllib.parse import quote

import psycopg
import pytest

import annolab
from annolab.core.text import shell_word
from annolab.features.meeting import review
from annolab.store.database import parse_address
from annolab.web.app import make_app
from annolab.web.guard import Access
from annolab.web.media import MediaFolder
from tests import windows
from tests.labels import PANEL_ROWS, stored, write
from tests.postgres import PASSWORD

MARK = codecs.BOM_UTF8
ROWS = [
    (f"Łódź {n}", who, "да" if (n + at) % 3 else "нет", f"Première {n}\nligne")
    for n in range(12)
    for at, who in enumerate(["CON", "a:b?"])
]
WEEK = """
demo
init
ingest lab*.csv --round "w/1*"
ingest labels.csv --round second --repeat
codebook draft -o book.csv
codebook add book.csv
codebook show -o book.html
queue -o meeting.xlsx
report -o report.html
report -o report.html
export labels -o out.csv
export dataset -o out.parquet
export dataset -o out.xlsx
export workbook -o out.xlsx
next pool.csv --fresh 4 --name nul. --reviewers CON,a:b? -o sheets
db backup
db copy copy.db
erase --object "Łódź 1" --yes
"""


def on_windows(commands, **settings):
    command = [sys.executable, "-X", "warn_default_encoding", "-P", windows.__file__, *commands]
    return subprocess.run(command, **{"stdout": subprocess.PIPE, "check": True, **settings})


def test_a_week_on_windows():
    write("labels.csv", ROWS, "text")
    write("pool.csv", [(f"p{n}", f"Fresh {n}") for n in range(9)], columns=("id", "text"))
    on_windows(WEEK.strip().splitlines())
    assert sorted(path.name for path in Path("sheets").iterdir()) == [
        "nul_-CON.xlsx",
        "nul_-a_b_.xlsx",
    ]


def test_on_windows_patterns_stay_patterns_and_redirected_csv_is_plain_utf_8(run):
    Path("raters.csv").write_text("id,rater1,rater2\nŁódź,да,нет\nb,да,да\n", encoding="utf-8")
    run("ingest", "rat*.csv", "--round", "r")
    table, _, screen = on_windows(["queue --csv", "check *.csv --wide rater*"]).stdout.partition(
        b"Read 4 labels"
    )
    assert screen
    assert table.count(b"\r") == table.count(b"\r\n") == 2
    assert not table.startswith(MARK)
    (row,) = csv.DictReader(io.StringIO(table.decode()))
    assert row["object"] == "Łódź"


def test_a_file_that_excel_has_open_stays_and_the_remedy_says_to_close_it(run):
    run("ingest", write("a.csv", PANEL_ROWS), "--round", "r")
    Path("out.csv").write_text("open")
    with Path("out.csv").open() as held:
        settings = {"pass_fds": [held.fileno()], "stderr": subprocess.PIPE, "check": False}
        refused = on_windows(["export labels -o out.csv"], **settings)
    assert (refused.returncode, b"Close it" in refused.stderr) == (1, True)
    assert Path("out.csv").read_text() == "open"
    assert not list(Path().glob(".annolab*"))


def test_csv_files_are_marked_for_excel_and_read_back(run):
    run("ingest", write("labels.csv", ROWS, "text"), "--round", "r")
    before = stored("r")
    run("codebook", "draft", "-o", "book.csv")
    run("codebook", "add", "book.csv")
    run("decide", "r", "Łódź 0", "--category", "да")
    for what in ("labels", "rulings", "consensus", "dataset"):
        run("export", what, "-o", f"{what}.out.csv")
    for path in [Path("book.csv"), *Path().glob("*.out.csv")]:
        data = path.read_bytes()
        assert (data.rfind(MARK), "да".encode() in data, b"\r\r" in data) == (0, True, False)
    Path("annolab.db").unlink()
    run("ingest", "labels.out.csv")
    assert stored("r") == before


def test_tasks_are_marked_for_people_and_not_for_tools(run):
    run("ingest", write("labels.csv", ROWS, "text"), "--round", "r")
    write("pool.csv", [("é", "Déjà vu")], columns=("id", "text"))
    files = {"csv": "t.csv", "mturk": "m.csv", "label-studio": "t.json", "prodigy": "t.jsonl"}
    for tool, name in files.items():
        run("next", "pool.csv", "--fresh", "1", "--format", tool, "-o", name)
        assert Path(name).read_bytes().startswith(MARK) == (tool == "csv")
    assert Path("m.csv").read_bytes() == "annolab_id,text\né,Déjà vu\n".encode()


@pytest.mark.parametrize(
    ("word", "spelt"),
    [
        ("a,b", "a,b"),
        ("-1=low", "-1=low"),
        ("a,", '"a,"'),
        ("@none", '"@none"'),
        ("-a.b", '"-a.b"'),
        ("it's <b>", '"it\'s <b>"'),
        ("wow!", '"wow!"'),
        ("US$=cash", '"US$=cash"'),
        ('5" disk', '"5"" disk"'),
        (r"\\server\share\a.db", r'"\\server\share\a.db"'),
        ("my folder\\", r'"my folder\\"'),
        ("it's $(x)", "'it''s $(x)'"),
    ],
)
def test_suggested_words_are_quoted_for_the_shells_of_the_system(word, spelt, monkeypatch):
    """The spellings follow Microsoft's rules for C arguments and PowerShell's for quoting."""
    echoed = subprocess.check_output(["sh", "-c", f"printf %s {shell_word(word)}"], text=True)
    assert echoed == word
    monkeypatch.setattr("annolab.core.text.sys", SimpleNamespace(platform="win32"))
    assert shell_word(word) == spelt


def test_no_message_suggests_what_only_a_posix_shell_takes():
    posix = re.compile(
        r"""(?<![\w"])--[a-z-]+ '|\$\([a-z]+ |export [A-Z_]+=|\b[A-Z_]+=\S+ annolab"""
    )
    for path in Path(annolab.__file__).parent.rglob("*.py"):
        assert not posix.findall(path.read_text(encoding="utf-8")), path


def test_the_arrow_keys_of_windows(monkeypatch):
    monkeypatch.setattr(review, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr("click.getchar", iter(["\xe0M", "\xe0K", "\r"]).__next__)
    with review.single_keys():
        assert [review.read_key() for _ in range(3)] == ["s", "b", review.ENTER]


def test_on_windows_a_reader_that_leaves_early_causes_no_traceback(run, monkeypatch):
    def write_to_nobody(*_, **__):
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr("annolab.render.terminal.show", write_to_nobody)
    monkeypatch.setattr(
        "annolab.cli.group.sys", SimpleNamespace(platform="win32", stdout=sys.stdout)
    )
    assert not run("check", write("a.csv", PANEL_ROWS), code=1).output


def test_on_windows_a_picture_on_another_host_is_not_looked_for():
    resolved = []

    class Recorded(PureWindowsPath):
        def resolve(self):
            resolved.append(str(self))
            raise OSError

    folder = MediaFolder(Recorded(r"C:\media"))
    for path in (r"\\host\share\a.png", "//host/share/a.png", r"c:\media\a.png"):
        folder._inside(path)
    assert resolved == [r"c:\media\a.png"]


def test_scripts_keep_their_type_whatever_the_registry_says(run):
    run("ingest", write("a.csv", PANEL_ROWS), "--round", "r")
    mimetypes.add_type("text/plain", ".js")
    with annolab.open() as project:
        client = make_app(project, Access(host="127.0.0.1", token=None), None).test_client()
        with client.get("/static/page.js") as response:
            assert response.mimetype == "text/javascript"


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
