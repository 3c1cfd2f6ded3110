"""Agreement category by category, and the boundaries that get confused."""

from dataclasses import dataclass, field
from math import isnan
from typing import Any

import numpy as np

from annolab.core.options.analysis import AnalysisOptions
from annolab.core.study import Study
from annolab.kinds.multilabel.measure import tick_counts, tick_entries, tick_sets
from annolab.kinds.spans.measure import (
    SpanCategory,
    f1_columns,
    outcome_columns,
    span_categories,
    span_panel,
)
from annolab.render.listing import check_top
from annolab.render.result import NOT_JSON
from annolab.stats.categories import confused_boundaries, specific_agreement
from annolab.stats.coefficients import headline
from annolab.stats.estimates import Estimate
from annolab.stats.ticks import swapped_ticks
from annolab.study.estimates import basis_fields, category_kappas, report_fields
from annolab.study.questions import each_question, find_rounds
from annolab.study.results import Basis, Report, flat
from annolab.study.selection import Selection


@dataclass(frozen=True, slots=True, kw_only=True)
class CategoryEntry:
    """One category, against all the others together."""

    category: str
    labels: int
    share: float
    specific_agreement: float | None  # the chance that a second reviewer chose it, given one did
    kappa: Estimate


@dataclass(frozen=True, slots=True, kw_only=True)
class Boundary:
    """Two categories that were given to the same objects."""

    categories: tuple[str, str]
    objects: int
    share: float  # of all disagreement


@dataclass(frozen=True, kw_only=True)
class QuestionCategories(Basis):
    """One question's categories in their order, and its boundaries, most confused first."""

    headline: str
    categories: tuple[CategoryEntry, ...]
    boundaries: tuple[Boundary, ...]
    total_boundaries: int

    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "category": one.category,
                "labels": one.labels,
                "share": one.share,
                "specific_agreement": one.specific_agreement,
                **flat(one.kappa, "kappa"),
            }
            for one in self.categories
        ]


@dataclass(frozen=True, kw_only=True)
class SpanCategories(Basis):
    """The same for a span question, where a boundary is two categories on the same words."""

    headline: str
    categories: tuple[SpanCategory, ...]
    boundaries: tuple[Boundary, ...]
    total_boundaries: int

    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "category": one.category,
                "spans": one.spans,
                **f1_columns(one.f1_exact, one.f1_overlap),
                **outcome_columns(one.outcomes),
            }
            for one in self.categories
        ]


@dataclass(frozen=True, kw_only=True, repr=False)
class CategoriesReport(Report[QuestionCategories | SpanCategories]):
    """What `categories` finds."""

    top: int | None = field(metadata=NOT_JSON)


def categories(
    study: Study, round_name: str | None, options: AnalysisOptions, *, top: int | None = None
) -> CategoriesReport:
    """Measure each category, and rank the boundaries. `top` keeps the most used and confused."""
    check_top(top)
    rounds = find_rounds(study, [round_name])
    questions = each_question(
        study, rounds, options, lambda selection: question_categories(selection, top), any_type=True
    )
    return CategoriesReport(**report_fields(rounds, options), questions=questions, top=top)


def boundaries(selection: Selection, top: int | None) -> tuple[tuple[Boundary, ...], int]:
    """Return the `top` most confused boundaries, and how many there are."""
    if selection.type == "spans":
        found = span_panel(selection).confused()
    elif selection.type == "multi":
        found = swapped_ticks(selection.panel, tick_sets(selection))
    else:
        found = confused_boundaries(selection.panel)
    names = selection.scale.categories
    columns = (
        one[:top].tolist() for one in (found.first, found.second, found.objects, found.share)
    )
    listed = tuple(
        Boundary(categories=(names[first], names[second]), objects=objects, share=share)
        for first, second, objects, share in zip(*columns, strict=True)
    )
    return listed, len(found.share)


def question_categories(
    selection: Selection, top: int | None
) -> QuestionCategories | SpanCategories:
    """Measure one question's categories, and rank its boundaries."""
    confused, total = boundaries(selection, top)
    shared = {**basis_fields(selection), "boundaries": confused, "total_boundaries": total}
    if selection.type == "spans":
        marked = span_categories(selection, top)
        return SpanCategories(**shared, headline=selection.headline, categories=marked)
    entries = (_ticks if selection.type == "multi" else _entries)(selection, top)
    return QuestionCategories(**shared, headline=headline(selection.labels), categories=entries)


def _ticks(selection: Selection, top: int | None) -> tuple[CategoryEntry, ...]:
    chosen = sorted(np.argsort(-tick_counts(selection), kind="stable")[:top].tolist())
    return tuple(
        CategoryEntry(
            category=one.category,
            labels=one.support,
            share=one.share,
            specific_agreement=one.positive_agreement,
            kappa=one.kappa,
        )
        for one in tick_entries(selection, chosen)
    )


def _entries(selection: Selection, top: int | None) -> tuple[CategoryEntry, ...]:
    labels, name = selection.labels, headline(selection.labels)
    chosen = sorted(np.argsort(-labels.per_category, kind="stable")[:top].tolist())
    specific = specific_agreement(labels).tolist()
    return tuple(
        CategoryEntry(
            category=selection.scale.categories[code],
            labels=int(labels.per_category[code]),
            share=int(labels.per_category[code]) / max(labels.n_labels, 1),
            specific_agreement=None if isnan(specific[code]) else specific[code],
            kappa=kappa,
        )
        for code, kappa in zip(
            chosen, category_kappas(selection.panel, chosen, name, selection.options), strict=True
        )
    )
