"""Pairs of reviewers: their order, their flags, and the list of their kappas."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from math import isnan
from typing import Any

import numpy as np

from annolab.core.columns import Floats, Ints, Mask
from annolab.core.errors import UsageError
from annolab.core.options.analysis import ON_SCREEN
from annolab.render.listing import Listing
from annolab.render.result import NOT_JSON
from annolab.stats.coefficients import Panel
from annolab.stats.estimates import Estimate
from annolab.stats.meetings import crowded_objects
from annolab.stats.pairs import Pairs, measure_pairs
from annolab.stats.screen import Screen, beyond_chance
from annolab.study.estimates import basis_fields, estimate
from annolab.study.hidden_groups import with_hidden_groups
from annolab.study.results import Basis, flat
from annolab.study.selection import Selection
from annolab.study.target import undeclared_linear

FEW_SHARED = 5  # objects: the kappa of a pair that shares fewer is an accident
_MOST_ONE_BY_ONE = 500  # only the default interval is computed for all pairs at once
MOST_MAPPED = 64  # reviewers whose pairs are all kept, for a heat map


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

    @property
    def leading(self) -> Estimate:
        """The figure by which pairs are ranked."""
        return self.kappa

    def figures(self) -> Mapping[str, Any]:
        """Return the columns of the table that depend on the type of question."""
        return flat(self.kappa, "kappa")


@dataclass(frozen=True, kw_only=True)
class QuestionPairs(Basis):
    """One question's pairs. `pairs` may be cut short; the counts are of them all."""

    pairs: Sequence[PairBasis]
    total_pairs: int
    matching_pairs: int  # those under `below`, or all
    crowded_objects: int  # reviewers who share only these are not counted as a pair
    target: float
    flag_counts: dict[str, int]
    shared_reviewer: str | None  # the reviewer who is in every flagged pair
    # The first few pairs with a flag, which need not have the lowest figures.
    flagged: Sequence[PairBasis] = field(metadata=NOT_JSON)
    # The first of `matching_pairs` that share `FEW_SHARED` objects, and how many share fewer.
    on_screen: Sequence[PairBasis] = field(metadata=NOT_JSON)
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


