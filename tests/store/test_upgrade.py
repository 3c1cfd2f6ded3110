"""A store that version 0.2.0 kept for three weeks, as `frozen/write_weeks.py` tells them."""

import os
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

from annolab import StoreError
from annolab.cli.group import commands
from annolab.store.database import Database
from tests.labels import stored, write
from tests.store.test_database import execute
from tests.store.test_faults import assert_sound, interrupted
from tests.store.test_frozen import FROZEN, thaw
from tests.store.weeks import figures

WORKED_EXAMPLE = (24, pytest.approx(5 / 13))


@pytest.fixture(autouse=True)
def old_store(db):
    thaw(FROZEN / "weeks/annolab_0001", db)


def rulings(run):
    run("export", "rulings", "-o", "rulings.csv")
    return [line.split(",") for line in Path("rulings.csv").read_text().splitlines()[1:]]


def test_it_opens_whole(project, run):
    assert figures(project) == dict.fromkeys(["pilot", "two", "three"], WORKED_EXAMPLE)
    assert {who for _, who in stored("two")} == {"ana", "ben", "cy"}
    assert [(*row[:4], row[-1]) for row in rulings(run)] == [
        ("pilot", "label", "a2", "A", "short 2"),
        ("pilot", "label", "a3", "B", "short 3"),
        ("three", "label", "c3", "A", "other 3"),
    ]
    assert [one.batch for one in project.batches().batches if one.undone] == [1, 3, 6, 8]


def test_its_short_texts_are_now_recognised(project, db):
    assert [one.fresh for one in project.rounds().rounds] == [1, 0, 1]
    with pytest.raises(StoreError, match="append-only"):
        execute(db, "UPDATE contents SET digest = 0")


def test_its_old_names_still_hold_and_its_acts_can_be_taken_back(project, run):
    assert project.round_status("one").round_name == "pilot"
    rows = [("b0", "benny", "A"), ("b0", "3", "A")]
    assert project.ingest(write("a.csv", rows), round="two").unchanged == 2
    project.reviewer_unmerge("benny")
    assert {who for _, who in stored("two")} == {"ana", "benny", "cy"}
    project.decide("pilot", "a3", withdraw=True)
    assert project.undo(7).rulings == 1
    assert [row[2] for row in rulings(run)] == ["a2"]
    reused = write("b.csv", [("x0", "ana", "A", "Not the undone text")], "text")
    assert project.ingest(reused, round="four").added == 1


def contents(db):
    """Read every row of every table, whatever the store's format."""
    with closing(Database(db)) as database, database._transaction(write=False) as connection:
        names = connection.dialect.get_table_names(connection)
        read = connection.exec_driver_sql
        return {name: sorted(map(repr, read(f"SELECT * FROM {name}"))) for name in names}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="faults are made with POSIX signals")
def test_a_kill_at_any_point_of_the_upgrade_loses_nothing(project, db):
    before = contents(db)
    for _ in interrupted("SIGKILL", "db", "upgrade", stride=2):
        assert contents(db) == before
        assert_sound(db)
    assert contents(db)["labels"] == before["labels"]
    assert [one.fresh for one in project.rounds().rounds] == [1, 0, 1]


def test_tab_starts_no_upgrade(db, run):
    def offered():
        env = {
            "_ANNOLAB_COMPLETE": "bash_complete",
            "COMP_WORDS": "annolab queue p",
            "COMP_CWORD": "2",
        }
        return CliRunner().invoke(commands, prog_name="annolab", env=env).stdout

    before = contents(db), sorted(Path().iterdir())
    assert "pilot" not in offered()
    assert (contents(db), sorted(Path().iterdir())) == before
    run("db", "upgrade")
    assert "pilot" in offered()
