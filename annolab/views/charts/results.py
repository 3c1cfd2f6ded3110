"""Which chart goes with which result. Charts only draw figures that a result already holds."""

from collections.abc import Sequence
from functools import singledispatch
from typing import Any

from annolab.analysis.categories import QuestionCategories
from annolab.analysis.check import CheckReport
from annolab.analysis.compare import FRESHNESS_UNKNOWN, QuestionComparison
from annolab.analysis.findings import MOST_MAPPED
from annolab.analysis.pair import QuestionPair
from annolab.analysis.pair_list import PairEntry
from annolab.analysis.pair_ranking import FEW_SHARED
from annolab.analysis.pairs import QuestionPairs
from annolab.analysis.report import Report
from annolab.analysis.reviewers import QuestionReviewers
from annolab.analysis.rounds import RoundRow, RoundsReport
from annolab.analysis.span_pairs import SpanPair, SpanPairs
from annolab.model.result import Result
from annolab.model.text import natural_key
from annolab.options.analysis import AnalysisOptions
from annolab.views import layout, words
from annolab.views.charts.bars import bar_table
from annolab.views.charts.figure import Figure
from annolab.views.charts.grid import Cell, heat_map, shade_key
from annolab.views.charts.intervals import forest, trend
from annolab.views.html_text import tag

_MOST_ROUNDS = 60
_MOST_COLUMNS = 7
_MOST_BARS = 20
_SIGNS = {
    "outlier": ("▲", "outlier"),
    "below_target": ("▼", "clearly below target"),
    "lowest": ("○", "lowest, perhaps by chance"),
}


def result_charts(result: Result) -> list[list[Figure]]:
    """Return the charts of each headed part of a result's screen, in order."""
    charts = []
    if isinstance(result, RoundsReport | CheckReport):
        charts += round_charts(result.rounds, result.options)
    if isinstance(result, Report):
        charts += [question_charts(one, result) for one in result.answered()]
    return charts


def round_charts(rounds: Sequence[RoundRow], options: AnalysisOptions) -> list[list[Figure]]:
    """Draw each question's kappa over the rounds."""
    charts = []
    for question in dict.fromkeys(one.question for row in rounds for one in row.questions):
        cells = [(r.name, q) for r in rounds for q in r.questions if q.question == question]
        names, found = zip(*cells[-_MOST_ROUNDS:], strict=True)
        series: dict[str, Any] = {"All objects": [one.kappa for one in found]}
        if any(one.fresh_kappa != one.kappa for one in found):
            series["Fresh objects only"] = [one.fresh_kappa for one in found]
        caption = f"Agreement in each round, with {words.confidence(options.level)} intervals."
        if len(series) > 1:
            caption += " A fresh object is one that no earlier round or codebook showed."
        measured = sum(one.kappa.value is not None for one in found)
        charts.append([Figure(trend(names, series, options.target), caption)] * (measured > 1))
    return charts


@singledispatch
def question_charts(one: object, report: Report[Any]) -> list[Figure]:
    """Draw one question of a result; most kinds have no chart."""
    return []


@question_charts.register
def _(one: QuestionComparison, report: Report[Any]) -> list[Figure]:
    fresh = "All" if one.undefined == FRESHNESS_UNKNOWN else "Fresh"
    titles = {
        "repeated_before": "Repeated, before",
        "repeated_after": "Repeated, after",
        "baseline": f"{fresh}, before",
        "fresh": f"{fresh}, after",
    }
    rows = [
        (title, found, title.endswith("after"))
        for name, title in titles.items()
        if (found := one.sets[name]) and found.value is not None
    ]
    return [Figure(forest(rows, report.options.target))] if len(rows) > 1 else []


@question_charts.register
def _(one: QuestionPairs | SpanPairs, report: Report[Any]) -> list[Figure]:
    if not 2 < one.counted.reviewers <= MOST_MAPPED or not 1 < one.total_pairs == len(one.pairs):
        return []
    pairs: list[PairEntry | SpanPair] = [p for p in one.pairs if p.objects >= FEW_SHARED]
    if len(pairs) < 2:
        return []
    names = sorted({name for pair in pairs for name in pair.reviewers}, key=natural_key)
    places = {name: place for place, name in enumerate(names)}
    cells, used = {}, set()
    for pair in pairs:
        column, row = sorted(places[name] for name in pair.reviewers)
        flag = next((flag for flag in _SIGNS if flag in pair.flags), None)
        used.add(flag)
        value = (pair.f1_exact if isinstance(pair, SpanPair) else pair.kappa).value
        cells[row - 1, column] = Cell(
            "–" if value is None else words.figure(value),
            value,
            _SIGNS[flag][0] if flag else "",
            f"{words.listed(pair.reviewers)}: {words.figure(value)}",
        )
    keys = [tag("span", " ".join(key)) for flag, key in _SIGNS.items() if flag in used]
    legend = tag("div", [shade_key("0 or less", "1"), *keys], "legend")
    title = "exact F1" if isinstance(one, SpanPairs) else "agreement beyond chance"
    caption = f"Each pair's {title}, on the objects that both labelled. Darker is higher."
    if len(pairs) < len(names) * (len(names) - 1) // 2:
        caption += f" A gap is a pair with under {FEW_SHARED} objects in common."
    return [Figure(legend + heat_map(names[1:], names[:-1], cells, names_under=True), caption)]


@question_charts.register
def _(one: QuestionReviewers, report: Report[Any]) -> list[Figure]:
    members = layout.first_rows(one.members, getattr(report, "top", None))
    people = [(member.reviewer, member.shares) for member in members] + [("Panel", one.shares)]
    turned = len(people) <= _MOST_COLUMNS < len(one.shares)
    names = layout.commonest(one.shares, _MOST_BARS if turned else _MOST_COLUMNS)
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


@question_charts.register
def _(one: QuestionCategories, report: Report[Any]) -> list[Figure]:
    names = layout.commonest({entry.category: entry.share for entry in one.categories}, _MOST_BARS)
    rows = [(e.category, e.kappa, True) for e in one.categories if e.category in names and e.labels]
    caption = "Agreement on each category against all the others, with its interval."
    return [Figure(forest(rows, report.options.target), caption)] * (len(rows) > 2)


@question_charts.register
def _(one: QuestionPair, report: Report[Any]) -> list[Figure]:
    first, second = one.shares
    names = layout.commonest({name: first[name] + second[name] for name in first}, _MOST_BARS)
    rows = [(name, [first[name], second[name], one.specific_agreement[name]]) for name in names]
    caption = (
        "Each reviewer's share of labels, and specific agreement: when one chose the category, "
        "how often the other did too."
    )
    if len(names) < len(first):
        caption += f" The {len(names)} most used of {len(first):,} categories."
    headers = ["category", *getattr(report, "reviewers", ()), "specific agreement"]
    return [Figure(bar_table(headers, rows, places=1), caption)]
