"""Options, profiles, frames, `annolab.read` and plug-ins."""

import re
import subprocess
import sys
from pathlib import Path

import click
import pandas as pd
import pytest

import annolab
from annolab.cli.reading_options import reading_options
from annolab.core.errors import UsageError
from annolab.core.options.reading import ReadingKeywords, ReadOptions, flag
from annolab.core.text import tidy
from annolab.ingest.cleaning import clean
from annolab.ingest.collector import Collector
from annolab.ingest.parsing import Parsed, parse_frame
from tests.ingest.helpers import (
    HEADER,
    LONG,
    REVIEWERS,
    WIDE,
    answers,
    is_worked_example,
    lines,
    load,
    refusal,
    triples,
    write,
)

DOCS = Path(__file__).parents[2] / "docs" / "input.md"


def from_frame(frame, **keywords):
    options = ReadOptions.of(keywords)
    return clean(parse_frame(frame, options), options)


@pytest.mark.parametrize(
    "keywords",
    [
        {"lable_column": "x"},
        {"where": "split"},
        {"type": "q=words"},
        {"empty": "zero"},
        {"encoding": "klingon"},
        {"profile": "absent"},
        {"wide": "a", "reviewer_column": "b"},
        {"keep": "NA", "missing": "NA"},
    ],
)
def test_bad_options(keywords):
    with pytest.raises(UsageError):
        ReadOptions.of(keywords)


def test_options_survive_being_stored():
    options = ReadOptions.of({"where": {"a=b": ["1", "2"]}, "categories": ["x,y"], "round": 3})
    assert ReadOptions.of(options.to_dict()) == options


def test_every_option_is_on_the_command_line_and_in_the_docs():
    command = click.command()(reading_options(lambda **keywords: keywords))
    unset = command.main([], standalone_mode=False)
    names = {"round", *ReadingKeywords.__annotations__} - {"profile"}
    assert set(unset) == names - {"round", "categories"} | {"profile"}
    assert ReadOptions.of(unset) == ReadOptions()
    pages = "".join(page.read_text(encoding="utf-8") for page in DOCS.parent.glob("*.md"))
    assert [name for name in names if flag(name) not in pages] == []


def test_a_profile_shows_through_unset_options():
    write('[profiles.w]\nwide = ["ana", "ben"]\nmap = {A = "yes"}\n', "annolab.toml")
    path = write("id,ana,ben,cai\n" + lines(WIDE))
    frame = annolab.read(path, profile="w", wide=(), map="B=no")
    assert (set(frame.reviewer), set(frame.label)) == ({"ana", "ben"}, {"A", "no"})


def test_reading_a_file_loads_no_pandas():
    write(HEADER + lines(LONG))
    script = (
        "import sys; from annolab.ingest.parsing import parse;"
        "from annolab.ingest.cleaning import clean;"
        "from annolab.core.options.reading import ReadOptions as O;"
        "clean(parse('labels.csv', O()), O()); sys.exit('pandas' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_frames_long_and_wide(dtype):
    long = pd.DataFrame(LONG, columns=["object", "reviewer", "label"], dtype=dtype)
    wide = pd.DataFrame(WIDE, columns=["id", *REVIEWERS], dtype=dtype).set_index("id")
    assert is_worked_example(from_frame(long))
    assert is_worked_example(from_frame(long.set_index(["object", "reviewer"])))
    assert is_worked_example(from_frame(wide))


@pytest.mark.parametrize("dtype", [float, "Int64", object])
def test_numbers_and_gaps_in_frames(dtype):
    frame = pd.DataFrame({"object": [7.0, 8.0, 9.0], "reviewer": 1})
    table = from_frame(frame.assign(label=pd.Series([1, None, 2], dtype=dtype)))
    assert triples(table) == [("7", "1", "1"), ("9", "1", "2")]
    assert table.reading.missing == 1


def test_lists_and_ordered_categoricals_in_frames():
    frame = pd.DataFrame({"object": [1, 2, 3], "reviewer": "ana"})
    assert answers(from_frame(frame.assign(label=[["a", "b"], {"a"}, None]))) == [
        frozenset("ab"),
        "a",
    ]
    scale = pd.Categorical(["low", "high", "low"], ["low", "mid", "high"], ordered=True)
    assert from_frame(frame.assign(label=scale)).questions["label"].categories == (
        "low",
        "mid",
        "high",
    )


def test_read_gives_only_labels_that_count():
    rows = "a,ana,x,2026-03-01\na,ana,y,2026-03-02\na,ben,,\na,gpt,x,\n"
    frame = annolab.read(write("id,rater,label,time\n" + rows), models="gpt")
    assert frame.to_dict("records") == [
        {
            "object": "a",
            "reviewer": "ana",
            "label": "x",
            "time": pd.Timestamp("2026-03-01", tz="UTC"),
        }
    ]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (HEADER + "1,ana,NA\n1,ben,x\n", {"keep": "NA"}),
        (HEADER + "1,ana,a;b\n1,ben,\n2,ben,a\n", {"multi": ";", "empty": "none"}),
        ("id,rater,label,start,end\n1,ana,N,0,2\n1,ana,N,4,6\n1,ben,,,\n", {}),
        ("round,id,text,rater,p,q\n1,a,Hi,ana,x,1\n2,a,Hi,ana,y,2\n", {"label_column": ["p", "q"]}),
    ],
)
def test_a_frame_from_read_means_what_the_file_did(content, options):
    from_file, again = load(content, **options), from_frame(annolab.read(write(content), **options))
    assert triples(again) == triples(from_file)
    assert again.labels.rounds.to_list() == from_file.labels.rounds.to_list()
    assert again.labels.questions.to_list() == from_file.labels.questions.to_list()


