"""Label Studio's exports through the store, week after week."""

import json

import pytest

from tests.ingest.helpers import PANEL
from tests.tools.support import annotation, as_csv, load, picked, refusal, task, write

COLUMNS = [
    "annotation_id",
    "annotator",
    "created_at",
    "id",
    "lead_time",
    "text",
    "tone",
    "updated_at",
]


def week(number):
    """The worked example, on that week's own tasks."""
    tasks = []
    for i, labels in enumerate(PANEL, 10 * number):
        made = [f"2026-03-0{number}T1{user}:{i}:31.123456Z" for user in range(3)]
        work = [
            annotation(10 * i + user, user + 1, picked(label), created_at=at, updated_at=at)
            for user, (label, at) in enumerate(zip(labels, made, strict=True))
        ]
        tasks.append(
            task(i, *work, data={"text": f"Simulated message {i} of many.", "key": f"k{i}"})
        )
    return tasks


def flat(tasks, digits=None):
    return [
        [a["id"], a["completed_by"], at, t["id"], 2, t["data"]["text"], tone, at]
        for t in tasks
        for a in t["annotations"]
        for at, (tone,) in [(a["created_at"][:digits], a["result"][0]["value"]["choices"])]
    ]


def copies(tasks, user):
    return [t | {"id": 10 * t["id"] + user, "annotations": [t["annotations"][user]]} for t in tasks]


@pytest.fixture
def ingest(run):
    def ingest(tasks, name, *options, code=0):
        path = tasks if isinstance(tasks, str) else write("export.json", json.dumps(tasks))
        return run("ingest", path, "--round", name, *options, code=code)

    return ingest


@pytest.fixture
def sizes(run):
    return lambda: [one["objects"] for one in run("rounds", "--json").json["rounds"]]


@pytest.mark.parametrize("digits", [16, 19])
def test_times_that_a_spreadsheet_cut_short_fake_no_repeat(ingest, sizes, digits):
    ingest(week(1), "w1")
    ingest(write("resaved.csv", as_csv([COLUMNS, *flat(week(1) + week(2), digits)])), "w2")
    assert sizes() == [8, 8]


@pytest.mark.parametrize("together", [True, False])
def test_cumulative_exports_named_after_their_rounds(run, sizes, together):
    names = [write("w1.json", json.dumps(week(1))), write("w2.json", json.dumps(week(1) + week(2)))]
    for given in [names] if together else [names[:1], names[1:]]:
        run("ingest", *given, "--name-pattern", "{round}")
    assert sizes() == [8, 8]


@pytest.mark.parametrize("name", ["w1", "w2"])
def test_a_forgotten_id_option_doubles_nothing(ingest, name):
    ingest(week(1), "w1", "--object-column", "data.key")
    assert 'such as "k10" for "10"' in ingest(week(1) + week(2), name, code=1).output


def test_an_export_imported_into_another_project(ingest, run, sizes):
    moved = [t | {"id": t["id"] + 500} for t in week(1)]
    for one in (a for t in moved for a in t["annotations"]):
        now = "2026-03-05T08:00:00Z"
        one.update(import_id=one["id"], id=one["id"] + 9000, created_at=now, updated_at=now)
    ingest(week(1), "w1")
    assert "--object-column text" in ingest(moved + week(2), "w2", code=1).output
    run("undo", 1)
    ingest(week(1), "w1", "--object-column", "text")
    ingest(moved + week(2), "w2", "--object-column", "text")
    assert sizes() == [8, 8]


def test_copied_tasks_that_arrive_one_person_at_a_time(ingest):
    ingest(copies(week(1), 0), "w1")
    assert "copied for each reviewer" in ingest(copies(week(1), 1), "w1", code=1).output


def test_everyone_under_a_second_id_is_named_at_once(ingest, sizes):
    named = week(1) + week(2)
    for one in (a for t in named for a in t["annotations"]):
        one["completed_by"] = {
            "id": one["completed_by"],
            "email": f"{one['completed_by']}@a.example",
        }
    ingest(week(1), "w1")
    aliases = [word for user in "123" for word in ("--alias", f"{user}={user}@a.example")]
    assert " ".join(aliases) in " ".join(ingest(named, "w2", code=1).output.split())
    ingest(named, "w2", *aliases)
    assert sizes() == [8, 8]


def test_an_edited_cell_of_data_makes_no_question():
    rows = [[*row, f"item {row[3]}"] for row in flat(week(1))]
    rows[4][-1] += " (mended)"
    assert list(load(write("edited.csv", as_csv([[*COLUMNS, "title"], *rows]))).questions) == [
        "tone"
    ]


def test_work_that_is_no_label_is_counted_in_labels():
    both = (picked("A"), picked("x", question="topic"))
    skips = [annotation(2, 2, *both, was_cancelled=True), annotation(3, 3, was_cancelled=True)]
    tasks = [task(1, annotation(1, 1, *both), *skips, drafts=[{"result": list(both)}, 7])]
    assert load(write("a.json", json.dumps(tasks))).reading.skipped == {"skip": 3, "draft": 3}


def test_questions_can_be_chosen_in_a_list():
    results = [picked("A", question=name) for name in ("tone", "topic", "length")]
    path = write("a.json", json.dumps([task(1, annotation(1, 1, *results))]))
    assert list(load(path, label_column="tone, length").questions) == ["tone", "length"]
    assert "lenght" in refusal(path, label_column="tone,lenght")


def test_a_task_skipped_on_purpose_is_not_owed(run):
    def image(n, *others):
        data = {"image": f"/data/local-files/?d=shelf/images/{n:03}.png"}
        return task(n, annotation(n, 1, picked("ab"[n % 2])), *others, data=data)

    tasks = [image(n, annotation(20 + n, 2, picked("a"))) for n in range(1, 9)]
    tasks += [image(9, annotation(29, 2, was_cancelled=True)), image(10)]
    for _ in range(2):
        run(
            "ingest", write("a.json", json.dumps(tasks)), "--round", "r", "--object-column", "image"
        )
        behind, _ = run("round", "status", "--json").json["reviewers"]
        assert (behind["labelled"], behind["missing"]) == (8, 1)
        assert behind["owed"] == [tasks[9]["data"]["image"]]
    screen = " ".join(run("round", "status").output.split())
    assert "1 label skipped on purpose" in screen and "010.png" in screen

    tasks[8:] = [image(n, annotation(40 + n, 2, picked("b"))) for n in (9, 10)]
    run("ingest", write("b.json", json.dumps(tasks)), "--round", "r", "--object-column", "image")
    assert "Everyone has labelled every object.\n" in run("round", "status").output
