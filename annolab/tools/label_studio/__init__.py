"""Label Studio: its JSON, its flat exports (JSON-MIN, CSV, TSV) and its API's answers."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from annolab.core.options.reading import ReadOptions
from annolab.ingest.files.sources import Source
from annolab.ingest.raw import RawTable
from annolab.tools.detection import is_json
from annolab.tools.files import Record, records
from annolab.tools.label_studio.flat import FlatExports
from annolab.tools.label_studio.tasks import LABEL_STUDIO, PART_OF_TASK, read_task
from annolab.tools.submissions import Submissions


def read(sources: Sequence[Source], options: ReadOptions) -> RawTable:
    """Read exports in any of Label Studio's formats."""
    work = Submissions(LABEL_STUDIO, options)
    flat = FlatExports(work)
    for source in sources:
        if not is_json(source):
            flat.add_table(source)
            continue
        with work.file(source):
            found = work.each(records(source, options))
            first = next(found, None)
            if first is None:
                continue
            if "annotation_id" in first:
                flat.add_records(source, chain([first], found))
            else:
                for task in _tasks(chain([first], found)):
                    read_task(task, work)
    flat.read()
    raw = work.table()
    if not (options.reviewer_column or options.names_reviewers):
        _check_installs(raw, options)
    return raw


def _tasks(found: Iterator[Record]) -> Iterator[Record]:
    """Yield tasks, from a page of them or from lone annotations too."""
    for record in found:
        if "tasks" in record:
            yield from record["tasks"]
        elif "result" in record and "task" in record:
            task = record["task"]  # cloud storage writes the whole task into each annotation
            task = task if isinstance(task, dict) else {"id": task, "data": {}}
            yield {
                **task,
                "annotations": [record],
                "drafts": [],
                "predictions": [],
                PART_OF_TASK: True,
            }
        else:
            yield record


def _check_installs(raw: RawTable, options: ReadOptions) -> None:
    """Refuse files from one install per person, in each of which that person is user 1."""
    people = [code for code, name in enumerate(raw.reviewers.values) if name not in raw.models]
    if len(people) != 1 or len(raw.places.values) < 2 or raw.created is None:
        return
    name = raw.reviewers.values[people[0]]
    if not name.isdigit() or options.name_pattern or options.round_column:
        return
    rows = np.flatnonzero((raw.reviewers.codes == people[0]) & np.isfinite(raw.created))
    objects = (raw.texts or raw.objects).codes[rows]
    order = np.argsort(objects, kind="stable")
    places, created = raw.places.codes[rows][order], raw.created[rows][order]
    if ((np.diff(objects[order]) == 0) & (np.diff(places) != 0) & (np.diff(created) != 0)).any():
        cause = f"Every file is the work of user {name}, as when each person has their own install."
        remedy = 'Name each file after its reviewer and add --name-pattern "{reviewer}".'
        raise raw.error(0, cause, remedy)
