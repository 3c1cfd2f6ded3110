import csv
import random
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from annolab.core.access import UNRESTRICTED
from annolab.render.files import write_text
from tests.features.loop.support import (
    ANSWERS,
    CODEBOOK,
    add_codebook,
    figures,
    load,
    read_csv,
    start,
)
from tests.labels import PANEL_ROWS, stored, write

COPY = ("--db", "copy.db")
ODD = ["=1+1", "-1", "+2", "@a", "'-1", "NA", "null", "None", "1", "1.0x", 'a,"b"', "a;=b", "é😀"]


def same_after_export(run):
    run("export", "labels", "-o", "out.csv")
    receipt = run(*COPY, "ingest", "out.csv", "--json").json
    assert figures(run, *COPY) == figures(run)
    run(*COPY, "export", "labels", "-o", "again.csv")
    provenance = {"batch": "", "file": "", "annolab_setup": ""}
    first, second = (
        sorted(sorted((row | provenance).items()) for row in read_csv(name))
        for name in ("out.csv", "again.csv")
    )
    assert first == second
    return receipt


def simulated(seed, objects, categories, people=("ana", "ben", "cyd")):
    draw = random.Random(seed)
    return [(name, who, draw.choice(categories)) for name in objects for who in people]


def edited_project(run):
    start(run)
    load(run, "w1", {"e2": "--a", "e3": "a--"})
    load(run, "w1", {"e4": "-i-"}, "--correction")
    run(
        "ingest",
        write("gone.csv", [("e5", "ana", ""), ("e5", "ben", "absent")]),
        "--round",
        "w1",
        "--correction",
    )
    run("decide", "w1", "e1", "--category", "implied", "--reason", "=HYPERLINK(1)")
    run("decide", "w1", "e6", "--category", "explicit", "--cause", "gold")
    load(run, "w1", {"e1": "i"}, "--late", people=["dee"])
    load(run, "w1", {"e1": "a", "e2": "e"}, "--models", "bot", people=["bot"])
    run("round", "close", "w1")
    add_codebook(run, CODEBOOK.replace("aliases: [partial]", "examples: [n1]"))
    load(run, "a later one", {"e1": "iii", "n1": "iia", "n2": "aaa", "n3": "eei"})
    load(run, "mistake", {"x": "aaa"})
    run("undo", 8)
    run("reviewer", "rename", "cyd", "Cyd, B.")


def test_blind_changed_late_and_corrected_labels_come_back(run, db):
    edited_project(run)
    receipt = same_after_export(run)
    counts = [receipt[key] for key in ("added", "changed", "late", "skipped", "missing")]
    assert counts == [17 + 2 + 12, 2, 1, 0, 0]
    assert receipt["models"] == ["bot"]
    rows = {(r["round"], r["object"], r["reviewer"]): r for r in read_csv("out.csv")}
    for key, expected in {
        ("e2", "Cyd, B."): ("implied", "absent", "1"),
        ("e4", "ben"): ("implied", "", "3"),
        ("e1", "dee"): ("", "implied", "5"),
    }.items():
        assert tuple(rows["w1", *key][name] for name in ("label", "revised", "batch")) == expected
    assert run(*COPY, "round", "status", "w1", "--json").json["closed_at"]
    checked = run("check", "out.csv", "--round", "w1", "--json").json["questions"][0]
    measured = run("agreement", "w1", "--json").json["questions"][0]
    assert checked["coefficients"]["conger"]["value"] == pytest.approx(
        measured["coefficients"]["conger"]["value"]
    )


def test_an_export_changes_nothing_in_its_own_store(run):
    edited_project(run)
    before = figures(run)
    run("export", "labels", "-o", "out.csv")
    receipt = run("ingest", "out.csv", "--json").json
    assert [receipt[key] for key in ("added", "changed", "late", "rulings")] == [0, 0, 0, 0]
    assert figures(run) == before


def test_a_mended_export_corrects_only_what_was_mended(run):
    edited_project(run)
    before = stored("w1", "reason")
    run("export", "labels", "-o", "out.csv")
    text = Path("out.csv").read_text()
    Path("out.csv").write_text(text.replace("e6,ana,explicit", "e6,ana,absent"))
    run("ingest", "out.csv", "--round", "w1", "--correction")
    assert stored("w1", "reason") == before | {("e6", "ana"): ("absent", "absent")}


