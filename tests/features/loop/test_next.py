import json
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

import annolab
from tests.features.loop.support import (
    ANSWERS,
    CODEBOOK,
    add_codebook,
    load,
    read_csv,
    start,
    text_of,
)
from tests.labels import write

NEW = [f"n{n}" for n in range(20)]


def pool(names=NEW, name="pool.csv"):
    return write(name, [(n, text_of(n)) for n in names], columns=("id", "text"))


def draw(run, *words, fresh=5, repeat=2, output="t.csv", code=0):
    sizes = ["--fresh", fresh, "--repeat", repeat]
    found = run("next", "pool.csv", *sizes, "-o", output, "--json", *words, code=code)
    return found.output if code else found.json


def test_the_draw_depends_on_the_seed_and_not_on_the_order_of_rows(run, db):
    start(run)
    pool()
    first = draw(run, "--seed", 3)
    written = Path("t.csv").read_text()
    assert sorted(r["annolab_id"] for r in read_csv("t.csv")) == sorted(
        first["fresh"] + first["repeated"]
    )
    assert set(first["fresh"]) < set(NEW)
    assert set(first["repeated"]) < set(ANSWERS)
    pool(NEW[::-1])
    draw(run, "--seed", 3)
    assert Path("t.csv").read_text() == written
    assert draw(run, "--seed", 4)["fresh"] != first["fresh"]


def test_repeats_are_random_in_choice_and_in_place(run):
    start(run)
    pool()
    chosen, places = Counter(), Counter()
    with annolab.open() as project:
        for seed in range(60):
            (name,) = project.next("pool.csv", "t.csv", fresh=2, repeat=1, seed=seed).repeated
            chosen[name] += 1
            places[[row["annolab_id"] for row in read_csv("t.csv")].index(name)] += 1
    assert chosen.keys() == ANSWERS.keys()  # split or not
    assert all(10 <= places[place] <= 30 for place in range(3))


def test_what_the_team_has_seen_is_never_drawn_as_fresh(run):
    start(run)
    add_codebook(run, CODEBOOK.replace("aliases: [partial]", "examples: [n0]"))
    run("ingest", write("m.csv", [("n1", "bot", "absent")]), "--round", "w1", "--models", "bot")
    rows = [(n, text_of(n)) for n in ("e1", "n0", "n1", "n2", "n2")]
    rows += [("copy of e2", text_of("e2")), ("twin of n2", text_of("n2"))]
    write("pool.csv", rows, columns=("id", "text"))
    assert sorted(draw(run, fresh=2, repeat=0)["fresh"]) == ["n1", "n2"]
    assert "has 2 fresh" in draw(run, fresh=3, repeat=0, code=1)
    assert "has 6 object(s) to repeat" in draw(run, fresh=1, repeat=7, code=1)


def test_no_column_shows_an_answer_or_marks_the_repeats(run):
    start(run)
    rows = [(n, text_of(n), "forum", "absent", "absent") for n in NEW]
    write("pool.csv", rows, columns=("id", "text", "source", "label", "gold"))
    assert draw(run)["left_out_columns"] == ["label", "gold", "source"]
    assert all(list(row) == ["annolab_id", "text"] and row["text"] for row in read_csv("t.csv"))
    rows += [(n, text_of(n), "mail", "", "") for n in ANSWERS]
    write("pool.csv", rows, columns=("id", "text", "source", "label", "gold"))
    assert "source" in draw(run)["left_out_columns"]  # only the repeats came by mail
    write("pool.csv", [(*row[:2], "forum") for row in rows], columns=("id", "text", "source"))
    draw(run)
    assert all(row["source"] for row in read_csv("t.csv"))


def test_a_first_round_needs_no_store_and_creates_none(run):
    pool(["=1+1", "-1"])
    draw(run, fresh=2, repeat=0)
    assert sorted(row["annolab_id"] for row in read_csv("t.csv")) == ["'-1", "'=1+1"]
    assert not Path("annolab.db").exists()
    labelled = [(row["annolab_id"], "yes") for row in read_csv("t.csv")]
    write("ana.csv", labelled, columns=("annolab_id", "label"))
    run("ingest", "ana.csv", "--round", "w1", "--reviewer", "ana")
    run("history", "=1+1")


