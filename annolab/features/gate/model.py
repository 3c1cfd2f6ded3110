"""Whether a model's kappa with the humans, and its recall, clear their bars."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from annolab.core.errors import InputError, UsageError
from annolab.core.options.analysis import AnalysisOptions, require_between
from annolab.core.study import Round, Study
from annolab.core.text import number, suggest
from annolab.features.gate.outcomes import OUTCOMES, Outcome, all_of
from annolab.features.judge.answers import Model, ModelAnswers, find_model, with_singles
from annolab.features.judge.figures import (
    ModelFigures,
    category_scores,
    kappa_with_humans,
    key_of,
    model_figures,
)
from annolab.render.result import NOT_JSON
from annolab.stats.estimates import Estimate
from annolab.stats.judge import unanswered_as_misses
from annolab.stats.means import Figure
from annolab.stats.scorecard import Scorecard
from annolab.study.estimates import basis_fields
from annolab.study.questions import each_question
from annolab.study.results import Basis, Skipped
from annolab.study.selection import Selection
from annolab.study.snapshot import Snapshot
from annolab.study.target import UNDECLARED_SCALE, Standing, side_of


@dataclass(frozen=True, slots=True, kw_only=True)
class Bar:
    """One minimum: for the recall of a `category`, or without one for kappa."""

    category: str | None
    minimum: float
    found: Figure  # on the objects that the model answered
    with_misses: Figure | None  # counting the others as misses, if there are any
    verdict: Outcome
    formatting: bool = field(default=False, metadata=NOT_JSON)  # is all that would fail it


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
        own = {key: one for key in recalls if (one := _category(said.selection, key))}
        if own and said.is_graded:
            cause = f'--min-recall needs a category for each object, and in "{shared.question}"'
            raise InputError(f"{cause} {shared.kind.described}.", "Gate it with --min.")
        met.update(own)
        categories.extend(said.selection.scale.categories)
        least = {own[key]: recalls[key] for key in own}
        found = _model_question(said, index, minimum, least)
        if found.verdict != "fail" or not found.formatted:
            return found
        plain = ModelAnswers(said.selection, unwrapped=True)
        return _unless_formatting(found, _model_question(plain, index, minimum, least))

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
    bars, withheld = [], None
    if minimum is not None:
        kappa, filled = figures.kappa, unanswered_as_misses(model.humans, model.answers)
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


def _unless_formatting(found: ModelGate, plain: ModelGate) -> ModelGate:
    """Withhold each fail that the model would not get if its answers were `plain`."""
    failed = {bar.category for bar in plain.bars if bar.verdict == "fail"}
    bars = tuple(
        replace(bar, verdict="undecided", formatting=True)
        if bar.verdict == "fail" and bar.category not in failed
        else bar
        for bar in found.bars
    )
    return replace(found, bars=bars, verdict=all_of([bar.verdict for bar in bars]))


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
    verdict = OUTCOMES[side_of(found, minimum)]
    if verdict == "pass" and with_misses and (with_misses.ci or (-1, 1))[0] < minimum:
        verdict = "undecided"
    return Bar(
        category=category,
        minimum=minimum,
        found=Figure(value=found.value, ci=found.ci),
        with_misses=Figure(value=with_misses.value, ci=with_misses.ci) if with_misses else None,
        verdict=verdict,
    )
