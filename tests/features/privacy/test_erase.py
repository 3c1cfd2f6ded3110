"""Erased words are nowhere, stay away, and move no figure. All labels are simulated."""

import json
import random
import sqlite3
import zipfile
from pathlib import Path

import pytest
from sqlalchemy import select

import annolab
from annolab.core.errors import InputError, StoreError
from annolab.store import schema
from annolab.store.database import Database
from tests.labels import write
from tests.tools.support import annotation, picked, task

MARIA = "Maria Kowalska"
SECRET = "Jane Zebrowski is behind on her rent again"
CODEBOOK = f"""# drafted with {MARIA}
questions:
  label:
    categories:
      - id: a
        definition: As Kowalska's notes say  # proposed: Jane Zebrowski is behind on h…
        examples: [o1]
      - b
    clauses:
      "1": >-  # from Maria
        "{SECRET}" is an a.
"""
COLUMNS = ("object", "text", "reviewer", "label", "note", "author", "source")
OUTPUTS = {
    "copy.db": "db copy",
    "labels.csv": "export labels -o",
    "rulings.csv": "export rulings -o",
    "consensus.csv": "export consensus -o",
    "audit.xlsx": "export workbook -o",
    "report.html": "report -o",
    "draft.yaml": "codebook draft --force -o",
}


def rows(objects, seed=0, people=(MARIA, "ben", "cy")):
    chance = random.Random(seed)
    return [
        (
            f"o{i}",
            SECRET if i == 1 else f"plain words number {i}",
            who,
            "ab"[chance.random() < 0.2 + 0.6 * (i % 2)],
            {1: "it says Zebrowski is behind on rent", 2: "asked mkowalska"}.get(i, ""),
            "quillfeather" if i == 1 else f"author{i}",
            "forum",
        )
        for i in objects
        for who in people
    ]


def sheet(name, records):
    return write(name, records, columns=COLUMNS)


def stored_words(db):
    """Every row, and for SQLite every byte."""
    database = Database(db)
    with database.reading() as connection:
        tables = schema.metadata.tables.values()
        words = str([connection.execute(select(table)).all() for table in tables])
    database.close()
    return (words + (Path(db).read_text("latin-1") if Path(db).exists() else "")).lower()


def written_words(run):
    words = run("batches", "--json").output
    for name, command in OUTPUTS.items():
        Path(name).unlink(missing_ok=True)
        run(*command.split(), name)
        if zipfile.is_zipfile(name):
            with zipfile.ZipFile(name) as book:
                words += str([book.read(part) for part in book.namelist()])
        words += Path(name).read_text("latin-1")
    return words.lower()


def figures():
    with annolab.open() as project:
        found = [project.agreement(one["round"]) for one in project.rounds().rows()]
        return [(one.kappa, one.rows()) for one in found], [
            {key: value for key, value in row.items() if "round" not in key}
            for row in project.rounds().rows()
        ]


@pytest.fixture
def study(db, run):
    Path("v1.yaml").write_text(CODEBOOK)
    run("codebook", "add", "v1.yaml")
    run("ingest", sheet("maria-kowalska.csv", rows(range(1, 13))), "--round", "r1")
    run("decide", "r1", "o1", "--category", "a", "--by", MARIA, "--reason", f"Maria: {SECRET}")
    copies = [(f"x{row[0]}", *row[1:]) for row in rows([1, 2, 3], 1)]
    run("ingest", sheet("two.csv", copies + rows(range(13, 22), 1)), "--round", "r2")
    return db


@pytest.mark.parametrize(
    ("what", "markers"),
    [
        (("--reviewer", MARIA), ("maria", "kowalska")),
        (("--object", "o1"), ("zebrowski", "behind on", "quillfeather")),
    ],
)
def test_the_words_are_nowhere_and_stay_away(study, run, what, markers):
    before = figures()
    assert all(marker in stored_words(study) for marker in markers)
    run("erase", *what, "--yes")
    assert figures() == before
    assert [marker for marker in markers if marker in stored_words(study)] == []
    assert [marker for marker in markers if marker in written_words(run)] == []

    run("codebook", "add", "v1.yaml")
    running = sheet("maria-kowalska.csv", rows(range(1, 13)) + rows(range(30, 40), 2))
    receipt = run("ingest", running, "--round", "r3", "--new-only", "--json").json
    assert (receipt["added"], receipt["unchanged"], receipt["changed"]) == (30, 36, 0)
    assert len(receipt["reviewers"]) == 3
    assert [marker for marker in markers if marker in stored_words(study)] == []


