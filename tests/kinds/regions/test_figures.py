"""The figures for regions, against the reference, real samples and brute force."""

import json
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import annolab
from annolab.core.answers import categories_in
from annolab.kinds.regions import REGIONS
from annolab.kinds.regions.measure import RegionMeasure
from annolab.stats import arrays
from tests.kinds.regions.support import BOX, CASES, REFERENCE, figures, simulated_boxes
from tests.kinds.regions.test_readers import expected_of
from tests.tools.support import answers, load, refusal, write

SETS = {case["name"]: case for case in REFERENCE["regions"]}
MODELS = (("good", 61, 0.98), ("poor", 62, 0.2))  # each one's name, objects and skill
TIMES = ["start_seconds", "end_seconds"]


def table_of(labels):
    def cells(region):
        if "box" in region or "segment" in region:
            names = BOX if "box" in region else TIMES
            return dict(zip(names, region.get("box") or region["segment"], strict=True))
        return {form: json.dumps(region[form]) for form in ("polygon", "mask") if form in region}

    rows = [
        {"object": name, "reviewer": who, "label": region.get("category"), **cells(region)}
        for name, people in labels.items()
        for who, regions in people.items()
        for region in regions or [{"box": [None] * 4} if len(labels) == 1 else {}]
    ]
    pd.DataFrame(rows).to_csv("regions.csv", index=False)
    return "regions.csv"


def hold(found, expected):
    """Compare every figure that is expected, but for the consensus."""
    for name, value in expected.items():
        if name == "pairs":
            pairs = {",".join(pair["reviewers"]): pair for pair in found["pairs"]}
            for pair, own in value.items():
                hold(pairs[pair], own)
        elif name == "split_scores":
            scores = {entry["object"]: entry["score"] for entry in found["queue"]}
            assert {key: scores.get(key, 0) for key in value} == approx(value, abs=1e-6)
            assert max(scores.values()) == approx(max(value.values()), abs=1e-6)
        elif name == "f1_overlap_ci_approximate":
            assert found["f1_overlap"]["ci"] == approx(value, abs=0.03)
        elif name != "consensus":
            ours = found[name]["value"] if name.startswith("f1_") else found[name]
            assert ours == approx(value, abs=1e-6), name
    assert ("area_dice" in found) == ("area_dice" in expected)


@pytest.mark.parametrize("name", SETS)
def test_the_reference(name):
    expected = SETS[name]["expected"]
    report = annolab.check(table_of(SETS[name]["labels"]), iou=expected["iou"], keep_singles=True)
    hold(report.to_dict()["questions"][0], expected)


@pytest.mark.parametrize(
    ("name", "file"),
    [("regions_buildings", "polygons.csv"), ("regions_song_sections", "segments.csv")],
)
def test_real_samples(shared, name, file):
    report = annolab.check(shared / "samples/answers" / name / file, keep_singles=True)
    hold(report.to_dict()["questions"][0], expected_of(shared, name))


def test_the_reference_consensus_as_coco(run):
    run("ingest", table_of(SETS["boxes"]["labels"]), "--round", "r")
    run("export", "consensus", "-o", "agreed.json")
    found = answers(load("agreed.json", reviewer="all"))
    given = answers(load("regions.csv"))
    for name, expected in SETS["boxes"]["expected"]["consensus"].items():
        regions = [{"category": r["category"], "box": r["box"]} for r in expected["regions"]]
        assert found[name, "all"].to_dict() == {"regions": regions}
        own = [answer for (key, _), answer in given.items() if key == name]
        sets = RegionMeasure().sets(own, categories_in(own), None)
        votes = [
            len(rows) for _, rows in sets.clusters(np.zeros(len(own), int), np.arange(len(own)))
        ]
        assert sorted(n for n in votes if 2 * n > len(own)) == sorted(
            r["votes"] for r in expected["regions"]
        )


