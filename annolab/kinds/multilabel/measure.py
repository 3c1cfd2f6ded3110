"""A multi-label question: each category as a yes/no question, and alpha under MASI for them all."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from annolab.core.columns import Ints
from annolab.kinds.agreement import AgreementBasis, counts_of, part_row, shared_fields
from annolab.stats.arrays import sum_by
from annolab.stats.coefficients import Panel, headline
from annolab.stats.estimates import Estimate
from annolab.stats.labels import CodedLabels
from annolab.stats.masi import MasiDistance, TickSets
from annolab.stats.ticks import labels_with_each, positive_agreement
from annolab.study.estimates import category_kappas, estimate
from annolab.study.results import flat
from annolab.study.selection import Selection


@dataclass(frozen=True, slots=True, kw_only=True)
class TickEntry:
    """One category, as the question "does it apply?", on the objects where it was asked."""

    category: str
    support: int  # the labels that tick it
    share: float
    positive_agreement: float | None  # the chance that a second reviewer ticked it, given one did
    kappa: Estimate


@dataclass(frozen=True, kw_only=True)
class TickAgreement(AgreementBasis):
    """One multi-label question's figures."""

    alpha_masi: Estimate
    exact_agreement: Estimate  # how often two reviewers ticked just the same categories
    category_coefficient: str  # `conger`, or `alpha` where workloads are uneven
    categories: tuple[TickEntry, ...]
    ticks: int
    none_apply: int  # labels with nothing ticked
    explanation: dict[str, float] | None = None

    @property
    def kappa(self) -> Estimate:
        """The headline coefficient."""
        return self.alpha_masi

    def rows(self) -> list[dict[str, Any]]:
        if self.by is not None:
            return [part_row(part) for part in self.by]
        summary = {"alpha_masi": self.alpha_masi, "exact_agreement": self.exact_agreement}
        return [
            {"coefficient": name, "category": None, **flat(found), **counts_of(self)}
            for name, found in summary.items()
        ] + [
            {
                "coefficient": self.category_coefficient,
                "category": one.category,
                **flat(one.kappa),
                "support": one.support,
                "positive_agreement": one.positive_agreement,
            }
            for one in self.categories
        ]


def tick_agreement_fields(selection: Selection) -> dict[str, Any]:
    """Return the keywords that `TickAgreement` adds to a `Basis`."""
    labels, sizes = selection.labels, tick_sets(selection).sizes
    alpha = estimate(selection.panel, selection.headline, selection.options)
    return {
        **shared_fields(selection, alpha),
        "alpha_masi": alpha,
        "exact_agreement": estimate(Panel(labels), "percent", selection.options),
        "category_coefficient": headline(labels),
        "categories": tick_entries(selection, range(len(selection.scale.categories))),
        "ticks": int(labels.per_category @ sizes),
        "none_apply": int(labels.per_category[sizes == 0].sum()),
    }


def tick_sets(selection: Selection) -> TickSets:
    """Return the sets that a multi-label question's codes stand for."""
    assert isinstance(selection.distance, MasiDistance)
    return selection.distance.sets


def tick_counts(selection: Selection) -> Ints:
    """Count the labels that tick each category."""
    sets, labels = tick_sets(selection), selection.labels
    times = np.repeat(labels.per_category, sets.sizes)
    return sum_by(sets.members, times, sets.n_categories).astype(np.intp)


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
    options, ticking = selection.options, labels_with_each(labels, tick_sets(selection))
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


def tick_arithmetic(selection: Selection) -> dict[str, float] | None:
    """Return the terms of alpha = 1 − observed / expected, if any object has two labels."""
    labels = selection.labels
    if not labels.n_pairable:
        return None
    terms = selection.panel.terms("alpha")
    return {
        "pairable_labels": int(labels.per_object[labels.pairable].sum()),
        "distinct_sets": int(np.count_nonzero(terms.shares)),
        "observed_distance": terms.observed,
        "expected_distance": terms.expected / terms.correction,
    }
