"""Writing a consensus of regions as a COCO data set."""

from collections.abc import Sequence
from typing import Any

from annolab.core.errors import InputError
from annolab.core.kinds import as_json
from annolab.kinds.regions import REGIONS
from annolab.kinds.regions.measure import RegionMeasure
from annolab.kinds.regions.shapes import FRACTIONS, Regions, geometry

_AS_CSV = "End the file's name in .csv."


def as_coco(
    names: Sequence[str], files: Sequence[str], answers: Sequence[Regions], sources: Sequence[str]
) -> str:
    """Write each object's regions. `sources` says how each object was settled."""
    if any(answer.size == FRACTIONS for answer in answers):
        raise InputError("COCO needs pixels, and YOLO's files give no image's size.", _AS_CSV)
    categories = sorted({name for answer in answers for name in REGIONS.categories(answer)})
    sets = RegionMeasure().sets(answers, categories, None)
    if sets.timed.any():
        raise InputError("COCO has no place for segments of time.", _AS_CSV)
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    objects = zip(names, files, answers, sources, strict=True)
    for number, (name, file, answer, source) in enumerate(objects, 1):
        size = dict(zip(("width", "height"), answer.size or (), strict=False))
        images.append({"id": number, "file_name": file, **size, "object": name, "source": source})
        for region in answer:
            row, (left, top, right, bottom) = len(annotations), region[:4]
            annotations.append(
                {
                    "id": row + 1,
                    "image_id": number,
                    "category_id": int(sets.categories[row]) + 1,
                    "bbox": [left, top, right - left, bottom - top],
                    "segmentation": geometry(region) if region.detail else [],
                    "area": float(sets.areas[row]),
                    "iscrowd": 0,
                }
            )
    return as_json(
        {
            "info": {"description": "A consensus of reviewers' regions"},
            "categories": [{"id": at, "name": name} for at, name in enumerate(categories, 1)],
            "images": images,
            "annotations": annotations,
        }
    )
