"""Stored rounds' figures before and after an act."""

from collections.abc import Sequence

from annolab.intake.shifts import Figures, Shift
from annolab.model.answers import DEFAULT_QUESTION
from annolab.views.blocks import Block, Paragraph, Table
from annolab.views.words import cut, figure

_SHOWN = 12


def shift_blocks(shifts: Sequence[Shift]) -> list[Block]:
    """Show what moved, if anything did."""
    if not shifts:
        return []
    asked = any(one.question != DEFAULT_QUESTION for one in shifts)
    rows = [
        [
            cut(f"{one.round_name}, {one.question}" if asked else one.round_name, 30),
            *(
                old if old == new else f"{old} → {new}"
                for old, new in zip(_cells(one.before), _cells(one.after), strict=True)
            ),
        ]
        for one in shifts[:_SHOWN]
    ]
    more = len(shifts) - len(rows)
    caption = f"{more:,} more; --json lists all." if more else ""
    headers = ["round", "labels", "reviewers", "fresh objects", "kappa"]
    return [Paragraph("Blind figures that moved:"), Table(headers, rows, "wrrrr", caption=caption)]


def _cells(one: Figures) -> list[str]:
    kappa = "none" if one.kappa is None else figure(one.kappa)
    return [f"{one.labels:,}", f"{one.reviewers:,}", f"{one.fresh:,}", kappa]
