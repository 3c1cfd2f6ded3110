"""The options of the test of a model, and of the consensus."""

from dataclasses import dataclass
from typing import Literal, get_args

from annolab.core.errors import UsageError
from annolab.core.options.analysis import require_between, require_count
from annolab.core.text import quoted

ScoreName = Literal["accuracy", "rmse"]
SCORES: tuple[ScoreName, ...] = get_args(ScoreName)
EPSILON = 0.15
KAPPA_MARGIN = 0.08  # a model as good as a human is usually within this on 200 objects
ConsensusMethod = Literal["majority", "dawid-skene"]
METHODS: tuple[ConsensusMethod, ...] = get_args(ConsensusMethod)
MAX_ITERATIONS = 1_000


@dataclass(frozen=True, slots=True, kw_only=True)
class JudgeOptions:
    """How much worse than a human a model may be, and how answers are scored."""

    epsilon: float = EPSILON
    kappa_margin: float = KAPPA_MARGIN
    score: str = SCORES[0]
    against: str | None = None  # the model that others are compared with; by default the first

    def __post_init__(self) -> None:
        require_between("--epsilon", self.epsilon, 0, 1)
        require_between("--kappa-margin", self.kappa_margin, 0, 1)
        if self.score not in SCORES:
            raise UsageError(
                f'"{self.score}" is not a score.', f"The choices are {quoted(SCORES)}."
            )


@dataclass(frozen=True, slots=True, kw_only=True)
class ConsensusOptions:
    """How objects without a ruling are settled."""

    method: str = METHODS[0]
    iterations: int = MAX_ITERATIONS  # at most

    def __post_init__(self) -> None:
        require_count("--iterations", self.iterations, 1)
        if self.method not in METHODS:
            raise UsageError(
                f'"{self.method}" is not a method.', f"The choices are {quoted(METHODS)}."
            )

    @property
    def weighs(self) -> bool:
        """Whether reviewers are weighed by their estimated mistakes."""
        return self.method == "dawid-skene"
