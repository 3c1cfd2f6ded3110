"""Whether one reviewer's answers match gold and the rulings often enough."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from annolab.core.answers import Answer, categories_in
from annolab.core.columns import MISSING, Column, Floats, Ints
from annolab.core.errors import InputError, UsageError
from annolab.core.identity import content_digest
from annolab.core.joins import distinct
from annolab.core.kinds import Kind, kind_of
from annolab.core.options.analysis import AnalysisOptions, require_between
from annolab.core.study import Round, RoundLabels, Study
from annolab.core.text import fold, suggest
from annolab.features.gate.outcomes import OUTCOMES, Gated, Outcome
from annolab.render.result import Result, json_key
from annolab.stats.comparison import MIN_OBJECTS
from annolab.stats.distributions import exact_bounds
from annolab.stats.means import Figure
from annolab.study.accuracy import known_by_age, mark
from annolab.study.history import QuestionHistory
from annolab.study.labels import find_reviewers
from annolab.study.questions import find_rounds
from annolab.study.snapshot import Snapshot
from annolab.study.target import side_of

_MOST_NEEDED = 1_000  # objects


@dataclass(frozen=True, slots=True, kw_only=True)
class QuestionScore:
    """One question's answers beside the known ones."""

    question: str
    type: str
    answers: int
    correct: float  # a fraction where answers can be partly right
    accuracy: Figure
    blank: int  # known answers that applied, on objects where they answered only other questions
    below: bool  # its whole interval is under the bar


@dataclass(frozen=True, kw_only=True)
class ReviewerGate(Gated, Result):
    """What `gate --reviewer` finds. It is true only for a pass."""

    verdict: Outcome
    reviewer: str
    round_name: str = field(metadata=json_key("round"))
    minimum: float = field(metadata=json_key("min"))
    level: float
    objects: int
    answers: int
    correct: float
    accuracy: Figure
    questions: tuple[QuestionScore, ...]  # lowest first
    waits_for_blanks: bool  # it would pass, but not with each blank as a miss
    objects_needed: int | None  # when undecided: about how many would settle it at this accuracy
    quoted: int  # known answers left out, since the codebook gives them away
    changed: int  # answers that count as first given, and were changed since

    def rows(self) -> list[dict[str, Any]]:
        parts: list[tuple[str, ReviewerGate | QuestionScore]] = [("", self)]
        parts += [(question.question, question) for question in self.questions]
        return [
            {
                "round": self.round_name,
                "reviewer": self.reviewer,
                "verdict": self.verdict,
                "question": name,
                "answers": one.answers,
                "correct": one.correct,
                "accuracy": one.accuracy.value,
                "ci_low": one.accuracy.ci and one.accuracy.ci[0],
                "ci_high": one.accuracy.ci and one.accuracy.ci[1],
            }
            for name, one in parts
        ]


@dataclass(frozen=True, slots=True, kw_only=True)
class _Marks:
    """One question's marks: a credit from 0 to 1 for each of `objects`."""

    question: str
    type: str
    objects: Ints
    earned: Floats
    blank: Ints  # objects
    quoted: int
    changed: int


def gate_reviewer(
    study: Study,
    round_name: str | None,
    options: AnalysisOptions,
    reviewer: str,
    minimum: float,
    within: float | None = None,
) -> ReviewerGate:
    """Mark a reviewer in a round; by default the latest in which they can be marked.

    They pass if the interval for all their answers is at or above the minimum, even with blanks as
    misses. They fail if it is below, or that of one question is.
    """
    require_between("--accuracy", minimum, 0, 1)
    study = Snapshot(study)
    (person,) = find_reviewers(study, [reviewer])
    reviewer, quoted = study.reviewers()[person].name, 0
    rounds = study.rounds() if round_name is None else find_rounds(study, [round_name])
    for round_ in reversed(rounds):
        marks = _marks_in(study, round_, person, options, within)
        if any(len(one.objects) for one in marks):
            return _judged(study, marks, round_, reviewer, minimum, options.level)
        quoted += sum(one.quoted for one in marks)
    where = "" if round_name is None else f' in round "{rounds[0].name}"'
    but = ", but for the codebook's examples" if quoted else ""
    raise InputError(
        f'"{reviewer}" has labelled no object with a gold answer or a ruling{where}{but}.',
        "Have them label such objects, and ingest those as a round of their own.",
    )


def _marks_in(
    study: Study, round_: Round, person: int, options: AnalysisOptions, within: float | None
) -> list[_Marks]:
    """Mark each question of the round or its codebook, on every object that they labelled."""
    given = [study.labels(round_.name, question) for question in round_.questions]
    objects = distinct(np.concatenate([one.objects[one.reviewers == person] for one in given]))
    if not len(objects):
        return []
    book = round_.codebook
    types = {name: info.type for name, info in round_.questions.items()}
    if book:
        asked = [book.question(name) for name in types]
        types |= {q.name: q.type for q in book.questions if q not in asked}
    names = [n for n in types if options.question is None or fold(n) == fold(options.question)]
    if not names:
        cause = f'There is no question "{options.question}" here.'
        raise InputError(cause, suggest(str(options.question), types))
    histories = (QuestionHistory(study, name).about(round_, objects) for name in names)
    return [
        _marks(history, round_, person, types[history.question], options, within)
        for history in histories
    ]


