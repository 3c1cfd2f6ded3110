"""Files whose objects are only row numbers, which nothing else would catch being loaded twice."""

from collections.abc import Iterator

import numpy as np

from annolab.errors import InputError
from annolab.intake.ledger import Ledger, Stored
from annolab.model.columns import MISSING, Ints
from annolab.model.joins import distinct, find_rows, pick
from annolab.model.table import Labels, LabelTable
from annolab.model.text import fold
from annolab.store.batches import read_batches
from annolab.store.labels import holding_batches

_MOSTLY = 0.8  # of the matches beyond chance that an exact copy would have
_FEWEST_LABELS = 10


def check_numbered_rows(ledger: Ledger, table: LabelTable, labels: Labels, *, repeat: bool) -> None:
    """Refuse a file without ids that takes another's row numbers, or mostly repeats a batch."""
    numbered = table.objects.anonymous[table.labels.objects] & (labels.answers.codes != MISSING)
    if not numbered.any():
        return
    files = {(file.name, file.sha256) for file in table.reading.files}
    batches = {batch.id: batch for batch in read_batches(ledger.study.connection)}
    for (round_name, question), part in labels.take(numbered).parts():
        for stored, batch_id, rows in _numbered_batches(ledger, question):
            same_round = fold(stored.rq.round_name) == fold(round_name)
            shares_rows = np.isin(part.objects, stored.history.objects[rows]).any()
            earlier = {(file["name"], file["sha256"]) for file in batches[batch_id].files}
            renewed = {name for name, _ in files - earlier} & {name for name, _ in earlier}
            undo = f"To replace that batch, first run: annolab undo {batch_id}."
            if shares_rows and renewed:
                raise InputError(
                    f"It has no ids, and batch {batch_id} holds other contents under this "
                    "file name. Rows cannot be matched by their numbers.",
                    f"{undo} If these are other objects, rename the file.",
                    file=min(renewed),
                )
            if (
                not shares_rows
                and (same_round or not repeat)
                and _mostly_repeats(part, stored, rows)
            ):
                again = "" if same_round else " If they were labelled again, give --repeat."
                raise InputError(
                    f"It has no ids, and mostly repeats batch {batch_id}: "
                    "its objects would count twice.",
                    undo + again,
                    file=table.locate(int(numbered.argmax()))[0],
                )


def _numbered_batches(ledger: Ledger, question: str) -> Iterator[tuple[Stored, int, Ints]]:
    study = ledger.study
    for rq in ledger.asking(question):
        stored = ledger.stored(rq)
        numbered = study.traits(stored.history.objects).anonymous
        batches = holding_batches(study.connection, rq, stored.history)
        for batch_id in distinct(batches[numbered]).tolist():
            yield stored, batch_id, np.flatnonzero(numbered & (batches == batch_id))


def _mostly_repeats(part: Labels, stored: Stored, rows: Ints) -> bool:
    """Line the rows up from the top and from the bottom, which allows for one cut or insertion."""
    history = stored.history
    if min(len(rows), len(part)) < _FEWEST_LABELS:
        return False
    old = np.unique(history.objects[rows], return_inverse=True)[1]
    new = np.unique(part.objects, return_inverse=True)[1]
    old_answers, size = history.answers.codes[rows], len(history.answers.values)

    def matches_so_far(shift: int) -> Ints:
        found = find_rows([new + shift, part.reviewers.codes], [old, history.reviewers[rows]])
        same = pick(old_answers, found) == part.answers.codes
        return np.append(0, np.cumsum(np.bincount(new[same], minlength=new.max() + 1)))

    top, bottom = matches_so_far(0), matches_so_far(old.max() - new.max())
    share = (top + bottom[-1] - bottom).max() / min(len(rows), len(part))
    old_shares = np.bincount(old_answers + 1, minlength=size + 1)[1:] / len(rows)
    chance = old_shares[part.answers.codes].mean()
    return bool(share - chance > _MOSTLY * (1 - chance))
