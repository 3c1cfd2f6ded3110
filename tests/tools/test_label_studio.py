import json

import numpy as np
import pytest

from annolab.kinds.ranking import ranking
from annolab.kinds.regions.shapes import FRACTIONS, Region, Regions, segment
from annolab.kinds.spans import Attributes, Span
from annolab.tools import submissions
from tests.tools.support import (
    annotation,
    answers,
    as_csv,
    load,
    marked,
    notes,
    picked,
    refusal,
    remarks,
    result,
    rows,
    task,
    write,
)

OWN = ["id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time"]


def export(*tasks, name="export.json"):
    return write(name, json.dumps(tasks))


def flat(header, *body):
    """Write a CSV of (task, annotator, cells...) rows."""
    times = [f"2026-03-01T10:{n:02}:00Z" for n in range(len(body))]
    table = [
        [t, who, who and n, times[n], times[n], 1, *cells]
        for n, (t, who, *cells) in enumerate(body)
    ]
    return write("export.csv", as_csv([[*OWN, *header], *table]).replace("\r\n", "\r\r\n"))


def test_skips_drafts_and_rejected_work_are_counted_and_are_no_labels():
    work = [
        annotation(1, 1, picked("a")),
        annotation(2, 2, picked("b"), was_cancelled=True),
        annotation(3, 3, picked("b"), last_action="rejected"),
        annotation(4, 4, picked("b"), reviews=[{"accepted": False}]),
        annotation(5, 5, picked("a"), last_action="updated", reviews=[{"accepted": False}]),
        annotation(6, 6, picked("a"), ground_truth=True),
    ]
    table = load(export(task(1, *work, drafts=[7, {"result": [picked("b")]}], predictions=[3])))
    assert answers(table) == {("1", "1"): "a", ("1", "5"): "a", ("1", "6"): "a"}
    assert table.reading.skipped == {
        "skip": 1,
        "rejected": 2,
        "draft": 2,
        "prediction without its answers": 1,
    }


def test_a_prediction_is_a_models_label_even_if_its_version_is_a_users_number():
    prediction = {"model_version": "2", "result": [picked("b")]}
    human = annotation(1, 2, picked("a"), marked(0, 3, "Sim"), parent_prediction=4)
    table = load(export(task(1, human, predictions=[prediction])))
    assert answers(table, "tone") == {("1", "2"): "a", ("1", "model 2"): "b"}
    assert list(answers(table, "marks")) == [("1", "2")]
    assert table.models == {"model 2"}
    assert "begun from a model's prediction: 1" in remarks(table)


def test_the_annotation_updated_last_stands_as_a_whole():
    edited = annotation(1, 1, picked("a"), updated_at="2026-03-02T00:00:00Z")
    other = annotation(2, 1, picked("b"), result("stars", "rating", rating=2))
    stars = annotation(3, 2, result("stars", "rating", rating=4))
    table = load(export(task(1, edited, other, stars)))
    assert {row[2:] for row in rows(table)} == {("1", "tone", "a"), ("2", "stars", "4")}
    assert table.labels.superseded.sum() == 2


def test_labels_carry_their_times_duration_id_and_note():
    note = result("why", "textarea", text=["Unsure.", "Ask Ben."])
    table = load(
        export(task(1, annotation(7, 1, picked("a"), note, updated_at="2026-03-01T11:00:00Z")))
    )
    labels, midnight = table.labels, 20_513 * 86_400
    assert labels.created.tolist() == [midnight + 10 * 3600 + 7 * 60]
    assert labels.times.tolist() == [midnight + 11 * 3600]
    assert (labels.durations[0], labels.annotation_ids.at(0)) == (2.5, "7")
    assert notes(table) == {("1", "1"): "Unsure.\nAsk Ben."}


def test_a_reviewers_fix_is_not_the_authors_label():
    history = [
        {
            "action": "submitted",
            "created_by": 1,
            "created_at": "2026-03-01T09:00:00Z",
            "result": [picked("a")],
        },
        {
            "action": "fixed_and_accepted",
            "created_by": 9,
            "created_at": "2026-03-02T09:00:00Z",
            "result": [picked("b")],
        },
    ]
    fixed = annotation(1, 1, picked("b"), last_action="fixed_and_accepted", history=history)
    assert answers(load(export(task(1, fixed)))) == {("1", "1"): "a"}


