"""Agreement, low pairs and split objects on one screen."""

from typing import Any

from annolab.features.agreement.view import agreement_blocks
from annolab.features.check.compute import CheckReport, QuestionCheck
from annolab.features.pairs.view import pairs_blocks
from annolab.features.queue.compute import QueueFilter
from annolab.features.queue.view import queue_blocks
from annolab.features.rounds.view import round_charts, rounds_blocks
from annolab.ingest.record.view import reading_summary
from annolab.render import words
from annolab.render.blocks import Block, Paragraph, view
from annolab.render.charts.figure import Figure, result_charts
from annolab.study import layout
from annolab.study.layout import question_charts

_FIRST = 5


@view.register
def _(report: CheckReport) -> list[Block]:
    def title(one: QuestionCheck) -> str:
        return layout.dotted(
            words.round_name(report.round_name) if report.rounds else "",
            layout.heading(report, one),
        )

    def body(one: QuestionCheck) -> list[Block]:
        agreement, pairs, queue = one.parts
        blocks = agreement_blocks(report, agreement)
        # With two reviewers, the one pair would only repeat the panel's figure.
        if pairs.total_pairs > 1:
            blocks += pairs_blocks(
                report, pairs, layout.first_rows(pairs.on_screen, report.top, _FIRST)
            )
        if one.pairable:
            shown = layout.first_rows(queue.queue, report.top, _FIRST)
            blocks += queue_blocks(queue, shown, QueueFilter())
        return blocks + layout.singles_caveat(one)

    measured = any(q.counted and q.counted.objects for row in report.rounds for q in row.questions)
    receipt: Any = report.receipt
    return [
        *([Paragraph(reading_summary(receipt), "note")] if receipt else []),
        *(rounds_blocks(report.rounds, report.level) if measured else []),
        *layout.screen(report, body, title=title),
    ]


@result_charts.register
def _(result: CheckReport) -> list[list[Figure]]:
    of_questions = [question_charts(question.parts[1], result) for question in result.answered()]
    return [*round_charts(result.rounds, result.options), *of_questions]
