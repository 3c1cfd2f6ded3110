"""Each reviewer against the rulings and gold."""

from collections.abc import Sequence

from annolab.analysis.accuracy import Accuracy, Score
from annolab.views import layout, words
from annolab.views.blocks import Block, Table


def accuracy_blocks(scored: Sequence[Accuracy], top: int | None) -> list[Block]:
    """List the reviewers, those who match least first."""
    shown = layout.first_rows(scored, top)
    kinds = [kind for kind in ("rulings", "gold") if any(getattr(one, kind) for one in shown)]
    if not kinds:
        return []
    rows = [
        [words.cut(x.reviewer, 60), *(_cell(getattr(x, kind)) for kind in kinds)] for x in shown
    ]
    caption = words.spaced(
        "In brackets is the interval for the share. Late and changed labels count here.",
        "Rulings are made on the hardest objects." * ("rulings" in kinds),
    )
    headers = ["reviewer", *(f"matches {kind}" for kind in kinds)]
    hint = "annolab feedback REVIEWER lists the misses."
    table = Table(headers, rows, "w" + "r" * len(kinds), caption=caption, hint=hint)
    return [layout.part_of(table, len(scored), "reviewer")]


def _cell(score: Score | None) -> str:
    if score is None:
        return "–"
    low, high = map(words.percent, score.ci)
    text = (
        f"{score.correct:,} of {score.objects:,}: {words.percent(score.accuracy)} [{low}, {high}]"
    )
    changed = score.correct_at_first != score.correct
    return f"{text}\n{score.correct_at_first:,} before changes" if changed else text
