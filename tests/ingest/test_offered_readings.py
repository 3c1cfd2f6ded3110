"""Which readings the question offers for simulated tables, and which it leaves out."""

from random import Random

import pytest

import annolab
from annolab.core.errors import InputError, UnclearLayout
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


def test_a_second_answer_does_not_rule_a_reading_out():
    rows = [[f"p{n}", a, "ana", b, "ben" if n else "ana"] for n, (a, b) in enumerate(votes(2))]
    rows[0][1:4:2] = 0, 1
    _, error = asked(["id", "hate_G1", "annotator_G1", "hate_G2", "annotator_G2"], rows)
    assert options(error)[0].endswith("--reviewer-column annotator_G{reviewer} --on-conflict first")
    assert error.readings[0]["questions"][0]["labels"] == 399
    assert "keeping the first" in error.readings[0]["summary"]


def test_a_likelier_reading_that_the_file_spoils_is_named():
    rows = [[f"p{n}", a, "ana", b, "ben" if n % 2 else "ana"] for n, (a, b) in enumerate(votes(2))]
    rows[0][1:4:2] = 0, 1
    _, error = asked(["id", "hate_G1", "annotator_G1", "hate_G2", "annotator_G2"], rows)
    assert not any("--on-conflict" in words for words in options(error))
    assert '"ana" gave two answers for "p0"' in error.remedy


def test_a_majority_is_asked_about_in_a_small_table():
    rows = [[f"p{n}", *row, int(sum(row) > 1)] for n, row in enumerate(votes(3, 20))]
    _, error = asked(["id", "ana", "ben", "cai", "team"], rows)
    assert options(error)[0] == "--object-column id --wide ana,ben,cai"


def test_counts_are_not_offered_as_labels_to_store():
    rows = [["subject", "cat", "dog"], *([f"s{n}", str(n % 6), str(5 - n % 6)] for n in range(30))]
    with pytest.raises(UnclearLayout) as caught:
        annolab.read(write(lines(rows)))
    assert not caught.value.readings
    assert "by_category" in caught.value.remedy


def test_what_describes_a_reviewer_is_no_question_though_one_of_them_changed_it():
    rows = [
        [f"m{n}", who, "PhD" if who % 2 or (who == 0 and n < 3) else "BA", vote]
        for n, row in enumerate(votes(6, 40))
        for who, vote in enumerate(row)
    ]
    _, error = asked(["meme_id", "User ID", "Education", "hateful"], rows)
    assert options(error)[0].endswith("--label-column hateful")


