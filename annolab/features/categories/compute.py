"""Agreement on each category of a round's questions."""

from dataclasses import dataclass, field
from typing import Any

from annolab.core.options.analysis import AnalysisOptions
from annolab.core.study import Study
from annolab.kinds.categories import CategoriesBasis
from annolab.render.listing import check_top
from annolab.render.result import NOT_JSON
from annolab.study.estimates import report_fields
from annolab.study.questions import each_question, find_rounds
from annolab.study.results import Report


@dataclass(frozen=True, kw_only=True, repr=False)
class CategoriesReport(Report[CategoriesBasis[Any]]):
    """What `categories` finds."""

    top: int | None = field(metadata=NOT_JSON)


def categories(
    study: Study, round_name: str | None, options: AnalysisOptions, *, top: int | None = None
) -> CategoriesReport:
    """Measure each category, and rank the boundaries. `top` keeps the most used and confused."""
    check_top(top)
    rounds = find_rounds(study, [round_name])
    questions = each_question(
        study, rounds, options, lambda one: one.kind.measure.categories(one, top), any_type=True
    )
    return CategoriesReport(**report_fields(rounds, options), questions=questions, top=top)
