"""Regions in each tool's files. All are simulated, but for those read from ../shared."""

import json
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from annolab.kinds.regions.shapes import Region, geometry, mask, mask_of_rows, segment
from tests.kinds.regions.support import (
    BY_FILE,
    CASES,
    REFERENCE,
    bbox,
    coco,
    cvat,
    eaf,
    element,
    figures,
    shape,
    studio,
    voc,
)
from tests.tools.exports import labelbox_label, labelbox_row
from tests.tools.support import answers, as_lines, as_zip, load, refusal, remarks, write

ENCODINGS = REFERENCE["encodings"]
CAR = Region(10, 20, 50, 60, "car")


def listed(table, question=None):
    return {key: list(answer) for key, answer in answers(table, question).items()}


def labelbox(*people, size=(100, 100)):
    labels = (labelbox_label(f"p{n}", objects=own) for n, own in enumerate(people))
    row = labelbox_row(1, "0.jpg", *labels) | {
        "media_attributes": {"width": size[0], "height": size[1]}
    }
    return write("labelbox.ndjson", as_lines([row]))


def test_one_rotated_box_gives_the_same_figures_in_every_encoding():
    given = ENCODINGS["rotated_box"]
    size, corners = given["image"], np.array(given["corners"])
    # The image's upright box round it has an area that needs no clipping to work out.
    (left, top), (right, bottom) = corners.min(axis=0), corners.max(axis=0)
    width, height = right - left, bottom - top
    around = {"x": left / 8, "y": top / 4, "width": width / 8, "height": height / 4}
    shares = np.array([(left + right) / 2, (top + bottom) / 2, width, height]) / [*size, *size]
    write("yolo/ana/0.txt", "0 " + " ".join(map(str, (corners / size).ravel())))
    write("yolo/ben/0.txt", "0 " + " ".join(map(str, shares)))
    outline = {"name": "car", "polygon": [{"x": x, "y": y} for x, y in corners]}
    upright = {"left": left, "top": top, "width": width, "height": height}
    found = [
        figures(
            studio(
                [shape("rectanglelabels", size, **given["label_studio"])],
                [shape("rectanglelabels", size, **around)],
            ),
            iou=0.1,
        ),
        figures(
            cvat("ana", element("box", **given["cvat"]), size=size),
            cvat("ben", element("box", xtl=left, ytl=top, xbr=right, ybr=bottom), size=size),
            iou=0.1,
        ),
        figures(
            coco("a.json", {"0": [bbox(segmentation=[corners.ravel().tolist()])]}, size),
            coco("b.json", {"0": [bbox(left, top, width, height)]}, size),
            iou=0.1,
            **BY_FILE,
        ),
        figures("yolo", iou=0.1, **BY_FILE),
        figures(
            labelbox([outline], [{"name": "car", "bounding_box": upright}], size=size), iou=0.1
        ),
    ]
    assert [one.mean_iou for one in found] == approx([320 * 80 / (width * height)] * 5)
    for name in ("studio.json", "ana.xml"):
        (region,) = next(iter(answers(load(name)).values()))
        assert geometry(region)[0] == approx(corners.ravel().tolist())


def test_one_pair_of_masks_gives_the_same_figures_in_every_encoding():
    both, size = list(zip(("ana", "ben"), ENCODINGS["masks"], strict=True)), (9, 6)

    def as_coco(key):
        return [
            coco(
                f"{key}/{who}.json",
                {"0": [bbox(segmentation={"size": [6, 9], "counts": m[key]})]},
                size,
            )
            for who, m in both
        ]

    expected = {mask("car", 6, 9, m["coco_counts"]) for _, m in both}
    for files, options in (
        (as_coco("coco_counts"), BY_FILE),
        (as_coco("coco_string"), BY_FILE),
        ([cvat(who, element("mask", **m["cvat"]), size=size) for who, m in both], {}),
        ([studio(*([shape("brushlabels", size, rle=m["label_studio_rle"])] for _, m in both))], {}),
    ):
        assert {
            region for own in answers(load(*files, **options)).values() for region in own
        } == expected
        assert figures(*files, iou=0.1, **options).mean_iou == approx(ENCODINGS["mask_iou"])


