"""Coefficients against R irrCAC 1.4, and the other figures of the reference cases."""

from math import inf

import numpy as np
import pytest
from pytest import approx

from annolab.stats.coefficients import Panel, headline, imbalance
from annolab.stats.diagnostics import split_scores
from annolab.stats.estimates import estimate_all
from tests.stats.support import REFERENCE, analyses, coded, number


def test_counts_and_headline(case):
    labels = coded(case)
    assert (labels.n_objects, labels.n_pairable, labels.n_reviewers) == (
        case["objects"],
        case["pairable"],
        case["reviewers"],
    )
    assert imbalance(labels) == approx(case["imbalance"], abs=1e-9)
    assert headline(labels) == case["headline"]


def test_weight_matrices(case):
    for expected, panel in analyses(case):
        assert panel.distance.weights() == approx(np.array(expected["weight_matrix"]), abs=1e-9)


def test_coefficients_and_default_intervals(case):
    for analysis, panel in analyses(case):
        for name, found in estimate_all(panel, level=case["level"]).items():
            expected = analysis["coefficients"][name]
            for key in ("value", "pa", "pe", "se"):
                assert getattr(found, key) == approx(expected[key], abs=1e-9), (name, key)
            assert found.ci == approx(expected["ci"], abs=1e-7), name
            spread = panel.spread(name)
            assert spread.units - 1 == expected["df"]
            assert spread.effective_size() == approx(expected.get("n_eff", case["pairable"]))


def test_classic_intervals_equal_irrcac(case):
    for analysis, panel in analyses(case):
        estimates = estimate_all(
            panel, level=case["level"], method="classic", population=case.get("population", inf)
        )
        for name, found in estimates.items():
            expected = analysis["coefficients"][name]["irrcac"]
            assert found.se == approx(expected["se"], abs=1e-9), name
            assert found.ci == approx(expected["ci"], abs=1e-7), name
            assert found.p == approx(expected["p_one_sided"], abs=1e-7), name


def test_most_split_objects(case):
    for analysis, panel in analyses(case, "split_top"):
        expected = analysis["split_top"]
        top = panel.labels.object_ids.searchsorted([number(name) for name, _ in expected])
        assert split_scores(panel)[top] == approx([score for _, score in expected], abs=1e-9)


@pytest.mark.parametrize("method", ["score", "classic", "bootstrap"])
@pytest.mark.parametrize("odd", REFERENCE["undefined"], ids=lambda odd: odd["id"])
def test_an_undefined_coefficient_has_a_reason(odd, method):
    for name, found in estimate_all(Panel(coded(odd)), method=method, samples=50).items():
        assert found.value == approx(odd["expected"][name], abs=1e-9)
        assert (found.value is None) == bool(found.undefined)
        if odd["id"] == "one_object_no_interval":
            assert found.ci is None
            assert "two objects" in found.no_interval
