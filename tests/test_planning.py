"""`calc` and `plan`, at the command line and in Python."""

from pathlib import Path

import pytest
from pytest import approx

import annolab
from tests.features.analyses.support import REFERENCE, simulated, table
from tests.screens import flat

RATES = ("--rates", "0.25,0.55,0.40")


@pytest.fixture
def load(run):
    def load(frame):
        frame.to_csv("labels.csv", index=False)
        run("ingest", "labels.csv", "--round", "one")

    return load


def test_calc_gives_both_kappas_without_a_store(run):
    found = run("calc", "--observed", 0.78, *RATES, "--json").json
    assert (found["conger"]["value"], found["conger"]["pe"]) == approx((5 / 9, 0.505))
    assert (found["fleiss"]["value"], found["fleiss"]["pe"]) == approx((13 / 24, 0.52))
    assert annolab.calc(0.78, [0.25, 0.55, 0.40]).to_dict() == found
    screen = run("calc", "--observed", 0.78, *RATES).stdout
    assert "0.5556" in screen and "Check" not in screen
    assert not list(Path().iterdir())


def test_calc_warns_of_figures_that_no_labels_could_give(run):
    # Rates 0.30, 0.15 and 0.15 apart force a mean disagreement of at least 0.20.
    screen = flat(run("calc", "--observed", 0.9, *RATES).stdout)
    assert "0.7980" in screen and "to 0.80 of the pairs" in screen


def test_calc_is_undefined_when_nobody_varies(run):
    found = run("calc", "--observed", 1, "--rates", "1,1", "--json").json["conger"]
    assert found["value"] is None
    assert found["undefined"][:20] in run("calc", "--observed", 1, "--rates", "1,1").stdout


@pytest.mark.parametrize("case", REFERENCE["planning"])
def test_plan_from_assumptions_needs_no_store(run, case):
    options = {key: case[key] for key in ("kappa", "width", "weights")}
    options |= {"panel": case["reviewers"], "shares": ",".join(map(str, case["shares"]))}
    words = [word for key, value in options.items() for word in (f"--{key}", value)]
    found = run("plan", *words, "--json").json
    assert found["objects"] == case["objects"]
    assert annolab.plan(**options).to_dict() == found
    assert f"takes {case['objects']} objects" in run("plan", *words).stdout
    assert not list(Path().iterdir())


def test_plan_has_a_row_for_each_panel_size(run):
    lines = run("plan", "--kappa", 0.7, "--panel", 12, "--csv").stdout.splitlines()
    assert lines[:3] == ["panel,objects,labels", "2,199,398", "3,120,360"]
    assert [line.split(",")[0] for line in lines[3:]] == ["4", "5", "8", "12"]


def test_a_width_out_of_reach_is_said_to_be(run):
    assert "over 10,000,000" in run("plan", "--kappa", 0.7, "--width", 0.0001).stdout


def test_a_pilot_needs_its_own_size_for_the_width_it_has(db, run, load):
    load(simulated(range(60)))
    measured = run("agreement", "--json").json["questions"][0]["coefficients"]["conger"]
    width = measured["ci"][1] - measured["ci"][0] + 1e-9
    found = run("plan", "one", "--width", width, "--json").json
    (question,) = found["questions"]
    assert (found["objects"], question["panel"], question["kappa"]) == (60, 4, measured["value"])
    needs = [row["objects"] for row in question["by_panel"]]
    assert needs == sorted(needs, reverse=True) and needs[2] == 60
    assert run("plan", "--width", width, "--panel", 2, "--json").json["objects"] == needs[0]
    with annolab.open(db) as project:
        assert project.plan(width=width).to_dict() == found
    assert "(the pilot) 4" in run("plan").stdout


@pytest.mark.parametrize("rows", [("aa", "bb") * 5, ("ab", "ba") * 5])
def test_a_pilot_at_either_extreme_still_gives_a_plan(run, load, rows):
    load(table(*rows))
    assert run("plan", "--json").json["objects"] > 10


def test_a_pilot_without_a_kappa_is_refused(run, load):
    load(table("aa", "aa"))
    message = run("plan", code=1).stderr
    assert "one category" in message and "--kappa" in message


def test_plan_without_a_store_points_to_assumptions(run):
    assert "--kappa 0.7" in run("plan", code=1).stderr


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("calc --observed 78 --rates 0.2,0.3", "from 0 to 1"),
        ("calc --observed nan --rates 0.2,0.3", "from 0 to 1"),
        ("calc --observed 0.7 --rates 0.2,1.3", "not 1.3"),
        ("calc --observed 0.7 --rates 0.2,nan", "not nan"),
        ("calc --observed 0.7 --rates 0.2", "two reviewers"),
        ("calc --observed 0.7 --rates 20%,30%", "not a number"),
        ("plan --kappa 1.2", "from 0 to 1"),
        ("plan --kappa 0.7 --panel 1", "from 2 to"),
        ("plan --kappa 0.7 --width 0", "above 0"),
        ("plan --kappa 0.7 --width inf", "from 0 to 2"),
        ("plan --shares 0.5,0.2", "add up to 0.7"),
        ("plan --shares 80,20", "not 80"),
        ("plan --shares 1,0", "two categories"),
        ("plan --shares ,", "add up to 0"),
        ("plan --kappa 0.7 --weights krippendorff", "pilot"),
        ("plan --kappa 0.7 --fresh", "--fresh"),
        ("plan one --kappa 0.7", "not both"),
    ],
)
def test_a_value_out_of_range_says_what_to_do(run, command, message):
    assert message in run(*command.split(), code=2).stderr
