"""Agreement, pairs and the queue in one result, from one selection of the labels."""

from dataclasses import dataclass, field
from typing import Any

from annolab.core.options.analysis import ON_SCREEN, AnalysisOptions
from annolab.core.study import Study
from annolab.features.pairs.compute import question_pairs
from annolab.features.queue.compute import Agenda, QuestionQueue, QueueFilter, Splits, agenda
from annolab.features.rounds.compute import RoundRow, rounds
from annolab.kinds.agreement import AgreementBasis
from annolab.kinds.pairs import QuestionPairs
from annolab.render.listing import check_top
from annolab.render.result import NOT_JSON, Result, plain
from annolab.study.estimates import basis_fields, report_fields
from annolab.study.questions import each_question, find_rounds
from annolab.study.results import Basis
from annolab.study.selection import Selection
from annolab.study.summary import SummarisedReport, SummaryRow


@dataclass(frozen=True, kw_only=True)
class QuestionCheck(Basis):
    """One question, with the fields of all three analyses. Its table is the coefficients."""

    parts: tuple[AgreementBasis, QuestionPairs, QuestionQueue]

    def __getattr__(self, name: str) -> Any:
        for part in vars(self).get("parts", ()):
            if hasattr(part, name):
                return getattr(part, name)
        raise AttributeError(name)

    def to_dict(self) -> dict[str, Any]:
        """Put the three analyses' keys side by side."""
        return {key: value for part in self.parts for key, value in plain(part).items()}

    def rows(self) -> list[dict[str, Any]]:
        return self.parts[0].rows()


@dataclass(frozen=True, kw_only=True, repr=False)
class CheckReport(SummarisedReport[QuestionCheck]):
    """What `check` finds in the last round, with a row for each round if there are several."""

    rounds: tuple[RoundRow, ...]
    top: int | None = field(metadata=NOT_JSON)
    receipt: Result | None = None
    agenda: Agenda | None = field(default=None, metadata=NOT_JSON)  # with several questions

    def summary_row(self, one: QuestionCheck) -> SummaryRow:
        return SummaryRow.of(one, one.headline, one.kappa, one.standing.side)


def check(study: Study, options: AnalysisOptions, *, top: int | None = None) -> CheckReport:
    """Analyse the last round, listing the first `top` pairs and split objects."""
    check_top(top)
    last = find_rounds(study, [])

    texts = ON_SCREEN if top is None else top
    splits: list[Splits] = []

    def analyse(selection: Selection) -> QuestionCheck:
        # The coefficients come last, as the panel keeps their terms.
        pairs = question_pairs(selection, None, top)
        splits.append(Splits(selection, QueueFilter()))
        queue = splits[-1].queue(top, texts)
        if len(last[0].questions) == 1:  # there is no agenda to keep them for
            splits.clear()
        parts = selection.kind.measure.agreement(selection), pairs, queue
        return QuestionCheck(**basis_fields(selection), parts=parts)

    questions = each_question(study, last, options, analyse, any_type=True)
    return CheckReport(
        **report_fields(last, options),
        questions=questions,
        rounds=rounds(study, options).rounds if len(study.rounds()) > 1 else (),
        top=top,
        stored=False,
        agenda=agenda(splits, top, 0) if len(questions) > 1 and splits else None,
    )
