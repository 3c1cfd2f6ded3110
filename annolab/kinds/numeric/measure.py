"""Measuring agreement on scores by the intraclass correlation."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from math import nan, sqrt
from typing import cast

import numpy as np

from annolab.core.answers import Answer
from annolab.core.columns import Column, Floats, Ints
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.options.judge import ConsensusOptions
from annolab.kinds.agreement import agreement_fields
from annolab.kinds.consensus import Outcome, computed
from annolab.kinds.measure import Measure
from annolab.kinds.numeric import Score
from annolab.kinds.numeric.figures import (
    BlandAltman,
    ScoreAgreement,
    ScorePair,
    ScoreReviewer,
    ScoreReviewers,
)
from annolab.kinds.pairs import PairBasis, RankedPairs
from annolab.kinds.reviewers import screened_reviewers
from annolab.stats.arrays import divide, sum_by
from annolab.stats.coefficients import NOTHING_SHARED, Panel, imbalance
from annolab.stats.comparison import MIN_OBJECTS, Difference, ObjectSet, difference
from annolab.stats.distributions import student_quantile
from annolab.stats.estimates import ONE_GROUP, Estimate
from annolab.stats.icc import Jackknife, ScoreDistance, ScorePanel, needs_one_way, pair_sums
from annolab.stats.labels import CodedLabels
from annolab.stats.means import Means, means_by
from annolab.stats.pairs import screened_pairs
from annolab.stats.scores import biases_by, classic_iccs, limits_of_agreement, median_scores
from annolab.stats.screen import FALSE_ALARM_RATE, pair_score_moments
from annolab.stats.weights import Distance
from annolab.study.accuracy import known_answers, mark
from annolab.study.estimates import basis_fields, headline_estimate
from annolab.study.selection import Selection

_NO_CLASSIC = "the classic interval needs every reviewer on every object, and some difference"


def _values(answers: Sequence[Answer]) -> Floats:
    return np.array([answer if isinstance(answer, Score) else nan for answer in answers], float)


def _panel(selection: Selection) -> ScorePanel:
    return cast(ScorePanel, selection.panel)


def _mean_difference(panel: Panel) -> Means:
    labels, shared = panel.labels, panel.labels.pairable
    groups = None if labels.groups is None else labels.groups[shared]
    differences = cast(ScorePanel, panel).mean_differences[shared]
    return means_by(np.zeros(len(differences), np.intp), differences, groups, 1)


@dataclass(frozen=True)
class _IccYardstick:
    """Compares rounds by one form of the ICC, which a fall in the mean difference must confirm."""

    distance: Distance
    one_way: bool
    level: float

    def measure(self, labels: CodedLabels) -> ObjectSet:
        panel = ScorePanel(labels, self.distance, one_way=self.one_way)
        apart = float(_mean_difference(panel).means[0]) if labels.n_pairable else None
        return ObjectSet(
            panel=panel, kappa=panel.estimate(self.level), agreement=Estimate(value=apart)
        )

    def gain(self, first: ObjectSet, second: ObjectSet) -> Difference:
        return difference("icc", first.panel, first.kappa, second.panel, second.kappa)

    def agreement_gain(self, first: ObjectSet, second: ObjectSet) -> Difference:
        """Give the fall in the mean difference, with Welch's interval."""
        if not (first.pairable and second.pairable):
            return Difference(undefined=NOTHING_SHARED)
        sets = _mean_difference(first.panel), _mean_difference(second.panel)
        value = float(sets[0].means[0] - sets[1].means[0])
        if min(means.units[0] for means in sets) <= 1:
            return Difference(value=value, no_interval=ONE_GROUP)
        variance = sum(float(means.variances[0]) for means in sets)
        parts = sum(float(means.variances[0] ** 2 / means.freedom[0]) for means in sets)
        freedom = max(int(divide(variance**2, parts)), 1)
        half = float(student_quantile(self.level, freedom)[0]) * sqrt(variance)
        return Difference(value=value, se=sqrt(variance), ci=(value - half, value + half))


