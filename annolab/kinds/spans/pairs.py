"""Every pair of reviewers on a span question, lowest F1 first."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from annolab.core.columns import Ints
from annolab.core.options.analysis import ON_SCREEN
from annolab.kinds.pairs import PairBasis, RankedPairs
from annolab.kinds.spans.figures import (
    Outcomes,
    bootstrap_of,
    f1_columns,
    f1_fields,
    outcome_columns,
    outcomes_of,
    span_panel,
)
from annolab.stats.arrays import divide, positions_by_code
from annolab.stats.estimates import Estimate
from annolab.stats.f1 import F1S, below_target
from annolab.study.selection import Selection

_NO_KAPPA = Estimate(undefined="spans have no chance agreement, so they are measured by F1")


@dataclass(frozen=True, slots=True, kw_only=True)
class SpanPair(PairBasis):
    """A pair on a span question. `agreement` is the share of objects that they marked alike."""

    f1_exact: Estimate
    f1_overlap: Estimate
    outcomes: Outcomes

    @property
    def leading(self) -> Estimate:
        return self.f1_exact

    def figures(self) -> Mapping[str, Any]:
        return f1_columns(self.f1_exact, self.f1_overlap) | outcome_columns(self.outcomes)


class F1Pairs(RankedPairs):
    """Pairs by exact and then by overlapping F1. A pair is resampled only when it is read."""

    def __init__(self, selection: Selection) -> None:
        self._panel = panel = span_panel(selection)
        first, second, pairs = panel.pairs
        counts = panel.per_meeting.by(pairs, len(first))
        super().__init__(
            selection,
            reviewers=(first, second),
            objects=np.bincount(pairs),
            figures=[divide(counts.matched(name), counts.spans, np.nan) for name in F1S],
            screen=panel.screen_pairs(),
            below_target=below_target(panel, selection.options.target),
        )
        self._meetings = positions_by_code(pairs, len(first))
        self._made: dict[int, PairBasis] = {}

    def entries(self, chosen: Ints) -> list[PairBasis]:
        """Measure these pairs, and remember the first few, which screens read often."""
        found = [self._made.get(pair) or self._entry(pair) for pair in chosen.tolist()]
        self._made.update(zip(chosen[:ON_SCREEN].tolist(), found, strict=False))
        return found

    def _entry(self, pair: int) -> SpanPair:
        panel, own = self._panel, self._meetings[pair]
        counts = panel.per_meeting.take(own)
        first, second = self.names[np.concatenate(self.members(np.array([pair])))]
        return SpanPair(
            reviewers=(first, second),
            objects=len(own),
            agreement=float((2 * counts.exact == counts.spans).mean()),
            kappa=_NO_KAPPA,
            **f1_fields(bootstrap_of(self.options), panel.units(panel.objects[own]), counts),
            outcomes=outcomes_of(counts),
            flags=tuple(flag for flag, marks in self.flags.items() if marks[pair]),
            **self.screen.figures(pair),
        )
