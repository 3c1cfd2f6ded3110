"""The options that change a sheet's rows and cells before its columns take their roles."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from annolab.core.columns import Column, Ints
from annolab.core.errors import UsageError
from annolab.core.options.reading import ReadOptions
from annolab.core.text import number
from annolab.ingest.cells import compound_id
from annolab.ingest.files.sheet import Sheet
from annolab.ingest.filters import rows_failing_where, split_where
from annolab.ingest.grouping import first_row
from annolab.ingest.layout.cross_table import several_tables, without_totals
from annolab.ingest.layout.lists import POSITION, exploded, listed, runs
from annolab.ingest.layout.picker import Picker
from annolab.ingest.limits import too_many_labels
from annolab.ingest.patterns import exactly, fill_slots, header_key

ROW = "row number"  # a column that every sheet has, for an option that names it
COUNTED = "counted object"
CATEGORY, _CHOSEN_BY = "category", "reviewer"
_SIDES = ("rows", "columns")  # of a cross-table
_ASKED = "question"
_ROWS = re.compile(r"([0-9]{1,9})(?:(?:-|\.\.)([0-9]{1,9}))?")


@dataclass(frozen=True, slots=True)
class Shaped:
    """A sheet whose columns are ready for their roles."""

    whole: Sheet
    sheet: Sheet  # the rows that `--where` selects
    implied: dict[str, Any]  # the options that follow from those given


def chosen_rows(sheet: Sheet, options: ReadOptions) -> Sheet:
    """Leave out the rows of `--skip-rows`."""
    skipped = np.zeros(len(sheet), bool)
    for given in options.skip_rows:
        if not (match := _ROWS.fullmatch(given)):
            raise UsageError("--skip-rows takes the numbers of rows, as in 2,3 or 40-42.")
        found = (sheet.positions >= int(match[1])) & (sheet.positions <= int(match[2] or match[1]))
        if not found.any():
            cause = f"There is no row {given} under the header, for --skip-rows."
            raise sheet.place.error(cause, "Count the rows as a spreadsheet does.")
        skipped |= found
    return sheet.take(~skipped) if skipped.any() else sheet


def shaped(sheet: Sheet, options: ReadOptions) -> Shaped:
    """Split cells, unfold lists and counts, and select rows."""
    implied: dict[str, Any] = {}
    named = map(header_key, (*options.object_column, options.reviewer_column or ""))
    if header_key(ROW) in named and not exactly(ROW, sheet.header):
        sheet = _with(sheet, ROW, Column.of(sheet.positions.tolist()).map(str))
    for name, pattern in options.split:
        sheet = _split(sheet, name, pattern)
    unfolded = Picker(sheet).named((*options.explode, *options.by_category), "", lenient=True)
    if any(listed(cell) is None for i in unfolded for cell in sheet.columns[i].values[:1]):
        implied["multi"] = None  # it separates the members of lists, and not ticks
    if options.explode:
        sheet = exploded(sheet, options.explode, options.multi)
    if options.by_category:
        sheet, counts = _by_category(sheet, options)
        implied |= {"label_column": CATEGORY, "unnamed_reviewers": counts}
    elif options.cross_table:
        sheet = _counted_objects(*_cross_tables(sheet), options, implied)
        implied["wide"] = _SIDES
        if _ASKED in sheet.header:
            implied["question_column"] = _ASKED
    elif (index := Picker(sheet).one(options.count_column, "--count-column")) is not None:
        times, sheet = _counts(sheet, index), _without(sheet, [index])
        if options.unnamed_reviewers:
            sheet = _repeated(sheet, times, options)[0]
        else:
            sheet = _counted_objects(sheet, times, options, implied)
    if not (where := split_where(options.where, sheet.header)[0]):
        return Shaped(sheet, sheet, implied)
    picker = Picker(sheet)
    rows = rows_failing_where(where, lambda n: sheet.columns[picker.exactly(n)[0]], len(sheet))
    return Shaped(sheet, sheet.take(~rows), implied)


def _with(sheet: Sheet, name: str, column: Column[str]) -> Sheet:
    return replace(sheet, header=[*sheet.header, name], columns=[*sheet.columns, column])


def _without(sheet: Sheet, indexes: list[int]) -> Sheet:
    kept = [i for i in range(len(sheet.header)) if i not in indexes]
    header, columns = [sheet.header[i] for i in kept], [sheet.columns[i] for i in kept]
    return replace(sheet, header=header, columns=columns)


def _split(sheet: Sheet, name: str, pattern: str) -> Sheet:
    """Add a column for each slot of a pattern, in place of the one whose cells it fits."""
    index = Picker(sheet).one(name, "--split")
    assert index is not None
    column = sheet.columns[index]
    parts = dict(zip(column.values, fill_slots(pattern, column.values, "--split"), strict=True))
    for cell, found in parts.items():
        if found is None:
            cause = f'"{cell[:60]}" does not fit the pattern "{pattern}".'
            raise sheet.error(first_row(column, cell), cause, "Mend it, or change --split.")
    slots = list(next(iter(parts.values()), None) or ["object"])
    pieces = [column.map({c: found[s] for c, found in parts.items() if found}.get) for s in slots]
    header, columns = list(sheet.header), list(sheet.columns)
    header[index], columns[index] = slots[0], pieces[0]
    return replace(sheet, header=header + slots[1:], columns=columns + pieces[1:])


def _counts(sheet: Sheet, index: int) -> Ints:
    """Read a column of counts, in which a blank is none."""
    column, counts = sheet.columns[index], []
    for cell in column.values:
        value = number(cell)
        if value is None or value != value.to_integral_value() or not 0 <= value < 2**31:
            cause = f'"{cell[:60]}" under "{sheet.title(index)}" is not a count.'
            raise sheet.error(first_row(column, cell), cause, "Counts are whole numbers from 0.")
        counts.append(int(value))
    return np.array([*counts, 0])[column.codes]


def _repeated(sheet: Sheet, times: Ints, options: ReadOptions) -> tuple[Sheet, Ints]:
    if times.sum() > options.limits.labels:
        raise sheet.place.error(*too_many_labels("Going by its counts, it", options.limits))
    rows, places = runs(times)
    return sheet.take(rows), places


def _counted_objects(
    sheet: Sheet, times: Ints, options: ReadOptions, implied: dict[str, Any]
) -> Sheet:
    """Make each row as many objects as it counts. They are this round's alone."""
    if options.object_column:
        cause = "Counted objects have no ids, so --object-column cannot take effect."
        raise UsageError(cause, "If the counts are of ratings, add --unnamed-reviewers.")
    sheet = _repeated(sheet, times, options)[0]
    numbers = Column.of(map(str, range(1, len(sheet) + 1)))
    implied |= {"object_column": COUNTED, "ids_per_round": True}
    files = Column.constant(sheet.place.stem, len(sheet))
    return _with(sheet, COUNTED, compound_id([files, numbers]))


