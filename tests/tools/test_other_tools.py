"""Each tool's own traps, on simulated labels."""

import json

import pytest

from annolab import InputError
from annolab.kinds.spans import Span, SplitSpan
from tests.tools.exports import cvat_job, labelbox_label, labelbox_row, potato_state, radio
from tests.tools.support import (
    answers,
    as_csv,
    as_lines,
    as_zip,
    load,
    notes,
    refusal,
    remarks,
    rows,
    write,
)

ROCKET = "🚀 red lamp"
RED = (Span(2, 5, "Colour"),)
OPTIONS = [{"id": 1}, {"id": 2}]


def prodigy(*lines, name="labels.jsonl"):
    fixed = {"text": ROCKET, "_input_hash": 5, "answer": "accept"}
    return write(name, as_lines(fixed | {"_annotator_id": who} | line for who, line in lines))


def test_prodigy_reject_is_an_answer_only_to_a_yes_or_no_question():
    table = load(
        prodigy(
            ("d-ana", {"label": "LATE", "answer": "reject", "user_input": "Early!"}),
            ("d-ben", {"label": "LATE", "answer": "ignore"}),
            ("d-ana", {"options": OPTIONS, "accept": [1], "answer": "reject"}),
            ("d-ben", {"options": OPTIONS[::-1], "accept": [2]}),
        )
    )
    assert {row[2:] for row in rows(table)} == {("ana", "LATE", "reject"), ("ben", "label", "2")}
    assert table.reading.skipped == {"skip": 2}
    assert notes(table) == {("5", "ana"): "Early!"}


def test_prodigy_keeps_a_persons_name_from_one_dataset_to_the_next():
    first = prodigy(("week-1-ana", {}), ("week-1-cai-lee", {}), name="a.jsonl")
    second = prodigy(("week-2-cai-lee", {"_input_hash": 6}), name="week-2.jsonl")
    assert load(first, second).labels.reviewers.values == ["ana", "cai-lee"]


def test_prodigy_takes_no_start_time_for_a_person():
    path = prodigy(("2026-03-01_10-00-00", {}))
    assert "?session=NAME" in refusal(path)
    assert answers(load(path, reviewer="ana")) == {("5", "ana"): "accept"}


def test_prodigy_takes_the_later_of_two_answers_but_not_of_two_questions():
    first = ("ana", {"options": OPTIONS, "accept": [1]})
    assert answers(load(prodigy(first, ("ana", {"options": OPTIONS, "accept": [2]})))) == {
        ("5", "ana"): "2"
    }
    other = ("ana", {"options": [{"id": "x"}], "accept": ["x"]})
    assert "line 2: One person was asked two" in refusal(prodigy(first, other))


def test_prodigy_uses_the_teams_id_only_where_it_names_one_input():
    def names(*ids):
        lines = [("ana", {"id": i, "_input_hash": n, "text": f"t{n}"}) for n, i in enumerate(ids)]
        return load(prodigy(*lines)).objects.names

    assert (names("a", "b"), names("a", "a")) == (["a", "b"], ["0", "1"])
    assert load(prodigy(("ana", {"meta": {"annolab_id": "e7"}}))).objects.names == ["e7"]


def test_prodigy_tells_marked_spans_from_highlights():
    red = {"start": 2, "end": 5, "label": "Colour"}
    table = load(
        prodigy(
            ("ana", {"tokens": [], "spans": [red]}),
            ("ben", {"tokens": []}),
            ("cai", {"label": "LATE", "spans": [red | {"pattern": 1}]}),
            ("dee", {"_view_id": "ner", "spans": [red | {"score": 0.5}], "answer": "reject"}),
        )
    )
    assert answers(table, "spans") == {("5", "ana"): RED, ("5", "ben"): ()}
    assert answers(table, "Colour") == {("5:2-5", "dee"): "reject"}


