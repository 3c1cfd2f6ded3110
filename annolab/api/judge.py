"""Testing the models of a stored round against its humans."""

from typing import Any

from annolab.analysis.judge import JudgeReport, judge
from annolab.api.analyses import Analyses
from annolab.options.judge import EPSILON, KAPPA_MARGIN, JudgeOptions


class Judging(Analyses):
    """A model's labels are ingested as a reviewer's are, under `models`."""

    def judge(
        self,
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
        test = JudgeOptions(
            epsilon=epsilon, kappa_margin=kappa_margin, score=score, against=against
        )
        round_name, chosen = self._round_and_options(round_name, options)
        with self._measuring() as study:
            return judge(study, round_name, chosen, test, top=top)
