import pytest
from sqlalchemy import Engine, event

import annolab
from annolab.core.errors import RulingConflict
from annolab.kinds.spans import Span
from tests.features.loop.support import ANSWERS, add_codebook, load, queued, rows_of, start, text_of
from tests.labels import stored, write
from tests.screens import flat


def test_a_ruling_leaves_the_queue_and_alters_no_label(run):
    start(run)
    before = stored("w1", "reason")
    said = ["--cause", "slip", "--clause", "2.1", "--reason", "Restated.", "--by", "lead"]
    made = run("decide", "W1", "e2", "--category", "PARTIAL", *said, "--json").json
    assert made["ruling"] | {"at": None} == {
        "category": "implied",
        "cause": "slip",
        "clause": "2.1",
        "reason": "Restated.",
        "by": "lead",
        "at": None,
    }
    assert queued(run) == {"reason": ["e1", "e3", "e4"]}
    assert stored("w1", "reason") == before


def test_gold_is_no_discussion(run):
    start(run)
    run("decide", "w1", "e1", "--category", "absent", "--cause", "gold")
    assert "e1" in queued(run)["reason"]
    assert load(run, "w1", {"e1": "a"}, people=["dee"])["added"] == 1


def test_a_ruling_on_one_question_leaves_the_others_in_the_queue(run):
    rows = [("o1", "ana", "yes", "calm"), ("o1", "ben", "no", "angry")]
    write("two.csv", rows, columns=("object", "reviewer", "spam", "tone"))
    run("ingest", "two.csv", "--round", "w1", "--label-column", "spam", "--label-column", "tone")
    assert "--question" in run("decide", "w1", "o1", "--cause", "slip", code=2).output
    assert run("decide", "w1", "o1", "--category", "calm", "--json").json["question"] == "tone"
    assert queued(run) == {"spam": ["o1"], "tone": []}


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        (["w1", "e1"], 2, "needs a category or a cause"),
        (["w1", "e1", "--cause", "gold"], 2, "--category"),
        (["w1", "e1", "--category", "implyd"], 1, 'Did you mean "implied"'),
        (["w1", "e1", "--category", "absent", "--category", "implied"], 2, "one category"),
        (["w1", "e1", "--none-apply"], 2, "one category"),
        (["w1", "e9", "--cause", "slip"], 1, '"e9"'),
        (["w9", "e1", "--cause", "slip"], 1, 'no round "w9"'),
        (["w1", "e1", "--cause", "slip", "--question", "tone"], 1, 'no question "tone"'),
    ],
)
def test_a_bad_ruling_is_refused_and_not_stored(run, words, code, said):
    start(run)
    assert said in run("decide", *words, code=code).output
    assert len(queued(run)["reason"]) == 4


def test_a_ruling_made_meanwhile_is_not_replaced_unseen(run, db):
    start(run)
    with annolab.open() as project:
        seen = project.card("w1", "e1")
        run("decide", "w1", "e1", "--category", "explicit")
        with pytest.raises(RulingConflict, match="explicit"):
            project.decide("w1", "e1", category="absent", revision=seen.revision)
        again = project.card("w1", "e1")
        assert again.ruling.category == "explicit"
        made = project.decide("w1", "e1", category="absent", revision=again.revision)
    assert made.replaced.category == "explicit"
    rulings = run("history", "e1", "--json").json["rounds"][0]["rulings"]
    assert [one["category"] for one in rulings] == ["explicit", "absent"]


def test_ticks_and_spans_can_be_ruled(run):
    write("m.csv", [("o1", "ana", "a|b"), ("o1", "ben", "c")])
    run("ingest", "m.csv", "--round", "w1", "--multi", "|")
    ticks = run("decide", "w1", "o1", "--category", "c", "--category", "A", "--json")
    assert ticks.json["ruling"]["category"] == ["a", "c"]
    assert run("decide", "w1", "o1", "--none-apply", "--json").json["ruling"]["category"] == []
    write("s.csv", [("t", "ana", "PER", 0, 3, "Ann ran")], "start", "end", "text")
    run("--db", "s.db", "ingest", "s.csv", "--round", "w1")
    with annolab.open("s.db") as project:
        assert project.decide("w1", "t", category="per:0-3").ruling.category == (Span(0, 3, "PER"),)
        with pytest.raises(annolab.InputError, match="outside the text"):
            project.decide("w1", "t", category="PER:4-8")


