import pytest
from pytest import approx
from sklearn.metrics import confusion_matrix

from annolab.stats.coefficients import Panel
from annolab.stats.diagnostics import is_paradox
from annolab.stats.labels import code_labels
from annolab.stats.two_reviewers import against_chance, cohen_classic, confusion
from tests.stats.support import analyses, as_table, simulated


def test_error_and_z_equal_statsmodels(case):
    for expected, panel in analyses(case, "se_fce"):
        assert cohen_classic(panel).se == approx(expected["se_fce"], abs=1e-9)
        assert against_chance(panel)[0] == approx(expected["z_null"], abs=1e-9)


def test_confusion_equals_scikit_learn():
    labels = simulated(0, reviewers=2)
    assert (confusion(labels) == confusion_matrix(*as_table(labels).T)).all()


def test_a_reviewer_who_never_varied_cannot_be_tested_against_chance():
    panel = Panel(code_labels([0, 0, 1, 1, 2, 2], [0, 1] * 3, [0, 0, 0, 1, 0, 2], 3))
    assert against_chance(panel) is None


@pytest.mark.parametrize(
    ("common", "agreement", "kappa", "expected"),
    [(8, 0.7, 0.59, True), (6, 0.7, 0.59, False), (8, 0.69, 0.3, False), (8, 0.9, 0.6, False)],
)
def test_the_paradox_needs_all_three_conditions(common, agreement, kappa, expected):
    labels = code_labels(range(10), [0] * 10, [0] * common + [1] * (10 - common), 2)
    assert is_paradox(labels, agreement, kappa) is expected
