"""Several questions as one table, the queue object by object, and the methods of a whole study."""

from html.parser import HTMLParser
from pathlib import Path

import pandas as pd
import pytest

import annolab
import annolab.project  # registers every screen
from annolab.features.compare.compute import compare
from annolab.features.gate.compute import gate
from annolab.features.reviewers.compute import reviewers
from annolab.features.rounds.compute import rounds
from tests.features.analyses.support import DEFAULTS, Project, simulated, table
from tests.screens import flat

CASES = Path(__file__).parents[2] / "cases" / "rubric"
# Chance agreement is 1/2 in the first three, so kappa is 2 × agreement − 1.
RUBRIC = {
    "half": ("aa", "ab", "bb", "bb"),
    "full": ("aa", "aa", "bb", "bb"),
    "none": ("aa", "ab", "ba", "bb"),
    "unused": ("aa", "aa", "aa", "aa"),
}


def rubric(**questions):
    return pd.concat(table(*rows).assign(question=name) for name, rows in questions.items())


def twelve(objects, seed):
    """Long names, rare categories, a scale that nobody declared and a question with one answer."""
    kinds = ["ab"] * 5 + ["a" * 14 + "b"] * 3 + ["1234"] * 3 + ["a"]
    return pd.concat(
        simulated(objects, 0.3 + n / 20, seed + n, categories=categories).assign(
            question=f"Does the comment mention topic number {n}?"
        )
        for n, categories in enumerate(kinds)
    )


def order_on_screen(result, names):
    cells = [line.strip("│ ").split(" ")[0] for line in str(result).splitlines()]
    return [cell for cell in cells if cell in names][: len(names)]


def test_the_worst_comes_first_and_the_mean_says_what_it_leaves_out():
    result = annolab.agreement(rubric(**RUBRIC))
    found = result.to_dict()
    assert [one["question"] for one in found["questions"]] == list(RUBRIC)
    rows = [(one["question"], one["value"]) for one in found["summary"]["questions"]]
    assert rows == [("none", 0), ("half", 0.5), ("full", 1), ("unused", None)]
    assert (result.summary.mean, result.summary.left_out) == (0.5, ("unused",))
    assert order_on_screen(result, RUBRIC) == ["none", "half", "full", "unused"]
    assert "Over 3 of 4 questions the mean kappa is 0.50; it leaves out unused." in flat(result)
    assert "unused – Undefined: only one category was used" in flat(result)
    assert "Unanimous on 3 of 4" in flat(annolab.agreement(rubric(**RUBRIC), question="half"))


def test_the_overall_figure_of_the_case(run):
    found = run("check", CASES / "overall.csv", "--label-column", "pos,case,num", "--json").json
    values = [one["value"] for one in found["summary"]["questions"]]
    assert values == pytest.approx([0.48, 0.70, 0.79], abs=0.005)
    assert found["summary"]["mean"] == pytest.approx((0.48 + 0.70 + 0.79) / 3, abs=0.005)


def test_a_mean_of_unlike_coefficients_says_so():
    # With linear weights, agreement is 5/6 and chance 1/2.
    frame = rubric(half=RUBRIC["half"], none=RUBRIC["none"], score=("11", "23", "33"))
    result = annolab.agreement(frame, type="score=ordinal", methods=True)
    means = [(one.weights, one.value) for one in result.summary.means]
    assert result.summary.mixed and means == [("identity", 0.25), ("linear", pytest.approx(2 / 3))]
    assert "a mean of unlike coefficients" in result.methods
    text = flat(annolab.agreement(frame, type="score=ordinal"))
    assert (
        "mixes different" in text and "(a) 0.67" in text and "(a) is Cohen's kappa (linear" in text
    )


def test_f1_shares_no_mean_with_kappa():
    marks = table("aa", "ab").assign(question="marks", start=0, end=2, text="some text")
    summary = annolab.agreement(pd.concat([rubric(half=RUBRIC["half"]), marks])).summary
    assert (summary.mean, summary.left_out, summary.mixed) == (0.5, ("marks",), False)


def test_twelve_questions_fit_a_screen_with_their_warnings(run):
    first, second = twelve(range(45), 0), twelve(range(30, 90), 20)
    pd.concat([first.assign(round="r1"), second.assign(round="r2")]).to_csv("x.csv", index=False)
    screens = [run("check", "x.csv").output, annolab.agreement(second)]
    screens.append(annolab.compare(first, second))
    for screen in screens:
        lines = str(screen).splitlines()
        assert len(lines) <= 50 and max(map(len, lines)) <= 80
        assert "only one category was used" in flat(screen) and "… 10?" in flat(screen)
    for screen in screens[:2]:
        assert flat(screen).count("One category dominates") == 1
    assert "Every question – Only some objects were repeated" in flat(screens[2])


def test_a_good_mean_does_not_pass_a_failing_question():
    skills = {"good": 1, "bad": 0.1, "fine": 1}
    frames = (simulated(range(60), skill).assign(question=name) for name, skill in skills.items())
    result = gate(Project(pd.concat(frames)), None, DEFAULTS, minimum=0.5)
    assert result.summary.mean > 0.5 and result.exit_code == 3
    assert order_on_screen(result, skills)[0] == "bad" and "1 failed, 2 passed" in flat(result)


