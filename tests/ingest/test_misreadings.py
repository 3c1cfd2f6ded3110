"""Tables that could pass for something else give the right labels, or a remedy that works."""

import json
from collections import Counter
from pathlib import Path

import pytest

import annolab
from annolab.core.errors import InputError
from tests.ingest.helpers import (
    LONG,
    REVIEWERS,
    WIDE,
    first_reading,
    is_worked_example,
    lines,
    load,
    refusal,
    triples,
    workbook,
    write,
)

BY_NAME = {"name_pattern": "{reviewer}"}


def files(header, row):
    """Write a file for each reviewer, making each row from an id and that reviewer's label."""
    return [
        write(
            lines([header, *(row(o, label, who) for o, r, label in LONG if r == who)]), f"{who}.csv"
        )
        for who in REVIEWERS
    ]


def stars(name):
    return str(int(name[1]) % 3)


@pytest.mark.parametrize(
    ("content", "labels"), [("rating", "tone"), ("answer", "correct"), ("label", "my_label")]
)
def test_a_column_that_describes_the_object_is_not_perfect_agreement(content, labels):
    apart = files(["id", content, labels], lambda o, label, _: [o, stars(o), label])
    rows = [[o, stars(o), who, label] for o, who, label in LONG]
    together = lines([["id", content, "rater", labels], *rows])
    for given, options in ((apart, BY_NAME), (together, {})):
        assert f'differ in "{labels}"' in refusal(given, **options)
        assert is_worked_example(load(given, label_column=labels, **options))


def test_real_unanimity_is_read():
    rows = [[o, who, stars(o), f"team {who}", str(i % 4)] for i, (o, who, _) in enumerate(LONG)]
    assert len(triples(load(lines([["id", "rater", "rating", "team", "confidence"], *rows])))) == 24


@pytest.mark.parametrize("first", [["Timestamp", "Email Address"], ["Name"], ["rater"]])
def test_a_row_per_reviewer(first):
    header = [*first, *(f"Is message {i} correct?" if i == 3 else f"Text {i}" for i in range(8))]
    rows = [
        [f"3/14/2026 9:0{i}:00", who][-len(first) :] + [row[i] for row in WIDE]
        for i, who in enumerate(REVIEWERS, 1)
    ]
    assert is_worked_example(first_reading(lines([header, *rows])))
    table = load(lines([header, *rows]), wide="{object}")
    assert is_worked_example(table)
    assert table.labels.reviewers.values == REVIEWERS


def test_more_reviewers_than_objects_is_plain_if_the_objects_are_named():
    rows = [[f"o{i}", *label * 4, "B"] for i, label in enumerate("ABA")]
    assert len(triples(load(lines([["item", "v", "w", "x", "y", "z"], *rows])))) == 15


def test_two_questions_on_one_scale_are_not_six_reviewers():
    header = ["id", *(f"{q}_{who}" for q in ("fluent", "safe") for who in REVIEWERS)]
    content = lines([header, *(row + row[1:] for row in WIDE)])
    assert '--wide "{question}_{reviewer}"' in refusal(content)
    assert len(triples(load(content, wide="{question}_{reviewer}"), question="safe")) == 24


@pytest.mark.parametrize("extra", ["after discussion", "Overall", "gpt4", "model"])
def test_a_column_that_is_no_person_is_no_reviewer(extra):
    content = lines([["id", *REVIEWERS, extra], *([*row, row[2]] for row in WIDE)])
    assert is_worked_example(load(content))
    assert load(content, models=extra).models == {extra}


@pytest.mark.parametrize("name", ["Consensus", "gold_standard", "final labels"])
def test_a_sheet_or_rows_of_decisions_are_no_reviewer(name):
    rows = LONG + [[row[0], name, row[2]] for row in WIDE]
    people = (*REVIEWERS, name)
    sheets = {p: [["id", "label"], *([o, x] for o, who, x in rows if who == p)] for p in people}
    for given, options in (
        (workbook(sheets), BY_NAME),
        (lines([["id", "rater", "code"], *rows]), {}),
    ):
        table = load(given, **options)
        assert is_worked_example(table)
        assert table.reading.skipped == {"decision": 8}
        assert len(triples(load(given, alias={name: "dan"}, **options))) == 32


