"""Skip logic: reading `only if`, and which labels it leaves to count. All labels are simulated."""

import csv
import random
from pathlib import Path

import pytest

import annolab
from annolab.codebook.conditions import conditions_text, parse_conditions
from annolab.codebook.parsing import parse_codebook
from annolab.core.codebook import Category, Condition, Question
from annolab.core.errors import InputError
from tests.labels import write

BOOK = """\
questions:
  barrier:
    definition: Does anything keep them from screening?
    categories: [{id: "Yes", aliases: [y]}, "No", Unsure]
  type:
    only if: barrier = yes
    categories: [Cost, Time]
  amount:
    only_if: type = cost
    categories: [small, large]
"""


@pytest.mark.parametrize(
    ("answers", "applies"),
    [
        ({"barrier": "y", "type": "Cost"}, True),
        ({"barrier": "Yes", "type": "Time"}, False),
        ({"barrier": "No", "type": "Cost"}, False),
        ({"barrier": "No"}, False),
        ({"type": "Time"}, False),
        ({"type": "Cost"}, None),
        ({"barrier": "Yes"}, None),
    ],
)
def test_a_question_applies_only_if_its_whole_chain_does(answers, applies):
    book = parse_codebook(BOOK, "book.yaml")
    assert book.applies(book.question("amount"), answers) is applies


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("BARRIER=y", "barrier = Yes"),
        ("barrier != no", "barrier = Yes or Unsure"),
        ("if barrier = unsure, yes; type == Time", "barrier = Yes or Unsure and type = Time"),
    ],
)
def test_a_condition_may_be_spelt_in_the_usual_ways(text, meant):
    questions = parse_codebook(BOOK, "book.yaml").questions
    assert conditions_text(parse_conditions(text, questions)) == meant


def test_conditions_on_awkward_names_read_back_as_written():
    names = ["a", "b", "a or b", "a, b", 'say "a"', "this and that", "x = 1", "<5", "a; b"]
    categories = tuple(Category(id=name) for name in names)
    questions = [Question(name=name, categories=categories) for name in ("q", "pros and cons?")]
    draw = random.Random(1)
    for _ in range(200):
        conditions = tuple(
            Condition(
                question=question.name,
                categories=tuple(sorted(draw.sample(names, draw.randint(1, 3)), key=names.index)),
            )
            for question in draw.sample(questions, draw.randint(1, 2))
        )
        assert parse_conditions(conditions_text(conditions), questions) == conditions


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("barier = yes", 'not a question of this codebook. Did you mean "barrier"'),
        ("barrier = yess", 'not a category of "barrier". Did you mean "Yes"'),
        ("barrier", "not a condition"),
        ("barrier =", "names no category"),
        ("amount = small", "in a circle: type → amount → type"),
        ("type = Cost", "in a circle: type → type"),
    ],
)
def test_a_wrong_condition_is_refused_with_its_line(text, said):
    with pytest.raises(InputError, match=f"line 6: .*{said}"):
        parse_codebook(BOOK.replace("barrier = yes", text), "book.yaml")


def test_a_condition_follows_its_parents_renamed_category():
    renamed = BOOK.replace('{id: "Yes", aliases: [y]}', '{id: Present, replaces: ["Yes"]}')
    only_if = parse_codebook(renamed, "book.yaml").question("type").only_if
    assert conditions_text(only_if) == "barrier = Present"


COLUMNS = ("id", "coder", "barrier", "type", "amount")
ROWS = [
    ("1", "A", "No", "", ""),
    ("1", "B", "No", "Time", ""),  # contrary
    ("1", "C", "Yes", "Cost", "small"),
    ("2", "A", "Yes", "Cost", "large"),
    ("2", "B", "Yes", "Cost", "large"),
    ("2", "C", "No", "Cost", "small"),  # both contrary
    ("3", "A", "Yes", "Time", ""),
    ("3", "B", "Yes", "Time", ""),
    ("3", "C", "No", "", ""),
    ("4", "A", "Yes", "Cost", "small"),
    ("4", "B", "Yes", "Time", ""),
    ("4", "C", "No", "", ""),
    ("5", "A", "Yes", "", ""),  # the type is missing, and the amount may be
    ("5", "B", "No", "", ""),
    ("5", "C", "No", "", ""),
]


@pytest.fixture
def project():
    Path("book.yaml").write_text(BOOK)
    with annolab.open() as project:
        project.codebook_add("book.yaml")
        yield project


def consensus_in(file):
    with Path(file).open(newline="", encoding="utf-8-sig") as rows:
        return {
            (r["object"], r["question"]): r["label"] or r["source"] for r in csv.DictReader(rows)
        }


