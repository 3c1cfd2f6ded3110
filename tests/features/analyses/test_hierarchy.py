"""Categories such as `Barrier > Cost` are measured at each level. The labels are simulated."""

import random

import pytest

import annolab
from tests.labels import write

PATHS = ["A > x > 1", "A > x > 2", "A > y", "B > x", "B > z", "B", "C"]


def measured(rows, **options):
    return annolab.check(write("a.csv", rows), **options).question()


def test_the_top_level_forgives_a_slip_within_a_branch(run):
    ana, ben = ["A > x", "A > y", "B > x", "B > x"], ["A > y", "A > y", "B > x", "A > x"]
    rows = [(f"o{i}", who, own[i]) for who, own in (("ana", ana), ("ben", ben)) for i in range(4)]
    # At the top (3/4 − 1/2) / (1/2); below (1/2 − 5/16) / (11/16).
    assert [(one.categories, one.kappa.value) for one in measured(rows).levels] == [
        (2, pytest.approx(1 / 2)),
        (3, pytest.approx(3 / 11)),
    ]
    assert "Level 1 counts only" in run("check", "a.csv").output


@pytest.mark.parametrize("ticks", [1, 2])
def test_a_level_is_what_the_shortened_labels_would_give(ticks):
    draw = random.Random(ticks)
    given = [(f"o{i}", who, draw.sample(PATHS, ticks)) for i in range(30) for who in "abc"]

    def cut_to(depth):
        rows = [
            (name, who, ";".join({" > ".join(path.split(" > ")[:depth]) for path in paths}))
            for name, who, paths in given
        ]
        return measured(rows, **({"multi": ";"} if ticks > 1 else {}))

    for depth, level in enumerate(cut_to(3).levels, 1):
        expected = cut_to(depth).kappa
        assert (level.kappa.value, *level.kappa.ci) == pytest.approx((expected.value, *expected.ci))
    assert depth == 3


def test_preferences_are_no_hierarchy():
    rows = [(f"o{i}", who, ("A > B", "B > A", "tie")[i % 3]) for i in range(6) for who in "ab"]
    assert measured(rows).levels == ()


def test_spans_match_at_the_top_level_if_their_branch_does():
    given = {"ana": ["A > x", "B > x"], "ben": ["A > y", "B > x"]}
    rows = [(f"o{i}", who, own[i], 0, 5) for who, own in given.items() for i in range(2)]
    found = annolab.check(
        write("a.csv", rows, "start", "end"), start_column="start", end_column="end"
    )
    assert [level.kappa.value for level in found.question().levels] == [1, 0.5]
