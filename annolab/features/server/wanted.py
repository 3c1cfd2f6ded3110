"""What the store wants a server to have: a round's tasks, and the rulings."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from annolab.core.answers import Answer
from annolab.core.errors import InputError
from annolab.core.identity import content_digest
from annolab.core.study import Round, rounds_by_name
from annolab.core.table import TEXT_OF
from annolab.core.text import fold, tidy
from annolab.features.sampling.erased import still_whole
from annolab.features.sampling.handout import SHOWN, TEXT_KEY
from annolab.features.sampling.tasks import Task, task_records
from annolab.store.annotations import find_tasks
from annolab.store.assignments import read_assignments
from annolab.store.batches import live_batches
from annolab.store.rulings import read_ruling_columns
from annolab.store.study import StoredStudy
from annolab.tools.servers import RemoteTask


@dataclass(frozen=True, slots=True, kw_only=True)
class Drawn:
    """A round that `next` handed out, by its objects' names in the order in which to send them."""

    round: Round
    records: dict[str, dict[str, Any]]
    overlaps: dict[str, int]
    text_key: str
    marked: dict[str, str]

    def among(self, tasks: Sequence[RemoteTask]) -> list[RemoteTask]:
        """Pick out the server's tasks for it."""
        return [task for task in _of_round(tasks, self.round) if task.name in self.records]


@dataclass(frozen=True, slots=True, kw_only=True)
class Ruled:
    """The rulings that stand on one task; none if all were withdrawn."""

    round: Round
    name: str
    task: RemoteTask
    answers: dict[str, Answer]


def _of_round(tasks: Sequence[RemoteTask], round_: Round) -> list[RemoteTask]:
    names = rounds_by_name([round_])
    return [task for task in tasks if fold(task.round_name or "") in names]


def drawn_round(study: StoredStudy, name: str | None, tasks: Sequence[RemoteTask]) -> Drawn | None:
    """Return the round named, or else the latest, unless that is closed or labelled elsewhere."""
    catalogue = study.catalogue
    if name is None:
        round_ = next(
            (r for r in reversed(catalogue.begun) if r.name in catalogue.handed_out), None
        )
        if not round_ or round_.closed_at or (round_.questions and not _of_round(tasks, round_)):
            return None
    elif (round_ := catalogue.find_begun(name)).name not in catalogue.handed_out:
        cause = f'Round "{round_.name}" was not drawn by annolab next, so it has no tasks to send.'
        raise InputError(cause, "Name no round to send its rulings.")
    batch = next(
        b for b in live_batches(study.connection) if b.id == catalogue.handed_out[round_.name]
    )
    assigned = read_assignments(study.connection, catalogue.round_id(round_.name)).objects
    ids = np.random.default_rng(batch.id).permutation(still_whole(study, np.unique(assigned)))
    names, contents = study.names(ids), study.contents(ids)
    shown, text_key = batch.options.get(SHOWN, ()), batch.options.get(TEXT_KEY, "text")
    sent = []
    for task in map(Task.stored, names, contents):
        task = task.without(task.content.fields.keys() - shown)
        sent.append(replace(task, content=replace(task.content, group=None)))
    return Drawn(
        round=round_,
        records=dict(zip(names, task_records(sent, text_key), strict=True)),
        overlaps=dict(zip(names, np.bincount(assigned)[ids].tolist(), strict=True)),
        text_key=text_key,
        marked={
            key.removeprefix(TEXT_OF): field
            for content in contents
            for key, field in content.fields.items()
            if key.startswith(TEXT_OF)
        },
    )


def ruled_tasks(study: StoredStudy, tasks: Sequence[RemoteTask]) -> list[Ruled]:
    """Give each ruling to its own round's task: a later round's would show the answer."""
    connection, catalogue = study.connection, study.catalogue
    by_digest = {content_digest(task.id): task for task in tasks if not task.round_name}
    round_ids, objects, _, digests = find_tasks(connection, np.fromiter(by_digest, np.int64))
    found = []
    for round_ in study.rounds():
        asking = catalogue.of_round(round_.name)
        ruled = np.unique(
            read_ruling_columns(connection, asking, gold=False, taken_back=True).objects
        )
        if not len(ruled):
            continue
        standing = read_ruling_columns(connection, asking, gold=False)
        answers: dict[int, dict[str, Answer | None]] = defaultdict(dict)
        rows = zip(
            standing.objects.tolist(),
            standing.rq_ids.tolist(),
            standing.answers.to_list(),
            strict=True,
        )
        for object_id, rq_id, answer in rows:
            answers[object_id][catalogue.by_id[rq_id].question] = answer
        pushed = {task.name: task for task in reversed(_of_round(tasks, round_))}
        here = round_ids == catalogue.round_id(round_.name)
        loaded = dict(zip(objects[here].tolist(), digests[here].tolist(), strict=True))
        for object_id, name, content in zip(
            ruled.tolist(), study.names(ruled), study.contents(ruled), strict=True
        ):
            task = pushed.get(name) or by_digest.get(loaded.get(object_id, 0))
            if task and (task.round_name or _shows(task, name, content.text)):
                given = {
                    q: answer for q, answer in answers[object_id].items() if answer is not None
                }
                found.append(Ruled(round=round_, name=name, task=task, answers=given))
    return found


def _shows(task: RemoteTask, name: str, text: str | None) -> bool:
    """Check that a task is of an object, since another server has tasks with the same ids."""
    if text is None:
        return name == task.id or name in task.texts
    parts = {tuple(tidy(part).split()) for part in (text, *text.split("\n\n"))}
    return any(tuple(tidy(shown).split()) in parts for shown in task.texts)
