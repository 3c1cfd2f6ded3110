"""Reading times, as seconds since 1970 in UTC. A time with no zone is read as UTC at first."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import lru_cache, partial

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
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "jst": 9}
_ZONES |= {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
_CLOCK = re.compile(
    r"t?(?P<h>\d{1,2})(?::(?P<m>\d\d)(?::(?P<s>\d\d(?:[.,]\d+)?))?|(?= ?[ap]\.?m\b))"
    r" ?(?:(?P<half>[ap])\.?m\b\.?)?"
    rf" ?(?P<zone>(?:{'|'.join(_ZONES)})\b)?"
    r" ?(?:(?P<sign>[+-])(?P<zh>\d\d?):?(?P<zm>\d\d)?)?"
)
_MINUTES = re.compile(r"([0-5]\d)(?::([0-5]\d))?(?!\d)", re.ASCII)
_CLOCK_FORMAT = re.compile(r"[^:]*%[HI]:%M(:%S|(?!:)).*")
_ZEROS = str.maketrans("123456789", "0" * 9)
# With every digit a 0: a count since 1970, or ISO 8601 with no colons and a zone.
_ZONED = re.compile(r"(0{9,13}|0{15,})([.,]0*)?|0[.,]?0*e\+?0+|.*t[0.,]+(z|[+-]0+)")
_FILLER = re.compile(r"(mon|tue|wed|thu|fri|sat|sun)[a-z]*|st|nd|rd|th|at|of")


def parse_times(column: Column[str], time_format: str | None, complain: Complain) -> Floats:
    """Read a column of times; a blank is NaN. One order of day and month must fit them all."""
    column = column.compact()
    texts = np.array(column.values, dtype=object)

    def refuse(code: int, cause: str) -> AnnolabError:
        row = int(np.argmax(column.codes == code))
        remedy = "Say how times are written, as in --time-format '%d/%m/%Y %H:%M'."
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
    shapes = Column.of("\0".join(column.values).translate(_ZEROS).split("\0"))
    zoneless = np.array(
        [not _has_zone(shape.strip().lower()[:100]) for shape in shapes.values], bool
    )
    if not column.values or not zoneless.any():
        return None
    return np.append(np.where(zoneless, np.nan, 0)[shapes.codes], 0)[column.codes]


def _has_zone(shape: str) -> bool:
    clock = _CLOCK.search(shape)
    return bool(clock["zone"] or clock["sign"] if clock else _ZONED.fullmatch(shape))


def is_time(text: str) -> bool:
    """Say whether a cell could be read as a time."""
    return any(seconds[0] != _UNREAD for seconds in (_standard([text]), *_both_ways([text])))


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


def _seconds(read: Callable[[str], datetime], texts: list[str]) -> Floats:
    """Turn each text into a moment, and count from 1970; an error leaves that text unread."""
    seconds: list[float] = []
    moments = map(read, texts)
    while len(seconds) < len(texts):
        try:
            seconds.extend(
                (moment - (_EPOCH_UTC if moment.tzinfo else _EPOCH)).total_seconds()
                for moment in moments
            )
        except (ValueError, OverflowError, re.error):  # the last is a format's fault
            seconds.append(_UNREAD)
    found = np.array(seconds, np.float64)
    return np.where((found > -6e10) & (found < 2.5e11), found, _UNREAD)  # years that can be shown


def _standard(texts: list[str]) -> Floats:
    """Read ISO 8601, counts from 1970 or of a spreadsheet's days, and blanks."""
    cells = np.array(list(map(str.strip, texts)), dtype=object)
    is_count = np.array(["-" not in text and bool(_COUNT.fullmatch(text)) for text in cells], bool)
    seconds = np.full(len(cells), _UNREAD)
    seconds[is_count] = _counted(cells[is_count].tolist())
    # Failing is slow, so the commonest local formats are not tried.
    tried = ~is_count & np.array(["/" not in text for text in cells], bool)
    seconds[tried] = _seconds(datetime.fromisoformat, cells[tried].tolist())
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
    seconds[dates] = _seconds(datetime.fromisoformat, iso)
    return seconds


