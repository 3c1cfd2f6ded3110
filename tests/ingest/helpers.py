"""Reading small files in tests, and working out figures from what was read."""

from collections import Counter, defaultdict
from fractions import Fraction
from itertools import permutations
from pathlib import Path

import pytest

from annolab.core.errors import AnnolabError
from annolab.core.options.reading import ReadOptions
from annolab.core.settings import Settings
from annolab.core.text import shell_line
from annolab.ingest.cleaning import clean
from annolab.ingest.parsing import parse

# Simulated labels: eight objects, three reviewers, Conger's kappa 5/13.
PANEL = ["AAA", "AAA", "ABA", "ABA", "ABB", "ABB", "BBB", "BBB"]
REVIEWERS = ["ana", "ben", "cai"]
LONG = [
    [f"o{i}", reviewer, label]
    for i, labels in enumerate(PANEL, 1)
    for reviewer, label in zip(REVIEWERS, labels, strict=True)
]
WIDE = [[f"o{i}", *labels] for i, labels in enumerate(PANEL, 1)]
HEADER = "object,reviewer,label\n"


def lines(rows, separator=","):
    return "".join(separator.join(row) + "\n" for row in rows)


def write(content, name="labels.csv"):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def workbook(sheets, name="labels.xlsx", merge=()):
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for cells in merge:
            sheet.merge_cells(cells)
    book.save(name)
    return Path(name)


def load(given, known=None, limits=None, **keywords):
    """Read paths, or a CSV file with this content."""
    paths = write(given) if isinstance(given, str | bytes) else given
    options = ReadOptions.of(keywords, Settings(limits=limits) if limits else None)
    return clean(parse(paths, options), options, known)


def refusal(given, known=None, limits=None, **keywords):
    with pytest.raises(AnnolabError) as caught:
        load(given, known, limits, **keywords)
    offered = (shell_line(reading["options"]) for reading in caught.value.readings)
    return "\n".join([caught.value.message, *offered])


def first_reading(given, **keywords):
    """Answer the question about a layout with the first reading that it offers."""
    with pytest.raises(AnnolabError) as caught:
        load(given, **keywords)
    return load(given, **keywords | caught.value.readings[0]["keywords"])


def triples(table, round_name=None, question=None):
    """List the current labels as (object, reviewer, answer)."""
    labels = table.labels
    return [
        (table.objects.names[labels.objects[i]], labels.reviewers.at(i), labels.answers.at(i))
        for i in range(len(labels))
        if labels.answers.at(i) is not None
        if labels.superseded is None or not labels.superseded[i]
        if round_name in (None, labels.rounds.at(i)) and question in (None, labels.questions.at(i))
    ]


def answers(table):
    return [answer for _, _, answer in triples(table)]


def conger(labels):
    """Conger's kappa by its definition, on the objects that everyone labelled."""
    by_object = defaultdict(dict)
    for name, reviewer, answer in labels:
        by_object[name][reviewer] = answer
    reviewers = {reviewer for _, reviewer, _ in labels}
    rows = [row for row in by_object.values() if len(row) == len(reviewers)]
    pairs = list(permutations(reviewers, 2))
    shares = {reviewer: Counter(row[reviewer] for row in rows) for reviewer in reviewers}
    observed = Fraction(sum(row[a] == row[b] for row in rows for a, b in pairs), len(rows))
    chance = sum(shares[a][k] * shares[b][k] for a, b in pairs for k in shares[a])
    chance = Fraction(chance, len(rows) ** 2)
    return None if chance == len(pairs) else (observed - chance) / (len(pairs) - chance)


def is_worked_example(table):
    found = triples(table)
    return len(found) == 24 and conger(found) == Fraction(5, 13)
