"""What `check` finds on a question of ticks or spans, apart so that other runs need not load it."""

from dataclasses import dataclass

from annolab.analysis.pairs import QuestionPairs
from annolab.analysis.queue import QuestionQueue
from annolab.analysis.span_pairs import SpanPairs
from annolab.analysis.spans import SpanAgreement
from annolab.analysis.ticks import TickAgreement


@dataclass(frozen=True, kw_only=True)
class TickCheck(QuestionQueue, QuestionPairs, TickAgreement):
    """Agreement, pairs and the queue of a multi-label question."""

    rows = TickAgreement.rows


@dataclass(frozen=True, kw_only=True)
class SpanCheck(QuestionQueue, SpanPairs, SpanAgreement):
    """The same for a span question."""

    rows = SpanAgreement.rows
