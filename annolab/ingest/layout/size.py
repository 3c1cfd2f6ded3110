"""Refusing a table that is far past a limit, before time and memory are spent on it.

These checks leave a wide margin, for titles, blanks and spellings. Cleaning counts exactly.
"""

import re

from annolab.core.columns import Column
from annolab.core.errors import InputError
from annolab.core.options.reading import ReadOptions
from annolab.core.text import quoted
from annolab.ingest.cells import MOST_CATEGORIES, spelling_key
from annolab.ingest.files.sheet import Sheet
from annolab.ingest.files.sources import Source
from annolab.ingest.grouping import groups
from annolab.ingest.headers import SEARCHED_ROWS, role_of
from annolab.ingest.layout.roles import Roles
from annolab.ingest.limits import too_many_categories, too_many_labels, too_many_reviewers

_SPARE_ROWS = 1_000
_LIST = re.compile(r"\s*\[")  # a few categories make many different lists
_NO_CATEGORY = re.compile(r"\s*(\[|[-+−.,\d][-+.,\deE% ]*$|[^>]+>)")  # nor are scores or rankings


def check_length(source: Source, options: ReadOptions, *, quoting: bool) -> None:
    """Refuse a file of one round with more rows than a round has labels, without loading it."""
    most = options.limits.labels + _SPARE_ROWS
    if options.selects or options.round_column or not _may_have_more_lines(source, most):
        return
    top = " ".join(source.head.decode("latin-1").splitlines()[:SEARCHED_ROWS])
    if any(role_of(cell) == "round" for cell in re.findall(r"\w+", top)):
        return
    # The quick count, which takes every line for a row, spares most files the slow one.
    if all(_has_more_lines(source, most, quoting=careful) for careful in sorted({False, quoting})):
        cause, remedy = too_many_labels("Going by its rows, it", options.limits)
        raise InputError(cause, remedy, file=source.name)


def _may_have_more_lines(source: Source, most: int) -> bool:
    """Judge by its size, supposing that later lines are a quarter as long as the first."""
    if source.path is None:
        return True
    lines_per_byte = (source.head.count(b"\n") + 1) / (len(source.head) + 1)
    return 4 * lines_per_byte * source.path.stat().st_size > most


def _has_more_lines(source: Source, most: int, *, quoting: bool) -> bool:
    """With `quoting`, which is slower, line breaks inside quotation marks do not count."""
    lines = inside = 0
    with source.open() as stream:
        while lines <= most and (block := stream.read(1 << 20)):
            parts = block.split(b'"') if quoting else [block]
            lines += b"".join(parts[inside::2]).count(b"\n")
            inside = (inside + len(parts) - 1) % 2
    return lines > most


def check_variety(sheet: Sheet, roles: Roles, options: ReadOptions) -> None:
    """Refuse a column of reviewers or labels that has far too many different values."""
    if options.selects or (roles["round"] and options.round):
        return
    limits = options.limits
    for i in roles["reviewer"]:
        if _has_far_over(sheet.columns[i], limits.reviewers + len(options.alias), _LIST):
            raise sheet.place.error(*too_many_reviewers(limits))
    set_aside = any(kind in ("note", "ignore") for _, kind in options.type)
    if options.multi or set_aside or options.categories or options.models:
        return  # a cell may then be no category, or one that is checked against a list
    questions = max([1, *(len(sheet.columns[i].values) for i in roles["question"])])
    most = limits.categories * questions + len(options.map) + len(options.missing)
    for label in roles.labels:
        column = sheet.columns[label.index]
        if label.index not in roles["place"] and _has_far_over(column, most, _NO_CATEGORY):
            cause, remedy = too_many_categories(limits)
            if question := _most_varied_question(sheet, roles, column):
                cause = f"{cause.removesuffix('.')} (question {quoted([question])})."
            raise sheet.place.error(cause, remedy)


def _has_far_over(column: Column[str], limit: int, uncounted: re.Pattern[str]) -> bool:
    """Count each spelling once, and some values not at all."""
    margin = 2 * limit + MOST_CATEGORIES
    if len(column.values) <= margin:
        return False
    keys = set()
    for value in column.values:
        if not uncounted.match(value):
            keys.add(spelling_key(value))
        if len(keys) > margin:
            return True
    return False


def _most_varied_question(sheet: Sheet, roles: Roles, labels: Column[str]) -> str | None:
    if (index := roles.one("question")) is None:
        return None
    asked = sheet.columns[index].take(groups(labels.codes)[1])
    return asked.values[int(asked.counts().argmax())] if asked.values else None
