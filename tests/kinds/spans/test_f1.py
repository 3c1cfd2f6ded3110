"""F1 and its intervals, against brute force and arithmetic."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import annolab
from annolab.core.errors import InputError
from annolab.stats import arrays
from tests.kinds.spans.support import COLUMNS, brute_force, counts_by_object, simulated_spans

FOUR_EACH = pd.DataFrame(
    [
        *[("d", "ann", *x) for x in [("x", 0, 5), ("x", 10, 15), ("x", 20, 25), ("x", 30, 35)]],
        *[("d", "bo", *x) for x in [("x", 0, 5), ("x", 10, 17), ("y", 20, 25), ("x", 35, 40)]],
    ],
    columns=COLUMNS,
)


def f1s(found):
    return found.f1_exact.value, found.f1_overlap.value


def tangled(seed):
    """Short texts crowded with spans that nest and overlap, and some answers with none."""
    rng, rows = np.random.default_rng(seed), []
    for number in range(25):
        for reviewer in rng.permutation(["ann", "bo", "cy", "di"])[: rng.integers(1, 5)]:
            starts = rng.integers(12, size=rng.integers(7))
            marks = [(rng.choice(["x", "y"]), s, s + rng.integers(1, 6)) for s in starts]
            rows += [(f"o{number}", reviewer, *mark) for mark in marks or [(None, None, None)]]
    return pd.DataFrame(rows, columns=COLUMNS)


def test_four_spans_each_with_one_exact_match_and_one_boundary_difference():
    found = annolab.agreement(FOUR_EACH).to_dict()["questions"][0]
    assert (found["f1_exact"]["value"], found["f1_overlap"]["value"]) == (0.25, 0.5)
    assert (found["objects"], found["reviewers"], found["spans"]) == (1, 2, 8)
    assert found["outcomes"] == {
        "compared": 8,
        "exact": 2,
        "boundary": 2,
        "category": 2,
        "missed": 2,
    }


@pytest.mark.parametrize("seed", range(8))
def test_tangled_spans_equal_a_brute_force_count(seed, monkeypatch):
    monkeypatch.setattr(arrays, "CHUNK", 50 if seed % 2 else 10**6)
    frame = tangled(seed)
    found = annolab.agreement(frame).question()
    assert f1s(found) == approx(brute_force(frame))
    again = annolab.agreement(frame.sample(frac=1, random_state=seed)).question()
    assert (again.f1_overlap, again.outcomes) == (found.f1_overlap, found.outcomes)
    for pair in annolab.pairs(frame).question().pairs:
        assert f1s(pair) == approx(brute_force(frame[frame["reviewer"].isin(pair.reviewers)]))


def test_categories_and_reviewers_equal_a_brute_force_count(run):
    frame = tangled(0)
    frame.to_csv("spans.csv", index=False)
    run("ingest", "spans.csv", "--round", "r1")
    with annolab.open() as project:
        for entry in project.categories().question().categories:
            own = frame.assign(label=frame["label"].where(frame["label"] == entry.category))
            assert f1s(entry) == approx(brute_force(own))
        for member in project.reviewers().question().members:
            others = frame[frame["reviewer"] != member.reviewer]
            counts = counts_by_object(frame).sum(axis=0) - counts_by_object(others).sum(axis=0)
            assert f1s(member) == approx(2 * counts[:2] / counts[2])


def test_the_interval_is_that_of_a_plain_bootstrap_over_objects():
    frame = simulated_spans(range(150))
    counts = counts_by_object(frame)
    totals = counts[np.random.default_rng(5).integers(150, size=(4000, 150))].sum(axis=1)
    expected = np.quantile(2 * totals[:, 0] / totals[:, 2], [0.025, 0.975])
    found = [annolab.agreement(frame, seed=seed).kappa.ci for seed in (1, 1, 2)]
    assert found[0] == found[1] != found[2]
    assert found[0] == approx(expected, abs=0.006)


def test_objects_of_one_group_are_resampled_together():
    frame = simulated_spans(range(12))
    copies = pd.concat(
        frame.assign(object=frame["object"] + f"-{n}", group=frame["object"]) for n in range(5)
    )
    assert annolab.agreement(copies).kappa.ci == approx(annolab.agreement(frame).kappa.ci)


def test_perfect_agreement_on_few_objects_is_not_certain():
    found = annolab.agreement(simulated_spans(range(10), skill=1)).kappa
    assert (found.value, *found.ci) == approx((1, 0.025**0.1, 1))


def test_a_careless_reviewer_is_flagged():
    careful = simulated_spans(range(60), skill=0.9, reviewers=("ann", "bo", "cy", "di"))
    frame = pd.concat([careful, simulated_spans(range(60), skill=0.2, seed=1, reviewers=["ed"])])
    found = annolab.pairs(frame).question()
    assert (found.shared_reviewer, found.flag_counts["outlier"]) == ("ed", 4)
    assert found.flag_counts["below_target"] == 4
    assert not any(pair.flags for pair in annolab.pairs(careful).question().pairs)


def test_too_many_comparisons_are_refused(monkeypatch):
    monkeypatch.setattr("annolab.stats.marks.MAX_COMPARISONS", 9)
    with pytest.raises(InputError, match="takes 10 comparisons"):
        annolab.agreement(FOUR_EACH)
