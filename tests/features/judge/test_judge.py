import json
from collections import defaultdict
from pathlib import Path
from statistics import mean

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import cohen_kappa_score

import annolab
from tests.features.judge.support import simulate, write

CASES = json.loads((Path(__file__).parents[2] / "reference" / "judge.json").read_text())["cases"]
HUMANS = {"ann": 0.8, "bo": 0.8, "cy": 0.7, "di": 0.7}


def frame(rows):
    return pd.DataFrame(rows, columns=["object", "reviewer", "label"])


def judged(rows, **options):
    return annolab.judge(frame(rows), models="bot", **options).question()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_reference_cases(case, db, run):
    run("ingest", write("humans.csv", case["humans"]), "--round", "one")
    models = ",".join(case["expected"])
    run("ingest", write("models.csv", case["models"]), "--round", "one", "--models", models)
    options = ["--score", case["score"], "--epsilon", case["epsilon"]]
    (found,) = run("judge", "one", *options, "--json").json["questions"]
    assert [model["model"] for model in found["models"]] == list(case["expected"])
    for model in found["models"]:
        expected = case["expected"][model["model"]]
        assert {key: model[key] for key in expected} == pytest.approx(expected, abs=1e-9)
    baseline = {key: found["baseline"][key] for key in case["baseline"]}
    assert baseline == pytest.approx(case["baseline"], abs=1e-9)
    screen = run("judge", *options).stdout
    assert max(map(len, screen.splitlines())) <= 80
    assert all(expected["verdict"] in screen for expected in case["expected"].values())


def by_the_definition(rows, score, epsilon):
    given = defaultdict(dict)
    for name, who, label in rows:
        given[name][who] = int(label)

    def fit(label, others):
        if score == "accuracy":
            return sum(label == other for other in others)
        return -sum((label - other) ** 2 for other in others)

    found = {}
    for human in HUMANS:
        wins = []
        for labels in given.values():
            others = [label for who, label in labels.items() if who not in (human, "bot")]
            if human in labels and others:
                own = fit(labels[human], others)
                model = fit(labels["bot"], others) if "bot" in labels else -np.inf
                wins.append((own >= model, model >= own))
        leads = [int(a) - int(b) for a, b in wins]
        p = stats.ttest_1samp(leads, epsilon, alternative="less").pvalue
        found[human] = (p, mean(int(b) for _, b in wins))
    return found


@pytest.mark.parametrize("score", ["accuracy", "rmse"])
@pytest.mark.parametrize("seed", range(4))
def test_each_human_matches_the_definition_and_scipy(seed, score):
    rows = simulate(seed, 150, HUMANS | {"bot": 0.95}, "1245", kept=0.85)
    expected = by_the_definition(rows, score, 0.2)
    (model,) = judged(rows, score=score, epsilon=0.2).models
    for test in model.tests:
        assert (test.p, test.model_wins) == pytest.approx(expected[test.reviewer])
    adjusted = stats.false_discovery_control([p for p, _ in expected.values()], method="by")
    assert [test.won for test in model.tests] == list(adjusted <= 0.05)


def test_unanswered_objects_are_losses():
    rows = simulate(0, 200, HUMANS | {"bot": 1}, "abc")
    assert judged(rows).models[0].verdict == "pass"
    (half,) = judged([row for row in rows if row[1] != "bot" or int(row[0][1:]) % 2]).models
    assert (half.verdict, half.coverage) == ("fail", 0.5)
    assert half.advantage_probability <= 0.5


@pytest.mark.parametrize(("objects", "verdict"), [(29, "too_few_objects"), (30, "pass")])
def test_a_human_needs_thirty_objects(objects, verdict):
    rows = simulate(0, objects, {"ann": 1, "bo": 1, "cy": 1, "bot": 1}, "abc")
    report = annolab.judge(frame(rows), models=["bot"])
    assert report.question().models[0].verdict == verdict
    assert ("Too few objects" in str(report)) == (objects == 29)


def test_one_human_is_too_few():
    report = annolab.judge(frame(simulate(0, 50, {"ann": 1, "bot": 1}, "ab")), models="bot")
    (model,) = report.to_dict()["questions"][0]["models"]
    assert (model["verdict"], model["winning_rate"]) == ("too_few_objects", None)
    assert "Too few objects" in str(report)


