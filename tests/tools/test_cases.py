"""Exports that were once misread, and their neighbours. All labels are simulated."""

import json
import random
from pathlib import Path

import pytest

from tests.tools.exports import assessment, cvat_job, labelbox, score
from tests.tools.support import (
    annotation,
    answers,
    as_csv,
    as_lines,
    as_zip,
    load,
    notes,
    picked,
    refusal,
    remarks,
    rows,
    task,
    write,
)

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


@pytest.mark.parametrize(
    ("path", "expected", "models"),
    [
        ("potato-machine-annotator/annotation_output", 1, {"robo"}),
        ("potato-machine-annotator/annotations.csv", 1, {"robo"}),
        ("potato-machine-annotator/annotations.jsonl", 1, {"robo"}),
        ("langfuse/scores.csv", 0.53, {"evaluator"}),
        ("mlflow-traces/traces.jsonl", 0.77, {"judge-v1"}),
        ("argilla-v1/v1.jsonl", 0.51, set()),
        ("rayyan/articles.csv", 0.78, set()),
    ],
)
def test_two_people_are_measured_without_the_models(check, path, expected, models):
    found = check(CASES / path)
    assert (found["reviewers"], kappa(found)) == (2, expected)
    assert load(CASES / path).models == models


@pytest.mark.parametrize("name", ["batch.csv", "batch-taskAnswers.csv"])
def test_mturk_radio_buttons_are_one_question(check, name):
    found = check(CASES / "mturk-radio-group" / name)
    assert (kappa(found), found["split"], found["objects"]) == (-0.10, 33, 40)


def batch(forms, as_columns=False):
    header, cells = ["Answer.taskAnswers"], [[json.dumps([form])] for form in forms]
    if as_columns:
        keys = sorted((name, key) for name, group in forms[0].items() for key in group)
        header = [f"Answer.{name}.{key}" for name, key in keys]
        cells = [[form[name][key] for name, key in keys] for form in forms]
    body = [[n, "w", *row] for n, row in enumerate(cells)]
    return write("batch.csv", as_csv([["HITId", "WorkerId", *header], *body]))


def by_question(table):
    found = {}
    for *_, question, answer in rows(table):
        found.setdefault(question, []).append(answer)
    return found


@pytest.mark.parametrize("as_columns", [False, True])
@pytest.mark.parametrize("naming", ["{question}_{option}", "{option}"])
@pytest.mark.parametrize("seed", range(3))
def test_mturk_radio_groups_and_checkboxes_in_one_form(seed, naming, as_columns):
    chance = random.Random(seed)
    options = {"tone": ["glad", "sad", "flat"], "topic": ["news", "art"]}
    given = {question: chance.choices(names, k=40) for question, names in options.items()}
    flags = chance.choices(["TRUE", "FALSE"], k=40)
    forms = [
        {"spam": {"on": flags[n] == "TRUE"}}
        | {
            naming.format(question=question, option=option): {option: given[question][n] == option}
            for question, names in options.items()
            for option in names
        }
        for n in range(40)
    ]
    found = by_question(load(batch(forms, as_columns)))
    assert sorted(found.values()) == sorted([flags, *given.values()])


def test_mturk_boxes_that_are_often_all_clear_are_no_radio_group():
    forms = [{"a": {"x": n == 0}, "b": {"y": n == 1}} for n in range(3)]
    apart = {"a": ["TRUE", "FALSE", "FALSE"], "b": ["FALSE", "TRUE", "FALSE"]}
    assert by_question(load(batch(forms))) == apart
    assert by_question(load(batch(forms[:2]))) == {"label": ["x", "y"]}
    assert set(load(batch(forms[:2]), label_column=["a", "b"]).questions) == {"a", "b"}


@pytest.mark.parametrize("as_columns", [False, True])
def test_mturk_widgets_keep_their_other_parts(as_columns):
    form = {"tone": {"label": "glad", "sure": "very"}, "kind": {"a": True, "b": False, "c": "x"}}
    table = load(batch([form], as_columns))
    assert by_question(table) == {
        "tone": ["glad"],
        "tone.sure": ["very"],
        "kind": ["a"],
        "kind.c": ["x"],
    }


def test_a_mask_and_its_picture_size_are_no_categories():
    mask = {"labeledImage": {"pngImageData": "AAAA"}, "inputImageProperties": {"width": 9}}
    table = load(batch([{"area": mask | {"labelMappings": {"car": {"color": "#f00"}}}, "ok": "y"}]))
    assert (by_question(table), table.reading.skipped) == ({"ok": ["y"]}, {"shape": 1})


