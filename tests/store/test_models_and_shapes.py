"""Labels begun from a prediction, models' refusals, and questions that cannot be measured."""

import json
from pathlib import Path

import pytest

import annolab
from annolab.core.table import Unmeasured
from annolab.study.memory import MemoryStudy
from annolab.study.snapshot import Snapshot
from tests.labels import PANEL_ROWS, counts, kappa, stored, write
from tests.tools.support import annotation, load, picked, result, task

POINT = result("nose", "keypointlabels", x=1, y=2, width=3, keypointlabels=["cat"])


def export(name, tasks):
    Path(name).write_text(json.dumps(tasks))
    return name


def marks_in(study, round_name="r", question="tone"):
    found, people = Snapshot(study).prefilled(round_name, question), study.reviewers()
    rows = zip(study.names(found.objects), found.reviewers, found.models, strict=True)
    return sorted((name, people[who].name, people[model].name) for name, who, model in rows)


def marks(store=None, **where):
    with annolab.open(store) as project, project.reading() as study:
        return marks_in(study, **where)


def unmeasured(store=None):
    with annolab.open(store) as project, project.reading() as study:
        return {one.name: one.unmeasured for one in study.rounds()}


def predicted(marked=True):
    """User 1 kept weak's answer on task 1 and changed it on task 2; user 2 worked alone."""
    tasks = []
    for number, origin in ((1, "prediction"), (2, "prediction-changed")):
        begun = annotation(number, 1, picked("A"), picked("x", question="topic"))
        if marked:
            begun["parent_prediction"], begun["result"][0]["origin"] = 10 * number, origin
        predictions = [
            {"id": 10 * number + at, "model_version": name, "result": [picked("A")]}
            for at, name in enumerate(("weak", "strong"))
        ]
        alone = annotation(number + 5, 2, picked("B"))
        tasks.append(task(number, begun, alone, predictions=predictions))
    return tasks


MARKS = [("1", "1", "weak"), ("2", "1", "weak")]


def test_labels_begun_from_a_prediction_are_known_in_files_stores_exports_and_copies(db, run):
    name = export("tasks.json", predicted())
    assert marks_in(MemoryStudy(load(name, round="r"))) == MARKS
    run("ingest", name, "--round", "r")
    assert (marks(), marks(question="topic")) == (MARKS, [])
    run("export", "labels", "-o", "labels.csv")
    run("ingest", "labels.csv", "--db", "again.db")
    run("db", "copy", "copy.db")
    assert marks("again.db") == marks("copy.db") == MARKS
    run("reviewer", "rename", "weak", "v1")
    assert {model for *_, model in marks()} == {"v1"}


def test_labels_stored_without_their_marks_gain_them(db, run):
    run("ingest", export("old.json", predicted(marked=False)), "--round", "r")
    assert marks() == []
    for _ in range(2):
        assert (
            run("ingest", export("new.json", predicted()), "--round", "r", "--json").json["added"]
            == 0
        )
    run("undo", 2)
    assert marks() == MARKS
    run("undo", 3)
    assert marks() == []


def test_a_prediction_given_only_by_its_id_may_be_any_models(run):
    tasks = [one | {"predictions": [10 * one["id"]]} for one in predicted()]
    run("ingest", export("tasks.json", tasks), "--round", "r")
    answers = write("llm.csv", [("1", "a", "A"), ("1", "b", "B")], columns=("id", "rater", "tone"))
    run("ingest", answers, "--round", "r", "--models", "a,b", "--label-column", "tone")
    assert marks() == [(name, "1", model) for name in "12" for model in "ab"]


def test_argilla_fills_its_suggestions_in():
    responses = {name: [{"user_id": "ana", "value": "A"}] for name in ("tone", "topic")}
    suggestions = {"tone": {"value": "B", "agent": "llm"}}
    record = {"id": "a", "fields": {"text": "x"}, "responses": responses}
    study = MemoryStudy(load(export("r.json", [record | {"suggestions": suggestions}]), round="r"))
    assert (marks_in(study), marks_in(study, question="topic")) == ([("a", "ana", "llm")], [])


REFUSAL = "I cannot classify this. " * 60 + "Sorry."