def test_headers_that_share_some_letters_with_the_reviewers_are_no_question():
    rows = [[n, *row, 3 + n % 2, 3 + n // 2 % 2] for n, row in enumerate(votes(3))]
    _, error = asked(["Graph", "ExpertA", "ExpertB", "ExpertC", "PointsA", "PointsB"], rows)
    assert options(error)[0] == "--object-column Graph --wide Expert*"


def test_no_member_of_a_crowd_is_left_out_for_their_few_labels():
    rows = [
        [f"p{n}", *(1 + (n + k // 39) % 6 if (k + n) % 13 == 0 else "" for k in range(40))]
        for n in range(26)
    ]
    _, error = asked(["id", *(f"votes.w{k}" for k in range(40))], rows)
    assert (40, 80) in [
        (q["reviewers"], q["labels"]) for r in error.readings for q in r["questions"]
    ]
    assert all(q["labels"] == 80 for q in error.readings[0]["questions"])


def test_participants_who_rate_the_same_files_are_offered_as_reviewers():
    rows = [
        [who, f"f{n}.png", a, b]
        for who in range(1, 6)
        for n, (a, b) in enumerate(votes(2, 150)[30 * who - 30 : 30 * who])
    ]
    _, error = asked(["anon_subject_id", "filename", "human_sweet", "human_fat"], rows)
    assert any("filename --reviewer-column anon_subject_id" in words for words in options(error))


def test_a_majority_amid_the_questions_is_not_one_of_them():
    rows = [
        [f"p{n}", who, row[at], int(sum(row) > 1), row[at - 1]]
        for n, row in enumerate(votes(3))
        for at, who in enumerate(["ana", "ben", "cai"])
    ]
    _, error = asked(["id", "rater", "rude", "rude_majority", "late"], rows)
    assert options(error)[0].endswith("--label-column rude,late")


def test_columns_that_copy_each_other_are_no_second_reading():
    rows = [[f"p{n}", *row, "ab"[n % 3 > 0], "ab"[n % 3 > 0]] for n, row in enumerate(votes(2))]
    _, error = asked(["id", "ana", "ben", "site", "home"], rows)
    assert options(error)[0].endswith("--wide ana,ben")
    assert not any("site" in words for words in options(error))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("A,y,n,,B,y,n/y,22,3,,y,5,1/n,2,11,,n,2,9", ["A", "B"]),
        (",1,2,,,1,2/1,22,3,,1,5,1/2,2,11,,2,2,9", ["table 1", "table 2"]),
        ("A,Y,N,B,Y,N/y,22,3, y,5,1/n,2,11, n,2,9", ["A", "B"]),
        (",y,n,y,n/y,22,3,5,1/n,2,11,2,9", ["table 1", "table 2"]),
        (",A,,B,/,y,n,y,n/y,22,3,5,1/n,2,11,2,9", ["A", "B"]),
        (",y,n/y,22,3/n,2,11//,y,n/y,5,1/n,2,9", ["table 1", "table 2"]),
        (
            "A,y,n,Total,B,y,n,Total/y,22,3,25,y,5,1,6/n,2,11,13,n,2,9,11"
            "/Total,24,14,38,Total,7,10,17",
            ["A", "B"],
        ),
    ],
)
def test_each_cross_table_of_a_sheet_is_a_question(text, names):
    header, *rows = (row.split(",") for row in text.split("/"))
    path, error = asked(header, rows)
    assert error.readings[0]["keywords"]["cross_table"]
    frame = annolab.read(path, **error.readings[0]["keywords"])
    answers = frame.groupby(["question", "object"], observed=True)["label"].nunique()
    agreed = (answers == 1).groupby("question", observed=True).agg(["sum", "size"])
    assert agreed.T.to_dict("list") == {names[0]: [33, 38], names[1]: [14, 17]}


def test_cross_tables_that_cannot_be_told_apart_are_not_added_up():
    with pytest.raises(InputError, match="comes twice"):
        annolab.check(write(",y,n,n,y\ny,22,3,1,5\nn,2,11,9,2\n"), cross_table=True)


@pytest.mark.parametrize(
    "header",
    [
        "tone,topic,tone2,topic2",
        "tone,topic,tone.1,topic.1",
        "tone,topic,tone,topic",
        "by_tone,by_topic,by2_tone,by2_topic",
    ],
)
def test_a_reviewer_whose_headers_have_no_number_is_not_left_out(header):
    pairs = zip(votes(2), reversed(votes(2)), strict=True)
    rows = [[f"p{n}", a, "xy"[c], b, "xy"[d]] for n, ((a, b), (c, d)) in enumerate(pairs)]
    path, error = asked(["id", *header.split(",")], rows)
    frame = annolab.read(path, **error.readings[0]["keywords"])
    assert frame.groupby("reviewer", observed=True).size().tolist() == [400, 400]
    assert frame["question"].nunique() == 2


def test_a_plain_header_beside_its_numbered_ones_is_not_taken_for_a_reviewer():
    rows = [[f"p{n}", a, a, b] for n, (a, b) in enumerate(votes(2, 12))]
    _, error = asked(["id", "type", "type1", "type2"], rows)
    assert options(error)[0].endswith("--wide type1,type2")


def test_ticks_with_no_names_are_not_unfolded_into_ratings():
    ticks = ["1|2", "1", "2|3", "2", "1|2|3", "3", "1|3"]
    rows = [[f"p{n // 3}", ticks[n % 7]] for n in range(60)]
    _, error = asked(["Input.id", "Answer.fine"], rows)
    assert options(error)[0].endswith("--label-column Answer.fine --multi |")


def test_a_list_of_annotators_is_not_offered_as_a_question():
    rows = [
        [f"p{n}", "|".join(map(str, row)), "|".join(f"a{(n + k) % 9}" for k in range(3))]
        for n, row in enumerate(votes(3))
    ]
    _, error = asked(["id", "votes", "anon_annotators"], rows)
    assert "--reviewer-column anon_annotators" in options(error)[0]


def test_votes_are_known_by_their_sum_whatever_it_is_called():
    counts = [(9, 0, 0), (1, 2, 0), (0, 1, 7), (0, 0, 3), (0, 12, 0), (2, 1, 0)] * 10
    rows = [[f"c{n // 2}.wav", *row, sum(row), "ab"[n % 2]] for n, row in enumerate(counts)]
    _, error = asked(["clip", "A", "N", "S", "heard", "side"], rows)
    assert "--by-category A,N,S" in options(error)
    assert not any("--count-column" in words for words in options(error))


def test_a_group_of_reviewers_is_not_taken_for_one():
    rows = [
        [f"p{n}", f"w{n // 50}{at}", at, vote]
        for n, row in enumerate(votes(3))
        for at, vote in enumerate(row)
    ]
    _, error = asked(["guid", "worker_hash", "worker_group", "ratings"], rows)
    assert not any("--reviewer-column worker_group" in words for words in options(error))


def test_rows_that_were_exported_twice_count_once():
    rows = [
        [who, f"p{n}", "ab"[vote]]
        for n, row in enumerate(votes(3))
        for who, vote in zip(["ana", "ben", "cai"], row, strict=True)
    ]
    path, error = asked(["wer", "was", "wie"], rows + rows[:200])
    assert len(annolab.read(path, **error.readings[0]["keywords"])) == 600


def test_a_count_is_not_offered_as_one_more_reviewer_of_0_and_1():
    rows = [[f"p{n}", *row, n * n % 97, n * n % 89] for n, row in enumerate(votes(3))]
    _, error = asked(["id", "ana", "ben", "cai", "likes", "shares"], rows)
    assert options(error)[0].endswith("--wide ana,ben,cai")
    assert not any("ana" in words and "likes" in words for words in options(error))


def test_a_scrap_of_the_table_is_no_second_reading():
    rows = zip(*votes(4), strict=True)
    _, error = asked([f"ratings.{n}" for n in range(1, 201)], rows)
    assert {r["questions"][0]["labels"] for r in error.readings} == {800}


def test_a_blank_that_changes_places_with_a_value_is_no_swap_of_sides():
    rows = [[f"p{n}", "ana", a, 2015, ""] for n, (a, _) in enumerate(votes(2))]
    rows += [[f"p{n}", "ben", b, "", 2015] for n, (_, b) in enumerate(votes(2))]
    rows += [["p0", "cai", 1, 2016, 2017]]
    header = ["object", "reviewer", "label", "year", "items"]
    assert len(annolab.read(write(lines([header, *(map(str, row) for row in rows)])))) == 401


def test_the_one_column_on_which_reviewers_agree_is_offered_alone():
    random = Random(1)
    rows = [
        [f"p{n}", who, vote, random.randrange(1, 100), random.randrange(1, 6)]
        for n, row in enumerate(votes(4))
        for who, vote in zip(("ana", "ben", "cai", "dee"), row, strict=True)
    ]
    _, error = asked(["id", "annotator", "Befund", "Dauer", "Sicherheit"], rows)
    assert any(one.endswith("--label-column Befund") for one in options(error))
