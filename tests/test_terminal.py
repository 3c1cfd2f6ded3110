"""How screens are drawn, and what they suggest next."""

import shlex
from pathlib import Path

import click
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

import annolab
from annolab.features.meeting.review_view import offered
from annolab.render.blocks import Next, Paragraph, Table
from annolab.render.terminal import Screen

TEXTS = st.text("ab 語é\n", max_size=120)


def draw(block, width=40, **style):
    return Screen(width, **style).lines([block])


def write(name, *lines):
    Path(name).write_text("\n".join(lines) + "\n", encoding="utf-8")


def suggested(result):
    last = result.stdout.splitlines()[-1]
    assert last.startswith("Next: annolab ")
    return shlex.split(last)[2:]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(TEXTS, TEXTS, TEXTS), min_size=1, max_size=4), st.integers(40, 100))
def test_a_table_fits_its_width_and_loses_no_character(rows, width):
    lines = draw(Table(["", "", ""], rows, "lrw"), width)
    assert max(map(cell_len, lines)) <= width
    given_text = "".join(cell for row in rows for cell in row)
    assert sorted("".join("".join(lines).split())) == sorted("".join(given_text.split()))


def test_text_wraps_before_figures_do_and_wide_characters_line_up():
    rows = [["日本語", "[0.10, 0.95]", "one two three four five"], ["abc", "0.5", ""]]
    assert draw(Table(["name", "interval", "note"], rows, "lrw"), 42) == [
        "╭────────┬──────────────┬────────────────╮",
        "│ name   │     interval │ note           │",
        "├────────┼──────────────┼────────────────┤",
        "│ 日本語 │ [0.10, 0.95] │ one two three  │",
        "│        │              │ four five      │",
        "│ abc    │          0.5 │                │",
        "╰────────┴──────────────┴────────────────╯",
    ]


def test_a_table_too_wide_for_the_terminal_comes_in_parts():
    rows = [["ann & bo", "1,000", "0.52", "[0.10, 0.95]", "outlier"]]
    lines = draw(Table(["pair", "objects", "kappa", "interval", "flags"], rows, "lrrrl"))
    assert [line for line in lines if line.startswith("│")] == [
        "│ pair     │ objects │ kappa │",
        "│ ann & bo │   1,000 │  0.52 │",
        "│ pair     │     interval │ flags   │",
        "│ ann & bo │ [0.10, 0.95] │ outlier │",
    ]


def test_a_table_gives_up_its_box_to_stay_in_one_part():
    table = Table(["pair", "kappa", "interval"], [["ann & bo", "0.52", "[0.10, 0.95]"]], "lrr")
    assert draw(table, 32) == [
        " pair      kappa      interval",
        "──────────────────────────────",
        " ann & bo   0.52  [0.10, 0.95]",
    ]


@pytest.mark.parametrize("width", [1, 31, 37, 50, 80])
def test_no_width_breaks_a_figure(width):
    figures = ["10,000,000", "−0.1234", "[−0.123, +0.456]", "1,200 of 2,400: 50% [48%, 52%]"]
    row = ["a.rather.long.name@department.example.org", *figures, "some words " * 9]
    lines = draw(Table(["reviewer", *["a header of words"] * 5], [row], "wrrrrw"), width)
    assert max(map(cell_len, lines)) <= max(width, 31)
    assert set(" ".join(figures).split()) <= set(" ".join(lines).split())


def test_a_long_list_has_a_plain_line_for_each_row_in_order():
    rows = [[f"o{number}", "0.50", "a: ann\nb: \x1b[2J"] for number in range(1_001)]
    lines = draw(Table(["object", "split", "labels"], rows, "lrw", caption="All of them."))
    assert lines == [
        "object  split  labels",
        *(f"{name:6}   0.50  a: ann · b: \\x1b[2J" for name, _, _ in rows),
        "  All of them.",
    ]


def test_a_table_without_headers_has_no_box():
    assert draw(Table(["", ""], [["key", "[bold]:smile:"]], "lw")) == ["  key  [bold]:smile:"]


def test_a_suggested_command_stays_on_one_line():
    assert draw(Next("queue", "a round " * 9)) == [f'Next: annolab queue "{"a round " * 9}"']


