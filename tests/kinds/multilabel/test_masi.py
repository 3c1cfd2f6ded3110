"""MASI and the figures built on it, against plain loops and a real study."""

import json
from fractions import Fraction
from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import annolab
from annolab.stats.arrays import count_cells
from annolab.stats.masi import MasiDistance, TickSets
from tests.kinds.multilabel.support import simulated_ticks


def masi(a, b):
    if a == b:
        return 0.0
    closeness = Fraction(2, 3) if a < b or b < a else Fraction(1, 3)
    return float(1 - closeness * Fraction(len(a & b), len(a | b)))


def plain_alpha(frame):
    units = [list(group) for _, group in frame.groupby("object")["label"] if len(group) > 1]
    every = [label for unit in units for label in unit]
    within = sum(masi(a, b) / (len(unit) - 1) for unit in units for a, b in permutations(unit, 2))
    return 1 - (len(every) - 1) * within / sum(masi(a, b) for a, b in permutations(every, 2))


@pytest.mark.parametrize(
    ("categories", "count", "largest"), [(5, 20, 5), (12, 400, 11), (150, 300, 4)]
)
def test_sums_of_distances_equal_the_full_matrix(categories, count, largest):
    rng = np.random.default_rng(categories)
    drawn = (rng.permutation(categories)[: rng.integers(largest + 1)] for _ in range(count))
    sets = list({frozenset(one.tolist()) for one in drawn})
    matrix = np.array([[masi(a, b) for b in sets] for a in sets])
    distance = MasiDistance(len(sets), sets=TickSets(sets, categories))
    rows = np.repeat([0, 1, 2], [3, 30, 900])
    cells = count_cells(rows, rng.integers(len(sets), size=len(rows)), 3, len(sets))
    mass = rng.random(len(sets))
    assert 1 - distance.weights() == approx(matrix)
    for power, one in enumerate([distance, distance.squared, distance.cubed], 1):
        assert one.times(mass) == approx(matrix**power @ mass, abs=1e-9)
        among = matrix[np.ix_(cells.columns, cells.columns)] * (cells.rows[:, None] == cells.rows)
        assert one.within(cells, cells.counts) == approx(among**power @ cells.counts, abs=1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_figures_equal_plain_loops_with_missing_labels_and_none_apply(seed):
    frame = simulated_ticks(range(30), seed=seed).sample(frac=0.8, random_state=seed)
    found = annolab.agreement(frame, empty="none", keep_singles=True).question()
    assert found.none_apply == sum(not label for label in frame["label"]) > 0
    assert found.alpha_masi.value == approx(plain_alpha(frame))
    units = [list(group) for _, group in frame.groupby("object")["label"] if len(group) > 1]
    same = [np.mean([a == b for a, b in combinations(unit, 2)]) for unit in units]
    assert found.exact_agreement.value == approx(np.mean(same))
    for entry in found.categories:
        ticked = frame["label"].map(lambda label, name=entry.category: name in label)
        binary = annolab.agreement(
            frame.assign(label=ticked.map({True: "yes", False: "no"})), keep_singles=True
        )
        assert entry.support == ticked.sum()
        assert entry.kappa.value == approx(binary.kappa.value)
        assert entry.kappa.ci == approx(binary.kappa.ci)
        pairs = [p for unit in units for p in permutations(unit, 2) if entry.category in p[0]]
        assert entry.positive_agreement == approx(np.mean([entry.category in b for _, b in pairs]))


def test_a_pair_has_cohens_kappa_under_masi():
    frame = simulated_ticks(range(40))
    wide = frame.pivot(index="object", columns="reviewer", values="label")
    for pair in annolab.pairs(frame, empty="none").question().pairs:
        first, second = (wide[name] for name in pair.reviewers)
        observed = np.mean(list(map(masi, first, second)))
        expected = np.mean([masi(a, b) for a in first for b in second])
        assert pair.kappa.value == approx(1 - observed / expected)


def test_single_ticks_give_the_nominal_alpha():
    frame = pd.DataFrame({"object": np.repeat(range(6), 2), "reviewer": ["ann", "bo"] * 6})
    frame["label"] = list("aabbccabcacc")
    nominal = annolab.agreement(frame).question().coefficients["alpha"]
    assert annolab.agreement(frame, type="multi").kappa.ci == approx(nominal.ci)


def test_thousands_of_distinct_sets_need_no_matrix():
    names = [f"c{n}" for n in range(40)]
    frame = simulated_ticks(range(4_000), categories=names, rate=0.08, slips=0.02)
    assert frame["label"].nunique() > 5_000
    found = annolab.pairs(frame, empty="none").question()
    assert [0.2 < pair.kappa.value < 0.6 for pair in found.pairs] == [True] * 3


def test_every_round_of_the_emotions_study(shared, run):
    folder = shared / "samples/studies"
    studies = json.loads((folder / "MANIFEST.json").read_text())["sets"]
    (study,) = (one for one in studies if one["name"] == "rounds_app_review_emotions")
    expected = {name: one["alpha_masi"] for name, one in study["computed"]["rounds"].items()}
    run("ingest", folder / study["name"] / "labels.csv", "--multi", "|")
    rounds = run("rounds", "--json").json["rounds"]
    found = {row["round"]: row["questions"][0]["kappa"]["value"] for row in rounds}
    assert len(found) == 15
    assert found == approx(expected, abs=1e-8)
    (question,) = run("agreement", "2", "--json").json["questions"]
    assert question["alpha_masi"]["value"] == approx(expected["2"], abs=1e-8)
