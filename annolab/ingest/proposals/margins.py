"""Rows at the top and foot of a table that are not labels: units, totals and footnotes."""

import re
from itertools import takewhile

import numpy as np

from annolab.core.columns import Column
from annolab.core.options.reading import ReadOptions
from annolab.core.text import fold, number, quoted
from annolab.ingest.cells import count_filled
from annolab.ingest.files.sheet import Sheet, is_numeric
from annolab.ingest.grouping import rows_where
from annolab.ingest.headers import reviewer_in, role_of, synonyms, words
from annolab.ingest.layout.roles import Roles
from annolab.ingest.proposals.contents import label_key

_FOOT_ROWS = 6
_SAMPLE = 200
_SUBTOTALS = frozenset({"Total", "total", "TOTAL", "Subtotal", "subtotal", "SUBTOTAL"})
_BRACKETED = re.compile(r"\(.*\)|\[.*\]|\{.*\}|<.*>|[-–—]+")
_FIGURE = re.compile(r"[-+]?[\d.,\s]+%?|=.*|#.*|-*")


def without_margins(sheet: Sheet, *, cross_table: bool = False) -> Sheet:
    """Drop the rows under the header and at the foot that are plainly no labels."""
    if cross_table:  # its last category may be "average"; `layout.cross_table` finds its totals
        return _without_second_header(sheet)
    if len(sheet) > 2 and all(cell.startswith('{"ImportId"') for cell in sheet.row(1) if cell):
        sheet = sheet.take(slice(2, None)).remark("Qualtrics' two further headers were left out.")
    return _without_totals(_without_second_header(sheet))


def _without_totals(sheet: Sheet) -> Sheet:
    """Drop the last rows, if they are headed like `Total` and hold only figures."""
    end = len(sheet)
    while end > max(len(sheet) - _FOOT_ROWS, 2) and _sums_up(sheet, end - 1):
        end -= 1
    if end == len(sheet):
        return sheet
    names = [next(filter(None, sheet.row(row))) for row in range(end, len(sheet))]
    return sheet.take(slice(end)).remark(f"the summary at the foot ({quoted(names)}) was left out.")


def _sums_up(sheet: Sheet, row: int) -> bool:
    cells = sheet.row(row)
    worded = [i for i, cell in enumerate(cells) if not _FIGURE.fullmatch(cell)]
    if len(worded) != 1 or any(cells[: worded[0]]):
        return False
    name, column = words(cells[worded[0]]), sheet.columns[worded[0]]
    if not _is_total(cells[worded[0]]) or (column.codes == column.codes[row]).sum() > 1:
        return False
    # Where the objects are words, one of them may be "mean".
    others = [cell for cell in column.values[:_SAMPLE] if cell.strip() != cells[worded[0]]]
    numbered = 2 * sum(map(_has_digit, others)) >= len(others)
    novel = any(
        (c.codes == c.codes[row]).sum() == 1 for c in sheet.columns if c is not column and c.at(row)
    )
    return numbered or novel or name in (["total"], ["grand", "total"])


def _is_total(cell: str) -> bool:
    name = [word for word in words(cell) if word not in ("grand", "overall", "column", "percent")]
    return bool(name) and set(name) <= set(synonyms("total", "words"))


def _without_subtotals(sheet: Sheet, roles: Roles) -> Sheet:
    """Drop rows called `Total` from anywhere among numbered objects."""
    if not roles.wide or not roles["object"]:
        return sheet
    ids = sheet.columns[roles["object"][0]]
    found = _SUBTOTALS.intersection(ids.values)
    if not found or not all(_has_digit(name) or name in found for name in ids.values[:_SAMPLE]):
        return sheet
    rows = rows_where(ids, found.__contains__)
    return sheet.take(~rows).remark(f"the rows called {quoted(sorted(found))} were left out.")


def _is_column_sum(column: Column[str], row: int) -> bool:
    counts = zip(column.values, column.counts().tolist(), strict=True)
    total = sum((number(cell) or 0) * count for cell, count in counts)
    return total == 2 * (number(column.at(row) or "") or 0) != 0


def _without_second_header(sheet: Sheet) -> Sheet:
    """Drop up to two rows of units or descriptions under the header, where that is plain."""
    for _ in range(2):
        if len(sheet) < 3 or not _describes(sheet):
            break
        cells = quoted(filter(None, sheet.row(0)), 4)
        remark = f"the row of {cells} under the header was left out."
        sheet = sheet.take(slice(1, None)).remark(remark)
    return sheet


def _describes(sheet: Sheet) -> bool:
    pairs = [(cell, c) for cell, c in zip(sheet.row(0), sheet.columns, strict=True) if cell]
    if not all(_BRACKETED.fullmatch(cell) or role_of(cell) for cell, _ in pairs):
        return False
    if len(pairs) < 2 and not pairs[0][0].startswith(("(", "-")):
        return False
    # With no id to go by, "[unclear]" all along the row may be its labels.
    if len(pairs) == len(sheet.columns) and all(reviewer_in(name) for name in sheet.header):
        return False
    return all(np.count_nonzero(column.codes == column.codes[0]) == 1 for _, column in pairs)


