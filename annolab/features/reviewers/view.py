"""The screen of reviewers."""

from typing import Any

from annolab.features.reviewers.compute import Matches, ReviewersReport
from annolab.kinds.reviewers import QuestionReviewers, ReviewersBasis
from annolab.kinds.view import EXTRA_DISAGREEMENT, who
from annolab.render import words
from annolab.render.blocks import Block, Caveat, Paragraph, Table, view
from annolab.render.charts.bars import bar_table
from annolab.render.charts.figure import Figure
from annolab.render.links import link, link_rows
from annolab.study import layout, summary_view
from annolab.study.layout import MOST_BARS, question_charts
from annolab.study.results import Report
from annolab.study.view import accuracy_blocks

_MOST_COLUMNS = 7
_TAKES_THREE = "It takes three labels on an object to tell who stands apart."


@view.register
def _(report: ReviewersReport) -> list[Block]:
    def body(one: ReviewersBasis[Any]) -> list[Block]:
        title = layout.headline_title(one, one.headline)
        answer = f"{_answer(one)} {layout.stated(title, one.kappa, report.level)}."
        cautions = [Caveat(layout.FLAG_CAVEAT)] if one.outliers else []
        shown = layout.first_rows(one.members, report.top)
        people = {member.reviewer: link(one.question, [member.reviewer]) for member in shown}
        return [
            Paragraph(answer, "answer"),
            *layout.revised_note(one.kappa, one.revised),
            *cautions,
            *link_rows(one.kind.view.reviewers(one, report.top) if one.members else [], people),
            *accuracy_blocks(one.accuracy, report.top),
        ]

    flagged = [(q.question, m.reviewer) for q in report.answered() for m in q.members if m.flags]
    if report.overall:
        flagged = [(q, one.reviewer) for one in report.overall for q in one.outlier_on]
    more = ["--reviewer", flagged[0][1]] if flagged else []
    more += ["--question", flagged[0][0]] if flagged and len(report.questions) > 1 else []
    then = layout.next_command(report, "queue", *more)
    if not report.summarised:
        return layout.screen(report, body, then)

    def cautions(one: ReviewersBasis[Any]) -> list[Block]:
        return [
            *summary_view.gaps(report.summary_row(one)),
            *layout.revised_note(one.kappa, one.revised),
            *([Caveat(layout.FLAG_CAVEAT)] if flagged else []),
        ]

    return summary_view.screen(report, _summary_blocks(report), cautions, then)


def _summary_blocks(report: ReviewersReport) -> list[Block]:
    """Say who stands apart on each question, and then sum each reviewer up."""
    summary, key = report.summary, summary_view.Key(report.summary.questions)
    apart: dict[str, list[str]] = {}
    for person in report.overall:
        for question in person.outlier_on:
            apart.setdefault(question, []).append(person.reviewer)
    if flagged := [person.reviewer for person in report.overall if person.outlier_on]:
        verb = "disagrees" if len(flagged) == 1 else "disagree"
        lead = (
            f"{words.reviewers(flagged, opening=True)} {verb} more than colleagues do on "
            f"{len(apart):,} of {len(report.questions):,} questions."
        )
    elif all(person.excess is None for person in report.overall):
        lead = _TAKES_THREE
    elif any(one.outliers for one in report.answered()):
        lead = "Nobody stands apart by more than chance would give over so many questions."
    else:
        lead = "Nobody stands apart from the team on any one question."
    columns = {
        **summary_view.figures(summary, key, report.level),
        **summary_view.revised_column(report.answered()),
        "stands apart": {name: words.cut(who(people), 24) for name, people in apart.items()},
    }
    return [
        Paragraph(f"{lead} {summary_view.mean_sentence(summary)}", "answer"),
        summary_view.table(summary, columns, key.caption, text=["stands apart"]),
        *([_overall_table(report)] if report.overall and report.top != 0 else []),
    ]


def _overall_table(report: ReviewersReport) -> Table:
    shown = layout.first_rows(report.overall, report.top)
    rows = [
        [
            words.cut(one.reviewer, 60),
            f"{one.labels:,}",
            "" if one.excess is None else words.figure(one.excess, signed=True),
            _matched(one.rulings),
            _matched(one.gold),
        ]
        for one in shown
    ]
    headers = ["reviewer", "labels", "extra disagreement", "matches rulings", "matches gold"]
    empty = {header: not any(row[at] for row in rows) for at, header in enumerate(headers)}
    caption = words.spaced(
        "" if empty["extra disagreement"] else EXTRA_DISAGREEMENT,
        "" if empty["matches rulings"] else "Rulings are made on the hardest objects.",
    )
    table = Table(headers, rows, "wrrrr", caption=caption).hiding(**empty)
    return layout.part_of(table, len(report.overall), "reviewer")


def _matched(found: Matches | None) -> str:
    if found is None:
        return ""
    return f"{found.correct:,} of {found.answers:,}: {words.percent(found.correct / found.answers)}"


def _answer(one: ReviewersBasis[Any]) -> str:
    flagged = [member.reviewer for member in one.members if member.flags]
    if one.outliers:
        named = words.reviewers(flagged, opening=True)
        who = named if len(flagged) == one.outliers else words.count(one.outliers, "reviewer")
        verb = "disagrees" if one.outliers == 1 else "disagree"
        return f"{who} {verb} more than colleagues do on the same objects."
    if one.members and all(member.excess is None for member in one.members):
        return _TAKES_THREE
    return "Nobody stands apart from the team."


@question_charts.register
def _(one: QuestionReviewers, report: Report[Any]) -> list[Figure]:
    members = layout.first_rows(one.members, getattr(report, "top", None))
    people = [(member.reviewer, member.shares) for member in members] + [("Team", one.shares)]
    turned = len(people) <= _MOST_COLUMNS < len(one.shares)
    names = layout.commonest(one.shares, MOST_BARS if turned else _MOST_COLUMNS)
    if turned:
        headers = [person for person, _ in people]
        rows = [(name, [shares.get(name, 0) for _, shares in people]) for name in names]
    else:
        headers = names
        rows = [(person, [shares.get(name, 0) for name in names]) for person, shares in people]
    caption = "The share of each reviewer's labels that name each category."
    if len(names) < len(one.shares):
        caption += f" The {len(names)} commonest of {len(one.shares):,} categories."
    drawing = bar_table(["share of labels", *headers], rows, total=not turned)
    return [Figure(drawing, caption)] if members and names else []
