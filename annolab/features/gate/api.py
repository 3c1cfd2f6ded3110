"""`gate` on a store."""

from collections.abc import Mapping, Sequence
from typing import Unpack

import annolab.features.gate.newcomer_view
import annolab.features.gate.view  # noqa: F401  (registers the screen)
from annolab.core.errors import UsageError
from annolab.core.options.analysis import AnalysisKeywords, AnalysisOptions
from annolab.features.gate import compute
from annolab.features.gate.newcomer import ReviewerGate, gate_reviewer
from annolab.workspace import Workspace


def gate(
    project: Workspace,
    round: str | None = None,
    *,
    min: float | None = None,
    model: str | None = None,
    min_recall: Mapping[str, float] | Sequence[str] | None = None,
    all_objects: bool = False,
    reviewer: str | None = None,
    accuracy: float | None = None,
    within: float | None = None,
    **options: Unpack[AnalysisKeywords],
) -> compute.GateReport | ReviewerGate:
    """Say whether every question's interval, on fresh objects, is at or above `min`.

    With `model`, that is its kappa with the humans, and `min_recall` gives categories a least
    recall. With `reviewer`, one person's answers are to match gold and the rulings with some
    `accuracy`, and scores to be `within` so much. The result is true only for a pass, so it can be
    asserted.
    """
    chosen = AnalysisOptions.of(project.settings, options)
    if (reviewer, accuracy, within) != (None, None, None):
        if reviewer is None or accuracy is None or min is not None or model or min_recall:
            raise UsageError(
                "--reviewer and --accuracy go together, and not with --min or --model.",
                "Give both, as in --reviewer dana --accuracy 0.8.",
            )
        with project.reading() as study:
            return gate_reviewer(study, round, chosen, str(reviewer), accuracy, within)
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
