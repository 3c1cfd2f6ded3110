"""`queue` on a store."""

from typing import Unpack

import annolab.features.queue.view  # noqa: F401  (registers the screen)
from annolab.core.options.analysis import AnalysisKeywords, AnalysisOptions
from annolab.core.options.values import Names
from annolab.features.queue import compute
from annolab.workspace import Workspace


def queue(
    project: Workspace,
    round: str | None = None,
    *,
    top: int | None = None,
    ruled: bool = False,
    pair: Names | None = None,
    reviewer: str | None = None,
    between: Names | None = None,
    texts: bool = True,
    **options: Unpack[AnalysisKeywords],
) -> compute.QueueReport:
    """List the split objects, most split first. `texts=False` saves fetching their texts."""
    only = compute.QueueFilter.of(pair=pair, reviewer=reviewer, between=between, ruled=ruled)
    chosen = AnalysisOptions.of(project.settings, options)
    with project.reading() as study:
        return compute.queue(study, round, chosen, only=only, top=top, texts=texts)
