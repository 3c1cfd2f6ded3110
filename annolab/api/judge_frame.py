"""Testing the models of a pandas frame against its humans, with no store."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from annolab.analysis.judge import JudgeReport
from annolab.analysis.judge import judge as _judge
from annolab.api.frames import frame_study
from annolab.errors import UsageError
from annolab.options.judge import EPSILON, KAPPA_MARGIN, JudgeOptions

if TYPE_CHECKING:
    import pandas as pd


def judge(
    frame: "pd.DataFrame",
    *,
    models: str | Sequence[str] = (),
    epsilon: float = EPSILON,
    kappa_margin: float = KAPPA_MARGIN,
    score: str = "accuracy",
    against: str | None = None,
    top: int | None = None,
    **options: Any,
) -> JudgeReport:
    """Say whether the reviewers that `models` names can stand in for the others."""
    test = JudgeOptions(epsilon=epsilon, kappa_margin=kappa_margin, score=score, against=against)
    study, round_name, chosen = frame_study(frame, {**options, "models": models})
    if not any(reviewer.is_model for reviewer in study.reviewers()):
        raise UsageError("Nothing says which reviewers are models.", 'Give models=["A", "B"].')
    return replace(_judge(study, round_name, chosen, test, top=top), stored=False)