def test_each_kind_of_result():
    results = [
        picked("b", "a, c"),
        result("count", "number", number=0),
        result("area", "taxonomy", taxonomy=[["Order", "Billing"], ["Order"]]),
        result("better", "pairwise", selected="left"),
        result("state", "choices", start=0, end=3, text="Sim", choices=["Broken"]),
        result("box", "rectanglelabels", x=1, y=1, width=2, height=2, rectanglelabels=["Car"]),
        result("nose", "keypointlabels", x=1, y=1, width=2, keypointlabels=["Nose"]),
        result("sound", "labels", start=0, end=2, channel=0, labels=["Speech"]),
        result("order", "ranker", ranker={"good": ["a"], "bad": ["b"]}),
        {"from_id": "a", "to_id": "b", "type": "relation"},
    ]
    table = load(export(task(1, annotation(1, 1, *results))))
    assert {row[3]: row[4] for row in rows(table)} == {
        "tone": frozenset({"b", "a, c"}),
        "count": 0,
        "area": frozenset({"Order > Billing", "Order"}),
        "better": ranking([["left"], ["right"]], "left"),
        "state": Attributes([Span(0, 3, "Broken")]),
        "box": Regions([Region(0.01, 0.01, 0.03, 0.03, "Car")], FRACTIONS),
        "sound": Regions([segment("Speech", 0, 2)]),
    }
    kinds = ["shape", "sorting into buckets", "relation"]
    assert table.reading.skipped == dict.fromkeys(kinds, 1)


def test_spans_are_code_points_in_either_convention_and_none_means_nothing_marked():
    work = [
        annotation(1, 1, marked(3, 7, "lamp")),
        annotation(2, 2, marked(5, 9, "lamp")),
        annotation(3, 3),
        annotation(4, 4, was_cancelled=True),
    ]
    lamp = (Span(3, 7, "Thing"),)
    table = load(export(task(1, *work, text="🚀🚀 lamp, red")))
    assert answers(table) == {("1", "1"): lamp, ("1", "2"): lamp, ("1", "3"): ()}


def test_half_an_emoji_and_a_long_number_do_not_stop_the_file():
    one = task(1, annotation(1, 1, picked("a")), data={"text": "\ude80 cut", "n": 2**70 + 1})
    objects = load(export(one)).objects
    assert (objects.texts.at(0), objects.fields["n"].at(0)) == ("\ufffd cut", str(2**70 + 1))


def test_an_unanswered_question_is_missing_unless_told_that_none_apply():
    path = export(task(1, annotation(1, 1, picked("a", "b")), annotation(2, 2)))
    assert load(path).reading.missing == 1
    assert answers(load(path, empty="none"))["1", "2"] == frozenset()


def test_annolab_id_comes_before_the_tasks_own():
    drawn = task(1, annotation(1, 1, picked("a")), data={"text": "One", "annolab_id": "essay-7"})
    assert load(export(drawn, task(2, annotation(2, 1, picked("a"))))).objects.names == [
        "essay-7",
        "2",
    ]


def test_copies_of_an_upload_or_a_signed_link_are_one_object_and_hold_no_signature():
    images = [
        "/data/upload/1/0a1b2c3d-cat.jpg",
        "/data/upload/2/ffee0011-cat.jpg",
        "https://files.example/dog.jpg?X-Amz-Expires=5&X-Amz-Signature=SECRET1",
        "https://files.example/dog.jpg?sv=2020&sig=SECRET2",
    ]
    tasks = [
        task(n, annotation(n, n % 2, picked("a")), data={"image": image, "more": [image]})
        for n, image in enumerate(images)
    ]
    objects = load(export(*tasks), object_column="data.image").objects
    assert objects.names == ["cat.jpg", "https://files.example/dog.jpg"]
    assert "SECRET" not in repr(objects)


def test_separate_installs_where_everyone_is_user_1_are_not_one_reviewer():
    ana = export(task(1, annotation(1, 1, picked("a"))), name="ana.json")
    ben = export(task(1, annotation(2, 1, picked("b"))), name="ben.json")
    assert '--name-pattern "{reviewer}"' in refusal(ana, ben)
    table = load(ana, ben, name_pattern="{reviewer}")
    assert answers(table) == {("1", "ana"): "a", ("1", "ben"): "b"}


