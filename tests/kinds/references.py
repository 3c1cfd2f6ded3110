"""Figures that other implementations gave for scores and rankings, and matching results to them."""

import json
from pathlib import Path

import pytest

from annolab.core.options.analysis import AnalysisOptions
from annolab.core.options.reading import ReadOptions
from annolab.features.reviewers.compute import reviewers
from annolab.ingest.cleaning import clean
from annolab.ingest.parsing import parse
from annolab.study.memory import MemoryStudy
from tests.labels import write

REFERENCE = json.loads(
    (Path(__file__).parents[1] / "reference/scores_and_rankings.json").read_text()
)


def cases(name):
    return pytest.mark.parametrize("case", REFERENCE[name], ids=lambda case: case["name"])


def sample(shared, name):
    """Return a real study's folder, and its entry in the manifest."""
    folder = shared / "samples/answers"
    sets = json.loads((folder / "MANIFEST.json").read_text())["sets"]
    return folder / name, next(one for one in sets if one["name"] == name)


def assert_holds(found, expected, where=""):
    """Check that a result has every expected figure, to 1e-6."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(found[key], value, f"{where}.{key}")
    elif isinstance(expected, list):
        for at, both in enumerate(zip(found, expected, strict=True)):
            assert_holds(*both, f"{where}[{at}]")
    elif isinstance(expected, str | None):
        assert found == expected, where
    else:
        assert found == pytest.approx(expected, rel=1e-6, abs=1e-6), where


def write_scores(name, table, groups=None, first=0):
    """Write a table of objects × reviewers, in which `None` is no score."""
    rows = [
        (f"o{first + at}", f"r{who}", score, *([groups[at]] if groups else []))
        for at, row in enumerate(table)
        for who, score in enumerate(row, 1)
        if score is not None
    ]
    return write(name, rows, *(["group"] if groups else []))


SINGLES = AnalysisOptions(keep_singles=True)  # as the references count


def study_of(path, **reading):
    options = ReadOptions.of(reading)
    return MemoryStudy(clean(parse(path, options), options))


def reviewers_of(path, **reading):
    return reviewers(study_of(path, **reading), None, SINGLES).question()
