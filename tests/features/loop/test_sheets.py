"""Handing a round out as workbooks, and taking them back. All labels are simulated."""

import os
import shutil
import subprocess
import zipfile
from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import annolab
from annolab.core.errors import InputError, UsageError
from annolab.features.sampling.sharing import Overlap, share_out
from tests.coders import fill, read_csv, rows_of, sort_by, write_csv
from tests.screens import flat

CODEBOOK = """
questions:
  barrier:
    categories: ["Yes", "No"]
  type:
    only_if: barrier = Yes
    categories: ["Cost, travel", "Time", "=Other"]
  topics:
    type: multi
    categories: [a, b, c]
"""
SAVED_AS = ["xlsx", "ods", "csv"]  # LibreOffice takes two seconds for each
ANA, BEN = "out/one-Ana.xlsx", "out/one-Ben.xlsx"


def number(row):
    return int(row["text"].rpartition(" ")[2])


def truth(row):
    if number(row) % 2:
        return {
            "barrier": "Yes",
            "type": "=Other" if number(row) == 1 else "Time",
            "topics": "a; b",
        }
    return {"barrier": "No", "topics": "(none apply)"}


def typed(row):
    """openpyxl would make a formula of `=Other`, which a cell formatted as text does not."""
    return truth(row) | ({"type": " =other"} if number(row) == 1 else {})


def start(project):
    Path("book.yaml").write_text(CODEBOOK)
    write_csv(
        "pool.csv", [("id", "text"), *((f"{n:03}", f"=Simulated post {n:02}") for n in range(30))]
    )
    project.codebook_add("book.yaml")


@pytest.fixture(scope="module")
def handed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("handed")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        with annolab.open("annolab.db") as project:
            start(project)
            Path("six.csv").write_text("".join(Path("pool.csv").read_text().splitlines(True)[:7]))
            project.next("six.csv", "out", fresh="all", name="one", reviewers="Ana,Ben")
    return folder


@pytest.fixture
def project(handed, tmp_path):
    """Ana and Ben have each been handed the first six posts."""
    shutil.copytree(handed, tmp_path, dirs_exist_ok=True)
    with annolab.open() as project:
        yield project


def labels(project, round_name="one"):
    found = {}
    with project.reading() as study:
        for question in study.catalogue.find_round(round_name).questions:
            own = study.labels(round_name, question)
            for name, who, code in zip(
                study.names(own.objects), own.reviewers, own.blind, strict=True
            ):
                found[study.reviewers()[who].name, name, question] = own.answers[code]
    return found


def expected(*people):
    cells = {"a; b": frozenset("ab"), "(none apply)": frozenset()}
    return {
        (who, f"{n:03}", question): cells.get(answer, answer)
        for who in people
        for n in range(6)
        for question, answer in truth({"text": f"post {n}"}).items()
    }


def owed(project, **options):
    status = project.round_status(**options)
    return {p.reviewer: (p.missing, p.sheet.skipped) for p in status.reviewers}


@pytest.mark.parametrize("seed", range(20))
def test_overlap_is_even_over_pairs_and_loads(seed):
    rng = np.random.default_rng(seed)
    objects, people, percent = (int(rng.integers(*span)) for span in ((1, 200), (2, 7), (0, 101)))
    each = 2 if seed % 2 else int(rng.integers(2, people + 1))
    sheets = share_out(objects, people, Overlap.of(f"{percent}%", each, people))
    times = np.bincount(np.concatenate(sheets), minlength=objects)
    assert set(times) <= {1, each}
    assert abs((times > 1).sum() - objects * percent / 100) < 1
    pairs = [len(np.intersect1d(*two)) for two in combinations(sheets, 2)]
    assert np.ptp(pairs) <= (1 if each == 2 else 3)
    assert np.ptp(list(map(len, sheets))) <= 2


def test_the_issues_production_round_is_shared_exactly():
    sheets = share_out(900, 3, Overlap.of("15%", None, 3))
    assert [len(np.intersect1d(*two)) for two in combinations(sheets, 2)] == [45, 45, 45]
    assert list(map(len, sheets)) == [345, 345, 345]


