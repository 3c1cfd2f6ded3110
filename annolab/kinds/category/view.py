"""How single categories are shown: six coefficients, and what helps to read them."""

from typing import Any

from annolab.core.options.analysis import AnalysisOptions
from annolab.core.options.weights import KRIPPENDORFF
from annolab.kinds.category.arithmetic_view import arithmetic_blocks
from annolab.kinds.category.measure import QuestionAgreement
from annolab.kinds.view import KindView, classic_of, figure_text
from annolab.render import words
from annolab.render.blocks import Block, Caveat, Paragraph, Table
from annolab.study import layout
from annolab.study.results import Report

_WEIGHTS = {"custom": "a custom weight matrix", KRIPPENDORFF: "Krippendorff's ordinal metric"}
_MOST_CATEGORIES = 8
_UNEVEN = (
    "Alpha leads where workloads are uneven: Conger's kappa counts every reviewer alike in its "
    "chance term, however few labels they gave."
)
_SOURCES = {
    "option": "Categories",
    "ingest": "Categories",
    "codebook": "Categories, from the codebook",
    "inferred": "Categories, inferred from the labels",
}


def _result(one: QuestionAgreement, level: float) -> str:
    kappa, symbol = one.kappa, "α" if one.headline == "alpha" else "κ"
    if kappa.value is None:
        return f"It is undefined, because {kappa.undefined}."
    kind = "Pairwise" if one.weights == "identity" else "Weighted pairwise"
    observed = one.coefficients["percent"].value
    found = figure_text(symbol, kappa, level, classic_of(one))
    return f"{kind} agreement was {observed:.1%}, and {found}."


def _table(
    report: Report[Any], one: QuestionAgreement, places: int, *, for_paper: bool = False
) -> Table:
    names = sorted(one.coefficients, key=lambda name: (name != one.headline, name == "percent"))
    classic = one.classic if for_paper else None
    estimates = [one.coefficients[name] for name in names]
    rows = [
        [
            layout.coefficient_title(one, name),
            words.figure(found.value, places),
            words.interval(found.ci, places),
            *([words.interval(classic[name].ci, places)] if classic else []),
            "" if found.pa is None else words.figure(found.pa, places),
            "" if found.pe is None or name == "percent" else words.figure(found.pe, places),
        ]
        for name, found in zip(names, estimates, strict=True)
    ]
    intervals = [layout.interval_header(report.level), *(["classic"] if classic else [])]
    headers = ["coefficient", "value", *intervals, "observed", "chance"]
    align = "l" + "r" * (len(headers) - 1)
    return Table(headers, rows, align, stressed=[0], caption=layout.reasons(estimates))


def _percent(one: QuestionAgreement) -> str:
    title = layout.coefficient_title(one, "percent")
    return f"{title} is {words.percent(one.coefficients['percent'].value)}."


def _weighted(one: QuestionAgreement) -> str:
    if not one.weighted or one.standing.withheld:
        return ""
    figures = [f"{words.with_interval(found)} {name}" for name, found in one.weighted.items()]
    return f"With credit for near misses: {', '.join(figures)}."


def _paradox(one: QuestionAgreement) -> list[Block]:
    if not one.paradox or one.standing.withheld:
        return []
    text = layout.paradox(one.shares, one.coefficients["percent"].value, one.kappa)
    brief = "One category dominates, so kappa is low though agreement is high."
    return [Paragraph(text, "warning", brief=brief)]


def _categories(one: QuestionAgreement) -> str:
    scale = one.scale
    names = list(scale.categories)
    if scale.values is None or len(names) > _MOST_CATEGORIES:
        names.sort(key=lambda name: -one.shares[name])
    shown = [f"{words.cut(n, 30)} ({words.percent(one.shares[n])})" for n in names]
    rest = f" and {len(names) - _MOST_CATEGORIES:,} more" if names[_MOST_CATEGORIES:] else ""
    text = f"{_SOURCES[scale.source]}: {', '.join(shown[:_MOST_CATEGORIES])}{rest}."
    if scale.order and (one.weighted or one.weights != "identity"):
        text += f" Order: {scale.order}."
    return text


class CategoryView(KindView):
    """Shows percent agreement after the headline, and the other coefficients on request."""

    agreement_title = "Percent"

    def details(self, report: Report[Any], one: QuestionAgreement) -> list[Block]:
        every = report.options.all_coefficients or one.explanation is not None
        sentences = _percent(one), layout.unanimity(one, one.unanimous), _weighted(one)
        return [
            *([_table(report, one, words.places_for(one.kappa))] if every else []),
            Paragraph(words.spaced(*sentences)),
            *_paradox(one),
            Paragraph(_categories(one), "note"),
            *([Caveat(_UNEVEN)] if one.headline == "alpha" else []),
        ]

    def for_paper(self, report: Report[Any], one: QuestionAgreement) -> list[Block]:
        return [_table(report, one, places=3, for_paper=True)]

    def methods(self, one: QuestionAgreement, options: AnalysisOptions) -> str:
        return f"Agreement was measured{self.measured_by(one)}. {_result(one, options.level)}"

    def measured_by(self, one: QuestionAgreement) -> str:
        if one.headline == "alpha":
            name = "Krippendorff's alpha, since the reviewers' workloads were uneven"
        elif one.counted.reviewers == 2 and one.pairable == one.counted.objects:
            name = "Cohen's (1960) kappa"
        else:
            name = (
                "Conger's (1980) kappa, which takes chance agreement from each reviewer's own "
                "shares"
            )
        if one.weights == "identity":
            return f", unweighted, by {name}"
        weights = _WEIGHTS.get(one.weights, f"{one.weights} weights")
        return f", with {weights}, by {name}"

    def steps(self, one: QuestionAgreement) -> list[Block]:
        return arithmetic_blocks(one, one.explanation) if one.explanation else []
