"""Designs in which a correct formula would mislead, and options that fit only some questions."""

import numpy as np
import pandas as pd
import pytest

import annolab
from annolab.core.codebook import Category
from annolab.core.errors import UsageError
from annolab.core.options.analysis import AnalysisOptions
from annolab.features.categories.compute import categories
from annolab.features.compare.compute import compare
from annolab.features.rounds.compute import rounds
from tests.features.analyses.support import DEFAULTS, Project, codebook, simulated, table


def numbers(frame):
    return frame["object"].str[1:].astype(int)


def test_a_pool_that_beats_all_its_rounds_says_so():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"round": name, "object": f"{name}{n}", "reviewer": who, "label": str(rng.random() < rate)}
        for name, rate in (("a", 0.9), ("b", 0.1))
        for n in range(200)
        for who in (f"{name}-x", f"{name}-y")
    )
    pooled = annolab.agreement(frame, "a", "b")
    alone = [annolab.agreement(frame, name).kappa.value for name in "ab"]
    assert [part.kappa.value for part in pooled.question().by_round] == pytest.approx(alone)
    assert "above every round's own" in str(pooled)
    assert f"to {max(alone):.3f}" in annolab.agreement(frame, "a", "b", methods=True).methods


def test_a_category_that_lapses_without_a_codebook_is_pointed_out():
    earlier = simulated(range(40), categories="abcd")
    merged = annolab.compare(earlier, simulated(range(40, 80), categories="abc"))
    assert merged.question().notes[0] == 'Round "later" never uses "d".'
    rare = simulated(range(40))
    rare.loc[0, "label"] = "d"
    assert not annolab.compare(rare, simulated(range(40, 80))).question().notes


def test_the_remedy_for_a_lapsed_category_removes_the_false_gain():
    earlier, later = simulated(range(60), 1, categories="abc"), simulated(range(60, 120), 1)
    earlier.loc[(earlier["label"] == "c") & (earlier["reviewer"] < "c"), "label"] = "d"
    merged = codebook("v1", "a", "b", Category(id="c", replaces=("d",)))
    for books, verdict in (((), None), ((None, merged), "no_change")):
        assert (
            compare(Project(earlier, later, books=books), None, None, DEFAULTS).verdict == verdict
        )


def confusing(objects, seed, skill=0.8):
    """Nobody can tell "c" from "d"."""
    frame = simulated(objects, skill, seed)
    coins = np.random.default_rng(seed).random(len(frame)) < 0.5
    return frame.assign(label=frame["label"].mask((frame["label"] == "c") & coins, "d"))


@pytest.mark.parametrize("merge", [{"d": "c"}, {"c": "d"}, {"c": "cd", "d": "cd"}])
@pytest.mark.parametrize("seed", range(3))
def test_an_undeclared_merge_is_not_taken_for_a_gain(merge, seed):
    later = confusing(range(300, 600), seed + 10).replace({"label": merge})
    found = annolab.compare(confusing(range(300), seed), later)
    one = found.question()
    assert one.fresh_gain.ci[0] > 0 and one.fresh_agreement_gain.ci[0] > 0
    assert found.verdict is None
    assert '"c"' in one.undefined and '"d"' in one.undefined and "`replaces`" in one.undefined
    assert "No verdict" in str(found)


def test_a_merge_is_seen_through_a_slip_a_new_category_or_an_unchanged_codebook():
    earlier, later = confusing(range(300), 0), simulated(range(300, 600), 0.8, 1)
    slipped = later.assign(label=later["label"].mask(later.index < 2, "d"))
    added = later.assign(label=later["label"].mask(numbers(later) < 310, "e"))
    assert annolab.compare(earlier, slipped).verdict is None
    assert annolab.compare(earlier, added).verdict is None
    books = [codebook("v1", *"abcd")] * 2
    assert compare(Project(earlier, later, books=books), None, None, DEFAULTS).verdict is None


def test_a_gain_beyond_what_a_merge_or_a_rename_gives_still_counts():
    earlier, later = confusing(range(300), 0, 0.6), simulated(range(300, 600), 0.9, 1)
    assert annolab.compare(earlier, later).verdict == "generalised"
    renamed = later.replace({"label": {"a": "x"}})
    assert annolab.compare(simulated(range(300), 0.6), renamed).verdict == "generalised"


def test_alpha_is_used_where_only_the_fresh_objects_have_uneven_workloads():
    later = simulated(range(200), seed=1)
    later = later[(later["reviewer"] != "di") | (numbers(later) < 102)]
    assert annolab.agreement(later).question().headline == "conger"
    assert annolab.compare(simulated(range(100)), later).question().coefficient == "alpha"

    found = annolab.agreement(later.assign(half=numbers(later) // 100), by="half").question()
    alone = annolab.agreement(later[numbers(later) >= 100]).question()
    assert [part.coefficient for part in found.by] == ["alpha", "alpha"]
    assert found.by[1].kappa.value == pytest.approx(alone.coefficients["alpha"].value)


def test_one_stray_label_gets_no_kappa_on_screen_where_workloads_differ():
    rows = ["aa.", "ab.", "bb.", "a.a", "b.b"] * 4
    assert "too rare" in str(categories(Project(table(*rows, "c.a")), None, DEFAULTS))
    assert "too rare" not in str(categories(Project(table("aab", "bba", "caa")), None, DEFAULTS))


def test_an_option_that_fits_one_question_leaves_it_answered():
    rating, topic = simulated(range(20), categories="123"), simulated(range(20))
    both = pd.concat([rating.assign(question="rating"), topic.assign(question="topic")])
    found = annolab.agreement(both, weights="linear")
    assert found.question("rating").kappa == annolab.agreement(rating, weights="linear").kappa
    assert found.question("topic").kappa == annolab.agreement(topic).kappa
    linear = AnalysisOptions(weights="linear")
    (row,) = rounds(Project(both), linear).rounds
    assert [one.weights for one in row.questions] == ["linear", "identity"]
    with pytest.raises(UsageError, match="need an order"):
        annolab.agreement(topic, weights="linear")
    with pytest.raises(UsageError, match="need an order"):
        rounds(Project(topic), linear)


def test_no_paragraph_is_written_about_labels_that_nobody_shared():
    assert annolab.agreement(table("a.", ".b"), methods=True).methods is None


@pytest.mark.parametrize("analyse", [annolab.queue, annolab.pairs])
def test_an_empty_table_keeps_its_columns(analyse):
    empty, full = analyse(table("a.", ".b")).to_frame(), analyse(table("ab", "bb")).to_frame()
    assert empty.empty
    assert list(empty.columns) == list(full.columns)


def test_an_undefined_kappa_is_listed_last():
    found = annolab.pairs(table("aa..", ".aa.", ".bb.", "..ab")).question().pairs
    assert [pair.kappa.value for pair in found] == [0, 1, None]