@pytest.mark.parametrize("name", ["ds.jsonl", "named.jsonl"])
def test_prodigy_answers_inside_pages(name):
    path = CASES / "prodigy-pages" / name
    lines = map(json.loads, path.read_text().splitlines())
    assert answers(load(path)) == {
        (str(line["_input_hash"]), line["_annotator_id"][3:]): line["pages"][0]["accept"][0]
        for line in lines
    }


def prodigy(view, **people):
    fixed = {"_input_hash": 5, "_view_id": view, "answer": "accept"}
    return write("d.jsonl", as_lines(fixed | {"_annotator_id": w} | x for w, x in people.items()))


def test_prodigy_pages_are_objects_or_questions_by_what_they_show():
    def page(text, tick):
        options = [{"id": "a"}, {"id": "b"}]
        return {"text": text, "view_id": "choice", "options": options, "accept": [tick]}

    table = load(prodigy("pages", ana={"pages": [page("One", "a"), page("Two", "b")]}))
    assert answers(table) == {("5/1", "ana"): "a", ("5/2", "ana"): "b"}
    task = {"pages": [page("One", "a"), page("One", "b")], "page_titles": ["Tone", "Style"]}
    table = load(prodigy("pages", ana=task))
    assert (by_question(table), table.objects.names) == ({"Tone": ["a"], "Style": ["b"]}, ["5"])


def test_prodigy_answers_of_a_custom_interface_are_asked_about():
    path = prodigy("html", ana={"text": "One", "stars": 1}, ben={"text": "One", "stars": 2})
    assert 'People differ in "stars"' in refusal(path)
    assert by_question(load(path, label_column="stars")) == {"stars": ["1", "2"]}
    pages = {who: {"pages": [{"view_id": "blocks", "stars": who}]} for who in ("ana", "ben")}
    assert '"page 1.stars"' in refusal(prodigy("pages", **pages))


def test_toloka_lists_are_split_or_asked_about(check):
    path = CASES / "toloka-arrays/strings.tsv"
    found = check(path, "--multi", ",")
    assert (found["type"], found["alpha_masi"]["value"]) == ("multi", 1)
    plain = load(path.with_name("same-as-plain-table.csv"), multi=",")
    assert answers(load(path, multi=",")) == answers(plain)
    assert '--multi ","' in refusal(path)


def test_toloka_control_tasks_are_named_and_can_be_left_out(check):
    path = CASES / "toloka-control-tasks/pool.tsv"
    assert "count in the figures: 2." in remarks(load(path))
    assert "--where GOLDEN:grade=" in remarks(load(path))
    assert not load(path).objects.fields
    found = check(path, "--where", "GOLDEN:grade=")
    assert (found["objects"], found["labels"]) == (4, 12)


def test_doccano_takes_no_imported_key_for_a_question(run):
    path = CASES / "doccano-intent-label-key/export.zip"
    receipt = run("check", path, "--json").json["receipt"]
    assert (receipt["missing"], set(receipt["questions"])) == (0, {"cats", "entities"})


def test_potato_csv_gives_the_last_click_and_counts_drawings():
    header = ["instance_id", "user_id", "tone.a", "tone.b", "tone", "area._data", "batch"]
    table = load(write("a.csv", as_csv([header, [1, "ana", "a", "b", "b", "[{}]", "x"]])))
    assert (answers(table), table.reading.skipped) == (
        {("1", "ana"): "b"},
        {"other kind of answer": 1},
    )
    assert "batch" in table.reading.ignored_columns


@pytest.mark.parametrize("folder", ["job", "job/annotations/worker-response"])
def test_sagemaker_counts_each_answer_once(check, folder):
    found = check(CASES / "sagemaker" / folder)
    assert (found["objects"], found["reviewers"], found["labels"]) == (3, 3, 9)
    assert round(found["coefficients"]["fleiss"]["value"], 2) == 0.55
    assert load(CASES / "sagemaker" / folder).objects.names == ["job/0", "job/1", "job/2"]


def test_sagemaker_reads_ticks_and_entities_but_no_manifest():
    entity = {"startOffset": 0, "endOffset": 3, "label": "Who"}
    form = {"topics": {"labels": ["a", "b"]}, "names": {"entities": [entity]}}
    response = json.dumps({"answers": [{"workerId": "w", "answerContent": form}]})
    write("job/annotations/worker-response/iteration-1/0/t.json", response)
    manifest = write("job/manifests/output/output.manifest", '{"source": "Ann", "topics": [0]}')
    assert by_question(load("job")) == {"topics": [frozenset("ab")], "names": [((0, 3, "Who"),)]}
    assert "only the merged ones" in refusal(manifest)
    assert "Only its folder" in refusal(write("loose/t.json", response))


def test_langfuse_takes_the_options_of_a_plain_table(check):
    columns = ["--object-column", "traceId", "--label-column", "stringValue"]
    columns += ["--reviewer-column", "authorUserId", "--where", "source=ANNOTATION"]
    assert kappa(check(CASES / "langfuse/scores.csv", *columns)) == 0.53


