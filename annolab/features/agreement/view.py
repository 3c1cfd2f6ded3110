"""The panel's screen."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from annolab.features.agreement.compute import AgreementReport
from annolab.features.agreement.methods import checks_text
from annolab.kinds.agreement import AgreementBasis, Part
from annolab.kinds.view import classic_of
from annolab.render import words
from annolab.render.blocks import Block, Caveat, Heading, Paragraph, Table, view
from annolab.stats.coefficients import NOTHING_SHARED
from annolab.stats.estimates import Estimate
from annolab.study import layout, summary_view
from annolab.study.results import Report, Skipped
from annolab.study.summary import SummarisedReport, SummaryRow

_MOST_PARTS = 40
_NOTICEABLE = 0.05
_LEVELS = (
    "A level's row counts only so many parts of each category, by its question's coefficient "
    "without weights, and is not in the mean."
)
_CLEAR = ("above", "below")


@view.register
def _(report: AgreementReport) -> list[Block]:
    if report.methods is not None:
        wrote = [f"Wrote the paragraph and its table to {report.file}." if report.file else ""]
        return [*paper_blocks(report), *_paper_warnings(report), *layout.paragraph(wrote, "answer")]

    def body(one: AgreementBasis) -> list[Block]:
        blocks = agreement_blocks(report, one)
        blocks += _breakdowns(report, one)
        return blocks + one.kind.view.steps(one)

    many = any(question.counted.reviewers > 2 for question in report.answered())
    then = layout.next_command(report, "pairs" if many else "queue")
    gold = layout.paragraph([checks_text(report.gold)] if report.gold else [], "plain")
    if not shows_table(report):
        return layout.screen(report, body, [*gold, *then])
    lead = [*summary_blocks(report), *gold]
    explained = any(one.explanation is not None for one in report.answered())
    if explained or report.by or report.options.all_coefficients:
        return [Heading(summary_view.heading(report)), *lead, *layout.screen(report, body, then)]
    return summary_view.screen(
        report, lead, lambda one: cautions(report, one), layout.next_command(report, "queue")
    )


def shows_table(report: SummarisedReport[Any]) -> bool:
    """Say whether to open with one table. It has no place for agreement with an earlier pass."""
    alone = report.summary.mean is None and any(one.own_passes for one in report.answered())
    return report.summarised and not alone


def summary_blocks(report: SummarisedReport[Any]) -> list[Block]:
    """Give the mean, how many questions meet the target, and a row for each."""
    summary, answered = report.summary, report.answered()
    key = summary_view.Key(summary.questions)
    sides = Counter(row.verdict for row in summary.questions)
    target = ""
    if sides.keys() - {None}:
        above, below = (f"{sides[side]:,}" if sides[side] else "none" for side in _CLEAR)
        target = (
            f"Clearly above the target of {words.figure(report.options.target)}: {above}; "
            f"clearly below: {below}."
        )
    columns = {
        "objects": {one.question: f"{one.pairable:,}" for one in answered},
        "agree": {
            q.question: words.percent(q.kappa.pa) for q in answered if q.kappa.pa is not None
        },
        **summary_view.figures(summary, key, report.level),
        **summary_view.revised_column(answered),
        "target": {row.question: row.verdict or "" for row in summary.questions},
    }
    mean, lowest = summary_view.mean_sentence(summary), summary_view.lowest_sentence(summary)
    levels = [
        f"{summary_view.named([one.question])} is {words.with_interval(level.kappa)} at level "
        f"{level.depth}."
        for one in answered
        for level in one.levels[:-1]
    ]
    return [
        Paragraph(words.spaced(mean, lowest, target), "answer"),
        summary_view.table(summary, columns, words.spaced(key.caption, *levels), text=["target"]),
    ]


def cautions(report: SummarisedReport[Any], one: Any) -> list[Block]:
    """Return the blocks from which a summary takes a question's warnings."""
    pooling = _pooling(one, one.by_round) if one.by_round else ""
    return [
        *summary_view.gaps(report.summary_row(one)),
        *agreement_blocks(report, one),
        *layout.paragraph([pooling], "warning"),
        *layout.singles_caveat(one),
    ]


