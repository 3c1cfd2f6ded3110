"""Reading times, as seconds since 1970 in UTC. A time with no zone is read as UTC at first."""

import re
from collections.abc import Callable
from datetime import UTC, datetime

import numpy as np

from annolab.core.columns import Column, Floats
from annolab.core.errors import AnnolabError, UsageError
from annolab.ingest.cells import NO_ANSWER

Complain = Callable[[int, str, str], AnnolabError]  # from a row, a cause and a remedy

_UNREAD = np.inf  # among seconds, where NaN is a blank
_EPOCH = datetime(1970, 1, 1)
_EPOCH_UTC = _EPOCH.replace(tzinfo=UTC)
_SPREADSHEET_EPOCH_DAYS = 25_569
_BLANKS = {"", "nat", "none", *NO_ANSWER}
_COUNT = re.compile(r"\d+([.,]\d*)?(e\+?\d+)?", re.ASCII | re.IGNORECASE)
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "jst": 9}
_ZONES |= {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
_ZONE = re.compile(rf" *({'|'.join(_ZONES)})?(?![a-z]) ?(?:([+-])(\d\d?):?(\d\d)?)?(?: \(.*\))?")
_ZEROS = str.maketrans("123456789", "0" * 9)
# These match a time's shape, in which every digit is a 0.
_CLOCK = re.compile(r"(?<!0)00?(?:(:00)(:00([.,]0+)?)?|(?= ?[ap]m\b))( ?[ap]m\b)?")
_MONTH = re.compile(r"(?<![a-z])(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)")
_FILLER = re.compile(r"(mon|tue|wed|thu|fri|sat|sun)[a-z]*|st|nd|rd|th|at|of|t|[年月日]")
# A count since 1970, or ISO 8601 with no colons and a zone.
_ZONED = re.compile(r"(0{9,13}|0{15,})([.,]0*)?|0[.,]?0*e\+?0+|.*t[0.,]+(z|[+-]0+)")
_LONGEST = 100


def parse_times(column: Column[str], time_format: str | None, complain: Complain) -> Floats:
    """Read a column of times; a blank is NaN. One order of day and month must fit them all."""
    column = column.compact()
    texts = np.array(column.values, dtype=object)

    def refuse(code: int, cause: str) -> AnnolabError:
        row = int(np.argmax(column.codes == code))
        remedy = 'Say how times are written, as in --time-format "%d/%m/%Y %H:%M".'
        return complain(row, f'The time "{texts[code][:60]}" {cause}.', remedy)

    seconds = _formatted(column.values, time_format) if time_format else _standard(column.values)
    rest = np.flatnonzero(seconds == _UNREAD)
    if time_format:
        # A workbook's date cells may stand among others that were typed as text.
        seconds[rest] = _standard(texts[rest].tolist())
        if (unread := seconds == _UNREAD).any():
            raise refuse(int(unread.argmax()), f'does not fit "{time_format}"')
    elif len(rest):
        one, other = sorted(_both_ways(texts[rest].tolist()), key=lambda s: (s == _UNREAD).sum())
        if _UNREAD in one:
            raise refuse(rest[one.argmax()], "cannot be read")
        if _UNREAD not in other and (differing := one != other).any():
            raise refuse(rest[differing.argmax()], "could have the day or the month first")
        seconds[rest] = one
    return np.append(seconds, np.nan)[column.codes]


def zone_offsets(column: Column[str]) -> Floats | None:
    """Give NaN to each time that names no zone and 0 to the others, or `None` if all name one."""
    shapes = _shapes(column.values)
    zoneless = np.array([not _has_zone(shape.strip()) for shape in shapes.values], bool)
    if not column.values or not zoneless.any():
        return None
    return np.append(np.where(zoneless, np.nan, 0)[shapes.codes], 0)[column.codes]


def _shapes(texts: list[str]) -> Column[str]:
    """Make every digit a 0, so that a million times have a few shapes."""
    shapes = Column.of("\0".join(texts).translate(_ZEROS).split("\0"))
    return shapes.map(lambda shape: shape[:_LONGEST].lower())


def _zone_in(shape: str) -> re.Match[str] | None:
    """Find the zone that follows the clock."""
    clock = _CLOCK.search(shape)
    zone = _ZONE.match(shape, clock.end()) if clock else None
    return zone if zone and (zone[1] or zone[2]) else None


def _has_zone(shape: str) -> bool:
    return bool(_zone_in(shape) or _ZONED.fullmatch(shape))


def is_time(text: str) -> bool:
    """Say whether a cell is meant as a time, even one that cannot be read.

    >>> [is_time(text) for text in ("1773480600", "14 mars 2026", "14/3/26 IST", "0:01:30", "T2")]
    [True, True, True, False, False]
    """
    date = _CLOCK.sub(" ", _shapes([text]).values[0])
    numbers = len(re.findall("0+", date))
    has_year_or_month = re.search(r"(?<![0.,])0000(?![0.,])", date) or _MONTH.search(date)
    return bool(numbers + bool(has_year_or_month) > 2 or _standard([text])[0] != _UNREAD)


def dates_of(texts: list[str]) -> list[float] | None:
    """Read texts as dates, if all are and they come in one order whether day or month is first."""
    whole = [seconds for seconds in _both_ways(texts) if _UNREAD not in seconds]
    if len({tuple(np.argsort(seconds)) for seconds in whole}) != 1:
        return None
    return list(map(float, whole[0]))


def parse_moment(text: str, option: str) -> float:
    """Read the time given to an option."""
    (seconds,) = _standard([text])
    if not np.isfinite(seconds):
        remedy = "Write it as 2026-03-14 or 2026-03-14T09:30:00+01:00."
        raise UsageError(f'{option} cannot read the time "{text}".', remedy)
    return float(seconds)


def _iso(texts: list[str]) -> Floats:
    """Read ISO 8601; an error leaves that text unread."""
    seconds: list[float] = []
    moments = map(datetime.fromisoformat, texts)
    while len(seconds) < len(texts):
        try:
            seconds.extend(
                (moment - (_EPOCH_UTC if moment.tzinfo else _EPOCH)).total_seconds()
                for moment in moments
            )
        except (ValueError, OverflowError):
            seconds.append(_UNREAD)
    return _showable(np.array(seconds, np.float64))


def _showable(seconds: Floats) -> Floats:
    return np.where((seconds > -6e10) & (seconds < 2.5e11), seconds, _UNREAD)


def _standard(texts: list[str]) -> Floats:
    """Read ISO 8601, counts from 1970 or of a spreadsheet's days, and blanks."""
    cells = np.array(list(map(str.strip, texts)), dtype=object)
    is_count = np.array(["-" not in text and bool(_COUNT.fullmatch(text)) for text in cells], bool)
    seconds = np.full(len(cells), _UNREAD)
    seconds[is_count] = _counted(cells[is_count].tolist())
    # Failing is slow, so the commonest local formats are not tried.
    tried = ~is_count & np.array(["/" not in text for text in cells], bool)
    seconds[tried] = _iso(cells[tried].tolist())
    unread = np.flatnonzero(seconds == _UNREAD)
    seconds[unread[[text.lower() in _BLANKS for text in cells[unread]]]] = np.nan
    return seconds


def _counted(texts: list[str]) -> Floats:
    """Tell a count's unit by its size. Eight or fourteen digits are a date with no dashes."""
    counts = np.array([float(text.replace(",", ".")) for text in texts], np.float64)
    seconds = np.full(len(counts), _UNREAD)
    for per_second in (1, 1e3, 1e6, 1e9):
        fits = (counts >= 1e8 * per_second) & (counts < 1e11 * per_second)
        seconds[fits] = counts[fits] / per_second
    days = (counts > 20_000) & (counts < 80_000)
    seconds[days] = np.round((counts[days] - _SPREADSHEET_EPOCH_DAYS) * 86_400, 3)
    maybe = np.flatnonzero((counts < 1e8) | ((counts >= 19e12) & (counts < 21e12))).tolist()
    dates = [i for i in maybe if len(texts[i]) in (8, 14) and texts[i].isdigit()]
    iso = [f"{texts[i][:8]}T{texts[i][8:] or '00'}" for i in dates]
    seconds[dates] = _iso(iso)
    return seconds


def _formatted(texts: list[str], time_format: str) -> Floats:
    import pandas as pd

    # pandas takes "mixed" as leave to guess, and reads "now" whatever the format.
    cells = [text.strip() if "%" in time_format and not text.isalpha() else "" for text in texts]
    try:
        moments = pd.to_datetime(cells, format=time_format, utc=True, errors="coerce")
    except (ValueError, re.error):  # the format's fault
        return np.full(len(texts), _UNREAD)
    micros = moments.tz_localize(None).to_numpy("datetime64[us]")
    return _showable((micros - np.datetime64(0, "us")) / np.timedelta64(1, "s"))


def _both_ways(texts: list[str]) -> list[Floats]:
    """Read local formats with the day first, and then with the month first.

    Formats are slow to read, and a million times have far fewer dates and clocks.
    """
    shapes, ways = _shapes(texts), np.full((2, len(texts)), _UNREAD)
    members = np.split(np.argsort(shapes.codes), np.cumsum(shapes.counts()))
    for shape, rows in zip(shapes.values, members, strict=False):
        clock, zone = _CLOCK.search(shape), _zone_in(shape)
        start, middle = clock.span() if clock else (0, 0)
        end = zone.end() if zone else middle
        if not (formats := _date_formats(f"{shape[:start]} {shape[end:]}".strip())):
            continue
        alike = [texts[row] for row in rows.tolist()]
        dates = Column.of([f"{text[:start]} {text[end:]}" for text in alike])
        ways[:, rows] = [_formatted(dates.values, order)[dates.codes] for order in formats]
        if clock:
            clocks = Column.of([f"1970 {text[start:middle]}" for text in alike])
            ways[:, rows] += _formatted(clocks.values, f"%Y {_clock_format(clock)}")[clocks.codes]
        if zone:
            zones = Column.of([text[middle:end].lower() for text in alike]).map(_ahead)
            ways[:, rows] -= np.array(zones.values)[zones.codes]
    return list(ways)


def _ahead(text: str) -> int:
    """Return a zone's seconds ahead of UTC. In `EST-0500` the name only repeats the offset."""
    zone = _ZONE.match(text)
    assert zone is not None
    if not zone[2]:
        return 3600 * _ZONES.get(zone[1], 0)
    return int(f"{zone[2]}1") * (3600 * int(zone[3]) + 60 * int(zone[4] or 0))


def _clock_format(clock: re.Match[str]) -> str:
    minutes, seconds, fraction, half = clock.groups("")
    parts = ["%I" if half else "%H", minutes and ":%M", seconds and ":%S"]
    return "".join([*parts, fraction and f"{fraction[0]}%f", half and f"{half[:-2]}%p"])


def _date_formats(shape: str) -> list[str]:
    """List the formats that a date of some shape may have. pandas cannot guess a short year's.

    >>> _date_formats("0/00/00"), _date_formats("sat march 00 0000")
    (['%d/%m/%y', '%m/%d/%y'], ['sat %bch %d %Y'])
    """
    words = [word for word in re.findall(r"[^\W\d]+", shape) if not _FILLER.fullmatch(word)]
    numbers = re.findall("0+", shape)
    if "%" in shape or [bool(_MONTH.match(word)) for word in words] not in ([], [True]):
        return []
    if len(words) + len(numbers) != 3:
        return []
    year = "Y" if len(numbers[-1]) == 4 else "y"
    if len(numbers[0]) == 4:
        orders = ["Yd" if words else "Ymd"]
    elif words:
        orders = [f"d{year}"]
    else:  # nobody writes the month first with dots
        orders = [f"dm{year}"] if "0.0" in shape else [f"dm{year}", f"md{year}"]
    template = re.sub("0+", "%%%s", _MONTH.sub("%%b", shape))
    return [template % tuple(order) for order in orders]
