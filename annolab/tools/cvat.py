"""CVAT's XML 1.1. Only the export of a job says who worked on it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import inf
from pathlib import PurePath
from xml.etree.ElementTree import Element

import numpy as np

from annolab.core.errors import InputError
from annolab.core.options.reading import ReadOptions
from annolab.ingest.files.sources import Source
from annolab.ingest.raw import Place, RawTable
from annolab.kinds.regions.shapes import (
    Region,
    Size,
    check_pixels,
    ellipse,
    mask_of_edges,
    mask_of_rows,
    polygon,
    rotated_box,
)
from annolab.stats.regions import pixel_runs
from annolab.stats.runs import united
from annolab.tools.files import folders
from annolab.tools.regions import QUESTION, drawn, size_of
from annolab.tools.submissions import Answers, Format, Submissions, choice
from annolab.tools.xml_files import xml_sections

_HOW = 'Give each person a job, assign it, and export each job as "CVAT for images 1.1".'
CVAT = Format(name="cvat", title="CVAT", export=_HOW, name_reviewers=_HOW)
_TAGS = "tag"
_REGIONS = ("box", "polygon", "ellipse", "mask")
_SHAPES = {"points": "sets of points"}
_AUTOMATIC = "automatic annotation"
_UNREACHED = (
    "Images after the last one that was annotated in a job, which count as not seen: {count}. "
    "If they were seen and have nothing to mark, add --empty none."
)
_FRAME = re.compile(r"frame_\d+")  # CVAT names the frames of every video alike
_UNNAMED_VIDEO = (
    "The export of a job does not name its video, so videos are told apart by {}. Name the files "
    "VIDEO_ASSIGNEE.zip or, if all are of one video, add --object-column frame."
)


@dataclass(frozen=True, slots=True)
class _Job:
    """The job that was exported; the defaults describe a task or a project."""

    id: str | None = None
    assignee: str | None = None
    in_subsets: bool = False
    # The videos' names: a project's by task id, and that of a job or a task under `None`.
    videos: Mapping[str | None, str] = field(default_factory=dict)


def read(sources: Sequence[Source], options: ReadOptions) -> RawTable:
    """Read regions, and whole-image tags with their attributes."""
    work = Submissions(CVAT, options)
    for source in sources:
        with work.file(Place(source.name, _stem(source))):
            job, (reached, has_tags) = _Job(), _survey(source, options)
            for position, element in enumerate(xml_sections(source, options, CVAT)):
                if element.tag == "meta":
                    job = _read_meta(element, source, work)
                elif element.tag == "image":
                    work.remarks[_UNREACHED] += 0 < reached <= position
                    _read_image(
                        element, job, work, has_regions=position < reached, has_tags=has_tags
                    )
                elif element.tag == "track":
                    work.skipped["shape"] += len(element)
    return work.table()


def _stem(source: Source) -> str:
    """Every export's file is `annotations.xml`: only the archive's name can say whose it is."""
    return PurePath(source.archive).stem if source.archive else source.stem


def _survey(source: Source, options: ReadOptions) -> tuple[float, bool]:
    """Count the sections whose regions were looked for, and say whether the job gives tags.

    The XML does not tell an image with nothing to mark from one that was never opened, so a job is
    taken to have got as far as the last image that was worked on.
    """
    reached, forms = 0, set[str]()
    for position, element in enumerate(xml_sections(source, options, CVAT), start=1):
        if element.tag == "image" and len(element):
            reached = position
            forms.update(child.tag for child in element)
    if forms.isdisjoint(_REGIONS):
        return 0, True
    return inf if options.empty == "none" else reached, _TAGS in forms


def _read_meta(meta: Element, source: Source, work: Submissions) -> _Job:
    for label in meta.iterfind("*/labels/label"):
        for attribute in label.iterfind("attributes/attribute"):
            question = f"{label.findtext('name')}.{attribute.findtext('name')}"
            if attribute.findtext("input_type") == "text":
                work.questions.free_text.add(question)
    assignee = (meta.findtext("job/assignee/username") or "").strip()
    videos: dict[str | None, str] = {}
    for task in meta.iterfind("project/tasks/task[mode='interpolation']"):
        videos[task.findtext("id")] = task.findtext("source") or task.findtext("name", "")
    if meta.find("task[mode='interpolation']") is not None:
        videos[None] = meta.findtext(".//source") or meta.findtext("task/name", "")
    elif meta.find("job[mode='interpolation']") is not None:
        videos[None] = _video_of_job(meta, source, assignee, work)
    return _Job(meta.findtext("job/id"), assignee or None, meta.find("project") is not None, videos)


def _video_of_job(meta: Element, source: Source, assignee: str, work: Submissions) -> str:
    """Name a job's video by its file's name less the assignee, else by its task."""
    stem = _stem(source)
    if stem == "annotations":  # an archive that was unpacked
        stem = "".join(folders(source)[-1:])
    person = rf"(?<![^\W_]){re.escape(assignee)}(?![^\W_])"
    rest, found = re.subn(person, "", stem, flags=re.IGNORECASE)
    if assignee and found and (video := rest.strip(" ._-")):
        told_by = "the files' names"
    else:
        video, told_by = meta.findtext("job/created", ""), "when their tasks were created"
    if not _is_one_video(work):
        work.remarks[_UNNAMED_VIDEO.format(told_by)] = 1
    return video


def _is_one_video(work: Submissions) -> bool:
    return [name.removeprefix("data.") for name in work.options.object_column] == ["frame"]


def _read_image(
    image: Element, job: _Job, work: Submissions, *, has_regions: bool, has_tags: bool
) -> None:
    name, subset = image.attrib["name"], image.get("subset")
    video = job.videos.get(image.get("task_id")) or job.videos.get(None)
    if job.videos and (frame := _FRAME.match(name)):
        one_video = _is_one_video(work)
        name = f"{video}/{frame[0]}" if video and not one_video else frame[0]
        work.item(name, {"image": name, "subset": subset, "video": video, "frame": frame[0]})
    else:
        in_subset = job.in_subsets and subset not in (None, "", "default")
        work.item(f"{subset}/{name}" if in_subset else name, {"image": name, "subset": subset})
    by_source: dict[str, list[Element]] = defaultdict(list)
    for child in image:
        if child.tag == _TAGS:
            by_source[child.get("source", "manual")].append(child)
        elif child.tag not in _REGIONS:
            work.cannot_measure("shape", child.tag, _SHAPES.get(child.tag, f"{child.tag}s"))
    mended = by_source.pop("semi-auto", [])  # automatic ones that the assignee changed
    own = by_source.pop("manual", []) + mended
    # A job's times change with any edit and say nothing of one label; its id stays the same.
    job_id = job.id and f"job {job.id}"
    answers: Answers = _answers(own) if own or not has_tags else {_TAGS: None}
    prefills = dict.fromkeys(_answers(mended), _AUTOMATIC)
    if has_regions:
        shapes = [child for child in image if child.tag in _REGIONS]
        size = size_of(image.get("width"), image.get("height"))
        answers[QUESTION] = drawn(work, name, _regions(shapes, size, work), size)
        # A suggested shape that was left standing is the assignee's too.
        if any(shape.get("source", "manual") != "manual" for shape in shapes):
            prefills[QUESTION] = _AUTOMATIC
    work.submit(job.assignee, answers, annotation_id=job_id, prefills=prefills)
    if automatic := by_source.pop("auto", None):
        work.predict(_AUTOMATIC, _answers(automatic))
    work.skipped["imported"] += sum(map(len, by_source.values()))


def _answers(tags: list[Element]) -> Answers:
    values: dict[str, list[str]] = defaultdict(list)
    for tag in tags:
        label = tag.attrib["label"]
        values[_TAGS].append(label)
        for attribute in tag.iterfind("attribute"):
            text = attribute.text or ""
            values[f"{label}.{attribute.attrib['name']}"].append(text.replace("__undefined__", ""))
    return {question: choice(found) or None for question, found in values.items()}


def _regions(
    shapes: list[Element], size: Size | None, work: Submissions
) -> Iterator[Region | None]:
    """Read the shapes. Polygons, or masks, of one label and group are one region."""
    wholes: dict[tuple[str, str, object], list[Element]] = defaultdict(list)
    for shape in shapes:
        group = shape.get("group_id", "0") if shape.tag in ("polygon", "mask") else "0"
        wholes[shape.tag, shape.attrib["label"], shape if group == "0" else group].append(shape)
        for attribute in shape.iterfind("attribute"):
            work.skip_about_region(f"{shape.get('label')}.{attribute.get('name')}")
    for (form, label, _), parts in wholes.items():
        given, turn = parts[0].attrib, parts[0].get("rotation", 0)
        if form == "box":
            yield rotated_box(label, [given[key] for key in ("xtl", "ytl", "xbr", "ybr")], turn)
        elif form == "ellipse":
            yield ellipse(label, (given["cx"], given["cy"]), (given["rx"], given["ry"]), turn)
        elif form == "polygon":
            yield polygon(label, [re.split("[,;]", part.attrib["points"]) for part in parts])
        elif size is None:
            raise InputError("A mask is on an image with no size.", "Export it again.")
        elif masks := [found for part in parts if (found := _mask(label, part.attrib, size))]:
            runs = united(np.concatenate([pixel_runs(mask.detail[2:]) for mask in masks]))
            yield mask_of_edges(label, int(size[1]), int(size[0]), runs.ravel())
        else:
            yield None


def _mask(label: str, given: Mapping[str, str], size: Size) -> Region | None:
    """Runs begin with the background, and go by row inside the mask's own box."""
    left, top, width, height = (int(given[key]) for key in ("left", "top", "width", "height"))
    counts = [int(count) for count in given["rle"].split(",")]
    if min(left, top, width - 1, height - 1, *counts) < 0:
        raise ValueError("a mask has no negative measure")
    if left + width > size[0] or top + height > size[1]:
        cause = f"A mask of {width:,} × {height:,} pixels at {left:,}, {top:,} is outside its image"
        raise InputError(f"{cause}, which is {size[0]:,} × {size[1]:,}.", "Export it again.")
    check_pixels(sum(counts), width, height)
    return mask_of_rows(label, size, (left, top, width), pixel_runs(counts).ravel())
