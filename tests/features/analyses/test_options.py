"""Values out of range are refused where they come in, so the statistics can trust them."""

from math import nan

import pytest

import annolab
from annolab.core.errors import UsageError
from tests.features.analyses.support import simulated


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"weights": [[1, 0]]}, "not square"),
        ({"weights": [[1, 0], [0]]}, "not square"),
        ({"weights": [[1]]}, "for 2 categories"),
        ({"weights": [[1, 2], [2, 1]]}, "from 0 to 1"),
        ({"weights": [[1, nan], [nan, 1]]}, "from 0 to 1"),
        ({"weights": [[0, 1], [1, 0]]}, "for itself"),
        ({"weights": [[1, 0.5], [0.2, 1]]}, "row 2, column 1"),
        ({"weights": "linaer"}, "families"),
        ({"level": 95}, "level="),
        ({"level": nan}, "level="),
        ({"interval": "wald"}, "kind of interval"),
        ({"interval": "bootstrap", "seed": -1}, "seed="),
        ({"interval": "bootstrap", "samples": 1}, "samples="),
    ],
)
def test_an_option_out_of_range_is_refused(options, cause):
    with pytest.raises(UsageError, match=cause):
        annolab.agreement(simulated(range(9), categories="12"), **options)


def test_a_plan_needs_a_weight_for_each_share():
    with pytest.raises(UsageError, match="3 × 3"):
        annolab.plan(kappa=0.7, shares=[0.5, 0.3, 0.2], width=0.2, weights=[[1, 0], [0, 1]])
