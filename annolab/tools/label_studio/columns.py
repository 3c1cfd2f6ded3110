"""Telling a flat export's questions from its tasks' data, since nothing marks either."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from annolab.core.columns import MISSING, Column
from annolab.core.errors import InputError
from annolab.core.options.reading import ReadOptions
from annolab.core.text import quoted
from annolab.ingest.cells import MOST_CATEGORIES, count_filled, spelling_key
from annolab.ingest.grouping import depends_on, per_group, rows_where
from annolab.tools.fields import (
    OWN_ID,
    is_free_text,
    matches,
    names_field,
    text_field,
)
from annolab.tools.files import Record, parse_cell
from annolab.tools.label_studio.tasks import (
    REGION_KEYS,
    VALUE_KEYS,
)
from annolab.tools.submissions import Submissions

OWN = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time")
ENTERPRISE = ("agreement", "reviews")  # unless they turn out to be questions
RENAMED = "_data_"  # CSV's prefix for a data field that shares a question's name
_FEW_TASKS = 5  # on which it is no surprise that annotators all agree, or all differ
_MOST_EDITS, _TASKS_AN_EDIT = 10, 20  # cells retyped by hand are few, and one task in 20 at most
_SPLIT_IF_QUESTION = 3  # one task in so many has differing cells, where each has values of its own
_ROWS_A_CATEGORY = 4  # on average, in a column of labels with many categories
_DATA = "the tasks' data"


def result_values(parsed: Any) -> list[Record]:
    """Return the results' values that a cell holds as JSON, if it does."""
    values = parsed if isinstance(parsed, list) else [parsed]
    return values if all(map(_is_value, values)) else []


