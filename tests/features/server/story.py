"""A simulated study from start to end, which any Label Studio must get through."""

from pathlib import Path

import pytest

import annolab
from annolab.tools.label_studio.config import plain_key

CODEBOOK = """
questions:
  tone:
    definition: How does <b>it</b> sound?
    type: ordinal
    categories: [cross, glad]
  why:
    only_if: tone = cross
    type: multi
    categories: [Cost > Price, Cost > $5 fee, Speed]
  score: {type: numeric}
  order: {type: ranking, categories: [a, b, c]}
  place: {type: spans, categories: [thing]}
"""
PEOPLE = ["ana@example.com", "ben@example.com"]
TEXT = "show_" + plain_key("Message text")


def start(codebook=CODEBOOK):
    Path("codebook.yaml").write_text(codebook)
    lines = (
        f"m{n},Simulated message {n}.,A much longer context for number {n}.\n" for n in range(12)
    )
    Path("pool.csv").write_text("id,Message text,context\n" + "".join(lines))
    project = annolab.open()
    project.codebook_add("codebook.yaml")
    return project


def draw(project, name, **options):
    return project.next(
        "pool.csv", name=name, reviewers=PEOPLE, text_column="Message text", **options
    )


def answer(name, kind, value):
    return {"from_name": name, "to_name": TEXT, "type": kind, "value": value}


def results(tone, *more):
    return [answer("tone", "choices", {"choices": [tone]}), *more]


def tasks_of(call, number):
    return call(f"/api/tasks/?project={number}&fields=all", method="GET")["tasks"]


def truths(call, number):
    """Give the values of each task's ground truth, by question."""
    return {
        task["data"]["annolab_id"]: {r["from_name"]: r["value"] for r in annotation["result"]}
        for task in tasks_of(call, number)
        for annotation in task["annotations"]
        if annotation["ground_truth"]
    }


def whole_loop(url, ana, ben, do, title="Simulated"):
    """Ana owns the token, and labels too. `do` calls a method of the project."""
    project = start()
    drawn = draw(project, "pilot", fresh=6, overlap="67%")
    plan = project.push_label_studio(url=url, create=title, dry_run=True)
    assert (plan.project, plan.changes) == (None, {"project": 1, "instructions": 1, "tasks": 6})
    number = do(project.push_label_studio, url=url, create=title).project
    assert project.push_label_studio().changes == {}
    instructions = ana(f"/api/projects/{number}/", method="GET")["expert_instruction"]
    assert "How does &lt;b&gt;it&lt;/b&gt; sound?" in instructions and "&lt;div" not in instructions
    tasks = tasks_of(ana, number)
    assert sorted(task["overlap"] for task in tasks) == [1, 1, 2, 2, 2, 2]
    shared = [task for task in tasks if task["overlap"] == 2]
    names = [task["data"]["annolab_id"] for task in shared]
    assert set(names) == set(drawn.sheets[0].objects) & set(drawn.sheets[1].objects)
    assert do(project.sync).receipts == ()

    def label(call, task, given):
        return call(f"/api/tasks/{task['id']}/annotations/", {"result": given})

    for place, task in enumerate(shared):  # 3 of 4 alike, and half by chance: kappa is 0.5
        for call, tones in ((ana, "ccgg"), (ben, "cggg")):
            rest = [
                answer("score", "number", {"number": place + 0.5}),
                answer("order", "ranker", {"ranker": {"_": ["c"], "ranked_order": ["b", "a"]}}),
            ]
            if tones[place] == "c":
                ticks = ["Cost > $5 fee", "Speed"] if place else ["(none apply)"]
                rest.append(answer("why", "choices", {"choices": ticks}))
            label(call, task, results({"c": "cross", "g": "glad"}[tones[place]], *rest))
    do(project.sync)
    (tone,) = project.agreement("pilot", question="tone").to_dict()["questions"]
    assert tone["coefficients"]["conger"]["value"] == pytest.approx(0.5)
    # Each of eight has a tone, a score, an order and nothing marked; three have a reason.
    status = project.round_status("pilot")
    assert (status.labels, status.shared_out) == (8 * 4 + 3, True)
    assert project.sync().receipts == ()

    ruled = {
        "tone": "cross",
        "why": ["Speed"],
        "score": "2",
        "order": "c > a > b",
        "place": "thing:10-17",
    }
    for question, category in ruled.items():
        project.decide("pilot", names[1], question=question, category=category, cause="slip")
    project.decide("pilot", names[2], question="tone", category="glad", cause="slip")
    draw(project, "second", fresh=1, repeat=4)
    theirs = [task["annotations"] for task in tasks_of(ana, number)]
    do(project.push_label_studio)
    assert truths(ana, number) == {
        names[1]: {
            "tone": {"choices": ["cross"]},
            "why": {"choices": ["Speed"]},
            "score": {"number": 2},
            "order": {"ranker": {"_": [], "ranked_order": ["c", "a", "b"]}},
            "place": {"start": 10, "end": 17, "text": "message", "labels": ["thing"]},
        },
        names[2]: {"tone": {"choices": ["glad"]}},
    }
    assert project.sync().receipts == ()  # a ruling is no label of Ana's

    project.decide("pilot", names[1], question="tone", category="glad", cause="slip")
    project.decide("pilot", names[2], question="tone", withdraw=True)
    do(project.push_label_studio)
    assert {name: given["tone"] for name, given in truths(ana, number).items()} == {
        names[1]: {"choices": ["glad"]}
    }
    tasks = tasks_of(ana, number)
    assert len(tasks) == 11 and sum(len(task["annotations"]) for task in tasks) == 8 + 1
    for task, before in zip(tasks, theirs, strict=False):
        kept = [a for a in task["annotations"] if not a["ground_truth"]]
        assert {a["id"]: a["updated_at"] for a in kept} == {
            a["id"]: a["updated_at"] for a in before
        }

    for task in tasks[6:]:
        label(ben, task, results("glad"))
    lone = next(task for task in tasks if task["overlap"] == 1)
    last = label(ben, lone, results("cross"))
    do(project.sync)
    sizes = [project.round_status(name).labels for name in ("pilot", "second")]
    assert sizes == [35 + 2, 5 * 2]
    ben(f"/api/annotations/{last['id']}/", method="DELETE")
    ana(f"/api/tasks/{tasks[7]['id']}/", method="DELETE")
    found = project.sync()
    assert (found.added, found.deleted, found.deleted_tasks) == (0, 1, 1)
    assert project.sync(full=True).receipts == ()
    return project
