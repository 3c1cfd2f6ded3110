"""Telling a cross-table's totals from its categories, of which one may be called "average"."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from annolab.core.columns import MISSING, Column, Floats, Mask
from annolab.core.text import fold, number, quoted
from annolab.ingest.files.sheet import Sheet
from annolab.ingest.headers import mentions


def without_totals(sheet: Sheet) -> Sheet:
    """Leave out the rows and columns that sum up the others, and the rows with no name."""
    sheet = sheet.take(sheet.columns[0].codes != MISSING)
    grid = _Grid(sheet)
    if not (totals := grid.totals()):
        return sheet
    kept = [0, *(np.flatnonzero(_outside(grid.columns, totals)) + 1)]
    header, columns = [sheet.header[i] for i in kept], [sheet.columns[i] for i in kept]
    sheet = replace(sheet, header=header, columns=columns).take(_outside(grid.rows, totals))
    names = quoted(grid.titles[name] for name in sorted(totals))
    return sheet.remark(f"the summary ({names}) was left out.")


class _Grid:
    """The counts. A line is a row or a column, and is known by its folded name."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self.rows = [fold(name or "") for name in sheet.columns[0].to_list()]
        self.columns = list(map(fold, sheet.header[1:]))
        self.titles = {fold(name): name for name in (*sheet.columns[0].values, *sheet.header[1:])}
        self._cells = np.reshape(
            list(map(_counts, sheet.columns[1:])), (len(self.columns), len(self.rows))
        )
        self._suspects = {name for name, title in self.titles.items() if mentions(title, "total")}
        self._one_sided = self._suspects - (set(self.rows) & set(self.columns))

    def totals(self) -> set[str]:
        """Judge by its cells each line that is named like a total, and the last ones."""
        # Means, percentages and kappas have cells that are no counts.
        figures = {
            name
            for name in self._suspects
            if any(np.isnan(cells).any() for cells, _ in self._lines(name, set()))
        }
        sums = set()
        for name in sorted({*self._suspects, *self.rows[-1:], *self.columns[-1:]} - figures):
            lines = list(self._lines(name, figures))
            if all(len(parts) > 1 and _is_sum(cells, parts) for cells, parts in lines):
                sums.add(name)
            elif name in self._suspects and not self._is_category(name, lines):
                raise self._sheet.place.error(
                    f"{quoted([self.titles[name]])} may be a total, but does not add up.",
                    "If it is a total, remove it. If it is a category, give it another name.",
                )
        return figures | sums

    def _lines(self, name: str, left_out: set[str]) -> Iterator[tuple[Floats, Floats]]:
        """Yield the cells of a name's row and column, each with the lines that it might sum."""
        sides = (self.columns, self.rows, self._cells), (self.rows, self.columns, self._cells.T)
        for names, across, cells in sides:
            if name in names:
                # Where two totals meet, the cell is often blank.
                cells = cells[:, _outside(across, {name, *left_out, *self._one_sided})]
                yield cells[names.index(name)], cells[_outside(names, {name, *left_out})]

    def _is_category(self, name: str, lines: list[tuple[Floats, Floats]]) -> bool:
        """Say whether it is on both sides, and somewhere less than a cell that it would sum."""
        too_small = any(len(parts) < 2 or (cells < parts).any() for cells, parts in lines)
        return too_small and name not in self._one_sided


def _is_sum(cells: Floats, parts: Floats) -> bool:
    return len(cells) > 1 and bool((cells == parts.sum(axis=0)).all())


def _counts(column: Column[str]) -> Floats:
    """Read a blank as 0, and what is no whole number as NaN."""
    values = np.array([*map(number, column.values), 0], dtype=float)
    return np.where(values == values.round(), values, np.nan)[column.codes]


def _outside(names: list[str], left_out: set[str]) -> Mask:
    return np.array([name not in left_out for name in names], bool)