def label_studio(tasks):
    def annotation(number, who):
        value = {"choices": ["absent"]}
        result = [{"from_name": "reason", "to_name": "text", "type": "choices", "value": value}]
        return {"id": number, "completed_by": {"email": who}, "result": result}

    exported = [
        {
            "id": 900 + n,
            **task,
            "annotations": [annotation(2 * n, "ana"), annotation(2 * n + 1, "ben")],
        }
        for n, task in enumerate(tasks)
    ]
    Path("back.json").write_text(json.dumps(exported))
    return ["back.json"]


def prodigy(tasks):
    marks = {"answer": "accept", "accept": ["absent"], "_view_id": "choice"}
    marks["options"] = [{"id": name, "text": name} for name in ("absent", "implied")]
    lines = [
        {**task, **marks, "_input_hash": n, "_task_hash": n, "_annotator_id": who}
        for n, task in enumerate(tasks)
        for who in ("ana", "ben")
    ]
    Path("back.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return ["back.jsonl"]


def doccano(tasks):
    lines = [{"id": 900 + n, **t, "label": ["absent"], "Comments": []} for n, t in enumerate(tasks)]
    for who in ("ana", "ben"):
        Path(f"{who}.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return ["ana.jsonl", "ben.jsonl"]


@pytest.mark.parametrize(
    ("tool", "output", "keys", "export"),
    [
        ("label-studio", "t.json", ["data"], label_studio),
        ("prodigy", "t.jsonl", ["annolab_id", "text"], prodigy),
        ("doccano", "t.jsonl", ["annolab_id", "text", "label"], doccano),
    ],
)
def test_tasks_are_known_again_whatever_ids_a_tool_gives_them(run, tool, output, keys, export):
    start(run)
    pool()
    drawn = draw(run, "--format", tool, fresh=6, output=output)
    text = Path(output).read_text()
    tasks = json.loads(text) if tool == "label-studio" else list(map(json.loads, text.splitlines()))
    assert [list(task) for task in tasks] == [keys] * 8
    assert run("ingest", *export(tasks), "--round", "w2", "--json").json["format"] == tool
    assert run("rounds", "--json").json["rounds"][1]["fresh"] == 6 / 8
    assert len(run("history", drawn["repeated"][0], "--json").json["rounds"]) == 2


def test_ids_that_restart_in_each_round_are_replaced(run):
    load(run, "w1", {"1": "aai", "2": "eee"}, "--ids-per-round")
    write("pool.csv", [(n, text_of(f"new {n}")) for n in "12"], columns=("id", "text"))
    assert draw(run, fresh=2)["renumbered"]
    rows = [(t["annolab_id"], who, "absent", t["text"]) for t in read_csv("t.csv") for who in "xy"]
    run("ingest", write("back.csv", rows, "text"), "--round", "w2")
    assert run("rounds", "--json").json["rounds"][1]["fresh"] == 0.5


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        (["pool.csv", "--fresh", 2], 2, "-o FILE"),
        (["pool.csv", "-o", "t.csv"], 2, "Say what to draw"),
        (["--fresh", 2, "-o", "t.csv"], 2, "Say what to draw"),
        (["pool.csv", "--fresh", -2, "-o", "t.csv"], 2, "--fresh"),
        (["pool.csv", "--fresh", 2, "-o", "t.xlsx"], 2, ".csv"),
        (["pool.csv", "--fresh", 2, "-o", "pool.csv"], 1, "will not write over it"),
        (["none.csv", "--fresh", 2, "-o", "t.csv"], 1, "none.csv"),
        (["ids.csv", "--fresh", 1, "-o", "t.jsonl"], 1, "needs a text"),
        (["ids.csv", "--fresh", 1, "--repeat", 1, "-o", "t.csv"], 1, "give them away"),
    ],
)
def test_a_bad_draw_writes_nothing(run, words, code, said):
    start(run)
    pool()
    write("ids.csv", [("n1",), ("n2",)], columns=("id",))
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert said in run("next", *words, code=code).output
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_repeats_that_a_tool_numbered_take_the_pools_ids_and_are_known_again(run, db):
    numbered = [(n, who, "absent", text_of(f"n{n}")) for n in range(4) for who in ("ana", "ben")]
    run("ingest", write("w1.csv", numbered, "text"), "--round", "w1")
    rows = [(n, text_of(n), f"{n}.png") for n in NEW]
    write("pool.csv", rows, columns=("id", "text", "image"))
    drawn = draw(run, fresh=6, repeat=4)
    assert sorted(drawn["repeated"]) == NEW[:4]
    tasks = read_csv("t.csv")
    assert {tuple(task.values()) for task in tasks} <= set(rows)
    labels = [(t["annolab_id"], who, "absent", t["text"]) for t in tasks for who in ("ana", "ben")]
    columns = ("annolab_id", "reviewer", "label", "text")
    run("ingest", write("w2.csv", labels, columns=columns), "--round", "w2")
    assert run("rounds", "--json").json["rounds"][1]["fresh"] == 0.6


