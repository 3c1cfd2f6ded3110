"""Rule 4: an edit never becomes blind."""

import json
import re
from datetime import datetime, timedelta

import pytest

from tests.labels import counts, stored, write
from tests.store.weeks import TEAM, conger, expected, export, figures, sheet, stop, weeks
from tests.tools.support import annotation, picked, task

W1, W2, TRUTH = weeks()
MENDED = [(name, who, TRUTH[name], time) for name, who, _, time in W1]


@pytest.mark.parametrize("ruled", [True, False])
def test_undoing_the_first_batch_does_not_make_its_edits_blind(project, run, ruled):
    project.ingest(sheet("a.csv", W1), round="w1")
    for entry in project.queue().question().queue if ruled else ():
        project.decide("w1", entry.name, category=TRUTH[entry.name], cause="slip")
    project.ingest(sheet("b.csv", MENDED), round="w1")
    assert "undo 1 --correction" in run("undo", 1, code=1).stderr
    assert figures(project) == expected(w1=W1)


def test_an_undo_can_say_that_the_later_batch_mends_the_earlier(project):
    project.ingest(sheet("a.csv", W1), round="w1")
    project.ingest(sheet("b.csv", MENDED), round="w1")
    (shift,) = project.undo(1, correction=True).shifts
    assert (round(shift.before.kappa, 2), shift.after.kappa) == (0.37, 1)


@pytest.mark.parametrize("loaded_before", [True, False])
def test_undoing_everything_does_not_make_edits_blind(project, loaded_before):
    project.ingest(sheet("a.csv", W1), round="w1")
    mended = sheet("b.csv", MENDED)
    if loaded_before:
        project.undo(project.ingest(mended, round="w1").batch)
    project.undo(1)
    assert "correction=" in stop(project.ingest, mended, round="w1")
    project.undo(project.ingest(mended, round="w1", correction=True).batch)
    project.ingest(mended, round="w1")
    assert figures(project) == expected(w1=MENDED)


def test_a_file_read_again_in_another_way_holds_no_edits(project):
    project.ingest(sheet("a.csv", W1), round="w1", map={"maybe": "no"})
    project.undo(1)
    project.ingest("a.csv", round="w1")
    assert figures(project) == expected(w1=W1)


def test_edits_under_a_new_name_do_not_pass_for_a_newcomers_labels(project):
    project.ingest(sheet("a.csv", W1), round="w1")
    renamed = [(name, who.replace("cy", "cyrus"), label) for name, who, label, _ in MENDED]
    name = sheet("b.csv", renamed + W2)
    assert 'alias="cy=cyrus"' in stop(project.ingest, name, round="w2", new_only=True)
    project.ingest(name, round="w2", new_only=True, alias="cy=cyrus")
    assert figures(project) == expected(w1=W1, w2=W2)


def test_a_first_label_that_was_edited_after_the_close_is_late(project):
    first = annotation(1, 1, picked("A"))
    project.ingest(export([task(1, first)]), round="w1")
    project.round_close("w1")
    edited = annotation(2, 2, picked("A"), updated_at=f"{datetime.now().year + 1}-02-01T10:00Z")
    name = export([task(1, first, edited, annotation(3, 3, picked("B")))])
    receipt = project.ingest(name, round="w2")
    assert (receipt.late, receipt.edited_before_ingest) == (1, 0)
    assert [stored("w1", "tone")["1", who][0] for who in "23"] == [None, "B"]


PREFILLED = [(name, who, "no" if who == "cy" else label) for name, who, label, _ in W1]
MISTYPED = [(*W1[0][:2], "yse"), *W1[1:]]


@pytest.mark.parametrize("first", [PREFILLED, MISTYPED], ids=["pre-filled", "typo"])
def test_the_receipt_offers_a_correction_that_leads_to_the_right_figure(project, first):
    project.ingest(sheet("a.csv", first), round="w1", keep="yse")
    said = " ".join(str(project.ingest(sheet("b.csv", W1), round="w1")).split())
    assert "again with --correction" in said
    assert "new round" not in said
    assert project.ingest("b.csv", round="w1", correction=True).shifts
    assert figures(project) == expected(w1=W1)


def test_concessions_are_offered_no_correction(project):
    project.ingest(sheet("a.csv", W1), round="w1")
    assert "--correction" not in str(project.ingest(sheet("b.csv", MENDED), round="w1"))


def with_texts(name, rows, prefix=""):
    """A `prefix` of `None` leaves the ids out."""
    if prefix is None:
        cells = [(f"Text {one}", who, label) for one, who, label, _ in rows]
        return write(name, cells, columns=("text", "reviewer", "label"))
    return write(name, [(prefix + r[0], *r[1:3], f"Text {r[0]}") for r in rows], "text")


def wide(name, rows, *, ids):
    cells = [(rows[i][0], *(row[2] for row in rows[i : i + 3])) for i in range(0, len(rows), 3)]
    start = 0 if ids else 1
    return write(
        name, [c[start:] for c in cells], columns=("id", "rater1", "rater2", "rater3")[start:]
    )


@pytest.mark.parametrize("answer", ["correction", "repeat"])
@pytest.mark.parametrize(("round_name", "prefix"), [("other", ""), ("other", "x"), ("w1", None)])
def test_an_edited_copy_of_an_undone_batch_stops_under_any_name(
    project, round_name, prefix, answer
):
    project.undo(project.ingest(with_texts("a.csv", W1), round="w1").batch)
    mended = with_texts("b.csv", MENDED, prefix)
    assert f"{answer}=True" in stop(project.ingest, mended, round=round_name)
    project.ingest(mended, round=round_name, **{answer: True})
    assert figures(project) == expected(**{round_name: MENDED})


