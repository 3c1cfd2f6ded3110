"""Making regions from what tools write, and refusing those that cannot be."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from math import cos, isfinite, pi, radians, sin
from typing import Any, Literal, NamedTuple

import numpy as np

from annolab.core.errors import InputError
from annolab.core.options.reading import ReadOptions
from annolab.kinds.marks import UNLABELLED
from annolab.stats.arrays import unroll

Size = tuple[float, float]  # an image's width and height
FRACTIONS: Size = (1, 1)  # the size of an image whose coordinates are shares of it
MAX_PIXELS = 2**40
_MOST_RUNS = 10_000_000
_FARTHEST = 1e15  # so that no area overflows
_OVERHANG = 0.02  # of an image's side: tools round, and hands slip at the edge
_ELLIPSE_CORNERS = 72  # such a polygon has 99.9% of the ellipse's area
_MEND = "Mend it in the tool, and export again."


class Region(NamedTuple):
    """A shape with the box that bounds it. A segment runs along x, and has a height of 1.

    The `detail` of a polygon is its parts. That of a mask is its image's height and width, and
    then its runs, which go by column and begin with the background, as COCO's do.
    """

    x_min: float
    y_min: float
    x_max: float
    y_max: float
    category: str
    form: Literal["box", "polygon", "mask", "segment"] = "box"
    detail: tuple[Any, ...] = ()

    @property
    def key(self) -> str:
        """A short name for the shape, whatever its category."""
        return "#" + blake2b(repr(self[:4] + self[5:]).encode(), digest_size=4).hexdigest()


class Regions:
    """One reviewer's regions on one object, in order and each once, and the image's size."""

    __slots__ = ("_hash", "categories", "regions", "size")

    def __init__(self, regions: Iterable[Region] = (), size: Size | None = None) -> None:
        self.regions, self.size = tuple(sorted(set(regions))), size
        self.categories = [region.category for region in self.regions]
        self._hash = hash(self.regions)

    def __iter__(self) -> Iterator[Region]:
        return iter(self.regions)

    def __len__(self) -> int:
        return len(self.regions)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return type(other) is Regions and (self.regions, self.size) == (other.regions, other.size)

    def __reduce__(self) -> tuple[Any, ...]:
        return Regions, (self.regions, self.size)  # another process hashes text differently

    def __repr__(self) -> str:
        return f"Regions({list(self.regions)}, {self.size})"

    def to_dict(self) -> dict[str, Any]:
        """Write them in JSON's types."""
        found = {"regions": [{"category": r.category, r.form: geometry(r)} for r in self.regions]}
        return {**found, "size": list(self.size)} if self.size else found


def geometry(region: Region) -> Any:
    """Write a region's shape in JSON's types."""
    if region.form == "polygon":
        return list(map(list, region.detail))
    if region.form == "mask":
        return {"size": list(region.detail[:2]), "counts": list(region.detail[2:])}
    return list(region[:4] if region.form == "box" else region[0:3:2])


def of_geometry(category: str, form: str, shape: Any) -> Region | None:
    """Undo `geometry`. Here and below, a region with no area is `None`."""
    if form == "polygon":
        return polygon(category, shape)
    if form == "mask":
        height, width = shape["size"]
        return mask(category, height, width, shape["counts"])
    if form not in ("box", "segment"):
        raise ValueError(f"{form} is no form of region")
    return box(category, *shape) if form == "box" else segment(category, *shape)


def _numbers(values: Iterable[Any]) -> tuple[float, ...]:
    numbers = tuple(map(float, values))
    for number in numbers:
        if not abs(number) < _FARTHEST:
            raise InputError(f"A region has the coordinate {number:g}, which is no place.", _MEND)
    return numbers


def box(category: str, x_min: Any, y_min: Any, x_max: Any, y_max: Any) -> Region | None:
    """Make an upright box."""
    left, top, right, bottom = float(x_min), float(y_min), float(x_max), float(y_max)
    if -_FARTHEST < left < right < _FARTHEST and -_FARTHEST < top < bottom < _FARTHEST:
        return Region(left, top, right, bottom, category or UNLABELLED)
    _numbers((left, top, right, bottom))
    if right < left or bottom < top:
        cause = f"The box from {left:g}, {top:g} to {right:g}, {bottom:g} ends before it starts."
        raise InputError(cause, "Check that widths and heights were not given for corners.")
    return None


