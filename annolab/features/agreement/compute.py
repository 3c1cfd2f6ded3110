"""The panel's agreement: six coefficients, and which of them to lead with."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from annolab.core.options.analysis import AnalysisOptions
from annolab.core.study import Study
from annolab.features.agreement.account import account
from annolab.features.agreement.checks import Checks, checks_of
from annolab.features.agreement.methods import methods_text
from annolab.kinds.agreement import AgreementBasis, by_field, by_round
from annolab.render.result import NOT_JSON
from annolab.stats.estimates import Estimate
from annolab.study.estimates import GOLD_NOTE, report_fields
from annolab.study.questions import each_question, find_rounds
from annolab.study.selection import Selection
from annolab.study.summary import SummarisedReport, SummaryRow


@dataclass(frozen=True, kw_only=True, repr=False)
class AgreementReport(SummarisedReport[AgreementBasis]):
    """What `agreement` finds."""

    by: str | None = None
    gold: Checks | None = None
    methods: str | None = None  # a paragraph for a paper, if one was asked for
    file: str | None = field(default=None, metadata=NOT_JSON)  # to which that was written

    @property
    def kappa(self) -> Estimate:
        """The headline coefficient of the one question."""
        return self.question().kappa

    def summary_row(self, one: AgreementBasis) -> SummaryRow:
        return SummaryRow.of(one, one.headline, one.kappa, one.standing.side)


def agreement(
    study: Study,
    round_names: Sequence[str],
    options: AnalysisOptions,
    *,
    by: str | None = None,
    explain: bool = False,
    methods: bool = False,
) -> AgreementReport:
    """Measure the rounds together, the latest by default; an object counts where it first is."""
    rounds = find_rounds(study, round_names)

    selections: list[Selection] = []

    def analyse(selection: Selection) -> AgreementBasis:
        found = question_agreement(selection, by=by, explain=explain, classic=methods)
        if methods or any(round_.checks for round_ in rounds):
            selections.append(selection)
        # The report says it once, with the accuracy on them.
        return replace(found, notes=tuple(note for note in found.notes if note != GOLD_NOTE))

    questions = each_question(study, rounds, options, analyse, any_type=True)
    gold = checks_of(selections)
    report = AgreementReport(
        **report_fields(rounds, options), questions=questions, by=by, gold=gold
    )
    if methods and any(question.pairable for question in report.answered()):
        text = methods_text(report, account(study, selections, options), gold)
        return replace(report, methods=text)
    return report


def question_agreement(
    selection: Selection, *, by: str | None = None, explain: bool = False, classic: bool = True
) -> AgreementBasis:
    """Measure one question in the way that its type calls for."""
    measure = selection.kind.measure
    found = measure.agreement(selection, explain=explain)
    if classic and selection.options.interval != "classic" and selection.kind.has_kappa:
        found = replace(found, classic=measure.classic(selection))
    return replace(
        found,
        by=None if by is None else by_field(selection, by),
        by_round=by_round(selection),
    )
