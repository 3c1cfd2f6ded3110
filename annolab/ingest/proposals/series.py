"""Headers that differ only in who answered, as `tone_ana` and `tone_ben` do."""

from collections.abc import Collection, Iterator, Mapping

from annolab.core.text import fold
from annolab.ingest.headers import numbered, word_spans

# By what the headers share, and then by what tells them apart: the columns.
Series = dict[str, dict[str, int]]
_JOINTS = " _.-:/()[]"
_MOST_WORDS = 3  # in a reviewer's name
_MANY, _SPARSE = 10, 10


def header_series(headers: Mapping[int, str]) -> list[Series]:
    """Cut the headers in each possible way, and group the stems that have the same marks.

    >>> header_series({0: "why_1", 1: "why_2", 2: "what1", 3: "what2"})[0]
    {'why': {'1': 0, '2': 1}, 'what': {'1': 2, '2': 3}}
    """
    found: dict[frozenset[frozenset[int]], tuple[int, Series]] = {}
    headers = dict(zip(headers, numbered(list(headers.values())), strict=True))
    spans = {index: word_spans(header) for index, header in headers.items()}
    for size in (*range(-1, -_MOST_WORDS - 1, -1), *range(1, _MOST_WORDS + 1)):
        stems: Series = {}
        spelt: dict[str, str] = {}
        jointed = set()
        for index, header in headers.items():
            if len(spans[index]) > abs(size):
                at = spans[index][size][0]
                parts = header[:at].strip(_JOINTS), header[at:].strip(_JOINTS)
                stem, mark = parts if size < 0 else parts[::-1]
                stems.setdefault(spelt.setdefault(fold(stem), stem), {})[fold(mark)] = index
                if header[at - 1] in _JOINTS:
                    jointed.add(index)
        for series in _by_marks(stems):
            key = frozenset(frozenset(marks.values()) for marks in series.values())
            # Of two cuts that group the columns alike, the one at a joint gives the better names.
            merit = len(jointed & frozenset().union(*key))
            if key not in found or merit > found[key][0]:
                found[key] = merit, series
    return [series for _, series in found.values()]


def columns_of(series: Series) -> list[int]:
    """List a series' columns, from left to right."""
    return sorted(index for marks in series.values() for index in marks.values())


def marks_of(series: Series) -> set[str]:
    """Return the parts that tell a series' headers apart."""
    return {mark for marks in series.values() for mark in marks}


def _by_marks(stems: Series) -> Iterator[Series]:
    groups: list[tuple[set[str], Series]] = []
    for stem, marks in stems.items():
        if len(marks) > 1:
            group = next((group for group in groups if len(group[0] & marks.keys()) > 1), None)
            if group is None:
                groups.append(group := (set(), {}))
            group[0].update(marks)
            group[1][stem] = marks
    return (series for _, series in groups)


def are_object_ids(names: Collection[str]) -> bool:
    """Say whether parts of headers are many numbers that do not count up, unlike people's.

    >>> are_object_ids([str(37 * n) for n in range(12)]), are_object_ids(list("0123456789"))
    (True, False)
    """
    numbers = [int(name) for name in names if name.isdecimal()]
    return len(numbers) >= _MANY and max(numbers) > _SPARSE * len(numbers)
