"""Scores: the ICC and what goes with it. Labels that are made here are simulated."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import annolab
from annolab.features.agreement.compute import agreement
from annolab.features.pair.compute import pair
from annolab.features.reviewers.compute import reviewers
from annolab.render.result import plain
from annolab.stats.icc import ScoreDistance, ScorePanel
from annolab.stats.labels import code_labels
from annolab.stats.weights import Distance
from tests.kinds.references import (
    REFERENCE,
    SINGLES,
    assert_holds,
    cases,
    reviewers_of,
    sample,
    study_of,
    write_scores,
)
from tests.labels import stored, write

CASES = Path(__file__).parents[1] / "cases/answers/numeric-scores"


def assert_figures(path, expected, **reading):
    """Check a reference's panel, reviewers and pairs."""
    study, expected = study_of(path, type="numeric", **reading), dict(expected)
    if people := expected.pop("by_reviewer", None):
        members = plain(reviewers(study, None, SINGLES).question().members)
        assert_holds({one["reviewer"]: one for one in members}, people)
    for key in [key for key in expected if key.startswith("pair_")]:
        found = pair(study, None, *key.split("_")[1:], SINGLES)
        assert_holds(plain(found.question()), expected.pop(key))
    assert_holds(plain(agreement(study, [], SINGLES).question()), expected)


def simulated(seed, objects=40, noise=(5, 5, 5), spread=20):
    rng = np.random.default_rng(seed)
    truth = rng.normal(50, spread, (objects, 1))
    return (truth + rng.normal(0, noise, (objects, len(noise)))).round(1)


@cases("numeric")
def test_reference_figures(case):
    path = write_scores("in.csv", case["scores"], case.get("groups"))
    assert_figures(path, case["expected"], group_column="group" if "groups" in case else None)


def test_published_tables(shared):
    folder, entry = sample(shared, "numeric_published")
    for name, expected in entry["expected"].items():
        expected.pop("r_irr_differs", None)
        columns = (folder / f"{name}.csv").read_text().split()[0].split(",")[1:]
        assert_figures(folder / f"{name}.csv", expected, wide=columns)
    classic = annolab.check(folder / "shrout_fleiss.csv", type="numeric").question().classic
    published = entry["published"]["shrout_fleiss"]
    assert {name: round(getattr(classic, name).value, 2) for name in published} == published


def test_real_scores_out_of_100(shared):
    folder, entry = sample(shared, "numeric_summary_scores")
    grouped = entry["expected"]["overall"].pop("icc_grouped_by_story")
    path = folder / "scores.csv"
    with pytest.raises(annolab.InputError, match='"story" is the same for all'):
        annolab.check(path, type="numeric")
    for question, expected in entry["expected"].items():
        assert_figures(path, expected, label_column=question)
    assert_figures(path, {"icc": grouped}, label_column="overall", group_column="story")


def test_comparing_rounds(run):
    tables = REFERENCE["numeric_rounds"]
    later = tables["later_repeated"] + tables["later_fresh"]
    run("ingest", write_scores("a.csv", tables["earlier"]), "--round", "a", "--type", "numeric")
    run(
        "ingest", write_scores("b.csv", later), "--round", "b", "--repeat"
    )  # the store knows the type
    (found,) = run("compare", "--json").json["questions"]
    sets = {"earlier": "baseline", "later_repeated": "repeated_after", "later_fresh": "fresh"}
    assert_holds(
        found | {key: found["sets"][name] for key, name in sets.items()}, tables["expected"]
    )
    before, after = (
        np.abs(table - np.roll(table, 1, axis=1)).mean(axis=1)
        for table in map(np.array, (tables["earlier"], tables["later_fresh"]))
    )
    welch = stats.ttest_ind(before, after, equal_var=False).confidence_interval()
    assert found["fresh_agreement_gain"]["ci"] == pytest.approx(tuple(welch), abs=0.01)


def test_more_varied_objects_are_no_gain(run):
    for name, spread in (("a", 6), ("b", 40)):
        table = simulated(0, 80, spread=spread)
        run("ingest", write_scores(f"{name}.csv", table, first=100 * spread), "--round", name)
    assert "the mean difference does not confirm it" in " ".join(run("compare").stdout.split())


