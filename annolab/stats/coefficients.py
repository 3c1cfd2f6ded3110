"""The six coefficients, which are 1 − observed / expected disagreement and differ in the last."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annolab.core.columns import Floats, Ints
from annolab.core.errors import UsageError
from annolab.stats.arrays import Cells, divide, inner, sum_at, sum_by, sum_in_chunks
from annolab.stats.interval import TINY, Spread, chance_moments, moments_of_shares
from annolab.stats.labels import CodedLabels
from annolab.stats.weights import Distance

COEFFICIENTS = ("percent", "conger", "fleiss", "gwet", "bp", "alpha")
MAX_IMBALANCE = 1.5
_FEWEST_IN_PART = 10  # pairable objects
NOTHING_SHARED = "no object was labelled by two reviewers"
ONE_CATEGORY = "only one category was used, so agreement cannot be told from chance"
ALL_ALIKE = "the weights treat the categories used as one, so agreement cannot be told from chance"


@dataclass(frozen=True, kw_only=True, eq=False)
class ReviewerChance:
    """Conger's chance term, in which every reviewer keeps their own category shares."""

    expected: float
    to_others: Floats
    """For each (reviewer, category) cell, its distance summed over the other reviewers' shares."""
    per_reviewer: Floats
    """The mean of that over each reviewer's labels."""


def reviewer_chance(cells: Cells, counts: Floats, distance: Distance) -> ReviewerChance:
    """Average over pairs of reviewers, given a count for each (reviewer, category) cell."""
    totals = cells.row_sums(counts)
    shares = counts / np.maximum(totals, 1)[cells.rows]
    everyone = distance.times(sum_by(cells.columns, shares, distance.size))
    to_others = everyone[cells.columns] - distance.within(cells, shares)
    per_reviewer = cells.row_sums(shares * to_others)
    present = int(np.count_nonzero(totals))
    return ReviewerChance(
        expected=float(per_reviewer.sum()) / max(present * (present - 1), 1),
        to_others=to_others,
        per_reviewer=per_reviewer,
    )


def pooled_chance(shares: Floats, distance: Distance) -> tuple[float, Floats]:
    """Fleiss' and Krippendorff's term, and each category's expected distance."""
    per_category = distance.times(shares)
    return inner(shares, per_category), per_category


def gwet_chance(shares: Floats, distance: Distance) -> tuple[float, Floats]:
    """Gwet's term, and each category's part in it."""
    scale = (1 - distance.mean) * divide(distance.size, distance.size - 1)
    per_category = 1 - scale * (1 - shares)
    return inner(shares, per_category), per_category


@dataclass(frozen=True, kw_only=True, eq=False)
class Terms:
    """A coefficient's two disagreements, and what each object adds to them (summing to zero)."""

    observed: float
    expected: float
    to_observed: Floats
    to_expected: Floats
    shares: Floats
    """The category shares under which the interval imagines further objects."""
    distance: Distance
    correction: float = 1.0
    """Krippendorff's factor on the observed disagreement of a small sample."""

    @property
    def value(self) -> float:
        return 1 - self.correction * self.observed / self.expected

    def influence(self) -> Floats:
        """How much each object moves the coefficient."""
        return (self.to_expected * self.observed / self.expected - self.to_observed) / self.expected


