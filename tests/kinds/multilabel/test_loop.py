"""A multi-label question through every command."""

from pathlib import Path

import pandas as pd
import pytest
from pytest import approx

import annolab
from tests.kinds.multilabel.support import ingest, simulated_ticks

SMALL = """object,reviewer,label,lang
o1,ann,joy;fear,en
o1,bo,joy;anger,en
o2,ann,joy,de
o2,bo,joy;fear,de
o3,ann,anger,en
o3,bo,anger,en
"""


@pytest.fixture
def small(run):
    Path("small.csv").write_text(SMALL)
    run("ingest", "small.csv", "--round", "r1", "--multi", ";")


def only(result):
    (question,) = result.json["questions"]
    return question


def codebook(run, categories):
    Path("book.yaml").write_text(
        f"questions:\n  label:\n    type: multi\n    categories: {categories}\n"
    )
    run("codebook", "add", "book.yaml")


def test_the_queue_says_which_ticks_differ(db, small, run):
    first, second = only(run("queue", "--json"))["queue"]
    assert (first["object"], first["differing"]) == ("o1", ["anger", "fear"])
    assert (first["score"], second["score"]) == approx((8 / 9 / 2, 2 / 3 / 2))
    assert second["labels"] == {"ann": ["joy"], "bo": ["fear", "joy"]}
    assert "anger: only bo" in run("queue").output
    assert "joy: everyone" in run("queue").output
    assert only(run("queue", "--between", "fear,anger", "--json"))["queued"] == 1
    assert only(run("queue", "--between", "fear,joy", "--json"))["queued"] == 0
    run("decide", "r1", "o1", "--category", "joy", "--category", "fear")
    assert [entry["object"] for entry in only(run("queue", "--json"))["queue"]] == ["o2"]
    with annolab.open() as project:
        assert "1 of 2" in str(project.card("r1", "o1"))


def test_a_swap_is_a_boundary_and_an_extra_tick_is_not(small, run):
    assert only(run("categories", "--json"))["boundaries"] == [
        {"categories": ["anger", "fear"], "objects": 1, "share": 0.5}
    ]
    shares = {
        one["reviewer"]: one["shares"] for one in only(run("reviewers", "--json"))["reviewers"]
    }
    assert shares["bo"] == approx({"joy": 2 / 3, "anger": 2 / 3, "fear": 1 / 3})


def test_the_options_of_agreement(small, run):
    found = only(run("agreement", "--explain", "--by", "lang", "--json"))
    terms = found["explanation"]
    assert terms["observed_distance"] == approx((8 / 9 + 2 / 3) / 3)
    alpha = 1 - terms["observed_distance"] / terms["expected_distance"]
    assert found["alpha_masi"]["value"] == approx(alpha)
    assert [(part["value"], part["objects"]) for part in found["by"]] == [("de", 1), ("en", 2)]
    assert "MASI" in run("agreement", "--methods").output
    assert "alpha_masi" in run("agreement", "--csv").output
    assert "Weights do not apply" in run("agreement", "--weights", "linear").output
    for interval in ("classic", "bootstrap"):
        other = only(run("agreement", "--interval", interval, "--json"))
        assert other["alpha_masi"]["value"] == approx(alpha)


def test_commands_that_need_one_answer_still_answer_the_other_question(run):
    ticks = simulated_ticks(range(30))
    tone = ticks.assign(label=ticks["label"].map(lambda x: "a" in x), question="tone")
    lists = ticks["label"].map(lambda x: ";".join(sorted(x)))
    pd.concat([tone, ticks.assign(label=lists, question="tags")]).to_csv("two.csv", index=False)
    run("ingest", "two.csv", "--round", "r1", "--multi", ";")
    found = {q["question"]: q for q in run("pair", "r1", "ann", "bo", "--json").json["questions"]}
    assert "skipped" not in found["tone"]
    assert "several categories" in found["tags"]["skipped"]


def test_a_plan_for_the_pilot_s_own_width_asks_for_about_its_size(run):
    ingest(run, simulated_ticks(range(80), slips=0.2), "r1")
    low, high = only(run("agreement", "--json"))["alpha_masi"]["ci"]
    assert run("plan", "--width", str(high - low + 1e-9), "--json").json["objects"] == 80
    assert "alpha" in run("plan").stdout


def test_compare_and_gate_follow_a_real_gain(run):
    ingest(run, simulated_ticks(range(80), slips=0.2), "r1")
    ingest(run, simulated_ticks(range(60, 160), slips=0.02, seed=1), "r2")
    found = only(run("compare", "--json"))
    assert (found["verdict"], found["coefficient"]) == ("generalised", "alpha_masi")
    fresh = only(run("agreement", "r2", "--fresh", "--json"))["alpha_masi"]
    assert found["sets"]["fresh"]["ci"] == approx(fresh["ci"])
    assert found["sets"]["repeated_after"]["objects"] == 20
    run("gate", "r1", "--min", 0.6, code=3)
    run("gate", "r2", "--min", 0.6)


def test_a_merge_applies_to_the_earlier_ticks_and_a_new_category_was_not_asked(run):
    def changed(frame, change):
        return frame.assign(
            label=frame["label"].map(lambda x: frozenset(filter(None, map(change, x))))
        )

    earlier = simulated_ticks(range(40), categories="abcd")
    later = simulated_ticks(range(40, 80), categories="mcn")
    codebook(run, "[a, b, c, d]")
    ingest(run, earlier, "r1")
    codebook(run, "[{id: m, replaces: [a, b]}, c, n]")
    ingest(run, later, "r2")
    found = only(run("compare", "--json"))
    kept = {"a": "m", "b": "m", "m": "m", "c": "c"}.get
    for name, frame in (("baseline", earlier), ("fresh", later)):
        by_hand = annolab.agreement(changed(frame, kept), empty="none").kappa.value
        assert found["sets"][name]["value"] == approx(by_hand)
    assert 'Not asked in round "r1", and so left out of both: "n".' in found["notes"]

    def kappas(*rounds):
        listed = only(run("agreement", *rounds, "--json"))["categories"]
        return {one["category"]: one["kappa"]["value"] for one in listed}

    pooled = kappas("r1", "r2")
    assert (pooled["n"], pooled["d"]) == approx((kappas("r2")["n"], kappas("r1")["d"]))


def test_lists_that_were_not_split_are_pointed_out(run):
    Path("lists.csv").write_text(SMALL + "o4,ann,fear,en\n")
    refused = run("check", "lists.csv", "--type", "multi", code=1).output
    assert "line 2" in refused
    assert '--multi ";"' in refused
    assert "looks like a list" in run("check", "lists.csv", code=1).output


@pytest.mark.parametrize(
    "rows", ["o1,ann,a;b\n", "o1,ann,a;b\no1,bo,a;b\n", "o1,ann,\no1,bo,\no2,bo,\n"]
)
def test_every_screen_copes_with_next_to_nothing(run, rows):
    Path("few.csv").write_text("object,reviewer,label\n" + rows)
    run("ingest", "few.csv", "--round", "r1", "--multi", ";", "--empty", "none")
    assert only(run("agreement", "--json"))["alpha_masi"]["undefined"]
    for command in ("rounds", "pairs", "queue", "reviewers", "categories"):
        assert run(command).output
    for option in ("--explain", "--methods"):
        assert "undefined" in run("agreement", option).output
    run("gate", "--min", 0.5, code=4)
    run("report", "-o", "report.html")
