"""What `push` and `sync` must not do, against a simulated Label Studio."""

import json
from pathlib import Path

import pytest

import annolab
from annolab.codebook.parsing import parse_codebook
from annolab.kinds.regions.shapes import Region, Regions, segment
from annolab.tools.label_studio.config import make_config, tag_showing
from annolab.tools.label_studio.rulings import ruling_results
from tests.features.server.story import PEOPLE, draw, results, start, truths
from tests.tools.loopback import PERSONAL, Studio, serving

CODEBOOK = "questions:\n  tone:\n    categories: [cross, glad]\n"
THEIRS = """<View><Text name="t" value="$review"/><Choices name="Tone" toName="t">
<Choice value="Cross"/><Choice value="Glad"/></Choices></View>"""


@pytest.fixture
def studio(monkeypatch):
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", PERSONAL)
    users = [{"id": n, "email": email} for n, email in enumerate(PEOPLE, 1)]
    project = {"id": 1, "label_config": THEIRS, "maximum_annotations": 2}
    with serving(Studio(project | {"expert_instruction": "<p>Be kind.</p>"}, users, [])) as server:
        Path("annolab.toml").write_text(f'[server]\nurl = "{server.url}"\nproject = 1\n')
        yield server


def label(studio, user, task, tone="Glad", **more):
    studio.wait()
    given = [results(tone)[0] | {"from_name": "Tone"}]
    made = studio.signed_in(user)(f"/api/tasks/{task}/annotations/", {"result": given, **more})
    studio.wait()
    return made


def test_a_teams_own_project_keeps_its_interface_its_words_and_its_ground_truth(studio, run):
    project, ana = start(CODEBOOK), studio.signed_in(1)
    draw(project, "pilot", fresh=3)
    studio.drops_imports = True
    assert "still to do: add 3 tasks" in run("push", "label-studio", code=1).stderr
    studio.drops_imports = False
    studio.project["label_config"] = THEIRS.replace("Glad", "Happy")
    with pytest.raises(annolab.InputError, match='does not offer "glad"'):
        project.push_label_studio()
    studio.project["label_config"] = THEIRS
    assert project.push_label_studio().changes == {"tasks": 3}
    assert studio.tasks[0]["data"]["review"].startswith("Simulated message")

    for task in (1, 2, 3):
        label(studio, 1, task)
        label(studio, 2, task, "Cross", ground_truth=task == 1)
    project.sync()
    names = [task["data"]["annolab_id"] for task in studio.tasks]
    for name in names:
        project.decide("pilot", name, category="glad", cause="slip")
    Path("codebook.yaml").write_text(CODEBOOK + "    definition: Simulated.\n")
    project.codebook_add("codebook.yaml")
    pushed = project.push_label_studio()
    assert pushed.changes == {"instructions": 1, "ruling": 2}
    assert [held.name for held in pushed.held_back] == names[:1]
    assert [given["Tone"]["choices"] for given in truths(ana, 1).values()] == [
        ["Cross"],
        ["Glad"],
        ["Glad"],
    ]
    instructions = studio.project["expert_instruction"]
    assert instructions.startswith("<p>Be kind.</p><h1>Codebook v2") and "v1" not in instructions

    edited = studio.tasks[1]["annotations"][-1]
    edited["result"][0]["value"] = {"choices": ["Cross"]}
    project.decide("pilot", names[1], withdraw=True)
    writes = len(studio.writes)
    assert "somebody has edited" in run("push", "label-studio").stdout
    assert len(studio.writes) == writes and studio.project["label_config"] == THEIRS

    Path("export.json").write_text(json.dumps(studio.tasks))
    receipt = annolab.open("other.db").ingest("export.json")
    assert (receipt.rounds, receipt.added, receipt.skipped_by_kind["ruling"]) == (("pilot",), 6, 2)


def test_a_ruling_that_cannot_be_sent_leaves_no_outdated_one(studio):
    project, ana = start(CODEBOOK), studio.signed_in(1)
    draw(project, "pilot", fresh=2)
    project.push_label_studio()
    for task in (1, 2):
        label(studio, 1, task)
    project.sync()
    kept, changed = (task["data"]["annolab_id"] for task in studio.tasks)
    project.decide("pilot", kept, category="cross")
    project.decide("pilot", changed, category="glad")
    project.push_label_studio()
    studio.project["label_config"] = THEIRS.replace("Cross", "Angry")
    project.decide("pilot", changed, category="cross")
    pushed = project.push_label_studio()
    assert [held.name for held in pushed.held_back] == [changed]
    assert truths(ana, 1) == {kept: {"Tone": {"choices": ["Cross"]}}}


def test_sync_reads_only_what_changed_and_misses_nothing(studio, run, db):
    ana = studio.signed_in(1)
    titles = [
        "A title.",
        "A title.",
        "A title that is longer than all the reviews together.",
        *"abcd",
    ]
    data = [{"review": f"Simulated text {n}.", "title": title} for n, title in enumerate(titles)]
    ana("/api/projects/1/import", [{"data": one} for one in data])
    first = [label(studio, user, task) for task in (1, 2) for user in (1, 2)]
    assert "--round NAME" in run("sync", code=2).stderr
    project = annolab.open()
    assert project.sync(round="one").added == 4
    assert "Nothing is new" in run("sync", "--round", "one").stdout

    label(studio, 1, 3)
    ana(
        f"/api/annotations/{first[0]['id']}/",
        {"result": label(studio, 2, 3, "Cross")["result"]},
        "PATCH",
    )
    ana(f"/api/annotations/{first[3]['id']}/", method="DELETE")
    studio.wait()
    assert project.sync(round="two", dry_run=True).deleted == 1
    found = project.sync(round="two")
    assert (found.tasks_read, found.added, found.changed, found.deleted) == (3, 2, 1, 1)
    assert [project.round_status(name).objects for name in ("one", "two")] == [2, 1]
    assert "undo" not in str(found)  # one edit is a large share of the few tasks that were read

    # The server stamps no task when predictions are imported.
    guess = {"model_version": "bot", "result": first[0]["result"]}
    studio.tasks[0] |= {"predictions": [guess], "total_predictions": 1}
    (receipt,) = project.sync(round="two").receipts
    assert (receipt.added, receipt.models) == (1, ("bot",))
    project.undo(receipt.batch)
    assert project.sync(round="two").added == 1

    project.decide("two", "3", category="Cross", cause="slip")
    project.push_label_studio()
    assert [a["ground_truth"] for a in studio.tasks[2]["annotations"]] == [False, False, True]
    studio.tasks[2] |= {"data": {"review": "Another server's third task."}, "annotations": []}
    assert project.push_label_studio().changes == {}