@pytest.mark.parametrize("overlap", ["15", 1, "101%", "-5%", "some"])
def test_an_overlap_must_be_a_share(overlap):
    with pytest.raises(UsageError, match="such as 15%"):
        Overlap.of(overlap, None, 3)


def test_sorted_widened_and_renamed_sheets_need_no_option(project):
    def rearrange(tab):
        sort_by(2)(tab)
        tab.insert_rows(3)
        tab.insert_cols(2)
        tab["B1"], tab["B2"], tab["D5"] = "label", "mine", "An edited text"

    assert all(row["text"].startswith("=Simulated") for row in rows_of(ANA))
    fill(ANA, lambda row: typed(row) | {"text": " " + row["text"]}, rearrange)
    Path(ANA).rename("out/Ben final (2).xlsx")
    receipt = project.ingest("out")
    assert labels(project) == expected("Ana")
    assert (receipt.missing, receipt.inapplicable, receipt.columns.ignored) == (0, 3, ("label",))
    assert "Ben final (2).xlsx was handed to Ana" in receipt.remarks[0]
    assert receipt.remarks[1] == 'No answers yet: "one-Ben.xlsx".'
    assert owed(project) == {"Ben": (12, 0), "Ana": (0, 0)}
    fill(BEN, typed)
    assert project.ingest("out").added == 15
    assert labels(project) == expected("Ana", "Ben")
    shutil.copy(BEN, "out/again.xlsx")
    fill("out/again.xlsx", lambda row: {"topics": "c"} if number(row) == 1 else {})
    assert [project.ingest("out").changed for _ in range(2)] == [1, 0]
    assert labels(project) == expected("Ana", "Ben")  # the first answer stays the blind one


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
@pytest.mark.parametrize(
    "saved_as", SAVED_AS if os.environ.get("ANNOLAB_TEST_EVERY_CASE") else ["xlsx"]
)
def test_a_sheet_that_libreoffice_saved_is_read(project, tmp_path, saved_as):
    fill(ANA, typed)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    words = ["soffice", profile, "--headless", "--convert-to", saved_as, "--outdir", "back", ANA]
    subprocess.run(words, check=True, capture_output=True)
    project.ingest("back")
    assert labels(project) == expected("Ana")


def test_a_skip_and_a_question_that_does_not_apply_are_no_debts(project, run):
    cells = {
        0: {"barrier": "(skip)", "note": "In German"},
        1: {"barrier": "Yes", "type": "n/a", "topics": "a"},
        2: {"barrier": "No"},
        3: {"barrier": "Yes", "topics": "a, c"},
        4: truth({"text": " 4"}),
    }
    fill(ANA, lambda row: cells.get(number(row)))
    receipt = project.ingest("out")
    assert '"In German"' in receipt.remarks[0]
    assert owed(project) == {"Ben": (12, 0), "Ana": (4, 3)}
    (ana,) = project.round_status(reviewer="ana").reviewers
    numbers = {row["id"]: row["annolab_row"] for row in rows_of(ANA)}
    debts = {"002": ("topics",), "003": ("type",), "005": ("barrier", "topics")}
    assert {(one.row, one.object_id, one.questions) for one in ana.sheet.details} == {
        (numbers[name], name, questions) for name, questions in debts.items()
    }
    assert "Ben and Ana still owe 16 labels. Nothing has come back from Ben." in flat(
        run("round", "status")
    )
    project.undo(receipt.batch)
    assert owed(project) == {"Ana": (12, 0), "Ben": (12, 0)}
    assert "Load the sheets that have come back" in flat(run())


