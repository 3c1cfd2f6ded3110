"""A model's marks depend on nothing but its own answers and the humans'. Labels are simulated."""

import random
from pathlib import Path

import pandas as pd
from pytest import approx

import annolab
from tests.features.judge.support import simulate, write

PRELABELLED = Path(__file__).parents[2] / "cases" / "figures" / "prelabelled" / "tasks.json"
HUMANS = dict.fromkeys(("ana", "ben", "cy"), 0.9)


def test_another_models_wild_rating_moves_nothing(run):
    rows = simulate(0, 200, HUMANS | {"a": 0.9}, list("12345"))
    rows = [(o, who, "sorry" if who == "a" and o.endswith("00") else x) for o, who, x in rows]
    run("ingest", write("a.csv", rows), "--round", "r", "--models", "a", "--type", "ordinal")

    def kappa():
        return run("judge", "--json").json["questions"][0]["models"][0]["kappa"]["value"]

    alone = kappa()
    run(
        "ingest",
        write("b.csv", [("o1", "b", "45"), ("o2", "b", "3")]),
        "--round",
        "r",
        "--models",
        "b",
    )
    assert kappa() == approx(alone)


def test_a_perfect_model_does_not_fail_for_agreeing_with_the_better_of_two_humans(run):
    rows = simulate(1, 400, {"expert": 0.99, "junior": 0.6, "m": 1}, ["good", "bad"])
    run("ingest", write("a.csv", rows), "--round", "r", "--models", "m")
    said = run("gate", "--model", "m", "--min-recall", "bad=0.95", code=4).stdout
    assert "may be the one who is right" in " ".join(said.split())


def test_gold_objects_that_no_human_labelled_count_in_accuracy_and_recall(run):
    rng = random.Random(2)
    rows = [(*row, "") for row in simulate(2, 100, dict.fromkeys([*HUMANS, "m"], 1), ["ok", "bad"])]
    gold = [(f"g{n}", "m", "ok", rng.choice(["ok", "bad"])) for n in range(100)]
    file = write("a.csv", rows + gold, ("object", "reviewer", "label", "gold"))
    run("ingest", file, "--round", "r", "--models", "m", "--gold-column", "gold")
    (model,) = run("judge", "--json").json["questions"][0]["models"]
    assert (model["marked"], model["correct"]) == (200, 100 + sum(row[3] == "ok" for row in gold))
    run("gate", "--model", "m", "--min-recall", "bad=0.9", code=3)


def test_a_methods_paragraph_says_that_labels_were_pre_filled(run):
    run("ingest", PRELABELLED, "--round", "r")
    assert "180 of the labels began from" in run("agreement", "--methods", "--json").json["methods"]


def test_a_frame_keeps_which_labels_were_pre_filled():
    humans = annolab.read(PRELABELLED)
    answers = humans.drop_duplicates("object")[["object", "question", "label"]].assign(
        reviewer="llm-weak"
    )
    frame = pd.concat([answers, humans])
    (model,) = annolab.judge(frame, models=["llm-weak"]).question().models
    assert (model.prefilled, model.verdict) == (180, "too_few_objects")
