"""Testing the models of a stored round against its humans."""

from typing import Unpack

import annolab.features.judge.view  # noqa: F401  (registers the screen)
from annolab.core.options.analysis import AnalysisKeywords, AnalysisOptions
from annolab.core.options.judge import EPSILON, KAPPA_MARGIN, JudgeOptions, ScoreName
from annolab.features.judge import compute
from annolab.features.judge.compute import JudgeReport
from annolab.workspace import Workspace


def judge(
    project: Workspace,
    round: str | None = None,
    *,
    epsilon: float = EPSILON,
    kappa_margin: float = KAPPA_MARGIN,
    score: ScoreName = "accuracy",
    against: str | None = None,
    top: int | None = None,
    **options: Unpack[AnalysisKeywords],
) -> JudgeReport:
    """Say whether each model can stand in for the humans. `top` cuts the lists of objects.

    The result is true only if every model passes on every question, so it can be asserted.
    """
    test = JudgeOptions(epsilon=epsilon, kappa_margin=kappa_margin, score=score, against=against)
    chosen = AnalysisOptions.of(project.settings, options)
    with project.reading() as study:
        return compute.judge(study, round, chosen, test, top=top)
