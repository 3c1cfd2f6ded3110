"""Measuring agreement on spans and regions by the share of marks that match."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from annolab.core.answers import Answer
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.options.judge import ConsensusOptions
from annolab.kinds.agreement import agreement_fields
from annolab.kinds.categories import boundaries, most_used
from annolab.kinds.consensus import Outcome
from annolab.kinds.marks.figures import (
    Counting,
    MarkAgreement,
    MarkCategories,
    MarkCategory,
    MarkReviewer,
    MarkReviewers,
    bootstrap_of,
)
from annolab.kinds.marks.pairs import MarkPairs
from annolab.kinds.measure import Measure
from annolab.kinds.reviewers import screened_reviewers
from annolab.stats.categories import Boundaries
from annolab.stats.coefficients import Panel
from annolab.stats.estimates import Estimate
from annolab.stats.f1 import F1Yardstick
from annolab.stats.labels import CodedLabels
from annolab.stats.marks import MarkDistance, MarkPanel
from annolab.stats.matching import MarkSets
from annolab.stats.weights import Distance
from annolab.study.accuracy import accuracies
from annolab.study.estimates import basis_fields, headline_estimate
from annolab.study.selection import Selection


class MarkMeasure(Measure, ABC):
    """The share of marks that match, with intervals from a bootstrap."""

    leading: str

    @abstractmethod
    def sets(
        self, answers: Sequence[Any], categories: Sequence[str], iou: float | None
    ) -> MarkSets:
        """Lay answers out as arrays, to be matched at `iou` or by this kind's default."""

    def more_figures(self, panel: MarkPanel) -> dict[str, Any]:
        """Return what only this kind reports."""
        return {"iou": panel.sets.threshold} if panel.sets.threshold else {}

    def distance_under(
        self, answers: Sequence[Answer], categories: Sequence[str], options: AnalysisOptions
    ) -> Distance:
        return MarkDistance(len(answers), sets=self.sets(answers, categories, options.iou))

    def panel(self, labels: CodedLabels, distance: Distance) -> Panel:
        return MarkPanel(labels, distance)

    def headline(self, labels: CodedLabels, parts: Sequence[CodedLabels] = ()) -> str:
        return self.leading

    def estimate(self, panel: Panel, name: str, options: AnalysisOptions) -> Estimate:
        return bootstrap_of(options).panel(panel, name)

    def classic(self, selection: Selection) -> None:
        return None

    def yardstick(self, selection: Selection, name: str) -> F1Yardstick:
        distance = cast(MarkDistance, selection.distance)
        return F1Yardstick(name, distance, bootstrap_of(selection.options))

    def agreement(self, selection: Selection, *, explain: bool = False) -> MarkAgreement:
        counting, times = Counting(selection), selection.labels.per_category
        panel, kind = counting.panel, counting.kind
        estimates = {name: headline_estimate(selection, name) for name in kind.figures}
        fields = agreement_fields(selection, estimates[self.leading])
        # No two people draw quite the same box, so answers that match strictly count as one.
        fields["unanimous"] = int((selection.labels.pairable & (panel.disagreement == 0)).sum())
        return MarkAgreement(
            **fields,
            named={
                kind.plural: int(times @ panel.sets.sizes),
                **estimates,
                "outcomes": counting.outcomes(panel.per_meeting),
                **self.more_figures(panel),
            },
            nothing_marked=int(times[panel.sets.sizes == 0].sum()),
            explanation=_arithmetic(counting) if explain else None,
        )

    def pairs(self, selection: Selection) -> MarkPairs:
        return MarkPairs(selection)

    def reviewers(self, selection: Selection, top: int | None) -> MarkReviewers:
        counting, labels = Counting(selection), selection.labels
        panel, kind = counting.panel, counting.kind
        fields, members = screened_reviewers(selection, top)
        marks = np.bincount(labels.reviewers, panel.sets.sizes[labels.categories])
        meetings = panel.meetings_of_reviewers()

        def member(code: int) -> MarkReviewer:
            own = meetings[code]
            estimates = counting.estimates(panel.objects[own], panel.per_meeting.take(own))
            return MarkReviewer(**members[code], named={kind.plural: int(marks[code]), **estimates})

        return MarkReviewers(
            **fields,
            named={name: headline_estimate(selection, name) for name in kind.figures},
            members=tuple(map(member, members)),
            accuracy=accuracies(selection.history, selection.rounds[-1], selection.options),
        )

    def categories(self, selection: Selection, top: int | None) -> MarkCategories:
        counting, names = Counting(selection), selection.scale.categories
        given = counting.panel.sets.marks(selection.labels.categories)[1]
        used = np.bincount(given, minlength=len(names))
        categories, objects, counts = counting.panel.per_category()

        def entry(code: int) -> MarkCategory:
            own = slice(*np.searchsorted(categories, [code, code + 1]))
            figures = {
                counting.kind.plural: int(used[code]),
                **counting.estimates(objects[own], counts.take(own), code),
                "outcomes": counting.outcomes(counts.take(own), per_crossing=1),
            }
            return MarkCategory(category=names[code], named=figures)

        confused, total = boundaries(selection, top)
        return MarkCategories(
            **basis_fields(selection),
            headline=self.leading,
            categories=tuple(map(entry, most_used(used, top))),
            boundaries=confused,
            total_boundaries=total,
        )

    def boundaries(self, selection: Selection) -> Boundaries:
        return Counting(selection).panel.confused()

    def consensus(self, selection: Selection, how: ConsensusOptions) -> Outcome | str:
        return f"{selection.kind.described}, which cannot be voted on as categories can"


def _arithmetic(counting: Counting) -> dict[str, float] | None:
    """Return the counts behind 2 × matches / marks compared, if there are any."""
    counts, kind = counting.panel.per_meeting, counting.kind
    if not counts.marks.any():
        return None
    return {
        "label_pairs": len(counts.marks),
        f"{kind.plural}_compared": int(counts.marks.sum()),
        f"{kind.strict}_matches": int(counts.strict.sum()),
        "overlapping_matches": int(counts.loose.sum()),
    }
