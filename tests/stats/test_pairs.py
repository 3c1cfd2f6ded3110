from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import cohen_kappa_score

from annolab.stats import meetings
from annolab.stats.coefficients import Panel
from annolab.stats.estimates import estimate
from annolab.stats.labels import code_labels
from annolab.stats.pairs import measure_pairs
from annolab.stats.screen import holm, screen_reviewers
from annolab.stats.weights import family_distance
from tests.stats.support import analyses, as_table, number, simulated


def pair_ids(panel, pairs):
    ids = panel.labels.reviewer_ids
    return list(zip(ids[pairs.first], ids[pairs.second], strict=True))


def check_screen(screen, ids, expected, key):
    tested = np.flatnonzero(screen.objects)
    assert [ids[at] for at in tested] == [key(row["id"]) for row in expected]
    for at, row in zip(tested, expected, strict=True):
        assert (screen.objects[at], screen.flagged[at]) == (row["n"], row["flagged"])
        assert screen.excess[at] == approx(row["excess"], abs=1e-9)
        assert (screen.p[at], screen.p_holm[at]) == approx((row["p"], row["p_holm"]), abs=1e-7)


def numbers(names):
    return tuple(map(number, names))


def test_reference_pairs_and_screens(case):
    for analysis, panel in analyses(case, "pairs"):
        pairs = measure_pairs(panel)
        ids = pair_ids(panel, pairs)
        assert ids == [numbers(row["id"]) for row in analysis["pairs"]]
        estimates = pairs.estimates(range(len(pairs)), case["level"]).to_list()
        for row, found, objects in zip(analysis["pairs"], estimates, pairs.objects, strict=True):
            assert (objects, found.pa, found.value) == approx((row["n"], row["pa"], row["kappa"]))
            assert found.ci == approx(row["ci"], abs=1e-7)
        # The reference screens take no account of groups; tests/stats/test_groups.py does.
        alone = Panel(replace(panel.labels, object_group_ids=None), panel.distance)
        check_screen(measure_pairs(alone).screen, ids, analysis["pair_screen"], numbers)
        check_screen(
            screen_reviewers(alone), panel.labels.reviewer_ids, analysis["reviewer_screen"], number
        )
        lowest, expected = pairs.screen.lowest, analysis["lowest_pair"]
        assert (None if lowest is None else ids[lowest]) == (expected and numbers(expected))


@pytest.mark.parametrize("weights", ["identity", "linear", "quadratic"])
def test_pair_kappas_equal_scikit_learn(weights):
    labels = simulated(1, missing=0.3)
    table = as_table(labels)
    pairs = measure_pairs(Panel(labels, family_distance(weights, 4)))
    for at, both in enumerate(combinations(range(5), 2)):
        shared = table[:, both][~np.isnan(table[:, both]).any(axis=1)].astype(int)
        oracle = cohen_kappa_score(
            *shared.T, labels=range(4), weights=None if weights == "identity" else weights
        )
        assert pairs.kappa[at] == approx(oracle)


@pytest.mark.parametrize("groups", [None, 4])
@pytest.mark.parametrize("weights", ["identity", "radical"])
def test_a_pair_is_a_panel_of_two_however_the_work_is_chunked(weights, groups, monkeypatch):
    monkeypatch.setattr(meetings, "CHUNK", 17)
    labels = simulated(2, objects=25, reviewers=9, categories=3, missing=0.65, groups=groups)
    distance = family_distance(weights, 3)
    panel = Panel(labels, distance)
    pairs = measure_pairs(panel)
    estimates = pairs.estimates(range(len(pairs))).to_list()
    assert any(one.undefined for one in estimates)
    assert any(one.no_interval for one in estimates)
    for both, found in zip(pair_ids(panel, pairs), estimates, strict=True):
        expected = estimate(Panel(labels.of_reviewers(both).complete(), distance))
        assert (found.undefined, found.no_interval) == (expected.undefined, expected.no_interval)
        assert (found.value, found.se) == approx((expected.value, expected.se), abs=1e-7)
        assert found.ci == approx(expected.ci, abs=1e-7)


@pytest.mark.parametrize("seed", range(6))
def test_below_target_is_the_adjusted_upper_bound_under_the_target(seed):
    labels = simulated(seed, objects=30 * (seed + 1), missing=0.2, groups=12 * (seed % 2) or None)
    pairs = measure_pairs(Panel(labels))
    estimates = pairs.estimates(range(len(pairs)), 1 - 0.05 / len(pairs)).to_list()
    highs = np.array([one.ci[1] if one.ci else np.nan for one in estimates])
    for target in np.linspace(0, 1, 21):
        assert list(pairs.below_target(target)) == list(highs < target)
    assert pairs.below_target(0.9).any()


@pytest.mark.parametrize("columns", [([], [], []), ([0, 1], [0, 1], [0, 1])])
def test_reviewers_who_never_meet_make_no_pairs(columns):
    panel = Panel(code_labels(*columns, 2))
    pairs = measure_pairs(panel)
    assert (len(pairs), pairs.screen.lowest, pairs.estimates([]).to_list()) == (0, None, [])
    assert not pairs.below_target(0.6).any()
    assert not screen_reviewers(panel).flagged.any()


@pytest.mark.parametrize("power", [0.2, 1, 3, 12])
def test_holm_follows_its_definition(power):
    for seed in range(30):
        p = np.random.default_rng(seed).random(seed + 1) ** power
        ranked = sorted(p)
        expected = [
            min(1, max((len(p) - rank) * low for rank, low in enumerate(ranked) if low <= one))
            for one in p
        ]
        assert holm(p, len(p)) == approx(expected)
