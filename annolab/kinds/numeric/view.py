"""Scores on the screens of the panel, its pairs and its reviewers."""

from collections.abc import Mapping, Sequence
from math import floor, log10
from typing import Any

from annolab.core.options.analysis import AnalysisOptions
from annolab.kinds.numeric import Score
from annolab.kinds.numeric.figures import (
    CLASSIC,
    BlandAltman,
    ScoreAgreement,
    ScorePair,
    ScoreReviewers,
)
from annolab.kinds.tables import table_of_pairs, table_of_reviewers
from annolab.kinds.view import KindView, figure_text, who
from annolab.render import words
from annolab.render.blocks import Block, Caveat, Heading, Paragraph, Table
from annolab.render.charts.figure import Figure
from annolab.render.charts.scatter import scatter, scatter_rows
from annolab.stats.comparison import Difference
from annolab.study import layout
from annolab.study.layout import question_charts
from annolab.study.results import Report

_CLASSIC_TITLES = (
    "ICC(1,1), one-way",
    "ICC(A,1), agreement",
    "ICC(C,1), consistency",
    "ICC(1,k), one-way",
    "ICC(A,k), agreement",
    "ICC(C,k), consistency",
)
_FORMS = {
    "absolute": "This is ICC(A,1): a reviewer who always scores higher counts as disagreeing.",
    "one_way": "This is the one-way ICC(1,1), which leads where workloads are uneven or sparse.",
}
_MOST_SCORES = 8


def _places(*sizes: float | None) -> int:
    """Choose the decimals that give the largest of some differences about three digits."""
    largest = max((abs(size) for size in sizes if size), default=1)
    return min(max(2 - floor(log10(largest)), 1), 12)


def _amount(value: float | None, places: int = 0, *, signed: bool = False) -> str:
    """Format a quantity in the scores' units."""
    if value is None:
        return ""
    return f"{value:{'+' if signed else ''}z.{places or _places(value)}f}".replace("-", "−")


def _classic_table(report: Report[Any], one: ScoreAgreement, places: int) -> list[Block]:
    if one.classic is None:
        text = "The classic ICCs need objects that everyone scored, and scores that differ."
        return [Paragraph(text, "note")]
    rows = [
        [
            title,
            words.figure(found.value, places),
            words.interval(found.ci, places),
            words.figure(found.f),
            f"{found.df[0]}, {found.df[1]}",
            words.p_value(found.p).removeprefix("p ").removeprefix("= "),
        ]
        for title, name in zip(_CLASSIC_TITLES, CLASSIC, strict=True)
        for found in [getattr(one.classic, name)]
    ]
    headers = ["classic", "value", layout.interval_header(report.level), "F", "df", "p"]
    caption = (
        f"On the {words.count(one.classic.objects, 'object')} that everyone scored, with McGraw "
        f"and Wong's F intervals. k is the mean of all {one.counted.reviewers:,} reviewers."
    )
    return [Table(headers, rows, "lrrrrr", caption=caption)]


def _levels(one: BlandAltman) -> dict[str, float]:
    lower, upper = one.limits or (None, None)
    found = {"upper limit": upper, "bias": one.bias, "lower limit": lower}
    return {name: x.value for name, x in found.items() if x and x.value is not None}


def _plot_caption(report: Report[Any]) -> str:
    first, second = (words.cut(name, 20) for name in getattr(report, "reviewers", "AB"))
    return f"Bland–Altman plot: {first} less {second} on each object (up), by their mean (across)."


@question_charts.register
def _(one: BlandAltman, report: Report[Any]) -> list[Figure]:
    return [Figure(scatter(one.means, one.differences, _levels(one)), _plot_caption(report))]


