"""Writing simulated regions as each tool would."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

import annolab
from tests.tools.support import annotation, result, task, write

TESTS = Path(__file__).parents[2]
CASES = TESTS / "cases" / "answers"
REFERENCE = json.loads((TESTS / "reference" / "regions.json").read_text())
BOX = ["x_min", "y_min", "x_max", "y_max"]
BY_FILE = {"name_pattern": "{reviewer}"}


def figures(*sources, **options):
    return annolab.check(*sources, **options).question()


def simulated_boxes(objects, skill, people=("sim-a", "sim-b", "sim-c", "machine")):
    """Three things are each drawn well with chance `skill`; else loosely, wrongly or never."""
    rng, rows = np.random.default_rng(len(objects)), []
    for number, who, thing in product(objects, people, range(3)):
        error = -1 if rng.random() < skill else rng.integers(3)
        left = 40 * thing + int(rng.integers(2)) + 5 * (error == 1)
        if error != 0 or thing == 0:
            category = "van" if error == 2 else ("car", "bus", "car")[thing]
            source = ("mail", "chat")[number % 2]
            rows.append((f"o{number}", who, source, category, left, number, left + 20, number + 20))
    return pd.DataFrame(rows, columns=["object", "reviewer", "source", "label", *BOX])


def coco(name, images, size=(100, 100), **more):
    """`images` gives each image's annotations, with a `name` for their category."""
    names = sorted(
        {one["name"] for own in images.values() for one in own}, key=lambda n: name[0] + n
    )
    first = sum(name.encode())  # ids belong to one file
    dataset = {
        "images": [
            {"id": n, "file_name": image, "width": size[0], "height": size[1], **more}
            for n, image in enumerate(images, first)
        ],
        "categories": [{"id": n, "name": one} for n, one in enumerate(names, first)],
        "annotations": [
            {"image_id": n, "category_id": first + names.index(one["name"]), **one}
            for n, own in enumerate(images.values(), first)
            for one in own
        ],
    }
    return write(name, json.dumps(dataset))


def bbox(*numbers, name="car", **more):
    return {"name": name, "bbox": list(numbers), **more}


def cvat(who, *images, size=(100, 100)):
    meta = f"<meta><job><id>1</id><assignee><username>{who}</username></assignee></job></meta>"
    listed = "".join(
        f'<image id="{n}" name="{n}.jpg" width="{size[0]}" height="{size[1]}">{shapes}</image>'
        for n, shapes in enumerate(images)
    )
    return write(f"{who}.xml", f"<annotations><version>1.1</version>{meta}{listed}</annotations>")


def element(tag, **given):
    return f"<{tag} label='car' " + " ".join(f"{k}='{v}'" for k, v in given.items()) + "/>"


def shape(kind, size=(100, 100), name="regions", **value):
    sized = {"original_width": size[0], "original_height": size[1]} if size else {}
    labels = {kind: ["car"]} if kind.endswith("labels") else {}
    return result(name, kind, **labels, **value) | sized


def studio(*people, **more):
    """One task, with a list of results for each reviewer."""
    work = (annotation(n, n, *results) for n, results in enumerate(people, 1))
    return write("studio.json", json.dumps([task(1, *work, data={"image": "0.jpg"}, **more)]))


def voc(name, *boxes, size=(100, 100)):
    corners = "<bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax></bndbox>"
    part = f"<part><name>wheel</name>{corners.format(1, 1, 2, 2)}</part>"
    things = "".join(f"<object>{part}<name>car</name>{corners.format(*b)}</object>" for b in boxes)
    sized = "<size><width>{}</width><height>{}</height></size>".format(*size)
    return write(
        name, f"<annotation><filename>{Path(name).stem}.jpg</filename>{sized}{things}</annotation>"
    )


def eaf(name, **tiers):
    times = sorted({time for tier in tiers.values() for _, *ends in tier for time in ends})[::-1]
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{t}" TIME_VALUE="{1000 * t}"/>' for t in times)
    one = (
        '<ANNOTATION><ALIGNABLE_ANNOTATION TIME_SLOT_REF1="t{1}" TIME_SLOT_REF2="t{2}">'
        "<ANNOTATION_VALUE>{0}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>"
    )
    listed = "".join(
        f'<TIER TIER_ID="{tier}">{"".join(one.format(*s) for s in own)}</TIER>'
        for tier, own in tiers.items()
    )
    body = f"<TIME_ORDER>{slots}</TIME_ORDER>{listed}"
    return write(name, f"<ANNOTATION_DOCUMENT>{body}</ANNOTATION_DOCUMENT>")