def outlier_pairs(
    questions: Sequence[tuple[str, Sequence[PairBasis]]],
) -> dict[tuple[str, str], list[str]]:
    """List the questions that flag each pair, unless chance would do as much among so many."""
    found: dict[tuple[str, str], dict[str, float | None]] = {}
    for question, flagged in questions:
        for pair in flagged:
            if "outlier" in pair.flags:
                found.setdefault(pair.reviewers, {})[question] = pair.p_holm
    return {
        two: list(on) for two, on in found.items() if beyond_chance(on.values(), len(questions))
    }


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
        exhaustive: bool = False,
    ) -> None:
        """The first of the `figures` leads, and the rest break ties; NaN is undefined.

        `exhaustive` says that those who share only crowded objects are among the pairs.
        """
        self._crowded = 0 if exhaustive else int(crowded_objects(selection.labels).sum())
        suspects = np.union1d(*(side[screen.flagged] for side in reviewers))
        screen, notes = with_hidden_groups(
            selection, screen, suspects, lambda grouped: grouped.kind.measure.pairs(grouped).screen
        )
        self.options, self.objects, self.screen = selection.options, objects, screen
        self._basis, self._reviewers, self._figures = (
            basis_fields(selection, notes),
            reviewers,
            figures,
        )
        self.names = np.array(sorted(selection.reviewer_names), dtype=object)
        self._ranks = selection.reviewer_ranks
        lowest = np.zeros(len(objects), dtype=bool)
        if screen.lowest is not None:
            lowest[screen.lowest] = True
        self.flags = {"outlier": screen.flagged, "below_target": below_target, "lowest": lowest}

    @abstractmethod
    def entries(self, chosen: Ints) -> list[PairBasis]:
        """Measure these pairs."""

    def listed(self, chosen: Ints) -> Sequence[PairBasis]:
        """Return a list of these pairs that measures only those that are read."""
        return Listing(len(chosen), lambda part: self.entries(chosen[part]))

    def result(self, below: float | None, top: int | None) -> QuestionPairs:
        """List the first `top` of the pairs whose figure is under `below`."""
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
        enough = matching[self.objects[matching] >= FEW_SHARED]
        on_screen = listed
        if len(enough) < len(matching):
            on_screen = self.listed(self._lowest_first(enough, ON_SCREEN if top is None else top))
        return QuestionPairs(
            **self._basis,
            pairs=listed,
            total_pairs=total,
            matching_pairs=len(matching),
            crowded_objects=self._crowded,
            target=self.options.target,
            flag_counts={flag: int(marks.sum()) for flag, marks in self.flags.items()},
            shared_reviewer=self._shared_reviewer(),
            flagged=self.listed(np.array(list(flagged)[:ON_SCREEN], dtype=np.intp)),
            on_screen=on_screen,
            too_few=len(matching) - len(enough),
        )

    def basis(self, chosen: Ints) -> Iterator[dict[str, Any]]:
        """Yield for each of these pairs the keywords of a `PairBasis` that all kinds fill alike."""
        screen, untested = self.screen, self.screen.objects[chosen] == 0
        columns = zip(
            zip(*(self.names[side] for side in self.members(chosen)), strict=True),
            self.objects[chosen].tolist(),
            zip(*(marks[chosen].tolist() for marks in self.flags.values()), strict=True),
            _numbers(np.where(untested, np.nan, screen.excess[chosen])),
            _numbers(np.where(untested, np.nan, screen.p_holm[chosen])),
            strict=True,
        )
        for names, objects, marks, excess, p_holm in columns:
            yield {
                "reviewers": names,
                "objects": objects,
                "flags": tuple(compress(self.flags, marks)),
                "excess": excess,
                "p_holm": p_holm,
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


@dataclass(frozen=True, slots=True, kw_only=True)
class PairEntry(PairBasis):
    """A pair on a question that has a kappa."""

    revised: float | None = field(metadata=NOT_JSON)  # kappa with changed and late labels


class KappaPairs(RankedPairs):
    """A question's pairs, lowest kappa first."""

    def __init__(self, selection: Selection) -> None:
        self.pairs = pairs = selection.pairs
        super().__init__(
            selection,
            reviewers=(pairs.first, pairs.second),
            objects=pairs.objects,
            figures=[pairs.kappa],
            screen=pairs.screen,
            below_target=_below_target(selection, pairs),
        )
        self.revised = _revised_kappas(selection, pairs)
        self._panel = None if self.options.interval == "score" else selection.panel

    def listed(self, chosen: Ints) -> Sequence[PairBasis]:
        if self._panel is None:
            return super().listed(chosen)
        if len(chosen) > _MOST_ONE_BY_ONE:
            raise UsageError(
                f"A {self.options.interval} interval for each of {len(chosen):,} pairs would take "
                "too long.",
                f"List at most {_MOST_ONE_BY_ONE} with --top, or use the default interval.",
            )
        return self.entries(chosen)

    def entries(self, chosen: Ints) -> list[PairBasis]:
        revised = np.full(len(chosen), np.nan) if self.revised is None else self.revised[chosen]
        figures = self.pairs.agreement[chosen].tolist(), self._kappas(chosen), _numbers(revised)
        return [
            PairEntry(**basis, agreement=agreement, kappa=kappa, revised=again)
            for basis, agreement, kappa, again in zip(self.basis(chosen), *figures, strict=True)
        ]

    def _kappas(self, chosen: Ints) -> list[Any]:
        if self._panel is None:
            return self.pairs.estimates(chosen, self.options.level).to_list()
        labels, found = self._panel.labels, []
        for members in zip(self.pairs.first[chosen], self.pairs.second[chosen], strict=True):
            both = labels.of_reviewers(labels.reviewer_ids[list(members)]).complete()
            found.append(estimate(Panel(both, self._panel.distance), "conger", self.options))
        return found


def _below_target(selection: Selection, pairs: Pairs) -> Mask:
    """On a scale that nobody declared, a pair is low only if it is with linear weights too."""
    target = selection.options.target
    below = pairs.below_target(target)
    if selection.kind.ordered and not selection.weights_declared:
        return np.zeros_like(below)
    if below.any() and (linear := undeclared_linear(selection)):
        below &= ~(measure_pairs(linear).kappa >= target)
    return below


def _numbers(values: Floats) -> list[float | None]:
    return [None if isnan(value) else value for value in values.tolist()]


def _revised_kappas(selection: Selection, blind: Pairs) -> Floats | None:
    if selection.revised is None:
        return None
    revised = measure_pairs(selection.revised.panel)
    size = len(selection.study.reviewers())

    def keys(found: Pairs, ids: Ints) -> Ints:
        return ids[found.first] * size + ids[found.second]

    _, here, there = np.intersect1d(
        keys(blind, selection.labels.reviewer_ids),
        keys(revised, selection.revised.labels.reviewer_ids),
        assume_unique=True,
        return_indices=True,
    )
    kappas = np.full(len(blind), np.nan)
    kappas[here] = revised.kappa[there]
    return kappas