@pytest.mark.parametrize("weights", [None, "linear"])
def test_agreement_stands_beside_the_humans_own(weights):
    rows = simulate(1, 80, HUMANS | {"bot": 0.6}, "2345", kept=0.9)
    rows = [(o, who, "1" if who == "bot" and o.endswith("7") else x) for o, who, x in rows]
    found, table = judged(rows, weights=weights), frame(rows)
    humans = table[table.reviewer != "bot"]
    assert found.human_kappa == annolab.agreement(humans, weights=weights).kappa
    shared = humans[humans.duplicated("object", keep=False)]
    pairs = shared.merge(table[table.reviewer == "bot"], on="object")
    expected = cohen_kappa_score(pairs.label_x, pairs.label_y, weights=weights)
    kappa = found.models[0].kappa
    assert kappa.value == pytest.approx(expected)
    assert kappa.ci[0] < expected < kappa.ci[1]


def test_departures_are_from_unanimous_panels_only():
    given = {"big": "aaab", "pair": "aa b", "split": "abac", "same": "aaaa", "lone": "a  b"}
    people = ["ann", "bo", "cy", "bot"]
    rows = [
        (o, w, x) for o, xs in given.items() for w, x in zip(people, xs, strict=True) if x > " "
    ]
    found = judged(rows)
    listed = [(d.name, d.panel, d.humans, d.label) for d in found.models[0].departures]
    assert (listed, found.unanimous) == ([("big", "a", 3, "b"), ("pair", "a", 2, "b")], 3)
    (cut,) = judged(rows, top=1).models
    assert (len(cut.departures), cut.departed) == (1, 2)


def test_an_answer_off_the_scale_loses_and_leaves_the_scale_alone():
    rows = simulate(2, 60, {"ann": 1, "bo": 1, "cy": 1, "bot": 1}, "123")
    rows = [(o, w, "I cannot say" if w == "bot" and int(o[1:]) < 15 else x) for o, w, x in rows]
    for options in ({}, {"score": "rmse", "weights": "linear"}):
        assert judged(rows, **options).models[0].advantage_probability == 0.75


def test_each_kind_of_question_is_answered_or_explained(run):
    rows = simulate(3, 40, {"ann": 1, "bo": 1, "bot": 1}, ["x", "x;y", "y;z"])
    header = ("object", "reviewer", "label", "question")
    ticks = write("ticks.csv", [(*row, "topics") for row in rows], header)
    run("ingest", ticks, "--round", "one", "--multi", ";", "--models", "bot")
    marks = [("o1", who, "name", "marks", 0, 3) for who in ("ann", "bo", "bot")]
    run("ingest", write("marks.csv", marks, (*header, "start", "end")), "--round", "one")
    tones = [("o1", who, "glad", "tone") for who in ("ann", "bo")]
    run("ingest", write("tones.csv", tones, header), "--round", "one")
    found = {one["question"]: one for one in run("judge", "--json").json["questions"]}
    (model,) = found["topics"]["models"]
    assert (model["verdict"], model["kappa"]["value"]) == ("pass", 1)
    assert "spans" in found["marks"]["skipped"]
    assert "no model" in found["tone"]["skipped"]
    assert "multi-label alpha" in run("judge").stdout


def test_a_model_tried_after_the_discussion_counts(run):
    rows = simulate(4, 40, {"ann": 1, "bo": 1, "bot": 1}, "ab")
    run("ingest", write("humans.csv", [row for row in rows if row[1] != "bot"]), "--round", "one")
    run("decide", "one", "o1", "--category", "a")
    run("round", "close", "one")
    bot = write("bot.csv", [row for row in rows if row[1] == "bot"])
    run("ingest", bot, "--round", "one", "--models", "bot")
    with annolab.open() as project:
        assert project.judge().question().models[0].coverage == 1


def test_refusals_say_what_to_do(run):
    rows = simulate(0, 40, HUMANS | {"bot": 1}, ["cat", "dog", "eel"])
    run("ingest", write("humans.csv", [row for row in rows if row[1] != "bot"]), "--round", "one")
    assert "--models" in run("judge", code=1).stderr
    run("ingest", write("all.csv", rows), "--round", "one", "--models", "bot")
    assert "--categories" in run("judge", "--score", "rmse", code=2).stderr
    assert "bot" in run("judge", "--score", "rmse", "--categories", "cat,dog,eel", "--csv").stdout
    for epsilon in ("-0.1", "1.5", "nan"):
        assert "from 0 to 1" in run("judge", "--epsilon", epsilon, code=2).stderr
    with pytest.raises(annolab.UsageError, match="models="):
        annolab.judge(frame(rows))