def test_prodigy_review_gives_the_original_labels_and_a_ruling():
    def version(tick, *sessions):
        return {"options": OPTIONS, "accept": [tick], "answer": "accept", "sessions": sessions}

    versions = [version(1, "d-ana", "d-ben"), version(2, "ner_model")]
    table = load(prodigy(("lead", {"options": OPTIONS, "accept": [2], "versions": versions})))
    assert answers(table) == {("5", "ana"): "1", ("5", "ben"): "1", ("5", "ner_model"): "2"}
    assert table.models == {"ner_model"}
    assert [(ruling.answer, ruling.gold) for ruling in table.rulings] == [("2", False)]


def doccano(**members):
    def lines(labels):
        return as_lines(
            {"id": n, "text": ROCKET + "!" * n, "label": x, "Comments": []}
            for n, x in enumerate(labels)
        )

    return write("export.zip", as_zip({f"{who}.jsonl": lines(x) for who, x in members.items()}))


def test_doccano_empty_items_are_unseen_unless_the_export_shows_they_were_confirmed():
    red = [[3, 6, "Colour"]]  # in UTF-16 units
    path = doccano(ana=[red, []], admin=[[], []], **{"cai.m": [red, []]})
    assert answers(load(path)) == {("0", "ana"): RED, ("0", "cai.m"): RED}
    assert set(answers(load(path, empty="none"))) == {
        (n, w) for n in "01" for w in ("ana", "cai.m")
    }
    assert answers(load(doccano(ana=[red, []], ben=[red])))["1", "ana"] == ()


def test_doccano_pooled_labels_are_refused():
    assert "Share annotations across all users" in refusal(doccano(all=[["a", "a", "b"]]))


def test_doccano_csv_splits_labels_but_not_comments():
    text = as_csv([["id", "text", "label", "Comments"], [1, "One", "a#b", "See #3"]])
    table = load(write("export.zip", as_zip({"ana.csv": text})))
    assert answers(table) == {("1", "ana"): frozenset("ab")}
    assert notes(table) == {("1", "ana"): "See #3"}


def test_doccano_older_versions():
    members = {
        "ana.jsonl": as_lines([{"id": 1, "data": "One", "label": ["a"]}]),
        "unknown.jsonl": as_lines([{"id": 2, "data": "Two", "label": []}]),
    }
    assert answers(load(write("export.zip", as_zip(members)))) == {("1", "ana"): "a"}
    given = [{"label": 4, "user": 1}, {"label": 5, "user": 2}]
    early = {"id": 1, "text": "One", "annotations": given, "annotation_approver": None}
    assert answers(load(write("file.json", as_lines([early])))) == {
        ("1", "1"): "4",
        ("1", "2"): "5",
    }


def test_argilla_flat_records_keep_drafts_rankings_and_suggestions_apart():
    def responses(question, *given):
        users, values, statuses = map(list, zip(*given, strict=True))
        key = f"{question}.responses"
        return {key: values, f"{key}.users": users, f"{key}.status": statuses}

    record = {"id": "m", "_server_id": "s", "text": ROCKET, "tone.suggestion": "b"}
    record |= responses(
        "tone",
        ("u1", "a", "submitted"),
        ("u2", "a", "submitted"),
        ("u3", "b", "draft"),
        ("u4", "b", "discarded"),
    )
    record |= responses("order", ("u1", ["x", "y"], "submitted"), ("u2", ["y", "x"], "submitted"))
    record |= responses("marks", ("u1", [{"start": 3, "end": 6, "label": "Colour"}], "submitted"))
    table = load(write("flat.json", json.dumps([record])))
    assert answers(table, "tone") == {("m", "u1"): "a", ("m", "u2"): "a", ("m", "model"): "b"}
    assert answers(table, "marks") == {("m", "u1"): RED, ("m", "u2"): ()}
    assert table.reading.skipped == {"draft": 1, "skip": 1, "ranking": 2}
    ranked = answers(load("flat.json", type="order=ranking"), "order")
    assert list(map(str, ranked.values())) == ["x > y", "y > x"]


