"""Agreement, pairs and the queue in one result, from one selection of the labels."""

from dataclasses import dataclass, field
from typing import TypeAlias, Union

from annolab.core.options.analysis import ON_SCREEN, AnalysisOptions
from annolab.core.study import Study
from annolab.features.agreement.compute import agreement_fields
from annolab.features.pairs.compute import QuestionPairs, pairs_fields
from annolab.features.queue.compute import QuestionQueue, QueueFilter, queue_fields
from annolab.features.rounds.compute import RoundRow, rounds
from annolab.kinds.category.measure import QuestionAgreement
from annolab.kinds.multilabel.measure import TickAgreement
from annolab.kinds.spans.measure import SpanAgreement
from annolab.kinds.spans.pairs import SpanPairs
from annolab.render.listing import check_top
from annolab.render.result import NOT_JSON, Result
from annolab.study.compound import COMPOUND
from annolab.study.estimates import basis_fields, report_fields
from annolab.study.questions import each_question, find_rounds
from annolab.study.results import Report
from annolab.study.selection import Selection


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

    return SpanCheck if kind == "spans" else TickCheck


@dataclass(frozen=True, kw_only=True)
class TickCheck(QuestionQueue, QuestionPairs, TickAgreement):
    """Agreement, pairs and the queue of a multi-label question."""

    rows = TickAgreement.rows


@dataclass(frozen=True, kw_only=True)
class SpanCheck(QuestionQueue, SpanPairs, SpanAgreement):
    """The same for a span question."""

    rows = SpanAgreement.rows
