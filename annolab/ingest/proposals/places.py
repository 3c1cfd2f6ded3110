"""Finding the columns that say where a span or a region is."""

from collections.abc import Sequence

from annolab.core.columns import Column
from annolab.core.kinds import kind_of
from annolab.core.options.reading import NOT_LABELS, ReadOptions
from annolab.core.text import number
from annolab.ingest.cells import compound_id
from annolab.ingest.grouping import depends_on
from annolab.ingest.layout.long_table import Layout
from annolab.ingest.layout.marks import EXTRAS, FORMS, OFFSETS, SIZED_BOX, place_number
from annolab.ingest.layout.picker import Picker
from annolab.ingest.layout.roles import Roles
from annolab.ingest.times import is_time
from annolab.kinds.marks import MarkKind

_FEWEST_ALIKE = 5  # objects; on fewer, reviewers may all have drawn the very same region


def find_places(picker: Picker, roles: Roles, options: ReadOptions) -> None:
    """Give those columns the role `place`."""
    _find_offsets(picker, roles)
    places = {name: roles[name][0] for name in OFFSETS if roles[name]}
    shapes: dict[str, int] = {}
    for names in FORMS:
        found = {name: i for name in names for i in picker.called(name, "places")[:1]}
        if len(found) == len(names) and all(_holds_places(picker, *each) for each in found.items()):
            shapes |= found
    sized = {name: i for name in SIZED_BOX for i in picker.called(name, "places")[:1]}
    if not (shapes or places) and len(sized) == len(SIZED_BOX):
        # Fractions of the image are as often measured from the box's centre.
        cells = (cell for i in sized.values() for cell in picker.sheet.columns[i].values[:20])
        numbers = [place_number(cell) for cell in cells]
        shapes = sized if None not in numbers and max(filter(None, numbers), default=0) > 1 else {}
    if shapes and not _takes_no_marks(picker, roles, options):
        places |= shapes
    if places:
        places |= {name: i for name in EXTRAS for i in picker.called(name, "places")[:1]}
        roles.places, roles.columns["place"] = places, picker.take(places.values())


def _find_offsets(picker: Picker, roles: Roles) -> None:
    def offsets(role: str) -> list[int]:
        cells = {i: picker.sheet.columns[i].values[:20] for i in picker.called(role)}
        return roles[role] or [
            i for i in cells if any(number(c) is not None and not is_time(c) for c in cells[i])
        ]

    starts, ends = offsets("start"), offsets("end")
    named = [picker.called(role) for role in ("start", "end", "label")]
    if all(named) and not any(picker.sheet.columns[i].values for some in named for i in some):
        starts, ends = starts or named[0], ends or named[1]  # a reviewer who marked nothing
    if starts and ends:
        roles.offer("start", picker.take(starts[:1])[0])
        roles.offer("end", picker.take(ends[:1])[0])
    elif roles["start"] or roles["end"]:
        raise picker.stop("A span needs both ends.", "Give --start-column and --end-column.")


def _holds_places(picker: Picker, name: str, index: int) -> bool:
    """Tell a polygon or a mask from a file's name, or from an answer, under the same header."""
    cells = picker.sheet.columns[index].values[:20]
    if name == "mask":
        return any('"counts"' in cell for cell in cells)
    return name != "polygon" or not cells or any(len(cell.split(",")) > 2 for cell in cells)


def _takes_no_marks(picker: Picker, roles: Roles, options: ReadOptions) -> bool:
    """Say whether `--type` gives every question another type."""
    several = roles["question"] or picker.called("question")
    typed = [kind for name, kind in options.type if name == "*" or not several]
    return not set(typed) <= set(NOT_LABELS) and not any(map(_is_mark, typed))


def _is_mark(kind: str) -> bool:
    return kind not in NOT_LABELS and isinstance(kind_of(kind), MarkKind)


def are_cut_beforehand(layouts: Sequence[Layout], options: ReadOptions) -> bool:
    """Say whether each object has one place in all its rows, as crops and clips have."""
    first = layouts[0].roles.places
    if not first or "start" in first or any(_is_mark(kind) for _, kind in options.type):
        return False
    if any(
        layout.roles.places.keys() != first.keys() or not layout.roles["object"]
        for layout in layouts
    ):
        return False

    def stacked(role: str) -> Column[str]:
        ids = [
            compound_id([layout.sheet.columns[i] for i in layout.roles[role]]) for layout in layouts
        ]
        return Column.concat(ids)

    owners = stacked("object")
    shared = int((owners.counts() > 1).sum())
    return shared >= _FEWEST_ALIKE and depends_on(stacked("place"), owners)
