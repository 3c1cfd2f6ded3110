"""Putting times into UTC, and cutting a table by time."""

from dataclasses import replace
from datetime import tzinfo

import numpy as np

from annolab.core import clock
from annolab.core.columns import MISSING, Column, Floats
from annolab.core.options.reading import ASK_FOR_ZONE, ReadOptions, find_zone
from annolab.ingest.raw import RawTable
from annolab.ingest.times import parse_moment, zone_offsets

_DAY = clock.DAY / clock.SECOND
_QUARTER_HOUR = 900  # seconds; no zone changes its offset within one
_MICROSECOND = 1 / clock.SECOND


def in_utc(raw: RawTable, options: ReadOptions) -> RawTable:
    """Read the times that name no zone in that of `--timezone`."""
    if not options.timezone or raw.zone_offsets is None:
        return raw
    zone, local = find_zone(options.timezone), np.isnan(raw.zone_offsets)

    def moved(times: Floats | None) -> Floats | None:
        if times is None:
            return None
        found = times - _offsets(times, zone)
        found[found % _DAY == 0] += _MICROSECOND  # or it would pass for a bare date
        return np.where(local & (times % _DAY != 0), found, times)

    offsets = np.where(local, _offsets(raw.first_made(), zone), 0)
    return replace(raw, times=moved(raw.times), created=moved(raw.created), zone_offsets=offsets)


def within_times(raw: RawTable, options: ReadOptions) -> RawTable:
    """Cut by the time a label was first made, so that an edit does not move it across the cut."""
    if not (options.since or options.until) or not len(raw):
        return raw
    times, answered = raw.first_made(), raw.is_human() & (raw.answers.codes != MISSING)
    if (untimed := np.isnan(times) & answered).any():
        cause = "This label has no time, so --since and --until cannot place it."
        raise raw.error(untimed.argmax(), cause, "Name the times with --time-column.")
    offsets = np.zeros(len(raw)) if raw.zone_offsets is None else raw.zone_offsets
    times = times - np.where(times % _DAY == 0, np.nan_to_num(offsets), 0)

    def cut(option: str, text: str) -> float:
        moment = parse_moment(text, option)
        is_local = zone_offsets(Column.of([text])) is not None
        if is_local and options.timezone:
            return moment - float(_offsets(np.array([moment]), find_zone(options.timezone))[0])
        # Two times with no zone are on one clock, whichever it is.
        later = (moment - times if is_local else times - moment) * clock.SECOND
        near = (later >= -clock.MOST_BEHIND) & (later <= clock.MOST_AHEAD)
        if (unsure := near & answered & (np.isnan(offsets) != is_local)).any():
            whose = option if is_local else "this label"
            cause = f"The time of {whose} has no zone, which decides if {option} keeps the label."
            raise raw.error(unsure.argmax(), cause, ASK_FOR_ZONE)
        return moment

    since = cut("--since", options.since) if options.since else -np.inf
    until = cut("--until", options.until) if options.until else np.inf
    return raw.skip((times < since) | (times >= until), "outside the period")


def _offsets(local_times: Floats, zone: tzinfo) -> Floats:
    """Return by how many seconds the zone was ahead of UTC at each time on its clocks."""
    quarters, rows = np.unique(np.nan_to_num(local_times) // _QUARTER_HOUR, return_inverse=True)
    starts = (clock.to_datetime(int(q) * _QUARTER_HOUR * clock.SECOND) for q in quarters)
    return np.array([(at - at.replace(tzinfo=zone)).total_seconds() for at in starts])[rows]
