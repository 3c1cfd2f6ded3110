"""A row for each round: its size, its panel, its kappa, and how much of it was fresh."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import numpy as np

from annolab.core.columns import Ints
from annolab.core.errors import AnnolabError, InputError, UsageError
from annolab.core.joins import distinct
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.study import Round, Study
from annolab.core.table import Unmeasured
from annolab.render.result import NOT_JSON, Result, json_fields, json_key, plain
from annolab.stats.estimates import Estimate
from annolab.study.estimates import headline_estimate, revised_estimate
from annolab.study.history import QuestionHistory
from annolab.study.labels import chosen_labels
from annolab.study.questions import histories
from annolab.study.results import Counts, Skipped, flat
from annolab.study.scale import weights_name
from annolab.study.selection import select
from annolab.study.summary import Summary, SummaryRow, summarise


@dataclass(frozen=True, slots=True, kw_only=True)
class RoundQuestion:
    """One question in one round. Where it cannot be analysed, `kappa` says why."""

    question: str
    objects: int
    reviewers: int
    labels: int
    fresh: float | None  # the share of objects; `None` where nothing identifies them
    kappa: Estimate
    counted: Counts | None = None  # what `kappa` rests on
    headline: str | None = None
    weights: str | None = None
    fresh_kappa: Estimate | None = None  # on the fresh objects, if there are any
    type: str = field(default="nominal", metadata=NOT_JSON)
    revised: Estimate | None = None  # with changed and late labels, if there are any

    @property
    def summary_row(self) -> SummaryRow:
        return SummaryRow(
            question=self.question,
            type=self.type,
            coefficient=self.headline,
            weights=self.weights,
            objects=self.counted.objects if self.counted else 0,
            value=self.kappa.value,
            ci=self.kappa.ci,
            undefined=self.kappa.undefined,
            no_interval=self.kappa.no_interval,
            cohen=bool(self.counted and self.counted.reviewers == 2),
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class RoundRow:
    """One round, counted over its questions."""

    name: str = field(metadata=json_key("round"))
    objects: int
    reviewers: int
    labels: int
    codebook: str | None
    fresh: float | None  # the share of objects that are fresh for every question
    closed_at: datetime | None
    questions: tuple[RoundQuestion, ...]
    unmeasured: tuple[Unmeasured, ...] = field(default=(), metadata=NOT_JSON)

    @property
    def summary(self) -> Summary:
        """A row for each question, worst first, and their mean."""
        return summarise(one.summary_row for one in self.questions)

    def to_dict(self) -> dict[str, Any]:
        found = json_fields(self)
        return found | {"summary": plain(self.summary)} if len(self.questions) > 1 else found


@dataclass(frozen=True, kw_only=True, repr=False)
class RoundsReport(Result):
    """What `rounds` finds."""

    rounds: tuple[RoundRow, ...]
    level: float
    interval: str
    options: AnalysisOptions = field(metadata=NOT_JSON)

    @property
    def summarised(self) -> bool:
        """Whether its screen is one table for all questions."""
        return any(len(row.questions) > 1 for row in self.rounds)

    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "round": row.name,
                "codebook": row.codebook,
                "question": question.question,
                "objects": question.objects,
                "reviewers": question.reviewers,
                "labels": question.labels,
                "fresh": question.fresh,
                "headline": question.headline,
                **flat(question.kappa, "kappa"),
                "fresh_kappa": question.fresh_kappa and question.fresh_kappa.value,
                "revised_kappa": question.revised and question.revised.value,
                "weights": question.weights,
                "counted_objects": question.counted and question.counted.objects,
            }
            for row in self.rounds
            for question in row.questions
        ]


def rounds(study: Study, options: AnalysisOptions) -> RoundsReport:
    """Measure every round by itself. A study with no labels yet has no rows."""
    every = study.rounds()
    questions = histories(study, every, options) if every else []
    for history in questions:
        history.index_rounds()
    asked = [(round_, [h for h in questions if h.name_in(round_)]) for round_ in every]
    refusals: list[AnnolabError] = []
    rows = tuple(_row(round_, found, options, refusals) for round_, found in asked if found)
    if refusals and not any(question.headline for row in rows for question in row.questions):
        raise refusals[0]
    return RoundsReport(
        rounds=rows,
        level=options.level,
        interval=options.interval,
        options=options,
    )


def unlike_means(rounds: Sequence[RoundRow]) -> str:
    """Say so if the rounds' means are not all of the same questions and coefficients."""
    bases = {
        frozenset(
            (one.question, one.measure) for one in s.questions if one.question not in s.left_out
        )
        for s in (row.summary for row in rounds)
        if s.mean is not None
    }
    return "The means are not all of the same questions and coefficients." if len(bases) > 1 else ""


def _row(
    round_: Round,
    questions: Sequence[QuestionHistory],
    options: AnalysisOptions,
    refusals: list[AnnolabError],
) -> RoundRow:
    measured, objects, seen, reviewers = zip(
        *(_measure(h, round_, options, refusals) for h in questions), strict=True
    )
    size, n_seen = (len(distinct(np.concatenate(ids))) for ids in (objects, seen))
    known = size and all(one.fresh is not None for one in measured if one.objects)
    return RoundRow(
        name=round_.name,
        objects=size,
        reviewers=len(distinct(np.concatenate(reviewers))),
        labels=sum(one.labels for one in measured),
        codebook=round_.codebook.name if round_.codebook else None,
        fresh=(size - n_seen) / size if known else None,
        closed_at=round_.closed_at,
        questions=measured,
        unmeasured=round_.unmeasured,
    )


def _measure(
    history: QuestionHistory, round_: Round, options: AnalysisOptions, refusals: list[AnnolabError]
) -> tuple[RoundQuestion, Ints, Ints, Ints]:
    """Measure one question; also return its objects, those seen before, and its reviewers."""
    try:
        selection = select(history, [round_], options, any_type=True)
    except (InputError, UsageError) as error:
        refusals.append(error)
        selection = Skipped.by(error, history.question, history.info_in(round_).type)
    freshness = history.freshness(round_)
    fresh_ids = freshness.objects[freshness.fresh]
    figures: dict[str, Any]
    if isinstance(selection, Skipped):
        chosen = chosen_labels(history, round_, options)
        objects, reviewers = distinct(chosen.objects), distinct(chosen.reviewers)
        figures = {"labels": len(chosen.objects), "kappa": Estimate(undefined=selection.skipped)}
    else:
        labels, name = selection.labels, selection.headline
        singles = selection.singles
        objects = np.append(labels.object_ids, singles.objects)
        reviewers = distinct(np.append(labels.reviewer_ids, singles.reviewers))
        kappa = fresh_kappa = headline_estimate(selection, name)
        if (fresh := labels.of_objects(fresh_ids)) is not labels:
            fresh_kappa = headline_estimate(selection.narrowed(fresh), name)
        figures = {
            "labels": labels.n_labels + len(singles),
            "counted": Counts.of(labels),
            "headline": name,
            "type": selection.type,
            "weights": weights_name(selection.weights),
            "kappa": kappa,
            "fresh_kappa": fresh_kappa if fresh.n_labels else None,
            "revised": revised_estimate(selection, name),
        }
    known = len(objects) and not np.isin(objects, freshness.objects[freshness.unknown]).any()
    is_fresh = np.isin(objects, fresh_ids)
    share = float(is_fresh.mean()) if known else None
    figures |= {"objects": len(objects), "reviewers": len(reviewers), "fresh": share}
    return (
        RoundQuestion(question=history.question, **figures),
        objects,
        objects[~is_fresh],
        reviewers,
    )