def test_a_tie_waits_for_a_ruling_which_picks_the_regions_that_stand(run):
    def outline(category, x, side):
        return {"category": category, "polygon": [[x, 0, x + side, 0, x, side]]}

    people = {
        "a": [outline("car", 0, 10), outline("car", 50, 10)],
        "b": [outline("car", 0, 11), outline("bus", 50, 10), outline("bus", 90, 5)],
        "c": [outline("bus", 0, 12)],
    }
    run("ingest", table_of({"o": people}), "--round", "r")

    def written():
        run("export", "consensus", "-o", "out.json")
        dataset = json.loads(Path("out.json").read_text())
        names = {one["id"]: one["name"] for one in dataset["categories"]}
        marks = [(names[one["category_id"]], one["area"]) for one in dataset["annotations"]]
        return dataset["images"][0]["source"], marks

    assert written() == ("unresolved", [("car", 11 * 11 / 2)])
    card = str(annolab.open().card("r", "o"))
    (key,) = {
        word[4:]
        for word in card.split()
        if word[:5] == "bus:#" and word.replace("bus", "car") in card
    }
    run("decide", "r", "o", "--category", f"bus:{key}", "--category", "car:1,1,3,4")
    assert REGIONS.ruling(["car:1", "1", "3", "4", "a:1", "1", "2", "2"], "q").regions[1][:4] == (
        1,
        1,
        3,
        4,
    )
    assert written() == ("ruling", [("car", 6), ("bus", 50)])
    assert "is no region" in run("decide", "r", "o", "--category", "bus:#00000000", code=2).stderr
    assert "segments and shapes" in run("decide", "r", "o", "--category", "bus:1-2", code=2).stderr


def test_the_cases():
    found = figures(CASES / "boxes")
    assert (found.f1_overlap.value, found.outcomes.category) == (0.8, 4)
    assert figures(CASES / "time-segments" / "label-studio.json").kappa.value == approx(4 / 7)
    ends = {"start_column": "Begin Time - ss.msec", "end_column": "End Time - ss.msec"}
    for more in (ends, {}):
        path = CASES / "time-segments" / "seconds.tsv"
        found = figures(path, object_column="File", reviewer_column="Tier", **more)
        assert found.f1_overlap.value == approx(4 / 7)


def best_matching(first, second, least):
    """Try every way for the most matches, then the most overlap. A box is a set of cells."""

    def overlap(one, other):
        share = len(one[1] & other[1]) / len(one[1] | other[1])
        return share if one[0] == other[0] and share >= least else 0

    short, long = sorted((first, second), key=len)
    ways = (list(map(overlap, short, chosen)) for chosen in permutations(long, len(short)))
    return max((sum(map(bool, way)), sum(way)) for way in ways)


@pytest.mark.parametrize("seed", range(4))
def test_crowded_boxes_equal_brute_force_whatever_the_order_and_names(seed, monkeypatch):
    monkeypatch.setattr(arrays, "CHUNK", 60 if seed % 2 else 10**6)
    rng, rows, totals = np.random.default_rng(seed), [], np.zeros(4)
    for number in range(12):
        both = []
        for who in "ab":
            corners = {
                (rng.choice(["x", "y"], p=[0.8, 0.2]), *rng.integers(3, size=2)) for _ in range(5)
            }
            rows += [(f"o{number}", who, name, x, y, x + 6, y + 4) for name, x, y in corners]
            both.append(
                [(n, {(x + i, y + j) for i in range(6) for j in range(4)}) for n, x, y in corners]
            )
        totals += *best_matching(*both, 0.4), best_matching(*both, 0.7)[0], sum(map(len, both)) / 2
    frame = pd.DataFrame(rows, columns=["object", "reviewer", "label", *BOX])
    found = annolab.agreement(frame, iou=0.4).question()
    ours = found.f1_overlap.value, found.f1_tight.value, found.mean_iou
    assert ours == approx((totals[0] / totals[3], totals[2] / totals[3], totals[1] / totals[0]))
    turned = frame.sample(frac=1, random_state=seed).replace({"reviewer": {"a": "z"}})
    assert annolab.agreement(turned, iou=0.4).question().outcomes == found.outcomes


def test_a_mask_meets_a_box_as_its_pixels_squares():
    given = REFERENCE["encodings"]["masks"][1]
    people = {
        "a": [{"category": "x", "mask": {"size": [6, 9], "counts": given["coco_counts"]}}],
        "b": [{"category": "x", "box": [0, 0, 4.5, 6]}],
    }
    shared = sum(row[:4].count("1") + row[4:5].count("1") / 2 for row in given["rows"])
    found = figures(table_of({"o": people}))
    assert (found.mean_iou, found.area_dice) == approx((shared / (54 - shared), shared / 27))
    assert annolab.agreement(annolab.read("regions.csv")).question().mean_iou == found.mean_iou


