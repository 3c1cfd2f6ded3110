"""Testing the models of a stored round against its humans."""

from typing import Any

import annolab.features.judge.view  # noqa: F401  (registers the screen)
from annolab.core.options.judge import EPSILON, KAPPA_MARGIN, JudgeOptions
from annolab.features.judge import compute
from annolab.features.judge.compute import JudgeReport
from annolab.workspace import Workspace


def judge(
    project: Workspace,
    round_name: str | None = None,
    *,
    epsilon: float = EPSILON,
    kappa_margin: float = KAPPA_MARGIN,
    score: str = "accuracy",
    against: str | None = None,
    top: int | None = None,
    **options: Any,
) -> JudgeReport:
    """Say whether each model can stand in for the humans. `top` cuts the lists of objects."""
    test = JudgeOptions(epsilon=epsilon, kappa_margin=kappa_margin, score=score, against=against)
    round_name, chosen = project.round_and_options(round_name, options)
    with project.reading() as study:
        return compute.judge(study, round_name, chosen, test, top=top)
