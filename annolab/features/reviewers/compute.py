"""Each reviewer of a round beside the panel."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from annolab.core.options.analysis import AnalysisOptions
from annolab.core.study import Study, find_round
from annolab.core.text import natural_key
from annolab.kinds.reviewers import ReviewersBasis
from annolab.render.listing import check_top
from annolab.render.result import NOT_JSON, plain
from annolab.stats.screen import beyond_chance
from annolab.study.accuracy import Accuracy
from annolab.study.estimates import report_fields
from annolab.study.questions import each_question
from annolab.study.results import Skipped
from annolab.study.summary import SummarisedReport, SummaryRow, mean_of


@dataclass(frozen=True, slots=True, kw_only=True)
class Matches:
    """How many of a reviewer's answers match the known ones."""

    correct: int
    answers: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Overall:
    """One reviewer over all questions."""

    reviewer: str
    labels: int
    excess: float | None  # the mean of the questions'
    outlier_on: tuple[str, ...]
    rulings: Matches | None
    gold: Matches | None


@dataclass(frozen=True, kw_only=True, repr=False)
class ReviewersReport(SummarisedReport[ReviewersBasis[Any]]):
    """What `reviewers` finds."""

    top: int | None = field(metadata=NOT_JSON)
    # With several questions: everyone, those who stand furthest apart first.
    overall: tuple[Overall, ...] = field(default=(), metadata=NOT_JSON)

    def summary_row(self, one: ReviewersBasis[Any]) -> SummaryRow:
        return SummaryRow.of(one, one.headline, one.kappa)

    def to_dict(self) -> dict[str, Any]:
        found = super().to_dict()
        return found | {"overall": plain(self.overall[: self.top])} if self.overall else found


def reviewers(
    study: Study, round_name: str | None, options: AnalysisOptions, *, top: int | None = None
) -> ReviewersReport:
    """Describe and screen each reviewer, and list the first `top`."""
    check_top(top)
    rounds = [find_round(study.rounds(), round_name)]  # an onboarding one too, for its accuracy
    several = options.question is None and len(rounds[0].questions) > 1
    found = each_question(
        study,
        rounds,
        options,
        lambda one: one.kind.measure.reviewers(one, None if several else top),
        any_type=True,
    )
    return ReviewersReport(
        **report_fields(rounds, options),
        questions=tuple(
            one if isinstance(one, Skipped) else replace(one, members=one.members[:top])
            for one in found
        ),
        top=top,
        overall=overall([one for one in found if not isinstance(one, Skipped)]) if several else (),
    )


def overall(questions: Sequence[ReviewersBasis[Any]]) -> tuple[Overall, ...]:
    """Sum each reviewer up, those who stand furthest apart first."""
    entries: dict[str, dict[str, Any]] = {}
    scores: dict[str, list[Accuracy]] = {}
    for one in questions:
        for member in one.members:
            entries.setdefault(member.reviewer, {})[one.question] = member
        for accuracy in one.accuracy:
            entries.setdefault(accuracy.reviewer, {})
            scores.setdefault(accuracy.reviewer, []).append(accuracy)
    found = [
        Overall(
            reviewer=name,
            labels=sum(member.labels for member in own.values()),
            excess=mean_of(member.excess for member in own.values()),
            outlier_on=_outlier_on(own),
            rulings=_matches(scores.get(name, ()), "rulings"),
            gold=_matches(scores.get(name, ()), "gold"),
        )
        for name, own in entries.items()
    ]
    found.sort(
        key=lambda x: (-len(x.outlier_on), -round(x.excess or 0, 12), natural_key(x.reviewer))
    )
    return tuple(found)


def _outlier_on(members: dict[str, Any]) -> tuple[str, ...]:
    """Name the questions that flag somebody, unless chance would do as much among so many."""
    flagged = {question: member.p_holm for question, member in members.items() if member.flags}
    tested = sum(member.p_holm is not None for member in members.values())
    return tuple(flagged) if beyond_chance(flagged.values(), tested) else ()


def _matches(scored: Sequence[Accuracy], known: str) -> Matches | None:
    if not (own := [score for one in scored if (score := getattr(one, known))]):
        return None
    return Matches(correct=sum(x.correct for x in own), answers=sum(x.objects for x in own))
