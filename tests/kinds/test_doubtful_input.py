"""Files that could be read wrongly, and rulings that could be slips. All are simulated."""

import json
import random
from itertools import product
from pathlib import Path

import pytest

import annolab
from annolab.core.errors import AnnolabError
from annolab.kinds.numeric import NUMERIC
from tests.kinds.regions.support import BY_FILE, bbox, coco, eaf, figures
from tests.tools.support import write

CAR = bbox(10, 10, 20, 20)


def cars(name, images, spelt="{}.jpg"):
    dataset = json.loads(
        Path(coco(name, {str(n): own for n, own in enumerate(images)})).read_text()
    )
    for n, image in enumerate(dataset["images"]):
        image["file_name"] = spelt.format(f"street{n}")
    return write(name, json.dumps(dataset))


def table(name, header, rows):
    return write(name, "\n".join([header, *(",".join(map(str, row)) for row in rows)]))


def refused(call, *sources, **options):
    with pytest.raises(AnnolabError) as caught:
        call(*sources, **options)
    return caught.value


@pytest.fixture
def project():
    with annolab.Project("study.db") as opened:
        yield opened


@pytest.mark.parametrize("spelt", ["images/{}.jpg", "{}_jpg.rf.0a1b.jpg", "{}"])
def test_one_image_under_two_names_is_one_object(spelt):
    files = cars("ana.json", [[CAR]] * 3), cars("ben.json", [[CAR], [CAR], []], spelt)
    found = figures(*files, **BY_FILE)
    assert (found.objects, found.f1_overlap.value) == (3, pytest.approx(4 / 5))


def test_images_in_different_folders_stay_apart_and_a_lone_reviewer_is_named():
    files = [
        cars(f"{who}.json", [[CAR]] * 5, folder + "/{}.jpg")
        for who, folder in (("ana", "north"), ("ben", "north"), ("cai", "south"))
    ]
    found = figures(*files, **BY_FILE)
    assert (found.objects, found.pairable) == (10, 5)
    assert 'nobody else labelled their objects: "cai"' in " ".join(found.notes)


def test_images_that_come_back_in_another_format_are_not_fresh(project):
    files = [cars(f"{who}.json", [[CAR]] * 6) for who in ("ana", "ben")]
    project.ingest(*files, round="r1", **BY_FILE)
    for who, n in product(("ana", "ben"), range(4, 10)):
        write(f"yolo/{who}/street{n}.txt", "0 0.2 0.2 0.2 0.2")
    write("yolo/classes.txt", "car")
    project.ingest("yolo", round="r2", repeat=True, **BY_FILE)
    assert project.rounds().rounds[-1].fresh == pytest.approx(4 / 6)


def test_a_coco_file_that_stops_early_is_asked_about():
    files = cars("ana.json", [[CAR]] * 12), cars("ben.json", [[CAR]] * 6 + [[]] * 6)
    assert "last 6 of its 12" in refused(figures, *files, **BY_FILE).cause
    assert figures(*files, absent="missing", **BY_FILE).f1_overlap.value == 1
    assert figures(*files, empty="none", **BY_FILE).f1_overlap.value == pytest.approx(12 / 18)


def test_every_screen_says_that_attributes_are_not_measured(project):
    red = CAR | {"attributes": {"occluded": False, "colour": "red"}}
    for name, spelt in (("r1", "{}.jpg"), ("r2", "next-{}.jpg")):
        files = [
            cars(f"{who}.json", [[red], [red] * (who == "ana")], spelt) for who in ("ana", "ben")
        ]
        project.ingest(*files, round=name, **BY_FILE)
    for command in ("agreement", "pairs", "reviewers", "categories", "queue", "rounds", "compare"):
        screen = str(getattr(project, command)())
        assert "car.colour" in screen, command
        assert "occluded" not in screen
    assert "cannot measure" in refused(project.agreement, question="car.colour").cause


