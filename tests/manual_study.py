"""The simulated files that the examples in the manual and the help name."""

import csv
import random
from pathlib import Path

CATEGORIES = ["absent", "implied", "explicit"]
PANEL = ["ana", "ben", "cyd"]
HEADER = ["object", "reviewer", "question", "label", "text"]


def write(name, header, rows):
    Path(name).parent.mkdir(exist_ok=True)
    with open(name, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])


def essay(number):
    return f"essay-{number}", f"This is the text of simulated essay number {number}."


def labels(numbers, reviewers=PANEL):
    """Each essay has a true category, which a reviewer gives four times in five."""
    rows = []
    for number in numbers:
        name, text = essay(number)
        for reviewer in reviewers:
            chance = random.Random(f"{number} {reviewer}")
            label = CATEGORIES[number % 3] if chance.random() < 0.8 else chance.choice(CATEGORIES)
            rows.append([name, reviewer, "justification", label, text])
    return rows


def write_files():
    """Write them into the current folder."""
    first = labels(range(1, 41))
    write("week1.csv", HEADER, first)
    write("week2.csv", HEADER, labels(range(31, 81)))
    write("humans.csv", HEADER, labels(range(81, 121)))
    write("predictions.csv", HEADER, labels(range(81, 121), ["large", "small"]))
    write("pool.csv", ["id", "text"], map(essay, range(1, 201)))
    mended = [[*row[:3], "explicit", row[4]] for row in first if row[0] == "essay-17"]
    write("mended.csv", HEADER, mended + [row for row in first if row[0] != "essay-17"])
    for reviewer in PANEL:
        own = [[row[0], row[3]] for row in first if row[1] == reviewer]
        write(f"sheets/week1_{reviewer}.csv", ["post", "label"], own)
    ticks = [[*row[:2], row[3] + "|long" * (at % 4 == 0)] for at, row in enumerate(first)]
    write("ticks.csv", ["object", "reviewer", "label"], ticks)
    spans = [[*row[:2], row[3], 0, 4 + at % 2] for at, row in enumerate(first)]
    write("spans.csv", ["object", "reviewer", "label", "start", "end"], spans)
    write("texts.csv", ["object", "text"], map(essay, range(1, 41)))
