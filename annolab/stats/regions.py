"""The overlap of regions. Boxes, segments and masks need only NumPy; outlines load Shapely."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from annolab.core.columns import Floats, Ints, Mask
from annolab.stats.arrays import Numbers, divide, starts_of, unroll
from annolab.stats.matching import SLACK, Edges, MarkSets
from annolab.stats.runs import length, shared_length, united

Outline = Sequence[Sequence[float]]  # parts, each x1, y1, x2, y2, …
Pixels = tuple[int, Sequence[int]]  # the image's height, and runs by column from the background


def tight_threshold(threshold: float) -> float:
    """Return the overlap that is halfway from a match to the same region."""
    return (1 + threshold) / 2


def pixel_runs(counts: Sequence[int]) -> Ints:
    """Give the start and end of each of a mask's runs."""
    return np.cumsum(counts[: len(counts) // 2 * 2]).reshape(-1, 2)


class RegionSets(MarkSets):
    """Answers of regions. A strict match is a tight one."""

    def __init__(
        self,
        sizes: Ints,
        boxes: Floats,
        categories: Ints,
        n_categories: int,
        *,
        timed: Mask,
        outlines: Mapping[int, Outline],
        masks: Mapping[int, Pixels],
        threshold: float,
    ) -> None:
        """`boxes` bounds each region. One that is `timed` is a segment, and has a height of 1."""
        super().__init__(sizes, boxes[:, ::2], categories, n_categories)
        self.boxes, self.timed, self.threshold = boxes, timed, threshold
        self._outlines = outlines
        self._runs = {row: pixel_runs(counts) for row, (_, counts) in masks.items()}
        self._heights = np.zeros(len(boxes), np.intp)  # of the masks' images
        self._heights[list(masks)] = [height for height, _ in masks.values()]
        self.upright = np.ones(len(boxes), bool)  # it fills its box
        self.upright[[*outlines, *masks]] = False
        self._shapes: dict[int, Any] = {}

    @cached_property
    def areas(self) -> Floats:
        areas: Floats = (self.boxes[:, 2:] - self.boxes[:, :2]).prod(axis=1)
        areas[list(self._runs)] = list(map(length, self._runs.values()))
        areas[list(self._outlines)] = [self._shape(row).area for row in self._outlines]
        return areas

    def overlaps(self, ours: Ints, theirs: Ints, least: float | None = None) -> Floats:
        """Only shapes whose boxes could overlap by `least`, or the threshold, are intersected."""
        shared = (self.timed[ours] == self.timed[theirs]).astype(float)
        for low, high in (self.boxes.T[0::2], self.boxes.T[1::2]):
            ends, starts = np.minimum(high[ours], high[theirs]), np.maximum(low[ours], low[theirs])
            shared *= np.maximum(ends - starts, 0)
        one, other = self.areas[ours], self.areas[theirs]
        shared = np.minimum(shared, np.minimum(one, other))
        overlaps = divide(shared, one + other - shared)
        least = self.threshold if least is None else least
        possible = (overlaps > 0) & (overlaps >= least - SLACK)
        shaped = np.flatnonzero(possible & ~(self.upright[ours] & self.upright[theirs]))
        rows = zip(ours[shaped].tolist(), theirs[shaped].tolist(), strict=True)
        shared[shaped] = [self._shared([first], [second])[0] for first, second in rows]
        return np.where(possible, divide(shared, one + other - shared), 0)

    def strict(self, edges: Edges, overlaps: Floats, alike: Mask) -> Ints:
        tight = overlaps >= tight_threshold(self.threshold) - SLACK
        return self.choose(edges, overlaps, alike & tight)

    def area_dice(self, first: Ints, second: Ints) -> float | None:
        """Return Dice's coefficient of all that pairs of answers cover under each category."""
        shared = total = 0.0
        for pair in zip(first.tolist(), second.tolist(), strict=True):
            ours, theirs = map(self._by_category, pair)
            for category in sorted(ours.keys() | theirs.keys()):
                common, both = self._shared(ours.get(category, []), theirs.get(category, []))
                shared, total = shared + common, total + both
        return 2 * shared / total if total else None

    def _by_category(self, answer: int) -> dict[int, list[int]]:
        rows: dict[int, list[int]] = {}
        for row in range(self.firsts[answer], self.firsts[answer] + self.sizes[answer]):
            rows.setdefault(self.categories[row], []).append(row)
        return rows

    def _shared(self, ours: list[int], theirs: list[int]) -> tuple[float, float]:
        """Unite each side's regions; return the area in common, and the sum of the two areas."""
        rows, sides = ours + theirs, [side for side in (ours, theirs) if side]
        heights = self._heights[rows]
        if self.timed[rows].all() or heights.min() == heights.max() > 0:
            runs = list(map(self._united_runs, sides))
            return shared_length(*runs) if ours and theirs else 0, sum(map(length, runs))
        shapes = [_union(list(map(self._shape, side))) for side in sides]
        common = shapes[0].intersection(shapes[1]).area if ours and theirs else 0
        return common, sum(shape.area for shape in shapes)

    def _united_runs(self, rows: list[int]) -> Numbers:
        runs = [self._runs.get(row, self.extents[row : row + 1]) for row in rows]
        return runs[0] if len(runs) == 1 else united(np.concatenate(runs))

    def _shape(self, row: int) -> Any:
        import shapely

        if row not in self._shapes:
            if row in self._outlines:
                parts = [shapely.polygons(np.reshape(xy, (-1, 2))) for xy in self._outlines[row]]
                parts = shapely.make_valid(parts, method="structure", keep_collapsed=False)
            elif row in self._runs:
                parts = shapely.box(*_columns(self._runs[row], self._heights[row]))
            else:
                parts = [shapely.box(*self.boxes[row])]
            self._shapes[row] = _union(parts)
        return self._shapes[row]

    def clusters(self, objects: Ints, answers: Ints) -> list[tuple[int, list[int]]]:
        """Link the regions of some labels best first, and never two of one label.

        Return each cluster's object and its regions. Categories play no part.
        """
        order = np.lexsort((self.order[answers], objects))
        objects, answers = objects[order], answers[order]
        labels = np.arange(len(order))
        first, second = unroll(labels + 1, np.searchsorted(objects, objects, "right") - labels - 1)
        owners, rows = unroll(self.firsts[answers], self.sizes[answers])
        shift = starts_of(self.sizes[answers]) - self.firsts[answers]
        links = [
            np.stack([-overlaps, e.ours + shift[first[e.pairs]], e.theirs + shift[second[e.pairs]]])
            for e, overlaps in self.edges(answers[first], answers[second])
        ]
        ranked = np.concatenate(links, axis=1)
        # Each region's cluster, from a label to that label's region.
        homes = [{owner: node} for node, owner in enumerate(owners.tolist())]
        for one, other in ranked[1:, np.lexsort(ranked[::-1])].T.astype(np.intp).tolist():
            if homes[one].keys().isdisjoint(joining := homes[other]):
                homes[one].update(joining)
                for node in joining.values():
                    homes[node] = homes[one]
        return [
            (int(objects[min(home)]), rows[sorted(home.values())].tolist())
            for home in {id(home): home for home in homes}.values()
        ]

    def most_central(self, rows: list[int]) -> int:
        """Return the region that overlaps the others most; of equals, the first."""
        ours, theirs = np.repeat(rows, len(rows)), np.tile(rows, len(rows))
        totals = self.overlaps(ours, theirs, 0).reshape(len(rows), -1).sum(axis=1)
        return rows[int(totals.round(9).argmax())]


def _union(shapes: Sequence[Any]) -> Any:
    import shapely

    return shapes[0] if len(shapes) == 1 else shapely.union_all(shapes)


def _columns(runs: Ints, height: int) -> tuple[Ints, Ints, Ints, Ints]:
    """Cut a mask's runs where they pass to the next column, and give each piece's corners."""
    lefts = runs[:, 0] // height
    owners, x = unroll(lefts, (runs[:, 1] - 1) // height - lefts + 1)
    top, bottom = np.clip(runs[owners].T - x * height, 0, height)
    return x, top, x + 1, bottom
