"""The steps from the labels to kappa, for someone who wants to check them by hand."""

from dataclasses import dataclass
from math import isnan

import numpy as np

from annolab.core.text import natural_key
from annolab.stats.meetings import crowded_objects
from annolab.stats.pairs import measure_pairs
from annolab.study.selection import Selection


@dataclass(frozen=True, slots=True, kw_only=True)
class ReviewerCounts:
    """How often one reviewer chose each category that they used."""

    reviewer: str
    labels: int
    counts: dict[str, int]


@dataclass(frozen=True, slots=True, kw_only=True)
class PairStep:
    """Cohen's kappa of one pair, and its weight in Conger's: one less its chance agreement."""

    reviewers: tuple[str, str]
    agreement: float
    chance: float
    kappa: float | None
    weight: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Identities:
    """Two other routes to Conger's kappa, which hold for complete, unweighted labels only."""

    pairs: tuple[PairStep, ...]
    weighted_mean: float | None  # of the pairs' kappas: this is Conger's
    plain_mean: float | None  # Light's kappa
    pooled_chance: float  # Fleiss' term
    spread: float  # between the reviewers' shares; Conger's term is the pooled one less this


@dataclass(frozen=True, slots=True, kw_only=True)
class Arithmetic:
    """What `--explain` shows beside the coefficients."""

    label_pairs: int  # pairs of labels on the same object
    matching_pairs: int
    equal_sizes: bool  # so that observed agreement is the one count over the other
    complete: bool
    reviewers: tuple[ReviewerCounts, ...]
    weight_matrix: list[list[float]] | None
    identities: Identities | None


def arithmetic(selection: Selection) -> Arithmetic | None:
    """Gather the steps; there are none where no object has two labels."""
    labels, weighted = selection.labels, selection.weights != "identity"
    if not labels.n_pairable:
        return None
    counts, sizes = labels.object_cells.counts, labels.per_object[labels.pairable]
    complete = labels.n_labels == labels.n_objects * labels.n_reviewers
    paired = complete and not weighted and not crowded_objects(labels).any()
    return Arithmetic(
        label_pairs=int((sizes * (sizes - 1)).sum()) // 2,
        matching_pairs=int((counts * (counts - 1)).sum()) // 2,
        equal_sizes=bool(sizes.min() == sizes.max()),
        complete=complete,
        reviewers=_reviewer_counts(selection),
        weight_matrix=selection.distance.weights().tolist() if weighted else None,
        identities=_identities(selection) if paired else None,
    )


def _reviewer_counts(selection: Selection) -> tuple[ReviewerCounts, ...]:
    cells, categories = selection.labels.reviewer_cells, selection.scale.categories
    counts: list[dict[str, int]] = [{} for _ in selection.reviewer_names]
    for reviewer, category, count in zip(cells.rows, cells.columns, cells.counts, strict=True):
        counts[reviewer][categories[category]] = int(count)
    found = (
        ReviewerCounts(reviewer=name, labels=sum(own.values()), counts=own)
        for name, own in zip(selection.reviewer_names, counts, strict=True)
    )
    return tuple(sorted(found, key=lambda entry: natural_key(entry.reviewer)))


def _identities(selection: Selection) -> Identities:
    panel, names = selection.panel, selection.reviewer_names
    pairs = measure_pairs(panel)
    weights, defined = 1 - pairs.chance, ~np.isnan(pairs.kappa)
    columns = (pairs.first, pairs.second, pairs.agreement, pairs.chance, pairs.kappa)
    steps = [
        PairStep(
            reviewers=(min(names[a], names[b]), max(names[a], names[b])),
            agreement=agreement,
            chance=chance,
            kappa=None if isnan(kappa) else kappa,
            weight=1 - chance,
        )
        for a, b, agreement, chance, kappa in zip(*(c.tolist() for c in columns), strict=True)
    ]
    kappas, any_defined = pairs.kappa[defined], bool(defined.any())
    pooled, own = (1 - panel.terms(name).expected for name in ("fleiss", "conger"))
    return Identities(
        pairs=tuple(sorted(steps, key=lambda step: list(map(natural_key, step.reviewers)))),
        weighted_mean=float(np.average(kappas, weights=weights[defined])) if any_defined else None,
        plain_mean=float(kappas.mean()) if defined.all() else None,
        pooled_chance=pooled,
        spread=max(pooled - own, 0),
    )
