"""The worked example in the forms that people, Windows and spreadsheets save it in."""

import io
import json
import sys
import zipfile
from pathlib import Path

import pytest

from tests.ingest.helpers import (
    HEADER,
    LONG,
    REVIEWERS,
    WIDE,
    is_worked_example,
    lines,
    load,
    refusal,
    workbook,
    write,
)

TABLES = {
    "long": [["object", "reviewer", "label"], *LONG],
    "synonyms": [["Item ID", "Annotator", "Rating"], *LONG],
    "wide": [["id", *REVIEWERS], *WIDE],
    "headed": [["Post", "Rater 1", "Rater 2", "Rater 3"], *WIDE],
}


def padded(rows, *cells):
    return [[*cells, *[""] * (len(rows[0]) - len(cells))]]


FORMS = {
    "plain": lines,
    "crlf": lambda rows: lines(rows).replace("\n", "\r\n"),
    "cr": lambda rows: lines(rows).replace("\n", "\r"),
    "bom": lambda rows: "\ufeff" + lines(rows),
    "no final line end": lambda rows: lines(rows).rstrip(),
    "semicolons": lambda rows: lines(rows, ";"),
    "tabs": lambda rows: lines(rows, "\t"),
    "bars": lambda rows: lines(rows, "|"),
    "sep line": lambda rows: "sep=;\n" + lines(rows, ";"),
    "spaces": lambda rows: lines(rows, " , "),
    "quoted": lambda rows: lines([f'"{cell}"' for cell in row] for row in rows),
    "quoted and spaced": lambda rows: lines(([f'"{cell}"' for cell in r] for r in rows), ", "),
    "title": lambda rows: "Week 3, as labelled\n\n" + lines(rows),
    "padded title": lambda rows: lines(padded(rows, "Week 3") + padded(rows) + rows),
    "export details": lambda rows: "Exported by,ana\nRows,24\n\n" + lines(rows),
    "groups above": lambda rows: lines(padded(rows, "What", "Who") + rows),
    "units": lambda rows: lines([rows[0], [f"({i})" for i in range(len(rows[0]))], *rows[1:]]),
    "dashes": lambda rows: lines([rows[0], ["", *"-" * (len(rows[0]) - 1)], *rows[1:]]),
    "full stop": lambda rows: lines(rows).replace(",B\n", ",B.\n", 1),
    "full width": lambda rows: lines(rows).replace("o1,", "ｏ１,", 1).replace(",B\n", ",Ｂ\n", 1),
    "total": lambda rows: lines([*rows, ["Total", *["8"] * (len(rows[0]) - 1)]]),
    "footnote": lambda rows: lines(rows) + "\nSaved on a Friday\n",
    "fence": lambda rows: "```csv\n" + lines(rows) + "```\n",
    "pasted twice": lambda rows: lines(rows[:4]) + "\ufeff" + lines([rows[0], *rows[4:]]),
    "empty rows": lambda rows: "\n" + lines(rows[:3]) + "\n  \n" + lines(rows[3:] + padded(rows)),
    "empty columns": lambda rows: lines(["", *row, "", ""] for row in rows),
    "separator after rows": lambda rows: lines([rows[0], *([*row, ""] for row in rows[1:])]),
    "short rows": lambda rows: lines([[*rows[0], "note"], [*rows[1], "hard"], *rows[2:]]),
    "index": lambda rows: lines([str(i - 1) if i else "", *row] for i, row in enumerate(rows)),
    "reversed": lambda rows: lines(row[::-1] for row in rows),
    "upper header": lambda rows: lines([[cell.upper() + " " for cell in rows[0]], *rows[1:]]),
    "mixed case": lambda rows: lines(rows[:3]) + lines(rows[3:]).replace(",A", ",a "),
    "extra column": lambda rows: lines([*r, "web" if i else "source"] for i, r in enumerate(rows)),
    "consensus": lambda rows: lines([*r, r[-1] if i else "Final"] for i, r in enumerate(rows)),
    "line breaks": lambda rows: lines(
        [*row, f'"{row[0]} said ""no"",\nthen left"' if i else "text"] for i, row in enumerate(rows)
    ),
}


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("form", FORMS)
def test_delimited(table, form):
    assert is_worked_example(load(FORMS[form](TABLES[table])))