def test_a_card_has_what_a_meeting_needs(run, db):
    start(run)
    write("notes.csv", [("e2", "dee", "implied", "Line 2 hints at one.")], "note")
    run("ingest", "notes.csv", "--round", "w1")
    run("decide", "w1", "e3", "--category", "absent", "--reason", "Only restated.", "--by", "ana")
    run("decide", "w1", "e4", "--category", "explicit")
    with annolab.open() as project:
        card, hidden = project.card("w1", "e2"), project.card("w1", "e2", hide_names=True)
        assert project.card("w1", "e4").clauses == {}
    assert card.text == text_of("e2")
    assert {one.reviewer: (one.label, one.note) for one in card.labels} == {
        "ana": ("absent", None),
        "ben": ("absent", None),
        "cyd": ("implied", None),
        "dee": ("implied", "Line 2 hints at one."),
    }
    assert list(card.clauses) == ["2.1"]
    # e4 is newer and worded alike, but lies on another boundary.
    assert [one.name for one in card.precedents] == ["e3", "e4"]
    for part in ("No reason is given.", "Line 2 hints", "Only restated.", "A restated question"):
        assert part in str(card)
    assert "A reason is stated." not in str(card)
    assert not any(name in f"{hidden} {hidden.to_dict()}" for name in ("ana", "ben", "cyd", "dee"))


def test_the_tally_says_whether_to_rewrite_or_retrain(run):
    start(run)
    for name in ("e1", "e2", "e3"):
        run("decide", "w1", name, "--cause", "slip")
    run("decide", "w1", "e4", "--category", "explicit")
    assert "retrain" in flat(run("queue"))
    run("decide", "w1", "e1", "--cause", "codebook")
    run("decide", "w1", "e2", "--cause", "codebook")
    causes = run("queue", "--json").json["questions"][0]["causes"]
    assert causes == {"codebook": 2, "slip": 1, "ambiguous": 0, "unstated": 1}
    assert "rewrite it" in flat(run("queue"))


def test_a_sheet_brings_its_rulings_and_gold(run):
    rows = [("o1", "y", "n", "y", ""), ("o2", "y", "n", "", "n"), ("o3", "n", "n", "", "")]
    write("sheet.csv", rows, columns=("object", "rater1", "rater2", "agreed", "known"))
    decisions = ["--ruling-column", "agreed", "--gold-column", "known"]
    assert run("ingest", "sheet.csv", "--round", "w1", *decisions, "--json").json["late"] == 0
    assert queued(run) == {"label": ["o2"]}
    scores = run("reviewers", "--json").json["questions"][0]["accuracy"]
    matched = {s["reviewer"]: (s["rulings"]["correct"], s["gold"]["correct"]) for s in scores}
    assert matched == {"rater1": (1, 0), "rater2": (0, 1)}


def test_undo_keeps_what_another_batch_holds_and_every_ruling(run, db):
    start(run)
    run("decide", "w1", "e1", "--category", "absent")
    run("decide", "w1", "e2", "--category", "absent")
    run("ingest", write("again.csv", rows_of({"e2": "aai"}), "text"), "--round", "w1")
    run("undo", 1)
    assert {name for name, _ in stored("w1", "reason")} == {"e2"}
    (stop,) = run("history", "e1", "--json").json["rounds"]
    assert (stop["labels"], len(stop["rulings"])) == ([], 1)
    run("undo", 2)
    assert run("export", "rulings", "-o", "r.csv", "--json").json["exported"] == 2
    load(run, "w1", ANSWERS, "--blind")
    assert queued(run) == {"reason": ["e3", "e4"]}


def test_history_follows_an_object_from_its_split_to_the_next_round(run, db):
    start(run)
    load(run, "w1", {"e2": "--a"})
    load(run, "w1", {"e2": "-e-"}, "--correction")
    run("decide", "w1", "e2", "--category", "absent", "--reason", "A hint is not a reason.")
    load(run, "w1", {"e2": "a"}, "--late", people=["dee"])
    run("codebook", "draft")
    run("codebook", "add", "codebook-v2.yaml")
    load(run, "w2", {"e2": "aaa", "e7": "aaa"})
    found = run("history", "e2", "--json").json
    assert [(x["reviewer"], x["label"], x["status"]) for x in found["rounds"][0]["labels"]] == [
        ("ana", "absent", "blind"),
        ("ben", "absent", "corrected"),
        ("ben", "explicit", "correction"),
        ("cyd", "implied", "blind"),
        ("cyd", "absent", "changed"),
        ("dee", "absent", "late"),
    ]
    assert [(s["round"], s["codebook"]) for s in found["rounds"]] == [("w1", "v1"), ("w2", "v2")]
    traces = [(t["version"], t["clause"], t["category"]) for t in found["codebooks"]]
    assert traces == [("v2", "2.2", None), ("v2", None, "absent")]
    assert "clause 2.2: A hint is not a reason." in flat(run("history", "e2"))
    assert len(run("history", "e2", "--csv").output.splitlines()) == 1 + 6 + 1 + 3
    assert '"e9"' in run("history", "e9", code=1).output


