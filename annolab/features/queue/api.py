"""`queue` on a store."""

from dataclasses import replace
from typing import Unpack

import annolab.features.queue.view  # noqa: F401  (registers the screen)
from annolab.core.errors import UsageError
from annolab.core.options.analysis import AnalysisKeywords, AnalysisOptions
from annolab.core.options.values import Names
from annolab.features.queue import compute
from annolab.render.files import FilePath, replacing, require_suffix
from annolab.workspace import Workspace, keep_sources


def queue(
    project: Workspace,
    round: str | None = None,
    *,
    top: int | None = None,
    ruled: bool = False,
    pair: Names | None = None,
    reviewer: str | None = None,
    between: Names | None = None,
    against: str | None = None,
    texts: bool = True,
    output: FilePath | None = None,
    hide_names: bool = False,
    **options: Unpack[AnalysisKeywords],
) -> compute.QueueReport:
    """List the split objects, most split first. `texts=False` saves fetching their texts.

    `output` is a workbook for a meeting's decisions, which `ingest` takes back. `against` names a
    model, and lists the objects whose one label it disputes.
    """
    only = compute.QueueFilter.of(pair=pair, reviewer=reviewer, between=between, ruled=ruled)
    chosen = AnalysisOptions.of(project.settings, options)
    if output is None and hide_names:
        raise UsageError("--hide-names hides names in a sheet only.", "Add -o FILE.xlsx.")
    with project.reading() as study:
        report = compute.queue(
            study, round, chosen, only=only, top=top, texts=texts, against=against
        )
        if output is None:
            return report
        from annolab.features.queue.sheet import keep_decisions, meeting_sheet  # loads XlsxWriter

        require_suffix(output, ".xlsx")
        keep_sources(study, output)
        keep_decisions(output)
        workbook = meeting_sheet(study, report, hide_names=hide_names)
    with replacing(output, project.database.access) as scratch:
        scratch.write_bytes(workbook)
    return replace(report, file=str(output))
