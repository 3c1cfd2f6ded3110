"""Rankings and A/B choices. Labels that are made here are simulated."""

import csv
import json
import random
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import kendalltau

import annolab
from annolab.kinds.ranking import RANKING, ranking
from tests.kinds.references import REFERENCE, assert_holds, cases, reviewers_of, sample
from tests.labels import stored, write

SIDES = REFERENCE["shuffled_sides"]
UNDO = {"left_column": "left", "right_column": "right"}


def assert_figures(path, expected, **reading):
    (found,) = annolab.check(path, keep_singles=True, **reading).to_dict()["questions"]
    expected = dict(expected)
    if interval := expected.pop("tau_ci_approximate", None):
        assert found["tau"]["ci"] == pytest.approx(interval, abs=0.03)
    assert_holds(found | {"tau": found["tau"]["value"]}, expected)


def rows_of(case):
    return [(name, *label) for name, labels in case["labels"].items() for label in labels.items()]


@cases("rankings")
def test_reference_figures(case):
    assert_figures(write("in.csv", rows_of(case)), case["expected"], type="ranking")


def test_rows_of_ranks_and_lists_of_the_best_two():
    ties, top = (
        next(c for c in REFERENCE["rankings"] if c["name"] == n) for n in ("ties", "top_two")
    )
    rows = [
        (name, who, rank, option)
        for name, who, cell in rows_of(ties)
        for rank, tier in enumerate(cell.split(" > "), 1)
        for option in tier.split(" = ")
    ]
    random.Random(0).shuffle(rows)
    assert_figures(write("rows.csv", rows, "system"), ties["expected"], option_column="system")
    with pytest.raises(annolab.InputError, match="twice"):
        annolab.check(write("rows.csv", rows + rows[:1], "system"), option_column="system")
    path = write("top.csv", [(name, who, cell[:5]) for name, who, cell in rows_of(top)])
    assert_figures(path, top["expected"], type="ranking", unranked="last")


def test_real_rankings_and_preferences(shared):
    folder, entry = sample(shared, "ranking_summaries")
    assert_figures(folder / "ranks.csv", entry["expected"])
    folder, entry = sample(shared, "preference_responses")
    sides = {"1": "left", "2": "right", "0": "tie"}
    assert_figures(folder / "votes.csv", entry["expected"]["as_ranking"], type="ranking", map=sides)


def test_shuffled_sides_are_undone_through_a_store_and_its_export(run):
    path, expected = (
        write("in.csv", SIDES["rows"], columns=SIDES["columns"]),
        dict(SIDES["expected"]),
    )
    shares, wrong = expected.pop("left_share"), expected.pop("tau_if_sides_are_not_undone")
    assert_figures(path, expected, **UNDO)
    assert "--left-column left --right-column right" in " ".join(
        run("check", path, code=1).stderr.split()
    )
    bare = write("bare.csv", [(name, who, label) for name, who, _, _, label in SIDES["rows"]])
    assert_figures(bare, {"tau": wrong}, type="ranking")
    run("ingest", path, "--round", "r", "--left-column", "left", "--right-column", "right")
    run("decide", "r", "o1/A vs B", "--category", "B > A")
    run("export", "labels", "-o", "labels.csv")
    for found in (annolab.open().reviewers().question(), reviewers_of("labels.csv")):
        assert_holds({m.reviewer: m.left_share for m in found.members}, shares)
    # All three chose B on o1, though it stood on different sides.
    assert [one.rulings.correct for one in annolab.open().reviewers().question().accuracy] == [
        1
    ] * 3
    assert "o1/A vs B" not in [
        entry.name for entry in annolab.open().queue(ruled=True).question().queue
    ]


def test_a_prompt_with_two_pairs_is_two_objects_and_a_winner_may_be_named():
    rows = [("p", "a", "x", "y", "x"), ("p", "b", "y", "x", "Model B is better")]
    rows += [("p", "a", "x", "z", "tie (both bad)"), ("p", "b", "z", "x", "z")]
    frame = annolab.read(write("in.csv", rows, columns=SIDES["columns"]), **UNDO)
    assert list(frame["object"]) == ["p/x vs y"] * 2 + ["p/x vs z"] * 2
    assert [cell[:5] for cell in frame["label"]] == ["x > y", "x > y", "x = z", "z > x"]


@pytest.mark.parametrize("scale", ["-2,-1,0,1,2", "1,2,3,4,5"])
def test_a_graded_scale_is_mirrored(scale):
    points = scale.split(",")
    rows = [(f"o{at}", "a", "x", "y", point) for at, point in enumerate(points)]
    rows += [(f"o{at}", "b", "y", "x", point) for at, point in enumerate(points[::-1])]
    path, listed = write("in.csv", rows, columns=SIDES["columns"]), {}
    if points[0] == "1":
        with pytest.raises(annolab.InputError, match="names no side"):
            annolab.check(path, **UNDO)
        listed = {"categories": scale}
    found = annolab.check(path, **UNDO, **listed).question()
    assert (found.type, found.kappa.value) == ("ordinal", 1)


