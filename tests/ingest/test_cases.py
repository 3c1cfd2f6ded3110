"""Tables that were once misread. Each gives its figures, or its question offers them."""

import json
import os
import pty
import shlex
import subprocess
import sys
import termios
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

import annolab
from annolab.cli.group import commands
from tests.ingest.helpers import WIDE, lines, write

CASES = Path(__file__).parents[1] / "cases"
PEOPLE = "ana.csv ben.csv --name-pattern {reviewer}"


def figures(question):
    found = {name: c["value"] for name, c in question.get("coefficients", {}).items()}
    if "alpha_masi" in question:
        found["alpha"] = question["alpha_masi"]["value"]
    return {**question, **found}


def outcomes(run, words):
    """Return the questions of a file as it is read, or else as each offered reading has them."""
    found = json.loads(CliRunner().invoke(commands, ["check", *words, "--json"]).stdout)
    if "error" in found:
        readings = [run("check", *words, *r["options"], "--json").json for r in found["readings"]]
        return [list(map(figures, reading["questions"])) for reading in readings]
    return [list(map(figures, found["questions"]))]


def fits(question, wanted, places):
    close = {key: pytest.approx(value, abs=0.51 * 10**-places) for key, value in wanted.items()}
    return {key: question.get(key) for key in wanted} == close


@pytest.mark.parametrize(
    ("case", "command", "wanted"),
    [
        ("frequency-rows", "table.csv", [{"conger": 0.66, "objects": 64}]),
        ("crosstab", "table.csv", [{"conger": 0.66, "objects": 64}]),
        ("count-table", "a.csv", [{"objects": 15, "labels": 75, "conger": None}]),
        ("no-rater-names", "a.csv", [{"alpha": 0.70, "conger": None}]),
        (
            "code-slots",
            "primary.csv secondary.csv --name-pattern {reviewer} --label-column 'Code *' "
            "--type multi",
            [{"alpha": 0.82}],
        ),
        ("code-per-sentence", "notes.csv", [{"objects": 111, "conger": 0.855}]),
        (
            "row-per-tick-advice",
            "rows.csv --object-column doc --label-column kind",
            [{"objects": 6}],
        ),
        ("one-sided-highlights", f"{PEOPLE} --object-column content", [{"conger": 0.25}]),
        (
            "empty-none-ignored",
            f"{PEOPLE} --label-column cause,area --empty none --complete-only",
            [{"objects": 10, "conger": 0.65}, {}],
        ),
        ("several-label-columns", "rubric.csv", [{"labels": 600}] * 4),
        ("metadata-as-reviewer", "labels.csv", [{"conger": 0.66, "reviewers": 2}]),
        ("id-in-parts", f"{PEOPLE} --label-column blinded", [{"objects": 24}]),
        ("id-in-parts", f"{PEOPLE} --label-column main", [{"objects": 24}]),
        ("redcap-double-entry", "export.csv", [{"conger": 0.45}, {"conger": 0.84}]),
        ("gold-in-own-file", "answers.csv key.csv", [{"conger": 0.15, "reviewers": 3}]),
        ("no-header", "distinct.csv", [{"conger": 0.44}]),
        ("no-header", "a.txt", [{"objects": 3, "reviewers": 3, "labels": 9}]),
        (
            "no-header",
            "b.txt --object-column 1 --reviewer-column 2 --label-column 3",
            [{"labels": 6}],
        ),
        ("comment-lines", PEOPLE, [{"conger": 0.59, "objects": 30}]),
        ("definition-rows", "sheet.xlsx --label-column Method", [{"objects": 6, "labels": 18}]),
        (
            "definition-rows",
            "sheet.xlsx --label-column 'In scope' --where 'Coder Name=A' --where 'Coder Name=B' "
            "--where 'Coder Name=C'",
            [{"labels": 18}],
        ),
        *(
            ("qualtrics", f"{name} {more}", [{"conger": 0.68, "reviewers": 4}])
            for name in ("survey.csv", "two.csv")
            for more in ("--wide Q{object} --reviewer-column ResponseId", "")
        ),
        (
            "truncated-header",
            f"{PEOPLE} --object-column Row --label-column 'How clear is the summary that you…'",
            [{"labels": 24}],
        ),
        ("r-row-names", "r.csv --wide {object} --reviewer-column 'column 1'", [{"alpha": 0.71}]),
        ("r-row-names", "r.csv", [{"alpha": 0.71, "reviewers": 4}]),
        ("question-in-id", "ratings.json", [{"objects": 8}, {"objects": 8, "conger": 1}]),
        ("question-in-id", "ratings.json --where 'column 1=doc0__style'", [{"labels": 3}]),
        (
            "parallel-lists",
            "items.json --reviewer-column annotators --label-column annotations --multi ,",
            [{"labels": 18, "reviewers": 3, "fleiss": 0.556}],
        ),
        ("nested-by-category", "items.jsonl", [{"objects": 4, "reviewers": 3, "labels": 12}]),
    ],
)
def test_the_first_reading_is_right(case, command, wanted, run, monkeypatch):
    monkeypatch.chdir(CASES / "tables" / case)
    first, *_ = outcomes(run, shlex.split(command))
    assert len(first) == len(wanted)
    assert all(fits(*pair, places=2) for pair in zip(first, wanted, strict=True)), first


