"""Boxes, outlines and masks on an image, or segments of a recording."""

import json
import re
from collections.abc import Callable, Sequence
from itertools import combinations
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, cast

from annolab.core.errors import InputError, UsageError
from annolab.core.kinds import as_json
from annolab.core.text import quoted
from annolab.kinds.marks import NOTHING, OVERLAPPING, MarkKind
from annolab.kinds.regions.shapes import (
    FRACTIONS,
    Region,
    Regions,
    box,
    geometry,
    image_size,
    of_geometry,
    on_image,
    segment,
    size_in_words,
)

if TYPE_CHECKING:
    from annolab.kinds.regions.measure import RegionMeasure

_NUMBER = r"-?[0-9]{1,15}(?:\.[0-9]*)?"
_BOX = re.compile(" *[, ] *".join([f"({_NUMBER})"] * 4))
_SEGMENT = re.compile(rf"({_NUMBER})[-–]({_NUMBER})")
_SHORT = 7  # characters of a coordinate that is worth typing
_HOW = (
    "Give CATEGORY:X_MIN,Y_MIN,X_MAX,Y_MAX, CATEGORY:START-END, or a region as the object's card "
    "names it."
)
_DETAILED = ("polygon", "mask")
BOX_COLUMNS = ("x_min", "y_min", "x_max", "y_max")
SEGMENT_COLUMNS = ("start_seconds", "end_seconds")
SIZE_COLUMNS = ("image_width", "image_height")


def handle(region: Region) -> str:
    """Name a region for a ruling: by its coordinates if they are few, else by its key.

    >>> handle(box("car", 0, 0, 9.5, 9)), handle(segment("talk", 1, 2))
    ('car:0,0,9.5,9', 'talk:1-2')
    """
    if not region.detail:
        numbers = [repr(number).removesuffix(".0") for number in geometry(region)]
        if all(len(number) <= _SHORT and "e" not in number for number in numbers):
            return f"{region.category}:{(',' if region.form == 'box' else '-').join(numbers)}"
    return f"{region.category}:{region.key}"


def place(region: Region) -> str:
    """Say roughly where a region is."""
    if region.form == "segment":
        return f"from {region.x_min:.2f} to {region.x_max:.2f}"
    digits = 0 if min(region.x_max - region.x_min, region.y_max - region.y_min) >= 5 else 5
    return "{} from {}, {} to {}, {}".format(
        region.form, *(f"{round(number, digits):.10g}" for number in region[:4])
    )


def described(region: Region) -> str:
    """Name a region for a person, with its place if the name does not show it."""
    name = handle(region)
    return f"{name} ({place(region)})" if name.endswith(region.key) else name


