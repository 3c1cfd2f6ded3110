"""CVAT's XML 1.1. Only the export of a job says who worked on it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from annolab.core.errors import InputError
from annolab.core.options.reading import ReadOptions
from annolab.ingest.files.sources import Source
from annolab.ingest.raw import Place, RawTable
from annolab.tools.submissions import Answers, Format, Submissions, choice

_HOW = 'Give each person a job, assign it, and export each job as "CVAT for images 1.1".'
CVAT = Format(name="cvat", title="CVAT", export=_HOW, name_reviewers=_HOW)
_TAGS = "tag"
_SHAPES = {"box": "boxes", "points": "sets of points"}
_AUTOMATIC = "automatic annotation"
_DEEPEST = 20


@dataclass(frozen=True, slots=True)
class _Job:
    """The job that was exported; the defaults describe a task or a project."""

    id: str | None = None
    assignee: str | None = None
    in_subsets: bool = False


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
                    job = _read_meta(element, work)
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


def _read_meta(meta: Element, work: Submissions) -> _Job:
    for label in meta.iterfind("*/labels/label"):
        for attribute in label.iterfind("attributes/attribute"):
            question = f"{label.findtext('name')}.{attribute.findtext('name')}"
            if attribute.findtext("input_type") == "text":
                work.questions.free_text.add(question)
    assignee = (meta.findtext("job/assignee/username") or "").strip()
    return _Job(meta.findtext("job/id"), assignee or None, meta.find("project") is not None)


def _read_image(image: Element, job: _Job, work: Submissions) -> None:
    name, subset = image.attrib["name"], image.get("subset")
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
