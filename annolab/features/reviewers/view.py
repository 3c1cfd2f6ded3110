"""The screen of reviewers."""

from typing import Any

from annolab.features.reviewers.compute import ReviewersReport
from annolab.kinds.reviewers import QuestionReviewers, ReviewersBasis
from annolab.render import words
from annolab.render.blocks import Block, Caveat, Paragraph, view
from annolab.render.charts.bars import bar_table
from annolab.render.charts.figure import Figure
from annolab.study import layout
from annolab.study.layout import MOST_BARS, question_charts
from annolab.study.results import Report
from annolab.study.view import accuracy_blocks

_MOST_COLUMNS = 7


@view.register
def _(report: ReviewersReport) -> list[Block]:
    def body(one: ReviewersBasis[Any]) -> list[Block]:
        title = layout.headline_title(one, one.headline)
        answer = f"{_answer(one)} {layout.stated(title, one.kappa, report.level)}."
        cautions = [Caveat(layout.FLAG_CAVEAT)] if one.outliers else []
        return [
            Paragraph(answer, "answer"),
            *layout.revised_note(one.kappa, one.revised),
            *cautions,
            *(one.kind.view.reviewers(one, report.top) if one.members else []),
            *accuracy_blocks(one.accuracy, report.top),
        ]

    flagged = [(q.question, m.reviewer) for q in report.answered() for m in q.members if m.flags]
    more = ["--reviewer", flagged[0][1]] if flagged else []
    more += ["--question", flagged[0][0]] if flagged and len(report.questions) > 1 else []
    return layout.screen(report, body, layout.next_command(report, "queue", *more))


def _answer(one: ReviewersBasis[Any]) -> str:
    flagged = [member.reviewer for member in one.members if member.flags]
    if one.outliers:
        named = words.reviewers(flagged, opening=True)
        who = named if len(flagged) == one.outliers else words.count(one.outliers, "reviewer")
        verb = "disagrees" if one.outliers == 1 else "disagree"
        return f"{who} {verb} more than colleagues do on the same objects."
    if one.members and all(member.excess is None for member in one.members):
        return "It takes three labels on an object to tell who stands apart."
    return "Nobody stands apart from the panel."


@question_charts.register
def _(one: QuestionReviewers, report: Report[Any]) -> list[Figure]:
    members = layout.first_rows(one.members, getattr(report, "top", None))
    people = [(member.reviewer, member.shares) for member in members] + [("Panel", one.shares)]
    turned = len(people) <= _MOST_COLUMNS < len(one.shares)
    names = layout.commonest(one.shares, MOST_BARS if turned else _MOST_COLUMNS)
    if turned:
        headers = [who for who, _ in people]
        rows = [(name, [shares.get(name, 0) for _, shares in people]) for name in names]
    else:
        headers = names
        rows = [(who, [shares.get(name, 0) for name in names]) for who, shares in people]
    caption = "The share of each reviewer's labels that name each category."
    if len(names) < len(one.shares):
        caption += f" The {len(names)} commonest of {len(one.shares):,} categories."
    drawing = bar_table(["share of labels", *headers], rows, total=not turned)
    return [Figure(drawing, caption)] if members and names else []