class RegionKind(MarkKind[Regions]):
    """An answer is all of a reviewer's regions on one object."""

    name = "regions"
    answer_class = Regions
    described = "reviewers draw regions or mark stretches of time"
    measure_class = "annolab.kinds.regions.measure:RegionMeasure"
    view_class = "annolab.kinds.regions.view:RegionView"
    empty = Regions()
    checks_content = False
    checks_setting = True
    noun = "region"
    strict = "tight"
    titles = MappingProxyType({"f1_overlap": OVERLAPPING, "f1_tight": ("Tight F1", "tight F1")})
    frame_columns = MappingProxyType(
        {
            **dict.fromkeys((*BOX_COLUMNS, *SEGMENT_COLUMNS), "Float64"),
            **dict.fromkeys(_DETAILED, "str"),
            **dict.fromkeys(SIZE_COLUMNS, "Float64"),
        }
    )
    dataset = "annolab.kinds.regions.coco:as_coco"

    def parse(self, text: str) -> Regions:
        try:
            value = json.loads(text)
            found = [_region(entry) for entry in value[self.name]]
            size = image_size(*value["size"]) if "size" in value else None
            return on_image(list(filter(None, found)), size, outside=True)
        except InputError as error:
            raise ValueError(error.cause) from None
        except (AttributeError, ValueError, TypeError, LookupError, OverflowError, RecursionError):
            raise ValueError(
                f"Regions need the columns {', '.join(BOX_COLUMNS)}; polygon; or "
                f"{' and '.join(SEGMENT_COLUMNS)}."
            ) from None

    def converted(self, answer: Any) -> Any:
        """A table's whole numbers of seconds are read as spans at first."""
        if type(answer) is not tuple:
            return answer
        return Regions(filter(None, (segment(s.category, s.start, s.end) for s in answer)))

    def parts(self, answer: Regions) -> list[str]:
        return list(map(handle, answer))

    def ruling(self, parts: Sequence[str], question: str) -> Regions:
        return self.ruling_among(parts, question, [])

    def ruling_among(self, parts: Sequence[str], question: str, given: Sequence[Any]) -> Regions:
        given = [answer for answer in given if isinstance(answer, Regions)]
        drawn = {region.key: region for answer in given for region in answer}
        whole: list[str] = []
        for part in parts:  # a list that was typed on one line is cut at every comma
            if whole and re.fullmatch(_NUMBER, part):
                whole[-1] += f",{part}"
            else:
                whole.append(part)
        found = [_ruled(part, question, drawn) for part in whole]
        forms = {region.form == "segment" for region in (*found, *drawn.values())}
        if len(forms) > 1:
            raise UsageError(f'"{question}" cannot have both segments and shapes here.', _HOW)
        size = next((answer.size for answer in given if answer.size), None)
        try:
            on_image([region for region in found if region.key not in drawn], size)
        except InputError as error:
            raise InputError(error.cause, "Check the coordinates.") from None
        ruled = Regions(found, size)
        self._refuse_doubles(ruled, given)
        return ruled

    def _refuse_doubles(self, ruled: Regions, given: Sequence[Regions]) -> None:
        """Two reviewers' regions round one thing would make it two things in the final data."""
        if len(ruled) < 2 or len(given) < 2:
            return
        own = [{region.key for region in answer} for answer in given]
        chosen = [(region.key, region) for region in ruled]
        for cluster in cast("RegionMeasure", self.measure).clusters(given):
            keys = {region.key for region in cluster}
            for one, other in combinations([r for key, r in chosen if key in keys], 2):
                both = {one.key, other.key}
                if one.category == other.category and not any(both <= drew for drew in own):
                    raise InputError(
                        f"A ruling takes each thing once. Two reviewers drew the same "
                        f"{quoted([one.category])}: {place(one)}, and {place(other)}.",
                        "Choose one of them.",
                    )

    def joined(self, pieces: Sequence[Regions]) -> Regions:
        size = next((piece.size for piece in pieces if piece.size), None)
        return Regions((region for piece in pieces for region in piece), size)

    def setting(self, answer: Regions) -> str | None:
        if answer.size:
            start = "an image" if answer.size == FRACTIONS else "an image of"
            return f"{start} {size_in_words(answer.size)}"
        return "a recording" if answer and answer.regions[0].form == "segment" else None

    def units(self, answer: Regions) -> str | None:
        if answer.size:
            return "in fractions" if answer.size == FRACTIONS else "in pixels"
        ends = [end for region in answer if region.form != "segment" for end in region[2:4]]
        if not ends or max(ends) == 1:
            return None
        return "in fractions" if max(ends) < 1 else "in pixels"

    def categories(self, answer: Regions) -> list[str]:
        return answer.categories

    def renamed(self, answer: Regions, rename: Callable[[str], str | None]) -> Regions:
        if (names := list(map(rename, answer.categories))) == answer.categories:
            return answer
        kept = (r._replace(category=new) for r, new in zip(answer, names, strict=True) if new)
        return Regions(kept, answer.size)

    def in_words(self, answer: Regions) -> str:
        return "; ".join(map(described, answer)) or NOTHING

    def to_json(self, answer: Regions) -> Any:
        return answer.to_dict()

    def from_json(self, value: Any) -> Regions:
        found = filter(None, map(_region, value[self.name]))
        return Regions(found, tuple(value["size"]) if "size" in value else None)

    def to_cell(self, answer: Regions) -> str:
        return as_json(answer.to_dict())

    def frame_rows(self, answer: Regions) -> list[tuple[Any, ...]]:
        """An object on which nothing was marked keeps one row, with no label."""
        rows = [
            (
                region.category,
                *(geometry(region) if region.form == "box" else [None] * 4),
                *(geometry(region) if region.form == "segment" else [None] * 2),
                *(as_json(geometry(region)) if region.form == x else None for x in _DETAILED),
            )
            for region in answer
        ]
        return [(*row, *(answer.size or (None, None))) for row in rows or [(None,) * 9]]


def _region(entry: dict[str, Any]) -> Region | None:
    (form,) = entry.keys() - {"category"}
    return of_geometry(str.strip(entry["category"]), form, entry[form])


def _ruled(part: str, question: str, drawn: dict[str, Region]) -> Region:
    category, _, where = (text.strip() for text in part.rpartition(":"))
    found = None
    if where in drawn:
        found = drawn[where]._replace(category=category)
    elif match := _BOX.fullmatch(where):
        found = box(category, *match.groups())
    elif match := _SEGMENT.fullmatch(where):
        found = segment(category, *match.groups())
    if not (category and found):
        raise UsageError(f'{quoted([part])} is no region of "{question}" on this object.', _HOW)
    return found


REGIONS = RegionKind()
