"""What becomes of each kind of value."""

import pytest

from annolab.core.codebook import Category, Codebook, Question
from annolab.core.formulas import guard
from annolab.core.known import Known
from annolab.core.study import Round
from annolab.core.table import QuestionInfo
from tests.ingest.helpers import HEADER, answers, lines, load, refusal, triples, workbook, write


def labelled(*labels):
    return HEADER + "".join(f'o{i},ana,"{label}"\n' for i, label in enumerate(labels))


def codebook(*categories, name="label", kind="nominal"):
    listed = tuple(c if isinstance(c, Category) else Category(id=c) for c in categories)
    return Codebook(name="v2", questions=(Question(name=name, type=kind, categories=listed),))


def test_ids_are_text():
    ids = ["007", "7", "1234567890123456789", "1234567890123456788", " é", "e\u0301 ", "NA"]
    table = load(HEADER + lines([name, f"r{i}", "x"] for i, name in enumerate(ids)))
    assert table.objects.names == [*ids[:4], "é", "NA"]


def test_workbook_cells_are_read_as_typed():
    rows = [["id", "rater", "label"], [7, 1, True], [7.5, 1, 1], ["007", 1, False]]
    assert triples(load(workbook({"S": rows}))) == [
        ("7", "1", "1"),
        ("7.5", "1", "1"),
        ("007", "1", "FALSE"),
    ]


def test_the_commonest_spelling_wins_and_the_rest_are_counted():
    table = load(HEADER + "1,Ana,Yes\n2,Ana,Yes\n3,ana ,YES\n4,ANA,no\n5,Ana,yes \n")
    assert answers(table) == ["Yes", "Yes", "Yes", "no", "Yes"]
    assert table.labels.reviewers.values == ["Ana"]
    assert table.reading.respelt == 3


def test_stored_spellings_win():
    known = Known(
        rounds=[Round(name="Pilot", questions={})],
        categories={"label": ["Yes"]},
        reviewer=lambda name: {"ben": "Ben B."}.get(name.lower()),
    )
    table = load(HEADER + "1,2,yes\n2,2,yes\n", known, round="pilot", alias="2=BEN")
    assert triples(table, "Pilot") == [("1", "Ben B.", "Yes"), ("2", "Ben B.", "Yes")]


@pytest.mark.parametrize(
    ("typed", "stored", "expected"),
    [
        (["TRUE", "1", "1", "0.0"], [], ["1", "1", "1", "0.0"]),
        (["TRUE", "false"], ["0", "1"], ["1", "0"]),
        (["TRUE", "1", "2"], ["TRUE"], ["TRUE", "1", "2"]),
        (["1.1", "1.9", "1.10"], [], ["1.1", "1.9", "1.10"]),
        (["1.0", "unsure"], ["1"], ["1", "unsure"]),
        (["None", "x", "NaN", "null", "#N/A", " ", "[]"], [], ["None", "x"]),
        (["1", "NA", "-", "?", "2"], [], ["1", "2"]),
        (["NA", "x"], ["NA"], ["NA", "x"]),
        (["[unclear]", "[1, 2]"], [], ["[unclear]", "[1, 2]"]),
    ],
)
def test_categories(typed, stored, expected):
    table = load(labelled(*typed), Known(categories={"label": stored}))
    assert answers(table) == expected
    assert table.reading.missing == len(typed) - len(expected)
    assert len(table.labels) == len(typed)


@pytest.mark.parametrize("token", ["NA", "N/A", "-", "--", "?"])
def test_tokens_that_may_mean_no_label(token):
    content = labelled("yes", token)
    message = refusal(content)
    assert all(part in message for part in ("line 3", "--missing", "--keep"))
    assert answers(load(content, keep=token)) == ["yes", token]
    assert answers(load(content, categories=["yes", token])) == ["yes", token]
    assert answers(load(content, missing=token)) == ["yes"]
    assert answers(load(content, categories="yes,no")) == ["yes"]


def test_the_codebook_spells_names_and_refuses():
    book = codebook("Spam", Category(id="Ham", aliases=("ok",)), "null", name="kind")
    table = load(labelled("spam", "OK", "null"), Known(codebook=book))
    assert answers(table) == ["Spam", "Ham", "null"]
    assert list(table.questions) == ["kind"]
    message = refusal(labelled("spam", "Spma"), Known(codebook=book))
    assert 'line 3: "Spma" is not in codebook v2. Did you mean "Spam"?' in message


def test_each_round_follows_its_own_codebook():
    old = Round(name="1", questions={}, codebook=codebook("old"))
    known = Known(rounds=[old], codebook=codebook("new"))
    content = "round,id,rater,label\n1,a,ana,OLD\n2,a,ana,{}\n"
    assert answers(load(content.format("NEW"), known)) == ["old", "new"]
    assert "line 3" in refusal(content.format("old"), known)


