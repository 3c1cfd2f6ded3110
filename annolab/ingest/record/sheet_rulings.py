"""Storing the decisions that a file has beside its labels."""

from collections.abc import Callable, Sequence

import numpy as np

from annolab.core.answers import Answer
from annolab.core.columns import Ints
from annolab.core.study import Ruling
from annolab.core.table import SheetRuling
from annolab.store import schema
from annolab.store.batches import MEETING, live_batches
from annolab.store.rounds import RoundQuestion
from annolab.store.rulings import add_rulings, read_ruling_columns
from annolab.store.study import StoredStudy
from annolab.store.withdrawals import last_batches, restate, withdrawn

_Key = tuple[int, bool]  # an object, and whether the answer is gold


def record_rulings(
    study: StoredStudy,
    found: Sequence[SheetRuling],
    objects: Ints,
    batch_id: int,
    reloaded: Callable[[str, str], bool],
) -> int:
    """Store and count the rulings that differ from what the last copy of the sheet said.

    `reloaded` says whether these very files were loaded before, into a round and question.
    """
    wanted: dict[tuple[str, str], dict[_Key, Ruling]] = {}
    for ruling, object_id in zip(found, objects.tolist(), strict=True):
        of_question = wanted.setdefault((ruling.round_name, ruling.question), {})
        of_question[object_id, ruling.gold] = Ruling.of_sheet(ruling, object_id)
    return sum(
        _record(study, study.catalogue.ensure(*key), rulings, batch_id, reloaded(*key))
        for key, rulings in wanted.items()
    )


def _record(
    study: StoredStudy,
    rq: RoundQuestion,
    rulings: dict[_Key, Ruling],
    batch_id: int,
    reloaded: bool,
) -> int:
    connection = study.connection
    stored = read_ruling_columns(connection, [rq], taken_back=True)
    keys = list(zip(stored.objects.tolist(), stored.is_gold.tolist(), strict=True))
    answers: list[Answer | None] = stored.answers.to_list()
    counting = ~withdrawn(connection, schema.rulings, stored.ids)
    sheets = last_batches(connection, schema.rulings, stored.ids)
    # A meeting's sheet counts as `decide` does, and is no copy of this one.
    meetings = [batch.id for batch in live_batches(connection) if MEETING in batch.options]
    sheets = np.where(np.isin(sheets, meetings), 0, sheets)
    standing = {keys[row]: row for row in np.flatnonzero(counting).tolist()}
    # What a sheet said last may since have been replaced or withdrawn with `decide`, and stays so.
    said = {keys[row]: row for row in np.argsort(sheets, kind="stable").tolist() if sheets[row]}
    had = {(keys[r], answers[r]): r for r in np.flatnonzero(counting | (sheets != 0)).tolist()}
    new, again = [], []
    for key, ruling in rulings.items():
        earlier = had.get((key, ruling.answer))
        rows = (said.get(key, earlier), standing.get(key))
        same = [row for row in rows if row is not None and answers[row] == ruling.answer]
        if same:
            again.append(same[0])
        elif earlier is None or not reloaded:  # an old file does not take a change back
            new.append(ruling)
    restate(connection, schema.rulings, stored.ids[again], batch_id)
    add_rulings(connection, rq, new, batch_id)
    return len(new)