def test_every_typo_is_listed_and_nothing_is_stored(project):
    fill(ANA, lambda row: typed(row) | ({"barrier": "Yse"} if row["annolab_row"] < 3 else {}))
    fill(BEN, lambda row: {"topics": "a; d"} if row["annolab_row"] == 4 else {})
    with pytest.raises(InputError) as raised:
        project.ingest("out")
    assert 'Ana.xlsx, line 2 and 1 more, barrier: "Yse". Did you mean "Yes"?' in str(raised.value)
    assert 'Ben.xlsx, line 5, topics: "a; d".' in str(raised.value)
    assert len(project.batches().batches) == 1
    project.ingest("out", map={"barrier:Yse": "Yes", "d": "c"})
    assert frozenset("ac") in labels(project).values()


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (sort_by(2, among=range(1, 7)), "sorted without the others"),
        (lambda tab: tab.append([None, "x", "A post of my own", "Yes"]), "line 8: This row's"),
        (lambda tab: tab.cell(1, 4, "obstacle"), 'lost its column "barrier"'),
        (lambda tab: tab.cell(1, 9, "Barrier"), 'two columns "barrier"'),
        (lambda tab: tab.delete_cols(8), "lost its hidden column"),
    ],
)
def test_a_damaged_sheet_is_refused_by_name(project, damage, said):
    fill(ANA, lambda row: typed(row) | {"text": " " + row["text"]}, damage)
    with pytest.raises(InputError, match=f"one-Ana.xlsx.*{said}"):
        project.ingest("out")


def test_a_sheet_of_another_round_or_project_is_refused_by_name(project):
    second = project.next("pool.csv", "two", fresh=4, name="two", reviewers="Ana")
    assert not set(second.fresh) & {f"{n:03}" for n in range(6)}
    fill(ANA, typed)
    with pytest.raises(InputError, match=r'Ben.xlsx" of round "one"; "two/two-Ana.xlsx" of round'):
        project.ingest("out", "two")
    with pytest.raises(InputError, match=r'one-Ana\.xlsx: This sheet is of round "one", not "two"'):
        project.ingest("out", round="two")
    with pytest.raises(InputError, match="run annolab ingest"):
        annolab.check("out")
    with annolab.open("other.db") as other:
        start(other)
        other.next("pool.csv", "theirs", fresh=6, name="one", reviewers="Ana,Ben")
        with pytest.raises(InputError, match=r"one-Ana\.xlsx: .* of another project"):
            other.ingest("out")
    project.undo(1)
    with pytest.raises(InputError, match="which was undone"):
        project.ingest("out")


def test_a_round_keeps_its_place_and_codebook_while_its_sheets_are_out(project):
    project.next("pool.csv", "two", fresh=2, name="two", reviewers="Ana")
    Path("book.yaml").write_text(CODEBOOK.replace("Time", "Distance"))
    project.codebook_add("book.yaml")
    with pytest.raises(InputError, match="annolab undo 1"):
        project.codebook_withdraw("v1")
    fill("two/two-Ana.xlsx", lambda row: {"barrier": "No"})
    project.ingest("two")
    fill(ANA, typed)
    project.ingest("out")
    with project.reading() as study:
        assert [(r.name, r.codebook.name) for r in study.rounds()] == [("one", "v1"), ("two", "v1")]
    with pytest.raises(InputError, match="labels have come back"):
        project.undo(1)


def test_nothing_marks_repeats_shared_rows_or_gold(project):
    for path in (ANA, BEN):
        fill(path, typed)
    project.ingest("out")
    for name in ("001", "002"):
        project.decide("one", name, question="barrier", category="No", cause="slip")
    result = project.next(
        "pool.csv", "two", fresh=12, gold=2, name="two", reviewers="Ana,Ben,Cy", overlap="25%"
    )
    assert (sorted(result.gold), result.newcomers) == (["001", "002"], ("Cy",))
    times = Counter(name for sheet in result.sheets for name in sheet.objects)
    assert Counter(times.values()) == {1: 9, 2: 3, 3: 2}
    for sheet in result.sheets:
        book = openpyxl.load_workbook(sheet.file)
        rows = list(book["Labels"].iter_rows(min_row=2))
        assert [[cell.value for cell in row if cell.value] for row in rows] == [
            [place, f"=Simulated post {int(name):02}"]
            for place, name in enumerate(sheet.objects, 1)
        ]
        assert len({tuple(cell.style_id for cell in row) for row in rows}) == 1
        with zipfile.ZipFile(sheet.file) as archive:
            assert b">001<" not in archive.read("xl/sharedStrings.xml")
        fill(sheet.file, typed)
    project.ingest("two")
    assert labels(project, "two")["Cy", "001", "barrier"] == "Yes"


