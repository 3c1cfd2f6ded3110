"""Rule 3: a task stays in its round."""

import csv
import json
from pathlib import Path

import pytest

import annolab
from tests.labels import stored
from tests.store.weeks import export
from tests.tools.support import annotation, picked, task

CASES = Path(__file__).parents[1] / "cases/history"


def consensus(run, *options):
    run("export", "consensus", "--question", "topic", "-o", "c.csv", *options)
    with Path("c.csv").open(encoding="utf-8-sig") as file:
        return {row["object"]: row["label"] for row in csv.DictReader(file)}


@pytest.mark.parametrize("together", [False, True])
def test_a_second_label_joins_the_first(project, together):
    folder = CASES / "straggler"
    if together:
        names = [
            export(json.loads((folder / f"{old}.json").read_text()), f"{new}.json")
            for old, new in (("monday", "wk1"), ("next-monday", "wk2"))
        ]
        project.ingest(names, name_pattern="{round}")
    else:
        project.ingest(folder / "monday.json", round="wk1")
        receipt = project.ingest(folder / "next-monday.json", round="wk2")
        assert receipt.joined == 60
        assert "Figures that moved" in str(receipt)
    (found,) = project.agreement("wk1", question="topic").to_dict()["questions"]
    assert (found["counted"]["objects"], found["unanimous"]) == (21, 15)


def test_a_second_label_that_comes_by_itself_joins_the_first(project):
    project.ingest(export([task(1, annotation(1, 1, picked("A")))]), round="w1")
    project.ingest(export([task(1, annotation(2, 2, picked("B")))]), round="w2")
    assert stored("w1", "tone") == {("1", "1"): ("A", "A"), ("1", "2"): ("B", "B")}


def test_a_newcomer_can_be_given_a_round_on_old_tasks(project):
    first = annotation(1, 1, picked("A"))
    project.ingest(export([task(1, first)]), round="w1")
    both = export([task(1, first, annotation(2, 2, picked("B")))])
    project.ingest(both, round="training", repeat=True)
    assert project.ingest(both, round="w2").added == 0
    assert list(stored("training", "tone")) == [("1", "2")]


def test_two_copies_in_one_project_stay_apart(project):
    folder = CASES / "repeats-in-one-project"
    project.ingest(folder / "w1.json", round="w1")
    receipt = project.ingest(folder / "w2.json", round="w2", dry_run=True)
    assert (receipt.added, receipt.skipped, receipt.kept_in_other_rounds) == (18, 0, {"w1": 18})
    project.ingest(folder / "w2-after-edit.json", round="w2")
    status = project.round_status("w2")
    assert (status.labels, len(status.reviewers)) == (18, 2)


def test_a_prediction_waits_for_its_tasks_labels(project):
    guess = [
        {"id": 1, "model_version": "m", "result": [picked("A")], "created_at": "2026-01-01T01:01Z"}
    ]
    done = task(1, annotation(1, 1, picked("A")), predictions=guess)
    project.ingest(export([done, task(2, predictions=guess)]), round="w1")
    project.ingest(
        export([done, task(2, annotation(2, 1, picked("B")), predictions=guess)]), round="w2"
    )
    assert set(stored("w2", "tone")) == {("2", "1"), ("2", "m")}


@pytest.mark.parametrize("named", ["w2", "w1"])
def test_an_outsiders_ground_truth_is_only_gold(project, named):
    project.ingest(CASES / "ground-truth/before.json", round="w1")
    before = stored("w1", "topic")
    assert project.ingest(CASES / "ground-truth/after.json", round=named).added == 0
    assert [one.name for one in project.rounds().rounds] == ["w1"]
    assert stored("w1", "topic") == before
    scores = project.reviewers(question="topic").to_dict()["questions"][0]["accuracy"]
    assert [one["gold"]["objects"] for one in scores] == [3] * 8


def gold_scores(project):
    scores = project.reviewers().to_dict()["questions"][0]["accuracy"]
    return {one["reviewer"]: (one["gold"]["correct"], one["gold"]["objects"]) for one in scores}


def test_a_reviewers_ground_truth_stays_their_label_and_does_not_score_them(project, run):
    tasks = [
        task(
            i,
            annotation(2 * i, 1, picked("A"), ground_truth=True),
            annotation(2 * i + 1, 2, picked(label)),
        )
        for i, label in enumerate("AAB")
    ]
    assert project.ingest(export(tasks), round="w1").added == 6
    assert gold_scores(project) == {"2": (2, 3)}
    assert project.feedback("1").gold is None
    project.reviewer_rename("1", "lead")
    run("export", "labels", "-o", "all.csv")
    with annolab.open("again.db") as again:
        again.ingest("all.csv")
        assert gold_scores(again) == {"2": (2, 3)}


def test_a_mark_that_all_of_a_tasks_annotations_have_gives_no_gold(project):
    both = (annotation(n, n, picked("AB"[n - 1]), ground_truth=True) for n in (1, 2))
    receipt = project.ingest(export([task(1, *both)]), round="w1")
    assert (receipt.added, receipt.rulings) == (2, 0)


@pytest.mark.parametrize("options", [["--correction"], []])
def test_deleted_annotations_stay_blind_and_leave_the_final_labels(db, run, options):
    folder = CASES / "deleted-annotations"
    run("ingest", folder / "before.json", "--round", "p")
    receipt = run("ingest", folder / "after.json", "--round", "p", *options, "--json").json
    assert receipt["deletions"] == [
        {"round": "p", "object": name, "reviewer": "6"} for name in ("rd6fe04d", "r3c4b08a")
    ]
    assert stored("p", "topic")["r3c4b08a", "6"] == ("other", None)
    run("export", "labels", "-o", "all.csv")
    run("ingest", "all.csv", "--db", "again.db")
    for more in (["--revised"], [], ["--db", "again.db"]):
        final = consensus(run, *more)
        assert (final["rd6fe04d"], "r3c4b08a" in final) == ("feature_request", False)
    assert "deleted" in run("history", "r3c4b08a").stdout
    # An older export neither brings one back nor deletes what was made since.
    again = run("ingest", folder / "before.json", "--round", "p", "--json").json
    assert (again["deleted"], stored("p", "topic")["r3c4b08a", "6"][1]) == (0, None)
    run("undo", 2)
    assert consensus(run)["r3c4b08a"] == "other"


@pytest.mark.parametrize("part", ["one person's", "a period", "lone annotations"])
def test_a_part_of_an_export_deletes_nothing(project, part):
    work = [annotation(n, n, picked("A")) for n in (1, 2, 3)]
    project.ingest(export([task(1, *work)]), round="w1")
    if part == "one person's":
        receipt = project.ingest(export([task(1, work[2])]), round="w1")
    elif part == "a period":
        receipt = project.ingest("export.json", round="w1", since="2026-03-01T10:02Z")
    else:
        receipt = project.ingest(export([one | {"task": 1} for one in work[1:]]), round="w1")
    assert (receipt.deleted, receipt.added) == (0, 0)


def test_an_annotation_deleted_and_made_again_is_an_edit(project):
    kept = annotation(1, 1, picked("A"))
    project.ingest(export([task(1, kept, annotation(2, 2, picked("B")))]), round="w1")
    receipt = project.ingest(export([task(1, kept, annotation(9, 2, picked("A")))]), round="w2")
    assert (receipt.added, receipt.changed, receipt.deleted) == (0, 1, 0)
    assert stored("w1", "tone")["1", "2"] == ("B", "A")
