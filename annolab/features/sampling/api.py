"""Drawing the next round's objects, and listing those that a codebook change affects."""

import os
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, Unpack

import numpy as np

from annolab.core.errors import InputError, StoreError, UsageError
from annolab.core.options.analysis import require_count
from annolab.core.options.reading import PoolKeywords, ReadOptions
from annolab.core.options.values import Names
from annolab.core.options.values import names as split_names
from annolab.features.sampling.blinding import alike, mixed
from annolab.features.sampling.candidates import Candidates
from annolab.features.sampling.erased import still_whole, without_erased
from annolab.features.sampling.handout import HandOut, hand_out, new_folder
from annolab.features.sampling.repeats import (
    Repeats,
    as_stored,
    draw_gold,
    draw_repeats,
    relabel_tasks,
)
from annolab.features.sampling.results import Draw, StaleList
from annolab.features.sampling.sharing import Overlap
from annolab.features.sampling.stale import StaleObject, stale_objects
from annolab.features.sampling.tasks import TaskFormat, task_format, write_tasks
from annolab.ingest.pool import Pool, read_pool
from annolab.render.files import FilePath
from annolab.render.listing import check_top
from annolab.store.batches import add_draw, live_batches
from annolab.store.codebooks import find_codebook
from annolab.store.study import StoredStudy
from annolab.study.lineage import used_versions
from annolab.study.onboarding import default_round
from annolab.workspace import Workspace, keep_sources

if TYPE_CHECKING:
    import pandas as pd


def next_round(
    project: Workspace,
    pool: "FilePath | pd.DataFrame | None",
    output: FilePath | None = None,
    *,
    fresh: int | Literal["all"] = 0,
    repeat: int = 0,
    seed: int = 0,
    round: str | None = None,
    format: TaskFormat | None = None,
    name: str | None = None,
    reviewers: Names | None = None,
    overlap: float | str | None = None,
    per_object: int | None = None,
    gold: int = 0,
    stale: bool = False,
    **reading: Unpack[PoolKeywords],
) -> Draw | HandOut:
    """Write the next round's tasks: `fresh` objects of the pool and `repeat` objects of `round`.

    They are shuffled together, and the same pool, store and seed give the same tasks. The pool
    is a file or a frame; `object_column` and the keywords after it say how to read it.

    With `reviewers`, the round `name` is recorded and `output` is a folder with a workbook for
    each; leave it out to push the round to a tool. Everyone gets everything, unless an `overlap`
    such as `"15%"` says how many of the fresh objects go to `per_object` reviewers. `gold` objects
    with known answers are mixed in. `stale` hands everyone the objects that a codebook change
    affects, in place of a draw.
    """
    size = None if fresh == "all" else fresh
    counts = {"--fresh": size or 0, "--repeat": repeat, "--gold": gold, "--seed": seed}
    for option, number in counts.items():
        require_count(option, number, 0)
    if stale and (fresh or repeat or gold or overlap is not None or per_object or not reviewers):
        cause = "--stale hands the same objects to each of the --reviewers, and draws nothing."
        raise UsageError(cause, "Leave out --fresh, --repeat, --gold and --overlap.")
    if not (fresh or repeat or gold or stale) or (fresh and pool is None):
        raise UsageError("Say what to draw.", "Give a pool and --fresh N, --repeat M or both.")
    people = split_names(reviewers)
    if people and (name is None or format):
        raise UsageError("--reviewers hands out workbooks.", "Give --name ROUND, and no --format.")
    if not people and (gold or [name, overlap, per_object] != [None] * 3):
        cause = "--name, --overlap, --per-object and --gold are for handing out workbooks."
        raise UsageError(cause, "Say to whom, as in --reviewers Ana,Ben.")
    sharing = Overlap.of(overlap, per_object, len(people))
    if not (output or people):
        raise UsageError("The tasks need a file.", "Give -o FILE, as in -o tasks.csv.")
    tool = task_format(output, format) if output and not people else ""
    listed = None if pool is None else _read(project, pool, reading)
    for_repeats, for_fresh, for_order, for_gold = np.random.default_rng(seed).spawn(4)
    if name is not None:
        _require_codebook(project)
        with new_folder(output) if output else nullcontext(), project.writing() as study:
            candidates = _candidates(study, listed)
            repeats = _repeats(study, round, repeat, candidates, for_repeats)[0]
            repeats = _stale_repeats(study, round) if stale else repeats
            known = draw_gold(study, gold, repeats.objects, candidates, for_gold)
            drawn = mixed(
                candidates.draw(size, for_fresh)[0] if candidates else [],
                as_stored(study, repeats, name),
                [task for some in known for task in as_stored(study, some, name)],
                listed,
            )
            return hand_out(
                project,
                study,
                drawn,
                output,
                name=name,
                reviewers=people,
                overlap=sharing,
                seed=seed,
            )
    assert output
    path = pool if isinstance(pool, str | os.PathLike) else None
    repeats, source = Repeats(), None
    if repeat or project.database.exists():
        with project.reading() as study:
            keep_sources(study, output)
            candidates = _candidates(study, listed)
            repeats, source = _repeats(study, round, repeat, candidates, for_repeats)
            rounds = len(study.rounds())
    else:
        candidates = Candidates(listed) if listed else None
    new, available = candidates.draw(size, for_fresh) if candidates else ([], 0)
    tasks, revealing = alike(new, repeats.tasks)
    order = for_order.permutation(len(tasks)).tolist()
    if repeats.need_ids:
        names = {at: f"draw{rounds + 1}-{seed}-{n}" for n, at in enumerate(order, 1)}
        tasks = [replace(task, name=names[at]) for at, task in enumerate(tasks)]
    header = listed.text_header if listed else None
    write_tasks(
        output, [tasks[at] for at in order], tool, header, project.database.access, spare=path
    )
    note_draw(project, repeats.objects)
    return Draw(
        file=os.fspath(output),
        format=tool,
        seed=seed,
        fresh=tuple(task.name for task in tasks[: len(new)]),
        repeated=tuple(task.name for task in tasks[len(new) :]),
        repeated_from=source,
        candidates=len(listed.names) if listed else 0,
        available=available,
        left_out_columns=(*(listed.left_out if listed else ()), *revealing),
        renumbered=repeats.known_by_text,
    )


