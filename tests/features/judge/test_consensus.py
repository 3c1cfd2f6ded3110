import json
import random
import statistics
from collections import Counter, defaultdict
from math import prod
from pathlib import Path

import numpy as np
import pytest

import annolab
from annolab.stats.consensus import MAX_CANDIDATES, dawid_skene
from annolab.stats.labels import code_labels
from tests.features.judge.support import read, simulate, write
from tests.features.loop.support import add_codebook
from tests.screens import flat

CASES = Path(__file__).parents[2] / "cases" / "figures"
SKILLS = {"ann": 0.9, "bo": 0.8, "cy": 0.4, "di": 0.3}


def load(run, given, *options):
    people = ["ann", "bo", "cy", "di"]
    rows = [(o, w, x) for o, labels in given.items() for w, x in zip(people, labels, strict=False)]
    run("ingest", write("labels.csv", rows), "--round", "one", *options)


def exported(run, *options):
    run("export", "consensus", "-o", "out.csv", *options)
    return {row["object"]: row for row in read("out.csv")}


def picked(rows, *columns):
    return {name: tuple(row[column] for column in columns) for name, row in rows.items()}


def plain_em(rows, iterations, only_given=False):
    """Dawid and Skene's equations 2.3 to 2.5, a label at a time."""
    given = defaultdict(list)
    for name, who, label in rows:
        given[name].append((who, label))
    categories = sorted({label for *_, label in rows})
    truth = {}
    for name, labels in given.items():
        votes = Counter(label for _, label in labels)
        truth[name] = {k: votes[k] / len(labels) for k in (votes if only_given else categories)}
    for _ in range(iterations):
        prior, counts, totals = Counter(), Counter(), Counter()
        for name, shares in truth.items():
            for k, share in shares.items():
                prior[k] += share / len(truth)
                for who, label in given[name]:
                    counts[who, k, label] += share
        counts = {key: max(count, 1e-10) for key, count in counts.items()}
        for (who, k, _), count in counts.items():
            totals[who, k] += count
        for name, shares in truth.items():
            odds = {
                k: prior[k] * prod(counts[who, k, x] / totals[who, k] for who, x in given[name])
                for k in shares
            }
            truth[name] = {k: value / sum(odds.values()) for k, value in odds.items()}
    return truth


def test_rulings_then_the_majority_and_ties_stay_open(db, run):
    given = {"all": "aaa", "most": "aabc", "tie": "aabb", "ruled": "aab", "odd": "bba", "one": "c"}
    load(run, given | {"gold": "ab"})
    run("ingest", write("bot.csv", [("tie", "bot", "a")]), "--round", "one", "--models", "bot")
    run("decide", "one", "ruled", "--category", "a")
    run("decide", "one", "ruled", "--category", "b", "--cause", "slip", "--by", "lead")
    run("decide", "one", "odd", "--cause", "ambiguous")
    run("decide", "one", "gold", "--category", "c", "--cause", "gold")
    before = run("agreement", "--json").json
    rows = exported(run)
    assert picked(rows, "label", "source", "votes", "voters", "support", "cause") == {
        "all": ("a", "majority", "3", "3", "1", ""),
        "most": ("a", "majority", "2", "4", "0.5", ""),
        "tie": ("", "unresolved", "0", "4", "", ""),
        "ruled": ("b", "ruling", "1", "3", "", "slip"),
        "odd": ("b", "majority", "2", "3", "0.667", "ambiguous"),
        "one": ("c", "majority", "1", "1", "1", ""),
        "gold": ("c", "ruling", "0", "2", "", "gold"),
    }
    assert (json.loads(rows["tie"]["tied"]), rows["ruled"]["by"]) == (["a", "b"], "lead")
    (counts,) = run("export", "consensus", "one", "-o", "out.csv", "--json").json["questions"]
    assert [counts[key] for key in ("ruled", "voted", "unresolved", "single")] == [2, 4, 1, 1]
    assert run("agreement", "--json").json == before


def test_ingest_reads_the_file_back_and_no_cell_is_a_formula(run):
    load(run, {"=1+1": ["-1", "-1", "2"], "@x": ["2", "2"], "tie": ["2", "-1"], "z": ["2"]})
    run("decide", "one", "z", "--category", "-1", "--by", "+lead")
    cells = [cell for row in exported(run).values() for cell in row.values()]
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]
    frame = annolab.read("out.csv")
    assert dict(zip(frame.object, frame.label, strict=True)) == {"=1+1": "-1", "@x": "2", "z": "-1"}
    receipt = run("ingest", "out.csv", "--db", "new.db", "--json").json
    assert (receipt["added"], receipt["missing"]) == (3, 1)
    assert "inflate" in run("ingest", "out.csv", code=1).stderr


