"""Putting text and formulas on a workbook's sheets."""

from math import isnan
from typing import Any

from xlsxwriter.utility import xl_range_abs, xl_rowcol_to_cell

TOP = 3  # the first row of a sheet's table, under its title, its note and its headers
_LONGEST_TEXT = 32_767
_STYLES: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 14, "font_color": "#1F4E79"},
    "note": {"font_color": "#566372"},
    "header": {"bold": True, "bottom": 1, "bg_color": "#F4F6F9", "text_wrap": True},
    "text": {"num_format": "@"},
    "count": {"num_format": "0"},
    "share": {"num_format": "0.0000"},
    "answer": {"num_format": "0.0000", "bold": True, "bg_color": "#D6E3F1"},
    "warning": {"bold": True, "font_color": "#9C2A00"},
}


class Book:
    """A workbook whose sheets share their styles."""

    def __init__(self, workbook: Any, names: list[str]) -> None:
        self.workbook = workbook
        styles = {name: workbook.add_format(style) for name, style in _STYLES.items()}
        self.sheets = {name: Sheet(workbook.add_worksheet(name), styles) for name in names}

    def name(self, name: str, sheet: str, cells: str) -> None:
        """Name a range, so that formulas read as words."""
        self.workbook.define_name(name, f"={sheet}!{cells}")


class Sheet:
    """Text is always written as text, so no id or label can become a formula."""

    def __init__(self, worksheet: Any, styles: dict[str, Any]) -> None:
        self.worksheet, self.styles = worksheet, styles

    def begin(self, title: str, note: str, headers: list[str], *, frozen: int = 1) -> None:
        """Write the title, the note and the table's headers."""
        self.text(0, 0, title, "title")
        self.text(1, 0, note, "note")
        self.headers(TOP - 1, headers)
        self.worksheet.set_column(0, frozen - 1, 24)
        self.worksheet.set_column(frozen, max(len(headers), frozen), 14)
        self.worksheet.freeze_panes(TOP, frozen)

    def headers(self, row: int, headers: list[str]) -> None:
        for column, header in enumerate(headers):
            self.text(row, column, header, "header")

    def text(self, row: int, column: int, text: str, style: str = "text") -> None:
        self.worksheet.write_string(row, column, text[:_LONGEST_TEXT], self.styles[style])

    def number(self, row: int, column: int, value: float, style: str = "share") -> None:
        self.worksheet.write_number(row, column, value, self.styles[style])

    def formula(
        self, row: int, column: int, formula: str, value: float | str, style: str = "share"
    ) -> None:
        """Write a formula with its value, for viewers that do not calculate. NaN is blank."""
        cached = value if isinstance(value, str) else "" if isnan(value) else float(value)
        self.worksheet.write_formula(row, column, f"={formula}", self.styles[style], cached)


def cell(row: int, column: int) -> str:
    """Spell a cell's address."""
    return str(xl_rowcol_to_cell(row, column))


def block(row: int, column: int, rows: int = 1, columns: int = 1) -> str:
    """Spell the fixed address of a range, from its corner and size."""
    return str(xl_range_abs(row, column, row + rows - 1, column + columns - 1))