def test_decimals_and_a_number_control_are_scores_unasked(run):
    found = run("check", CASES / "decimals.csv", "--object-column", "gymnast", "--json").json
    (question,) = found["questions"]
    assert (question["alpha"], question["icc"]["value"]) == pytest.approx((0.939, 0.941), abs=5e-4)
    assert "were read as scores" in json.dumps(found["receipt"])
    assert annolab.check(CASES / "label-studio.json").question().alpha == pytest.approx(
        0.99, abs=5e-4
    )


@pytest.mark.parametrize(
    ("labels", "outcome"),
    [
        ("0 1 2 3 4 5 6 7 8 9 10", "nominal"),
        ("0 10 20 30 40 50 60 70 80 90 100", "nominal"),
        ("1 1.5 2 2.5 3 3.5 4 4.5 5", "nominal"),
        ("1 1.5 2 2.5 3 3.5 4 4.5 5 6 6.5 7", "numeric"),
        ("0.12 0.35 0.4 0.57 0.61 0.8 0.93 0.99", "numeric"),
        ("-1,5 0,25 2 3,75 4 5 6 7,5", "numeric"),
        ("3 17 22 40 41 68 75 99", "ask"),
        ("3% 17% 22% 40% 41% 68% 75% 99% skip", "ask"),
        ("1.1 1.2 1.3 2.1 2.2 3.1 3.2 3.3 3.4 4", "ask"),
        ("250.01 250.02 401.9 428.1 414.01 272.4 585.9 530.81", "ask"),
    ],
)
def test_which_numbers_are_scores(labels, outcome):
    rows = [(f"o{at}", who, label) for at, label in enumerate(labels.split()) for who in "ab"]
    path = write("in.csv", rows)
    if outcome == "ask":
        with pytest.raises(annolab.InputError, match="could be scores or the codes"):
            annolab.check(path)
    assert annolab.check(path, type="nominal" if outcome == "ask" else None).question().type == (
        "nominal" if outcome == "ask" else outcome
    )


def test_codes_are_asked_about_once(run):
    table = [[code, code] for code in (3, 17, 22, 40, 41, 68, 75, 99)]
    run("ingest", write_scores("a.csv", table), "--round", "a", "--type", "nominal")
    run("ingest", write_scores("b.csv", table, first=50), "--round", "b")
    run("export", "labels", "-o", "labels.csv")
    assert annolab.check("labels.csv").question().type == "nominal"


@pytest.mark.parametrize("cell", ["inf", "-Infinity", "1e400", "7o", "1,250"])
def test_what_is_no_finite_number_is_refused(run, cell):
    path = write_scores("in.csv", [*simulated(0, 10).tolist(), [cell, 1, 2]])
    said = run("ingest", path, "--round", "a", code=1).stderr
    assert f'line 32: "{cell}" is not an answer of type numeric' in " ".join(said.split())
    assert annolab.check(path, missing=cell).question().labels == 32


def test_nan_is_missing_zero_is_a_score_and_a_model_may_refuse(run):
    rows = [("o1", "a", "0"), ("o1", "b", "NaN"), ("o1", "c", "-2.50"), ("o1", "bot", "I cannot")]
    options = "--round", "r", "--type", "numeric", "--models", "bot", "--json"
    assert run("ingest", write("in.csv", rows), *options).json["added"] == 2
    assert stored("r") == {("o1", "a"): (0, 0), ("o1", "c"): (-2.5, -2.5)}
    assert run("queue", "--json").json["questions"][0]["queue"][0]["labels"] == {"a": 0, "c": -2.5}
    run("export", "consensus", "-o", "out.csv")
    assert ",-1.25,median score," in Path("out.csv").read_text()


