"""What is done a piece at a time for millions of labels, here with pieces of a few."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

import annolab
from annolab.core.joins import combine
from annolab.stats.coefficients import Panel
from annolab.stats.labels import code_labels
from annolab.stats.pairs import measure_pairs
from benchmarks.workloads import labels


@pytest.fixture
def small_pieces(monkeypatch):
    for name, size in {
        "stats.arrays.CHUNK": 7,
        "stats.meetings.CHUNK": 7,
        "stats.meetings._LARGE": 28,
        "store.labels._LABELS_A_PIECE": 30,
        "ingest.files.records._CHUNK": 5,
    }.items():
        monkeypatch.setattr(f"annolab.{name}", size)


def test_a_store_read_in_pieces_gives_each_pair_its_kappa(db, run, small_pieces):
    frame = labels(80, 4, 6).astype(str).sample(frac=1, random_state=0)
    frame.to_json("a.jsonl", orient="records", lines=True)
    run("ingest", "a.jsonl", "--round", "main")
    wide = frame.pivot(index="object", columns="reviewer", values="label")
    (found,) = run("pairs", "--json").json["questions"]
    assert sum(pair["objects"] for pair in found["pairs"]) == 80 * 6
    for pair in found["pairs"]:
        both = wide[pair["reviewers"]].dropna()
        assert pair["kappa"]["value"] == pytest.approx(cohen_kappa_score(*both.to_numpy().T))
    (found,) = run("categories", "--json").json["questions"]
    for one in found["boundaries"]:
        given = [(wide == name).any(axis=1) for name in one["categories"]]
        assert one["objects"] == (given[0] & given[1]).sum()
    assert sum(one["share"] for one in found["boundaries"]) == pytest.approx(1)


def test_json_may_be_cut_beside_any_quotation_mark(small_pieces):
    said = ['a "b" \\', "12345678901234567890", 'é""']
    rows = [{"object": n, "reviewer": r, "label": x} for n, x in enumerate(said) for r in "pq"]
    Path("a.json").write_text(json.dumps(rows, indent=9))
    assert pd.unique(annolab.read("a.json")["label"]).tolist() == said


def test_objects_times_reviewers_may_pass_32_bits():
    """Each of 5,000 couples has 50 objects to itself, and differs on every tenth."""
    objects, couples = np.arange(250_000), np.arange(250_000) // 50
    first, second = objects % 2, (objects % 2) ^ (objects % 10 == 0)
    coded = code_labels(
        np.tile(objects, 2), np.append(2 * couples, 2 * couples + 1), np.append(first, second), 2
    )
    pairs = measure_pairs(Panel(coded))
    assert len(pairs) == 5_000
    assert (pairs.second == pairs.first + 1).all()
    assert pairs.agreement == pytest.approx(0.9)


@pytest.mark.parametrize("high", [3, 2**15, 2**16, 2**31 - 1, 2**40])
def test_keys_keep_the_order_of_rows_at_any_width(high):
    rows = np.random.default_rng(0).choice([-1, 0, 1, high], (4, 300))
    expected = np.unique(rows, axis=1, return_inverse=True)[1].ravel()
    assert (np.unique(combine(rows), return_inverse=True)[1] == expected).all()
