"""Results with names hidden. All names are made up, and the labels are simulated."""

import json
import re
import unicodedata
from html import unescape
from pathlib import Path

import pytest

import annolab
from tests.features.analyses.support import simulated
from tests.features.loop.test_review import PROMPT, review

CASES = Path(__file__).parents[2] / "cases" / "privacy"


def page_text(name="r.html"):
    page = Path(name).read_text(encoding="utf-8").partition("</style>")[2]
    return unicodedata.normalize("NFC", " ".join(unescape(re.sub("<[^>]+>", " ", page)).split()))


def test_decomposed_accents_and_scripts_without_spaces_are_hidden(run):
    run("check", CASES / "nfd.csv", "--report", "r.html", "--anonymise")
    parts = ["Jürgen", "Müller", "Hélène", "Dupré", "민수", "山田", "Федоров", "Алексе"]
    assert [part for part in parts if part in page_text()] == []
    assert "[name]さんに確認" in page_text()


def test_the_pages_own_words_stay_when_one_is_a_name(run):
    run("check", CASES / "to.csv", "--report", "r.html", "--anonymise")
    assert re.search(r"interval [\d.]+ to [\d.]+", page_text())
    assert "Objects to discuss" in page_text()
    assert "to check" in page_text()
    assert "Minh" not in page_text()


def test_categories_stay_when_they_are_names(run):
    run("check", CASES / "joy.csv", "--report", "r.html", "--anonymise")
    assert re.search("Joy / Hope|Hope / Joy", page_text())
    assert "[name]" not in page_text()
    assert "Adams" not in page_text()


@pytest.fixture
def everywhere(run):
    """Two rounds in which Okafor's name is in every place that a user can write to."""
    book = {
        "questions": {
            "Okafor test": {
                "categories": [
                    {"id": "a", "definition": "As Okafor says", "examples": ["o40 okafor"]},
                    *({"id": name} for name in "bc"),
                ],
                "clauses": {"1": "Ben Okafor had this right: a, not b."},
            }
        }
    }
    Path("book.yaml").write_text(json.dumps(book))
    with annolab.open() as project:
        project.codebook_add("book.yaml")
        for number, objects in enumerate([range(30), range(20, 60)], 1):
            frame = simulated(objects, 0.4, number, "Silva Okafor Tanaka")
            frame = frame.assign(
                object=frame["object"] + " okafor",
                text="Dear Okafor, " + frame["object"],
                note="ask okafor",
                okafor_says="https://okafor.example.org/okafor/" + frame["object"] + ".png",
            )
            project.ingest(frame, round=f"Okafor {number}", type="nominal")
        first = project.queue().question().queue[0].name
        project.decide(None, first, category="c", clause="1", reason="Okafor knows", by="Okafor")
        yield project


def test_a_report_hides_every_place_and_keeps_every_figure(everywhere):
    everywhere.report("plain.html")
    everywhere.report("r.html", "okafor 2", anonymise=True, question="okafor TEST")
    assert "okafor" not in Path("r.html").read_text(encoding="utf-8").lower()
    plain, hidden = (re.findall(r"\d\.\d\d", page_text(name)) for name in ("plain.html", "r.html"))
    assert sorted(plain) == sorted(hidden)
    assert "[name] knows" in page_text()


def test_feedback_and_cards_name_no_colleague(everywhere):
    for entry in everywhere.queue(ruled=True).question().queue[:3]:
        everywhere.decide(None, entry.name, category="a", clause="1")
        card = everywhere.card(None, entry.name, hide_names=True)
        assert not re.search("okafor|silva|tanaka", json.dumps(card.to_dict()).lower())
    feedback = everywhere.feedback("Silva")
    assert "Ben [name] had this right" in " ".join(str(feedback).split())
    assert "okafor" not in json.dumps(feedback.to_dict()).lower()
    assert feedback.reviewer == "Silva"


def test_a_meeting_at_the_terminal_rules_on_objects_whose_ids_are_hidden(everywhere):
    before = everywhere.queue().question().queued
    with review("--hide-names") as terminal:
        screens = terminal.until(PROMPT) + terminal.press("1")
        terminal.press("q", "Ruled on")
    assert "Saved o" in screens
    assert "okafor" not in screens.lower()
    assert everywhere.queue().question().queued == before - 1
