"""Every kind, and one from another package, goes through every command. Labels are simulated."""

import json
import pickle
import random
import re
import shlex
from pathlib import Path

import httpx
import krippendorff
import pytest

import annolab
from annolab.core import kinds
from annolab.core.answers import categories_of, from_plain, renamed, to_plain
from tests.features.loop.test_meeting_sheet import fill
from tests.golden.record import READING, RULINGS, write_round
from tests.kinds.clock_time import Time, TimeMeasure
from tests.kinds.regions.support import simulated_boxes
from tests.labels import stored, write
from tests.serving import serving

OPTIONS = {
    **READING,
    "regions": "",
    "attributes": "--type attributes",
    "clock": "--type clock",
    "numeric": "",
    "ranking": "--type ranking",
}
ANSWERS = {
    **RULINGS,
    "regions": "car:0,0,9.5,9",
    "attributes": "day:20-25",
    "clock": "09:30",
    "numeric": "-7.5",
    "ranking": "b > a = c",
}
COMMANDS = (
    "rounds",
    "agreement one two --by source --methods",
    "agreement --explain",
    "pairs",
    "reviewers",
    "categories",
    "queue one --ruled --pair sim-a,sim-b",
    "queue --against machine",
    "monitor --every day",
    "compare",
    "history o1",
    "feedback sim-b",
    "round status",
)
# Where one of these makes no sense for a kind, it says why.
OPTIONAL = (
    "judge",
    "gate --min 0 --model machine",
    "plan",
    "pair sim-a sim-b",
    "export consensus -o consensus.csv",
    *(f"export dataset -o dataset.{suffix}" for suffix in ("csv", "xlsx", "jsonl", "parquet")),
    "export workbook -o audit.xlsx",
)


@pytest.fixture(autouse=True)
def installed(tmp_path, monkeypatch):
    """Install `clock` as pip would."""
    (info := tmp_path / "site" / "clock-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: clock\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[annolab.kinds]\nclock = tests.kinds.clock_time:TimeKind\nbroken = no_such_module:Kind\n"
    )
    monkeypatch.syspath_prepend(info.parent)
    monkeypatch.setattr(kinds, "_loaded", dict(kinds._loaded))
    monkeypatch.setattr(kinds, "_by_class", dict(kinds._by_class))
    kinds._entry_points.cache_clear()
    yield
    kinds._entry_points.cache_clear()