def agreement_blocks(report: Report[Any], one: AgreementBasis) -> list[Block]:
    """Lead with the headline coefficient, then percent agreement and what helps to read them."""
    if not one.pairable:
        own = layout.own_pass_blocks(one.own_passes, report.level)
        return own or [Paragraph(f"Agreement is undefined: {NOTHING_SHARED}.", "answer")]
    opening: list[Block] = [Paragraph(_answer(report, one), "answer")]
    if one.standing.withheld:
        opening.append(layout.no_verdict(one, one.standing))
    elif fresh := one.standing.fresh:
        text = (
            f"Objects shown before count too. On the fresh ones it is {words.with_interval(fresh)}."
        )
        opening.append(
            Paragraph(text, brief="Objects shown before count too, unless you give --fresh.")
        )
    opening += layout.revised_note(one.kappa, one.revised)
    opening += _levels(report, one)
    return [*opening, *one.kind.view.details(report, one), *_groups(report, one)]


def paper_blocks(report: AgreementReport) -> list[Block]:
    """Give the methods paragraph and its table."""
    blocks: list[Block] = [Paragraph(report.methods or "")]
    if len(report.questions) == 1:
        one = report.question()
        blocks += one.kind.view.for_paper(report, one)
        blocks += _levels(report, one) + _breakdowns(report, one)
        return blocks + layout.paragraph(one.notes, "note")
    blocks.append(paper_table(report))
    for one in report.answered():
        if one.by:
            blocks += [Heading(one.question), *_parts(report, one, str(report.by), one.by)]
    return blocks


def paper_table(report: AgreementReport) -> Table:
    """List the questions under their whole names and in their own order, and then their mean."""
    summary = report.summary
    in_summary, rows = {row.question: row for row in summary.questions}, []
    key = summary_view.Key(in_summary[one.question] for one in report.questions)
    for one in report.questions:
        row = in_summary[one.question]
        if isinstance(one, Skipped):
            rows.append(_paper_row(row, key, Estimate()))
            continue
        rows.append(_paper_row(row, key, one.kappa, classic_of(one)))
        for level in one.levels[:-1]:
            coarser = replace(row, question=f"{row.question}, level {level.depth}")
            rows.append(_paper_row(coarser, None, level.kappa))
    mean = "–" if summary.mean is None else words.figure(summary.mean, 3)
    levels, stressed = len(rows) > len(report.questions), []
    if len(report.questions) > 1:
        stressed = [len(rows)]
        rows.append(["Mean", "", "", mean, "", ""])
    gaps = [(row.question, gap.text) for row in summary.questions for gap in summary_view.gaps(row)]
    caption = words.spaced(
        key.caption,
        "Objects are those with two labels or more.",
        _LEVELS if levels else "",
        *summary_view.remarks(gaps, len(report.questions)),
        *summary_view.notes(report, None),
    )
    headers = ["question", "objects", "agreement", key.header, layout.interval_header(report.level)]
    table = Table([*headers, "classic"], rows, "wrrrrr", stressed, caption)
    return table.hiding(classic=not any(row[-1] for row in rows))


def _paper_row(
    row: SummaryRow, key: summary_view.Key | None, found: Estimate, classic: Estimate | None = None
) -> list[str]:
    return [
        row.question,
        f"{row.objects:,}",
        "" if found.pa is None else words.percent(found.pa, 1),
        key.cell(row, 3) if key else words.figure(found.value, 3),
        words.interval(found.ci, 3),
        words.interval(classic.ci, 3) if classic else "",
    ]


def _paper_warnings(report: AgreementReport) -> list[Block]:
    """Tell the author, and not the paper, what makes a figure doubtful."""
    said = []
    for one in report.answered() if len(report.questions) > 1 else ():
        if one.standing.withheld:
            said.append((one.question, words.sentence(one.standing.withheld)))
        if one.by_round and (pooling := _pooling(one, one.by_round)):
            said.append((one.question, pooling))
    remarks = summary_view.remarks(said, len(report.questions))
    return layout.paragraph(["\n".join(remarks)], "warning")