def test_a_first_span_and_an_alias_reach_the_tasks_that_did_not_change(studio):
    studio.project["label_config"] = THEIRS.replace(
        "</View>", '<Labels name="at" toName="t"/></View>'
    )
    ana, project = studio.signed_in(1), annolab.open()
    ana("/api/projects/1/import", [{"data": {"review": f"Simulated {n}."}} for n in range(2)])
    label(studio, 1, 1)
    assert project.sync(round="one").added == 1
    span = {"from_name": "at", "value": {"start": 0, "end": 9, "labels": ["thing"]}}
    label(studio, 1, 2, result=[span])
    assert project.sync(round="one").added == 2  # the span, and none on the first task
    project.sync(round="one", alias={PEOPLE[0]: "Ana"})
    assert [person.reviewer for person in project.round_status().reviewers] == ["Ana"]


def test_the_interface_follows_the_codebook_once_the_earlier_round_is_done(studio):
    project, studio.project = start(CODEBOOK), {}
    draw(project, "one", fresh=1)
    project.push_label_studio(create="Simulated")
    label(studio, 1, 1)
    Path("codebook.yaml").write_text(
        CODEBOOK.replace("glad", "glad, calm") + "  n: {type: numeric}"
    )
    project.codebook_add("codebook.yaml")
    draw(project, "two", fresh=1)
    with pytest.raises(annolab.InputError, match='"one" are still to be labelled'):
        project.push_label_studio()
    label(studio, 2, 1)
    assert project.push_label_studio().changes == {"interface": 1, "instructions": 1, "tasks": 1}
    label(studio, 1, 2, "calm")
    assert [(r.rounds, r.added) for r in project.sync().receipts] == [(("one",), 2), (("two",), 1)]


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("SSL_CERT_FILE", "missing.pem", "SSL_CERT_FILE"),
        ("SSL_CERT_FILE", "annolab.toml", "SSL_CERT_FILE"),
        ("https_proxy", "gopher://ana:hunter2@127.0.0.1", "proxy settings"),
        ("https_proxy", "http://ana:hunter2@127.0.0.1:port", "proxy settings"),
    ],
)
def test_settings_that_cannot_be_used_get_a_message(
    studio, run, monkeypatch, variable, value, cause
):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv(variable, value)
    said = run("sync", "--url", studio.url.replace("http", "https"), "--project", 1, code=1).output
    assert cause in said and "hunter2" not in said


def test_regions_get_boxes_on_an_image_or_a_reason():
    book = parse_codebook(CODEBOOK + "  car:\n    type: regions\n    categories: [red]\n", "book")
    assert "no address of an image" in make_config(book, {"text": "Text"}, {}, {})[1][0]
    config, notes = make_config(book, {"url": tag_showing("url", ["/data/upload/1/a.PNG"])}, {}, {})
    box = Regions([Region(40, 50, 140, 200, "red")], (400, 200))
    (result,) = ruling_results({"car": box}, config, book, {})
    sides = {"x": 10, "y": 25, "width": 25, "height": 75, "rotation": 0}
    assert (notes, result["value"]) == ([], sides | {"rectanglelabels": ["red"]})


def test_a_ruling_on_a_recording_is_sent_as_segments():
    book = parse_codebook("questions:\n  who:\n    type: regions\n    categories: [host]\n", "book")
    config, _ = make_config(book, {"url": tag_showing("url", ["/data/upload/1/a.wav"])}, {}, {})
    (result,) = ruling_results({"who": Regions([segment("host", 1.5, 4)])}, config, book, {})
    assert result["value"] == {"start": 1.5, "end": 4, "channel": 0, "labels": ["host"]}


def test_the_overview_knows_that_a_pushed_round_was_shared_out(studio):
    project = start(CODEBOOK)
    draw(project, "pilot", fresh=6, overlap="67%")
    project.push_label_studio()
    for number, task in enumerate(studio.tasks, 1):
        for user in (1, 2)[: task["overlap"]]:
            label(studio, user, number)
    project.sync()
    latest = project.overview().latest
    assert (latest.labels, [person.missing for person in latest.reviewers]) == (10, [0, 0])
    assert latest == project.round_status()


def test_a_skip_that_is_the_only_news_settles_a_debt(studio):
    project = start(CODEBOOK)
    draw(project, "pilot", fresh=3)
    project.push_label_studio()
    for user, task in ((1, 1), (1, 2), (1, 3), (2, 1), (2, 2)):
        label(studio, user, task)
    project.sync()
    assert [one.missing for one in project.round_status().reviewers] == [1, 0]
    label(studio, 2, 3, was_cancelled=True)
    project.sync()
    assert [one.missing for one in project.round_status().reviewers] == [0, 0]
