"""A codebook as a spreadsheet, read and written. All codebooks and labels are simulated."""

import random
from dataclasses import replace
from pathlib import Path

import pytest
from xlsxwriter import Workbook

import annolab
from annolab.codebook.conditions import conditions_text
from annolab.codebook.parsing import codebook_from, parse_codebook
from annolab.codebook.table import codebook_rows
from annolab.core.access import UNRESTRICTED
from annolab.core.codebook import Category, Condition, Question
from annolab.core.errors import InputError
from annolab.features.codebooks.files import write_table
from annolab.ingest.codebook_file import read_codebook
from tests.labels import write

SHEET = """\
Variable,Code,Description,Examples,Only if,Owner
barrier,,Does anything keep them from screening?,,,ana
,Yes,Something does.,c1; c2,,
,,,"Too far, and too dear",,
,No,Nothing does.,,,
type,Cost,<b>Money</b>,,barrier = yes,
type,Time,,,,
,,,“Only in the book”,,
"""
AWKWARD = [
    "yes",
    "010",
    "1.10",
    "=1+1",
    "-1",
    "'-1",
    "a, b",
    "a;b",
    '"q"',
    "x: y",
    "é #",
    "NA",
    "~",
]


def read(text):
    Path("book.csv").write_text(text)
    return codebook_from(read_codebook("book.csv").root).questions


def test_a_sheet_as_people_write_it():
    barrier, kind = read(SHEET)
    assert barrier.definition == "Does anything keep them from screening?"
    assert barrier.categories == (
        Category(
            id="Yes", definition="Something does.", examples=("c1", "c2", "Too far, and too dear")
        ),
        Category(id="No", definition="Nothing does."),
    )
    assert conditions_text(kind.only_if) == "barrier = Yes"


def test_columns_are_told_apart_by_their_company():
    (found,) = read(
        "Variable,Question,Category,Code,Clause\nq,Why?,text,1,2.1 Be kind.\n,,label,2,\n"
    )
    assert (found.name, found.definition, found.clauses) == ("q", "Why?", {"2.1": "Be kind."})
    assert [(c.id, c.aliases) for c in found.categories] == [("text", ("1",)), ("label", ("2",))]
    assert read("Code,Definition\nb,\na,\n")[0] == Question(
        name="label", categories=(Category(id="b"), Category(id="a"))
    )


def test_a_workbook_may_have_a_title_numbers_and_other_sheets():
    with Workbook("book.xlsx") as workbook:
        workbook.add_worksheet("Read me").write(0, 0, "Agreed in March")
        tab = workbook.add_worksheet()
        rows = [["Codebook"], [], ["Variable", "Code", "Type"], ["rating", 3, "Ordinal"], ["", 1]]
        for at, row in enumerate(rows):
            tab.write_row(at, 0, row)
    (found,) = codebook_from(read_codebook("book.xlsx").root).questions
    assert (found.type, [category.id for category in found.categories]) == ("ordinal", ["3", "1"])


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("barrier = yes", "barrier = maybe", 'line 6: "maybe" is not a category of "barrier"'),
        ("type,Time,,,,", "type,cost,,,,", 'line 7: "cost" already names the category on line 6'),
        ("type,Time,,,,", "type,Cost,Fees,,,", 'line 7: "definition" differs from line 6'),
        ("type,Time,,,,", "type,Time,,,barrier = no,", 'line 7: "only if" differs from line 6'),
        (",No,Nothing does.,,,", ",No,,,type = Cost,", "line 5: .*its first row has none"),
        (",No,Nothing", ",,Nothing", "line 5: This definition has no category"),
        ("screening?,,", "screening?,c9,", 'line 2: This row has "example" but no category'),
        ("type,Cost,<b>", "note,,<b>", 'line 6: The question "note" has no categories'),
        ("Only if", "Only iff", 'Did you mean "only if"'),
        ("Code", "Kind", "No column holds the categories"),
    ],
)
def test_a_mistake_is_refused_with_its_row(old, new, said):
    with pytest.raises(InputError, match=said):
        read(SHEET.replace(old, new))


