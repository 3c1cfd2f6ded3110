"""The two-reviewer report, from a file to the screen."""

import shlex

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import cohen_kappa_score

import annolab
from tests.features.analyses.support import CASES, frame_of, simulated, table
from tests.screens import flat

QUALITY = CASES["quality_300x2"]


@pytest.fixture
def load(run):
    def load(frame, *options):
        frame.to_csv("labels.csv", index=False)
        run("ingest", "labels.csv", "--round", "one", *options)

    return load


@pytest.fixture
def figures(run):
    return lambda *words: run("pair", "one", *words, "--json").json["questions"][0]


def flowing(result):
    return flat(result.stdout)


def test_the_quality_example_gives_every_printed_figure(db, load, figures):
    load(frame_of(QUALITY))
    found = figures("r01", "r02")
    assert found["categories"] == QUALITY["categories"]
    assert (found["objects"], found["left_out"], found["sparse_cells"]) == (300, 0, 6)
    assert found["largest_confusion"] == {"categories": ["Good", "Fair"], "objects": 15}
    assert (found["agreement"], found["chance"]) == approx((0.72, 0.2621), abs=5e-5)
    assert (found["pabak"], found["z"]) == approx((0.94 / 1.5, QUALITY["analyses"][0]["z_null"]))
    assert found["specific_agreement"] == approx(QUALITY["specific_agreement"])
    assert (found["paradox"], found["landis_koch"]) == (False, "substantial")
    assert found["p"] < 1e-70
    printed = {"kappa": (0.5511, 0.69), "linear": (0.6776, 0.7856), "quadratic": (0.7867, 0.8734)}
    classic = figures("r01", "r02", "--interval", "classic")
    for (name, bounds), analysis in zip(printed.items(), QUALITY["analyses"], strict=True):
        expected = analysis["coefficients"]["conger"]
        assert (found[name]["value"], *found[name]["ci"]) == approx(
            (expected["value"], *expected["ci"])
        )
        assert classic[name]["ci"] == found["classic"][name]["ci"] == approx(bounds, abs=5e-5)


def test_the_screen_shows_the_figures_and_a_command_that_runs(run, load):
    load(frame_of(QUALITY))
    screen = run("pair", "one", "r01", "r02").stdout
    for figure in ("216 of 300", "██ 70", "[0.5511, 0.6900]", "18.33", "0.6267", "64.9%", "0.8300"):
        assert figure in screen
    assert "r01" in run(*shlex.split(screen.splitlines()[-1])[2:]).stdout
    assert run("pair", "R01", "r02").stdout == screen
    assert len(run("pair", "r01", "r02", "--csv").stdout.splitlines()) == 4


def test_rows_are_the_first_reviewer_named_on_shared_objects_only(load, figures):
    load(table("aab", "ab.", "abc", "bb.", "a.a", ".bb", "..c"))
    found, swapped = figures("ann", "bo"), figures("bo", "ann")
    assert found["confusion"] == [[1, 2, 0], [0, 1, 0], [0, 0, 0]]
    assert swapped["confusion"] == np.transpose(found["confusion"]).tolist()
    assert (found["objects"], found["left_out"]) == (4, 2)
    assert found["largest_gap"] == {"category": "a", "shares": [0.75, 0.25]}
    assert found["specific_agreement"] == {"a": 0.5, "b": 0.5, "c": None}
    assert found["kappa"]["value"] == approx(cohen_kappa_score(list("aaab"), list("abbb")))


def test_it_agrees_with_the_list_of_pairs_and_with_python(run, load, figures):
    load(simulated(range(40), categories="1234").iloc[3:])
    listed = run("pairs", "--weights", "radical", "--json").json["questions"][0]["pairs"][0]
    found = figures(*listed["reviewers"], "--weights", "radical")
    assert found["kappa"]["ci"] == approx(listed["kappa"]["ci"])
    with annolab.open() as project:
        report = project.pair("one", *listed["reviewers"], weights="radical")
    assert report.to_dict()["questions"] == [found]
    assert list(report.to_frame()["coefficient"]) == ["kappa", "unweighted", "linear", "quadratic"]
    assert "Radical weights" in str(report)


