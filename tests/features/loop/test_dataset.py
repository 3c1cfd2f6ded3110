"""The final data set. All labels are simulated, and the right answers are worked out by hand."""

import json
from collections import Counter
from pathlib import Path

import numpy as np
import openpyxl
import pyarrow.parquet as pq
import pytest

import annolab
from tests.coders import read_csv, write_csv
from tests.screens import flat

CODEBOOK = """
questions:
  barrier:
    categories: ["Yes", "No"]
  type:
    only_if: barrier = Yes
    categories: [Cost, Time, Fear, Other]
"""


@pytest.fixture
def project():
    with annolab.open() as project:
        yield project


def add_codebook(project, text):
    Path("book.yaml").write_text(text)
    project.codebook_add("book.yaml")


def ingest(project, round_name, answers, people="ABC", **options):
    """Load each object's answers, which are written as `Yes/Cost No`, one for each reviewer."""
    rows = [
        (name, who, *[*answer.split("/"), ""][:2])
        for name, given in answers.items()
        for who, answer in zip(people, given.split(), strict=False)
    ]
    write_csv("labels.csv", [("object", "reviewer", "barrier", "type"), *rows])
    project.ingest("labels.csv", round=round_name, label_column=["barrier", "type"], **options)


def cells(project, *columns):
    project.export_dataset("data.csv")
    return {name: tuple(row[c] for c in columns) for name, row in read_csv("data.csv").items()}


def test_the_parents_final_answer_decides_and_blanks_are_told_apart(project, run):
    add_codebook(project, CODEBOOK)
    answers = {
        "outvoted": "No No Yes/Cost",
        "agreed": "Yes/Time Yes/Time Yes/Cost",
        "tied": "Yes/Cost No",
        "child tied": "Yes/Cost Yes/Time No/Cost",
        "ruled yes": "No No Yes/Cost",
        "ruled no": "Yes/Cost Yes/Cost No",
        "left out": "Yes Yes",
    }
    ingest(project, "one", answers)
    project.decide("one", "ruled yes", question="barrier", category="Yes", cause="slip")
    project.decide("one", "ruled no", question="type", category="Time", cause="slip")
    project.decide("one", "ruled no", question="barrier", category="No", cause="slip")
    write_csv("pool.csv", [("id", "text", "source"), ("unreturned", "=A simulated post", "forum")])
    project.next("pool.csv", "out", fresh=1, name="two", reviewers="A")
    assert cells(
        project, "barrier", "barrier_source", "barrier_support", "type", "type_source"
    ) == {
        "outvoted": ("No", "consensus", "0.667", "", "does not apply"),
        "agreed": ("Yes", "consensus", "1", "Time", "consensus"),
        "tied": ("", "unresolved", "", "", "unresolved"),
        "child tied": ("Yes", "consensus", "0.667", "", "unresolved"),
        "ruled yes": ("Yes", "ruling", "0.333", "Cost", "single label"),
        "ruled no": ("No", "ruling", "0.333", "", "does not apply"),
        "left out": ("Yes", "consensus", "1", "", "not labelled"),
        "unreturned": ("", "not labelled", "", "", "not labelled"),
    }
    assert cells(project, "round", "text", "source")["unreturned"] == (
        "two",
        "'=A simulated post",
        "forum",
    )
    screen = flat(run("export", "dataset", "-o", "data.csv"))
    assert "Unresolved on 2 objects: child tied and tied." in screen
    assert "Not labelled on 2 objects: left out and unreturned." in screen
    assert project.export_dataset("data.csv").questions[1].does_not_apply == (
        "outvoted",
        "ruled no",
    )


def test_skip_logic_that_only_the_labels_show_is_followed(project):
    ingest(project, "one", {"1": "No No Yes/Cost", "2": "Yes/Time Yes/Time", "3": "No No No"})
    assert cells(project, "barrier", "type", "type_source")["1"] == ("No", "", "does not apply")


def test_a_ruling_outranks_gold_which_outranks_the_latest_round_but_onboarding(project):
    def load(round_name, answers, people="ABC", gold=None, **options):
        rows = [
            (name, who, answer, (gold or {}).get(name, ""))
            for name, given in answers.items()
            for who, answer in zip(people, given, strict=False)
        ]
        write_csv("labels.csv", [("object", "reviewer", "label", "gold"), *rows])
        project.ingest("labels.csv", round=round_name, gold_column="gold", **options)

    load("one", dict.fromkeys(["ruled", "gold", "again", "edited", "open"], "xxy"))
    project.decide("one", "ruled", category="y", cause="slip")
    project.decide("one", "open", category="y", cause="slip")
    project.decide("one", "open", cause="ambiguous")
    load("one", {"edited": "xyy"})
    later = dict.fromkeys(["ruled", "gold", "again"], "zzz")
    load("two", later, gold={"ruled": "x", "gold": "x"}, repeat=True)
    load("onboarding", {"again": "x", "gold": "y", "unseen": "y"}, people="N")
    assert cells(project, "label", "label_source", "label_support", "label_labels") == {
        "ruled": ("y", "ruling", "0", "3"),
        "gold": ("x", "gold", "0", "3"),
        "again": ("z", "consensus", "1", "3"),
        "edited": ("y", "consensus", "0.667", "3"),
        "open": ("x", "consensus", "0.667", "3"),
        "unseen": ("", "not labelled", "", "0"),
    }
    rounds = cells(project, "round")
    assert (rounds["again"], rounds["unseen"]) == (("two",), ("onboarding",))


