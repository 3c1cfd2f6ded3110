"""A meeting in a spreadsheet: `queue -o`, and `ingest` of what comes back."""

import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import annolab
from tests.features.loop.support import ANSWERS, load, queued, start
from tests.labels import write
from tests.screens import flat


def rows_of(file="splits.xlsx"):
    header, *rows = openpyxl.load_workbook(file).worksheets[0].values
    return [dict(zip(header, row, strict=True)) for row in rows]


def fill(decided, file="splits.xlsx", *, to="back.xlsx"):
    """Write cells into the rows of some objects, or of their questions, and reverse the rows."""
    rows = rows_of(file)
    for row in rows:
        row |= decided.get(row["object"]) or decided.get((row["object"], row["question"]), {})
    book = openpyxl.Workbook()
    for cells in [
        ["added", *(h.replace("cause", "Cause") for h in rows[0])],
        *([None, *row.values()] for row in reversed(rows)),
    ]:
        book.active.append(cells)
    for cell in (cell for row in book.active.iter_rows() for cell in row if cell.value):
        cell.data_type = "s"
    book.save(to)
    return to


def standing(project, name, question=None):
    ruling = project.card("w1", name, question=question).ruling
    return ruling and (ruling.category, ruling.cause, ruling.reason)


def test_a_sorted_sheet_with_blank_rows_is_recorded_once_and_can_be_undone(run, db):
    start(run)
    assert "Wrote 4 splits on 4 objects" in flat(run("queue", "-o", "splits.xlsx"))
    assert [row["object"] for row in rows_of()] == ["e1", "e2", "e3", "e4"]
    first = {"decision": " Partial", "cause": "Slip", "reason": "=1+1"}
    back = fill({"e1": first, "e3": {"cause": "ambiguous"}})
    assert "Would record 2 rulings" in flat(run("ingest", back, "--dry-run"))
    receipt = run("ingest", back, "--json").json
    assert (receipt["rulings"], receipt["blank"], receipt["added"]) == (2, 2, 0)
    assert queued(run) == {"reason": ["e2", "e4"]}
    assert "no new ruling. Recorded before: 2." in flat(run("ingest", back))
    with annolab.open() as project:
        assert standing(project, "e1") == ("implied", "slip", "=1+1")
        assert standing(project, "e3") == (None, "ambiguous", None)
    assert "2 rulings from its files" in flat(run("undo", receipt["batch"]))
    assert run("ingest", back, "--json").json["rulings"] == 2


def test_a_ruling_made_since_is_never_replaced_unasked(run):
    start(run)
    with annolab.open() as project:
        project.queue(output="splits.xlsx")
        project.decide("w1", "e2", category="explicit")
        back = fill({"e1": {"decision": "absent"}, "e2": {"decision": "absent"}})
        with pytest.raises(annolab.AnnolabError, match="Row 4: Its ruling is now explicit"):
            project.ingest(back)
        assert standing(project, "e1") is None
        assert project.ingest(back, correction=True).replaced == 1
        # The sheet may amend its own rulings, but its old cells take back no later one.
        project.decide("w1", "e2", category="implied")
        back = fill({"e1": {"decision": "explicit"}, "e2": {"decision": "absent"}})
        receipt = project.ingest(back, correction=True)
        assert (receipt.rulings, receipt.superseded) == (1, 1)
        assert [standing(project, name)[0] for name in ("e1", "e2")] == ["explicit", "implied"]
        project.queue(output="ruled.xlsx", ruled=True)
        assert rows_of("ruled.xlsx")[0]["ruled so far"] == "explicit."
        project.decide("w1", "e2", withdraw=True)
        with pytest.raises(annolab.AnnolabError, match="was withdrawn"):
            project.ingest(fill({"e2": {"decision": "absent"}}, "ruled.xlsx"))
        assert project.ingest(fill({"e1": {"decision": "absent"}}, "ruled.xlsx")).replaced == 1


