"""The audit workbook: its cached values, and what LibreOffice makes of its formulas."""

import shutil
import subprocess
from pathlib import Path

import openpyxl
import pytest

import annolab
from tests.features.analyses.support import simulated
from tests.labels import PANEL_ROWS, changed, write

AWKWARD = {"a": "=1+1", "b": ">5", "c": "*", "d": "-1"}


def kappas(path):
    rows = openpyxl.load_workbook(path, data_only=True)["Kappa"].iter_rows(values_only=True)
    return [row[1] for row in rows if row[0] == "Conger's kappa"]


def values(path):
    book = openpyxl.load_workbook(path, data_only=True)
    cells = ((sheet.title, cell) for sheet in book for row in sheet.iter_rows() for cell in row)
    return {(title, c.coordinate): c.value for title, c in cells if c.value not in (None, "")}


def conger(rows):
    found = annolab.check(write("edited.csv", rows)).question()
    return found.coefficients["conger"].value


def load_awkward(run):
    """Missing labels, an object with one label, and labels that look like formulas."""
    frame = simulated(range(30), categories="abcd").sample(frac=0.6, random_state=0)
    frame = frame.assign(label=frame["label"].map(AWKWARD), object="=" + frame["object"])
    frame.to_csv("x.csv", index=False)
    run("ingest", "x.csv", "--round", "gaps", "--categories", ",".join(AWKWARD.values()))


def test_cached_values_give_the_worked_example(db, run):
    run("ingest", write("panel.csv", PANEL_ROWS), "--round", "r1")
    run("export", "workbook", "-o", "w.xlsx")
    assert kappas("w.xlsx") == pytest.approx([5 / 13, 5 / 13])
    book = openpyxl.load_workbook("w.xlsx", data_only=True)
    pairs = list(book["Pairs"].iter_rows(min_row=4, values_only=True))
    assert sorted(row[5] for row in pairs) == pytest.approx([1 / 5, 1 / 2, 1 / 2])
    steps = {row[0]: row[1] for row in book["Kappa"].iter_rows(values_only=True)}
    assert steps["Pooled chance"] == pytest.approx(1 / 2)
    assert steps["Spread between reviewers"] == pytest.approx(1 / 24)


def test_ids_and_labels_are_never_formulas(run):
    load_awkward(run)
    run("export", "workbook", "-o", "w.xlsx")
    cells = [c for row in openpyxl.load_workbook("w.xlsx")["Labels"] for c in row if c.value]
    assert {cell.data_type for cell in cells} == {"s"}
    assert {*AWKWARD.values(), "=o1"} <= {cell.value for cell in cells}


def test_a_round_that_is_too_big_is_refused_with_the_limit(run):
    crowd = " ".join(f"w{n}" for n in range(101))
    simulated(range(20), reviewers=crowd).to_csv("x.csv", index=False)
    run("ingest", "x.csv", "--round", "r1")
    said = run("export", "workbook", "-o", "w.xlsx", code=1).stderr
    assert "too big for a workbook" in said
    assert "100 reviewers" in said
    assert not Path("w.xlsx").exists()


def test_a_workbook_is_of_one_question_with_one_answer_each(run):
    rows = [(*row, question) for row in PANEL_ROWS for question in ("p", "q")]
    run("ingest", write("x.csv", rows, "question"), "--round", "r1")
    assert "--question" in run("export", "workbook", "-o", "w.xlsx", code=2).stderr
    run("export", "workbook", "-o", "w.xlsx", "--question", "q")
    run(
        "ingest", write("y.csv", changed(PANEL_ROWS, o1_one="A;B")), "--round", "r2", "--multi", ";"
    )
    assert "can tick several" in run("export", "workbook", "-o", "w.xlsx", code=1).stderr


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_libreoffice_finds_the_same_figures_before_and_after_an_edit(panel, run, tmp_path):
    load_awkward(run)
    run("export", "workbook", "r1", "-o", "panel.xlsx")
    run("export", "workbook", "gaps", "-o", "gaps.xlsx", "--keep-singles")
    run("export", "workbook", "gaps", "-o", "weighted.xlsx", "--weights", "quadratic")
    Path("bare").mkdir()
    unedited = ["panel.xlsx", "gaps.xlsx", "weighted.xlsx"]
    for name in unedited:
        openpyxl.load_workbook(name).save(f"bare/{name}")  # this drops every cached value
    for name, label in (("edited", "b"), ("cleared", None)):
        book = openpyxl.load_workbook("panel.xlsx")
        assert [book["Labels"][at].value for at in ("A4", "B3", "B4")] == ["o1", "one", "A"]
        book["Labels"]["B4"] = label
        book.save(f"bare/{name}.xlsx")
    book = openpyxl.load_workbook("panel.xlsx")
    book["Labels"]["B4"] = book["Labels"]["C4"] = None
    book.save("bare/alone.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "done"]
    subprocess.run([*command, *Path("bare").iterdir()], check=True, capture_output=True)

    assert kappas("done/panel.xlsx") == pytest.approx([5 / 13, 5 / 13])
    edited = conger(changed(PANEL_ROWS, o1_one="B"))
    assert kappas("done/edited.xlsx") == pytest.approx([edited, edited])
    assert kappas("done/cleared.xlsx") == pytest.approx([conger(PANEL_ROWS[1:])] * 2)
    others = [row for row in PANEL_ROWS if row[0] != "o1"]
    assert kappas("done/alone.xlsx") == pytest.approx([conger(others)] * 2)
    for name in unedited:
        assert values(f"done/{name}") == pytest.approx(values(name))
