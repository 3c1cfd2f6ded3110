"""COCO's JSON, with a file for each reviewer or a rater on each annotation."""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Sized
from itertools import islice
from typing import Any

from annolab.core.errors import InputError
from annolab.core.options.reading import ReadOptions
from annolab.ingest.cells import cell_text
from annolab.ingest.files.json_values import json_batches
from annolab.ingest.files.sources import Source
from annolab.ingest.raw import RawTable
from annolab.kinds.regions.shapes import Region, box, mask, polygon, rotated_box
from annolab.tools.files import Record
from annolab.tools.regions import QUESTION, drawn, owners_place, size_of
from annolab.tools.submissions import Format, Submissions

COCO = Format(
    name="coco",
    title="COCO",
    export='Give a file with "images", "categories" and "annotations" for each reviewer.',
)
_OUTLINES = (
    "Regions read by their segmentation: {count}. --shape box compares the boxes round them."
)
_FEWEST_LEFT = 5  # images with no mark at the end of a file, before they look unfinished
_UNLIKELY = 0.001  # the chance of so long a run of them, going by the images before it
_BUILT_IN = ("occluded", "rotation", "track_id", "keyframe")  # CVAT gives every shape these
_MOST_GROUPS = 12  # of five bits, in one packed count


def read(sources: Sequence[Source], options: ReadOptions) -> RawTable:
    """Read each annotation's segmentation or, if it has none, its box."""
    work = Submissions(COCO, options)
    for source in sources:
        with work.file(owners_place(source, by_folder=False)):
            text = source.read_text(options.encoding)
            for batch in json_batches([text], source.name, options.limits):
                for dataset in batch.values:
                    _read_dataset(dataset, work)
    return work.table()


def _read_dataset(dataset: Record, work: Submissions) -> None:
    images, categories = (_by_id(dataset[key], key, work) for key in ("images", "categories"))
    names = {key: cell_text(category["name"]) or "" for key, category in categories.items()}
    marked: dict[Any, dict[Any, list[Record]]] = {key: defaultdict(list) for key in images}
    for annotation in dataset["annotations"]:
        image, category = annotation["image_id"], annotation["category_id"]
        if image not in images or category not in names:
            what = f"category {category}" if image in images else f"image {image}"
            raise work.error(f"An annotation is of {what}, which is not listed.", COCO.export)
        marked[image][annotation.get("rater_id", annotation.get("rater"))].append(annotation)
    has_raters = any(rater is not None for raters in marked.values() for rater in raters)
    seen = len(images) if has_raters else _reached(list(marked.values()), work)
    for key, image in islice(images.items(), seen):
        name = (image.get("file_name") or image["coco_url"]).replace("\\", "/")
        folder, _, file = name.rpartition("/")
        keeps_file = folder or work.options.object_column
        work.item(name, {"image": name, "file": file if keeps_file else None})
        size = size_of(image.get("width"), image.get("height"))
        raters = [*image.get("rater_list", ()), *marked[key]] if has_raters else [None]
        for rater in dict.fromkeys(raters):
            shapes = _shapes(marked[key][rater], names, work)
            work.submit(rater, {QUESTION: drawn(work, name, shapes, size)})


def _reached(marks: Sequence[Sized], work: Submissions) -> int:
    """Count the images that a reviewer saw: a task's export lists those still to do as well."""
    done = max((at for at, own in enumerate(marks, 1) if own), default=0)
    left, bare = len(marks) - done, (sum(not own for own in marks[:done]) + 1) / (done + 2)
    if work.options.empty == "none" or left < _FEWEST_LEFT or bare**left > _UNLIKELY:
        return len(marks)
    if work.options.absent != "missing":
        raise work.error(
            f"Nothing is marked on the last {left:,} of its {len(marks):,} images.",
            "If its reviewer never saw them, add --absent missing. If they saw them and marked "
            "nothing, add --empty none.",
        )
    work.remarks["Images after a reviewer's last mark, which count as not seen: {count}."] += left
    return done


def _by_id(entries: list[Record], what: str, work: Submissions) -> dict[Any, Record]:
    found = {entry["id"]: entry for entry in entries}
    if len(found) < len(entries):
        remedy = "If files were joined, give them one by one: ids belong to one file."
        raise work.error(f"Two of its {what} have the same id.", remedy)
    return found


def _shapes(
    annotations: list[Record], names: dict[Any, str], work: Submissions
) -> Iterator[Region | None]:
    for annotation in annotations:
        get, category = annotation.get, names[annotation["category_id"]]
        more = get("attributes")
        for name in more.keys() - _BUILT_IN if isinstance(more, dict) else ():
            work.skip_about_region(f"{category}.{name}")
        # CVAT, which adds attributes, calls every mask a crowd.
        if get("iscrowd") and "attributes" not in annotation:
            work.skipped["crowd of objects"] += 1
        elif (outline := get("segmentation")) and not (work.options.shape and get("bbox")):
            work.remarks[_OUTLINES] += not work.options.shape
            yield _outline(category, outline)
        else:
            x, y, width, height = map(float, annotation["bbox"])
            if isinstance(more, dict) and more.get("rotation"):
                yield rotated_box(category, (x, y, x + width, y + height), more["rotation"])
            else:
                yield box(category, x, y, x + width, y + height)


def _outline(category: str, outline: Any) -> Region | None:
    if isinstance(outline, list):
        return polygon(category, outline if isinstance(outline[0], list) else [outline])
    (height, width), counts = outline["size"], outline["counts"]
    return mask(category, height, width, _unpacked(counts) if isinstance(counts, str) else counts)


def _unpacked(text: str) -> list[int]:
    """Read packed runs: five bits a character, and from the fourth on, the change from two back.

    >>> _unpacked("0g01")
    [0, 23, 1]
    """
    counts: list[int] = []
    value = groups = 0
    for character in text:
        bits = ord(character) - ord("0")
        if not 0 <= bits < 64 or groups == _MOST_GROUPS:
            raise InputError("A mask's runs are not packed as COCO packs them.", "Export it again.")
        value, groups = value | (bits & 31) << 5 * groups, groups + 1
        if not bits & 32:
            if bits & 16:
                value -= 1 << 5 * groups
            counts.append(value + (counts[-2] if len(counts) > 2 else 0))
            value = groups = 0
    return counts