def test_blind_labels_count_unless_revised(run):
    load(run, {"x": "aab", "y": "bbb"})
    load(run, {"x": "abb", "y": "bbb"})
    assert "--revised" in run("export", "consensus", "-o", "out.csv").stdout
    assert (exported(run)["x"]["label"], exported(run, "--revised")["x"]["label"]) == ("a", "b")


def test_a_ruling_stays_when_its_reviewers_are_left_out(run):
    load(run, {"x": "a", "y": "abb"})
    run("decide", "one", "x", "--category", "b")
    assert picked(exported(run, "--without", "ann"), "label", "voters")["x"] == ("b", "0")


def test_ticks_are_settled_one_category_at_a_time(db, run):
    given = {"new": ["a;b", "b;c", "a;c"], "apart": ["a", "b", "c"], "tie": ["a;b", "a"]}
    load(run, given | {"none": ["a", "b", "[]"]}, "--multi", ";", "--empty", "none")
    assert picked(exported(run), "label", "source", "tied", "settled") == {
        "new": ('["a", "b", "c"]', "majority", "", ""),
        "apart": ("", "unresolved", '["a", "b", "c"]', ""),
        "none": ("[]", "majority", "", ""),
        "tie": ("", "unresolved", '["b"]', '["a"]'),
    }


def test_dawid_skene_takes_ticks_one_category_at_a_time(run):
    rows = simulate(0, 60, SKILLS, ["a", "a;b", "b;c", "c"])
    run("ingest", write("labels.csv", rows), "--round", "one", "--multi", ";")
    found = exported(run, "--method", "dawid-skene", "--iterations", 8)
    for category in "abc":
        expected = plain_em([(o, who, category in label) for o, who, label in rows], 8)
        for name, row in found.items():
            sides = {category in label for o, _, label in rows if o == name}
            wins = max(sides, key=expected[name].get)
            assert (category in json.loads(row["label"] or "[]")) == wins


def test_spans_have_none_and_other_questions_still_do(run):
    header = ("object", "reviewer", "label", "question", "start", "end")
    marks = write("marks.csv", [("x", w, "name", "marks", 0, 3) for w in ("ann", "bo")], header)
    run("ingest", marks, "--round", "one")
    assert "spans" in run("export", "consensus", "-o", "out.csv", code=1).stderr
    assert not Path("out.csv").exists()
    run("ingest", write("tone.csv", [("x", "ann", "a", "tone")], header[:4]), "--round", "one")
    assert "No consensus for marks" in run("export", "consensus", "-o", "out.csv").stdout
    assert [(row["question"], row["label"]) for row in read("out.csv")] == [("tone", "a")]


@pytest.mark.parametrize("size", [2, 4, MAX_CANDIDATES + 8])
@pytest.mark.parametrize("seed", range(3))
def test_dawid_skene_follows_its_equations(seed, size):
    rows = simulate(seed, 120, SKILLS, range(size), kept=0.8)
    people = list(SKILLS)
    labels = code_labels(*np.array([(int(o[1:]), people.index(w), x) for o, w, x in rows]).T, size)
    found = dawid_skene(labels, 6)
    expected = plain_em(rows, found.iterations, only_given=size > MAX_CANDIDATES)
    assert len(found.shares) == sum(map(len, expected.values()))
    names = labels.object_ids[found.objects]
    shares = [expected[f"o{name}"][k] for name, k in zip(names, found.categories, strict=True)]
    assert found.shares == pytest.approx(shares, abs=1e-7)


def test_dawid_skene_leaves_a_symmetric_tie_open(run):
    load(run, {"a": "aa", "b": "bb", "x": "ab", "y": "ba"})
    assert picked(exported(run, "--method", "dawid-skene"), "label", "source") == {
        "a": ("a", "dawid-skene"),
        "b": ("b", "dawid-skene"),
        "x": ("", "unresolved"),
        "y": ("", "unresolved"),
    }


