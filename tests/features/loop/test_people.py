import pytest

from tests.features.loop.support import ANSWERS, CODEBOOK, add_codebook, load, start
from tests.labels import kappa, stored, write
from tests.screens import flat


def order(run):
    return [one["round"] for one in run("rounds", "--json").json["rounds"]]


def test_status_says_who_owes_what(run):
    start(run)
    load(run, "w2", {"n1": "aa", "n2": "a-", "n3": "i-"}, people=["ana", "ben"])
    found = run("round", "status", "--json").json
    owed = [(one["reviewer"], one["missing"], one["owed"]) for one in found["reviewers"]]
    assert owed == [("ben", 2, ["n2", "n3"]), ("ana", 0, [])]
    assert (found["absent"], found["single"]) == (["cyd"], 2)
    assert "ben still owes 2 labels." in flat(run("round", "status", "w2"))
    (absent,) = run("round", "status", "--reviewer", "cyd", "--json").json["reviewers"]
    assert absent["owed"] == ["n1", "n2", "n3"]


def test_nobody_owes_labels_where_objects_are_shared_out(run):
    load(run, "w1", {"o1": "ai-", "o2": "-aa", "o3": "e-e"})
    assert "shared out" in flat(run("round", "status"))


def test_labels_after_the_close_are_late_until_it_is_reopened(run, db):
    start(run)
    blind = kappa("w1")
    assert run("round", "close", "w1", "--json").json["changed"]
    assert not run("round", "close", "w1", "--json").json["changed"]
    write("timed.csv", [("e1", "dee", "absent", "2099-01-01T10:00")], "time")
    assert run("ingest", "timed.csv", "--round", "w1", "--json").json["late"] == 1
    write("untimed.csv", [("e2", "dee", "absent")])
    assert "--late" in run("ingest", "untimed.csv", "--round", "w1", code=1).output
    assert kappa("w1") == blind
    run("round", "reopen", "w1")
    assert run("ingest", "untimed.csv", "--round", "w1", "--json").json["added"] == 1
    assert stored("w1", "reason")["e1", "dee"] == (None, "absent")


def test_moving_a_round_changes_what_is_fresh(run, db):
    start(run)
    load(run, "pilot", {"e1": "aaa", "p1": "iii"})
    load(run, "w2", {"n1": "aai"})
    run("round", "move", "pilot", "--before", "w1")
    shares = [one["fresh"] for one in run("rounds", "--json").json["rounds"]]
    assert (order(run), shares) == (["pilot", "w1", "w2"], [1, pytest.approx(5 / 6), 1])
    run("round", "move", "pilot", "--after", "w2")
    run("round", "move", "w2", "--to", 1)
    assert order(run) == ["w2", "w1", "pilot"]
    for words in ([], ["--to", 4], ["--after", "w1"], ["--to", 1, "--after", "w2"]):
        run("round", "move", "w1", *words, code=2)


def test_a_renamed_round_keeps_its_labels_and_rulings(run, db):
    start(run)
    load(run, "w2", {"n1": "aai"})
    run("decide", "w1", "e1", "--cause", "slip")
    assert "already" in run("round", "rename", "w1", "W2", code=1).output
    run("round", "rename", "w1", " ", code=2)
    run("round", "rename", "w1", "pilot")
    assert order(run) == ["pilot", "w2"]
    assert run("round", "status", "pilot", "--json").json["causes"]["slip"] == 1


def test_later_ingests_remember_a_rename(run, db):
    start(run)
    assert "merge" in run("reviewer", "rename", "ana", "BEN", code=1).output
    run("reviewer", "rename", "ana", "Ana Silva")
    assert "Ana Silva" in run("reviewer", "rename", "ben", "ana", code=1).output
    assert load(run, "w1", ANSWERS)["unchanged"] == 18
    assert {who for _, who in stored("w1", "reason")} == {"Ana Silva", "ben", "cyd"}


def test_a_merge_joins_one_persons_labels(run, db):
    load(run, "w1", {"o1": "ai-", "o2": "a-a", "o3": "eee"}, people=["ana", "ben", "b@example.com"])
    assert run("reviewer", "merge", "b@example.com", "ben", "--json").json["shared"] == 1
    assert {key for key in stored("w1") if key[1] != "ana"} == {(f"o{n}", "ben") for n in "123"}
    assert load(run, "w2", {"o4": "a"}, people=["b@example.com"])["reviewers"] == ["ben"]


