"""YOLO's text files: one for each image, in a folder for each reviewer."""

from collections.abc import Iterator, Mapping, Sequence

import yaml

from annolab.core.errors import InputError
from annolab.core.options.reading import ReadOptions
from annolab.ingest.collector import Collector
from annolab.ingest.files.sources import Source
from annolab.ingest.raw import RawTable
from annolab.kinds.regions.shapes import FRACTIONS, Region, box, polygon
from annolab.tools.detection import YOLO_NAMES, yolo_side_file
from annolab.tools.files import beside
from annolab.tools.image_folders import ImageFiles
from annolab.tools.regions import A_FOLDER_EACH, drawn
from annolab.tools.submissions import Format, Submissions

YOLO = Format(name="yolo", title="YOLO", export=A_FOLDER_EACH, name_reviewers=A_FOLDER_EACH)
_NUMBERED = "No list of classes was found, so a number is taken to mean the same in every folder."
_LEVELS = 3  # the list may be this near: NAME/labels/train/image.txt
Classes = tuple[Mapping[int, str] | None, bool]  # the names, and whether key points follow a box


def read(sources: Sequence[Source], options: ReadOptions) -> RawTable:
    """Read boxes and outlines, named by the nearest list of classes."""
    work = Submissions(YOLO, options)
    files, given = ImageFiles(work), {source.parts: source for source in sources}
    labels = [source for source in sources if not yolo_side_file(source)]
    if not any(source.head.strip() for source in labels):
        if named := next((source for source in sources if source.named), None):
            raise InputError("It holds no labels.", "Check the path.", file=named.name)
        return Collector(YOLO.name, options).table()  # a stray file among tables
    lists: dict[tuple[str, ...], Classes] = {}
    for source in labels:
        if source.parts[:-1] not in lists:
            lists[source.parts[:-1]] = _classes(source, given, options)
        with work.file(files.place(source)):
            shapes = _shapes(source.read_text(options.encoding), lists[source.parts[:-1]], work)
            files.add(source.stem, drawn(work, source.stem, shapes, FRACTIONS))
    work.remarks[_NUMBERED] = any(names is None for names, _ in lists.values())
    return files.table()


def _classes(
    source: Source, given: Mapping[tuple[str, ...], Source], options: ReadOptions
) -> Classes:
    nearby = (
        given.get((*source.parts[: -1 - up], name)) or beside(source, {}, *[".."] * up, name)
        for up in range(_LEVELS)
        for name in YOLO_NAMES
    )
    if (listing := next(filter(None, nearby), None)) is None:
        return None, False
    text = listing.read_text(options.encoding)
    if listing.suffix != ".yaml":
        return dict(enumerate(map(str.strip, text.strip().splitlines()))), False
    try:
        settings = yaml.load(text, yaml.BaseLoader)  # which leaves a class called "no" as text
        names = settings["names"]
        pairs = names.items() if isinstance(names, dict) else enumerate(list.copy(names))
        return {int(key): str.strip(name) for key, name in pairs}, "kpt_shape" in settings
    except (yaml.YAMLError, LookupError, TypeError, ValueError, RecursionError):
        cause = 'It does not list the classes under "names".'
        raise InputError(cause, "Mend it, or remove it.", file=listing.name) from None


def _shapes(text: str, classes: Classes, work: Submissions) -> Iterator[Region | None]:
    names, has_points = classes
    for line in filter(str.strip, work.each(enumerate(text.splitlines(), start=1))):
        number, *values = map(float, line.split())
        if names is not None and number not in names:
            raise InputError(f"The list of classes has no number {number:g}.", "Mend either.")
        category = f"{number:g}" if names is None else names[int(number)]
        if has_points:
            work.skipped["key points"] += 1
        # A prediction ends in its confidence.
        values = values[:4] if has_points else values[: len(values) // 2 * 2]
        if len(values) > 4:
            yield polygon(category, [values])
        else:
            x, y, width, height = values
            yield box(category, x - width / 2, y - height / 2, x + width / 2, y + height / 2)
