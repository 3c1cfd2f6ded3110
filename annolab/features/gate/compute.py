"""Whether a round's agreement clears a bar, for a pipeline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from annolab.core.errors import UsageError
from annolab.core.options.analysis import AnalysisOptions, require_between
from annolab.core.study import Study
from annolab.core.table import Unmeasured
from annolab.features.gate.model import ModelGate, gate_model
from annolab.features.gate.outcomes import OUTCOMES, Gated, Outcome, all_of
from annolab.kinds.agreement import counts_of
from annolab.render.result import json_key
from annolab.stats.comparison import MIN_OBJECTS
from annolab.stats.estimates import Estimate
from annolab.stats.planning import plan_from_pilot
from annolab.study.estimates import basis_fields, headline_estimate, report_fields, revised_estimate
from annolab.study.questions import each_question, find_rounds
from annolab.study.results import Basis, Skipped, flat
from annolab.study.selection import Selection
from annolab.study.snapshot import Snapshot
from annolab.study.summary import SummarisedReport, SummaryRow
from annolab.study.target import Standing, standing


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
class GateReport(Gated, SummarisedReport[QuestionGate | ModelGate]):
    """What `gate` finds. It is true only for a pass."""

    WORST = (("fail",), ("undecided", None))

    verdict: Outcome
    minimum: float | None = field(metadata=json_key("min"))
    all_objects: bool
    model: str | None
    unmeasured: tuple[Unmeasured, ...]  # empty if the options name a question

    def summary_row(self, one: QuestionGate | ModelGate) -> SummaryRow:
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
