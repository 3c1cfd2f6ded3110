"""Exports that repeat themselves never fake a repeat, a reviewer or a gain."""

import random

import pytest

from tests.labels import PANEL_ROWS, changed, counts, kappa, stored, write

NEW_ROWS = [(f"n{o}", who, label) for o, who, label in PANEL_ROWS]
WIDE = ("rater1", "rater2", "rater3")


def timed(rows, day):
    return [(*row, f"2024-03-{day:02}T10:{i:02}:30Z") for i, row in enumerate(rows)]


def with_text(rows, prefix="The text of object"):
    return [(*row, f"{prefix} number {row[0][-1]}") for row in rows]


def fresh_shares(run):
    return [row["fresh"] for row in run("rounds", "--json").json["rounds"]]


def unnumbered(seed, size=40):
    chance = random.Random(seed)
    truths = [chance.choice("xyz") for _ in range(size)]
    return [[t if chance.random() < 0.8 else chance.choice("xyz") for _ in WIDE] for t in truths]


def test_a_cumulative_export_leaves_timed_labels_in_their_round(ingest):
    ingest(timed(PANEL_ROWS, 1), "r1", more=["time"])
    export = timed(changed(PANEL_ROWS, o3_two="A"), 1) + timed(NEW_ROWS, 8)
    receipt = ingest(export, "r2", more=["time"])
    assert counts(receipt) == {"added": 24, "changed": 1, "unchanged": 23}
    assert receipt["kept_in_other_rounds"] == {"r1": 24}
    assert {name for name, _ in stored("r2")} == {f"no{i}" for i in range(1, 9)}
    assert stored("r1")["o3", "two"] == ("B", "A")


def test_new_times_do_not_prove_labels_new(ingest, run):
    ingest(timed(PANEL_ROWS, 1), "r1", more=["time"])
    assert "--repeat" in ingest(timed(PANEL_ROWS, 8), "r2", more=["time"], code=1)
    assert counts(ingest(timed(PANEL_ROWS, 8), "r2", "--repeat", more=["time"])) == {"added": 24}
    assert fresh_shares(run) == [1, 0]


def test_repeat_claims_the_labels_edited_in_place(ingest):
    ingest(timed(PANEL_ROWS, 1), "r1", more=["time"])
    ingest(timed(changed(PANEL_ROWS, o3_two="A"), 1), "r2", "--repeat", more=["time"])
    assert stored("r2") == {("o3", "two"): ("A", "A")}
    assert stored("r1")["o3", "two"] == ("B", "B")


def test_an_export_with_nothing_new_makes_no_round(ingest, run):
    ingest(timed(PANEL_ROWS, 1), "r1", more=["time"])
    assert ingest(timed(PANEL_ROWS, 1), "r2", more=["time"])["rounds"] == []
    assert fresh_shares(run) == [1]


@pytest.mark.parametrize("dates", [[], ["time"]])
def test_without_times_of_day_a_running_total_is_ambiguous(ingest, run, dates):
    def rows(labels):
        return [(*row, *["2024-03-01"] * len(dates)) for row in labels]

    ingest(rows(PANEL_ROWS), "r1", more=dates)
    message = ingest(rows(PANEL_ROWS + NEW_ROWS), "r2", more=dates, code=1)
    assert "--new-only" in message
    assert "--repeat" in message
    receipt = ingest(rows(PANEL_ROWS + NEW_ROWS), "r2", "--new-only", more=dates)
    assert counts(receipt) == {"added": 24, "unchanged": 24}
    run("undo", receipt["batch"])
    assert counts(ingest(rows(PANEL_ROWS + NEW_ROWS), "r2", "--repeat", more=dates)) == {
        "added": 48
    }
    assert counts(ingest(rows(PANEL_ROWS + NEW_ROWS), "r2", more=dates)) == {"unchanged": 48}
    assert fresh_shares(run) == [1, 0.5]


def test_repeating_a_few_objects_needs_no_option(ingest):
    ingest(PANEL_ROWS, "r1")
    repeats = [row for row in PANEL_ROWS if row[0] < "o5"]
    assert counts(ingest(repeats + NEW_ROWS, "r2")) == {"added": 36}


def test_a_new_id_with_a_known_text_is_not_fresh(ingest, run):
    ingest(with_text(PANEL_ROWS), "r1", more=["text"])
    old = with_text([row for row in NEW_ROWS if row[0] <= "no2"])
    new = with_text([row for row in NEW_ROWS if row[0] > "no2"], "Quite another text")
    assert ingest(old + new, "r2", more=["text"])["matched_by_text"] == 2
    assert fresh_shares(run) == [1, 6 / 8]


def test_a_known_id_with_another_text_stops(ingest, run):
    ingest(with_text(PANEL_ROWS), "r1", more=["text"])
    other = with_text(PANEL_ROWS, "Quite another text")
    message = ingest(other, "r2", more=["text"], code=1)
    assert all(part in message for part in ("line 2", "--ids-per-round", "--update-text"))
    assert counts(ingest(other[:16], "r2", "--ids-per-round", more=["text"])) == {"added": 16}
    assert counts(ingest(other, "r2", more=["text"])) == {"added": 8, "unchanged": 16}
    assert fresh_shares(run) == [1, 1]
    assert kappa("r2") == pytest.approx(5 / 13)