@pytest.mark.parametrize("seed", range(10))
def test_runs_by_row_become_the_runs_by_column_of_the_same_picture(seed):
    rng, picture = np.random.default_rng(seed), np.zeros((5, 7), int)
    left, top = rng.integers(2, size=2)
    picture[top:, left:] = inner = rng.random((5 - top, 7 - left)) < (0.2, 0.9)[seed % 2]
    edges = np.flatnonzero(np.diff(inner.ravel().astype(int), prepend=0, append=0))
    found = mask_of_rows("a", (7, 5), (left, top, 7 - left), edges)
    counts = geometry(found)["counts"]
    assert np.repeat(np.arange(len(counts)) % 2, counts).tolist() == picture.T.ravel().tolist()
    rows, columns = picture.nonzero()
    assert found[:4] == (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)


def test_shapes_drawn_in_a_real_label_studio():
    """Version 1.23.2 exported these, after a script had drawn them in its editor.

    The places were read off its screen, and the pixels counted by its converter.
    """
    table = load(CASES / "label-studio-drawn.json")

    def on_screen(points):
        return (np.reshape(points, (-1, 2)) * 911 / 400 - [21, 10.5]).ravel().tolist()

    (box,), (oval,) = (answers(table, question)["3", "1"] for question in ("box", "oval"))
    assert on_screen(box.detail) == approx([130, 87, 319, 196, 275, 271, 87, 163], abs=1.5)
    assert on_screen(oval[:4]) == approx([556, 43, 748, 175], abs=1.5)
    brushes = [brush for own in answers(table, "brush").values() for brush in own]
    assert [sum(geometry(brush)["counts"][1::2]) for brush in brushes] == [504, 505]


def test_label_studio_joins_results_by_id_and_finds_a_missing_size():
    place = {"x": 10, "y": 20, "width": 40, "height": 40}
    one = [
        shape("rectangle", name="tool", **place),
        shape("labels", **place),
        shape("choices", name="state", choices=["parked"], **place),
        shape("textarea", name="plate", text=["X1"], **place),
    ]
    backwards = shape("rectanglelabels", None, x=50, y=60, width=-40, height=-40)
    wild = {"model_version": "m", "result": [shape("rectanglelabels", (1, 1), **place | {"x": 90})]}
    table = load(studio([r | {"id": "a"} for r in one], [backwards], [], predictions=[wild]))
    moved = CAR._replace(x_min=90, x_max=130)
    assert listed(table) == {
        ("1", "1"): [CAR],
        ("1", "2"): [CAR],
        ("1", "3"): [],
        ("1", "m"): [moved],
    }
    assert table.reading.skipped == {"answer about a region": 2}


def test_label_studio_frames_include_their_end_and_each_image_is_a_question():
    frames = shape("timelinelabels", None, ranges=[{"start": 3, "end": 5}])
    second = shape("rectanglelabels", name="box", x=10, y=20, width=40, height=40)
    table = load(studio([frames, second | {"item_index": 1}]))
    assert listed(table, "regions") == {("1", "1"): [segment("car", 3, 6)]}
    assert listed(table, "box[1]") == {("1", "1"): [CAR]}


def test_cvat_groups_suggestions_and_images_that_were_not_reached():
    box = element("box", xtl=10, ytl=20, xbr=50, ybr=60, source="auto")
    halves = "".join(
        element("polygon", points=f"{x},0;{x + 5},0;{x},5", group_id=1) for x in (0, 9)
    )
    table = load(cvat("ana", "", box, halves, ""))
    assert [len(own) for own in answers(table).values()] == [0, 1, 1]
    assert "count as not seen: 1" in remarks(table)
    assert table.labels.prefills.to_list() == [None, "automatic annotation", None]
    assert len(answers(load("ana.xml", empty="none"))) == 4
    oval = cvat("ben", element("ellipse", cx=50, cy=50, rx=10, ry=20, rotation=90))
    assert figures(
        oval, cvat("cy", element("box", xtl=30, ytl=40, xbr=70, ybr=60))
    ).mean_iou == approx(np.pi / 4, abs=0.002)


def test_coco_joins_on_names_and_tells_empty_images_from_unseen_ones():
    crowd, flat = bbox(0, 0, 9, 9, iscrowd=1), bbox(4, 4, 0, 5)
    coco(
        "ana/annotations/instances_default.json", {"a": [bbox(10, 20, 40, 40), crowd], "b": [flat]}
    )
    outlined = bbox(10, 20, 40, 40, segmentation=[[10, 20, 50, 20, 10, 60]])
    coco("ben/result.json", {"a": [outlined], "c": []})
    assert "--name-pattern" in refusal("ana", "ben")
    assert "--shape box" in remarks(load("ana", "ben", **BY_FILE))
    table = load("ana", "ben", shape="box", **BY_FILE)
    assert listed(table) == {
        ("a", "ana"): [CAR],
        ("b", "ana"): [],
        ("a", "ben"): [CAR],
        ("c", "ben"): [],
    }
    assert table.reading.skipped == {"crowd of objects": 1, "region with no area": 1}
    together = coco("all.json", {"a": [bbox(10, 20, 40, 40, rater_id="x")]}, rater_list=["x", "y"])
    assert listed(load(together)) == {("a", "x"): [CAR], ("a", "y"): []}


