"""Cohen's kappa and the flags of every pair of reviewers who share an object."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from math import isnan

import numpy as np
from numpy.typing import ArrayLike

from annolab.core.columns import Column, Floats, Ints, Mask
from annolab.core.joins import kept
from annolab.stats.arrays import (
    Numbers,
    count_cells,
    distinct_rows,
    inner,
    join_chunks,
    keys_of,
    sum_at,
    sum_by,
)
from annolab.stats.coefficients import ALL_ALIKE, ONE_CATEGORY, Panel, kappas_of
from annolab.stats.distributions import student_quantile
from annolab.stats.estimates import ONE_GROUP, ONE_OBJECT, Estimate
from annolab.stats.interval import TINY, Spread, chance_moments, score_interval
from annolab.stats.meetings import Meetings, crowded_objects, meetings
from annolab.stats.screen import (
    FALSE_ALARM_RATE,
    Screen,
    allow_for_groups,
    pair_score_moments,
    screen_sums,
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Pairs:
    """Arrays with an entry per pair, ordered by reviewer codes, with `first` < `second`.

    A crowd has millions of pairs, so intervals are computed only for those asked for.
    """

    first: Ints
    second: Ints
    objects: Ints
    agreement: Floats
    chance: Floats
    kappa: Floats
    """NaN where undefined; `estimates` gives the reason."""
    screen: Screen
    one_category: Mask
    bounded: Mask
    """The pairs that can have an interval: the ones that `spread` describes."""
    spread: Spread

    def __len__(self) -> int:
        return len(self.first)

    def estimates(self, chosen: ArrayLike, level: float = 0.95) -> Column[Estimate]:
        """The kappas at the chosen positions, with default intervals.

        Pairs that share a few objects have few different tables, and each is estimated once.
        """
        positions = np.asarray(chosen, dtype=np.intp)
        bounded = self.bounded[positions]
        spread = self.spread.take(self._places_in_spread[positions[bounded]])
        kinds = np.full(len(positions), -1)
        firsts, kinds[bounded] = distinct_rows(spread.as_table())
        spread = spread.take(firsts)
        errors = np.column_stack([spread.se(), *score_interval(spread, level)]).tolist()
        traits = (self.agreement, self.chance, self.kappa, self.one_category, self.objects)
        rows = np.array([*(trait[positions] for trait in traits), kinds])
        firsts, codes = distinct_rows(np.fmin(rows, np.inf))  # NaN would not equal itself
        estimates = [
            _estimate(pa, pe, kappa, alike, objects, errors[int(kind)] if kind >= 0 else None)
            for pa, pe, kappa, alike, objects, kind in rows[:, firsts].T.tolist()
        ]
        return Column(codes, estimates)

    @cached_property
    def _places_in_spread(self) -> Ints:
        return np.cumsum(self.bounded) - 1

    def pooled_kappa(self) -> float | None:
        """One kappa for all pairs, each against its own chance; `None` if most met only once.

        A pair's chance leaves out each object's meeting with itself, which biases a small table.
        """
        sizes, observed = self.objects.astype(np.float64), 1 - self.agreement
        expected = inner(sizes, 1 - self.chance) - observed.sum()
        if 2 * np.count_nonzero(sizes == 1) > sizes.sum() or expected < TINY:
            return None
        return float(1 - inner(sizes - 1, observed) / expected)

    def below_target(self, target: float) -> Mask:
        """Whether each pair is clearly under the target, allowing for how many pairs there are."""
        level = 1 - FALSE_ALARM_RATE / max(len(self), 1)
        spread = self.spread
        # The variance at the target is at least its mixing term, so a pair with too few objects
        # to reject the target on that term alone needs no bisection. In a crowd that is nearly all.
        t = student_quantile(level, spread.units - 1)
        possible = (target - spread.kappa) * spread.pairable > t**2 * max(1 - target, 0)
        below = np.zeros(len(self), dtype=bool)
        _, highs = score_interval(spread.take(possible), level)
        below[np.flatnonzero(self.bounded)[possible]] = highs < target
        return below


def _estimate(
    pa: float, pe: float, kappa: float, one_category: bool, objects: int, errors: list[float] | None
) -> Estimate:
    if isnan(kappa):
        return Estimate(undefined=ONE_CATEGORY if one_category else ALL_ALIKE, pa=pa, pe=pe)
    if errors is None:
        reason = ONE_OBJECT if objects < 2 else ONE_GROUP
        return Estimate(value=kappa, no_interval=reason, pa=pa, pe=pe)
    se, low, high = errors
    return Estimate(value=kappa, se=se, ci=(low, high), pa=pa, pe=pe)


def measure_pairs(panel: Panel) -> Pairs:
    """Measure each pair on the objects both labelled, and screen it against the other pairs.

    Those who share only `crowded_objects` are no pair.
    """
    labels = panel.labels
    moments = allow_for_groups(labels, pair_score_moments(panel), _scores(panel))
    chunks = (_measure(panel, met, *moments) for met in _chunks(panel))
    found = join_chunks(chunks, _most_pairs(panel))
    bounded = found["bounded"]
    return Pairs(
        first=found["first"],
        second=found["second"],
        objects=found["objects"],
        agreement=found["agreement"],
        chance=found["chance"],
        kappa=found["kappa"],
        screen=Screen(objects=found["tested"], excess=found["excess"], p=found["p"]),
        one_category=found["one_category"],
        bounded=bounded,
        spread=Spread(
            kappa=found["kappa"][bounded],
            sums=found["sums"],
            unevenness=found["unevenness"],
            chance_variance=found["chance_variance"],
            inverse_size=np.broadcast_to(0.5, len(found["units"])),
            pairable=found["objects"][bounded].astype(np.float64),
            units=found["units"],
        ),
    )


def screened_pairs(
    panel: Panel, moments: tuple[Floats, Floats], measure: Callable[[Meetings], dict[str, Numbers]]
) -> tuple[dict[str, Numbers], Screen]:
    """Screen the pairs of a kind that has its own figures, which `measure` gives a chunk's pairs.

    See `pair_score_moments` for `moments`. The arrays gain `first`, `second` and `objects`.
    """
    moments = allow_for_groups(panel.labels, moments, _scores(panel))

    def chunk(met: Meetings) -> dict[str, Numbers]:
        score = sum_by(met.pairs, _scores_of(panel, met), len(met.first))
        objects = np.bincount(met.pairs, minlength=len(met.first))
        return {"objects": objects, **_screened(panel, met, score, *moments), **measure(met)}

    found = join_chunks(map(chunk, _chunks(panel)), _most_pairs(panel))
    return found, Screen(objects=found["tested"], excess=found["excess"], p=found["p"])


def _most_pairs(panel: Panel) -> int:
    labels = panel.labels
    (sizes,) = kept(~crowded_objects(labels), labels.per_object)
    return min(int(sizes @ sizes - sizes.sum()), labels.n_reviewers**2) // 2


def _chunks(panel: Panel) -> Iterable[Meetings]:
    """Give the panel's meetings, or one empty chunk if there are none."""
    if _most_pairs(panel):
        return meetings(panel.labels, crowded_objects(panel.labels))
    return [Meetings(**{field.name: np.zeros(0, np.intp) for field in fields(Meetings)})]


