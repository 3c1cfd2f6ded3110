"""When labels stopped being blind, and which were made after that."""

from dataclasses import dataclass

import numpy as np

from annolab.core import clock
from annolab.core.columns import Ints, Mask
from annolab.core.joins import find_rows, pick
from annolab.core.stamps import Stamps
from annolab.core.table import Labels
from annolab.store.rulings import Rulings

_NEVER = np.iinfo(np.int64).max


@dataclass(frozen=True, slots=True)
class Lateness:
    """A row per label."""

    late: Mask
    unsure: Mask  # its time cannot tell
    needs_zone: Mask  # of those, the ones whose time zone would


def deadlines(objects: Ints, discussed: Rulings, closed_at: int | None) -> Ints:
    """Return each object's first ruling's time or the round's close, whichever came first."""
    newest_first = discussed.take(slice(None, None, -1))
    ruled_at = pick(newest_first.times, find_rows([objects], [newest_first.objects]), _NEVER)
    return np.minimum(ruled_at, closed_at or _NEVER)


def lateness(labels: Labels, due: Ints) -> Lateness:
    """Find the labels that were made, or last edited, after they were due."""
    stamp = Stamps.of_labels(labels).changed
    offsets = np.zeros(len(labels)) if labels.zone_offsets is None else labels.zone_offsets
    zoneless, is_date = np.isnan(offsets), stamp % clock.DAY == 0
    start = stamp - np.where(is_date, clock.from_seconds(offsets, len(labels)), 0)
    earliest = start - np.where(zoneless, clock.MOST_AHEAD, 0)
    latest = start + np.where(is_date, clock.DAY, 0) + np.where(zoneless, clock.MOST_BEHIND, 0)
    if labels.imported is not None:  # it was made at some time before that
        earliest[labels.imported] = 0
    unsure = (due != _NEVER) & ((stamp == 0) | ((earliest <= due) & (due < latest)))
    needs_zone = unsure & zoneless & (stamp != 0)
    if labels.row_timed is not None:  # the cell may have been filled in at any time after that
        unsure |= labels.row_timed & (due != _NEVER) & (earliest <= due)
        needs_zone &= ~labels.row_timed
    return Lateness(earliest > due, unsure, needs_zone)