def segment(category: str, start: Any, end: Any) -> Region | None:
    """Make a stretch of time."""
    start, end = _numbers((start, end))
    if end < start:
        raise InputError(f"The segment from {start:g} to {end:g} ends before it starts.", _MEND)
    return Region(start, 0.0, end, 1.0, category or UNLABELLED, "segment") if start < end else None


def polygon(category: str, parts: Iterable[Sequence[Any]]) -> Region | None:
    """Make an outline of one or more parts, each x1, y1, x2, y2, …"""
    kept = []
    for part in map(_numbers, parts):
        if len(part) % 2:
            raise InputError("A polygon has an x with no y.", _MEND)
        part = part[:-2] if part[:2] == part[-2:] else part
        xs, ys = [x - part[0] for x in part[0::2]], [y - part[1] for y in part[1::2]]
        if any(xs[at - 1] * ys[at] != xs[at] * ys[at - 1] for at in range(len(xs))):
            kept.append(part)
    if not kept:
        return None
    xs, ys = ([value for part in kept for value in part[axis::2]] for axis in (0, 1))
    bounds = min(xs), min(ys), max(xs), max(ys)
    return Region(*bounds, category or UNLABELLED, "polygon", tuple(sorted(kept)))


def _turned(points: Iterable[Size], degrees: float, pivot: Size) -> list[float]:
    """Turn points clockwise on the screen, where y grows downwards."""
    angle, x0, y0 = _numbers((radians(degrees), *pivot))
    c, s = cos(angle), sin(angle)
    return [
        value
        for x, y in points
        for value in (x0 + (x - x0) * c - (y - y0) * s, y0 + (x - x0) * s + (y - y0) * c)
    ]


def rotated_box(
    category: str, corners: Sequence[Any], degrees: Any, pivot: Size | None = None
) -> Region | None:
    """Turn a box clockwise about `pivot`, or else about its centre."""
    if not (upright := box(category, *corners)) or _numbers([degrees])[0] % 360 == 0:
        return upright
    left, top, right, bottom = upright[:4]
    points = [(left, top), (right, top), (right, bottom), (left, bottom)]
    centre = (left + right) / 2, (top + bottom) / 2
    return polygon(category, [_turned(points, float(degrees), pivot or centre)])


def ellipse(
    category: str, centre: Sequence[Any], radii: Sequence[Any], degrees: Any
) -> Region | None:
    """Make the polygon of an ellipse, turned clockwise about its centre."""
    x, y, across, down, turn = _numbers((*centre, *radii, degrees))
    angles = (2 * pi * step / _ELLIPSE_CORNERS for step in range(_ELLIPSE_CORNERS))
    points = [(x + across * cos(angle), y + down * sin(angle)) for angle in angles]
    return polygon(category, [_turned(points, turn, (x, y))]) if across and down else None


def check_pixels(claimed: int, width: int, height: int) -> None:
    """Refuse runs that do not cover their image exactly, before anything is made of them."""
    if claimed != width * height:
        cause = f"A mask claims {claimed:,} pixels, but {width:,} × {height:,} has"
        raise InputError(f"{cause} {width * height:,}.", "Export it again.")


