"""Damaged files and files past a limit get a message, never a traceback."""

import json
import random
import zipfile
from pathlib import Path

import pytest

from annolab.core.errors import AnnolabError
from annolab.core.options.limits import Limits
from tests.ingest.helpers import HEADER, LONG, WIDE, lines, load, refusal, triples, workbook, write

CLEAN = HEADER + lines(LONG)
RECORDS = [dict(zip(["object", "reviewer", "label"], row, strict=True)) for row in LONG]


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.csv", "", "empty"),
        ("a.csv", HEADER, "no rows"),
        ("a.csv", CLEAN + "o9,ana,A,B\n", "line 26: This row has 4 cells"),
        ("a.csv", CLEAN + "o9,an", "cut short"),
        ("a.csv", HEADER + 'o0,ana,"A\n' + lines(LONG), "line 2: A quotation mark"),
        ("a.csv", HEADER + 'o0,"ana,A\n' + lines(LONG), "line 2: A quotation mark"),
        ("a.csv", CLEAN + 'o9,ana,"A', "line 26: A quotation mark"),
        ("a.csv", HEADER + 'o0,ana,"A\no0,ben,"B\n' + lines(LONG), "line 2: A quotation mark"),
        ("a.csv", CLEAN + 'o1,",A\no2,",A\n', "line 26: A quotation mark"),
        ("a.csv", CLEAN + "1.23457E+18,ana,A\n", "line 26: The id"),
        ("a.csv", HEADER + "\ufeff", "no rows"),
        ("a.csv", 'sep="\n' + CLEAN + "o9,ana,A,B\n", "line 27: This row has 4 cells"),
        ("a.csv", b"%PDF-1.7\n", "PDF"),
        ("a.csv", b"<!DOCTYPE html><p>Sign in", "web page"),
        ("a.xlsx", b"PK\x03\x04 and no more", "damaged"),
        ("a.xls", b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
        ("a.json", json.dumps(RECORDS, indent=1)[:90], "not valid JSON"),
        ("a.json", "[1, 2]", "not a list of records"),
        ("a.json", "[]", "empty"),
        ("a.json", "[" * 100_000, "nested more than 100"),
        ("a.json", '[{"id": 1, "x": ' + "[" * 101 + "]" * 101 + "}]", "nested more than 100"),
        (
            "a.jsonl",
            '{"id": 1}\n{"label": "x", "label": "y"}',
            'line 2: A record holds the key "label"',
        ),
        ("a.jsonl", '{"id": "\\ud800", "rater": "a", "label": "x"}', "half a character"),
        ("a.jsonl", '{"id": 1, "rater": "a", "label": {"x": 1, "y": 2}}', "--label-column"),
    ],
    ids=lambda value: str(value)[-20:].encode(errors="replace").decode(),
)
def test_refusals_name_the_file_and_the_cause(name, content, said):
    message = refusal(write(content, name))
    assert message.startswith(name)
    assert said in message


def test_json_errors_point_at_the_record():
    content = json.dumps([*RECORDS[:2], {**RECORDS[0], "label": "B"}], indent=1)
    assert "line 12" in refusal(write(content, "a.json"))


def test_a_wrapped_table_after_an_array_is_not_lost():
    content = json.dumps(RECORDS[:-2]) + "\n" + json.dumps({"count": 2, "rows": RECORDS[-2:]})
    assert 'line 2: Under "rows", this record holds a table' in refusal(write(content, "a.json"))


def test_a_quotation_mark_inside_a_cell_is_text():
    table = load('id,text,rater,label\n1,a 5" disk,ana,x\n2,"b\nc",ana,x\n3,6" too,ana,x\n')
    assert table.objects.texts.to_list() == ['a 5" disk', "b\nc", '6" too']


def test_paths_that_hold_nothing():
    Path("empty").mkdir()
    assert "no such file" in refusal(Path("absent.csv"))
    assert "holds no files" in refusal(Path("empty"))
    assert "notes.md" in refusal(write("x", "other/notes.md").parent)


