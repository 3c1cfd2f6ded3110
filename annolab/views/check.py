"""Agreement, low pairs and split objects on one screen."""

from typing import Any

from annolab.analysis.check import AnyCheck, CheckReport
from annolab.analysis.queue import QueueFilter
from annolab.views import layout, words
from annolab.views.agreement import agreement_blocks
from annolab.views.blocks import Block, Paragraph, view
from annolab.views.pairs import pairs_blocks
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
            blocks += pairs_blocks(
                report, one, layout.first_rows(one.on_screen, report.top, _FIRST)
            )
        if one.pairable:
            shown = layout.first_rows(one.queue, report.top, _FIRST)
            blocks += queue_blocks(one, shown, QueueFilter())
        return blocks + layout.singles_caveat(one)

    measured = any(q.counted and q.counted.objects for row in report.rounds for q in row.questions)
    receipt: Any = report.receipt
    return [
        *([Paragraph(reading_summary(receipt), "note")] if receipt else []),
        *(rounds_blocks(report.rounds, report.level) if measured else []),
        *layout.screen(report, body, title=title),
    ]
