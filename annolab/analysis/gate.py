"""Whether a round's agreement, or a model's with the humans, clears a bar, for a pipeline."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

from annolab.analysis.basis import (
    basis_fields,
    estimate,
    formula_of,
    report_fields,
    revised_estimate,
)
from annolab.analysis.parts import counts_of
from annolab.analysis.questions import each_question, find_rounds
from annolab.analysis.report import Basis, Report, Skipped, flat
from annolab.analysis.selection import Selection
from annolab.analysis.target import Side, Standing, standing
from annolab.errors import InputError, UsageError
from annolab.model.result import json_key
from annolab.model.study import Study
from annolab.model.table import Unmeasured
from annolab.model.text import quoted
from annolab.options.analysis import AnalysisOptions, require_between
from annolab.stats.comparison import MIN_OBJECTS
from annolab.stats.estimates import Estimate
from annolab.stats.planning import plan_from_pilot

if TYPE_CHECKING:
    from annolab.analysis.model_gate import ModelGate

Outcome = Literal["pass", "fail", "undecided"]
OUTCOMES: dict[Side | None, Outcome] = {
    "above": "pass",
    "below": "fail",
    "unclear": "undecided",
    None: "undecided",
}
_EXIT_CODES = {"pass": 0, "fail": 3, "undecided": 4}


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
class GateReport(Report["QuestionGate | ModelGate"]):
    """What `gate` finds. It is true only for a pass."""

    verdict: Outcome
    minimum: float | None = field(metadata=json_key("min"))
    all_objects: bool
    model: str | None
    unmeasured: tuple[Unmeasured, ...]  # empty if the options name a question

    @property
    def exit_code(self) -> int:
        """0 for a pass, 3 for a failure and 4 when undecided."""
        return _EXIT_CODES[self.verdict]

    def __bool__(self) -> bool:
        return self.verdict == "pass"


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
    for held in rounds[0].unmeasured:
        if held.question not in rounds[0].questions and held.question == options.question:
            raise InputError(
                f'"{held.question}" holds {held.what}, which annolab cannot measure.',
                f"Name another question: {quoted(rounds[0].questions)}.",
            )
    questions: Sequence[QuestionGate | ModelGate | Skipped]
    if model is not None and (min_recall or minimum is not None):
        from annolab.analysis.model_gate import gate_model

        questions = gate_model(study, rounds, options, model, minimum, min_recall or {})
    elif minimum is not None:
        questions = each_question(
            study, rounds, options, lambda selection: _question(selection, minimum), any_type=True
        )
    else:
        raise UsageError("The gate needs a bar.", "Give the kappa to clear, as in --min 0.6.")
    # A question that could not be measured has not passed.
    found = ["undecided" if isinstance(one, Skipped) else one.verdict for one in questions]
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
    kappa = estimate(selection.panel, selection.headline, selection.options)
    placed = standing(selection, kappa, minimum)
    # A bootstrap of so few objects is too narrow to act on.
    too_few = selection.type == "spans" and selection.labels.n_pairable < MIN_OBJECTS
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
    plannable = options.interval == "score" and selection.type != "spans"
    if not plannable or kappa.ci is None or kappa.value is None or kappa.value == minimum:
        return None
    low, high = kappa.ci
    reach = kappa.value - low if kappa.value > minimum else high - kappa.value
    width = min((high - low) * abs(kappa.value - minimum) / reach, 2)
    name = formula_of(selection.headline)
    return plan_from_pilot(selection.panel, name, width, level=options.level).objects