def test_an_old_export_with_completions():
    done = [{"completed_by": 1, "result": [picked("a")]}, {"skipped": True, "result": []}]
    table = load(export({"id": 1, "data": {"text": "One"}, "completions": done}))
    assert (answers(table), table.reading.skipped) == ({("1", "1"): "a"}, {"skip": 1})


def test_free_text_can_be_made_a_question_and_a_question_a_note():
    path = export(task(1, annotation(1, 1, picked("a"), result("word", "textarea", text=["x"]))))
    table = load(path, type=["word=nominal", "tone=note"])
    assert (answers(table), notes(table)) == ({("1", "1"): "x"}, {("1", "1"): "a"})
    assert '"tone"' in refusal(path, label_column="tonne")


def test_batches_do_not_change_the_result(monkeypatch):
    tasks = [
        task(n, *(annotation(3 * n + k, k % 2, picked("ab"[k == n % 3])) for k in range(3)))
        for n in range(9)
    ]
    whole = load(export(*tasks))
    monkeypatch.setattr(submissions, "_BATCH", 4)
    assert list(rows(load("export.json"))) == list(rows(whole))
    assert len(answers(whole)) == 18


def test_a_flat_export_tells_questions_from_data():
    path = flat(
        ["_data_tone", "channel", "stars", "text", "tone", "topics"],
        (1, 1, "new", "chat", '[{"rating":4}]', "One", "a", "x, y"),
        (1, 2, "new", "chat", '[{"rating":4}]', "One", "a", '{"choices":["z","x, y"]}'),
        (2, 1, "new", "mail", "", "Two", "[unclear]", "z"),
        (3, "", "new", "", "", "Three", "", ""),
    )
    table = load(path)
    assert list(table.questions) == ["stars", "tone", "topics"]
    assert answers(table, "topics")["1", "2"] == frozenset({"z", "x, y"})
    assert answers(table, "tone")["2", "1"] == "[unclear]"
    assert table.objects.fields["channel"].at(0) == "chat"
    assert '"channel"' in remarks(table)


@pytest.mark.parametrize("people", [(1, 1, 1, 1), (1, 2, 1, 2)])
def test_a_flat_export_that_cannot_show_its_questions_asks_for_them(people):
    tasks = (1, 2, 3, 4) if people[1] == 1 else (1, 1, 2, 2)
    body = [(t, who, f"Text {t}", "ab"[t % 2]) for t, who in zip(tasks, people, strict=True)]
    path = flat(["text", "tone"], *body)
    assert "--label-column" in refusal(path)
    assert len(answers(load(path, label_column="tone"))) == 4


def simulated_rows(tasks=8):
    """Return JSON-MIN's records: two annotators, who differ on the tone of every other task."""
    times = {"created_at": "2026-03-01", "updated_at": "2026-03-01", "lead_time": 1}
    return [
        {"text": f"Text {t}", "channel": ("chat", "mail")[t % 2], "id": t}
        | {"tone": "abc"[t % 2 * who], "annotator": who, "annotation_id": 2 * t + who, **times}
        for t in range(tasks)
        for who in (1, 2)
    ]


def saved(records, form):
    if form == "json":
        return write("export.json", json.dumps(records))
    header = sorted(records[0])
    return write("export.csv", as_csv([header, *([r[name] for name in header] for r in records)]))


@pytest.mark.parametrize("form", ["csv", "json"])
@pytest.mark.parametrize("cell", ["mail", "phone", ""])
@pytest.mark.parametrize(("tasks", "edited"), [(8, [4]), (60, [4, 8, 12])])
def test_a_few_edited_cells_do_not_make_a_question_of_data(form, cell, tasks, edited):
    records = simulated_rows(tasks)
    clean = list(rows(load(saved(records, form))))
    assert {row[3] for row in clean} == {"tone"}
    for row in edited:
        records[row]["channel"] = cell
    path = saved(records, form)
    message = refusal(path)
    assert '"channel" may hold answers' in message
    assert 'a cell edited in task "2"' in message
    assert '--label-column ("tone" for a start)' in message
    assert list(rows(load(path, label_column="tone"))) == clean


