"""The two-reviewer screen."""

from typing import Any

import numpy as np

from annolab.core.columns import Ints
from annolab.features.pair.compute import SPARSE_CELL, PairReport, QuestionPair
from annolab.render import words
from annolab.render.blocks import Block, Heading, HeatMap, Paragraph, Table, view
from annolab.render.charts.bars import bar_table
from annolab.render.charts.figure import Figure
from annolab.render.links import link
from annolab.study import layout
from annolab.study.layout import MOST_BARS, question_charts
from annolab.study.results import Report

_MOST_DRAWN = 12
_MOST_LISTED = 20
_FEW_OBJECTS = 20
_NAME = 20


@view.register
def _(report: PairReport) -> list[Block]:
    a, b = (words.cut(name, _NAME) for name in report.reviewers)

    def title(one: QuestionPair) -> str:
        return layout.dotted(
            layout.round_title(report),
            layout.question_title(report, one),
            f"{a} and {b}",
            words.count(one.objects, "shared object"),
            layout.weights_title(one.weights),
        )

    def body(one: QuestionPair) -> list[Block]:
        if not one.kind.single:
            return one.kind.view.pair(report, one, (a, b))
        return [
            Paragraph(_answer(report, one), "answer"),
            *layout.revised_note(one.kappa, one.revised),
            *layout.paragraph([_paradox(one), *_cautions(one)], "warning"),
            _heat_map(one, *report.reviewers),
            Paragraph(_confusions(one, a, b)),
            _kappas(report, one),
            *layout.paragraph([_against_chance(one), _convention(one)]),
            _categories(one, a, b),
            *layout.paragraph([_gap(one, a, b)]),
            Heading("Methods"),
            *_methods(report, one),
        ]

    split = any(not one.kind.single or one.largest_confusion for one in report.answered())
    then = layout.next_command(report, "queue", "--pair", layout.comma_list(report.reviewers))
    if report.models:  # the queue holds only the humans' splits
        then = layout.next_command(report, "judge")
    return layout.screen(report, body, then if split else (), title=title)


def _quoted(category: str) -> str:
    return f'"{words.cut(category, 40)}"'


def _answer(report: PairReport, one: QuestionPair) -> str:
    title = "Cohen's kappa" if one.weights == "identity" else "Weighted kappa"
    return (
        f"They agree on {one.matches:,} of {words.count(one.objects, 'object')} "
        f"({words.percent(one.matches / one.objects)}). "
        f"{layout.stated(title, one.kappa, report.level)}."
    )


def _paradox(one: QuestionPair) -> str:
    if not one.paradox:
        return ""
    shares = {name: (one.shares[0][name] + one.shares[1][name]) / 2 for name in one.categories}
    return layout.paradox(shares, one.agreement, one.kappa)


def _cautions(one: QuestionPair) -> list[str]:
    found = []
    if one.never_varied and one.kappa.value is not None and one.objects > 1:
        found.append(
            f"{words.listed(one.never_varied)} gave the same category throughout, which holds "
            "kappa at 0 whatever the other does."
        )
    if one.objects < _FEW_OBJECTS:
        found.append(f"With under {_FEW_OBJECTS} objects, these figures are rough.")
    return found


def _commonest(one: QuestionPair, most: int) -> Ints:
    """Return the positions of the most used categories, in the scale's order."""
    uses = one.confusion.sum(axis=0) + one.confusion.sum(axis=1)
    return np.sort(np.argsort(-uses, kind="stable")[:most])


def _pooled(one: QuestionPair) -> tuple[list[str], Ints]:
    if len(one.categories) <= _MOST_DRAWN:
        return list(one.categories), one.confusion
    kept = _commonest(one, _MOST_DRAWN - 1)
    place = np.full(len(one.categories), len(kept))
    place[kept] = np.arange(len(kept))
    rows, columns = np.nonzero(one.confusion)
    table = np.zeros((_MOST_DRAWN, _MOST_DRAWN), dtype=np.intp)
    np.add.at(table, (place[rows], place[columns]), one.confusion[rows, columns])
    rest = f"({len(one.categories) - len(kept):,} others)"
    return [*(one.categories[at] for at in kept), rest], table