class _IccPairs(RankedPairs):
    """Every pair of reviewers, lowest ICC first."""

    def __init__(self, selection: Selection) -> None:
        panel = _panel(selection)
        found, screen = screened_pairs(panel, pair_score_moments(panel), partial(pair_sums, panel))
        self._found, objects, target = found, found["objects"], selection.options.target
        low = np.flatnonzero((objects >= MIN_OBJECTS) & (found["icc"] < target))
        below = np.zeros(len(objects), dtype=bool)
        strict = 1 - FALSE_ALARM_RATE / max(len(objects), 1)
        below[low] = self._jackknife(low).bounds(strict)[1] < target
        super().__init__(
            selection,
            reviewers=(found["first"], found["second"]),
            objects=objects,
            figures=[found["icc"]],
            screen=screen,
            below_target=below,
        )

    def _jackknife(self, chosen: Ints) -> Jackknife:
        own = {
            name: self._found[name][chosen] for name in ("icc", "variance", "units", "differing")
        }
        return Jackknife(**own, panel=2, pairable=self._found["objects"][chosen])

    def entries(self, chosen: Ints) -> list[PairBasis]:
        found = self._found
        signs = np.where(self._ranks[found["first"][chosen]] == self.members(chosen)[0], 1, -1)
        estimates = self._jackknife(chosen).estimates(self.options.level)
        return [
            ScorePair(
                **basis,
                agreement=float(1 - found["differing"][pair] / self.objects[pair]),
                kappa=estimates[at],
                bias=float(signs[at] * found["bias"][pair]),
                mean_difference=float(found["mean_difference"][pair]),
            )
            for at, (pair, basis) in enumerate(zip(chosen, self.basis(chosen), strict=True))
        ]


def _from_known(selection: Selection, *, gold: bool) -> dict[int, float]:
    """Give each reviewer's mean distance from the rulings or the gold answers, by their index."""
    history, round_ = selection.history, selection.rounds[-1]
    if not (known := known_answers(history, round_, gold=gold)):
        return {}
    marked = mark(history, round_, known)
    values = _values(list(map(selection.kind.converted, marked.answers)))
    counts = np.bincount(marked.reviewers)
    totals = sum_by(marked.reviewers, np.abs(values[marked.last] - values[marked.right]), 0)
    return {at: float(totals[at] / counts[at]) for at in np.flatnonzero(counts).tolist()}