def _answer(report: Report[Any], one: AgreementBasis) -> str:
    title = layout.headline_title(one, one.headline)
    target, side = one.standing.target, one.standing.side
    # A bound that rounds to the target would seem to contradict the sentence.
    close = any(round(bound, 2) == target for bound in one.kappa.ci or ())
    stated = layout.stated(title, one.kappa, report.level, 3 if close else 0)
    if side is None:
        return f"{stated}."
    if side == "unclear":
        return f"{stated}. It could be on either side of the target of {words.figure(target)}."
    return f"{stated}, clearly {side} the target of {words.figure(target)}."


def _levels(report: Report[Any], one: AgreementBasis) -> list[Block]:
    rows = [
        [f"{level.depth}", f"{level.categories:,}", *layout.estimate_cells(level.kappa)]
        for level in one.levels
    ]
    caption = words.spaced(
        'Level 1 counts only what comes before the first ">".',
        "Only the last is weighted." if one.kind.single and one.weights != "identity" else "",
        layout.reasons([level.kappa for level in one.levels]),
    )
    figure = [words.short_name(one.headline), layout.interval_header(report.level)]
    return [Table(["level", "categories", *figure], rows, "lrrr", caption=caption)] if rows else []


def _groups(report: Report[Any], one: AgreementBasis) -> list[Block]:
    if one.groups is None:
        return []
    groups = words.count(one.groups, "group")
    if report.interval == "classic" and one.kind.has_kappa:
        said = "Classic intervals ignore that the objects come in"
    else:
        said = "Intervals allow for the objects coming in"
    return [Caveat(f"{said} {groups}.", brief=f"{said} groups.")]


def _breakdowns(report: AgreementReport, one: AgreementBasis) -> list[Block]:
    blocks: list[Block] = []
    if one.by_round:
        rounds = [replace(p, value=words.round_name(str(p.value))) for p in one.by_round]
        blocks += _parts(report, one, "round", rounds)
        blocks += layout.paragraph([_pooling(one, one.by_round)], "warning")
    return blocks + (_parts(report, one, str(report.by), one.by) if one.by else [])


def _pooling(one: AgreementBasis, rounds: Sequence[Part]) -> str:
    values = [part.kappa.value for part in rounds if part.kappa.value is not None]
    if not values or one.kappa.value is None or one.kappa.value <= max(values) + _NOTICEABLE:
        return ""
    return (
        "The pooled figure is above every round's own. The rounds differ in their mix of "
        "categories, and pooling counts that as agreement, so report the rounds' figures too."
    )


def _parts(
    report: AgreementReport, one: AgreementBasis, by: str, parts: Sequence[Part]
) -> list[Block]:
    shown, name = parts[:_MOST_PARTS], parts[0].coefficient
    notes = [layout.reasons([part.kappa for part in shown])]
    if name != one.headline:
        notes.append("Alpha stands in for kappa because workloads are uneven in some.")
    if len(shown) < len(parts):
        notes.append(f"{len(shown)} of {len(parts):,}; --json lists them all.")
    rows = [
        [
            words.cut(part.value or "(none)", 60),
            f"{part.objects:,}",
            f"{part.reviewers:,}",
            *([words.percent(part.agreement)] if one.kind.has_kappa else []),
            *layout.estimate_cells(part.kappa),
        ]
        for part in shown
    ]
    headers = [by, "objects", "reviewers", *(["agreement"] if one.kind.has_kappa else [])]
    headers += [words.short_name(name), layout.interval_header(report.level)]
    table = Table(headers, rows, "l".ljust(len(headers), "r"), caption=words.spaced(*notes))
    return [Paragraph(_parts_answer(by, parts), "answer"), table]


def _parts_answer(by: str, parts: Sequence[Part]) -> str:
    measured = [(part.kappa.value, part) for part in parts if part.kappa.value is not None]
    if len(measured) < 2:
        return f"By {by}:"
    ends = (end(measured, key=lambda each: each[0]) for end in (min, max))
    low, high = (f"{words.figure(x)} ({words.cut(part.value or 'none', 30)})" for x, part in ends)
    return f"By {by}, it runs from {low} to {high}."