def test_deciding_and_history_search_the_labels_by_object(run):
    start(run)
    run("decide", "w1", "e3", "--category", "absent")
    plans = []

    def explain(connection, cursor, statement, parameters, context, many):
        if "FROM labels" in statement:
            rows = cursor.connection.execute(f"EXPLAIN QUERY PLAN {statement}", parameters)
            plans.extend(row[3] for row in rows if " labels" in row[3])

    event.listen(Engine, "before_cursor_execute", explain)
    try:
        with annolab.open() as project:
            project.decide("w1", "e2", category="absent")
            project.card("w1", "e2")
            project.history("e2")
    finally:
        event.remove(Engine, "before_cursor_execute", explain)
    assert plans
    assert all("round_question_id=? AND object_id=?" in plan for plan in plans), plans


def test_strangers_text_prints_literally(run):
    add_codebook(run, "questions:\n  label:\n    categories: ['[/INST]', '[b]']\n")
    rows = [("[o]", "[ana]", "[/INST]", "\x1b[2Jgone"), ("[o]", "ben", "[b]", "\x1b[2Jgone")]
    run("ingest", write("x.csv", rows, "text"), "--round", "w1")
    run("decide", "w1", "[o]", "--category", "[b]", "--reason", "\x1b]0;title\x07")
    for words in (["history", "[o]"], ["feedback", "[ana]"]):
        screen = run(*words).output
        assert "[/INST]" in screen
        assert r"\x1b[2Jgone" in screen
        assert "\x1b" not in screen


def test_history_follows_an_object_to_a_new_id_by_a_text_that_is_unique(run, db):
    def again(round_name, **texts):
        rows = [(n, who, "absent", text_of(t)) for n, t in texts.items() for who in ("ana", "ben")]
        run("ingest", write(f"{round_name}.csv", rows, "text"), "--round", round_name)

    def stops(name):
        found = run("history", name, "--json").json["rounds"]
        return [(one["round"], one["object"], len(one["rulings"])) for one in found]

    start(run)
    again("w2", t7="e1", t8="e2", t9="e2")
    run("decide", "w2", "t7", "--category", "absent")
    assert stops("e1") == stops("t7") == [("w1", "e1", 0), ("w2", "t7", 1)]
    assert "as t7, by its text" in flat(run("history", "e1"))
    assert stops("e2") == [("w1", "e2", 0)]
    assert stops("t8") == [("w2", "t8", 0)]


def test_hidden_names_and_feedback_leave_colleagues_out_of_free_text(run, db):
    rows = [("o", "ana", "A", "I asked Benny", "benny"), ("o", "benny", "B", "unlike Ana", "benny")]
    run("ingest", write("x.csv", rows, "note", "data.owner"), "--round", "w1")
    run("reviewer", "rename", "benny", "ben")
    reason = "Dora and ben saw what ana did not."
    run("decide", "w1", "o", "--category", "B", "--reason", reason, "--by", "Dora")
    with annolab.open() as project:
        card = str(project.card("w1", "o", hide_names=True).to_dict()).lower()
    assert not any(name in card for name in ("ana", "ben", "dora"))
    (miss,) = run("feedback", "ana", "--json").json["missed"]
    assert miss["note"] == "I asked [name]"
    assert miss["reason"] == "[name] and [name] saw what ana did not."


@pytest.mark.parametrize(
    "words",
    [
        ["round", "status"],
        ["queue"],
        ["report", "-o", "r.html"],
        ["export", "labels", "-o", "l.csv"],
        ["export", "workbook", "-o", "w.xlsx"],
        ["codebook", "draft", "--force"],
    ],
)
def test_a_round_is_named_by_position_or_by_option(run, words):
    start(run)
    load(run, "w2", {"f1": "aai"})
    named = run(*words, "--round", "w1", "--json").json
    assert named == run(*words, "w1", "--json").json != run(*words, "--json").json


def test_decide_and_pair_take_the_round_as_an_option_too(run):
    start(run)
    load(run, "w2", {"e1": "aai"})
    assert run("decide", "e1", "--round", "w1", "--cause", "slip", "--json").json["round"] == "w1"
    assert run("pair", "ana", "ben", "--round", "w1", "--json").json["round"] == "w1"
    assert "Name a round" in run("decide", "e1", "--cause", "slip", code=2).output
