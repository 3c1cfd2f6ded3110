"""Whether a round's agreement, or a model's with the humans, clears a bar, for a pipeline."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from annolab.core.errors import InputError, UsageError
from annolab.core.options.analysis import AnalysisOptions, require_between
from annolab.core.study import Round, Study
from annolab.core.table import Unmeasured
from annolab.core.text import number, suggest
from annolab.features.judge.answers import Model, ModelAnswers, find_model, with_singles
from annolab.features.judge.figures import (
    ModelFigures,
    category_scores,
    kappa_with_humans,
    key_of,
    model_figures,
)
from annolab.kinds.agreement import counts_of
from annolab.render.result import json_key
from annolab.stats.comparison import MIN_OBJECTS
from annolab.stats.estimates import Estimate
from annolab.stats.judge import unanswered_as_misses
from annolab.stats.means import Figure
from annolab.stats.planning import plan_from_pilot
from annolab.stats.scorecard import Scorecard
from annolab.study.estimates import basis_fields, headline_estimate, report_fields, revised_estimate
from annolab.study.questions import each_question, find_rounds
from annolab.study.results import Basis, Skipped, flat
from annolab.study.selection import Selection
from annolab.study.snapshot import Snapshot
from annolab.study.summary import SummarisedReport, SummaryRow
from annolab.study.target import UNDECLARED_SCALE, Side, Standing, side_of, standing

Outcome = Literal["pass", "fail", "undecided"]
OUTCOMES: dict[Side | None, Outcome] = {
    "above": "pass",
    "below": "fail",
    "unclear": "undecided",
    None: "undecided",
}
EXIT_CODES = {"pass": 0, "fail": 3, "undecided": 4}


@dataclass(frozen=True, kw_only=True)
class QuestionGate(Basis):
    """One question against the bar."""

    verdict: Outcome
    headline: str
    kappa: Estimate
    standing: Standing
    revised: Estimate | None
    objects_needed: int | None  # when undecided: about how many would settle it at this kappa

    def rows(self) -> list[dict[str, Any]]:
        figures = {**flat(self.kappa), **counts_of(self)}
        return [{"verdict": self.verdict, "headline": self.headline, **figures}]


@dataclass(frozen=True, kw_only=True, repr=False)
class GateReport(SummarisedReport["QuestionGate | ModelGate"]):
    """What `gate` finds. It is true only for a pass."""

    WORST = (("fail",), ("undecided", None))

    verdict: Outcome
    minimum: float | None = field(metadata=json_key("min"))
    all_objects: bool
    model: str | None
    unmeasured: tuple[Unmeasured, ...]  # empty if the options name a question

    @property
    def exit_code(self) -> int:
        """0 for a pass, 3 for a failure and 4 when undecided."""
        return EXIT_CODES[self.verdict]

    def __bool__(self) -> bool:
        return self.verdict == "pass"

    def summary_row(self, one: "QuestionGate | ModelGate") -> SummaryRow:
        if isinstance(one, QuestionGate):
            return SummaryRow.of(one, one.headline, one.kappa, one.verdict)
        row = SummaryRow.of(one, "model", one.kappa, one.verdict)
        return replace(row, objects=one.answered)


def gate(
    study: Study,
    round_name: str | None,
    options: AnalysisOptions,
    *,
    minimum: float | None,
    all_objects: bool = False,
    model: str | None = None,
    min_recall: Mapping[str, float] | Sequence[str] | None = None,
) -> GateReport:
    """Pass if every question's interval is at or above the minimum, and fail if one is below."""
    if minimum is not None:
        require_between("--min", minimum, 0, 1)
    if all_objects and options.fresh:
        raise UsageError("--fresh and --all-objects cannot be combined.", "Choose one.")
    if min_recall and model is None:
        raise UsageError("--min-recall is a bar for a model.", "Name one with --model.")
    options = replace(options, fresh=not all_objects)
    rounds = find_rounds(study, [round_name])
    questions: Sequence[QuestionGate | ModelGate | Skipped]
    if model is not None and (min_recall or minimum is not None):
        questions = gate_model(study, rounds, options, model, minimum, min_recall or {})
    elif minimum is not None:
        questions = each_question(
            Snapshot(study),
            rounds,
            options,
            lambda selection: _question(selection, minimum),
            any_type=True,
        )
    else:
        raise UsageError("The gate needs a bar.", "Give the kappa to clear, as in --min 0.6.")
    # A question that could not be measured has not passed.
    found = [
        "undecided" if isinstance(question, Skipped) else question.verdict for question in questions
    ]
    unmeasured = rounds[0].unmeasured if options.question is None else ()
    return GateReport(
        **report_fields(rounds, options),
        questions=tuple(questions),
        verdict=all_of([*found, *("undecided" for _ in unmeasured)]),
        minimum=minimum,
        all_objects=all_objects,
        model=model,
        unmeasured=unmeasured,
    )


