"""A newcomer's gate, and their round. All labels are simulated."""

from math import comb
from pathlib import Path

import pytest

import annolab
from annolab.core.errors import InputError, UsageError
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.options.reading import ReadOptions
from annolab.features.gate.newcomer import gate_reviewer
from annolab.ingest.cleaning import clean
from annolab.ingest.parsing import parse_sources
from annolab.study.memory import MemoryStudy
from annolab.study.onboarding import team_rounds
from tests.labels import write

COLUMNS = ("round", "object", "question", "reviewer", "label", "gold")


def study_of(rows, **reading):
    options = ReadOptions.of(
        {"gold_column": "gold", "round_column": "round", "question_column": "question", **reading}
    )
    return MemoryStudy(
        clean(parse_sources([write("a.csv", rows, columns=COLUMNS)], options), options)
    )


def gated(rows, bar=0.8, within=None, **reading):
    return gate_reviewer(study_of(rows, **reading), None, AnalysisOptions(), "dana", bar, within)


def answers(right, size, question="q"):
    return [("r", f"o{i}", question, "dana", "ab"[i >= right], "a") for i in range(size)]


@pytest.mark.parametrize(
    ("right", "size", "verdict"),
    [
        (0, 1, "undecided"),
        (0, 3, "fail"),
        (16, 16, "undecided"),
        (17, 17, "pass"),
        (18, 20, "undecided"),
        (12, 20, "undecided"),
        (11, 20, "fail"),
        (56, 60, "pass"),
    ],
)
def test_the_verdict_is_the_exact_binomial_tests(right, size, verdict):
    chances = [comb(size, k) * 0.8**k * 0.2 ** (size - k) for k in range(size + 1)]
    tails = {"pass": sum(chances[right:]), "fail": sum(chances[: right + 1])}
    assert next((name for name, tail in tails.items() if tail < 0.025), "undecided") == verdict
    assert gated(answers(right, size)).verdict == verdict


def test_a_few_right_answers_say_how_many_are_needed():
    found = gated(answers(5, 5))
    assert found.accuracy.ci == pytest.approx((0.025 ** (1 / 5), 1))
    assert (found.exit_code, found.objects_needed) == (4, 17)


def many_questions(size, right=lambda question: 1_000):
    return [row for q in range(12) for row in answers(right(q), size, f"q{q}")]


def test_many_questions_do_not_make_up_for_few_objects():
    assert gated(many_questions(16)).verdict == "undecided"
    assert gated(many_questions(17)).verdict == "pass"
    # Wrong on everything in two objects of twenty is 18 of 20, and not 216 of 240.
    clustered = gated(many_questions(20, lambda question: 18))
    assert clustered.accuracy.ci == pytest.approx(gated(answers(18, 20)).accuracy.ci)


def test_objects_with_more_answers_weigh_more_and_so_are_worth_fewer():
    # Twenty objects with one answer, and one with twelve: 32² / (20 + 12²) of them.
    found = gated(answers(21, 21, "q0") + many_questions(1)[1:])
    assert found.accuracy.ci == pytest.approx((0.025 ** (164 / 32**2), 1))


def test_easy_questions_do_not_hide_one_that_is_clearly_below():
    found = gated(many_questions(20, lambda question: 8 if question == 3 else 20))
    assert (found.verdict, found.questions[0].question, found.accuracy.value) == (
        "fail",
        "q3",
        0.95,
    )


def test_leaving_the_hard_question_blank_is_no_pass():
    hard = [("r", f"o{i}", "hard", "ana", "a", "a") for i in range(20)]
    found = gated(answers(20, 20) + hard)
    assert (found.verdict, found.waits_for_blanks) == ("undecided", True)


def test_ticks_must_all_match_and_a_score_must_be_near():
    ticks = [("r", f"o{i}", "q", "dana", given, "a;b") for i, given in enumerate(["b;a", "a"])]
    assert gated(ticks, multi=";").correct == 1
    scores = [("r", f"o{i}", "q", "dana", given, "0.1") for i, given in enumerate(["0.4", "0.5"])]
    assert gated(scores, within=0.3, type={"q": "numeric"}).correct == 1
    with pytest.raises(UsageError, match="--within"):
        gated(scores, type={"q": "numeric"})


