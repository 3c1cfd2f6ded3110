"""Rule 6: the figures of stored rounds, before and after a command that moves them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np

from annolab.core.columns import MISSING
from annolab.core.errors import AnnolabError
from annolab.core.joins import distinct
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.study import FEW_ROUNDS, Round, Study
from annolab.render.result import json_key
from annolab.study.history import QuestionHistory

_PLACES = 12  # the order of a sum is no shift


@dataclass(frozen=True, slots=True, kw_only=True)
class Figures:
    """The blind figures of one question in one round."""

    labels: int
    reviewers: int
    fresh: int  # objects
    kappa: float | None  # or whichever coefficient leads for this type of question


@dataclass(frozen=True, slots=True, kw_only=True)
class Shift:
    """Figures that moved."""

    round_name: str = field(metadata=json_key("round"))
    question: str
    before: Figures
    after: Figures


Measured = Mapping[tuple[str, str], Figures]


def measure(study: Study, round_names: Collection[str] | None = None) -> Measured:
    """Measure each question of some rounds, or of all."""
    rounds = [r for r in study.rounds() if round_names is None or r.name in round_names]
    if not rounds:
        return {}
    asked = {name: QuestionHistory(study, name) for round_ in rounds for name in round_.questions}
    for history in asked.values() if len(rounds) > FEW_ROUNDS else ():
        history.index_rounds()
    return {(r.name, q): _figures(asked[q], r) for r in rounds for q in r.questions}


def shifts_since(before: Measured, study: Study) -> tuple[Shift, ...]:
    """Measure again, and list what moved in the rounds that are still there."""
    after = measure(study, {round_name for round_name, _ in before})
    return tuple(
        Shift(round_name=key[0], question=key[1], before=before[key], after=now)
        for key, now in after.items()
        if before.get(key, now) != now
    )


def _figures(history: QuestionHistory, round_: Round) -> Figures:
    labels = history.labels(round_)
    people = labels.reviewers[labels.blind != MISSING]
    return Figures(
        labels=len(people),
        reviewers=len(distinct(people)),
        fresh=int(np.count_nonzero(history.freshness(round_).fresh)),
        kappa=_kappa(history, round_),
    )


def _kappa(history: QuestionHistory, round_: Round) -> float | None:
    # Most ingests move no figure, and so need not load the statistics.
    from annolab.study.estimates import headline_estimate
    from annolab.study.selection import Selection, select

    options = AnalysisOptions()
    try:
        found = select(history, [round_], options, any_type=True)
    except AnnolabError:
        return None  # the act may be the very one that mends the round
    if not isinstance(found, Selection):
        return None
    value = headline_estimate(found).value
    return None if value is None else round(value, _PLACES)