def test_without_yes_nothing_changes_and_the_command_fails(study, run):
    before = stored_words(study)
    said = run("erase", "--reviewer", MARIA, code=1).output
    assert "would become erased-1" in said
    assert "mkowalska" in said
    assert stored_words(study) == before


def test_an_erased_text_is_still_not_fresh_and_is_never_drawn(study, run):
    run("erase", "--object", "o1", "--yes")
    again = [(f"y{row[0]}", *row[1:]) for row in rows([1], 3)] + rows(range(50, 55), 3)
    run("ingest", sheet("three.csv", again), "--round", "r3")
    assert [row["fresh"] for row in annolab.open().rounds().rows()][-1] == pytest.approx(5 / 6)
    pool = write("pool.csv", [("p1", SECRET), ("p2", "unseen")], columns=("id", "text"))
    drawn = run("next", pool, "--fresh", 1, "--repeat", 5, "-o", "tasks.csv", "--json").json
    assert (drawn["fresh"], drawn["available"]) == (["p2"], 1)
    assert "erased" not in Path("tasks.csv").read_text()


def test_former_names_and_undone_batches_are_erased_too(db, run):
    first = [(*row[:4], "", "", "") for row in rows([1, 2])]
    run("ingest", sheet("maria-kowalska.csv", first), "--round", "r1")
    run("decide", "r1", "o1", "--category", "a", "--by", MARIA)
    run("reviewer", "rename", MARIA, "R1")
    mended = [(o, text.replace(SECRET, "[removed]"), *rest) for o, text, *rest in first]
    run("ingest", sheet("b.csv", mended), "--round", "r1", "--update-text")
    run("undo", 1)
    run("erase", "--reviewer", "R1", "--yes")
    run("erase", "--object", "o1", "--yes")
    words = stored_words(db) + written_words(run)
    assert "kowalska" not in words
    assert "zebrowski" not in words
    # The short code that she went by is not taken for the round of that name.
    receipt = run("ingest", "maria-kowalska.csv", "--round", "r1", "--update-text", "--json").json
    assert (receipt["rounds"], receipt["unchanged"]) == (["r1"], 6)
    assert sorted(receipt["reviewers"]) == ["ben", "cy", "erased-1"]


@pytest.mark.parametrize("text", [SECRET, "Zebrowski", SECRET * 200, "泽布罗夫斯基欠了房租"])
def test_an_id_that_is_the_text_is_replaced(db, run, text):
    records = [(t, who, "a") for t in (text, "fine", "good") for who in ("ana", "ben")]
    name = write("in.csv", records, columns=("text", "reviewer", "label"))
    run("ingest", name, "--round", "r1")
    with Database(db).reading() as connection:
        stored = connection.scalars(select(schema.objects.c.name).order_by("id")).first()
    run("erase", "--object", stored, "--yes")
    assert run("ingest", name, "--round", "r1", "--json").json["unchanged"] == 6
    assert "zebrowski" not in stored_words(db)
    assert "泽布" not in stored_words(db)


def test_names_in_ids_rounds_and_codes_are_replaced_alike_each_time(db, run):
    code = "5f3a9c1e-77b2-4d0a-9e61-0c4b8a2f6d13"
    records = [(f"{code}/{i}", who, "ab"[i % 2]) for i in range(4) for who in (code, "ben")]
    name = write(f"by-{code}.csv", records)
    run("ingest", name, "--round", f"trial {code}")
    run("erase", "--reviewer", code, "--yes")
    assert run("ingest", name, "--round", f"trial {code}", "--json").json["unchanged"] == 8
    assert "0c4b8a2f6d13" not in stored_words(db)


