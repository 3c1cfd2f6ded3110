"""Whether a round's agreement clears a bar, for a pipeline to act on."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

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
from annolab.errors import UsageError
from annolab.model.result import json_key
from annolab.model.study import Study
from annolab.options.analysis import AnalysisOptions, require_between
from annolab.stats.comparison import MIN_OBJECTS
from annolab.stats.estimates import Estimate
from annolab.stats.planning import plan_from_pilot

Outcome = Literal["pass", "fail", "undecided"]
_EXIT_CODES = {"pass": 0, "fail": 3, "undecided": 4}


@dataclass(frozen=True, kw_only=True)
class QuestionGate(Basis):
    """One question against the bar."""

    verdict: Outcome
    headline: str
    kappa: Estimate
    revised: Estimate | None
    objects_needed: int | None  # when undecided: about how many would settle it at this kappa

    def rows(self) -> list[dict[str, Any]]:
        figures = {**flat(self.kappa), **counts_of(self)}
        return [{"verdict": self.verdict, "headline": self.headline, **figures}]


@dataclass(frozen=True, kw_only=True, repr=False)
class GateReport(Report[QuestionGate]):
    """What `gate` finds."""

    verdict: Outcome
    minimum: float = field(metadata=json_key("min"))
    all_objects: bool

    @property
    def exit_code(self) -> int:
        """0 for a pass, 3 for a failure and 4 when undecided."""
        return _EXIT_CODES[self.verdict]


def gate(
    study: Study,
    round_name: str | None,
    options: AnalysisOptions,
    *,
    minimum: float,
    all_objects: bool = False,
) -> GateReport:
    """Pass if every question's interval is at or above the minimum, and fail if one is below."""
    require_between("--min", minimum, 0, 1)
    if all_objects and options.fresh:
        raise UsageError("--fresh and --all-objects cannot be combined.", "Choose one.")
    options = replace(options, fresh=not all_objects)
    rounds = find_rounds(study, [round_name])
    questions = each_question(
        study, rounds, options, lambda selection: _question(selection, minimum), any_type=True
    )
    # A question that could not be measured has not passed.
    found = {"undecided" if isinstance(one, Skipped) else one.verdict for one in questions}
    return GateReport(
        **report_fields(rounds, options),
        questions=questions,
        verdict="fail" if "fail" in found else "pass" if found == {"pass"} else "undecided",
        minimum=minimum,
        all_objects=all_objects,
    )


def _question(selection: Selection, minimum: float) -> QuestionGate:
    kappa = estimate(selection.panel, selection.headline, selection.options)
    # A bootstrap of so few objects is too narrow to act on.
    too_few = selection.type == "spans" and selection.labels.n_pairable < MIN_OBJECTS
    verdict: Outcome = "undecided"
    if kappa.ci and not too_few:
        low, high = kappa.ci
        verdict = "pass" if low >= minimum else "fail" if high < minimum else "undecided"
    return QuestionGate(
        **basis_fields(selection),
        verdict=verdict,
        headline=selection.headline,
        kappa=kappa,
        revised=revised_estimate(selection, selection.headline),
        objects_needed=_to_decide(selection, kappa, minimum) if verdict == "undecided" else None,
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