def _heat_map(one: QuestionPair, first: str, second: str) -> HeatMap:
    names, table = _pooled(one)
    # The pooled corner can dwarf every real cell, so it does not set the scale.
    real = table[:-1, :-1] if len(names) < len(one.categories) else table
    return HeatMap(
        corner=f"{words.cut(first, 9)} ↓ {words.cut(second, 9)} →",
        caption=f"Objects by {first}'s label (rows) and {second}'s (columns).",
        names=names,
        texts=[[f"{count:,}" for count in row] for row in table.tolist()],
        shades=np.minimum(table / max(real.max(), 1), 1).tolist(),
        links=[
            [
                link(one.question, (first, second), (mine, theirs))
                if count and {mine, theirs} <= set(one.categories)
                else ""
                for theirs, count in zip(names, row, strict=True)
            ]
            for mine, row in zip(names, table.tolist(), strict=True)
        ],
        row_links=[
            link(one.question, categories=[name]) if name in one.categories else ""
            for name in names
        ],
    )


def _confusions(one: QuestionPair, a: str, b: str) -> str:
    cell, size = one.largest_confusion, len(one.categories)
    if cell is None:
        return "They never differ."
    first, second = map(_quoted, cell.categories)
    text = (
        f"Most often confused: {a} says {first} where {b} says {second}, "
        f"on {words.count(cell.objects, 'object')}."
    )
    if one.sparse_cells:
        verb = "holds" if one.sparse_cells == 1 else "hold"
        text += f" {one.sparse_cells:,} of {size**2:,} cells {verb} under {SPARSE_CELL} objects."
    if size > _MOST_DRAWN:
        text += " The picture pools the rarest categories; the figures do not."
    return text


def _kappas(report: PairReport, one: QuestionPair) -> Table:
    titles = {
        "kappa": words.sentence(layout.weights_title(one.weights))[:-1] or "Cohen's kappa",
        "unweighted": "Cohen's kappa",
    }
    if one.linear.pa is not None:
        titles |= {"linear": "Linear weights", "quadratic": "Quadratic weights"}
    titles.pop("unweighted" if one.weights == "identity" else one.weights, None)
    headers = ["coefficient", "value", layout.interval_header(report.level), "classic interval"]
    rows = [
        [
            title,
            *layout.estimate_cells(getattr(one, name), 4),
            words.interval(one.classic[name].ci, 4),
        ]
        for name, title in titles.items()
    ]
    rows.append(["At even odds (PABAK)", words.figure(one.pabak, 4), "", ""])
    caption, hint = ("", "") if "linear" in titles or "quadratic" in titles else _no_weights(one)
    table = Table(headers, rows, "lrrr", [0], caption, hint)
    return table.hiding(**{"classic interval": report.interval == "classic"})


def _no_weights(one: QuestionPair) -> tuple[str, str]:
    """Return the reason, and the remedy that follows it."""
    reason, _, remedy = (one.linear.undefined or "").partition("; ")
    return f"No linear or quadratic kappa: {reason}.", remedy and words.sentence(remedy)


def _against_chance(one: QuestionPair) -> str:
    if one.z is None or one.p is None:
        return ""
    return f"Test against chance: z = {words.figure(one.z)}, {words.p_value(one.p)} (two-sided)."


def _convention(one: QuestionPair) -> str:
    if one.landis_koch is None:
        return ""
    return f'Landis and Koch call such a kappa "{one.landis_koch}": a convention, not a verdict.'


