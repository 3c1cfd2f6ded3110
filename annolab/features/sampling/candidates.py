"""Which candidates are fresh, which objects can be repeated, and a seeded choice of each."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from annolab.core.columns import MISSING, Ints, Mask
from annolab.core.errors import InputError
from annolab.core.identity import Shown, content_digest, digests_of, match_objects, worded_fields
from annolab.core.joins import distinct
from annolab.core.study import Round, shown_by
from annolab.core.table import Content
from annolab.core.text import quoted
from annolab.features.sampling.erased import still_whole
from annolab.features.sampling.stale import StaleObject
from annolab.features.sampling.tasks import Task
from annolab.store.assignments import read_assignments
from annolab.store.objects import ANY_ROUND, find_objects, read_scoped
from annolab.store.rulings import Rulings, read_ruling_columns
from annolab.store.study import StoredStudy
from annolab.study.history import QuestionHistory

if TYPE_CHECKING:
    from annolab.features.monitor.doubts import Doubt
    from annolab.ingest.pool import Pool

_BELOW = MISSING - 1


class Repeats(NamedTuple):
    """The objects to label again."""

    tasks: Sequence[Task] = ()
    need_ids: bool = False  # their own meant them in one round only
    known_by_text: bool = False  # some come back under another id
    objects: Sequence[int] = ()  # their stored ids


class Drawn(NamedTuple):
    """The objects of a round to hand out: the fresh ones, then the repeats, then the gold."""

    tasks: Sequence[Task]  # as the store is to have them
    shown: Sequence[Task]  # less whatever would tell them apart
    fresh: int
    gold: int
    text_header: str | None
    left_out: tuple[str, ...]  # columns


class Candidates:
    """A pool, less what the team has met."""

    def __init__(self, pool: "Pool") -> None:
        self.pool = pool
        self.digests = digests_of(pool.texts)
        fields = {**pool.fields, **pool.unshown, "group": pool.groups}
        self._rows = np.unique(pool.names.codes, return_index=True)[1]  # the first of each id
        # Its objects are numbered below every stored one, and below `MISSING`.
        self._shown = Shown(
            _BELOW - self._rows,
            self.digests[self._rows],
            lambda _: {name: column.take(self._rows) for name, column in fields.items()},
            worded_fields({**pool.fields, **pool.unshown}),
        )
        self._keys = np.zeros(len(pool.names), np.int64)
        self._keys[self._rows] = self._shown.keys()
        self._stored = np.zeros(len(pool.names), bool)  # rows whose id names a stored object
        self._seen = np.zeros(len(pool.names), bool)

    def pass_over(self, study: StoredStudy) -> None:
        """Set aside what was handed out, labelled by a human, ruled on or quoted in a codebook."""
        names = self.pool.names
        examples = _examples(study)
        shown = [
            find_objects(study.connection, list(examples))[2],
            _rulings(study).objects,
            read_assignments(study.connection).objects,
        ]
        labelled = [_labelled(study, round_) for round_ in study.rounds()]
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


def draw_repeats(
    study: StoredStudy,
    round_: Round,
    size: int,
    candidates: Candidates | None,
    generator: np.random.Generator,
) -> Repeats:
    """Choose among all of a round's objects, split or not."""
    repeats = _again(study, _labelled(study, round_, pairable=True), size, candidates, generator)
    if size > len(repeats.tasks):
        raise InputError(
            f'Round "{round_.name}" has {len(repeats.tasks):,} object(s) to repeat, not {size:,}. '
            "Each needs two labels, and an id or a text that a later round would know it by.",
            "Ask for fewer with --repeat, or name another round with --round.",
        )
    return repeats


def draw_gold(
    study: StoredStudy,
    size: int,
    taken: Sequence[int],
    candidates: Candidates | None,
    generator: np.random.Generator,
) -> list[Repeats]:
    """Choose objects with gold answers, and then ruled ones, but none that a codebook quotes."""
    rulings = _rulings(study)
    rulings = rulings.take(rulings.answers.codes != MISSING)
    excluded = np.append(find_objects(study.connection, list(_examples(study)))[2], taken)
    found: list[Repeats] = []
    wanted = size
    for objects in (rulings.objects[rulings.is_gold], rulings.objects):
        found.append(_again(study, np.setdiff1d(objects, excluded), wanted, candidates, generator))
        excluded, wanted = np.append(excluded, objects), wanted - len(found[-1].tasks)
    if wanted:
        raise InputError(
            f"{size - wanted:,} object(s) can serve as gold, not {size:,}. Each needs a gold "
            "answer or a ruling, and cannot be a repeat or an example in the codebook.",
            "Ask for fewer with --gold, or rule on more objects first.",
        )
    return found


