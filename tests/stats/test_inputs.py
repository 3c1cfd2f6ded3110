"""Subsets, odd panels and refused values."""

import numpy as np
import pytest

from annolab.core.errors import UsageError
from annolab.stats.coefficients import Panel
from annolab.stats.estimates import estimate, estimate_all
from annolab.stats.labels import code_labels
from annolab.stats.weights import custom_distance, family_distance
from tests.stats.support import simulated


def test_a_subset_closes_up_its_codes_and_keeps_the_callers_ids():
    labels = code_labels(
        [900, 5, 900, 70, 70], [8, 8, 3, 3, 40], [0, 1, 2, 1, 1], 3, groups=[7, 7, 7, -1, -1]
    )
    subset = labels.of_objects([70, 900, 12345]).of_reviewers([3, 40])
    assert list(subset.object_ids[subset.objects]) == [900, 70, 70]
    assert list(subset.reviewer_ids[subset.reviewers]) == [3, 3, 40]
    assert (subset.n_objects, subset.n_reviewers, subset.n_categories) == (2, 2, 3)
    assert list(subset.groups) == [0, 1]
    assert list(subset.complete().object_ids) == [70]


@pytest.mark.parametrize("size", [0, 3])
def test_no_labels_at_all_leave_everything_undefined(size):
    estimates = estimate_all(Panel(code_labels([], [], [], size)))
    assert all(one.value is None and one.undefined for one in estimates.values())


def test_with_one_category_only_percent_agreement_is_defined():
    estimates = estimate_all(Panel(code_labels([0, 0, 1, 1], [0, 1, 0, 1], [0] * 4, 1)))
    percent = estimates.pop("percent")
    assert (percent.value, percent.ci) == (1, None)
    assert all("one category" in one.undefined for one in estimates.values())


def test_weights_that_merge_every_category_are_named_as_the_cause():
    panel = Panel(simulated(0, categories=2), custom_distance([[1, 1], [1, 1]], 2))
    assert "weights" in estimate(panel).undefined


def test_one_group_gives_no_interval():
    found = estimate(Panel(simulated(0, groups=1)))
    assert found.value is not None and found.ci is None
    assert "two groups" in found.no_interval


def test_unweighted_labels_need_no_matrix_of_categories():
    size = 2_000_000
    labels = code_labels([0, 0, 1, 1], [0, 1, 0, 1], [0, 0, size - 1, 7], size)
    found = estimate(Panel(labels, family_distance("identity", size)))
    assert found.value == pytest.approx((1 / 2 - 1 / 4) / (1 - 1 / 4))


@pytest.mark.parametrize(
    ("family", "values", "cause"),
    [
        ("ratio", [-1, 1], "zero"),
        ("linear", [1, np.inf], "finite"),
    ],
)
def test_a_bad_weight_family_is_refused(family, values, cause):
    with pytest.raises(UsageError, match=cause):
        family_distance(family, 2, values)


def test_a_population_smaller_than_the_sample_is_refused():
    with pytest.raises(UsageError, match="population"):
        estimate_all(Panel(simulated(0)), method="classic", population=10)
