"""Finding a sheet's cross-tables, and telling their totals from a category such as "average"."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from annolab.core.columns import MISSING, Column, Floats, Mask
from annolab.core.text import fold, number, quoted
from annolab.ingest.files.sheet import Sheet
from annolab.ingest.headers import mentions


def several_tables(sheet: Sheet) -> dict[str, Sheet]:
    """Cut a sheet into the cross-tables that stand side by side, or one under the other.

    Each is called after its corner or the heading above it, or else by its number.
    """
    tables = [part for table in _beside(sheet) for part in _below(table)]
    names = [table.header[0] for table in tables]
    if not all(names) or len(set(map(fold, names))) < len(names):
        names = [f"table {n}" for n, _ in enumerate(tables, 1)]
    return dict(zip(names, tables, strict=True))


def _beside(sheet: Sheet) -> Iterator[Sheet]:
    """Start a table wherever the headers list the categories of a column to their left."""
    header, side = sheet.header, 0
    starts: list[tuple[int, int, str]] = []
    for i in range(1, len(header)):
        # Counts may happen to match the headers after them, but a category heads them.
        is_count = fold(header[i - 1]).endswith(tuple(map(fold, sheet.columns[side].values)))
        for near in (side,) if is_count else (i - 1, side):
            if (heading := _heading(header[i:], sheet.columns[near].values)) is not None:
                starts.append((side := near, i, heading))
                break
    if len(starts) < 2 or starts[0][:2] != (0, 1):
        yield sheet
        return
    ends = [*(i - (side == i - 1) for side, i, _ in starts[1:]), len(header)]
    for (side, start, heading), end in zip(starts, ends, strict=True):
        own = [i for i in range(start, end) if header[i] or sheet.columns[i].values]
        names = [heading.strip() or header[side], *(header[i].removeprefix(heading) for i in own)]
        yield replace(sheet, header=names, columns=[sheet.columns[i] for i in (side, *own)])


def _heading(headers: list[str], down: list[str]) -> str | None:
    """Return what stands before each category, if the headers go on to list them."""
    names = [fold(name) for name in down[: len(headers) + 1] if not mentions(name, "total")]
    along = list(map(fold, headers[: len(names)]))
    if len(names) < 2 or along[0] in names[1:] or not along[0].endswith(names[0]):
        return None
    heading = along[0].removesuffix(names[0])
    return headers[0][: len(heading)] if along == [heading + name for name in names] else None


def _below(sheet: Sheet) -> list[Sheet]:
    """Start a table wherever the first column starts its list of categories again."""
    sheet = sheet.take(sheet.columns[0].codes != MISSING)
    codes, size = sheet.columns[0].codes, len(sheet.columns[0].values)
    if size < 2 or len(codes) % size or (codes.reshape(-1, size) != codes[:size]).any():
        return [sheet]
    return [sheet.take(slice(at, at + size)) for at in range(0, len(codes), size)]


def without_totals(sheet: Sheet) -> Sheet:
    """Leave out the rows and columns that sum up the others."""
    grid = _Grid(sheet)
    for side in (grid.rows, grid.columns):
        if twice := [grid.titles[name] for name, n in Counter(side).items() if name and n > 1]:
            cause = f"{quoted(twice[:1])} comes twice on one side of the cross-table."
            raise sheet.place.error(cause, "List each table's categories once, in one order.")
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
