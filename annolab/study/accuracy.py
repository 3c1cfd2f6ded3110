"""Each reviewer's labels against the team's rulings, and against gold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import sqrt

import numpy as np

from annolab.core.answers import Answer
from annolab.core.columns import MISSING, Column, Ints
from annolab.core.joins import distinct, find_rows, pick
from annolab.core.kinds import kind_holding
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.study import Round, Ruling
from annolab.core.text import natural_key
from annolab.stats.distributions import normal_quantile
from annolab.study.history import QuestionHistory, first_answers, rounds_before
from annolab.study.labels import find_reviewers
from annolab.study.lineage import in_scheme


@dataclass(frozen=True, slots=True, kw_only=True)
class Score:
    """Late and changed labels count. The interval is Wilson's."""

    objects: int
    correct: int
    accuracy: float
    ci: tuple[float, float]
    correct_at_first: int  # before the reviewer changed any


@dataclass(frozen=True, slots=True, kw_only=True)
class Accuracy:
    """One reviewer. A score is `None` if they labelled no such object."""

    reviewer: str
    rulings: Score | None
    gold: Score | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Marked:
    """A row for each human label on an object with a known answer. Codes index `answers`."""

    objects: Ints
    reviewers: Ints
    first: Ints  # the blind answer, or the late one
    last: Ints
    right: Ints
    answers: list[Answer]
    rulings: dict[int, Ruling]  # by object


def known_answers(history: QuestionHistory, round_: Round, *, gold: bool) -> dict[int, Ruling]:
    """Return the ruling or gold answer for each of a round's objects, from it or an earlier one.

    An earlier answer is carried through renames and merges; one that was split is left out.
    """
    found = {}
    earlier = history.ruled_near(round_, rounds_before(history.study.rounds(), round_))
    for one in (*earlier, round_):
        last = {r.object_id: r for r in history.rulings([one]) if (r.cause == "gold") == gold}
        if not last:
            continue
        ruled, objects = np.array(sorted(last)), history.objects(round_)
        matches = objects if one is round_ else history.matches_with(round_, one, ruled)
        met = np.isin(matches, ruled)
        rulings = [last[object_id] for object_id in matches[met].tolist()]
        answers = in_scheme(history, [ruling.answer for ruling in rulings], one, round_)
        for object_id, ruling, answer in zip(objects[met].tolist(), rulings, answers, strict=True):
            found[object_id] = ruling if answer == ruling.answer else replace(ruling, answer=answer)
    return {object_id: ruling for object_id, ruling in found.items() if ruling.answer is not None}


def known_by_age(history: QuestionHistory, round_: Round) -> list[tuple[int, Ruling]]:
    """List objects' gold answers and rulings by round, and within a round gold first."""
    places = {one.name: place for place, one in enumerate(history.study.rounds())}
    gold, ruled = (known_answers(history, round_, gold=kind).items() for kind in (True, False))
    return sorted([*gold, *ruled], key=lambda known: places[known[1].round_name])


def mark(history: QuestionHistory, round_: Round, rulings: dict[int, Ruling]) -> Marked:
    """Set the labels on some objects beside their known answers, but for an answer's author's."""
    labels = history.labels(round_)
    places = find_rows([labels.objects], [np.array(list(rulings), np.int64)])
    authors = np.array([MISSING if r.author is None else r.author for r in rulings.values()], int)
    rows = np.flatnonzero((places != MISSING) & (pick(authors, places) != labels.reviewers))
    given = in_scheme(history, labels.answers, round_, round_)
    united = Column.of([*given, *(ruling.answer for ruling in rulings.values())])
    first = first_answers(labels)[rows]
    last = np.where(labels.revised == MISSING, labels.blind, labels.revised)[rows]
    return Marked(
        objects=labels.objects[rows],
        reviewers=labels.reviewers[rows],
        first=united.codes[first],
        last=united.codes[last],
        right=united.codes[len(given) + places[rows]],
        answers=united.values,
        rulings=rulings,
    )


def with_near_answers_right(marked: Marked, options: AnalysisOptions) -> Marked:
    """Put the known answer in place of each answer that its kind counts as the same."""
    if not len(marked.right):
        return marked
    measure, right = kind_holding(marked.answers[marked.right[0]]).measure, marked.right
    first, last = (
        np.where(measure.counts_as(marked.answers, given, right, options), right, given)
        for given in (marked.first, marked.last)
    )
    return replace(marked, first=first, last=last)


def accuracies(
    history: QuestionHistory, round_: Round, options: AnalysisOptions
) -> tuple[Accuracy, ...]:
    """Score the chosen reviewers, those with only late labels too."""
    study = history.study
    rulings, gold = (_scores(history, round_, options, gold=kind) for kind in (False, True))
    people = {*rulings, *gold} - set(find_reviewers(study, options.without, models=True))
    if options.reviewers:
        people &= set(find_reviewers(study, options.reviewers))
    everyone = study.reviewers()
    found = [
        Accuracy(reviewer=everyone[p].name, rulings=rulings.get(p), gold=gold.get(p))
        for p in people
    ]
    return tuple(sorted(found, key=_weakest_first))


def accuracy_columns(scored: Sequence[Accuracy]) -> dict[str, dict[str, int]]:
    """Spread each reviewer's scores over the columns of a table."""
    return {
        one.reviewer: {
            f"{kind}_{name}": getattr(found, name)
            for kind, found in (("rulings", one.rulings), ("gold", one.gold))
            for name in ("objects", "correct", "correct_at_first")
            if found
        }
        for one in scored
    }


def score(first: int, correct: int, size: int, level: float) -> Score:
    """Score `size` answers, of which `first` were right as first given and `correct` are now."""
    z = normal_quantile(level)
    middle = correct + z * z / 2
    half = z * sqrt(correct * (size - correct) / size + z * z / 4)
    low, high = ((middle + side) / (size + z * z) for side in (-half, half))
    return Score(
        objects=size,
        correct=correct,
        accuracy=correct / size,
        ci=(max(low, 0.0), min(high, 1.0)),
        correct_at_first=first,
    )


def _scores(
    history: QuestionHistory, round_: Round, options: AnalysisOptions, *, gold: bool
) -> dict[int, Score]:
    known = known_answers(history, round_, gold=gold)
    if known and options.fresh:
        freshness = history.freshness(round_)
        known = {o: known[o] for o in freshness.objects[freshness.fresh].tolist() if o in known}
    if not known:
        return {}
    marked = with_near_answers_right(mark(history, round_, known), options)
    sizes = np.bincount(marked.reviewers)
    first, last = (
        np.bincount(marked.reviewers[answers == marked.right], minlength=len(sizes)).tolist()
        for answers in (marked.first, marked.last)
    )
    return {
        person: score(first[person], last[person], int(sizes[person]), options.level)
        for person in distinct(marked.reviewers).tolist()
    }


def _weakest_first(one: Accuracy) -> tuple[float, list[tuple[int, str, str]]]:
    scores = [found for found in (one.rulings, one.gold) if found]
    share = sum(found.correct for found in scores) / sum(found.objects for found in scores)
    return share, natural_key(one.reviewer)
