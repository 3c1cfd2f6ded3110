"""Spans, and the values chosen for them, as arrays to be matched."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from annolab.kinds.marks.measure import MarkMeasure
from annolab.kinds.spans import SplitSpan
from annolab.stats.marks import MATCHED_KAPPA
from annolab.stats.spans import AttributeSets, SpanSets


class SpanMeasure(MarkMeasure):
    """Exact and overlapping F1."""

    leading = "f1_exact"
    second: str | None = "f1_overlap"
    sets_class = SpanSets

    def sets(
        self, answers: Sequence[Any], categories: Sequence[str], iou: float | None
    ) -> SpanSets:
        codes = {name: code for code, name in enumerate(categories)}
        marks = [span for answer in answers for span in answer]
        flat = [x for span in marks for x in (span[0], span[1], codes[span[2]])]
        return self.sets_class(
            np.fromiter(map(len, answers), np.intp, len(answers)),
            np.array(flat, dtype=np.intp).reshape(-1, 3),
            len(codes),
            {row: np.array(s.pieces) for row, s in enumerate(marks) if type(s) is SplitSpan},
            iou or 0.0,
        )


class AttributeMeasure(SpanMeasure):
    """Kappa on the spans that both reviewers marked."""

    leading = MATCHED_KAPPA
    second = None
    sets_class = AttributeSets
