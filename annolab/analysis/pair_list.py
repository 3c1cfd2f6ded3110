"""Pairs by kappa, as a list that spells only the pairs that are read."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from math import isnan
from typing import Any

import numpy as np

from annolab.analysis.basis import estimate
from annolab.analysis.listing import Listing
from annolab.analysis.pair_ranking import PairBasis, RankedPairs
from annolab.analysis.selection import Selection
from annolab.analysis.target import undeclared_linear
from annolab.errors import UsageError
from annolab.model.columns import Column, Floats, Ints, Mask
from annolab.model.result import NOT_JSON, encode
from annolab.stats.arrays import Numbers, distinct_rows
from annolab.stats.coefficients import Panel
from annolab.stats.estimates import Estimate
from annolab.stats.pairs import Pairs, measure_pairs

_MOST_ONE_BY_ONE = 500  # only the default interval is computed for all pairs at once
_KAPPA_KEYS = ("value", "se", "ci", "undefined", "no_interval")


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
