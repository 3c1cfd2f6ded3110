"""Agreement category by category, and the boundaries that get confused."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from annolab.stats.arrays import Numbers, sum_by
from annolab.stats.categories import labels_with_each, positive_agreement
from annolab.stats.coefficients import Panel, headline
from annolab.stats.estimates import Estimate
from annolab.stats.labels import CodedLabels
from annolab.study.estimates import basis_fields, category_kappas
from annolab.study.results import Basis, flat
from annolab.study.selection import Selection

E = TypeVar("E")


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
class CategoriesBasis(Basis, Generic[E]):
    """One question's categories in their order, and its boundaries, most confused first."""

    headline: str
    categories: tuple[E, ...]
    boundaries: tuple[Boundary, ...]
    total_boundaries: int


@dataclass(frozen=True, kw_only=True)
class QuestionCategories(CategoriesBasis[CategoryEntry]):
    """Each category as a yes/no question."""

    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "category": category.category,
                "labels": category.labels,
                "share": category.share,
                "specific_agreement": category.specific_agreement,
                **flat(category.kappa, "kappa"),
            }
            for category in self.categories
        ]


def most_used(counts: Numbers, top: int | None) -> list[int]:
    """Return the codes of the `top` most used categories, in the categories' own order."""
    return sorted(np.argsort(-counts, kind="stable")[:top].tolist())


def boundaries(selection: Selection, top: int | None) -> tuple[tuple[Boundary, ...], int]:
    """Return the `top` most confused boundaries, and how many there are."""
    found = selection.kind.measure.boundaries(selection)
    names = selection.scale.categories
    arrays = found.first, found.second, found.objects, found.share
    listed = tuple(
        Boundary(categories=(names[first], names[second]), objects=objects, share=share)
        for first, second, objects, share in zip(*(x[:top].tolist() for x in arrays), strict=True)
    )
    return listed, len(found.share)


def categories_in_sets(selection: Selection, top: int | None) -> tuple[CategoryEntry, ...]:
    """Measure the `top` most used categories, where an answer may use several."""
    sets = selection.category_sets
    times = np.repeat(selection.labels.per_category, sets.sizes)
    chosen = most_used(sum_by(sets.members, times, sets.n_categories), top)
    return tuple(
        CategoryEntry(
            category=entry.category,
            labels=entry.support,
            share=entry.share,
            specific_agreement=entry.positive_agreement,
            kappa=entry.kappa,
        )
        for entry in tick_entries(selection, chosen)
    )


@dataclass(frozen=True, slots=True, kw_only=True)
class TickEntry:
    """One category, as the question "does it apply?", on the objects where it was asked."""

    category: str
    support: int  # the labels that tick it
    share: float
    positive_agreement: float | None  # the chance that a second reviewer ticked it, given one did
    kappa: Estimate


def tick_entries(selection: Selection, chosen: Sequence[int]) -> tuple[TickEntry, ...]:
    """Measure the chosen categories; those that the same rounds asked are measured together."""
    names, alike = selection.scale.categories, dict[tuple[int, ...], list[int]]()
    for code in chosen:
        alike.setdefault(selection.not_asked.get(names[code], ()), []).append(code)
    entries: dict[int, TickEntry] = {}
    for lacking, codes in alike.items():
        labels = selection.labels
        if lacking:
            rounds = np.repeat(np.arange(len(selection.rounds)), selection.round_sizes)
            labels = labels.subset(~np.isin(rounds, lacking))
        entries.update(zip(codes, _entries(selection, labels, codes), strict=True))
    return tuple(entries[code] for code in chosen)


def _entries(selection: Selection, labels: CodedLabels, codes: list[int]) -> list[TickEntry]:
    options, ticking = selection.options, labels_with_each(labels, selection.category_sets)
    kappas = category_kappas(Panel(labels), codes, headline(selection.labels), options, ticking)
    return [
        TickEntry(
            category=selection.scale.categories[code],
            support=len(ticking[code]),
            share=len(ticking[code]) / max(labels.n_labels, 1),
            positive_agreement=positive_agreement(labels, ticking[code]),
            kappa=kappa,
        )
        for code, kappa in zip(codes, kappas, strict=True)
    ]


def question_categories(
    selection: Selection, entries: tuple[CategoryEntry, ...], top: int | None
) -> QuestionCategories:
    """Set measured categories beside the question's `top` boundaries."""
    confused, total = boundaries(selection, top)
    return QuestionCategories(
        **basis_fields(selection),
        headline=headline(selection.labels),
        categories=entries,
        boundaries=confused,
        total_boundaries=total,
    )
