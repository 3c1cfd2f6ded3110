"""Pairs where an object has so many labels that every two of them cannot be compared."""

from itertools import combinations
from random import Random

import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

import annolab
from annolab.stats import meetings

COLUMNS = ["object", "reviewer", "label"]


def crowd(workers, checks, objects):
    """Most of the workers label each check, and three of the first twelve each other object."""
    rng = Random(1)
    cells = [(f"check{n}", who) for n in range(checks) for who in range(n, workers)]
    cells += [(f"o{n}", who) for n in range(objects) for who in rng.sample(range(12), 3)]
    return pd.DataFrame([(o, f"w{who:05}", rng.choice("abc")) for o, who in cells], columns=COLUMNS)


@pytest.mark.parametrize("chunk", [7, 250_000])
def test_pairs_who_share_another_object_are_measured_on_the_crowded_ones_too(monkeypatch, chunk):
    monkeypatch.setattr(meetings, "CHUNK", chunk)
    frame = crowd(3_000, 3, 30)
    (found,) = annolab.pairs(frame).questions
    others = frame[~frame["object"].str.startswith("check")].groupby("object")["reviewer"]
    expected = {pair for _, names in others for pair in combinations(sorted(names), 2)}
    assert {pair.reviewers for pair in found.pairs} == expected
    assert (found.crowded_objects, found.total_pairs) == (3, len(expected))
    wide = frame.pivot(index="object", columns="reviewer", values="label")
    for pair in found.pairs:
        both = wide[list(pair.reviewers)].dropna()
        assert pair.objects == len(both)
        assert pair.kappa.value == pytest.approx(cohen_kappa_score(*both.to_numpy().T))


def test_within_the_limit_every_pair_counts():
    (found,) = annolab.pairs(crowd(100, 1, 30)).questions
    assert (found.crowded_objects, found.total_pairs) == (0, 100 * 99 // 2)


@pytest.mark.parametrize("analyse", [annolab.pairs, annolab.check])
def test_a_screen_says_which_pairs_were_left_out(analyse):
    assert "also share another object" in " ".join(str(analyse(crowd(3_000, 1, 30))).split())
    assert "No pair is measured" in str(analyse(crowd(3_000, 2, 0)))


def test_one_miss_among_many_makes_no_outlier():
    """Some reviewer had to be the one, and 1 in 1,000 of all pairs include them."""
    rows = [("check", f"w{who}", "a" if who else "b") for who in range(2_000)]
    frame = pd.concat([pd.DataFrame(rows, columns=COLUMNS), crowd(12, 0, 30)])
    assert annolab.pairs(frame, top=0).question().flag_counts["outlier"] == 0
