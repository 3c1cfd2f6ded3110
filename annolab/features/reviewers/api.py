"""`reviewers` on a store."""

from typing import Unpack

import annolab.features.reviewers.view  # noqa: F401  (registers the screen)
from annolab.core.options.analysis import AnalysisKeywords, AnalysisOptions
from annolab.features.reviewers import compute
from annolab.workspace import Workspace


def reviewers(
    project: Workspace,
    round: str | None = None,
    *,
    top: int | None = None,
    **options: Unpack[AnalysisKeywords],
) -> compute.ReviewersReport:
    """Describe each reviewer, and flag those who stand apart."""
    chosen = AnalysisOptions.of(project.settings, options)
    with project.reading() as study:
        return compute.reviewers(study, round, chosen, top=top)