def install(monkeypatch, module, code):
    write(code, f"site/{module}.py")
    write(
        f"Metadata-Version: 2.1\nName: {module}\nVersion: 1\n",
        f"site/{module}-1.dist-info/METADATA",
    )
    entry = f"[annolab.readers]\narrows = {module}:Arrows\n"
    write(entry, f"site/{module}-1.dist-info/entry_points.txt")
    monkeypatch.syspath_prepend(Path("site").resolve())


def test_the_documented_plug_in_reads_its_format(monkeypatch):
    page = DOCS.with_name("tools.md").read_text(encoding="utf-8")
    install(
        monkeypatch, "arrows", re.search(r"```python\n(from annolab.ingest.*?)```", page, re.S)[1]
    )
    table = load(write(lines(LONG, " -> "), "a.arrows"))
    assert is_worked_example(table)
    assert (table.reading.format, table.locate(4)) == ("arrows", ("a.arrows", 5))
    assert is_worked_example(load(write(lines(LONG, "->"), "a.txt"), format="arrows"))
    assert is_worked_example(load(HEADER + lines(LONG)))


def test_a_broken_plug_in_is_named(monkeypatch):
    install(monkeypatch, "broken_arrows", "import nothing_of_the_kind")
    assert 'plug-in "arrows"' in refusal(HEADER + lines(LONG))
    assert is_worked_example(load(HEADER + lines(LONG), format="table"))


@pytest.mark.parametrize(
    ("recognises", "read", "said"),
    [
        ("True", "{}['who']", "'who' is missing"),
        ("True", "int('x')", "invalid literal"),
        ("[][0]", "None", "IndexError"),
        ("True", "fail()", "No arrows. Add some."),
    ],
)
def test_a_plug_ins_failure_is_an_input_error_that_names_the_file(
    monkeypatch, recognises, read, said
):
    code = f"""
import annolab
def fail(): raise annolab.InputError("No arrows.", "Add some.")
class Arrows:
    name = "arrows"
    def recognises(self, source): return {recognises}
    def read(self, sources, options): return {read}
"""
    monkeypatch.delitem(sys.modules, "failing_arrows", raising=False)
    install(monkeypatch, "failing_arrows", code)
    with pytest.raises(annolab.InputError, match=said) as raised:
        annolab.read(write("a1 -> ana", "a.arrows"))
    assert raised.value.file.endswith("a.arrows")


def test_a_reader_can_skip_remark_and_declare():
    options = ReadOptions()
    collector = Collector("arrows", options)
    collector.add(collector.item("a1"), "ana", answer="high")
    collector.declare("label", "ordinal", ["low", "high"])
    collector.skip("draft", 2)
    collector.remark("Arrows were read.")
    table = clean(Parsed.of_export(collector.table(), options), options)
    assert table.questions["label"].categories == ("low", "high")
    assert (table.reading.skipped, table.reading.remarks) == ({"draft": 2}, ("Arrows were read.",))


def test_a_frames_one_hot_columns_are_its_categories_as_in_a_file():
    ticks = [[name, who, int(label == "A"), int(label == "B")] for name, who, label in LONG]
    frame = pd.DataFrame(ticks, columns=["object", "reviewer", "NA", "EU"])
    assert set(answers(from_frame(frame, one_hot="NA..EU"))) == {"NA", "EU"}


def test_an_id_is_found_when_it_is_pasted_with_its_invisible_mark():
    table = load(HEADER + lines([[f"\u200b{name}", *rest] for name, *rest in LONG]))
    assert tidy("\u200bo1 ") in table.objects.names


def test_python_reads_from_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "one.csv").write_text("object,reviewer,label\na,ann,yes\na,bo,no\n")
    assert annolab.read("~/one.csv")["label"].tolist() == ["yes", "no"]


def test_frames_that_share_no_category_are_named_in_the_refusal():
    frame = pd.DataFrame({"object": [1, 1, 2, 2], "reviewer": ["ann", "bo"] * 2})
    with pytest.raises(annolab.InputError, match=r"the earlier frame has .* the later frame has"):
        annolab.compare(frame.assign(label=list("abab")), frame.assign(label=list("cdcd")))
