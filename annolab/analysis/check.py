"""Agreement, pairs and the queue in one result, from one selection of the labels."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias, Union

from annolab.analysis.agreement import QuestionAgreement, agreement_fields
from annolab.analysis.basis import basis_fields, report_fields
from annolab.analysis.compound import COMPOUND
from annolab.analysis.listing import check_top
from annolab.analysis.pairs import QuestionPairs, pairs_fields
from annolab.analysis.questions import each_question, find_rounds
from annolab.analysis.queue import QuestionQueue, QueueFilter, queue_fields
from annolab.analysis.report import Report
from annolab.analysis.rounds import RoundRow, rounds
from annolab.analysis.selection import Selection
from annolab.model.result import NOT_JSON, Result
from annolab.model.study import Study
from annolab.options.analysis import ON_SCREEN, AnalysisOptions

if TYPE_CHECKING:
    from annolab.analysis.compound_check import SpanCheck, TickCheck


@dataclass(frozen=True, kw_only=True)
class QuestionCheck(QuestionQueue, QuestionPairs, QuestionAgreement):
    """One question, with the fields of all three analyses. Its table is the coefficients."""

    rows = QuestionAgreement.rows


AnyCheck: TypeAlias = Union[QuestionCheck, "TickCheck", "SpanCheck"]


@dataclass(frozen=True, kw_only=True, repr=False)
class CheckReport(Report[AnyCheck]):
    """What `check` finds in the last round, with a row for each round if there are several."""

    rounds: tuple[RoundRow, ...]
    top: int | None = field(metadata=NOT_JSON)
    receipt: Result | None = None


def check(study: Study, options: AnalysisOptions, *, top: int | None = None) -> CheckReport:
    """Analyse the last round, listing the first `top` pairs and split objects."""
    check_top(top)
    last = find_rounds(study, [])

    def analyse(selection: Selection) -> AnyCheck:
        return _result_for(selection.type)(
            **basis_fields(selection),
            **agreement_fields(selection),
            **pairs_fields(selection, None, top),
            **queue_fields(selection, QueueFilter(), top, ON_SCREEN if top is None else top),
        )

    return CheckReport(
        **report_fields(last, options),
        questions=each_question(study, last, options, analyse, any_type=True),
        rounds=rounds(study, options).rounds if len(study.rounds()) > 1 else (),
        top=top,
        stored=False,
    )


def _result_for(kind: str) -> type[AnyCheck]:
    if kind not in COMPOUND:
        return QuestionCheck
    from annolab.analysis.compound_check import SpanCheck, TickCheck

    return SpanCheck if kind == "spans" else TickCheck