class Panel:
    """Labels under one distance. The work that statistics share is done once, on first use.

    An object with a single label counts towards category shares, and not towards agreement.

    >>> from annolab.stats.labels import code_labels
    >>> panel = Panel(code_labels([0, 0, 1, 1, 2, 2], [0, 1] * 3, [0, 0, 1, 1, 0, 1], 2))
    >>> round(panel.terms("conger").value, 4)
    0.4
    """

    def __init__(self, labels: CodedLabels, distance: Distance | None = None) -> None:
        self.labels = labels
        self.distance = distance or Distance(labels.n_categories)
        self._terms: dict[str, Terms] = {}

    @property
    def ordered_pairs(self) -> Floats:
        """m(m−1) for each object with m labels."""
        return self.labels.per_object * (self.labels.per_object - 1.0)

    @property
    def to_rest(self) -> Floats:
        """For each (object, category) cell, one such label's summed distance to the others."""
        cells = self.labels.object_cells
        return self.distance.within(cells, cells.counts)

    @cached_property
    def disagreement(self) -> Floats:
        """The mean distance between two labels of each object; 0 where it has one label."""
        return self.mean_between(self.distance)

    def mean_between(self, distance: Distance) -> Floats:
        """The same under any distance."""
        means = np.empty(self.labels.n_objects)
        for objects, cells in self.labels.object_cells.parts():
            sums = cells.row_sums(cells.counts * distance.within(cells, cells.counts))
            sizes = self.labels.per_object[objects]
            means[objects] = divide(sums, sizes * (sizes - 1.0))
        return means

    @cached_property
    def reviewer_chance(self) -> ReviewerChance:
        cells = self.labels.reviewer_cells
        return reviewer_chance(cells, cells.counts, self.distance)

    @property
    def chance_disagreement(self) -> float:
        """What a pair's or a reviewer's excess is a share of."""
        return self.reviewer_chance.expected

    @property
    def cell_shares(self) -> Floats:
        """Each (object, category) cell's share of its object's labels."""
        cells = self.labels.object_cells
        return cells.counts / self.labels.per_object[cells.rows]

    def undefined(self, name: str) -> str | None:
        """Why a coefficient has no value, or None if it has one."""
        if name not in COEFFICIENTS:
            raise UsageError(
                f'There is no coefficient called "{name}".',
                f"Choose from {', '.join(COEFFICIENTS)}.",
            )
        if self.labels.n_pairable == 0:
            return NOTHING_SHARED
        if name == "percent":
            return None
        if self.distance.size < 2:
            return ONE_CATEGORY
        terms = self.terms(name)
        if terms.expected >= TINY:
            return None
        used = terms.shares if name == "alpha" else self.labels.per_category
        return ONE_CATEGORY if np.count_nonzero(used) < 2 else ALL_ALIKE

    def terms(self, name: str) -> Terms:
        """The parts of a coefficient. At least one object must be pairable."""
        if name not in self._terms:
            for large in ("fleiss", "gwet"):  # they never lead, so are seldom asked for again
                self._terms.pop(large, None)
            self._terms[name] = self._alpha() if name == "alpha" else self._kappa(name)
        return self._terms[name]

    def influence(self, name: str) -> tuple[Ints, Floats]:
        """The ids of the independent units, and each one's influence on a figure."""
        labels, influence = self.labels, self.terms(name).influence()
        if labels.groups is None:
            return labels.unit_ids, influence
        return np.unique(labels.unit_ids), sum_by(labels.groups, influence, 0)

    def _kappa(self, name: str) -> Terms:
        labels = self.labels
        if name == "conger":
            expected, to_expected = self._by_reviewer()
        elif name in ("fleiss", "gwet"):
            expected, to_expected = self._by_object(name)
        else:
            expected = 1.0 if name == "percent" else self.distance.mean
            to_expected = np.broadcast_to(0.0, labels.n_objects)
        pooled = name in ("conger", "fleiss")
        counts = labels.per_category if pooled else np.ones(labels.n_categories)
        observed, to_observed = self._observed
        return Terms(
            observed=observed,
            expected=expected,
            to_observed=to_observed,
            to_expected=to_expected,
            shares=counts / counts.sum(),
            distance=self.distance,
        )

    @cached_property
    def _observed(self) -> tuple[float, Floats]:
        return weighted_mean(self.disagreement, self.labels.pairable.astype(np.float64))

    def _by_reviewer(self) -> tuple[float, Floats]:
        labels, cells, chance = self.labels, self.labels.reviewer_cells, self.reviewer_chance
        pairs = labels.n_reviewers * (labels.n_reviewers - 1) / 2
        per_cell = chance.to_others - chance.per_reviewer[cells.rows]
        per_cell /= labels.per_reviewer[cells.rows] * pairs
        return chance.expected, sum_at(labels.objects, per_cell, cells.locate(), labels.n_objects)

    @cached_property
    def _mean_shares(self) -> Floats:
        labels = self.labels
        cells = labels.object_cells

        def shares(part: slice) -> Floats:
            return cells.counts[part] / labels.per_object[cells.rows[part]]

        return sum_in_chunks(cells.columns, shares, labels.n_categories) / labels.n_objects

    def _by_object(self, name: str) -> tuple[float, Floats]:
        cells = self.labels.object_cells
        chance = gwet_chance if name == "gwet" else pooled_chance
        expected, per_category = chance(self._mean_shares, self.distance)
        per_object = cells.times(per_category)
        per_object /= self.labels.per_object
        per_object -= expected
        per_object *= 2 / self.labels.n_objects
        return expected, per_object

    def _alpha(self) -> Terms:
        labels, cells = self.labels, self.labels.object_cells
        sizes = np.where(labels.pairable, labels.per_object, 0.0)
        total = float(sizes.sum())
        shares = labels.pairable_per_category / total
        expected, per_category = pooled_chance(shares, self.distance)
        to_expected = (cells.times(per_category) * labels.pairable - sizes * expected) * (2 / total)
        observed, to_observed = weighted_mean(self.disagreement, sizes)
        return Terms(
            observed=observed,
            expected=expected,
            to_observed=to_observed,
            to_expected=to_expected,
            shares=shares,
            distance=self.distance,
            correction=1 - 1 / total,
        )

    def spread(self, name: str, terms: Terms | None = None) -> Spread:
        """What the default interval needs, for a defined coefficient with two units or more.

        `terms` replaces the panel's own, for the same objects under merged categories.
        """
        labels = self.labels
        terms = terms or self.terms(name)
        a, b = terms.to_observed, terms.to_expected
        # Alpha leaves single-label objects out altogether; the others count them in the shares.
        sums = [_sums(terms, a, b, labels.n_pairable if name == "alpha" else labels.n_objects)]
        if labels.groups is not None:
            a, b = sum_by(labels.groups, a, 0), sum_by(labels.groups, b, 0)
            sums.append(_sums(terms, a, b, labels.n_pairable_groups if name == "alpha" else len(a)))
        inverse_size, inverse_pairs = self._inverse_sizes
        mean, row_square, square = moments_of_shares(terms.shares, terms.distance)
        unevenness, chance_variance = chance_moments(mean, row_square, square, inverse_pairs)
        return Spread(
            kappa=np.array([terms.value]),
            sums=np.array(sums)[..., None],
            unevenness=unevenness,
            chance_variance=chance_variance,
            inverse_size=np.array([inverse_size]),
            pairable=np.array([float(labels.n_pairable)]),
            units=np.array([float(labels.n_pairable_groups)]),
        )

    @cached_property
    def _inverse_sizes(self) -> tuple[float, float]:
        frequency = np.bincount(self.labels.per_object)[2:] / self.labels.n_pairable
        sizes = np.arange(2.0, len(frequency) + 2)
        return inner(frequency, 1 / sizes), inner(frequency, 1 / (sizes * (sizes - 1)))


