"""The screen of categories and the boundaries between them."""

from collections.abc import Sequence
from typing import Any

from annolab.features.categories.compute import (
    Boundary,
    CategoriesReport,
    CategoryEntry,
    QuestionCategories,
    SpanCategories,
)
from annolab.kinds.spans.view import span_categories_table
from annolab.render import words
from annolab.render.blocks import Block, Caveat, Paragraph, Table, view
from annolab.render.charts.figure import Figure
from annolab.render.charts.intervals import forest
from annolab.study import layout
from annolab.study.compound import COMPOUND
from annolab.study.layout import MOST_BARS, question_charts
from annolab.study.results import Report


@view.register
def _(report: CategoriesReport) -> list[Block]:
    def body(one: QuestionCategories | SpanCategories) -> list[Block]:
        if isinstance(one, SpanCategories):
            return _of_spans(report, one)
        shown = layout.most_used(one.categories, lambda entry: entry.labels, report.top)
        confused = layout.first_rows(one.boundaries, report.top)
        return [
            Paragraph(_answer(one, shown), "answer"),
            *([_categories(report, one, shown), *_caveats(one)] if shown else []),
            *([_boundaries(one, confused)] if confused and _has_boundaries(one) else []),
        ]

    confused = [one for one in report.answered() if one.boundaries]
    then: list[Block] = []
    if confused:
        more = ["--between", layout.comma_list(confused[0].boundaries[0].categories)]
        more += ["--question", confused[0].question] if len(report.questions) > 1 else []
        then = layout.next_command(report, "queue", *more)
    return layout.screen(report, body, then)


def _caveats(one: QuestionCategories) -> list[Block]:
    short = "alpha" if one.headline == "alpha" else "kappa"
    return [
        Caveat("Agreement is how often a second reviewer chose the category when one did."),
        Caveat(f"Each {short} takes one category as a yes/no question, unweighted."),
    ]


def _has_boundaries(one: QuestionCategories | SpanCategories) -> bool:
    """Between two single answers, the one boundary is all the disagreement there is."""
    return len(one.scale.categories) > 2 or one.type in COMPOUND


def _of_spans(report: CategoriesReport, one: SpanCategories) -> list[Block]:
    shown = layout.most_used(one.categories, lambda entry: entry.spans, report.top)
    confused = layout.first_rows(one.boundaries, report.top)
    return [
        Paragraph(_answer(one, ()), "answer"),
        *([span_categories_table(shown, len(one.scale.categories))] if shown else []),
        *([_boundaries(one, confused)] if confused else []),
    ]


def _answer(one: QuestionCategories | SpanCategories, shown: Sequence[CategoryEntry]) -> str:
    if not one.pairable:
        return "No object was labelled by two reviewers."
    if not one.total_boundaries and one.type in COMPOUND:
        return "No two categories were confused: nobody gave one in place of another."
    if not one.total_boundaries:
        return "No two categories were confused: the reviewers agreed on every object."
    if not one.boundaries:
        return f"{words.count(one.total_boundaries, 'boundary', 'boundaries')} caused disagreement."
    first = one.boundaries[0]
    names = " and ".join(f'"{words.cut(name, 40)}"' for name in first.categories)
    text = (
        f"{names} are confused most: on {words.count(first.objects, 'object')}, and "
        f"{words.percent(first.share)} of all disagreement."
    )
    if not _has_boundaries(one):
        text = f"{names} were both given to {words.count(first.objects, 'object')}."
    measured = [entry for entry in shown if entry.specific_agreement is not None]
    weakest = min(measured, key=lambda entry: entry.specific_agreement or 0, default=None)
    if weakest:
        text += (
            f' When one reviewer chose "{words.cut(weakest.category, 40)}", another did too '
            f"{words.percent(weakest.specific_agreement)} of the time."
        )
    return text


def _categories(
    report: CategoriesReport, one: QuestionCategories, shown: Sequence[CategoryEntry]
) -> Table:
    rows = [
        layout.category_row(one, e.category, e.labels, e.share, e.specific_agreement, e.kappa)
        for e in shown
    ]
    short = "alpha" if one.headline == "alpha" else "kappa"
    caption = layout.reasons([entry.kappa for entry in shown])
    headers = ["category", "labels", "share", "agreement", short]
    table = Table([*headers, layout.interval_header(report.level)], rows, "wrrrrr", caption=caption)
    return layout.part_of(table, len(one.scale.categories), "category", "categories")


def _boundaries(one: QuestionCategories | SpanCategories, shown: Sequence[Boundary]) -> Table:
    rows = [
        [
            " / ".join(words.cut(name, 60) for name in boundary.categories),
            f"{boundary.objects:,}",
            words.percent(boundary.share),
        ]
        for boundary in shown
    ]
    table = Table(["boundary", "objects", "of disagreement"], rows, "wrr")
    return layout.part_of(table, one.total_boundaries, "boundary", "boundaries")


@question_charts.register
def _(one: QuestionCategories, report: Report[Any]) -> list[Figure]:
    names = layout.commonest({entry.category: entry.share for entry in one.categories}, MOST_BARS)
    rows = [(e.category, e.kappa, True) for e in one.categories if e.category in names and e.labels]
    caption = "Agreement on each category against all the others, with its interval."
    return [Figure(forest(rows, report.options.target), caption)] * (len(rows) > 2)
