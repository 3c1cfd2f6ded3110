"""The commands and a project's methods, on both databases."""

import csv
import io
import shlex

import pytest
from pytest import approx

import annolab
from tests.features.analyses.support import CASES, COMPARISONS, frame_of, simulated

COMMANDS = ["rounds", "agreement", "pairs", "reviewers", "categories", "queue", "compare"]


@pytest.fixture
def load(run):
    def load(frame, round_name, *options):
        frame.to_csv(f"{round_name}.csv", index=False)
        run("ingest", f"{round_name}.csv", "--round", round_name, *options)

    return load


def question(result):
    return result.json["questions"][0]


def test_the_teaching_example(db, run, load):
    load(frame_of(CASES["panel_8x3"]), "one")
    assert question(run("agreement", "--json"))["coefficients"]["conger"]["value"] == approx(5 / 13)
    kappas = [pair["kappa"]["value"] for pair in question(run("pairs", "ONE", "--json"))["pairs"]]
    assert kappas == approx([1 / 5, 1 / 2, 1 / 2])
    queue = question(run("queue", "--json"))["queue"]
    assert [entry["object"] for entry in queue] == ["o003", "o004", "o005", "o006"]
    assert "11/24" in run("agreement", "--explain", "--round", "one").stdout


def test_every_command_has_a_screen_json_csv_and_a_method(db, run, load):
    case = COMPARISONS["memorised"]
    load(frame_of(case, "earlier"), "one")
    load(frame_of(case, "later"), "two", "--repeat")
    with annolab.open(db) as project:
        for command in COMMANDS:
            result = getattr(project, command)()
            assert run(command, "--json").json == result.to_dict()
            assert run(command).stdout.strip() == str(result)
            rows = list(csv.DictReader(io.StringIO(run(command, "--csv").stdout)))
            assert (len(rows), list(rows[0])) == (len(result.rows()), list(result.to_frame()))
        assert project.compare().verdict == "memorised_only"
        assert [row.fresh for row in project.rounds().rounds] == [1, 0.5]


def test_a_change_after_the_meeting_moves_no_blind_figure(db, run, load):
    frame = frame_of(CASES["panel_8x3"])
    load(frame, "one")
    load(frame.assign(label=frame["label"].where(frame["object"] != "o003", "A")), "one")
    found = question(run("agreement", "--json"))
    revised = question(run("agreement", "--revised", "--json"))["coefficients"]["conger"]
    assert found["coefficients"]["conger"]["value"] == approx(5 / 13)
    assert found["revised"] == revised and revised["pa"] == approx(18 / 24)


def test_fields_texts_and_groups_come_back_from_the_store(db, run, load):
    frame = frame_of(CASES["grouped"])
    frame = frame.assign(text="The text of " + frame["object"], half=frame["object"].str[:3])
    load(frame, "one")
    expected = annolab.agreement(frame, by="half").to_dict()["questions"][0]
    assert question(run("agreement", "--by", "half", "--json")) == expected
    assert "The text of o0" in run("queue").stdout


def test_only_a_screen_is_capped(run, load):
    load(simulated(range(100), skill=0.3), "one")
    total = question(run("queue", "--json"))["queued"]
    assert len(question(run("queue", "--json"))["queue"]) == total > 20
    assert len(question(run("queue", "--json", "--top", 3))["queue"]) == 3
    assert f"20 of {total} objects" in run("queue").stdout
    assert run("queue", "--all").stdout.count(" · ") > total


def test_the_suggested_command_runs(run, load):
    load(frame_of(CASES["outlier_reviewer"]), "week 1")
    # The queue suggests `review`, which tests/features/loop/test_review.py runs on a terminal.
    for command in ("rounds", "agreement", "pairs", "reviewers", "categories"):
        words = shlex.split(run(command, "--without", "r01").stdout.splitlines()[-1])
        assert words[:2] == ["Next:", "annolab"]
        assert "5 reviewers" in run(*words[2:]).stdout


def test_the_gates_exit_codes_and_the_settings_target(run, load, tmp_path):
    load(frame_of(CASES["quality_300x2"]), "one")  # kappa 0.62, from 0.55 to 0.69
    for minimum, code, verdict in ((0.5, 0, "pass"), (0.8, 3, "fail"), (0.6, 4, "undecided")):
        assert run("gate", "one", "--min", minimum, "--json", code=code).json["verdict"] == verdict
    (tmp_path / "annolab.toml").write_text("target = 0.8\n")
    assert question(run("pairs", "--json"))["pairs"][0]["flags"] == ["below_target"]


def test_a_csv_holds_no_formula(run, load):
    load(simulated(range(9), skill=0).replace({"o0": "=1+1"}), "one")
    assert "'=1+1" in run("queue", "--csv").stdout


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        ("agreement two", 1, 'no round "two"'),
        ("agreement --level 95", 2, "0.95"),
        ("agreement --weights linear", 2, "--categories"),
        ("agreement --categories a,b", 1, 'leaves out "c"'),
        ("pairs --without zed", 1, 'no reviewer "zed"'),
        ("pairs --below 60", 2, "from -1 to 1"),
        ("queue --top -1", 2, "0 or more"),
        ("queue --top 1 --all", 2, "cannot be combined"),
        ("queue --json --csv", 2, "cannot be combined"),
        ("gate --min 60", 2, "from 0 to 1"),
        ("compare", 1, "no round before"),
    ],
)
def test_a_mistake_gets_a_message_and_its_exit_code(run, load, words, code, message):
    load(simulated(range(9)), "one")
    result = run(*words.split(), code=code)
    assert message in result.stderr
    assert message in result.json["error"]["cause"] if "--json" in words else not result.stdout


def test_two_real_rounds_are_compared_on_their_common_reviewers(db, run, shared):
    folder = shared / "samples/studies/rounds_screening_training"
    for number in "12":
        run("ingest", folder / f"irr_data{number}.csv", "--round", number)
    kappas = [
        row["questions"][0]["kappa"]["value"] for row in run("rounds", "--json").json["rounds"]
    ]
    assert kappas == approx([0.355714286, 0.747922438])
    assert len(question(run("compare", "--json"))["common_reviewers"]) == 4
