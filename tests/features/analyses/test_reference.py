"""The frame functions against values from R's irrCAC and from the formulas."""

import json

import krippendorff
import pytest
from pytest import approx

import annolab
from annolab.core.codebook import Category
from annolab.core.options.analysis import AnalysisOptions
from annolab.features.agreement.compute import agreement
from annolab.features.categories.compute import categories
from annolab.features.reviewers.compute import reviewers
from tests.features.analyses.support import (
    CASES,
    COMPARISONS,
    REFERENCE,
    Project,
    codebook,
    frame_of,
)

ANALYSES = [(case, one) for case in CASES.values() for one in case["analyses"]]
LISTED = [(case, one) for case, one in ANALYSES if "values" not in case]


def family(analysis):
    return analysis["weights"] if isinstance(analysis["weights"], str) else "custom"


def ids(pairs):
    return [f"{case['id']}-{family(one)}" for case, one in pairs]


def keywords(case, analysis):
    return {
        "categories": case["categories"],
        "weights": analysis["weights"],
        "level": case["level"],
        "keep_singles": True,
    }


def first(result):
    return json.loads(json.dumps(result.to_dict(), allow_nan=False))["questions"][0]


def assert_coefficients(found, analysis):
    for name, expected in analysis["coefficients"].items():
        for key in ("value", "pa", "pe", "se", "ci"):
            assert found["coefficients"][name][key] == approx(expected[key], abs=1e-7), (name, key)


@pytest.mark.parametrize(("case", "analysis"), LISTED, ids=ids(LISTED))
def test_agreement(case, analysis):
    found = first(annolab.agreement(frame_of(case), **keywords(case, analysis)))
    for key in ("objects", "pairable", "reviewers", "headline"):
        assert found[key] == case[key]
    assert (found["labels"], found["weights"]) == (len(case["labels"]), family(analysis))
    assert_coefficients(found, analysis)


@pytest.mark.parametrize("analysis", CASES["uneven_values"]["analyses"], ids=lambda a: a["weights"])
def test_a_codebooks_values_and_weights(analysis):
    case = CASES["uneven_values"]
    scale = [
        Category(id=c, value=x) for c, x in zip(case["categories"], case["values"], strict=True)
    ]
    study = Project(frame_of(case), books=[codebook("v1", *scale, weights=analysis["weights"])])
    assert_coefficients(first(agreement(study, [], AnalysisOptions(keep_singles=True))), analysis)


@pytest.mark.parametrize(
    "case",
    [c for c in CASES.values() if not {"population", "values"} & set(c)],
    ids=lambda c: c["id"],
)
def test_classic_intervals_are_irrcacs(case):
    analysis = case["analyses"][0]
    found = first(annolab.agreement(frame_of(case), interval="classic", **keywords(case, analysis)))
    for name in ("conger", "alpha"):
        expected = analysis["coefficients"][name]["irrcac"]["ci"]
        assert found["coefficients"][name]["ci"] == approx(expected, abs=1e-7)


@pytest.mark.parametrize("name", ["unused_categories", "singletons"])
def test_krippendorffs_ordinal_metric(name):
    frame, scale = frame_of(CASES[name]), CASES[name]["categories"]
    ranks = frame.assign(label=frame["label"].map(scale.index))
    matrix = ranks.pivot(index="reviewer", columns="object", values="label").to_numpy(float)
    found = annolab.agreement(frame, categories=scale, weights="krippendorff").question()
    expected = krippendorff.alpha(matrix, level_of_measurement="ordinal")
    assert found.coefficients["alpha"].value == approx(expected)


WITH_PAIRS = [(case, one) for case, one in LISTED if "pairs" in one]


