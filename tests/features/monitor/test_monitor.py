"""`monitor`, `queue --against` and `next --second-opinions`, on simulated labels."""

import csv
import json
import random
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import krippendorff
import numpy as np
import pytest

import annolab
from benchmarks.production import COLUMNS, production
from tests.features.loop.test_meeting_sheet import fill
from tests.labels import write

MONDAY = date(2026, 3, 2)
TEAM = ["ana", "ben", "cy", "di", "ed"]
TOPICS = ["billing", "delivery", "quality", "other"]
HEADER = ("object", "reviewer", "label", "time", "duration")


def weeks_of_work(weeks, blind_from, *, objects=60, model=False):
    """A tenth of the objects get two labels. In time ana says "other" to half, unread."""
    chance, rows, truths = random.Random(0), [], {}
    for week, owner, number in np.ndindex(weeks, len(TEAM), objects):
        name, day = f"o{week}-{owner}-{number}", MONDAY + timedelta(7 * week + number % 5)
        truths[name] = chance.choices(TOPICS, [3, 3, 3, 1])[0]
        partner = [TEAM[(owner + chance.randrange(1, 5)) % 5]] if number % 10 == 0 else []
        for who in [TEAM[owner], *partner, *(["large"] if model else [])]:
            label, seconds = truths[name], chance.uniform(15, 25)
            if chance.random() < (0.2 if who == "large" else 0.08):
                label = chance.choice([topic for topic in TOPICS if topic != label])
            if who == "ana" and week >= blind_from and chance.random() < 0.5:
                label, seconds = "other", 2
            rows.append((name, who, label, f"{day}T10:00:00Z", seconds))
    return rows, truths


def load(run, rows, *options, name="production", columns=HEADER):
    run("ingest", write(f"{name}.csv", rows, columns=columns), "--round", name, *options)


def words_of(result):
    return " ".join(result.stdout.split())


def flagged(result):
    members = result.json["questions"][0]["reviewers"]
    return {one["reviewer"]: one for one in members if one["flags"]}


def test_blind_answers_are_plain_in_their_first_week(run, db):
    rows, _ = weeks_of_work(4, 3)
    load(run, rows)
    last = [row for row in rows if row[3] >= "2026-03-23"]
    own, rest = ([r[2] == "other" for r in last if (r[1] == "ana") == mine] for mine in (1, 0))
    said = words_of(run("monitor"))
    assert f'ana gave "other" to {np.mean(own):.0%} of their objects' in said
    assert f"colleagues to {np.mean(rest):.0%}" in said
    members = {m.reviewer: m.last_week for m in annolab.open().monitor().question().members}
    assert {who: week.overused for who, week in members.items() if week.overused} == {
        "ana": "other"
    }
    medians = {who: np.median([round(r[4], 1) for r in last if r[1] == who]) for who in TEAM}
    usual = np.median([medians[who] for who in TEAM[1:]])
    assert members["ana"].pace == pytest.approx(medians["ana"] / usual)


def test_a_model_finds_them_and_a_restart_quiets_the_alarm(run):
    rows, _ = weeks_of_work(8, 4, objects=50, model=True)
    load(run, rows, "--models", "large")
    (ana,) = flagged(run("monitor", "--json", code=3)).values()
    assert (ana["reviewer"], ana["flags"], ana["since"]) == ("ana", ["got_worse"], "2026-03-30")
    assert ana["model"]["labels"] == sum(row[1] == "ana" for row in rows)
    run("monitor", "--without", "large")  # ten shared objects a week are too few

    listed = list(
        csv.DictReader(run("monitor", "--recheck", "ana", "--csv", code=3).stdout.splitlines())
    )
    since = {r[0] for r in rows if r[1] == "ana" and r[3] >= ana["recheck_from"]}
    assert {row["object"] for row in listed} == since
    assert "model" in listed[0]["disputed_by"] and not listed[-1]["disputed_by"]

    run("report", "-o", "r.html", "--anonymise")
    page = Path("r.html").read_text()
    assert page.count("got worse around 30 March 2026") == 2 and "<svg" in page
    assert "ana " not in page

    run("monitor", "--since", "ana=2026-04-27")
    Path("annolab.toml").write_text("[since]\nana = 2026-04-27\n")
    assert "ana from 27 April 2026" in words_of(run("monitor"))
    run("report", "-o", "r.html")
    assert "got worse around" not in Path("r.html").read_text()
    assert annolab.open().monitor(since={"ana": date(2026, 3, 2)}).alarm  # the call outranks it


