"""The simulated files that the examples in the manual and the help name."""

import csv
import json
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


def boxes(photo, person, care):
    """Simulate one person's boxes on a photo, as Label Studio saves them."""
    truth, chance, drawn = random.Random(photo), random.Random(f"{photo} {person}"), []
    for place in range(3):
        category = truth.choice(["car", "bus", "bicycle"])
        if chance.random() < care:
            value = {"x": 5 + 30 * place + 3 * chance.random(), "y": 20, "width": 20, "height": 30}
            drawn.append(
                {"id": f"{person}{place}", "from_name": "vehicles", "to_name": "image"}
                | {"type": "rectanglelabels", "original_width": 800, "original_height": 600}
                | {"value": value | {"rotation": 0, "rectanglelabels": [category]}}
            )
    return drawn


def write_export(name, *rounds):
    """Write Label Studio's export of rounds, each of tasks' data, two people's care and a time."""
    tasks = [(data, care, time) for drawn, care, time in rounds for data in drawn]
    exported = [
        {
            "id": number,
            "data": data,
            "annotations": [
                {"id": 2 * number + person, "completed_by": person}
                | {"created_at": time, "result": boxes(data["image"], person, care)}
                for person in (1, 2)
            ],
        }
        for number, (data, care, time) in enumerate(tasks, 1)
    ]
    Path(name).write_text(json.dumps(exported))
