"""Each limit, just below and just above, through the real command and in little memory."""

import json
import subprocess
import sys
import zipfile
from itertools import chain, combinations, repeat
from pathlib import Path

import pytest

from annolab.core.options.limits import Limits
from tests.ingest.helpers import HEADER, LONG, lines, load, refusal, workbook, write
from tests.tools import exports

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads peak memory from /proc")

# One process runs all of a test's commands, and is stopped if it takes too much processor time or
# memory. Libraries reserve far more memory than they touch, so the peak is checked besides.
SCRIPT = """
import json, os, pathlib, re, resource, sys
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30))
os.environ["OPENBLAS_NUM_THREADS"] = "1"
from click.testing import CliRunner
from annolab.cli.group import commands
cases, prelude = json.loads(sys.argv[1])
exec(prelude)
found = []
for words, settings in cases:
    pathlib.Path("annolab.toml").write_text("[limits]\\n" + settings)
    result = CliRunner().invoke(commands, words, catch_exceptions=False)
    found.append([result.exit_code, " ".join(result.output.split())])
peak = re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1]
print(json.dumps([found, int(peak) // 1024]))
"""
KEYS = HEADER.strip().split(",")


def run(cases, megabytes, lowered=()):
    """Run commands, each with its limits. `lowered` sets those that have no setting."""
    prelude = "".join(
        f"import {module}; assert {module}.{name} == {stated}; {module}.{name} = {value}\n"
        for module, name, stated, value in lowered
    )
    cases = [(line.split(), settings) for line, settings in cases]
    command = [sys.executable, "-c", SCRIPT, json.dumps([cases, prelude])]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    outcomes, peak = json.loads(done.stdout)
    assert peak < megabytes
    return outcomes


def checked(cases, megabytes):
    return run([(f"check {path}", settings) for path, settings in cases], megabytes)


def assert_boundaries(boundaries, megabytes, lowered=()):
    """Each is a command at a limit, one just past it, and what the second must say."""
    cases = [(line, "") for *pair, _ in boundaries for line in pair]
    outcomes = run(cases, megabytes, lowered)
    for (at, past, said), below, above in zip(
        boundaries, outcomes[::2], outcomes[1::2], strict=True
    ):
        assert below[0] == 0, (at, below)
        assert said not in below[1], (at, below)
        assert said in above[1], (past, above)


def table(name, rows, keys=KEYS):
    return write(lines([keys, *rows]), f"{name}.csv")