def test_bad_options_and_settings_are_refused(run):
    load(run, weeks_of_work(1, 9, objects=10, model=True)[0], "--models", "large")
    assert '"soon" is not a date' in run("monitor", "--since", "ana=soon", code=2).stderr
    assert 'Did you mean "ana"' in run("monitor", "--since", "anna=2026-01-01", code=1).stderr
    assert "is a model" in run("monitor", "--recheck", "large", code=1).stderr
    assert 'no model "ana"' in run("queue", "--against", "ana", code=1).stderr
    run("next", "--second-opinions", 3, "--repeat", 2, "-o", "t.csv", code=2)
    Path("annolab.toml").write_text('[since]\nana = "soon"\n')
    assert '"since.ana" must be a date' in run("monitor", code=1).stderr


@pytest.mark.parametrize("model_in", ["production", "predictions"])
def test_lone_labels_that_a_model_disputes_can_be_ruled_on(run, model_in):
    rows, _ = weeks_of_work(1, 0, objects=20, model=True)
    load(run, [row for row in rows if row[1] != "large"])
    load(run, [row for row in rows if row[1] == "large"], "--models", "large", name=model_in)
    given = {}
    for name, who, label, *_ in rows:
        given.setdefault(name, {})[who] = label
    disputed = {n: own for n, own in given.items() if len(own) == len(set(own.values())) == 2}
    (found,) = run("queue", "production", "--against", "large", "--json").json["questions"]
    assert {entry["object"]: entry["labels"] for entry in found["queue"]} == disputed
    assert f"large disputes {len(disputed)} of the 90" in words_of(
        run("queue", "production", "--against", "large")
    )
    run("queue", "production", "--against", "large", "-o", "splits.xlsx")
    run("ingest", fill({min(disputed): {"decision": "billing"}}))
    left = annolab.open().queue("production", against="large").question().queue
    assert {entry.name for entry in left} == disputed.keys() - {min(disputed)}


@pytest.mark.parametrize("back_in", ["second", "production"])
def test_second_opinions_find_errors_and_count_in_no_alarm(run, back_in):
    rows, truths = weeks_of_work(2, 0, objects=40, model=True)
    load(run, rows, "--models", "large")
    before = annolab.open().monitor().question()
    drawn = run("next", "--second-opinions", 20, "-o", "tasks.json", "--json").json[
        "second_opinions"
    ]
    wrong = {one["object"] for one in drawn if one["label"] != truths[one["object"]]}
    assert len(wrong) >= 16  # one lone label in six is wrong
    tasks = [task["data"] for task in json.loads(Path("tasks.json").read_text())]
    assert sorted(tasks, key=str) == sorted(({"annolab_id": d["object"]} for d in drawn), key=str)

    again = [(d["object"], "lead", truths[d["object"]], "2026-03-13T12:00:00Z", 30) for d in drawn]
    run("ingest", write("back.csv", again, columns=HEADER), "--round", back_in)
    after = annolab.open().monitor().question()
    assert (after.members, after.trend) == (before.members, before.trend)
    assert {doubt.name for doubt in after.overturned} == wrong
    assert not {d.name for d in after.second_opinions} & {d["object"] for d in drawn}


def test_weekly_rounds_give_what_one_round_does_and_alpha_is_krippendorffs(run):
    rows = list(production(1, "drift", 12, 4, overlap=30, gold=50, singles=0, change=6))
    gold = ["--gold-column", "gold"]
    load(run, rows, *gold, columns=COLUMNS)
    whole = run("monitor", "--json", code=3)
    assert {who: one["since"] for who, one in flagged(whole).items()} == {"r00": "2026-02-16"}
    by_week = [(*row, f"w{date.fromisoformat(row[3][:10]).isocalendar().week}") for row in rows]
    run("ingest", write("weeks.csv", by_week, columns=(*COLUMNS, "round")), *gold, "--db", "w.db")
    (one,), (split,) = (
        found.json["questions"]
        for found in (whole, run("monitor", "--json", "--db", "w.db", code=3))
    )
    assert [m["evidence"] for m in split["reviewers"]] == pytest.approx(
        [m["evidence"] for m in one["reviewers"]]
    )
    first = [row for row in by_week if row[-1] == "w2"]
    objects = sorted({row[0] for row in first})
    table = np.full((4, len(objects)), np.nan)
    for name, who, label, *_ in first:
        table[int(who[1:]), objects.index(name)] = "abcd".index(label)
    alpha = krippendorff.alpha(table, level_of_measurement="nominal")
    assert split["trend"][0]["start"] == "2026-01-05"
    assert split["trend"][0]["kappa"]["value"] == pytest.approx(alpha)
    assert split["trend"][0]["gold"] == pytest.approx(
        np.mean([r[2] == r[4] for r in first if r[4]])
    )
    months = annolab.open().monitor(every="month").question().trend
    assert [period.start for period in months] == [date(2026, month, 1) for month in (1, 2, 3)]


