"""What the readers of regions share."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from annolab.core.errors import InputError
from annolab.core.text import quoted
from annolab.ingest.files.sources import Source
from annolab.ingest.raw import Place
from annolab.kinds.regions.shapes import Region, Regions, Size, as_read, image_size
from annolab.tools.files import folders
from annolab.tools.submissions import Submissions

QUESTION = "regions"  # where a tool gives it no name
A_FOLDER_EACH = 'Give a folder for each reviewer, and add --name-pattern "{reviewer}".'
# What tools call the files and folders of every export.
_USUAL_NAME = re.compile(
    r"[_.]?(labels?|annotations?|instances|result|coco|yolo|voc[0-9]*|data|default|obj|xmls?"
    r"|train|val|valid|validation|test|[0-9]{4}|[_.])+",
    re.IGNORECASE,
)


def drawn(
    work: Submissions,
    name: Any,
    shapes: Iterable[Region | None],
    size: Size | None,
    *,
    predicted: bool = False,
) -> Regions:
    """Make an answer of `shapes`, a generator, so that an error can name the object."""
    options = replace(work.options, allow_outside=True) if predicted else work.options
    try:
        found = list(shapes)
        work.skipped["region with no area"] += found.count(None)
        return as_read(found, size, options)
    except (TypeError, ValueError):
        cause = f"A region in {quoted([str(name)])} lacks a number, or has something else for one."
        raise work.error(cause, "Mend it, or export again.") from None
    except InputError as error:
        raise work.error(f"{error.cause[:-1]} (in {quoted([str(name)])}).", error.remedy) from None


def size_of(width: Any, height: Any) -> Size | None:
    """Read an image's size. Tools that did not open the image leave it out, or write 0."""
    if not (width and height) or float(width) == float(height) == 0:
        return None
    return image_size(width, height)


def owners_place(source: Source, *, by_folder: bool) -> Place:
    """Let `--name-pattern` see the nearest name on a file's path that its tool did not choose."""
    names = [*folders(source), *([] if by_folder else [source.stem])]
    names = [PurePath(name).stem if name.lower().endswith(".zip") else name for name in names]
    own = (name for name in reversed(names) if not _USUAL_NAME.fullmatch(name[:40]))
    return Place(source.name, next(own, source.stem), chosen=source.named)