def test_a_ranking_earns_the_share_of_pairs_that_it_orders_rightly():
    rows = [("r", "o", "q", "dana", "b > a > c", "a > b > c")]
    assert gated(rows, type={"q": "ranking"}).correct == pytest.approx(2 / 3)


def test_a_span_that_only_overlaps_is_half_right():
    rows = [(name, "dana", "place", 0, 10) for name in ("exact", "overlaps", "apart")]
    with annolab.open() as project:
        file = write("a.csv", rows, "start", "end")
        project.ingest(file, round="r", start_column="start", end_column="end")
        for name, where in (("exact", "0-10"), ("overlaps", "0-9"), ("apart", "20-30")):
            project.decide("r", name, category=f"place:{where}")
        assert project.gate(reviewer="dana", accuracy=0.8).correct == 1.5


def labelled(round_name, people, objects, gold=()):
    return [(round_name, o, "q", who, "a", "a" * (o in gold)) for o in objects for who in people]


@pytest.mark.parametrize(
    ("later", "is_onboarding"),
    [
        (labelled("s", "D", "uv"), True),
        (labelled("s", "D", "uvw"), True),
        (labelled("s", "D", "xy", gold="xy"), True),
        (labelled("s", "DE", "uv"), True),
        (labelled("s", "D", "u") + labelled("t", "D", "v"), True),
        (labelled("onboarding", "DE", "xy"), True),
        (labelled("s", "D", "w"), False),
        (labelled("s", "D", "ux"), False),
        (labelled("s", "DE", "uvw"), False),
        (labelled("s", "DE", "xy", gold="xy"), False),
        (labelled("s", "AD", "uv"), False),
        (labelled("onboarding", "AB", "xy"), False),
    ],
)
def test_an_onboarding_round_has_only_newcomers_and_adds_no_object(later, is_onboarding):
    study = study_of(labelled("r", "AB", "uvw", gold="uv") + later)
    assert (len(team_rounds(study)) == 1) == is_onboarding


def test_a_newcomer_is_gated_and_their_round_is_no_default(run):
    Path("book.csv").write_text("question,category,example\nq,a,r0\nq,b,\n")
    run("codebook", "add", "book.csv")
    for name in "rs":
        rows = [(f"{name}{i}", who, "ab"[i % 2], "ab"[i % 2]) for i in range(20) for who in "AB"]
        run("ingest", write(f"{name}.csv", rows, "gold"), "--round", name, "--gold-column", "gold")
    rows = [(f"r{i}", "dana", "a") for i in range(20)]
    run("ingest", write("dana.csv", rows), "--round", "t", "--repeat")
    run("decide", "s", "s0", "--category", "b")
    gate = ("gate", "--reviewer", "dana", "--accuracy", "0.8")
    assert "Failed: dana has 9 of 19 answers right" in run(*gate, code=3).output
    assert "go together" in run(*gate[:3], code=2).output

    mended = [(f"r{i}", "dana", "ab"[i % 2]) for i in range(20)]
    run("ingest", write("dana.csv", mended), "--round", "t")
    with annolab.open() as project:
        assert not project.gate(reviewer="dana", accuracy=0.8)
        assert project.gate(reviewer="dana", accuracy=0.8, revised=True)
        assert project.gate("s", reviewer="A", accuracy=0.8).correct == 19
        with pytest.raises(InputError, match="no object with a gold answer or a ruling in round"):
            project.gate("s", reviewer="dana", accuracy=0.8)
        assert project.overview().latest.round_name == "s"
        for result in (project.agreement(), project.gate(min=0.6), project.queue()):
            assert result.round_name == "s"
        for anonymise in (False, True):
            assert project.report("page.html", anonymise=anonymise).to_dict()["round"] == "s"
        assert project.agreement("t").round_name == "t"
        assert project.compare().to_dict() == project.compare("r", "s").to_dict()
