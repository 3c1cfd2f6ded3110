"""Which of a pool's candidates are fresh, and a seeded choice of them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from annolab.core.columns import MISSING, Column, Ints, Mask
from annolab.core.errors import InputError
from annolab.core.identity import Shown, content_digest, digests_of, match_objects, worded_fields
from annolab.core.joins import distinct
from annolab.core.study import Round, shown_by
from annolab.core.table import UPLOAD, Content
from annolab.features.sampling.tasks import Task
from annolab.store.assignments import read_assignments
from annolab.store.objects import ANY_ROUND, find_objects
from annolab.store.rulings import Rulings, read_ruling_columns
from annolab.store.study import StoredStudy
from annolab.study.history import QuestionHistory

if TYPE_CHECKING:
    from annolab.ingest.pool import Pool

_BELOW = MISSING - 1


class Candidates:
    """A pool, less what the team has met."""

    def __init__(self, pool: "Pool") -> None:
        self.pool = pool
        self.digests = digests_of(_as_stored(pool.texts))
        fields = {**pool.fields, **pool.unshown, "group": pool.groups}
        self._rows = np.unique(pool.names.codes, return_index=True)[1]  # the first of each id
        # Its objects are numbered below every stored one, and below `MISSING`.
        self._shown = Shown(
            _BELOW - self._rows,
            self.digests[self._rows],
            lambda _: {name: _as_stored(cells).take(self._rows) for name, cells in fields.items()},
            worded_fields({**pool.fields, **pool.unshown}),
        )
        self._keys = np.zeros(len(pool.names), np.int64)
        self._keys[self._rows] = self._shown.keys()
        self._stored = np.zeros(len(pool.names), bool)  # rows whose id names a stored object
        self._seen = np.zeros(len(pool.names), bool)

    def pass_over(self, study: StoredStudy) -> None:
        """Set aside what was handed out, labelled by a human, ruled on or quoted in a codebook."""
        names = self.pool.names
        examples = quoted_examples(study)
        shown = [
            find_objects(study.connection, list(examples))[2],
            all_rulings(study).objects,
            read_assignments(study.connection).objects,
        ]
        labelled = [labelled_objects(study, round_) for round_ in study.rounds()]
        met = distinct(np.concatenate([*labelled, *shown]))
        places, scopes, ids = find_objects(study.connection, names.values)
        # An id that restarts in each round says nothing of which object a candidate is.
        places, ids = places[scopes == ANY_ROUND], ids[scopes == ANY_ROUND]
        self._stored = np.isin(names.codes, places)
        by_id = np.fromiter(map(examples.__contains__, names.values), bool)
        by_id[places[np.isin(ids, met)]] = True
        by_id = by_id[names.codes]
        self._seen = by_id | (np.isin(self._keys, self._keys[by_id]) & (self._keys != 0))
        self._seen |= np.isin(self.digests, list(filter(None, map(content_digest, examples))))
        unlabelled = np.setdiff1d(met, np.concatenate([met[:0], *labelled]))
        for objects in (*labelled, unlabelled):
            self._seen[self._rows] |= match_objects(self._shown, shown_by(study, objects)).seen

    def twins(self, shown: Shown) -> Ints:
        """Give each of a round's objects the one row that has its content under a new id."""
        found = match_objects(shown, self._shown).ids
        rows = np.where(found == MISSING, MISSING, _BELOW - found)
        return np.where(self._stored[rows], MISSING, rows)

    def draw(self, size: int | None, generator: np.random.Generator) -> tuple[list[Task], int]:
        """Choose some or all unseen candidates, each id and each content once; also count those."""
        names, rows = self.pool.names, self._rows
        # In order of name, so that the order of the pool's rows cannot change the draw.
        spelt = [names.values[code] for code in names.codes[rows].tolist()]
        rows = rows[sorted(range(len(spelt)), key=spelt.__getitem__)]
        rows = rows[~self._seen[rows]]
        first = self._keys[rows] == 0
        first[np.unique(self._keys[rows], return_index=True)[1]] = True
        rows = rows[first]
        if size is None and not len(rows):
            cause = "Every object of the pool was handed out, labelled, ruled on or quoted."
            raise InputError(cause, "Add candidates.")
        size = len(rows) if size is None else size
        if size > len(rows):
            raise InputError(
                f"The pool has {len(rows):,} fresh object(s), not {size:,}. Its other "
                f"{len(names) - len(rows):,} row(s) were handed out, labelled, ruled on or quoted, "
                "or come twice.",
                "Ask for fewer with --fresh, or add candidates.",
            )
        chosen = rows[generator.choice(len(rows), size, replace=False)].tolist()
        return [self._task(row) for row in chosen], len(rows)

    def listed(self, repeats: Sequence[Task], by_id: Mask, twins: Ints) -> dict[int, Task]:
        """Return the repeats that the pool lists, by place, spelt as its other rows are.

        A tool's own ids would mark them among the pool's, so one that has a row among `twins`
        takes the pool's id.
        """
        names, wanted = self.pool.names, {task.name for task in repeats}
        digests = [content_digest(task.content.text) for task in repeats]
        rows = np.flatnonzero(
            np.fromiter(map(wanted.__contains__, names.values), bool)[names.codes]
        )
        named = {names.at(row): row for row in rows.tolist()}
        found = {}
        for at, (task, digest) in enumerate(zip(repeats, digests, strict=True)):
            row = named.get(task.name) if by_id[at] else None
            if row is None or (digest and self.digests[row] not in (0, digest)):
                row = None if twins[at] == MISSING else int(twins[at])
            if row is not None:
                listed = self._task(row)
                # Ingest would refuse a text that differs from the stored one.
                text = listed.content.text and (task.content.text or listed.content.text)
                found[at] = replace(
                    task, name=listed.name, content=replace(listed.content, text=text)
                )
        return found

    def _task(self, row: int) -> Task:
        pool = self.pool
        fields = {name: cell for name, column in pool.fields.items() if (cell := column.at(row))}
        content = Content(text=pool.texts.at(row), group=pool.groups.at(row), fields=fields)
        return Task(str(pool.names.at(row)), content)


def _as_stored(cells: Column[str]) -> Column[str]:
    """The store knows an uploaded file by its name, and a pool has its whole address."""
    if not any(map(UPLOAD.match, cells.values)):
        return cells
    return cells.map(lambda cell: UPLOAD.sub("", cell))


def labelled_objects(study: StoredStudy, round_: Round, *, pairable: bool = False) -> Ints:
    """Return the objects with a human's label, or if `pairable` two blind ones on a question."""
    found = []
    for question in round_.questions:
        labels = QuestionHistory(study, question).labels(round_)
        if pairable:
            found.append(np.flatnonzero(np.bincount(labels.objects[labels.blind != MISSING]) >= 2))
        else:
            found.append(distinct(labels.objects))
    return distinct(np.concatenate(found))


def all_rulings(study: StoredStudy) -> Rulings:
    """Read the rulings and gold answers of every round."""
    catalogue = study.catalogue
    asking = [rq for rq in catalogue.by_id.values() if rq.question in catalogue.questions]
    return read_ruling_columns(study.connection, asking)


def quoted_examples(study: StoredStudy) -> set[str]:
    """List the ids and texts that the rounds' codebooks, or the newest, quote."""
    used = filter(None, (round_.codebook for round_ in study.catalogue.begun))
    questions = (q for book in (*used, *study.codebooks()[-1:]) for q in book.questions)
    return {name for q in questions for category in q.categories for name in category.examples}
