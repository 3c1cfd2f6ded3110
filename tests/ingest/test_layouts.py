"""Which column plays which part, and the options that say so."""

import pytest

from annolab.core.known import Known
from annolab.core.table import QuestionInfo
from annolab.kinds.spans import Span
from tests.ingest.helpers import (
    HEADER,
    LONG,
    WIDE,
    answers,
    is_worked_example,
    lines,
    load,
    refusal,
    triples,
    write,
)

ROUNDS = "round,id,rater,label\n10,a,ana,x\n2,a,ana,y\n3,a,ana,\n"


def test_rounds_come_in_natural_order_and_only_with_labels():
    table = load(ROUNDS)
    assert table.labels.rounds.values == ["2", "10"]
    assert table.rounds_in_files


def test_round_selects_or_renames():
    table = load(ROUNDS, round="2")
    assert (answers(table), table.reading.skipped) == (["y"], {"other round": 1})
    assert "Leave out --round" in refusal(ROUNDS, round="pilot")
    renamed = load("round,id,rater,label\n1,a,ana,x\n", round="pilot")
    assert (renamed.labels.rounds.values, renamed.rounds_in_files) == (["pilot"], False)
    assert load(HEADER + "a,ana,x\n").labels.rounds.values == ["round-1"]


def test_the_objects_id_is_told_from_the_rows_and_the_documents():
    rows = [[str(i), f"d{i // 12}", *row] for i, row in enumerate(LONG)]
    table = load("id,doc_id,post_id,rater,label\n" + lines(rows))
    assert is_worked_example(table)
    assert list(table.objects.fields) == ["doc_id"]


def test_a_question_and_answer_being_rated_are_content():
    rows = [[name, f"Why {name}?", f"Because {name}.", who, label] for name, who, label in LONG]
    table = load("id,question,answer,rater,rating\n" + lines(rows))
    assert is_worked_example(table)
    assert list(table.questions) == ["label"]
    first = {name: column.at(0) for name, column in table.objects.fields.items()}
    assert first == {"question": "Why o1?", "answer": "Because o1."}


def test_parts_of_an_id_never_run_together():
    table = load("p,q,rater,label\na/b,c,ana,x\na,b/c,ana,y\n", object_column=["p", "q"])
    assert len(table.objects.names) == 2


def test_several_questions():
    content = "id,rater,tone,topic,why\n1,ana,warm,tax,unsure\n1,ben,cold,law,\n"
    assert "--label-column" in refusal(content)
    table = load(content, label_column="tone..why", type={"why": "note", "topic": "ordinal"})
    assert {name: info.type for name, info in table.questions.items()} == {
        "tone": "nominal",
        "topic": "ordinal",
    }
    assert table.labels.notes.to_list() == ["unsure", None, "unsure", None]
    ignoring = load(content, label_column="to*", type="topic=ignore")
    assert ignoring.reading.skipped == {"ignored question": 2}


def test_a_lone_question_is_label_unless_the_project_knows_its_column():
    content = "id,rater,Tone\n1,ana,warm\n"
    assert list(load(content).questions) == ["label"]
    known = Known(questions={"tone": QuestionInfo(), "topic": QuestionInfo()})
    assert list(load(content, known).questions) == ["tone"]


def test_a_pattern_names_questions_and_reviewers():
    header = "item_id,tone_ana,tone_ben,word_choice_ana,word_choice_ben,tone_final,note_ben\n"
    table = load(
        header + "1,a,b,x,x,a,hard\n", wide="{question}_{reviewer}", ruling_column="*final"
    )
    assert triples(table, question="word_choice") == [("1", "ana", "x"), ("1", "ben", "x")]
    assert table.labels.notes.to_list() == [None, "hard", None, "hard"]
    assert [(r.question, r.answer, r.gold) for r in table.rulings] == [("tone", "a", False)]


@pytest.mark.parametrize("header", ["final_B", "B (final)", "finalB", "goldb"])
def test_a_ruling_goes_to_the_question_that_its_header_names(header):
    content = f"id,rater,A,B,{header}\n1,ana,x,p,q\n1,ben,y,q,q\n"
    table = load(content, label_column=["A", "B"], ruling_column=header)
    assert [(ruling.question, ruling.answer) for ruling in table.rulings] == [("B", "q")]


