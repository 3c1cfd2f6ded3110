"""A model's own answer to a parent question counts as a person's does. All labels are simulated."""

from pathlib import Path

import pytest

import annolab
from annolab.core.options.analysis import AnalysisOptions
from annolab.features.monitor.timeline import timeline
from annolab.study.history import QuestionHistory
from tests.features.judge.support import write

BOOK = """\
questions:
  barrier:
    categories: ["yes", "no"]
  type:
    only_if: barrier = yes
    categories: [Cost, Time]
"""


@pytest.fixture
def loaded():
    """Load 60 objects. All agree, but for what `odd` says on the first `size`."""

    def load(barrier, kind, size=10):
        rows = []
        for number in range(60):
            right = ("Cost", "Time")[number % 2]
            rows += [(f"o{number}", who, "yes", right) for who in ("a", "b", "c", "even")]
            odd = (barrier, kind) if number < size else ("yes", right)
            rows.append((f"o{number}", "odd", *odd))
        Path("book.yaml").write_text(BOOK)
        project.codebook_add("book.yaml")
        file = write("labels.csv", rows, ("object", "reviewer", "barrier", "type"))
        project.ingest(file, round="one", models=["even", "odd"])
        return project

    with annolab.open("annolab.db") as project:
        yield load


@pytest.mark.parametrize("kind", ["Cost", ""])
def test_where_a_model_says_that_a_question_does_not_apply_it_is_not_marked_on_it(loaded, kind):
    project = loaded("no", kind)
    report = project.judge()
    found = report.question("type")
    even, odd = found.models
    assert (odd.answered, odd.unanswered, odd.ruled_out) == (50, 0, 10)
    assert (odd.kappa.value, odd.coverage, even.answered) == (1, 1, 60)
    assert [(one.objects, one.broken) for one in found.comparisons] == [(50, 0)]
    assert project.judge(against="odd").question("type").comparisons[0].objects == 50
    assert report.question("barrier").models[1].correct == 50
    assert project.pair("one", "a", "odd", question="type").question().objects == 50
    assert "10 objects on which, by odd's own answers" in " ".join(str(report).split())


def test_a_refusal_on_the_parent_excuses_nothing(loaded):
    odd = loaded("I cannot say", "Cost").judge().question("type").models[1]
    assert (odd.answered, odd.correct, odd.ruled_out) == (60, 55, 0)


def test_a_model_that_rules_everything_out_does_not_pass(loaded):
    project = loaded("no", "Cost", size=60)
    assert project.judge().question("type").models[1].verdict != "pass"
    assert "Too few objects" in str(project.judge(question="type"))
    assert not project.gate(model="odd", min=0.5, question="type")


def test_a_model_disputes_no_lone_label_where_it_ruled_the_question_out():
    rows = [(f"o{number}", "a", "yes", "Cost") for number in range(6)]
    rows += [(f"o{number}", "bot", "no" if number < 4 else "yes", "Time") for number in range(6)]
    Path("book.yaml").write_text(BOOK)
    with annolab.open("annolab.db") as project:
        project.codebook_add("book.yaml")
        file = write("labels.csv", rows, ("object", "reviewer", "barrier", "type"))
        project.ingest(file, round="one", models="bot")
        queue = project.queue("one", against="bot").question("type").queue
        assert sorted(entry.name for entry in queue) == ["o4", "o5"]
        with project.reading() as study:
            found = timeline(QuestionHistory(study, "type"), study.rounds(), AnalysisOptions())
            assert len(found.against_models.rows) == 2
