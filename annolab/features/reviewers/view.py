"""The screen of reviewers."""

from collections.abc import Sequence
from typing import Any

from annolab.features.reviewers.compute import QuestionReviewers, ReviewerEntry, ReviewersReport
from annolab.kinds.spans.measure import SpanReviewers
from annolab.kinds.spans.view import span_reviewers_table
from annolab.render import words
from annolab.render.blocks import Block, Caveat, Paragraph, Table, view
from annolab.render.charts.bars import bar_table
from annolab.render.charts.figure import Figure
from annolab.study import layout
from annolab.study.layout import MOST_BARS, question_charts
from annolab.study.results import Report
from annolab.study.view import accuracy_blocks

_MOST_CATEGORIES = 7
_HEADER_ROOM = 60
_EXCESS = "Excess is how much more a reviewer disagrees than colleagues, on kappa's scale."
_MOST_COLUMNS = 7


@view.register
def _(report: ReviewersReport) -> list[Block]:
    def body(one: QuestionReviewers | SpanReviewers) -> list[Block]:
        title = layout.headline_title(one, one.headline)
        answer = f"{_answer(one)} {layout.stated(title, one.kappa, report.level)}."
        cautions = [Caveat(layout.FLAG_CAVEAT)] if one.outliers else []
        if isinstance(one, QuestionReviewers) and any(m.excess is not None for m in one.members):
            cautions.append(Caveat(_EXCESS))
        return [
            Paragraph(answer, "answer"),
            *layout.revised_note(one.kappa, one.revised),
            *_tables(one, report.top),
            *accuracy_blocks(one.accuracy, report.top),
            *cautions,
        ]

    flagged = [(q.question, m.reviewer) for q in report.answered() for m in q.members if m.flags]
    more = ["--reviewer", flagged[0][1]] if flagged else []
    more += ["--question", flagged[0][0]] if flagged and len(report.questions) > 1 else []
    return layout.screen(report, body, layout.next_command(report, "queue", *more))


def _tables(one: QuestionReviewers | SpanReviewers, top: int | None) -> list[Table]:
    if not one.members:
        return []
    if isinstance(one, SpanReviewers):
        return [span_reviewers_table(layout.first_rows(one.members, top), one.total_reviewers)]
    shown = layout.first_rows(one.members, top)
    return [_standing(one, shown), *([_habits(one, shown)] if one.shares else [])]


def _answer(one: QuestionReviewers | SpanReviewers) -> str:
    flagged = [member.reviewer for member in one.members if member.flags]
    if one.outliers:
        named = words.reviewers(flagged, opening=True)
        who = named if len(flagged) == one.outliers else words.count(one.outliers, "reviewer")
        verb = "disagrees" if one.outliers == 1 else "disagree"
        return f"{who} {verb} more than colleagues do on the same objects."
    if one.members and all(member.excess is None for member in one.members):
        return "It takes three labels on an object to tell who stands apart."
    return "Nobody stands apart from the panel."


def _standing(one: QuestionReviewers, shown: Sequence[ReviewerEntry]) -> Table:
    partly = one.counted.labels < one.labels
    rows = [
        [
            words.cut(member.reviewer, 60),
            f"{member.labels:,}",
            *([f"{member.counted:,}"] if partly else []),
            words.figure(member.kappa_without) if member.counted else "",
            "" if member.excess is None else words.figure(member.excess, signed=True),
            " ".join(member.flags),
        ]
        for member in shown
    ]
    notes = []
    if any(member.counted and member.kappa_without is None for member in shown):
        notes.append("Undefined: the others share no object, or used only one category.")
    short = words.short_name(one.headline)
    table = Table(
        [
            "reviewer",
            "labels",
            *(["shared"] if partly else []),
            f"{short} without them",
            "excess",
            "flags" * bool(one.outliers),
        ],
        rows,
        "wrrrrl" if partly else "wrrrl",
        stressed=[row for row, member in enumerate(shown) if member.flags],
        caption=" ".join(notes),
    )
    return layout.part_of(table, one.total_reviewers, "reviewer")


def _habits(one: QuestionReviewers, shown: Sequence[ReviewerEntry]) -> Table:
    names = layout.commonest(one.shares, _MOST_CATEGORIES)
    people = [(m.reviewer, m.shares) for m in shown] + [("(panel)", one.shares)]
    rows = [
        [words.cut(who, 60), *(words.percent(shares.get(name, 0)) for name in names)]
        for who, shares in people
    ]
    fitting = sum(len(name) + 2 for name in names) <= _HEADER_ROOM
    longest = 24 if fitting else min(24, _HEADER_ROOM // len(names) - 1)
    headers = [words.cut(name, longest) for name in names]
    rest = f"The {len(names)} commonest of {len(one.shares):,} categories."
    caption = rest if len(names) < len(one.shares) else ""
    align, hint = "w" + "r" * len(names), caption and "--csv has them all."
    return Table(["share of labels", *headers], rows, align, caption=caption, hint=hint)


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
