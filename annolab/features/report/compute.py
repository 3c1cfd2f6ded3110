"""All that a report says about a round, from one reading of the study."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from annolab.codebook.changes import CodebookDiff
from annolab.core.errors import AnnolabError
from annolab.core.options.analysis import ON_SCREEN, AnalysisOptions
from annolab.core.options.judge import JudgeOptions
from annolab.core.study import Round, Study
from annolab.core.table import Unmeasured
from annolab.features.agreement.compute import AgreementReport, question_agreement
from annolab.features.agreement.methods import methods_text
from annolab.features.categories.compute import CategoriesReport
from annolab.features.compare.compute import ComparisonReport, compare
from annolab.features.judge.compute import JudgeReport, QuestionJudgement, question_judgement
from annolab.features.monitor.compute import MonitorReport, monitor_until
from annolab.features.monitor.timeline import Restarts
from annolab.features.pair.compute import PairReport, pair
from annolab.features.pairs.compute import PairsReport, question_pairs
from annolab.features.queue.compute import QuestionQueue, QueueEntry, QueueFilter, question_queue
from annolab.features.reviewers.compute import ReviewersReport, overall
from annolab.features.rounds.compute import RoundsReport, rounds
from annolab.kinds.agreement import AgreementBasis
from annolab.kinds.categories import CategoriesBasis
from annolab.kinds.pairs import MOST_MAPPED, QuestionPairs
from annolab.kinds.reviewers import ReviewersBasis
from annolab.render.listing import check_top
from annolab.render.result import Result
from annolab.study.anonymity import AnonymousStudy
from annolab.study.estimates import report_fields
from annolab.study.history import rounds_before
from annolab.study.lineage import revisions
from annolab.study.questions import each_question, find_rounds
from annolab.study.results import Report, Skipped
from annolab.study.rulings import discussed
from annolab.study.selection import Selection, select
from annolab.study.snapshot import Snapshot

_MOST_ONE_BY_ONE = 12  # reviewers whose pairs can all have a classic or bootstrap interval
_MOST_RULINGS = 60
_MOST_REVISIONS = 3
T = TypeVar("T")
_LISTED = 10
_TEST = JudgeOptions()


@dataclass(frozen=True, kw_only=True)
class Discussion:
    """One question's open queue, the objects already ruled on, and the notes on both."""

    waiting: QuestionQueue
    ruled: Sequence[QueueEntry]
    notes: Mapping[int, Mapping[str, str]]  # by object and reviewer


@dataclass(frozen=True, kw_only=True)
class Findings:
    """The commands' own results, side by side."""

    agreement: AgreementReport
    rounds: RoundsReport | None  # with one round, there is no course to show
    comparison: ComparisonReport | str | None  # or why there is none
    monitor: MonitorReport | str | None  # the same, where the labels span some weeks
    pairs: PairsReport
    pair: PairReport | None  # where the panel is of two
    reviewers: ReviewersReport
    categories: CategoriesReport
    judge: JudgeReport | None  # where a model answered
    discussions: tuple[Discussion, ...]
    unmeasured: tuple[Unmeasured, ...]
    codebook: str | None
    codebook_changes: tuple[CodebookDiff, ...]  # newest first
    receipt: Result | None  # of the files, where nothing is stored
    anonymised: bool

    def only(self, question: str) -> "Findings":
        """Keep one question in each result."""

        def own(found: Iterable[Any]) -> tuple[Any, ...]:
            return tuple(one for one in found if one.question == question)

        reports: dict[str, Any] = {
            name: replace(report, questions=own(report.questions))
            for name, report in vars(self).items()
            if isinstance(report, Report)
        }
        course = self.rounds
        if course:
            rows = (replace(row, questions=own(row.questions)) for row in course.rounds)
            course = replace(course, rounds=tuple(row for row in rows if row.questions))
        discussions = tuple(one for one in self.discussions if one.waiting.question == question)
        return replace(self, **reports, rounds=course, discussions=discussions)


class _Analyses(NamedTuple):
    """One question in each part of the report."""

    agreement: AgreementBasis
    pairs: QuestionPairs
    reviewers: ReviewersBasis[Any]
    categories: CategoriesBasis[Any]
    judge: QuestionJudgement | Skipped
    discussion: Discussion


