"""Files that reach a round one person at a time are held against what the others gave."""

import pytest

from tests.labels import PANEL_ROWS, counts, kappa, stored, write


def of(who, labels=None, prefix="o"):
    if labels is None:
        return [row for row in PANEL_ROWS if row[1] == who]
    return [(f"{prefix}{i}", who, label) for i, label in enumerate(labels, 1)]


CONFIDENCE = of("two", ["high", "low"] * 4)


def test_the_wrong_column_is_refused_as_it_is_with_the_files_together(ingest, run, sizes):
    together = write("one.csv", of("one")), write("two.csv", CONFIDENCE)
    assert "share no category" in run("ingest", *together, "--round", "r1", code=1).stderr
    ingest(of("one"), "r1")
    before = sizes()
    said = ingest(CONFIDENCE, "r1", code=1)
    assert all(
        part in said for part in ("file2.csv", '"high", "low"', '"A", "B"', "--label-column")
    )
    assert sizes() == before
    ingest(of("two"), "r1")
    ingest(of("three"), "r1")
    assert kappa() == pytest.approx(5 / 13)


def test_the_message_says_how_to_insist(ingest):
    ingest(of("one"), "r1")
    assert "--categories A,B,high,low." in ingest(CONFIDENCE, "r1", code=1)
    assert counts(ingest(CONFIDENCE, "r1", "--categories", "A,B,high,low")) == {"added": 8}
    assert kappa() == pytest.approx(0)


@pytest.mark.parametrize(
    "wrong",
    [of("two", ["en"] * 8), of("two", "stuvwxyz"), of("two", "xyxyx", "n"), of("one", "xyxyxyxy")],
    ids=["constant", "all different", "other objects", "the same reviewer"],
)
def test_other_wrong_columns(ingest, wrong):
    ingest(of("one"), "r1")
    assert "share no category" in ingest(wrong, "r1", code=1)


def test_the_first_file_of_a_later_round_may_be_the_wrong_one(ingest):
    ingest(PANEL_ROWS, "r1")
    ingest(of("one", "xyxyxyxy", "n"), "r2")
    assert "undo their batch" in ingest(of("two", "AABBBBBB", "n"), "r2", code=1)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("AAAAAABB", "CCCCCCCB"),
        ("AAAAAABB", "CCDD"),
        ("AB", "CCCCDDDD"),
        ("AAAAAAAA", "BBBBBBBB"),
        ("ABCDEF", "GHIJKL"),
        ("AAAAAABB", "aabbbbbb"),
    ],
    ids=["a new category too", "tiny", "after a tiny one", "one each", "long scale", "respelt"],
)
def test_sound_files_load(ingest, first, second):
    ingest(of("one", first), "r1")
    assert counts(ingest(of("two", second), "r1")) == {"added": len(second)}


def test_categories_that_an_earlier_round_had_together_are_one_scale(ingest):
    ingest(of("one", "ABCDABCD", "old"), "r1")
    ingest(of("one"), "r2")
    assert counts(ingest(of("two", "CDCDCDCD"), "r2")) == {"added": 8}


def test_a_correction_may_replace_a_wrong_column(ingest):
    ingest(CONFIDENCE, "r1")
    ingest(of("two"), "r1", "--correction")
    assert stored("r1")["o1", "two"] == ("A", "A")
    assert "share no category" in ingest(of("one", ["high", "low"] * 4), "r1", code=1)


def test_an_export_with_changed_labels_counts_each_once_against_the_limit(ingest, run, tmp_path):
    ingest(PANEL_ROWS, "r1")
    ingest([("o3", "two", "A")], "r1")
    run("export", "labels", "-o", "all.csv")
    (tmp_path / "annolab.toml").write_text("[limits]\nlabels = 30")
    assert run("ingest", "all.csv", "--db", "other.db", "--json").json["added"] == 24
