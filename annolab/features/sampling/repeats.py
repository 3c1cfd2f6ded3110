"""Choosing stored objects to be labelled again, as repeats or as gold."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from annolab.core.columns import MISSING, Ints
from annolab.core.errors import InputError
from annolab.core.study import Round, shown_by
from annolab.features.sampling.candidates import (
    Candidates,
    all_rulings,
    labelled_objects,
    quoted_examples,
)
from annolab.features.sampling.erased import still_whole
from annolab.features.sampling.stale import StaleObject
from annolab.features.sampling.tasks import Task
from annolab.store.objects import find_objects, read_scoped
from annolab.store.study import StoredStudy

if TYPE_CHECKING:
    from annolab.features.monitor.doubts import Doubt


class Repeats(NamedTuple):
    """The objects to label again."""

    tasks: Sequence[Task] = ()
    need_ids: bool = False  # their own meant them in one round only
    known_by_text: bool = False  # some come back under another id
    objects: Sequence[int] = ()  # their stored ids


def draw_repeats(
    study: StoredStudy,
    round_: Round,
    size: int,
    candidates: Candidates | None,
    generator: np.random.Generator,
) -> Repeats:
    """Choose among all of a round's objects, split or not."""
    shared = labelled_objects(study, round_, pairable=True)
    repeats = _choose(study, shared, size, candidates, generator)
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
    rulings = all_rulings(study)
    rulings = rulings.take(rulings.answers.codes != MISSING)
    excluded = np.append(find_objects(study.connection, list(quoted_examples(study)))[2], taken)
    found: list[Repeats] = []
    wanted = size
    for objects in (rulings.objects[rulings.is_gold], rulings.objects):
        found.append(_choose(study, np.setdiff1d(objects, excluded), wanted, candidates, generator))
        excluded, wanted = np.append(excluded, objects), wanted - len(found[-1].tasks)
    if wanted:
        raise InputError(
            f"{size - wanted:,} object(s) can serve as gold, not {size:,}. Each needs a gold "
            "answer or a ruling, and cannot be a repeat or an example in the codebook.",
            "Ask for fewer with --gold, or rule on more objects first.",
        )
    return found


def _choose(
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


def relabel_tasks(study: StoredStudy, entries: Sequence["StaleObject | Doubt"]) -> list[Task]:
    """Make a task of each object. An id that held in one round only gains the round's name."""
    objects = list({entry.object_id: entry for entry in entries}.values())
    ids = np.array([one.object_id for one in objects], np.int32)
    names = (
        f"{one.round_name}/{one.name}" if scoped else one.name
        for one, scoped in zip(objects, read_scoped(study.connection, ids), strict=True)
    )
    return list(map(Task.stored, names, study.contents(ids)))