def test_figures_stay_legible_and_in_line_where_the_output_is_not_unicode():
    table = Table(["name", "kappa"], [["語", "−0.12"], ["é…", "0.50"]], "lr")
    assert draw(table, encoding="cp1252") == [
        "+--------+-------+",
        "| name   | kappa |",
        "+--------+-------+",
        "| \\u8a9e | -0.12 |",
        "| é…     |  0.50 |",
        "+--------+-------+",
    ]


def test_colour_changes_no_text_and_users_text_cannot_colour():
    table = Table(["a", "b"], [["\x1b[31mred", "1"]], "lr", stressed=[0], caption="A note.")
    for block in (table, Paragraph("\x1b[31mred", "answer")):
        plain, styled = draw(block), draw(block, styled=True)
        assert styled != plain
        assert [click.unstyle(line).rstrip() for line in styled] == plain
        assert "\x1b" not in "".join(plain)


@pytest.fixture
def numbered(run):
    """Reviewers known by number, on a question of 0 and 1."""
    rows = ["a,7,0", "a,8,1", "b,7,1", "b,8,1", "c,7,0", "c,8,0", "d,7,0"]
    write("labels.csv", "post,who,verdict", *rows)
    return ["--object-column", "post", "--reviewer-column", "who", "--label-column", "verdict"]


def test_check_takes_an_array_of_weights(numbered):
    columns = {"object_column": "post", "reviewer_column": "who", "label_column": "verdict"}
    found = annolab.check("labels.csv", weights=np.eye(2), **columns)
    # The reviewers' rates of 1 on the objects that both labelled are 1/3 and 2/3.
    assert found.question().kappa.pe == pytest.approx(1 / 3 * 2 / 3 + 2 / 3 * 1 / 3)


def test_check_suggests_the_ingest_that_reads_the_file_in_the_same_way(run, numbered):
    words = suggested(run("check", "labels.csv", *numbered))
    assert words == ["ingest", "labels.csv", *numbered, "--round", "NAME"]
    assert run(*words, "--json").json["added"] == 7


def test_check_with_a_codebook_suggests_storing_that_first(run, numbered):
    write("book.yaml", "questions: {verdict: {categories: [0, 1]}}")
    checked = run("check", "labels.csv", *numbered, "--codebook", "book.yaml")
    assert suggested(checked) == ["codebook", "add", "book.yaml"]


def test_a_suggestion_names_the_store_that_was_given(run, numbered):
    words = suggested(run("ingest", "labels.csv", *numbered, "--round", "r", "--db", "my own.db"))
    assert words == ["agreement", "r", "--db", "my own.db"]
    run(*words)


def test_reviewers_known_by_number_do_not_read_as_counts(run, numbered):
    receipt = run("ingest", "labels.csv", *numbered, "--round", "2").stdout
    assert "annolab reviewer rename" in receipt
    assert "0: reviewer 7 · 1: reviewer 8" in run("queue").stdout
    status = run("round", "status").stdout
    assert status.startswith("round 2 · 4 objects")
    assert "reviewer 8 still owes 1 label." in status


def test_a_category_that_is_a_digit_is_its_own_key(run, numbered):
    run("ingest", "labels.csv", *numbered, "--round", "r")
    with annolab.open() as project:
        card = project.card("r", "a")
    assert offered(card) == {"0": "0", "1": "1"}


def test_a_settled_queue_leads_on_to_the_codebook(run, numbered):
    run("ingest", "labels.csv", *numbered, "--round", "r")
    run("decide", "r", "a", "--category", "1")
    queue = run("queue")
    assert "Every split has a ruling." in queue.stdout
    assert suggested(queue) == ["codebook", "draft", "r"]


def test_skipped_answers_are_named_and_then_counted(run):
    write("labels.csv", "object,reviewer,label", "a,ana,x", "a,ana,x", "a,ben,y", "b,ben,x")
    assert "duplicate (1)" in run("ingest", "labels.csv", "--round", "r").stdout


def test_a_misspelt_command_gets_a_suggestion(run):
    assert "Did you mean 'agreement'?" in run("agreemnt", code=2).stderr


def test_a_backup_with_two_names_is_refused(run):
    assert "once" in run("db", "backup", "a.db", "-o", "b.db", code=2).stderr