def test_pairs_and_reviewers_are_means_of_kendalls_tau():
    rng = np.random.default_rng(0)
    places = rng.normal(size=(30, 1, 5)) + rng.normal(size=(30, 4, 5)) * [[0.3], [0.3], [0.3], [3]]
    rows = [
        (f"o{at}", f"r{who}", " > ".join(f"{at}-{option}" for option in np.argsort(own)))
        for at, row in enumerate(places)
        for who, own in enumerate(row)
    ]
    frame = annolab.read(write("in.csv", rows), type="ranking")
    taus = {
        (f"r{a}", f"r{b}"): np.mean([kendalltau(row[a], row[b]).statistic for row in places])
        for a, b in combinations(range(4), 2)
    }
    assert {
        p.reviewers: p.kappa.value for p in annolab.pairs(frame).question().pairs
    } == pytest.approx(taus)
    first = reviewers_of("in.csv", type="ranking").members[0]
    assert (first.reviewer, first.flags) == ("r3", ("outlier",))
    assert first.tau.value == pytest.approx(
        np.mean([x for pair, x in taus.items() if "r3" in pair])
    )


def test_perfect_agreement_keeps_the_binomial_bound():
    path = write("in.csv", [(f"o{at}", who, "A > B") for at in range(10) for who in "ab"])
    found = annolab.check(path, type="ranking").question().tau
    assert found.ci == pytest.approx((2 * 0.025**0.1 - 1, 1))


def test_the_consensus_is_by_mean_rank(run):
    rows = [("o1", "a", "A > B > C"), ("o1", "b", "b>a>c"), ("o1", "c", "C > A = B")]
    run("ingest", write("in.csv", rows), "--round", "r", "--type", "ranking")
    run("export", "consensus", "-o", "out.csv")
    (row,) = csv.DictReader(Path("out.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (row["label"], row["source"]) == ("A = B > C", "mean rank")  # 5.5, 5.5 and 7


@pytest.mark.parametrize("seed", range(3))
def test_any_names_survive_a_cell(seed):
    chance = random.Random(seed)
    for _ in range(100):
        names = [str(n) + "".join(chance.choices('><= [left:]"\\é,', k=4)) + "." for n in range(4)]
        answer = ranking([names[:1], names[1:3], names[3:]], chance.choice([None, names[0]]))
        assert RANKING.from_cell(RANKING.to_cell(answer)) == answer


@pytest.mark.parametrize("cell", ["A > A", "A >", "A < B", "C", "A >> B", '"A > B'])
def test_what_is_no_ranking_is_refused(cell):
    with pytest.raises(annolab.InputError, match="is not an answer of type ranking"):
        annolab.check(write("in.csv", [("o", "a", "A > B"), ("o", "b", cell)]), type="ranking")


def test_label_studios_controls(run):
    def annotation(user, **values):
        results = [{"from_name": name, "value": value} for name, value in values.items()]
        return {"id": user, "completed_by": user, "result": results}

    annotations = [
        annotation(1, order={"ranker": {"order": ["b", "a", "c"]}}, best={"selected": "left"}),
        annotation(
            2, order={"ranker": {"picked": ["c"], "_": ["b", "a"]}}, best={"selected": "right"}
        ),
    ]
    tasks = [
        {"id": 7, "data": {"text": "Which?", "one": "x", "two": "y"}, "annotations": annotations}
    ]
    Path("in.json").write_text(json.dumps(tasks))
    run("ingest", "in.json", "--round", "r")
    assert [str(blind) for blind, _ in stored("r", "order").values()] == ["b > a > c", "c > a = b"]
    assert [str(blind) for blind, _ in stored("r", "best").values()] == [
        "left > right",
        "right > left",
    ]
    frame = annolab.read("in.json", left_column="one", right_column="two")
    assert list(frame["label"][frame["question"] == "best"]) == [
        "x > y [left: x]",
        "y > x [left: x]",
    ]


def test_orders_are_rankings_unasked_and_paths_are_not():
    for cells, kind in (
        (("A > B > C", "B > A = C"), "ranking"),
        (("A > B", "A > C", "D > B"), "nominal"),
    ):
        path = write(
            "in.csv", [(f"o{at}", who, cell) for at, cell in enumerate(cells) for who in "ab"]
        )
        assert annolab.check(path).question().type == kind


def test_a_store_that_holds_a_controls_answers_as_categories_keeps_them_so(run):
    def export(task):
        values = {"best": {"selected": "left"}, "count": {"number": task}}
        results = [{"from_name": name, "value": value} for name, value in values.items()]
        annotations = [{"id": task, "completed_by": 1, "result": results}]
        tasks = [{"id": task, "data": {"text": f"Pair {task}"}, "annotations": annotations}]
        Path("in.json").write_text(json.dumps(tasks))
        return "in.json"

    run("ingest", export(1), "--round", "old", "--type", "nominal")
    run("ingest", export(2), "--round", "new")
    assert [stored("new", name)["2", "1"][0] for name in ("best", "count")] == ["left", "2"]