def mask(category: str, height: int, width: int, counts: Sequence[int]) -> Region | None:
    """Make a mask of runs that go by column, and begin with the background."""
    height, width = image_size(height, width)  # type: ignore[assignment]
    if not all(type(count) is int and count >= 0 for count in counts):
        raise InputError("A mask's runs are not all counts of pixels.", "Export it again.")
    check_pixels(sum(counts), width, height)
    return mask_of_edges(category, height, width, np.cumsum(counts[: len(counts) // 2 * 2]))


def mask_of_edges(category: str, height: int, width: int, edges: Any) -> Region | None:
    """Make a mask of the places, counted by column, where it starts and stops. Two alike cancel."""
    places, times = np.unique(edges, return_counts=True)
    if not len(edges := places[times % 2 == 1]):
        return None
    (lefts, tops), (rights, bottoms) = (np.divmod(x, height) for x in (edges[::2], edges[1::2] - 1))
    top, bottom = (0, height) if (lefts != rights).any() else (tops.min(), bottoms.max() + 1)
    counts = np.diff(edges, prepend=0, append=height * width).tolist()
    detail = (height, width, *(counts if counts[-1] else counts[:-1]))
    left, top, right, bottom = map(float, (lefts[0], top, rights[-1] + 1, bottom))
    return Region(left, top, right, bottom, category or UNLABELLED, "mask", detail)


def mask_of_rows(category: str, size: Size, frame: Sequence[int], edges: Any) -> Region | None:
    """Make a mask of the places where it starts and stops, counted by row inside a frame.

    `frame` is the left, top and width. No picture is made: a column starts or stops at each pixel
    that differs from the one above, and those are what the runs and the runs one row down do not
    share.
    """
    left, top, across = frame
    edges = np.asarray(edges, np.int64)
    starts, ends = np.sort(np.concatenate([edges, edges + across])).reshape(-1, 2).T
    if (ends - starts).sum() > _MOST_RUNS:
        raise InputError(f"A mask has over {_MOST_RUNS // 2:,} separate runs of pixels.", _MEND)
    y, x = np.divmod(unroll(starts, ends - starts)[1], across)
    width, height = map(int, size)
    return mask_of_edges(category, height, width, (x + left) * height + y + top)


def image_size(width: Any, height: Any) -> Size:
    """Read an image's width and height."""
    across, down = float(width), float(height)
    if not (isfinite(across * down) and min(across, down) > 0 and across * down <= MAX_PIXELS):
        raise InputError(f"{across:g} × {down:g} is not the size of an image.", _MEND)
    return int(across) if across.is_integer() else across, int(down) if down.is_integer() else down


def size_in_words(size: Size) -> str:
    """Write an image's size."""
    return "in fractions, with no size" if size == FRACTIONS else "{:g} × {:g} pixels".format(*size)


def on_image(regions: Sequence[Region], size: Size | None, *, outside: bool = False) -> Regions:
    """Make an answer. Refuse a mask of another image and, unless allowed, a shape outside it."""
    for region in regions:
        if region.form == "mask":
            own = region.detail[1], region.detail[0]
            if (size := size or own) != own:
                cause = f"A mask is {size_in_words(own)}, but its image is {size_in_words(size)}."
                raise InputError(cause, "Export it again.")
    if size and not outside:
        width, height = size
        for region in regions:
            if region[0] < 0 or region[1] < 0 or region[2] > width or region[3] > height:
                _check_overhang(region, size)
    return Regions(regions, size)


def as_read(shapes: Sequence[Region | None], size: Size | None, options: ReadOptions) -> Regions:
    """Make an answer as the reading options ask, of the shapes that have an area."""
    regions = list(filter(None, shapes))
    if options.shape == "box":
        on_image(regions, size, outside=options.allow_outside)
        return Regions((Region(*r[:5]) if r.detail else r for r in regions), size)
    return on_image(regions, size, outside=options.allow_outside)


def _check_overhang(region: Region, size: Size) -> None:
    """The corner of a turned box or an ellipse may well stick out, so its centre is what counts."""
    pixel = 0 if size == FRACTIONS else 1
    for low, high, side in zip(region[:2], region[2:4], size, strict=True):
        room = max(_OVERHANG * side, pixel) if region.form == "box" else (high - low) / 2
        if low < -room or high > side + room or high <= 0 or low >= side:
            place = "{:g}, {:g} to {:g}, {:g}".format(*region[:4])
            image = "runs from 0 to 1" if size == FRACTIONS else f"is {size_in_words(size)}"
            raise InputError(
                f"The {region.form} from {place} is outside its image, which {image}.",
                "Check the coordinates and the size. If it was drawn so, add --allow-outside.",
            )
