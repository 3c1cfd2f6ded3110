"""Rule 2: new must be shown."""

import csv
import json
from datetime import timedelta
from pathlib import Path

import pytest

from tests.labels import stored, write
from tests.store.weeks import TEAM, expected, export, figures, sheet, stop, weeks
from tests.tools.support import annotation, picked, task

W1, W2, TRUTH = weeks()
MENDED = [(name, who, TRUTH[name], time) for name, who, _, time in W1]


def test_a_running_sheet_mended_after_the_meeting_stops(project):
    project.ingest(sheet("a.csv", W1), round="w1")
    running = sheet("b.csv", MENDED + W2)
    assert "new_only=" in stop(project.ingest, running, round="w2")
    project.ingest(running, round="w2", new_only=True)
    assert figures(project) == expected(w1=W1, w2=W2)
    assert round(figures(project)["w2"][1], 2) == 0.41


@pytest.mark.parametrize("header", ["updated_at", "timestamp"])
def test_an_edit_that_renews_its_time_stays_in_its_round(project, header):
    edited = [
        (name, who, TRUTH[name], time if label == TRUTH[name] else time + timedelta(days=2))
        for name, who, label, time in W1
    ]
    project.ingest(sheet("a.csv", W1, header), round="w1")
    assert project.ingest(sheet("b.csv", edited + W2, header), round="w2").changed == 51
    assert figures(project) == expected(w1=W1, w2=W2)


def test_a_shifted_clock_proves_nothing(project):
    project.ingest(sheet("a.csv", W1, "time"), round="w1")
    shifted = [(*row[:3], row[3] + timedelta(hours=1)) for row in W1 + W2]
    assert "new_only=" in stop(project.ingest, sheet("b.csv", shifted, "time"), round="w2")


def test_a_second_row_beside_the_old_one_is_asked_about(project):
    again = [(name, who, label, time + timedelta(days=7)) for name, who, label, time in MENDED[:30]]
    project.ingest(sheet("a.csv", W1, "time"), round="w1")
    running = sheet("b.csv", W1 + again + W2, "time")
    assert "If they are edits" in stop(project.ingest, running, round="w2")
    project.ingest(running, round="w2", repeat=True)
    assert figures(project) == expected(w1=W1, w2=again + W2)


@pytest.mark.parametrize("objects", [30, 31])
def test_half_count_as_repeats_and_the_receipt_names_the_option(project, objects):
    project.ingest(sheet("a.csv", W1), round="w1")
    name = sheet("b.csv", MENDED[: 3 * objects] + W2)
    if objects > 30:
        assert "repeat=" in stop(project.ingest, name, round="w2")
        return
    receipt = project.ingest(name, round="w2")
    assert (receipt.added, receipt.taken_as_repeats) == (270, {"w1": 90})
    assert "--new-only" in str(receipt)
    assert project.rounds().rounds[1].fresh == pytest.approx(60 / 90)


def test_files_that_name_their_rounds_are_not_asked(project):
    project.ingest(sheet("w1.csv", W1), name_pattern="{round}")
    project.ingest(sheet("w2.csv", MENDED), name_pattern="{round}")
    project.ingest(write("all.csv", [(*row[:3], "w3") for row in W1], "round"))
    assert figures(project) == expected(w1=W1, w2=MENDED, w3=W1)


def test_other_reviewers_or_another_question_need_no_proof(project):
    project.ingest(sheet("a.csv", W1), round="w1")
    others = [(name, f"{who}2", label) for name, who, label, _ in MENDED]
    assert project.ingest(sheet("b.csv", others), round="w2").added == 180
    topics = write("c.csv", [(*row[:3], "topic") for row in W1], "question")
    assert project.ingest(topics, round="w3").added == 180


def test_a_later_rounds_rows_do_not_slip_into_an_earlier_one(project):
    project.ingest(sheet("a.csv", W1), round="w1")
    project.ingest(sheet("b.csv", W2), round="w2")
    assert "new_only=" in stop(project.ingest, sheet("c.csv", W1 + W2), round="w1")


def test_the_tasks_that_annolab_drew_are_new_once(project):
    project.ingest(sheet("a.csv", W1), round="w1")
    project.next(None, "tasks.csv", repeat=45)
    with Path("tasks.csv").open(encoding="utf-8-sig") as file:
        drawn = {row["annolab_id"] for row in csv.DictReader(file)}
    again = [row for row in MENDED if row[0] in drawn]
    assert "new_only=" in stop(project.ingest, sheet("total.csv", MENDED), round="w2")
    for who in TEAM:
        receipt = project.ingest(sheet("b.csv", [r for r in again if r[1] == who]), round="w2")
        assert (receipt.added, receipt.taken_as_repeats) == (45, {})
    assert "new_only=" in stop(project.ingest, sheet("c.csv", again + W2), round="w3")


@pytest.mark.parametrize("task_ids", [0, 100], ids=["the same tasks", "new tasks"])
def test_another_annotation_id_proves_a_label_new(project, task_ids):
    for name, start, first_task in (("w1", 0, 0), ("w2", 25, task_ids)):
        tasks = [
            task(
                first_task + i,
                *(annotation(start + 2 * i + user, user, picked("AB"[i % 2])) for user in (1, 2)),
                data={"annolab_id": f"o{i}"},
            )
            for i in range(8)
        ]
        Path("export.json").write_text(json.dumps(tasks))
        assert project.ingest("export.json", round=name).added == 16
    assert len(stored("w2", "tone")) == 16


