"""A model's figures in `judge`, `gate`, `pair` and the report. All labels are simulated."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import cohen_kappa_score, confusion_matrix, precision_recall_fscore_support
from sklearn.preprocessing import MultiLabelBinarizer

import annolab
from annolab.stats.means import mean_difference, shares_by
from tests.features.judge.support import simulate, write
from tests.screens import flat

FIGURES = Path(__file__).parents[2] / "cases" / "figures"


def frame(rows):
    return pd.DataFrame(rows, columns=["object", "reviewer", "label"])


def wide(rows):
    return frame(rows).pivot(index="object", columns="reviewer", values="label")


def wilson(hits, size):
    return tuple(stats.binomtest(hits, size).proportion_ci(method="wilson"))


def stretched(ci, move):
    return pytest.approx((max(ci[0] + min(move, 0), 0), min(ci[1] + max(move, 0), 1)))


def said(result):
    return flat(result.stdout)


@pytest.fixture
def lenient(run):
    run("ingest", FIGURES / "lenient-judge" / "labels.csv", "--round", "r", "--models", "judge")


def test_one_human_gives_kappa_accuracy_and_a_matrix(db, run):
    path = FIGURES / "one-human-judge" / "one-human.csv"
    run("ingest", path, "--wide", "human,judge", "--models", "judge", "--round", "r")
    (model,) = run("judge", "--json").json["questions"][0]["models"]
    table = pd.read_csv(path, dtype=str)
    assert model["verdict"] == "too_few_objects"
    assert model["kappa"]["value"] == pytest.approx(0.77, abs=0.005)
    assert model["accuracy"]["value"] == pytest.approx((table.human == table.judge).mean())
    counts = [list(row.values()) for row in model["confusion"].values()]
    assert counts == confusion_matrix(table.human, table.judge).tolist()
    assert all(words in said(run("judge")) for words in ("0.77", "accuracy", "model →"))
    paired = run("pair", "human", "judge", "--json").json["questions"][0]
    assert paired["confusion"] == counts
    assert paired["kappa"]["ci"] == pytest.approx(model["kappa"]["ci"])
    run("gate", "--model", "judge", "--min", 0.4)


@pytest.mark.parametrize("seed", range(3))
def test_classes_match_scikit_learn_against_the_majority(seed):
    rows = simulate(seed, 150, {"ann": 0.7, "bo": 0.7, "cy": 0.7, "bot": 0.6}, "abc", kept=0.7)
    table = wide(rows).dropna(subset="bot")
    modes = table.drop(columns="bot").mode(axis=1)
    settled = modes.count(axis=1) == 1
    truth, given = modes[0][settled], table.bot[settled]
    (model,) = annolab.judge(frame(rows), models="bot").question().models
    expected = zip(*precision_recall_fscore_support(truth, given), strict=True)
    drawn = modes.stack().dropna().droplevel(1)
    by_lot, weights = (drawn, table.bot[drawn.index]), 1 / modes.count(axis=1)[drawn.index]
    lots = zip(*precision_recall_fscore_support(*by_lot, sample_weight=weights), strict=True)
    for found, (precision, recall, _, support), (lot_precision, lot_recall, *_) in zip(
        model.classes, expected, lots, strict=True
    ):
        assert (found.precision.value, found.recall.value) == pytest.approx((precision, recall))
        assert found.support == support
        plain = wilson(round(recall * support), int(support))
        assert found.recall.ci == stretched(plain, lot_recall - recall)
        plain = wilson(round(recall * support), found.given)
        assert found.precision.ci == stretched(plain, lot_precision - precision)
    move = np.average(by_lot[0] == by_lot[1], weights=weights) - (truth == given).mean()
    assert model.accuracy.ci == stretched(wilson(int((truth == given).sum()), len(truth)), move)


def test_two_humans_ties_cannot_carry_a_model_through_the_gate(run):
    # It is right on the 200 easy objects, and never gives b on the 60 hard ones.
    rows = [(n, who, "ab"[n % 2]) for n in range(200) for who in ("ann", "bo", "bot")]
    rows += [(n, ("ann", "bo")[(n + k) % 2], "ab"[k]) for n in range(200, 260) for k in (0, 1)]
    rows += [(n, "bot", "a") for n in range(200, 260)]
    run("ingest", write("all.csv", rows), "--round", "r", "--models", "bot")
    gate = "gate", "--model", "bot", "--min-recall", "b=0.9"
    assert "60 objects on which the humans tie" in said(run(*gate, code=4))
    (bar,) = run(*gate, "--json", code=4).json["questions"][0]["bars"]
    assert bar["found"]["ci"] == stretched(wilson(100, 100), 100 / 130 - 1)


def test_a_model_may_end_a_boolean_with_a_full_stop_and_other_answers_are_quoted():
    rows = [(n, who, n % 2 == 0) for n in range(40) for who in ("ann", "bo")]
    rows += [(n, "bot", f"{n % 2 == 0}." if n > 2 else "4/5") for n in range(40)]
    report = annolab.judge(frame(rows), models="bot")
    (model,) = report.question().models
    assert (model.correct, model.refusals, model.refused_with) == (37, 3, ("4/5",))
    assert "“4/5”" in str(report)


def test_each_tick_is_a_class():
    rows = simulate(0, 120, {"ann": 0.7, "bo": 0.7, "cy": 0.7, "bot": 0.6}, ["x", "x;y", "y;z"])
    ticks = {
        who: MultiLabelBinarizer(classes=list("xyz")).fit_transform(answers.str.split(";"))
        for who, answers in wide(rows).items()
    }
    truth = ticks["ann"] + ticks["bo"] + ticks["cy"] >= 2
    precision, recall, *_ = precision_recall_fscore_support(truth, ticks["bot"])
    (model,) = annolab.judge(frame(rows), models="bot", multi=";").question().models
    assert [one.precision.value for one in model.classes] == pytest.approx(precision)
    assert [one.recall.value for one in model.classes] == pytest.approx(recall)
    assert model.correct == (truth == ticks["bot"]).all(axis=1).sum()


def test_a_ruling_outranks_the_majority_and_settles_a_tie(run):
    given = {"overruled": "aab", "tied": "abb", "open": "abb", "plain": "bbb"}
    rows = [(o, *x) for o, xs in given.items() for x in zip(["ann", "bo", "bot"], xs, strict=True)]
    run("ingest", write("all.csv", rows), "--round", "r", "--models", "bot")
    for name in ("overruled", "tied"):
        run("decide", "r", name, "--category", "b")
    (model,) = run("judge", "--json").json["questions"][0]["models"]
    assert model["confusion"] == {"b": {"b": 3}}


def test_leniency_on_a_scale_is_in_points_of_the_scale():
    rows = simulate(0, 100, {"ann": 0.8, "bo": 0.8, "bot": 0.8}, "1234")
    rows = [(o, who, str(min(int(x) + 1, 4)) if who == "bot" else x) for o, who, x in rows]
    table = wide(rows).astype(int)
    lead = table.bot - (table.ann + table.bo) / 2
    report = annolab.judge(frame(rows), models="bot")
    found = report.question().models[0].leniency
    assert (found.category, found.value) == (None, pytest.approx(lead.mean()))
    assert found.ci == pytest.approx(stats.ttest_1samp(lead, 0).confidence_interval(), abs=0.005)
    assert "rates higher" in " ".join(str(report).split())


def test_two_prompts_are_compared_on_the_same_objects():
    # The new one fixes o0 to o19, breaks o20 to o23, and leaves o24 unanswered.
    rows = [(f"o{n}", "ann", "ab"[n % 2]) for n in range(100)]
    rows += [(f"o{n}", "old", "ab"[(n + (n < 20)) % 2]) for n in range(100)]
    rows += [(f"o{n}", "new", "ab"[(n + (20 <= n < 24)) % 2]) for n in range(100) if n != 24]
    report = annolab.judge(frame(rows), models="old,new")
    (found,) = report.question().comparisons
    assert (found.model, found.against, found.fixed, found.broken) == ("new", "old", 20, 5)
    half = 1.96 * np.sqrt(25 - 15**2 / 100) / 100  # Wald's, for paired proportions
    assert found.gain.ci == pytest.approx((0.15 - half, 0.15 + half), abs=0.01)
    assert "new is better than old" in str(report)
    (back,) = annolab.judge(frame(rows), models="old,new", against="NEW").question().comparisons
    assert (back.model, back.fixed, back.broken) == ("old", 5, 20)
    with pytest.raises(annolab.InputError, match='no model "ann"'):
        annolab.judge(frame(rows), models="old,new", against="ann")


@pytest.mark.parametrize("size", [1, 10])
def test_intervals_cover_the_truth_with_and_without_groups(size):
    rng, groups = np.random.default_rng(0), np.arange(200) // size
    covered = []
    for _ in range(400):
        hits = rng.random(200) < rng.beta(4, 1, 200)[groups]
        changes = hits * 1 - (rng.random(200) < 0.8)
        share = shares_by(np.zeros(200, int), hits, groups, 1, 0.95)[0].ci
        gain = mean_difference(changes, groups, 0.95).ci
        covered.append([share[0] <= 0.8 <= share[1], gain[0] <= 0 <= gain[1]])
    assert (np.mean(covered, axis=0) > 0.92).all()


@pytest.mark.parametrize(
    ("bars", "code"),
    [
        # Its kappa is 0.47, from 0.31 to 0.61, where the humans' is 0.79. It finds 16 of 37.
        ("--min 0.25", 0),
        ("--min 0.5", 4),
        ("--min 0.65", 3),
        ("--min-recall fail=0.25", 0),
        ("--min-recall fail=0.4", 4),
        ("--min 0.25 --min-recall pass=0.9 --min-recall FAIL=0.8", 3),
    ],
)
def test_the_gate_goes_by_a_models_intervals(run, lenient, bars, code):
    words = ["gate", "--model", "judge", *bars.split()]
    lead = {0: "Passed", 3: "Failed", 4: "Undecided"}[code]
    assert run(*words, code=code).stdout.split("\n\n")[1].startswith(lead)
    assert len(run(*words, "--csv", code=code).stdout.splitlines()) == 1 + bars.count("--min")


def test_in_python_a_gate_is_true_only_when_it_passes(lenient):
    with annolab.open() as project:
        assert [bool(project.gate(min=bar)) for bar in (0.6, 0.8, 0.95)] == [True, False, False]
        assert not project.gate(model="judge", min_recall={"fail": 0.8})
        (bar,) = project.gate(model="judge", min_recall={"fail": 0.2}).question().bars
        assert bar.found.ci == pytest.approx(wilson(16, 37))


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        ("", 2, "needs a bar"),
        ("--model judge", 2, "needs a bar"),
        ("--min 0.5 --min-recall fail=0.5", 2, "--model"),
        ("--model judge --min-recall fail", 2, "fail=0.8"),
        ("--model judge --min-recall fail=80", 2, "from 0 to 1"),
        ("--model judge --min-recall fial=0.8", 1, 'Did you mean "fail"'),
        ("--model a --min 0.5", 1, 'no model "a"'),
    ],
)
def test_a_mistaken_gate_says_why(run, lenient, words, code, message):
    assert message in run("gate", *words.split(), code=code).stderr


def test_a_model_cannot_clear_the_gate_by_answering_only_the_easy_objects(run):
    rows = simulate(0, 300, {"ann": 1, "bot": 1}, "ab")
    rows = [row for row in rows if row[1] == "ann" or int(row[0][1:]) % 2]
    run("ingest", write("all.csv", rows), "--round", "r", "--models", "bot")
    for bar in ("--min=0.8", "--min-recall=a=0.8"):
        assert "unanswered object is a miss" in said(run("gate", "--model", "bot", bar, code=4))


def test_an_undeclared_scale_does_not_decide_a_gate(run):
    rows = [(n, "ann", n % 5 + 1) for n in range(300)]
    rows += [(n, who, min(n % 5 + 1 + n % 2, 5)) for n in range(300) for who in ("bo", "bot")]
    run("ingest", write("all.csv", rows), "--round", "r", "--models", "bot")
    for who in ([], ["--model", "bot", "--without", "bo"]):  # 0.50 unweighted, 0.75 linear
        assert "--type ordinal" in said(run("gate", "--min", 0.62, *who, code=4))
        run("gate", "--min", 0.62, "--type", "ordinal", *who)
        run("gate", "--min", 0.62, "--type", "nominal", *who, code=3)


@pytest.mark.parametrize("pair", [("ann", "bot"), ("bot", "ann"), ("bot", "two")])
def test_pair_takes_models(db, run, pair):
    rows = simulate(0, 90, {"ann": 0.9, "bo": 0.9, "bot": 0.7, "two": 0.7}, "abc", kept=0.7)
    rows = [(o, w, "no idea" if w == "bot" and o.endswith("7") else x) for o, w, x in rows]
    run("ingest", write("all.csv", rows), "--round", "r", "--models", "bot,two")
    found = run("pair", *pair, "--json", "--report", "p.html", "--anonymise").json["questions"][0]
    either = wide(rows)[list(pair)].dropna(how="all")
    first, second = (answers for _, answers in either.dropna().items())
    assert found["kappa"]["value"] == pytest.approx(cohen_kappa_score(first, second))
    assert found["confusion"] == confusion_matrix(first, second).tolist()
    assert found["left_out"] == len(either) - len(first)
    assert "Next: annolab judge" in run("pair", *pair).stdout


def test_two_runs_of_a_model_are_paired_without_any_human(run):
    rows = simulate(0, 60, {"one": 0.8, "two": 0.8}, "123")
    run("ingest", write("all.csv", rows), "--round", "r", "--models", "one,two")
    found = run("pair", "one", "two", "--weights", "linear", "--json").json["questions"][0]
    expected = cohen_kappa_score(wide(rows).one, wide(rows).two, weights="linear")
    assert found["kappa"]["value"] == pytest.approx(expected)
    assert "no human's label" in said(run("judge"))


def test_the_report_has_the_models(run, lenient):
    run("report", "-o", "r.html")
    page = Path("r.html").read_text(encoding="utf-8")
    assert "Models as judges" in page
    assert "not shown to be as good as a human" in page
    run("report", "-o", "r.html", "--without", "judge")
    assert "Models as judges" not in Path("r.html").read_text(encoding="utf-8")


def test_an_answer_outside_the_codebook_is_a_miss(db, run):
    case = FIGURES / "model-refusal"
    run("codebook", "add", case / "codebook.yaml")
    run("ingest", case / "humans.csv", "--round", "r")
    run("ingest", case / "llm.csv", "--round", "r", "--models", "llm")
    (found,) = run("judge", "--json").json["questions"]
    (model,) = found["models"]
    assert (model["refusals"], model["answered"], model["accuracy"]["value"]) == (1, 2, 0.5)
    assert found["scale"]["categories"] == ["bug", "feature"]
    assert "on 1 of 2 objects; each is a miss" in said(run("judge"))


def test_boxes_beside_a_perfect_question_are_gated_too(run):
    run("ingest", FIGURES / "boxes-unmeasured" / "export.json", "--round", "r")
    found = run("gate", "--min", 0.6, "--json").json
    assert ({one["question"] for one in found["questions"]}, found["unmeasured"]) == (
        {"box", "quality"},
        [],
    )


def test_unmeasured_points_leave_the_gate_undecided_and_show_in_the_report(db, run):
    boxes = (FIGURES / "boxes-unmeasured" / "export.json").read_text()
    Path("points.json").write_text(boxes.replace('"height"', '"depth"'))
    run("ingest", "points.json", "--round", "r")
    missing = "46 points in “box” were not measured"
    assert said(run("gate", "--min", 0.6, code=4)).startswith(f"Undecided: {missing}")
    found = run("gate", "--min", 0.6, "--json", code=4).json
    assert found["unmeasured"] == [{"question": "box", "what": "points", "count": 46}]
    run("gate", "--min", 0.6, "--question", "quality")
    assert "cannot measure" in run("gate", "--min", 0.6, "--question", "box", code=1).stderr
    run("report", "-o", "r.html")
    assert missing in Path("r.html").read_text(encoding="utf-8")
