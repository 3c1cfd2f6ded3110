"""Scores, where the codebook gives their range or points of it. All labels are simulated."""

from pathlib import Path

import pytest

import annolab
from annolab.core.errors import InputError
from tests.coders import fill, write_csv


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


def scores(name, *values):
    rows = [(f"o{n // 2}", "ab"[n % 2], value) for n, value in enumerate(values)]
    return write_csv(name, [("object", "reviewer", "s"), *rows])


@pytest.mark.parametrize(
    "row",
    [("s", "", "", "0 to 100"), ("s", "", "numeric", "0–100%"), ("s", "0-100", "numeric", "")],
)
def test_a_range_holds_for_labels_sheets_and_rulings(row):
    write_csv("book.csv", [("question", "category", "type", "range"), row])
    off = '{} is off the scale of "s", which runs from 0 to 100'.format
    with annolab.open("annolab.db") as project:
        project.codebook_add("book.csv")
        with pytest.raises(InputError, match=f"line 3: {off(5500)}"):
            project.ingest(scores("bad.csv", 0, 5500, 3, 100), round="one")
        assert project.ingest("bad.csv", round="one", missing="5500").added == 3
        with pytest.raises(InputError, match=off(100.5)):
            project.decide("one", "o1", category="100.5")
        write_csv("pool.csv", [("id", "text"), ("p", "Simulated")])
        project.next("pool.csv", "out", fresh=1, name="two", reviewers="a")
        fill("out/two-a.xlsx", lambda row: {"s": -1})
        with pytest.raises(InputError, match=r"line 2, s: .* from 0 to 100"):
            project.ingest("out")
        assert project.ingest("out", map={"-1": "1"}).added == 1
        for draft in ("draft.yaml", "draft.xlsx"):
            project.codebook_draft("one", output=draft)
            assert not project.codebook_add(draft).is_new


def test_another_range_makes_scores_stale_and_must_fit_its_round():
    with annolab.open("annolab.db") as project:
        for top in (100, 10):
            Path("book.yaml").write_text(f"questions:\n  s:\n    range: 0 to {top}\n")
            project.codebook_add("book.yaml")
            if top == 100:
                project.ingest(scores("one.csv", 0, 55, 3, 4), round="one")
        assert [one.reasons for one in project.stale().stale] == [("scored from 0 to 100",)] * 2
        with pytest.raises(InputError, match="55 is off the scale"):
            project.codebook_add("book.yaml", round="one")


@pytest.mark.parametrize("text", ["100 to 0", "5", "2027-01-10", "0 to 1,000", "[0, 100]"])
def test_what_is_no_range_is_refused(text):
    Path("book.yaml").write_text(f"questions:\n  s:\n    range: {text}\n")
    with annolab.open("annolab.db") as project, pytest.raises(InputError, match="line 3: This is"):
        project.codebook_add("book.yaml")
