"""Agreement, low pairs and split objects on one screen."""

from collections.abc import Sequence
from typing import Any

from annolab.analysis.check import AnyCheck, CheckReport
from annolab.analysis.queue import QueueFilter
from annolab.options.analysis import ON_SCREEN
from annolab.views import layout, words
from annolab.views.agreement import agreement_blocks
from annolab.views.blocks import Block, Paragraph, view
from annolab.views.pairs import FEW_SHARED, pairs_blocks
from annolab.views.queue import queue_blocks
from annolab.views.receipt import reading_summary
from annolab.views.rounds import rounds_blocks

_FIRST = 5


@view.register
def _(report: CheckReport) -> list[Block]:
    def title(one: AnyCheck) -> str:
        return layout.dotted(
            words.round_name(report.round_name) * bool(report.rounds), layout.heading(report, one)
        )

    def body(one: AnyCheck) -> list[Block]:
        blocks = agreement_blocks(report, one)
        # With two reviewers, the one pair would only repeat the panel's figure.
        if one.total_pairs > 1:
            # In a crowd the lowest kappas are accidents of two or three shared objects.
            crowd = one.typical_overlap < FEW_SHARED and one.total_pairs > ON_SCREEN >= (
                report.top or 0
            )
            listed: Sequence[Any] = one.flagged if crowd else one.pairs
            blocks += pairs_blocks(report, one, layout.first_rows(listed, report.top, _FIRST))
        if one.pairable:
            shown = layout.first_rows(one.queue, report.top, _FIRST)
            blocks += queue_blocks(one, shown, QueueFilter())
        return blocks

    receipt: Any = report.receipt
    return [
        *([Paragraph(reading_summary(receipt), "note")] if receipt else []),
        *rounds_blocks(report.rounds, report.level),
        *layout.screen(report, body, title=title),
    ]