def test_colleagues_ordinary_words_categories_and_texts_are_left_alone(db, run):
    note = "Mark Lee told Mark Chen, and Marker: the market will mark it"
    records = [
        (o, text, who, label, note, "", "")
        for o, text, label in (("o1", "Dear Mark Lee", "Lee"), ("o2", "hello", "b"))
        for who in ("Mark Lee", "Mark Chen")
    ]
    run("ingest", sheet("in.csv", records), "--round", "r1")
    found = run("erase", "--reviewer", "mark lee", "--keep", "marker", "--yes", "--json").json
    assert found["left_alone"] == {
        "categories": ["Lee"],
        "texts": ["o1"],
        "reviewers": ["Mark Chen"],
    }
    assert "erased-1 told mark chen, and marker: the market will erased-1 it" in stored_words(db)


def test_one_response_goes_and_the_others_to_its_prompt_stay(db, run):
    records = [
        (f"o{i}", f"prompt {i // 2}", who, "a", "", f"response {'xyzw'[i]}{i}", f"model {i % 2}")
        for i in range(4)
        for who in ("ana", "ben")
    ]
    run("ingest", sheet("in.csv", records), "--round", "r1")
    found = run("erase", "--object", "o0", "--yes", "--json").json
    assert (found["names"], found["left_alone"]["fields"]) == (["o0", "o1"], ["source"])
    words = stored_words(db)
    assert ("response x0" in words, "response y1" in words) == (False, True)


def test_ids_that_start_again_need_a_round(db, run):
    for name, text in (("r1", "first text"), ("r2", SECRET)):
        records = [("1", text, who, "a", "", "", "") for who in ("ana", "ben")]
        run("ingest", sheet("in.csv", records), "--round", name, "--ids-per-round")
    with pytest.raises(InputError, match="round="):
        annolab.open().erase(object="1", yes=True)
    annolab.open().erase(object="1", round="r2", yes=True)
    assert ("first text" in stored_words(db), "zebrowski" in stored_words(db)) == (True, False)


def test_spans_keep_their_figures_and_can_be_loaded_and_exported_again(db, run):
    records = [("o1", SECRET, who, "X", 27, end) for who, end in (("ana", 40), ("ben", 42))]
    name = write("in.csv", records, columns=("object", "text", "reviewer", "label", "start", "end"))
    options = ("--round", "r1", "--start-column", "start", "--end-column", "end")
    run("ingest", name, *options)
    before = figures()
    run("erase", "--object", "o1", "--yes")
    assert run("ingest", name, *options, "--json").json["unchanged"] == 2
    run("decide", "r1", "o1", "--category", "X:27-40")
    run("report", "-o", "report.html")
    run("export", "labels", "-o", "labels.csv")
    run("ingest", "labels.csv", "--db", "other.db")
    assert figures() == before


def test_a_tools_running_export_does_not_bring_a_name_back(db, run):
    def export(size):
        tasks = [
            task(n, *(annotation(10 * n + u, u, picked("AB"[n % 2])) for u in (1, 2)))
            for n in range(1, size)
        ]
        for one in (one for item in tasks for one in item["annotations"]):
            user = one["completed_by"]
            one["completed_by"] = {"id": user, "email": ("m.kowalska@x.org", "bo@y.org")[user - 1]}
        Path("tasks.json").write_text(json.dumps(tasks))
        return "tasks.json"

    run("ingest", export(5), "--round", "r1")
    run("erase", "--reviewer", "m.kowalska@x.org", "--yes")
    receipt = run("ingest", export(9), "--round", "r2", "--json").json
    assert (receipt["added"], receipt["deleted"]) == (8, 0)
    assert "kowalska" not in stored_words(db)


def test_the_store_is_append_only_again_and_erasing_twice_is_harmless(study, run):
    run("erase", "--reviewer", MARIA, "--yes")
    assert "erased-1 already" in run("erase", "--reviewer", MARIA, "--yes").output
    for table in (schema.reviewers, schema.labels, schema.batches, schema.erasures):
        column = table.c.keys()[-1]
        with pytest.raises(StoreError, match="append-only"), Database(study).writing() as writer:
            writer.execute(table.update().values({column: table.c[column]}))


