"""The walks through the product run as they are written. All labels are simulated."""

import json
import re
import shlex
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

import pytest
from python_calamine import CalamineWorkbook

from annolab.demo import study
from tests.coders import read_csv, write_csv
from tests.manual_study import write_export
from tests.screens import flat

DOCS = Path(__file__).resolve().parents[1] / "docs"
CHILDREN = ("Barrier type", "Overcome")


def follow(page, run, refused=None, before=lambda words: None):
    """Run a page's commands, of which the one at `refused` fails, and check its quotes."""
    screens, quotes = [], 0
    text = (DOCS / page).read_text(encoding="utf-8")
    for commands, quote in re.findall(r"^```sh\n(.*?)^```|^> (.*?)$", text, re.M | re.S):
        for command in commands.splitlines():
            program, *words = shlex.split(command)
            assert program == "annolab"
            before(words)
            result = run(*words, code=int(len(screens) == refused))
            screens.append(flat(result) + " ".join(result.stderr.split()))
        if quote:
            assert quote in screens[-1]
            quotes += 1
    return screens, quotes


def test_the_loops_commands_run_and_print_what_its_page_quotes(run):
    screens, quotes = follow("loop.md", run)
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
    assert follow("guide-spreadsheets.md", run, refused=4)[1] == 3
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


def test_a_label_studio_project_goes_from_its_export_to_agreed_boxes(run):
    photos = [f"/data/local-files/?d=photos/{number}.jpg" for number in range(1, 201)]
    first = [{"image": photo} for photo in photos[:40]], 0.7, "2026-03-02T09:00:00Z"
    write_export("week-1.json", first)
    write_csv("pool.csv", [["image"], *([photo] for photo in photos)])

    def label(words):
        if "week-2.json" in words:
            tasks = [task["data"] for task in json.loads(Path("tasks.json").read_text())]
            assert {task["image"] for task in tasks} < set(photos)
            write_export("week-2.json", first, (tasks, 0.97, "2026-03-09T09:00:00Z"))

    assert follow("guide-images.md", run, before=label)[1] == 2
    coco = json.loads(Path("coco.json").read_text())
    (ruled,) = [image for image in coco["images"] if image["source"] == "ruling"]
    assert ruled["file_name"] == "photos/16.jpg"
    boxes = sorted(box["bbox"] for box in coco["annotations"] if box["image_id"] == ruled["id"])
    assert boxes == [[48, 120, 160, 180], [290, 120, 160, 180]]
    assert len(Path("dataset.jsonl").read_text().splitlines()) == 100


def test_the_judges_tests_pass_for_its_model_and_fail_for_a_worse_one(run):
    page = (DOCS / "guide-judge.md").read_text(encoding="utf-8")
    (code,) = re.findall(r"^```python\n(.*?)^```", page, re.M | re.S)

    def write_and_run_the_test(words):
        if words[0] == "check":
            Path("test_judge.py").write_text(code)
            Path("test_a_worse_one.py").write_text(code.replace('"discount", "card"', ""))
            command = [sys.executable, "-m", "pytest", "-rA", "--tb=line"]
            said = subprocess.run(command, capture_output=True, text=True, check=False).stdout
            assert said.count("PASSED test_judge.py") == said.count("FAILED test_a_worse") == 2

    assert follow("guide-judge.md", run, before=write_and_run_the_test)[1] == 1
    assert len(read_csv("test-set.csv")) == 260