@pytest.mark.parametrize(("case", "analysis"), WITH_PAIRS, ids=ids(WITH_PAIRS))
def test_pairs(case, analysis):
    found = first(annolab.pairs(frame_of(case), **keywords(case, analysis)))["pairs"]
    by_names = {tuple(pair["reviewers"]): pair for pair in found}
    assert len(by_names) == len(analysis["pairs"])
    for expected in analysis["pairs"]:
        pair = by_names[tuple(expected["id"])]
        assert (pair["objects"], pair["agreement"]) == approx((expected["n"], expected["pa"]))
        assert pair["kappa"]["value"] == approx(expected["kappa"], abs=1e-9)
        assert pair["kappa"]["ci"] == approx(expected["ci"], abs=1e-7)
    kappas = [9 if p["kappa"]["value"] is None else round(p["kappa"]["value"], 9) for p in found]
    assert kappas == sorted(kappas)
    flagged = {tuple(one["id"]) for one in analysis.get("pair_screen", ()) if one["flagged"]}
    assert {names for names, pair in by_names.items() if "outlier" in pair["flags"]} == flagged
    lowest = [pair["reviewers"] for pair in found if "lowest" in pair["flags"]]
    assert lowest == ([analysis["lowest_pair"]] if analysis.get("lowest_pair") else [])


WITH_QUEUE = [(case, one) for case, one in LISTED if "split_top" in one]


@pytest.mark.parametrize(("case", "analysis"), WITH_QUEUE, ids=ids(WITH_QUEUE))
def test_queue(case, analysis):
    frame = frame_of(case).sample(frac=1, random_state=0)
    found = first(annolab.queue(frame, top=8, **keywords(case, analysis)))["queue"]
    assert [one["object"] for one in found] == [name for name, _ in analysis["split_top"]]
    assert [one["score"] for one in found] == approx([x for _, x in analysis["split_top"]])
    for one in found:
        assert one["labels"] == {r: label for o, r, label in case["labels"] if o == one["object"]}


@pytest.mark.parametrize("case", REFERENCE["undefined"], ids=lambda case: case["id"])
def test_an_undefined_figure_has_a_reason(case):
    result = annolab.agreement(
        frame_of(case), categories=case["categories"], explain=True, keep_singles=True
    )
    for name, found in first(result)["coefficients"].items():
        assert found["value"] == approx(case["expected"][name], abs=1e-9)
        assert (found["value"] is None) == bool(found["undefined"])
    assert (" is undefined: " in str(result).split("\n\n")[1]) == (
        case["expected"]["conger"] is None
    )


@pytest.mark.parametrize("case", COMPARISONS.values(), ids=COMPARISONS)
def test_compare(case):
    frames, expected = (frame_of(case, "earlier"), frame_of(case, "later")), case["expected"]
    result = annolab.compare(*frames, categories=case["categories"], weights=case["weights"])
    found = first(result)
    for key in ("verdict", "memory", "common_reviewers"):
        assert found[key] == expected[key]
    gains = ("fresh_gain", "repeated_gain", "memory_gap", "fresh_agreement_gain")
    figures = [(found["sets"][name], one) for name, one in expected["sets"].items()]
    for ours, theirs in figures + [(found[name], expected[name]) for name in gains]:
        assert (ours is None) == (theirs is None)
        for key, value in (theirs or {}).items():
            assert ours[key] == approx(value, abs=1e-7)
    assert "Intervals: 95%" in str(result)


@pytest.mark.parametrize("name", ["outlier_reviewer", "missing"])
def test_reviewers(name):
    case, frame = CASES[name], frame_of(CASES[name])
    found = first(reviewers(Project(frame), None, AnalysisOptions(keep_singles=True)))["reviewers"]
    by_name = {one["reviewer"]: one for one in found}
    for expected in case["analyses"][0]["reviewer_screen"]:
        one = by_name[expected["id"]]
        assert (one["excess"], one["p_holm"]) == approx((expected["excess"], expected["p_holm"]))
        assert one["flags"] == ["outlier"] * expected["flagged"]
    for one in found[:3]:
        rest = (
            annolab.agreement(frame, without=one["reviewer"], keep_singles=True)
            .question()
            .coefficients
        )
        assert one["kappa_without"] == approx(rest[case["headline"]].value)
        own = frame[frame["reviewer"] == one["reviewer"]]["label"]
        assert one["shares"] == approx(own.value_counts(normalize=True).to_dict())


@pytest.mark.parametrize("name", ["quality_300x2", "unused_categories", "singletons"])
def test_specific_agreement(name):
    case = CASES[name]
    options = AnalysisOptions(categories=tuple(case["categories"]))
    found = first(categories(Project(frame_of(case)), None, options))
    specific = {one["category"]: one["specific_agreement"] for one in found["categories"]}
    assert specific == approx(case["specific_agreement"])
    assert sum(one["share"] for one in found["boundaries"]) == approx(1)
