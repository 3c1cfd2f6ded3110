"""The textbook figures for scores: the six classic ICCs, and Bland and Altman's limits."""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from annolab.core.columns import Floats, Ints
from annolab.stats.arrays import inner, starts_of, sum_by
from annolab.stats.distributions import f_quantile, f_tail, student_quantile
from annolab.stats.estimates import Estimate
from annolab.stats.icc import ScorePanel
from annolab.stats.interval import TINY
from annolab.stats.labels import CodedLabels
from annolab.stats.means import Figure, means_by

LIMIT = 1.96  # standard deviations, which hold 95% of normal differences


@dataclass(frozen=True, slots=True, kw_only=True)
class ClassicIcc(Estimate):
    """An ICC with its F interval and its test against zero."""

    f: float
    df: tuple[int, int]


@dataclass(frozen=True, slots=True, kw_only=True)
class Classic:
    """One-way, absolute and consistency ICCs, of one score and of the mean of all k."""

    objects: int  # those that every reviewer scored
    icc_1_1: ClassicIcc
    icc_a_1: ClassicIcc
    icc_c_1: ClassicIcc
    icc_1_k: ClassicIcc
    icc_a_k: ClassicIcc
    icc_c_k: ClassicIcc


def classic_iccs(panel: ScorePanel, level: float) -> Classic | None:
    """Give McGraw and Wong's (1996) figures on the complete objects, if their F is defined."""
    labels, x = panel.labels, panel.standard
    complete = labels.per_object == labels.n_reviewers
    n, k, rows = int(complete.sum()), labels.n_reviewers, complete[labels.objects]
    if min(n, k) < 2:
        return None
    means, reviewers = panel.object_means[complete], labels.reviewers[rows]
    within = (x - panel.object_means[labels.objects])[rows]
    biases = sum_by(reviewers, within, k) / n
    residuals = within - biases[reviewers]
    between, of_reviewers = k * float(means.var(ddof=1)), n * inner(biases, biases) / (k - 1)
    one_way, two_way = (n - 1, n * (k - 1)), (n - 1, (n - 1) * (k - 1))
    error = inner(residuals, residuals) / two_way[1]
    if min(between, error) < TINY**2:
        return None

    def both(f: float, df: tuple[int, int], *figures: float) -> tuple[ClassicIcc, ClassicIcc]:
        """Step a value and its bounds up to the mean of k, by Spearman and Brown's formula."""
        stepped = [k * r / max(1 + (k - 1) * r, TINY) for r in figures]
        single, mean = (
            ClassicIcc(value=value, ci=(low, high), f=f, df=df, p=f_tail(f, *df))
            for value, low, high in (figures, stepped)
        )
        return single, mean

    def by_ratio(f: float, df: tuple[int, int]) -> tuple[ClassicIcc, ClassicIcc]:
        ratios = f, f / f_quantile(level, *df), f * f_quantile(level, *df[::-1])
        return both(f, df, *((ratio - 1) / (ratio + k - 1) for ratio in ratios))

    def absolute(objects: float) -> float:
        return n * (objects - error) / (k * of_reviewers + (k * n - k - n) * error + n * objects)

    icc = absolute(between)
    a, b = k * icc * of_reviewers, (n * (1 + (k - 1) * icc) - k * icc) * error
    freedom = (a + b) ** 2 / (a * a / (k - 1) + b * b / two_way[1])  # Satterthwaite's
    low = absolute(between / f_quantile(level, n - 1, freedom))
    high = absolute(between * f_quantile(level, freedom, n - 1))
    icc_1_1, icc_1_k = by_ratio(between * one_way[1] / inner(within, within), one_way)
    icc_a_1, icc_a_k = both(between / error, two_way, icc, low, high)
    icc_c_1, icc_c_k = by_ratio(between / error, two_way)
    return Classic(
        objects=n,
        icc_1_1=icc_1_1,
        icc_a_1=icc_a_1,
        icc_c_1=icc_c_1,
        icc_1_k=icc_1_k,
        icc_a_k=icc_a_k,
        icc_c_k=icc_c_k,
    )


def biases_by(
    rows: Ints, differences: Floats, groups: Ints | None, n_rows: int, level: float
) -> list[tuple[Figure, float | None]]:
    """Give each row's mean difference with its t interval, and the standard deviation."""
    found = means_by(rows, differences, groups, n_rows)
    halves = student_quantile(level, found.freedom.astype(int)) * np.sqrt(found.variances)
    squares = sum_by(rows, np.square(differences - found.means[rows]), n_rows)
    columns = found.sizes, found.units, found.means, halves, squares
    return [
        (
            Figure(value=mean if n else None, ci=(mean - half, mean + half) if units > 1 else None),
            sqrt(square / (n - 1)) if n > 1 else None,
        )
        for n, units, mean, half, square in zip(*(one.tolist() for one in columns), strict=True)
    ]


def limits_of_agreement(bias: float, sd: float, n: int, level: float) -> tuple[Figure, Figure]:
    """Give Bland and Altman's (1999) limits, each with its interval."""
    half = float(student_quantile(level, n - 1)[0]) * sd * sqrt(1 / n + LIMIT**2 / (2 * (n - 1)))
    lower, upper = (
        Figure(value=limit, ci=(limit - half, limit + half))
        for limit in (bias - LIMIT * sd, bias + LIMIT * sd)
    )
    return lower, upper


def median_scores(labels: CodedLabels, scores: Floats) -> Floats:
    """Give each object the median of its labels' scores."""
    ordered, sizes = scores[np.lexsort((scores, labels.objects))], labels.per_object
    starts = starts_of(sizes)
    return np.asarray((ordered[starts + (sizes - 1) // 2] + ordered[starts + sizes // 2]) / 2)
