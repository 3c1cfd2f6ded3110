"""The consensus on all of a round's questions, in which no answer contradicts another."""

from dataclasses import replace
from functools import cache

import numpy as np

from annolab.codebook.conditions import applying, conditions_text
from annolab.core.codebook import Codebook, Question
from annolab.core.columns import Column, Mask
from annolab.core.joins import find_rows, pick
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.options.judge import ConsensusOptions
from annolab.core.study import Round, Study
from annolab.core.text import fold
from annolab.features.export.consensus.compute import (
    INAPPLICABLE,
    RULING,
    UNRESOLVED,
    Consensus,
    consensus,
)
from annolab.ingest.grouping import without
from annolab.study.inferred_conditions import skip_logic_of
from annolab.study.questions import histories
from annolab.study.results import Skipped


def round_consensus(
    study: Study, round_: Round, options: AnalysisOptions, how: ConsensusOptions
) -> list[Consensus | Skipped]:
    """Settle each question, and take an answer away where its parent's final one rules it out."""
    wanted = [fold(history.question) for history in histories(study, [round_], options)]
    others = replace(options, question=None, categories=(), weights=None)
    asked = {fold(history.question): history for history in histories(study, [round_], others)}
    book = skip_logic_of(list(asked.values()), round_)

    @cache
    def final(name: str) -> Consensus | Skipped:
        found = consensus(asked[name], round_, options if name in wanted else others, how)
        question = book.question(name)
        if isinstance(found, Skipped) or question is None:
            return found
        parents = {
            parent.name: settled
            for parent in book.ancestors(question)
            if fold(parent.name) in asked
            and isinstance(settled := final(fold(parent.name)), Consensus)
        }
        if not parents:
            return found
        return _under(found, book, question, parents, stated=book is round_.codebook)

    return list(map(final, wanted))


def _under(
    found: Consensus,
    book: Codebook,
    question: Question,
    parents: dict[str, Consensus],
    *,
    stated: bool,
) -> Consensus:
    """Blank what does not apply or waits for a tie. Only a `stated` condition outranks a ruling."""
    answers, tied = {}, np.zeros(len(found.objects), bool)
    for name, parent in parents.items():
        rows = find_rows([found.objects], [parent.objects])
        answers[name] = Column(pick(parent.answers.codes, rows), parent.answers.values)
        tied |= np.append(_from(parent, UNRESOLVED), False)[rows]
    applies, closed = applying(book, question, answers)
    voted = ~_from(found, RULING)
    closed &= stated | voted
    gone = closed | (tied & ~applies & voted)
    names = found.sources.values
    sources = np.select(
        [closed, gone], [names.index(INAPPLICABLE), names.index(UNRESOLVED)], found.sources.codes
    )
    return replace(
        found,
        answers=without(found.answers, gone),
        sources=Column(sources, names),
        votes=np.where(gone, 0, found.votes),
        shares=np.where(gone, np.nan, found.shares),
        tied=without(found.tied, closed),
        settled=without(found.settled, closed),
        rulings=without(found.rulings, closed),
        inferred=conditions_text(question.only_if) if gone.any() and not stated else None,
    )


def _from(found: Consensus, source: str) -> Mask:
    rows: Mask = found.sources.codes == found.sources.values.index(source)
    return rows
