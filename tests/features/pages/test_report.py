"""The single-file report, and results in notebooks."""

import re
from collections import Counter
from html import unescape
from itertools import product
from pathlib import Path

import pandas as pd
import pytest

import annolab
from annolab.core.mentions import Mentions
from annolab.kinds.spans import Span
from annolab.kinds.spans.marks import marked_html
from annolab.render.blocks import HeatMap
from annolab.render.html import render
from annolab.store.study import StoredStudy
from benchmarks.production import production
from tests.features.analyses.support import simulated
from tests.labels import PANEL_ROWS, write

NAMES = ("Alice Okafor", "bartholomew@example.org", "Zoë_Q7", "ليلى")
PARTS = ("alice", "okafor", "bartholomew", "zoë", "ليلى", "carmen", "oldname")


def text_of(page):
    page = re.sub(r"<style>.*?</style>|</?bdi>", "", page, flags=re.DOTALL)
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", page)).split())


def read(name="r.html"):
    return Path(name).read_text(encoding="utf-8")


def load(run, name, frame, *options):
    frame.to_csv("round.csv", index=False)
    run("ingest", "round.csv", "--round", name, *options)


def test_the_report_has_the_worked_example_and_its_rulings(db, run):
    run("ingest", write("panel.csv", PANEL_ROWS), "--round", "r1")
    run("decide", "r1", "o3", "--category", "B", "--cause", "slip", "--reason", "Read it again")
    assert run("report", "-o", "r.html", "--json").json["file"] == "r.html"
    text = text_of(read())
    assert "(0.6667 − 0.4583) / (1 − 0.4583) = 0.3846" in text
    assert "one & two 8 50% 0.20" in text
    assert "one 75% 25%" in text
    assert "Ruled: B (slip). Read it again" in text
    assert "--" not in text


def test_the_verdict_comes_first_and_each_round_is_read_once(run, monkeypatch):
    load(run, "r1", simulated(range(150), skill=0.4))
    load(run, "r2", simulated(range(120, 300), skill=0.9, seed=1))
    readings, labels = Counter(), StoredStudy.history

    def counted(study, round_name, question, objects=None):
        readings[round_name] += objects is None
        return labels(study, round_name, question, objects)

    monkeypatch.setattr(StoredStudy, "history", counted)
    run("report", "-o", "r.html")
    assert readings == {"r1": 1, "r2": 1}
    text = text_of(read())
    assert text.index("The gain carries over") < text.index("kappa")
    assert "Fresh objects only" in text
    assert "Repeated, before" in text
    run("report", "r1", "-o", "r.html")
    assert "r2" not in text_of(read())


@pytest.mark.parametrize("stored", [True, False])
def test_an_anonymised_report_names_nobody_and_keeps_its_figures(run, stored):
    rows = [
        (f"{o} of Okafor", NAMES[at], label,
         f"Zoë wrote {o} for Bartholomew", "ALICE told ليلى" + ", says oldname" * stored)
        for o, who, label in PANEL_ROWS
        for at in [["one", "two", "three"].index(who)]
    ]  # fmt: skip
    rows.append((rows[0][0], NAMES[3], "A", rows[0][3], ""))
    file = write("aliceOkafor_labels.csv", rows, "text", "note")
    if stored:
        run("ingest", file, "--round", "Alice's round", "--alias", f"oldname={NAMES[0]}")
        ruling = ["--cause", "slip", "--reason", "Carmen and okafor agree", "--by", "Carmen"]
        run("decide", "Alice's round", "o3 of Okafor", *ruling)
        run("report", "-o", "r.html", "--anonymise", "--without", NAMES[3])
        run("pair", *NAMES[:2], "--report", "pair.html", "--anonymise")
    else:
        run("check", file, "--report", "r.html", "--anonymise", "--without", NAMES[3])
    for name in Path().glob("*.html"):
        page = unescape(read(name)).lower()
        assert [part for part in PARTS if part in page] == []
        assert "barth" not in page
    assert "= 0.3846" in text_of(read())
    assert "[name] told [name]" in text_of(read())


