"""Finding, among many rounds, the few that may hold some objects or their contents."""

from collections.abc import Sequence

import numpy as np

from annolab.core.columns import Ints, Mask
from annolab.core.identity import Shown
from annolab.stats.arrays import unroll


class Overlaps:
    """An index of rounds by their objects' ids, texts and fields."""

    def __init__(self, rounds: Sequence[Shown]) -> None:
        self._by_fields = any(round_.lacks_texts for round_ in rounds)
        self._names, self._others = (
            _Index([self._values(round_, slice(None), identifying=kind) for round_ in rounds])
            for kind in (True, False)
        )

    def near(self, here: Shown, rows: Mask) -> list[int]:
        """List the places of all rounds in which `match_objects` could find one of these rows."""
        names, others = (self._values(here, rows, identifying=kind) for kind in (True, False))
        found = self._names.places(np.append(names, others)), self._others.places(names)
        return list(np.union1d(*found).tolist())

    def _values(self, round_: Shown, rows: Mask | slice, *, identifying: bool) -> Ints:
        """A value that does not identify an object can only meet one that does."""
        marks = [round_.text_mark, *(round_.field_marks if self._by_fields else ())]
        cells = [mark.cells[rows] for mark in marks if mark.identifies == identifying]
        ids = round_.objects[rows] if identifying else round_.objects[:0]
        return np.concatenate([ids, *(np.unique(own[own != 0]) for own in cells)], dtype=np.int64)


class _Index:
    def __init__(self, values: Sequence[Ints]) -> None:
        joined = np.concatenate(values)
        order = np.argsort(joined)
        places = np.repeat(np.arange(len(values), dtype=np.int32), list(map(len, values)))
        self._values, self._places = joined[order], places[order]

    def places(self, wanted: Ints) -> Ints:
        """Return the place of each list that has one of these values, once for each value."""
        starts, ends = (np.searchsorted(self._values, wanted, side) for side in ("left", "right"))
        return self._places[unroll(starts, ends - starts)[1]]
