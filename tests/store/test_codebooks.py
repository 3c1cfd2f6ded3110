"""Codebook files, their versions, and starting a project."""

from pathlib import Path

import pytest

from tests.labels import PANEL_ROWS, counts, kappa

BOOK = """\
questions:
  verdict:
    categories:
      - id: yes
        aliases: [A]
        examples: [no1, 010]
      - id: no
        aliases: B
    clauses:
      1.10: Say so.
"""


@pytest.fixture
def add(run):
    def add(text, *options, code=0):
        Path("book.yaml").write_text(text)
        result = run("codebook", "add", "book.yaml", *options, "--json", code=code)
        return result.stderr if code else result.json

    return add


def test_scalars_stay_text_and_an_equal_file_makes_no_version(db, add, run):
    assert add(BOOK)["version"] == "v1"
    assert add(BOOK + "# a remark\n")["is_new"] is False
    assert add(BOOK.replace("Say so", "Say it"))["version"] == "v2"
    (question,) = run("codebook", "show", "v1", "--json").json["questions"]
    assert [category["id"] for category in question["categories"]] == ["yes", "no"]
    assert question["categories"][0]["examples"] == ["no1", "010"]
    assert question["clauses"] == {"1.10": "Say so."}
    assert "Say it." in run("codebook", "show").stdout
    assert run("codebook", "show", "1", "--source").stdout == BOOK


def test_new_rounds_take_the_newest_version_unless_told(add, ingest, run):
    add(BOOK)
    add(BOOK.replace("Say so", "Say it"))
    ingest(PANEL_ROWS, "r1", "--codebook", "v1")
    ingest([(f"n{o}", who, label) for o, who, label in PANEL_ROWS], "r2")
    rounds = run("rounds", "--json").json["rounds"]
    assert [(row["codebook"], row["fresh"]) for row in rounds] == [("v1", 1), ("v2", 7 / 8)]
    assert "--codebook is for new rounds" in ingest(PANEL_ROWS, "r1", "--codebook", "v2", code=2)


def test_a_codebook_attached_later_renames_without_changing(add, ingest, run):
    ingest(PANEL_ROWS, "r1")
    assert '"B"' in add(BOOK.replace("aliases: B", "aliases: C"), "--round", "r1", code=1)
    assert add(BOOK, "--round", "r1")["version"] == "v1"
    assert counts(ingest(PANEL_ROWS, "r1")) == {"unchanged": 24}
    assert kappa() == pytest.approx(5 / 13)
    assert run("queue", "--json").json["questions"][0]["queue"][0]["labels"]["two"] == "no"


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("id: no", "id: Yes", 7, "already names the category on line 4"),
        ("aliases: B", "aliases: a", 7, "already names"),
        ("aliases: B", "alias: B", 8, 'Did you mean "aliases"?'),
        ("aliases: B", "replaces: [maybe]", 8, '"maybe" is not a category of an earlier version'),
        ("aliases: B", "value: high", 8, "not a number"),
        ("aliases: B", "id: again", 8, "given twice"),
        ("    clauses:", "    type: ordnal\n    clauses:", 9, 'Did you mean "ordinal"?'),
        ("    clauses:", "    weights: [[1, 0.5], [0, 1]]\n    clauses:", 9, "symmetric"),
        ("Say so.", "Say: so: now", 10, "not valid YAML"),
    ],
)
def test_a_mistake_is_refused_with_its_line(add, old, new, line, cause):
    message = add(BOOK.replace(old, new), code=1)
    assert f"book.yaml, line {line}:" in message
    assert cause in message
    assert not Path("annolab.db").exists()


def test_init_overwrites_nothing_and_its_codebook_is_valid(run):
    assert run("init", "--json").json["created"] == ["annolab.db", "annolab.toml", "codebook.yaml"]
    run("codebook", "add", "codebook.yaml")
    Path("codebook.yaml").write_text("mine")
    assert run("init", "--json").json["created"] == []
    assert Path("codebook.yaml").read_text() == "mine"


def test_a_question_with_labels_cannot_be_renamed(add, ingest):
    add(BOOK.replace("verdict", "first try"))
    add(BOOK)
    ingest(PANEL_ROWS, "r1")
    assert 'Keep the name "verdict"' in add(BOOK.replace("verdict", "outcome"), code=1)
    assert add(BOOK + "  outcome: {categories: [yes, no]}")["version"] == "v3"


def test_a_version_that_no_round_used_quotes_nothing(ingest, run):
    for quoted in ("o1", "o2"):
        categories = f"      - id: A\n        examples: [{quoted}]\n      - id: B\n"
        Path("book.yaml").write_text(f"questions:\n  label:\n    categories:\n{categories}")
        run("codebook", "add", "book.yaml")
    ingest(PANEL_ROWS, "r1")
    assert run("rounds", "--json").json["rounds"][0]["fresh"] == 7 / 8
