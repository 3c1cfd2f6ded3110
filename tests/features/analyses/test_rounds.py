"""Freshness, and comparing rounds whose objects, panels and codebooks differ."""

import pandas as pd
import pytest
from pytest import approx

import annolab
from annolab import InputError, UsageError
from annolab.core.codebook import Category
from annolab.features.compare.compute import compare
from annolab.features.gate.compute import gate
from annolab.features.rounds.compute import rounds
from tests.features.analyses.support import (
    COMPARISONS,
    DEFAULTS,
    Project,
    codebook,
    frame_of,
    simulated,
)

FIRST, SECOND = simulated(range(40)), simulated(range(30, 80), seed=1)


def fresh_shares(study):
    return [row.fresh for row in rounds(study, DEFAULTS).rounds]


def compared(study, *names, **more):
    return compare(study, *(*names, None, None)[:2], DEFAULTS, **more)


def with_text(frame):
    return frame.assign(text="A sentence long enough, about " + frame["object"])


def gains(one):
    return [one.fresh_gain.value, *one.fresh_gain.ci, one.repeated_gain.value]


def test_any_earlier_round_makes_an_object_stale():
    study = Project(FIRST, simulated(range(100, 110)), SECOND)
    assert fresh_shares(study) == approx([1, 1, 40 / 50])


def test_a_ruling_or_a_codebook_example_makes_an_object_stale():
    v1, v3 = codebook("v1", *"abc"), codebook("v3", Category(id="a", examples=("o60",)), *"bc")
    v2 = codebook("v2", Category(id="a", examples=("o50", "gone")), *"bc")
    ruled = [("r1", "o70", "gold"), ("r2", "o71", "slip")]
    study = Project(FIRST, SECOND, books=[v1, v2], versions=[v1, v2, v3], ruled=ruled)
    assert fresh_shares(study) == approx([1, 38 / 50])
    assert compared(study).question().left_out == 2


def test_a_models_label_leaves_an_object_fresh():
    ahead = simulated(range(40, 80), reviewers="gpt")
    study = Project(pd.concat([FIRST, ahead]), SECOND, models="gpt")
    assert fresh_shares(study) == approx([1, 40 / 50])


def test_a_new_id_does_not_hide_a_repeat():
    case = COMPARISONS["memorised"]
    earlier, later = (with_text(frame_of(case, key)) for key in ("earlier", "later"))
    found = annolab.compare(earlier, later.assign(object="task-" + later["object"])).question()
    assert found.verdict == "memorised_only"
    assert found.repeated_gain.ci == approx(case["expected"]["repeated_gain"]["ci"], abs=1e-7)


def test_without_ids_or_texts_there_are_figures_and_no_verdict():
    def wide(frame):
        rows = frame.pivot(index="object", columns="reviewer", values="label")
        return rows.reset_index(drop=True)

    found = annolab.compare(wide(FIRST), wide(SECOND), wide="*").question()
    assert (found.verdict, found.repeated_gain) == (None, None)
    assert "neither ids nor texts" in found.undefined
    assert found.sets["fresh"].value == approx(annolab.agreement(SECOND).kappa.value)


def test_the_default_earlier_round_has_ten_fresh_objects():
    study = Project(FIRST, simulated(range(45), seed=2), SECOND)
    assert (compared(study).earlier, compared(study, "r2").earlier) == ("r1", "r2")
    assert compared(study, "r3").later == "r3"
    assert compared(Project(FIRST[:8], FIRST[:12], SECOND)).earlier == "r2"
    with pytest.raises(UsageError, match="earlier round first"):
        compared(study, "r3", "r1")
    with pytest.raises(InputError, match="no round before"):
        compared(Project(FIRST))