def _melted(sheet: Sheet, indexes: list[int], name: str) -> tuple[Sheet, Ints]:
    """Give each of some columns rows of its own, with its header as a cell; add its cells last."""
    rows = np.tile(np.arange(len(sheet)), len(indexes))
    order = np.argsort(rows, kind="stable")
    headers = Column.of(map(sheet.title, indexes)).take(np.arange(len(indexes)).repeat(len(sheet)))
    return _with(_without(sheet, indexes).take(rows), name, headers).take(order), order


def _by_category(sheet: Sheet, options: ReadOptions) -> tuple[Sheet, bool]:
    """Read a column for each category, whose cells count or list those who chose it."""
    indexes = Picker(sheet).named(options.by_category, "--by-category")
    cells = Column.concat([sheet.columns[i] for i in indexes])
    melted, order = _melted(sheet, indexes, CATEGORY)
    if options.multi or any(listed(cell) is not None for cell in cells.values):
        lists = _with(melted, _CHOSEN_BY, cells.take(order))
        lists = exploded(lists, [str(len(lists.header))], options.multi)
        return _without(lists, exactly(POSITION, lists.header)), False
    times = np.concatenate([_counts(sheet, i) for i in indexes])[order]
    return _repeated(melted, times, options)[0], True


def _cross_tables(sheet: Sheet) -> tuple[Sheet, Ints]:
    """Read each of a sheet's cross-tables as a question."""
    crossed = {name: _crossed(table) for name, table in several_tables(sheet).items()}
    if len(crossed) == 1:
        return next(iter(crossed.values()))
    named = [_with(s, _ASKED, Column.constant(name, len(s))) for name, (s, _) in crossed.items()]
    return Sheet.concat(named, sheet.place), np.concatenate([n for _, n in crossed.values()])


def _crossed(sheet: Sheet) -> tuple[Sheet, Ints]:
    """Read one reviewer's categories down the first column and the other's along the header."""
    sheet = without_totals(sheet)
    indexes = list(range(1, len(sheet.header)))
    times = np.concatenate([np.empty(0, int), *(_counts(sheet, i) for i in indexes)])
    melted, order = _melted(sheet, indexes, _SIDES[1])
    columns = [melted.columns[0], melted.columns[-1]]
    return replace(melted, header=list(_SIDES), columns=columns), times[order]