class ScoreView(KindView):
    """Shows the ICC, and beside it how far scores differ in their own units."""

    meaning = (
        "The ICC is the share of the variation in scores that is between objects: 1 is perfect, "
        "and at 0 the scores say nothing of the objects."
    )
    pair_figure = charted_figure = model_figure = "ICC"
    prompt = "Score: "
    split_meaning = "A split of 0 is unanimous, and near 1 the scores differ as if by chance."
    unconfirmed = (
        "The ICC moved on fresh objects, but the mean difference does not confirm it. Check "
        "whether the objects are more or less varied than before, which moves the ICC by itself."
    )

    def details(self, report: Report[Any], one: ScoreAgreement) -> list[Block]:
        low, high = (str(Score(end)).replace("-", "−") for end in one.range or ())
        text = (
            f"Two scores of one object differ by {_amount(one.mean_difference)} on average. "
            f"Scores run from {low} to {high}."
        )
        every = report.options.all_coefficients or one.explanation
        hint = "" if every or not one.classic else "--all-coefficients adds the six classic ICCs."
        blocks: list[Block] = [Paragraph(text, hint=hint), Caveat(_FORMS[one.icc_form])]
        if not every:
            return blocks
        others = (
            f"Concordance is {words.figure(one.concordance)}, interval alpha "
            f"{words.figure(one.alpha)}, and the standard deviation within objects "
            f"{_amount(one.within_sd)}."
        )
        return [*blocks, *_classic_table(report, one, words.places_for(one.icc)), Paragraph(others)]

    def for_paper(self, report: Report[Any], one: ScoreAgreement) -> list[Block]:
        return _classic_table(report, one, 3)

    def measured_by(self, one: ScoreAgreement) -> str:
        form = "two-way, absolute-agreement, single-score intraclass correlation, ICC(A,1)"
        if one.icc_form == "one_way":
            form = "one-way, single-score intraclass correlation, ICC(1,1)"
        elif one.filled < 1:
            form += ", in a moment form that allows for missing scores"
        return f" by the {form}"

    def interval_words(self, one: ScoreAgreement, options: AnalysisOptions) -> str:
        if options.interval == "classic":
            return "The ICC's intervals are McGraw and Wong's (1996) F intervals."
        units = "objects" if one.groups is None else "groups"
        return f"The ICC's intervals are from a jackknife over {units}, on Fisher's z scale."

    def methods(self, one: ScoreAgreement, options: AnalysisOptions) -> str:
        found = figure_text("ICC", one.icc, options.level)
        return (
            f"Agreement was measured{self.measured_by(one)}, and {found}. Two scores of one object "
            f"differed by {_amount(one.mean_difference)} on average. "
            f"{self.interval_words(one, options)}"
        )

    def steps(self, one: ScoreAgreement) -> list[Block]:
        if not (terms := one.explanation):
            return []
        icc, shown = words.figure(one.icc.value, 4), {k: f"{x:.6g}" for k, x in terms.items()}
        if one.icc_form == "one_way":
            lines = (
                "Mean square between objects: B = {between}\nWithin them: W = {within}\n"
                "Scores on an object: k = {k}\nICC = (B − W) / (B + (k − 1) W)"
            )
        else:
            lines = (
                "Mean squared difference between two scores of one object: {observed}\n"
                "Between two reviewers' scores of any objects: {expected}\n"
                "Concordance: κ = 1 − {observed} / {expected} = "
                f"{words.figure(one.concordance, 4)}"
                "\nICC = {objects} κ / ({objects} − 1 + κ)"
            )
        return [Heading("The arithmetic"), Paragraph(f"{lines.format(**shown)} = {icc}")]

    def agreement_change(self, where: str, before: float, after: float, gain: Difference) -> str:
        places = _places(before, after)
        rise = Difference(value=after - before, ci=gain.ci and (-gain.ci[1], -gain.ci[0]))
        return (
            f"The mean difference{where} went from {_amount(before, places)} to "
            f"{_amount(after, places)}: {words.with_interval(rise, places, signed=True)}."
        )

    def pairs_table(self, report: Report[Any], pairs: Sequence[ScorePair]) -> Table:
        places = _places(*(pair.mean_difference for pair in pairs))
        columns = {
            "ICC": [words.with_interval(pair.kappa) for pair in pairs],
            "differ by": [_amount(pair.mean_difference, places) for pair in pairs],
            "bias": [_amount(pair.bias, places, signed=True) for pair in pairs],
        }
        note = "Bias is the first less the second."
        if report.options.interval == "classic":
            note += " These intervals are not the classic ones, which annolab pair gives."
        return table_of_pairs(pairs, columns, note)

    def reviewers(self, one: ScoreReviewers, top: int | None) -> list[Block]:
        shown = layout.first_rows(one.members, top)
        places = _places(*(member.spread for member in shown))
        columns = {
            "bias": [words.with_interval(member.bias, places, signed=True) for member in shown],
            "spread": [_amount(member.spread, places) for member in shown],
            "from rulings": [_amount(member.from_rulings, places) for member in shown],
            "from gold": [_amount(member.from_gold, places) for member in shown],
        }
        caption = (
            "Bias is how much higher a reviewer scores than colleagues on the same objects, and "
            "spread is the standard deviation of that."
        )
        if any(columns["from rulings"] + columns["from gold"]):
            caption += " Distances from known answers are means, and count changed labels."
        return [table_of_reviewers(one, shown, columns, caption)]

    def pair(self, report: Report[Any], one: BlandAltman, names: tuple[str, str]) -> list[Block]:
        places, bias = _places(one.sd, one.bias.value), one.bias.value or 0
        lead = (
            f"{layout.stated('ICC', one.icc, report.level)}. On average {names[0]} scores "
            f"{_amount(abs(bias), places)} {'lower' if bias < 0 else 'higher'} than {names[1]}."
        )
        if one.limits is None:
            return [Paragraph(lead, "answer")]
        lower, upper = (_amount(limit.value, places, signed=True) for limit in one.limits)
        found = {"Bias": one.bias, "Lower limit": one.limits[0], "Upper limit": one.limits[1]}
        rows = [
            [name, _amount(x.value, places, signed=True), words.interval(x.ci, places, signed=True)]
            for name, x in found.items()
        ]
        rows += [
            ["Standard deviation", _amount(one.sd, places), ""],
            ["Pearson's r", words.figure(one.pearson, 3), ""],
            ["Lin's concordance", words.figure(one.concordance, 3), ""],
        ]
        notes = words.spaced(
            "The limits are the bias ± 1.96 standard deviations of the differences.",
            "Their intervals ignore groups." if one.groups is not None else "",
            f"Left out because only one scored them: {one.left_out:,}." if one.left_out else "",
        )
        plot = scatter_rows(one.means, one.differences, _levels(one))
        return [
            Paragraph(lead, "answer"),
            Paragraph(
                f"Expect 95% of their differences to lie from {lower} to {upper}; "
                f"{one.outside:,} of {one.objects:,} lie outside."
            ),
            Table(["", "", ""], plot, "rll", caption=_plot_caption(report), role="charted"),
            Table(
                ["figure", "value", layout.interval_header(report.level)], rows, "lrr", [], notes
            ),
        ]

    def sides(self, labels: Mapping[str, Score]) -> list[str]:
        """List the scores from the lowest, and of many only the two ends."""
        given = [
            f"{score}: {who([name])}"
            for name, score in sorted(labels.items(), key=lambda label: label[1])
        ]
        if (rest := len(given) - _MOST_SCORES) > 1:
            given[_MOST_SCORES // 2 : -_MOST_SCORES // 2] = [f"{rest:,} between"]
        return [" · ".join(given)]