def test_dawid_skene_1979_with_all_readings(shared):
    studies = json.loads((shared / "samples/studies/MANIFEST.json").read_text())["sets"]
    expected = next(one for one in studies if one["name"] == "panel_anaesthesia")["computed"]
    rows = read(shared / "samples/studies/panel_anaesthesia/anesthesia.csv")
    item, rater, rating = ([int(row[key]) for row in rows] for key in ("item", "rater", "rating"))
    found = dawid_skene(code_labels(item, rater, np.array(rating) - 1, 4))
    best = found.leading()
    consensus = found.categories[best][np.argsort(found.objects[best])] + 1
    assert found.converged
    assert consensus.tolist() == expected["dawid_skene_consensus"]
    shares = np.bincount(found.categories, found.shares) / 45
    assert shares == pytest.approx(expected["dawid_skene_class_shares"], abs=1e-5)


def test_dawid_skene_1979_first_readings_through_the_command(shared, run):
    path = shared / "samples/studies/panel_anaesthesia/labels.csv"
    run("ingest", path)
    rows = [(r["object"], r["reviewer"], r["label"]) for r in read(path) if r["round"] == "1"]
    expected = {name: (max(p, key=p.get),) for name, p in plain_em(rows, 200).items()}
    assert picked(exported(run, "1", "--method", "dawid-skene"), "label") == expected


def test_refusals_leave_the_store_alone(run):
    load(run, {"x": "aab"})
    assert ".csv" in run("export", "consensus", "-o", "annolab.db", code=2).stderr
    assert "one" in run("export", "consensus", "two", "-o", "out.csv", code=1).stderr
    run("export", "consensus", "-o", "out.csv", "--iterations", 0, code=2)
    with annolab.open() as project:
        with pytest.raises(annolab.UsageError, match="dawid-skene"):
            project.export_consensus("out.csv", method="mace")
        assert project.export_consensus("out.csv", round="one").exported == 1


def test_dawid_skene_leaves_lone_labels_alone(run):
    path = CASES / "production" / "labels.csv"
    run("ingest", path, "--round", "p")
    rows = exported(run, "--method", "dawid-skene", "--question", "topic")
    given = defaultdict(list)
    for row in read(path):
        if row["question"] == "topic":
            given[row["object"]].append(row["label"])
    lone = {name: labels[0] for name, labels in given.items() if len(labels) == 1}
    assert len(lone) == 360
    assert {name: rows[name]["label"] for name in lone} == lone
    assert all(row["label"] in ("", *given[name]) for name, row in rows.items())


@pytest.mark.parametrize("method", ["majority", "dawid-skene"])
@pytest.mark.parametrize("answers", ["abc", ["a", "a;b", "b;c", "c"], range(MAX_CANDIDATES + 8)])
@pytest.mark.parametrize("seed", range(3))
def test_no_answer_is_made_up_and_lone_labels_move_nothing(run, seed, answers, method):
    rows = simulate(seed, 150, SKILLS, list(map(str, answers)), kept=0.5)
    given = defaultdict(list)
    for name, _, label in rows:
        given[name].append(set(label.split(";")))
    multi = ["--multi", ";"] if "a;b" in list(answers) else []
    run("ingest", write("all.csv", rows), "--round", "one", *(multi or ["--type", "nominal"]))
    found = exported(run, "--method", method)
    for name, row in found.items():
        if row["source"] != "unresolved":
            answer = set(json.loads(row["label"])) if multi else {row["label"]}
            assert set.intersection(*given[name]) <= answer <= set.union(*given[name])
            assert answer
    shared = write("shared.csv", [row for row in rows if len(given[row[0]]) > 1])
    run("ingest", shared, "--round", "one", *(multi or ["--type", "nominal"]), "--db", "shared.db")
    without = exported(run, "--method", method, "--db", "shared.db")
    assert without == {name: found[name] for name in without}


def test_a_ruling_holds_in_later_rounds(db, run):
    run("ingest", CASES / "consensus-ignores-ruling" / "w1.csv", "--round", "w1")
    run("decide", "w1", "a1", "--category", "bug")
    run("ingest", CASES / "consensus-ignores-ruling" / "w2.csv", "--round", "w2")
    assert picked(exported(run, "w2"), "round", "label", "source", "votes", "ruled_in") == {
        "a1": ("w2", "bug", "ruling", "0", "w1"),
        "a2": ("w2", "bug", "majority", "1", ""),
    }
    assert set(annolab.read("out.csv")["round"]) == {"w2"}
    assert "1 ruling is from an earlier round" in flat(run("export", "consensus", "-o", "out.csv"))


