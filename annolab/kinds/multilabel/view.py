"""A multi-label question on the panel's screen."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from annolab.core.answers import Answer, categories_of
from annolab.core.options.analysis import AnalysisOptions
from annolab.kinds.multilabel.measure import TickAgreement
from annolab.kinds.view import KindView, classic_of, figure_text, who
from annolab.render import words
from annolab.render.blocks import Block, Caveat, Heading, Paragraph, Table
from annolab.study import layout
from annolab.study.results import Report

_MOST_TICKS = 6
MASI_CAVEAT = "Ticks that partly overlap earn part credit."


def _extremes(one: TickAgreement) -> str:
    measured = [
        entry
        for entry in one.categories
        if entry.kappa.ci and not layout.too_rare(one, entry.support)
    ]
    if len(measured) < 2:
        return ""
    # By the bound, so that a category ticked once or twice does not take either place.
    low = min(measured, key=lambda entry: (entry.kappa.ci or (0, 0))[1])
    high = max(measured, key=lambda entry: (entry.kappa.ci or (0, 0))[0])
    if (low.kappa.value or 0) >= (high.kappa.value or 0):
        return ""
    weak, strong = (
        f'"{words.cut(e.category, 40)}" ({words.figure(e.kappa.value)})' for e in (low, high)
    )
    return f"Going by the intervals, the firmest category is {strong} and the weakest {weak}."


def _table(report: Report[Any], one: TickAgreement, places: int = 0) -> Table:
    """List the most ticked categories, in their order."""
    total = len(one.categories)
    shown = layout.most_used(one.categories, lambda entry: entry.support, total if places else None)
    rows = [
        layout.category_row(
            one, e.category, e.support, e.share, e.positive_agreement, e.kappa, places
        )
        for e in shown
    ]
    short = "alpha" if one.category_coefficient == "alpha" else "kappa"
    caption = words.spaced(
        f"Each {short} takes one category as a yes/no question. Agreement is how often "
        "a second reviewer ticked it when one did.",
        "Alpha stands in for kappa because workloads are uneven." if short == "alpha" else "",
        layout.reasons([entry.kappa for entry in shown]),
    )
    headers = ["category", "ticks", "share", "agreement", short]
    table = Table([*headers, layout.interval_header(report.level)], rows, "wrrrrr", caption=caption)
    return layout.part_of(table, total, "category", "categories", "--json lists them all.")


def _steps(one: TickAgreement, terms: dict[str, float]) -> list[Block]:
    """Show how alpha comes from the distances."""
    observed, expected = (words.figure(terms[f"{x}_distance"], 4) for x in ("observed", "expected"))
    rows = [
        ["equal", "1", "A / A", "0"],
        ["one inside the other", "2/3", "A / A + B", "2/3"],
        ["overlapping", "1/3", "A + B / B + C", "8/9"],
        ["nothing in common", "0", "A / B", "1"],
    ]
    alpha = one.alpha_masi
    result = f"is undefined: {alpha.undefined}."
    if alpha.value is not None:
        result = (
            f"= 1 − observed / expected = 1 − {observed} / {expected} = "
            f"{words.figure(alpha.value, 4)}"
        )
    return [
        Heading("1. The distance between two answers"),
        Paragraph(
            "The distance, known as MASI, is 1 − m × (ticks in common / ticks in either). Two "
            "answers of “none apply” are equal."
        ),
        Table(["the sets are", "m", "example", "distance"], rows, "lrlr"),
        Heading("2. Alpha"),
        Paragraph(
            f"Objects with two labels or more hold {terms['pairable_labels']:,} labels, in "
            f"{terms['distinct_sets']:,} different sets. A label's mean distance to the others "
            f"on its object is {observed} (observed), and to all the others {expected} (expected)."
        ),
        Paragraph(f"Alpha {result}"),
    ]


class TickView(KindView):
    """Shows agreement on each category, and who ticked which."""

    agreement_title = "Part-credit"
    model_figure = "multi-label alpha"
    prompt = "Categories, with commas: "
    pair_caveats = (MASI_CAVEAT,)

    def details(self, report: Report[Any], one: TickAgreement) -> list[Block]:
        """Name the weakest category, list them all, and then sum up."""
        exact = layout.stated("Agreement on every tick", one.exact_agreement, report.level)
        sizes = f"A label has {one.ticks / one.counted.labels:.1f} ticks on average"
        sizes += f", and {one.none_apply:,} say that none apply." if one.none_apply else "."
        return [
            *layout.paragraph([_extremes(one)]),
            *([_table(report, one)] if one.categories else []),
            Paragraph(f"{exact}. {layout.unanimity(one, one.unanimous)} {sizes}"),
            Caveat(MASI_CAVEAT),
        ]

    def for_paper(self, report: Report[Any], one: TickAgreement) -> list[Block]:
        return [_table(report, one, places=3)]

    def methods(self, one: TickAgreement, options: AnalysisOptions) -> str:
        each = "Krippendorff's alpha" if one.category_coefficient == "alpha" else "Conger's kappa"
        return (
            "A label was a set of categories. Agreement on each category, as a yes/no question, "
            f"was measured by {each}, and on whole sets by Krippendorff's alpha with the MASI "
            f"distance (Passonneau, 2006). "
            f"{figure_text('α', one.alpha_masi, options.level, classic_of(one))}; "
            f"{figure_text('exact-set agreement', one.exact_agreement, options.level)}."
        )

    def measured_by(self, one: TickAgreement) -> str:
        return " on whole sets, by Krippendorff's alpha with the MASI distance (Passonneau, 2006)"

    def steps(self, one: TickAgreement) -> list[Block]:
        return _steps(one, one.explanation) if one.explanation else []

    def sides(self, labels: Mapping[str, Answer]) -> list[str]:
        """Say who ticked each category that not everyone did, the most evenly split first."""
        ticked: dict[str, list[str]] = {}
        for reviewer, answer in labels.items():
            for category in categories_of(answer):
                ticked.setdefault(category, []).append(reviewer)
        agreed = sorted(name for name, names in ticked.items() if len(names) == len(labels))
        split = sorted(
            ticked.keys() - agreed, key=lambda c: (abs(2 * len(ticked[c]) - len(labels)), c)
        )
        lines = [f"{words.cut(name, 40)}: only {who(ticked[name])}" for name in split[:_MOST_TICKS]]
        if rest := len(split[_MOST_TICKS:]):
            lines.append(f"and {words.count(rest, 'other tick')}")
        if none := [reviewer for reviewer, answer in labels.items() if not answer]:
            lines.append(f"(none apply): {who(none)}")
        if agreed:
            lines.append(f"{words.listed(agreed)}: everyone")
        return lines

    def votes(self, answers: Sequence[Answer], text: str | None) -> list[Block]:
        """Count the reviewers behind each tick, and stress the ticks that differ."""
        times = Counter(name for answer in answers for name in categories_of(answer)).most_common()
        rows = [[words.cut(name, 60), f"{count:,} of {len(answers):,}"] for name, count in times]
        differing = [row for row, (_, count) in enumerate(times) if count < len(answers)]
        return [Table(["tick", "ticked by"], rows, "wr", stressed=differing)]
