"""Exports that were once misread, and their neighbours. All labels are simulated."""

import json
from pathlib import Path

import pytest

from tests.tools.exports import cvat_job
from tests.tools.support import answers, as_csv, as_zip, load, remarks, write

CASES = Path(__file__).parents[1] / "cases" / "tools"


@pytest.fixture
def check(run):
    """Check files with one question, and return its figures."""

    def check(*words):
        (question,) = run("check", *words, "--json").json["questions"]
        return question

    return check


def kappa(question):
    return round(question["coefficients"][question["headline"]]["value"], 2)


def test_label_studio_history_is_no_text(check):
    assert kappa(check(CASES / "ls-enterprise-csv-history/export.csv")) == 0.83


def test_label_studio_history_in_csv_shows_rejections_and_fixes():
    def row(number, label, *steps):
        history = [
            {"action": action, "created_by": user, "created_at": f"2026-03-01T10:0{at}:00Z"}
            | {"result": [{"from_name": "ok", "value": {"choices": [said]}}]}
            for at, (action, user, said) in enumerate(steps)
        ]
        time = "2026-03-01T10:00:00Z"
        return [1, number, number, time, time, 1, "Some words.", label, json.dumps(history[::-1])]

    header = ["id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time"]
    body = [
        row(1, "yes", ("submitted", 1, "yes")),
        row(2, "yes", ("submitted", 2, "no"), ("fixed_and_accepted", 9, "yes")),
        row(3, "no", ("submitted", 3, "no"), ("rejected", 9, "no")),
    ]
    table = load(write("export.csv", as_csv([[*header, "text", "ok", "history"], *body])))
    assert answers(table) == {("1", "1"): "yes", ("1", "2"): "no"}
    assert table.reading.skipped == {"rejected": 1}


def test_label_studio_spans_are_shown_on_the_text_that_was_marked(run):
    run("ingest", CASES / "ls-spans-second-text/export.json", "--round", "r")
    screen = run("queue", "--question", "lh").stdout
    assert "⟦KEY: animal⟧" in screen
    assert "⟦KEY: outdoors⟧" in screen
    assert "walking his dog" in run("history", "54", "--question", "lp").stdout
    assert "annolab_text" not in run("history", "54").stdout


def test_cvat_frames_of_two_videos_stay_apart(check):
    found = check(*(CASES / "cvat-video-frames").iterdir())
    assert (found["objects"], kappa(found)) == (20, 1)


def video(name, meta, image=""):
    xml = cvat_job("", ['<tag label="day"/>'], meta)
    xml = xml.replace('name="0.jpg"', f'name="frame_000000" {image}')
    return write(name, as_zip({"annotations.xml": xml}))


def test_cvat_names_a_video_by_what_the_export_shows():
    mode = "<mode>interpolation</mode>"
    job = "<job>{}<created>{}</created><assignee><username>{}</username></assignee></job>".format
    jobs = video("ana.zip", job(mode, "May", "ana")), video("job_2.zip", job(mode, "June", "ben"))
    assert [load(path).objects.names for path in jobs] == [
        ["May/frame_000000"],
        ["June/frame_000000"],
    ]
    assert "--object-column frame" in remarks(load(jobs[0]))
    assert load(*jobs, object_column="frame").objects.names == ["frame_000000"]
    task = video("task.zip", f"<task>{mode}</task><source>a.mp4</source>")
    project = (
        f"<project><tasks><task><id>7</id>{mode}<source>a.mp4</source></task></tasks></project>"
    )
    for path in (task, video("project.zip", project, 'task_id="7"')):
        assert load(path, reviewer="ana").objects.names == ["a.mp4/frame_000000"]
