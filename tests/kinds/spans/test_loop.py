"""A span question through every command, and the browser."""

from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect
from pytest import approx

import annolab
from tests.features.pages.conftest import browser, page, serve  # noqa: F401
from tests.kinds.spans.support import brute_force, only, simulated_spans

SMALL = """object,reviewer,label,start,end,text
d,ann,Colour,2,5,🚀 red lamp
d,bo,Thing,2,10,🚀 red lamp
d,cy,,,,🚀 red lamp
"""


def ingest(run, frame, name):
    frame.to_csv(f"{name}.csv", index=False)
    run("ingest", f"{name}.csv", "--round", name)


def test_the_queue_and_the_card_show_each_reviewers_marks(db, run):
    Path("small.csv").write_text(SMALL)
    run("ingest", "small.csv", "--round", "r1")
    with annolab.open() as project:
        card = str(project.card("r1", "d"))
    for screen in (run("queue").output, card):
        assert "🚀 ⟦Colour: red⟧ lamp" in screen
        assert "🚀 ⟦Thing: red lamp⟧" in screen
        assert "(nothing marked)" in screen
    assert (
        only(run("queue", "--pair", "ann,bo", "--between", "Colour,Thing", "--json"))["queued"] == 1
    )
    run("decide", "r1", "d", "--category", "Thing:6-11", code=1)
    run("decide", "r1", "d", "--category", "Thing:6-10")
    assert only(run("queue", "--json"))["queue"] == []


def test_the_options_of_agreement_and_the_gate(run):
    frame = simulated_spans(range(40)).assign(source=lambda f: f["object"].str.len())
    ingest(run, frame, "r1")
    found = only(run("agreement", "--explain", "--by", "source", "--json"))
    counts = found["explanation"]
    assert 2 * counts["exact_matches"] / counts["spans_compared"] == approx(brute_force(frame)[0])
    assert found["by"][0]["kappa"]["value"] == approx(brute_force(frame[frame["source"] == 2])[0])
    assert only(run("check", "r1.csv", "--json"))["f1_exact"] == found["f1_exact"]
    assert "not corrected for chance" in " ".join(run("agreement", "--methods").output.split())
    assert "Weights do not apply" in run("agreement", "--weights", "linear").output
    assert "spans of text" in " ".join(run("pair", "r1", "ann", "bo").output.split())
    for command in ("agreement", "pairs", "reviewers", "categories"):
        assert "f1_overlap" in run(command, "--csv").output
    run("gate", "--min", 0.2)
    run("gate", "--min", 0.8, code=3)
    run("gate", "--min", round(found["f1_exact"]["value"], 2), code=4)


@pytest.mark.parametrize(
    ("repeated", "fresh", "verdict"),
    [
        (0.6, 0.9, "generalised"),
        (0.6, 0.2, "worse"),
        (0.98, 0.6, "memorised_only"),
        (0.6, 0.6, "no_change"),
    ],
)
def test_verdicts(repeated, fresh, verdict):
    earlier = simulated_spans(range(200))
    parts = [
        simulated_spans(range(40), skill=repeated, seed=1),
        simulated_spans(range(200, 400), skill=fresh, seed=2),
    ]
    result = annolab.compare(earlier, pd.concat(parts))
    found = result.question()
    assert found.verdict == verdict
    exact, overlap = (
        b - a for a, b in zip(brute_force(earlier), brute_force(parts[1]), strict=True)
    )
    assert (found.fresh_gain.value, found.overlap.fresh_gain.value) == approx((exact, overlap))
    assert found.sets["repeated_after"].value == approx(brute_force(parts[0])[0])
    assert "Overlapping F1 on fresh objects" in str(result)


def test_repeated_objects_are_resampled_for_both_rounds_together():
    frame = simulated_spans(range(30))
    found = annolab.compare(frame, frame).question()
    assert (found.verdict, found.repeated_gain.ci) == ("repeat_only", (0, 0))


def test_a_merge_applies_to_earlier_spans_and_a_new_category_was_not_asked(run):
    earlier = simulated_spans(range(30))
    later = simulated_spans(range(30, 60), seed=1).replace({"w": "m", "x": "m", "z": "new"})
    books = ["[w, x, y, z]", "[{id: m, replaces: [w, x]}, y, z, new]"]
    for name, frame, categories in zip(("r1", "r2"), (earlier, later), books, strict=True):
        Path("book.yaml").write_text(
            f"questions:\n  label:\n    type: spans\n    categories: {categories}\n"
        )
        run("codebook", "add", "book.yaml")
        ingest(run, frame, name)
    sets = only(run("compare", "--json"))["sets"]
    assert sets["baseline"]["value"] == approx(
        brute_force(earlier.replace({"w": "m", "x": "m"}))[0]
    )
    assert sets["fresh"]["value"] == approx(brute_force(later[later["label"] != "new"])[0])


@pytest.mark.parametrize(
    "rows", ["d,ann,x,0,2\n", "d,ann,,,\nd,bo,,,\n", "d,ann,x,0,2\nd,bo,,,\nd,cy,,,\n"]
)
def test_every_screen_copes_with_next_to_nothing(run, rows):
    Path("few.csv").write_text("object,reviewer,label,start,end\n" + rows)
    run("ingest", "few.csv", "--round", "r1")
    run("ingest", "few.csv", "--round", "r2", "--repeat")
    assert only(run("agreement", "--json"))["f1_exact"]["ci"] is None
    for command in ("rounds", "pairs", "queue", "reviewers", "categories", "compare"):
        assert run(command).output
        assert run(command, "--json").json
    for option in ("--explain", "--methods", "--fresh"):
        assert run("agreement", option).output
    for command in ("pairs", "queue", "reviewers", "categories"):
        assert run(command, "--fresh").output
    run("gate", "r1", "--min", 0.5, code=4)
    run("report", "-o", "report.html")


@pytest.fixture
def data_to_text(shared, run):
    folder = shared / "samples/studies/panel_spans_data_to_text"
    run("ingest", folder / "spans.csv", folder / "texts.csv", "--round", "r1")
    return pd.read_csv(folder / "spans.csv")


def test_the_data_to_text_study_equals_a_brute_force_count(data_to_text, run):
    found = only(run("agreement", "--json"))
    assert [found[key] for key in ("objects", "reviewers", "labels", "spans")] == [
        12,
        29,
        341,
        1276,
    ]
    assert (found["f1_exact"]["value"], found["f1_overlap"]["value"]) == approx(
        brute_force(data_to_text)
    )
    assert len(only(run("queue", "--json"))["queue"]) == 12
    assert "⟦Contradictory: " in run("queue").output
    run("report", "-o", "report.html")
    assert "<mark" in Path("report.html").read_text()


def test_the_data_to_text_study_in_a_browser(data_to_text, run, serve, page):  # noqa: F811
    page.goto(serve().replace("/?", "/queue?"))
    expect(page.locator("mark").first).to_be_visible()
    name = page.locator("h1").inner_text()
    page.locator("mark").first.click()
    page.keyboard.press("Enter")
    expect(page.locator("#message")).to_contain_text("Saved")
    (first,) = (e for e in only(run("queue", "--ruled", "--json"))["queue"] if e["ruling"])
    assert first["object"] == name
    ((start, end, category),) = first["ruling"]["category"]
    assert any([start, end, category] in answer["spans"] for answer in first["labels"].values())
