"""Each reviewer of a round beside the panel."""

from dataclasses import dataclass, field
from typing import Any

from annolab.core.options.analysis import AnalysisOptions
from annolab.core.study import Study
from annolab.kinds.reviewers import ReviewersBasis
from annolab.render.listing import check_top
from annolab.render.result import NOT_JSON
from annolab.study.estimates import report_fields
from annolab.study.questions import each_question, find_rounds
from annolab.study.results import Report


@dataclass(frozen=True, kw_only=True, repr=False)
class ReviewersReport(Report[ReviewersBasis[Any]]):
    """What `reviewers` finds."""

    top: int | None = field(metadata=NOT_JSON)


def reviewers(
    study: Study, round_name: str | None, options: AnalysisOptions, *, top: int | None = None
) -> ReviewersReport:
    """Describe and screen each reviewer, and list the first `top`."""
    check_top(top)
    rounds = find_rounds(study, [round_name])
    questions = each_question(
        study, rounds, options, lambda one: one.kind.measure.reviewers(one, top), any_type=True
    )
    return ReviewersReport(**report_fields(rounds, options), questions=questions, top=top)
