"""A file of separated values reads the same wherever its blocks happen to end."""

import csv
import io
import random

import pytest

from annolab.core.options.reading import ReadOptions
from annolab.ingest.files import blocks, coding
from annolab.ingest.files.delimited import read_delimited
from annolab.ingest.files.sources import Source
from tests.ingest.helpers import HEADER, LONG, is_worked_example, lines, load, refusal

CELLS = ["a", "é", '5" disk', 'b""', '""', '"c"', '"d,"', '",e"', '"f ""g"""', '"""h"', "", "i j"]
CELLS += ['"k\nl"', '"\nm"', '"n\n"', '"o""\r\n""p"', '"q, \n\n"""']


@pytest.fixture(params=[1, 7, 60])
def small_blocks(request, monkeypatch):
    """Cut after the first few characters, and move values out of Arrow at every block."""
    monkeypatch.setattr(blocks, "_BLOCK", request.param)
    monkeypatch.setattr(blocks, "_BLOCK_PER_COLUMN", 0)
    monkeypatch.setattr(coding, "_MOST_ROOM", request.param)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_cells_are_those_that_the_standard_library_finds(small_blocks, end):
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
def test_a_fault_in_a_later_block_is_found_on_its_line(small_blocks, last, said):
    assert said in refusal(HEADER + '"o\n0",ana,A\n' + lines(LONG) + last)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le"])
def test_a_byte_order_mark_and_blank_lines_may_come_first(small_blocks, encoding):
    text = "\ufeff" * (encoding != "utf-16") + "\n" * 70 + HEADER + lines(LONG)
    assert is_worked_example(load(text.encode(encoding), encoding=encoding))


@pytest.mark.parametrize("numbered", [False, True], ids=["plain", "with R's row names"])
@pytest.mark.parametrize("header_again", [False, True])
def test_quoted_files_may_be_joined_with_their_byte_order_marks(
    small_blocks, numbered, header_again
):
    rows = [[str(n or ""), *row] for n, row in enumerate([HEADER.strip().split(","), *LONG])]
    header, *body = ([f'"{cell}"' for cell in row[not numbered :]] for row in rows)
    second = [header] * header_again + body[10:]
    text = "\ufeff" + lines([header, *body[:10]]) + "\ufeff" + lines(second)
    assert is_worked_example(load(text))


def test_a_byte_order_mark_in_a_text_is_kept_for_the_offsets(small_blocks):
    texts = ['a\n\ufeff"b"', "c\n\ufeffd", "e\ufeff"]
    rows = (["o1", '"' + text.replace('"', '""') + '"'] for text in texts)
    source = Source.of("a.csv", lines([["id", "text"], *rows]).encode())
    assert read_delimited(source, ReadOptions()).columns[1].to_list() == texts