def test_argilla_settings_give_types_and_show_what_was_never_submitted():
    stars = {"type": "rating", "options": [{"value": n} for n in (1, 2, 3)]}
    questions = [
        {"name": "stars", "required": True, "settings": stars},
        {"name": "word", "settings": {"type": "text"}},
    ]
    write("saved/.argilla/settings.json", json.dumps({"questions": questions}))
    given = {
        "stars": [{"value": 3, "user_id": "u1"}],
        "word": [{"value": "x", "user_id": u} for u in ("u1", "u2")],
    }
    record = {"id": "m", "fields": {"text": "One"}, "responses": given, "_server_id": "s"}
    write("saved/records.json", json.dumps([record]))
    for path in ("saved", "saved/records.json"):
        table = load(path)
        assert (answers(table), notes(table)) == ({("m", "u1"): "3"}, {("m", "u1"): "x"})
        assert table.questions["stars"].categories == ("1", "2", "3")
        assert table.reading.skipped == {"draft or discarded": 1}
        assert "flatten=True" in remarks(table)


def test_argilla_records_stop_where_a_pending_one_must_hold_a_draft():
    def saved(*records):
        rows = [
            {
                "id": f"m{at}",
                "fields": {"text": f"Text {at}"},
                "responses": {"tone": [{"value": "a", "user_id": f"u{n}"} for n in range(people)]},
                "status": status,
                "_server_id": f"s{at}",
            }
            for at, (status, people) in enumerate(records)
        ]
        return write("saved/records.json", json.dumps(rows))

    assert len(answers(load(saved(("completed", 2), ("pending", 1))))) == 3
    assert len(answers(load(saved(("pending", 2), ("pending", 2))))) == 4
    path = saved(("completed", 2), ("pending", 2))
    with pytest.raises(InputError, match='"m1" is pending'):
        load(path)
    assert set(answers(load(path, where="status=completed"))) == {("m0", "u0"), ("m0", "u1")}

    settings = {"questions": [], "distribution": {"strategy": "overlap", "min_submitted": 2}}
    write("saved/.argilla/settings.json", json.dumps(settings))
    with pytest.raises(InputError, match='"m1" is pending'):
        load(saved(("completed", 3), ("pending", 2)))


def test_labelbox_spans_nested_answers_skips_and_reviews():
    def red(start):
        return {"name": "Colour", "location": {"start": start, "end": start + 2, "token": "red"}}

    review = {"review_action": "Reject", "reviewed_at": "2026-03-02T00:00:00Z"}
    labels = [
        labelbox_label("ana", radio("tone", "cross", radio("how", "very")), objects=[red(2)]),
        labelbox_label("ben", objects=[red(3)]),
        labelbox_label("cai", skipped=True),
        labelbox_label("dee", radio("tone", "glad"), reviews=[review]),
    ]
    table = load(write("export.ndjson", as_lines([labelbox_row(1, ROCKET, *labels)])))
    assert answers(table, "spans") == {("row1", "ana"): RED, ("row1", "ben"): RED}
    assert answers(table, "tone > cross > how") == {("row1", "ana"): "very"}
    assert table.reading.skipped == {"skip": 1, "rejected": 1}


def test_labelbox_exports_that_cannot_give_agreement():
    bare = labelbox_row(1, "One", {"annotations": {"classifications": [radio("tone", "glad")]}})
    assert '"Label details"' in refusal(write("bare.ndjson", as_lines([bare])))
    assert "(v1)" in refusal(write("v1.json", '[{"DataRow ID": "1", "Created By": "ana"}]'))
    twice = labelbox_row(1, "One", labelbox_label("ana", radio("tone", "glad")))
    twice["projects"]["q"] = twice["projects"]["p"] | {"name": "Again"}
    path = write("two.ndjson", as_lines([twice]))
    assert "--round-column project" in refusal(path)
    assert len(load(path, round=None, round_column="project").labels.rounds.values) == 2


