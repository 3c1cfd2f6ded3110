"""Rule 6: every act can be taken back."""

import random
from pathlib import Path

import pytest

from tests.labels import stored, write
from tests.store.weeks import expected, figures, sheet, stop, weeks

W1, W2, TRUTH = weeks()
SPLIT = [(o, who, label) for o in ("o1", "o11") for who, label in (("ana", "a"), ("ben", "b"))]
WIDE = ("id", "text", "rater1", "rater2", "agreed")


def queued(project):
    return [entry.name for entry in project.queue().question().queue]


def test_a_withdrawn_ruling_returns_its_object_to_the_queue(project, run):
    project.ingest(sheet("a.csv", SPLIT), round="r1")
    project.decide("r1", "o11", category="a", cause="gold")
    project.decide("r1", "o11", category="a", cause="slip")
    project.decide("r1", "o11", category="b", cause="slip")
    assert queued(project) == ["o1"]
    assert "Withdrew the ruling on o11" in run("decide", "r1", "o11", "--withdraw").stdout
    assert queued(project) == ["o1", "o11"]
    assert project.ingest(sheet("b.csv", [("o11", "cy", "a")]), round="r1").added == 1
    assert project.decide("r1", "o11", withdraw=True).withdrawn.cause == "gold"
    assert "has no ruling" in run("decide", "r1", "o11", "--withdraw", code=1).stderr
    run("decide", "r1", "o1", "--withdraw", "--category", "a", code=2)


def agreed(project, answer, version):
    rows = [(1, "One", "yes", "no", answer), *((i + 2, i, "no", "no", "") for i in range(version))]
    project.ingest(write("v.csv", rows, columns=WIDE), round="r", ruling_column="agreed")
    ruling = project.card("r", 1).ruling
    return ruling and ruling.category


def test_a_sheets_ruling_can_change_back_but_an_old_file_does_not_change_it(project):
    answers = ["yes", "no", "yes"]
    assert [agreed(project, answer, n) for n, answer in enumerate(answers, 1)] == answers
    assert agreed(project, "no", 2) == "yes"


def test_a_sheet_loaded_again_leaves_what_was_decided_since(project):
    agreed(project, "yes", 1)
    project.decide("r", 1, category="no")
    assert agreed(project, "yes", 2) == "no"
    project.decide("r", 1, withdraw=True)
    assert (agreed(project, "yes", 3), agreed(project, "no", 4)) == (None, "no")


def test_a_ruling_and_a_text_stand_while_any_batch_has_them(project):
    agreed(project, "yes", 1)
    agreed(project, "yes", 2)
    project.ingest(write("c.csv", [(1, "rater1", "yes")]), round="r")
    assert project.undo(1).rulings == 0
    assert (project.card("r", 1).ruling.category, project.card("r", 1).text) == ("yes", "One")
    assert project.undo(2).rulings == 1
    assert (project.card("r", 1).ruling, project.card("r", 1).text) == (None, None)


@pytest.mark.parametrize("ours", ["with texts", "without"])
def test_an_undone_file_leaves_no_ruling_and_no_text(project, run, ours):
    dice = random.Random(1)
    rows = [(i, f"SECRET note {i}", *dice.choices(["yes", "no"], k=3)) for i in range(30)]
    project.ingest(write("other.csv", rows, columns=WIDE), round="w1", ruling_column="agreed")
    project.undo(1)
    texts = [f"Our review {i}" if ours == "with texts" else "" for i in range(30)]
    rows = [(i, text, *dice.choices(["yes", "no"], k=2)) for i, text in enumerate(texts)]
    project.ingest(write("ours.csv", rows, columns=WIDE[:4]), round="w1")
    assert len(queued(project)) == sum(row[2] != row[3] for row in rows)
    assert project.feedback("rater1").total_missed == 0
    said = [run(*words).stdout for words in (["queue"], ["history", 1], ["codebook", "draft"])]
    for kind in ("rulings", "labels", "consensus"):
        run("export", kind, "-o", f"out-{kind}.csv")
    run("report", "-o", "out.html")
    said += [path.read_text() for path in (*Path().glob("out*"), Path("codebook-v1.yaml"))]
    assert "SECRET" not in "".join(said)
    assert "ruling" not in Path("out-consensus.csv").read_text().partition("\n")[2]


def test_a_mistyped_round_takes_the_name_that_was_asked_for_next(project):
    project.ingest(sheet("a.csv", W1, "time"), round="wek-1")
    assert "round rename" in str(project.ingest("a.csv", round="week-1"))
    assert project.undo(1).renamed_rounds == {"wek-1": "week-1"}
    assert list(figures(project)) == ["week-1"]


