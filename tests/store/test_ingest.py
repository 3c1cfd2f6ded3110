"""Blind labels, changes, corrections and undoing, on both databases."""

from pathlib import Path

import pandas as pd
import pytest

import annolab
from tests.labels import PANEL, PANEL_ROWS, changed, counts, kappa, stored, write
from tests.screens import flat

CONCEDED = changed(PANEL_ROWS, o3_two="A", o4_two="A")


def test_the_worked_example_through_the_store(ingest, run):
    receipt = ingest(PANEL_ROWS, "r1")
    assert counts(receipt) == {"added": 24}
    assert receipt["questions"] == {"label": {"type": "nominal", "labels": 24}}
    assert kappa() == pytest.approx(5 / 13)
    pairs = run("pairs", "--json").json["questions"][0]["pairs"]
    assert [pair["kappa"]["value"] for pair in pairs] == pytest.approx([1 / 5, 1 / 2, 1 / 2])
    queue = run("queue", "--json").json["questions"][0]["queue"]
    assert [entry["object"] for entry in queue] == ["o3", "o4", "o5", "o6"]


def test_loading_twice_adds_nothing(ingest, sizes):
    ingest(PANEL_ROWS, "r1")
    before = sizes()
    assert counts(ingest(PANEL_ROWS[::-1], "R1 ")) == {"unchanged": 24}
    grown = {name for name, size in sizes().items() if size != before[name]}
    assert grown == {"batches", "parts", "holdings"}
    assert sizes()["holdings"] == 2


def test_a_change_counts_only_when_revised(ingest):
    ingest(PANEL_ROWS, "r1")
    receipt = ingest(CONCEDED, "r1")
    assert counts(receipt) == {"changed": 2, "unchanged": 22}
    assert receipt["changes"][0] == {
        "round": "r1",
        "question": "label",
        "object": "o3",
        "reviewer": "two",
        "before": "B",
        "after": "A",
    }
    assert kappa() == pytest.approx(5 / 13)
    # Observed 20/24; shares of A are 3/4, 1/2 and 1/2, so chance is 1/2.
    assert kappa(revised=True) == pytest.approx(2 / 3)


def test_an_old_file_loaded_again_does_not_take_a_change_back(ingest):
    ingest(PANEL_ROWS, "r1")
    ingest(CONCEDED, "r1")
    assert counts(ingest(PANEL_ROWS, "r1")) == {"unchanged": 24}
    assert stored("r1")["o3", "two"] == ("B", "A")
    assert counts(ingest([("o3", "two", "B")], "r1")) == {"changed": 1}
    assert stored("r1")["o3", "two"] == ("B", "B")


def test_a_correction_counts_even_if_the_file_was_loaded_before(ingest, run):
    ingest(PANEL_ROWS, "r1")
    ingest(CONCEDED, "r1")
    receipt = ingest(CONCEDED, "r1", "--correction")
    assert (counts(receipt), receipt["corrected"]) == ({"changed": 2, "unchanged": 22}, 2)
    assert kappa() == pytest.approx(2 / 3)
    assert counts(ingest(CONCEDED, "r1", "--correction")) == {"unchanged": 24}
    run("undo", 3)
    assert kappa() == pytest.approx(5 / 13)


def test_a_blank_withdraws_a_label_only_in_a_correction(ingest, run):
    ingest(PANEL_ROWS, "r1")
    blanked = changed(PANEL_ROWS, o3_two="")
    receipt = ingest(blanked, "r1")
    assert (counts(receipt), receipt["absent"]) == ({"unchanged": 23, "missing": 1}, 1)
    assert len(stored("r1")) == 24
    assert counts(ingest(blanked, "r1", "--correction")) == {"changed": 1, "unchanged": 23}
    assert ("o3", "two") not in stored("r1")
    run("undo", 3)
    assert stored("r1")["o3", "two"] == ("B", "B")


def test_a_correction_needs_a_round_with_labels(ingest):
    assert "no labels to correct" in ingest(PANEL_ROWS, "r1", "--correction", code=1)
    ingest(PANEL_ROWS, "r1")
    assert "no labels to correct" in ingest(CONCEDED, "r2", "--correction", code=1)