def test_a_fall_leads_the_comparison_and_each_round_has_its_mean():
    def round_of(objects, **skills):
        return pd.concat(simulated(objects, s).assign(question=q) for q, s in skills.items())

    study = Project(round_of(range(60), up=0.2, down=1), round_of(range(60, 120), up=1, down=0.2))
    result = compare(study, None, None, DEFAULTS)
    rows = [(row.question, row.verdict) for row in result.summary.questions]
    assert rows == [("down", "worse"), ("up", "generalised")] and "1 fell; 1 rose" in flat(result)
    listed = rounds(
        Project(rubric(**RUBRIC), rubric(full=RUBRIC["full"], x=RUBRIC["half"])), DEFAULTS
    )
    assert [row["summary"]["mean"] for row in listed.to_dict()["rounds"]] == [0.5, 0.75]
    assert "not all of the same questions" in flat(listed)


def test_reviewers_are_summed_over_all_questions_however_few_are_listed():
    apart = table(*["aaab", "bbba"] * 15).assign(question="apart")
    same = table(*["aaaa", "bbbb"] * 15).assign(question="same")
    result = reviewers(Project(pd.concat([same, apart])), None, DEFAULTS, top=1)
    (first,) = result.to_dict()["overall"]
    assert (first["reviewer"], first["labels"], first["outlier_on"]) == ("di", 60, ["apart"])
    assert "di disagrees more than colleagues do on 1 of 2 questions" in flat(result)


def test_the_queue_goes_object_by_object():
    result = annolab.queue(rubric(**RUBRIC))
    listed = [(one["object"], list(one["questions"])) for one in result.to_dict()["objects"]]
    assert listed == [("o2", ["half", "none"]), ("o3", ["none"])]
    assert "split on 2 of 4 objects, in 3 answers" in flat(result)
    rows = annolab.queue(rubric(**RUBRIC), top=1).rows()
    assert [(row["object"], row["question"]) for row in rows] == [("o2", "half"), ("o2", "none")]
    assert not annolab.queue(rubric(full=RUBRIC["full"], unused=RUBRIC["unused"])).objects


class Cells(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data)


def test_the_methods_cover_the_whole_study_in_every_format(run):
    name = r"<script>R&D_50% \input{x} [$]"
    main = rubric(**{"half": (*RUBRIC["half"], "a.", ".b", "a.", ".b"), name: RUBRIC["none"]})
    pilot = rubric(**{"half": RUBRIC["full"], name: RUBRIC["half"]})
    pilot["object"] += "p"
    with annolab.open() as project:
        project.ingest(pd.concat([pilot.assign(round="pilot"), main.assign(round="main")]))
        project.decide("main", "o2", question="half", category="a", cause="slip")
        project.decide("main", "o3", question=name, cause="ambiguous")
        project.decide("pilot", "o2p", question=name, category="a")
        text = project.agreement(output="m.html").methods
    for part in (
        '2 rounds: "pilot" (4 objects, 2 reviewers, mean kappa 0.750); "main" (8 objects',
        "Two or more labelled 4 of the objects (50%)",
        "with a mean of 0.250",
        "disagreed in 3 cases; rulings settled 1, which left 2",
        "1 to slips and 1 to ambiguous objects",
        "The other rounds had 1 ruling",
    ):
        assert part in text
    assert "\n" not in text and "ann" not in text.replace("annolab", "")
    page = Cells(Path("m.html").read_text(encoding="utf-8"))
    assert {name, text, "0.500"} <= set(page.texts) and "script" not in page.tags
    run("agreement", "--methods", "-o", "m.tex")
    source = Path("m.tex").read_text(encoding="utf-8")
    spelt = r"\textless{}script\textgreater{}R\&D\_50\% \textbackslash{}input\{x\} {[}\${]} & 4 &"
    assert spelt in source and source.count(r"\begin{tabular}") == 1
    assert ".tex for LaTeX" in flat(run("agreement", "-o", "m.docx", code=2))
    assert "half · gave b; ruled a" in flat(run("feedback", "bo", "--round", "main"))


def test_a_round_of_repeats_shows_each_questions_change_on_them():
    half, full = RUBRIC["half"] * 3, RUBRIC["full"] * 3
    text = flat(annolab.compare(rubric(up=half, down=full), rubric(up=full, down=half)))
    assert "2 had under 10 fresh objects" in text
    assert "+0.50 few fresh" in text and "−0.50 few fresh" in text


def test_a_queue_of_many_questions_lists_fewer_objects_unless_asked(run):
    rubric(**{f"q{n}": ("ab",) * 5 for n in range(80)}).to_csv("x.csv", index=False)
    run("ingest", "x.csv", "--round", "r")
    assert run("queue").output.count("q79") == 3
    assert run("queue", "--top", "20").output.count("q79") == 5


def test_a_papers_notes_are_lettered_in_order_and_one_question_has_no_mean(run):
    rows = [
        (f"o{n}", who, question, str(1 + (n + (who == "bo" and n < slips)) % 3))
        for question, slips in (("p", 1), ("q", 1), ("r", 2), ("s", 9))
        for n in range(20)
        for who in ("ann", "bo")
    ]
    pd.DataFrame(rows, columns=["object", "reviewer", "question", "label"]).to_csv(
        "x.csv", index=False
    )
    run("ingest", "x.csv", "--round", "r", "--type", "r=ordinal", "--type", "s=numeric")
    table = run("agreement", "--methods").output
    assert table.index("(a)") < table.index("(b)") and "Mean" in table
    run("agreement", "--methods", "--question", "p", "-o", "one.html")
    assert "Mean" not in Path("one.html").read_text("utf-8")


def test_the_overviews_commands_can_be_copied(run):
    Path("x.csv").write_text("object,reviewer,label\no,ann,a\no,bo,b\n")
    run("ingest", "x.csv", "--round", "week 1")
    lines = run().output.splitlines()
    assert 'Measure agreement: annolab agreement "week 1"' in lines
    assert "Draw the next round: annolab next POOL --fresh 50 --repeat 10 -o tasks.csv" in lines
