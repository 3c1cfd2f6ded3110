"""When labels stopped being blind, and which were made after that."""

import numpy as np

from annolab.model import clock
from annolab.model.columns import Ints, Mask
from annolab.model.joins import find_rows, pick
from annolab.model.stamps import Stamps
from annolab.model.table import Labels
from annolab.store.rulings import Rulings

_NEVER = np.iinfo(np.int64).max


def deadlines(objects: Ints, discussed: Rulings, closed_at: int | None) -> Ints:
    """Return each object's first ruling's time or the round's close, whichever came first."""
    newest_first = discussed.take(slice(None, None, -1))
    ruled_at = pick(newest_first.times, find_rows([objects], [newest_first.objects]), _NEVER)
    return np.minimum(ruled_at, closed_at or _NEVER)


def lateness(labels: Labels, due: Ints) -> tuple[Mask, Mask]:
    """Mark the labels made after they were due, and those whose time cannot tell."""
    made = Stamps.of_labels(labels).made
    same_day = (made % clock.DAY == 0) & (made == due - due % clock.DAY)
    unsure = (due != _NEVER) & ((made == 0) | same_day)
    return (made > due) & ~unsure, unsure