def test_the_latest_rounds_ruling_stands_and_none_holds_backwards(run):
    names = ["again", "gold", "open", "later"]
    for round_name in ("one", "two", "three"):
        run("ingest", write("l.csv", [(o, round_name, "a") for o in names]), "--round", round_name)
    run("ingest", write("more.csv", [("b", "ann", "b"), ("c", "ann", "c")]), "--round", "one")
    for name in names[:3]:
        run("decide", "one", name, "--category", "b")
    run("decide", "two", "again", "--category", "c")
    run("decide", "two", "gold", "--category", "c", "--cause", "gold")
    run("decide", "two", "open", "--cause", "ambiguous")
    run("decide", "three", "later", "--category", "c")
    expected = {"again": ("c",), "gold": ("c",), "open": ("a",), "later": ("a",)}
    assert picked(exported(run, "two"), "label") == expected
    assert picked(exported(run, "three"), "label") == expected | {"later": ("c",)}


def test_a_ruling_follows_renames_and_an_object_with_a_new_id(run):
    def ingest(round_name, who, label):
        rows = [(f"{round_name}-{c}", who, label, f"A simulated text ruled as {c}.") for c in "abc"]
        file = write("l.csv", rows, ("object", "reviewer", "label", "text"))
        run("ingest", file, "--round", round_name)

    book = "questions:\n  label:\n    categories: [{}, d]\n".format
    add_codebook(run, book("a, b, c"))
    ingest("one", "ann", "d")
    for category in "abc":
        run("decide", "one", f"one-{category}", "--category", category)
    swap = "{id: a, replaces: [b]}, {id: b, replaces: [a]}"
    add_codebook(run, book(swap + ", {id: c1, split_from: c}, {id: c2, split_from: c}"))
    ingest("two", "bo", "d")
    expected = {"two-a": ("b", "ruling"), "two-b": ("a", "ruling"), "two-c": ("d", "majority")}
    assert picked(exported(run), "label", "source") == expected
    ingest("two", "cy", "d")
    run("ingest", write("x.csv", [("x", "di", "d")]), "--round", "two")
    assert set(exported(run, "--reviewers", "di")) == {"two-a", "two-b", "x"}


TIES = {"three": "125", "between": "13", "halves": "1122", "unshared": "1223", "wide": "1155"}


def test_a_tie_on_a_declared_scale_takes_the_median_if_somebody_gave_it(db, run):
    load(run, TIES | {"mode": "1145"}, "--type", "ordinal")
    assert picked(exported(run), "label", "source", "votes", "support", "tied") == {
        "three": ("2", "median", "1", "0.333", ""),
        "between": ("", "unresolved", "0", "", '["1", "3"]'),
        "halves": ("", "unresolved", "0", "", '["1", "2"]'),
        "unshared": ("2", "majority", "2", "0.5", ""),
        "wide": ("", "unresolved", "0", "", '["1", "5"]'),
        "mode": ("1", "majority", "2", "0.5", ""),
    }
    (counts,) = run("export", "consensus", "-o", "out.csv", "--json").json["questions"]
    assert [counts[key] for key in ("voted", "median", "unresolved")] == [3, 1, 3]


def test_an_order_that_is_only_recognised_settles_no_tie(run):
    load(run, TIES)
    assert exported(run)["three"]["source"] == "unresolved"


@pytest.mark.parametrize("seed", range(4))
def test_the_median_goes_by_the_codebooks_values(run, seed):
    rng = random.Random(seed)
    values = dict(zip("vwxyz", rng.sample(range(9), 5), strict=True))
    listed = ", ".join(f"{{id: {name}, value: {value}}}" for name, value in values.items())
    add_codebook(run, f"questions:\n  label:\n    type: ordinal\n    categories: [{listed}]\n")
    given = {f"o{n}": rng.choices("vwxyz", k=rng.randint(1, 7)) for n in range(150)}
    rows = [(o, f"r{n}", x) for o, labels in given.items() for n, x in enumerate(labels)]
    run("ingest", write("labels.csv", rows), "--round", "one")
    for name, row in exported(run).items():
        modes = statistics.multimode(given[name])
        median = statistics.median(values[label] for label in given[name])
        middle = next((label for label in given[name] if values[label] == median), "")
        assert row["label"] == (modes[0] if len(modes) == 1 else middle)
