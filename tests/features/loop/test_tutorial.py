"""The two walks through the product run as they are written. All labels are simulated."""

import re
import shlex
from collections import Counter, defaultdict
from pathlib import Path

import pytest
from python_calamine import CalamineWorkbook

from annolab.demo import study
from tests.coders import read_csv, write_csv
from tests.screens import flat

DOCS = Path(__file__).resolve().parents[3] / "docs"
CHILDREN = ("Barrier type", "Overcome")


def follow(page, run, refused=None):
    """Run a page's commands, of which the one at `refused` fails, and check its quotes."""
    screens, quotes = [], 0
    text = (DOCS / page).read_text(encoding="utf-8")
    for commands, quote in re.findall(r"^```sh\n(.*?)^```|^> (.*?)$", text, re.M | re.S):
        for command in commands.splitlines():
            program, *words = shlex.split(command)
            assert program == "annolab"
            result = run(*words, code=int(len(screens) == refused))
            screens.append(flat(result) + " ".join(result.stderr.split()))
        if quote:
            assert quote in screens[-1]
            quotes += 1
    return screens, quotes


def test_the_demos_commands_run_and_print_what_its_page_quotes(run):
    screens, quotes = follow("demo.md", run)
    assert quotes == 2
    assert any(re.search(r"delivery / product 1 [^a-z]* fell", screen) for screen in screens)


def records(path):
    tab = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False)
    header, *rows = tab.to_python()
    return [dict(zip(header, row, strict=True)) for row in rows]


def plurality(answers):
    (top, times), *rest = Counter(answers).most_common(2) or [("", 0)]
    return "" if rest and rest[0][1] == times else top


@pytest.fixture
def small_pool(monkeypatch):
    """Leave 120 posts for production."""
    posts = dict(list(study._posts().items())[:240])
    monkeypatch.setattr(study, "_posts", lambda: posts)


def test_a_study_goes_from_a_spreadsheet_codebook_to_its_data_set_and_table(run, small_pool):
    assert follow("tutorial.md", run, refused=4)[1] == 3
    assert not list(Path().rglob("*.yaml"))

    # The right answers are worked out again from the spreadsheets alone.
    latest = {}
    for folder in ("pilot-1", "pilot-2", "pilot-3", "main"):
        here = defaultdict(dict)
        for path in sorted(Path(folder).iterdir()):
            for row in records(path):
                here[row["text"]][path.stem] = row
        latest |= here
    assert Counter(tuple(coders) for coders in here.values() if len(coders) > 1) == {
        ("main-Ana", "main-Ben"): 6,
        ("main-Ana", "main-Cy"): 6,
        ("main-Ben", "main-Cy"): 6,
    }
    decided = {
        (row["text"], row["question"]): row["decision"]
        for name in ("splits-1.xlsx", "splits-main.xlsx")
        for row in records(name)
    }
    dataset = read_csv("dataset.csv").values()
    assert {row["text"] for row in dataset} == latest.keys()
    assert len(dataset) == 240
    for row in dataset:
        expected = {
            question: decided.get((row["text"], question))
            or plurality(filter(None, (own[question] for own in latest[row["text"]].values())))
            for question in ("Speaker", "Service", "Barrier", *CHILDREN, "Asks", "Complaint")
        }
        for child in CHILDREN:
            waits = not expected["Barrier"] and not decided.get((row["text"], child))
            if expected["Barrier"] == "No" or waits:
                expected[child] = ""
        assert {question: row[question] for question in expected} == expected
        assert (row["Overcome_source"] == "does not apply") == (row["Barrier"] == "No")

    shared = [list(coders.values()) for coders in here.values() if len(coders) > 1]
    agreeing = sum(one["Service"] == other["Service"] for one, other in shared) / len(shared)
    table = " ".join(re.sub("<[^>]*>", " ", Path("methods.html").read_text()).split())
    assert f"Service 18 {agreeing:.1%}" in table


def test_simulated_coders_fill_in_no_real_sheet(run):
    run("demo", "--study", "--folder", ".")
    run("codebook", "add", "codebook.csv")
    write_csv("own.csv", [("id", "text"), (1, "Somebody's own post")])
    run("next", "own.csv", "--fresh", 1, "--name", "own", "--reviewers", "Ana", "-o", "own")
    assert "not the demo's" in run("demo", "--fill", "own", code=1).stderr
    assert "stays as it is" in run("demo", "--study", "--folder", ".", code=1).stderr
