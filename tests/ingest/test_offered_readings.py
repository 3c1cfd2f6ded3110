"""Which readings the question offers for simulated tables, and which it leaves out."""

from random import Random

import pytest

import annolab
from annolab.core.errors import UnclearLayout
from tests.ingest.helpers import lines, write


def asked(header, rows, name="labels.csv"):
    path = write(lines([header, *([str(cell) for cell in row] for row in rows)]), name)
    with pytest.raises(UnclearLayout) as caught:
        annolab.check(path)
    return path, caught.value


def options(error):
    return [" ".join(reading["options"]) for reading in error.readings]


def votes(people, objects=200):
    """Each person gives the true 0 or 1 four times in five."""
    random = Random(0)
    truths = [random.randrange(2) for _ in range(objects)]
    return [[truth ^ (random.random() < 0.2) for _ in range(people)] for truth in truths]


def test_a_majority_is_not_taken_for_one_more_reviewer():
    rows = [[f"p{n}", *row, int(sum(row) > 1)] for n, row in enumerate(votes(3))]
    _, error = asked(["id", "ana", "ben", "cai", "Mehrheit"], rows)
    assert '"Mehrheit" is never outvoted' in error.cause
    assert options(error)[0] == "--object-column id --wide ana,ben,cai"


@pytest.mark.parametrize("width", [4, 5])
def test_votes_for_average_are_not_taken_for_a_total(width):
    counts = [(3, 0, 0), (1, 2, 0), (0, 1, 2), (0, 0, 3), (0, 3, 0), (2, 1, 0)]
    rows = [[f"p{n}", *row, sum(row)][:width] for n, row in enumerate(counts)]
    _, error = asked(["id", "poor", "average", "good", "total"][:width], rows)
    assert "--by-category poor,average,good" in options(error)


def test_a_tie_breaker_is_not_taken_for_one_more_reviewer():
    rows = [[f"p{n}", a, b, a if n % 2 else b] for n, (a, b) in enumerate(votes(2))]
    assert options(asked(["id", "ana", "ben", "Lösung"], rows)[1])[0].endswith("--wide ana,ben")


def test_questions_that_go_together_are_no_reviewers_where_an_id_recurs():
    rows = [[f"img{n // 3}.png", *row] for n, row in enumerate(votes(2))]
    _, error = asked(["Bild", "funny", "silly"], rows)
    assert "--unnamed-reviewers --object-column Bild --label-column funny,silly" in options(error)


def test_ratings_of_0_and_1_are_not_offered_as_counts():
    rows = [[n, *row, f"site {n % 9}"] for n, row in enumerate(votes(3))]
    _, error = asked(["id", "anotator1", "anotator2", "anotator3", "account"], rows)
    assert options(error) == ["--object-column id --wide anotator*"]


def test_questions_are_not_offered_as_reviewers_beside_a_column_of_reviewers():
    rows = [[f"p{n // 2}", "AB"[n % 2], *row] for n, row in enumerate(votes(4))]
    _, error = asked(["id", "annotator", "angry", "rude", "late", "vague"], rows)
    assert any("--label-column angry,rude,late,vague" in words for words in options(error))
    assert not any("--wide" in words for words in options(error))


def test_offsets_under_longer_headers_are_offered_as_spans():
    marks = {"ana": ["slur", 3, 9], "ben": ["insult", 4, 9], "cai": ["NULL", -1, -1]}
    rows = [[f"d{n}", *mark, who] for n in range(6) for who, mark in marks.items()]
    header = ["doc_id", "kind", "abuse_start", "abuse_end", "worker_id"]
    rows += [["d0", "insult", 12, 15, "ana"]]
    path, error = asked(header, rows)
    frame = annolab.read(path, **error.readings[0]["keywords"]).dropna(subset="start")
    assert sorted(zip(frame["start"], frame["end"], strict=True)) == (
        [(3, 9)] * 6 + [(4, 9)] * 6 + [(12, 15)]
    )


def test_a_python_tuple_lists_ticks():
    rows = [["o1", "ana", "\"('a', 'b')\""], ["o1", "ben", "\"('a',)\""]]
    frame = annolab.read(write(lines([["object", "reviewer", "label"], *rows])))
    assert list(frame["label"]) == [{"a", "b"}, {"a"}]


def test_a_likelier_reading_that_the_file_spoils_is_named():
    rows = [[f"p{n}", a, "ana", b, "ben" if n else "ana"] for n, (a, b) in enumerate(votes(2))]
    rows[0][1:4:2] = 0, 1
    _, error = asked(["id", "hate_G1", "annotator_G1", "hate_G2", "annotator_G2"], rows)
    assert error.readings
    assert '"ana" gave two answers for "p0"' in error.remedy