def test_sheets_follow_renames_merges_erasures_and_copies(db):
    with annolab.open() as project:
        start(project)
        project.next("pool.csv", "out", fresh=6, name="one", reviewers="Ana,Ben,Cy", overlap=0)
        project.round_rename("one", "first")
        project.reviewer_merge("Cy", "Ben")
        project.erase(reviewer="Ana", yes=True)
        gone = rows_of(BEN)[0]
        project.erase(object=gone["id"], yes=True)
        project.db_backup("copy.db")
    stored = Path("copy.db").read_bytes()
    assert b"Ana" not in stored
    assert gone["text"].encode() not in stored
    with annolab.open("copy.db") as copy:
        assert owed(copy) == {"Ben": (8, 0), "erased-1": (4, 0)}
        for path in Path("out").iterdir():
            fill(path, lambda row: {"barrier": "No", "topics": "(skip)"})
        assert copy.ingest("out").rounds == ("first",)
        assert owed(copy) == {"Ben": (0, 4), "erased-1": (0, 2)}
    assert b"Ana" not in Path("copy.db").read_bytes()


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"output": "out"}, "not an empty folder"),
        ({"name": "ONE"}, 'a round "ONE" already'),
        ({"reviewers": "Ana,ana"}, "twice"),
        ({"gold": 1}, "can serve as gold"),
        ({"fresh": 1, "overlap": 0}, 'no object left for "Ben"'),
        ({"reviewers": None}, "--reviewers|reviewers="),
    ],
)
def test_a_refused_round_leaves_nothing(project, options, said):
    usual = {"output": "two", "fresh": 4, "name": "two", "reviewers": "Ana,Ben"}
    with pytest.raises((InputError, UsageError), match=said):
        project.next("pool.csv", **usual | options)
    assert len(project.batches().batches) == 1
    assert sorted(map(str, Path().glob("*/*.xlsx"))) == [ANA, BEN]


def test_scores_and_rankings_go_from_sheets_to_the_data_set():
    rows = [("score", "", "numeric"), ("rank", "", "ranking"), ("marks", "name", "spans")]
    rows += [("rank", option, "") for option in "abc"]
    with annolab.open() as project:
        project.codebook_add(write_csv("book.csv", [("question", "category", "type"), *rows]))
        write_csv("pool.csv", [("id", "text"), (1, "A simulated post")])
        result = project.next("pool.csv", "out", fresh=1, name="one", reviewers="Ana,Ben")
        assert result.left_out_questions == ("marks",)
        rules = openpyxl.load_workbook(ANA)["Labels"].data_validations.dataValidation
        assert "B > A = C" in rules[1].prompt
        fill(ANA, lambda row: {"score": -2.5, "rank": "b > a > c"})
        fill(BEN, lambda row: {"score": "0", "rank": "b>a>c"})
        project.ingest("out")
        assert owed(project) == {"Ana": (0, 0), "Ben": (0, 0)}
        project.export_dataset("data.csv")
    row = read_csv("data.csv")["1"]
    assert (row["score"], row["rank"], row["marks_source"]) == (
        "-1.25",
        "b > a > c",
        "not labelled",
    )


def test_a_long_text_has_room_in_a_row_whose_height_is_not_fixed(project):
    write_csv("long.csv", [("id", "text"), ("long", "Simulated words. " * 30)])
    (sheet,) = project.next("long.csv", "two", fresh=1, name="two", reviewers="Ana").sheets
    assert openpyxl.load_workbook(sheet.file)["Labels"].row_dimensions[2].height >= 15 * 510 / 60
    with zipfile.ZipFile(sheet.file) as archive:
        assert archive.read("xl/worksheets/sheet1.xml").count(b"customHeight") == 1  # the header


def first_half(row):
    return typed(row) if row["annolab_row"] <= 3 else None


def test_a_sheet_that_a_newcomer_finishes_counts_each_answer_once(project):
    shutil.copy(ANA, "rest.xlsx")
    fill(ANA, first_half)
    project.ingest("out")
    shutil.copy(ANA, "whole.xlsx")
    fill("whole.xlsx", typed)
    with pytest.raises(InputError, match=r"from Ana already.* annolab_row is 1–3\. As Cy's"):
        project.ingest("whole.xlsx", reviewer="Cy")
    assert project.ingest("whole.xlsx", reviewer="Cy", new_reviewer="Cy", dry_run=True).added == 15
    fill("rest.xlsx", lambda row: None if first_half(row) else typed(row))
    batch = project.ingest("rest.xlsx", reviewer="Cy").batch
    assert len(labels(project)) == 15
    project.reviewer_rename("Cy", "Cyrus")
    assert owed(project) == {"Ben": (12, 0), "Ana": (0, 0), "Cyrus": (0, 0)}
    project.undo(batch)
    assert owed(project)["Ana"] == (6, 0)