def test_two_who_disagree_are_merged_only_by_force(run):
    start(run)
    assert "on 1 of the 6" in flat(run("reviewer", "merge", "ana", "ben", code=1))
    run("reviewer", "merge", "ana", "ben", "--force")
    assert stored("w1", "reason")["e1", "ben"] == ("absent", "implied")


def rule(run):
    run("decide", "w1", "e1", "--category", "implied")
    run("decide", "w1", "e2", "--category", "absent", "--clause", "2.1", "--by", "ben")
    run("decide", "w1", "e3", "--cause", "ambiguous")
    run("decide", "w1", "e4", "--category", "explicit", "--reason", "It says because.")
    run("decide", "w1", "e6", "--category", "explicit", "--cause", "gold")


def scores(run, *words):
    (found,) = run("reviewers", *words, "--json").json["questions"]
    return {one["reviewer"]: one for one in found["accuracy"]}


def test_accuracy_counts_late_and_changed_labels_and_says_so(run):
    start(run)
    rule(run)
    load(run, "w1", {"e2": "--a"})
    load(run, "w1", {"e1": "i", "e2": "i"}, "--late", people=["dee"])
    found = scores(run)
    counts = {
        who: tuple(one["rulings"][key] for key in ("correct_at_first", "correct", "objects"))
        for who, one in found.items()
    }
    assert counts == {"ana": (2, 2, 3), "ben": (3, 3, 3), "cyd": (0, 1, 3), "dee": (1, 1, 2)}
    assert (found["cyd"]["gold"]["accuracy"], found["dee"]["gold"]) == (1, None)
    # Wilson's interval for n of n begins at n / (n + z²).
    assert found["ben"]["rulings"]["ci"] == pytest.approx([3 / (3 + 1.959964**2), 1])
    assert "0 before changes" in flat(run("reviewers"))
    assert list(scores(run, "--reviewers", "ana,ben")) == ["ana", "ben"]


def test_a_newcomer_is_marked_on_earlier_rulings_across_a_rename(run):
    start(run)
    rule(run)
    add_codebook(run, CODEBOOK.replace("id: implied", "id: hinted\n        replaces: [implied]"))
    rows = [("e1", "eve", "hinted"), ("e2", "eve", "hinted"), ("e6", "eve", "explicit")]
    run("ingest", write("eve.csv", rows), "--round", "onboarding")
    eve = scores(run)["eve"]
    assert (eve["rulings"]["correct"], eve["rulings"]["objects"], eve["gold"]["correct"]) == (
        1,
        2,
        1,
    )


def test_feedback_lists_the_misses_and_names_nobody_else(run):
    start(run)
    assert "has a ruled or gold answer yet" in flat(run("feedback", "cyd"))
    rule(run)
    load(run, "w1", {"e2": "--a"})
    found = run("feedback", "CYD", "--json").json
    assert [(m["object"], m["label"], m["changed_to"], m["ruling"]) for m in found["missed"]] == [
        ("e1", "explicit", None, "implied"),
        ("e2", "implied", "absent", "absent"),
        ("e4", "implied", None, "explicit"),
    ]
    screen = flat(run("feedback", "cyd"))
    for part in ("0 of 3 rulings at first", "A restated question is absent.", "It says because."):
        assert part in screen
    assert "ana" not in screen
    assert "ben" not in screen
    assert 'Did you mean "cyd"' in run("feedback", "cid", code=1).output


def test_the_bare_command_says_what_to_do_next(run):
    def advice():
        return run().output.splitlines()[-1].removeprefix("Next: annolab ")

    assert "An ordinary week:" in run().output
    assert "no store" in run("--db", "other.db", code=1).output
    add_codebook(run, CODEBOOK)
    assert advice().startswith("ingest")
    load(run, "w1", {**ANSWERS, "e6": "ee-"})
    assert advice() == "round status w1"
    load(run, "w1", ANSWERS)
    assert advice() == "agreement w1"
    run("decide", "w1", "e1", "--cause", "codebook", "--reason", "A hint is implied.")
    assert advice() == "review w1"
    for name in ("e2", "e3", "e4"):
        run("decide", "w1", name, "--cause", "slip")
    assert advice() == "codebook draft w1"
    run("codebook", "draft")
    run("codebook", "add", "codebook-v2.yaml")
    assert advice().startswith("next POOL")
    load(run, "w2", {"n1": "aai"})
    assert advice() == "compare"
