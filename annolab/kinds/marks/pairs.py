"""Every pair of reviewers on a question of marks, lowest first."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from annolab.core.columns import Ints
from annolab.core.options.analysis import ON_SCREEN
from annolab.kinds.marks import MarkKind
from annolab.kinds.marks.figures import Counting, Named
from annolab.kinds.pairs import PairBasis, RankedPairs
from annolab.render.result import NOT_JSON
from annolab.stats.arrays import divide, starts_of
from annolab.stats.estimates import Estimate
from annolab.stats.f1 import below_target
from annolab.study.selection import Selection


@dataclass(frozen=True, kw_only=True)
class MarkPair(Named, PairBasis):
    """A pair of reviewers. `agreement` is the share of objects that they marked alike."""

    kind: MarkKind[Any] = field(metadata=NOT_JSON)

    def figures(self) -> Mapping[str, Any]:
        return self.columns(self.kind)


class MarkPairs(RankedPairs):
    """Pairs by the first figure and then the second. A pair is resampled only when it is read."""

    def __init__(self, selection: Selection) -> None:
        self._counting = Counting(selection)
        panel, names = self._counting.panel, self._counting.kind.figures
        first, second, pairs = panel.pairs
        counts = panel.per_meeting.by(pairs, len(first))
        super().__init__(
            selection,
            reviewers=(first, second),
            objects=np.bincount(pairs),
            figures=[divide(counts.matched(name), counts.marks, np.nan) for name in names],
            screen=panel.screen_pairs(),
            below_target=below_target(panel, names[0], selection.options.target),
            exhaustive=True,
        )
        self._by_pair, self._starts = np.argsort(pairs, kind="stable"), starts_of(self.objects)
        self._made: dict[int, PairBasis] = {}

    def entries(self, chosen: Ints) -> list[PairBasis]:
        """Measure these pairs, and remember the first few, which screens read often."""
        pairs = zip(chosen.tolist(), self.basis(chosen), strict=True)
        found = [self._made.get(pair) or self._entry(pair, basis) for pair, basis in pairs]
        self._made.update(zip(chosen[:ON_SCREEN].tolist(), found, strict=False))
        return found

    def _entry(self, pair: int, basis: dict[str, Any]) -> MarkPair:
        counting, own = self._counting, self._by_pair[self._starts[pair] :][: self.objects[pair]]
        counts, kind = counting.panel.per_meeting.take(own), counting.kind
        estimates = counting.estimates(counting.panel.objects[own], counts)
        no_kappa = Estimate(
            undefined=f"{kind.name} have no chance agreement, so they are measured by F1"
        )
        return MarkPair(
            **basis,
            kind=kind,
            agreement=float((2 * counts.strict == counts.marks).mean()),
            kappa=no_kappa if kind.figure == "F1" else estimates[kind.figures[0]],
            named={**estimates, "outcomes": counting.outcomes(counts)},
        )