def test_the_letters_of_final_name_no_question():
    content = "id,rater,A,B,final\n1,ana,x,p,q\n1,ben,y,q,q\n"
    said = refusal(content, label_column=["A", "B"], ruling_column="final")
    assert 'Nothing says which question "final" decides' in said


def test_a_decision_is_a_reviewer_only_when_named_outright():
    content = "id,c1,c2,consensus\n1,x,y,x\n"
    assert load(content, wide="c*").labels.reviewers.values == ["c1", "c2"]
    assert load(content, wide=["c1", "consensus"]).labels.reviewers.values == ["c1", "consensus"]


def test_gold_beside_long_labels_is_one_ruling_per_object():
    table = load("id,rater,label,key\n1,ana,x,X\n1,ben,x,X\n2,ana,y,\n", gold_column="key")
    assert [(r.object_row, r.answer, r.gold) for r in table.rulings] == [(0, "x", True)]
    assert (len(table.labels), table.reading.missing, table.reading.skipped) == (3, 0, {})


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("id,cat,dog,bird\n1,3,0,0\n2,0,3,0\n3,2,1,0\n4,0,0,3\n5,1,1,1\n", "table of counts"),
        ("id,cat,dog,bird\n1,4,0,0\n2,0,3,0\n3,2,1,0\n4,0,0,5\n5,1,1,1\n", "table of counts"),
        ("id,category,count\n1,cat,2\n1,dog,1\n2,cat,3\n", "--count-column count"),
        ("id,p,q\n1,x,y\n2,y,x\n3,x,y\n4,y,x\n", "--wide p,q"),
        ("id,p,q,r\n1,x,x,m\n2,y,y,n\n3,x,x,m\n4,y,y,n\n", "--wide"),
        ("id,rater1,rater2\n1,yes,oui\n2,no,non\n3,yes,oui\n", "share no category"),
        (lines(WIDE), "header"),
        (lines(LONG), "--reviewer-column"),
        ("rater,label\nana,x\nben,x\nana,y\nben,y\n", "--object-column"),
        ("id,rater,label,label\n1,ana,x,y\n", 'called "label"'),
        (HEADER + "1,ana,x\n,ben,x\n", 'line 3: This row has a label, but "object" is blank'),
        (HEADER + "1,ana,x\n1,,x\n", "line 3: This label has no reviewer"),
        ("id,rater1,rater2,rater3\nname,Ana,Ben,Cai\n" + lines(WIDE), "second header"),
        ("id,rater1,rater2,rater3\n" + lines(WIDE) + "Share of A,0.75,0.25,0.5\n", "summary"),
        ("rater1,rater2\n1,1\n0,1\n1,1\n0,0\n2,3\n", "summary"),
        ("id,rater1,rater2,rater3\n" + lines(WIDE) + "id,p,q,r\n9,A,A,A\n", "second table"),
        (HEADER + lines(LONG) + "reviewer,object,label\nana,o9,A\n", "second table"),
    ],
)
def test_what_is_not_plain_is_refused(content, said):
    assert said in refusal(content)


def test_objects_that_only_look_like_margins_are_kept():
    words = "id,rater1,rater2\nrun,1,1\ncat,0,0\nsee,1,0\nmean,1,1\n"
    assert len(triples(load(words))) == 8
    assert len(triples(load("id,rater,label\n1,1,good\n1,2,poor\n2,1,good\n2,2,average\n"))) == 4
    assert len(triples(load("id,text,r1,r2\n1,fine,1,1\n2,bad,0,0\n3,ok,1,0\n4,mean,0,0\n"))) == 8
    assert len(triples(load("id,rater1,rater2,rater3\no0,C,C,C\n" + lines(WIDE)))) == 27


def test_subtotals_are_left_out():
    rows = [*WIDE[:4], ["Total", "4", "2", "4"], *WIDE[4:], ["Total", "2", "0", "0"]]
    assert is_worked_example(load("id,rater1,rater2,rater3\n" + lines(rows)))


