"""The objects to discuss: those that split the reviewers, most split first."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from annolab.core.answers import Answer, categories_of, in_words
from annolab.core.columns import Floats, Ints, Mask
from annolab.core.errors import UsageError
from annolab.core.kinds import Kind
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.options.values import names
from annolab.core.study import Study
from annolab.core.text import fold
from annolab.render.listing import Listing, check_top
from annolab.render.result import NOT_JSON, json_key, plain
from annolab.stats.diagnostics import split_scores
from annolab.stats.labels import CodedLabels
from annolab.study.estimates import basis_fields, report_fields
from annolab.study.questions import each_question, find_rounds
from annolab.study.results import Basis, Report
from annolab.study.rulings import Causes, Decision, tally
from annolab.study.selection import Selection


@dataclass(frozen=True, slots=True, kw_only=True)
class QueueEntry:
    """A split object. A score of 0 is unanimity; near 1, everyone gave a different answer."""

    name: str = field(metadata=json_key("object"))
    object_id: int = field(metadata=NOT_JSON)  # the study's
    score: float
    labels: dict[str, Answer]
    ruling: Decision | None
    text: str | None = field(metadata=NOT_JSON)
    kind: Kind[Any] = field(metadata=NOT_JSON, repr=False)

    @property
    def differing(self) -> list[str]:
        """The categories that some reviewers gave, and not all."""
        given = [set(categories_of(answer)) for answer in self.labels.values()]
        return sorted(set.union(*given) - set.intersection(*given))

    def to_dict(self) -> dict[str, Any]:
        """Spell each label as its kind does, and list the ticks that differ."""
        labels = {who: self.kind.to_json(answer) for who, answer in self.labels.items()}
        found = {
            "object": self.name,
            "score": self.score,
            "labels": labels,
            "ruling": plain(self.ruling),
        }
        return found | {"differing": self.differing} if self.kind.by_category else found


@dataclass(frozen=True, slots=True, kw_only=True)
class QueueFilter:
    """Which split objects to list. Every condition given must hold."""

    pair: tuple[str, ...] = ()  # two reviewers who disagree on it
    reviewer: str | None = None  # someone who is not with the majority on it
    between: tuple[str, ...] = ()  # two categories that it was given
    ruled: bool = False  # keep the objects that have a ruling

    def __post_init__(self) -> None:
        for option, given in (("--pair", self.pair), ("--between", self.between)):
            if given and not len(given) == len(set(map(fold, given))) == 2:
                raise UsageError(f"{option} takes two different names.", f"Give {option} A,B.")

    @classmethod
    def of(cls, *, pair: Any, reviewer: Any, between: Any, ruled: bool) -> "QueueFilter":
        """Take the conditions as a command or a Python call gives them."""
        one = None if reviewer is None else str(reviewer)
        return cls(pair=names(pair), reviewer=one, between=names(between), ruled=ruled)


@dataclass(frozen=True, kw_only=True)
class QuestionQueue(Basis):
    """One question's queue. `queue` may be cut short; the counts are not."""

    queue: Sequence[QueueEntry]
    split: int  # objects with any disagreement
    ruled: int  # those of them that have a ruling
    queued: int  # those that the filter keeps
    causes: Causes  # of all the round's rulings on the question

    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "object": entry.name,
                "score": entry.score,
                "labels": "; ".join(f"{who}: {in_words(a)}" for who, a in entry.labels.items()),
                **({"differing": "; ".join(entry.differing)} if self.kind.by_category else {}),
                "ruling": _ruling_in_words(entry.ruling),
                "text": entry.text,
            }
            for entry in self.queue
        ]


@dataclass(frozen=True, kw_only=True, repr=False)
class QueueReport(Report[QuestionQueue]):
    """What `queue` finds."""

    COLUMNS = ("object", "score", "labels", "ruling", "text")

    only: QueueFilter = field(metadata=json_key("filter"))
    top: int | None = field(metadata=NOT_JSON)


def queue(
    study: Study,
    round_name: str | None,
    options: AnalysisOptions,
    *,
    only: QueueFilter | None = None,
    top: int | None = None,
    texts: bool = True,
) -> QueueReport:
    """List the first `top` split objects that pass the filter, with their texts if wanted."""
    check_top(top)
    wanted = only or QueueFilter()
    rounds = find_rounds(study, [round_name])

    def analyse(selection: Selection) -> QuestionQueue:
        return question_queue(selection, wanted, top, None if texts else 0)

    questions = each_question(study, rounds, options, analyse, any_type=True)
    return QueueReport(**report_fields(rounds, options), questions=questions, only=wanted, top=top)