def test_a_stand_ins_sheet_is_not_read_again_as_its_owners(project):
    fill(ANA, first_half)
    project.ingest(ANA, reviewer="Cy")
    assert project.ingest("out").added == 0
    fill(ANA, typed)
    with pytest.raises(InputError, match=r"from Cy already.* all Cy.s work"):
        project.ingest("out")
    fill(BEN, typed)
    with pytest.raises(InputError, match="several people's sheets to Cy"):
        project.ingest("out", reviewer="Cy")
    project.ingest(ANA, reviewer="Cy")
    project.ingest("out")
    assert labels(project) == expected("Ben", "Cy")


def test_home_made_sheets_may_each_have_their_own_separator(project):
    cells = {"Ana": ["a; b", "a", "b"], "Ben": ["b, a", "a", "a,b|c"]}
    rows = [(f"x{n}", who, cell) for who, own in cells.items() for n, cell in enumerate(own)]
    write_csv("own.csv", [("object", "reviewer", "topics"), *rows])
    with pytest.raises(InputError, match=r'"a; b" looks like a list.* different separators'):
        annolab.check("own.csv", label_column="topics", multi=",")
    project.ingest("own.csv", round="own")
    found = labels(project, "own")
    assert found["Ana", "x0", "topics"] == found["Ben", "x0", "topics"] == frozenset("ab")
    assert found["Ben", "x2", "topics"] == frozenset("abc")
    write_csv("typo.csv", [("object", "reviewer", "topics"), ("y", "Ana", "a; d")])
    with pytest.raises(InputError, match='line 2: "d" is not in codebook v1'):
        project.ingest("typo.csv", round="own")


def test_a_pool_has_the_id_and_groups_that_were_named_before(project):
    rows = [
        (f"w{n // 2}-{n}", f"w{n // 2}", f"Symulowana, długa wypowiedź o domu numer {n}")
        for n in range(6)
    ]
    write_csv("pula.csv", [("Nr", "Wywiad", "Wypowiedź"), *rows])
    bare = project.next("pula.csv", "a", fresh=1, name="a", reviewers="Ana")
    assert "The texts serve as ids" in flat(str(bare))
    project.undo(bare.batch)
    named = {"object_column": "Nr", "group_column": "Wywiad"}
    project.next("pula.csv", "b", fresh=2, name="b", reviewers="Ana", **named)
    project.next("pula.csv", "c", fresh="all", name="c", reviewers="Ana")
    fill("c/c-Ana.xlsx", lambda row: {"barrier": "No"})
    project.ingest("c")
    project.export_dataset("data.csv")
    found = {(name, row["group"]) for name, row in read_csv("data.csv").items() if row["group"]}
    assert found == {row[:2] for row in rows}


def test_the_objects_of_a_split_category_are_handed_out_again(project, run):
    fill(ANA, typed)
    project.ingest("out")
    with pytest.raises(InputError, match="No object is stale"):
        project.next(None, "again", stale=True, name="again", reviewers="Ben")
    split = "{id: Work, split_from: Time}, {id: Care, split_from: Time}"
    Path("book.yaml").write_text(CODEBOOK.replace('"Time"', split))
    project.codebook_add("book.yaml")
    run("next", "--stale", "--name", "again", "--reviewers", "Ben", "-o", "again")
    assert sorted(map(number, rows_of("again/again-Ben.xlsx"))) == [3, 5]
    fill("again/again-Ben.xlsx", lambda row: {"barrier": "Yes", "type": "Work"})
    project.ingest("again")
    project.export_dataset("data.csv")
    row = read_csv("data.csv")["003"]
    assert (row["type"], row["type_stale"], row["topics"]) == ("Work", "FALSE", '["a", "b"]')