def test_cvat_tags_attributes_and_automatic_work():
    light = '<attribute name="light">day</attribute>'
    images = [
        f'<tag label="road">{light}</tag><tag label="rain"/><polyline label="kerb"/>',
        '<tag label="road" source="auto"/>',
    ]
    table = load(write("job.xml", cvat_job("ana", images)))
    assert answers(table, "tag") == {
        ("0.jpg", "ana"): frozenset({"road", "rain"}),
        ("1.jpg", "automatic annotation"): "road",
    }
    assert answers(table, "road.light") == {("0.jpg", "ana"): "day"}
    assert (table.models, table.reading.skipped) == ({"automatic annotation"}, {"shape": 1})


def test_cvat_task_exports_name_nobody_but_their_archives_can():
    meta = "<task><assignee><username>lead</username></assignee></task>"
    archive = as_zip({"annotations.xml": cvat_job("", ['<tag label="road"/>'], meta)})
    paths = write("ana.zip", archive), write("ben.zip", archive)
    assert "export each job" in refusal(*paths)
    assert load(*paths, name_pattern="{reviewer}").labels.reviewers.values == ["ana", "ben"]


def test_cvat_expands_no_entities():
    text = '<!DOCTYPE a [<!ENTITY e "road">]>' + cvat_job("ana", ['<tag label="&e;"/>'])
    assert "DTD" in refusal(write("job.xml", text))


def mturk(header, *body):
    return write("batch.csv", as_csv([["HITId", "WorkerId", *header], *body]))


def test_mturk_layouts_give_the_same_answers():
    sent = json.dumps([{"tone": {"a": True, "b": True, "c": False}, "comment": "{}"}])
    tables = [
        load(mturk(["Answer.tone", "Answer.comment"], ["h", "w", "a|b", "{}"])),
        load(mturk([f"Answer.tone.{x}" for x in "abc"], ["h", "w", "True", "TRUE", "false"])),
        load(mturk(["Answer.tone.labels"], ["h", "w", '["b","a"]'])),
        load(mturk(["Answer.taskAnswers"], ["h", "w", sent.replace('"{}"', '""')])),
    ]
    assert [answers(table, "tone") for table in tables] == [{("h", "w"): frozenset("ab")}] * 4


def test_mturk_rejected_work_and_pacific_time():
    header = ["AssignmentStatus", "SubmitTime", "Answer.tone.label"]
    time = "Wed Jul 01 17:00:00 PDT 2026"
    table = load(
        mturk(header, ["h", "w1", "Approved", time, "a"], ["h", "w2", "Rejected", time, "b"])
    )
    assert (answers(table), table.reading.skipped) == ({("h", "w1"): "a"}, {"rejected": 1})
    assert table.labels.times.tolist() == [20_636 * 86_400]  # midnight, 2 July, in UTC


def test_mturk_items_bundled_in_a_hit_are_objects():
    header = [f"{name}_{n}" for name in ("Input.text", "Answer.tone") for n in (1, 2, 3)]
    path = mturk(header, ["h", "w", "One", "Two", "Three", "a", "b", "a"])
    table = load(path)
    assert answers(table) == {("h/1", "w"): "a", ("h/2", "w"): "b", ("h/3", "w"): "a"}
    assert table.objects.texts.to_list() == ["One", "Two", "Three"]
    assert len(load(path, object_column="HITId").questions) == 3


def test_toloka_statuses_control_tasks_and_blank_rows():
    header = [
        "INPUT:image",
        "OUTPUT:tone",
        "GOLDEN:tone",
        "ASSIGNMENT:worker_id",
        "ASSIGNMENT:status",
    ]
    body = [
        ["https://files.example/1.jpg?Signature=A", "a", "b", "w1", "APPROVED"],
        [],
        ["https://files.example/1.jpg?Signature=B", "b", "b", "w2", "SUBMITTED"],
        ["x", "b", "", "w3", "REJECTED"],
        ["x", "", "", "w4", "EXPIRED"],
    ]
    table = load(write("pool.tsv", as_csv([header, *body], "\t")))
    assert table.objects.names == ["https://files.example/1.jpg"]
    assert list(answers(table).values()) == ["a", "b"]
    assert [(ruling.answer, ruling.gold) for ruling in table.rulings] == [("b", True)]
    assert table.reading.skipped == {"rejected": 1, "expired": 1}


