"""Spans behind the interface that the analyses use."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from annolab.core.answers import Answer
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.options.judge import ConsensusOptions
from annolab.kinds.agreement import agreement_fields
from annolab.kinds.categories import boundaries
from annolab.kinds.measure import Measure
from annolab.kinds.spans import Spans
from annolab.kinds.spans.figures import (
    SpanAgreement,
    SpanCategories,
    SpanReviewers,
    bootstrap_of,
    outcomes_of,
    panel_f1s,
    span_arithmetic,
    span_categories,
    span_panel,
    span_reviewers,
)
from annolab.kinds.spans.pairs import F1Pairs
from annolab.stats.categories import Boundaries
from annolab.stats.coefficients import Panel
from annolab.stats.estimates import Estimate
from annolab.stats.f1 import F1Yardstick
from annolab.stats.labels import CodedLabels
from annolab.stats.spans import SpanDistance, SpanPanel, SpanSets
from annolab.stats.weights import Distance
from annolab.study.estimates import basis_fields
from annolab.study.selection import Selection


class SpanMeasure(Measure):
    """F1 between reviewers, with intervals from a bootstrap."""

    second = "f1_overlap"

    def distance(self, answers: Sequence[Answer], categories: Sequence[str]) -> Distance:
        codes = {name: code for code, name in enumerate(categories)}
        lists = cast(Sequence[Spans], answers)
        flat = [x for one in lists for start, end, name in one for x in (start, end, codes[name])]
        sizes = np.fromiter(map(len, lists), np.intp, len(lists))
        spans = np.array(flat, dtype=np.intp).reshape(-1, 3)
        return SpanDistance(len(answers), sets=SpanSets(sizes, spans, len(codes)))

    def panel(self, labels: CodedLabels, distance: Distance) -> Panel:
        return SpanPanel(labels, distance)

    def headline(self, labels: CodedLabels, parts: Sequence[CodedLabels] = ()) -> str:
        return "f1_exact"

    def estimate(self, panel: Panel, name: str, options: AnalysisOptions) -> Estimate:
        return bootstrap_of(options).panel(panel, name)

    def classic(self, selection: Selection) -> None:
        return None

    def yardstick(self, selection: Selection, name: str) -> F1Yardstick:
        distance = cast(SpanDistance, selection.distance)
        return F1Yardstick(name, distance, bootstrap_of(selection.options))

    def agreement(self, selection: Selection, *, explain: bool = False) -> SpanAgreement:
        panel, times, f1s = (
            span_panel(selection),
            selection.labels.per_category,
            panel_f1s(selection),
        )
        return SpanAgreement(
            **agreement_fields(selection, f1s["f1_exact"]),
            **f1s,
            spans=int(times @ panel.sets.sizes),
            outcomes=outcomes_of(panel.per_meeting),
            nothing_marked=int(times[panel.sets.sizes == 0].sum()),
            explanation=span_arithmetic(selection) if explain else None,
        )

    def pairs(self, selection: Selection) -> F1Pairs:
        return F1Pairs(selection)

    def reviewers(self, selection: Selection, top: int | None) -> SpanReviewers:
        return span_reviewers(selection, top)

    def categories(self, selection: Selection, top: int | None) -> SpanCategories:
        confused, total = boundaries(selection, top)
        return SpanCategories(
            **basis_fields(selection),
            headline=selection.headline,
            categories=span_categories(selection, top),
            boundaries=confused,
            total_boundaries=total,
        )

    def boundaries(self, selection: Selection) -> Boundaries:
        return span_panel(selection).confused()

    def consensus(self, selection: Selection, how: ConsensusOptions) -> str:
        return f"{selection.kind.described}, which cannot be voted on as categories can"