def all_of(outcomes: Collection[str]) -> Outcome:
    """Fail if one fails, and pass only if all do."""
    return "fail" if "fail" in outcomes else "pass" if set(outcomes) == {"pass"} else "undecided"


def _question(selection: Selection, minimum: float) -> QuestionGate:
    kappa = headline_estimate(selection)
    placed = standing(selection, kappa, minimum)
    # A bootstrap of so few objects is too narrow to act on.
    too_few = not selection.kind.has_kappa and selection.labels.n_pairable < MIN_OBJECTS
    return QuestionGate(
        **basis_fields(selection),
        verdict="undecided" if too_few else OUTCOMES[placed.side],
        headline=selection.headline,
        kappa=kappa,
        standing=placed,
        revised=revised_estimate(selection, selection.headline),
        objects_needed=_to_decide(selection, kappa, minimum) if placed.side == "unclear" else None,
    )


def _to_decide(selection: Selection, kappa: Estimate, minimum: float) -> int | None:
    """Count the objects it takes for the interval's near side to stop short of the minimum."""
    options = selection.options
    plannable = options.interval == "score" and selection.kind.has_kappa
    if not plannable or kappa.ci is None or kappa.value is None or kappa.value == minimum:
        return None
    low, high = kappa.ci
    reach = kappa.value - low if kappa.value > minimum else high - kappa.value
    width = min((high - low) * abs(kappa.value - minimum) / reach, 2)
    name = selection.kind.measure.formula(selection.headline)
    return plan_from_pilot(selection.panel, name, width, level=options.level).objects


@dataclass(frozen=True, slots=True, kw_only=True)
class Bar:
    """One minimum: for the recall of a `category`, or without one for kappa."""

    category: str | None
    minimum: float
    found: Figure  # on the objects that the model answered
    with_misses: Figure | None  # counting the others as misses, if there are any
    verdict: Outcome


@dataclass(frozen=True, kw_only=True)
class ModelGate(ModelFigures, Basis):
    """One question's model against the bars."""

    verdict: Outcome
    bars: tuple[Bar, ...]
    standing: Standing | None  # only where unchosen weights would change kappa's verdict

    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "model": self.model,
                "verdict": bar.verdict,
                "measure": "kappa" if bar.category is None else "recall",
                "category": bar.category,
                "min": bar.minimum,
                "value": bar.found.value,
                "ci_low": bar.found.ci and bar.found.ci[0],
                "ci_high": bar.found.ci and bar.found.ci[1],
            }
            for bar in self.bars
        ]


def gate_model(
    study: Study,
    rounds: Sequence[Round],
    options: AnalysisOptions,
    name: str,
    minimum: float | None,
    min_recall: Mapping[str, float] | Sequence[str],
) -> list[ModelGate | Skipped]:
    """Gate each question. A least recall holds for every question that has its category."""
    index, recalls = find_model(study, name), _recalls(min_recall)
    met: set[str] = set()
    categories: list[str] = []

    def analyse(shared: Selection) -> ModelGate | Skipped:
        if not shared.kind.measure.judges_models:
            reason = f"a model is gated on categories, and here {shared.kind.described}"
            return Skipped(question=shared.question, type=shared.type, skipped=reason)
        said = ModelAnswers(with_singles(shared))
        if index not in said.models:
            reason = f'"{study.reviewers()[index].name}" did not answer it'
            return Skipped(question=shared.question, type=shared.type, skipped=reason)
        own = {key: found for key in recalls if (found := _category(said.selection, key))}
        if own and said.is_graded:
            cause = f'--min-recall needs a category for each object, and in "{shared.question}"'
            raise InputError(f"{cause} {shared.kind.described}.", "Gate it with --min.")
        met.update(own)
        categories.extend(said.selection.scale.categories)
        return _model_question(said, index, minimum, {own[key]: recalls[key] for key in own})

    questions = each_question(Snapshot(study), rounds, options, analyse, any_type=True)
    for key in recalls:
        if key not in met and categories:
            raise InputError(f'No question has a category "{key}" here.', suggest(key, categories))
    return [question for question in questions if isinstance(question, Skipped) or question.bars]


