"""Ordered questions: declared, only recognised, or in a rubric. All labels are simulated."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import cohen_kappa_score

import annolab
from annolab.core.errors import InputError, UsageError
from tests.features.analyses.support import simulated
from tests.features.analyses.test_singles import CASES
from tests.screens import flat
from tests.tools.loopback import PERSONAL, Studio, serving
from tests.tools.support import annotation, picked, task

SENTIMENT = CASES / "declared-ordinal" / "sentiment.csv"


def near_misses(names="1 2 3 4 5 6 7", objects=300, reviewers=("ann", "bo")):
    """Each reviewer is one point off half of the time."""
    rng, names = np.random.default_rng(0), np.array(names.split())
    truth = rng.integers(len(names), size=objects)
    frames = []
    for reviewer in reviewers:
        given = (truth + rng.choice([-1, 0, 0, 1], size=objects)).clip(0, len(names) - 1)
        frames.append(
            pd.DataFrame({"object": range(objects), "reviewer": reviewer, "label": names[given]})
        )
    return pd.concat(frames)


def cohen(frame, weights=None, labels=None):
    first, second = (part["label"] for _, part in frame.groupby("reviewer"))
    return cohen_kappa_score(first, second, weights=weights, labels=labels)


@pytest.mark.parametrize("by", ["codebook", "ingest", "analysis"])
def test_a_declared_scale_leads_with_linear_weights_and_names_them(db, run, by):
    if by == "codebook":
        run("codebook", "add", CASES / "declared-ordinal" / "ordinal.yaml")
    declared = ["--type", "ordinal"]
    run("ingest", SENTIMENT, "--round", "r", *(declared if by == "ingest" else []))
    given = declared if by == "analysis" else []
    (found,) = run("agreement", "--json", *given).json["questions"]
    assert found["coefficients"]["conger"]["value"] == approx(0.577, abs=5e-4)
    assert (found["type"], found["weights"]) == ("ordinal", "linear")
    for command in ("agreement", "rounds", "reviewers"):
        assert "Conger's kappa (linear weights) is 0.58" in flat(run(command, *given))
    assert "with linear weights" in flat(run("agreement", "--methods", *given))
    run("report", "-o", "r.html", *given)
    assert "(linear weights) is 0.58" in Path("r.html").read_text(encoding="utf-8")
    plain = flat(run("agreement", "--weights", "identity", *given))
    assert "Conger's kappa (unweighted) is 0.34" in plain


def test_a_codebooks_own_choice_of_no_weights_stands(run):
    listed = "type: ordinal\n    weights: identity\n    categories: [1, 2, 3, 4, 5]"
    Path("book.yaml").write_text(f"questions:\n  label:\n    {listed}\n")
    found = annolab.check(SENTIMENT, codebook="book.yaml").question()
    assert (found.weights, found.standing.side) == ("identity", "below")


@pytest.mark.parametrize("given", [{}, {"categories": "1,2,3,4,5,6,7"}])
def test_a_scale_that_is_only_recognised_gets_no_verdict_where_weights_decide_it(given):
    frame = near_misses()
    assert cohen(frame) < 0.45 < 0.6 < cohen(frame, "linear")
    result = annolab.agreement(frame, **given)
    found = result.question()
    assert (found.kappa.value, found.standing.side) == (approx(cohen(frame)), None)
    assert found.standing.linear.value == approx(cohen(frame, "linear"))
    assert "No verdict" in flat(result)
    assert "--type ordinal or --type nominal" in flat(result)
    assert "clearly" not in flat(result)


@pytest.mark.parametrize(
    ("given", "side"),
    [
        ({"type": "ordinal"}, "above"),
        ({"type": "nominal"}, "below"),
        ({"weights": "linear"}, "above"),
        ({"weights": "identity"}, "below"),
        ({"target": 0.2}, "above"),
        ({"target": 0.9}, "below"),
    ],
)
def test_a_declaration_or_a_target_on_one_side_of_both_settles_it(given, side):
    assert annolab.agreement(near_misses(), **given).question().standing.side == side


def test_pairs_on_an_undeclared_scale_are_not_called_low_for_their_near_misses():
    frame = near_misses(reviewers=("ann", "bo", "cy"))
    assert annolab.pairs(frame).question().flag_counts["below_target"] == 0
    assert annolab.pairs(frame, type="nominal").question().flag_counts["below_target"] == 3


def test_an_ordinal_question_with_no_known_order_gets_no_verdict():
    order = ["nil", "faint", "plain", "loud"]
    frame = near_misses(" ".join(order))
    result = annolab.agreement(frame, type="ordinal")
    assert result.question().standing.side is None
    assert "--categories" in flat(result)
    listed = annolab.agreement(frame, type="ordinal", categories=order)
    assert listed.kappa.value == approx(cohen(frame, "linear", order))


@pytest.mark.parametrize(
    "given", [["--type", "tone=ordinal"], ["--type", "t*e=ordinal"], ["--weights", "linear"]]
)
def test_one_call_scores_a_rubric_of_ordered_and_unordered_questions(run, given):
    tone, topic = near_misses(), simulated(range(300), reviewers="ann bo")
    pd.concat([tone.assign(question="tone"), topic.assign(question="topic")]).to_csv(
        "x.csv", index=False
    )
    run("ingest", "x.csv", "--round", "r")
    for command in (["agreement"], ["check", "x.csv"]):
        found = run(*command, *given, "--json").json["questions"]
        assert [one["weights"] for one in found] == ["linear", "identity"]
        assert [one["coefficients"]["conger"]["value"] for one in found] == approx(
            [cohen(tone, "linear"), cohen(topic)]
        )


def test_a_list_of_categories_orders_the_questions_that_use_them(run):
    order = ["nil", "faint", "plain", "loud"]
    tone, topic = near_misses(" ".join(order)), simulated(range(300), reviewers="ann bo")
    with annolab.open("a.db") as project:
        project.ingest(
            pd.concat([tone.assign(question="tone"), topic.assign(question="topic")]), round="r"
        )
        found = project.agreement(categories=order, weights="linear")
        assert found.question("tone").kappa.value == approx(cohen(tone, "linear", order))
        assert found.question("topic").kappa.value == approx(cohen(topic))
        with pytest.raises(InputError, match='type= names "tine"'):
            project.agreement(type="tine=ordinal")
        with pytest.raises(UsageError, match='cannot be analysed as "multi"'):
            project.agreement(type="tone=multi")


def test_weights_for_a_rubric_pass_over_a_codebooks_unordered_list():
    tone, topic = near_misses(), simulated(range(300), reviewers="ann bo")
    pd.concat([tone.assign(question="tone"), topic.assign(question="topic")]).to_csv(
        "x.csv", index=False
    )
    Path("book.yaml").write_text(
        "questions:\n"
        "  tone: {type: ordinal, categories: [1, 2, 3, 4, 5, 6, 7]}\n"
        "  topic: {categories: [a, b, c]}\n"
    )
    found = annolab.check("x.csv", codebook="book.yaml", weights="quadratic")
    assert found.question("tone").kappa.value == approx(cohen(tone, "quadratic"))
    assert found.question("topic").kappa.value == approx(cohen(topic))


def test_the_gate_and_the_report_wait_for_an_undeclared_scale_to_be_declared(run):
    near_misses().to_csv("x.csv", index=False)
    run("ingest", "x.csv", "--round", "r")
    assert "No verdict" in run("gate", "--min", 0.6, code=4).stdout
    run("gate", "--min", 0.6, "--type", "ordinal")
    run("gate", "--min", 0.6, "--type", "nominal", code=3)
    run("report", "-o", "r.html")
    page = Path("r.html").read_text(encoding="utf-8")
    assert "No verdict" in page
    assert "well enough" not in page


def test_compare_gives_no_verdict_where_an_undeclared_scale_turns_the_change_round():
    earlier = near_misses(objects=600)
    later = earlier.assign(object=earlier["object"] + 600)
    ann = later[later["reviewer"] == "ann"]
    far = ann["label"].map(lambda point: "7" if int(point) < 4 else "1")
    later = pd.concat(
        [ann, ann.assign(reviewer="bo", label=far.where(ann["object"] % 3 == 0, ann["label"]))]
    )
    assert cohen(later) > cohen(earlier)
    assert cohen(later, "linear") < cohen(earlier, "linear")
    assert annolab.compare(earlier, later).verdict is None
    assert "--type ordinal" in flat(annolab.compare(earlier, later))
    assert annolab.compare(earlier, later, type="nominal").verdict == "generalised"
    assert annolab.compare(earlier, later, type="ordinal").verdict == "worse"


def test_a_forced_choice_scale_has_no_gap_in_its_middle():
    order = ["strongly_disagree", "disagree", "agree", "strongly_agree"]
    frame = near_misses(" ".join(order))
    assert annolab.agreement(frame, type="ordinal").kappa.value == approx(
        cohen(frame, "linear", order)
    )


@pytest.mark.parametrize(
    ("names", "given"), [("1 2 3 4 5 6 7", []), ("nil faint plain loud", ["--type", "ordinal"])]
)
def test_a_draft_that_is_added_unedited_settles_nothing(db, run, names, given):
    near_misses(names).to_csv("x.csv", index=False)
    run("ingest", "x.csv", "--round", "r", *given)
    run("codebook", "draft", "-o", "draft.yaml")
    assert "type: undecided" in Path("draft.yaml").read_text(encoding="utf-8")
    run("codebook", "add", "draft.yaml", "--round", "r")
    assert "No verdict" in run("gate", "--min", 0.6, code=4).stdout
    ordered = run(
        "agreement", "--type", "ordinal", "--categories", ",".join(names.split()), "--json"
    )
    found = ordered.json["questions"][0]["coefficients"]["conger"]["value"]
    assert found == approx(cohen(near_misses(names), "linear", names.split()))
    text = Path("draft.yaml").read_text(encoding="utf-8").replace("undecided", "nominal")
    Path("draft.yaml").write_text(text, encoding="utf-8")
    run("codebook", "add", "draft.yaml", "--round", "r")
    run("gate", "--min", 0.6, code=3)


def test_a_type_at_ingest_counts_beside_a_silent_codebook_and_cannot_contradict_one():
    book = "questions:\n  label: {categories: [1, 2, 3, 4, 5]%s}\n"
    Path("silent.yaml").write_text(book % "")
    Path("stated.yaml").write_text(book % ", type: nominal")
    assert annolab.check(SENTIMENT, codebook="silent.yaml").question().weights == "identity"
    assert (
        annolab.check(SENTIMENT, codebook="silent.yaml", type="ordinal").question().weights
        == "linear"
    )
    with pytest.raises(UsageError, match="codebook says"):
        annolab.check(SENTIMENT, codebook="stated.yaml", type="ordinal")


def test_a_tools_radio_buttons_do_not_say_that_numbers_are_no_scale(monkeypatch):
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", PERSONAL)
    frame = near_misses()
    tasks = [
        task(
            n,
            *(
                annotation(2 * n + u, u + 1, picked(label, question="tone"))
                for u, label in enumerate(own["label"])
            ),
        )
        for n, own in frame.groupby("object")
    ]
    users = [{"id": n, "email": f"{n}@example.com"} for n in (1, 2)]
    choices = "".join(f'<Choice value="{point}"/>' for point in range(1, 8))
    config = f'<View><Choices name="tone" toName="text">{choices}</Choices></View>'
    with (
        serving(Studio({"label_config": config}, users, tasks)) as studio,
        annolab.open() as project,
    ):
        project.pull_label_studio(studio.url, 1, round="r")
        assert project.agreement().question().standing.withheld


def test_a_frame_remembers_its_list_of_categories_and_no_type():
    order = ["nil", "faint", "plain", "loud"]
    frame = near_misses(" ".join(order))
    frame.to_csv("x.csv", index=False)
    read = annolab.read("x.csv", categories=order)
    assert annolab.agreement(read).kappa.value == approx(cohen(frame))
    assert annolab.agreement(read, weights="linear").kappa.value == approx(
        cohen(frame, "linear", order)
    )


def test_check_takes_one_list_of_categories_for_a_rubric():
    order = ["nil", "faint", "plain", "loud"]
    tone, topic = near_misses(" ".join(order)), simulated(range(300), reviewers="ann bo")
    pd.concat([tone.assign(question="tone"), topic.assign(question="topic")]).to_csv(
        "x.csv", index=False
    )
    found = annolab.check("x.csv", categories=order, type="tone=ordinal")
    assert found.question("tone").kappa.value == approx(cohen(tone, "linear", order))
    assert found.question("topic").kappa.value == approx(cohen(topic))