def test_fixed_partners_are_named_together_and_a_falling_team_names_nobody(run):
    sizes = {"overlap": 50, "gold": 0, "singles": 0, "change": 10}
    load(run, [r[:4] for r in production(3, "pairs+drift", 20, 10, **sizes)], columns=HEADER[:4])
    said = words_of(run("monitor", code=3))
    assert "r00 or r01 got worse" in said or "r01 or r00 got worse" in said
    rows = [row[:4] for row in production(1, "harder+team", 20, 6, **sizes)]
    load(run, rows, "--db", "team.db", columns=HEADER[:4])
    found = run("monitor", "--json", "--db", "team.db", code=3)
    assert found.json["questions"][0]["team"]["verdict"] == "fell" and not flagged(found)
    run("monitor", "--since", "2026-03-16", "--db", "team.db")


@pytest.mark.parametrize(
    ("options", "spell"),
    [
        (["--type", "numeric"], lambda at: f"{at * 7.25 + 1000}"),
        (["--type", "ordinal"], lambda at: f"{at}"),
        (
            ["--type", "ranking"],
            lambda at: ("a > b > c", "b > a > c", "b > c > a", "c > b > a")[at],
        ),
        (["--type", "multi"], lambda at: ("a", "a;b", "b;c", "d")[at]),
    ],
    ids=["numeric", "ordinal", "ranking", "multi"],
)
def test_other_kinds_raise_the_same_alarm(run, options, spell):
    rows = weeks_of_work(6, 3, objects=50, model=True)[0]
    rows = [(name, who, spell(TOPICS.index(label)), time) for name, who, label, time, _ in rows]
    load(run, rows, "--models", "large", *options, columns=HEADER[:4])
    assert list(flagged(run("monitor", "--json", code=3))) == ["ana"]


def test_refusals_and_labels_begun_from_a_prediction_are_not_compared(run):
    def task(number):
        def result(label, **more):
            value = {"value": {"choices": [label]}, "from_name": "q", "to_name": "t"}
            return [{"type": "choices", **value, **more}]

        begun = {"parent_prediction": number} if number <= 4 else {}
        origin = {"origin": "prediction" if begun else "manual"}
        own = {"id": number, "completed_by": 1 + number % 2, "result": result("x", **origin)}
        said = result("I cannot say" if number == 10 else "x")
        return {
            "id": number,
            "data": {"t": f"Simulated text {number}"},
            "annotations": [own | begun],
            "predictions": [{"id": number, "model_version": "large", "result": said}],
        }

    Path("tasks.json").write_text(json.dumps([task(number) for number in range(1, 11)]))
    run("ingest", "tasks.json", "--round", "r")
    found = annolab.open().monitor().question()
    assert sum(member.model.labels for member in found.members) == 5
    assert "Labels with no time, dated by the day on which they were loaded: 10." in found.notes


def test_a_ruled_object_is_gold_only_where_it_was_mixed_in_as_gold(run):
    first = [(f"o{n}", who, "xy"[who == "ben"]) for n in range(3) for who in ("ana", "ben", "cy")]
    run("ingest", write("one.csv", first), "--round", "one")
    run("decide", "one", "o0", "--category", "x")
    Path("book.yaml").write_text("questions:\n  label:\n    categories: [x, y]\n")
    run("codebook", "add", "book.yaml")
    Path("pool.csv").write_text("object\nnew\n")
    sheets = ["--name", "two", "--reviewers", "ana,ben", "-o", "two"]
    run("next", "pool.csv", "--fresh", 1, "--gold", 1, *sheets)
    second = [(name, who, "y") for name in ("o0", "o1", "new") for who in ("ana", "ben")]
    run("ingest", write("two.csv", second), "--round", "two", "--repeat")
    found = annolab.open().monitor().question()
    ana = next(member for member in found.members if member.reviewer == "ana")
    assert (ana.gold.labels, ana.colleagues.labels) == (1, 4)  # o1 does not count again
    assert found.trend[-1].gold == 0