def test_names_are_found_as_words_only():
    mentions = Mentions.of(["Ann", "rater 2", "1", "张伟", "A3KX9QB2"])
    assert mentions.hide("Annual plan: 1 rater") == "Annual plan: 1 rater"
    assert (
        mentions.hide("Rater 2, ann's, 问张伟吧, a3kx9qb2")
        == "[name], [name]'s, 问[name]吧, [name]"
    )
    assert mentions.replace("ask Ann now", None) == "ask ███ now"


def test_check_writes_the_report_with_no_store_and_keeps_its_json_alone(run):
    result = run("check", write("panel.csv", PANEL_ROWS), "--report", "r.html", "--json")
    assert result.json["questions"][0]["labels"] == 24
    assert "Read 24 labels from panel.csv" in text_of(read())
    assert not Path("annolab.db").exists()


def test_the_pair_report_has_its_heat_map_and_bars(panel, run):
    run("pair", "one", "two", "--report", "r.html")
    heat = re.search(r'<table class="heat.*?</table>', read(), re.DOTALL)[0]
    assert text_of(heat) == "A B A 2 4 B 0 2"
    assert "A 75.0% 25.0% 50.0%" in text_of(read())


@pytest.mark.parametrize(
    "rows",
    [
        [("o1", "ann", "A"), ("o2", "ann", "B")],
        [("o1", "ann", "A"), ("o2", "bo", "B")],
        [(o, who, "A") for o in "12" for who in ("ann", "bo", "cy")],
        [("o1", "ann", "A"), ("o1", "bo", "B")],
    ],
)
def test_labels_with_no_kappa_still_get_a_report(run, rows):
    run("check", write("x.csv", rows), "--report", "r.html")
    assert "Agreement report" in read()
    assert not re.search(r"\bnan\b", read())


def test_a_crowd_keeps_the_report_small(run):
    crowd = " ".join(f"w{n}" for n in range(200))
    simulated(range(20), reviewers=crowd).to_csv("x.csv", index=False)
    run("check", "x.csv", "--report", "r.html")
    assert "of 19,900 pairs" in read()
    assert len(read()) < 100_000


def test_bad_outputs_are_refused_and_nothing_is_overwritten(panel, run):
    before = Path("panel.csv").read_bytes()
    assert ".html" in run("report", "-o", "panel.csv", code=2).stderr
    run("check", "panel.csv", "--report", "panel.csv", code=2)
    assert Path("panel.csv").read_bytes() == before
    assert "cannot be written" in run("report", "-o", "nowhere/r.html", code=1).stderr
    assert "--report" in run("check", "panel.csv", "--anonymise", code=2).stderr
    assert "no round" in run("report", "r9", "-o", "r.html", code=1).stderr
    assert not Path("r.html").exists()


def test_results_show_as_tables_and_charts_in_a_notebook(panel):
    with annolab.open() as project:
        assert "<table" in project.agreement(all_coefficients=True)._repr_html_()
        assert text_of(project.pairs()._repr_html_()).count("0.50") >= 4  # map and table
        assert "<svg" in project.reviewers()._repr_html_()
        assert "o3" in project.card("r1", "o3")._repr_html_()
        assert "r.html" in project.report("r.html")._repr_html_()


def test_overlapping_spans_are_marked_on_the_same_characters():
    page = marked_html("😀 a<b cd", [Span(2, 5, "x"), Span(4, 8, "y")])
    found = [(bool(twice), unescape(t)) for twice, t in re.findall(r"<mark( [^>]*)?>(.*?)<", page)]
    assert found == [(False, "a<"), (True, "b"), (False, " cd")]


def test_the_report_drops_hints_for_a_terminal_and_no_word_of_the_users(run):
    category = "odd (annolab codebook draft)"
    rows = [
        (f"o{n}", f"r{who}", ["A", category][(n + who) % 3 == 0])
        for n, who in product(range(9), range(25))
    ]
    run("ingest", write("x.csv", rows), "--round", "r1")
    for name in ("o1", "o2", "o3"):
        run("decide", "r1", name, "--category", "A", "--cause", "slip")
    assert "--top N" in " ".join(run("reviewers").output.split())
    run("report", "-o", "r.html")
    body = Path("r.html").read_text(encoding="utf-8").partition("<body")[2]
    assert re.search(r"<p[^<]*odd \(annolab codebook draft\)", body)
    assert not re.search(r"\s--[a-z]|annolab feedback", body)


