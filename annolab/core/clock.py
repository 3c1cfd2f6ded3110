"""Times as the store keeps them: whole microseconds since 1970 in UTC, with 0 for unknown."""

import time
from datetime import UTC, datetime, timedelta

import numpy as np

from annolab.core.columns import Floats, Ints

SECOND = 1_000_000
HOUR = 3_600 * SECOND
DAY = 24 * HOUR
# How far the world's clocks are ahead of UTC, and behind it.
MOST_AHEAD, MOST_BEHIND = 14 * HOUR, 12 * HOUR
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def now() -> int:
    """Return the present."""
    return time.time_ns() // 1_000


def to_datetime(moment: int) -> datetime:
    """Return a stored time as people read it."""
    return _EPOCH + timedelta(microseconds=moment)


def from_seconds(seconds: Floats | None, size: int) -> Ints:
    """Convert a reader's times, in which NaN is unknown."""
    if seconds is None:
        return np.broadcast_to(np.int64(0), size)
    return np.rint(np.nan_to_num(seconds) * SECOND).astype(np.int64)
