"""The detectors of drift, against their formulas worked by hand, and on simulated years."""

from math import exp, log

import numpy as np
import pytest

from annolab.stats.drift import SOURCES, Comparison, Tally, Watch, in_long_batches, risks
from benchmarks.simulate_drift import LONG, alarms_in, weeks_to_find, year


def test_two_weeks_of_gold_by_hand():
    """Of ten labels a week, two reviewers miss one; the first then misses six."""
    missed = np.array([[1.0, 6.0], [1.0, 1.0]])
    tally = Tally(n=np.full((2, 2), 10.0), sums=missed, squares=missed)
    weight = 1 / ((1 - 9 / 40) * 2)
    change = weight * (6 * log(2) - 7 * log(1 + 1 / 2))
    found = Comparison(tally, SOURCES["gold"], long_batches=True)
    assert found.change[0] == pytest.approx([0, change])
    assert found.level[0] == pytest.approx(
        [weight * (7 * log(2) - 2.5), weight * (6 * log(2) - 1.25)]
    )
    assert found.multiples(0, 1) == pytest.approx([1, 6])
    watch = Watch({"gold": tally, "model": tally}, np.zeros((2, 1, 2)))
    other = weight * (6 * log(1.4) - 7 * log(1 + 0.4 / 2))
    joined = (exp(change) + exp(other) + exp(change + other)) / 3
    assert (watch.change[0, 1], watch.threshold) == (pytest.approx(log(joined)), 40)


def test_a_risk_by_hand():
    reviewers, categories = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])
    found = risks((reviewers, categories), np.array([1.0, 0, 0, 0]), (2, 2))
    rate, other = (1 + 5) / 22, 5 / 22
    assert found[0, 0] == pytest.approx((1 + 50 * rate * (1 + 5) / (rate + other + 5)) / 51)


@pytest.mark.parametrize(("stay", "expected"), [(None, False), (1, False), (8, True)])
def test_long_batches_are_told_from_short_ones_and_from_one_who_drifts(stay, expected):
    rng = np.random.default_rng(0)
    mixes = np.full((12, 48, 4), 0.25)
    if stay:
        mixes = rng.dirichlet([2] * 4, (12, 48 // stay)).repeat(stay, axis=1)
    mixes[0, 24:] = 0.7, 0.1, 0.1, 0.1
    assert in_long_batches(rng.multinomial(100, mixes).swapaxes(1, 2) * 1.0) is expected


def test_a_simulated_year_is_quiet_until_somebody_drifts():
    assert list(alarms_in(year(0, "batches", **LONG))) == []
    assert weeks_to_find(year(0, "drift", overlap=50)) <= 12


def test_one_who_drifts_in_a_small_team_is_no_sign_of_batches():
    mixes = np.full((4, 12, 4), 0.25)
    mixes[0, 6:] = 0.7, 0.1, 0.1, 0.1
    assert not in_long_batches(
        np.random.default_rng(0).multinomial(500, mixes).swapaxes(1, 2) * 1.0
    )
