"""Refusing objects that the store already holds, arriving under other ids or with none."""

from collections import Counter
from collections.abc import Iterator
from math import lgamma, log, sqrt

import numpy as np

from annolab.core.columns import MISSING, Ints
from annolab.core.errors import InputError
from annolab.core.identity import match_objects
from annolab.core.joins import distinct, find_rows, pick
from annolab.core.stamps import Stamps
from annolab.core.study import shown_by
from annolab.core.table import Labels, LabelTable
from annolab.core.text import quoted
from annolab.ingest.cleaning.overlap import copied_tasks
from annolab.ingest.record.annotations import same_minute
from annolab.ingest.record.label_cache import LabelCache, StoredQuestion
from annolab.store.batches import read_batches
from annolab.store.labels import holding_batches

_FEWEST = 3  # matches; chance explains fewer
_NEARLY_ALL = 0.8  # of the smaller side's texts: a copy may lack a few tasks
LEAVE_OUT_OLD = "If ids start again, leave the old labels out, with --since DATE or in the file."
_MOSTLY = 0.8  # of the matches beyond chance that an exact copy would have
_PARTLY = 0.3  # of those; in a long file, the reviewers' own habits give a few
_COINCIDENCE = 0.02  # the chance, at most, that other objects would give the same rows
_FEWEST_LABELS = 10  # fewer can match row for row by chance


def check_copies(cache: LabelCache, labels: Labels, *, repeat: bool, scoped: bool) -> None:
    """Refuse labels, or a tool's tasks, that are stored under other ids.

    Ids that are `scoped` hold in their own round only.
    """
    if not cache.study.rounds():
        return
    stamped = (labels.annotation_ids, labels.times, labels.created)
    if any(stamp is not None for stamp in stamped):
        unknown = labels.take(labels.answered() & ~np.isin(labels.objects, cache.objects()))
        for (round_name, question), part in unknown.parts():
            for rq in cache.asking(question):
                if not repeat:
                    _check_annotations(cache, cache.stored(rq), part, scoped=scoped)
                if rq.round_name == round_name and labels.annotation_ids is not None:
                    _check_tasks(cache, cache.stored(rq), part)
    for key, part in () if repeat else labels.parts():
        if (own := cache.study.catalogue.find(*key)) and own.parts:
            _check_texts(cache, cache.stored(own), part)


def _check_texts(cache: LabelCache, stored: StoredQuestion, labels: Labels) -> None:
    """Refuse a copy of a round's sheet whose objects have lost their ids, or have others."""
    study, history = cache.study, stored.history
    rows = labels.answered() & cache.by_humans(labels)
    rows &= ~np.isin(labels.objects, history.objects)
    # An object that the files have under its own id too was not renamed.
    absent = np.isin(history.reviewers, labels.reviewers.codes[rows])
    absent &= ~np.isin(history.objects, labels.objects)
    if not absent.any():
        return
    new, old = distinct(labels.objects[rows]), distinct(history.objects[absent])
    seen = match_objects(shown_by(study, new), shown_by(study, old)).seen
    if 2 * seen.sum() > min(len(new), len(old)):
        raise InputError(
            f"These reviewers have labelled {int(seen.sum()):,} of these texts in round "
            f'"{stored.rq.round_name}" under other ids. The first is that of '
            f"{quoted(study.names(new[seen][:1]))}.",
            "If this is a mended copy, give the objects the ids that they had, in the file or with "
            "--object-column. If they are to count as further objects, give --repeat.",
        )


def _check_annotations(
    cache: LabelCache, stored: StoredQuestion, labels: Labels, *, scoped: bool
) -> None:
    new, old, history = Stamps.of_labels(labels), stored.stamps, stored.history
    people, texts = labels.reviewers.codes, cache.study.traits(labels.objects).digests
    old_texts = cache.study.traits(history.objects).digests
    tagged = find_rows([people, new.tags], [history.reviewers, old.tags], old.tags != 0)
    # Importing an export into another project keeps the annotations' ids, but not their times.
    alike = (texts != 0) & (texts == pick(old_texts, tagged, 0))
    alike |= (new.instants != 0) & same_minute(new.made, pick(old.made, tagged, 0))
    timed = find_rows(
        [people, texts, new.instants],
        [history.reviewers, old_texts, old.instants],
        (old_texts != 0) & (old.instants != 0),
    )
    found = np.where(alike, tagged, timed)
    same = found != MISSING
    here, there = labels.objects, history.objects[found]
    if same.sum() >= _FEWEST:
        mine, theirs = (quoted(cache.study.names(ids[same][:1])) for ids in (here, there))
        remedy = (
            "Give the --object-column that was used then; annolab batches --json shows it. "
            "If that id is gone, undo the batch and load both with --object-column text."
        )
        where = f"under other ids, such as {theirs} for {mine}"
        if scoped:
            where, remedy = "and --ids-per-round would make new objects of theirs", LEAVE_OUT_OLD
        raise InputError(
            f'{int(same.sum()):,} of these labels are already in round "{stored.rq.round_name}" '
            f"{where}.",
            f"{remedy} If the objects were labelled again, give --repeat.",
        )