def _formatted(texts: list[str], time_format: str) -> Floats:
    def read(text: str) -> datetime:
        return datetime.strptime(text.strip(), time_format)

    if not _CLOCK_FORMAT.fullmatch(time_format):
        return _seconds(read, texts)
    hours, past = _by_the_hour(texts)
    return _seconds(read, hours.values)[hours.codes] + past


def _both_ways(texts: list[str]) -> list[Floats]:
    """Read local formats with the day first, and then with the month first."""
    hours, past = _by_the_hour(texts)
    return [
        _seconds(partial(_local, day_first=day_first), hours.values)[hours.codes] + past
        for day_first in (True, False)
    ]


def _by_the_hour(texts: list[str]) -> tuple[Column[str], Floats]:
    """Set each time back to its hour, and say by how many seconds.

    Formats are slow to read, and a million different times fall in far fewer hours.

    >>> hours, past = _by_the_hour(["1/2/26 9:30 pm", "1/2/26 9:31 pm", "1/2/26 9:00:05"])
    >>> hours.values, past.tolist()
    (['1/2/26 9:00 pm', '1/2/26 9:00:00'], [1800.0, 1860.0, 5.0])
    """
    known: dict[str, int] = {}
    codes, past = [], []
    for text in texts:
        head, colon, tail = text.partition(":")
        # A clock's colon follows its hour. After a sign or a bracket, it is a zone's.
        hour = head[-3:]
        is_clock = hour[-1:].isdigit() and "+" not in hour and "-" not in hour and "(" not in head
        zeroed, seconds = _past_the_hour(tail) if is_clock else (tail, 0)
        codes.append(known.setdefault(f"{head}{colon}{zeroed}", len(known)))
        past.append(seconds)
    return Column(np.array(codes, np.int32), list(known)), np.array(past, np.float64)


@lru_cache(maxsize=1 << 14)
def _past_the_hour(tail: str) -> tuple[str, int]:
    """Take the minutes and seconds out of what follows a clock's first colon."""
    if not (match := _MINUTES.match(tail)):
        return tail, 0
    zeros = "00:00" if match[2] else "00"
    return zeros + tail[match.end() :], 60 * int(match[1]) + int(match[2] or 0)


def _local(text: str, day_first: bool) -> datetime:
    """Read formats such as `14/03/2026 9:30 pm` and `Sat Feb 22 05:53:21 PST 2020`."""
    if len(text) > 100:
        raise ValueError(text)
    text = " ".join(text.lower().partition("(")[0].split())
    if clock := _CLOCK.search(text):
        day = f"{text[: clock.start()]} {text[clock.end() :]}"
        return _date(day, day_first) + _since_midnight(clock)
    return _date(text, day_first)


@lru_cache(maxsize=4096)
def _date(text: str, day_first: bool) -> datetime:
    words = [word for word in re.findall(r"[^\W\d]+", text) if not _FILLER.fullmatch(word)]
    numbers = re.findall(r"\d+", text)
    if words and words != list("年月日"):
        (name,) = words
        month = _MONTHS.index(name[:3]) + 1
        day, year = reversed(numbers) if numbers and len(numbers[0]) == 4 else numbers
    elif numbers and len(numbers[0]) == 4:
        year, month_text, day = numbers
        month = int(month_text)
    else:
        first, second, year = numbers
        # Nobody writes the month first with dots.
        day, month_text = (first, second) if day_first or "." in text else (second, first)
        month = int(month_text)
    return datetime(int(year) + (2000 if len(year) == 2 else 0), month, int(day), tzinfo=UTC)


def _since_midnight(clock: re.Match[str]) -> timedelta:
    hour, minute = int(clock["h"]), int(clock["m"] or 0)
    second = float((clock["s"] or "0").replace(",", "."))
    if hour > (12 if clock["half"] else 24) or minute > 59 or second >= 61:
        raise ValueError(clock[0])
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    ahead = 60 * _ZONES.get(clock["zone"], 0)
    if clock["sign"]:
        offset = 60 * int(clock["zh"]) + int(clock["zm"] or 0)
        ahead += offset if clock["sign"] == "+" else -offset
    return timedelta(0, 60 * (60 * hour + minute - ahead) + second)
