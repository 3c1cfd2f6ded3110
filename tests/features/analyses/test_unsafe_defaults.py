"""Designs on which a plain figure would give a wrong verdict or name. The labels are simulated."""

import numpy as np
import pandas as pd
import pytest

import annolab
from annolab.study.estimates import UNLIKE_OVERLAP
from annolab.study.target import REMEMBERED
from tests.labels import write

TEAM = ["ana", "ben", "cy", "di"]


def documents(misread, *, slips=(), shuffled=False, scores=False):
    """Ten documents of 20 sentences. Reviewers misread whole ones, or every third sentence."""
    rows = [
        (f"s{n}", who, (n + (n // 20 in misread.get(who, ()) or (who in slips and n % 3 == 0))) % 2)
        for n in (np.random.default_rng(0).permutation(200) if shuffled else range(200))
        for who in TEAM
    ]
    frame = pd.DataFrame(rows, columns=["object", "reviewer", "label"])
    frame["label"] = frame["label"] * 2.5 if scores else frame["label"].map({0: "no", 1: "yes"})
    if shuffled:
        frame["source"] = [f"doc {int(name[1:]) // 20}" for name in frame["object"]]
    return frame


def flags(frame, **options):
    with annolab.open("flags.db") as project:
        project.ingest(frame, round="one", **options)
        return project.reviewers().question(), project.pairs().question()


@pytest.mark.parametrize(
    ("shuffled", "scores"), [(False, False), (True, False), (False, True)], ids=str
)
def test_one_more_misread_document_flags_nobody(shuffled, scores):
    # Of three documents that one of four reviewers misreads, somebody has two 5 times in 8.
    frame = documents({"ana": (2, 7), "ben": (4,)}, shuffled=shuffled, scores=scores)
    reviewers, pairs = flags(frame, type="numeric" if scores else "nominal")
    assert (reviewers.outliers, pairs.flag_counts["outlier"]) == (0, 0)
    assert ('each "source"' if shuffled else "in runs") in " ".join(reviewers.notes)


@pytest.mark.parametrize("misread", [{}, {"ben": (4,)}])
def test_somebody_who_is_off_in_every_document_is_still_flagged(misread):
    reviewers, _ = flags(documents(misread, slips=["ana"]))
    assert [one.reviewer for one in reviewers.members if one.flags] == ["ana"]


@pytest.mark.parametrize("key", ["ana", "ben", "split"])
def test_sorting_a_sheet_by_its_labels_takes_no_flag_away(key):
    sheet = documents({}, slips=["ana"]).pivot(index="object", columns="reviewer", values="label")
    sheet = sheet.assign(split=sheet["ana"] != sheet["ben"]).sort_values([key, "split"])
    reviewers, pairs = flags(sheet[TEAM].reset_index(), wide=TEAM)
    assert (reviewers.outliers, pairs.flag_counts["outlier"]) == (1, 3)


def test_a_worker_with_one_batch_is_flagged_though_others_misread_documents():
    frame = documents({"ana": (2,), "ben": (4,), "cy": (6,), "di": (8,)})
    batch = frame[frame["reviewer"] == "ana"].head(4).assign(reviewer="ed")
    batch["label"] = batch["label"].map({"no": "yes", "yes": "no"})
    reviewers, _ = flags(pd.concat([frame, batch]))
    assert [one.reviewer for one in reviewers.members if one.flags] == ["ed"]


@pytest.mark.parametrize("at_random", [True, False])
def test_a_paper_is_told_if_only_the_positives_got_a_second_label(run, at_random):
    table = [("yes", "yes")] * 27 + [("yes", "no"), ("no", "yes")] * 3 + [("no", "no")] * 67
    rows = []
    for n, (first, second) in enumerate(table * 10):
        rows.append((f"o{n}", "ana", first))
        if n < 300 if at_random else first == "yes":
            rows.append((f"o{n}", "ben", second))
    run("ingest", write("labels.csv", rows), "--round", "one")
    said = " ".join(run("agreement", "--methods").stdout.split())
    assert (UNLIKE_OVERLAP in said) != at_random


@pytest.mark.parametrize("learnt", [True, False])
def test_remembered_objects_do_not_lift_a_round_above_the_target(run, learnt):
    def labelled(numbers, *, agreeing):
        return [
            (f"o{n}", who, "ab"[(n if agreeing or who == "ana" else n // 2) % 2])
            for n in numbers
            for who in ("ana", "ben")
        ]

    run("ingest", write("1.csv", labelled(range(160), agreeing=False)), "--round", "one")
    later = labelled(range(160), agreeing=True) + labelled(range(160, 200), agreeing=learnt)
    run("ingest", write("2.csv", later), "--round", "two", "--repeat")
    # Without learning, kappa is 1 on the 160 repeats and 0 on the 40 others: 0.8 in all.
    (one,) = run("agreement", "--json").json["questions"]
    expected = ("above", None) if learnt else (None, REMEMBERED)
    assert (one["standing"]["side"], one["standing"]["withheld"]) == expected
    assert f"On the fresh ones it is {learnt:.2f}" in " ".join(run("agreement").stdout.split())
    run("gate", "--min", "0.6", code=0 if learnt else 3)
    run("gate", "--min", "0.6", "--all-objects")


def test_a_long_rubric_names_nobody_by_chance(run):
    def named(weak):
        rng = np.random.default_rng(1)
        rows = []
        for question in range(40):
            truths = rng.integers(3, size=60)
            for who in TEAM:
                right = rng.random(60) < (0.45 if who == weak else 0.8)
                given = np.where(right, truths, rng.integers(3, size=60))
                rows += [(f"o{n}", who, "xyz"[k], f"q{question}") for n, k in enumerate(given)]
        with annolab.open(f"{weak}.db") as project:
            project.ingest(write("rubric.csv", rows, "question"), round="one")
            report = project.reviewers()
        assert any(one.outliers for one in report.answered())
        return [one.reviewer for one in report.overall if one.outlier_on]

    assert named(None) == []
    assert "No pair stands apart" in " ".join(run("check", "rubric.csv").stdout.split())
    assert named("cy") == ["cy"]
