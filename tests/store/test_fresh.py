"""Rule 1: fresh must be shown."""

import random

import pandas as pd
import pytest

import annolab
from annolab.study.history import QuestionHistory
from tests.labels import write
from tests.store.weeks import TEAM, stop


def load(project, name, contents, start=0, fields=(), **options):
    """Ingest a round of objects, each a text and its fields, under ids from `start`."""
    rows = rows_of(contents, start)
    return project.ingest(write(f"{name}.csv", rows, "text", *fields), round=name, **options)


def sets(project):
    """Return how many of the second round's objects are fresh, and how many are repeated."""
    with project.reading() as study:
        history, (first, second) = QuestionHistory(study, "label"), study.rounds()
        fresh, matches = history.freshness(second).fresh, history.matches(second, first)
        return int(fresh.sum()), int((matches >= 0).sum())


def test_short_texts_under_new_ids_are_not_fresh(project, run):
    texts = [(f"cheap flights {i}",) for i in range(60)]
    load(project, "r1", texts)
    assert load(project, "r2", texts, 1000).matched_by_text == 60
    assert project.compare().verdict == "repeat_only"
    run("gate", "r2", "--min", 0.6, code=4)
    write("pool.csv", [(i + 5000, *text) for i, text in enumerate(texts)], columns=("id", "text"))
    assert "has 0 fresh" in stop(project.next, "pool.csv", "next.csv", fresh=10)


@pytest.mark.parametrize(
    ("first", "second", "fresh_and_repeated"),
    [
        ("ab", "ac", (1, 1)),
        ("aab", "ac", (1, 0)),
        ("ab", "aac", (1, 0)),
        ("aaaab", "aaaac", (1, 0)),
        ("aaaaab", "abc", (2, 1)),
        ("ab", "aaaaab", (5, 1)),
    ],
)
def test_copies_are_left_out_and_placeholders_go_by_id(project, first, second, fresh_and_repeated):
    load(project, "r1", first)
    load(project, "r2", second, 100)
    assert sets(project) == fresh_and_repeated


@pytest.mark.parametrize("responses", [2, 8])
def test_responses_to_one_prompt_are_told_apart_by_their_fields(project, responses):
    fields = ("reply", "batch", "source_id")
    first = [("Name a tree.", f"Tree {i}.", "March", i) for i in range(responses)]
    second = [("Name a tree.", f"Tree {i + 1}.", "April", 50 + i) for i in range(responses)]
    load(project, "r1", first, fields=fields)
    pool = [(f"p{i}", *content) for i, content in enumerate(second)]
    write("pool.csv", pool, columns=("id", "text", *fields))
    assert project.next("pool.csv", "next.csv", fresh=1).fresh == (f"p{responses - 1}",)
    load(project, "r2", second, 100, fields=fields)
    assert sets(project) == (1, responses - 1)


def test_a_placeholder_with_a_few_kinds_of_field_goes_by_id(project):
    removed = [("[removed]", ("ios", "web", "android")[i % 3]) for i in range(5)]
    load(project, "r1", removed, fields=["app"])
    load(project, "r2", removed, 100, fields=["app"])
    assert sets(project) == (5, 0)


def test_copies_that_differ_only_in_their_bookkeeping_are_not_fresh(project):
    load(project, "r1", [("Hello", 1), ("Hello", 2)], fields=["sourceId"])
    load(project, "r2", [("Hello", 8), ("Hello", 9)], 100, fields=["sourceId"])
    assert sets(project) == (0, 0)


def rows_of(contents, start):
    return [
        (f"t{start + i}", who, "ab"[(i + (who == "cy" and i % 5 == 0)) % 2], *content)
        for i, content in enumerate(contents)
        for who in TEAM
    ]


@pytest.fixture
def judged(project):
    """Count the fresh and the repeated in the store, and see that frames and `next` agree."""

    def judged(columns, first, second, later_columns=None):
        later_columns = later_columns or columns
        earlier = write("r1.csv", rows_of(first, 0), *columns)
        later = write("r2.csv", rows_of(second, 1000), *later_columns)
        project.ingest(earlier, round="r1")
        pool = [(f"p{i}", *content) for i, content in enumerate(second)]
        write("pool.csv", pool, columns=("id", *later_columns))
        drawn = stop(project.next, "pool.csv", "next.csv", fresh=len(second) + 1)
        receipt = project.ingest(later, round="r2")
        fresh, repeated = sets(project)
        assert f"has {fresh} fresh" in drawn
        assert receipt.matched_by_text == len(second) - fresh
        frames = annolab.compare(pd.read_csv(earlier), pd.read_csv(later)).question()
        sizes = [getattr(frames.sets[name], "objects", 0) for name in ("fresh", "repeated_after")]
        assert sizes == [fresh, repeated]
        return fresh, repeated

    return judged


