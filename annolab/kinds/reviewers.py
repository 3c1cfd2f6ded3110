"""Each reviewer beside the panel: workload, habits, and whether they stand apart."""

from dataclasses import dataclass, field, replace
from math import isnan
from typing import Any, Generic, TypeVar

import numpy as np

from annolab.core.errors import AnnolabError
from annolab.render.result import json_key
from annolab.stats.diagnostics import without_each_reviewer
from annolab.stats.estimates import Estimate
from annolab.stats.labels import CodedLabels
from annolab.stats.screen import Screen, screen_reviewers
from annolab.study.accuracy import Accuracy, accuracies, accuracy_columns
from annolab.study.estimates import basis_fields, headline_estimate, revised_estimate
from annolab.study.hidden_groups import with_hidden_groups
from annolab.study.results import Basis
from annolab.study.selection import Selection, select

M = TypeVar("M")


@dataclass(frozen=True, slots=True, kw_only=True)
class ReviewerEntry:
    """One reviewer."""

    reviewer: str
    labels: int
    shares: dict[str, float]  # of the categories that they used
    counted: int = 0  # those of their labels that the figures below rest on
    kappa_without: float | None = None  # the panel's headline coefficient without them
    flags: tuple[str, ...] = ()
    # Disagreement beyond colleagues' on the same objects; `None` where there are too few.
    excess: float | None = None
    p_holm: float | None = None


@dataclass(frozen=True, kw_only=True)
class ReviewersBasis(Basis, Generic[M]):
    """One question's reviewers: the flagged first, then by how far they stand apart."""

    headline: str
    kappa: Estimate
    revised: Estimate | None
    # As `pairs` and `queue` do, the command names its list; the count moves aside.
    members: tuple[M, ...] = field(metadata=json_key("reviewers"))
    total_reviewers: int
    outliers: int
    accuracy: tuple[Accuracy, ...]  # against rulings and gold, the lowest first


@dataclass(frozen=True, kw_only=True)
class QuestionReviewers(ReviewersBasis[ReviewerEntry]):
    """Reviewers by their habits, and by the panel's figure without them."""

    shares: dict[str, float]  # the whole panel's

    def rows(self) -> list[dict[str, Any]]:
        scores = accuracy_columns(self.accuracy)
        return [
            {
                "reviewer": member.reviewer,
                "labels": member.labels,
                "kappa_without": member.kappa_without,
                "excess": member.excess,
                "p_holm": member.p_holm,
                "flags": " ".join(member.flags),
                **{f"share_{name}": member.shares.get(name, 0.0) for name in self.shares},
                **scores.get(member.reviewer, {}),
            }
            for member in self.members
        ]


def _screen(selection: Selection) -> tuple[Screen, tuple[str, ...]]:
    screen = screen_reviewers(selection.panel)
    return with_hidden_groups(
        selection, screen, screen.flagged.nonzero()[0], lambda each: screen_reviewers(each.panel)
    )


def screened_reviewers(
    selection: Selection, top: int | None
) -> tuple[dict[str, Any], dict[int, dict[str, Any]]]:
    """Return the keywords for a `ReviewersBasis`, and by code those of its first `top` members."""
    (screen, notes), names = _screen(selection), selection.reviewer_names
    flagged, excess = screen.flagged.tolist(), screen.excess.round(12).tolist()
    order = sorted(range(len(names)), key=lambda at: (not flagged[at], -excess[at], names[at]))
    fields = {
        **basis_fields(selection, notes),
        "headline": selection.headline,
        "kappa": headline_estimate(selection),
        "revised": revised_estimate(selection, selection.headline),
        "total_reviewers": len(names),
        "outliers": sum(flagged),
    }
    return fields, {
        code: {
            "reviewer": names[code],
            "labels": int(selection.labels.per_reviewer[code]),
            "flags": ("outlier",) if flagged[code] else (),
            **screen.figures(code),
        }
        for code in order[:top]
    }


def question_reviewers(selection: Selection, top: int | None) -> QuestionReviewers:
    """Describe one question's reviewers."""
    accuracy = accuracies(selection.history, selection.rounds[-1], selection.options)
    name, whole = selection.headline, _with_singles(selection)
    labels = whole.labels
    given = whole.kind.measure.habits(whole)
    figures, notes = _figures(selection)
    members = _members(whole, given, figures)
    members.sort(key=lambda entry: (not entry.flags, -round(entry.excess or 0, 12), entry.reviewer))
    shares = (given.per_category / max(labels.n_labels, 1)).tolist()
    return QuestionReviewers(
        **basis_fields(selection, notes),
        headline=name,
        kappa=headline_estimate(selection),
        revised=revised_estimate(selection, name),
        shares=dict(zip(whole.scale.categories, shares, strict=True)),
        members=tuple(members[:top]),
        total_reviewers=len(members),
        outliers=sum(bool(member.flags) for member in members),
        accuracy=accuracy,
    )


def _with_singles(selection: Selection) -> Selection:
    """Workloads and habits are of all labels, shared or not."""
    if not len(selection.singles) or selection.options.complete_only:
        return selection
    options = replace(selection.options, keep_singles=True, weights="identity")
    try:
        whole = select(selection.history, selection.rounds, options, any_type=True)
    except AnnolabError:
        return selection  # a lone label outside the scale must not take the figures with it
    return whole if isinstance(whole, Selection) else selection


def _figures(selection: Selection) -> tuple[dict[str, dict[str, Any]], tuple[str, ...]]:
    """Measure and screen each reviewer whose labels count, and give any notes on the flags."""
    labels = selection.labels
    if not labels.n_labels:
        return {}, ()
    screen, notes = _screen(selection)
    without = without_each_reviewer(
        selection.panel, selection.kind.measure.formula(selection.headline)
    ).tolist()
    flagged = screen.flagged
    figures = {
        reviewer: {
            "counted": int(labels.per_reviewer[code]),
            "kappa_without": None if isnan(without[code]) else without[code],
            "flags": ("outlier",) if flagged[code] else (),
            **screen.figures(code),
        }
        for code, reviewer in enumerate(selection.reviewer_names)
    }
    return figures, notes


def _members(
    whole: Selection, given: CodedLabels, figures: dict[str, dict[str, Any]]
) -> list[ReviewerEntry]:
    labels, cells = whole.labels, given.reviewer_cells
    used = np.array(whole.scale.categories, dtype=object)[cells.columns].tolist()
    shares = (cells.counts / labels.per_reviewer[cells.rows]).tolist()
    starts = np.searchsorted(cells.rows, np.arange(labels.n_reviewers + 1)).tolist()
    members = []
    for code, reviewer in enumerate(whole.reviewer_names):
        own = slice(starts[code], starts[code + 1])
        members.append(
            ReviewerEntry(
                reviewer=reviewer,
                labels=int(labels.per_reviewer[code]),
                shares=dict(zip(used[own], shares[own], strict=True)),
                **figures.get(reviewer, {}),
            )
        )
    return members