def test_answers_follow_renames_and_merges_and_are_stale_after_a_split(project):
    add_codebook(project, CODEBOOK)
    answers = {
        "merged": "Yes/Cost Yes/Time Yes/Other",
        "split": "Yes/Fear Yes/Fear",
        "relabelled": "Yes/Fear Yes/Fear No",
        "renamed": "No No",
    }
    ingest(project, "one", answers)
    project.decide("one", "relabelled", question="type", category="Fear", cause="slip")
    revised = """
questions:
  barrier:
    categories:
      - id: "Yes"
      - {id: Absent, replaces: ["No"]}
  type:
    only_if: barrier = Yes
    categories:
      - {id: Means, replaces: [Cost, Time]}
      - {id: Shame, split_from: Fear}
      - {id: Pain, split_from: Fear}
      - id: Other
"""
    add_codebook(project, revised)
    ingest(project, "two", {"relabelled": "Yes/Pain Yes/Pain"}, repeat=True)
    assert cells(project, "barrier", "type", "type_source", "type_support", "type_stale") == {
        "merged": ("Yes", "Means", "consensus", "0.667", "FALSE"),
        "split": ("Yes", "Fear", "consensus", "1", "TRUE"),
        "relabelled": ("Yes", "Pain", "consensus", "1", "FALSE"),
        "renamed": ("Absent", "", "does not apply", "", "FALSE"),
    }


def test_an_object_that_came_back_under_another_id_has_one_row(project):
    texts = {"again": "A simulated post that comes again", "once": "Another simulated post"}
    for round_name, rows in {
        "one": [(1, "again", "x"), (2, "once", "x")],
        "two": [(9, "again", "y")],
    }.items():
        labels = [(key, texts[text], who, label) for key, text, label in rows for who in "AB"]
        write_csv("labels.csv", [("id", "text", "reviewer", "label"), *labels])
        project.ingest("labels.csv", round=round_name)
    assert cells(project, "later_ids", "round", "label") == {
        "1": ("9", "two", "y"),
        "2": ("", "one", "x"),
    }


def test_every_format_holds_the_same_answers_and_text_stays_text(project):
    questions = {"tone": ["-1", "-1", "1", "0"], "round": ["a;b", "a;b", "a", "a"]}
    rows = [
        ("007" if at < 2 else "8", "=1+1" if at < 2 else "Two", "AB"[at % 2], question, label)
        for question, labels in questions.items()
        for at, label in enumerate(labels)
    ]
    write_csv("labels.csv", [("id", "text", "reviewer", "question", "label"), *rows])
    project.ingest("labels.csv", round="one", multi=";")
    for suffix in ("csv", "xlsx", "jsonl", "parquet"):
        project.export_dataset(f"data.{suffix}")
    records = list(map(json.loads, Path("data.jsonl").read_text().splitlines()))
    assert records == pq.read_table("data.parquet").to_pylist()
    assert [
        (r["object"], r["round_"], r["tone"], r["round"], r["tone_support"]) for r in records
    ] == [
        ("007", "one", "-1", ["a", "b"], 1),
        ("8", "one", None, ["a"], None),
    ]
    assert read_csv("data.csv")["007"]["tone"] == "-1"
    tab = openpyxl.load_workbook("data.xlsx").active
    assert [cell.value for cell in tab[1]] == list(records[0])
    assert [cell.value for cell in tab[2]][:8] == [
        "007",
        "one",
        "=1+1",
        "-1",
        '["a", "b"]',
        "consensus",
        1,
        2,
    ]
    assert tab["C2"].data_type == "s"


def test_a_random_study_has_the_mode_of_each_objects_last_round(project):
    rng = np.random.default_rng(0)
    rows = [
        (f"r{week}", f"o{key}", f"p{who}", "xyz"[rng.integers(3)])
        for week in range(3)
        for key in rng.choice(60, 30, replace=False)
        for who in rng.choice(5, rng.integers(1, 6), replace=False)
    ]
    project.ingest(write_csv("labels.csv", [("round", "object", "reviewer", "label"), *rows]))
    votes = {}
    for week, name, _, label in rows:
        votes.setdefault(name, {}).setdefault(week, Counter())[label] += 1
    modes = {name: weeks[max(weeks)].most_common(2) for name, weeks in votes.items()}
    assert cells(project, "label") == {
        name: ("" if rest and rest[0][1] == times else label,)
        for name, ((label, times), *rest) in modes.items()
    }