def test_a_renumbered_sheet_with_the_old_times_is_asked_about(project):
    def rows(prefix):
        return [(prefix + name, *rest, f"Text {name}") for name, *rest in W1]

    project.ingest(write("a.csv", rows(""), "time", "text"), round="w1")
    renumbered = write("b.csv", rows("x"), "time", "text")
    assert "under other ids" in stop(project.ingest, renumbered, round="w2")


V1 = "questions:\n  label:\n    categories: [yes, no, maybe]\n"


def revised(project, categories):
    Path("1.yaml").write_text(V1)
    Path("2.yaml").write_text(f"questions:\n  label:\n    categories: {categories}\n")
    project.codebook_add("1.yaml")
    project.ingest(sheet("a.csv", W1, "timestamp"), round="w1")
    project.codebook_add("2.yaml")


def respelt(rows, old, new):
    return [(name, who, new if label == old else label, time) for name, who, label, time in rows]


@pytest.mark.parametrize("first", ["maybe", "unsure"])
@pytest.mark.parametrize("second", ["maybe", "unsure"])
def test_a_renamed_category_is_known_by_both_names(project, run, first, second):
    revised(project, "[yes, no, {id: unsure, replaces: [maybe]}]")
    rows = respelt(W1, "maybe", first) + respelt(W2, "maybe", second)
    receipt = project.ingest(sheet("b.csv", rows, "timestamp"), round="w2")
    assert (receipt.added, receipt.changed, receipt.unchanged) == (180, 0, 180)
    assert figures(project) == expected(w1=W1, w2=W2)
    assert {blind for blind, _ in stored("w2").values()} == {"yes", "no", "unsure"}
    assert project.decide("w2", "w2-0", category="maybe").ruling.category == "unsure"
    run("agreement", "w1", "--revised")
    run("export", "labels", "-o", "all.csv")
    run("ingest", "all.csv", "--db", "again.db")


def test_old_rows_are_read_under_their_own_codebook(project):
    revised(project, "[no, {id: other, replaces: [yes, maybe]}]")
    second = respelt(respelt(W2, "maybe", "other"), "yes", "other")
    receipt = project.ingest(
        sheet("b.csv", respelt(W1, "yes", "other") + second, "time"), round="w2"
    )
    merged = sum(row[2] == "yes" for row in W1)
    assert (receipt.skipped_by_kind, receipt.missing) == ({"later category": merged}, 0)
    assert figures(project) == expected(w1=W1, w2=second)


def test_a_running_sheets_rulings_and_second_labels_stay_with_their_objects(project):
    project.ingest(sheet("a.csv", W1[1:]), round="w1")
    rows = [(*row[:3], "yes" if row[0] == "w1-5" else "") for row in W1 + W2]
    name = write("b.csv", rows, "agreed")
    receipt = project.ingest(name, round="w2", new_only=True, ruling_column="agreed")
    assert figures(project) == expected(w1=W1, w2=W2)
    assert project.card("w1", "w1-5").ruling.category == "yes"
    assert [(one.before.labels, one.after.labels) for one in receipt.shifts] == [(179, 180)]


def second_pass(rows):
    """Give other answers, a week later, to two objects in three."""
    return [
        (name, who, label if i % 9 < 3 else W2[i][2], time + timedelta(days=7))
        for i, (name, who, label, time) in enumerate(rows)
    ]


@pytest.mark.parametrize("newest_first", [False, True])
@pytest.mark.parametrize("dates", [False, True])
@pytest.mark.parametrize("first", [W1, MENDED], ids=["as loaded", "edited"])
@pytest.mark.parametrize(("repeats", "fresh"), [(30, W2), (180, [])])
def test_two_passes_keep_their_rounds_whichever_is_on_top(
    project, newest_first, dates, first, repeats, fresh
):
    def dated(name, rows):
        return sheet(name, [(*row[:3], row[3].date()) for row in rows], "date" if dates else None)

    project.ingest(dated("a.csv", W1), round="w1")
    second = second_pass(W1[:repeats]) + fresh
    running = dated("b.csv", second + first if newest_first else first + second)
    project.ingest(running, round="w2", new_only=True, repeat=True)
    assert figures(project) == expected(w1=W1, w2=second)
    assert {key: both[1] for key, both in stored("w1").items()} == {r[:2]: r[2] for r in first}


def test_two_passes_in_no_order_are_asked_about(project):
    project.ingest(sheet("a.csv", W1), round="w1")
    again = second_pass(W1)
    name = sheet("b.csv", again[:90] + W1 + again[90:])
    assert "which is the later" in stop(
        project.ingest, name, round="w2", new_only=True, repeat=True
    )


def test_a_running_total_cannot_have_ids_that_start_again(project, run):
    project.ingest(sheet("a.csv", W1), round="w1")
    words = ("ingest", sheet("b.csv", W1 + W2), "--round", "w2", "--ids-per-round", "--new-only")
    assert "cannot be combined" in run(*words, code=2).stderr


def test_an_export_whose_ids_start_again_is_told_how_to_leave_out_old_tasks(project):
    old = [task(i, annotation(i, 1, picked("A"))) for i in range(1, 5)]
    later = "2026-03-08T10:00:00Z"
    new = task(5, annotation(5, 1, picked("A"), created_at=later, updated_at=later))
    project.ingest(export(old), round="w1", ids_per_round=True)
    assert "since=" in stop(project.ingest, export([*old, new]), round="w2", ids_per_round=True)
    assert (
        project.ingest("export.json", round="w2", ids_per_round=True, since="2026-03-05").added == 1
    )
