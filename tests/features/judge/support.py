"""Writing simulated labels, and reading a consensus back."""

import csv
import random
from pathlib import Path


def write(name, rows, header=("object", "reviewer", "label")):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return name


def read(name):
    with Path(name).open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def simulate(seed, objects, skills, categories, kept=1.0):
    """Each reviewer gives the truth with the chance in `skills`, and otherwise guesses."""
    rng = random.Random(seed)
    truths = rng.choices(categories, k=objects)
    return [
        (f"o{number}", who, truth if rng.random() < skill else rng.choice(categories))
        for number, truth in enumerate(truths)
        for who, skill in skills.items()
        if rng.random() < kept
    ]
