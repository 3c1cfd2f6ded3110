"""Simulated labels, and studies made of them."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from annolab.core.codebook import Category, Codebook, Question
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.options.reading import ReadOptions
from annolab.core.study import Ruling
from annolab.ingest.cleaning import clean
from annolab.ingest.parsing import parse_frame
from annolab.study.memory import MemoryStudy

REFERENCE = json.loads((Path(__file__).parents[2] / "reference" / "cases.json").read_text())
CASES = {case["id"]: case for case in REFERENCE["cases"]}
COMPARISONS = {case["id"]: case for case in REFERENCE["comparisons"]}
DEFAULTS = AnalysisOptions()


def frame_of(case, key="labels"):
    frame = pd.DataFrame(case[key], columns=["object", "reviewer", "label"])
    return frame.assign(group=frame["object"].map(case["groups"])) if "groups" in case else frame


def table(*rows, reviewers="ann bo cy di"):
    """A frame from a string an object, with a character a reviewer and a dot for no label."""
    return pd.DataFrame(
        [
            (f"o{number}", reviewer, label)
            for number, row in enumerate(rows, 1)
            for reviewer, label in zip(reviewers.split(), row, strict=False)
            if label != "."
        ],
        columns=["object", "reviewer", "label"],
    )


def simulated(objects, skill=0.7, seed=0, reviewers="ann bo cy di", categories="abc"):
    """Each reviewer sees an object's true category with chance `skill`, and otherwise guesses."""
    rng, names = np.random.default_rng(seed), reviewers.split()
    rows = [
        (f"o{n}", name, categories[n % len(categories)])
        if rng.random() < skill
        else (f"o{n}", name, str(rng.choice(list(categories))))
        for n in objects
        for name in names
    ]
    return pd.DataFrame(rows, columns=["object", "reviewer", "label"])


def codebook(name, *categories, **more):
    listed = tuple(Category(id=c) if isinstance(c, str) else c for c in categories)
    return Codebook(name=name, questions=(Question(name="label", categories=listed, **more),))


class Project(MemoryStudy):
    """Rounds r1, r2... from frames, with the codebooks, rulings and edits that a store adds."""

    def __init__(self, *frames, books=(), versions=None, ruled=(), edits=(), **reading):
        options = ReadOptions.of(reading)
        joined = pd.concat(f.assign(round=f"r{n}") for n, f in enumerate(frames, 1))
        super().__init__(clean(parse_frame(joined, options), options))
        self.books, self.ruled, self.edits = books, ruled, edits
        self.versions = [book for book in books if book] if versions is None else versions

    def rounds(self):
        rounds = super().rounds()
        books = self.books or [None] * len(rounds)
        return [replace(one, codebook=book) for one, book in zip(rounds, books, strict=True)]

    def codebooks(self):
        return list({book.name: book for book in self.versions}.values())

    def rulings(self, question):
        return [
            Ruling(round_name=name, question=question, object_id=self._id(one), cause=cause)
            for name, one, cause in self.ruled
        ]

    def labels(self, round_name, question):
        labels = super().labels(round_name, question)
        revised, names = labels.revised.copy(), [one.name for one in self.reviewers()]
        for one, reviewer, answer in self.edits:
            rows = (labels.objects == self._id(one)) & (labels.reviewers == names.index(reviewer))
            revised[rows] = labels.answers.index(answer)
        return replace(labels, revised=revised)

    def _id(self, name):
        return self.find([name])[name][0]
