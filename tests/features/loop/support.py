"""A small simulated project that the loop's tests start from."""

import csv
from itertools import pairwise
from pathlib import Path

from tests.labels import write

CODEBOOK = """\
questions:
  reason:
    categories:
      - id: absent
        definition: No reason is given.
      - id: implied
        definition: A reason can be read between the lines.
        aliases: [partial]
      - id: explicit
        definition: A reason is stated.
    clauses:
      "2.1": A restated question is absent.
"""
NAMES = {"a": "absent", "i": "implied", "e": "explicit"}
# The answers of ana, ben and cyd. e1 is the most split, and e5 and e6 are not split at all.
ANSWERS = {"e1": "aie", "e2": "aai", "e3": "iia", "e4": "eei", "e5": "aaa", "e6": "eee"}
PEOPLE = ("ana", "ben", "cyd")


def text_of(name):
    return f"This is the simulated essay called {name}."


def rows_of(answers, people=PEOPLE):
    return [
        (name, who, NAMES[letter], text_of(name))
        for name, letters in answers.items()
        for who, letter in zip(people, letters, strict=True)
        if letter != "-"
    ]


def load(run, round_name, answers, *options, people=PEOPLE):
    file = write(f"{round_name}.csv", rows_of(answers, people), "text")
    return run("ingest", file, "--round", round_name, "--json", *options).json


def add_codebook(run, source, *options, code=0):
    Path("book.yaml").write_text(source, encoding="utf-8")
    return run("codebook", "add", "book.yaml", *options, code=code)


def start(run):
    add_codebook(run, CODEBOOK)
    load(run, "w1", ANSWERS)


def read_csv(name):
    with Path(name).open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def queued(run, *words):
    found = run("queue", *words, "--json").json["questions"]
    return {one["question"]: [entry["object"] for entry in one["queue"]] for one in found}


def figures(run, *store):
    """Everything that the analyses say of a store."""
    rounds = run(*store, "rounds", "--json").json
    names = [one["round"] for one in rounds["rounds"]]
    found = {"rounds": rounds}
    for name in names:
        for words in (["agreement"], ["agreement", "--revised"], ["reviewers"]):
            found[name, *words] = run(*store, *words, name, "--json").json
    for pair in pairwise(names):
        found[pair] = run(*store, "compare", *pair, "--json").json
    return rounded(found)


def rounded(value):
    """Sums taken in another order differ in their last digits."""
    if isinstance(value, dict):
        return {key: rounded(member) for key, member in value.items() if key != "clauses"}
    if isinstance(value, list):
        return list(map(rounded, value))
    return round(value, 9) if isinstance(value, float) else value
