"""Which labels count, and on what scale."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import cohen_kappa_score

import annolab
from annolab import InputError, UsageError
from annolab.core.codebook import Category
from annolab.core.options.analysis import AnalysisOptions
from annolab.features.agreement.compute import agreement
from annolab.features.pairs.compute import pairs
from annolab.features.rounds.compute import rounds
from annolab.study.scale import detect_order
from tests.features.analyses.support import (
    CASES,
    DEFAULTS,
    Project,
    codebook,
    frame_of,
    simulated,
    table,
)
from tests.screens import flat


def kappa(frame, **options):
    return annolab.agreement(frame, **options).kappa.value


@pytest.mark.parametrize(
    ("labels", "values"),
    [
        (["-1", "2", "10"], [-1, 2, 10]),
        (["1 - Poor", "2 - Fair", "10 - Superb"], [1, 2, 10]),
        (["Poor", "Fair", "Good", "Excellent"], [1, 2, 3, 4]),
        (["Poor", "Good", "Excellent"], [1, 3, 4]),
        (["Poor", "Fair", "Good", "Very good", "Excellent"], [1, 2, 3, 4, 5]),
        (["strongly_disagree", "disagree", "agree", "strongly_agree"], [1, 2, 3, 4]),
        (["never", "rarely", "sometimes", "often", "always"], [1, 2, 3, 4, 5]),
        (["none", "mild", "moderate", "severe"], [1, 2, 3, 4]),
        (["LOW", "MEDIUM", "HIGH"], [1, 2, 3]),
    ],
)
def test_an_order_is_recognised(labels, values):
    found = detect_order(sorted(labels)).values
    assert (list(found), list(found.values())) == (labels, values)


@pytest.mark.parametrize(
    "labels",
    [
        ["a", "b", "c"],
        ["low", "high"],
        ["poor", "good", "spam"],
        ["1a", "1b", "2"],
        ["1.1", "1.10"],
    ],
)
def test_no_order_is_invented(labels):
    assert detect_order(labels) is None


def test_a_detected_order_adds_weighted_figures_and_shows_its_rule():
    result = annolab.agreement(frame_of(CASES["quality_300x2"]))
    one = result.question()
    found = [one.kappa.value, one.weighted["linear"].value, one.weighted["quadratic"].value]
    assert found == approx([0.6206, 0.7316, 0.8300], abs=5e-5)
    assert "quality scale" in " ".join(str(result).split())


@pytest.mark.parametrize("weights", ["linear", "quadratic", "ordinal"])
def test_an_unused_point_keeps_its_distance_and_is_no_category(weights):
    frame = simulated(range(40), reviewers="ann bo", categories="1245")
    inferred = annolab.agreement(frame, weights=weights)
    assert inferred.question().scale.categories == ("1", "2", "4", "5")
    assert inferred.kappa.value == approx(kappa(frame, weights=weights, categories="1,2,3,4,5"))
    if weights != "ordinal":
        first, second = (own["label"] for _, own in frame.groupby("reviewer"))
        expected = cohen_kappa_score(first, second, labels=list("12345"), weights=weights)
        assert inferred.kappa.value == approx(expected)


def test_every_way_of_giving_a_matrix_agrees(tmp_path):
    frame, rows = simulated(range(30)), [[1, 0.5, 0], [0.5, 1, 0.5], [0, 0.5, 1]]
    (tmp_path / "named.csv").write_text("\ufeff;C;a;b\r\nb;0,5;0,5;1\r\na;0;1;0,5\r\nc;1;0;0,5\r\n")
    (tmp_path / "bare.csv").write_text("1,.5,0\n.5,1,.5\n0,.5,1\n")
    book = codebook("v1", *"abc", weights=tuple(map(tuple, rows)))
    found = [
        kappa(frame, weights="named.csv"),
        kappa(frame, weights=tmp_path / "bare.csv", categories="a,b,c"),
        kappa(frame, weights=np.array(rows), categories="a,b,c"),
        kappa(frame, weights=pd.DataFrame(rows, index=list("abc"), columns=list("abc"))),
        agreement(Project(frame, books=[book]), [], DEFAULTS).kappa.value,
    ]
    assert found == approx([kappa(frame, weights="linear", categories="a,b,c")] * 5)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"weights": "linear"}, UsageError, "need an order.*categories="),
        ({"weights": "liner"}, UsageError, "neither a family.*linear"),
        ({"weights": [[1, 0], [1, 1]]}, UsageError, "symmetric"),
        ({"weights": [[1, 2], [2, 1]]}, UsageError, "from 0 to 1"),
        ({"weights": [[1, 0], [0, 1]], "categories": "a,b,c"}, UsageError, "2 rows, for 3"),
        ({"weights": 3}, UsageError, "square table"),
        ({"level": 95}, UsageError, "0.95"),
        ({"level": float("nan")}, UsageError, "0.95"),
        ({"target": 60}, UsageError, "from 0 to 1"),
        ({"samples": 1}, UsageError, "whole number"),
        ({"interval": "wald"}, UsageError, "classic"),
        ({"categories": "a,A,b"}, UsageError, "twice"),
        ({"reviewrs": "ann"}, UsageError, 'Did you mean "reviewers"'),
        ({"reviewers": "ann,boo"}, InputError, 'no reviewer "boo". Did you mean "bo"'),
        ({"without": "zed"}, InputError, 'no reviewer "zed".*"ann"'),
        ({"reviewers": "ann,di", "models": "di"}, InputError, "is a model"),
        ({"question": "tone"}, InputError, 'no question "tone"'),
        ({"by": "colour"}, InputError, 'no field "colour"'),
    ],
)
def test_a_bad_option_says_what_to_do(options, error, message):
    with pytest.raises(error, match=message):
        annolab.agreement(simulated(range(9)), **options)


def test_options_that_choose_labels_equal_filtering_the_frame():
    frame = frame_of(CASES["missing"])
    three = frame[frame["reviewer"] != "r02"]
    for options in ({"without": "R02"}, {"reviewers": "r01,r03,r04"}, {"models": "r02"}):
        assert kappa(frame, **options) == approx(kappa(three))
    whole = three[three.groupby("object")["label"].transform("size") == 3]
    assert kappa(frame, without="r02", complete_only=True) == approx(kappa(whole))


@pytest.mark.parametrize("seed", range(5))
def test_row_order_and_names_change_nothing(seed):
    frame = simulated(range(25), seed=seed).sample(frac=0.8, random_state=seed)
    other = frame.sample(frac=1, random_state=9).replace({"a": "z", "ann": "zed"})
    found = [annolab.agreement(one).question().coefficients for one in (frame, other)]
    for name, one in found[0].items():
        assert (one.value, *one.ci) == approx((found[1][name].value, *found[1][name].ci))


def test_a_codebook_attached_later_resolves_aliases():
    frame = simulated(range(30))
    book = codebook("v1", "A", Category(id="x", aliases=("b", "c")), "unused")
    one = agreement(Project(frame, books=[book]), [], DEFAULTS).question()
    assert (one.scale.categories, one.scale.source) == (("A", "x", "unused"), "codebook")
    assert one.kappa.value == approx(kappa(frame.replace({"c": "b"})))
    with pytest.raises(InputError, match='"c", which is not in codebook v1'):
        agreement(Project(frame, books=[codebook("v1", "a", "b")]), [], DEFAULTS)


def test_edits_count_only_when_asked_and_show_beside_the_blind_figure():
    frame, mended = (table(first, "bbb", "aba", "aaa", "bbb") for first in ("aab", "aaa"))
    study = Project(frame, edits=[("o1", "cy", "a")])
    blind = agreement(study, [], DEFAULTS)
    assert (blind.kappa.value, blind.question().revised.value) == (kappa(frame), kappa(mended))
    assert agreement(study, [], AnalysisOptions(revised=True)).kappa.value == kappa(mended)
    for screen in (blind, rounds(study, DEFAULTS), pairs(study, None, DEFAULTS)):
        assert "revised" in str(screen)


def test_pooling_counts_an_object_where_it_first_appears():
    first, second = simulated(range(20)), simulated(range(10, 40), seed=1)
    pooled = agreement(Project(first, second), ["r2", "r1"], DEFAULTS)
    expected = pd.concat([first, second[~second["object"].isin(first["object"])]])
    assert (pooled.round_name, pooled.question().objects) == ("r1 + r2", 40)
    assert pooled.kappa.value == approx(kappa(expected))


def test_by_a_field_equals_each_part_alone():
    frame = simulated(range(60))
    frame["Lang"] = frame["object"].map(lambda name: ["en", "de", None][int(name[1:]) // 20])
    parts = annolab.agreement(frame, by="lang").question().by
    assert [part.value for part in parts] == ["de", "en", None]
    assert parts[1].kappa.value == approx(kappa(frame[frame["Lang"] == "en"]))


def test_a_multi_label_question_does_not_stop_the_others():
    tags = simulated(range(12)).assign(question="tags", label=[["x", "y"], ["x"]] * 24)
    frame = pd.concat([simulated(range(12)).assign(question="tone"), tags])
    for analysis in (annolab.agreement, annolab.pairs, annolab.queue):
        result = analysis(frame)
        assert [one.question for one in result.answered()] == ["tone", "tags"]
        assert "tags" in flat(result)
        assert "12 objects" in flat(analysis(frame, question="tags"))


def test_the_bootstrap_follows_its_seed():
    frame, options = simulated(range(30)), {"interval": "bootstrap", "samples": 200}
    found = [annolab.agreement(frame, seed=seed, **options).kappa.ci for seed in (1, 1, 2)]
    assert found[0] == found[1] != found[2]
    assert "by resampling, 200 samples, seed 0" in str(annolab.pairs(frame, **options))


def test_three_real_batches_pool_to_the_published_kappa(shared):
    frame = annolab.read(shared / "samples/studies/messy_batches_with_notes/labels.csv")
    assert annolab.agreement(frame, *frame["round"].unique()).kappa.value == approx(
        0.7517, abs=5e-5
    )