def _scores(panel: Panel) -> Iterator[tuple[Ints, Ints, Floats]]:
    """Each meeting's pair, object and score, a chunk at a time."""
    for met in _chunks(panel):
        yield met.pairs, met.objects, _scores_of(panel, met)


def _scores_of(panel: Panel, met: Meetings) -> Floats:
    """Each meeting's distance less its object's mean; 0 if the two cannot be compared."""
    distances = panel.distance.between(met.first_categories, met.second_categories)
    return np.where(np.isnan(distances), 0, distances - panel.disagreement[met.objects])


class _Tables:
    """The confusion tables of a chunk's pairs, as occupied cells, and their margins."""

    def __init__(self, panel: Panel, met: Meetings) -> None:
        distance, q = panel.distance, panel.distance.size
        self.size = size = len(met.first)
        self.cells = cells = count_cells(
            met.pairs, keys_of(met.first_categories, met.second_categories, q), size, q * q
        )
        self.objects = cells.row_sums(cells.counts)
        self.shares = cells.counts / self.objects[cells.rows]
        first = cells.columns // max(q, 1)
        second = cells.columns - first * q
        self.distances = distance.between(first, second)
        self.margins = margins = count_cells(
            np.tile(cells.rows, 2), np.concatenate([first, second]), size, q
        )
        self.first_at, self.second_at = np.split(margins.cell_of, 2)
        self.first_shares = sum_by(self.first_at, self.shares, len(margins.rows))
        self.second_shares = sum_by(self.second_at, self.shares, len(margins.rows))
        self.to_first = distance.within(margins, self.first_shares)
        self.to_second = distance.within(margins, self.second_shares)
        self.observed = cells.row_sums(self.shares * self.distances)
        self.expected = margins.row_sums(self.first_shares * self.to_second)