@pytest.mark.parametrize("table", TABLES)
def test_workbooks_and_json(table):
    header, *body = rows = TABLES[table]
    records = [dict(zip(header, row, strict=True)) for row in body]
    offset = [["Week 3"], [], *([None, *row] for row in rows)]
    for path in (
        workbook({"Labels": rows, "Unused": []}),
        workbook({"Labels": offset}, "offset.xlsx"),
        write(json.dumps(records, indent=2), "array.json"),
        write(json.dumps({"version": 2, "rows": records}), "wrapped.json"),
        write("\ufeff" + "\r\n\r\n".join(map(json.dumps, records)), "lines.jsonl"),
        write("\n".join(map(json.dumps, records)), "lines.txt"),
    ):
        assert is_worked_example(load(path)), path


def test_nested_records_are_columns():
    records = [{"id": row[0], "by": dict(zip(REVIEWERS, row[1:], strict=True))} for row in WIDE]
    table = load(write(json.dumps(records), "nested.json"), wide="by.{reviewer}")
    assert is_worked_example(table)
    assert table.labels.reviewers.values == REVIEWERS


def test_ids_merged_down_a_sheet():
    rows = [[name if who == "ana" else None, who, label] for name, who, label in LONG]
    merges = [f"A{row}:A{row + 2}" for row in range(2, 26, 3)]
    assert is_worked_example(load(workbook({"S": [["id", "rater", "label"], *rows]}, merge=merges)))


def own_rows(reviewer):
    return [["id", "label"], *([name, label] for name, who, label in LONG if who == reviewer)]


def test_a_file_per_reviewer_in_a_folder_or_a_zip():
    with zipfile.ZipFile("week.zip", "w") as archive:
        for reviewer in REVIEWERS:
            archive.write(write(lines(own_rows(reviewer)), f"week/{reviewer}.csv"))
        archive.writestr("__MACOSX/._ana.csv", b"\0\5")
    write("Read me", "week/README.md")
    assert is_worked_example(load(Path("week")))
    for path in ("week", "week.zip"):
        assert is_worked_example(load(Path(path), name_pattern="{reviewer}"))
    table = load(Path("week"), name_pattern="{round}/{reviewer}")
    assert table.labels.rounds.values == ["week"]
    assert [file.name for file in table.reading.files] == ["ana.csv", "ben.csv", "cai.csv"]
    assert "README.md" in table.reading.remarks[0]


def test_a_sheet_per_reviewer():
    sheets = {f"by {reviewer}": own_rows(reviewer) for reviewer in REVIEWERS}
    path = workbook({"Instructions": [["Choose A or B"]], **sheets})
    assert '"Instructions", "by ana"' in refusal(path)
    assert 'Did you mean "by ana"' in refusal(path, sheet="by anna")
    assert is_worked_example(load(path, name_pattern="by {reviewer}"))
    assert is_worked_example(load(path, sheet="by *", name_pattern="{reviewer}"))


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO((HEADER + lines(LONG)).encode())))
    assert is_worked_example(load(["-"]))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings_are_named_and_never_guessed(encoding):
    data = (HEADER + lines(LONG)).replace("ana", "zoë").encode(encoding)
    assert "--encoding" in refusal(data)
    table = load(data, encoding=encoding)
    assert is_worked_example(table)
    assert "zoë" in table.labels.reviewers.values


def test_numbers_in_any_spelling():
    spellings = {"A": ["1", "1.0", "1,0", "1.00E+00"], "B": ["2", "2,00", "2.0", "２"]}
    rows = [[name, who, spellings[label][i % 4]] for i, (name, who, label) in enumerate(LONG)]
    assert is_worked_example(load(lines([["id", "rater", "score"], *rows], ";")))


def test_reviewers_above_repeated_headers():
    rows = [[name, a, "", b, "unsure", c, ""] for name, a, b, c in WIDE]
    top = [["", "ana", "", "ben", "", "cai", ""], ["id", *["label", "note"] * 3]]
    table = load(lines(top + rows), wide="{reviewer} label")
    assert is_worked_example(table)
    assert table.labels.notes.to_list() == [None] * 8 + ["unsure"] * 8 + [None] * 8
