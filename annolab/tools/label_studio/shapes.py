"""Label Studio's shapes, which are in percent of the image, and its segments of time."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from annolab.core.errors import InputError
from annolab.ingest.cells import cell_text
from annolab.kinds.regions.shapes import (
    FRACTIONS,
    Region,
    Size,
    check_pixels,
    ellipse,
    mask_of_rows,
    polygon,
    rotated_box,
    segment,
)
from annolab.tools.files import Record
from annolab.tools.regions import size_of

_CHANNELS = 4  # a brush is saved as RGBA, and its mask is the last


def is_shape(value: Record) -> bool:
    """Tell an area on an image from points, lines and tracks."""
    is_polygon = "points" in value and "sequence" not in value
    return "rle" in value or "radiusX" in value or {"x", "height"} <= value.keys() or is_polygon


def is_timed(result: Record) -> bool:
    """Say whether a result is on a recording or a time series."""
    value = result["value"]
    return "channel" in value or "original_length" in result or "instant" in value


def is_segment(result: Record) -> bool:
    """Tell a stretch of a recording, or of a series that is counted in numbers, from a span."""
    value = result["value"]
    return "ranges" in value or (is_timed(result) and isinstance(value.get("start"), int | float))


def labels_of(value: Record) -> list[Any] | None:
    """Return a result's categories; `None` if it is a bare shape, or an answer about a region."""
    return next((found for key, found in value.items() if key.endswith("labels")), None)


def image_size_of(results: Iterable[Record]) -> Size | None:
    """Return the size that the results give their image. A flat export has it in the value."""
    given = (own for result in results for own in (result, result["value"]))
    sizes = {size_of(own.get("original_width"), own.get("original_height")) for own in given}
    if len(sizes := sizes - {None}) > 1:
        raise InputError("One annotation gives its image two sizes.", "Draw its regions again.")
    return next(iter(sizes), None)


def regions_of(results: Iterable[Record], size: Size | None) -> Iterator[Region | None]:
    """Yield a region for each category of each result."""
    for result in results:
        value = result["value"]
        for category in (cell_text(label) or "" for label in labels_of(value) or [""]):
            if "ranges" in value:  # frames, of which the last is included
                yield from (segment(category, at["start"], at["end"] + 1) for at in value["ranges"])
            elif size is None:
                yield segment(category, value["start"], value["end"])
            else:
                yield _shape(category, value, size)


def _shape(category: str, value: Record, size: Size) -> Region | None:
    def pixels(x: Any, y: Any) -> tuple[float, float]:
        return float(x) * size[0] / 100, float(y) * size[1] / 100

    turn = value.get("rotation") or 0
    if size == FRACTIONS and (turn or "rle" in value):
        cause = "A turned shape or a brush needs original_width and original_height."
        raise InputError(cause, "In the project, choose Export and then JSON.")
    if "rle" in value:
        return mask_of_rows(category, size, (0, 0, int(size[0])), _brush_edges(value["rle"], size))
    if "points" in value:
        return polygon(category, [[at for x, y in value["points"] for at in pixels(x, y)]])
    x, y = pixels(value["x"], value["y"])
    if "radiusX" in value:
        return ellipse(category, (x, y), pixels(value["radiusX"], value["radiusY"]), turn)
    width, height = pixels(value["width"], value["height"])
    # A box that was dragged backwards has a negative side.
    corners = x + min(width, 0), y + min(height, 0), x + max(width, 0), y + max(height, 0)
    return rotated_box(category, corners, turn, (x, y))


def _brush_edges(data: Sequence[int], size: Size) -> list[int]:
    """Find the pixels, counted by row, at which a brush starts and stops.

    The bits give the number of values, the size of one, and four widths for a run's length. Each
    block then has a flag, which width, its length less one, and one value or that many.
    """
    bits, at = f"{int.from_bytes(bytes(list(data))):0{8 * len(data)}b}", 0

    def take(count: int) -> int:
        nonlocal at
        if (at := at + count) > len(bits):
            raise InputError("A brush's mask is cut short.", "Export it again.")
        return int(bits[at - count : at], 2)

    total, word = take(32), take(5) + 1
    check_pixels(-(-total // _CHANNELS), int(size[0]), int(size[1]))
    widths = [take(4) + 1 for _ in range(4)]
    edges: list[int] = []
    done = 0
    while done < total:
        repeated, length = take(1), take(widths[take(2)]) + 1
        for run in [length] if repeated else [1] * length:
            first, after = done // _CHANNELS, min(done + run, total) // _CHANNELS
            if take(word) and first < after:
                if edges and edges[-1] == first:
                    edges[-1] = after
                else:
                    edges += first, after
            done += run
    if done > total:
        check_pixels(-(-done // _CHANNELS), int(size[0]), int(size[1]))
    return edges