def test_boxes_by_corner_and_size_with_no_row_for_nothing_marked():
    rows = [(n, "ana", "car", 10, 10, 20, 20) for n in range(3)]
    rows += [(n, "ben", "car", 10, 10, 20, 16 - n) for n in range(2)]
    path = table("boxes.csv", "image,rater,label,x,y,w,h", rows)
    assert "no row for an object" in str(annolab.check(path))
    assert figures(path).mean_iou == pytest.approx((16 / 20 + 15 / 20) / 2)
    assert figures(path, absent="none").f1_overlap.value == pytest.approx(4 / 5)


@pytest.mark.parametrize(
    ("ends", "spelt"),
    [("onset,offset", "{}.5"), ("start_ms,end_ms", "{}000"), ("start,end", "00:00:{}.500")],
)
def test_times_under_other_headers_are_proposed_as_segments(ends, spelt):
    rows = [
        (f"talk{n}", who, label, spelt.format(at + n), spelt.format(at + n + length))
        for n in range(4)
        for who, length in (("ana", 4), ("ben", 5))
        for label, at in (("nod", 10), ("shake", 30))
    ]
    path = table("times.csv", f"file,rater,label,{ends}", rows)
    reading = refused(figures, path).readings[0]
    assert figures(path, **reading["keywords"]).mean_iou == pytest.approx(4 / 5)


def test_recordings_in_a_folder_for_each_reviewer():
    for who, talk in product(("ana", "ben"), "12"):
        eaf(f"talks/{who}/{talk}.eaf", head=[("nod", 1, 2)])
    assert "{reviewer}/*" in refused(figures, "talks", **BY_FILE).remedy
    assert figures("talks", name_pattern="{reviewer}/*").pairable == 2


def choices(who):
    """Everybody prefers x, on whichever side it stands."""
    rng = random.Random(who)
    return [(f"p{n}", who, *rng.choice(["Axy", "Byx"])) for n in range(40)]


def test_sides_that_differ_from_the_stored_ones_are_refused(project):
    ana, ben = (table(f"{w}.csv", "item,rater,label,one,two", choices(w)) for w in ("ana", "ben"))
    project.ingest(ana, round="r1")
    assert "changed places" in refused(project.ingest, ben, round="r1").cause


def test_a_column_that_says_that_sides_were_swapped_is_noticed():
    rows = [row[:4] for who in ("ana", "ben", "cai") for row in choices(who)]
    assert "swapped" in refused(figures, table("ab.csv", "item,rater,label,layout", rows)).cause
    unrelated = [(item, who, "AB"[len(item) % 2], layout) for item, who, _, layout in rows]
    assert figures(table("ab.csv", "item,rater,label,layout", unrelated)).pairable == 40


def test_a_ruling_ranks_only_the_options_of_its_object(project):
    rows = [("p1", "ana", "alpha > beta"), ("p1", "ben", "beta > alpha")]
    project.ingest(table("ranks.csv", "item,rater,label", rows), round="r1", type="ranking")
    assert "alpha" in refused(project.decide, "r1", "p1", category="alfa > beta").remedy


def test_a_code_for_no_score_is_doubted_when_written_as_a_decimal():
    rows = [(n, who, 3.5 * n + len(who)) for n in range(20) for who in ("ana", "bert")]
    path = table("scores.csv", "item,rater,label", [*rows, (0, "cai", -99.0)])
    assert '"-99.0" is far off' in refused(figures, path).cause


@pytest.mark.parametrize("cell", ["1_0", "\u0661\u0662", "nan", "-inf", "1e31", "1 0", "", "0x1"])
def test_what_is_no_score(cell):
    assert NUMERIC.converted(cell) is None


def test_a_table_that_mixes_fractions_and_pixels_is_refused():
    rows = [(1, "ana", "car", 10, 10, 30, 30), (1, "ben", "car", 0.1, 0.1, 0.3, 0.3)]
    path = table("boxes.csv", "image,rater,label,x_min,y_min,x_max,y_max", rows)
    assert "in fractions here, but in pixels" in refused(figures, path).cause
