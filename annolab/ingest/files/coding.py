"""Building a column from Arrow's pieces, in memory that follows its distinct values."""

from typing import Any

import numpy as np

from annolab.core.columns import Column, Ints
from annolab.ingest.cells import without_blanks

# Bytes of values that may wait: so many for a start, so many more a row, and never more than.
_FIRST_ROOM, _ROOM_PER_ROW, _MOST_ROOM = 1 << 22, 32, 1 << 28


class Coder:
    """Gathers dictionary arrays, each of which has its own copy of the values that it holds.

    Arrow unites them fastest, but by copying them all. So they wait for Arrow only while their
    values take little room, and otherwise move into one dictionary that grows.
    """

    def __init__(self) -> None:
        self._waiting: list[Any] = []
        self._waiting_bytes = self._waiting_rows = 0
        self._known: dict[str, int] = {}
        self._codes: list[Ints] = []

    def add(self, pieces: list[Any]) -> None:
        """Append rows."""
        if self._waiting_bytes > min(_FIRST_ROOM + _ROOM_PER_ROW * self._waiting_rows, _MOST_ROOM):
            self._settle()
        self._waiting += pieces
        self._waiting_rows += sum(map(len, pieces))
        self._waiting_bytes += sum(piece.dictionary.nbytes for piece in pieces)

    def column(self) -> Column[str]:
        """Return the rows so far."""
        if not self._codes:
            self._waiting = [_joined(self._waiting)] if self._waiting_rows else []
            return without_blanks(_united(self._waiting))
        self._settle()
        return without_blanks(Column(np.concatenate(self._codes), list(self._known)))

    def _settle(self) -> None:
        new, known = _united(self._waiting), self._known
        codes = [known.setdefault(value, len(known)) for value in new.values]
        self._codes.append(np.array(codes, np.int32)[new.codes])
        self._waiting, self._waiting_bytes, self._waiting_rows = [], 0, 0


def _joined(pieces: list[Any]) -> Any:
    import pyarrow as pa

    return pa.concat_arrays(pieces) if len(pieces) > 1 else pieces[0]


def _united(pieces: list[Any]) -> Column[str]:
    if not any(map(len, pieces)):
        return Column.of([])
    array = _joined(pieces)
    # Arrow's own `to_numpy` would import pandas.
    codes = np.asarray(np.from_dlpack(array.indices), dtype=np.int32)
    return Column(codes, array.dictionary.to_pylist())