@pytest.mark.parametrize("form", ["csv", "json"])
def test_the_only_column_that_can_be_a_question_is_one_however_well_people_agree(form):
    records = simulated_rows(30)
    for record in records:
        record["tone"] = record.pop("channel")
    records[0]["tone"] = "mail"
    assert len(answers(load(saved(records, form)), "tone")) == 60


@pytest.mark.parametrize("cell", ["Chat ", "chat.", "ｃｈａｔ"])
def test_a_respelt_cell_of_data_changes_nothing(cell):
    records = simulated_rows()
    records[4]["channel"] = cell
    assert list(load(saved(records, "csv")).questions) == ["tone"]


def test_the_only_column_in_which_anyone_differs_is_the_question():
    records = [record | {"tone": "ab"[record["id"] // 15]} for record in simulated_rows(30)]
    records[0]["tone"] = "b"
    table = load(saved(records, "csv"))
    assert list(table.questions) == ["tone"]
    assert '"channel"' in remarks(table)


def test_json_min_with_several_questions_and_high_agreement_loads():
    records = [{"text": r["text"], "id": r["id"], "topic": "x"} | r for r in simulated_rows(30)]
    for record in records:
        record["tone"] = record.pop("channel")
    records[0]["topic"] = "y"
    table = load(saved(records, "json"))
    assert (len(answers(table, "topic")), len(answers(table, "tone"))) == (60, 60)


def test_a_box_that_one_person_ticked_once_is_a_question():
    records = [record | {"flag": ""} for record in simulated_rows()]
    records[3]["flag"] = "spam"
    assert answers(load(saved(records, "csv")), "flag") == {("1", "2"): "spam"}


def test_data_that_follows_its_own_id_in_json_min_is_no_question():
    records = [{"shop": "north", "id": r["id"]} | r for r in simulated_rows()]
    assert '"channel" may hold answers' in refusal(saved(records, "json"))
    table = load(saved([{k: v for k, v in r.items() if k != "channel"} for r in records], "json"))
    assert (list(table.questions), table.objects.texts.at(0)) == (["tone"], "Text 0")


def test_choices_on_spans_in_a_flat_export_are_not_about_the_task():
    spans = json.dumps([marked(0, 1, "O")["value"], marked(1, 2, "n")["value"]])
    path = flat(
        ["marks", "state", "text"], (1, 1, spans, '["ok","bad"]', "One"), (1, 2, spans, "ok", "One")
    )
    table = load(path)
    assert list(table.questions) == ["marks"]
    assert table.reading.skipped == {"answer about a region": 2}


def test_a_row_of_totals_is_no_annotation():
    path = flat(["text", "tone"], (1, 1, "One", "a"), (1, 2, "One", "b"))
    with open(path, "a") as file:
        file.write("2,3,1,,,2,,\n")
    assert "This row is not an annotation" in refusal(path)


def test_json_min_with_sorted_keys_does_not_take_data_for_answers():
    fixed = dict.fromkeys(OWN, 1) | {"created_at": "2026-03-01", "updated_at": "2026-03-01"}
    body = [
        fixed | {"annotator": n, "answer": "ab"[n], "source": "chat", "text": "One"} for n in (0, 1)
    ]
    assert list(load(write("export.json", json.dumps(body, sort_keys=True))).questions) == [
        "answer"
    ]


def test_offsets_that_a_script_has_retyped():
    work = [annotation(1, 1, marked(0.0, 3.0, "Sim")), annotation(2, 2, marked("0", "3", "Sim"))]
    assert set(answers(load(export(task(1, *work)))).values()) == {(Span(0, 3, "Thing"),)}


def test_the_field_that_says_most_is_the_text_and_is_kept_once():
    data = {"item_id": "a very long id of an item", "from": "web chat", "body": "It came late."}
    objects = load(export(task(1, annotation(1, 1, picked("a")), data=data))).objects
    shown = objects.contents(np.array([0]))[0].shown()
    assert (shown.text, list(shown.fields)) == ("It came late.", ["item_id", "from"])
