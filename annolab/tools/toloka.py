"""Toloka's assignments: a row per task and worker."""

from collections.abc import Sequence

from annolab.core.options.reading import ReadOptions
from annolab.core.text import quoted, shell_word
from annolab.ingest.files.sources import Source
from annolab.ingest.raw import RawTable
from annolab.tools.fields import id_of_fields, named_columns
from annolab.tools.forms import form_answers
from annolab.tools.submissions import Format, Submissions
from annolab.tools.tables import cells_with_prefix, load_sheet

_HOW = 'In the pool, choose Download results with "Performer ID" and "Status" ticked.'
TOLOKA = Format(name="toloka", title="Toloka", export=_HOW, name_reviewers=_HOW)
_OWN = [
    f"ASSIGNMENT:{name}"
    for name in ("task_id", "worker_id", "assignment_id", "status", "submitted")
]
_UNUSED = ("ASSIGNMENT:", "HINT:")
_SKIPS = {"REJECTED": "rejected", "EXPIRED": "expired", "SKIPPED": "skip", "ACTIVE": "draft"}
_DONE = ("", "SUBMITTED", "APPROVED", "ACCEPTED")
_CONTROL = (
    "Control tasks, which count in the figures: {count}. They are often easier than the rest; "
    "to leave them out, add "
)


def read(sources: Sequence[Source], options: ReadOptions) -> RawTable:
    """Read answers; a control task's known answer becomes gold."""
    work = Submissions(TOLOKA, options)
    controls: dict[object, list[str]] = {}  # tasks, and their questions with a known answer
    for source in sources:
        sheet = load_sheet(source, options, TOLOKA, [], [*_OWN, "INPUT:", "OUTPUT:", "GOLDEN:"])
        work.columns |= {
            name: name in _OWN or not name.startswith(_UNUSED) for name in sheet.header
        }
        named = named_columns(sheet.header, options)
        with work.file(sheet.place):
            for row in work.each(sheet.records()):
                _read_row(row, named, controls, work)
    columns = sorted({f"GOLDEN:{name}" for names in controls.values() for name in names})
    if not named_columns(columns, options):
        flags = " ".join(f"--where {shell_word(f'{name}=')}" for name in columns)
        work.remarks[f"{_CONTROL}{flags}."] = len(controls)
    return work.table()


def _read_row(
    row: dict[str, str], named: list[str], controls: dict[object, list[str]], work: Submissions
) -> None:
    assignment, inputs = cells_with_prefix("ASSIGNMENT:", row), cells_with_prefix("INPUT:", row)
    outputs, status = cells_with_prefix("OUTPUT:", row), assignment.get("status", "").upper()
    if status in _SKIPS:
        work.skip(_SKIPS[status], outputs.values())
        return
    if status not in _DONE:
        raise work.error(f"An assignment has the unknown status {quoted([status])}.", _HOW)
    object_id = assignment.get("task_id") or id_of_fields(inputs)
    fields = inputs | {name: row[name] for name in named}
    work.item(object_id, fields, task_id=assignment.get("task_id"))
    # The times are those of a whole page of tasks, so they give no duration for one.
    time = assignment.get("submitted")
    work.submit(
        assignment.get("worker_id") or None,
        form_answers(outputs, None, work),
        updated=time,
        created=time,
        annotation_id=assignment.get("assignment_id"),
    )
    if golden := {name: cell for name, cell in cells_with_prefix("GOLDEN:", row).items() if cell}:
        controls[object_id] = list(golden)
        work.decide(form_answers(golden, None, work), gold=True)