def _marks(
    history: QuestionHistory,
    round_: Round,
    person: int,
    kind: str,
    options: AnalysisOptions,
    within: float | None,
) -> _Marks:
    known = dict(known_by_age(history, round_))
    quoted = _quoted(history, round_) & known.keys()
    known = {
        o: ruling for o, ruling in known.items() if o not in quoted and ruling.author != person
    }
    marked = mark(history, round_, known)
    own = marked.reviewers == person
    given = (marked.last if options.revised else marked.first)[own]
    both = Column(np.concatenate([given, marked.right[own]]), marked.answers).compact()
    left = np.setdiff1d(np.array(list(known), np.int64), marked.objects[own])
    none = np.full(len(left), MISSING)
    blanks = RoundLabels(
        objects=left, reviewers=np.full(len(left), person), blind=none, revised=none, answers=[]
    )
    return _Marks(
        question=history.question,
        type=kind,
        objects=marked.objects[own],
        earned=_credits(history.question, kind_of(kind), both, options, within),
        blank=left[history.applies(round_, blanks, revised=options.revised)[0]],
        quoted=len(quoted),
        changed=int(np.count_nonzero(given != marked.last[own])),
    )


def _quoted(history: QuestionHistory, round_: Round) -> set[int]:
    """Find the objects that the round's codebook gives as examples, by id or by text."""
    objects, examples = history.objects(round_), history.examples([round_])
    by_text = np.isin(history.traits(round_).digests, list(map(content_digest, examples)))
    by_id = np.isin(history.study.names(objects), examples)
    return set(objects[by_text | by_id].tolist())


def _credits(
    question: str,
    kind: Kind[Any],
    both: Column[Answer],
    options: AnalysisOptions,
    within: float | None,
) -> Floats:
    """Mark the first half of some answers against the second.

    Categories must be the same, and a score near enough. Any other answer earns its likeness.
    """
    given, right = np.split(both.codes, 2)
    if kind.of_categories or not len(given):
        return np.asarray(given == right, np.float64)
    if not issubclass(kind.answer_class, float):
        distance = kind.measure.distance_under(both.values, categories_in(both.values), options)
        return np.nan_to_num(1 - distance.between(given, right))  # 0 if nothing compares
    if within is None or not within >= 0:
        raise UsageError(
            f'"{question}" takes scores, and nothing says how near is right.',
            "Give the largest difference to accept, as in --within 5, or --within 0.",
        )
    scores = np.array(both.values, np.float64)
    apart = np.abs(scores[given] - scores[right])
    return np.asarray((apart <= within) | np.isclose(apart, within, atol=0), np.float64)


def _judged(
    study: Study, marks: Sequence[_Marks], round_: Round, reviewer: str, bar: float, level: float
) -> ReviewerGate:
    def accuracy(objects: Ints, earned: Floats) -> Figure:
        if not len(objects):
            return Figure()
        share = float(earned.mean())
        low, high = exact_bounds(share, _effective_size(study, objects), level)
        return Figure(value=share, ci=(float(low), float(high)))

    questions = [
        QuestionScore(
            question=one.question,
            type=one.type,
            answers=len(one.objects),
            correct=float(one.earned.sum()),
            accuracy=(found := accuracy(one.objects, one.earned)),
            blank=len(one.blank),
            below=side_of(found, bar) == "below",
        )
        for one in marks
        if len(one.objects) or len(one.blank)
    ]
    objects = np.concatenate([one.objects for one in marks])
    earned = np.concatenate([one.earned for one in marks])
    blank = np.concatenate([one.blank for one in marks])
    whole, size = accuracy(objects, earned), len(distinct(objects))
    at_worst = accuracy(np.append(objects, blank), np.append(earned, np.zeros(len(blank))))
    verdict = "fail" if any(one.below for one in questions) else OUTCOMES[side_of(whole, bar)]
    waits = verdict == "pass" and side_of(at_worst, bar) != "above"
    if waits or (verdict == "pass" and size < MIN_OBJECTS):
        verdict = "undecided"
    sizes = np.arange(max(size + 1, MIN_OBJECTS), _MOST_NEEDED + 1)
    lows, highs = exact_bounds(earned.mean(), sizes * _effective_size(study, objects) / size, level)
    enough = sizes[(lows >= bar) | (highs < bar)].tolist() if verdict == "undecided" else []
    return ReviewerGate(
        verdict=verdict,
        reviewer=reviewer,
        round_name=round_.name,
        minimum=bar,
        level=level,
        objects=size,
        answers=len(objects),
        correct=float(earned.sum()),
        accuracy=whole,
        questions=tuple(sorted(questions, key=lambda one: one.accuracy.value or 0)),
        waits_for_blanks=waits,
        objects_needed=enough[0] if enough and not waits else None,
        quoted=sum(one.quoted for one in marks),
        changed=sum(one.changed for one in marks),
    )


def _effective_size(study: Study, objects: Ints) -> float:
    """Say how many independent answers these are worth, by Kish's effective size.

    Those on one object, or in one group, may all be right or all wrong together.
    """
    ids, places = np.unique(objects, return_inverse=True)
    groups = study.groups(ids)
    sizes = np.unique(np.where(groups == MISSING, -1 - ids, groups)[places], return_counts=True)[1]
    return float(sizes.sum() ** 2 / (sizes**2).sum())
