"""Simulated weeks of three reviewers, and the figures that they should give."""

import json
import random
from collections import Counter, defaultdict
from datetime import datetime
from itertools import combinations
from pathlib import Path
from statistics import mean

import pytest

from annolab import InputError
from tests.labels import write

TEAM, CATEGORIES = ("ana", "ben", "cy"), ["yes", "no", "maybe"]


def weeks(size=60):
    """Return two weeks' rows of object, reviewer, label and time, and each object's truth."""
    dice, truth, found = random.Random(7), {}, ([], [])
    for number, rows in enumerate(found, 1):
        for i in range(size):
            right = truth[f"w{number}-{i}"] = dice.choice(CATEGORIES)
            for hour, who in enumerate(TEAM, 9):
                label = right if dice.random() < 0.6 else dice.choice(CATEGORIES)
                rows.append(
                    (f"w{number}-{i}", who, label, datetime(2026, 3, 7 * number, hour, i, 17))
                )
    return *found, truth


def sheet(name, rows, time=None):
    """Write rows, with their times under the header `time` if there is one."""
    return write(name, rows, time) if time else write(name, [row[:3] for row in rows])


def export(tasks, name="export.json"):
    Path(name).write_text(json.dumps(tasks))
    return name


def conger(rows):
    """Conger's kappa from its definition, on the objects with two labels or more."""
    by_object = defaultdict(dict)
    for name, who, label, *_ in rows:
        by_object[name][who] = label
    shared = [labels for labels in by_object.values() if len(labels) > 1]
    observed = mean(mean(a == b for a, b in combinations(one.values(), 2)) for one in shared)
    people = {who for one in shared for who in one}
    shares = [Counter(one[who] for one in shared if who in one) for who in people]
    chance = mean(
        sum(a[k] * b[k] for k in a) / a.total() / b.total() for a, b in combinations(shares, 2)
    )
    return (observed - chance) / (1 - chance)


def figures(project):
    """Return each round's count of blind labels and its kappa."""
    rounds = project.rounds().to_dict()["rounds"]
    return {r["round"]: (r["labels"], r["questions"][0]["kappa"]["value"]) for r in rounds}


def expected(**rounds):
    return {name: (len(rows), pytest.approx(conger(rows))) for name, rows in rounds.items()}


def stop(act, *arguments, **options):
    """Return the question with which an act stops."""
    with pytest.raises(InputError) as caught:
        act(*arguments, **options)
    return str(caught.value)