@pytest.mark.parametrize("ids", [True, False])
def test_an_undone_batch_is_known_again_where_its_ids_held_in_one_round(project, ids):
    project.ingest(wide("a.csv", W1, ids=ids), round="w1", ids_per_round=ids)
    project.undo(1)
    mended = wide("a.csv", MENDED, ids=ids)
    assert "undone batch 1" in stop(project.ingest, mended, round="other", ids_per_round=ids)


def test_an_undone_batch_that_was_loaded_again_asks_nothing_of_later_repeats(project):
    project.undo(project.ingest(sheet("a.csv", W1), round="oops").batch)
    assert "no labels to correct" in stop(project.ingest, "a.csv", round="w1", correction=True)
    project.ingest(sheet("b.csv", W1[::-1]), round="w1")
    project.ingest(sheet("c.csv", MENDED[:90] + W2), round="w2")
    assert figures(project) == expected(w1=W1, w2=MENDED[:90] + W2)


CHANGES = [
    (name, who, TRUTH[name], time + timedelta(days=2))
    for name, who, label, time in W1
    if label != TRUTH[name]
]


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("dates", [False, True])
def test_the_first_answer_in_a_log_is_blind_and_the_last_revises_it(project, run, step, dates):
    rows = [(*row[:3], row[3].date() if dates else row[3]) for row in W1 + CHANGES]
    log = sheet("log.csv", rows[::step], "time")
    both = {(name, who): (label, TRUTH[name]) for name, who, label, _ in W1}
    (checked,) = run("check", log, "--json").json["questions"]
    assert checked["coefficients"]["conger"]["value"] == pytest.approx(conger(W1))
    receipt = project.ingest(log, round="w1")
    assert counts(receipt.to_dict()) == {"added": 180, "changed": 51}
    assert "new round" not in str(receipt)
    assert stored("w1") == both
    assert counts(project.ingest(log, round="w1").to_dict()) == {"unchanged": 180, "skipped": 51}
    project.undo(1)
    assert stored("w1") == both


def test_a_log_that_returns_to_its_first_answer(project):
    rows = [("o", "ana", label, f"2026-03-0{day} 10:00") for day, label in enumerate("ABBA", 1)]
    for size, revised in ((3, "B"), (4, "A")):
        project.ingest(sheet("log.csv", rows[:size], "time"), round="w1")
        assert stored("w1") == {("o", "ana"): ("A", revised)}


@pytest.mark.parametrize(("rule", "blind"), [("first", W1), ("last", MENDED)])
def test_a_rule_for_conflicts_says_which_answer_in_a_log_is_blind(project, rule, blind):
    project.ingest(sheet("log.csv", W1 + CHANGES, "time"), round="w1", on_conflict=rule)
    assert figures(project) == expected(w1=blind)


@pytest.mark.parametrize("prefix", ["x", None])
@pytest.mark.parametrize("rows", [MENDED, MENDED[:12], MENDED + W2 + [("z", "ana", "no", None)]])
def test_a_mended_copy_under_other_ids_is_known_by_its_texts(project, prefix, rows):
    project.ingest(with_texts("a.csv", W1), round="w1")
    assert "under other ids" in stop(project.ingest, with_texts("b.csv", rows, prefix), round="w1")
    assert project.ingest("b.csv", round="w1", repeat=True).added == len(rows)


def test_a_few_texts_may_recur_in_a_round(project):
    project.ingest(with_texts("a.csv", W1), round="w1")
    assert project.ingest(with_texts("b.csv", W1[:9] + W2, "x"), round="w1").added == 189


@pytest.mark.parametrize("ids", [(False, False), (True, False), (False, True)])
def test_a_mended_copy_with_no_ids_or_texts_is_known_by_its_rows(project, ids):
    project.ingest(wide("a.csv", W1, ids=ids[0]), round="w1")
    assert "undo 1" in stop(project.ingest, wide("b.csv", MENDED, ids=ids[1]), round="w1")
    assert project.ingest(wide("c.csv", W2, ids=ids[1]), round="w1").added == 180


@pytest.mark.parametrize("round_name", ["w1", "w2"])
def test_a_reordered_copy_with_no_ids_or_texts_is_known_by_its_rows(project, round_name):
    project.ingest(wide("a.csv", W1, ids=False), round="w1")
    rows = sorted((W1[at : at + 3] for at in range(0, len(W1), 3)), key=lambda row: row[0][2])
    name = wide("b.csv", [label for row in rows for label in row], ids=False)
    assert "undo 1" in stop(project.ingest, name, round=round_name)
    assert project.ingest(name, round=round_name, repeat=True).added == len(W1)


@pytest.mark.parametrize("running", [False, True])
def test_renaming_everybody_does_not_make_a_second_panel(project, running):
    project.ingest(sheet("a.csv", W1), round="w1")
    rows = [(name, f"{who}@example.com", label) for name, who, label, _ in MENDED + W2 * running]
    name, options = sheet("b.csv", rows), {"round": "w2" if running else "w1", "new_only": running}
    aliases = {who: f"{who}@example.com" for who in TEAM}
    question = stop(project.ingest, name, **options)
    pairs = sorted(f"{a}={b}" for a, b in aliases.items())
    advised = {
        key: sorted(json.loads(names)) for key, names in re.findall(r"(\w+)=(\[.*?\])", question)
    }
    assert advised == {"alias": pairs, "new_reviewer": sorted(aliases.values())}
    vouched = project.ingest(name, **options, new_reviewer=aliases.values(), dry_run=True)
    assert vouched.added == len(rows)
    project.ingest(name, **options, alias=aliases)
    assert figures(project) == (expected(w1=W1, w2=W2) if running else expected(w1=W1))