def test_weighted_kappas_need_an_order(run, load, figures):
    load(table("xx", "xz", "zz", "yy", "yx"))
    assert "--categories" in figures("ann", "bo")["linear"]["undefined"]
    assert "--categories" in run("pair", "ann", "bo", "--weights", "linear", code=2).stderr
    oracle = cohen_kappa_score(list("xxzyy"), list("xzzyx"), labels=list("xzy"), weights="linear")
    assert figures("ann", "bo", "--categories", "x,z,y")["linear"]["value"] == approx(oracle)


def test_the_paradox_and_a_reviewer_who_never_varied_are_explained(run, load, figures):
    load(table(*["aa"] * 9, "ab"))
    found = figures("ann", "bo")
    assert (found["paradox"], found["never_varied"], found["z"]) == (True, ["ann"], None)
    screen = flowing(run("pair", "ann", "bo"))
    for words in ('"a" takes 95% of the labels', "ann gave the same category", "under 20 objects"):
        assert words in screen


@pytest.mark.parametrize("rows", [("aa", "aa"), ("aa", "aab"), ("ab",)])
def test_what_cannot_be_computed_has_a_reason(run, load, figures, rows):
    load(table(*rows, "a.a"))
    kappa = figures("ann", "bo")["kappa"]
    assert kappa["ci"] is None
    assert (kappa["undefined"] or kappa["no_interval"]) in flowing(run("pair", "ann", "bo"))


@pytest.mark.parametrize("size", [7, 12, 13, 250])
def test_many_categories_fit_the_screen_and_only_the_picture_pools_them(run, load, figures, size):
    names = [f"[a rather long name for kind {n}]" for n in range(size)]
    frame = simulated(range(3 * size), categories=names, reviewers="ann bo")
    load(frame)
    screen = run("pair", "ann", "bo").stdout
    assert max(map(len, screen.splitlines())) <= 80
    assert (f"({size - 11} others)" in screen) == (size > 12)
    found, wide = figures("ann", "bo"), frame.pivot(index="object", columns="reviewer")["label"]
    assert np.shape(found["confusion"]) == (size, size)
    assert found["kappa"]["value"] == approx(cohen_kappa_score(wide["ann"], wide["bo"]))


def test_unused_categories_of_a_long_list_stay_out_of_the_matrix(load, figures):
    load(table("ab", "bb", "aa", "bb"))
    declared = ",".join([*map(str, range(298)), "b", "a"])
    found = figures("ann", "bo", "--categories", declared)
    assert (found["categories"], found["confusion"]) == (["b", "a"], [[2, 0], [1, 1]])
    assert found["pabak"] == approx((300 * 0.75 - 1) / 299)


def test_changed_labels_count_only_when_asked_for(run, load, figures):
    load(table("aa", "ab", "bb", "bb"))
    load(table("aa", "aa", "bb", "bb"))
    found = figures("ann", "bo")
    assert (found["kappa"]["value"], found["revised"]["value"]) == approx((0.5, 1))
    assert figures("ann", "bo", "--revised")["kappa"]["value"] == 1


def test_a_question_that_only_one_answered_is_skipped(run, load):
    both, apart = table("aa", "bb", "ab"), table("a.a", ".bb")
    load(pd.concat([both.assign(question="tone"), apart.assign(question="topic")]))
    found = {one["question"]: one for one in run("pair", "ann", "bo", "--json").json["questions"]}
    assert found["tone"]["objects"] == 3
    assert "no object in common" in found["topic"]["skipped"]


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (["one", "ann", "bob"], 1, '"bo"'),
        (["one", "ann", "bo"], 1, "no object in common"),
        (["one", "ann", "ANN"], 2, "two different"),
        (["two", "ann", "cy"], 1, '"one"'),
        (["ann"], 2, "two reviewers"),
        (["ann", "cy", "--level", "95"], 2, "0.95"),
    ],
)
def test_a_bad_request_says_what_to_do(run, load, words, code, message):
    load(table("a.a", ".bb", "b.a"))
    assert message in run("pair", *words, code=code).stderr