def test_names_are_hidden_with_or_without_their_accents(run):
    note = "Zoe Angstrom and José agree, naïvely"
    rows = [("o", "Zoë Ångström", "A", note), ("o", "jose", "B", ""), ("o", "cyd", "B", "")]
    run("ingest", write("x.csv", rows, "note"), "--round", "r1")
    run("report", "-o", "r.html", "--anonymise")
    assert "[name] and [name] agree, naïvely" in Path("r.html").read_text(encoding="utf-8")


def headline():
    return text_of(re.search(r'<p class="answer">.*?</p>', read())[0])


def test_too_few_objects_is_never_the_headline_above_a_clear_kappa(run):
    load(run, "r1", simulated(range(8), skill=0.9))
    load(run, "r2", simulated(range(8, 150), skill=0.95))
    run("report", "-o", "r.html", "--brief")
    assert headline() == "The reviewers agree well enough to meet the target."
    assert "Since r1: too few objects" in text_of(read())


def test_a_target_that_only_repeated_objects_meet_is_not_called_met(run):
    load(run, "r1", simulated(range(150), skill=0.3))
    both = [simulated(range(150), skill=1), simulated(range(150, 170), skill=0.2)]
    load(run, "r2", pd.concat(both), "--repeat")
    run("report", "-o", "r.html", "--brief")
    assert "but not yet on fresh objects alone" in headline()
    assert "Label a round of fresh objects" in text_of(read())


def test_the_first_page_gives_each_models_verdict_on_each_question(run):
    rows = [
        (f"o{n}", who, "xy"[(n // 2 if (who, asked) == ("bot", "tone") else n) % 2], asked)
        for n, who, asked in product(range(60), ("ana", "ben", "cy", "bot"), ("topic", "tone"))
    ]
    run("ingest", write("x.csv", rows, "question"), "--round", "r1", "--models", "bot")
    run("report", "-o", "r.html", "--brief")
    assert 'can stand in for a human on "topic"' in text_of(read())
    assert 'is not shown to be as good as a human on "tone"' in text_of(read())


def test_a_heat_maps_cells_and_rows_can_be_links():
    block = HeatMap("", "", ["<a>"], [["3"]], [[1]], links=[["/q?a&b"]], row_links=["/r"])
    links = re.findall(r'<a [^>]*?href="(.*?)".*?>(.*?)</a>', render([block]))
    assert links == [("/r", "&lt;a&gt;"), ("/q?a&amp;b", "3")]


def test_an_alarm_is_on_the_first_page(run):
    rows = production(1, "drift", weeks=20, reviewers=5, overlap=60, singles=0, change=10)
    run("ingest", write("x.csv", [row[:4] for row in rows], "time"), "--round", "r1")
    run("report", "-o", "r.html", "--brief")
    assert "raise an alarm" in headline()
    assert "Needs attention r00 got worse around" in text_of(read())
    assert "Go on" not in text_of(read())


def test_a_bound_just_short_of_the_target_is_not_rounded_up_to_it(run):
    # Agreement is 3/4 and chance 1/2. Kappa's classic interval is then 0.5 ± t √(3/4 / 167).
    rows = [
        (f"o{n}", who, "xy"[(n + (who == "bo" and n % 8 < 2)) % 2])
        for n, who in product(range(168), ("ann", "bo"))
    ]
    run("ingest", write("x.csv", rows), "--round", "r1")
    run("report", "-o", "r.html", "--brief", "--interval", "classic", "--target", 0.37)
    assert "0.500 [0.368, 0.632] unclear" in text_of(read())


def test_regions_and_their_ruling_are_drawn_and_not_spelt(run):
    rows = [("street", "ann", "car", 20, 10, 60, 50), ("street", "bo", "car", 100, 40, 150, 80)]
    run("ingest", write("x.csv", rows, "x_min", "y_min", "x_max", "y_max"), "--round", "r1")
    run("decide", "r1", "street", "--category", "car:20,10,70,50")
    run("report", "-o", "r.html")
    layers = dict(re.findall(r'data-layer="(\d)"[^>]* d="(.*?)"', read()))
    assert layers == {"0": "M100 40H150V80H100Z", "1": "M20 10H60V50H20Z", "2": "M20 10H70V50H20Z"}
    assert "bo : car × 1 ann : car × 1 the ruling : car × 1" in text_of(read())
    assert "20,10" not in text_of(read())
