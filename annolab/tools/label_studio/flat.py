"""Label Studio's flat exports, JSON-MIN, CSV and TSV, which have a row for each annotation."""

from collections.abc import Iterable
from dataclasses import replace

from annolab.core.columns import Column
from annolab.core.text import number
from annolab.ingest.files.records import Cells, sheet_of_records
from annolab.ingest.files.sheet import Sheet
from annolab.ingest.files.sources import Source
from annolab.ingest.raw import Place
from annolab.tools.fields import (
    is_note_name,
)
from annolab.tools.files import Record, parse_cell
from annolab.tools.label_studio.columns import (
    ENTERPRISE,
    OWN,
    RENAMED,
    find_questions,
    result_values,
)
from annolab.tools.label_studio.tasks import (
    FIXED,
    LABEL_STUDIO,
    answers_of,
    latest,
    own_version,
    task_data,
)
from annolab.tools.submissions import Answers, Submissions
from annolab.tools.tables import load_sheet, seconds

_HISTORY = "history"  # of an annotation, in Enterprise; a chat in the data may be called so too


class FlatExports:
    """Reads flat exports together, as it can take them all to tell questions from data."""

    def __init__(self, work: Submissions) -> None:
        self._work = work
        self._sheets: list[Sheet] = []
        self._after_id: set[str] = set()
        self._about_regions: list[str] = []
        self._has_history = False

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
        columns = dict(zip(whole.header, whole.columns, strict=True))
        with self._work.file(self._sheets[0].place):
            if _HISTORY in columns and self._is_history(columns[_HISTORY]):
                self._has_history = self._work.columns[_HISTORY] = True
                del columns[_HISTORY]
            names = list(columns)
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
        history = parse_cell(row.get(_HISTORY) or "[]", work.options) if self._has_history else []
        action = latest(history)["action"] if history else None
        if action == "rejected":
            work.skip("rejected", (row.get(name) for name in questions if not is_note_name(name)))
            return
        author = next((e["created_by"] for e in history if e["action"] == "submitted"), None)
        if action == FIXED and (own := own_version(history, author, work)):
            answers, updated = answers_of(own["result"], data, work), own["created_at"]
        else:
            answers, updated = self._row_answers(row, questions, data), row.get("updated_at")
        work.item(row["id"], data, task=(row["id"], *data.values()), task_id=row["id"], whole=True)
        work.submit(
            row["annotator"],
            answers,
            updated=updated,
            created=row.get("created_at"),
            duration=seconds(row.get("lead_time")),
            annotation_id=row.get("annotation_id"),
        )

    def _row_answers(self, row: dict[str, str], questions: list[str], data: Record) -> Answers:
        work = self._work
        answers: Answers = {}
        for question in filter(row.get, questions):
            if values := result_values(parse_cell(row[question], work.options)):
                results = [{"from_name": question, "value": value} for value in values]
                answers |= answers_of(results, data, work)
            else:
                answers[question] = row[question]
        for question in filter(row.get, self._about_regions):
            work.skip_about_region(None if is_note_name(question) else question)
        return answers

    def _is_history(self, column: Column[str]) -> bool:
        parsed = (parse_cell(cell, self._work.options) for cell in column.values)
        return all(
            isinstance(cell, list)
            and all(
                isinstance(entry, dict) and {"action", "created_by"} <= entry.keys()
                for entry in cell
            )
            for cell in parsed
        )

    def _is_about_regions(self, column: Column[str]) -> bool:
        """Say whether a column has lists of texts, as only answers about spans or shapes give."""
        parsed = (parse_cell(cell, self._work.options) for cell in column.values)
        return any(
            isinstance(cell, list) and len(cell) > 1 and any(isinstance(v, str) for v in cell)
            for cell in parsed
        )


def _after_id(keys: tuple[str, ...]) -> tuple[str, ...]:
    """Return the keys after `id`: the answers, unless the task's data has an `id` of its own."""
    at = keys.index("id")
    as_exported = 0 < at < keys.index("annotator") < keys.index("annotation_id")
    return keys[at + 1 :] if as_exported else ()
