"""Amazon MTurk's batch results: a row per assignment."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from annolab.core.options.reading import ReadOptions
from annolab.ingest.files.sheet import Sheet
from annolab.ingest.files.sources import Source
from annolab.ingest.raw import RawTable
from annolab.tools.buttons import join_buttons
from annolab.tools.fields import OWN_ID, is_note_name, matches, named_columns
from annolab.tools.files import Record, parse_cell
from annolab.tools.forms import form_answers
from annolab.tools.submissions import Format, Submissions
from annolab.tools.tables import cells_with_prefix, load_sheet, seconds

MTURK = Format(name="mturk", title="MTurk", export="In Review Results, choose Download CSV.")
_OWN = ("HITId", "WorkerId", "AssignmentId", "AssignmentStatus", "SubmitTime", "WorkTimeInSeconds")
_NUMBERED = re.compile(r"(.*?[^\d_.-])[_.-]?(\d{1,4})")
_FEWEST_BUNDLED = 3  # two numbered inputs are more often the halves of a pair
_BUNDLED = (
    "Each HIT holds several numbered items, and each is read as an object. "
    "If a HIT is one object, add --object-column HITId."
)


def read(sources: Sequence[Source], options: ReadOptions) -> RawTable:
    """Read results in any of the layouts that MTurk's templates give."""
    work = Submissions(MTURK, options)
    for source in sources:
        sheet = load_sheet(source, options, MTURK, _OWN[:2], [*_OWN, "Reject", "Input.", "Answer."])
        work.columns |= {name: name in _OWN or name.startswith("Answer.") for name in sheet.header}
        with work.file(sheet.place):
            options_of, named = _option_columns(sheet), named_columns(sheet.header, options)
            rows, forms = [], []
            for line, row in work.numbered(sheet.records()):
                form = _form(row, options_of, options)
                if row.get("AssignmentStatus", "").lower() == "rejected" or row.get("Reject"):
                    work.skip("rejected", (v for k, v in form.items() if not is_note_name(k)))
                else:
                    kept = {k: v for k, v in row.items() if k in _OWN or k.startswith("Input.")}
                    rows.append((line, (kept, {name: row[name] for name in named}, form)))
                    forms.append(form)
            join_buttons(forms, work)
            numbers = _item_numbers(sheet.header, forms, work)
            for row, fields, form in work.each(rows):
                _read_row(row, fields, form, numbers, work)
    return work.table()


def _option_columns(sheet: Sheet) -> set[str]:
    """Find the columns `Answer.QUESTION.OPTION` that hold only true and false."""
    return {
        name.removeprefix("Answer.")
        for name, column in zip(sheet.header, sheet.columns, strict=True)
        if re.fullmatch(r"Answer\..+\..+", name)
        and {value.lower() for value in column.values} <= {"true", "false"}
    }


def _form(row: dict[str, str], option_columns: set[str], options: ReadOptions) -> Record:
    """Return an assignment's answers as the form sent them, whatever the layout."""
    form: dict[str, Any] = {}
    for name, cell in cells_with_prefix("Answer.", row).items():
        question, dot, part = name.partition(".")
        value = parse_cell(cell, options)
        if name == "taskAnswers":
            for sent in value if isinstance(value, list) else [value or {}]:
                form |= sent.items()
        elif name in option_columns or (dot and part in ("label", "labels", "entities")):
            group = form.setdefault(question, {})
            if cell:
                group[part] = cell.lower() == "true" if name in option_columns else value
        elif isinstance(value, str) and re.search(r"\S\|\S", value):  # ticked checkboxes
            form[name] = value.split("|")
        else:
            form[name] = value or None  # an empty text box is written as {}
    return form


def _item_numbers(header: list[str], forms: Iterable[Record], work: Submissions) -> set[int]:
    """Find the items bundled in each HIT: inputs and answers that are numbered alike."""
    inputs = _series(cells_with_prefix("Input.", dict.fromkeys(header, "")))
    if not inputs or matches("HITId", work.options.object_column):
        return set()
    answers = _series({name for form in forms for name in form})
    for name, numbers in inputs.items():
        if numbers in answers.values() and (len(numbers) >= _FEWEST_BUNDLED or name == OWN_ID):
            work.remarks[_BUNDLED] = 1
            return numbers
    return set()


def _series(names: Iterable[str]) -> dict[str, set[int]]:
    series = defaultdict(set)
    for name in names:
        if match := _NUMBERED.fullmatch(name):
            series[match[1]].add(int(match[2]))
    return series


def _by_item(fields: Record, numbers: set[int]) -> dict[int | None, Record]:
    """Share fields out among the numbered items; those about the whole HIT are under `None`."""
    items: dict[int | None, Record] = defaultdict(dict)
    for name, value in fields.items():
        match = _NUMBERED.fullmatch(name) if numbers else None
        if match and int(match[2]) in numbers:
            items[int(match[2])][match[1]] = value
        else:
            items[None][name] = value
    return items


def _read_row(
    row: dict[str, str], fields: Record, form: Record, numbers: set[int], work: Submissions
) -> None:
    inputs = _by_item(cells_with_prefix("Input.", row), numbers)
    for number, answers in _by_item(form, numbers).items():
        data = {"HITId": row["HITId"], **inputs[None], **inputs[number], **fields}
        object_id = row["HITId"]
        if number is not None:
            object_id = f"{object_id}/{number}"
            if OWN_ID in inputs[None]:
                data[OWN_ID] = inputs[number].get(OWN_ID) or f"{data[OWN_ID]}/{number}"
        work.item(object_id, data, task_id=object_id)
        work.submit(
            row["WorkerId"] or None,
            form_answers(answers, max(inputs[number].values(), key=len, default=""), work),
            updated=row.get("SubmitTime"),
            created=row.get("SubmitTime"),
            duration=None if numbers else seconds(row.get("WorkTimeInSeconds")),
            annotation_id=row.get("AssignmentId"),
        )
