"""The screen of categories and the boundaries between them."""

from collections.abc import Sequence
from typing import Any

from annolab.features.categories.compute import CategoriesReport
from annolab.kinds.categories import Boundary, CategoriesBasis, QuestionCategories
from annolab.render import words
from annolab.render.blocks import Block, Paragraph, Table, view
from annolab.render.charts.figure import Figure
from annolab.render.charts.intervals import forest
from annolab.render.links import anchor, link, link_rows
from annolab.study import layout
from annolab.study.layout import MOST_BARS, question_charts
from annolab.study.results import Report


@view.register
def _(report: CategoriesReport) -> list[Block]:
    def body(one: CategoriesBasis[Any]) -> list[Block]:
        confused = layout.first_rows(one.boundaries, report.top)
        named = {name: link(one.question, categories=[name]) for name in one.scale.categories}
        return [
            Paragraph(_answer(one, report.top), "answer"),
            *link_rows(one.kind.view.categories(report, one, report.top), named),
            *([_boundaries(one, confused)] if confused and _has_boundaries(one) else []),
        ]

    confused = [question for question in report.answered() if question.boundaries]
    then: list[Block] = []
    if confused:
        more = ["--between", layout.comma_list(confused[0].boundaries[0].categories)]
        more += ["--question", confused[0].question] if len(report.questions) > 1 else []
        then = layout.next_command(report, "queue", *more)
    return layout.screen(report, body, then)


def _has_boundaries(one: CategoriesBasis[Any]) -> bool:
    """Say whether to list boundaries: two exclusive categories have only the obvious one."""
    return len(one.scale.categories) > 2 or not one.kind.single


def _answer(one: CategoriesBasis[Any], top: int | None) -> str:
    if not one.pairable:
        return "No object was labelled by two reviewers."
    if not one.scale.categories:
        return "These answers have no categories."
    if not one.total_boundaries and not one.kind.single:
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
    return words.spaced(text, one.kind.view.weakest(one, top))


def _boundaries(one: CategoriesBasis[Any], shown: Sequence[Boundary]) -> Table:
    rows = [
        [
            anchor(
                " / ".join(words.cut(name, 60) for name in boundary.categories),
                link(one.question, categories=boundary.categories),
            ),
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
    return [Figure(forest(rows, report.options.target), caption)] if len(rows) > 2 else []