def kappas_of(observed: Floats, expected: Floats) -> Floats:
    """1 − observed / expected disagreement, and NaN where next to none is expected."""
    return 1 - divide(observed, np.where(expected >= TINY, expected, 0), np.nan)


def weighted_mean(values: Floats, weights: Floats) -> tuple[float, Floats]:
    """A weighted mean, and what each value's departure adds to it."""
    total = float(weights.sum())
    mean = inner(values, weights) / total
    added = values - mean
    added *= weights
    added /= total
    return mean, added


def _sums(terms: Terms, a: Floats, b: Floats, units: int) -> Floats:
    c = terms.correction
    products = np.array([inner(a, a), inner(a, b) / c, inner(b, b) / c**2])
    return np.asarray(products * (units / (units - 1) / terms.expected**2))


def imbalance(labels: CodedLabels) -> float:
    """How uneven the workloads are: 1 when all reviewers gave equally many labels."""
    if labels.n_labels == 0:
        return 1.0
    return float(labels.per_reviewer.mean() * (1 / labels.per_reviewer).mean())


def headline(*rounds: CodedLabels, parts: Iterable[CodedLabels] = ()) -> str:
    """The coefficient to lead with: Conger's kappa, or alpha if any round's workloads are uneven.

    Conger's chance term counts reviewers equally while observed agreement follows the labels, so
    under uneven workloads the two describe different people. One coefficient must also suit the
    `parts` of those rounds that are measured by themselves, unless they are tiny.
    """
    judged = (*rounds, *(part for part in parts if part.n_pairable >= _FEWEST_IN_PART))
    uneven = any(imbalance(labels) > MAX_IMBALANCE + TINY for labels in judged)
    return "alpha" if uneven else "conger"
