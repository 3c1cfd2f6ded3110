"""Drawing the riskiest lone labels, for somebody else to label."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np

from annolab.core.errors import InputError
from annolab.core.options.analysis import AnalysisOptions, require_count
from annolab.features.monitor.compute import timelines
from annolab.features.monitor.doubts import Doubt, Doubts
from annolab.features.sampling.api import note_draw
from annolab.features.sampling.erased import still_whole
from annolab.features.sampling.repeats import relabel_tasks
from annolab.features.sampling.tasks import TaskFormat, task_format, write_tasks
from annolab.render.blocks import INGEST_NEXT, Block, Paragraph, view
from annolab.render.files import FilePath
from annolab.render.result import Result
from annolab.render.words import count
from annolab.study.questions import find_rounds
from annolab.study.results import Skipped
from annolab.workspace import Workspace, keep_sources


@dataclass(frozen=True, kw_only=True)
class SecondOpinions(Result):
    """The tasks written, the riskiest first. The file shows no label and no name."""

    file: str
    format: str
    second_opinions: tuple[Doubt, ...]
    asked: int

    def rows(self) -> list[dict[str, Any]]:
        return [doubt.row() for doubt in self.second_opinions]


def second_opinions(
    project: Workspace,
    size: int,
    output: FilePath,
    *,
    round: str | None = None,
    question: str | None = None,
    format: TaskFormat | None = None,
) -> SecondOpinions:
    """Write as tasks the `size` riskiest lone labels of the last four weeks, in `round` or all."""
    require_count("--second-opinions", size, 1)
    tool = task_format(output, format)
    options = AnalysisOptions.of(project.settings, {"question": question})
    with project.reading() as study:
        keep_sources(study, output)
        names = [one.name for one in study.rounds()] if round is None else [round]
        rounds = find_rounds(study, names)
        doubts: list[Doubt] = []
        for line in timelines(study, rounds, options):
            if not isinstance(line, Skipped):
                ranked = Doubts(line, line.against_colleagues(line.watched({})))
                doubts += ranked.lone(None if study.scrubber else size)
        whole = set(still_whole(study, np.array([doubt.object_id for doubt in doubts], np.int32)))
        riskiest: dict[int, Doubt] = {}
        for doubt in sorted(doubts, key=lambda doubt: -doubt.weight):
            if doubt.object_id in whole and len(riskiest) < size:
                riskiest.setdefault(doubt.object_id, doubt)
        # In the order of the store, which does not tell how doubtful each is.
        tasks = relabel_tasks(study, [riskiest[object_id] for object_id in sorted(riskiest)])
    if not tasks:
        cause = "No object of the last four weeks has just one label and no ruling."
        raise InputError(cause, "annolab queue lists those on which two reviewers differ.")
    write_tasks(output, tasks, tool, None, project.database.access, spare=None)
    note_draw(project, list(riskiest))
    return SecondOpinions(
        file=os.fspath(output), format=tool, second_opinions=tuple(riskiest.values()), asked=size
    )


@view.register
def _(draw: SecondOpinions) -> list[Block]:
    size = len(draw.second_opinions)
    which = "the riskiest" if size == draw.asked else "all the"
    lead = (
        f"Wrote {count(size, 'task')} to {draw.file}: {which} lone labels of the last four weeks."
    )
    if disputed := sum("model" in doubt.disputed_by for doubt in draw.second_opinions):
        lead += f" A model disputes {disputed:,} of them."
    advice = (
        "Give each to somebody who has not labelled it, and keep annolab_id. Load the answers as a "
        "round of their own, since they were picked for being doubtful; annolab monitor then says "
        "where they differ."
    )
    return [
        Paragraph(lead, "answer"),
        Paragraph(advice, hint="--csv says who labelled each."),
        INGEST_NEXT,
    ]
