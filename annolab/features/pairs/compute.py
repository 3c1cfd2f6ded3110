"""Every pair of reviewers who share an object, lowest kappa first."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from annolab.core.options.analysis import AnalysisOptions, require_between
from annolab.core.study import Study
from annolab.kinds.pairs import KappaPairs, PairEntry, PairsBasis
from annolab.render.listing import check_top
from annolab.render.result import NOT_JSON
from annolab.stats.estimates import Estimate
from annolab.study.estimates import basis_fields, report_fields
from annolab.study.questions import each_question, find_rounds
from annolab.study.results import Report, flat
from annolab.study.selection import Selection

if TYPE_CHECKING:
    from annolab.kinds.spans.pairs import SpanPairs


@dataclass(frozen=True, kw_only=True)
class QuestionPairs(PairsBasis[PairEntry]):
    """One question's pairs, by kappa."""


@dataclass(frozen=True, kw_only=True, repr=False)
class PairsReport(Report["QuestionPairs | SpanPairs"]):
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


def question_pairs(
    selection: Selection, below: float | None, top: int | None
) -> "QuestionPairs | SpanPairs":
    """Measure one question's pairs."""
    found = {**basis_fields(selection), **pairs_fields(selection, below, top)}
    if selection.type == "spans":
        from annolab.kinds.spans.pairs import SpanPairs

        return SpanPairs(**found)
    return QuestionPairs(**found)


def pairs_fields(selection: Selection, below: float | None, top: int | None) -> dict[str, Any]:
    """Return the keywords that `PairsBasis` adds to a `Basis`."""
    if selection.type == "spans":
        from annolab.kinds.spans.pairs import F1Pairs

        return F1Pairs(selection).fields(below, top)
    return KappaPairs(selection).fields(below, top)
