"""Telling the rounds in which newcomers were tested from the team's own."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

import numpy as np

from annolab.core.joins import distinct
from annolab.core.study import Round, Study, find_round
from annolab.core.text import fold
from annolab.study.accuracy import known_answers
from annolab.study.history import QuestionHistory

_MARK = "onboard"
_Humans = Callable[[str, str], set[int]]  # who labelled a question of a round


def default_round(study: Study, name: str | None) -> Round:
    """Return the round of that name, or else the latest that is not an onboarding one."""
    found = find_round(study.rounds(), name)
    return found if name is not None else next(latest_team_rounds(study, study.rounds()))


def latest_team_rounds(study: Study, rounds: Sequence[Round]) -> Iterator[Round]:
    """Yield those of some rounds that are `team_rounds`, last first.

    Most show at once that they are the team's, with no need to read every round.
    """
    humans, first = _humans(study), study.rounds()[0]
    team = cache(lambda: {round_.name for round_ in team_rounds(study)})
    for round_ in reversed(rounds):
        ruled = (QuestionHistory(study, name).rulings(study.rounds()) for name in round_.questions)
        if (
            round_.name == first.name
            or not (_MARK in fold(round_.name) or any(ruled))
            or _has_member(humans, round_, [first])
            or round_.name in team()
        ):
            yield round_


def team_rounds(study: Study) -> list[Round]:
    """Return the rounds in order, less the onboarding ones.

    In an onboarding round nobody has labelled in an earlier round of the team's. Besides, its
    name says `onboard`, or its objects are a test: see `_is_test`.
    """
    humans, team = _humans(study), list(study.rounds()[:1])
    for round_ in study.rounds()[1:]:
        if not _has_member(humans, round_, team):
            people = set().union(*(humans(round_.name, question) for question in round_.questions))
            if _MARK in fold(round_.name) or _is_test(study, round_, team, alone=len(people) == 1):
                continue
        team.append(round_)
    return team


def _humans(study: Study) -> _Humans:
    @cache
    def humans(round_name: str, question: str) -> set[int]:
        people, labels = study.reviewers(), study.labels(round_name, question)
        return {i for i in distinct(labels.reviewers).tolist() if not people[i].is_model}

    return humans


def _has_member(humans: _Humans, round_: Round, team: Sequence[Round]) -> bool:
    return any(
        humans(round_.name, question) & humans(earlier.name, asked)
        for question in round_.questions
        for earlier in team
        for asked in earlier.questions
    )


def _is_test(study: Study, round_: Round, team: Sequence[Round], *, alone: bool) -> bool:
    """Say whether a round's objects are there to be marked, and add nothing to the study.

    Each has a gold answer or a ruling from an earlier round. Somebody `alone` measures no
    agreement, so may also have the gold beside their labels, and others of the team's objects.
    """
    objects, marked, seen = set[int](), set[int](), set[int]()
    for question in round_.questions:
        history = QuestionHistory(study, question)
        own = history.objects(round_)
        objects.update(own.tolist())
        for gold in (False, True):
            known = known_answers(history, round_, gold=gold)
            marked.update(o for o, r in known.items() if alone or r.round_name != round_.name)
        if alone:
            seen.update(np.compress(history.seen_in(round_, team), own).tolist())
    return bool(marked) and objects <= marked | seen
