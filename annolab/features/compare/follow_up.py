"""How the boundaries that the team discussed fared on fresh objects."""

from collections import Counter
from dataclasses import dataclass
from math import sqrt

import numpy as np

from annolab.core.columns import Floats
from annolab.core.study import RoundLabels
from annolab.core.text import natural_key
from annolab.stats.arrays import densify, sum_by
from annolab.stats.comparison import MIN_OBJECTS
from annolab.stats.distributions import student_quantile
from annolab.stats.labels import CodedLabels
from annolab.study.lineage import in_scheme
from annolab.study.rulings import discussed
from annolab.study.selection import Selection

_MOST = 20


@dataclass(frozen=True, slots=True, kw_only=True)
class DiscussedBoundary:
    """Two categories between which a ruled object of the earlier round was most split.

    A rate is the chance that two reviewers of a fresh object give one of the two each.
    `outcome` is `fell`, `rose`, `unclear`, or `merged` if they are one category now.
    """

    categories: tuple[str, str]
    rulings: int
    clauses: tuple[str, ...]  # that those rulings cite
    outcome: str
    before: float | None = None
    after: float | None = None
    ci: tuple[float, float] | None = None  # of the change


def follow_up(
    selection: Selection, earlier: RoundLabels, baseline: CodedLabels, fresh: CodedLabels
) -> tuple[DiscussedBoundary, ...]:
    """Measure each discussed boundary in both rounds, the most ruled on first.

    `selection` codes the two rounds, beginning with the rows of `earlier`.
    """
    history, first = selection.history, selection.rounds[0]
    rulings = {r.object_id: r for r in discussed(history.rulings([first]))}
    rows = np.flatnonzero(np.isin(earlier.objects, list(rulings)))
    names = in_scheme(history, earlier.answers, first, first) if len(rows) else []
    if not all(isinstance(name, str) for name in names):
        return ()  # only single categories have one boundary
    given: dict[int, Counter[str]] = {}
    codes: dict[str, int] = {}
    for row in rows.tolist():
        name = str(names[earlier.blind[row]])
        given.setdefault(int(earlier.objects[row]), Counter())[name] += 1
        codes[name] = int(selection.labels.categories[row])
    scale = selection.scale.categories
    cited: dict[tuple[tuple[str, str], tuple[int, int]], list[str | None]] = {}
    for object_id, counts in given.items():
        ruling = rulings[object_id]
        sides = sorted(counts, key=lambda name: (-counts[name], name != ruling.answer, name))[:2]
        if len(sides) == 2:
            one, other = sorted(codes[name] for name in sides)
            # Ids can change hands, so two categories go by the names that the comparison uses.
            pair = (scale[one], scale[other]) if one != other else (min(sides), max(sides))
            cited.setdefault((pair, (one, other)), []).append(ruling.clause)
    ranked = sorted(cited, key=lambda boundary: (-len(cited[boundary]), boundary))[:_MOST]
    return tuple(
        _measured(*boundary, cited[boundary], (baseline, fresh), selection.options.level)
        for boundary in ranked
    )


def _measured(
    pair: tuple[str, str],
    codes: tuple[int, int],
    cited: list[str | None],
    sets: tuple[CodedLabels, CodedLabels],
    level: float,
) -> DiscussedBoundary:
    clauses = tuple(sorted({clause for clause in cited if clause}, key=natural_key))
    one, other = codes
    if one == other:
        return DiscussedBoundary(
            categories=pair, rulings=len(cited), clauses=clauses, outcome="merged"
        )
    (before, spread, units), (after, later_spread, later_units) = (
        _rate(labels, one, other) for labels in sets
    )
    ci, outcome = None, "unclear"
    if before is not None and after is not None and min(units, later_units) >= MIN_OBJECTS:
        quantile = student_quantile(level, min(units, later_units) - 1).item()
        reach = quantile * sqrt(spread + later_spread)
        ci = (after - before - reach, after - before + reach)
        outcome = "fell" if ci[1] < 0 else "rose" if ci[0] > 0 else "unclear"
    return DiscussedBoundary(
        categories=pair,
        rulings=len(cited),
        clauses=clauses,
        outcome=outcome,
        before=before,
        after=after,
        ci=ci,
    )


def _rate(labels: CodedLabels, one: int, other: int) -> tuple[float | None, float, int]:
    """Return the mean over objects, its variance, and how many independent units it rests on."""
    pairable = labels.pairable
    if not pairable.any():
        return None, 0.0, 0

    def times(category: int) -> Floats:
        own = labels.objects[labels.categories == category]
        return np.bincount(own, minlength=labels.n_objects)[pairable].astype(float)

    sizes = labels.per_object[pairable].astype(float)
    rates = 2 * times(one) * times(other) / (sizes * (sizes - 1))
    deviations = rates - rates.mean()
    if labels.groups is not None:
        deviations = sum_by(densify(labels.groups[pairable])[1], deviations, 0)
    count = len(deviations)
    variance = (deviations**2).sum() / len(rates) ** 2 * count / max(count - 1, 1)
    return float(rates.mean()), float(variance), count
