"""Rule 2: which end of a running sheet is the newer, where two passes have no times."""

from collections.abc import Sequence

import numpy as np

from annolab.core.columns import Ints, Mask


def in_blocks(series: Ints, old: Mask, new: Mask, *, newest_first: bool) -> bool:
    """Say whether, in each series of rows, all that are `old` were added before any that is `new`.

    A series is one reviewer's answers to one question: in a wide sheet, a column.
    """
    places = np.arange(len(series))[:: -1 if newest_first else 1]
    last_old = np.full(series.max() + 1, -1)
    np.maximum.at(last_old, series[old], places[old])
    return bool((places[new] > last_old[series[new]]).all())


def choose(blocks: Sequence[bool], misses: Sequence[int]) -> int | None:
    """Choose one of two readings of a sheet, or neither.

    A reading may find its old and new rows in `blocks`. It `misses` the stored answers that
    only the other reading finds; edits after a meeting explain some of those.
    """
    better = int(misses[1] < misses[0])
    clear = (misses[0] - misses[1]) ** 2 > 4 * sum(misses)  # by over two standard errors
    if blocks[0] != blocks[1]:
        return None if clear and not blocks[better] else int(blocks[1])
    return better if min(misses) == 0 < max(misses) or (clear and blocks[better]) else None