def test_mistakes_are_listed_together_and_other_sheets_are_refused_by_name(run):
    start(run)
    load(run, "w2", {f"{name}x": answers for name, answers in ANSWERS.items()})
    run("queue", "w1", "-o", "splits.xlsx")
    wrong = {
        "e1": {"decision": "implyed"},
        "e2": {"cause": "gold", "decision": "absent"},
        "e3": {"reason": "Alone."},
        "e4": {"decision": "absent", "object": "e3"},
    }
    said = flat(run("ingest", fill(wrong), code=1))
    for part in ('Did you mean "implied"?', '"gold" is not a cause', "neither", "Row 2: Its first"):
        assert part in said
    back = fill({"e1": {"decision": "absent"}})
    assert 'of round "w1", not "w2"' in flat(run("ingest", back, "--round", "w2", code=1))
    run("ingest", "w1.csv", "--round", "w1", "--db", "other.db")
    for store in ("other.db", "none.db"):
        said = flat(run("ingest", back, "--db", store, code=1))
        assert 'back.xlsx: This sheet is of round "w1" of another project' in said
    assert "no labels" in flat(run("check", back, code=1))
    assert "by itself" in flat(run("ingest", back, "w1.csv", code=1))
    assert "has decisions in it" in flat(run("queue", "-o", back, code=1))
    assert len(queued(run, "w1")["reason"]) == 4 and not Path("none.db").exists()


def test_each_question_has_its_own_list_and_hidden_names_are_nowhere():
    text = "=HYPERLINK(1) Gwendolyn wrote this"
    common = {
        "object": "007 by Bartholomew",
        "reviewer": ["Gwendolyn", "Bartholomew"],
        "text": text,
    }
    parts = {
        "score": {"label": ["1", "2"], "note": ["Ask Bartholomew", None]},
        "tags": {"label": [["a", "b"], ["c"]]},
        "marks": {"label": "who", "start": [14, 24], "end": [23, 29]},
    }
    frame = pd.concat(pd.DataFrame(common | own).assign(question=q) for q, own in parts.items())
    with annolab.open() as project:
        project.ingest(frame, round="w1")
        project.queue(output="splits.xlsx", hide_names=True)
        with zipfile.ZipFile("splits.xlsx") as archive:
            whole = b"".join(map(archive.read, archive.namelist()))
        assert b"Gwendolyn" not in whole and b"Bartholomew" not in whole and b"<f>" not in whole
        rows = {row["question"]: row for row in rows_of()}
        assert rows["score"]["text"] == "=HYPERLINK(1) [name] wrote this"
        assert (rows["score"]["answers"], rows["score"]["notes"]) == ("1 ×1\n2 ×1", "Ask [name]")
        lists = {}
        tab = openpyxl.load_workbook("splits.xlsx")["Lists"]
        place = list(rows["score"]).index("decision")
        for row in tab.values:
            lists.setdefault(row[-1], []).append(row[place])
        offered = {name: lists[row["annolab_row"].split("-")[0]] for name, row in rows.items()}
        assert offered["score"] == ["1", "2"]
        assert offered["tags"] == ["a; b", "c", "a", "b", "(none apply)"]
        decided = {"score": "2", "tags": "c; a", "marks": offered["marks"][0]}
        project.ingest(fill({("007 by [name]", q): {"decision": d} for q, d in decided.items()}))
        found = [standing(project, common["object"], question)[0] for question in parts]
        assert found == ["2", frozenset("ac"), ((14, 23, "who"),)]


def test_a_later_copy_of_a_ruling_column_takes_back_no_meetings_ruling(run):
    rows = [("e1", "ana", "a", "a"), ("e1", "ben", "b", "a"), ("e2", "ana", "a", "")]
    with annolab.open() as project:
        project.ingest(write("w1.csv", rows, "final"), round="w1", ruling_column="final")
        project.queue(output="splits.xlsx", ruled=True)
        project.ingest(fill({"e1": {"decision": "b"}}))
        later = write("w1.csv", [*rows, ("e2", "ben", "a", "")], "final")
        project.ingest(later, round="w1", ruling_column="final")
        assert standing(project, "e1")[0] == "b"


def test_a_sheet_has_the_whole_queue_unless_top_is_given(run):
    rows = [(f"o{n}", who, who) for n in range(30) for who in "xy"]
    run(
        "ingest",
        write("w1.csv", [(o, f"sim-{who}", said) for o, who, said in rows]),
        "--round",
        "w1",
    )
    assert "30 splits" in flat(run("queue", "-o", "splits.xlsx"))
    assert "3 splits" in flat(run("queue", "-o", "splits.xlsx", "--top", 3))