SPELLINGS = {
    "clock": lambda at: f"{at // 60}:{at % 60:02}",
    "numeric": lambda at: f"{at / 10 - 40:.1f}",
    "ranking": lambda at: ("a > b > c", "b > a > c", "b > a = c", "c > b > a")[at // 100 % 4],
}


def write_times(name, objects, spread, spell=SPELLINGS["clock"]):
    chance, people = random.Random(name), ("sim-a", "sim-b", "sim-c", "machine")
    minutes = [[300 + 9 * n + chance.randrange(spread) for n in objects] for _ in people]
    rows = [
        (f"o{n}", who, spell(at), ("mail", "chat")[n % 2])
        for who, own in zip(people, minutes, strict=True)
        for n, at in zip(objects, own, strict=True)
    ]
    write(f"{name}.csv", rows, "source")
    return minutes[:-1]


@pytest.fixture(params=list(OPTIONS))
def kind(request, run):
    name = request.param
    for round_name, objects, skill in (("one", range(1, 31), 0.5), ("two", range(21, 61), 0.9)):
        if name in SPELLINGS:
            write_times(round_name, objects, round(300 * (1 - skill)), SPELLINGS[name])
        elif name == "regions":
            simulated_boxes(objects, skill).to_csv(f"{round_name}.csv", index=False)
        else:
            write_round({"attributes": "spans"}.get(name, name), round_name, objects, skill)
        options = shlex.split(f"{OPTIONS[name]} --models machine --round {round_name}")
        run("ingest", f"{round_name}.csv", *options)
    return kinds.kind_of(name)


def test_answers_survive_every_spelling(kind):
    for answer, _ in stored("one").values():
        assert from_plain(json.loads(json.dumps(to_plain(answer)))) == answer
        assert kind.from_cell(kind.to_cell(answer)) == answer
        assert kind.ruling(kind.parts(answer), "label") == answer
        names = {name: f"{name}!" for name in categories_of(answer)}
        assert set(categories_of(renamed(answer, names))) == set(names.values())


def test_every_command_gives_a_screen_json_and_csv(kind, run):
    run("decide", "one", "o1", "--category", ANSWERS[kind.name], "--cause", "codebook")
    for line in COMMANDS:
        assert run(*line.split()).stdout
        assert run(*line.split(), "--json").json
        run(*line.split(), "--csv")
    run("gate", "--min", 0.1)
    run("codebook", "draft", "-o", "draft.yaml")
    run("codebook", "add", "draft.yaml")
    run("next", "--repeat", 2, "-o", "tasks.csv")
    run("report", "-o", "report.html")
    figure = run("agreement", "--json").json["questions"][0]
    assert figure["type"] == kind.name
    assert f"{annolab.open().agreement().kappa.value:.2f}" in Path("report.html").read_text()
    with annolab.open() as project, serving(project) as link:
        for page in ("", "list?round=1", "card/2?round=1", "codebook", "progress"):
            assert httpx.get(link + page, timeout=60).status_code == 200
        assert "o1" in str(project.card("one", "o1"))
        (split,) = project.queue("one", top=1, output="splits.xlsx").objects
        answer = next(iter(split.questions["label"].labels.values()))
        project.ingest(fill({split.name: {"decision": "; ".join(kind.parts(answer))}}))
        assert project.card("one", split.name).ruling.category == answer


def test_a_command_that_makes_no_sense_says_why(kind):
    from click.testing import CliRunner

    from annolab.cli.group import commands

    for line in OPTIONAL:
        found = CliRunner().invoke(commands, line.split(), catch_exceptions=False)
        assert found.exit_code == 0 or kind.described in " ".join(found.output.split()), line


def test_files_frames_exports_and_the_store_give_one_figure(kind, run):
    expected = annolab.open().agreement("two").kappa.value
    options = shlex.split(f"{OPTIONS[kind.name]} --models machine")
    checked = run("check", "two.csv", *options, "--json").json["questions"][0]
    assert checked["standing"] == run("agreement", "--json").json["questions"][0]["standing"]
    run("export", "labels", "-o", "labels.csv")
    run("ingest", "labels.csv", "--db", "again.db")
    assert annolab.open("again.db").agreement("two").kappa.value == pytest.approx(expected)
    frame = annolab.read("labels.csv")
    assert annolab.agreement(frame, "two").kappa.value == pytest.approx(expected)


def test_a_distance_is_all_that_a_new_kind_needs_for_alpha(run):
    minutes = write_times("one", range(1, 31), 120)
    found = annolab.check("one.csv", type="clock", models="machine").question().kappa.value
    assert found == pytest.approx(krippendorff.alpha(minutes, level_of_measurement="interval"))


def test_a_cell_that_a_kind_cannot_read_and_a_broken_kind_are_refused(run):
    name = write("in.csv", [("o1", "a", "9:30"), ("o1", "b", "noon")])
    said = run("check", name, "--type", "clock", code=1).stderr
    assert 'line 3: "noon" is not an answer of type clock. Write it as 09:30.' in said
    assert '"broken" cannot be loaded' in run("check", name, "--type", "broken", code=1).stderr


def test_only_kinds_and_readers_name_a_kind():
    package = Path(annolab.__file__).parent
    testing = re.compile(r"""(==|!=|in) \(?"(multi|spans)"|\.type (==|!=|in|not in) """)
    found = [
        str(path.relative_to(package))
        for path in package.rglob("*.py")
        if path.relative_to(package).parts[0] not in ("kinds", "tools", "options")
        and testing.search(path.read_text(encoding="utf-8").replace('name == "multi"', ""))
    ]
    assert found == []


def test_a_kind_that_would_change_its_answers_or_leave_the_range_is_refused(monkeypatch):
    write_times("one", range(1, 31), 120)
    with monkeypatch.context() as patch:
        patch.setattr(Time, "__str__", lambda time: f"{time.minutes // 60}:00")
        with pytest.raises(annolab.InputError, match="would not store"):
            annolab.open().ingest("one.csv", round="one", type="clock")
    monkeypatch.setattr(TimeMeasure, "between", lambda self, a, b: abs(a.minutes - b.minutes))
    with pytest.raises(annolab.InputError, match="not from 0 to 1"):
        annolab.check("one.csv", type="clock")


def test_spans_beside_another_question_in_a_frame_and_in_a_ruling(run):
    columns = ("object", "reviewer", "label", "question", "start", "end")
    tone = [(o, who, "xy"[o == "o2"], "tone") for o in ("o1", "o2") for who in "ab"]
    marks = [("o1", "a", "P", "names", 0, 4), ("o1", "b", "P", "names", 0, 4)]
    marks += [("o1", "b", "P", "names", 5, 9)]
    files = write("n.csv", tone, columns=columns[:4]), write("s.csv", marks, columns=columns)
    found = annolab.agreement(annolab.read(files))
    assert found.question("tone").kappa.value == 1
    assert found.question("names").kappa.value == pytest.approx(2 / 3)  # one match, three spans
    run("ingest", *files, "--round", "r")
    assert run("decide", "r", "o1", "--category", "P:0-4", "--json").json["question"] == "names"


def test_results_can_be_pickled(kind):
    for found in (annolab.open().pairs(), annolab.open().queue()):
        assert pickle.loads(pickle.dumps(found)).to_dict() == found.to_dict()