@pytest.mark.parametrize(
    "header", ["rater,rater2,rater3", "Rater,Rater.1,Rater.2", "label,label_2,label_3"]
)
def test_the_first_of_a_series_needs_no_number(header):
    assert is_worked_example(load(f"id,{header}\n{lines(WIDE)}"))


def test_options_take_lists_of_columns():
    assert is_worked_example(load(f"id,p,q,r\n{lines(WIDE)}", wide="p,q, r"))


@pytest.mark.parametrize("spelling", ["00{}", "{}.0"])
def test_ids_that_a_spreadsheet_respelt_for_one_reviewer(spelling):
    def row(name, label, who):
        return [(spelling if who == "cai" else "{}").format(name[1]), label]

    assert "takes them for numbers" in refusal(files(["id", "label"], row), **BY_NAME)
    both = [[form.format(o[1]), who, x] for form in (spelling, "{}") for o, who, x in LONG]
    assert len(load(lines([["id", "rater", "label"], *both])).objects.names) == 16


def test_an_id_that_only_numbers_the_rows():
    content = lines(
        [["id", "essay", "rater", "label"], *([str(i), *r] for i, r in enumerate(LONG))]
    )
    assert "--object-column essay" in refusal(content)


def test_copied_tasks_of_which_one_is_shared():
    rows = [[o + who * (o != "o1"), f"Text of {o}", who, x] for o, who, x in LONG]
    content = lines([["id", "text", "rater", "label"], *rows])
    assert "--object-column text" in refusal(content)
    assert len(load(content, object_column="id").objects.names) == 22


def test_times_do_not_hide_a_missing_part_of_the_id():
    rows = [
        [o, system, who, label if system == "1" else "A", f"2026-03-01T10:{i:02}:0{system}"]
        for i, (o, who, label) in enumerate(LONG)
        for system in "12"
    ]
    table = first_reading(lines([["id", "the system", "rater", "label", "time"], *rows]))
    assert len(triples(table)) == 48


def test_ticks_in_two_orders_are_not_two_categories():
    content = "id,rater,label\n1,ana,a;b\n1,ben,b;a\n2,ana,a\n2,ben,b\n"
    assert '--multi ";"' in refusal(content)
    assert len(load(content, multi=";").labels.answers.values) == 3


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("pilot main", "pilot main"),
        ("after before", "before after"),
        ("Jan Feb", "Jan Feb"),
        ("2 pilot 1", "pilot 1 2"),
        ("w10 w9", "w9 w10"),
        ("B A", "A B"),
        ("14/03/2026 28/02/2026", "28/02/2026 14/03/2026"),
    ],
)
def test_rounds_come_in_the_order_meant(written, meant):
    rows = [[name, *row] for name in written.split() for row in LONG]
    table = load(lines([["round", "id", "rater", "label"], *rows]))
    assert table.labels.rounds.values == meant.split()


def test_times_order_rounds_whose_names_do_not():
    content = "round,id,rater,label,time\nnews,1,ana,x,2026-03-08\nposts,2,ana,x,2026-03-01\n"
    assert load(content).labels.rounds.values == ["posts", "news"]


@pytest.mark.parametrize("orient", ["columns", "index", "list"])
@pytest.mark.parametrize("wide", [False, True])
def test_json_as_pandas_writes_it(orient, wide):
    import pandas as pd

    frame = pd.DataFrame(LONG, columns=["object", "reviewer", "label"])
    frame = frame.pivot(index="object", columns="reviewer", values="label") if wide else frame
    text = json.dumps(frame.to_dict("list")) if orient == "list" else frame.to_json(orient=orient)
    assert is_worked_example(load(write(text, "labels.json")))


def test_a_sheet_of_instructions_is_named_as_such():
    sheets = {who: [["id", "label"], ["o1", "A"]] for who in REVIEWERS}
    path = workbook(sheets | {"Read me": [["Read each item"], ["Choose A or B"]]})
    assert "--sheet" in refusal(path, **BY_NAME)


@pytest.mark.parametrize("usual", ["", ",", ",,,"])
def test_rows_of_several_lengths(usual):
    rows = [
        ",".join(row) + {3: ",unsure", 7: "", 9: ",,"}.get(i, usual) for i, row in enumerate(LONG)
    ]
    table = load("\n".join(["id,rater,label,note", *rows, ""]))
    assert is_worked_example(table)
    assert table.labels.notes.to_list() == [None] * 3 + ["unsure"] + [None] * 20


