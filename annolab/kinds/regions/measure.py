"""Regions as arrays to be matched, and their consensus."""

from collections import Counter
from collections.abc import Sequence
from operator import itemgetter
from statistics import median
from typing import Any, cast

import numpy as np

from annolab.core.answers import categories_in
from annolab.core.columns import Column, Ints, Mask
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.options.judge import ConsensusOptions
from annolab.kinds.consensus import Outcome
from annolab.kinds.marks.measure import MarkMeasure
from annolab.kinds.regions import described
from annolab.kinds.regions.shapes import Region, Regions, Size
from annolab.stats.marks import MarkDistance, MarkPanel
from annolab.stats.regions import RegionSets
from annolab.study.selection import Selection

DEFAULT_IOU = 0.5


class RegionMeasure(MarkMeasure):
    """Overlapping and tight F1."""

    leading = "f1_overlap"
    second = "f1_tight"
    judges_models = True

    def sets(
        self, answers: Sequence[Regions], categories: Sequence[str], iou: float | None
    ) -> RegionSets:
        codes = {name: code for code, name in enumerate(categories)}
        # A model's answer that is no answer at all marks nothing.
        answers = [answer if isinstance(answer, Regions) else Regions() for answer in answers]
        regions = [region for answer in answers for region in answer.regions]
        shaped = {row: region for row, region in enumerate(regions) if region[6]}
        return RegionSets(
            np.fromiter(map(len, answers), np.intp, len(answers)),
            np.stack([np.fromiter(map(itemgetter(i), regions), float) for i in range(4)], axis=1),
            np.array([codes[region[4]] for region in regions], np.intp),
            len(codes),
            timed=np.array([region[5] == "segment" for region in regions], bool),
            outlines={row: r.detail for row, r in shaped.items() if r.form == "polygon"},
            masks={
                row: (r.detail[0], r.detail[2:]) for row, r in shaped.items() if r.form == "mask"
            },
            threshold=iou or DEFAULT_IOU,
        )

    def clusters(self, answers: Sequence[Regions]) -> list[list[Region]]:
        """Gather the regions that were drawn round the same thing, the most disputed first."""
        regions = [region for answer in answers for region in answer]
        sets = self.sets(answers, categories_in(answers), None)
        linked = sets.clusters(np.zeros(len(answers), np.intp), np.arange(len(answers)))
        found = [sorted(regions[row] for row in rows) for _, rows in linked]
        return sorted(found, key=lambda own: (max(Counter(r.category for r in own).values()), own))

    def drawn_by_all(self, answers: Sequence[Regions]) -> list[Region]:
        """Give the most central region of each thing that everyone drew under one category."""
        if len(answers) < 2 or not all(answers):
            return []
        regions = [region for answer in answers for region in answer]
        sets = self.sets(answers, categories_in(answers), None)
        return [
            regions[sets.most_central(rows)]
            for _, rows in sets.clusters(np.zeros(len(answers), np.intp), np.arange(len(answers)))
            if len(rows) == len(answers) and len({regions[row].category for row in rows}) == 1
        ]

    def more_figures(self, panel: MarkPanel) -> dict[str, Any]:
        sets, overlaps = cast(RegionSets, panel.sets), panel.matches.loose_overlaps
        figures = {
            "iou": sets.threshold,
            "mean_iou": float(overlaps.mean()) if len(overlaps) else None,
            "mean_dice": float((2 * overlaps / (1 + overlaps)).mean()) if len(overlaps) else None,
        }
        if sets.upright.all() and not sets.timed.any():
            return figures
        return {**figures, "area_dice": sets.area_dice(*panel.answers)}

    def counts_as(
        self, answers: Sequence[Any], given: Ints, right: Ints, options: AnalysisOptions
    ) -> Mask:
        """No two people draw quite the same, so it is enough that every region has its match."""
        sets = self.sets(answers, categories_in(answers), options.iou)
        matched = 2 * np.bincount(sets.match(given, right).loose, minlength=len(given))
        return np.asarray(matched == sets.sizes[given] + sets.sizes[right])

    def consensus(self, selection: Selection, how: ConsensusOptions) -> Outcome | str:
        """Keep what over half of an object's reviewers drew, under its commonest category."""
        if how.weighs:
            return f"{selection.kind.described}, which only --method majority can settle"
        labels, answers = selection.labels, cast(Sequence[Regions], selection.answers)
        sets = cast(RegionSets, cast(MarkDistance, selection.distance).sets)
        regions = [region for answer in answers for region in answer]
        kept: list[list[Region]] = [[] for _ in range(labels.n_objects)]
        undecided: dict[int, set[str]] = {}
        shares = np.ones(labels.n_objects)
        for owner, rows in sets.clusters(labels.objects, labels.categories):
            share = len(rows) / labels.per_object[owner]
            shares[owner] = min(shares[owner], max(share, 1 - share))
            if share < 0.5:
                continue
            members = [regions[row] for row in rows]
            first, *others = Counter(region.category for region in members).most_common(2)
            if share == 0.5 or (others and others[0][1] == first[1]):
                undecided.setdefault(owner, set()).update(map(described, members))
            elif sets.upright[rows].all():
                x_min, y_min, x_max, y_max = map(median, sets.boxes[rows].T.tolist())
                kept[owner].append(Region(x_min, y_min, x_max, y_max, first[0], members[0].form))
            else:
                kept[owner].append(regions[sets.most_central(rows)]._replace(category=first[0]))
        sizes: dict[int, Size | None] = {
            owner: answers[code].size
            for owner, code in zip(labels.objects.tolist(), labels.categories.tolist(), strict=True)
            if answers[code].size
        }
        found = [Regions(own, sizes.get(owner)) for owner, own in enumerate(kept)]
        return Outcome(
            answers=Column.of([None if at in undecided else own for at, own in enumerate(found)]),
            shares=shares,
            votes=np.rint(shares * labels.per_object).astype(np.intp),
            by_median=np.zeros(labels.n_objects, bool),
            tied={owner: frozenset(names) for owner, names in undecided.items()},
            settled={owner: frozenset(map(described, found[owner])) for owner in undecided},
            partial={owner: found[owner] for owner in undecided},
        )
