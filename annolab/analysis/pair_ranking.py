"""What lists of pairs have in common, whether by kappa or by F1: order, flags and counts."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np

from annolab.analysis.report import Basis, flat
from annolab.analysis.selection import Selection
from annolab.model.columns import Floats, Ints, Mask
from annolab.model.result import NOT_JSON
from annolab.options.analysis import ON_SCREEN
from annolab.stats.estimates import Estimate
from annolab.stats.screen import Screen

FEW_SHARED = 5  # objects: the kappa of a pair that shares fewer is an accident


@dataclass(frozen=True, slots=True, kw_only=True)
class PairBasis:
    """Two reviewers, measured on the objects that both labelled."""

    reviewers: tuple[str, str]
    objects: int
    agreement: float
    kappa: Estimate
    flags: tuple[str, ...]
    # Disagreement beyond colleagues' on the same objects; `None` where there are no colleagues.
    excess: float | None
    p_holm: float | None

    def figures(self) -> Mapping[str, Any]:
        """Return the columns of the table that depend on the type of question."""
        return flat(self.kappa, "kappa")


E = TypeVar("E", bound=PairBasis)


@dataclass(frozen=True, kw_only=True)
class PairsBasis(Basis, Generic[E]):
    """One question's pairs. `pairs` may be cut short; the counts are of them all."""

    pairs: Sequence[E]
    total_pairs: int
    matching_pairs: int  # those under `below`, or all
    target: float
    flag_counts: dict[str, int]
    shared_reviewer: str | None  # the reviewer who is in every flagged pair
    # The first few pairs with a flag, which need not have the lowest figures.
    flagged: Sequence[E] = field(metadata=NOT_JSON)
    # The first of `matching_pairs` that share `FEW_SHARED` objects, and how many share fewer.
    on_screen: Sequence[E] = field(metadata=NOT_JSON)
    too_few: int = field(metadata=NOT_JSON)

    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "reviewer_a": pair.reviewers[0],
                "reviewer_b": pair.reviewers[1],
                "objects": pair.objects,
                "agreement": pair.agreement,
                **pair.figures(),
                "flags": " ".join(pair.flags),
            }
            for pair in self.pairs
        ]


class RankedPairs(ABC):
    """All pairs of one question, as arrays. A pair is known by its position in them."""

    def __init__(
        self,
        selection: Selection,
        *,
        reviewers: tuple[Ints, Ints],
        objects: Ints,
        figures: Sequence[Floats],
        screen: Screen,
        below_target: Mask,
    ) -> None:
        """The first of the `figures` leads, and the rest break ties; NaN is undefined."""
        self.options, self.objects, self.screen = selection.options, objects, screen
        self._reviewers, self._figures = reviewers, figures
        self.names = np.array(sorted(selection.reviewer_names), dtype=object)
        self._ranks = selection.reviewer_ranks
        lowest = np.zeros(len(objects), dtype=bool)
        if screen.lowest is not None:
            lowest[screen.lowest] = True
        self.flags = {"outlier": screen.flagged, "below_target": below_target, "lowest": lowest}

    @abstractmethod
    def listed(self, chosen: Ints) -> Sequence[PairBasis]:
        """Return these pairs' entries."""

    def fields(self, below: float | None, top: int | None) -> dict[str, Any]:
        """Return the keywords that `PairsBasis` adds to a `Basis`."""
        total = len(self.objects)
        matching = (
            np.arange(total)
            if below is None
            else np.flatnonzero(self._figures[0].round(12) < below)
        )
        # Outliers first, then the pointer: where all pairs are below target, they say the most.
        flagged = dict.fromkeys(
            pair
            for flag in ("outlier", "lowest", "below_target")
            for pair in self._lowest_first(np.flatnonzero(self.flags[flag]), ON_SCREEN).tolist()
        )
        listed = self.listed(self._lowest_first(matching, top))
        telling = matching[self.objects[matching] >= FEW_SHARED]
        on_screen = listed
        if len(telling) < len(matching):
            on_screen = self.listed(self._lowest_first(telling, ON_SCREEN if top is None else top))
        return {
            "pairs": listed,
            "total_pairs": total,
            "matching_pairs": len(matching),
            "target": self.options.target,
            "flag_counts": {flag: int(marks.sum()) for flag, marks in self.flags.items()},
            "shared_reviewer": self._shared_reviewer(),
            "flagged": self.listed(np.array(list(flagged)[:ON_SCREEN], dtype=np.intp)),
            "on_screen": on_screen,
            "too_few": len(matching) - len(telling),
        }

    def members(self, chosen: Ints) -> tuple[Ints, Ints]:
        """Return each pair's two places in `names`, the smaller first."""
        first, second = (self._ranks[side[chosen]] for side in self._reviewers)
        return np.minimum(first, second), np.maximum(first, second)

    def _lowest_first(self, chosen: Ints, top: int | None) -> Ints:
        """Order pairs by their figures, undefined last, and then by name."""
        # Rounded, so that equal figures tie however they were summed.
        keys = [np.fmin(figure[chosen].round(12), np.inf) for figure in self._figures]
        if top is not None and top < len(chosen):
            near = keys[0] <= np.partition(keys[0], top)[top]
            chosen, keys = chosen[near], [key[near] for key in keys]
        first, second = self.members(chosen)
        return chosen[np.lexsort((first * len(self.names) + second, *keys[::-1]))[:top]]

    def _shared_reviewer(self) -> str | None:
        """Name the one who is in all pairs that raised an alarm, or else in all outliers."""
        for alarms in (self.flags["outlier"] | self.flags["below_target"], self.flags["outlier"]):
            chosen = np.flatnonzero(alarms)
            times = np.bincount(np.concatenate(self.members(chosen)))
            if len(chosen) > 1 and times.max() == len(chosen):
                return str(self.names[times.argmax()])
        return None
