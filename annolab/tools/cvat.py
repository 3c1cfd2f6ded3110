"""CVAT's XML 1.1. Only the export of a job says who worked on it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from annolab.core.errors import InputError
from annolab.core.options.reading import ReadOptions
from annolab.ingest.files.sources import Source
from annolab.ingest.raw import Place, RawTable
from annolab.tools.files import folders
from annolab.tools.submissions import Answers, Format, Submissions, choice

_HOW = 'Give each person a job, assign it, and export each job as "CVAT for images 1.1".'
CVAT = Format(name="cvat", title="CVAT", export=_HOW, name_reviewers=_HOW)
_TAGS = "tag"
_SHAPES = {"box": "boxes", "points": "sets of points"}
_AUTOMATIC = "automatic annotation"
_DEEPEST = 20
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
    """Read whole-image tags and their attributes."""
    work = Submissions(CVAT, options)
    for source in sources:
        # Every export's file is `annotations.xml`: only the archive's name can say whose it is.
        stem = PurePath(source.archive).stem if source.archive else source.stem
        with work.file(Place(source.name, stem)):
            job = _Job()
            for element in _sections(source, options):
                if element.tag == "meta":
                    job = _read_meta(element, source, work)
                elif element.tag == "image":
                    _read_image(element, job, work)
                elif element.tag == "track":
                    work.skipped["shape"] += len(element)
    return work.table()


def _sections(source: Source, options: ReadOptions) -> Iterator[Element]:
    """Yield the root's children, holding one at a time."""
    open_tags: list[Element] = []
    with source.open_text(options.encoding) as stream:
        try:
            for event, element in iterparse(stream, ("start", "end"), forbid_dtd=True):
                if event == "start":
                    open_tags.append(element)
                    if len(open_tags) > _DEEPEST:
                        raise InputError("It is nested far deeper than CVAT's XML.", _HOW)
                    continue
                open_tags.pop()
                if len(open_tags) == 1:
                    yield element
                    open_tags[0].clear()
        except ParseError as error:
            cause = "The XML is damaged or cut short."
            raise InputError(cause, "Export it again.", line=error.position[0]) from None
        except DefusedXmlException:
            raise InputError("It has a DTD, which CVAT's XML never has.", _HOW) from None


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
    stem = PurePath(source.archive).stem if source.archive else source.stem
    if stem == "annotations":  # an archive that was unpacked
        stem = "".join(folders(source)[-1:])
    person = rf"(?<![^\W_]){re.escape(assignee)}(?![^\W_])"
    rest, found = re.subn(person, "", stem, flags=re.IGNORECASE)
    if assignee and found and (video := rest.strip(" ._-")):
        sign = "the files' names"
    else:
        video, sign = meta.findtext("job/created", ""), "when their tasks were created"
    if not _is_one_video(work):
        work.remarks[_UNNAMED_VIDEO.format(sign)] = 1
    return video


def _is_one_video(work: Submissions) -> bool:
    return [name.removeprefix("data.") for name in work.options.object_column] == ["frame"]


def _read_image(image: Element, job: _Job, work: Submissions) -> None:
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
        else:
            work.cannot_measure("shape", child.tag, _SHAPES.get(child.tag, f"{child.tag}s"))
    mended = by_source.pop("semi-auto", [])  # automatic ones that the assignee changed
    own = by_source.pop("manual", []) + mended
    # A job's times change with any edit and say nothing of one label; its id stays the same.
    job_id = job.id and f"job {job.id}"
    answers: Answers = _answers(own) if own else {_TAGS: None}
    prefills = dict.fromkeys(_answers(mended), _AUTOMATIC)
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
