"""No file is more readable than the store that it is written from."""

import os
import stat
from pathlib import Path

import pytest

from annolab.core.access import Access
from annolab.render.files import replacing
from tests.labels import PANEL_ROWS, write
from tests.store.test_frozen import FROZEN, thaw

pytestmark = pytest.mark.skipif(not hasattr(os, "chown"), reason="modes are POSIX's")
CODEBOOK = "questions:\n  label:\n    categories: [{{id: A, definition: {}}}, B]\n"
WRITERS = {
    "backup.db": "db backup",
    "copy.db": "db copy",
    "labels.csv": "export labels -o",
    "rulings.csv": "export rulings -o",
    "consensus.csv": "export consensus -o",
    "audit.xlsx": "export workbook -o",
    "report.html": "report -o",
    "pair.html": "pair r1 one two --report",
    "draft.yaml": "codebook draft --force -o",
    "tasks.csv": "next --repeat 2 -o",
    "stale.json": "next --stale -o",
}


def mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


@pytest.fixture
def write_all(run):
    """Fill the default store, and return what writes every kind of file from it."""
    for name, words in (("v1.yaml", "First"), ("v2.yaml", "Second")):
        Path(name).write_text(CODEBOOK.format(words))
    run("codebook", "add", "v1.yaml")
    run("ingest", write("in.csv", PANEL_ROWS), "--round", "r1")
    run("codebook", "add", "v2.yaml")

    def write_all():
        for name, words in WRITERS.items():
            run(*words.split(), name)
        return {name: mode(name) for name in WRITERS}

    return write_all


@pytest.fixture
def other_group():
    groups = [12345] if os.geteuid() == 0 else set(os.getgroups()) - {os.getegid()}
    return min(groups) if groups else pytest.skip("this user has only one group")


def test_a_private_store_and_postgres_give_private_files(db, write_all):
    if Path(db).exists():
        Path(db).chmod(0o600)
    assert write_all() == dict.fromkeys(WRITERS, 0o600)


@pytest.mark.parametrize(
    ("store", "umask", "files"),
    [(0o644, 0o022, 0o644), (0o640, 0o022, 0o640), (0o666, 0o022, 0o644), (0o644, 0o077, 0o600)],
)
def test_files_allow_what_both_the_store_and_the_umask_do(write_all, store, umask, files):
    Path("annolab.db").chmod(store)
    os.umask(umask)
    assert write_all() == dict.fromkeys(WRITERS, files)


@pytest.mark.parametrize(("store", "old", "new"), [(0o600, 0o666, 0o600), (0o644, 0o600, 0o600)])
def test_a_replaced_file_lends_no_rights_and_gains_none(write_all, store, old, new):
    Path("annolab.db").chmod(store)
    for name in WRITERS.keys() - {"backup.db"}:
        Path(name).touch()
        Path(name).chmod(old)
    modes = write_all()
    assert {modes[name] for name in WRITERS.keys() - {"backup.db"}} == {new}


def test_files_take_the_group_that_may_read_the_store(write_all, other_group):
    os.chown("annolab.db", -1, other_group)
    Path("annolab.db").chmod(0o640)
    assert write_all() == dict.fromkeys(WRITERS, 0o640)
    assert {Path(name).stat().st_gid for name in WRITERS} == {other_group}


@pytest.mark.parametrize("store", [0o640, 0o604])
def test_a_group_that_cannot_be_given_leaves_the_owner_alone(store, other_group, monkeypatch):
    def refuse(*arguments):
        raise PermissionError

    monkeypatch.setattr(os, "chown", refuse)
    Access(store, other_group).create(Path("file"))
    assert mode("file") == 0o600


def test_the_scratch_file_is_private_from_its_creation(monkeypatch):
    monkeypatch.setattr(Path, "chmod", lambda *arguments: None)
    with replacing("file", Access(0o600)) as scratch:
        assert mode(scratch) == 0o600


def test_an_upgrades_backup_is_private(run):
    thaw(FROZEN / "annolab_0001", "annolab.db")
    Path("annolab.db").chmod(0o600)
    assert mode(run("db", "upgrade", "--json").json["backup"]) == 0o600


def test_a_store_that_is_not_copied_into_keeps_its_mode(write_all, run):
    run("db", "copy", "other.db")
    Path("annolab.db").chmod(0o600)
    run("db", "copy", "other.db", code=1)
    assert mode("other.db") == 0o644