def test_a_noisy_reviewer_is_flagged_and_a_pair_is_its_own_panel():
    table = simulated(1, 80, (4, 4, 4, 20))
    path = write_scores("in.csv", table, [f"g{at // 4}" for at in range(80)])
    frame = annolab.read(path, group_column="group")
    assert [m.reviewer for m in reviewers_of(path, group_column="group").members if m.flags] == [
        "r4"
    ]
    furthest = np.abs(table - table.mean(axis=1, keepdims=True)).argmax(axis=1) == 3
    assert annolab.queue(frame, reviewer="r4").question().queued == furthest.sum()
    for two in annolab.pairs(frame).question().pairs:
        alone = annolab.agreement(frame, reviewers=two.reviewers).kappa
        assert (two.kappa.value, *two.kappa.ci) == pytest.approx((alone.value, *alone.ci))
        first, second = (table[:, int(name[1]) - 1] for name in two.reviewers)
        assert two.bias == pytest.approx((first - second).mean())


@pytest.mark.parametrize("seed", range(3))
def test_sums_equal_a_matrix_of_distances(seed):
    rng = np.random.default_rng(seed)
    objects, reviewers = np.nonzero(rng.random((12, 4)) < 0.8)
    labels, values = (
        code_labels(objects, reviewers, rng.integers(9, size=len(objects)), 9),
        rng.random(9),
    )
    quick, cells = ScoreDistance(9, values=values + 1e6), labels.object_cells
    plain = Distance(9, np.subtract.outer(values, values) ** 2)
    for one, other in ((quick, plain), (quick.cubed, plain.cubed)):
        assert one.within(cells, cells.counts) == pytest.approx(other.within(cells, cells.counts))
        assert one.times(values) == pytest.approx(other.times(values))
    assert ScorePanel(labels, quick).terms("conger").expected == pytest.approx(1)


def test_a_model_is_judged_by_how_near_it_comes(run):
    table = simulated(2, 150, (6, 6, 6, 3, 3, 3)).astype(object)
    table[:, 4] += 15
    table[::2, 5] = None
    run("ingest", write_scores("in.csv", table), "--round", "r", "--models", "r4,r5,r6")
    good, lenient, lazy = annolab.open().judge().question().models
    assert [model.verdict for model in (good, lenient, lazy)] == ["pass", "fail", "fail"]
    assert lenient.leniency.value == pytest.approx((table[:, 4] - table[:, :3].mean(axis=1)).mean())
    run("gate", "--min", 0.8, "--model", "r4")
    run("gate", "--min", 0.8, "--model", "r6", code=4)
    found = run("pair", "r5", "r1", "--report", "pair.html", "--json").json["questions"][0]
    assert found["bias"]["value"] == pytest.approx((table[:, 4] - table[:, 0]).mean())
    assert "Bland–Altman plot" in (page := Path("pair.html").read_text())
    assert page.count("<circle") > 100


@pytest.mark.parametrize("code", ["999", "-99", "-1"])
def test_a_code_for_a_missing_score_is_asked_about(code):
    path = write_scores("in.csv", [*np.abs(simulated(0, 10)).tolist(), [code, 1, 2]])
    with pytest.raises(annolab.InputError, match="far off the scale"):
        annolab.check(path)
    assert annolab.check(path, accept_suggestions=True).question().labels == 32
    assert annolab.check(path, keep=code).question().labels == 33


def test_scores_that_were_stored_as_categories_get_no_verdict_until_they_have_a_type(run):
    table = simulated(0, 40, (10, 10, 10)).clip(0, 100).round().astype(int).tolist()
    run("ingest", write_scores("few.csv", table[:2]), "--round", "r")
    run("ingest", write_scores("all.csv", table), "--round", "r")
    assert "--type numeric or --type nominal" in " ".join(run("agreement").stdout.split())
    expected = annolab.check("all.csv", type="numeric").question().icc
    assert annolab.open().agreement(type="numeric").kappa.ci == pytest.approx(expected.ci)
    run("decide", "r", "o1", "--category", table[1][0])
    members = annolab.open().reviewers(type="numeric").question().members
    assert {m.reviewer: m.from_rulings for m in members}["r2"] == abs(table[1][1] - table[1][0])
    run("report", "--type", "numeric", "-o", "report.html")
