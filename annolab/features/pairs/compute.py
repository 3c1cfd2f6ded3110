"""Every pair of reviewers who share an object, lowest kappa first."""

from dataclasses import dataclass, field

from annolab.core.options.analysis import AnalysisOptions, require_between
from annolab.core.study import Study
from annolab.kinds.pairs import QuestionPairs
from annolab.render.listing import check_top
from annolab.render.result import NOT_JSON
from annolab.stats.estimates import Estimate
from annolab.study.estimates import report_fields
from annolab.study.questions import each_question, find_rounds
from annolab.study.results import Report, flat
from annolab.study.selection import Selection


@dataclass(frozen=True, kw_only=True, repr=False)
class PairsReport(Report[QuestionPairs]):
    """What `pairs` finds."""

    COLUMNS = (
        "reviewer_a",
        "reviewer_b",
        "objects",
        "agreement",
        *flat(Estimate(), "kappa"),
        "flags",
    )

    below: float | None
    top: int | None = field(metadata=NOT_JSON)


def pairs(
    study: Study,
    round_name: str | None,
    options: AnalysisOptions,
    *,
    below: float | None = None,
    top: int | None = None,
) -> PairsReport:
    """Measure and flag every pair; list the first `top` of those whose kappa is under `below`."""
    check_top(top)
    if below is not None:
        require_between("--below", below, -1, 1)
    rounds = find_rounds(study, [round_name])

    questions = each_question(
        study, rounds, options, lambda one: question_pairs(one, below, top), any_type=True
    )
    return PairsReport(**report_fields(rounds, options), questions=questions, below=below, top=top)


def question_pairs(selection: Selection, below: float | None, top: int | None) -> QuestionPairs:
    """Measure one question's pairs."""
    return selection.kind.measure.pairs(selection).result(below, top)