def test_yolo_takes_names_from_each_folder_and_leaves_out_images_with_no_file():
    write("ana/data.yaml", "names:\n  0: no\n  1: car\n")
    write("ana/labels/train/a.txt", "1 0.5 0.5 0.2 0.2\n")
    write("ana/labels/train/b.txt", "0 0.5 0.5 0.2 0.2 0.93\n")
    write("ana/labels/train/c.txt", "")
    members = {"obj.names": "car\nno\n", "train.txt": "data/a.jpg\n", "obj_train_data/c.txt": ""}
    write("ben.zip", as_zip(members | {"obj_train_data/a.txt": "0 0.5 0.5 0.2 0.2"}))
    table = load("ana", "ben.zip", **BY_FILE)
    assert "not seen by them: 1" in remarks(table)
    assert listed(table)["b", "ana"] == [Region(0.4, 0.4, 0.6, 0.6, "no")]
    assert figures("ana", "ben.zip", **BY_FILE).kappa.value == 1
    assert figures("ana", "ben.zip", empty="none", **BY_FILE).kappa.value == approx(2 / 3)
    write("ana/data.yaml", "kpt_shape: [2, 2]\nnames: [bus, car]\n")
    write("ana/labels/train/a.txt", "1 0.5 0.5 0.2 0.2 0.1 0.1 0.9 0.9\n")
    assert figures("ana", "ben.zip", **BY_FILE).mean_iou == 1
    write("ana/labels/train/a.txt", "\n7 0.5 0.5 0.2 0.2\n")
    assert "a.txt, line 2: The list of classes has no number 7" in refusal("ana", **BY_FILE)


def test_an_empty_text_file_among_tables_is_no_yolo_export():
    write("in/notes.txt", "")
    write("in/labels.csv", "object,reviewer,label\n1,ana,x\n1,ben,x\n")
    assert answers(load("in")) == {("1", "ana"): "x", ("1", "ben"): "x"}


def test_voc_reads_objects_and_not_their_parts():
    for who in ("ana", "ben"):
        voc(f"all/{who}/Annotations/a.xml", (10, 20, 50, 60))
    assert listed(load("all", **BY_FILE)) == {("a.jpg", "ana"): [CAR], ("a.jpg", "ben"): [CAR]}


def test_tiers_are_reviewers_or_questions_as_the_options_say():
    wave, talk = [("wave", 1, 3)], [("", 4, 6)]
    name = eaf("t1.eaf", hand_ana=wave, hand_ben=wave, voice_ana=talk, voice_ben=[], default=[])
    eaf("t2.eaf", voice_ben=talk)
    assert '--wide "*"' in refusal(name)
    table = load(name, "t2.eaf", wide="{question}_{reviewer}")
    assert listed(table, "hand") == {("t1", who): [segment("wave", 1, 3)] for who in ("ana", "ben")}
    assert set(answers(table, "voice")) == {("t1", "ana"), ("t2", "ben")}
    assert set(answers(load(name, wide="hand*"))) == {("t1", "hand_ana"), ("t1", "hand_ben")}
    files = eaf("day_1_ana.eaf", hand=wave), eaf("day_1_ben.eaf", hand=[])
    found = listed(load(*files, name_pattern="*_{reviewer}"), "hand")
    assert found == {("day_1", "ana"): [segment("wave", 1, 3)], ("day_1", "ben"): []}


def test_a_short_textgrid_in_utf16():
    values = '0 3 <exists> 2 "TextTier" "pitch" 0 3 1 1.5 "H" "IntervalTier" "ana" 0 3 2 0 1 "" 1 3'
    text = 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n' + "\n".join(values.split())
    table = load(write("a.TextGrid", f'{text}\n"é ""2"""\n'.encode("utf-16")), wide="*")
    assert listed(table) == {("a", "ana"): [segment('é "2"', 1, 3)]}
    assert table.reading.skipped == {"point in time": 1}
    assert "cut short" in refusal(write("a.TextGrid", text), wide="*")


def expected_of(shared, name):
    sets = json.loads((shared / "samples/answers/MANIFEST.json").read_text())["sets"]
    return next(one["expected"] for one in sets if one["name"] == name)


