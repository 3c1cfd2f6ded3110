"""Testing the models of a stored round against its humans."""

from typing import Any

from annolab.analysis.judge import JudgeReport, judge
from annolab.api.analyses import Analyses
from annolab.options.judge import EPSILON, JudgeOptions


class Judging(Analyses):
    """A model's labels are ingested as a reviewer's are, under `models`."""

    def judge(
        self,
        round_name: str | None = None,
        *,
        epsilon: float = EPSILON,
        score: str = "accuracy",
        top: int | None = None,
        **options: Any,
    ) -> JudgeReport:
        """Say whether each model can stand in for the humans. `top` cuts the lists of objects."""
        test = JudgeOptions(epsilon=epsilon, score=score)
        round_name, chosen = self._round_and_options(round_name, options)
        with self._measuring() as study:
            return judge(study, round_name, chosen, test, top=top)
