"""The tables of pairs, reviewers and categories that the kinds' views share."""

from collections.abc import Mapping, Sequence
from typing import Any

from annolab.kinds.categories import CategoryEntry, QuestionCategories
from annolab.kinds.pairs import PairBasis
from annolab.kinds.reviewers import QuestionReviewers, ReviewerEntry, ReviewersBasis
from annolab.render import words
from annolab.render.blocks import Table
from annolab.study import layout
from annolab.study.results import Report

_MOST_CATEGORIES = 7
_HEADER_ROOM = 60

Columns = Mapping[str, Sequence[str]]  # the cells, by header


def table_of_pairs(pairs: Sequence[PairBasis], columns: Columns, note: str = "") -> Table:
    """List pairs with a kind's own columns, and their flags if they have any."""
    rows = [
        [
            " & ".join(words.cut(name, 60) for name in pair.reviewers),
            f"{pair.objects:,}",
            *cells,
            layout.flags_in_words(pair.flags),
        ]
        for pair, *cells in zip(pairs, *columns.values(), strict=True)
    ]
    return Table(
        ["pair", "objects", *columns, "flags"],
        rows,
        f"wr{'r' * len(columns)}w",
        stressed=[row for row, pair in enumerate(pairs) if layout.alarms(pair.flags)],
        caption=words.spaced(note, layout.reasons([pair.leading for pair in pairs])),
    ).hiding(flags=not any(pair.flags for pair in pairs))


def table_of_reviewers(
    one: ReviewersBasis[Any],
    shown: Sequence[Any],
    columns: Columns,
    note: str,
    labels: str = "labels",
) -> Table:
    """List reviewers with those of a kind's own columns that are not blank.

    `labels` heads the count of their labels.
    """
    columns = {**columns, "flags": [" ".join(member.flags) for member in shown]}
    rows = [
        [words.cut(member.reviewer, 60), f"{member.labels:,}", *cells]
        for member, *cells in zip(shown, *columns.values(), strict=True)
    ]
    stressed = [row for row, member in enumerate(shown) if member.flags]
    table = Table(["reviewer", labels, *columns], rows, f"w{'r' * len(columns)}l", stressed, note)
    blank = {header: not any(cells) for header, cells in columns.items()}
    return layout.part_of(table.hiding(**blank), one.total_reviewers, "reviewer")


def kappas_without_table(one: QuestionReviewers, shown: Sequence[ReviewerEntry]) -> Table:
    """List reviewers with the panel's figure without each."""
    rows = [
        [
            words.cut(member.reviewer, 60),
            f"{member.labels:,}",
            f"{member.counted:,}",
            words.figure(member.kappa_without) if member.counted else "",
            "" if member.excess is None else words.figure(member.excess, signed=True),
            " ".join(member.flags),
        ]
        for member in shown
    ]
    note = ""
    if any(member.counted and member.kappa_without is None for member in shown):
        note = "Undefined: the others share no object, or used only one category."
    without = f"{words.short_name(one.headline)} without them"
    table = Table(
        [
            "reviewer",
            "labels",
            "shared",
            without,
            "extra disagreement",
            "flags" if one.outliers else "",
        ],
        rows,
        "wrrrrl",
        stressed=[row for row, member in enumerate(shown) if member.flags],
        caption=note,
    ).hiding(shared=one.counted.labels >= one.labels)
    return layout.part_of(table, one.total_reviewers, "reviewer")


def shares_table(one: QuestionReviewers, shown: Sequence[ReviewerEntry]) -> Table:
    """List how often each reviewer, and the panel, used the commonest categories."""
    names = layout.commonest(one.shares, _MOST_CATEGORIES)
    people = [(m.reviewer, m.shares) for m in shown] + [("(team)", one.shares)]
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
    headers.insert(0, "share of labels")
    return Table(headers, rows, align, caption=caption, hint=hint, role="charted")


def categories_table(
    report: Report[Any], one: QuestionCategories, shown: Sequence[CategoryEntry]
) -> Table:
    """List categories, each as a yes/no question."""
    rows = [
        layout.category_row(one, e.category, e.labels, e.share, e.specific_agreement, e.kappa)
        for e in shown
    ]
    short = "alpha" if one.headline == "alpha" else "kappa"
    caption = layout.reasons([entry.kappa for entry in shown])
    headers = ["category", "labels", "share", "agreement", short]
    table = Table([*headers, layout.interval_header(report.level)], rows, "wrrrrr", caption=caption)
    return layout.part_of(table, len(one.scale.categories), "category", "categories")