def steady_team(run, answer, *, weeks=12, shared=lambda week: 8, model=False):
    """Four people label 50 objects a week each. `answer` may replace a label that is 92% right."""
    chance, rows = random.Random(0), []

    def near(truth, error):
        others = [topic for topic in TOPICS if topic != truth]
        return chance.choice(others) if chance.random() < error else truth

    for week, owner, number in np.ndindex(weeks, 4, 50):
        name, truth = f"o{week}-{owner}-{number}", chance.choice(TOPICS)
        time, guess = f"{MONDAY + timedelta(7 * week)}T10:00:00Z", near(truth, 0.25)
        partner = [TEAM[(owner + 1 + number % 3) % 4]] if number < shared(week) else []
        for who in [TEAM[owner], *partner]:
            label = answer(who, week, guess, partial(near, truth)) or near(truth, 0.08)
            rows.append((name, who, label, time))
        rows += [(name, "large", guess, time)] if model else []
    load(run, rows, *(["--models", "large"] if model else []), columns=HEADER[:4])


def test_one_who_copies_the_model_makes_nobody_else_look_worse(run):
    steady_team(run, lambda who, week, guess, _: who == "ana" and week > 5 and guess, model=True)
    found = annolab.open().monitor()
    members = found.question().members
    assert {one.reviewer for one in members if one.flags} <= {"ana"}
    assert [one.reviewer for one in members if one.follows_model] == ["ana"]
    assert "far closer to ana" in " ".join(str(found).split())


def test_one_whose_colleagues_begin_to_copy_the_model_has_not_got_worse(run):
    steady_team(run, lambda who, week, guess, _: who != "ana" and week > 5 and guess, model=True)
    assert [(one.reviewer, one.flags) for one in annolab.open().monitor().question().alarms] == [
        ("ana", ("fell_behind",))
    ]
    assert "colleagues see the model's answers" in words_of(run("monitor", code=3))


def test_a_fall_on_one_reviewers_objects_is_not_put_down_to_the_work(run):
    steady_team(run, lambda who, week, _, near: who == "ana" and week > 5 and near(0.9))
    assert annolab.open().monitor().question().team.only_with == ("ana",)
    assert "the work" not in words_of(run("monitor", code=3))


def test_one_who_got_worse_does_not_hide_a_second(run):
    errors = {"ana": 0.6, "ben": 0.35}
    steady_team(
        run,
        lambda who, week, _, near: week > 9 and who in errors and near(errors[who]),
        weeks=20,
        shared=lambda week: 16,
        model=True,
    )
    found = annolab.open().monitor().question()
    assert {one.reviewer: one.flags for one in found.alarms} == dict.fromkeys(
        errors, ("got_worse",)
    )
    assert found.team.only_with == ("ana", "ben")


def test_questions_share_the_risk_of_a_false_alarm_and_one_with_an_alarm_comes_first(run):
    calm, worse = (weeks_of_work(12, week, objects=200)[0] for week in (99, 4))
    rows = [(*row, question) for question, own in (("a", calm), ("b", worse)) for row in own]
    load(run, rows, columns=(*HEADER, "question"))
    first, second = annolab.open().monitor().questions
    assert (first.question, first.alarms) == ("a", [])
    assert (second.alarms[0].threshold, second.team.threshold) == (20 * len(TEAM) * 2, 400 * 2)
    said = words_of(run("monitor", code=3))
    assert said.index("ana got worse") < said.index("No alarm")


def test_it_is_not_calm_once_nothing_is_shared(run):
    steady_team(run, lambda *_: None, shared=lambda week: 50 * (week < 8))
    assert "Cannot tell" in words_of(run("monitor", code=4))


def test_it_says_whom_it_could_not_have_caught(run):
    steady_team(run, lambda *_: None, weeks=4, shared=lambda week: 3)
    said = words_of(run("monitor", "--since", "ana=2026-06-01"))
    assert "too few labels were checked to clear anybody" in said
    assert "No label by ana was checked in the last four weeks" in said