def _read(project: Workspace, pool: "FilePath | pd.DataFrame", reading: PoolKeywords) -> Pool:
    earlier = []
    if project.database.exists():
        with project.reading() as study:
            earlier = [batch.options for batch in live_batches(study.connection)]
    earlier = [options for options in earlier if not options.get("ids_per_round")]
    return read_pool(pool, ReadOptions.of(reading, project.settings), earlier)


def _stale_repeats(study: StoredStudy, round_name: str | None) -> Repeats:
    """List the objects that a codebook change affects, to be labelled again."""
    found = _stale_entries(study, round_name, None)
    if not found:
        raise InputError("No object is stale, so there is nothing to hand out.")
    objects = list(dict.fromkeys(entry.object_id for entry in found))
    return Repeats(relabel_tasks(study, found), objects=objects)


def _stale_entries(
    study: StoredStudy, round_name: str | None, question: str | None
) -> list[StaleObject]:
    rounds = study.rounds() if round_name is None else [study.catalogue.find_round(round_name)]
    found = stale_objects(study, rounds, question)
    whole = set(still_whole(study, np.array([entry.object_id for entry in found], np.int32)))
    return [entry for entry in found if entry.object_id in whole]


def _candidates(study: StoredStudy, pool: Pool | None) -> Candidates | None:
    if pool is None:
        return None
    candidates = Candidates(without_erased(pool, study) if study.scrubber else pool)
    candidates.pass_over(study)
    return candidates


def _repeats(
    study: StoredStudy,
    round_name: str | None,
    size: int,
    candidates: Candidates | None,
    generator: np.random.Generator,
) -> tuple[Repeats, str | None]:
    """Draw the repeats, and name their round: by default the team's latest."""
    if not size:
        return Repeats(), None
    source = study.catalogue.find_round(round_name)
    if round_name is None:
        source = default_round(study, None)
    return draw_repeats(study, source, size, candidates, generator), source.name


def _require_codebook(project: Workspace) -> None:
    if project.database.exists():
        with project.reading() as study:
            if study.codebooks():
                return
    cause = "The workbooks take their questions from the codebook, and there is none yet."
    raise InputError(cause, "Add one: annolab codebook add FILE")


def stale(
    project: Workspace,
    output: FilePath | None = None,
    *,
    round: str | None = None,
    question: str | None = None,
    format: TaskFormat | None = None,
    top: int | None = None,
    spare: FilePath | None = None,
) -> StaleList:
    """List the objects that a codebook change affects, and write them all as tasks if asked.

    `spare` names a file, such as the pool, that `output` must not replace.
    """
    check_top(top)
    tool = task_format(output, format) if output else None
    with project.reading() as study:
        if output:
            keep_sources(study, output)
        newest = find_codebook(study.catalogue.codebooks, None).codebook
        used = newest.name in used_versions(study)
        chosen = study.catalogue.find_round(round)
        rounds = study.rounds() if round is None else [chosen]
        found = _stale_entries(study, round, question)
        tasks = relabel_tasks(study, found) if tool else []
    if output and tool and tasks:
        write_tasks(output, tasks, tool, None, project.database.access, spare=spare)
        note_draw(project, list({entry.object_id for entry in found}))
    return StaleList(
        codebook=newest.name,
        codebook_used=used,
        stale=tuple(found[:top]),
        objects=len({entry.object_id for entry in found}),
        untraced=tuple(round_.name for round_ in rounds if not round_.codebook),
        file=os.fspath(output) if output and found else None,
        round_name=None if round is None else chosen.name,
        total=len(found),
    )


def note_draw(project: Workspace, objects: Sequence[int]) -> None:
    """Record the repeats, so that ingest need not ask whether their labels are new."""
    if objects:
        # The tasks are good all the same if the store may only be read.
        with suppress(StoreError), project.writing() as study:
            add_draw(study.connection, objects)
