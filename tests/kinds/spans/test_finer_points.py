"""A least overlap, split entities, and values chosen for spans. Labels are simulated."""

import json

import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import cohen_kappa_score

import annolab
from tests.kinds.regions.support import CASES
from tests.tools.exports import labelbox_label, labelbox_row, radio
from tests.tools.support import annotation, answers, as_lines, load, marked, result, task, write


def test_a_least_overlap_tells_98_shared_characters_from_5(run):
    path = CASES / "overlap-threshold" / "a.csv"
    assert annolab.check(path).question().f1_overlap.value == 1
    found = run("check", path, "--min-overlap", 0.9, "--json").json["questions"][0]
    assert (found["f1_exact"]["value"], found["f1_overlap"]["value"], found["iou"]) == (0, 0.5, 0.9)
    write("annolab.toml", "iou = 0.98\n")
    assert annolab.check(path).question().f1_overlap.value == 0.5
    assert annolab.check(path, iou=0.981).question().f1_overlap.value == 0
    assert "--iou must be above 0" in run("check", path, "--iou", 50, code=2).stderr


def test_a_split_entity_counts_once_and_its_gap_is_not_part_of_it(run):
    path = CASES / "span-fragments" / "brat"
    found = annolab.check(path).question()
    assert (found.spans, found.f1_exact.value, found.f1_overlap.value) == (4, 0.5, 1)
    # "on shelf" has 7 of the 13 characters of "on green shelf".
    shares = [annolab.check(path, iou=iou).question().f1_overlap.value for iou in (7 / 13, 0.54)]
    assert shares == [1, 0.5]
    write("ana/d.ann", "T1\tA 0 2;8 9\tab c\n")
    write("ben/d.ann", "T1\tA 3 7\tgaps\n")
    assert annolab.check("ana", "ben").question().f1_overlap.value == 0
    run("ingest", path, "--round", "r")
    ruling = run("decide", "r", "d1", "--category", "Loc:14-16+27-32", "--json").json["ruling"]
    assert ruling["category"] == [[14, 32, "Loc", [[14, 16], [27, 32]]]]
    run("export", "labels", "-o", "labels.csv")
    assert annolab.check("labels.csv").question().f1_exact.value == 0.5


@pytest.mark.parametrize(
    ("name", "question"), [("brat", "Polarity"), ("label-studio.json", "severity")]
)
def test_spans_that_agree_do_not_hide_attributes_that_differ(name, question):
    report = annolab.check(CASES / "span-attributes" / name)
    assert report.question(question).matched_agreement.value == 0
    assert {one.type: one.kappa.value for one in report.questions} == {"spans": 1, "attributes": -1}
    assert ('cannot measure: "relations"' in str(report)) == (name == "brat")


def test_kappa_on_matched_spans_is_scotts_pi_and_leaves_out_the_unmatched():
    rng, tasks, pairs = np.random.default_rng(0), [], []
    for number in range(30):
        values = np.where(rng.random((2, 3)) < 0.6, rng.choice(list("xyz"), 3), "x").tolist()
        pairs += zip(values[0][:2], values[1][:2], strict=True)
        people = []
        for who, own in enumerate(values):
            places = [(0, 5), (10 + who, 15), (20 + 5 * who, 24 + 5 * who)]
            given = zip(places, own, strict=True)
            chosen = [result("how", "choices", start=a, end=b, choices=[v]) for (a, b), v in given]
            people.append(annotation(2 * number + who, who + 1, marked(0, 5, "Simul"), *chosen))
        tasks.append(task(number, *people, text=f"Simulated message number {number}, at length."))
    found = annolab.check(write("in.json", json.dumps(tasks))).question("how")
    first, second = map(list, zip(*pairs, strict=True))
    # With each pair also taken the other way round, Cohen's kappa is Scott's pi.
    assert found.kappa.value == approx(cohen_kappa_score(first + second, second + first))
    assert found.matched_agreement.value == approx(np.mean(np.equal(first, second)))
    assert found.pairs[0].kappa == found.kappa


def test_a_brat_attribute_with_no_value_is_absent_where_it_is_not_written():
    spans = "T1\tSign 0 2\tab\nT2\tSign 3 5\tcd\nT3\tDrug 6 8\tef\n"
    write("ana/d.ann", spans + "A1\tNegated T1\n")
    write("ben/d.ann", spans)
    assert annolab.check("ana", "ben").question("Negated").matched_agreement.value == 0.5


def test_labelbox_answers_about_a_span():
    span = {"name": "Colour", "location": {"start": 0, "end": 2}}
    label = labelbox_label("ana", objects=[span | {"classifications": [radio("shade", "dark")]}])
    table = load(write("export.ndjson", as_lines([labelbox_row(1, "red lamp", label)])))
    assert [list(own) for own in answers(table, "shade").values()] == [[(0, 3, "dark")]]


@pytest.mark.parametrize("name", ["blank-column.csv", "no-column.csv"])
def test_spans_need_no_category(name):
    found = annolab.check(CASES / "unlabelled-spans" / name).question()
    assert (found.spans, found.f1_exact.value) == (6, approx(2 / 3))


def test_split_spans_and_attributes_come_back_from_a_frame():
    frame = annolab.read(CASES / "span-fragments" / "brat")
    assert annolab.agreement(frame, iou=0.54).question().f1_overlap.value == 0.5
    frame = annolab.read(CASES / "span-attributes" / "brat")
    assert annolab.agreement(frame).question("Polarity").kappa.value == -1
