"""Ways in which a poor model could pass, or a good one fail. All labels are simulated."""

import random
import shlex
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import annolab
from benchmarks import simulate_judges
from tests.features.judge.support import simulate, write
from tests.screens import flat

FIGURES = Path(__file__).parents[2] / "cases" / "figures"
PANEL = ("ann", "bo", "cy")


def study(seed, truths, model, skills=(0.95, 0.95, 0.95)):
    """Each human is right with their skill; `model(truth, labels, rng)` may give `None`."""
    rng, rows, categories = random.Random(seed), [], sorted(set(truths))
    for number, truth in enumerate(truths):
        others = [one for one in categories if one != truth]
        labels = [truth if rng.random() < skill else rng.choice(others) for skill in skills]
        rows += [(f"o{number}", who, x) for who, x in zip(PANEL, labels, strict=False)]
        if (answer := model(truth, labels, rng)) is not None:
            rows.append((f"o{number}", "bot", answer))
    return pd.DataFrame(rows, columns=["object", "reviewer", "label"])


def mixed(**counts):
    return [name for name, count in counts.items() for _ in range(count)]


def perfect(truth, labels, rng):
    return truth


def lenient(truth, labels, rng):
    return "ok" if rng.random() < 0.5 else truth


def judged(table, **options):
    report = annolab.judge(table, models="bot", **options)
    return report.question().models[0], flat(report)


def stored(run, case):
    run("ingest", FIGURES / case / "labels.csv", "--round", "r", "--models", "judge")
    (found,) = run("judge", "--json").json["questions"]
    return found, found["models"][0], {c["category"]: c for c in found["models"][0]["classes"]}


def test_a_judge_that_misses_21_of_37_failures_does_not_pass(db, run):
    found, model, classes = stored(run, "lenient-judge")
    assert (model["verdict"], model["reason"], model["winning_rate"]) == ("fail", "low_kappa", 1)
    kappas = model["kappa"]["value"], found["human_kappa"]["value"]
    assert kappas == pytest.approx((0.47, 0.79), abs=0.005)
    assert model["gap"]["value"] == pytest.approx(kappas[0] - kappas[1])
    assert model["confusion"]["fail"] == {"fail": 16, "pass": 21}
    assert (classes["fail"]["support"], classes["fail"]["recall"]["value"]) == (37, 16 / 37)
    assert (model["leniency"]["category"], model["leniency"]["value"]) == ("pass", 21 / 200)
    assert "not shown to be as good" in run("judge").stdout


def test_a_perfect_judge_passes_though_a_constant_one_wins_the_test_too(db, run):
    found, model, classes = stored(run, "perfect-judge")
    assert (model["verdict"], model["correct"], found["baseline"]["passes"]) == ("pass", 200, True)
    assert (classes["fail"]["support"], classes["fail"]["recall"]["value"]) == (21, 1)


def test_a_constant_model_is_uninformative():
    table = pd.read_csv(FIGURES / "perfect-judge" / "labels.csv").replace({"judge": "bot"})
    table.loc[table.reviewer == "bot", "label"] = "pass"
    model, screen = judged(table)
    assert (model.verdict, model.reason) == ("uninformative", "constant")
    assert "the same answer on every object" in screen


def test_the_margin_can_be_widened():
    table = study(0, mixed(ok=500, bad=500), lambda t, _, rng: "ok" if rng.random() < 0.22 else t)
    assert judged(table)[0].reason == "low_kappa"
    assert judged(table, kappa_margin=0.2)[0].verdict == "pass"
    with pytest.raises(annolab.UsageError, match="kappa_margin="):
        judged(table, kappa_margin=8)


@pytest.mark.parametrize("declined", [None, "I cannot say"])
def test_declining_the_hard_objects_earns_nothing(declined):
    def model(truth, labels, rng):
        return declined if truth == "bad" and rng.random() < 0.55 else truth

    found, _ = judged(study(0, mixed(ok=900, bad=100), model))
    assert (found.winning_rate, found.reason) == (1, "low_kappa")


def test_missing_a_rare_category_fails_though_kappa_hardly_shows_it():
    truths = mixed(a=120, b=120, c=120, d=120, unsafe=15)
    model, screen = judged(study(0, truths, lambda truth, *_: truth.replace("unsafe", "a")))
    assert model.gap.value > 0
    assert (model.verdict, model.missed) == ("fail", ("unsafe",))
    assert "it misses “unsafe”" in screen


@pytest.mark.parametrize("humans", [2, 3])
def test_missing_a_fifth_of_a_common_category_fails_though_kappa_is_close(humans):
    truths = mixed(ok=414, bad=186)
    misses = cycle([False] * 4 + [True])
    table = study(0, truths, lambda truth, *_: "ok" if next(misses) else truth, [0.95] * humans)
    model, _ = judged(table)
    assert (model.reason, model.missed) == ("missed_category", ("bad",))