def test_without_a_common_panel_it_names_a_round_that_has_one():
    study = Project(FIRST, simulated(range(100, 130), reviewers="ann eve flo"), SECOND)
    result = compared(study)
    assert (result.verdict, result.question().nearest_round) == (None, "r1")
    assert result.question().better_rounds == ("r1", "r3")
    assert "--all-reviewers" in str(result)
    both = compared(study, all_reviewers=True)
    assert both.verdict and "two different teams" in " ".join(str(both).split())


def test_freshness_is_judged_before_the_panel_is_narrowed():
    only_eve = simulated(range(40, 50), reviewers="eve")
    found = annolab.compare(pd.concat([FIRST, only_eve]), SECOND).question()
    assert (found.sets["fresh"].pairable, found.left_out, found.partly_repeated) == (30, 10, True)


def test_a_merge_is_applied_to_both_rounds_through_every_version():
    v1, v2 = codebook("v1", *"abc"), codebook("v2", "a", Category(id="m", replaces=("b", "c")))
    v3 = codebook("v3", "a", Category(id="n", replaces=("m",)))
    merged = {"b": "n", "c": "n"}
    expected = annolab.compare(FIRST.replace(merged), SECOND.replace(merged)).question()
    for books in ([v1, v3], [None, v3]):
        study = Project(FIRST, SECOND.replace(merged), books=books, versions=[v1, v2, v3])
        found = compared(study).question()
        assert gains(found) == approx(gains(expected))
        assert (found.scale.categories, found.notes) == (
            ("a", "n"),
            ('"b", "c" count as "n" in every round.',),
        )


def test_a_split_is_compared_at_its_parent_and_only_across_the_split():
    parts = [Category(id=name, split_from="m") for name in "bc"]
    v1, v2, v3 = codebook("v1", *"am"), codebook("v2", "a", *parts), codebook("v3", "a", *parts)
    merged = {"b": "m", "c": "m"}
    found = compared(Project(FIRST.replace(merged), SECOND, books=[v1, v2])).question()
    expected = annolab.compare(FIRST.replace(merged), SECOND.replace(merged)).question()
    assert gains(found) == approx(gains(expected))
    after = compared(Project(FIRST, SECOND, books=[v2, v3], versions=[v1, v2, v3])).question()
    assert after.scale.categories == ("a", "b", "c")


def test_a_vanished_category_is_refused_and_an_added_one_only_noted():
    wide, narrow, two = codebook("v1", *"abc"), codebook("v2", *"ab"), {"c": "b"}
    with pytest.raises(InputError, match=r'"c" is in codebook v1 .* `replaces: \[c\]`'):
        compared(Project(FIRST, SECOND.replace(two), books=[wide, narrow]))
    found = compared(Project(FIRST.replace(two), SECOND, books=[narrow, wide])).question()
    assert found.verdict and 'New since the first round: "c"' in found.notes[0]


def test_inferred_categories_are_united():
    found = annolab.compare(FIRST, SECOND.replace({"c": "d"})).question()
    assert found.scale.categories == ("a", "b", "c", "d")


def test_when_it_cannot_tell_it_says_how_many_objects_would():
    small = annolab.compare(simulated(range(20)), simulated(range(20, 40), seed=1))
    needed = small.question().objects_needed
    assert small.verdict == "too_few_objects" and f"{needed:,}" in str(small)
    low, high = annolab.agreement(simulated(range(needed), seed=3)).kappa.ci
    assert high - low == approx(0.15, rel=0.15)


@pytest.mark.parametrize(("minimum", "code"), [(0.1, 0), (0.9, 3), (0.5, 4)])
def test_the_gate_goes_by_the_interval(minimum, code):
    # A skill of 0.7 gives a kappa of 0.49.
    assert gate(Project(FIRST), None, DEFAULTS, minimum=minimum).exit_code == code


def test_repeated_objects_cannot_pass_the_gate_by_default():
    study = Project(FIRST, simulated(range(40), skill=1))
    assert gate(study, None, DEFAULTS, minimum=0.6).verdict == "undecided"
    assert gate(study, None, DEFAULTS, minimum=0.6, all_objects=True).verdict == "pass"