def posts(numbers, words="Late again"):
    return [(f"{words} {n}", ("twitter", "reddit")[n % 2], i / 100) for i, n in enumerate(numbers)]


@pytest.mark.parametrize("header", ["title", "comment", "response", "result", "code", "Beitrag"])
def test_an_object_with_no_text_is_known_by_its_content_field(judged, header):
    columns = (header, "source", "share")
    assert judged(columns, posts(range(30)), posts(range(18, 48))) == (18, 12)


def test_a_title_under_new_ids_gives_no_gain(project, judged):
    assert judged(["title"], *[[(f"Late {i}",) for i in range(60)]] * 2) == (0, 60)
    assert project.compare().verdict == "repeat_only"


@pytest.mark.parametrize("headers", [("text", "post"), ("post", "text"), ("post", "headline")])
def test_content_is_known_under_another_header(judged, headers):
    first, second = ((header, "source", "share") for header in headers)
    assert judged(first, posts(range(30)), posts(range(29, 59)), second) == (29, 1)


def test_a_pool_of_prose_is_matched_with_stored_fields(judged):
    words = "The parcel came late and the box was wet, order"
    first, second = posts(range(30), words), posts(range(20, 50), words)
    assert judged(("review", "source", "share"), first, second) == (20, 10)


def test_sources_numbers_and_times_make_no_objects_alike(judged):
    alike = [
        (("twitter", "reddit")[i % 2], i / 7, i, f"2027-01-04T10:{i}:00Z") for i in range(10, 40)
    ]
    assert judged(("source", "score", "position", "seen"), alike, alike) == (30, 0)


def test_a_query_with_a_new_response_is_no_repeat(judged):
    first = [(f"Query {i}", f"Answer {i}") for i in range(20)]
    second = [(f"Query {i}", f"Answer {i if i < 12 else -i}") for i in range(5, 25)]
    assert judged(("query", "response"), first, second) == (5, 7)


@pytest.mark.parametrize("wide", [False, True])
def test_a_comment_that_reviewers_share_is_content_in_any_layout(project, wide):
    for name, start in (("r1", 0), ("r2", 100)):
        rows = [(f"t{start + i}", f"Late again {i}", "ab"[i % 2]) for i in range(20)]
        if wide:
            columns = ("id", "comment", "rater1", "rater2")
            files = [write(f"{name}.csv", [(*row, row[-1]) for row in rows], columns=columns)]
        else:
            columns = ("reviewer", "id", "comment", "label")
            files = [write(f"{w}.csv", [(w, *row) for row in rows], columns=columns) for w in TEAM]
        project.ingest(files, round=name)
    assert sets(project) == (0, 20)


@pytest.mark.parametrize("writers", [TEAM, TEAM[:1]])
def test_a_reviewers_own_comment_is_no_content(project, writers):
    rows = [
        (f"t{i}", who, "ab"[i % 2], f"{who} is unsure of {i}" * (who in writers))
        for i in range(20)
        for who in TEAM
    ]
    assert not project.ingest(write("r1.csv", rows, "comment"), round="r1").columns.fields
    alone = write("r2.csv", [row for row in rows if row[1] == TEAM[0]], "comment")
    assert not project.ingest(alone, round="r2", repeat=True).columns.fields


BOOKKEEPING = {
    "one value": lambda week, i: f"week {week}",
    "a few": lambda week, i: f"batch {week}{'ab'[i % 2]}",
    "dealt again": lambda week, i: f"shard {(i + week) % 3}",
    "a line each": lambda week, i: 100 * week + i,
    "a time each": lambda week, i: f"2027-01-0{week} 10:{10 + i}",
}


@pytest.mark.parametrize("responses", [1, 3, 6])
@pytest.mark.parametrize("kind", BOOKKEEPING)
def test_where_an_object_was_imported_does_not_make_it_new(judged, kind, responses):
    first, second = (
        [(f"Prompt {i // responses}", f"Reply {i}", BOOKKEEPING[kind](week, i)) for i in range(24)]
        for week in (1, 2)
    )
    assert judged(("prompt", "response", "origin"), first, second) == (0, 24)


@pytest.mark.parametrize("responses", [1, 3])
def test_a_code_that_each_import_makes_up_gives_no_fresh_objects(judged, responses):
    first, second = (
        [(f"Prompt {i // responses}", f"Reply {i}", f"{week}/{i}.json") for i in range(24)]
        for week in ("may", "june")
    )
    assert judged(("prompt", "response", "origin"), first, second) == (0, 0)


def test_responses_known_only_by_their_model_are_paired_by_it(judged):
    first, second = (
        [(f"Prompt {i // 2}", ("big", "small")[i % 2], f"{week}{i % 3}") for i in range(24)]
        for week in ("may", "june")
    )
    assert judged(("prompt", "model", "batch"), first, second) == (0, 24)


