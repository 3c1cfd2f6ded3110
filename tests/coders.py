"""Simulated coders, who fill in the workbooks that they are handed."""

import csv
from pathlib import Path

import openpyxl


def write_csv(path, rows):
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def read_csv(path):
    with Path(path).open(newline="", encoding="utf-8-sig") as file:
        return {row["object"]: row for row in csv.DictReader(file)}


def rows_of(path):
    header, *rows = openpyxl.load_workbook(path)["Labels"].values
    return [dict(zip(header, row, strict=True)) for row in rows]


def fill(path, answers, then=None):
    """Type what `answers` gives for each row, by header, and let `then` rearrange the tab."""
    book = openpyxl.load_workbook(path)
    tab = book["Labels"]
    header = [cell.value for cell in tab[1]]
    for cells in tab.iter_rows(min_row=2):
        row = dict(zip(header, (cell.value for cell in cells), strict=True))
        for name, answer in (answers(row) or {}).items():
            cells[header.index(name)].value = answer
    if then:
        then(tab)
    book.save(path)


def sort_by(column, among=None):
    """Sort all columns, or only those `among`, by one of them."""

    def sort(tab):
        rows = sorted(list(tab.values)[1:], key=lambda row: str(row[column]))
        for cells, values in zip(tab.iter_rows(min_row=2), rows, strict=True):
            for place in among or range(len(cells)):
                cells[place].value = values[place]

    return sort
