"""Resampling of whole objects, or whole groups, by giving each a weight instead of copying it."""

from collections.abc import Sequence

import numpy as np

from annolab.core.columns import Floats, Ints
from annolab.stats.arrays import inner
from annolab.stats.coefficients import Panel, gwet_chance, pooled_chance, reviewer_chance
from annolab.stats.interval import TINY

SAMPLES = 2000


class _Totals:
    """Totals by column of a sparse objects × columns table, under changing object weights."""

    def __init__(self, objects: Ints, columns: Ints, size: int) -> None:
        self.order = np.argsort(columns, kind="stable")
        self.objects = objects[self.order]
        self.used, self.starts = np.unique(columns[self.order], return_index=True)
        self.size = size

    def of(self, entries: Floats) -> Floats:
        totals = np.zeros(self.size)
        totals[self.used] = np.add.reduceat(entries, self.starts)
        return totals


class _Resampler:
    def __init__(self, panel: Panel, names: Sequence[str]) -> None:
        labels, cells = panel.labels, panel.labels.object_cells
        self.panel, self.names = panel, names
        self.pairable = labels.pairable.astype(np.float64)
        self.label_disagreement = panel.disagreement * labels.per_object
        self.by_category = _Totals(cells.rows, cells.columns, labels.n_categories)
        self.cell_shares = panel.cell_shares[self.by_category.order]
        self.cell_counts = (cells.counts * self.pairable[cells.rows])[self.by_category.order]
        cells = labels.reviewer_cells
        self.by_reviewer = _Totals(labels.objects, cells.cell_of, len(cells.counts))

    def disagreements(self, times: Floats) -> dict[str, tuple[float, float]]:
        """Observed and expected disagreement when each object is drawn so many times."""
        panel, distance = self.panel, self.panel.distance
        n_pairable = inner(times, self.pairable)
        if n_pairable == 0:
            return {}
        observed = inner(times, panel.disagreement) / n_pairable
        found = {"percent": (observed, 1.0), "bp": (observed, distance.mean)}
        if "conger" in self.names:
            counts = self.by_reviewer.of(times.take(self.by_reviewer.objects, mode="clip"))
            chance = reviewer_chance(panel.labels.reviewer_cells, counts, distance)
            found["conger"] = observed, chance.expected
        cell_times = times.take(self.by_category.objects, mode="clip")
        if "fleiss" in self.names or "gwet" in self.names:
            totals = self.by_category.of(cell_times * self.cell_shares)
            shares = totals / totals.sum()
            found["fleiss"] = observed, pooled_chance(shares, distance)[0]
            found["gwet"] = observed, gwet_chance(shares, distance)[0]
        if "alpha" in self.names:
            totals = self.by_category.of(cell_times * self.cell_counts)
            total = float(totals.sum())
            observed = (1 - 1 / total) * inner(times, self.label_disagreement) / total
            found["alpha"] = observed, pooled_chance(totals / total, distance)[0]
        return found


def resample(
    panel: Panel, names: Sequence[str], rng: "np.random.Generator", samples: int = SAMPLES
) -> dict[str, Floats]:
    """Each coefficient's value in every resample where it is defined."""
    groups = panel.labels.groups
    units = panel.labels.n_objects if groups is None else int(groups.max()) + 1
    resampler = _Resampler(panel, names)
    values: dict[str, list[float]] = {name: [] for name in names}
    for _ in range(samples):
        times = np.bincount(rng.integers(units, size=units), minlength=units).astype(np.float64)
        found = resampler.disagreements(times if groups is None else times[groups])
        for name, (observed, expected) in found.items():
            if name in values and expected >= TINY:
                values[name].append(1 - observed / expected)
    return {name: np.array(drawn) for name, drawn in values.items()}