def test_a_sparse_wide_sheet_gives_no_row_to_its_blanks(monkeypatch):
    rows = [[row[0], f"Text {row[0]}", row[1], *[""] * 5, *row[2:], row[1]] for row in WIDE]
    content = lines([["id", "text", *(f"rater{i}" for i in range(8)), "agreed"], *rows])
    dense = load(content, ruling_column="agreed")
    monkeypatch.setattr("annolab.ingest.layout.stack._MOST_BLANKS", 0)
    sparse = load(content, ruling_column="agreed")
    assert (len(sparse.labels), sparse.reading.missing) == (24, 40)
    assert (triples(sparse), sparse.rulings) == (triples(dense), dense.rulings)
    assert sparse.objects.texts.to_list() == dense.objects.texts.to_list()


def test_json_lines_in_several_batches(monkeypatch):
    monkeypatch.setattr("annolab.ingest.files.records._BATCH", 5)
    records = [{"id": o, "rater": who, "label": label} for o, who, label in LONG]
    records[11]["note"] = "unsure"
    table = load(write("\n".join(map(json.dumps, records)), "labels.jsonl"))
    assert is_worked_example(table)
    assert table.labels.notes.at(11) == "unsure"
    assert table.locate(11) == ("labels.jsonl", 12)


@pytest.mark.parametrize("options", [{}, {"object_column": "text"}])
@pytest.mark.parametrize(("plain", "retyped"), [(" ", "\xa0"), ("\n", "\r\n")])
def test_a_text_that_is_the_id_survives_being_pasted(plain, retyped, options):
    rows = [[f'"Text{retyped if who == "cai" else plain}{o}"', who, x] for o, who, x in LONG]
    assert is_worked_example(load(lines([["text", "rater", "label"], *rows]), **options))


COUNTS = [[10, 6, 1], [7, 12, 8], [0, 4, 9]]


def cross_table(names, column=None, row=None):
    """Write `COUNTS`, with totals under these names."""
    table = [["", *names], *([name, *cells] for name, cells in zip(names, COUNTS, strict=True))]
    if row:
        table.append([row, *map(sum, zip(*COUNTS, strict=True))])
    if column:
        table = [[*table[0], column], *([*cells, sum(cells[1:])] for cells in table[1:])]
    return lines(map(str, cells) for cells in table)


def crossed(content, names):
    given = {(name, who): answer for name, who, answer in triples(load(content, cross_table=True))}
    pairs = Counter(
        (given[name, "rows"], given[name, "columns"]) for name, who in given if who == "rows"
    )
    assert pairs.total() == 57
    return [[pairs[first, second] for second in names] for first in names]


@pytest.mark.parametrize(
    "totals", [(), ("Total", "Total"), ("All", "All"), ("Sum", "Gesamt"), ("All",), (None, "Total")]
)
@pytest.mark.parametrize(
    "names",
    [
        ("low", "middle", "high"),
        ("poor", "average", "good"),
        ("poor", "good", "average"),
        ("below average", "average", "above average"),
    ],
)
def test_a_cross_table_loses_its_totals_and_keeps_its_categories(names, totals):
    assert crossed(cross_table(names, *totals), names) == COUNTS


def test_figures_under_a_cross_table_are_left_out():
    names = ("slight", "partial", "total")
    content = cross_table(names) + "Percent agreement,54%,,\nKappa,0.30,,\n"
    assert crossed(content, names) == COUNTS


def test_a_total_that_does_not_add_up_is_questioned():
    content = cross_table(("low", "middle", "high"), "Total", "Total").replace(",27", ",28")
    assert "may be a total, but does not add up" in refusal(content, cross_table=True)


def test_an_id_in_another_language_is_offered_before_its_text():
    text = "Symulowana i dość długa wypowiedź o domu numer"
    rows = [f"W{n // 4}-{n},{text} {n},{'ab'[n % 2]},{'xyz'[n % 3]}" for n in range(12)]
    files = [Path(f"kody_{who}.csv") for who in ("ola", "jan")]
    for file in files:
        file.write_text("\n".join(["Nr fragmentu,Wypowiedź,Problem,Temat", *rows]), "utf-8")
    with pytest.raises(InputError) as asked:
        annolab.check(*files)
    keywords = asked.value.readings[0]["keywords"]
    assert (keywords["object_column"], keywords["text_column"]) == (["Nr fragmentu"], "Wypowiedź")
