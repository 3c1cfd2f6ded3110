"""`pairs` on a store."""

from typing import Unpack

import annolab.features.pairs.view  # noqa: F401  (registers the screen)
from annolab.core.options.analysis import AnalysisOptions, PairsKeywords
from annolab.features.pairs import compute
from annolab.workspace import Workspace


def pairs(
    project: Workspace,
    round: str | None = None,
    *,
    below: float | None = None,
    top: int | None = None,
    **options: Unpack[PairsKeywords],
) -> compute.PairsReport:
    """List the pairs of reviewers, lowest kappa first, with their flags."""
    chosen = AnalysisOptions.of(project.settings, options)
    with project.reading() as study:
        return compute.pairs(study, round, chosen, below=below, top=top)
