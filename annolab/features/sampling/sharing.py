"""Sharing objects out among reviewers."""

from dataclasses import dataclass

import numpy as np

from annolab.core.columns import Ints
from annolab.core.errors import UsageError
from annolab.core.options.analysis import require_count
from annolab.core.text import number


@dataclass(frozen=True, slots=True)
class Overlap:
    """The share of the objects that several reviewers label, and how many do."""

    share: float
    per_object: int

    @staticmethod
    def of(overlap: float | str | None, per_object: int | None, reviewers: int) -> "Overlap":
        """Read the options. With neither, everyone labels everything."""
        if overlap is None and per_object is None:
            return Overlap(1, reviewers)
        if reviewers < 2:
            raise UsageError("One reviewer overlaps with nobody.", "Name more with --reviewers.")
        per_object = 2 if per_object is None else per_object
        require_count("--per-object", per_object, 2, reviewers)
        text = "100%" if overlap is None else str(overlap).strip()
        value, is_percent = number(text.removesuffix("%")), text.endswith("%")
        # A bare 1 could be one object, one in a hundred or all of them.
        if value is None or value < 0 or (value > 100 if is_percent else value >= 1):
            raise UsageError(f"--overlap cannot be {text}.", "Give a share, such as 15% or 0.15.")
        return Overlap(float(value / 100 if is_percent else value), per_object)

    def shared(self, objects: int) -> int:
        """Count the objects that overlap: the nearest whole number, but none only for 0%."""
        return max(int(self.share * objects + 0.5), min(objects, 1)) if self.share else 0


def share_out(objects: int, reviewers: int, overlap: Overlap) -> list[Ints]:
    """List each reviewer's objects. The first are shared, so they must come in a random order.

    Each goes to the reviewers who have shared fewest so far, and the rest even out the loads.

    >>> [own.tolist() for own in share_out(6, 3, Overlap(0.5, 2))]
    [[0, 1, 3], [0, 2, 4], [1, 2, 5]]
    """
    shared = overlap.shared(objects)
    has = np.zeros((reviewers, objects), bool)
    loads = np.zeros(reviewers)
    together = np.diag(np.full(reviewers, np.inf))
    weight = 2 * objects + 1  # so that loads only break ties
    for place in range(objects):
        if place >= shared:
            group = [int(loads.argmin())]
        elif overlap.per_object == reviewers:
            group = list(range(reviewers))
        else:
            costs = weight * together + loads + loads[:, None]
            group = list(divmod(int(costs.argmin()), reviewers))
            while len(group) < overlap.per_object:
                group.append(int((weight * together[group].sum(axis=0) + loads).argmin()))
            together[np.ix_(group, group)] += 1
        has[group, place] = True
        loads[group] += 1
    return list(map(np.flatnonzero, has))
