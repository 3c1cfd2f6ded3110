"""Objects with one label say nothing about agreement. All labels are simulated."""

import random
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import cohen_kappa_score

import annolab
from tests.features.analyses.support import simulated, table
from tests.screens import flat

CASES = Path(__file__).parents[2] / "cases" / "figures"
MAY_DIFFER = {"objects", "labels", "reviewers", "notes", "other_reviewers", "left_out"}


def test_two_reviewers_who_overlap_in_part_get_cohens_kappa():
    files = [CASES / "partial-overlap" / name for name in ("ana.csv", "ben.csv")]
    ana, ben = (pd.read_csv(file).set_index("record_id")["included"].dropna() for file in files)
    both = ana.index.intersection(ben.index)
    result = annolab.check(*files, name_pattern="{reviewer}")
    found = result.question()
    assert found.kappa.value == approx(cohen_kappa_score(ana[both], ben[both]))
    assert (round(found.kappa.value, 2), found.counted.objects, found.objects) == (0.43, 60, 192)
    assert [round(share, 2) for share in found.shares.values()] == [0.49, 0.51]
    assert "60 of 192 objects" in flat(result)
    assert "Cohen's kappa is 0.43" in flat(result)
    assert "paradox" not in flat(result)


@pytest.mark.parametrize(
    ("case", "kappa", "counted", "irrcac"),
    [("subset-headline", 0.0, 20, 0.84), ("sorted-overlap", 0.56, 135, 0.70)],
)
def test_the_headline_rests_on_the_shared_objects(run, case, kappa, counted, irrcac):
    (found,) = run("check", CASES / case / "labels.csv", "--json").json["questions"]
    assert found["coefficients"]["conger"]["value"] == approx(kappa, abs=0.005)
    assert (found["headline"], found["counted"]["objects"]) == ("conger", counted)
    (kept,) = run("check", CASES / case / "labels.csv", "--json", "--keep-singles").json[
        "questions"
    ]
    assert kept["coefficients"]["conger"]["value"] == approx(irrcac, abs=0.005)


def test_production_work_leads_with_its_overlap_and_nobody_owes_labels(db, run):
    run("ingest", CASES / "production" / "labels.csv", "--round", "p")
    gate = run("gate", "--min", 0.6, "--question", "topic", code=4)
    assert "40 of 400 fresh objects" in flat(gate)
    status = run("round", "status", "--json").json
    assert {(one["missing"], len(one["owed"])) for one in status["reviewers"]} == {(0, 0)}
    assert "owe" not in run("round", "status").stdout
    people = run("reviewers", "--question", "topic", "--json").json["questions"][0]["reviewers"]
    assert sum(one["labels"] for one in people) == 440
    assert sum(one["counted"] for one in people) == 80


def test_two_who_share_out_the_work_owe_nothing(run):
    files = [CASES / "partial-overlap" / name for name in ("ana.csv", "ben.csv")]
    run("ingest", *files, "--name-pattern", "{reviewer}", "--round", "r")
    assert "shared out" in run("round", "status").stdout


def test_the_workbook_leaves_lone_labels_out(run):
    run("ingest", CASES / "subset-headline" / "labels.csv", "--round", "r")
    run("export", "workbook", "-o", "w.xlsx")
    rows = openpyxl.load_workbook("w.xlsx", data_only=True)["Kappa"].iter_rows(values_only=True)
    assert [row[1] for row in rows if row[0] == "Conger's kappa"] == approx([0, 0])


def figures(found):
    """Keep all that a result says of a question, but for its counts of all labels."""
    (question,) = found.to_dict()["questions"]
    return {key: value for key, value in question.items() if key not in MAY_DIFFER}


@pytest.mark.parametrize("seed", range(12))
def test_adding_objects_with_one_label_changes_no_coefficient_flag_or_verdict(seed, tmp_path):
    rng = random.Random(seed)
    categories = rng.choice(["ab", "abcd", "1245"])
    panels = rng.choice([("ann bo", "ann bo"), ("ann bo cy di", "ann bo cy")])
    kind = rng.choice([{}, {"type": "ordinal"}]) if categories == "1245" else {}
    seen = []
    for lone in (0, 150):
        with annolab.open(tmp_path / f"{lone}.db") as project:
            for number, panel in enumerate(panels):
                objects = range(30 * number, 30 * number + 50)
                frame = simulated(objects, 0.5 + 0.3 * number, seed, panel, categories)
                extra = [
                    (f"x{number}-{n}", rng.choice(["ann", "ann", "di", "ed"]), rng.choice("1a3z"))
                    for n in range(lone)
                ]
                frame = pd.concat([frame, pd.DataFrame(extra, columns=frame.columns)])
                project.ingest(frame, round=f"r{number}", keep=list("1a3z"), **kind)
            people = project.reviewers().question().members
            (row,) = project.rounds().rounds[-1].questions
            seen.append(
                [
                    *map(figures, (project.agreement(), project.agreement(complete_only=True))),
                    *map(figures, (project.pairs(), project.categories(), project.queue())),
                    *map(figures, (project.compare(), project.gate(min=0.5))),
                    figures(project.agreement("r0", "r1")),
                    figures(project.pair(None, "ann", "bo")),
                    project.plan().to_dict(),
                    [(m.reviewer, m.kappa_without, m.flags, m.excess) for m in people if m.counted],
                    (row.kappa, row.fresh_kappa, row.headline),
                ]
            )
    assert seen[0] == seen[1]


def test_one_reviewer_is_measured_against_their_own_earlier_pass(db, run):
    file = CASES / "intra-coder" / "a.csv"
    passes = pd.read_csv(file).pivot(index="item", columns="round", values="label")
    run("ingest", file)
    for command in (["check", file], ["agreement"], ["compare"]):
        (own,) = run(*command, "--json").json["questions"][0]["own_passes"]
        assert own["kappa"]["value"] == approx(cohen_kappa_score(passes["march"], passes["april"]))
        said = flat(run(*command))
        assert "ana in march and again in april, on 20 objects" in said
        assert "is 0.46" in said
        assert "undefined" not in said


def test_pairs_with_batches_of_their_own_get_no_credit_for_the_batches(run):
    rng = random.Random(0)
    rows = [
        (f"{pair}{n}", who, "yes" if rng.random() < share else "no")
        for pair, share in (("ab", 0.92), ("cd", 0.08))
        for n in range(500)
        for who in pair
    ]
    pd.DataFrame(rows, columns=["object", "reviewer", "label"]).to_csv("x.csv", index=False)
    run("ingest", "x.csv", "--round", "r")
    (found,) = run("gate", "--min", 0.6, "--json", code=4).json["questions"]
    assert found["kappa"]["ci"][0] > 0.6
    assert found["standing"]["within_pairs"] == approx(0, abs=0.1)
    assert "No verdict" in run("agreement").stdout


@pytest.mark.parametrize("seed", range(8))
def test_objects_shared_out_at_random_keep_their_verdict(seed):
    frame = simulated(range(300), 0.9, seed, " ".join(f"w{n}" for n in range(4 + 3 * seed)))
    frame = frame.groupby("object").sample(2, random_state=seed)
    assert annolab.agreement(frame).question().standing.side == "above"  # the truth is 0.81


def test_complete_only_counts_every_object_that_it_leaves_out():
    result = annolab.agreement(table("aaa", "bbb", "ab.", "a..", ".b."), complete_only=True)
    assert "someone skipped them: 3" in flat(result)
