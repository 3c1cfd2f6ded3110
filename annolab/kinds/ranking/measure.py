"""Measuring agreement on rankings by Kendall's tau."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from math import isnan, nan
from typing import cast

import numpy as np

from annolab.core.answers import Answer
from annolab.core.columns import Column, Floats, Ints
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.options.judge import ConsensusOptions
from annolab.core.text import fold
from annolab.kinds.agreement import agreement_fields
from annolab.kinds.consensus import Outcome, computed
from annolab.kinds.measure import Measure
from annolab.kinds.pairs import FEW_SHARED, PairBasis, RankedPairs
from annolab.kinds.ranking import Ranking, ranking
from annolab.kinds.ranking.figures import RankAgreement, RankPair, RankReviewer, RankReviewers
from annolab.kinds.reviewers import screened_reviewers
from annolab.stats.arrays import Numbers, divide, positions_by_code, sum_by
from annolab.stats.coefficients import Panel
from annolab.stats.comparison import MIN_OBJECTS, Difference, ObjectSet, difference
from annolab.stats.distributions import student_quantile
from annolab.stats.estimates import Estimate
from annolab.stats.labels import CodedLabels
from annolab.stats.means import Figure, means_by, shares_by
from annolab.stats.meetings import Meetings
from annolab.stats.pairs import screened_pairs
from annolab.stats.rankings import (
    ALL_TIED,
    NOTHING_COMPARED,
    RankDistance,
    RankPanel,
    TauBootstrap,
    kendall_ws,
    mean_ranks,
    taus_of,
)
from annolab.stats.screen import FALSE_ALARM_RATE
from annolab.stats.weights import Distance
from annolab.study.accuracy import accuracies
from annolab.study.estimates import headline_estimate
from annolab.study.labels import pooled_labels
from annolab.study.selection import Selection

_TOO_FEW = f"a pair's interval needs {FEW_SHARED} objects"


def _bootstrap(options: AnalysisOptions) -> TauBootstrap:
    return TauBootstrap(level=options.level, seed=options.seed, samples=options.samples)


def _panel(selection: Selection) -> RankPanel:
    return cast(RankPanel, selection.panel)


def _option_codes(answers: Sequence[Answer]) -> dict[str, int]:
    """Code the options' names. Those that differ only in case or spacing are one option."""
    names = (name for answer in answers if isinstance(answer, Ranking) for name in answer.options)
    codes: dict[str, int] = {}
    return {name: codes.setdefault(fold(name), len(codes)) for name in dict.fromkeys(names)}


def _chose_left(answer: Answer) -> float:
    if isinstance(answer, Ranking) and answer.shown_left is not None and len(answer.tiers) > 1:
        return float(answer.shown_left in answer.tiers[0])
    return nan


def _left_shares(selection: Selection, *, by_reviewer: bool) -> list[Figure]:
    """Give the share of untied choices that went left: the panel's, or that of each reviewer code.

    Objects with one label count, as a habit shows on them too.
    """
    parts = pooled_labels(selection.history, selection.rounds, selection.options)
    ids = selection.labels.reviewer_ids
    lefts = np.concatenate([np.array(list(map(_chose_left, p.answers)))[p.blind] for p in parts])
    people = np.concatenate([part.reviewers for part in parts])
    counted = ~np.isnan(lefts) & np.isin(people, ids)
    rows = np.searchsorted(ids, people[counted])
    if not by_reviewer:
        rows = np.zeros_like(rows)
    return shares_by(rows, lefts[counted], None, max(len(ids), 1), selection.options.level)


@dataclass(frozen=True)
class _TauYardstick:
    """Compares rounds by tau. No second figure has to confirm a gain."""

    distance: Distance
    bootstrap: TauBootstrap

    def measure(self, labels: CodedLabels) -> ObjectSet:
        panel = RankPanel(labels, self.distance)
        return ObjectSet(panel=panel, kappa=panel.estimate(self.bootstrap), agreement=Estimate())

    def gain(self, first: ObjectSet, second: ObjectSet) -> Difference:
        return difference("tau", first.panel, first.kappa, second.panel, second.kappa)

    def agreement_gain(self, first: ObjectSet, second: ObjectSet) -> Difference:
        return self.gain(first, second)


def _pair_sums(panel: RankPanel, met: Meetings) -> dict[str, Numbers]:
    found = panel.distance.compare(met.first_categories, met.second_categories)
    counted, size, groups = ~np.isnan(found[0]), len(met.first), panel.labels.groups
    pairs, (distances, ties, alike) = met.pairs[counted], found[:, counted]
    apart = means_by(
        pairs, distances, None if groups is None else groups[met.objects[counted]], size
    )
    tied = sum_by(pairs, ties, size)
    return {
        "compared": apart.sizes,
        "tau": taus_of(apart.sizes, apart.means * apart.sizes, tied),
        "se": divide(2 * np.sqrt(apart.variances), 1 - divide(tied, apart.sizes) ** 2),
        "freedom": apart.freedom.astype(np.intp),
        "alike": divide(sum_by(pairs, alike, size), apart.sizes),
    }


