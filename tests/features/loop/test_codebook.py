from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annolab.codebook.drafting import Ruled, draft_text, propose
from annolab.codebook.parsing import parse_codebook
from annolab.core.codebook import Category, Question
from annolab.core.text import tidy
from tests.features.loop.support import ANSWERS, CODEBOOK, add_codebook, load, read_csv, start
from tests.labels import PANEL_ROWS, write
from tests.screens import flat

MERGED = """\
questions:
  reason:
    categories:
      - id: absent
        definition: No reason is given.
      - id: given
        replaces: [implied, explicit]
    clauses:
      "2.1": A restated question is absent.
"""
SPLIT = CODEBOOK.replace(
    "      - id: explicit\n",
    "      - id: quoted\n        split_from: explicit\n      - id: explicit\n",
)


def changes(run, *versions):
    found = run("codebook", "diff", *versions, "--json").json["changes"]
    return [(one["kind"], one["before"], one["after"]) for one in found]


def stale(run, *words):
    return [one["object"] for one in run("next", "--stale", *words, "--json").json["stale"]]


@pytest.mark.parametrize(
    ("old", "new", "line", "said"),
    [
        ("id: explicit", "id: Absent", 9, "already names the category on line 4"),
        ("aliases: [partial]", "replaces: [partly]", 8, "not a category of an earlier version"),
        ("aliases:", "alaises:", 8, 'Did you mean "aliases"'),
    ],
)
def test_a_mistake_is_refused_with_its_line(run, old, new, line, said):
    start(run)
    refusal = add_codebook(run, CODEBOOK.replace(old, new), code=1).output
    assert f"book.yaml, line {line}:" in refusal
    assert said in refusal
    assert len(run("codebook", "log", "--json").json["versions"]) == 1


def test_diff_follows_categories_through_the_versions_between(run):
    start(run)
    add_codebook(run, MERGED)
    renamed = MERGED.replace(
        "given\n        replaces: [implied, explicit]", "some\n        replaces: given"
    )
    add_codebook(run, renamed.replace("is absent.", "is no reason.") + '      "3": Be kind.\n')
    clauses = [
        ("clause_changed", "A restated question is absent.", "A restated question is no reason."),
        ("clause_added", None, "Be kind."),
    ]
    assert changes(run) == [("renamed", "given", "some"), *clauses]
    assert changes(run, "v1", "v3") == [("merged", "implied, explicit", "some"), *clauses]
    assert changes(run, "v3", "v1") == changes(run, "v1", "v3")
    assert "implied, explicit → given" in flat(run("codebook", "diff", "v1", "v2"))
    log = run("codebook", "log", "--json").json["versions"]
    assert [(v["version"], v["rounds"], len(v["changes"])) for v in log] == [
        ("v1", ["w1"], 0),
        ("v2", [], 1),
        ("v3", [], 3),
    ]
    assert "renamed, clause reworded, clause added" in flat(run("codebook", "log"))
    assert 'no codebook "v7"' in run("codebook", "diff", "v1", "v7", code=1).output


def test_diff_reads_a_file_that_is_not_added_yet(run):
    start(run)
    Path("next.yaml").write_text(SPLIT.replace("No reason is given.", "None."))
    assert changes(run, "next.yaml") == [
        ("split", "explicit", "quoted, explicit"),
        ("definition", "No reason is given.", "None."),
    ]


def test_a_draft_proposes_clauses_and_examples(run):
    start(run)
    rule = ["--cause", "codebook", "--reason"]
    run("decide", "w1", "e1", "--category", "implied", *rule, "Yes: a hint # counts.")
    run("decide", "w1", "e2", "--category", "absent", *rule, "So is a quote.", "--clause", "2.1")
    run("decide", "w1", "e3", "--category", "absent", "--cause", "ambiguous", "--reason", "Hard.")
    run("decide", "w1", "e4", "--cause", "codebook")
    made = run("codebook", "draft", "--json").json
    assert [made[key] for key in ("rulings", "clauses", "examples", "unwritten")] == [4, 2, 2, 1]
    assert "# to write: a clause that settles e4" in Path(made["file"]).read_text()
    (question,) = run("codebook", "add", made["file"], "--json").json["questions"]
    assert question["clauses"] == {
        "2.1": "A restated question is absent. So is a quote.",
        "2.2": "Yes: a hint # counts.",
    }
    assert [c["examples"] for c in question["categories"]] == [["e2"], ["e1"], []]
    assert question["categories"][1]["aliases"] == ["partial"]
    run("codebook", "draft", "-o", "again.yaml")
    assert changes(run, "again.yaml") == []


def test_a_draft_keeps_a_file_that_exists_and_needs_no_codebook(run):
    load(run, "w1", ANSWERS)
    run("decide", "w1", "e1", "--category", "implied", "--reason", "A hint counts.")
    Path("mine.yaml").write_text("edits")
    assert "--force" in run("codebook", "draft", "-o", "mine.yaml", code=1).output
    assert Path("mine.yaml").read_text() == "edits"
    run("codebook", "draft", "-o", "mine.yaml", "--force")
    assert [change[0] for change in changes(run, "mine.yaml")] == ["question_added"]
    added = run("codebook", "add", "mine.yaml", "--round", "w1", "--json").json
    assert added["questions"][0]["clauses"] == {"1": "A hint counts."}