def question_queue(
    selection: Selection, only: QueueFilter, top: int | None, texts: int | None
) -> QuestionQueue:
    """List one question's `top` split objects; the first `texts` entries get their text."""
    labels, scores = selection.labels, split_scores(selection.panel)
    rulings = _standing_rulings(selection)
    discussed = [object_id for object_id, ruling in rulings.items() if ruling.cause != "gold"]
    split, ruled = scores > 0, np.isin(labels.object_ids, discussed)
    queued = np.flatnonzero(split & _passing(selection, only) & (only.ruled | ~ruled))
    chosen, names = _most_split(selection, scores, queued, top)
    object_ids = labels.object_ids[chosen]
    rows = _rows_in_order(labels, chosen, selection.reviewer_ranks)
    contents = selection.study.contents(object_ids[:texts])
    shown = [content.shown(selection.question).text for content in contents]
    starts = np.concatenate([[0], np.cumsum(labels.per_object[chosen])])
    # The list is read after the study is closed, so it must not hold on to the selection.
    people, answers, kind = selection.reviewer_names, selection.answers, selection.kind
    given = np.column_stack([labels.reviewers[rows], labels.categories[rows]])

    def entry(at: int) -> QueueEntry:
        object_id = int(object_ids[at])
        return QueueEntry(
            name=names[at],
            object_id=object_id,
            score=float(scores[chosen[at]]),
            labels={
                people[who]: answers[code]
                for who, code in given[starts[at] : starts[at + 1]].tolist()
            },
            ruling=rulings.get(object_id),
            text=shown[at] if at < len(shown) else None,
            kind=kind,
        )

    return QuestionQueue(
        **basis_fields(selection),
        queue=Listing(len(names), lambda part: list(map(entry, range(len(names))[part]))),
        split=int(split.sum()),
        ruled=int((split & ruled).sum()),
        queued=len(queued),
        causes=tally(selection.history.rulings(selection.rounds)),
    )


def _standing_rulings(selection: Selection) -> dict[int, Decision]:
    # A discussion's ruling outranks a gold answer, whichever came last.
    rulings = sorted(selection.history.rulings(selection.rounds), key=lambda r: r.cause != "gold")
    return {
        r.object_id: Decision(
            category=r.answer, cause=r.cause, clause=r.clause, reason=r.reason, by=r.by, at=r.at
        )
        for r in rulings
    }


def _passing(selection: Selection, only: QueueFilter) -> Mask:
    labels, cells = selection.labels, selection.labels.object_cells
    passing = np.ones(labels.n_objects, dtype=bool)
    for name in only.between:
        category = selection.scale.categories[selection.category_code(name)]
        has_it = np.array([category in categories_of(answer) for answer in selection.answers], bool)
        given = cells.row_sums(cells.counts * has_it[cells.columns])
        # A tick that everyone gave is on no boundary.
        passing &= (given > 0) & ((given < labels.per_object) | (not selection.kind.of_categories))
    if only.pair:
        first, second = (_answers_of(labels, selection.reviewer_code(name)) for name in only.pair)
        passing &= (first >= 0) & (second >= 0)
        passing[passing] = selection.distance.between(first[passing], second[passing]) > 0
    if only.reviewer is not None:
        own = _answers_of(labels, selection.reviewer_code(only.reviewer))
        is_own = cells.columns == own[cells.rows]
        rivals = ~is_own & (cells.counts >= cells.row_sums(cells.counts * is_own)[cells.rows])
        passing &= (own >= 0) & (cells.row_sums(rivals) > 0)
    return passing


def _answers_of(labels: CodedLabels, reviewer: int) -> Ints:
    """One reviewer's category for each object, or −1."""
    answers = np.full(labels.n_objects, -1, dtype=np.intp)
    own = labels.reviewers == reviewer
    answers[labels.objects[own]] = labels.categories[own]
    return answers


def _most_split(
    selection: Selection, scores: Floats, queued: Ints, top: int | None
) -> tuple[Ints, list[str]]:
    """Rank by score, then more labels, then name; only the contenders' names are fetched."""
    sizes = selection.labels.per_object
    if top is not None and top < len(queued):
        queued = queued[scores[queued] >= -np.partition(-scores[queued], top)[top]]
    names = selection.study.names(selection.labels.object_ids[queued])
    order = np.array(sorted(range(len(names)), key=names.__getitem__), dtype=np.intp)
    order = order[np.lexsort((-sizes[queued[order]], -scores[queued[order]]))[:top]]
    return queued[order], list(map(names.__getitem__, order.tolist()))


def _rows_in_order(labels: CodedLabels, chosen: Ints, ranks: Ints) -> Ints:
    """The chosen objects' labels, object by object and then by the reviewer's rank."""
    place = np.full(labels.n_objects, -1, dtype=np.intp)
    place[chosen] = np.arange(len(chosen))
    places = place[labels.objects]
    rows = np.flatnonzero(places >= 0)
    return rows[np.argsort(places[rows] * labels.n_reviewers + ranks[labels.reviewers[rows]])]


def _ruling_in_words(ruling: Decision | None) -> str | None:
    if ruling is None:
        return None
    return ruling.cause if ruling.category is None else in_words(ruling.category)