class _TauPairs(RankedPairs):
    """Every pair of reviewers, lowest tau first. A pair is resampled only when it is read."""

    def __init__(self, selection: Selection) -> None:
        self._panel = panel = _panel(selection)
        found, screen = screened_pairs(panel, panel.pair_moments, partial(_pair_sums, panel))
        objects, labels = found["compared"], panel.labels
        self._found, self._rows = found, positions_by_code(labels.reviewers, labels.n_reviewers)
        # The level is too strict for percentiles, so the flag takes an error by formula.
        t = student_quantile(1 - FALSE_ALARM_RATE / max(len(objects), 1), found["freedom"])
        below = found["tau"] + t * found["se"] < selection.options.target
        super().__init__(
            selection,
            reviewers=(found["first"], found["second"]),
            objects=objects,
            figures=[found["tau"]],
            screen=screen,
            below_target=below & (objects >= MIN_OBJECTS),
        )

    def entries(self, chosen: Ints) -> list[PairBasis]:
        return [
            RankPair(**basis, agreement=float(self._found["alike"][pair]), kappa=self._tau(pair))
            for pair, basis in zip(chosen.tolist(), self.basis(chosen), strict=True)
        ]

    def _tau(self, pair: int) -> Estimate:
        if isnan(tau := float(self._found["tau"][pair])):
            return Estimate(undefined=ALL_TIED if self.objects[pair] else NOTHING_COMPARED)
        if self.objects[pair] < FEW_SHARED:
            return Estimate(value=tau, no_interval=_TOO_FEW)
        labels = self._panel.labels
        first, second = (self._rows[side[pair]] for side in self._reviewers)
        objects, here, there = np.intersect1d(
            labels.objects[first], labels.objects[second], assume_unique=True, return_indices=True
        )
        codes = labels.categories[first[here]], labels.categories[second[there]]
        return _tau_of(labels, objects, self._panel.distance.compare(*codes), self.options)


def _tau_of(
    labels: CodedLabels, objects: Ints, found: Floats, options: AnalysisOptions
) -> Estimate:
    """Estimate tau from a column of `compare` for each object, less those that compared nothing."""
    counted = ~np.isnan(found[0])
    return _bootstrap(options).tau(labels.unit_ids[objects[counted]], *found[:2, counted])


class RankMeasure(Measure):
    """Kendall's tau between reviewers, allowing ties, with intervals from a bootstrap."""

    judges_models = True

    def distance(self, answers: Sequence[Answer], categories: Sequence[str]) -> Distance:
        codes, sizes = _option_codes(answers), []
        entries: list[tuple[int, float]] = []
        for answer in answers:
            own: list[tuple[int, float]] = []
            for tier in answer.tiers if isinstance(answer, Ranking) else ():
                middle = len(own) + (len(tier) + 1) / 2
                own += [(codes[name], middle) for name in tier]
            entries += sorted(own)
            sizes.append(len(own))
        options, ranks = np.array(entries).reshape(-1, 2).T
        return RankDistance(
            len(answers),
            sizes=np.array(sizes, np.intp),
            options=options.astype(np.intp),
            ranks=ranks,
        )

    def panel(self, labels: CodedLabels, distance: Distance) -> Panel:
        return RankPanel(labels, distance)

    def headline(self, labels: CodedLabels, parts: Sequence[CodedLabels] = ()) -> str:
        return "tau"

    def estimate(self, panel: Panel, name: str, options: AnalysisOptions) -> Estimate:
        return cast(RankPanel, panel).estimate(_bootstrap(options))

    def yardstick(self, selection: Selection, name: str) -> _TauYardstick:
        return _TauYardstick(selection.distance, _bootstrap(selection.options))

    def agreement(self, selection: Selection, *, explain: bool = False) -> RankAgreement:
        panel, tau = _panel(selection), headline_estimate(selection)
        (objects, means), ws = panel.by_object, kendall_ws(selection.labels, panel.distance)
        distance, ties, alike = means.mean(axis=1).tolist() if len(objects) else [None] * 3
        left = _left_shares(selection, by_reviewer=False)[0]
        steps = {"expected_distance": panel.chance_disagreement}
        return RankAgreement(
            **agreement_fields(selection, tau),
            tau=tau,
            compared=len(objects),
            observed_distance=distance,
            pair_agreement=alike,
            tied_share=ties,
            kendall_w=float(ws.mean()) if len(ws) else None,
            kendall_w_objects=len(ws),
            left_share=None if left.value is None else left,
            explanation=steps if explain and tau.value is not None else None,
        )

    def pairs(self, selection: Selection) -> RankedPairs:
        return _TauPairs(selection)

    def reviewers(self, selection: Selection, top: int | None) -> RankReviewers:
        labels, options, found = selection.labels, selection.options, _panel(selection).by_label
        rows = positions_by_code(labels.reviewers, labels.n_reviewers)
        lefts = _left_shares(selection, by_reviewer=True)
        fields, members = screened_reviewers(selection, top)
        return RankReviewers(
            **fields,
            members=tuple(
                RankReviewer(
                    **member,
                    tau=_tau_of(labels, labels.objects[rows[code]], found[:, rows[code]], options),
                    left_share=lefts[code].value,
                    left_share_ci=lefts[code].ci,
                )
                for code, member in members.items()
            ),
            accuracy=accuracies(selection.history, selection.rounds[-1], options),
        )

    def consensus(self, selection: Selection, how: ConsensusOptions) -> Outcome | str:
        cells, means = mean_ranks(selection.labels, _panel(selection).distance)
        names = {code: name for name, code in reversed(_option_codes(selection.answers).items())}
        order = np.lexsort((means, cells.rows))
        rows = zip(*(x[order].tolist() for x in (cells.rows, means, cells.columns)), strict=True)
        answers = [
            ranking([names[row[2]] for row in tier] for _, tier in groupby(own, lambda row: row[1]))
            for _, own in groupby(rows, lambda row: row[0])
        ]
        return computed(selection, how, "mean rank", Column.of(answers))
