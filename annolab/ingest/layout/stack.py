"""Putting a sheet's columns of answers one under another."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annolab.core.answers import Answer
from annolab.core.columns import MISSING, Column, Ints, T
from annolab.ingest.cells import count_filled

# A blank keeps its row, so that a correction can withdraw a label with it. Past this many, in a
# sheet that is mostly blank, that would make memory grow with objects x reviewers.
_MOST_BLANKS = 1_000_000


class Stack:
    """Knows which of the sheet's rows each block of answers keeps."""

    def __init__(self, blocks: Sequence[Column[Answer]], *, keep_blanks: bool) -> None:
        answered = list(map(count_filled, blocks))
        blanks = sum(map(len, blocks)) - sum(answered)
        sparse = not keep_blanks and blanks > max(_MOST_BLANKS, sum(answered))
        self.sizes = answered if sparse else list(map(len, blocks))
        self._rows: list[Ints | slice] = [
            np.flatnonzero(block.codes != MISSING) if sparse else slice(None) for block in blocks
        ]

    def tiled(self, cells: NDArray[Any]) -> NDArray[Any]:
        """Repeat an array with a value per row of the sheet."""
        parts = [cells[rows] for rows in self._rows]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def repeated(self, column: Column[T]) -> Column[T]:
        """Repeat a column of the sheet."""
        return Column(self.tiled(column.codes), column.values)

    def each(self, values: Sequence[T | None]) -> Column[T]:
        """Give all the rows of each block one value."""
        column = Column.of(values)
        if len(set(values)) == 1:
            return Column.constant(values[0], sum(self.sizes))
        return Column(np.repeat(column.codes, self.sizes), column.values)

    def joined(self, columns: Sequence[Column[T]]) -> Column[T]:
        """Stack a column for each block."""
        return Column.concat([c.take(rows) for c, rows in zip(columns, self._rows, strict=True)])
