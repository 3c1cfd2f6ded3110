"""Gold and repeats that are mixed into a round. All labels are simulated."""

from pathlib import Path

import httpx
import pytest

import annolab
from tests.coders import fill, read_csv, write_csv
from tests.labels import write
from tests.screens import flat
from tests.serving import serving

# On the fresh objects agreement is 1/2, as is chance.
FRESH = {"f0": "aa", "f1": "ab", "f2": "ba", "f3": "bb"}
GOLD = {"g0": "aa", "g1": "bb", "g2": "aa", "g3": "ba"}
KNOWN = {"g0": "a", "g1": "b", "g2": "a", "g3": "b"}


@pytest.fixture
def project():
    Path("book.csv").write_text("question,category\nq,a\nq,b\n")
    write_csv("pool.csv", [("id", "text"), *((name, f"Post {name}") for name in FRESH)])
    rows = [(o, who, KNOWN[o], KNOWN[o], f"Post {o}") for o in GOLD for who in "AB"]
    with annolab.open() as project:
        project.codebook_add("book.csv")
        project.ingest(write("pilot.csv", rows, "gold", "text"), round="pilot", gold_column="gold")
        yield project


def label_round(project, **draw):
    handed = project.next("pool.csv", "main", name="main", reviewers="A,B", **draw)
    for place, sheet in enumerate(handed.sheets):
        fill(sheet.file, lambda row, at=place: {"q": (FRESH | GOLD)[row["text"][-2:]][at]})
    project.ingest("main")


def test_gold_is_marked_and_does_not_count_in_agreement(project):
    label_round(project, fresh=4, gold=4)
    found = project.agreement()
    assert (found.kappa.value, found.question().pairable) == (0, 4)
    assert found.to_dict()["gold"] == {"objects": 4, "counted": False, "answers": 8, "correct": 7}
    said = "(4) are not counted in agreement; 7 of 8 answers matched"
    methods = project.agreement(methods=True).methods
    assert said in flat(found) and said in methods and "shown before" not in methods
    assert project.rounds().rounds[-1].questions[0].kappa.value == 0
    assert project.agreement(keep_gold=True).kappa.value == pytest.approx((5 / 8 - 1 / 2) * 2)

    assert {one.name for one in project.queue().question().queue} == {"f1", "f2", "g3"}
    project.export_consensus("consensus.csv")
    assert len(read_csv("consensus.csv")) == 8

    project.export_labels("all.csv")
    with annolab.open("copy.db") as copy:
        copy.ingest("all.csv")
        assert copy.agreement().to_dict() == found.to_dict()
    assert annolab.check("all.csv").question().pairable == 4


def test_postgres_keeps_which_objects_were_gold(project, postgres):
    label_round(project, fresh=4, gold=4)
    project.db_copy(address := postgres.new_database())
    with annolab.open(address) as copy:
        assert copy.agreement().question().pairable == 4


def test_gold_alone_is_the_round(project):
    label_round(project, gold=4)
    found = project.agreement()
    assert (found.question().pairable, found.gold) == (4, None)


def test_the_methods_say_that_repeats_count(project):
    label_round(project, fresh=4, repeat=3)
    assert "Of the 7 objects measured, 3 had been shown" in project.agreement(methods=True).methods
    assert "had been shown" not in project.agreement(methods=True, fresh=True).methods


def test_a_rounds_share_of_new_objects_counts_each_object_once():
    rows = [("r1", "old", "q"), ("r2", "old", "q"), ("r2", "new", "q"), ("r2", "new", "more")]
    columns = ("round", "object", "question", "reviewer", "label")
    file = write("a.csv", [(*row, who, "a") for row in rows for who in "AB"], columns=columns)
    with annolab.open() as project:
        project.ingest(file, round_column="round", repeat=True)
        assert project.rounds().rounds[-1].fresh == 1 / 2


def test_the_report_and_the_meeting_count_split_gold_as_the_queue_does(project):
    label_round(project, fresh=4, gold=4)
    project.report("r.html")
    assert "Discuss the 3 splits" in Path("r.html").read_text(encoding="utf-8")
    with serving(project) as link:
        assert "3 split objects" in httpx.get(f"{link}list", trust_env=False).text