def test_a_round_that_a_running_export_holds_keeps_its_name(project):
    project.ingest(sheet("a.csv", W1, "time"), round="w1")
    project.ingest(sheet("b.csv", W1 + W2, "time"), round="w2")
    assert project.undo(1).shifts == ()
    assert figures(project) == expected(w1=W1, w2=W2)


def test_a_renamed_round_is_known_by_its_old_names(project):
    name = write(
        "s.csv", [(*row[:3], n) for n, rows in ((1, W1), (2, W2)) for row in rows], "round"
    )
    project.ingest(name)
    project.round_rename("1", "trial")
    project.round_rename("1", "pilot")
    assert project.ingest(name).unchanged == 360
    assert project.ingest(name, round="trial").rounds == ("pilot",)
    assert figures(project) == expected(pilot=W1, **{"2": W2})
    project.round_rename("2", "1")  # a present name comes before a former one
    assert project.round_status("1").round_name == "1"


def test_an_alias_makes_the_checks_of_a_merge(project):
    project.ingest(sheet("a.csv", W1), round="w1")
    second = sheet("b.csv", [row for row in W2 if row[1] != "ben"])
    assert "may be two people" in stop(project.ingest, second, round="w2", alias="ana=ben")
    assert figures(project) == expected(w1=W1)


def shared_out(rows):
    names = {"ana": ["lead"] * 2, "ben": ["ann", "anna"]}
    return [(o, names[who][int(o[-1]) % 2], label) for o, who, label, _ in rows if who in names]


@pytest.mark.parametrize("how", ["merge", "alias"])
def test_a_merge_shows_its_effect_and_can_be_reversed(project, run, how):
    first, second = shared_out(W1), shared_out(W2)
    project.ingest(sheet("a.csv", first), round="w1")
    if how == "merge":
        merged = project.reviewer_merge("ann", "anna")
        project.ingest(sheet("b.csv", second), round="w2")
    else:
        merged = project.ingest(sheet("b.csv", second), round="w2", alias="ann=anna")
    assert [(one.before.reviewers, one.after.reviewers) for one in merged.shifts] == [(3, 2)]
    project.reviewer_rename("anna", "Anna B")
    assert '"ann"' in run("reviewer", "unmerge", "Anna B", code=1).stderr
    assert "2 → 3" in run("reviewer", "unmerge", "ann").stdout
    for name, rows in (("w1", first), ("w2", second)):
        assert set(stored(name)) == {(o, who.replace("anna", "Anna B")) for o, who, _ in rows}
    both = [("p1", "ann", "yes"), ("p1", "anna", "no")]
    assert project.ingest(sheet("c.csv", both), round="w3").added == 2


def test_moving_or_undoing_a_round_shows_what_is_now_fresh(project):
    project.ingest(sheet("a.csv", W1), round="w1")
    project.ingest(sheet("b.csv", W1[:30] + W2), round="w2")

    def moved(result):
        return {one.round_name: (one.before.fresh, one.after.fresh) for one in result.shifts}

    assert moved(project.round_move("w2", to=1)) == {"w2": (60, 70), "w1": (60, 50)}
    assert moved(project.undo(2)) == {"w1": (50, 60)}


def test_a_codebook_version_can_be_withdrawn(project, run):
    def add(categories):
        Path("book.yaml").write_text(f"questions:\n  label:\n    categories: {categories}\n")
        return project.codebook_add("book.yaml").version

    add("[yes, no, maybe]")
    add("[{id: yes, examples: [w1-0]}, no, maybe]")
    project.ingest(sheet("a.csv", W1), round="w1")
    add("[spam, ham]")
    assert "New rounds take v2" in run("codebook", "withdraw", "v3").stdout
    withdrawn = project.codebook_withdraw("v2")
    assert (withdrawn.rounds, withdrawn.shifts[0].after.fresh) == ({"w1": "v1"}, 60)
    assert 'no codebook "v2"' in run("codebook", "show", "v2", code=1).stderr
    assert add("[yes, no, maybe, other]") == "v4"
    project.ingest(sheet("b.csv", W2), round="w2")
    assert [one.kind for one in project.codebook_diff().changes] == ["added"]
    assert project.codebook_draft().file == "codebook-v5.yaml"
    run("export", "labels", "-o", "all.csv")
    for store in ([], ["--db", "again.db"]):
        run("ingest", "all.csv", *store)
    books = [r["codebook"] for r in run("rounds", "--db", "again.db", "--json").json["rounds"]]
    assert (books, figures(project)) == (["v1", "v2"], expected(w1=W1, w2=W2))
    assert project.codebook_withdraw("v1").rounds == {"w1": None}
