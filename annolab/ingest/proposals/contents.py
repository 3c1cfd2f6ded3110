"""What columns hold, whatever their headers say."""

from collections.abc import Sequence

import numpy as np

from annolab.core.columns import MISSING, Column, Floats
from annolab.core.text import number, numeric_key
from annolab.ingest.cells import (
    MOST_CATEGORIES,
    NO_ANSWER,
    count_filled,
    plain_number,
    spelling_key,
)
from annolab.ingest.files.sheet import Sheet
from annolab.ingest.grouping import groups
from annolab.ingest.headers import mentions
from annolab.ingest.layout.cross_table import several_tables

_SAMPLE_CELLS, _SAMPLE_ROWS = 200_000, 5_000
_PROSE = 30  # characters, on average
_CHANCE = 0.1  # a kappa or a correlation below this shows no likeness
_FEWEST_ROWS = 8  # by which to judge one column
_LARGEST_PANEL = 12  # in a crowd, somebody is always at chance, and one column matters little
_OFTEN_OUTVOTED = 5  # one more such reviewer would never be outvoted in under 1% of tables
_SOMETIMES_OUTVOTED = 1.5  # and in about one table of five


def label_key(cell: str) -> str | None:
    """Return what the spellings of one label have in common; `None` if it may be no label."""
    value = numeric_key(plain_number(cell.strip()))
    key = spelling_key(cell) if value is None else str(float(value))
    return None if key in NO_ANSWER else key