def test_odd_ids_and_labels_are_no_formulas_and_come_back_unchanged(run, db, monkeypatch):
    people = ("=ana", "-ben", "@cyd")
    rows = [(*row, f"={row[0]}\r\nline", "+note", "-f") for row in simulated(1, ODD, ODD, people)]
    rows = [[f"'{cell}" if cell == "'-1" else cell for cell in row] for row in rows]
    write("odd.csv", rows, "text", "note", "=field")
    run("ingest", "odd.csv", "--round", "=round", "--keep", "NA", "--keep", "null", "--keep", "-1")
    run("decide", "=round", "=1+1", "--category=-1", "--reason", "=cmd", "--by", "@me")
    same_after_export(run)
    run("export", "rulings", "-o", "rulings.csv")
    for name in ("out.csv", "rulings.csv"):
        with Path(name).open(newline="", encoding="utf-8") as file:
            assert not [cell for row in csv.reader(file) for cell in row if cell[:1] in set("=+-@")]
    original = stored("=round")
    assert {name for name, _ in original} == set(ODD)
    assert {"=1+1", "-1", "NA"} <= {blind for blind, _ in original.values()}
    monkeypatch.setenv("ANNOLAB_DB", "copy.db")
    assert stored("=round") == original


def test_groups_fields_times_questions_and_order_come_back(run):
    for seed, name in enumerate(["zeta", "10", "2"]):
        objects = [f"{seed + n}" for n in range(12)]
        rows = [
            (
                o,
                who,
                size,
                tone,
                f"g{int(o) // 2}",
                f"site {int(o) % 2}",
                f"2026-03-0{seed + 1}T09:{n:02}:00.25",
                n + 0.5,
            )
            for n, ((o, who, size), (_, _, tone)) in enumerate(
                zip(simulated(seed, objects, "SML"), simulated(9, objects, "xy"), strict=True)
            )
        ]
        columns = ("object", "reviewer", "size", "tone", "group", "site", "time", "duration")
        write("in.csv", rows, columns=columns)
        load_one = ["ingest", "in.csv", "--round", name, "--label-column"]
        run(*load_one, "size", "--label-column", "tone", "--repeat")
    same_after_export(run)
    by_site = [
        run(*store, "agreement", "2", "--by", "site", "--csv").output for store in ((), COPY)
    ]
    assert by_site[0] == by_site[1]
    assert read_csv("out.csv")[0]["time"] == "2026-03-01T09:00:00.250000Z"


def test_declared_orders_weights_and_merges_come_back(run):
    objects = [f"o{n}" for n in range(15)]
    run(
        "ingest",
        write("1.csv", simulated(1, objects, "SML")),
        "--round",
        "w1",
        "--categories",
        "XS,S,M,L",
    )
    book = "questions:\n  size:\n    type: ordinal\n    weights: linear\n    categories: {}\n"
    add_codebook(run, book.format("[XS, S, M, L, XL]"))
    run("ingest", write("2.csv", simulated(2, [f"n{o}" for o in objects], "SML")), "--round", "w2")
    add_codebook(run, book.format("[{id: S, replaces: [XS]}, M, {id: L, replaces: [XL]}]"))
    run("ingest", write("3.csv", simulated(3, [f"m{o}" for o in objects], "SML")), "--round", "w3")
    same_after_export(run)


def test_ids_that_restart_and_rows_without_ids_come_back(run):
    load(run, "w1", ANSWERS)
    rows = [(*row, f"Another text, for {row[0]} of week 2.") for row in simulated(1, ANSWERS, "xy")]
    run("ingest", write("2.csv", rows, "text"), "--round", "w2", "--ids-per-round")
    write("3.csv", ["xy", "xx", "yy"], columns=("rater1", "rater2"))
    run("ingest", "3.csv", "--round", "w3")
    same_after_export(run)


def test_ticks_and_spans_come_back(run, monkeypatch):
    ticks = simulated(1, ANSWERS, ["a|b", "a", "", "NA|b,c"])
    more = ["--multi", "|", "--empty", "none", "--keep", "NA"]
    run(
        "ingest",
        write("m.csv", [(*r, "topics") for r in ticks], "question"),
        "--round",
        "w1",
        *more,
    )
    spans = [("e1", "ana", "PER", 0, 3), ("e1", "ana", "=X", 4, 7), ("e1", "ben", "", "", "")]
    spans = [(*row, "😀nn ran", "names") for row in [*spans, ("e1", "cyd", "PER", 0, 3)]]
    run("ingest", write("s.csv", spans, "start", "end", "text", "question"), "--round", "w1")
    run("decide", "w1", "e1", "--question", "names", "--category", "PER:0-3")
    run("decide", "w1", "e2", "--category", "a", "--category", "NA")
    same_after_export(run)
    original = [stored("w1", question) for question in ("topics", "names")]
    assert (frozenset(), frozenset()) in original[0].values()
    assert original[1]["e1", "ben"] == ((), ())
    monkeypatch.setenv("ANNOLAB_DB", "copy.db")
    assert [stored("w1", question) for question in ("topics", "names")] == original


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('""rounds""', '""runds""', "line 2: The cell under annolab_setup is damaged"),
        ("object,", "thing,", 'lost its column "object"'),
        ("e6,ana,explicit", "e6,ana,explict", 'Did you mean "explicit"'),
    ],
)
def test_a_damaged_export_is_refused(run, old, new, said):
    start(run)
    run("export", "labels", "-o", "out.csv")
    Path("out.csv").write_text(Path("out.csv").read_text().replace(old, new))
    assert said in run(*COPY, "ingest", "out.csv", code=1).output
    assert "no store" in run(*COPY, "rounds", code=1).output


