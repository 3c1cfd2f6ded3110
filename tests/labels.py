"""Small simulated label files, and reading a store's labels back."""

import csv
from pathlib import Path

import annolab

# The worked example: Conger's kappa is 5/13.
PANEL = {"one": "AAAAAABB", "two": "AABBBBBB", "three": "AAAABBBB"}
PANEL_ROWS = [(f"o{i}", who, label) for who, row in PANEL.items() for i, label in enumerate(row, 1)]


def write(name, rows, *more_columns, columns=("object", "reviewer", "label")):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([(*columns, *more_columns), *rows])
    return name


def changed(rows, **labels):
    """Replace some labels, named as in `o3_two="A"`."""
    return [(o, who, labels.get(f"{o}_{who}", label), *rest) for o, who, label, *rest in rows]


def stored(round_name, question="label"):
    """Return {(object, reviewer): (blind, revised)} from the default store."""
    with annolab.open() as project, project.reading() as study:
        labels = study.labels(round_name, question)
        answers = [*labels.answers, None]
        people = study.reviewers()
        columns = (study.names(labels.objects), labels.reviewers, labels.blind, labels.revised)
        return {
            (name, people[who].name): (answers[blind], answers[revised])
            for name, who, blind, revised in zip(*columns, strict=True)
        }


def kappa(*round_names, **options):
    with annolab.open() as project:
        found = project.agreement(*round_names, **options).to_dict()
    return found["questions"][0]["coefficients"]["conger"]["value"]


def counts(receipt):
    """Return a receipt's counts that are not zero."""
    names = ("added", "changed", "unchanged", "late", "skipped", "missing")
    return {name: receipt[name] for name in names if receipt[name]}