def test_an_updated_text_goes_with_its_batch(ingest, run):
    ingest(with_text(PANEL_ROWS), "r1", more=["text"])
    other = with_text(PANEL_ROWS, "Quite another text")
    ingest(other, "r1", "--update-text", more=["text"])
    assert "Quite another text" in run("queue").stdout
    run("undo", 2)
    assert "The text of object" in run("queue").stdout
    run("undo", 1)
    assert counts(ingest(other, "r1", more=["text"])) == {"added": 24}


def test_files_without_ids_are_never_joined_or_counted_twice(db, run):
    def load(name, rows, code=0, round_name="r1"):
        write(name, rows, columns=WIDE)
        return run("ingest", name, "--round", round_name, "--json", code=code)

    rows = unnumbered(1)
    load("a.csv", rows)
    assert counts(load("a.csv", rows).json) == {"unchanged": 120}
    assert "annolab undo 1" in load("a.csv", unnumbered(2), 1).stderr
    assert "annolab undo 1" in load("b.csv", rows[:9] + unnumbered(3, 2) + rows[9:], 1).stderr
    assert "--repeat" in load("b.csv", rows, 1, "r2").stderr
    assert counts(load("b.csv", unnumbered(2)).json) == {"added": 120}
    assert len(stored("r1")) == 240


def renamed(rows, old, new):
    return [(o, new if who == old else who, *rest) for o, who, *rest in rows]


def test_the_same_labels_and_times_under_a_new_name_are_one_person(ingest):
    ingest(timed(PANEL_ROWS, 1), "r1", more=["time"])
    export = renamed(timed(PANEL_ROWS, 1), "two", "two@example.com")[8:16]
    assert "--alias two=two@example.com" in ingest(export, "r1", more=["time"], code=1)
    receipt = ingest(export, "r1", "--alias", "two=two@example.com", more=["time"])
    assert counts(receipt) == {"unchanged": 8}
    assert counts(ingest(timed(PANEL_ROWS, 1), "r1", more=["time"])) == {"unchanged": 24}
    assert {who for _, who in stored("r1")} == {"one", "two@example.com", "three"}


def test_one_file_may_hold_a_person_twice(run):
    rows = timed(PANEL_ROWS, 1)
    name = write("both.csv", rows + renamed(rows, "two", "2")[8:16], "time")
    assert "look like one person" in run("check", name, code=1).stderr
    run("check", name, "--new-reviewer", "2")


def test_one_time_for_a_whole_row_makes_no_twins(run):
    rows = [(f"o{i}", "AB"[i % 2], "AB"[i % 2], f"2024-03-01T10:0{i}:30Z") for i in range(8)]
    name = write("wide.csv", rows, columns=("id", "rater1", "rater2", "time"))
    assert run("check", name, "--json").json["questions"][0]["reviewers"] == 2


def test_a_reviewer_replaced_label_for_label_is_one_person(ingest):
    ingest(PANEL_ROWS, "r1")
    export = renamed(PANEL_ROWS, "two", "deux")
    assert "--alias two=deux" in ingest(export, "r1", code=1)
    assert counts(ingest(export, "r1", "--new-reviewer", "deux")) == {"added": 8, "unchanged": 16}


def test_a_newcomer_who_agrees_perfectly_is_welcome(ingest):
    ingest(PANEL_ROWS, "r1")
    assert counts(ingest(renamed(PANEL_ROWS, "two", "four")[8:16], "r1")) == {"added": 8}


def test_label_studio_exports_in_every_form_add_nothing_to_each_other(db, run, shared):
    folder = shared / "samples/tools/label_studio"
    run("ingest", folder / "round1.json", "--round", "r1")
    for name, round_name in (
        ("round1.csv", "r1"),
        ("round1.min.json", "r1"),
        ("round1.json", "r2"),
    ):
        receipt = run("ingest", folder / name, "--round", round_name, "--json").json
        assert (receipt["added"], receipt["changed"]) == (0, 0), name
    message = run(
        "ingest", folder / "round1_snapshot_expanded.json", "--round", "r1", code=1
    ).stderr
    assert "--alias" in message


def test_a_newcomer_to_sheets_with_one_time_a_row_is_no_twin(db, run):
    for week, panel in ((1, WIDE[:2]), (2, WIDE)):
        rows = [
            (f"o{i}", f"2024-03-0{week}T10:0{i}:30Z", *["AB"[i % 2]] * len(panel)) for i in range(8)
        ]
        name = write(f"week{week}.csv", rows, columns=("id", "time", *panel))
        receipt = run("ingest", name, "--round", week, "--repeat", "--json").json
        assert receipt["added"] == 8 * len(panel)
