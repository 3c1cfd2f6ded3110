"""Reading a span or a region from each row of a table."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from math import isfinite
from typing import Any

import numpy as np

from annolab.core.answers import Answer
from annolab.core.columns import MISSING, Column, Mask
from annolab.core.errors import InputError
from annolab.core.options.reading import ReadOptions
from annolab.core.text import number, quoted
from annolab.ingest.cells import NO_ANSWER
from annolab.ingest.files.sheet import Sheet
from annolab.ingest.grouping import groups
from annolab.ingest.headers import words
from annolab.ingest.layout.answers import answers
from annolab.ingest.layout.roles import Roles
from annolab.kinds.marks import UNLABELLED
from annolab.kinds.regions import BOX_COLUMNS, REGIONS, SEGMENT_COLUMNS, SIZE_COLUMNS
from annolab.kinds.regions.shapes import (
    Region,
    as_read,
    box,
    image_size,
    of_geometry,
    polygon,
    segment,
)
from annolab.kinds.spans import Span, entity, read_pieces

OFFSETS = ("start", "end")
# The columns that together give a region, and those that may add to a mark.
FORMS = (BOX_COLUMNS, SEGMENT_COLUMNS, ("polygon",), ("mask",))
SIZED_BOX = ("x", "y", "width", "height")  # from its top left corner, in pixels
EXTRAS = (*SIZE_COLUMNS, "pieces")
_HOW = {
    "polygon": "Write it as [[x, y], [x, y], …].",
    "mask": 'Write it as {"size": [height, width], "counts": […]}.',
}
_NOWHERE = {*NO_ANSWER, "-1"}  # as `str.find` says it
_TIME_WORDS = {"time", "seconds", "sec", "secs", "ms", "msec", "onset", "frame"}
_CLOCK = re.compile(r"(?:([0-9]{1,4}):)?([0-9]{1,4}):([0-9]{1,2}(?:[.,][0-9]+)?)")
Cells = Mapping[str, str]  # a row's filled cells, by their part in its place


def mark_answers(sheet: Sheet, label: int, roles: Roles, options: ReadOptions) -> Column[Answer]:
    """Read a mark from each row. A question that has labels and never a place takes categories."""
    asked = sheet.columns[roles["question"][0]].codes if roles["question"] else np.zeros(len(sheet))

    def ever(parts: Iterable[int]) -> Mask:
        """Mark the rows of the questions that have something in one of these columns."""
        filled = np.zeros(len(sheet), bool)
        for index in parts:
            filled |= sheet.columns[index].codes != MISSING
        return np.isin(asked, asked[filled])

    offsets = [i for name, i in roles.places.items() if name in OFFSETS]
    shapes = [i for name, i in roles.places.items() if name not in (*OFFSETS, "pieces")]
    plain = ever([label]) & ~ever(roles["place"]) & bool(roles["question"])
    drawn = ~plain & (ever(shapes) | (not offsets or _is_timed(sheet, roles, options)))
    spanned = ~plain & ~drawn
    parts = [
        answers(sheet.take(plain), label, options.multi),
        _each_row(sheet.take(spanned), label, roles, _spans),
        _each_row(sheet.take(drawn), label, roles, partial(_regions, options=options)),
    ]
    order = np.concatenate([np.flatnonzero(rows) for rows in (plain, spanned, drawn)])
    return Column.concat(parts).take(np.argsort(order))


def _is_timed(sheet: Sheet, roles: Roles, options: ReadOptions) -> bool:
    """Say whether starts and ends are times: by `--type`, their headers, or their fractions."""
    if ("*", REGIONS.name) in options.type:
        return True
    ends = [roles.places[name] for name in OFFSETS]
    if all(_TIME_WORDS.intersection(words(sheet.header[i])) for i in ends):
        return True
    cells = (cell for i in ends for cell in sheet.columns[i].values if not cell.isdecimal())
    return not roles["text"] and any(":" in cell or (place_number(cell) or 0) % 1 for cell in cells)


def _each_row(
    sheet: Sheet, label: int, roles: Roles, read: Callable[[str | None, Cells], Answer]
) -> Column[Answer]:
    """Call `read` with each row's category, or with `None` if the row says "nothing marked"."""
    labels = Column.constant(None, len(sheet)) if label in roles["place"] else sheet.columns[label]
    columns = [labels, *(sheet.columns[i] for i in roles.places.values())]
    numbers, firsts = groups(*(column.codes for column in columns))
    found: list[Answer] = []
    rows = zip(*(column.take(firsts).to_list() for column in columns), strict=True)
    for category, *given in rows:
        cells = {name: cell for name, cell in zip(roles.places, given, strict=True) if cell}
        if category is None or category.lower() in NO_ANSWER:
            if all(cells[name].lower() in _NOWHERE for name in cells.keys() - EXTRAS):
                category = None
            elif len(roles.labels) == 1:  # else the mark is another column's
                category = category or UNLABELLED
        try:
            found.append(read(category, cells))
        except InputError as error:
            raise sheet.error(int(firsts[len(found)]), error.cause, error.remedy) from None
    return Column.of(found).take(numbers)


