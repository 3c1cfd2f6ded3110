"""Toloka's assignments: a row per task and worker."""

from collections.abc import Sequence

from annolab.core.options.reading import ReadOptions
from annolab.ingest.cells import shortened
from annolab.ingest.files.sources import Source
from annolab.ingest.raw import RawTable
from annolab.tools.fields import without_credentials
from annolab.tools.files import cells_with_prefix, load_sheet, parse_cell
from annolab.tools.forms import form_answers
from annolab.tools.submissions import Answers, Format, Submissions

_HOW = 'In the pool, choose Download results with "Performer ID" and "Status" ticked.'
TOLOKA = Format(name="toloka", title="Toloka", export=_HOW, name_reviewers=_HOW)
_OWN = [
    f"ASSIGNMENT:{name}"
    for name in ("task_id", "worker_id", "assignment_id", "status", "submitted")
]
_UNUSED = ("ASSIGNMENT:", "HINT:")
_SKIPS = {"REJECTED": "rejected", "EXPIRED": "expired", "SKIPPED": "skip", "ACTIVE": "draft"}
_LONGEST_ID = 200


def read(sources: Sequence[Source], options: ReadOptions) -> RawTable:
    """Read answers; a control task's known answer becomes gold."""
    work = Submissions(TOLOKA, options)
    for source in sources:
        sheet = load_sheet(source, options, TOLOKA, [], [*_OWN, "INPUT:", "OUTPUT:", "GOLDEN:"])
        work.columns |= {
            name: name in _OWN or not name.startswith(_UNUSED) for name in sheet.header
        }
        with work.file(sheet.place):
            for row in work.each(sheet.records()):
                _read_row(row, work)
    return work.table()


def _read_row(row: dict[str, str], work: Submissions) -> None:
    assignment, inputs = cells_with_prefix("ASSIGNMENT:", row), cells_with_prefix("INPUT:", row)
    if kind := _SKIPS.get(assignment.get("status", "").upper()):
        work.skip(kind, cells_with_prefix("OUTPUT:", row).values())
        return
    object_id = assignment.get("task_id") or _object_id(inputs)
    work.item(object_id, inputs, task_id=assignment.get("task_id"))
    # The times are those of a whole page of tasks, so they give no duration for one.
    time = assignment.get("submitted")
    work.submit(
        assignment.get("worker_id") or None,
        _answers(cells_with_prefix("OUTPUT:", row), work),
        updated=time,
        created=time,
        annotation_id=assignment.get("assignment_id"),
    )
    if golden := {name: cell for name, cell in cells_with_prefix("GOLDEN:", row).items() if cell}:
        work.decide(_answers(golden, work), gold=True)


def _object_id(inputs: dict[str, str]) -> str | None:
    """Make an id of a task's inputs, for an export without task ids."""
    whole = " | ".join(without_credentials(cell) for _, cell in sorted(inputs.items()) if cell)
    return shortened(whole, _LONGEST_ID) or None


def _answers(cells: dict[str, str], work: Submissions) -> Answers:
    form = {name: parse_cell(cell, work.options) for name, cell in cells.items()}
    return form_answers(form, None, work)