def drawn_questions(draw):
    def some(most):
        return tuple(draw.sample([*AWKWARD, "two\nlines, too", "“q”"], draw.randint(0, most)))

    found = []
    for name in draw.sample(AWKWARD, 3):
        names, valued = draw.sample(AWKWARD, 6), draw.random() < 0.5
        categories = tuple(
            Category(
                id=own,
                definition=" ".join(some(2)) or None,
                value=draw.choice([1e-7, -2.5, 100.0, 1 / 3]) if valued else None,
                aliases=(alias,) * draw.randint(0, 1),
                replaces=some(2),
                split_from=draw.choice([None, *AWKWARD]),
                examples=some(3),
            )
            for own, alias in zip(names[:3], names[3:], strict=True)
        )
        only_if = [Condition(question=q.name, categories=(q.categories[1].id,)) for q in found]
        question = Question(
            name=name,
            definition=" ".join(some(2)) or None,
            only_if=tuple(only_if[: draw.randint(0, 2)]),
            type=draw.choice(["nominal", "ordinal", "multi"]),
            categories=categories,
            weights=draw.choice([None, "linear", ((1, 0.5, 0), (0.5, 1, 0.1), (0, 0.1, 1))]),
            clauses={number: " ".join(some(2)) for number in draw.sample(AWKWARD, 2)},
        )
        unstated = question.type == "nominal" and draw.random() < 0.5
        found.append(replace(question, type_stated=not unstated))
    return tuple(found)


@pytest.mark.parametrize("file", ["book.csv", "book.xlsx"])
def test_a_written_table_loses_nothing(file):
    draw = random.Random(1)
    for _ in range(12):
        questions = drawn_questions(draw)
        write_table(file, codebook_rows(questions), UNRESTRICTED)
        found = read_codebook(file)
        for book in (codebook_from(found.root), parse_codebook(found.source, file)):
            assert book.questions == questions
            assert [q.type_stated for q in book.questions] == [q.type_stated for q in questions]


def test_a_study_keeps_its_codebook_in_spreadsheets(run):
    Path("book.csv").write_text(SHEET)
    assert "Columns not read: Owner" in run("codebook", "add", "book.csv").output
    texts = {"c1": "No <i>bus</i>", "c3": "Too far, and too dear", "c4": "All is well"}
    rows = [(name, text, who, "Yes") for name, text in texts.items() for who in "AB"]
    file = write("a.csv", rows, columns=("id", "text", "coder", "barrier"))
    run("ingest", file, "--round", "r", "--label-column", "barrier")
    with annolab.open() as project:  # one is quoted by its id, and one by its text
        assert project.agreement(fresh=True).question().objects == 1

    write(
        "pool.csv", [("n1", "Never ever seen"), ("n2", "Only in the book")], columns=("id", "text")
    )
    run("next", "pool.csv", "--fresh", "all", "-o", "tasks.csv")
    assert [name in Path("tasks.csv").read_text() for name in ("n1", "n2")] == [True, False]

    run("codebook", "show", "-o", "page.html")
    page = Path("page.html").read_text()
    for text in ("No &lt;i&gt;bus", "&lt;b&gt;Money", "Answer only if barrier = Yes", "keep them"):
        assert text in page
    run("codebook", "show", "-o", "again.xlsx")
    run("codebook", "show", "-o", "again.xlsx")
    assert "no version was added" in run("codebook", "add", "again.xlsx").output
    assert "holds more" in run("codebook", "show", "-o", "book.csv", code=1).output

    run("decide", "r", "c4", "--category", "No", "--cause", "codebook", "--reason", "Well is no.")
    run("codebook", "draft", "-o", "next.csv")
    assert 'Well is no.,,,1,"proposed, from c4"' in Path("next.csv").read_text()
    changes = run("codebook", "diff", "next.csv", "--json").json["changes"]
    assert [(c["kind"], c["after"]) for c in changes] == [
        ("examples", "c4"),
        ("clause_added", "Well is no."),
    ]

    run("erase", "--object", "c3", "--yes")
    for option in ("--source", "--json"):
        assert "too dear" not in run("codebook", "show", option).output

    Path("book.csv").write_text("question,category,replaces\nbarrier,Yes,\n,Never,Nope\n")
    assert "book.csv, line 3" in run("codebook", "add", "book.csv", code=1).output