def test_a_correction_spares_ruled_objects_unless_they_are_selected(ingest):
    ruled = [(*row, "A" if row[0] == "o3" else "") for row in PANEL_ROWS]
    assert ingest(ruled, "r1", "--ruling-column", "agreed", more=["agreed"])["rulings"] == 1
    assert ingest(CONCEDED, "r1", "--correction")["corrected"] == 1
    assert (stored("r1")["o3", "two"], stored("r1")["o4", "two"]) == (("B", "A"), ("A", "A"))
    assert ingest(CONCEDED, "r1", "--correction", "--where", "object=o3")["corrected"] == 1
    assert stored("r1")["o3", "two"] == ("A", "A")


def test_a_first_label_after_a_ruling_is_late(ingest):
    ingest([(*row, "A") for row in PANEL_ROWS], "r1", "--ruling-column", "agreed", more=["agreed"])
    message = ingest([("o1", "four", "A")], "r1", code=1)
    assert "--blind" in message
    assert "--late" in message
    assert counts(ingest([("o1", "four", "A")], "r1", "--late")) == {"late": 1}
    assert counts(ingest([("o2", "four", "A")], "r1", "--blind")) == {"added": 1}
    timed = [("o3", "four", "A", "2020-01-01T10:00Z"), ("o4", "four", "A", "2090-01-01T10:00Z")]
    assert counts(ingest(timed, "r1", more=["time"])) == {"added": 1, "late": 1}
    assert [stored("r1")[f"o{i}", "four"][0] for i in (1, 2, 3, 4)] == [None, "A", "A", None]


def test_of_two_timed_answers_in_a_batch_the_earlier_is_blind_and_both_are_kept(ingest, sizes):
    rows = [
        ("o1", "one", "B", "2024-01-02T10:00Z"),
        ("o1", "one", "A", "2024-01-01T10:00Z"),
        ("o1", "two", "A", "2024-01-01T11:00Z"),
    ]
    assert counts(ingest(rows, "r1", more=["time"])) == {"added": 2, "changed": 1}
    assert counts(ingest(rows, "r1", more=["time"])) == {"unchanged": 2, "skipped": 1}
    assert stored("r1")["o1", "one"] == ("A", "B")
    assert sizes()["labels"] == 3


def test_undo_keeps_what_another_batch_holds(ingest, run, sizes):
    ingest(PANEL_ROWS, "r1")
    ingest(CONCEDED[:16], "r1")
    effect = run("undo", 1, "--correction", "--json").json["effects"][0]
    assert (effect["withdrawn"], effect["altered"], effect["remaining"]) == (8, 2, 16)
    assert stored("r1")["o3", "two"] == ("A", "A")
    assert sizes()["labels"] == 26
    assert "already undone" in run("undo", 1, code=1).stderr
    assert "no batch 9" in run("undo", 9, code=1).stderr
    assert run("undo", 2, "--json").json["emptied_rounds"] == ["r1"]
    assert [batch["undone"] for batch in run("batches", "--json").json["batches"]] == [True, True]
    assert counts(ingest(PANEL_ROWS, "r1")) == {"added": 24}
    assert kappa() == pytest.approx(5 / 13)


def test_an_emptied_round_keeps_its_place_only_before_later_rounds(ingest, run):
    def load(name):
        return ingest([(f"{name}{o}", who, label) for o, who, label in PANEL_ROWS], name)["batch"]

    run("undo", load("b"))
    first = load("a")
    load("b")
    run("undo", first)
    load("c")
    load("a")
    assert [row["round"] for row in run("rounds", "--json").json["rounds"]] == ["a", "b", "c"]


def test_spellings_join_those_already_stored(ingest):
    ingest([(o, who, str(int(label == "A"))) for o, who, label in PANEL_ROWS], "r1")
    again = [(o, who.upper(), str(label == "A")) for o, who, label in PANEL_ROWS]
    assert counts(ingest(again, "r1")) == {"unchanged": 24}


def test_a_refusal_names_the_line_and_leaves_the_store_as_it_was(ingest, sizes):
    ingest(PANEL_ROWS, "r1", "--categories", "A,B")
    before = sizes()
    message = ingest([("o9", "new", "A"), ("o9", "one", "Bb")], "r1", code=1)
    assert "file2.csv, line 3" in message
    assert 'Did you mean "B"?' in message
    assert message.endswith("Nothing was imported.\n")
    assert sizes() == before