def _check_tasks(cache: LabelCache, stored: StoredQuestion, labels: Labels) -> None:
    """Refuse other reviewers' labels on copies of a round's tasks, which would never pair up."""
    if np.isin(labels.reviewers.codes, stored.history.reviewers).any():
        return
    new, old = (
        cache.study.traits(distinct(ids)).digests
        for ids in (labels.objects, stored.history.objects)
    )
    again = int((pick(old, find_rows([new], [old]), 0) != 0).sum())
    if again >= max(_FEWEST, _NEARLY_ALL * min(len(new), len(old))):
        evidence = f'{again:,} of these texts are in round "{stored.rq.round_name}" under other ids'
        remedy = "Undo the round's batches, and load all the files with --object-column text."
        raise InputError(copied_tasks(evidence), remedy)


def check_numbered_rows(
    cache: LabelCache, table: LabelTable, labels: Labels, *, repeat: bool
) -> None:
    """Refuse a file that takes another's row numbers, or repeats a batch if either has no ids."""
    numbered = table.objects.anonymous[table.labels.objects]
    files = {(file.name, file.sha256) for file in table.reading.files}
    batches = {batch.id: batch for batch in read_batches(cache.study.connection)}
    for has_ids in (False, True) if batches else ():
        given = (numbered != has_ids) & (labels.answers.codes != MISSING)
        for key, part in labels.take(given).parts() if given.any() else ():
            for stored, batch_id, rows, same_round in _idless_batches(cache, *key, has_ids=has_ids):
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
                copied, mended = _compare_by_row(part, stored, rows)
                doubtful = (mended and same_round) or _is_reordered(part, stored, rows)
                if copied or (doubtful and not repeat):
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


def _idless_batches(
    cache: LabelCache, round_name: str, question: str, *, has_ids: bool
) -> Iterator[tuple[StoredQuestion, int, Ints, bool]]:
    """Yield the batches that only their rows' order can match, and whether they are the round's."""
    study, own = cache.study, cache.study.catalogue.find(round_name, question)
    for rq in [own] if has_ids else cache.asking(question):
        if rq is None or not rq.parts:
            continue
        stored = cache.stored(rq)
        unmatched = study.traits(stored.history.objects).anonymous | (rq is own and not has_ids)
        if unmatched.any():
            batches = holding_batches(study.connection, rq, stored.history)
            for batch_id in distinct(batches[unmatched]).tolist():
                rows = np.flatnonzero(unmatched & (batches == batch_id))
                yield stored, batch_id, rows, rq is own


def _compare_by_row(part: Labels, stored: StoredQuestion, rows: Ints) -> tuple[bool, bool]:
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


def _is_reordered(part: Labels, stored: StoredQuestion, rows: Ints) -> bool:
    """Say whether labels are stored rows in another order, where chance would seldom do that."""
    history = stored.history
    if len(rows) != len(part) or len(rows) < _FEWEST_LABELS:
        return False
    old = _tally(history.objects[rows], history.reviewers[rows], history.answers.codes[rows])
    if old != _tally(part.objects, part.reviewers.codes, part.answers.codes):
        return False
    n = old.total()
    # The multinomial chance of these counts, under the shares that make them likeliest.
    chance = lgamma(n + 1) + sum(k * log(k / n) - lgamma(k + 1) for k in old.values())
    return chance < log(_COINCIDENCE)


def _tally(objects: Ints, reviewers: Ints, answers: Ints) -> Counter[bytes]:
    """Count the objects on which the same reviewers gave the same answers."""
    order = np.lexsort((reviewers, objects))
    cells = np.column_stack([reviewers, answers]).astype(np.int64)[order]
    return Counter(
        map(np.ndarray.tobytes, np.split(cells, np.flatnonzero(np.diff(objects[order])) + 1))
    )