def sampled(columns: Sequence[Column[str]]) -> list[Column[str]]:
    """Take the same rows, spread over the table, of each column, with one spelling of a label."""
    rows = len(columns[0]) if columns else 0
    step = 1 + max(rows * len(columns) // _SAMPLE_CELLS, rows // _SAMPLE_ROWS)
    return [column.take(slice(0, None, step | 1)).compact().map(label_key) for column in columns]


def is_prose(column: Column[str]) -> bool:
    """Say whether a column holds sentences."""
    sample = column.values[:100]
    return bool(sample) and bool(np.mean([len(cell) * (" " in cell) for cell in sample]) > _PROSE)


def is_few(column: Column[str]) -> bool:
    """Say whether a column holds a few values, each used again, as categories are."""
    return 0 < len(column.values) <= min(MOST_CATEGORIES, max(count_filled(column) / 2, 2))


def recurs(column: Column[str]) -> bool:
    """Say whether a column could be an id with a row for each rating."""
    return not is_few(column) and bool(column.values) and bool(np.median(column.counts()) > 1)


def count_copies(columns: Sequence[Column[str]]) -> int:
    """Count the rows that repeat a whole earlier one, where that is too varied to be chance."""
    widest = max((len(column.values) for column in columns), default=0)
    if widest <= MOST_CATEGORIES or widest == len(columns[0]):
        return 0
    return len(columns[0]) - len(groups(*(column.codes for column in columns))[1])


def holds_whole_numbers(column: Column[str]) -> bool:
    """Say whether a column could hold counts."""
    values = map(number, column.values)
    return bool(column.values) and all(v is not None and v >= 0 and v == int(v) for v in values)


def _numbers(columns: Sequence[Column[str]], blank: float) -> Floats | None:
    stacked = Column.concat(columns)
    values = [number(value) for value in stacked.values]
    if None in values:
        return None
    return np.array([*values, blank], dtype=float)[stacked.codes].reshape(len(columns), -1)


def holds_counts(columns: Sequence[Column[str]]) -> bool:
    """Say whether columns count votes: one rises as the others fall, unlike ratings."""
    grid = _numbers(columns, 0) if all(map(holds_whole_numbers, columns)) else None
    if grid is None or not (spread := grid.var(axis=1).sum()):
        return False
    sums = grid.sum(axis=0)
    full = all((column.codes != MISSING).all() for column in columns)
    return bool(sums.var() < 1e-9 or (full and grid.min() == 0 and sums.var() < 0.5 * spread))


def sum_to_total(columns: Sequence[Column[str]], total: Column[str]) -> bool:
    """Say whether columns of whole numbers add up, in every row, to another."""
    grid = _numbers(sampled([total, *columns]), 0)
    return grid is not None and bool((grid[0] == grid[1:].sum(axis=0)).all())


def is_outnumbered(column: Column[str], others: Sequence[Column[str]]) -> bool:
    """Say whether most of the other columns of numbers exceed this one in some row."""
    grid = _numbers([column, *others], 0)
    return grid is not None and bool(2 * (grid[1:] > grid[0]).any(axis=1).sum() > len(others))


def is_cross_table(sheet: Sheet) -> bool:
    """Say whether the same categories run down the first column and along the header."""
    is_short = 0 < len(sheet) <= 2 * MOST_CATEGORIES
    return is_short and all(map(_is_crossed, several_tables(sheet).values()))


def _is_crossed(sheet: Sheet) -> bool:
    down = sheet.columns[0].values
    if not 1 < len(down) == len(sheet):
        return False
    rows, along = set(map(label_key, down)), set(map(label_key, sheet.header[1:]))
    totals = {key for key in rows ^ along if mentions(key or "", "total")}
    shared = len(rows & along) >= max(2, max(len(rows - totals), len(along - totals)) - 1)
    return shared and all(holds_whole_numbers(c) for c in sheet.columns[1:] if c.values)


def likeness(columns: Sequence[Column[str]]) -> Floats:
    """Give each column's kappa with the others or, if higher, its correlation with their mean."""
    stacked = Column.concat(columns)
    grid = stacked.codes.reshape(len(columns), -1)
    given = grid != MISSING
    pairs = (given * (given.sum(axis=0) - 1)).sum(axis=1)
    observed, expected = np.zeros((2, len(columns)))
    for code in np.argsort(-stacked.counts())[: 2 * MOST_CATEGORIES]:
        chose = grid == code
        shares = chose.sum(axis=1) / np.maximum(given.sum(axis=1), 1)
        observed += chose @ (chose.sum(axis=0) - 1)
        expected += shares * (given @ (shares @ given) - shares * given.sum(axis=1))
    room = pairs - expected
    found: Floats = np.divide(
        observed - expected, room, out=np.ones(len(columns)), where=room > 1e-9
    )
    if (numbers := _numbers(columns, 0)) is not None:
        sums, others = numbers.sum(axis=0), given.sum(axis=0) - 1
        for at, (own, filled) in enumerate(zip(numbers, given & (others > 0), strict=True)):
            both = own[filled], (sums - own)[filled] / others[filled]
            if filled.any() and all(np.ptp(side) > 1e-9 for side in both):
                found[at] = max(found[at], np.corrcoef(*both)[0, 1])
    return found


def at_chance(columns: Sequence[Column[str]]) -> list[int]:
    """List the positions of the columns that are no more like the others than chance."""
    found = likeness(columns)
    if len(columns) > _LARGEST_PANEL or len(columns[0]) < _FEWEST_ROWS:
        return [] if found.mean() > 0 else list(range(len(columns)))
    if len(columns) < 3:
        return np.flatnonzero(found < _CHANCE).tolist()
    worst = int(found.argmin())
    rest = likeness([column for at, column in enumerate(columns) if at != worst]).mean()
    return [worst] if found[worst] < max(_CHANCE, rest / 3) else []


def never_outvoted(columns: Sequence[Column[str]], *, last: bool = False) -> list[int]:
    """List the positions of the columns that always side with the most, as a majority vote does.

    Where the others are seldom outvoted too, that shows nothing. It takes less to suspect the
    `last` column, where a decision is usually written.
    """
    if len(columns) < 3 or len((stacked := Column.concat(columns)).values) > MOST_CATEGORIES:
        return []
    grid = stacked.codes.reshape(len(columns), -1)
    given, support = grid != MISSING, np.zeros(grid.shape, int)
    for code in range(len(stacked.values)):
        support += (grid == code) * (grid == code).sum(axis=0)
    outvoted, filled = (given & (support < support.max(axis=0))).sum(axis=1), given.sum(axis=1)
    if not outvoted.any():
        return []
    expected = filled * outvoted.sum() / filled[outvoted > 0].sum()
    telling = expected >= _OFTEN_OUTVOTED
    if last and np.count_nonzero(outvoted) > 1 and outvoted.sum() >= _OFTEN_OUTVOTED:
        telling[-1] = expected[-1] >= _SOMETIMES_OUTVOTED
    found = np.flatnonzero((outvoted == 0) & telling)
    # Where two are tied, the decision may be a copy of the first one's column.
    return list(map(int, found[max(len(found) + 2 - len(columns), 0) :]))