@pytest.mark.parametrize("header", ["response", "comment", "code"])
@pytest.mark.parametrize(("responses", "fresh"), [(1, 0), (3, 18)])
def test_new_responses_to_old_prompts_are_no_repeats(project, judged, header, responses, fresh):
    first = [(f"Prompt {i // responses}", f"Reply {i}") for i in range(24)]
    second = [(prompt, reply if i < 6 else f"New {i}") for i, (prompt, reply) in enumerate(first)]
    assert judged(("prompt", header), first, second) == (fresh, 6)
    assert [len(project.history(name).rounds) for name in ("t0", "t23")] == [2, 1]


def test_a_new_response_in_the_pool_is_not_drawn_as_a_repeat(project):
    load(project, "r1", [(f"Prompt {i}", f"Reply {i}") for i in range(12)], fields=["response"])
    pool = [(f"p{i}", f"Prompt {i}", f"Reply {i}" if i < 4 else f"New {i}") for i in range(12)]
    write("pool.csv", pool, columns=("id", "text", "response"))
    drawn = project.next("pool.csv", "next.csv", fresh=0, repeat=12).repeated
    assert set(drawn) == {f"{'pt'[i >= 4]}{i}" for i in range(12)}


def test_erasing_changes_neither_the_fresh_nor_the_repeated(project, judged):
    columns = ("title", "source", "share")
    assert judged(columns, posts(range(10)), posts(range(6, 16))) == (6, 4)
    for i in range(10):
        project.erase(object=f"t{i}", yes=True)
        project.erase(object=f"t{1000 + i}", yes=True)
        assert sets(project) == (6, 4)
    project.ingest("r2.csv", round="r2")
    assert sets(project) == (6, 4)


def test_a_pools_comment_is_matched_but_not_shown_beside_a_text(project, judged):
    first = [(f"Prompt {i // 3}", f"Reply {i}") for i in range(12)]
    judged(("text", "comment"), first, first)
    project.erase(object="t0", yes=True)
    pool = [(f"p{i}", f"Prompt {i // 3}", f"Reply {i % 11}{'!' * (i == 11)}") for i in range(12)]
    write("pool.csv", pool, columns=("id", "text", "comment"))
    draw = project.next("pool.csv", "next.csv", fresh=1)
    assert (draw.fresh, draw.available, draw.left_out_columns) == (("p11",), 1, ("comment",))


def numbered(seed, truths, skill):
    dice = random.Random(seed)
    return [
        (i, *(right if dice.random() < skill else dice.choice("abc") for _ in range(3)))
        for i, right in enumerate(truths, 1)
    ]


TRUTHS = ["".join(random.Random(seed).choices("abc", k=60)) for seed in range(2)]
RATERS = ("id", "rater1", "rater2", "rater3")


def test_row_numbers_that_start_again_are_asked_about(project):
    first = numbered(1, TRUTHS[0], 0.6)
    project.ingest(write("w1.csv", first, columns=RATERS), round="w1")
    for number, label, *_ in first[:12]:
        project.decide("w1", number, category=label, cause="slip")
    second = write("w2.csv", numbered(2, TRUTHS[1], 0.95), columns=RATERS)
    assert "seem to be other objects" in stop(project.ingest, second, round="w2")
    project.ingest(second, round="w2", ids_per_round=True)
    assert project.agreement("w1", "w2").to_dict()["questions"][0]["objects"] == 120
    assert project.feedback("rater1", round="w2").total_missed == 0


@pytest.mark.parametrize("seed", range(5))
def test_another_panel_is_asked_only_if_the_numbers_are_other_objects(project, seed):
    project.ingest(write("w1.csv", numbered(seed, TRUTHS[0], 0.7), columns=RATERS), round="w1")
    others = ("id", "rater4", "rater5", "rater6")
    other = write("other.csv", numbered(seed + 10, TRUTHS[1], 0.8), columns=others)
    assert "ids_per_round=" in stop(project.ingest, other, round="w2")
    same = write("same.csv", numbered(seed + 10, TRUTHS[0], 0.8), columns=others)
    assert project.ingest(same, round="w2").added == 180


@pytest.mark.parametrize("command", ["check", "ingest"])
def test_numbers_that_start_again_within_one_file(run, command):
    rows = [(*row, n) for n, truths in enumerate(TRUTHS) for row in numbered(n, truths, 0.8)]
    name = write("both.csv", rows, columns=(*RATERS, "round"))
    assert "seem to be other objects" in run(command, name, code=1).stderr
    run(command, name, "--repeat", "--db", "same.db")
    run(command, name, "--ids-per-round")
