"""Figures for two reviewers. Each function takes a panel of the objects that both labelled."""

from dataclasses import replace
from math import sqrt

import numpy as np

from annolab.core.columns import Floats, Ints
from annolab.stats.arrays import inner
from annolab.stats.coefficients import Panel
from annolab.stats.distributions import normal_quantile, normal_tail
from annolab.stats.estimates import Estimate, estimate
from annolab.stats.interval import TINY
from annolab.stats.labels import CodedLabels


def answers(labels: CodedLabels) -> Ints:
    """Shape (2, objects): each reviewer's category for each object."""
    table = np.empty((2, labels.n_objects), dtype=np.intp)
    table[labels.reviewers, labels.objects] = labels.categories
    return table


def confusion(labels: CodedLabels) -> Ints:
    """Object counts by the first reviewer's category (rows) and the second's (columns)."""
    first, second = answers(labels)
    size = labels.n_categories
    return np.bincount(first * size + second, minlength=size * size).reshape(size, size)


def cohen_classic(panel: Panel, level: float = 0.95) -> Estimate:
    """Kappa ± z errors of Fleiss, Cohen and Everitt (1969), as textbooks print it."""
    found = estimate(panel, level=level, method="classic")
    if found.value is None or found.se is None:
        return found
    n = panel.labels.n_objects
    se = found.se * sqrt((n - 1) / n)
    margin = normal_quantile(level) * se
    bounds = found.value - margin, min(1.0, found.value + margin)
    return replace(found, se=se, ci=bounds, p=None)


def against_chance(panel: Panel) -> tuple[float, float] | None:
    """z and the two-sided p for "they agree by chance alone"; None if chance leaves no choice."""
    if panel.undefined("conger"):
        return None
    labels, distance, terms = panel.labels, panel.distance, panel.terms("conger")
    n = labels.n_objects
    first, second = (np.bincount(row, minlength=distance.size) / n for row in answers(labels))

    def mean_square(own: Floats, other: Floats) -> float:
        return inner(own, distance.times(other) ** 2)

    square = inner(first, distance.squared.times(second))
    variance = square - mean_square(first, second) - mean_square(second, first) + terms.expected**2
    if variance <= TINY * square + 1e-15:
        return None
    z = terms.value * terms.expected * sqrt(n / variance)
    return z, 2 * float(normal_tail(abs(z)))


def pabak(agreement: float, n_categories: int) -> float | None:
    """Prevalence- and bias-adjusted kappa, from unweighted agreement."""
    return (n_categories * agreement - 1) / (n_categories - 1) if n_categories > 1 else None