def _again(
    study: StoredStudy,
    ids: Ints,
    most: int,
    candidates: Candidates | None,
    generator: np.random.Generator,
) -> Repeats:
    """Choose among those of some stored objects that a later round would know again."""
    ids = still_whole(study, ids)
    if not (len(ids) and most):
        return Repeats()
    names, shown = study.names(ids), shown_by(study, ids)
    digests = shown.texts
    scoped = read_scoped(study.connection, ids)
    _, codes, times = np.unique(digests, return_inverse=True, return_counts=True)
    by_text = (digests != 0) & (times[codes] == 1)
    # An id that holds in one round only leaves just the text to know an object again by.
    usable = sorted(np.flatnonzero(~scoped | by_text).tolist(), key=names.__getitem__)
    places = generator.choice(len(usable), min(most, len(usable)), replace=False)
    chosen = [usable[at] for at in places.tolist()]
    tasks = list(map(Task.stored, (names[at] for at in chosen), study.contents(ids[chosen])))
    listed = {}
    if candidates:
        twins = np.where(by_text, candidates.twins(shown), MISSING)
        listed = candidates.listed(tasks, ~scoped[chosen], twins[chosen])
    renumber = any(scoped[row] for at, row in enumerate(chosen) if at not in listed)
    by_pool = any(scoped[chosen[at]] or one.name != tasks[at].name for at, one in listed.items())
    tasks = [listed.get(at, task) for at, task in enumerate(tasks)]
    return Repeats(
        tasks, need_ids=renumber, known_by_text=renumber or by_pool, objects=ids[chosen].tolist()
    )


def as_stored(study: StoredStudy, repeats: Repeats, round_name: str) -> list[Task]:
    """Give repeats their stored ids. One that held in one round only gains the new round's name."""
    ids = np.array(repeats.objects, np.int32)
    marks = zip(ids.tolist(), study.names(ids), read_scoped(study.connection, ids), strict=True)
    names = (f"{round_name}/{key}/{name}" if scoped else name for key, name, scoped in marks)
    return [replace(task, name=name) for task, name in zip(repeats.tasks, names, strict=True)]


def stale_tasks(study: StoredStudy, stale: Sequence["StaleObject | Doubt"]) -> list[Task]:
    """Make a task of each object. An id that held in one round only gains the round's name."""
    objects = list({entry.object_id: entry for entry in stale}.values())
    ids = np.array([one.object_id for one in objects], np.int32)
    names = (
        f"{one.round_name}/{one.name}" if scoped else one.name
        for one, scoped in zip(objects, read_scoped(study.connection, ids), strict=True)
    )
    return list(map(Task.stored, names, study.contents(ids)))


def alike(new: Sequence[Task], repeats: Sequence[Task]) -> tuple[list[Task], list[str]]:
    """Drop the fields that would tell one kind of task from the other, and name them."""
    if not (new and repeats):
        return [*new, *repeats], []
    _require_texts(new, repeats)
    held = [[_field_names(task.content) for task in kind] for kind in (new, repeats)]
    telling = set().union(*held[0]) ^ set().union(*held[1])
    # Where every fresh task has a field, a blank marks a repeat.
    telling |= set.intersection(*held[0]) - set.intersection(*held[1])
    telling |= {name for name in set.intersection(*held[0]) if _divides(name, new, repeats)}
    # Stored texts may have lost the spaces around them.
    trim = all(text == text.strip() for task in repeats if (text := task.content.text))

    def plain(content: Content) -> Content:
        return Content(
            text=content.text.strip() if trim and content.text else content.text,
            group=None if "group" in telling else content.group,
            fields={name: cell for name, cell in content.fields.items() if name not in telling},
        )

    return [replace(t, content=plain(t.content)) for t in (*new, *repeats)], sorted(telling)


def _divides(name: str, new: Sequence[Task], repeats: Sequence[Task]) -> bool:
    """Say whether a field's values recur, but never in both kinds of task, as a batch's name."""
    fresh, again = ({task.content.fields.get(name) for task in kind} for kind in (new, repeats))
    return 2 * len(fresh) <= len(new) and fresh.isdisjoint(again)


def _field_names(content: Content) -> set[str]:
    return {*content.fields, "group"} if content.group else set(content.fields)


def _require_texts(new: Sequence[Task], repeats: Sequence[Task]) -> None:
    bare = [task.name for task in repeats if not task.content.text]
    texts = sum(bool(task.content.text) for task in new)
    if bare and (texts == len(new) or (texts and len(bare) == len(repeats))):
        raise InputError(
            f"The store has no text for some objects to repeat, such as {quoted(bare, 1)}.",
            "Use a pool that lists the objects already labelled too; they are not drawn as fresh.",
        )
    if len(bare) < len(repeats) and not texts:
        raise InputError(
            "The objects to repeat have texts, and the pool has none, which would give them away.",
            "Name the pool's text with --text-column.",
        )


def _labelled(study: StoredStudy, round_: Round, *, pairable: bool = False) -> Ints:
    """Return the objects with a human's label, or if `pairable` two blind ones on a question."""
    found = []
    for question in round_.questions:
        labels = QuestionHistory(study, question).labels(round_)
        if pairable:
            found.append(np.flatnonzero(np.bincount(labels.objects[labels.blind != MISSING]) >= 2))
        else:
            found.append(distinct(labels.objects))
    return distinct(np.concatenate(found))


def _rulings(study: StoredStudy) -> Rulings:
    catalogue = study.catalogue
    asking = [rq for rq in catalogue.by_id.values() if rq.question in catalogue.questions]
    return read_ruling_columns(study.connection, asking)


def _examples(study: StoredStudy) -> set[str]:
    """List the ids and texts that the rounds' codebooks, or the newest, quote."""
    used = filter(None, (round_.codebook for round_ in study.catalogue.begun))
    questions = (q for book in (*used, *study.codebooks()[-1:]) for q in book.questions)
    return {name for q in questions for category in q.categories for name in category.examples}
