"""`compare` on a store."""

from typing import Unpack

import annolab.features.compare.view  # noqa: F401  (registers the screen)
from annolab.core.options.analysis import AnalysisOptions, CompareKeywords
from annolab.features.compare import compute
from annolab.study.snapshot import Snapshot
from annolab.workspace import Workspace


def compare(
    project: Workspace,
    earlier: str | None = None,
    later: str | None = None,
    *,
    all_reviewers: bool = False,
    **options: Unpack[CompareKeywords],
) -> compute.ComparisonReport:
    """Say whether agreement rose on fresh objects, or only on repeated ones."""
    chosen = AnalysisOptions.of(project.settings, options)
    with project.reading() as study:
        return compute.compare(Snapshot(study), earlier, later, chosen, all_reviewers=all_reviewers)
