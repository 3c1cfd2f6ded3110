"""The labels to look at again, the most doubtful first."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any

import numpy as np

from annolab.core.columns import MISSING, Floats, Ints, Mask
from annolab.features.monitor.timeline import Scores, Timeline, date_of
from annolab.render.result import NOT_JSON, json_fields, json_key
from annolab.stats.arrays import slices
from annolab.stats.drift import RECENT_WEEKS, WEEKS, risks

_RISK_WEEKS = 13


@dataclass(frozen=True, slots=True, kw_only=True)
class Doubt:
    """A label that may be wrong."""

    name: str = field(metadata=json_key("object"))
    object_id: int = field(metadata=NOT_JSON)  # the study's
    round_name: str = field(metadata=json_key("round"))
    day: date
    reviewer: str
    label: str
    risk: float  # the disagreement to expect from this reviewer on this category
    disputed_by: tuple[str, ...]  # of `colleagues`, `model` and `second opinion`
    weight: float = field(metadata=NOT_JSON)  # by which it is ranked

    def row(self) -> dict[str, Any]:
        return json_fields(self) | {"disputed_by": "; ".join(self.disputed_by)}


class Doubts:
    """Ranks labels by their risk, plus their distance from whatever disputes them."""

    def __init__(self, line: Timeline, colleagues: Scores) -> None:
        self.line = line
        self._disputes = {
            "colleagues": colleagues,
            "model": line.against_models,
            "second opinion": line.against(
                np.where(line.labels.per_object == 1, line.second, MISSING)
            ),
        }
        rows, values = colleagues.where(line.weeks[colleagues.rows] >= WEEKS - _RISK_WEEKS)
        categories, size = line.categories
        scored = line.labels.reviewers[rows], categories[rows]
        self._risks = risks(scored, values, (line.labels.n_reviewers, size))

    def lone(self, top: int | None) -> list[Doubt]:
        """List the last four weeks' labels that nobody else has looked at."""
        line = self.line
        alone = line.alone & ~line.ruled
        return self.ranked(alone[line.labels.objects] & (line.weeks >= WEEKS - RECENT_WEEKS), top)

    def overturned(self) -> list[Doubt]:
        """List the labels from which a second opinion differs, until there is a ruling."""
        line, (rows, values) = self.line, self._disputes["second opinion"]
        chosen = np.zeros(line.labels.n_labels, bool)
        chosen[rows[values > 0]] = True
        return self.ranked(chosen & ~line.ruled[line.labels.objects], None)

    def of_reviewer(self, code: int, start: date | None) -> Mask:
        """Mark a reviewer's labels with no ruling, from a day on or else of the last four weeks."""
        line = self.line
        first = (start - line.start_of(0)).days // 7 if start else WEEKS - RECENT_WEEKS
        own = (line.labels.reviewers == code) & (line.weeks >= first)
        return np.asarray(own & ~line.ruled[line.labels.objects])

    def ranked(self, chosen: Mask, top: int | None) -> list[Doubt]:
        line, labels, rows = self.line, self.line.labels, np.flatnonzero(chosen)
        selection = line.selection
        if top is not None and top < len(rows):  # only the contenders are looked at closely
            weights = np.concatenate([self._weigh(rows[at])[2] for at in slices(len(rows))])
            weights.round(12, out=weights)
            rows = rows[weights >= np.partition(weights, -top - 1)[-top - 1]]
        risk, apart, weights = self._weigh(rows)
        ids = labels.object_ids[labels.objects[rows]]
        order = np.lexsort((ids, -line.days[rows], -weights.round(12)))[:top]
        return [
            Doubt(
                name=name,
                object_id=int(ids[at]),
                round_name=str(line.rounds.at(row)),
                day=date_of(line.days[row]),
                reviewer=line.names[labels.reviewers[row]],
                label=selection.kind.in_words(selection.answers[labels.categories[row]]),
                risk=float(risk[at]),
                disputed_by=tuple(source for source, values in apart.items() if values[at] > 0),
                weight=float(weights[at]),
            )
            for at, row, name in zip(
                order, rows[order], selection.study.names(ids[order]), strict=True
            )
        ]

    def _weigh(self, rows: Ints) -> tuple[Floats, dict[str, Floats], Floats]:
        """Return some labels' risks, their distances from each source, and the sums of those."""
        line = self.line
        risk = self._risks[line.labels.reviewers[rows], line.categories[0][rows]]
        apart = {name: _values_at(scores, rows) for name, scores in self._disputes.items()}
        return risk, apart, risk + sum(apart.values())


def _values_at(scores: Scores, rows: Ints) -> Floats:
    """Look up some rows' scores, which are 0 where there is none."""
    if not len(scores.rows):
        return np.zeros(len(rows))
    places = np.searchsorted(scores.rows[:-1], rows.astype(scores.rows.dtype))
    return np.where(scores.rows[places] == rows, scores.values[places], 0)
