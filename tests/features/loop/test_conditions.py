"""Skip logic: reading `only if`, and which labels it leaves to count. All labels are simulated."""

import random

import pytest

from annolab.codebook.conditions import conditions_text, parse_conditions
from annolab.codebook.parsing import parse_codebook
from annolab.core.codebook import Category, Condition, Question
from annolab.core.errors import InputError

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
