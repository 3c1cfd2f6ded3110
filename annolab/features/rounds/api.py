"""`rounds` on a store."""

from typing import Unpack

import annolab.features.rounds.view  # noqa: F401  (registers the screen)
from annolab.core.options.analysis import AnalysisKeywords, AnalysisOptions
from annolab.features.rounds import compute
from annolab.study.snapshot import Snapshot
from annolab.workspace import Workspace


def rounds(project: Workspace, **options: Unpack[AnalysisKeywords]) -> compute.RoundsReport:
    """List the rounds, each with its size, its kappa and its share of fresh objects."""
    chosen = AnalysisOptions.of(project.settings, options)
    with project.reading() as study:
        return compute.rounds(Snapshot(study), chosen)
