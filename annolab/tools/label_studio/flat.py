"""JSON-MIN, CSV and TSV: a row per annotation, in which nothing marks the questions."""

from collections.abc import Iterable
from dataclasses import replace

from annolab.core.columns import Column
from annolab.core.text import number
from annolab.ingest.files.records import Cells, sheet_of_records
from annolab.ingest.files.sheet import Sheet
from annolab.ingest.files.sources import Source
from annolab.ingest.raw import Place
from annolab.tools.label_studio.columns import (
    ENTERPRISE,
    OWN,
    RENAMED,
    find_questions,
    result_values,
)
from annolab.tools.label_studio.results import answers_of, task_data
from annolab.tools.label_studio.tasks import LABEL_STUDIO
from annolab.tools.questions import is_note_name
from annolab.tools.records import Record, parse_cell
from annolab.tools.sheets import load_sheet, seconds
from annolab.tools.submissions import Answers, Submissions


class FlatExports:
    """Holds the files until all are in, as it can take them all to tell questions from data."""

    def __init__(self, work: Submissions) -> None:
        self._work = work
        self._sheets: list[Sheet] = []
        self._after_id: set[str] = set()
        self._about_regions: list[str] = []

    def add_table(self, source: Source) -> None:
        """Take in a CSV or TSV file."""
        self._sheets.append(load_sheet(source, self._work.options, LABEL_STUDIO, OWN[:2], OWN))

    def add_records(self, source: Source, found: Iterable[Record]) -> None:
        """Take in the records of a JSON-MIN file."""
        place = replace(Place.of(source), line=lambda position: None)
        self._sheets.append(sheet_of_records(iter(found), place, self._cells))

    def _cells(self, rows: list[Record]) -> list[Cells]:
        orders = dict.fromkeys(map(tuple, rows))
        self._after_id.update(name for keys in orders for name in _after_id(keys))
        names = dict.fromkeys(name for keys in orders for name in keys)
        return [(name, [row.get(name) for row in rows]) for name in names]

    def read(self) -> None:
        """Add every annotation of the files taken in."""
        if not self._sheets:
            return
        whole = Sheet.concat(self._sheets, self._sheets[0].place)
        names, columns = list(whole.header), dict(zip(whole.header, whole.columns, strict=True))
        with self._work.file(self._sheets[0].place):
            questions = find_questions(columns, self._after_id, self._work)
        self._work.questions.unknown.update(questions)
        self._about_regions = [name for name in questions if self._is_about_regions(columns[name])]
        for name in self._about_regions:
            questions.remove(name)
            names.remove(name)
        data = [name for name in names if name not in (*questions, *OWN, *ENTERPRISE)]
        for sheet in self._sheets:
            with self._work.file(sheet.place):
                for row in self._work.each(sheet.records()):
                    self._read_row(row, questions, data)
        self._work.columns |= {name: name in questions or name in OWN for name in names}

    def _read_row(self, row: dict[str, str], questions: list[str], fields: list[str]) -> None:
        if not row["annotator"] and not row.get("annotation_id"):
            return  # a task that nobody has annotated
        work = self._work
        if number(row.get("annotation_id", "0")) is None or row.get("created_at") == "":
            raise work.error("This row is not an annotation.", "Remove it, or export again.")
        data = task_data({name.removeprefix(RENAMED): row.get(name) for name in fields})
        answers: Answers = {}
        for question in questions:
            if cell := row.get(question):
                answers |= self._answers(question, cell, data)
        for question in filter(row.get, self._about_regions):
            if is_note_name(question):
                work.skipped["answer about a region"] += 1
            else:
                work.cannot_measure("answer about a region", question, "answers about regions")
        work.item(row["id"], data, task=(row["id"], *data.values()), task_id=row["id"], whole=True)
        work.submit(
            row["annotator"],
            answers,
            updated=row.get("updated_at"),
            created=row.get("created_at"),
            duration=seconds(row.get("lead_time")),
            annotation_id=row.get("annotation_id"),
        )

    def _answers(self, question: str, cell: str, data: Record) -> Answers:
        parsed = parse_cell(cell, self._work.options)
        if values := result_values(parsed):
            results = [{"from_name": question, "value": value} for value in values]
            return answers_of(results, data, self._work)
        return {question: cell}

    def _is_about_regions(self, column: Column[str]) -> bool:
        """Only choices or notes on several spans or shapes are written as a list of texts."""
        parsed = (parse_cell(cell, self._work.options) for cell in column.values)
        return any(
            isinstance(cell, list) and len(cell) > 1 and any(isinstance(v, str) for v in cell)
            for cell in parsed
        )


def _after_id(keys: tuple[str, ...]) -> tuple[str, ...]:
    """The data comes first, then `id`, then the answers; unless the data has its own `id`."""
    at = keys.index("id")
    as_exported = 0 < at < keys.index("annotator") < keys.index("annotation_id")
    return keys[at + 1 :] if as_exported else ()
