"""Workbooks of plain tables, and forms to be filled in. No text ever becomes a formula."""

import io
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import ceil
from typing import Any

from rich.cells import cell_len
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name, xl_range_abs

from annolab.core.errors import InputError
from annolab.core.sheet_stamp import SheetStamp
from annolab.core.text import quoted

Cell = str | float | None
Rows = Iterable[Sequence[Cell]]  # the first has the headers
_LONGEST_TEXT, _LONGEST_HINT, _MOST_ROWS = 32_767, 255, 1_048_576  # Excel's limits
_LINE_HEIGHT, _MOST_HEIGHT = 15, 409  # points
_FILLED = 0.9  # the share of a line that wrapped words fill
_FIXED_HEIGHT = re.compile(rb'(<row r="(?!1")[^>]*) customHeight="1"')
_LISTS = "Lists"
_WRAPPED = {"text_wrap": True, "valign": "top"}


@dataclass(frozen=True, slots=True, kw_only=True)
class FormColumn:
    """A column of a form. One without `cells` is to be filled in."""

    header: str
    cells: Sequence[Cell] = ()
    width: int = 16  # characters
    choices: Sequence[str] = ()  # for its drop-down list
    # Or a list for each row, named by what its first cell has before a hyphen.
    lists: Mapping[str, Sequence[str]] = field(default_factory=dict)
    strict: bool = True  # the spreadsheet warns of anything else
    hint: str = ""  # shown beside the cell in hand


def form_bytes(
    title: str,
    columns: Sequence[FormColumn],
    stamp: SheetStamp,
    tabs: Mapping[str, Rows],
    *,
    frozen: int = 0,
) -> bytes:
    """Make a workbook with a stamped form on its first tab, and tables to consult on the others.

    The first `frozen` columns stay in view. `annolab.ingest.stamped` reads the form back.
    """
    output, size = io.BytesIO(), max(len(column.cells) for column in columns)
    with Workbook(output, {"in_memory": True}) as workbook:
        cells = [column.cells or [None] * size for column in columns]
        rows = [[*(column.header for column in columns), stamp.header()], *zip(*cells, strict=True)]
        widths = [column.width for column in columns]
        form = _add_table(workbook, title, rows, widths)
        form.set_column(len(columns), len(columns), None, None, {"hidden": True})
        _fit_rows(form, rows[1:], widths)
        form.set_row(0, 32)  # else the stamp decides the height
        form.freeze_panes(1, frozen)
        form.autofilter(0, 0, size, len(columns) - 1)
        for name, table in tabs.items():
            table = list(table)
            longest = (
                max(len(str(cell or "")) for cell in each) for each in zip(*table, strict=True)
            )
            widths = [min(70, length + 4) for length in longest]
            _fit_rows(_add_table(workbook, name, table, widths), table[1:], widths)
        # A list that is given with its rule could hold no comma, and only 255 characters.
        lists = workbook.add_worksheet(_LISTS)
        lists.hide()
        plain = workbook.add_format({"num_format": "@"})
        for place, column in enumerate(columns):
            rule: dict[str, Any] = {"validate": "any", "input_message": column.hint[:_LONGEST_HINT]}
            for row, choice in enumerate(column.choices):
                _put(lists, row, place, choice, plain)
            if column.choices:
                source = f"={_LISTS}!{xl_range_abs(0, place, len(column.choices) - 1, place)}"
                rule |= {"validate": "list", "source": source, "show_error": column.strict}
            if column.lists:
                source = _add_lists(lists, place, len(columns) + place, column.lists, plain)
                rule |= {"validate": "list", "source": source, "show_error": column.strict}
            if column.choices or column.lists or column.hint:
                form.data_validation(1, place, size, place, rule)
    return _with_loose_heights(output)


def _fit_rows(tab: Any, rows: Rows, widths: Sequence[int]) -> None:
    """Give the rows under the header room for their texts, as not all spreadsheets do."""
    tab.set_landscape()
    tab.fit_to_pages(1, 0)
    for row, cells in enumerate(rows, 1):
        lines = (
            sum(
                ceil(cell_len(line) / (width * _FILLED)) or 1
                for line in str(cell or "").split("\n")
            )
            for cell, width in zip(cells, widths, strict=True)
        )
        tab.set_row(row, min(_MOST_HEIGHT, _LINE_HEIGHT * max(lines)))


def _with_loose_heights(workbook: io.BytesIO) -> bytes:
    """Let a spreadsheet fit those rows anew, as after sorting. XlsxWriter can only fix a height."""
    output = io.BytesIO()
    with zipfile.ZipFile(workbook) as fixed, zipfile.ZipFile(output, "w") as loose:
        for part in fixed.infolist():
            loose.writestr(part, _FIXED_HEIGHT.sub(rb"\1", fixed.read(part)))
    return output.getvalue()


def _add_lists(
    tab: Any, place: int, names_place: int, lists: Mapping[str, Sequence[str]], style: Any
) -> str:
    """Stack lists beside their names, and return the formula that finds a row's own.

    A rule for each cell would be simpler, but stays behind when the rows are sorted.
    """
    entries = ((name, choice) for name, choices in lists.items() for choice in choices)
    for row, (name, choice) in enumerate(entries):
        _put(tab, row, place, choice, style)
        _put(tab, row, names_place, name, style)
    choices, letter = xl_col_to_name(place), xl_col_to_name(names_place)
    names, own = f"{_LISTS}!${letter}:${letter}", 'LEFT($A2,FIND("-",$A2)-1)'
    return f"=OFFSET({_LISTS}!${choices}$1,MATCH({own},{names},0)-1,0,COUNTIF({names},{own}),1)"


def table_bytes(title: str, rows: Rows, widths: Sequence[int] = ()) -> bytes:
    """Make a workbook of one table."""
    output = io.BytesIO()
    with Workbook(output, {"constant_memory": True}) as workbook:
        _add_table(workbook, title, rows, widths)
    return output.getvalue()


def _add_table(workbook: Any, title: str, rows: Rows, widths: Sequence[int]) -> Any:
    """Add a tab. Text wraps in columns that have a width."""
    tab, wrapped = workbook.add_worksheet(title), _WRAPPED if widths else {}
    head = workbook.add_format({"bold": True, "bottom": 1, "bg_color": "#F4F6F9", **wrapped})
    # In a cell formatted as text, what is typed stays as typed: `1-2` is no date.
    text = workbook.add_format({"num_format": "@", **wrapped})
    number = workbook.add_format({"align": "left", **wrapped})
    for place, width in enumerate(widths):
        tab.set_column(place, place, width, text)
    tab.freeze_panes(1, 0)
    for row, cells in enumerate(rows):
        if row >= _MOST_ROWS:
            raise InputError(f"A spreadsheet holds only {_MOST_ROWS:,} rows.")
        for place, cell in enumerate(cells):
            if isinstance(cell, str):
                _put(tab, row, place, cell, text if row else head)
            elif cell is not None:
                tab.write_number(row, place, cell, number)
    return tab


def _put(tab: Any, row: int, column: int, text: str, style: Any) -> None:
    if len(text) > _LONGEST_TEXT:
        cause = f"A spreadsheet's cell holds {_LONGEST_TEXT:,} characters, and this text has more:"
        raise InputError(f"{cause} {quoted([text])}.", "Shorten it, or write CSV.")
    if text:
        tab.write_string(row, column, text, style)