def findings(
    study: Study,
    round_name: str | None,
    options: AnalysisOptions,
    *,
    top: int | None = None,
    anonymise: bool = False,
    other_names: Sequence[str] = (),
    receipt: Result | None = None,
    restarts: Restarts | None = None,
) -> Findings:
    """Analyse a round, the latest by default. `top` is how many open objects to list."""
    check_top(top)
    if anonymise:
        study = anonymous = AnonymousStudy(study, other_names)
        round_name, options = anonymous.round_name(round_name), anonymous.options(options)
    else:
        study = Snapshot(study)
    (chosen,) = find_rounds(study, [round_name])
    watched = monitor_until(study, chosen, options, restarts)  # first: its reading serves the rest
    listed = _LISTED if top is None else top
    found = each_question(
        study, [chosen], options, lambda one: _analyse(one, listed), any_type=True
    )

    shared, stored = report_fields([chosen], options), not receipt

    def each(part: Callable[[_Analyses], T]) -> tuple[T | Skipped, ...]:
        return tuple(one if isinstance(one, Skipped) else part(one) for one in found)

    agreement = AgreementReport(**shared, stored=stored, questions=each(lambda one: one.agreement))
    if any(question.pairable for question in agreement.answered()):
        agreement = replace(agreement, methods=methods_text(agreement))
    pairs = PairsReport(
        **shared, stored=stored, questions=each(lambda one: one.pairs), below=None, top=_LISTED
    )
    discussions = tuple(one.discussion for one in found if not isinstance(one, Skipped))
    judged = JudgeReport(
        **shared,
        stored=stored,
        questions=each(lambda one: one.judge),
        epsilon=_TEST.epsilon,
        kappa_margin=_TEST.kappa_margin,
        score=_TEST.score,
        top=_LISTED,
    )
    return Findings(
        agreement=agreement,
        rounds=_rounds_until(study, chosen, options),
        comparison=_comparison(study, chosen, options),
        monitor=watched,
        pairs=pairs,
        pair=_pair(study, chosen, options, pairs),
        reviewers=ReviewersReport(
            **shared,
            stored=stored,
            questions=each(
                lambda one: replace(one.reviewers, members=one.reviewers.members[:ON_SCREEN])
            ),
            top=ON_SCREEN,
            overall=overall([one.reviewers for one in found if not isinstance(one, Skipped)]),
        ),
        categories=CategoriesReport(
            **shared, stored=stored, questions=each(lambda one: one.categories), top=ON_SCREEN
        ),
        judge=judged if any(question.models for question in judged.answered()) else None,
        discussions=discussions,
        unmeasured=chosen.unmeasured,
        codebook=chosen.codebook.name if chosen.codebook else None,
        codebook_changes=tuple(reversed(revisions(study, chosen)[-_MOST_REVISIONS:])),
        receipt=receipt,
        anonymised=anonymise,
    )


def _analyse(selection: Selection, top: int) -> _Analyses:
    quick = selection.options.interval == "score" and selection.kind.has_kappa
    mapped = selection.labels.n_reviewers <= (MOST_MAPPED if quick else _MOST_ONE_BY_ONE)
    pairs = question_pairs(selection, None, None if mapped else _LISTED)
    categories = selection.kind.measure.categories(selection, ON_SCREEN)
    discussion = _discussion(selection, top)
    return _Analyses(
        pairs=pairs,
        reviewers=selection.kind.measure.reviewers(selection, None),
        categories=replace(categories, boundaries=categories.boundaries[:_LISTED]),
        judge=_judged(selection),
        discussion=discussion,
        agreement=question_agreement(selection),  # last, as the panel keeps its terms
    )


def _judged(selection: Selection) -> QuestionJudgement | Skipped:
    try:
        return question_judgement(selection, _TEST, _LISTED)
    except AnnolabError as error:  # the humans' own figures still stand
        return Skipped.by(error, selection.question, selection.type)


def _discussion(selection: Selection, top: int) -> Discussion:
    if selection.checks:  # they count in no figure, but `queue` lists their splits
        every = replace(selection.options, keep_gold=True)
        found = select(selection.history, selection.rounds, every, any_type=True)
        selection = selection if isinstance(found, Skipped) else found
    waiting = question_queue(selection, QueueFilter(), top, top)
    study, (round_,) = selection.study, selection.rounds
    rulings = discussed(selection.history.rulings([round_]))
    ruled: Sequence[QueueEntry] = ()
    if waiting.ruled:
        theirs = selection.narrowed(selection.labels.of_objects([r.object_id for r in rulings]))
        ruled = question_queue(theirs, QueueFilter(ruled=True), _MOST_RULINGS, None).queue
    shown = np.array([entry.object_id for entry in (*waiting.queue, *ruled)], dtype=np.int32)
    notes: dict[int, dict[str, str]] = {}
    asked = selection.history.name_in(round_) or selection.question
    people = study.reviewers()
    for (object_id, who), note in study.notes(round_.name, asked, shown).items():
        notes.setdefault(object_id, {})[people[who].name] = note
    return Discussion(waiting=waiting, ruled=ruled, notes=notes)


def _pair(
    study: Study, round_: Round, options: AnalysisOptions, pairs: PairsReport
) -> PairReport | None:
    answered = pairs.answered()
    if not all(one.kind.single or one.kind.measure.reports_pair for one in answered):
        return None
    if not answered or any(
        (question.counted.reviewers, question.total_pairs) != (2, 1) for question in answered
    ):
        return None
    names, *others = {question.pairs[0].reviewers for question in answered}
    return None if others else replace(pair(study, round_.name, *names, options), stored=False)


def _rounds_until(study: Study, last: Round, options: AnalysisOptions) -> RoundsReport | None:
    """Leave out later rounds, or a report on an earlier one would lead with their figures."""
    kept = [one.name for one in (*rounds_before(study.rounds(), last), last)]
    if len(kept) < 2:
        return None
    every = rounds(study, options)
    return replace(every, rounds=tuple(row for row in every.rounds if row.name in kept))


def _comparison(
    study: Study, later: Round, options: AnalysisOptions
) -> ComparisonReport | str | None:
    if later.name == study.rounds()[0].name:
        return None
    try:
        return compare(study, None, later.name, options)
    except AnnolabError as error:
        return error.cause  # the round's own figures still stand