def _is_value(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    if value.keys().isdisjoint(VALUE_KEYS):
        return list(value) == ["text"] and isinstance(value["text"], list)
    return len(value) == 1 or any(key.endswith(("labels", "choices")) for key in value)


def find_questions(
    columns: Mapping[str, Column[str]], after_id: Collection[str], work: Submissions
) -> list[str]:
    """List the columns that hold answers. JSON-MIN writes those `after_id`."""
    export = _ColumnSorter(columns, after_id, work)
    if work.options.label_column:
        return export.questions
    questions, unclear, as_data = export.questions, export.unclear, export.as_data
    certain = list(filter(export.holds_labels, questions))
    nobody_to_differ = depends_on(columns["annotator"], columns["id"])
    if not certain and len(unclear) == 1 and export.uniform == list(unclear):
        questions, unclear = [*export.uniform, *questions], {}  # something must have been asked
    elif not certain or nobody_to_differ:
        unclear |= dict.fromkeys(as_data, _DATA)
    if unclear:
        raise _unclear_columns(unclear, certain)
    if as_data:
        sentence = (
            f"Read as the tasks' data, since no task has two values there: {quoted(as_data)}. "
            "If that takes in a question, name every question with --label-column."
        )
        work.remarks[sentence] = 1
    return questions


def _unclear_columns(unclear: dict[str, str], questions: list[str]) -> InputError:
    name, otherwise = next(iter(unclear.items()))
    cause = (
        f"This kind of export does not mark its questions, and {quoted([name])} may hold "
        f"answers about the whole task, or {otherwise}."
    )
    if others := list(unclear)[1:]:
        cause += f" Also in doubt: {quoted(others)}."
    start = f" ({quoted(questions)} for a start)" if questions else ""
    return InputError(cause, f"Name every question with --label-column{start}, or export as JSON.")


@dataclass(frozen=True, slots=True)
class _Variation:
    """How a column's cells compare among the annotations of each task that has several."""

    split: list[str]  # the tasks that have different cells
    alike: int  # tasks with the same value in every cell
    shared: int  # tasks with several annotations

    @staticmethod
    def of(column: Column[str], tasks: Column[str]) -> "_Variation":
        cells = Column(column.codes + 1, ["", *column.values]).map(spelling_key)
        lowest, differing = per_group(tasks.codes, len(tasks.values), cells.codes)
        split = np.unique(tasks.codes[differing])
        shared = tasks.counts() > 1
        alike = shared & (lowest > 0)  # a blank has the lowest code
        alike[split] = False
        return _Variation([tasks.values[t] for t in split], int(alike.sum()), int(shared.sum()))

    def may_be_edits(self) -> bool:
        """Say whether so few tasks differ that someone may have retyped a cell of their data."""
        return len(self.split) <= min(
            max(self.shared // _TASKS_AN_EDIT, 1), _MOST_EDITS, self.alike
        )


class _ColumnSorter:
    """Sorts the columns into questions, data and those in doubt."""

    def __init__(
        self, columns: Mapping[str, Column[str]], after_id: Collection[str], work: Submissions
    ) -> None:
        self.questions: list[str] = []  # notes too
        self.as_data: list[str] = []  # they look like labels, but no task has two values
        self.unclear: dict[str, str] = {}  # a column, and what it holds if it is no question
        self.uniform: list[str] = []  # in doubt only because annotators hardly differ there
        self._columns, self._after_id = columns, after_id
        options = work.options
        candidates = {n: c for n, c in columns.items() if c.values and not _is_data(n, options)}
        self._text = text_field(candidates)
        self._annotated = columns["annotator"].codes != MISSING
        self._results = {n: _result_cells(c, options) for n, c in candidates.items()}
        self._has_regions = np.zeros(len(self._annotated), bool)
        for name, cells in self._results.items():
            self._has_regions |= rows_where(columns[name], cells.get)
        named = [*work.questions.named, *options.note_column]
        for name, column in candidates.items():
            if matches(name, named) or RENAMED + name in columns or self._results[name]:
                self.questions.append(name)
            elif not self._is_surely_data(column):
                self._sort(name, column)

    def holds_labels(self, name: str) -> bool:
        """Tell a question from a note."""
        return bool(self._results[name]) or not _is_prose(name, self._columns[name])

    def _is_surely_data(self, column: Column[str]) -> bool:
        before_any_answer = (column.codes != MISSING) & ~self._annotated
        return before_any_answer.any() or any(c.startswith(("[{", "[]")) for c in column.values)

    def _sort(self, name: str, column: Column[str]) -> None:
        tasks = self._columns["id"]
        spread = _Variation.of(column, tasks)
        # Where the data has an `id` of its own, the rest of the data comes after `id` too.
        is_placed = name in self._after_id and (
            spread.alike <= _FEW_TASKS or any(q in self._after_id for q in self.questions)
        )
        # Where each task has a value of its own, as with texts, it takes more to be a question.
        has_own = (
            len(column.values) >= len(tasks.values) > (2 if name == self._text else _FEW_TASKS)
        )
        if not is_placed and len(spread.split) <= (
            spread.shared / _SPLIT_IF_QUESTION if has_own else 0
        ):
            if name in (self._text, *ENTERPRISE) or not _looks_like_labels(name, column):
                return
            if name in self._after_id:
                self._uniform(name, _DATA)
            elif not self._after_id:
                self.as_data.append(name)
        elif self._comes_with_regions(column) and _looks_like_labels(name, column):
            self.unclear[name] = "answers about single spans or shapes"
        elif name not in self._after_id and self._names_people(column):
            self.unclear[name] = "the name of the person for whom a task was copied"
        elif name not in self._after_id and spread.may_be_edits() and self.holds_labels(name):
            self._uniform(name, f"{_DATA} with a cell edited in task {quoted(spread.split, 3)}")
        else:
            self.questions.append(name)

    def _uniform(self, name: str, otherwise: str) -> None:
        self.uniform.append(name)
        self.unclear[name] = otherwise

    def _comes_with_regions(self, column: Column[str]) -> bool:
        """Say whether a column is filled only beside spans or shapes, and so may be about them."""
        others = self._annotated & ~self._has_regions
        return int(others.sum()) > 1 and not (column.codes[others] != MISSING).any()

    def _names_people(self, column: Column[str]) -> bool:
        """Say whether a column names the annotator, as tasks copied for each often do."""
        people, tasks = self._columns["annotator"], self._columns["id"]
        if len(tasks.values) <= 2 or 2 * count_filled(column) <= count_filled(people):
            return False
        return depends_on(column, people) and depends_on(people, column)


def _is_data(name: str, options: ReadOptions) -> bool:
    return name in (*OWN, OWN_ID) or name.startswith(RENAMED) or names_field(name, options)


def _result_cells(column: Column[str], options: ReadOptions) -> dict[str, bool]:
    """Find the cells that hold results as JSON, and whether those are spans or shapes."""
    parsed = ((cell, result_values(parse_cell(cell, options))) for cell in column.values)
    return {cell: not REGION_KEYS.isdisjoint(values[0]) for cell, values in parsed if values}


def _looks_like_labels(name: str, column: Column[str]) -> bool:
    few = len(column.values) <= max(MOST_CATEGORIES, len(column) // _ROWS_A_CATEGORY)
    return few and not name.endswith("_id") and not _is_prose(name, column)


def _is_prose(name: str, column: Column[str]) -> bool:
    return is_free_text(name, dict(zip(column.values, column.counts().tolist(), strict=True)))
