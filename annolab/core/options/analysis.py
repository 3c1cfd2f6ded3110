"""The options that the analyses share."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal, Protocol, TypedDict, get_args

from annolab.core.errors import UsageError
from annolab.core.options.reading import ReadOptions
from annolab.core.options.values import Assignments, Names, names
from annolab.core.options.weights import GivenWeights, Weights, as_weights
from annolab.core.text import fold, quoted

IntervalMethod = Literal["score", "classic", "bootstrap"]
INTERVALS: tuple[IntervalMethod, ...] = get_args(IntervalMethod)
TYPES = ("nominal", "ordinal", "numeric")  # the others change how a file is read
MAX_SAMPLES = 1_000_000
ON_SCREEN = 20  # rows of a long table, unless a number is asked for


class SelectionKeywords(TypedDict, total=False):
    """The keywords that choose which labels count. Here and below, `None` means the default."""

    question: str | None
    reviewers: Names | None
    without: Names | None
    complete_only: bool
    fresh: bool
    revised: bool
    iou: float | None


class ScaleKeywords(SelectionKeywords, total=False):
    """Those, and the keywords that say how the labels are measured."""

    keep_singles: bool
    keep_gold: bool
    type: Assignments | None
    weights: GivenWeights | None
    categories: Names | None


class PlanKeywords(ScaleKeywords, total=False):
    level: float | None


class AnalysisKeywords(PlanKeywords, total=False):
    """The keywords of every analysis with intervals."""

    interval: IntervalMethod | None
    seed: int | None
    samples: int | None


class PairsKeywords(AnalysisKeywords, total=False):
    target: float | None


class AgreementKeywords(PairsKeywords, total=False):
    all_coefficients: bool


class CompareKeywords(AnalysisKeywords, total=False):
    margin: float | None


class MonitorKeywords(TypedDict, total=False):
    """Those of an analysis that always takes every blind label."""

    question: str | None
    reviewers: Names | None
    without: Names | None
    iou: float | None
    type: Assignments | None
    weights: GivenWeights | None
    categories: Names | None
    level: float | None
    interval: IntervalMethod | None
    seed: int | None
    samples: int | None


class TeamDefaults(Protocol):
    """The part of a project's settings that analyses read."""

    @property
    def target(self) -> float: ...
    @property
    def margin(self) -> float: ...
    @property
    def iou(self) -> float | None: ...


@dataclass(frozen=True, slots=True, kw_only=True)
class AnalysisOptions:
    """Which labels count, how far apart categories are, and how intervals are made."""

    question: str | None = None  # by default, every question
    reviewers: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    complete_only: bool = False
    keep_singles: bool = False  # objects with one label count towards chance, as in irrCAC
    keep_gold: bool = False  # a round's `checks` count too
    fresh: bool = False
    revised: bool = False
    type: tuple[tuple[str, str], ...] = ()  # a question, or a glob of them, and one of `TYPES`
    weights: Weights | None = None  # by default the codebook's, else linear if it is ordinal
    categories: tuple[str, ...] = ()  # declares them, in order
    iou: float | None = None  # the least overlap of a match; each kind has its own default
    level: float = 0.95
    interval: IntervalMethod = "score"
    seed: int = 0
    samples: int = 2_000
    target: float = 0.60
    margin: float = 0.15
    all_coefficients: bool = False  # on screens and pages; JSON and CSV always have them

    def __post_init__(self) -> None:
        if not (isinstance(self.level, Real) and 0 < float(self.level) < 1):
            raise UsageError(
                f"--level must be above 0 and below 1, not {shown(self.level)}.",
                "For 95%, give 0.95.",
            )
        if self.interval not in INTERVALS:
            raise UsageError(
                f'"{self.interval}" is not a kind of interval.',
                f"The choices are {quoted(INTERVALS)}.",
            )
        require_between("--target", self.target, 0, 1)
        require_between("--margin", self.margin, 0, 1)
        if self.iou is not None and not (isinstance(self.iou, Real) and 0 < float(self.iou) <= 1):
            raise UsageError(
                f"--iou must be above 0 and at most 1, not {shown(self.iou)}.", "For 50%, give 0.5."
            )
        require_count("--seed", self.seed, 0)
        require_count("--samples", self.samples, 100, MAX_SAMPLES)
        for _, kind in self.type:
            if kind not in TYPES:
                raise UsageError(
                    f'Stored labels cannot be analysed as "{kind}".',
                    f"The choices are {quoted(TYPES)}. Give the other types to ingest.",
                )
        if len({fold(name) for name in self.categories}) < len(self.categories):
            raise UsageError("--categories names a category twice.", "List each once, in order.")

    @classmethod
    def of(cls, settings: TeamDefaults, keywords: Mapping[str, Any]) -> "AnalysisOptions":
        """Take options as a command or a Python call gives them; `None` means the default."""
        given = {key: value for key, value in keywords.items() if value is not None}
        for key in given.keys() & {"reviewers", "without", "categories"}:
            given[key] = names(given[key])
        if "type" in given:
            given["type"] = ReadOptions.of({"type": given["type"]}).type
        if "weights" in given:
            given["weights"] = as_weights(given["weights"])
        if "question" in given:
            given["question"] = str(given["question"])
        team = {"target": settings.target, "margin": settings.margin, "iou": settings.iou}
        return cls(**{**team, **given})


def shown(value: Any) -> str:
    """Quote a text that was given for a number, which would otherwise look like one."""
    return f'the text "{value}"' if isinstance(value, str) else str(value)


def require_between(option: str, value: Any, low: float, high: float) -> None:
    """Refuse a number outside its range."""
    if not (isinstance(value, Real) and low <= float(value) <= high):
        raise UsageError(
            f"{option} cannot be {shown(value)}.", f"Give a number from {low} to {high}."
        )


def require_count(option: str, value: Any, low: int, high: int | None = None) -> None:
    """Refuse anything but a whole number in its range."""
    if not isinstance(value, Integral) or int(value) < low or (high and int(value) > high):
        span = f"from {low:,} to {high:,}" if high else f"of {low} or more"
        raise UsageError(f"{option} cannot be {shown(value)}.", f"Give a whole number {span}.")
