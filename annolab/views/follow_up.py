"""What changed in the codebook between two rounds, and how the discussed boundaries fared."""

from collections.abc import Sequence
from dataclasses import replace

from annolab.analysis.follow_up import DiscussedBoundary
from annolab.codebook.changes import Change
from annolab.views import words
from annolab.views.blocks import Block, Table
from annolab.views.changes import changes_table

_MOST_ROWS = 6
_TEXT_WIDTH = 110
_OUTCOMES = {"fell": "fell", "rose": "rose", "unclear": "not clear", "merged": "now one"}


def follow_up_blocks(
    changes: Sequence[Change], boundaries: Sequence[DiscussedBoundary]
) -> list[Block]:
    """Make a table of each that there is."""
    blocks: list[Block] = []
    if changes:
        shown = sorted(changes, key=lambda change: change.kind == "examples")[:_MOST_ROWS]
        rest = len(changes) - len(shown)
        caption = f"{words.count(rest, 'more change')}." if rest else ""
        hint = caption and "annolab codebook diff lists all."
        blocks.append(replace(changes_table(shown, _TEXT_WIDTH), caption=caption, hint=hint))
    if boundaries:
        caption = (
            "How often two reviewers of a fresh object split between these categories, and the "
            "interval for the change in percentage points. "
            "A boundary discussed for being bad tends to look a little better next time anyway."
        )
        if cut := len(boundaries) > _MOST_ROWS:
            caption += " The most discussed are shown."
        headers = ["discussed", "rulings", "before", "after", "change", ""]
        rows = list(map(_row, boundaries[:_MOST_ROWS]))
        blocks.append(
            Table(headers, rows, "wrrrrl", caption=caption, hint="--json has more." * cut)
        )
    return blocks


def _row(one: DiscussedBoundary) -> list[str]:
    name = " / ".join(words.cut(category, 30) for category in one.categories)
    rates = ["–" if rate is None else words.percent(rate, 1) for rate in (one.before, one.after)]
    points = (100 * one.ci[0], 100 * one.ci[1]) if one.ci else None
    change = words.interval(points, 1, signed=True)
    return [name, f"{one.rulings:,}", *rates, change, _OUTCOMES[one.outcome]]