def _categories(one: QuestionPair, a: str, b: str) -> Table:
    names = [one.categories[at] for at in _commonest(one, _MOST_LISTED)]
    rows = [
        [
            words.cut(name, 40),
            *(words.percent(shares[name], 1) for shares in one.shares),
            "unused" if (both := one.specific_agreement[name]) is None else words.percent(both, 1),
        ]
        for name in names
    ]
    caption = "Agreement: when one chose the category, how often the other did too."
    if cut := len(names) < len(one.categories):
        caption += f" The {len(names)} most used of {len(one.categories):,}."
    headers = ["category", words.cut(a, 14), words.cut(b, 14), "agreement"]
    hint = "--json lists all." if cut else ""
    return Table(headers, rows, "wrrr", caption=caption, hint=hint, role="charted")


def _gap(one: QuestionPair, a: str, b: str) -> str:
    if one.largest_gap is None:
        return ""
    first, second = (words.percent(share, 1) for share in one.largest_gap.shares)
    return (
        f"Their shares differ most on {_quoted(one.largest_gap.category)}: "
        f"{first} of {a}'s labels and {second} of {b}'s."
    )


def _methods(report: PairReport, one: QuestionPair) -> list[Block]:
    labels = "labels with later changes" if report.options.revised else "labels as first loaded"
    size = len(one.scale.categories)
    inferred = ", inferred from the round's labels" if one.scale.source == "inferred" else ""
    design = [
        f"Two reviewers' {labels}, on the {words.count(one.objects, 'object')} that both labelled.",
        f"Left out because only one did: {one.left_out:,}." if one.left_out else "",
        f"Categories{inferred}: {size:,}.",
        f"Order: {one.scale.order}." if one.scale.order and one.linear.pa is not None else "",
    ]
    if one.groups is not None:
        groups = words.count(one.groups, "group")
        design.append(f"The classic interval and z ignore that the objects come in {groups}.")
    formulas = _formulas(one, size)
    hint = (
        "What loading tidied or skipped is in the receipts: annolab batches."
        if report.stored
        else ""
    )
    blocks = layout.paragraph(design, "note", hint)
    return blocks + ([Table(["", ""], formulas, "lw")] if formulas else [])


def _formulas(one: QuestionPair, size: int) -> list[list[str]]:
    if one.kappa.value is None:
        return []
    observed, chance, kappa, exact = (
        words.figure(x, 4)
        for x in (one.agreement, one.chance, one.kappa.value, one.matches / one.objects)
    )
    plain = one.weights == "identity"
    counted = f"{one.matches:,} / {one.objects:,}"
    matched = counted if plain else "the mean weight of their two labels"
    product = "share × share" if plain else "weight × share × share"
    rows = [
        ["observed", f"{matched} = {observed}"],
        ["chance", f"sum of {product} over categories = {chance}"],
        ["kappa", f"({observed} − {chance}) / (1 − {chance}) = {kappa}"],
        ["PABAK", f"({size:,} × {exact} − 1) / ({size:,} − 1) = {words.figure(one.pabak, 4)}"],
    ]
    classic = one.classic["kappa"]
    if classic.ci and classic.se:
        z = (one.kappa.value - classic.ci[0]) / classic.se
        error = words.figure(classic.se, 4)
        rows.append(["classic", f"{kappa} ± {z:.2f} × {error}, the Fleiss–Cohen–Everitt error"])
    return rows


@question_charts.register
def _(one: QuestionPair, report: Report[Any]) -> list[Figure]:
    first, second = one.shares
    names = layout.commonest({name: first[name] + second[name] for name in first}, MOST_BARS)
    rows = [(name, [first[name], second[name], one.specific_agreement[name]]) for name in names]
    caption = (
        "Each reviewer's share of labels, and agreement: when one chose the category, "
        "how often the other did too."
    )
    if len(names) < len(first):
        caption += f" The {len(names)} most used of {len(first):,} categories."
    headers = ["category", *getattr(report, "reviewers", ()), "agreement"]
    return [Figure(bar_table(headers, rows, places=1), caption)]