def _screened(
    panel: Panel, met: Meetings, score: Floats, variance: Floats, skew: Floats
) -> dict[str, Numbers]:
    """Name and test one chunk's pairs. `score` is by pair, and `variance` and `skew` by object."""

    def total(per_object: Numbers) -> Floats:
        return sum_at(met.pairs, per_object, met.objects, len(met.first))

    tested = total(panel.labels.has_colleagues).astype(np.int32)
    screen = screen_sums(
        panel, objects=tested, score=score, variance=total(variance), skew=total(skew), excess=score
    )
    return {
        "first": met.first.astype(np.int32),
        "second": met.second.astype(np.int32),
        "tested": tested,
        "excess": screen.excess,
        "p": screen.p,
    }


def _measure(panel: Panel, met: Meetings, variance: Floats, skew: Floats) -> dict[str, Numbers]:
    """Everything about one chunk's pairs."""
    tables = _Tables(panel, met)
    usual = sum_at(met.pairs, panel.disagreement, met.objects, tables.size)
    return {
        **_screened(panel, met, tables.objects * tables.observed - usual, variance, skew),
        "objects": tables.objects.astype(np.int32),
        "agreement": 1 - tables.observed,
        "chance": 1 - tables.expected,
        "kappa": kappas_of(tables.observed, tables.expected),
        "one_category": np.bincount(tables.margins.rows, minlength=tables.size) == 1,
        **_spread(panel, met, tables),
    }


def _spread(panel: Panel, met: Meetings, tables: _Tables) -> dict[str, Numbers]:
    """Which pairs can have an interval, and the parts of their `Spread`."""
    cells, margins = tables.cells, tables.margins
    # What a meeting adds to the two disagreements, times the pair's number of objects.
    a = tables.distances - tables.observed[cells.rows]
    b = tables.to_second[tables.first_at] + tables.to_first[tables.second_at]
    b -= 2 * tables.expected[cells.rows]
    counted_a = cells.counts * a
    products = [counted_a * a, counted_a * b, cells.counts * b * b]
    levels = [(tables.objects, [cells.row_sums(product) for product in products])]
    if panel.labels.groups is not None:
        groups = panel.labels.groups[met.objects]
        levels.append(_group_sums(met, groups, a[cells.cell_of], b[cells.cell_of]))
    units = levels[-1][0]
    bounded = (units >= 2) & (tables.expected >= TINY)
    keep = np.flatnonzero(bounded)
    scale = (tables.objects[keep] * tables.expected[keep]) ** -2.0
    sums = [[abc[keep] * scale * n[keep] / (n[keep] - 1) for abc in three] for n, three in levels]

    shares = (tables.first_shares + tables.second_shares) / 2
    to_both = (tables.to_first + tables.to_second) / 2
    mean = margins.row_sums(shares * to_both)[keep]
    row_square = margins.row_sums(shares * to_both**2)[keep]
    square = mean
    if panel.distance.squared is not panel.distance:
        square = margins.row_sums(shares * panel.distance.squared.within(margins, shares))[keep]
    unevenness, chance_variance = chance_moments(mean, row_square, square, 0.5)
    return {
        "bounded": bounded,
        "sums": np.array(sums),
        "unevenness": unevenness,
        "chance_variance": chance_variance,
        "units": units[keep],
    }


def _group_sums(met: Meetings, groups: Ints, a: Floats, b: Floats) -> tuple[Floats, list[Floats]]:
    """Each pair's number of groups, and its sums of products of the groups' totals."""
    cells = count_cells(met.pairs, groups, len(met.first), int(groups.max(initial=0)) + 1)
    a, b = sum_by(cells.cell_of, a, 0), sum_by(cells.cell_of, b, 0)
    return cells.row_sums(np.ones(len(a))), list(map(cells.row_sums, (a * a, a * b, b * b)))
