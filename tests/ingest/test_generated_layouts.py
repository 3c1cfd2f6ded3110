"""Each layout of a known study gives its true labels, or offers a reading that does."""

import os
from dataclasses import replace

import pytest

from annolab.core.errors import UnclearLayout
from annolab.core.options.reading import ReadOptions
from annolab.ingest.cleaning import clean
from annolab.ingest.parsing import parse
from tests.ingest.helpers import triples
from tests.ingest.layouts import LAYOUTS, draw, outline

EACH = int(os.environ.get("ANNOLAB_TEST_LAYOUTS", 8))  # seeds for each kind of layout


def read(paths, named, **keywords):
    options = replace(ReadOptions.of(keywords), needs_names=False)
    table = clean(parse(paths, options), options)
    labels = [(q, *label) for q in table.questions for label in triples(table, question=q)]
    return outline(labels, named)


def verdict(seed):
    """Say "right", "wrong" or "not offered", or give the number of the right reading."""
    paths, study, named = draw(seed)
    wanted = outline(study.labels(), named)

    def is_right(found):
        return len(found) == len(wanted) and all(question in found for question in wanted)

    try:
        return "right" if is_right(read(paths, named)) else "wrong"
    except UnclearLayout as error:
        right = (is_right(read(paths, named, **r["keywords"])) for r in error.readings)
        return next((number for number, found in enumerate(right, 1) if found), "not offered")


@pytest.mark.parametrize("kind", range(len(LAYOUTS)), ids=[f"{f.__name__}-{n}" for f, n in LAYOUTS])
def test_generated_layouts(kind, tmp_path, monkeypatch):
    for seed in range(kind, EACH * len(LAYOUTS), len(LAYOUTS)):
        (folder := tmp_path / str(seed)).mkdir()
        monkeypatch.chdir(folder)
        assert verdict(seed) in ("right", 1, 2, 3), seed
