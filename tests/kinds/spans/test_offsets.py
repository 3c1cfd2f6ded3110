"""Offsets mean the same characters from every source, and impossible ones are refused."""

import json

import pytest

from annolab.kinds.spans import Span, SplitSpan
from tests.kinds.spans.support import only
from tests.tools.support import (
    annotation,
    answers,
    as_csv,
    as_lines,
    load,
    marked,
    refusal,
    task,
    write,
)

# Two code points outside the basic plane come first, so "red" is 6–9, or 8–11 in UTF-16 units.
TEXT = " 👨‍🚒  red lamp"
HEADER = ["object", "reviewer", "label", "start", "end", "text"]


def label_studio(start, end, text=TEXT):
    work = task(1, annotation(1, 1, marked(start, end, "red", "Colour")), text=text)
    return write("tasks.json", json.dumps([work]))


def prodigy(start, end):
    line = {"text": TEXT, "_input_hash": 5, "answer": "accept", "_annotator_id": "d-ana"}
    marks = [{"start": start, "end": end, "label": "Colour"}]
    return write("prodigy.jsonl", as_lines([line | {"_view_id": "ner_manual", "spans": marks}]))


def doccano(start, end):
    line = {"id": 1, "text": TEXT, "label": [[start, end, "Colour"]], "Comments": []}
    return write("ana.jsonl", as_lines([line]))


def argilla(start, end):
    record = {"id": "m", "_server_id": "s", "text": TEXT, "marks.responses.users": ["u1"]}
    record["marks.responses"] = [[{"start": start, "end": end, "label": "Colour"}]]
    return write("flat.json", json.dumps([record | {"marks.responses.status": ["submitted"]}]))


def brat(start, end, text=TEXT):
    write("ana/d.txt", text)
    write("ana/d.ann", f"#1\tAnnotatorNotes T1\tHm\nT1\tColour {start} {end}\tred\n")
    return "ana"


def table(start, end, text=TEXT, name="spans.csv"):
    rows = [["d", "ana", "Colour", 0, 1, text], ["d", "ana", "Colour", start, end, text]]
    return write(name, as_csv([HEADER, *rows]))


def last_words(path):
    found = load(path)
    (spans,) = answers(found).values()
    return found.objects.texts.at(0)[spans[-1].start : spans[-1].end]


@pytest.mark.parametrize("source", [table, label_studio, prodigy, doccano, argilla, brat])
def test_code_points_are_kept(source):
    assert last_words(source(6, 9)) == "red"


@pytest.mark.parametrize("source", [label_studio, doccano, argilla, brat])
def test_utf16_units_are_converted(source):
    assert last_words(source(8, 11)) == "red"


@pytest.mark.parametrize("source", [label_studio, brat])
@pytest.mark.parametrize("start", [5, 6, 7, 8])
def test_windows_line_breaks_count_as_one_character_or_two(source, start):
    assert last_words(source(start, start + 3, "🚀\r\na\r\n red lamp")) == "red"


def test_a_split_brat_span_after_an_emoji():
    write("ana/d.txt", TEXT)
    write("ana/d.ann", "T1\tThing 8 11;12 16\tred lamp\n")
    assert answers(load("ana")) == {("d", "ana"): (SplitSpan(6, 14, "Thing", ((6, 9), (10, 14))),)}


@pytest.mark.parametrize(("start", "end"), [(10, 40), (9, 6), (6, 6), (-1, 3), (0, 10**14)])
@pytest.mark.parametrize(
    ("source", "place"),
    [
        (table, "spans.csv, line 3"),
        (brat, "d.ann, line 2"),
        (prodigy, "line 1"),
        (doccano, "line 1"),
        (label_studio, "tasks.json"),
    ],
)
def test_an_impossible_span_is_refused_with_its_line(source, place, start, end):
    assert place in refusal(source(start, end))


def test_a_span_may_end_where_its_text_does_and_no_later():
    assert last_words(table(10, 14)) == "lamp"
    assert "which has 14 characters" in refusal(table(10, 15))


def test_one_row_with_a_short_text_is_not_taken_for_a_quotation():
    assert "line 2" in refusal(write("one.csv", as_csv([HEADER, ["d", "ana", "x", 2, 90, TEXT]])))


def test_a_file_in_which_nothing_was_marked_still_counts():
    blank = write("bo.csv", as_csv([HEADER[:5], ["d", "bo", "", "", ""]]))
    assert answers(load(table(6, 9), blank))["d", "bo"] == ()


def test_a_text_that_is_only_an_address_sets_no_limit():
    path = label_studio(500, 503, "https://texts.example/1.txt")
    assert list(answers(load(path)).values()) == [(Span(500, 503, "Colour"),)]


def test_texts_may_come_in_a_table_of_their_own():
    texts = write("texts.csv", as_csv([["object", "text"], ["d", TEXT]]))
    rows = [HEADER[:5], ["d", "ana", "Colour", 6, 9]]
    assert load(write("spans.csv", as_csv(rows)), texts).objects.texts.at(0) == TEXT
    write("spans.csv", as_csv([*rows, ["d", "bo", "Colour", 6, 15]]))
    assert "spans.csv, line 3" in refusal("spans.csv", texts)


def test_copies_of_a_text_that_move_the_words_are_refused():
    rows = [["d", "ana", "x", 2, 5, "a red lamp"], ["d", "bo", "x", 4, 7, "a   red lamp"]]
    assert "line 3" in refusal(write("spans.csv", as_csv([HEADER, *rows])))


def test_spans_are_held_against_a_text_that_is_already_stored(db, run):
    run("ingest", table(6, 9), "--round", "r1")
    for row, cause in [([6, 15, ""], "outside the text"), ([5, 8, TEXT[1:]], "spaced differently")]:
        write("more.csv", as_csv([HEADER, ["d", "bo", "Colour", *row]]))
        refused = run("ingest", "more.csv", "--round", "r1", code=1).output
        assert cause in refused
        assert "more.csv, line 2" in refused
    assert only(run("agreement", "--json"))["labels"] == 1