def test_in_python_the_result_is_true_only_if_every_model_passes_every_question():
    good = study(0, mixed(ok=100, bad=100), perfect).assign(question="one")
    poor = study(0, mixed(ok=100, bad=100), lenient).assign(question="two")
    assert annolab.judge(good, models="bot")
    for other in (poor, poor[poor.reviewer != "bot"]):
        assert not annolab.judge(pd.concat([good, other]), models="bot")


def test_never_ticking_a_rare_tag_fails():
    truths = ["x"] * 150 + ["y"] * 150 + ["x;y"] * 100 + ["x;rare"] * 15
    table = study(0, truths, lambda truth, *_: truth.removesuffix(";rare"), (1, 1, 1))
    assert judged(table, multi=";")[0].missed == ("rare",)


def test_a_careless_human_does_not_lower_the_bar():
    table = study(0, mixed(ok=320, bad=80), lenient, (0.95, 0.95, 0.6))
    report = annolab.judge(table, models="bot").question()
    (model,) = report.models
    assert model.kappa.value > report.human_kappa.value - 0.08
    assert (model.reason, model.outliers) == ("low_kappa", ("cy",))


def test_a_model_gets_no_credit_for_the_human_that_it_copies():
    table = study(0, mixed(ok=100, bad=100), lambda _, labels, rng: labels[2], (0.95, 0.95, 0.8))
    model, screen = judged(table)
    assert (model.verdict, model.copies) == ("fail", "cy")
    assert model.kappa == judged(table, without="cy")[0].kappa
    assert "Left out: cy" in screen


@pytest.mark.parametrize("skills", [(1, 1, 0.7), (1, 0.85, 0.85), (1, 1, 1)])
def test_a_perfect_model_passes_beside_perfect_humans(skills):
    assert judged(study(0, mixed(ok=100, bad=100), perfect, skills))[0].verdict == "pass"


def test_humans_who_guess_are_no_standard():
    table = study(0, mixed(ok=1000, bad=1000), lambda *x: x[2].choice(["ok", "bad"]), [0.55] * 3)
    model, _ = judged(table)
    assert (model.winning_rate, model.verdict) == (1, "uninformative")
    assert model.reason == "humans_disagree"


@pytest.mark.parametrize("rare", [0, 5])
def test_a_handful_of_rare_objects_proves_nothing(rare):
    rows = [(n, who, "bad" if n < rare else "ok") for n in range(200) for who in (*PANEL, "bot")]
    model, _ = judged(pd.DataFrame(rows, columns=["object", "reviewer", "label"]))
    assert model.verdict == "uninformative"


def test_wild_ratings_fail_on_a_scale_that_nobody_declared():
    rng, rows = random.Random(0), []
    for number in range(600):
        truth = number % 5 + 1
        near, far = (truth + 1 if truth < 5 else 4), (5 if truth < 3 else 1)
        rows += [(number, who, near if rng.random() < 0.15 else truth) for who in PANEL]
        rows.append((number, "bot", far if rng.random() < 0.15 else truth))
    table = pd.DataFrame(rows, columns=["object", "reviewer", "label"])
    model, screen = judged(table)
    assert (model.verdict, model.gap.weights) == ("fail", "linear")
    assert "linearly weighted kappa" in screen
    assert judged(table, type="nominal")[0].verdict == "pass"


@pytest.mark.parametrize("options", [{}, {"weights": "linear"}, {"type": "ordinal"}])
@pytest.mark.parametrize("seed", range(3))
def test_objects_with_one_label_change_no_verdict(seed, options):
    rows = simulate(seed, 90, dict.fromkeys((*PANEL, "bot"), 0.85), "1234")
    lone = simulate(seed, 80, {PANEL[seed % 3]: 1, "bot": 0.1}, ["1", "9", "unclear"], kept=0.8)
    before, after = (
        annolab.judge(
            pd.DataFrame(x, columns=["object", "reviewer", "label"]),
            models="bot",
            keep=["9", "unclear"],
            **options,
        )
        for x in (rows, rows + [(f"lone {o}", *rest) for o, *rest in lone])
    )
    assert before.question().human_kappa == after.question().human_kappa
    (old,), (new,) = before.question().models, after.question().models
    assert (old.verdict, old.tests, old.coverage) == (new.verdict, new.tests, new.coverage)
    assert old.gap.ci == pytest.approx(new.gap.ci)
    assert (new.answered > old.answered) == (not options)  # "unclear" cannot be weighted