# What only their owners know.
OWNERS = {
    "norwegian-use-pairs": ["--missing", "0"],
    "novel-metadata": ["--label-column", "gender", "--map", "=u"],
}


def test_real_tables(shared, run, monkeypatch):
    folder = shared / "samples" / "tables"
    for entry in json.loads((folder / "MANIFEST.json").read_text()):
        monkeypatch.chdir(folder / entry["name"])
        wanted = {key: value for key, value in entry["expected"].items() if key != "cohen"}
        found = outcomes(run, [*entry["files"], *OWNERS.get(entry["name"], [])])
        assert any(fits(q, wanted, places=4) for reading in found for q in reading), entry["name"]


def test_a_round_may_be_called_final():
    path = CASES / "tables/round-named-final/screen.csv"
    frame = annolab.read(path, wide="{round}Rater{reviewer}")
    assert (len(frame), frame["round"].nunique()) == (40, 2)


def test_sagemakers_folders_may_name_the_objects():
    folder = CASES / "tools/sagemaker/job/annotations/worker-response"
    frame = annolab.read(folder, name_pattern="{object}/*")
    assert (len(frame), frame.object.nunique(), frame.reviewer.nunique()) == (9, 3, 3)


def test_gold_and_texts_in_files_of_their_own(run, db):
    folder = CASES / "tables/gold-in-own-file"
    gold = ("ingest", folder / "key.csv", "--round", "r", "--gold-column", "truth")
    assert "together with the labels" in run(*gold, code=1).stderr
    run("ingest", folder / "answers.csv", "--round", "r")
    assert "--gold-column" in run(*gold[:-2], code=1).stderr
    assert run(*gold, "--json").json["rulings"] == 40
    run("ingest", write("id,text\nq1,Is it raining?\n"), "--round", "r")
    (question,) = map(figures, run("agreement", "--json").json["questions"])
    assert fits(question, {"reviewers": 3, "conger": 0.15}, places=2)
    run("export", "labels", "-o", "all.csv")
    assert Path("all.csv").read_text().count("Is it raining?") == 3


def test_fleiss_example_as_counts(run):
    """Fleiss (1971), as Wikipedia's ten subjects and fourteen raters have it: 0.210."""
    rows = "0,0,0,0,14 0,2,6,4,2 0,0,3,5,6 0,3,9,2,0 2,2,8,1,1 "
    rows += "7,7,0,0,0 3,2,6,3,0 2,5,3,2,2 6,5,2,1,0 0,2,2,3,7"
    path = write("a,b,c,d,e\n" + "\n".join(rows.split()) + "\n")
    ((question,), *_) = outcomes(run, [str(path)])
    assert fits(question, {"fleiss": 0.210, "labels": 140}, places=3)
    assert "no Conger's kappa" in run("check", path, "--by-category", "a..e").stdout
    refused = run("ingest", path, "--by-category", "a..e", "--round", "r", code=1)
    assert "have no names" in refused.stderr


