"""Each reviewer's recent category shares and pace. They describe, and raise no alarm."""

from dataclasses import dataclass

import numpy as np

from annolab.features.monitor.timeline import Timeline
from annolab.stats.arrays import divide, positions_by_code

_CLEAR = 4  # standard errors, beyond which a share is no accident among a team's many


@dataclass(frozen=True, slots=True, kw_only=True)
class Share:
    """How often a reviewer used a category, and how often everybody else did."""

    own: float
    colleagues: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Habits:
    """One reviewer's labels in some days."""

    labels: int
    shares: dict[str, Share]  # of the categories that they used
    overused: str | None  # the category furthest above colleagues' share, if clearly above
    pace: float | None  # their median duration as a multiple of the median colleague's


def habits(line: Timeline, days: int) -> dict[int, Habits]:
    """Describe the reviewers who labelled in so many days up to the last, by their codes."""
    selection, recent = line.selection, line.days > line.days.max() - days
    labels, names = line.labels.subset(recent), selection.scale.categories
    sizes = labels.per_reviewer[:, None]
    counts = np.zeros((labels.n_reviewers, len(names)))
    if names:
        uses = selection.kind.measure.habits(selection.narrowed(labels))
        places = np.searchsorted(labels.reviewer_ids, uses.reviewer_ids)
        cells = uses.reviewer_cells
        counts[places[cells.rows], cells.columns] = cells.counts
    rest, pooled = labels.n_labels - sizes, counts.sum(axis=0) / labels.n_labels
    own, others = counts / sizes, divide(counts.sum(axis=0) - counts, rest)
    # A rare category is given the variance of a common one: one stray label is no habit.
    variance = np.maximum(pooled * (1 - pooled), 0.1) * (1 / sizes + divide(1, rest, np.inf))
    gaps = np.where(own - others > _CLEAR * np.sqrt(variance), own - others, 0)

    timed = recent & ~np.isnan(line.durations)
    durations = line.durations[timed]
    groups = positions_by_code(labels.reviewers[timed[recent]], len(sizes))
    medians = np.array([np.median(durations[at]) if len(at) else np.nan for at in groups])
    known = ~np.isnan(medians)

    def pace(at: int) -> float | None:
        theirs = np.delete(medians, at)[np.delete(known, at)]
        usual = np.median(theirs) if known[at] and len(theirs) else 0
        return float(medians[at] / usual) if usual else None

    codes = np.searchsorted(line.labels.reviewer_ids, labels.reviewer_ids).tolist()
    return {
        code: Habits(
            labels=int(sizes[at, 0]),
            shares={
                names[c]: Share(own=float(own[at, c]), colleagues=float(others[at, c]))
                for c in np.flatnonzero(counts[at]).tolist()
            },
            overused=names[int(gaps[at].argmax())] if gaps[at].any() else None,
            pace=pace(at),
        )
        for at, code in enumerate(codes)
    }
