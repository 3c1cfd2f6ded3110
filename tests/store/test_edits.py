"""Rule 4: an edit never becomes blind."""

from datetime import datetime

import pytest

from tests.ingest.tools.support import annotation, picked, task
from tests.labels import stored
from tests.store.weeks import expected, export, figures, sheet, stop, weeks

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
    assert "--correction" in stop(project.ingest, mended, round="w1")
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
    assert "--alias cy=cyrus" in stop(project.ingest, name, round="w2", new_only=True)
    project.ingest(name, round="w2", new_only=True, alias="cy=cyrus")
    assert figures(project) == expected(w1=W1, w2=W2)


def test_a_first_label_that_was_edited_after_the_close_is_late(project):
    first = annotation(1, 1, picked("A"))
    project.ingest(export([task(1, first)]), round="w1")
    project.round_close("w1")
    edited = annotation(2, 2, picked("A"), updated_at=f"{datetime.now().year + 1}-02-01T10:00Z")
    project.ingest(export([task(1, first, edited, annotation(3, 3, picked("B")))]), round="w2")
    assert [stored("w1", "tone")["1", who][0] for who in "23"] == [None, "B"]


PREFILLED = [(name, who, "no" if who == "cy" else label) for name, who, label, _ in W1]
MISTYPED = [(*W1[0][:2], "yse"), *W1[1:]]


@pytest.mark.parametrize("first", [PREFILLED, MISTYPED], ids=["pre-filled", "typo"])
def test_the_receipt_offers_a_correction_that_leads_to_the_right_figure(project, first):
    project.ingest(sheet("a.csv", first), round="w1")
    said = " ".join(str(project.ingest(sheet("b.csv", W1), round="w1")).split())
    assert "again with --correction" in said
    assert "new round" not in said
    assert project.ingest("b.csv", round="w1", correction=True).shifts
    assert figures(project) == expected(w1=W1)


def test_concessions_are_offered_no_correction(project):
    project.ingest(sheet("a.csv", W1), round="w1")
    assert "--correction" not in str(project.ingest(sheet("b.csv", MENDED), round="w1"))
