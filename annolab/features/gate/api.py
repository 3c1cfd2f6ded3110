"""`gate` on a store."""

from collections.abc import Mapping, Sequence
from typing import Unpack

import annolab.features.gate.view  # noqa: F401  (registers the screen)
from annolab.core.options.analysis import AnalysisKeywords, AnalysisOptions
from annolab.features.gate import compute
from annolab.workspace import Workspace


def gate(
    project: Workspace,
    round: str | None = None,
    *,
    min: float | None = None,
    model: str | None = None,
    min_recall: Mapping[str, float] | Sequence[str] | None = None,
    all_objects: bool = False,
    **options: Unpack[AnalysisKeywords],
) -> compute.GateReport:
    """Say whether every question's interval, on fresh objects, is at or above `min`.

    With `model`, that is its kappa with the humans, and `min_recall` gives categories a least
    recall. The result is true only for a pass, so it can be asserted.
    """
    chosen = AnalysisOptions.of(project.settings, options)
    with project.reading() as study:
        return compute.gate(
            study,
            round,
            chosen,
            minimum=min,
            all_objects=all_objects,
            model=None if model is None else str(model),
            min_recall=min_recall,
        )