def test_neither_blanks_nor_spaces_mark_the_repeats(run):
    start(run)
    rows = [(n, f" {text_of(n)}", "north") for n in (*NEW, "e1")]
    write("pool.csv", rows, columns=("id", "text", "school"))
    assert draw(run, repeat=6)["left_out_columns"] == ["school"]
    assert all(task["text"] == text_of(task["annolab_id"]) for task in read_csv("t.csv"))


def test_a_pools_row_with_a_repeats_id_and_another_text_lends_it_nothing(run):
    start(run)
    rows = [(n, f"A different text, numbered {n}.", f"{n}.png") for n in (*NEW, *ANSWERS)]
    write("pool.csv", rows, columns=("id", "text", "image"))
    draw(run, fresh=0, repeat=6)
    assert {tuple(task.values()) for task in read_csv("t.csv")} == {
        (name, text_of(name)) for name in ANSWERS
    }


def test_no_output_replaces_labels_that_people_made(run):
    start(run)
    pool()
    filled = write("t.csv", [("n1", "absent")], columns=("annolab_id", "Label"))
    before = [Path(name).read_bytes() for name in (filled, "w1.csv")]
    assert "label column" in draw(run, code=1)
    assert "Batch 1" in draw(run, output="w1.csv", code=1)
    for what in ("labels", "rulings", "consensus"):
        assert "Batch 1" in run("export", what, "-o", "w1.csv", code=1).output
    assert [Path(name).read_bytes() for name in (filled, "w1.csv")] == before
    run("export", "labels", "-o", "all.csv")
    run("ingest", "all.csv")
    run("export", "labels", "-o", "all.csv")


def test_python_takes_a_frame_for_the_pool_and_numbers_for_rounds(run):
    load(run, "0", ANSWERS)
    load(run, "1", {"f1": "aai"})
    with annolab.open() as project:
        drawn = project.next(pool(), "t.csv", fresh=4, repeat=2, round="0")
        assert project.next(pd.read_csv("pool.csv"), "t.csv", fresh=4, repeat=2, round=0) == drawn
        assert project.round_status(round=0).objects == len(ANSWERS)
        assert project.codebook_draft(round=0).round_name == "0"
        assert project.round_move(1, before=0).order == ("1", "0")


def restarting(run, round_name):
    rows = [
        (n, who, label, text_of(f"{round_name} {n}"))
        for n in (1, 2)
        for who, label in (("ana", "absent"), ("ben", "implied"))
    ]
    run("ingest", write("x.csv", rows, "text"), "--round", round_name, "--ids-per-round")


def test_a_quoted_id_does_not_mark_the_objects_that_reuse_it_in_later_rounds(run):
    restarting(run, "w1")
    run("decide", "w1", "1", "--category", "absent", "--cause", "slip")
    assert run("codebook", "draft", "-o", "v1.yaml", "--json").json["examples"] == 1
    run("codebook", "add", "v1.yaml")
    restarting(run, "w2")
    assert [one["fresh"] for one in run("rounds", "--json").json["rounds"]] == [1, 1]


def test_stale_objects_whose_ids_restart_come_back_as_themselves(run, db):
    add_codebook(run, CODEBOOK)
    restarting(run, "w1")
    restarting(run, "w2")
    add_codebook(run, CODEBOOK.replace("No reason is given.", "None at all."))
    run("next", "--stale", "-o", "t.csv")
    tasks = read_csv("t.csv")
    assert [task["annolab_id"] for task in tasks] == ["w1/1", "w1/2", "w2/1", "w2/2"]
    rows = [(t["annolab_id"], who, "absent", t["text"]) for t in tasks for who in ("ana", "ben")]
    columns = ("annolab_id", "reviewer", "label", "text")
    run("ingest", write("w3.csv", rows, columns=columns), "--round", "w3")
    assert run("next", "--stale", "--json").json["objects"] == 0
