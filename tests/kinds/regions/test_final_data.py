"""From a Label Studio project's images to the next round's tasks and to COCO."""

import json
from pathlib import Path

import pytest

import annolab
from tests.kinds.regions.support import shape
from tests.tools.support import annotation, result, task, write

UPLOADS = [f"/data/upload/1/{n:08x}-{n}.png" for n in range(1, 7)]


def car(x, category="car"):
    drawn = shape("rectanglelabels", (200, 100), x=x, y=10, width=20, height=40)
    drawn["value"]["rectanglelabels"] = [category]
    return drawn


def ingest(round_name, images, first=1):
    """`images` gives each address a list of results for each reviewer."""
    tasks = [
        task(
            number,
            *(annotation(10 * number + who, who, *own) for who, own in enumerate(people, 1)),
            data={"image": image},
        )
        for number, (image, people) in enumerate(images.items(), first)
    ]
    annolab.open().ingest(write(f"{round_name}.json", json.dumps(tasks)), round=round_name)


def coco(run, *command):
    run("export", *command, "-o", "coco.json")
    found = json.loads(Path("coco.json").read_text())
    boxes = found["annotations"]
    return {
        image["file_name"]: [box["bbox"] for box in boxes if box["image_id"] == image["id"]]
        for image in found["images"]
    }


@pytest.mark.parametrize("command", ["consensus", "dataset"])
def test_coco_names_the_file_and_not_the_task(run, command):
    files = {
        "/data/local-files/?d=photos/a%20b.jpg": "photos/a b.jpg",
        "/data/upload/1/0a0a0a0a-c.jpg": "c.jpg",
        "https://images.example/d%20e.jpg?v=2": "https://images.example/d%20e.jpg?v=2",
        **{name: name for name in (f"/data/upload/1/{8 * x}-same.jpg" for x in "01")},
    }
    ingest("one", {image: [[car(10)], [car(10)]] for image in files})
    assert list(coco(run, command)) == list(files.values())


def test_one_coco_file_has_each_settled_image_of_all_rounds_once(run):
    day = result("light", "choices", choices=["day"])
    agreed, split = [[car(10), day], [car(12), day]], [[car(10), car(60), day], [car(10), day]]
    ingest("one", {"a.jpg": agreed, "b.jpg": agreed, "c.jpg": split, "d.jpg": split})
    run("decide", "one", "4", "--category", "car:0,0,10,10")
    ingest("two", {"b.jpg": [[car(50), day]] * 2, "e.jpg": [[day], [day]]}, first=5)
    assert coco(run, "dataset") == {
        "a.jpg": [[22, 10, 40, 40]],
        "b.jpg": [[100, 10, 40, 40]],
        "d.jpg": [[0, 0, 10, 10]],
        "e.jpg": [],
    }
    (found,) = annolab.open().export_dataset("coco.json").questions
    assert found.unresolved == ("3",)
    annolab.open().export_dataset("light.jsonl", question="light")
    row = json.loads(Path("light.jsonl").read_text().splitlines()[0])
    assert [key for key in row if key.endswith("source")] == ["light_source"]
    with pytest.raises(annolab.UsageError, match="Only regions"):
        annolab.open().export_dataset("light.json", question="light")


def test_a_ruling_cannot_take_one_thing_twice():
    # The first reviewer saw two cars, one behind the other.
    ingest("one", {"a.jpg": [[car(10), car(14), car(60)], [car(11), car(61, "van")]]})

    def rule(*lefts, last="car"):
        names = ["car"] * (len(lefts) - 1) + [last]
        boxes = [f"{name}:{x},10,{x + 40},50" for name, x in zip(names, lefts, strict=True)]
        annolab.open().decide("one", "1", category=boxes)

    for twice in ((20, 22), (20, 120, 122)):
        with pytest.raises(annolab.InputError, match='drew the same "car"'):
            rule(*twice)
    rule(20, 28)
    rule(22, 28)
    rule(120, 122, last="van")


@pytest.mark.parametrize("header", ["image", "text"])
def test_uploaded_images_that_were_labelled_are_not_fresh(run, header):
    ingest("one", {image: [[car(10)], [car(10)]] for image in UPLOADS[:4]})
    write("pool.csv", "\n".join([header, *UPLOADS]))

    def drawn(*options):
        run("next", "pool.csv", "--fresh", "all", *options, "-o", "tasks.json")
        return sorted(one["data"]["image"] for one in json.loads(Path("tasks.json").read_text()))

    if header == "image":
        assert drawn() == UPLOADS[4:]
    assert drawn("--repeat", "4") == UPLOADS


def test_the_data_set_matches_regions_at_the_teams_overlap(run):
    ingest("one", {"a.jpg": [[car(10)], [car(18)]]})  # 12 of 28 in common
    assert coco(run, "dataset") == {}
    write("annolab.toml", "iou = 0.4")
    assert coco(run, "dataset") == {"a.jpg": [[28, 10, 40, 40]]}


def test_a_ruling_is_supported_by_those_whose_regions_match_it(run):
    ingest("one", {"a.jpg": [[car(10)], [car(11)], [car(12)], [car(10, "van")]]})
    run("decide", "one", "1", "--category", "car:21,10,61,50")
    run("export", "dataset", "-o", "data.jsonl")
    assert json.loads(Path("data.jsonl").read_text())["regions_support"] == 0.75


def test_a_choice_beside_boxes_is_named_and_not_called_a_mean(run):
    day, night = (result("light", "choices", choices=[name]) for name in ("day", "night"))
    ingest("one", {"a.jpg": [[car(10), day]] * 2, "b.jpg": [[car(10), night], [car(60), night]]})
    assert "The kappa for light is 1.00." in " ".join(run("agreement").stdout.split())