def test_potato_options_scales_grids_and_text_boxes():
    def line(n, key, row):
        given = {"tone": {"ab"[n]: key}, "stars": {"scale_3": "3"}, "grid": {"A": row, "B": "5"}}
        spent = {"time_string": "Time spent: 0d 0h 1m 10s "}
        return {
            "id": n,
            "label_annotations": given | {"why": {"text_box": "Hm"}},
            "behavioral_data": spent,
        }

    survey = {"id": "consent.html", "label_annotations": {"agree": {"Yes": "true"}}}
    write("out/ana/annotation_order.txt", "0\n1\n")
    write(
        "out/ana/annotated_instances.jsonl",
        as_lines([line(0, "1", "4"), line(1, "2", "2"), survey]),
    )
    table = load("out")
    first = {question: answer for _, name, _, question, answer in rows(table) if name == "0"}
    assert first == {"tone": "a", "stars": "3", "grid/A": "4", "grid/B": "5"}
    assert (notes(table)["0", "ana"], table.labels.durations[0]) == ("Hm", 70)
    assert table.reading.skipped == {"survey page": 1}


def test_potato_radio_buttons_that_kept_every_click():
    clicks = [
        {"schema_name": "tone", "label_name": name, "action": "select", "timestamp": 1772359200 + n}
        for n, name in enumerate("aba")
    ]
    behaviour = {"0": {"annotation_changes": clicks}}
    path = write(
        "ana/user_state.json", potato_state("ana", ["ab"], instance_id_to_behavioral_data=behaviour)
    )
    assert "--type tone=nominal" in refusal(path)
    assert answers(load(path, type="tone=nominal")) == {("0", "ana"): "a"}
    assert answers(load(path, type="tone=multi")) == {("0", "ana"): frozenset("ab")}


def test_brat_spans_notes_and_other_lines():
    for who in ("ana", "ben"):
        write(f"{who}/d.txt", ROCKET)
    write(
        "ana/d.ann",
        "T1\tColour 3 6\tred\nA1\tSure T1\nR1\tOf Arg1:T1 Arg2:T1\n#1\tAnnotatorNotes T1\tPink?\n",
    )
    write("ben/d.ann", "")
    table = load("ana", "ben")
    assert answers(table, "spans") == {("d", "ana"): RED, ("d", "ben"): ()}
    assert list(answers(table, "Sure")["d", "ana"]) == [Span(2, 5, "yes")]
    assert notes(table) == {("d", "ana"): "Pink?"}
    assert table.reading.skipped == {"relation": 1}
    write("ben/d.ann", "T1\tColour 2 5\tred\nT2\tColour 6")
    assert "ben/d.ann, line 2" in refusal("ana", "ben")


def test_brat_folders_inside_each_annotators():
    for who in ("ana", "ben"):
        write(f"all/{who}/train/d.ann", "T1\tColour 2 5;6 10\tred lamp\n")
    assert "--name-pattern" in refusal("all")
    table = load("all", name_pattern="{reviewer}/train/*")
    whole = SplitSpan(2, 10, "Colour", ((2, 5), (6, 10)))
    assert answers(table) == {("d", who): (whole,) for who in ("ana", "ben")}


def test_prodigy_is_recognised_behind_an_inline_picture_which_is_not_kept():
    line = {"image": "data:image/png;base64," + "A" * 99_000, "path": "cat.png", "label": "CAT"}
    line |= {"_input_hash": 1, "answer": "accept", "_annotator_id": "ana"}
    assert load(write("labels.jsonl", as_lines([line]))).objects.texts.at(0) == "cat.png"


def test_doccano_files_from_separate_projects_are_not_taken_for_confirmed_items():
    for who, first in (("ana", 0), ("ben", 2)):
        given = enumerate([[[0, 1, "X"]], []])
        lines = ({"id": first + n, "text": f"t{n}", "label": x, "Comments": []} for n, x in given)
        write(f"all/{who}.jsonl", as_lines(lines))
    assert set(answers(load("all", object_column="text"))) == {("t0", "ana"), ("t0", "ben")}
