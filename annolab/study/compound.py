"""Coding answers that are sets of ticks or lists of spans, and the distance between them."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from annolab.core.answers import Answer, categories_of, renamed, ticks
from annolab.core.columns import Column
from annolab.core.options.weights import Weights
from annolab.core.study import Round
from annolab.core.text import quoted
from annolab.stats.weights import Distance

COMPOUND = ("multi", "spans")


def spellings_in(answers: Sequence[Answer]) -> list[str]:
    """List the categories that some answers use."""
    return list(dict.fromkeys(name for answer in answers for name in categories_of(answer)))


def recategorised(
    answers: Column[Answer], names: Mapping[str, str], left_out: Collection[str]
) -> Column[Answer]:
    """Rename the answers' categories, and take out the ticks or spans of those `left_out`."""
    changes = {old: new for old, new in names.items() if old != new}
    if changes:
        answers = answers.map(lambda answer: renamed(answer, changes))
    return answers.map(lambda answer: _without(answer, left_out)) if left_out else answers


def _without(answer: Answer, categories: Collection[str]) -> Answer:
    if isinstance(answer, tuple):
        return tuple(span for span in answer if span.category not in categories)
    return ticks(frozenset(categories_of(answer)).difference(categories))


def compound_notes(
    kind: str,
    weights: Weights,
    not_asked: Mapping[str, tuple[int, ...]],
    rounds: Sequence[Round],
    *,
    left_out: bool,
) -> tuple[str, ...]:
    """Say which categories were not asked in every round, and that weights have no part here."""
    notes = []
    for lacking in dict.fromkeys(not_asked.values()):
        names = quoted([name for name, own in not_asked.items() if own == lacking])
        effect = "left out of both" if left_out else "measured only where asked"
        where = quoted([rounds[position].name for position in lacking])
        notes.append(f"Not asked in round {where}, and so {effect}: {names}.")
    if weights != "identity":
        what = "a multi-label" if kind == "multi" else "a span"
        notes.append(f"Weights do not apply to {what} question, so they were not used.")
    return tuple(notes)


def compound_distance(kind: str, answers: Sequence[Answer], categories: Sequence[str]) -> Distance:
    """Return the distance whose codes are the positions in `answers`."""
    from annolab.stats.masi import MasiDistance, TickSets
    from annolab.stats.span_matching import SpanDistance, SpanSets

    codes = {name: code for code, name in enumerate(categories)}
    if kind == "multi":
        sets = [[codes[name] for name in categories_of(answer)] for answer in answers]
        return MasiDistance(len(answers), sets=TickSets(sets, len(codes)))
    lists = [answer if isinstance(answer, tuple) else () for answer in answers]
    flat = [x for spans in lists for start, end, name in spans for x in (start, end, codes[name])]
    sizes = np.fromiter(map(len, lists), np.intp, len(lists))
    spans = np.array(flat, dtype=np.intp).reshape(-1, 3)
    return SpanDistance(len(answers), sets=SpanSets(sizes, spans, len(codes)))