def _spans(category: str | None, cells: Cells) -> Answer:
    if category is None:
        return ()
    start, end = cells.get("start", ""), cells.get("end", "")
    first, last = place_number(start), place_number(end)
    if first is None or last is None or first % 1 or last % 1 or not 0 <= first < last < 2**31:
        remedy = "Offsets are whole numbers from 0, and the end comes after the start."
        raise InputError(
            f'"{start}" to "{end}" is not a span.', f"{remedy} For times, add --type regions."
        )
    pieces = read_pieces(cells["pieces"]) if "pieces" in cells else None
    return (entity(category, pieces) if pieces else Span(int(first), int(last), category),)


def _regions(category: str | None, cells: Cells, options: ReadOptions) -> Answer:
    sized = not cells.keys().isdisjoint(SIZE_COLUMNS)
    size = image_size(*_numbers(cells, SIZE_COLUMNS, "size of an image")) if sized else None
    return as_read([] if category is None else [_region(category, cells)], size, options)


def _region(category: str, cells: Cells) -> Region | None:
    """An outline is preferred to the box that a row gives with it."""
    for form in ("mask", "polygon"):
        if cell := cells.get(form):
            try:
                if form == "mask":
                    return of_geometry(category, form, json.loads(cell))
                return polygon(category, _parts(cell))
            except (ValueError, TypeError, LookupError, OverflowError, RecursionError):
                raise InputError(f'"{cell[:60]}" is not a {form}.', _HOW[form]) from None
    for names in (SEGMENT_COLUMNS, OFFSETS):
        if not cells.keys().isdisjoint(names):
            return segment(category, *_numbers(cells, names, "segment"))
    if not cells.keys().isdisjoint(SIZED_BOX):
        x, y, width, height = _numbers(cells, SIZED_BOX, "region")
        return box(category, x, y, x + width, y + height)
    return box(category, *_numbers(cells, BOX_COLUMNS, "region"))


def _numbers(cells: Cells, names: Sequence[str], what: str) -> list[float]:
    given = [cells.get(name, "") for name in names]
    found = [value for value in map(place_number, given) if value is not None]
    if len(found) < len(names):
        remedy = f"Give a number in each of {', '.join(names)}."
        raise InputError(f"{quoted(given)} is no {what}.", remedy)
    return found


def place_number(cell: str) -> float | None:
    """Read a number, or a time such as 1:02.5 as seconds."""
    with suppress(ValueError):
        return plain if isfinite(plain := float(cell)) else None
    if clock := _CLOCK.fullmatch(cell):
        hours, minutes, seconds = (float(part.replace(",", ".")) for part in clock.groups("0"))
        return 3600 * hours + 60 * minutes + seconds
    return None if (value := number(cell)) is None else float(value)


def _parts(cell: str) -> list[list[Any]]:
    """Read a polygon's parts, however deep its points are nested.

    >>> [_parts(cell) for cell in ("[[0, 0], [4, 0], [0, 3]]", "[[0, 0, 4, 0, 0, 3]]")]
    [[[0, 0, 4, 0, 0, 3]], [[0, 0, 4, 0, 0, 3]]]
    """
    given = json.loads(cell) if cell.startswith("[") else re.split(r"[\s,;]+", cell.strip())
    is_one_part = not isinstance(given[0], list) or np.shape(given[0]) == (2,)
    return [np.ravel(part).tolist() for part in ([given] if is_one_part else given)]
