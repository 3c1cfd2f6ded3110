"""Record what annolab shows of the demo, and of simulated labels of each type of question.

    python -m tests.golden.record FOLDER    # everything, to compare before and after a change
    python -m tests.golden.record           # the small set in `kept`, after an intended change

A recording shows that nothing changed, and not that it is right: other tests hold the figures.
"""

import csv
import json
import random
import re
import shlex
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import httpx
from click.testing import CliRunner

import annolab
from annolab.cli.group import commands
from tests.serving import serving

KEPT = Path(__file__).parent / "kept"
PEOPLE = ("sim-a", "sim-b", "sim-c", "sim-d")
TEXT = "Parcel {} went from Leeds to Porto on Monday and came back on Friday"
READING = {
    "nominal": "",
    "ordinal": "--type ordinal --categories low,middle,high",
    "multi": "--multi ';'",
    "spans": "--start-column start --end-column end",
}
RULINGS = {"nominal": "late", "ordinal": "low", "multi": "late", "spans": "place:20-25"}
ANALYSES = (
    "rounds",
    "agreement",
    "agreement one two --by source --methods",
    "agreement one --explain --all-coefficients",
    "agreement one --interval classic --keep-singles",
    "agreement one --interval bootstrap --samples 200 --weights quadratic",
    "pairs one",
    "pair one sim-a sim-b",
    "reviewers one",
    "categories one",
    "queue one --ruled",
    "queue one --pair sim-a,sim-b --top 3",
    "compare",
    "gate --min 0.3",
    "gate --min 0.3 --model machine",
    "judge",
    "plan one",
    "history o1",
    "feedback sim-b",
    "round status",
    "batches",
)
FILES = (
    "report -o report.html",
    "pair one sim-a sim-b --report pair.html",
    "export labels -o labels.csv",
    "export rulings -o rulings.csv",
    "export consensus one -o consensus.csv",
    "codebook draft -o draft.yaml",
    "next --repeat 3 -o tasks.csv",
)
SMALL = ("agreement", "pairs one --top 2", "queue one --top 2", "compare")


def answers(kind, number, skill, chance):
    """Return one simulated reviewer's rows for an object: label, start and end."""
    names = ("low", "middle", "high") if kind == "ordinal" else ("late", "lost", "broken")

    def pick(right):
        return right if chance.random() < skill else int(3 * chance.random())

    if kind == "multi":
        return [(";".join(sorted({names[pick(number % 3)], names[pick(number // 3 % 3)]})), "", "")]
    if kind == "spans":
        marks = (("place", 20, 25), ("place", 29, 34), ("day", 38, 44))
        errors = [pick(0) for _ in marks]
        return [
            ("day" if error == 2 else category, start, end + (error == 1))
            for (category, start, end), error in zip(marks, errors, strict=True)
        ]
    return [(names[pick(number % 3)], "", "")]


def write_round(kind, name, objects, skill):
    chance, width = random.Random(f"{kind} {name}"), 7 if kind == "spans" else 5
    with Path(f"{name}.csv").open("w", newline="") as file:
        rows = [("object", "text", "source", "reviewer", "label", "start", "end")]
        for number in objects:
            shown = f"o{number}", TEXT.format(f"{number:02}"), ("mail", "chat")[number % 2]
            for who in (*PEOPLE, "machine"):
                if (who, number % 10) != ("sim-d", 0):
                    rows += [(*shown, who, *one) for one in answers(kind, number, skill, chance)]
        csv.writer(file).writerows(row[:width] for row in rows)


def run(line):
    result = CliRunner().invoke(
        commands, shlex.split(line), env={"COLUMNS": "80"}, catch_exceptions=False
    )
    said = result.output
    if "--json" in line and result.stdout:
        found = json.loads(result.stdout, parse_float=lambda text: round(float(text), 8) + 0.0)
        said = json.dumps(found, sort_keys=True, ensure_ascii=False) + "\n"
    said = re.sub(r"(\.\d{8})\d+", r"\1", said.replace(str(Path.cwd()), "."))
    return f"$ annolab {line}\n{said}[exit {result.exit_code}]\n"


def load(kind):
    options = f"{READING[kind]} --models machine"
    write_round(kind, "one", range(1, 41), 0.55)
    write_round(kind, "two", [*range(1, 11), *range(41, 81)], 0.85)
    return [
        f"check one.csv {options}",
        f"ingest one.csv --round one {options}",
        f"decide one o1 --category {RULINGS[kind]} --cause codebook --reason 'See <b>1</b>'",
        f"ingest two.csv --round two {options}",
    ]


def record(kind, *, everything):
    """Return the recordings of one type of question, or of the demo, by file name."""
    with (
        TemporaryDirectory() as folder,
        chdir(folder),
        patch("time.time_ns", return_value=1_800_000_000 * 10**9),
    ):
        first = ["demo --folder ."] if kind == "demo" else load(kind)
        found = {"screens.txt": "".join(map(run, first))}
        lines = ANALYSES if everything else SMALL
        if kind == "demo":
            names = {"one": "round-1", "two": "round-2", "o1": "msg-0001"}
            lines = [" ".join(names.get(word, word) for word in line.split()) for line in lines]
        found["screens.txt"] += "".join(map(run, lines))
        found["json.txt"] = "".join(run(f"{line} --json") for line in lines)
        if everything:
            found["csv.txt"] = "".join(run(f"{line} --csv") for line in lines)
            found |= written(kind)
    return {f"{kind}.{name}": text for name, text in found.items()}


def written(kind):
    """Record files and served pages."""
    one = "round-1" if kind == "demo" else "one"
    lines = ["", *(line.replace(" one ", f" {one} ") for line in FILES)]
    if kind != "demo":
        lines.append(f"check one.csv --models machine {READING[kind]} --json")
    found = {"files.txt": "".join(map(run, lines))}
    for path in (Path(line.split()[-1]) for line in FILES):
        if path.exists():
            found[path.name] = path.read_text(encoding="utf-8")
    pages = {"overview": "", "list": "list?round=1", "card": "card/1?round=1", "book": "codebook"}
    with annolab.open() as project, serving(project) as link:
        for page, path in pages.items():
            found[f"{page}.html"] = httpx.get(link + path, timeout=60).text
    return found


if __name__ == "__main__":
    target = Path(sys.argv[1]).absolute() if sys.argv[1:] else KEPT
    target.mkdir(parents=True, exist_ok=True)
    for kind in ("demo", *READING):
        for name, text in record(kind, everything=target != KEPT).items():
            (target / name).write_text(text, encoding="utf-8")
