"""Simulated spans, and F1 by trying every matching."""

from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd

COLUMNS = ["object", "reviewer", "label", "start", "end"]


def simulated_spans(objects, *, skill=0.6, seed=0, reviewers=("ann", "bo", "cy")):
    """A reviewer marks each of three spans rightly with chance `skill`, and otherwise errs."""
    rng, rows = np.random.default_rng(seed), []
    for number in objects:
        for reviewer in reviewers:
            for place, category in enumerate("xyz"):
                error = -1 if rng.random() < skill else rng.integers(3)
                end = 20 * place + 8 + (error == 1) * rng.integers(1, 6)
                if error != 0 or place == 0:
                    rows.append(
                        (f"o{number}", reviewer, "w" if error == 2 else category, 20 * place, end)
                    )
    return pd.DataFrame(rows, columns=COLUMNS)


def most_matches(first, second):
    """Spans are (category, start, end)."""

    @cache
    def best(at, taken):
        if at == len(first):
            return 0
        name, start, end = first[at]
        fitting = (
            n
            for n, (other, low, high) in enumerate(second)
            if n not in taken and other == name and low < end and start < high
        )
        return max([best(at + 1, taken), *(1 + best(at + 1, taken | {n}) for n in fitting)])

    return best(0, frozenset())


def counts_by_object(frame):
    """A row of exact matches, overlapping matches and spans compared for each object."""
    answers = {}
    for name, reviewer, label, start, end in frame[COLUMNS].itertuples(index=False):
        own = answers.setdefault(name, {}).setdefault(reviewer, set())
        if isinstance(label, str):
            own.add((label, start, end))
    return np.array(
        [
            np.sum(
                [(0, 0, 0)]
                + [
                    (len(a & b), most_matches(sorted(a), sorted(b)), len(a) + len(b))
                    for a, b in combinations(given.values(), 2)
                ],
                axis=0,
            )
            for given in answers.values()
        ]
    )


def brute_force(frame):
    exact, overlap, spans = counts_by_object(frame).sum(axis=0)
    return 2 * exact / spans, 2 * overlap / spans


def only(result):
    (question,) = result.json["questions"]
    return question
