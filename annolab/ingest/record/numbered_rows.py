"""Files whose objects are only row numbers, which nothing else would catch being loaded twice."""

from collections.abc import Iterator
from math import sqrt

import numpy as np

from annolab.core.columns import MISSING, Ints
from annolab.core.errors import InputError
from annolab.core.joins import distinct, find_rows, pick
from annolab.core.table import Labels, LabelTable
from annolab.ingest.record.ledger import Ledger, Stored
from annolab.store.batches import read_batches
from annolab.store.labels import holding_batches

_MOSTLY = 0.8  # of the matches beyond chance that an exact copy would have
_PARTLY = 0.3  # of those; in a long file, the reviewers' own habits give a few
_FEWEST_LABELS = 10


def check_numbered_rows(ledger: Ledger, table: LabelTable, labels: Labels, *, repeat: bool) -> None:
    """Refuse a file that takes another's row numbers, or repeats a batch if either has no ids."""
    numbered = table.objects.anonymous[table.labels.objects]
    files = {(file.name, file.sha256) for file in table.reading.files}
    batches = {batch.id: batch for batch in read_batches(ledger.study.connection)}
    for has_ids in (False, True) if batches else ():
        given = (numbered != has_ids) & (labels.answers.codes != MISSING)
        for key, part in labels.take(given).parts() if given.any() else ():
            for stored, batch_id, rows, same_round in _batches(ledger, *key, has_ids=has_ids):
                shares_rows = np.isin(part.objects, stored.history.objects[rows]).any()
                earlier = {(file["name"], file["sha256"]) for file in batches[batch_id].files}
                renewed = {name for name, _ in files - earlier} & {name for name, _ in earlier}
                undo = f"To replace that batch, first run: annolab undo {batch_id}."
                if shares_rows and renewed and not has_ids:
                    raise InputError(
                        f"It has no ids, and batch {batch_id} holds other contents under this "
                        "file name. Rows cannot be matched by their numbers.",
                        f"{undo} If these are other objects, rename the file.",
                        file=min(renewed),
                    )
                if shares_rows or (repeat and not same_round):
                    continue
                copied, mended = _repeats(part, stored, rows)
                if copied or (mended and same_round and not repeat):
                    if not same_round:
                        undo += " If they were labelled again, give --repeat."
                    elif not copied:
                        undo += " If they are to count as further objects, give --repeat."
                    cause = f"It has no ids, and mostly repeats batch {batch_id}"
                    if has_ids:
                        cause = f"It mostly repeats batch {batch_id}, which had no ids"
                    raise InputError(
                        f"{cause}: its objects would count twice.",
                        undo,
                        file=table.locate(int(given.argmax()))[0],
                    )


def _batches(
    ledger: Ledger, round_name: str, question: str, *, has_ids: bool
) -> Iterator[tuple[Stored, int, Ints, bool]]:
    """Yield the batches that only their rows' order can match, and whether they are the round's."""
    study, own = ledger.study, ledger.study.catalogue.find(round_name, question)
    for rq in [own] if has_ids else ledger.asking(question):
        if rq is None or not rq.parts:
            continue
        stored = ledger.stored(rq)
        unmatched = study.traits(stored.history.objects).anonymous | (rq is own and not has_ids)
        if unmatched.any():
            batches = holding_batches(study.connection, rq, stored.history)
            for batch_id in distinct(batches[unmatched]).tolist():
                rows = np.flatnonzero(unmatched & (batches == batch_id))
                yield stored, batch_id, rows, rq is own


def _repeats(part: Labels, stored: Stored, rows: Ints) -> tuple[bool, bool]:
    """Say whether labels are a near copy of stored rows, and whether they may be a mended one.

    The rows are lined up from the top and the bottom, which allows for one cut or insertion.
    """
    history = stored.history
    if min(len(rows), len(part)) < _FEWEST_LABELS:
        return False, False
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
    error = sqrt(chance * (1 - chance) / (min(old.max(), new.max()) + 1))
    mended = share - chance > max(_PARTLY * (1 - chance), 3 * error)
    return bool(share - chance > _MOSTLY * (1 - chance)), bool(mended)
