"""Figures per category and per reviewer, each against the long way round."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from pytest import approx

from annolab.stats.categories import category_estimates, confused_boundaries, specific_agreement
from annolab.stats.coefficients import Panel
from annolab.stats.diagnostics import without_each_reviewer
from annolab.stats.estimates import estimate
from annolab.stats.labels import code_labels
from annolab.stats.weights import family_distance
from tests.stats.support import coded, simulated

names = pytest.mark.parametrize("name", ["conger", "alpha"])


def test_reference_specific_agreement(case):
    found = [None if np.isnan(one) else one for one in specific_agreement(coded(case))]
    assert found == approx([case["specific_agreement"].get(one) for one in case["categories"]])


@names
@pytest.mark.parametrize("method", ["score", "classic"])
def test_a_category_against_the_rest_is_a_yes_or_no_question(case, name, method):
    labels = coded(case)
    chosen = range(labels.n_categories)
    estimates = category_estimates(Panel(labels), chosen, name, method=method)
    for category, found in zip(chosen, estimates, strict=True):
        expected = estimate(
            Panel(labels.recoded(np.arange(labels.n_categories) == category, 2)),
            name,
            method=method,
        )
        assert (found.value, found.se, found.pe) == approx(
            (expected.value, expected.se, expected.pe)
        )
        assert found.ci == approx(expected.ci)
        assert bool(found.undefined) == bool(expected.undefined)


@names
@pytest.mark.parametrize("weights", ["identity", "quadratic"])
def test_leaving_a_reviewer_out_equals_measuring_the_others(case, name, weights):
    labels = coded(case)
    distance = family_distance(weights, labels.n_categories)
    for reviewer, found in enumerate(without_each_reviewer(Panel(labels, distance), name)):
        expected = estimate(Panel(labels.subset(labels.reviewers != reviewer), distance), name)
        assert (None if np.isnan(found) else found) == approx(expected.value, abs=1e-9)


@names
def test_leaving_out_the_only_dissenter_is_undefined(name):
    labels = code_labels([0, 0, 0, 1, 1, 1], [0, 1, 2] * 2, [0, 0, 1, 0, 0, 0], 2)
    assert list(np.isnan(without_each_reviewer(Panel(labels), name))) == [False, False, True]


def test_boundaries_share_out_the_disagreeing_pairs():
    labels = simulated(7, missing=0.3)
    mass, objects = Counter(), Counter()
    for one in range(labels.n_objects):
        pairs = list(combinations(sorted(labels.categories[labels.objects == one]), 2))
        differing = [pair for pair in pairs if pair[0] != pair[1]]
        objects.update(set(differing))
        for pair in differing:
            mass[pair] += 1 / len(pairs)
    found = confused_boundaries(Panel(labels))
    boundaries = list(zip(found.first, found.second, strict=True))
    assert dict(zip(boundaries, found.objects, strict=True)) == objects
    assert found.share == approx([mass[one] / mass.total() for one in boundaries])
    assert (np.diff(found.share) <= 1e-12).all()


def test_perfect_agreement_has_no_boundaries():
    assert len(confused_boundaries(Panel(code_labels([0, 0], [0, 1], [1, 1], 2))).share) == 0


def test_one_of_two_categories_is_bootstrapped_as_the_panel_is():
    panel = Panel(simulated(8, categories=2))
    (found,) = category_estimates(panel, [0], method="bootstrap", seed=3)
    assert found.ci == approx(estimate(panel, method="bootstrap", seed=3).ci)