def test_another_column_of_labels_is_asked_about():
    content = "id,rater1,rater2,dee\n" + lines(WIDE)
    assert "--wide rater1,rater2,dee" in refusal(content)
    assert not load(content, wide="rater*").objects.fields


def test_one_name_never_merges_several_reviewers():
    assert "would merge them" in refusal(HEADER + lines(LONG), reviewer="dee")
    assert triples(load(HEADER + "a,1,x\n", reviewer="dee")) == [("a", "dee", "x")]


def test_a_misspelt_column_gets_the_nearest():
    assert 'Did you mean "reviewer"' in refusal(HEADER + lines(LONG), reviewer_column="reviewr")


def test_where_selects_by_column_or_role():
    content = "id,rater1,rater2,split\n1,x,x,Test\n2,x,y,train\n3,y,y,dev\n"
    table = load(content, where=["split=test", "split=dev", "reviewer=rater1"])
    assert triples(table) == [("1", "rater1", "x"), ("3", "rater1", "y")]
    assert table.reading.skipped == {"not selected": 4}
    assert "6 not selected" in refusal(content, where="split=other")


def test_models():
    assert load(HEADER + lines(LONG), models="CAI").models == {"cai"}
    assert 'Did you mean "cai"' in refusal(HEADER + lines(LONG), models="kai")


def test_one_hot():
    content = "id,rater,joy,fear\n1,ana,1,0\n2,ana,TRUE,x\n3,ana,0,\n"
    table = load(content, one_hot="joy..fear")
    assert (answers(table), table.reading.missing) == (["joy", frozenset({"joy", "fear"})], 1)
    assert answers(load(content, one_hot="joy..fear", empty="none"))[2] == frozenset()
    assert "line 5" in refusal(content + "4,ana,3,0\n", one_hot="joy..fear")


def test_a_row_per_tick():
    content = HEADER + "1,ana,a\n1,ben,a\n1,ana,b\n"
    assert answers(load(content, type="multi")) == [frozenset("ab"), "a"]
    assert "two answers" in refusal(content, multi=";")


def test_a_row_per_span():
    content = "id,rater,label,start,end\n1,ana,Name,4,9\n1,ben,,,\n1,ana,name,0,2.0\n"
    table = load(content)
    assert answers(table) == [(Span(0, 2, "Name"), Span(4, 9, "Name")), ()]
    assert table.questions["label"].type == "spans"
    assert 'line 5: "9" to "4" is not a span' in refusal(content + "2,ana,Name,9,4\n")


def test_a_file_per_question_keeps_each_lone_column_apart():
    files = [write(HEADER + f"1,ana,{label}\n", f"{q}.csv") for q, label in ("ax", "by")]
    assert list(load(files, name_pattern="{question}").questions) == ["a", "b"]
    assert "does not fit" in refusal(files, name_pattern="week_{question}")


def test_locate_counts_physical_lines():
    table = load('Title\n\nid,text,rater1,rater2\n1,"a\nb",x,y\n\n2,c,x,x\n')
    assert [table.locate(row)[1] for row in range(4)] == [4, 7, 4, 7]


def test_a_plain_label_beside_names_is_no_reviewer():
    assert is_worked_example(load("id,ana,ben,cai,label\n" + lines([*row, row[1]] for row in WIDE)))


def test_a_question_may_be_called_correct():
    content = "id,correct_ana,correct_ben,tone_ana,tone_ben,final_tone\n1,y,n,a,b,a\n"
    assert list(load(content, wide="{question}_{reviewer}").questions) == ["correct", "tone"]
    assert answers(load(content, wide="correct_*")) == ["y", "n"]
    assert answers(load("id,rater,correct\n1,ana,y\n1,ben,n\n")) == ["y", "n"]


def test_the_words_of_a_span_are_not_the_objects_text():
    table = load("id,rater,label,start,end,text\n1,ana,N,4,7,cat\n1,ana,N,9,12,dog\n")
    assert table.objects.texts.to_list() == [None]
