"""Rulings in words: one ruling, the tally of causes, and each reviewer's score against them."""

from collections.abc import Sequence

from annolab.core.answers import in_words
from annolab.render import words
from annolab.render.blocks import Block, Paragraph, Table
from annolab.render.words import count
from annolab.study import layout
from annolab.study.accuracy import Accuracy, Score
from annolab.study.rulings import Causes, Decision

_ADVICE = {
    "codebook": "Most point to the codebook: rewrite it.",
    "slip": "Most were slips: retrain rather than rewrite.",
    "ambiguous": "Most objects were ambiguous, which neither rewriting nor retraining mends.",
}
_HINTS = {
    "codebook": "Start with annolab codebook draft.",
    "slip": "Start with annolab feedback REVIEWER.",
}
_FEWEST = 3


def tally_blocks(causes: Causes) -> list[Block]:
    """Count the causes, and advise where one of them makes up most of those stated."""
    stated = {name: number for name in _ADVICE if (number := getattr(causes, name))}
    if not stated:
        return []
    counts = [f"{number:,} {name}" for name, number in stated.items()]
    if causes.unstated:
        counts.append(f"{causes.unstated:,} not stated")
    text = f"Causes of {count(causes.total, 'ruling')}: {', '.join(counts)}."
    main = max(stated, key=stated.__getitem__)
    if (total := sum(stated.values())) < _FEWEST:
        return [Paragraph(text)]
    if 2 * stated[main] <= total:
        return [Paragraph(f"{text} No one cause dominates.")]
    return [Paragraph(f"{text} {_ADVICE[main]}", hint=_HINTS.get(main, ""))]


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
        "Rulings are made on the hardest objects." if "rulings" in kinds else "",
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


def ruling_in_words(ruling: Decision) -> str:
    """Format a ruling: `implied (codebook, clause 2.1, by ana). A restated question.`"""
    answer = "no category" if ruling.category is None else in_words(ruling.category)
    facts = [ruling.cause, ruling.clause and f"clause {ruling.clause}"]
    details = ", ".join(filter(None, [*facts, ruling.by and f"by {ruling.by}"]))
    return f"{answer}{details and f' ({details})'}. {ruling.reason or ''}".rstrip()
