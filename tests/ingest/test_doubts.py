"""Values that are out of place are asked about, once, and ordinary ones are not. All simulated."""

import random
import re
import shlex
from fractions import Fraction

import pytest

from annolab.core.known import Known
from tests.ingest.helpers import HEADER, answers, conger, lines, load, refusal, triples, write


def labelled(common, *rare):
    labels = [*common] * 6 + [*rare]
    return HEADER + "".join(f'o{i},ana,"{label}"\n' for i, label in enumerate(labels))


def offered(message, which):
    """Take the first or the second of each value's printed options, as a shell would."""
    keywords = {}
    for line in re.findall(r"^ +(--.*)", message, re.MULTILINE):
        flag, value = shlex.split(line.split(", or ")[which])
        keywords.setdefault(flag[2:], []).append(value)
    return keywords


@pytest.mark.parametrize(
    ("common", "odd", "meant"),
    [
        ("1234", "None", None),
        ("1234", "99", None),
        ("1234", "-99.0", None),
        ("12345", "9", None),
        ("12345", "44", None),
        ("12345", "-1", None),
        ("0123", "-1", None),
        ("12", "-1", None),
        ("1234", "3?", "3"),
        ("01", "yes", "1"),
        (["Yes", "No"], "Y", "Yes"),
        (["Yes", "No"], "yse", "Yes"),
        (["Yes", "No"], "--", None),
        (["positive", "negative"], "postive", "positive"),
        (["not spam", "spam"], "not_spam", "not spam"),
    ],
)
def test_an_odd_value_is_asked_about_and_each_answer_works(common, odd, meant):
    content = labelled(common, odd)
    message = refusal(content)
    assert f"line {6 * len(common) + 2}" in message
    expected = [*common] * 6 + ([meant] if meant else [])
    assert answers(load(content, **offered(message, 0))) == expected
    assert answers(load(content, **offered(message, 1)))[-1] == odd
    accepted = load(content, accept_suggestions=True)
    assert answers(accepted) == expected
    assert f'"{odd}" as' in accepted.reading.remarks[-1]
    assert answers(load(content, Known(categories={"label": [odd]})))[-1] == odd
    assert answers(load(content, categories=[*common, odd]))[-1] == odd


@pytest.mark.parametrize(
    ("common", "rare"),
    [
        (["-3", "-2", "-1", "0", "1", "2"], ["3"]),
        ("01", ["-1"]),
        ("1234567", ["9"]),
        (["10", "35", "80"], ["99", "100"]),
        ("1234", ["5+", "3a"]),
        (["1,5", "1", "5", "2"], ["2,5"]),
        (["Yes", "Not sure"], ["No"]),
        (["Yes, fully", "Yes", "No"], ["No, never"]),
        (["A", "B", "Absent"], ["C"]),
        (["typical", "type A", "l1", "stage III"], ["atypical", "type B", "l2", "stage II"]),
        (["NNP", "B-PER", "C", "bear"], ["NNPS", "I-PER", "C++", "beer"]),
        (["hypertension", "male", "relevant"], ["hypotension", "female", "irrelevant"]),
    ],
)
def test_neighbouring_categories_are_not_doubted(common, rare):
    assert answers(load(labelled(common, *rare))) == [*common] * 6 + rare


def test_no_scale_of_whole_numbers_is_doubted_unless_it_starts_lopsidedly_at_minus_one():
    rng = random.Random(0)
    for _ in range(60):
        low, points = rng.choice([-3, -2, -1, 0, 1]), rng.choice([2, 3, 4, 5, 7, 10, 11])
        labels = [str(low + round(rng.triangular(0, points - 1))) for _ in range(40)]
        numbers = set(map(int, labels))
        if min(numbers) == -1 and max(numbers) > 1:
            assert '--missing "-1"' in refusal(labelled([], *labels))
        else:
            assert answers(load(labelled([], *labels))) == labels


