"""A round's codebook, with the rulings that cite each clause."""

from dataclasses import dataclass

import numpy as np

from annolab.core.codebook import Question
from annolab.core.study import Round, Ruling
from annolab.features.meeting.subject import decision, scheme_of
from annolab.store.rulings import read_rulings
from annolab.store.study import StoredStudy
from annolab.study.history import QuestionHistory
from annolab.study.rulings import Decision, discussed

_SHOWN = 50  # of a clause's rulings, the newest


@dataclass(frozen=True, slots=True, kw_only=True)
class Citation:
    """A ruling that stands."""

    round_name: str
    round_id: int
    name: str
    object_id: int
    text: str | None
    ruling: Decision


@dataclass(frozen=True, slots=True, kw_only=True)
class Clause:
    """One with no `rule` is cited in this round, and not yet in the codebook."""

    number: str
    rule: str | None
    rulings: int
    newest: tuple[Citation, ...]


def cited_clauses(
    study: StoredStudy, round_: Round, name: str, hide: bool
) -> tuple[Question, list[Clause]]:
    """Return a question and its clauses. Other rounds' rulings count if they cite the same rule."""
    question, history = scheme_of(study, round_, name), QuestionHistory(study, name)
    rules: dict[str, str | None] = dict(question.clauses)
    numbers = {rule: number for number, rule in question.clauses.items()}
    citing: dict[str, list[Ruling]] = {number: [] for number in rules}
    for other in history.asked_in(study.rounds()):
        rq = study.catalogue.find(other.name, history.stored_name(other))
        defined = history.defined_in(other)
        for ruling in discussed(read_rulings(study.connection, [rq] if rq else [], gold=False)):
            number = ruling.clause
            if number and defined and number in defined.clauses:
                number = numbers.get(defined.clauses[number])
            if number and (number in citing or other.name == round_.name):
                citing.setdefault(number, []).append(ruling)
    return question, [
        Clause(
            number=n,
            rule=rules.get(n),
            rulings=len(own),
            newest=_citations(study, own[::-1][:_SHOWN], hide),
        )
        for n, own in citing.items()
    ]


def _citations(study: StoredStudy, rulings: list[Ruling], hide: bool) -> tuple[Citation, ...]:
    if not rulings:
        return ()
    ids = np.array([ruling.object_id for ruling in rulings], np.int32)
    return tuple(
        Citation(
            round_name=ruling.round_name,
            round_id=study.catalogue.round_id(ruling.round_name),
            name=name,
            object_id=ruling.object_id,
            text=content.text,
            ruling=decision(ruling, hide_name=hide),
        )
        for ruling, name, content in zip(
            rulings, study.names(ids), study.contents(ids), strict=True
        )
    )
