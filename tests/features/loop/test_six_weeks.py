"""Six weeks of a simulated team's work, whose truth is known."""

import random
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from tests.features.loop.support import add_codebook, figures, read_csv, text_of
from tests.labels import kappa, write

CATEGORIES = ["spam", "advert", "abuse", "fine"]
MERGED = {"advert": "spam"}
TEAM = ["ana", "ben", "cyd", "dee"]
FRESH = 300


def truth(name):
    return random.Random(name).choice(CATEGORIES)


def conger(rows):
    """Conger's kappa of a complete panel, pair by pair, as the definition has it."""
    sheets = {}
    for name, who, label, *_ in rows:
        sheets.setdefault(who, {})[name] = label
    pairs = [(a, b) for a in sheets.values() for b in sheets.values() if a is not b]
    size = len(pairs[0][0])
    observed = sum(a[name] == b[name] for a, b in pairs for name in a) / size / len(pairs)
    chance = sum(
        list(a.values()).count(c) * list(b.values()).count(c) for a, b in pairs for c in CATEGORIES
    ) / (size**2 * len(pairs))
    return (observed - chance) / (1 - chance)


class Team:
    def __init__(self, run):
        self.run, self.rows, self.seen = run, {}, set()

    def label(self, week, skill, *, repeat=0, merged=False):
        """Each reviewer gets the share `skill` of the fresh objects right, and all repeats."""
        draw = ["--fresh", FRESH, "--repeat", repeat, "--seed", week, "-o", "tasks.csv"]
        self.run("next", "pool.csv", *draw)
        dice, monday, rows = random.Random(week), datetime(2026, 1, 5) + timedelta(weeks=week), []
        tasks = read_csv("tasks.csv")
        fresh = [task["annolab_id"] for task in tasks if task["annolab_id"] not in self.seen]
        # A fixed number of errors keeps each week's sample close to the truth behind it.
        errors = {who: set(dice.sample(fresh, round(FRESH * (1 - skill)))) for who in TEAM}
        for task in tasks:
            name = task["annolab_id"]
            for who in TEAM:
                wrong = [category for category in CATEGORIES if category != truth(name)]
                label = dice.choice(wrong) if name in errors[who] else truth(name)
                time = monday + timedelta(minutes=len(rows) + 1)
                label = MERGED.get(label, label) if merged else label
                rows.append((name, who, label, task["text"], time.isoformat()))
        self.seen |= {row[0] for row in rows}
        self.rows[week] = rows
        return rows

    def ingest(self, week, rows, *options):
        write("export.csv", rows, "text", "time")
        return self.run("ingest", "export.csv", "--round", f"week-{week}", "--json", *options).json

    def meet(self, week, cause):
        (found,) = self.run("queue", f"week-{week}", "--top", 6, "--json").json["questions"]
        names = [entry["object"] for entry in found["queue"]]
        for name in names:
            why = ["--cause", cause, "--reason", f"Posts like {name} are {truth(name)}."]
            self.run("decide", f"week-{week}", name, "--category", truth(name), *why)
        return names

    def compare(self):
        return self.run("compare", "--json").json["questions"][0]


def test_six_weeks(run, db):
    write("pool.csv", [(f"p{n}", text_of(n)) for n in range(2000)], columns=("id", "text"))
    add_codebook(run, f"questions:\n  kind:\n    categories: [{', '.join(CATEGORIES)}]\n")
    team = Team(run)

    # Week 1. After the meeting, people go back and change their labels to the rulings.
    first = team.label(1, 0.7)
    team.ingest(1, first)
    ruled = team.meet(1, "slip")
    edited = [(n, who, truth(n) if n in ruled else label, *rest) for n, who, label, *rest in first]
    edits = sum(before != after for before, after in zip(first, edited, strict=True))
    assert team.ingest(1, edited)["changed"] == edits > 0
    assert kappa("week-1", revised=True) == pytest.approx(conger(edited))
    run("round", "close", "week-1")

    # Week 2. Nobody has learnt anything but the answers, and the tool exports all that it has.
    receipt = team.ingest(2, edited + team.label(2, 0.7, repeat=40))
    assert (receipt["added"], receipt["changed"]) == ((FRESH + 40) * 4, 0)
    assert team.compare()["verdict"] == "memorised_only"

    # Week 3. The rulings become clauses, and those do help.
    team.meet(2, "codebook")
    run("codebook", "draft")
    run("codebook", "add", "codebook-v2.yaml")
    team.ingest(3, team.label(3, 0.9, repeat=20))
    found = team.compare()
    assert found["verdict"] == "generalised"
    assert [one["kind"] for one in found["codebook_changes"]].count("clause_added") == 6
    assert all(one["after"] < one["before"] for one in found["discussed"])

    # Week 4. Eve joins, trains on week 1, and labels at random; the others are as they were.
    training = [(name, "eve", truth(name), "2099-01-01T09:00") for name in ruled]
    write("eve.csv", training, "time")
    assert run("ingest", "eve.csv", "--round", "week-1", "--json").json["late"] == 6
    assert run("feedback", "eve", "--json").json["rulings"]["accuracy"] == 1
    dice = random.Random(0)
    guesses = [
        (n, "eve", dice.choice(CATEGORIES), text, "")
        for n, _, _, text, _ in team.label(4, 0.9)[::4]
    ]
    team.rows[4] += guesses
    team.ingest(4, team.rows[4])
    found = team.compare()
    assert (found["verdict"], found["other_reviewers"]) == ("no_change", ["eve"])
    flagged = run("reviewers", "--json").json["questions"][0]["reviewers"]
    assert [one["reviewer"] for one in flagged if one["flags"]] == ["eve"]

    # Week 5. Two categories are merged, which is no progress. A wrong file is loaded and undone.
    merged = "[{id: spam, replaces: [advert]}, abuse, fine]"
    add_codebook(run, f"questions:\n  kind:\n    categories: {merged}\n")
    fifth = team.label(5, 0.9, merged=True)
    wrong = team.ingest(5, [(n, who, "fine", *rest) for n, who, _, *rest in fifth[:400]])
    run("undo", wrong["batch"])
    assert team.ingest(5, fifth)["added"] == len(fifth)
    found = team.compare()
    assert found["verdict"] == "no_change"
    assert "merged" in [one["kind"] for one in found["codebook_changes"]]

    # Week 6. The team is rushed.
    team.ingest(6, team.label(6, 0.7, merged=True))
    assert team.compare()["verdict"] == "worse"

    for week, rows in team.rows.items():
        assert kappa(f"week-{week}") == pytest.approx(conger(rows))
    run("export", "labels", "-o", "all.csv")
    run("--db", "copy.db", "ingest", "all.csv")
    assert figures(run, "--db", "copy.db") == figures(run)
    assert not list(Path().glob(".*"))