def test_one_list_has_every_question_and_its_options_name_theirs():
    rows = [[f"o{i}", "ana", "1234"[i % 4], ["98", "99"][i % 2], "Yes"] for i in range(12)]
    content = "id,rater,tone,code,ok\n" + lines([*rows, ["x", "ana", "99", "99", "Y"]])
    message = refusal(content, label_column="tone,code,ok")
    assert offered(message, 0) == {"missing": ["tone:99"], "map": ["ok:Y=Yes"]}
    table = load(content, label_column="tone,code,ok", **offered(message, 0))
    assert [answer for name, _, answer in triples(table) if name == "x"] == ["99", "Yes"]
    assert 'no question "tnoe"' in refusal(content, label_column="tone,ok", missing="tnoe:99")
    assert len(answers(load(content, label_column="tone", missing="tone:99"))) == 12


def test_a_label_may_hold_a_colon():
    assert answers(load(labelled([], "a:b", "b"), map="a:b=c")) == ["c", "b"]


def test_no_option_is_printed_that_a_shell_would_change():
    message = refusal(labelled("123", "$HOME"))
    assert (offered(message, 0), "Suggested: missing" in message) == ({}, True)


def test_a_dot_among_numbers_is_missing():
    assert load(labelled("123", ".")).reading.missing == 1


def test_codes_that_look_like_one_number():
    content = labelled(["1.1", "1.2"], "1.10")
    assert offered(refusal(content), 0) == {"keep": ["1.10"]}
    for options in ({"keep": "1.10"}, {"type": "nominal"}, {"accept_suggestions": True}):
        assert answers(load(content, **options))[-1] == "1.10"
    for options in ({"map": "1.10=1.1"}, {"type": "ordinal"}):
        assert answers(load(content, **options))[-1] == "1.1"
    numbers = load(labelled(["1.1", "0.5"], "1.10"))
    assert numbers.reading.remarks == ('Spellings were joined: "1.10" as "1.1".',)


def test_lists_of_numbers_are_ticks_only_if_they_can_be_nothing_else():
    assert answers(load(labelled([], "[5, 2]", "[5]", "[]"))) == [frozenset("25"), "5"]
    for cells in (["[0, 1, 0]", "[1]"], ["[1, 2]", "[2, 1]"]):
        assert "--type multi" in refusal(labelled([], *cells))
        assert answers(load(labelled([], *cells), type="nominal")) == cells


@pytest.mark.parametrize("cell", ["3, 1", "1,3", "1,3,1", "1;3", "1|3"])
def test_unsplit_lists_are_asked_about(cell):
    assert "looks like a list" in refusal(labelled("123", cell))
    assert answers(load(labelled("123", cell), type="nominal"))[-1] == cell


def test_a_blank_may_be_a_category():
    content = "id,rater,cause,area\n1,ana,,\n2,ana,cost,ui\n"

    def read(**options):
        return answers(load(content, label_column="cause,area", **options))

    assert read(map="=no") == ["no", "cost", "no", "ui"]
    assert read(map={"cause:": "no"}) == ["no", "cost", "ui"]
    assert read(empty="none") == ["none", "cost", "none", "ui"]
    assert read(empty="none", type="cause=multi") == [frozenset(), "cost", "ui"]


def test_an_object_that_only_one_reviewer_marked():
    write("text,label,note\nRed,x,\nBlue,y,\nPink,x,mine\n", "ana.csv")
    write("text,label,note\nRed,x,\nBlue,y,\nGrey,y,\n", "ben.csv")
    table = load(["ana.csv", "ben.csv"], name_pattern="{reviewer}", absent="uncoded")
    assert set(triples(table)[6:]) == {("Pink", "ben", "uncoded"), ("Grey", "ana", "uncoded")}
    assert table.labels.notes.to_list().count("mine") == 1
    assert conger(triples(table)) == Fraction(3, 11)  # observed 8/16, by chance 5/16
