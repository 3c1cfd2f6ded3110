"""Rulings on scores, where the codebook lists points of the scale. All labels are simulated."""

from pathlib import Path

import pytest

import annolab
from annolab.core.errors import InputError


def test_a_ruling_beyond_the_codebooks_points_and_all_scores_is_refused():
    Path("book.yaml").write_text("questions:\n  s:\n    type: numeric\n    categories: [0, 90]\n")
    Path("s.csv").write_text("object,reviewer,s\no1,a,10\no1,b,55\no2,a,90\no2,b,100\n")
    with annolab.open("annolab.db") as project:
        project.codebook_add("book.yaml")
        project.ingest("s.csv", round="one")
        for score in ("5500", "-1"):
            with pytest.raises(InputError, match=f"{score} is off the scale .* from 0 to 100"):
                project.decide("one", "o1", category=score)
        assert project.card("one", "o1").ruling is None
        for score in (0, 32.5, 100):
            assert project.decide("one", "o1", category=score).ruling.category == score