@pytest.mark.parametrize(
    ("limits", "said"),
    [
        (Limits(labels=23), "23 labels"),
        (Limits(categories=1), "1 categories"),
        (Limits(reviewers=2), "2 reviewers"),
        (Limits(id_bytes=2), "limit of 2 bytes"),
        (Limits(cell_bytes=2), "limit of 2 bytes"),
    ],
)
def test_limits(limits, said):
    assert said in refusal(CLEAN, limits=limits)


def test_input_at_the_limits_is_read():
    limits = Limits(labels=24, categories=2, reviewers=3, id_bytes=7, cell_bytes=3)
    assert len(triples(load(CLEAN, limits=limits))) == 24


def test_an_archive_is_refused_only_past_both_limits():
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("../../a.csv", CLEAN + "\n" * 200_000)
    assert "would unpack" in refusal(Path("a.zip"), limits=Limits(archive_bytes=1000))
    assert len(triples(load(Path("a.zip")))) == 24


def test_a_cell_in_the_far_corner_of_a_sheet():
    import openpyxl

    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save("far.xlsx")
    assert "spread over" in refusal(Path("far.xlsx"))


def samples():
    rich = [[*row, f"Text of {row[0]}", "2026-03-14", "1", "0", "4"] for row in LONG]
    return [
        ("long.csv", CLEAN.encode()),
        ("wide.csv", ("id,ana,ben,cai\n" + lines(WIDE)).encode()),
        ("rich.csv", ("id,rater,label,text,time,round,start,end\n" + lines(rich)).encode()),
        ("a.json", json.dumps(RECORDS).encode()),
        ("a.jsonl", "\n".join(map(json.dumps, RECORDS)).encode()),
        ("a.xlsx", workbook({"S": [["id", "rater", "label"], *LONG]}).read_bytes()),
    ]


INSERTS = [
    b'"',
    b",",
    b"\n",
    b"\r",
    b";",
    b"\0",
    b"\xff",
    b"[",
    b"{",
    b"NA",
    b" ",
    b"'",
    b"[]",
    b"9",
]
OPTIONS = [
    {},
    {},
    {"multi": "A"},
    {"wide": "*"},
    {"round": "1", "on_conflict": "last"},
    {"reviewer": "x", "empty": "none"},
    {"type": "multi", "ids_per_round": True},
    {"where": "reviewer=ana", "gold_column": "label"},
]


def mutated(data, rng):
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(data) + 1) // rng.choice([1, 1, 8])
        cut = rng.choice([0, 0, 1, 5, 40, len(data)])
        data = data[:at] + rng.choice([b"", *INSERTS, data[at // 2 : at]]) + data[at + cut :]
    return data


def test_any_damage_gives_a_table_or_a_message():
    rng, files, outcomes = random.Random(4), samples(), set()
    for _ in range(1200):
        name, data = rng.choice(files)
        try:
            table = load(write(mutated(data, rng), name), **rng.choice(OPTIONS))
        except AnnolabError:
            outcomes.add("refused")
            continue
        outcomes.add("read")
        labels = table.labels
        for (round_name, question), _ in labels.parts():
            keys = [row[:2] for row in triples(table, round_name, question)]
            assert len(keys) == len(set(keys))
        assert labels.objects.min() >= 0
        assert labels.reviewers.codes.min() >= 0
    assert outcomes == {"read", "refused"}


def test_every_row_is_accounted_for():
    rng = random.Random(9)
    for _ in range(100):
        rows = [
            [rng.choice(choices) for choices in ("123", "pPq", ["x", "X", "y", "", "NaN"])]
            for _ in range(rng.randint(1, 30))
        ]
        rows.append(["4", "p", "x"])
        rule = rng.choice(["first", "last"])
        table = load(HEADER + lines(rows), on_conflict=rule)
        expected = {}
        for name, who, label in rows if rule == "last" else rows[::-1]:
            if label not in ("", "NaN"):
                expected[name, who.lower()] = label.lower()
        assert {(n, who.lower()): a.lower() for n, who, a in triples(table)} == expected
        kept = int((table.labels.answers.codes >= 0).sum())
        assert kept + table.reading.missing + sum(table.reading.skipped.values()) == len(rows)