def without_strays(sheet: Sheet, roles: Roles, options: ReadOptions) -> Sheet:
    """Drop footnotes, and stop at a first or last row whose cells are like no other row's."""
    sheet = _without_subtotals(sheet, roles)
    while len(sheet) > 3 and _is_footnote(sheet, roles):
        sheet = sheet.take(slice(-1))
    if len(sheet) < 4 or options.categories:
        return sheet
    suspects = odd_rows(sheet, options)
    if not roles.by_object:
        suspects += [row for row in (0, len(sheet) - 1) if _is_stray(sheet, roles, row)]
    for row in suspects:
        cells = sheet.row(row)
        answers = [cells[i] for i in roles.answer_columns() if cells[i]]
        if answers and _named(options).isdisjoint(map(fold, answers)):
            what = "a second header" if 2 * row < len(sheet) else "a summary"
            shown = quoted(filter(None, cells), 4)
            cause = f"This row ({shown}) looks like {what}, not like labels."
            position = sheet.positions[row]
            remedy = f"Give --skip-rows {position} or, if it holds labels, --keep with one of them."
            raise sheet.place.unclear(cause, remedy, position)
    return sheet


def _named(options: ReadOptions) -> set[str]:
    """List the tokens that the options say how to read, for all questions or for one."""
    tokens = (
        *options.keep,
        *options.missing,
        *options.categories,
        *(old for old, _ in options.map),
    )
    return {fold(part) for token in tokens for part in (token, *re.split("[=:]", token)[-1:])}


def odd_rows(sheet: Sheet, options: ReadOptions) -> list[int]:
    """Find the first and last rows that hold words above numbers, or numbers under words."""
    size, named = len(sheet), _named(options)
    found: list[int] = []
    depth = min(_FOOT_ROWS, size // 3)
    step = 1 + size // (10 * _SAMPLE)
    ends = (
        (range(depth), slice(depth, None, step)),
        (range(size - 1, size - 1 - depth, -1), slice(0, size - depth, step)),
    )
    for rows, rest in ends:
        others = [column.take(rest).compact() for column in sheet.columns[:_SAMPLE]]
        marks = takewhile(bool, (_oddness(sheet.row(row), others, named) for row in rows))
        found += rows[: max((n for n, mark in enumerate(marks, 1) if mark > 1), default=0)]
    return found


def _oddness(cells: list[str], others: list[Column[str]], named: set[str]) -> int:
    """Give 2 to a row of another kind than the others, 1 to one that is merely unlike, else 0."""
    foreign = own = usual = 0
    for cell, column in zip(cells, others, strict=False):
        if not (cell and column.values and label_key(cell)):
            continue
        if fold(cell) in named or cell in map(str.strip, column.values):
            usual += 1
            continue
        repeats, numeric = 2 * len(column.values) <= count_filled(column), is_numeric(column)
        other_kind = numeric != (number(cell) is not None)
        foreign += other_kind and (numeric or repeats)
        own += other_kind or repeats
        usual += numeric and not (other_kind or repeats)
    if own <= 2 * usual:
        return 0
    return 2 if foreign and own > 1 else 1


def _is_footnote(sheet: Sheet, roles: Roles) -> bool:
    first, *rest = sheet.row(len(sheet) - 1)
    if any(rest) or 0 in roles.answer_columns() or 0 in roles["text"]:
        return False
    ids = sheet.columns[0].values[:-1][:_SAMPLE]
    return first.startswith("```") or (" " in first and not any(" " in c.strip() for c in ids))


def _is_stray(sheet: Sheet, roles: Roles, row: int) -> bool:
    others = slice(1, None) if row == 0 else slice(-1)
    answers = [sheet.columns[i] for i in roles.answer_columns()]
    own = {cell for column in answers if (cell := column.at(row))}
    if any(np.count_nonzero(c.codes == c.codes[row]) > 1 for c in answers if c.at(row)):
        return False
    usual = {cell for column in answers for cell in column.take(others).compact().values[:_SAMPLE]}
    keys = set(map(label_key, own)) - {None}
    if not keys or not usual or keys & set(map(label_key, usual)):
        return False
    for i in roles["reviewer"]:
        column = sheet.columns[i]
        if column.at(row) and np.count_nonzero(column.codes == column.codes[row]) > 1:
            return False
    figures = {number(cell) is not None for cell in usual if label_key(cell)}
    other_kind = figures.isdisjoint(number(cell) is not None for cell in own)
    if not roles["object"]:
        sums = all(_is_column_sum(column, row) for column in answers)
        return (other_kind or sums) and len(own) + len(answers) > 2
    ids = sheet.columns[roles["object"][0]]
    name, rest = ids.at(row), ids.take(others).compact().values[:_SAMPLE]
    if name is None or (not _has_digit(name) and all(map(_has_digit, rest))):
        return True
    # With no digits to go by, the id may still be a real one.
    return other_kind and not _has_digit(name) and name not in rest


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