def test_groups_widen_the_error_of_the_test_by_the_jackknife():
    table = study(1, mixed(ok=60, bad=60), lambda t, _, rng: "ok" if rng.random() < 0.2 else t)
    table["doc"] = [f"d{min(int(name[1:]) // 10, 9)}" for name in table.object]
    wide = table.pivot(index=["doc", "object"], columns="reviewer", values="label")
    own, model = ((wide[who] == wide.bo) * 1 + (wide[who] == wide.cy) for who in ("ann", "bot"))
    leads = np.sign(own - model)
    sizes = leads.groupby("doc").size()
    moves = [leads.drop(doc).mean() - leads.mean() for doc in sizes.index]
    error = np.sqrt(0.9 * np.sum(np.square(moves)))
    assert error > leads.sem()
    expected = stats.t.cdf((leads.mean() - 0.15) / error, 120**2 / (sizes**2).sum() - 1)
    assert judged(table, group_column="doc")[0].tests[0].p == pytest.approx(expected)
    assert judged(table.assign(doc="d"), group_column="doc")[0].reason == "one_group"


@pytest.mark.parametrize(
    ("model", "share", "least", "most"),
    [
        ("Misses half of the class", 0.2, 0, 0.05),
        ("Misses a quarter of the class", 0.31, 0, 0.1),
        ("As good as a human", 0.1, 0.8, 1),
        ("As good as a human", 0.5, 0.8, 1),
    ],
)
def test_how_often_a_model_passes_on_200_objects(model, share, least, most):
    passed, _ = simulate_judges.rates(np.random.default_rng(0), 200, model, [1 - share, share])
    assert least <= passed <= most


def test_labels_that_a_model_prefilled_do_not_count_for_it(db, run):
    run("ingest", FIGURES / "prelabelled" / "tasks.json", "--round", "r")
    (model,) = run("judge", "--json").json["questions"][0]["models"]
    assert (model["verdict"], model["prefilled"]) == ("too_few_objects", 180)
    assert model["kappa"]["value"] is None
    assert "180 human labels that llm-weak pre-filled" in " ".join(run("judge").stdout.split())
    run("gate", "--model", "llm-weak", "--min", 0.1, code=4)


def test_the_same_model_fails_on_blind_labels(run):
    run("ingest", FIGURES / "prelabelled" / "blind.csv", "--round", "b", "--models", "llm-weak")
    assert "not shown to be as good" in run("judge", "b").stdout


def test_prefilled_labels_count_for_another_model_unless_it_is_a_twin(run):
    run("ingest", FIGURES / "prelabelled" / "tasks.json", "--round", "r")
    run("export", "labels", "-o", "all.csv")
    table = pd.read_csv("all.csv")
    human = table.reviewer[table.reviewer != "llm-weak"].iloc[0]
    assert "pre-filled" in run("pair", human, "llm-weak", code=1).stderr
    offered = table[table.reviewer == "llm-weak"].set_index("object").label
    changed = table[table.label != table.object.map(offered)].groupby("object").label.first()
    answers = {"twin": offered, "mended": changed.combine_first(offered)}
    rows = [(name, who, x) for who, own in answers.items() for name, x in own.items()]
    run("ingest", write("more.csv", rows), "--round", "r", "--models", "twin,mended")
    (found,) = run("judge", "--without", "llm-weak", "--json").json["questions"]
    assert {m["model"]: m["prefilled"] for m in found["models"]} == {"twin": 180, "mended": 0}


@pytest.mark.parametrize(
    ("categories", "form"),
    [("12345", "{}/5"), (("Safe", "Unsafe"), "**{}**"), ("AB", "[[{}]]"), ("AB", "Verdict: {}.")],
)
def test_formatting_alone_fails_no_model(run, categories, form):
    truths = [*categories] * (200 // len(categories))
    study(1, truths, lambda truth, *_: form.format(truth)).to_csv("all.csv", index=False)
    load = ("ingest", "all.csv", "--round", "r", "--models", "bot")
    run(*load)
    (model,) = run("judge", "--json").json["questions"][0]["models"]
    assert (model["verdict"], model["reason"]) == ("uninformative", "formatting")
    assert annolab.open().gate(model="bot", min=0.6).verdict == "undecided"

    offer = " ".join(run("judge").output.split()).partition("load it again with: ")[2]
    run("undo", "1")
    run(*load, *shlex.split(offer.partition("╭")[0])[: 2 * len(categories)])
    assert run("judge", "--json").json["questions"][0]["models"][0]["verdict"] == "pass"


@pytest.mark.parametrize("form", ["{}/10", "not {}", "-{}", "{} or 6"])
def test_more_than_formatting_is_a_miss(form):
    model, screen = judged(study(1, [*"12345"] * 40, lambda truth, *_: form.format(truth)))
    assert model.verdict == "fail" and "--map" not in screen


def test_a_poor_model_fails_whatever_its_formatting():
    table = study(1, [*"AB"] * 100, lambda truth, labels, rng: f"[[{rng.choice('AB')}]]")
    assert judged(table)[0].verdict == "fail"
