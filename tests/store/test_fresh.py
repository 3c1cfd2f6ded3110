"""Rule 1: fresh must be shown."""

import random

import pytest

from annolab.analysis.question_history import QuestionHistory
from tests.labels import write
from tests.store.weeks import TEAM, stop


def load(project, name, contents, start=0, fields=(), **options):
    """Ingest a round of objects, each a text and its fields, under ids from `start`."""
    rows = [
        (f"t{start + i}", who, "ab"[(i + (who == "cy" and i % 5 == 0)) % 2], *content)
        for i, content in enumerate(contents)
        for who in TEAM
    ]
    return project.ingest(write(f"{name}.csv", rows, "text", *fields), round=name, **options)


def sets(project):
    """Return how many of the second round's objects are fresh, and how many are repeated."""
    with project._study() as study:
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
    assert "--ids-per-round" in stop(project.ingest, other, round="w2")
    same = write("same.csv", numbered(seed + 10, TRUTHS[0], 0.8), columns=others)
    assert project.ingest(same, round="w2").added == 180


@pytest.mark.parametrize("command", ["check", "ingest"])
def test_numbers_that_start_again_within_one_file(run, command):
    rows = [(*row, n) for n, truths in enumerate(TRUTHS) for row in numbered(n, truths, 0.8)]
    name = write("both.csv", rows, columns=(*RATERS, "round"))
    assert "seem to be other objects" in run(command, name, code=1).stderr
    run(command, name, "--repeat", "--db", "same.db")
    run(command, name, "--ids-per-round")