def test_categories_declared_earlier_still_hold():
    known = Known(questions={"label": QuestionInfo(categories=("low", "high"))})
    assert load(labelled("HIGH"), known).questions["label"].categories == ("low", "high")
    assert '"mid" is not in' in refusal(labelled("mid"), known)


def test_map():
    assert answers(load(labelled("Y", "yes", "skip"), map=["y=yes", "skip="])) == ["yes", "yes"]


def test_a_thousands_comma_is_not_taken_for_a_decimal_one():
    assert "could be 1 or 1000" in refusal(labelled("1", "1,000"))


def test_exported_cells_come_back_unchanged():
    labels = ["-1", "+2", "=SUM(A1)", "@home", "'tis", "'-3"]
    assert answers(load(labelled(*map(guard, labels)))) == labels


def test_the_same_label_twice_is_one():
    table = load(HEADER + "1,ana,x\n1,Ana,X\n1,ana,\n")
    assert len(table.labels) == 1
    assert (table.reading.skipped, table.reading.missing) == ({"duplicate": 1}, 1)


def test_two_answers_need_times_or_a_rule():
    content = 'id,rater,label,note\n1,ana,x,"two\nlines"\n\n1,ana,y,\n'
    assert 'line 5: "ana" gave two answers for "1": "y" here, and "x" on line 2.' in refusal(
        content
    )
    assert answers(load(content, on_conflict="first")) == ["x"]
    assert answers(load(content, on_conflict="last")) == ["y"]


def test_the_earlier_answer_is_the_label_and_both_are_kept():
    content = "id,rater,label,time\n1,ana,x,2026-03-02\n1,ana,y,{}\n"
    table = load(content.format("2026-03-01"))
    assert answers(table) == ["y"]
    assert table.labels.revisions.tolist() == [True, False]
    assert answers(load(content.format("2026-03-01"), on_conflict="last")) == ["x"]
    assert "--on-conflict" in refusal(content.format("2026-03-02"))
    assert "--on-conflict" in refusal(content.format(""))


def test_one_id_with_two_texts():
    content = "round,id,text,rater,label\n1,a,Red,ana,x\n1,a, Red ,ben,x\n2,a,Blue,ana,x\n"
    assert "--ids-per-round" in refusal(content)
    objects = load(content, ids_per_round=True).objects
    assert (objects.scopes.to_list(), objects.texts.to_list()) == (["1", "2"], ["Red", "Blue"])


def test_the_text_stands_in_for_an_id():
    long = "word " * 400
    table = load(
        "text,rater,label\n" + lines([[long + end, who, "x"] for end in "ab" for who in "pq"])
    )
    assert [len(name.encode()) <= 1000 for name in table.objects.names] == [True, True]
    assert table.objects.texts.to_list() == [long + "a", long + "b"]


def test_the_row_stands_in_for_both_within_its_round():
    objects = load("rater1,rater2\nx,x\n\ny,x\n", round="pilot").objects
    assert objects.names == ["labels.csv row 2", "labels.csv row 4"]
    assert objects.scopes.to_list() == ["pilot", "pilot"]
    assert objects.anonymous.all()


def test_files_are_never_joined_by_row_number():
    files = [write(",label\n0,x\n1,y\n", f"{who}.csv") for who in ("ana", "ben")]
    assert "not matched by their number" in refusal(files, name_pattern="{reviewer}")


def test_tasks_copied_per_reviewer():
    content = "id,text,rater,label\n1,Red,ana,x\n2,Blue,ana,y\n3,Red,ben,x\n4,Blue,ben,x\n"
    assert "--object-column text" in refusal(content)
    table = load(content, object_column="text")
    assert table.objects.names == table.objects.texts.to_list() == ["Red", "Blue"]


def test_free_text_is_not_a_category():
    remarks = [f"remark {n}" for n in range(26)]
    assert "free text" in refusal(labelled(*remarks))
    assert len(answers(load(labelled(*remarks), categories=remarks))) == 26
    assert len(answers(load(labelled(*remarks, *remarks)))) == 52


def test_ticks_widen_a_question_unless_its_type_was_declared():
    content = labelled("a", "['b', 'A']")
    table = load(content)
    assert answers(table) == ["a", frozenset("ab")]
    assert table.questions["label"] == QuestionInfo(type="multi")
    assert "line 3" in refusal(content, type="label=nominal")
    assert "line 3" in refusal(content, Known(codebook=codebook("a", "b")))


def test_an_empty_answer_can_mean_none_apply():
    content = labelled("a; b", "", "NaN")
    assert answers(load(content, multi=";")) == [frozenset("ab")]
    assert answers(load(content, multi=";", empty="none")) == [frozenset("ab"), frozenset()]


def test_blanks_alone_can_withdraw_labels_from_a_stored_round():
    assert "no labels" in refusal(labelled(""))
    info = {"label": QuestionInfo()}
    known = Known(rounds=[Round(name="r", questions=info)], questions=info)
    assert load(labelled(""), known, round="r").labels.answers.to_list() == [None]