def archive_of(name, header, blocks):
    """Write a large file that takes little room on disk."""
    archive = zipfile.ZipFile(f"{name}.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with archive, archive.open(name, "w") as member:
        for block in chain([header], blocks):
            member.write(block.encode())
    return f"{name}.zip"


def in_every_format(stem, rows, keys=KEYS):
    records = [dict(zip(keys, row, strict=True)) for row in rows]
    return [
        write(lines([keys, *rows]), f"{stem}.csv"),
        write(json.dumps(records), f"{stem}.json"),
        write("\n".join(map(json.dumps, records)), f"{stem}.jsonl"),
        workbook({"Labels": [keys, *rows]}, f"{stem}.xlsx"),
    ]


def test_input_at_a_limit_is_read_and_input_past_it_is_refused():
    plain = in_every_format("plain", LONG)
    long_ids = in_every_format("ids", [["é" * 24 + row[0], *row[1:]] for row in LONG])
    texts = in_every_format("texts", [[*row, "é" * 400] for row in LONG], [*KEYS, "text"])
    nested = [dict(zip(KEYS, row, strict=True), more=[[[1]]]) for row in LONG]
    (export,) = exports.label_studio().values()
    with zipfile.ZipFile("packed.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("labels.csv", content := HEADER + lines(LONG) + "\n" * 100_000)
    ratio = len(content) // Path("packed.zip").stat().st_size + 1
    with zipfile.ZipFile(plain[-1]) as book:
        unpacked = sum(member.file_size for member in book.infolist())
    long_names = [
        table("reviewer", [[o, r.ljust(50, "n"), label] for o, r, label in LONG]),
        table("label", [[o, r, label.ljust(50, "n")] for o, r, label in LONG]),
        table("question", [[*row, "n" * 50] for row in LONG], [*KEYS, "question"]),
        table("round", [[*row, "n" * 50] for row in LONG], [*KEYS, "round"]),
    ]
    sizes = [
        *((path, "labels", 24, "") for path in plain),
        *((path, "categories", 2, "") for path in plain),
        *((path, "reviewers", 3, "") for path in plain),
        *((path, "id_bytes", 50, "") for path in long_ids + long_names),
        *((path, "cell_bytes", 800, "") for path in texts),
        (write("\n".join(map(json.dumps, nested)), "nested.jsonl"), "json_depth", 4, ""),
        (write(export, "export.json"), "json_depth", 8, ""),
        ("export.json", "labels", 6, ""),
        ("export.json", "reviewers", 2, ""),
        ("packed.zip", "archive_bytes", len(content), "archive_ratio = 2"),
        (plain[-1], "archive_bytes", unpacked, "archive_ratio = 1"),
        ("export.json", "categories", 2, ""),
        ("packed.zip", "archive_ratio", ratio, "archive_bytes = 1000"),
    ]
    cases = [(p, f"{name} = {n}\n{more}") for p, name, at, more in sizes for n in (at, at - 1)]
    outcomes = checked(cases, megabytes=300)
    for size, below, above in zip(sizes, outcomes[::2], outcomes[1::2], strict=True):
        assert below[0] == 0, (size, below)
        assert above[0] == 1, (size, above)
        assert size[1] in above[1] or size[1] == "archive_ratio", (size, above)


@pytest.mark.parametrize(
    ("name", "header", "row"),
    [
        ("big.csv", HEADER, '"an object",a reviewer,a label\n'),
        ("big.jsonl", "", '{"object": "o1", "reviewer": "ana", "label": "x"}\n'),
    ],
)
def test_a_file_far_past_the_limit_on_labels_is_not_loaded(name, header, row):
    path = archive_of(name, header, repeat(row * 100_000, 50))
    ((code, message),) = checked([(path, "labels = 100000")], megabytes=120)
    assert code == 1
    assert "100,000 labels" in message


def test_line_breaks_in_cells_and_other_rounds_do_not_count_against_a_round():
    texts = write(lines([[*KEYS, "text"], *([*row, '"a' + "\nb" * 99 + '"'] for row in LONG)]))
    rows = ([str(number), *row] for number in range(60) for row in LONG)
    rounds = write(lines([["Round", *KEYS], *rows]), "rounds.csv")
    outcomes = checked([(texts, "labels = 24"), (rounds, "labels = 24")], megabytes=300)
    assert [code for code, _ in outcomes] == [0, 0]


def two_questions(second):
    cells = [*(("kind", f"k{n}") for n in range(120)), *(("other", cell) for cell in second)]
    rows = ([f"o{n}", who, *cell] for n, cell in enumerate(cells) for who in ("ana", "ben"))
    return lines([["object", "reviewer", "question", "label"], *rows])


def test_many_different_lists_are_not_many_categories_wherever_they_start():
    lists = [f'"{list(ticks)}"' for ticks in combinations("abcdefghijklmnopqrst", 3)]
    table = load(two_questions(lists), limits=Limits(categories=120))
    assert len(table.labels) == 2 * (120 + 1_140)


def test_the_question_that_is_far_past_the_limit_on_categories_is_named():
    text = two_questions(f"remark {n}" for n in range(1_000))
    assert '(question "other")' in refusal(text, limits=Limits(categories=120))


def test_rows_that_are_no_labels_may_pass_the_limit_by_a_thousand():
    blank = [["o1", "dee", ""]]
    paths = [table(f"spare{n}", LONG + blank * n) for n in (999, 1001)]
    below, above = checked([(path, "labels = 24") for path in paths], megabytes=200)
    assert below[0] == 0
    assert "Going by its rows" in above[1]


def test_the_default_limits():
    def files(extra):
        categories = ([f"o{n}", r, f"c{n}"] for n in range(5_000 + extra) for r in ("ana", "ben"))
        reviewers = ([f"o{n // 2}", f"r{n}", "AB"[n % 3 % 2]] for n in range(100_000 + extra))
        cell = ["o9", "ana", "A", "x" * (10_000_000 + extra)]
        deep = json.loads("[" * (99 + extra) + "]" * (99 + extra))
        records = (dict(zip(KEYS, row, strict=True), more=deep) for row in LONG)
        return [
            table(f"categories{extra}", categories),
            table(f"reviewers{extra}", reviewers),
            table(f"id{extra}", [*LONG, ["o" * (1_000 + extra), "ana", "A"]]),
            table(f"cell{extra}", [*([*row, ""] for row in LONG), cell], [*KEYS, "text"]),
            write("\n".join(map(json.dumps, records)), f"deep{extra}.jsonl"),
        ]

    said = ["5,000 categories:", "of 100,000 reviewers", "1,000 bytes", "10,000,000", "100 deep"]
    triples = zip(files(0), files(1), said, strict=True)
    assert_boundaries([(f"check {a}", f"check {b}", text) for a, b, text in triples], megabytes=500)


@pytest.mark.parametrize(
    ("header", "row", "said"),
    [
        (HEADER, "o{0},ana,free text {0}\n", "5,000 categories"),
        ("object,reviewer,question,label\n", "o{0},ana,tone,text {0}\n", "5,000 categories"),
        (HEADER, "o1,person {0},A\n", "100,000 reviewers"),
    ],
)
def test_a_column_far_past_a_limit_is_refused_from_the_start_of_the_file(header, row, said):
    """A reader that went on to the end would find bytes that are no text."""
    write((header + "".join(map(row.format, range(600_000)))).encode() + b"\xff")
    ((code, message),) = checked([("labels.csv", "")], megabytes=300)
    assert code == 1
    assert said in message


def test_the_start_of_a_file_does_not_decide_an_unheaded_column_of_labels():
    rows = ([f"o{n}", "ana", f"text {n}", "AB"[n % 2] * (n > 400_000)] for n in range(400_100))
    path = table("late", [*rows, ["o400001", "ben", "", "B"]], ["id", "rater", "snip", "tone"])
    assert checked([(path, "")], megabytes=400)[0][0] == 0


@pytest.mark.parametrize("block", ["x" * 1_000_000, ("x" * 999 + "\n") * 1_000], ids=["1", "many"])
def test_an_endless_cell_is_not_read_to_its_end(block):
    path = archive_of("cell.csv", HEADER + lines(LONG) + 'o9,ana,"', repeat(block, 200))
    ((code, message),) = checked([(path, "cell_bytes = 1000000")], megabytes=150)
    assert code == 1
    assert "line 26" in message
    assert "1,000,000 bytes" in message


def test_memory_follows_the_distinct_texts_and_not_the_file():
    rows = ((n % 100, n // 100) for n in range(10_000))
    blocks = (f"o{o},r{r},{'AB'[(o + r // 90) % 2]},{o} {'x' * 30_000}\n" for o, r in rows)
    path = archive_of("texts.csv", "object,reviewer,label,text\n", blocks)  # 300 MB
    ((code, message),) = checked([(path, "")], megabytes=250)
    assert code == 0
    assert "10,000 labels" in message


def test_the_spread_of_a_sheet():
    def spread(rows):
        stray = [[]] * (rows - len(LONG) - 2) + [[None] * 99 + [" "]]
        return f"check {workbook({'Labels': [KEYS, *LONG, *stray]}, f'{rows}.xlsx')}"

    assert_boundaries([(spread(10_000), spread(10_001), "spread over")], 300)
