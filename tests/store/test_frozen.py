"""Every release opens the stores of all earlier ones, whole. Their labels are simulated.

Each holds the worked example, with a corrected slip, two later concessions, a late label, a model,
an alias, a rename, a ruling and an undone batch; and a second round of ticks and spans.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest

import annolab
from annolab.store import versions
from tests.labels import PANEL_ROWS, counts, kappa, stored
from tests.tools.support import task

FROZEN = Path(__file__).parent / "frozen"
FORMATS = sorted(path.stem for path in FROZEN.glob("*.sqlite"))


def test_the_present_format_is_frozen():
    assert versions.HEAD in FORMATS


def thaw(stem, db):
    if db.startswith("postgresql:"):
        import psycopg

        with psycopg.connect(db) as connection:
            connection.execute(Path(f"{stem}.postgres.sql").read_text())
    else:
        shutil.copy(f"{stem}.sqlite", db)


@pytest.fixture(params=FORMATS)
def frozen(request, db):
    thaw(FROZEN / request.param, db)


def test_its_figures_and_history_are_whole(frozen, run):
    assert kappa("first") == pytest.approx(5 / 13)
    assert kappa("first", revised=True, without="four") == pytest.approx(2 / 3)
    labels = stored("first")
    assert (labels["o20", "four"], labels["o1", "bot"]) == ((None, "A"), ("B", "B"))
    assert {who for _, who in labels} == {"one", "two", "drei", "four", "bot"}
    assert run("agreement", "first", "--json").json["questions"][0]["groups"] == 4
    queue = run("queue", "first", "--json").json["questions"][0]["queue"]
    assert [entry["object"] for entry in queue] == ["o4", "o5", "o6"]
    history = run("history", "o3").stdout
    assert all(
        word in history for word in ("Simulated text of object o3", "unsure", "slip", "lead")
    )
    ticks, spans = run("agreement", "second", "--json").json["questions"]
    assert ticks["alpha_masi"]["value"] == 1
    assert (spans["f1_exact"]["value"], spans["f1_overlap"]["value"]) == (0.5, 1)
    assert "First." in run("codebook", "show", "v1").stdout
    assert [b["batch"] for b in run("batches", "--json").json["batches"] if b["undone"]] == [4]


def test_it_can_still_be_written(frozen, ingest, run):
    assert "--late" in ingest([("o21", "one", "A")], "first", code=1)
    assert counts(ingest([("o5", "2", "B")], "first")) == {"unchanged": 1}
    ingest([(f"n{o}", who, label) for o, who, label in PANEL_ROWS], "third")
    assert kappa("third") == pytest.approx(5 / 13)
    run("undo", 2)
    assert stored("first")["o1", "one"] == ("B", "B")


def test_what_the_second_format_added_is_whole(db, run):
    thaw(FROZEN / "annolab_0002", db)
    (one,) = run("round", "status", "sheets", "--json").json["reviewers"]
    # Of the codebook's two questions, s1 has one answered, and s2 has both skipped.
    assert (one["labelled"], one["sheet"]["skipped"], one["owed"]) == (1, 2, ["s1", "s3"])
    assert stored("tool")["101", "7"] == ("A", None)  # deleted in the tool
    assert run("agreement", "week", "--json").json == run("agreement", "tool", "--json").json
    with annolab.open() as project, project.reading() as study:
        assert study.names(study.prefilled("tool", "label").objects) == ["101", "102"]
        assert [(one.question, one.count) for one in study.rounds()[-1].unmeasured] == [("box", 2)]
        assert [ruling.round_name for ruling in study.rulings("label")] == ["first"]
        text = task(102)["data"]["text"]
        assert study.scrubber.reviewer("8") == "erased-1"
        assert (
            study.scrubber.text(text)
            == study.contents(np.array(study.find(["102"])["102"]))[0].text
            != text
        )