def test_a_dry_run_gives_the_receipt_and_stores_nothing(ingest, sizes, db):
    assert counts(ingest(PANEL_ROWS, "r1", "--dry-run")) == {"added": 24}
    assert not Path(db).exists()
    assert ingest(PANEL_ROWS, "r1")["created_store"]
    before = sizes()
    receipt = ingest(CONCEDED, "r1", "--dry-run")
    assert (counts(receipt), receipt["batch"]) == ({"changed": 2, "unchanged": 22}, None)
    assert sizes() == before


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ([], 2),
        (["--round", "r", "--codebook", "v1"], 1),
        (["--round", "r", "--categories", "A"], 1),
    ],
)
def test_a_refusal_creates_no_store(run, options, code):
    run("ingest", write("labels.csv", PANEL_ROWS), *options, code=code)
    assert [path.name for path in Path().iterdir()] == ["labels.csv"]


def test_many_changes_ask_whether_a_new_round_was_meant(ingest, run):
    ingest(PANEL_ROWS, "r1")
    name = write("next.csv", [(o, who, "AB"[int(o[1]) % 2]) for o, who, _ in PANEL_ROWS])
    screen = flat(run("ingest", name, "--round", "r1").stdout)
    assert "Did you mean a new round?" in screen
    assert "annolab undo 2" in screen


def test_awkward_text_comes_back_unchanged(ingest):
    names = [
        "007",
        "7",
        "x'); DROP TABLE labels;--",
        "a,b",
        '"{q}"',
        "NULL",
        "\\N",
        "ß😀",
        "x" * 1000,
    ]
    rows = [(name, who, "[/INST]\\t%s") for name in names for who in ("o'b", "?1")]
    ingest(rows, "r%1")
    assert stored("r%1") == {(name, who): (label, label) for name, who, label in rows}
    assert counts(ingest(rows, "r%1")) == {"unchanged": 18}


def test_models_never_count(ingest, run):
    ingest(PANEL_ROWS + [(f"o{i}", "gpt", "A") for i in range(1, 9)], "r1", "--models", "gpt")
    ingest([("o9", "gpt", "B"), ("o9", "one", "")], "r1")
    assert kappa() == pytest.approx(5 / 13)


def test_python_ingests_frames_and_paths(db):
    with annolab.open(db) as project:
        frame = pd.DataFrame(PANEL_ROWS, columns=["object", "reviewer", "label"])
        assert project.ingest(frame, round="r1").added == 24
        assert project.ingest(Path(write("a.csv", PANEL_ROWS)), round="r1").unchanged == 24
        assert list(project.batches().to_frame()["added"]) == [24, 0]
        assert "Batch 2 is undone" in str(project.undo(2))


@pytest.mark.parametrize(
    ("limit", "size", "more"),
    [
        ("labels", 24, ("o9", "one", "A")),
        ("reviewers", 3, ("o1", "four", "A")),
        ("categories", 2, ("o9", "one", "C")),
    ],
)
def test_batches_cannot_pass_a_limit_together(ingest, limit, size, more):
    Path("annolab.toml").write_text(f"[limits]\n{limit} = {size}")
    ingest(PANEL_ROWS, "r1")
    ingest(PANEL_ROWS, "r1")
    assert f"{size + 1} {limit}" in ingest([more], "r1", code=1)


def test_a_blank_withdraws_in_a_sparse_wide_sheet_too(db, run, monkeypatch):
    monkeypatch.setattr("annolab.ingest.layout.stack._MOST_BLANKS", 0)
    columns = ("id", *(f"rater{n}" for n in range(6)))
    rows = [[f"o{i}", *["AB"[i % 2] * (n // 2 == i % 3) for n in range(6)]] for i in range(6)]
    run("ingest", write("a.csv", rows, columns=columns), "--round", "r1")
    rows[0][1] = ""
    run("ingest", write("b.csv", rows, columns=columns), "--round", "r1", "--correction")
    assert len(stored("r1")) == 11


def test_reviewers_may_be_named_like_the_labels(run):
    rows = list(zip(range(8), PANEL["one"], PANEL["three"], strict=True))
    run("ingest", write("wide.csv", rows, columns=("id", "A", "B")), "--round", "r1")
    assert kappa() == pytest.approx(1 / 2)