@pytest.mark.parametrize("declared", ["codebook", "categories"])
def test_a_models_answer_outside_the_categories_is_kept_as_a_refusal(ingest, run, declared):
    Path("book.yaml").write_text("questions:\n  label:\n    categories: [A, B]\n")
    if declared == "codebook":
        run("codebook", "add", "book.yaml")
    ingest(PANEL_ROWS, "r", *(["--categories", "A,B"] if declared == "categories" else []))
    receipt = ingest([("o1", "llm", REFUSAL), ("o2", "llm", "a")], "r", "--models", "llm")
    assert (counts(receipt), receipt["refusals"]) == ({"added": 2}, 1)
    assert ingest([("o3", "llm", '["A", "C"]')], "r")["refusals"] == 1
    assert [stored("r")[name, "llm"][0] for name in ("o1", "o2")] == [REFUSAL, "A"]
    assert "is not in" in ingest([("o9", "one", "I cannot")], "r", code=1)
    run("codebook", "add", "book.yaml", "--round", "r")
    run("export", "labels", "-o", "labels.csv")
    run("ingest", "labels.csv", "--db", "again.db")
    assert kappa() == pytest.approx(5 / 13)


@pytest.mark.parametrize("order", ["together", "model first", "model last"])
def test_a_rambling_model_trips_no_guard_and_adds_no_category(run, order):
    rows = [(f"o{i}", who, str(1 + (i + (who == "b")) % 9 // 3)) for i in range(40) for who in "ab"]
    humans = write("humans.csv", rows)
    model = write("llm.csv", [(f"o{i}", "llm", f"It may be {i}") for i in range(40)])
    loads = {"together": [[humans, model]], "model first": [[model], [humans]]}
    for files in loads.get(order, [[humans], [model]]):
        run("ingest", *files, "--round", "r", *(["--models", "llm"] if model in files else []))
    with annolab.open() as project, annolab.open("alone.db") as alone:
        alone.ingest(humans, round="r")
        assert [one.id for one in project.card("r", "o1").categories] == ["1", "2", "3"]
        found, expected = (one.agreement(weights="linear").kappa for one in (project, alone))
    assert found.value == pytest.approx(expected.value)


def pointed(week):
    """Three tasks with three points each. The third annotation has nothing but its point."""
    note = result("comment", "textarea", text=["Too dark."])
    return [
        task(
            number,
            annotation(10 * number, 1, picked("A"), POINT, POINT, note),
            annotation(10 * number + 1, 2, picked("B")),
            annotation(10 * number + 2, 3, POINT),
            predictions=[{"id": number, "model_version": "m", "result": [POINT]}],
        )
        for number in range(3 * week, 3 * week + 3)
    ]


def test_points_are_counted_once_in_their_own_round(db, run):
    nine = (Unmeasured("nose", "points", 9),)
    first, both = export("1.json", pointed(1)), export("2.json", pointed(1) + pointed(2))
    assert MemoryStudy(load(first)).rounds()[0].unmeasured == nine
    assert "points: 9" in run("ingest", first, "--round", "w1").stdout
    for _ in range(2):
        run("ingest", both, "--round", "w2")
    assert unmeasured() == {"w1": nine, "w2": nine}
    run("export", "labels", "-o", "labels.csv")
    run("ingest", "labels.csv", "--db", "again.db")
    assert unmeasured("again.db") == unmeasured()
    run("ingest", "labels.csv")
    assert unmeasured() == {"w1": nine, "w2": nine}


def test_a_question_that_has_since_been_read_is_no_longer_unmeasured(run):
    run("ingest", export("1.json", pointed(1)), "--round", "w1")
    box = POINT | {"value": POINT["value"] | {"height": 4}}
    run("ingest", export("2.json", [task(9, annotation(90, 1, box))]), "--round", "w1")
    assert unmeasured() == {"w1": ()}


def test_points_go_with_their_batch_or_when_ignored(db, run):
    run("ingest", export("1.json", pointed(1)), "--round", "w1", "--type", "nose=ignore")
    assert unmeasured() == {"w1": ()}
    run("ingest", "1.json", "--round", "w1")
    assert unmeasured()["w1"][0].count == 9
    run("undo", 2)
    assert unmeasured() == {"w1": ()}