@pytest.mark.parametrize("suffix", ["eaf", "TextGrid"])
def test_the_sample_recording(shared, suffix):
    table = load(
        shared / f"samples/answers/format_elan_praat/MaureenMarvinRobin.{suffix}", wide="*"
    )
    expected = expected_of(shared, "format_elan_praat")["segments"]
    found = {who: list(map(geometry, own)) for (_, who), own in answers(table).items()}
    assert found.keys() == expected.keys()
    assert all(np.allclose(found[who], expected[who], atol=0.001) for who in expected)


def test_the_sample_of_rotated_boxes(shared):
    expected = expected_of(shared, "format_label_studio")
    found = answers(load(shared / "samples/answers/format_label_studio/rotated_boxes.json"))
    outlines = [region.detail[0] for own in found.values() for region in own]
    assert (len(found), len(outlines)) == (expected["tasks"], expected["rotated"])
    assert approx(np.ravel(expected["first_region_corners"]).tolist()) in outlines


HUGE = {"size": [100, 100], "counts": [0, 10**15]}
BAD = {
    "coordinate nan": [
        lambda: coco("x.json", {"a": [bbox(1, float("nan"), 5, 5)]}),
        lambda: coco("x.json", {"a": [bbox(segmentation=[[0, 0, 5, 0, float("nan"), 5]])]}),
        lambda: cvat("x", element("box", xtl=1, ytl=1, xbr=5, ybr=5, rotation="NaN")),
        lambda: write("x/a.txt", "0 0.5 nan 0.1 0.1"),
        lambda: studio([shape("labels", None, start=float("nan"), end=1, channel=0)]),
    ],
    "outside its image": [
        lambda: coco("x.json", {"a": [bbox(60, 60, 90, 90)]}),
        lambda: cvat("x", element("polygon", points="200,0;300,0;200,50")),
        lambda: cvat("x", element("mask", rle="0, 9", left=99, top=0, width=3, height=3)),
        lambda: voc("x/a.xml", (10, 10, 110, 50)),
        lambda: write("x/a.txt", "0 50.5 0.5 20 20"),
        lambda: studio([shape("rectanglelabels", x=90, y=0, width=50, height=5)]),
        lambda: labelbox(
            [{"name": "a", "bounding_box": dict.fromkeys(("top", "left", "width", "height"), 80)}]
        ),
    ],
    "pixels, but": [
        lambda: coco("x.json", {"a": [bbox(segmentation=HUGE)]}),
        lambda: coco("x.json", {"a": [bbox(segmentation={"size": [500, 2], "counts": [1, 999]})]}),
        lambda: cvat("x", element("mask", rle=f"0, {10**15}", left=0, top=0, width=3, height=3)),
        lambda: studio([shape("brushlabels", rle=[255, 255, 255, 252, 57, 27, 255])]),
    ],
    "lacks a number": [lambda: coco("x.json", {"a": [bbox(9, None, 5, 5)]})],
    "ends before it starts": [lambda: coco("x.json", {"a": [bbox(9, 9, -5, 5)]})],
}


@pytest.mark.parametrize(("cause", "make"), [(c, make) for c, all_ in BAD.items() for make in all_])
def test_a_region_that_cannot_be_is_refused_by_name(cause, make):
    name = make()
    message = refusal(name, reviewer="ana")
    assert cause in message and message.startswith(name), message


def test_a_box_may_touch_the_edge_or_be_allowed_past_it():
    assert load(coco("x.json", {"a": [bbox(-0.5, 0, 101, 50)]}), reviewer="ana")
    assert load(coco("x.json", {"a": [bbox(60, 60, 90, 90)]}), reviewer="ana", allow_outside=True)


def test_images_of_two_sizes_are_refused_together_or_in_turn_and_nothing_is_stored(run):
    coco("ana.json", {"a": [bbox(1, 1, 5, 5)]})
    coco("ben.json", {"a": []}, (50, 50))
    write("cy/a.txt", "0 0.5 0.5 0.1 0.1")
    options = "--round", "r", "--name-pattern", "{reviewer}"
    said = " ".join(run("ingest", "ana.json", "ben.json", *options, code=1).stderr.split())
    assert "50 × 50 pixels here, but an image of 100 × 100 pixels in ana.json" in said
    assert not Path("annolab.db").exists()
    run("ingest", "ana.json", *options)
    for name in ("ben.json", "cy"):
        assert "stored labels" in " ".join(run("ingest", name, *options, code=1).stderr.split())
    assert run("agreement", "--json").json["questions"][0]["labels"] == 1