def test_a_receipt_tells_missing_answers_from_those_not_asked_and_lists_the_contrary(project):
    file = write("a.csv", ROWS, columns=COLUMNS)
    for receipt in (
        annolab.check(file, codebook="book.yaml", label_column=COLUMNS[2:]).receipt,
        project.ingest(file, round="r", label_column=COLUMNS[2:]),
    ):
        assert (receipt.added, receipt.missing, receipt.inapplicable) == (29, 2, 14)
        assert [(c.object_id, c.reviewer, c.question) for c in receipt.contrary] == [
            ("1", "B", "type"),
            ("2", "C", "type"),
            ("2", "C", "amount"),
        ]


def test_only_an_answer_that_applies_is_owed(project):
    project.ingest(write("a.csv", ROWS, columns=COLUMNS), round="r", label_column=COLUMNS[2:])
    status = project.round_status()
    assert [(p.reviewer, p.missing, p.owed) for p in status.reviewers if p.missing] == [
        ("A", 1, ("5",))
    ]
    assert len(status.contrary) == 3


def test_agreement_is_among_those_to_whom_the_question_applied(project):
    project.ingest(write("a.csv", ROWS, columns=COLUMNS), round="r", label_column=COLUMNS[2:])
    found = project.agreement(question="type").question()
    # A and B on 2, 3 and 4: they agree on 2/3, and by chance on 2/3 × 1/3 + 1/3 × 2/3.
    assert (found.counted.labels, found.kappa.value) == (6, pytest.approx(0.4))
    assert "not counted: 2." in " ".join(found.notes)

    edited = [("2", "C", "Yes", "Cost", "small"), ("3", "A", "No", "Time", "")]
    project.ingest(write("b.csv", edited, columns=COLUMNS), round="r", label_column=COLUMNS[2:])
    assert project.agreement(question="type").question().kappa.value == pytest.approx(0.4)
    revised = project.agreement(question="type", revised=True).question()
    assert (revised.counted.objects, revised.counted.labels) == (2, 5)


def test_an_object_on_which_everyone_skipped_the_question_is_not_fresh_for_it(project):
    again = [(name, who, "Yes", "Time", "") for name in "56" for who in "AB"]
    for name, rows in (("r", ROWS), ("s", again)):
        file = write(f"{name}.csv", rows, columns=COLUMNS)
        project.ingest(file, round=name, label_column=COLUMNS[2:], repeat=name == "s")
    assert project.agreement(question="type", fresh=True).question().objects == 1


def test_a_ruling_on_the_parent_takes_a_moot_split_off_the_queue(project):
    project.ingest(write("a.csv", ROWS, columns=COLUMNS), round="r", label_column=COLUMNS[2:])
    for category, queued in (("Yes", 1), ("No", 0)):
        project.decide("r", "4", question="barrier", category=category)
        assert project.queue(question="type").question().queued == queued


def test_the_parents_final_answer_decides_whether_there_is_a_consensus(project):
    tie = [("6", "A", "Yes", "Time", ""), ("6", "B", "No", "", "")]
    file = write("a.csv", ROWS + tie, columns=COLUMNS)
    project.ingest(file, round="r", label_column=COLUMNS[2:])
    project.decide("r", "3", question="barrier", category="No")
    project.export_consensus("c.csv")
    found = consensus_in("c.csv")
    assert [found[name, "type"] for name in "12346"] == [
        *("does not apply", "Cost", "does not apply", "unresolved", "unresolved")
    ]
    assert [found[name, "amount"] for name in "124"] == ["does not apply", "large", "unresolved"]
    project.export_consensus("d.csv", question="amount")
    assert consensus_in("d.csv") == {key: found[key] for key in found if key[1] == "amount"}


@pytest.mark.parametrize(
    ("more", "label"), [([], "does not apply"), ([("5", "A", "No", "Time")], "Cost")]
)
def test_without_a_codebook_only_a_rule_with_no_exception_is_followed(run, more, label):
    rows = [("1", "A", "No", ""), ("1", "B", "No", ""), ("1", "C", "Yes", "Cost")]
    rows += [("2", "A", "Yes", "Cost"), ("2", "B", "Yes", "Cost"), ("2", "C", "Yes", "Time")]
    file = write("a.csv", [*rows, ("3", "A", "Yes", "Time"), *more], columns=COLUMNS[:4])
    run("ingest", file, "--round", "r", "--label-column", "barrier,type")
    said = run("export", "consensus", "-o", "c.csv").output
    assert [consensus_in("c.csv")[name, "type"] for name in "12"] == [label, "Cost"]
    assert ("unless barrier = Yes" in said) == (not more)


def test_blanks_at_random_suggest_no_rule():
    draw = random.Random(2)
    rows = [
        (
            name,
            who,
            *(draw.choice("aaaaaabbbcd" * 2 + "ef") * (draw.random() > q / 20) for q in range(8)),
        )
        for name in range(40)
        for who in "ABC"
    ]
    questions = [f"q{number}" for number in range(8)]
    with annolab.open() as project:
        file = write("a.csv", rows, columns=("id", "coder", *questions))
        project.ingest(file, round="r", label_column=questions)
        assert not any(q.inferred for q in project.export_consensus("c.csv").questions)
