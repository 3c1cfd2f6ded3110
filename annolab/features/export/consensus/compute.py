"""One answer for each object: its ruling, else what its labels support. No figure uses these."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from annolab.core.answers import Answer
from annolab.core.columns import MISSING, Column, Floats, Ints, Mask
from annolab.core.kinds import kind_holding
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.options.judge import ConsensusOptions
from annolab.core.study import Round, Ruling
from annolab.kinds.consensus import Outcome
from annolab.stats.arrays import Numbers, sum_by
from annolab.study.accuracy import known_by_age
from annolab.study.history import QuestionHistory
from annolab.study.results import Skipped
from annolab.study.selection import Selection, select

RULING, MEDIAN, UNRESOLVED = "ruling", "median", "unresolved"
INAPPLICABLE = "does not apply"


@dataclass(frozen=True, kw_only=True, eq=False)
class Consensus:
    """A question's answers. Every member has a row per object."""

    question: str
    type: str
    objects: Ints
    answers: Column[Answer]
    sources: Column[str]  # `ruling`, the method, `median`, `unresolved` or `does not apply`
    votes: Ints  # labels that gave this answer
    voters: Ints
    shares: Floats  # NaN where the method did not decide
    tied: Column[frozenset[str]]
    settled: Column[frozenset[str]]
    partial: Mapping[int, Answer]  # by row: `settled` as an answer, for kinds with a data set
    rulings: Column[Ruling]  # one without a category leaves the answer to the method
    reviewers: int
    iterations: int
    converged: bool
    edited: bool  # changed or late labels were left out
    rule: str | None = None  # what stood in for the method, such as `mean rank`
    inferred: str | None = None  # a condition that took answers away, if no codebook states it


def consensus(
    history: QuestionHistory, round_: Round, options: AnalysisOptions, how: ConsensusOptions
) -> Consensus | Skipped:
    """Settle each object of a round on one question."""
    history = history.without_deleted(round_)
    options = replace(options, keep_singles=True, keep_gold=True)
    selection = select(history, [round_], options, any_type=True)
    if isinstance(selection, Skipped):
        return selection
    outcome = selection.kind.measure.consensus(selection, how)
    if isinstance(outcome, str):
        return Skipped(question=history.question, type=selection.type, skipped=outcome)
    return _with_rulings(selection, outcome, how.method)


def _with_rulings(selection: Selection, outcome: Outcome, method: str) -> Consensus:
    labels, rulings = selection.labels, _rulings(selection)
    objects = np.union1d(labels.object_ids, _ruled_without_labels(selection, rulings))
    rows = np.searchsorted(objects, labels.object_ids)

    def spread(values: Numbers, otherwise: float) -> Numbers:
        filled = np.full(len(objects), otherwise, dtype=values.dtype)
        filled[rows] = values
        return filled

    def sparse(sets: Mapping[int, frozenset[str]], shown: Mask) -> Column[frozenset[str]]:
        found = Column.of(sets.values())
        codes = np.full(len(objects), MISSING)
        codes[rows[list(sets)]] = found.codes
        return Column(np.where(shown, codes, MISSING), found.values)

    ruled = Column.of(map(rulings.get, objects.tolist()))
    decided = ruled.map(lambda ruling: ruling.answer)
    by_ruling = decided.codes != MISSING
    voted = Column(spread(outcome.answers.codes, MISSING), outcome.answers.values)
    answers = Column.concat([voted, decided]).take(
        np.arange(len(objects)) + len(objects) * by_ruling
    )
    unresolved = answers.codes == MISSING
    codes = {answer: code for code, answer in enumerate(answers.values)}
    # An answer that won nowhere must not equal the `MISSING` of an unresolved object.
    given = np.array(
        [codes.get(answer, MISSING - 1) for answer in selection.answers], dtype=np.intp
    )
    backing = given[labels.categories] == answers.codes[rows][labels.objects]
    sources = np.select([by_ruling, unresolved, spread(outcome.by_median, False)], [0, 1, 2], 3)
    votes = spread(sum_by(labels.objects, backing, labels.n_objects).astype(np.intp), 0)
    if outcome.votes is not None:
        votes = np.where(by_ruling | unresolved, votes, spread(outcome.votes, 0))
    return Consensus(
        question=selection.question,
        type=selection.type,
        objects=objects,
        answers=answers,
        sources=Column(sources, [RULING, UNRESOLVED, MEDIAN, outcome.rule or method, INAPPLICABLE]),
        rule=outcome.rule,
        votes=votes,
        voters=spread(labels.per_object, 0),
        shares=np.where(by_ruling | unresolved, np.nan, spread(outcome.shares, np.nan)),
        tied=sparse(outcome.tied, unresolved),
        settled=sparse(outcome.settled, unresolved),
        partial={int(rows[code]): answer for code, answer in outcome.partial.items()},
        rulings=ruled,
        reviewers=labels.n_reviewers,
        iterations=outcome.iterations,
        converged=outcome.converged,
        edited=not selection.options.revised and selection.history.edited(selection.rounds),
    )


def _rulings(selection: Selection) -> dict[int, Ruling]:
    """Find what stands for each object, from this round or else the latest one that ruled on it.

    Within a round, a discussion's last ruling outranks a gold answer unless it names no category.
    """
    history, (round_,) = selection.history, selection.rounds
    found = {ruling.object_id: ruling for ruling in history.rulings([round_])}
    # A question that took several ticks in an earlier round may take one answer now.
    return found | {
        object_id: ruling
        for object_id, ruling in known_by_age(history, round_)
        if not selection.kind.single or kind_holding(ruling.answer).single
    }


def _ruled_without_labels(selection: Selection, rulings: Mapping[int, Ruling]) -> Ints:
    """List the ruled objects, which stay in even if their labels are all late or left out."""
    options = selection.options
    kept = {} if options.fresh or options.complete_only else rulings
    ruled = np.array([key for key, ruling in kept.items() if ruling.answer is not None], np.intp)
    return ruled[np.isin(ruled, selection.history.objects(selection.rounds[-1]))]
