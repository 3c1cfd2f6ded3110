"""Pairs of reviewers: their order, their flags, and the list of their kappas."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from math import isnan
from typing import Any, Generic, TypeVar

import numpy as np

from annolab.core.columns import Column, Floats, Ints, Mask
from annolab.core.errors import UsageError
from annolab.core.options.analysis import ON_SCREEN
from annolab.render.listing import Listing
from annolab.render.result import NOT_JSON, encode
from annolab.stats.arrays import Numbers, distinct_rows
from annolab.stats.coefficients import Panel
from annolab.stats.estimates import Estimate
from annolab.stats.pairs import Pairs, measure_pairs
from annolab.stats.screen import Screen
from annolab.study.estimates import estimate
from annolab.study.results import Basis, flat
from annolab.study.selection import Selection
from annolab.study.target import undeclared_linear

FEW_SHARED = 5  # objects: the kappa of a pair that shares fewer is an accident
_MOST_ONE_BY_ONE = 500  # only the default interval is computed for all pairs at once
_KAPPA_KEYS = ("value", "se", "ci", "undefined", "no_interval")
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

    def listed(self, chosen: Ints) -> "PairList":
        if self._panel is None:
            return PairList(self, chosen, None)
        if len(chosen) > _MOST_ONE_BY_ONE:
            raise UsageError(
                f"A {self.options.interval} interval for each of {len(chosen):,} pairs would take "
                "too long.",
                f"List at most {_MOST_ONE_BY_ONE} with --top, or use the default interval.",
            )
        labels, estimates = self._panel.labels, []
        for members in zip(self.pairs.first[chosen], self.pairs.second[chosen], strict=True):
            both = labels.of_reviewers(labels.reviewer_ids[list(members)]).complete()
            estimates.append(estimate(Panel(both, self._panel.distance), "conger", self.options))
        return PairList(self, chosen, Column.of(estimates))


class PairList(Listing[PairEntry]):
    """Some of a question's pairs, in order.

    A crowd has a million pairs and few different figures, so each figure is spelt only once.
    """

    def __init__(self, ranked: KappaPairs, chosen: Ints, kappas: Column[Estimate] | None) -> None:
        """Without `kappas`, they get the default interval as they are read."""
        self._ranked, self._chosen, self._kappas = ranked, chosen, kappas

    def __len__(self) -> int:
        return len(self._chosen)

    def entries(self, part: slice) -> list[PairEntry]:
        chosen, revised = self._chosen[part], self._ranked.revised
        columns = {key: column.to_list() for key, column in self._columns(part).items()}
        first, second = (self._ranked.names[side] for side in self._ranked.members(chosen))
        columns["reviewers"] = list(zip(first, second, strict=True))
        columns["revised"] = (
            [None] * len(chosen) if revised is None else _distinct(revised[chosen]).to_list()
        )
        rows = zip(*columns.values(), strict=True)
        return [PairEntry(**dict(zip(columns, row, strict=True))) for row in rows]

    def records(self, part: slice) -> list[dict[str, Any]]:
        return list(json.loads(f"[{self.json(part)}]"))

    def json(self, part: slice) -> str:
        names, (first, second) = self._json_names, self._ranked.members(self._chosen[part])
        pieces = [(', {"reviewers": [' + names)[first], (", " + names + "]")[second]]
        for key, column in self._columns(part).items():
            if key == "kappa" and self._kappas is None:
                briefly: list[Any] = [
                    {k: getattr(one, k) for k in _KAPPA_KEYS} for one in column.values
                ]
                column = Column(column.codes, briefly)
            texts = [f', "{key}": {encode(value)}' for value in column.values]
            pieces.append(np.array(texts, dtype=object)[column.codes])
        pieces.append(np.full(len(first), "}", dtype=object))
        return "".join(np.column_stack(pieces).ravel().tolist()).removeprefix(", ")

    @cached_property
    def _json_names(self) -> Numbers:
        return np.array(list(map(encode, self._ranked.names)), dtype=object)

    def _columns(self, part: slice) -> dict[str, Column[Any]]:
        ranked, chosen = self._ranked, self._chosen[part]
        pairs, screen, flags = ranked.pairs, ranked.screen, ranked.flags
        tested = screen.objects[chosen] > 0
        marks = np.array([one[chosen] for one in flags.values()])
        firsts, kinds = distinct_rows(marks)
        return {
            "objects": _distinct(pairs.objects[chosen]),
            "agreement": _distinct(pairs.agreement[chosen]),
            "kappa": pairs.estimates(chosen, ranked.options.level)
            if self._kappas is None
            else self._kappas.take(part),
            "flags": Column(kinds, [tuple(compress(flags, marks[:, at])) for at in firsts]),
            "excess": _distinct(np.where(tested, screen.excess[chosen], np.nan)),
            "p_holm": _distinct(np.where(tested, screen.p_holm[chosen], np.nan)),
        }


def _below_target(selection: Selection, pairs: Pairs) -> Mask:
    """On a scale that nobody declared, a pair is low only if it is with linear weights too."""
    target = selection.options.target
    below = pairs.below_target(target)
    if selection.type == "ordinal" and not selection.weights_declared:
        return np.zeros_like(below)
    if below.any() and (linear := undeclared_linear(selection)):
        below &= ~(measure_pairs(linear).kappa >= target)
    return below


def _distinct(numbers: Numbers) -> Column[Any]:
    """Code numbers; NaN becomes `None`."""
    values, codes = np.unique(numbers, return_inverse=True)
    return Column(codes, [None if isnan(value) else value for value in values.tolist()])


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
