"""Agreement, low pairs and split objects on one screen."""

from collections import Counter
from typing import Any

from annolab.features.agreement.view import agreement_blocks, cautions, shows_table, summary_blocks
from annolab.features.check.compute import CheckReport, QuestionCheck
from annolab.features.pairs.view import pairs_blocks
from annolab.features.queue.compute import QueueFilter
from annolab.features.queue.view import agenda_answer, queue_blocks
from annolab.features.rounds.view import means_in_words, round_charts, rounds_blocks
from annolab.ingest.record.view import reading_summary
from annolab.kinds.pairs import outlier_pairs
from annolab.render import words
from annolab.render.blocks import Block, Heading, view
from annolab.render.charts.figure import Figure, result_charts
from annolab.study import layout, summary_view
from annolab.study.layout import question_charts

_FIRST = 5
_MOST_PAIRS = 3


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
        if pairs.total_pairs > 1 or pairs.crowded_objects:
            blocks += pairs_blocks(
                report, pairs, layout.first_rows(pairs.on_screen, report.top, _FIRST)
            )
        if one.pairable:
            shown = layout.first_rows(queue.queue, report.top, _FIRST)
            blocks += queue_blocks(queue, shown, QueueFilter())
        return blocks + layout.singles_caveat(one)

    measured = any(q.counted and q.counted.objects for row in report.rounds for q in row.questions)
    receipt: Any = report.receipt
    read = layout.paragraph([reading_summary(receipt) if receipt else ""], "note")
    if not shows_table(report):
        rounds = rounds_blocks(report.rounds, report.level) if measured else []
        return [*read, *rounds, *layout.screen(report, body, title=title)]
    round_name = words.round_name(report.round_name) if report.rounds else ""
    heading = layout.dotted(round_name, summary_view.heading(report))
    findings = [means_in_words(report.rounds) if measured else "", _pairs(report), _queue(report)]
    lead = [*summary_blocks(report), *layout.paragraph(["\n".join(filter(None, findings))])]
    if report.options.all_coefficients:
        return [*read, Heading(heading), *lead, *layout.screen(report, body, title=title)]
    return [
        *read,
        *summary_view.screen(report, lead, lambda one: cautions(report, one), title=heading),
    ]


def _pairs(report: CheckReport) -> str:
    """Name the pairs that are flagged on most questions. A lone pair is the panel."""
    panels = [(one.question, list(one.flagged)) for one in report.answered() if one.total_pairs > 1]
    apart = Counter({two: len(on) for two, on in outlier_pairs(panels).items()})
    under = Counter(p.reviewers for _, own in panels for p in own if "below_target" in p.flags)
    found = []
    for said, flagged in (
        ("Pairs that stand apart", apart),
        ("Pairs clearly under the target", under),
    ):
        pairs = [
            f"{' & '.join(words.cut(name, 24) for name in names)} ({words.count(n, 'question')})"
            for names, n in flagged.most_common(_MOST_PAIRS)
        ]
        if pairs:
            more = " and more" if len(flagged) > len(pairs) else ""
            found.append(f"{said}: {', '.join(pairs)}{more}.")
    if found:
        return words.spaced(*found, summary_view.FLAG_CAVEAT)
    return "No pair stands apart or is clearly under the target." if panels else ""


def _queue(report: CheckReport) -> str:
    if not report.agenda or not report.agenda.pairable:
        return ""
    questions = [one.parts[2] for one in report.answered()]
    shown = layout.first_rows(report.agenda.objects, report.top, _FIRST)
    first = ", ".join(words.cut(one.name, 24) for one in shown)
    answer = agenda_answer(questions, report.agenda, QueueFilter())
    return words.spaced(answer, first and f"Most split: {first}.")


@result_charts.register
def _(result: CheckReport) -> list[list[Figure]]:
    if result.summarised:
        return []
    of_questions = [question_charts(question.parts[1], result) for question in result.answered()]
    return [*round_charts(result.rounds, result.options), *of_questions]