def _recalls(given: Mapping[str, float] | Sequence[str]) -> dict[str, float]:
    """Take a mapping, or texts such as `fail=0.8`."""
    recalls: dict[str, float] = {}
    if isinstance(given, Mapping):
        recalls = {str(category): least for category, least in given.items()}
    else:
        for text in [given] if isinstance(given, str) else given:
            category, _, least = str(text).rpartition("=")
            if not category.strip() or (found := number(least)) is None:
                raise UsageError(f'--min-recall cannot be "{text}".', "Write it as in fail=0.8.")
            recalls[category.strip()] = float(found)
    for share in recalls.values():
        require_between("--min-recall", share, 0, 1)
    return recalls


def _category(selection: Selection, name: str) -> str | None:
    try:
        return selection.scale.categories[selection.category_code(name)]
    except InputError:
        return None


def _model_question(
    said: ModelAnswers, index: int, minimum: float | None, recalls: Mapping[str, float]
) -> ModelGate:
    model = said.model(index)
    figures = model_figures(said, model)
    partial = figures.unanswered > 0
    filled = unanswered_as_misses(model.humans, model.answers)
    bars, withheld = [], None
    if minimum is not None:
        kappa = figures.kappa
        strict = kappa_with_humans(said, model.humans, filled, said.distance) if partial else None
        bar, withheld = _bar(None, minimum, kappa, strict), _withheld(said, model, kappa, minimum)
        bars.append(replace(bar, verdict="undecided") if withheld else bar)
    if recalls:
        wider = said.with_gold(model)
        filled = unanswered_as_misses(wider.humans, wider.answers)
        whole = category_scores(said, Scorecard(key_of(said, wider.humans), filled))
        bars += [
            _bar(one.category, recalls[one.category], one.recall, other.recall if partial else None)
            for one, other in zip(figures.classes, whole, strict=True)
            if one.category in recalls
        ]
    if model.copies is not None:
        # Or both are nearly always right, and the best human is the one who was left out.
        bars = [replace(bar, verdict="undecided") if bar.verdict == "fail" else bar for bar in bars]
    return ModelGate(
        **basis_fields(said.selection),
        **vars(figures),
        verdict=all_of([bar.verdict for bar in bars]),
        bars=tuple(bars),
        standing=withheld,
    )


def _withheld(said: ModelAnswers, model: Model, kappa: Estimate, minimum: float) -> Standing | None:
    """Withhold the verdict if an order that nobody declared would decide it."""
    _, *others = said.distances.values()
    if not others or kappa.value is None:
        return None
    linear = kappa_with_humans(said, model.humans, model.answers, others[0])
    opposite = linear.value is not None and (linear.value >= minimum) != (kappa.value >= minimum)
    if opposite and side_of(linear, minimum) != side_of(kappa, minimum):
        return Standing(target=minimum, side=None, withheld=UNDECLARED_SCALE, linear=linear)
    return None


def _bar(
    category: str | None,
    minimum: float,
    found: Figure | Estimate,
    with_misses: Figure | Estimate | None,
) -> Bar:
    """Fail a model on the answers that it gave; pass it only if missing ones cannot matter."""
    verdict = OUTCOMES[side_of(Estimate(ci=found.ci), minimum)]
    if verdict == "pass" and with_misses and (with_misses.ci or (-1, 1))[0] < minimum:
        verdict = "undecided"
    return Bar(
        category=category,
        minimum=minimum,
        found=Figure(value=found.value, ci=found.ci),
        with_misses=Figure(value=with_misses.value, ci=with_misses.ci) if with_misses else None,
        verdict=verdict,
    )