CODEBOOK = """
questions:
  tone: {categories: [warm, cold]}
  word choice: {categories: [{id: plain, aliases: [p]}, ornate]}
"""


@pytest.mark.parametrize(
    "content",
    [
        "id,coder,Tone,mood,Word_choice\n1,ana,warm,x,plain\n1,ben,cold,y,ornate\n",
        "id,coder,Q1,mood,Q2\n1,ana,warm,x,p\n1,ben,cold,y,ornate\n",
        "id,ana tone,ben tone,word_choice_ana,word_choice_ben,tone final\n"
        "1,warm,cold,p,ornate,warm\n",
    ],
)
def test_a_codebooks_questions_find_their_columns(content, run):
    run("codebook", "add", write(CODEBOOK, "book.yaml"))
    receipt = run("ingest", write(content), "--round", "r", "--json").json
    assert {name: q["labels"] for name, q in receipt["questions"].items()} == {
        "tone": 2,
        "word choice": 2,
    }
    assert receipt["reviewers"] == ["ana", "ben"]


def test_rows_are_selected_by_what_they_are_not():
    path = write("id,rater1,rater2,task\n1,x,x,main\n2,?,Total,control\n3,y,x,\n")
    assert set(annolab.read(path, where="task!=control").object) == {"1", "3"}


def test_files_in_step_are_joined_by_row_only_when_asked():
    paths = [
        write("label\n" + "\n".join(labels), f"{who}.csv")
        for who, labels in (("a", "xyxy"), ("b", "xyyy"))
    ]
    with pytest.raises(annolab.InputError) as caught:
        annolab.check(paths)
    (question,) = annolab.check(paths, **caught.value.readings[0]["keywords"]).questions
    assert question.kappa.value == pytest.approx(0.5)


AMBIGUOUS = 'id,rater1,rater2,"dee $5"\n' + lines(WIDE)


def test_the_question_in_a_pipe_and_in_json(run):
    path = write(AMBIGUOUS, "my labels.csv")
    screen = run("check", path, code=1).stderr
    offered = [line.strip() for line in screen.splitlines() if line.startswith("     annolab ")]
    assert offered[:2] == [
        'annolab check "my labels.csv" --object-column id --wide "rater*"',
        'annolab check "my labels.csv" --object-column id --wide "rater1,rater2,column 4"',
    ]
    assert "kappa" not in screen
    found = run("check", path, "--json", code=1).json
    assert found["error"]["file"] == "my labels.csv"
    counts = {"question": "label", "type": "nominal", "objects": 8, "pairable": 8}
    assert found["readings"][1]["questions"] == [{**counts, "reviewers": 3, "labels": 24}]


def test_a_key_chooses_and_the_choice_is_remembered(run):
    write(AMBIGUOUS)
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "annolab", "check", "labels.csv"]
    with subprocess.Popen(command, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE) as child:
        for prompt, key in ((b"to stop.", b"2"), (b"[y/N]", b"y")):
            shown = b""
            while prompt not in shown:
                shown += os.read(ours, 4096)
            wait_for_raw_mode(ours)
            os.write(ours, key)
        assert b"3 reviewers" in child.stdout.read()
    os.close(ours)
    os.close(theirs)
    assert "layout-1" in run("check", write(AMBIGUOUS, "next week.csv")).stdout
    assert "2 reviewers" in run("check", "labels.csv", "--wide", "rater*").stdout


def wait_for_raw_mode(terminal):
    """A key that comes sooner is thrown away."""
    while termios.tcgetattr(terminal)[3] & termios.ICANON:
        time.sleep(0.01)