def test_a_gain_on_fresh_images_is_seen_by_both_f1s(run):
    for name, objects, skill in (("one", range(40), 0.4), ("two", range(30, 90), 0.95)):
        annolab.open().ingest(simulated_boxes(objects, skill, "abc"), round=name)
    found = run("compare", "--json").json["questions"][0]
    assert (found["coefficient"], found["verdict"]) == ("f1_overlap", "generalised")
    assert found["overlap"]["verdict"] == "generalised"
    assert "Tight F1 on fresh objects went" in " ".join(run("compare").stdout.split())


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,NaN,5,5,10,10", "is no region"),
        ("1,1,5,,10,10", "is no region"),
        ("1,1,50,5,10,10", "outside its image"),
        ("1,1,5,5,20,10", "20 × 10 pixels here, but an image of 10 × 10 pixels on line 2"),
    ],
)
def test_a_bad_row_is_refused_with_its_line(row, cause):
    header = f"image,annotator,class,{','.join(BOX)},image_width,image_height"
    message = refusal(write("in.csv", f"{header}\na,ana,x,1,1,5,5,10,10\na,ben,x,{row}\n"))
    assert message.startswith("in.csv, line 3") and cause in message, message


def test_times_are_told_from_offsets():
    def found(start, end, **options):
        text = f"file,coder,code,start,end\nf,ana,x,{start},{end}\nf,ben,x,60,64\n"
        return figures(write("in.csv", text), **options)

    assert found(60, 63).type == "spans"
    assert found(60, 63, type="regions").mean_iou == found("1:00", "00:01:03.0").mean_iou == 0.75
    assert found(60.5, 64).mean_iou == found("6.05E+01", 64).mean_iou == 3.5 / 4


def test_crops_that_were_cut_beforehand_are_classified_and_not_matched():
    rows = [(f"o{n}", who, "xy"[n % 2], n, 0, n + 5, 5) for n in range(6) for who in "ab"]
    frame = pd.DataFrame(rows, columns=["object", "reviewer", "label", *BOX])
    assert figures(frame).type == figures(frame[:4], type="nominal").type == "nominal"
    assert figures(frame, type="regions").f1_overlap.value == 1
    for who, own in frame.groupby("reviewer"):
        own.to_csv(f"{who}.csv", index=False)
    assert figures("a.csv", "b.csv").type == "nominal"


def test_a_model_is_judged_and_gated_by_its_f1_with_the_humans(run):
    humans = simulated_boxes(range(60), 0.8, "abc")
    models = [simulated_boxes(range(n), skill, [who]) for who, n, skill in MODELS]
    pd.concat([humans, *models]).to_csv("all.csv", index=False)
    run("ingest", "all.csv", "--round", "r", "--models", "good,poor")
    found = {m["model"]: m for m in run("judge", "--json").json["questions"][0]["models"]}
    assert (found["good"]["verdict"], found["poor"]["verdict"]) == ("pass", "fail")
    assert found["good"]["departures"] == []
    # With the model as a fourth reviewer, its own F1 is over the same pairings.
    annolab.open("four.db").ingest(pd.concat([humans, models[0]]), round="r")
    members = annolab.open("four.db").reviewers().question().members
    (good,) = (member for member in members if member.reviewer == "good")
    assert found["good"]["kappa"]["value"] == approx(good.f1_overlap.value)
    run("gate", "--model", "good", "--min", 0.7)
    run("gate", "--model", "poor", "--min", 0.7, code=3)
    assert (
        "--min-recall needs"
        in run("gate", "--model", "good", "--min-recall", "car=0.9", code=1).stderr
    )


def test_a_label_is_right_if_every_region_matches_the_rulings(run):
    ends = {"near": [9], "far": [4], "extra": [10, 30]}
    people = {
        who: [{"category": "x", "segment": [0, end]} for end in own] for who, own in ends.items()
    }
    run("ingest", table_of({"o": people}), "--round", "r")
    run("decide", "r", "o", "--category", "x:0-10")
    with annolab.open() as project:
        for iou, right in ((0.5, ["near"]), (0.4, ["far", "near"])):
            scores = project.reviewers(iou=iou).question().accuracy
            assert sorted(one.reviewer for one in scores if one.rulings.correct) == right
        assert [project.feedback(who).total_missed for who in ends] == [0, 1, 1]