def test_rulings_are_exported_as_they_stand_or_all(run):
    start(run)
    run("decide", "w1", "e1", "--category", "absent")
    run("decide", "w1", "e1", "--category", "implied", "--cause", "slip", "--by", "lead")
    run("decide", "w1", "e1", "--category", "explicit", "--cause", "gold")
    run("export", "rulings", "-o", "r.csv")
    cells = [(r["object"], r["ruling"], r["gold"], r["cause"], r["by"]) for r in read_csv("r.csv")]
    assert cells == [("e1", "implied", "", "slip", "lead"), ("e1", "", "explicit", "gold", "")]
    run("export", "rulings", "-o", "r.csv", "--replaced")
    assert [row["stands"] for row in read_csv("r.csv")] == ["FALSE", "TRUE", "TRUE"]


def test_no_file_is_written_over_the_store(run):
    start(run)
    Path("annolab.db").rename("store.csv")
    Path("link.csv").symlink_to("store.csv")
    before = Path("store.csv").read_bytes()
    for words in (["export", "labels"], ["export", "rulings"], ["codebook", "draft", "--force"]):
        for name in ("store.csv", "link.csv"):
            assert "is a database" in run("--db", "store.csv", *words, "-o", name, code=1).output
    assert "cannot be written" in run("--db", "store.csv", *words, "-o", "no/x", code=1).output
    assert Path("store.csv").read_bytes() == before


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else():
    def pieces():
        yield "new"
        raise KeyboardInterrupt

    Path("out.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_text("out.csv", pieces(), UNRESTRICTED)
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("out.csv", "old")]


def dump(path):
    with closing(sqlite3.connect(path)) as connection:
        return list(connection.iterdump())


def test_a_copy_to_postgres_and_back_loses_nothing(run, postgres):
    edited_project(run)
    rows = [("é\t\\N😀", "ana", "absent", "a\r\nb\\", "2026-03-01T09:00:00.25", 1 / 3, "\\N")]
    run("ingest", write("odd.csv", rows, "text", "time", "seconds", "note"), "--round", "w3")
    run(
        "ingest",
        write("rows.csv", [("absent", "implied")], columns=("rater1", "rater2")),
        "--round",
        "w4",
    )
    url = postgres.new_database()
    run("db", "copy", url)
    assert figures(run, "--db", url) == figures(run)
    run("--db", url, "db", "copy", "back.db")
    run("--db", url, "db", "backup", "saved.db")
    assert sorted(dump("back.db")) == sorted(dump("saved.db")) == sorted(dump("annolab.db"))
    assert "holds a store already" in run("db", "copy", url, code=1).output
    run("--db", url, "decide", "w1", "e2", "--cause", "slip")


def test_a_backup_is_a_store_and_replaces_nothing(run):
    assert "no store" in run("db", "backup", "b.db", code=1).output
    assert "no store" in run("db", "copy", "b.db", code=1).output
    assert not list(Path().iterdir())
    start(run)
    saved = run("db", "backup", "--json").json["backup"]
    assert dump(saved) == dump("annolab.db")
    for words in (["backup", saved], ["backup", "annolab.db"], ["copy", saved], ["copy", "w1.csv"]):
        run("db", *words, code=1)
    assert "holds a store already" in run("db", "copy", "annolab.db", code=1).output
    assert dump(saved) == dump("annolab.db")
    assert "up to date" in run("db", "upgrade").output


def test_both_exports_spell_a_ruling_as_a_codebook_attached_since(run):
    run("ingest", write("labels.csv", PANEL_ROWS), "--round", "r1")
    run("decide", "r1", "o3", "--category", "A")
    Path("book.yaml").write_text("questions: {label: {categories: [{id: spam, aliases: [A]}, B]}}")
    run("codebook", "add", "book.yaml", "--round", "r1")
    for what in ("labels", "rulings"):
        run("export", what, "-o", "out.csv")
        with Path("out.csv").open(newline="") as file:
            assert {row["ruling"] for row in csv.DictReader(file)} - {""} == {"spam"}
