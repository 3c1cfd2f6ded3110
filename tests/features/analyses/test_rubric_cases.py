"""The cases of rubrics, each run as a user would. All labels are simulated."""

import csv
from pathlib import Path

CASES = Path(__file__).parents[2] / "cases" / "rubric"
LABELS, CODEBOOK = CASES / "twelve.csv", CASES / "twelve.yaml"
QUESTIONS = LABELS.read_text().splitlines()[0].split(",")[2:]


def test_an_object_with_no_barrier_has_no_type(run):
    run("ingest", CASES / "conditional.csv", "--round", "r", "--label-column", "barrier,type")
    run("export", "consensus", "-o", "c.csv")
    rows = csv.DictReader(Path("c.csv").read_text().splitlines())
    found = {row["question"]: row["label"] for row in rows if row["object"] == "1"}
    assert found == {"barrier": "No", "type": ""}


def test_the_stored_codebook_names_the_columns_and_may_define_a_question(run):
    run("codebook", "add", CODEBOOK)
    run("ingest", LABELS, "--round", "r")
    assert [one["question"] for one in run("agreement", "--json").json["questions"]] == QUESTIONS
    defined = CODEBOOK.read_text().replace("  Speaker:\n", "  Speaker:\n    definition: Who?\n")
    Path("book.yaml").write_text(defined)
    run("codebook", "add", "book.yaml")
    assert "Who?" in run("codebook", "show", "v2").output


def test_twelve_questions_open_with_a_row_for_each(run):
    run("ingest", LABELS, "--round", "r", "--label-column", "Relevant..Emotional tone")
    lines = run("agreement").output.splitlines()
    assert len(lines) <= 50 and len(QUESTIONS) == 12
    for question in QUESTIONS:
        assert any(line.strip("│ ").startswith(question) for line in lines[:24])
