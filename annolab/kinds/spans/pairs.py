"""Every pair of reviewers on a span question, lowest F1 first."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from annolab.core.columns import Ints
from annolab.core.options.analysis import ON_SCREEN
from annolab.kinds.pairs import PairBasis, PairsBasis, RankedPairs
from annolab.kinds.spans.measure import (
    Outcomes,
    f1_columns,
    f1_fields,
    outcome_columns,
    outcomes_of,
    span_panel,
)
from annolab.render.listing import Listing
from annolab.stats.arrays import divide
from annolab.stats.estimates import Estimate
from annolab.stats.f1 import F1S, below_target
from annolab.stats.ragged import positions_by_code
from annolab.study.estimates import bootstrap_of
from annolab.study.selection import Selection

_NO_KAPPA = Estimate(undefined="spans have no chance agreement, so they are measured by F1")


@dataclass(frozen=True, slots=True, kw_only=True)
class SpanPair(PairBasis):
    """A pair on a span question. `agreement` is the share of objects that they marked alike."""

    f1_exact: Estimate
    f1_overlap: Estimate
    outcomes: Outcomes

    def figures(self) -> Mapping[str, Any]:
        return f1_columns(self.f1_exact, self.f1_overlap) | outcome_columns(self.outcomes)


@dataclass(frozen=True, kw_only=True)
class SpanPairs(PairsBasis[SpanPair]):
    """A span question's pairs, by F1."""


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
        self._made: dict[int, SpanPair] = {}

    def listed(self, chosen: Ints) -> "_SpanPairList":
        return _SpanPairList(self, chosen)

    def entries(self, chosen: Ints) -> list[SpanPair]:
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


class _SpanPairList(Listing[SpanPair]):
    def __init__(self, ranked: F1Pairs, chosen: Ints) -> None:
        self._ranked, self._chosen = ranked, chosen

    def __len__(self) -> int:
        return len(self._chosen)

    def entries(self, part: slice) -> list[SpanPair]:
        return self._ranked.entries(self._chosen[part])
