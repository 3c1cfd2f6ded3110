"""Pairs, the queue and the screen that joins them."""

import json

import pytest
from pytest import approx

import annolab
from annolab import InputError, UsageError
from annolab.features.check.compute import check
from annolab.features.queue.compute import QueueFilter, queue
from annolab.render.result import plain
from tests.features.analyses.support import CASES, DEFAULTS, Project, frame_of, simulated, table
from tests.tools.support import annotation, result, task, write

SPLITS = table("aaaa", "aaab", "abc.", "bbaa", "c.cb", "ac..", "b...")


def queued(**options):
    return [entry.name for entry in annolab.queue(SPLITS, **options).question().queue]


def test_the_queue_ranks_by_score_then_labels_then_name():
    assert queued() == ["o3", "o4", "o6", "o5", "o2"]  # 2/3, 1/2, 1/2, 4/9 and 3/8
    assert [queued(top=n) for n in range(7)] == [queued()[:n] for n in range(7)]


def test_the_queues_filters():
    assert queued(pair="ann,bo") == ["o3", "o6"]
    assert queued(reviewer="di") == ["o4", "o5", "o2"]
    assert queued(between=["B", "c"]) == ["o3", "o5"]
    assert queued(between="b,c", reviewer="ann") == ["o3"]
    with pytest.raises(UsageError, match="two different"):
        queued(pair="ann")
    with pytest.raises(InputError, match='no category "x"'):
        queued(between="a,x")


def test_a_ruling_clears_an_object_and_a_gold_answer_does_not():
    ruled = [("r2", "o3", "slip"), ("r2", "o3", "gold"), ("r2", "o4", "gold"), ("r1", "o6", "slip")]
    study = Project(SPLITS, SPLITS, ruled=ruled)
    found = queue(study, None, DEFAULTS).question()
    assert ([e.name for e in found.queue], found.ruled) == (["o4", "o6", "o5", "o2"], 1)
    everything = queue(study, None, DEFAULTS, only=QueueFilter(ruled=True)).to_dict()
    assert everything["questions"][0]["queue"][0]["ruling"]["cause"] == "slip"


def test_a_flagged_reviewer_is_named_once():
    result = annolab.pairs(frame_of(CASES["outlier_reviewer"]), top=2)
    one = result.question()
    assert (one.shared_reviewer, len(one.pairs), one.total_pairs) == ("r03", 2, 15)
    assert "includes r03" in " ".join(str(result).split())


def test_below_and_target():
    frame = frame_of(CASES["panel_8x3"])
    assert [p.reviewers for p in annolab.pairs(frame, below=0.5).question().pairs] == [
        ("r01", "r02")
    ]
    two = frame_of(CASES["quality_300x2"])  # kappa 0.62, at most 0.69
    flags = [annolab.pairs(two, target=target).question().pairs[0].flags for target in (0.6, 0.8)]
    assert flags == [(), ("below_target",)]


@pytest.mark.parametrize("name", ["crowd", "grouped", "perfect_singletons"])
def test_a_list_reads_the_same_as_objects_as_json_and_in_pieces(name):
    result = check(Project(frame_of(CASES[name])), DEFAULTS)
    whole, one = result.to_dict(), result.question()
    assert json.loads(json.dumps(whole)) == whole
    assert whole["questions"][0]["queue"] == [plain(entry) for entry in one.queue]
    for record, entry in zip(whole["questions"][0]["pairs"], map(plain, one.pairs), strict=True):
        assert record["kappa"].items() <= entry["kappa"].items()
        assert record == entry | {"kappa": record["kappa"]}
    assert one.pairs[-1] == list(one.pairs)[-1]
    assert check(Project(frame_of(CASES[name])), DEFAULTS, top=3).question().pairs == one.pairs[:3]


def test_check_analyses_the_last_round_and_lists_them_all():
    study = Project(simulated(range(30)), frame_of(CASES["panel_8x3"]))
    found = check(study, DEFAULTS).to_dict()
    (one,) = found["questions"]
    assert ([row["round"] for row in found["rounds"]], found["round"]) == (["r1", "r2"], "r2")
    assert one["coefficients"]["conger"]["value"] == approx(5 / 13)
    assert [pair["kappa"]["value"] for pair in one["pairs"]] == approx([1 / 5, 1 / 2, 1 / 2])
    assert [entry["object"] for entry in one["queue"]] == ["o003", "o004", "o005", "o006"]


@pytest.mark.parametrize("questions", [["ok"], ["ok", "kind"]])
def test_the_queue_shows_an_objects_second_text_and_not_its_other_fields(run, questions):
    data = {"text": "Which way is north?", "response": "Follow the pole star.", "source": "a chat"}
    work = [
        annotation(who, who, *(result(name, "choices", choices=[answer]) for name in questions))
        for who, answer in ((1, "yes"), (2, "no"))
    ]
    run("ingest", write("tasks.json", json.dumps([task(1, *work, data=data)])), "--round", "r")
    shown = run("queue").stdout
    assert "Which way is north?" in shown
    assert "response: “Follow the pole star.”" in shown
    assert "a chat" not in shown