@pytest.mark.parametrize("seed", range(4))
def test_erasures_in_any_order_leave_no_marker_and_the_same_labels(run, seed):
    chance = random.Random(seed)
    people = [f"Quux{letter}en Zorb{letter}ing" for letter in "abc"]

    def words(i):
        return f"vex{'abcdefgh'[i]}ton said this thing {i}"

    records = [
        (
            f"{people[i % 3]} {i}",
            words(i),
            who,
            chance.choice("ab"),
            f"{chance.choice(people)} on '{words(chance.randrange(8))}'",
            f"{people[i % 3]} wrote fox{'abcdefgh'[i]}y",
            "",
        )
        for i in range(8)
        for who in people
    ]
    run("ingest", sheet("in.csv", records), "--round", "r1")
    before = figures()
    acts = [("--reviewer", name) for name in people[:2]]
    acts += [("--object", f"{people[i % 3]} {i}") for i in (0, 1, 5)]
    chance.shuffle(acts)
    for act in acts:
        run("erase", *act, "--yes")
    assert run("ingest", "in.csv", "--round", "r1", "--json").json["unchanged"] == 24
    run("ingest", "in.csv", "--round", "r2", "--repeat")
    assert figures()[0][0] == before[0][0]
    words = stored_words("annolab.db")
    markers = ("quuxa", "zorba", "quuxb", "zorbb", "vexa", "vexb", "vexf", "foxa", "foxb", "foxf")
    assert [marker for marker in markers if marker in words] == []
    assert "vexc" in words
    with sqlite3.connect("annolab.db") as connection:
        assert connection.execute("SELECT count(*) FROM objects").fetchone() == (8,)


def test_later_notes_columns_and_codebooks_do_not_bring_a_text_back(study, run):
    Path("v2.yaml").write_text(
        CODEBOOK.replace("- b", "- {id: b, definition: 'Junk, such as: is behind on her'}")
        + "# Jane Zebrowski is\n# behind on\n"
    )
    run("codebook", "add", "v2.yaml")
    run("erase", "--object", "o1", "--yes")
    assert not run("codebook", "add", "v2.yaml", "--json").json["is_new"]
    later = [
        (*row[:4], f"same as: {SECRET.upper()}!", *row[5:], f"{row[0]}@quill.example")
        for row in rows([1, 5], people=["dee"])
    ]
    run("ingest", write("later.csv", later, columns=(*COLUMNS, "email")), "--round", "r1", "--late")
    words = stored_words(study)
    assert [part for part in ("zebrowski", "behind on", "o1@quill") if part in words] == []
    assert all(part in words for part in ("same as: [erased]!", "o5@quill", "such as: [erased]"))


def test_an_object_that_had_no_text_takes_none(db, run):
    run("ingest", write("in.csv", [("1", "ana", "a"), ("1", "ben", "a")]), "--round", "r1")
    run("erase", "--object", "1", "--yes")
    run("ingest", write("in.csv", [("1", "ana", "a", SECRET)], "text"), "--round", "r1")
    assert "zebrowski" not in stored_words(db)


def test_a_quotation_goes_though_a_name_in_it_went_first(db, run):
    text = "Gertrude Quill here - Priya lost my insulin"
    records = [("o1", text, who, "a", f"see: {text}", "", "") for who in ("Priya", "ben")]
    run("ingest", sheet("in.csv", records), "--round", "r1")
    run("erase", "--reviewer", "Priya", "--yes")
    run("erase", "--object", "o1", "--yes")
    run("ingest", "in.csv", "--round", "r2", "--repeat")
    assert "gertrude" not in stored_words(db)


def test_the_list_of_what_is_left_alone_is_true(db, run):
    records = [
        (f"o{i}", SECRET if i < 2 else f"text {i}", who, "a", "", f"https://a.example/b/c/{i}", "")
        for i in range(9)
        for who in ("Priya Nair", "ben")
    ]
    run("ingest", sheet("in.csv", records), "--round", "r1")
    run("decide", "r1", "o3", "--category", "a", "--by", "Priya")
    assert annolab.open().erase(reviewer="Priya Nair").left_alone == {}
    assert annolab.open().erase(object="o0").left_alone == {"copies": ("o1",)}
