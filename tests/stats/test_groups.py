"""Flags where objects come in groups. Every label here is simulated."""

import random
from collections import defaultdict
from itertools import combinations
from math import cbrt, sqrt
from statistics import NormalDist, mean

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import annolab
from annolab.features.reviewers.compute import reviewers as measure_reviewers
from annolab.stats import meetings
from annolab.stats.coefficients import Panel
from annolab.stats.labels import code_labels
from annolab.stats.pairs import measure_pairs
from annolab.stats.screen import screen_reviewers
from annolab.stats.weights import family_distance
from tests.features.analyses.support import DEFAULTS, Project
from tests.stats.support import as_table, simulated


def screens(labels, distance=None):
    panel = Panel(labels, distance or family_distance("identity", labels.n_categories))
    return measure_pairs(panel).screen, screen_reviewers(panel)


def plain_p_values(scores_by_object, groups):
    """The formulas of docs/methods.md, a score at a time."""
    sums, variances = (
        defaultdict(lambda: defaultdict(float)),
        defaultdict(lambda: defaultdict(float)),
    )
    for scores, group in zip(scores_by_object, groups, strict=True):
        for candidate, score in scores.items():
            sums[group][candidate] += score
            variances[group][candidate] += mean(x**2 for x in scores.values())
    totals = defaultdict(lambda: np.zeros(3))
    for group, own in sums.items():
        for candidate, score in own.items():
            share = variances[group][candidate] / (sum(variances[group].values()) or 1)
            moments = (share * sum(x**power for x in own.values()) for power in (2, 3))
            totals[candidate] += [score, *moments]
    for _, (score, variance, third) in sorted(totals.items()):
        z, skew = score / sqrt(variance), third / variance**1.5
        if skew > 1e-6:
            z = 6 / skew * (cbrt(1 + skew * z / 2) - 1) + skew / 6
        yield 1 - NormalDist().cdf(z)


@pytest.mark.parametrize("seed", range(4))
def test_the_grouped_screen_follows_its_formulas_however_the_work_is_chunked(seed, monkeypatch):
    monkeypatch.setattr(meetings, "CHUNK", 17)
    labels = simulated(seed, objects=60, missing=0.25, groups=7)
    by_pair, by_reviewer = [], []
    for row in as_table(labels):
        present = np.flatnonzero(~np.isnan(row)).tolist()
        apart = {(g, h): abs(row[g] - row[h]) / 3 for g, h in combinations(present, 2)}
        pairs = {pair: x - mean(apart.values()) for pair, x in apart.items()}
        by_pair.append(pairs)
        by_reviewer.append(
            {g: mean(x for p, x in pairs.items() if g in p) for p in pairs for g in p}
        )
    found = screens(labels, family_distance("linear", 4))
    for screen, scores in zip(found, (by_pair, by_reviewer), strict=True):
        assert screen.p == approx(list(plain_p_values(scores, labels.groups)), abs=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_copies_within_a_group_are_one_piece_of_evidence(seed):
    labels = simulated(seed, missing=0.2)
    alone = screens(labels)
    for times in (1, 5):
        copies = np.arange(times).repeat(labels.n_labels)
        objects, reviewers, categories = (
            np.tile(codes, times) for codes in (labels.objects, labels.reviewers, labels.categories)
        )
        copied = code_labels(objects * times + copies, reviewers, categories, 4, groups=objects)
        for found, expected in zip(screens(copied), alone, strict=True):
            assert found.p == approx(expected.p)
            assert found.excess == approx(expected.excess)


def documents(seed, n_documents=12, weak=0.75):
    """Five reviewers, each of whom reads a document in a way of their own."""
    rng, rows = random.Random(seed), []
    for number in range(n_documents):
        truth = rng.choice("abc")
        skills = dict.fromkeys("ABCD", 0.75) | {"E": weak}
        view = {r: truth if rng.random() < skills[r] else rng.choice("abc") for r in skills}
        rows += [
            (
                f"{number}-{n}",
                f"doc{number}",
                r,
                view[r] if rng.random() < 0.85 else rng.choice("abc"),
            )
            for n in range(20)
            for r in view
        ]
    return pd.DataFrame(rows, columns=["object", "group", "reviewer", "label"])


def pairs_and_reviewers(frame):
    study = Project(frame)
    (by_pair,), (by_reviewer,) = (
        report.to_dict()["questions"]
        for report in (annolab.pairs(frame), measure_reviewers(study, "r1", DEFAULTS))
    )
    return by_pair["pairs"], by_reviewer["reviewers"]


def flagged(frame):
    return [any("outlier" in one["flags"] for one in found) for found in pairs_and_reviewers(frame)]


def test_equal_reviewers_of_documents_are_seldom_flagged():
    # At a rate of 5%, more than 5 of 40 comes about once in 70 tries.
    assert max(np.sum([flagged(documents(seed)) for seed in range(40)], axis=0)) <= 5


def test_a_reviewer_who_misreads_most_documents_is_still_found():
    _, found = pairs_and_reviewers(documents(0, 40, weak=0.1))
    assert [one["reviewer"] for one in found if "outlier" in one["flags"]] == ["E"]


@pytest.mark.parametrize("seed", range(3))
def test_one_span_a_text_is_screened_as_its_category_would_be(seed):
    frame = documents(seed, 6, weak=0.3)

    def p_values(labels):
        pairs, members = pairs_and_reviewers(labels)
        found = {tuple(one["reviewers"]): one["p_holm"] for one in pairs}
        return found | {one["reviewer"]: one["p_holm"] for one in members}

    # Spans in different places are as far apart as different categories.
    starts = frame["label"].map({"a": 0, "b": 10, "c": 20})
    spans = frame.assign(start=starts, end=starts + 5)
    assert p_values(spans) == approx(p_values(frame))
    assert p_values(spans) != approx(p_values(spans.drop(columns="group")))
