"""What must hold for any labels, and agreement with other packages."""

import krippendorff
import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import cohen_kappa_score

from annolab.stats import arrays
from annolab.stats.bootstrap import resample
from annolab.stats.coefficients import COEFFICIENTS, Panel
from annolab.stats.diagnostics import count_unanimous
from annolab.stats.estimates import estimate, estimate_all
from annolab.stats.labels import code_labels
from annolab.stats.weights import Distance, family_distance, rank_distance
from tests.stats.support import REFERENCE, as_table, coded, simulated

seeds = pytest.mark.parametrize("seed", range(10))


def figures(panel):
    return np.array([(one.value, one.se, *one.ci) for one in estimate_all(panel).values()])


@seeds
def test_order_of_rows_and_names_change_nothing(seed):
    labels, rng = simulated(seed, missing=0.3, groups=8), np.random.default_rng(seed)
    rows = rng.permutation(labels.n_labels)
    renamed = code_labels(
        rng.choice(10**9, labels.n_objects, replace=False)[labels.objects][rows],
        rng.permutation(50)[labels.reviewers][rows],
        rng.permutation(4)[labels.categories][rows],
        4,
        groups=rng.permutation(8)[labels.groups][labels.objects][rows],
    )
    assert figures(Panel(renamed)) == approx(figures(Panel(labels)))


@seeds
def test_two_reviewers_give_cohens_kappa(seed):
    labels = simulated(seed, reviewers=2)
    assert estimate(Panel(labels)).value == approx(cohen_kappa_score(*as_table(labels).T))


@seeds
def test_conger_is_never_below_fleiss_on_complete_unweighted_labels(seed):
    panel = Panel(simulated(seed, objects=12, reviewers=2 + seed))
    assert panel.terms("conger").value >= panel.terms("fleiss").value - 1e-12


@seeds
def test_moving_labels_between_reviewers_leaves_fleiss_unchanged(seed):
    labels = simulated(seed)
    moved = np.random.default_rng(seed).permuted(as_table(labels), axis=1)
    before = Panel(labels)
    after = Panel(code_labels(labels.objects, labels.reviewers, moved.ravel(), 4))
    assert after.terms("fleiss").value == approx(before.terms("fleiss").value)
    assert after.terms("conger").value != approx(before.terms("conger").value)


@seeds
@pytest.mark.parametrize("scale", ["nominal", "ordinal", "interval", "ratio"])
def test_alpha_equals_the_krippendorff_package(seed, scale):
    labels = simulated(seed, missing=0.5)
    family = {"nominal": "identity", "interval": "quadratic"}.get(scale, scale)
    distance = rank_distance(labels) if scale == "ordinal" else family_distance(family, 4)
    oracle = krippendorff.alpha(as_table(labels).T + 1, level_of_measurement=scale)
    assert estimate(Panel(labels, distance), "alpha").value == approx(oracle)


def test_ordinal_alpha_from_the_literature(case):
    if "alpha_rank_ordinal" not in case:
        case = {**case, "alpha_rank_ordinal": ordinal_oracle(coded(case))}
    labels = coded(case)
    found = estimate(Panel(labels, rank_distance(labels)), "alpha")
    assert found.value == approx(case["alpha_rank_ordinal"], abs=1e-9)


def ordinal_oracle(labels):
    return krippendorff.alpha(as_table(labels).T, level_of_measurement="ordinal")


@pytest.mark.parametrize("categories", [3, 60])
def test_a_dense_matrix_of_ones_is_the_unweighted_distance(categories, monkeypatch):
    monkeypatch.setattr(arrays, "CHUNK", 40)
    labels = simulated(3, categories=categories, missing=0.2)
    dense = Distance(categories, 1 - np.eye(categories))
    assert figures(Panel(labels, dense)) == approx(figures(Panel(labels)))


@seeds
def test_intervals_hold_the_estimate_and_widen_with_the_level(seed):
    panel = Panel(simulated(seed, objects=5 + 3 * seed, missing=0.2))
    narrow, wide = estimate_all(panel, level=0.8), estimate_all(panel, level=0.99)
    for name in COEFFICIENTS:
        (low, high), (lower, higher) = narrow[name].ci, wide[name].ci
        assert -1 <= lower <= low < narrow[name].value < high <= higher <= 1


@pytest.mark.parametrize("groups", [None, 6])
def test_a_resample_equals_the_coefficients_of_the_objects_drawn(groups):
    labels = simulated(4, objects=18, reviewers=9, missing=0.7, groups=groups)
    distance = family_distance("linear", 4)
    found = resample(Panel(labels, distance), COEFFICIENTS, np.random.default_rng(5), 10)
    unit_of = labels.objects if groups is None else labels.groups[labels.objects]
    units, rng = unit_of.max() + 1, np.random.default_rng(5)
    for sample in range(10):
        drawn = [np.flatnonzero(unit_of == unit) for unit in rng.integers(units, size=units)]
        copies = [100 * copy + labels.objects[rows] for copy, rows in enumerate(drawn)]
        rows = np.concatenate(drawn)
        copied = code_labels(
            np.concatenate(copies), labels.reviewers[rows], labels.categories[rows], 4
        )
        for name in COEFFICIENTS:
            assert found[name][sample] == approx(Panel(copied, distance).terms(name).value)


def test_the_bootstrap_repeats_from_its_seed_and_nears_the_classic_interval():
    panel = Panel(simulated(6, objects=500))
    first, again, other = (estimate(panel, method="bootstrap", seed=seed) for seed in (1, 1, 2))
    assert first == again != other
    assert first.ci == approx(estimate(panel, method="classic").ci, abs=0.005)


def test_half_of_the_teaching_example_is_unanimous():
    assert count_unanimous(Panel(coded(REFERENCE["cases"][0]))) == 4
