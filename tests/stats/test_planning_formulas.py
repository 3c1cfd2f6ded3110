from itertools import product

import numpy as np
import pytest
from pytest import approx

from annolab.stats.coefficients import Panel
from annolab.stats.estimates import estimate
from annolab.stats.labels import code_labels
from annolab.stats.planning import plan_from_assumptions, plan_from_pilot
from annolab.stats.rates import kappas_from_rates
from annolab.stats.weights import family_distance
from tests.stats.support import REFERENCE, simulated


@pytest.mark.parametrize("plan", REFERENCE["planning"])
def test_reference_plans(plan):
    distance = family_distance(plan["weights"], len(plan["shares"]))
    (need,) = plan_from_assumptions(
        plan["kappa"], [plan["reviewers"]], plan["shares"], plan["width"], distance=distance
    )
    assert need.objects == plan["objects"]
    assert need.ci[1] - need.ci[0] == approx(plan["width_at_objects"], abs=1e-7)


@pytest.mark.parametrize(
    ("shares", "width", "objects"),
    [
        ([0.5, 0.5], 0.3, [90, 54, 34, 25]),
        ([0.2] * 5, 0.2, [110, 74, 50, 38]),
        ([0.9, 0.1], 0.1, [2272, 1477, 948, 675]),
    ],
)
def test_objects_needed_by_panel_size(shares, width, objects):
    needs = plan_from_assumptions(0.7, [2, 3, 5, 8], shares, width)
    assert [need.objects for need in needs] == objects


def test_a_width_out_of_reach_has_no_number():
    assert plan_from_assumptions(0.7, [2], [0.5, 0.5], 1e-5)[0].objects is None


@pytest.mark.parametrize("groups", [None, 20])
def test_a_pilot_needs_its_own_size_for_its_own_width(groups):
    panel = Panel(simulated(0, objects=80, groups=groups))
    low, high = estimate(panel).ci
    assert plan_from_pilot(panel, "conger", high - low + 1e-9).objects == 80
    # Half the width takes four times the objects, less what a smaller t quantile gives back.
    assert 3 * 80 < plan_from_pilot(panel, "conger", (high - low) / 2).objects <= 4 * 80


def test_kappas_from_rates_equal_those_from_labels_and_span_what_is_possible():
    rates, reached = [0.25, 0.5, 0.75], []
    objects, reviewers = np.tile(range(4), 3), np.repeat(range(3), 4)
    columns = [[one for one in product([0, 1], repeat=4) if sum(one) == 4 * rate] for rate in rates]
    for table in product(*columns):
        panel = Panel(code_labels(objects, reviewers, np.ravel(table), 2))
        reached.append(panel.terms("percent").value)
        found = kappas_from_rates(reached[-1], rates)
        assert found.conger.value == approx(panel.terms("conger").value)
        assert found.fleiss.value == approx(panel.terms("fleiss").value)
    assert found.possible == approx((min(reached), max(reached)))
