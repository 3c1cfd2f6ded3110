"""Each format gives the cells that were written into it."""

import csv
import io
import random
import zipfile
from pathlib import Path

import pytest

from annolab.core.options.reading import ReadOptions
from annolab.ingest.files.delimited import read_delimited
from annolab.ingest.files.sources import Source
from tests.ingest.helpers import (
    HEADER,
    LONG,
    is_worked_example,
    lines,
    load,
    refusal,
    workbook,
    write,
)

CELLS = ["a", "é", '5" disk', 'b""', '""', '"c"', '"d,"', '",e"', '"f ""g"""', '"""h"', "", "i j"]
CELLS += ['"k\nl"', '"\nm"', '"n\n"', '"o""\r\n""p"', '"q, \n\n"""']


@pytest.fixture(params=[None, 40], ids=["one block", "many blocks"])
def _blocks(request, monkeypatch):
    if request.param:
        monkeypatch.setattr("annolab.ingest.files.delimited._BLOCK", request.param)


@pytest.mark.usefixtures("_blocks")
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_cells_are_those_that_the_standard_library_finds(end):
    rng = random.Random(0)
    for _ in range(25):
        rows = [[f"o{n}", *rng.choices(CELLS, k=rng.choice([2, 2, 2, 2, 1]))] for n in range(20)]
        text = end.join(map(",".join, [["id", "text", "label"], *rows, ["z", "z", "z"]]))
        text += rng.choice([end, ""])
        sheet = read_delimited(Source.of("a.csv", text.encode()), ReadOptions())
        expected = [[*row, ""][:3] for row in csv.reader(io.StringIO(text, newline=""))][1:]
        assert [list(cells.values()) for _, cells in sheet.records()] == expected
        assert sheet.positions.tolist() == list(range(2, 23))


@pytest.mark.parametrize(
    ("last", "said"),
    [
        ('o9,ana,"A\no9,ben,A\n', "line 28: A quotation mark"),
        ('o9,ana,"A\no9,ben,"B\no9,cai,A\n', "line 28: A quotation mark"),
        ('o1,",A\no2,",A\n', "line 28: A quotation mark"),
        ("o9,ana,A,B\n", "line 28: This row has 4 cells"),
        ("o9,an", "line 28: The file ends in the middle"),
        ("o9,ana,\0\n", "NUL"),
    ],
)
@pytest.mark.usefixtures("_blocks")
def test_a_fault_is_found_on_its_line(last, said):
    assert said in refusal(HEADER + '"o\n0",ana,A\n' + lines(LONG) + last)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le"])
def test_a_byte_order_mark_and_blank_lines_may_come_first(encoding):
    text = "\ufeff" * (encoding != "utf-16") + "\n" * 70 + HEADER + lines(LONG)
    assert is_worked_example(load(text.encode(encoding), encoding=encoding))


@pytest.mark.parametrize("numbered", [False, True], ids=["plain", "with R's row names"])
@pytest.mark.parametrize("header_again", [False, True])
def test_quoted_files_may_be_joined_with_their_byte_order_marks(numbered, header_again):
    rows = [[str(n or ""), *row] for n, row in enumerate([HEADER.strip().split(","), *LONG])]
    header, *body = ([f'"{cell}"' for cell in row[not numbered :]] for row in rows)
    second = [header] * header_again + body[10:]
    text = "\ufeff" + lines([header, *body[:10]]) + "\ufeff" + lines(second)
    assert is_worked_example(load(text))


def test_a_byte_order_mark_in_a_text_is_kept_for_the_offsets():
    texts = ['a\n\ufeff"b"', "c\n\ufeffd", "e\ufeff"]
    rows = (["o1", '"' + text.replace('"', '""') + '"'] for text in texts)
    source = Source.of("a.csv", lines([["id", "text"], *rows]).encode())
    assert read_delimited(source, ReadOptions()).columns[1].to_list() == texts


@pytest.mark.parametrize("gap", [" ", "   ", " \t "])
def test_a_text_file_may_be_separated_by_spaces(gap):
    rows = [["object", "reviewer", "label", "note"], *([*row, '"a,  b"'] for row in LONG)]
    text = "".join(f"  {gap.join(row)} \r\n" for row in rows)
    assert is_worked_example(load(write("# Simulated\r\n" + text, "a.txt")))


def test_lists_in_cells_do_not_make_their_bar_the_separator():
    rows = "".join(f"o{n},Rater 1|Rater 2|Rater 3,yes|no|yes\n" for n in range(5))
    source = Source.of("a.csv", f"post,annotators,labels\n{rows}".encode())
    assert read_delimited(source, ReadOptions()).header == ["post", "annotators", "labels"]


def test_one_column_of_phrases_is_not_split():
    source = Source.of("a.txt", b"label\nvery good\nbad\nnot so bad\n")
    assert read_delimited(source, ReadOptions()).header == ["label"]


def ods(rows):
    """Write rows of XML cells, with the empty ends that LibreOffice gives rows and sheets."""
    spaces = (
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile("a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {' '.join(spaces)}><office:body><office:spreadsheet>"
            f'<table:table table:name="S">{"".join(rows)}{ods_row([], 1_000_000)}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return Path("a.ods")


def ods_row(cells, times=1):
    cells = "".join(cells) + '<table:table-cell table:number-columns-repeated="1000"/>'
    return f'<table:table-row table:number-rows-repeated="{times}">{cells}</table:table-row>'


def ods_cell(text, rows=1):
    attributes = f'office:value-type="string" table:number-rows-spanned="{rows}"'
    return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"


def test_ods_with_ids_merged_down_their_rows():
    rows = [ods_row([], 2), ods_row(map(ods_cell, HEADER.strip().split(",")))]
    for name, who, label in LONG:
        first = ods_cell(name, rows=3) if who == "ana" else "<table:covered-table-cell/>"
        rows.append(ods_row([first, ods_cell(who), ods_cell(label)]))
    assert is_worked_example(load(ods(rows)))


def test_a_stray_far_cell_is_refused_unread():
    gap = '<table:table-cell table:number-columns-repeated="89"/>'
    rows = [ods_row([ods_cell("id")]), ods_row([], 999_998), ods_row([gap, ods_cell("x")])]
    assert "1,000,000 rows and 90 columns" in refusal(ods(rows))

    # This workbook states that it ends at C24.
    far = b'<row r="1000000"><c t="n" r="CL1000000"><v>1</v></c></row></sheetData>'
    with zipfile.ZipFile(workbook({"S": LONG})) as book, zipfile.ZipFile("a.xlsx", "w") as copy:
        for name in book.namelist():
            copy.writestr(name, book.read(name).replace(b"</sheetData>", far))
    assert "1,000,000 rows and 90 columns" in refusal(Path("a.xlsx"))


@pytest.mark.parametrize(("name", "suffix"), [("parquet", ".parquet"), ("stata", ".dta")])
def test_parquet_and_stata(name, suffix):
    import pandas as pd

    frame = pd.DataFrame(LONG, columns=HEADER.strip().split(",")).astype({"label": "category"})
    path = Path(f"a{suffix}")
    getattr(frame, f"to_{name}")(path)
    table = load(path)
    assert is_worked_example(table)
    assert table.labels.answers.values == ["A", "B"]  # Stata keeps 0 and 1, with value labels
    assert is_worked_example(load(write(path.read_bytes(), "a.bin"), format=name))
    assert f"as {name.title()}" in refusal(write(path.read_bytes()[:300], path.name))
