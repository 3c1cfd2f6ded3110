"""Tasks for Label Studio keep their own field names, lists and addresses."""

import json
from pathlib import Path

import annolab

CASES = Path(__file__).parents[2] / "cases/tools"


def written():
    return [task["data"] for task in json.loads(Path("tasks.json").read_text("utf-8"))]


def exported(case, key):
    tasks = json.loads((CASES / case / "export.json").read_text("utf-8"))
    return {task["data"][key] for task in tasks}


def test_a_repeat_keeps_the_name_of_its_field():
    with annolab.open() as project:
        project.ingest(CASES / "ls-repeat-field-name/export.json", round="r1")
        project.next(None, "tasks.json", repeat=2)
    assert [set(data) for data in written()] == [{"annolab_id", "review"}] * 2
    assert {data["review"] for data in written()} <= exported("ls-repeat-field-name", "review")


def test_a_repeat_keeps_the_address_of_its_upload():
    case = CASES / "ls-repeat-uploaded-image"
    with annolab.open() as project:
        assert project.ingest(case / "export.json", round="r1").columns.fields == ()
        project.next(case / "pool.csv", "tasks.json", text_column="image", fresh=2, repeat=2)
    assert [set(data) for data in written()] == [{"annolab_id", "image"}] * 4
    images = {data["image"] for data in written()}
    assert len(images & exported(case.name, "image")) == 2
    assert sum(image.startswith("https://example.com/") for image in images) == 2


def test_a_list_stays_a_list():
    pool = CASES / "ls-tasks-list-field/pool.json"
    annolab.open().next(pool, "tasks.json", fresh=2)
    given = {task["data"]["id"]: task["data"]["dialogue"] for task in json.loads(pool.read_bytes())}
    assert [data["dialogue"] for data in written()] == [given[d["annolab_id"]] for d in written()]