class ScoreMeasure(Measure):
    """The intraclass correlation, from sums by object and by reviewer."""

    judges_models = reports_pair = True

    def distance(self, answers: Sequence[Answer], categories: Sequence[str]) -> Distance:
        return ScoreDistance(len(answers), values=_values(answers))

    def values(self, answers: Sequence[Answer]) -> Floats:
        return _values(answers)

    def panel(self, labels: CodedLabels, distance: Distance) -> Panel:
        return ScorePanel(labels, distance)

    def headline(self, labels: CodedLabels, parts: Sequence[CodedLabels] = ()) -> str:
        return "icc"

    def estimate(self, panel: Panel, name: str, options: AnalysisOptions) -> Estimate:
        assert isinstance(panel, ScorePanel)
        found = panel.estimate(options.level)
        if options.interval != "classic" or found.value is None:
            return found
        classic = classic_iccs(panel, options.level)
        if classic is None or classic.objects < panel.labels.n_objects:
            return Estimate(value=found.value, no_interval=_NO_CLASSIC)
        return Estimate(value=found.value, ci=classic.icc_a_1.ci, p=classic.icc_a_1.p)

    def yardstick(self, selection: Selection, name: str) -> _IccYardstick:
        labels, sets = selection.labels, []
        earlier = np.arange(labels.n_labels) < selection.round_sizes[0]
        for round_, rows in zip(selection.rounds, (earlier, ~earlier), strict=True):
            own, seen = labels.subset(rows), selection.history.freshness(round_)
            sets += [own, own.of_objects(seen.objects[seen.fresh | seen.unknown])]
        one_way = any(needs_one_way(part) for part in sets if part.n_pairable >= MIN_OBJECTS)
        return _IccYardstick(selection.distance, one_way, selection.options.level)

    def agreement(self, selection: Selection, *, explain: bool = False) -> ScoreAgreement:
        panel, labels, icc = _panel(selection), selection.labels, headline_estimate(selection)
        shared, scores = bool(labels.n_pairable), panel.scores
        return ScoreAgreement(
            **agreement_fields(selection, icc),
            icc=icc,
            icc_form="one_way" if panel.one_way else "absolute",
            concordance=panel.concordance,
            alpha=panel.alpha,
            mean_difference=float(_mean_difference(panel).means[0]) if shared else None,
            within_sd=panel.within_sd if shared else None,
            range=(float(scores.min()), float(scores.max())) if len(scores) else None,
            imbalance=imbalance(labels),
            filled=labels.n_labels / max(labels.n_objects * labels.n_reviewers, 1),
            classic=classic_iccs(panel, selection.options.level),
            explanation=panel.steps() if explain and icc.value is not None else None,
        )

    def pairs(self, selection: Selection) -> RankedPairs:
        return _IccPairs(selection)

    def reviewers(self, selection: Selection, top: int | None) -> ScoreReviewers:
        labels, (shared, leads) = selection.labels, _panel(selection).leads
        rows, size = labels.reviewers[shared], labels.n_reviewers
        groups = None if labels.groups is None else labels.groups[labels.objects[shared]]
        biases = biases_by(rows, leads, groups, size, selection.options.level)
        objects = np.bincount(rows, minlength=size)
        ruled, gold = (_from_known(selection, gold=kind) for kind in (False, True))
        fields, members = screened_reviewers(selection, top)
        return ScoreReviewers(
            **fields,
            members=tuple(
                ScoreReviewer(
                    **member,
                    objects=int(objects[code]),
                    bias=biases[code][0],
                    spread=biases[code][1],
                    from_rulings=ruled.get(int(labels.reviewer_ids[code])),
                    from_gold=gold.get(int(labels.reviewer_ids[code])),
                )
                for code, member in members.items()
            ),
            accuracy=(),
        )

    def pair(self, shared: Selection, *, swapped: bool, left_out: int) -> BlandAltman:
        panel, labels, level = _panel(shared), shared.labels, shared.options.level
        table = np.empty((2, labels.n_objects))
        table[labels.reviewers, labels.objects] = panel.scores
        first, second = table[::-1] if swapped else table
        differences, rows = first - second, np.zeros(labels.n_objects, np.intp)
        ((bias, sd),) = biases_by(rows, differences, labels.groups, 1, level)
        limits, outside = None, 0
        if bias.value is not None and sd is not None:
            limits = limits_of_agreement(bias.value, sd, labels.n_objects, level)
            beyond = np.abs(differences - bias.value) - (limits[1].value or 0) + bias.value
            outside = int(np.count_nonzero(beyond.round(9) > 0))
        return BlandAltman(
            **basis_fields(shared),
            left_out=left_out,
            icc=headline_estimate(shared),
            bias=bias,
            sd=sd,
            limits=limits,
            outside=outside,
            pearson=float(np.corrcoef(table).flat[1]) if np.ptp(table, axis=1).all() else None,
            concordance=panel.concordance,
            means=table.mean(axis=0),
            differences=differences,
        )

    def consensus(self, selection: Selection, how: ConsensusOptions) -> Outcome | str:
        medians = Column.of(median_scores(selection.labels, _panel(selection).scores).tolist())
        # The mean of 0.1 and 0.2 is 0.15 to a person, and not 0.15000000000000002.
        return computed(selection, how, "median score", medians.map(lambda x: Score(f"{x:.15g}")))
