"""Each reviewer's regions, drawn over their image or along a timeline."""

from collections.abc import Mapping
from typing import NamedTuple

from annolab.kinds.regions import handle, place
from annolab.kinds.regions.shapes import Region, Regions
from annolab.kinds.view import Picker
from annolab.render.templates import fill

_NEAR = 0.08  # of an image's side: about the width of a label


class _Shape(NamedTuple):
    region: Region
    layer: int
    value: str
    label: str
    title: str
    path: str


def outline(region: Region) -> str:
    """Write a shape as an SVG path. A mask is a line down each of its runs.

    >>> outline(Region(1, 2, 4, 6, "car"))
    'M1 2H4V6H1Z'
    >>> outline(Region(0, 0, 2, 2, "car", "mask", (2, 2, 1, 2, 1)))
    'M0 1h1v1h-1ZM1 0h1v1h-1Z'
    """
    if region.form == "polygon":
        return "".join(f"M{' '.join(f'{x:.8g}' for x in part)}Z" for part in region.detail)
    if region.form != "mask":
        return "M{0:.8g} {1:.8g}H{2:.8g}V{3:.8g}H{0:.8g}Z".format(*region[:4])
    height, _, *runs = region.detail
    strips, end = [], 0
    for number, length in enumerate(runs):
        start, end = end, end + length
        while number % 2 and start < end:
            x, y = divmod(start, height)
            down = min(end - start, height - y)
            strips.append(f"M{x} {y}h1v{down}h-1Z")
            start += down
    return "".join(strips)


def _stacked(shapes: list[_Shape], width: float, height: float) -> list[list[_Shape]]:
    """Gather the shapes whose labels would overprint, as reviewers draw round the same things."""
    stacks: list[list[_Shape]] = []
    for shape in shapes:
        x, y = shape.region[:2]
        near = (
            stack
            for stack in stacks
            if abs(stack[0].region.x_min - x) < _NEAR * width
            and abs(stack[0].region.y_min - y) < _NEAR * height
        )
        if stack := next(near, None):
            stack.append(shape)
        else:
            stacks.append([shape])
    return stacks


def draw(answers: Mapping[str, Regions], keys: Mapping[str, str]) -> Picker | None:
    """Draw the largest regions first, so that a click reaches those inside them."""
    shapes = [
        _Shape(
            region,
            layer,
            handle(region),
            f"{keys.get(handle(region), '')} {region.category}",
            f"{who}: {region.category}, {place(region)}",
            outline(region),
        )
        for layer, (who, answer) in enumerate(answers.items())
        for region in answer
    ]
    if not shapes:
        return None
    shapes.sort(key=lambda s: (s.region.x_min - s.region.x_max) * (s.region.y_max - s.region.y_min))
    size = next((answer.size for answer in answers.values() if answer.size), None)
    reach = max(s.region.x_max for s in shapes) or 1, max(s.region.y_max for s in shapes) or 1
    width, height = size or reach
    timed = shapes[0].region.form == "segment"
    drawing = fill(
        f"kinds/regions/{'timeline' if timed else 'overlay'}.html",
        shapes=shapes,
        labels=[] if timed else _stacked(shapes, width, height),
        reviewers=list(answers),
        width=width,
        height=height,
        sized=bool(size),
    )
    return Picker("recording" if timed else "image", drawing)
