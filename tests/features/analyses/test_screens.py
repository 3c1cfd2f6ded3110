"""What the screens say, and that any labels fit on them."""

import pandas as pd
import pytest

import annolab
from annolab.core.options.analysis import AnalysisOptions
from annolab.features.agreement.compute import agreement
from annolab.features.categories.compute import categories
from annolab.features.check.compute import check
from annolab.features.compare.compute import compare
from annolab.features.gate.compute import gate
from annolab.features.pairs.compute import pairs
from annolab.features.queue.compute import queue
from annolab.features.reviewers.compute import reviewers
from annolab.features.rounds.compute import rounds
from tests.features.analyses.support import CASES, DEFAULTS, Project, frame_of, simulated, table
from tests.screens import flat


def every_result(study, options=DEFAULTS):
    yield agreement(study, [], options, explain=True)
    yield agreement(study, ["r1", "r2"], options, methods=True)
    yield from (
        analysis(study, None, options) for analysis in (pairs, queue, reviewers, categories)
    )
    yield from (rounds(study, options), check(study, options), compare(study, None, None, options))
    yield gate(study, "r1", options, minimum=0.6)


def test_explain_shows_every_step_as_a_fraction():
    text = flat(annolab.agreement(frame_of(CASES["panel_8x3"]), explain=True))
    for step in (
        "16/24",
        "unanimous objects, 4/8",
        "r01 8 6 (3/4)",
        "r01 & r02 1/2 3/8 1/5 5/8",
        "(2/3 − 11/24) / (1 − 11/24) = 5/13",
        "plain mean is 2/5",
        "1/2 − 1/24 = 11/24",
        "= 1/3",
    ):
        assert step in text


def test_explain_drops_the_identities_where_they_do_not_hold():
    frame, scale = frame_of(CASES["missing"]), "c1,c2,c3"
    missing = flat(annolab.agreement(frame, explain=True))
    assert "Labels are missing" in missing and "plain mean" not in missing
    options = {"weights": "quadratic", "categories": scale, "complete_only": True}
    weighted = flat(annolab.agreement(frame, explain=True, **options))
    assert "c1 1 3/4 0" in weighted and "plain mean" not in weighted


def test_the_paradox_is_explained_only_where_it_holds():
    assert "kappa paradox" in flat(annolab.agreement(frame_of(CASES["skewed"])))
    assert "paradox" not in flat(annolab.agreement(frame_of(CASES["panel_8x3"])))


def test_uneven_workloads_lead_with_alpha_and_say_why():
    text = flat(annolab.agreement(frame_of(CASES["crowd"])))
    assert text.index("Krippendorff's alpha is") < text.index("uneven") < text.index("Conger's")


def test_the_methods_paragraph_names_nobody():
    result = annolab.agreement(frame_of(CASES["missing"]), methods=True, reviewers="r01,r02,r03")
    assert "Conger" in result.to_dict()["methods"] and "r0" not in str(result)


LONG = simulated(range(30), reviewers="ann bo cy di eve flo gus hal", categories="abcdefghijkl")
LONG = LONG.assign(
    object="https://example.org/a/rather/long/path/to/" + LONG["object"],
    reviewer=LONG["reviewer"] + ".with.a.long.name@department.example.org",
    label=LONG["label"] + ": a category that somebody described at length",
    text="Some text that runs on. " * 20 + LONG["object"],
)
AWKWARD = {
    "long": LONG,
    "one category": table("aa", "aa", "aa"),
    "one object": table("abb"),
    "one reviewer": table("a", "b", "a"),
    "nothing shared": table("a.", ".b"),
    "crowd": frame_of(CASES["crowd"]),
    "grouped": frame_of(CASES["grouped"]),
}


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("options", [DEFAULTS, AnalysisOptions(fresh=True, interval="classic")])
def test_any_labels_give_a_whole_screen(name, options):
    for result in every_result(Project(AWKWARD[name], AWKWARD[name]), options):
        lines = [line for line in str(result).splitlines() if not line.startswith("Next:")]
        assert max(map(len, lines)) <= 80
        assert not {"nan", "None", "inf"} & set(str(result).split())
        assert len(result.to_frame()) == len(result.rows())
        assert result.to_dict()


def test_long_names_never_squeeze_the_figures_out():
    study = Project(LONG, LONG)
    lowest = pairs(study, None, DEFAULTS).question().pairs[0].kappa
    assert f"[{lowest.ci[0]:.2f}, {lowest.ci[1]:.2f}]" in str(pairs(study, None, DEFAULTS))


def test_strangers_text_is_printed_as_it_is():
    frame = table("ab", "ba", "aa").replace({"a": "[/INST]", "b": "\x1b[31m[unclear]"})
    text = str(annolab.queue(frame))
    assert "[/INST]" in text and r"\x1b[31m[unclear]" in text


def test_a_screen_leads_with_one_coefficient_and_json_keeps_the_six():
    frame = frame_of(CASES["panel_8x3"])
    result = annolab.agreement(frame)
    assert "Percent agreement is" in flat(result)
    assert "Fleiss" not in flat(result)
    assert len(result.to_dict()["questions"][0]["coefficients"]) == 6
    assert "Fleiss' kappa" in flat(annolab.agreement(frame, all_coefficients=True))


def test_the_methods_paragraph_gives_irrcacs_interval_beside_ours():
    case = CASES["panel_8x3"]
    conger = case["analyses"][0]["coefficients"]["conger"]
    text = annolab.agreement(frame_of(case), methods=True).methods
    ours, classic = (f"{ci[0]:.3f} to {ci[1]:.3f}" for ci in (conger["ci"], conger["irrcac"]["ci"]))
    assert f"95% CI {ours}; classic CI {classic}" in text


def test_a_caveat_is_said_once_for_all_questions():
    frames = [simulated(range(40), 0.3, seed).assign(question=f"q{seed}") for seed in range(3)]
    pd.concat(frames).to_csv("x.csv", index=False)
    text = flat(annolab.check("x.csv"))
    assert [text.count(part) for part in ("A flag does", "Intervals:")] == [1, 1]
    text = flat(annolab.check("x.csv", all_coefficients=True))
    assert [text.count(part) for part in ("Fleiss", "A split of 0", "Intervals:")] == [3, 1, 1]


def test_screens_leave_out_pairs_that_share_under_five_objects():
    frame = table(*["aa.", "bb.", "ab."] * 3, "a.b", "b.a", "a.b", "b.a")
    result = annolab.pairs(frame, top=1)
    assert [pair.reviewers for pair in result.question().pairs] == [("ann", "cy")]
    assert "ann & bo" in flat(result)
    assert "ann & cy" not in flat(result)
    assert "for sharing under 5 objects: 1 pair" in flat(result)
