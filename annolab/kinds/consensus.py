"""What an object's labels alone support."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from annolab.core.answers import Answer, in_words
from annolab.core.columns import MISSING, Column, Floats, Ints, Mask
from annolab.core.options.judge import ConsensusOptions
from annolab.stats.consensus import Estimator, medians, weighed_shares
from annolab.study.selection import Selection


@dataclass(frozen=True, kw_only=True, eq=False)
class Outcome:
    """What the labels alone support, by object code."""

    answers: Column[Answer]  # missing for a tie
    shares: Floats  # behind the answer; of several ticks, behind the least certain
    by_median: Mask
    tied: Mapping[int, frozenset[str]] = field(default_factory=dict)
    # The ticks that won, where others tied.
    settled: Mapping[int, frozenset[str]] = field(default_factory=dict)
    iterations: int = 0
    converged: bool = True
    votes: Ints | None = None  # behind the least certain part, where no label equals the answer
    partial: Mapping[int, Answer] = field(default_factory=dict)  # `settled`, as an answer
    rule: str | None = None  # what gave the answers, if no vote did


def computed(
    selection: Selection, how: ConsensusOptions, rule: str, answers: Column[Answer]
) -> Outcome | str:
    """Settle every object by a kind's own rule, such as the median."""
    if how.weighs:
        return f"{selection.kind.described}, which Dawid–Skene cannot weigh; leave out --method"
    return Outcome(
        answers=answers,
        shares=np.full(len(answers), np.nan),
        by_median=np.zeros(len(answers), dtype=bool),
        rule=rule,
    )


def whole_answers(selection: Selection, estimator: Estimator) -> Outcome:
    """Give each object the answer with the most support. On a scale, a tie takes the median."""
    support, size = estimator(selection.labels), selection.labels.n_objects
    leading = support.leading()
    objects, categories = support.objects[leading], support.categories[leading]
    tie = np.bincount(objects, minlength=size)[objects] > 1
    codes, shares = np.full(size, MISSING), np.empty(size)
    codes[objects[~tie]], shares[objects] = categories[~tie], support.shares[leading]
    by_median = np.zeros(size, dtype=bool)
    if selection.kind.ordered and selection.scale.values:
        middle = medians(selection.labels, selection.scale.values)
        by_median = (codes == MISSING) & (middle != MISSING)
        codes[by_median] = middle[by_median]
        chosen = by_median[support.objects] & (support.categories == middle[support.objects])
        shares[support.objects[chosen]] = support.shares[chosen]
    return Outcome(
        answers=Column(codes, list(selection.answers)),
        shares=shares,
        by_median=by_median,
        tied=sets_by_object(objects[tie], categories[tie], list(map(in_words, selection.answers))),
        iterations=support.iterations,
        converged=support.converged,
    )


def sets_by_object(objects: Ints, categories: Ints, names: list[str]) -> dict[int, frozenset[str]]:
    """Gather the names of each object's categories."""
    members: dict[int, list[str]] = {}
    for code, category in zip(objects.tolist(), categories.tolist(), strict=True):
        members.setdefault(code, []).append(names[category])
    return {code: frozenset(listed) for code, listed in members.items()}


def estimator_for(how: ConsensusOptions) -> Estimator | None:
    """Return what weighs the reviewers, or `None` for a plain vote."""
    return partial(weighed_shares, iterations=how.iterations) if how.weighs else None