def test_langfuse_takes_a_table_with_no_scores_beside_another():
    header = "id,traceId,name,source,dataType,value,stringValue,authorUserId\n"
    full = write("monday.csv", f"{header}1,t,tone,ANNOTATION,CATEGORICAL,0,sad,ana\n")
    assert answers(load(full, write("sunday.csv", header))) == {("t", "ana"): "sad"}


def test_langfuse_scores_of_each_type_and_source():
    found = [
        score("t", "ana", "glad", comment="Clearly"),
        score("t", "ana", None, name="stars", dataType="NUMERIC", value=4),
        score("t", "ana", "sad", observationId="o"),
        score("t", None, "sad", source="API"),
        score("t", None, None, source="EVAL", name="cost", dataType="NUMERIC", value=0.2),
    ]
    table = load(write("scores.jsonl", as_lines(found)))
    assert answers(table, "tone") == {
        ("t", "ana"): "glad",
        ("t/o", "ana"): "sad",
        ("t", "API"): "sad",
    }
    assert (by_question(table)["stars"], notes(table)) == (["4"], {("t", "ana"): "Clearly"})
    assert (table.models, table.reading.skipped) == ({"API"}, {"score that no person gives": 1})
    odd = write("odd.jsonl", as_lines([score("t", "ana", "x", dataType="VECTOR")]))
    assert 'unknown type "VECTOR"' in refusal(odd)


def test_mlflow_overrides_failures_and_expectations():
    given = [
        assessment("judge", "sad", "LLM_JUDGE", assessment_id="1", valid=False, span_id="root"),
        assessment("ana", "glad", assessment_id="2", overrides="1", valid=False),
        assessment("lead", "flat", assessment_id="3", overrides="2"),
        assessment("rule", None, "CODE", feedback={"error": {"error_code": "TIMEOUT"}}),
        assessment("ben", None, feedback=None, expectation={"value": "glad"}),
    ]
    table = load(write("traces.jsonl", as_lines([{"trace_id": "t", "assessments": given}])))
    assert answers(table) == {("t", "judge"): "sad", ("t", "ana"): "glad"}
    assert table.labels.prefills.values == ["judge"]
    assert [ruling.answer for ruling in table.rulings] == ["flat"]
    assert table.reading.skipped == {"failed assessment": 1, "expectation": 1}


def test_argilla_1_spans_drafts_and_suggestions():
    marked = {"start": [0], "end": [3], "label": ["Who"], "text": ["Ann"]}
    given = [
        {"user_id": "ana", "value": marked, "status": "submitted"},
        {"user_id": "ben", "value": marked, "status": "draft"},
    ]
    row = {"text": "Ann left.", "names": given, "names-suggestion": marked, "external_id": "e"}
    table = load(write("v1.jsonl", as_lines([row | {"names-suggestion-metadata": {"agent": "m"}}])))
    assert answers(table) == {("e", who): ((0, 3, "Who"),) for who in ("ana", "m")}
    assert (table.models, table.reading.skipped) == ({"m"}, {"draft": 1})


def test_rayyan_notes_without_decisions_or_with_two_sets():
    def articles(*notes):
        body = [[f"rayyan-{n}", f"Paper {n}", note] for n, note in enumerate(notes)]
        return write("articles.csv", as_csv([["key", "title", "notes"], *body]))

    twice = 'RAYYAN-INCLUSION: {"Ana"=>"Included"} | RAYYAN-INCLUSION: {"Ana"=>"Excluded"}'
    table = load(articles("", twice))
    assert answers(table) == {("rayyan-1", "Ana"): "Excluded"}
    assert table.reading.skipped == {"article without a decision": 1}
    assert "line 2: Its decisions are not as" in refusal(articles("RAYYAN-INCLUSION: {Ana: 1}"))


def test_a_decimal_comma_on_a_scale_is_no_list():
    cells = [[1, "ana", "1,2"], [1, "ben", "2,1"], [2, "ana", 1], [2, "ben", 2]]
    path = write("scores.csv", as_csv([["object", "reviewer", "label"], *cells]))
    assert "looks like a list" in refusal(path)  # until it is known to be a scale
    table = load(path, type="ordinal")
    assert len(set(answers(table).values())) == 4


def test_answers_that_have_no_place_are_counted():
    twice = task(1, annotation(1, 1, picked("a"), picked("b")))
    skipped = load(write("tasks.json", json.dumps([twice]))).reading.skipped
    assert skipped == {"earlier result for the same question": 1}
    ((name, text),) = labelbox().items()
    text = text.replace('"annotations": {', '"annotations": {"groups": {"Axial": {}}, ', 1)
    assert load(write(name, text)).reading.skipped == {"other kind of answer": 1}
