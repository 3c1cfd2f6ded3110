"""The workbook that one reviewer fills in."""

from collections.abc import Container, Sequence
from dataclasses import replace

from annolab.codebook.conditions import conditions_text
from annolab.codebook.table import COLUMNS, codebook_rows
from annolab.core.codebook import Codebook, Question
from annolab.core.kinds import kind_of
from annolab.core.sheet_stamp import SheetStamp
from annolab.core.study import Study
from annolab.core.text import fold
from annolab.features.codebooks.files import example_texts
from annolab.features.sampling.tasks import Task
from annolab.ingest.record.returned import ROW_HEADER, SKIP
from annolab.render.words import spaced
from annolab.render.workbooks import FormColumn, Rows, form_bytes

_TAB = "Labels"
_INSTRUCTIONS = (
    f"Answer alone, on the tab {_TAB}. Click a cell to see its question and its list of answers.",
    'Where a question says "only if", leave it empty unless your own answers meet that.',
    f"To pass over a question on purpose, choose {SKIP}. To pass over a whole row, choose {SKIP} "
    "once and give no answer in it.",
    "You may sort whole rows, add columns and rename the file. Keep the headers, the numbers in "
    "the first column, and the hidden column at the end.",
)


class Forms:
    """What the workbooks of one round have in common."""

    def __init__(
        self, book: Codebook, tasks: Sequence[Task], text_header: str, *, show_ids: bool
    ) -> None:
        self.book, self.tasks = book, tasks
        self.questions = [q for q in book.questions if kind_of(q.type).fits_cell]
        self._taken = {fold(question.name) for question in book.questions} | {ROW_HEADER}
        fields = dict.fromkeys(name for task in tasks for name in task.content.fields)
        self._content: dict[str, list[str | None]] = {}
        # Without a text, the id may be all that tells a reviewer what to look at.
        has_texts = any(task.content.text for task in tasks)
        if show_ids or not all(task.content.text for task in tasks):
            self._shown = self._add("id", [task.name for task in tasks])
        if has_texts:
            self._shown = self._add(text_header, [task.content.text for task in tasks])
        self._frozen = 1 + len(self._content)
        for name in fields:
            self._add(name, [task.content.fields.get(name) for task in tasks])
        self._note = self._free("note")

    def _add(self, header: str, cells: list[str | None]) -> str:
        self._content[header := self._free(header)] = cells
        return header

    def _free(self, header: str) -> str:
        """Return a header that no question or other column has."""
        while fold(header) in self._taken:
            header += "_"
        self._taken.add(fold(header))
        return header

    def workbook(
        self, stamp: SheetStamp, reviewer: str, rows: Sequence[int], codebook: Rows
    ) -> bytes:
        """Make the workbook that has these tasks, in this order."""
        columns = [FormColumn(header=ROW_HEADER, cells=range(1, len(rows) + 1), width=12)]
        for header, cells in self._content.items():
            width = min(60, max(len(header), *(len(cell or "") for cell in cells)) + 3)
            columns.append(FormColumn(header=header, cells=[cells[r] for r in rows], width=width))
        columns += [*map(_answer_column, self.questions), FormColumn(header=self._note, width=30)]
        details = {
            "questions": [question.name for question in self.questions],
            "columns": [column.header for column in columns],
            "shown": self._shown,
            "note": self._note,
        }
        title = f"Round {stamp.round_name}, for {reviewer}, under codebook {self.book.name}"
        tabs: dict[str, Rows] = {
            "Codebook": codebook,
            "Read me": [[t] for t in (title, *_INSTRUCTIONS)],
        }
        stamp = replace(stamp, details={**stamp.details, **details})
        return form_bytes(_TAB, columns, stamp, tabs, frozen=self._frozen)


def _answer_column(question: Question) -> FormColumn:
    kind = kind_of(question.type)
    choices = [category.id for category in question.categories] if kind.of_categories else []
    how = ""
    try:
        kind.parse("")
    except ValueError as error:  # it says what form to write
        how = str(error)
    if question.range:
        how = f"Write a number from {question.range_text}."
    if kind.by_category:
        choices.append(kind.in_words(kind.empty))
        how = "For several, type them with ; between."
    only_if = f"Only if {conditions_text(question.only_if)}." if question.only_if else ""
    return FormColumn(
        header=question.name,
        width=min(24, max(map(len, [question.name, SKIP, *choices])) + 4),
        choices=[*choices, SKIP],
        strict=kind.single,
        hint=spaced(only_if, how, question.definition or ""),
    )


def codebook_tab(study: Study, book: Codebook, handed_out: Container[str]) -> Rows:
    """Lay a codebook out for reviewers, with the examples' texts, but none that they must label."""
    rows = []
    for question in book.questions:
        texts = example_texts(study, question)
        examples = {
            category.id: "\n".join(texts[e] for e in category.examples if e not in handed_out)
            for category in question.categories
        }
        for row in codebook_rows([question]):
            rows.append(row | {"example": examples.get(row.get("category", ""), "")})
    header = [name for name in (*COLUMNS, "range", "clause") if any(row.get(name) for row in rows)]
    return [header, *([row.get(name) for name in header] for row in rows)]