def test_a_name_that_begins_with_a_tilde_is_a_file(run):
    start(run)
    run("codebook", "draft", "-o", "~draft.yaml")
    assert changes(run, "~draft.yaml") == []
    run("export", "labels", "-o", "~labels.csv")
    run("db", "backup", "~copy.db")
    assert run("check", "~labels.csv", "--json").json["receipt"]["added"] == 18
    assert run("--db", "~copy.db", "rounds", "--json").json["rounds"][0]["labels"] == 18


TEXTS = (
    st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"))
    .map(tidy)
    .filter(bool)
)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(TEXTS, TEXTS, TEXTS, TEXTS)
def test_any_text_survives_a_draft(category, name, reason, text):
    question = Question(
        name=name,
        type="ordinal",
        categories=(Category(id=category, definition=text, value=-1.5),),
        weights=((1.0,),),
    )
    ruled = Ruled(
        name=name, text=text, categories=(category,), cause=None, clause=None, reason=reason
    )
    source = draft_text(text, [question], {name: propose(question, [ruled])})
    (read,) = parse_codebook(source, "draft").questions
    assert (read.name, read.weights, read.clauses) == (name, ((1.0,),), {"1": reason})
    assert read.categories == (
        Category(id=category, definition=text, value=-1.5, examples=(name,)),
    )


def test_an_object_that_the_codebook_quotes_is_not_fresh(run):
    start(run)
    add_codebook(run, CODEBOOK.replace("aliases: [partial]", "examples: [n1]"))
    load(run, "w2", {"n1": "iii", "n2": "aai", "n3": "eee", "n4": "aaa"})
    assert run("rounds", "--json").json["rounds"][1]["fresh"] == 0.75


@pytest.mark.parametrize(
    ("book", "expected"),
    [
        (MERGED, []),
        (SPLIT, ["e1", "e4", "e6"]),
        (CODEBOOK.replace("No reason is given.", "Nothing at all."), ["e1", "e2", "e3", "e5"]),
        (CODEBOOK + '      "3": A quote is explicit.\n', ["e1", "e4"]),
        (CODEBOOK + '      "3": Read it twice.\n', ["e1", "e2", "e3", "e4"]),
    ],
)
def test_stale_lists_what_a_change_affects(run, book, expected):
    start(run)
    assert stale(run) == []
    add_codebook(run, book)
    assert stale(run) == expected


def test_an_object_labelled_again_is_no_longer_stale(run):
    start(run)
    add_codebook(run, SPLIT)
    load(run, "w2", {"e4": "eee", "n1": "eee"})
    assert "explicit was split" in flat(run("next", "--stale", "-o", "again.csv"))
    assert [row["annolab_id"] for row in read_csv("again.csv")] == ["e1", "e6"]


def test_compare_shows_the_changes_and_how_each_discussed_boundary_fared(run):
    add_codebook(run, CODEBOOK)
    first = ["aai"] * 12 + ["iie"] * 6 + ["aae"] * 3 + ["aaa"] * 9
    load(run, "w1", {f"o{n}": letters for n, letters in enumerate(first)})
    for name in ("o0", "o1", "o12"):
        run("decide", "w1", name, "--category", "implied", "--clause", "3")
    add_codebook(run, CODEBOOK + '      "3": A hint is implied.\n')
    second = ["aai"] * 1 + ["iie"] * 6 + ["eee"] * 14 + ["aaa"] * 9
    load(run, "w2", {"o0": "aia", **{f"n{n}": letters for n, letters in enumerate(second)}})
    (found,) = run("compare", "--json").json["questions"]
    assert [one["kind"] for one in found["codebook_changes"]] == ["clause_added"]
    # On an object split two against one, two of the three pairs of reviewers differ.
    rates = [(x["categories"], x["rulings"], x["before"], x["after"]) for x in found["discussed"]]
    assert rates == [
        (["absent", "implied"], 2, pytest.approx(12 / 30 * 2 / 3), pytest.approx(1 / 30 * 2 / 3)),
        (["implied", "explicit"], 1, pytest.approx(6 / 30 * 2 / 3), pytest.approx(6 / 30 * 2 / 3)),
    ]
    assert [one["outcome"] for one in found["discussed"]] == ["fell", "unclear"]
    variance = (2 / 3) ** 2 * (12 * 18 + 1 * 29) / 30**2 / 29
    low, high = found["discussed"][0]["ci"]
    assert (high - low) / 2 == pytest.approx(2.0452 * variance**0.5, rel=1e-4)  # t with 29 df
    assert "3: A hint is implied." in flat(run("compare"))


def test_a_list_without_its_brackets_is_not_taken_for_one_entry(run):
    refused = add_codebook(run, CODEBOOK.replace("aliases: [partial]", "examples: e1, e2"), code=1)
    assert "line 8" in refused.output
    assert "square brackets" in refused.output
    add_codebook(run, CODEBOOK.replace("aliases: [partial]", 'examples: "Smith, 2020"'))
    (question,) = run("codebook", "show", "--json").json["questions"]
    assert question["categories"][1]["examples"] == ["Smith, 2020"]


def test_a_draft_never_replaces_a_file_that_labels_came_from(run):
    name = write("labels.csv", PANEL_ROWS)
    run("ingest", name, "--round", "r1")
    before = Path(name).read_bytes()
    assert "was loaded from this" in run("codebook", "draft", "-o", name, "--force", code=1).stderr
    assert Path(name).read_bytes() == before
