"""The objects to discuss: those that split the reviewers, most split first."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from annolab.core.answers import Answer, categories_of, in_words
from annolab.core.columns import Floats, Ints, Mask
from annolab.core.errors import UsageError
from annolab.core.joins import distinct
from annolab.core.kinds import Kind
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.options.values import names
from annolab.core.study import Study
from annolab.core.table import Content
from annolab.core.text import fold
from annolab.features.judge.answers import find_model
from annolab.render.listing import Listing, check_top
from annolab.render.result import NOT_JSON, json_key, plain
from annolab.stats.diagnostics import split_scores
from annolab.stats.labels import CodedLabels
from annolab.study.estimates import basis_fields, report_fields
from annolab.study.history import QuestionHistory
from annolab.study.questions import answer_each, find_rounds, histories
from annolab.study.references import lone_beside_model
from annolab.study.results import Basis, Report, Skipped
from annolab.study.rulings import Causes, Decision, tally
from annolab.study.selection import Selection, select
from annolab.study.skip_logic import ruled_out


@dataclass(frozen=True, slots=True, kw_only=True)
class QueueEntry:
    """A split object. A score of 0 is unanimity; near 1, everyone gave a different answer."""

    name: str = field(metadata=json_key("object"))
    object_id: int = field(metadata=NOT_JSON)  # the study's
    score: float
    labels: dict[str, Answer]
    ruling: Decision | None
    text: str | None = field(metadata=NOT_JSON)
    fields: Mapping[str, str] = field(metadata=NOT_JSON, repr=False)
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
        return [_row(entry) for entry in self.queue]


def _row(entry: QueueEntry) -> dict[str, Any]:
    return {
        "object": entry.name,
        "score": entry.score,
        "labels": "; ".join(f"{who}: {in_words(a)}" for who, a in entry.labels.items()),
        **({"differing": "; ".join(entry.differing)} if entry.kind.by_category else {}),
        "ruling": _ruling_in_words(entry.ruling),
        "text": entry.text,
    }


@dataclass(frozen=True, slots=True, kw_only=True)
class SplitObject:
    """An object with all its queued questions. Its score is the sum of theirs."""

    name: str = field(metadata=json_key("object"))
    score: float
    text: str | None = field(metadata=NOT_JSON)
    questions: dict[str, QueueEntry]  # in the round's order


@dataclass(frozen=True, slots=True, kw_only=True)
class Agenda:
    """The queue object by object. `objects` may be cut short; the counts are not."""

    objects: Sequence[SplitObject]
    sizes: Sequence[int]  # the number of questions of each
    pairable: int  # objects with two answers to some question
    split: int  # those with any disagreement
    queued: int  # those that the filter keeps


@dataclass(frozen=True, kw_only=True, repr=False)
class QueueReport(Report[QuestionQueue]):
    """What `queue` finds."""

    COLUMNS = ("object", "score", "labels", "ruling", "text")

    only: QueueFilter = field(metadata=json_key("filter"))
    top: int | None = field(metadata=NOT_JSON)
    against: str | None = field(default=None, metadata=NOT_JSON)  # the model beside lone labels
    agenda: Agenda | None = field(default=None, metadata=NOT_JSON)  # with several questions
    file: str | None = field(default=None, metadata=NOT_JSON)  # the sheet that was written

    @property
    def objects(self) -> Sequence[SplitObject]:
        """The objects to discuss, the most split first, each with its split questions."""
        if self.agenda:
            return self.agenda.objects
        if not self.answered():
            return ()
        (one,) = self.answered()

        def split_object(entry: QueueEntry) -> SplitObject:
            own = {one.question: entry}
            return SplitObject(name=entry.name, score=entry.score, text=entry.text, questions=own)

        return Listing(len(one.queue), lambda part: list(map(split_object, one.queue[part])))

    def sizes(self) -> Sequence[int]:
        """Count the questions of each of the `objects`, without making their entries."""
        return self.agenda.sizes if self.agenda else [1] * len(self.objects)

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"round": self.round_name, "question": question, **_row(entry)}
            for one in self.objects
            for question, entry in one.questions.items()
        ]

    def to_dict(self) -> dict[str, Any]:
        found = super().to_dict() | ({"against": self.against} if self.against else {})
        return found | {"objects": plain(self.objects)} if self.agenda else found


def queue(
    study: Study,
    round_name: str | None,
    options: AnalysisOptions,
    *,
    only: QueueFilter | None = None,
    top: int | None = None,
    texts: bool = True,
    against: str | None = None,
) -> QueueReport:
    """List the first `top` split objects that pass the filter, with their texts if wanted.

    `against` names a model, and the objects are then those whose one label it disputes.
    """
    check_top(top)
    wanted, with_texts = only or QueueFilter(), None if texts else 0
    rounds = find_rounds(study, [round_name])
    every = replace(options, keep_gold=True)  # the data set needs their splits settled too
    model = None if against is None else find_model(study, str(against))

    def answer(history: QuestionHistory) -> Splits | Skipped:
        if model is None:
            selection = select(history, rounds, every, any_type=True)
        else:
            selection = lone_beside_model(history, rounds[0], model, every)
        return selection if isinstance(selection, Skipped) else Splits(selection, wanted)

    found = answer_each(histories(study, rounds, options), rounds, answer)
    splits = [one for one in found if not isinstance(one, Skipped)]
    return QueueReport(
        **report_fields(rounds, options),
        questions=tuple(q if isinstance(q, Skipped) else q.queue(top, with_texts) for q in found),
        only=wanted,
        against=None if model is None else study.reviewers()[model].name,
        top=top,
        agenda=agenda(splits, top, with_texts) if len(found) > 1 and splits else None,
    )


def question_queue(
    selection: Selection, only: QueueFilter, top: int | None, texts: int | None
) -> QuestionQueue:
    """List one question's `top` split objects; the first `texts` entries get their text."""
    return Splits(selection, only).queue(top, texts)


class Splits:
    """One question's split objects, which are known by their codes in its labels."""

    def __init__(self, selection: Selection, only: QueueFilter) -> None:
        self.selection, self.ids = selection, selection.labels.object_ids
        self.scores = split_scores(selection.panel)
        self._rulings = _standing_rulings(selection)
        discussed = [one for one, ruling in self._rulings.items() if ruling.cause != "gold"]
        self.split, self.ruled = self.scores > 0, np.isin(self.ids, discussed)
        self.ruled |= ruled_out(selection.history, selection.rounds[-1], self.ids)
        passing = _passing(selection, only)
        self.queued = np.flatnonzero(self.split & passing & (only.ruled | ~self.ruled))

    def queue(self, top: int | None, texts: int | None) -> QuestionQueue:
        """List the `top` most split; the first `texts` entries get their text."""
        selection, queued = self.selection, self.queued
        study, sizes = selection.study, selection.labels.per_object[queued]
        order, names = _most_split(study, self.ids[queued], self.scores[queued], sizes, top)
        shown = study.contents(self.ids[queued[order][:texts]])
        entry = self.entry_maker(queued[order])

        def entries(part: slice) -> list[QueueEntry]:
            return [entry(at, names[at], _at(shown, at)) for at in range(len(names))[part]]

        return QuestionQueue(
            **basis_fields(selection),
            queue=Listing(len(names), entries),
            split=int(self.split.sum()),
            ruled=int((self.split & self.ruled).sum()),
            queued=len(queued),
            causes=tally(selection.history.rulings(selection.rounds)),
        )

    def entry_maker(self, chosen: Ints) -> Callable[[int, str, Content | None], QueueEntry]:
        """Return what makes the entry at a position in `chosen`, given its name and content."""
        # Entries are made after the study is closed, so this must not hold on to the selection.
        selection, labels, rulings = self.selection, self.selection.labels, self._rulings
        people, answers, kind = selection.reviewer_names, selection.answers, selection.kind
        question, ids, scores = selection.question, self.ids[chosen], self.scores[chosen]
        rows = _rows_in_order(labels, chosen, selection.reviewer_ranks)
        starts = np.concatenate([[0], np.cumsum(labels.per_object[chosen])])
        given = np.column_stack([labels.reviewers[rows], labels.categories[rows]])

        def entry(at: int, name: str, content: Content | None) -> QueueEntry:
            own = given[starts[at] : starts[at + 1]].tolist()
            shown = content.shown(question) if content else Content()
            return QueueEntry(
                name=name,
                object_id=int(ids[at]),
                score=float(scores[at]),
                labels={people[who]: answers[code] for who, code in own},
                ruling=rulings.get(int(ids[at])),
                text=shown.text,
                fields=shown.fields,
                kind=kind,
            )

        return entry


def agenda(questions: Sequence[Splits], top: int | None, texts: int | None) -> Agenda:
    """List the `top` objects by the sum of their splits; the first `texts` get their text."""
    study = questions[0].selection.study
    queued = np.concatenate([one.ids[one.queued] for one in questions])
    counts = np.bincount(queued)
    sums = np.bincount(queued, np.concatenate([one.scores[one.queued] for one in questions]))
    ids = np.flatnonzero(counts)
    order, names = _most_split(study, ids, sums[ids].astype(float).round(12), counts[ids], top)
    ids = ids[order]
    shown = study.contents(ids[:texts])
    place = np.full(len(counts), -1)
    place[ids] = np.arange(len(ids))

    makers, held = [], []
    for number, one in enumerate(questions):
        chosen = one.queued[place[one.ids[one.queued]] >= 0]
        makers.append((one.selection.question, one.entry_maker(chosen)))
        own = place[one.ids[chosen]], np.full(len(chosen), number), np.arange(len(chosen))
        held.append(np.column_stack(own))
    cells = np.concatenate(held)
    cells = cells[np.argsort(cells[:, 0], kind="stable"), 1:]
    starts = np.concatenate([[0], np.cumsum(counts[ids])])

    def split_object(at: int) -> SplitObject:
        name, content = names[at], _at(shown, at)
        entries = {
            makers[number][0]: makers[number][1](position, name, content)
            for number, position in cells[starts[at] : starts[at + 1]].tolist()
        }
        text = content.text if content else None
        return SplitObject(name=name, score=float(sums[ids[at]]), text=text, questions=entries)

    def objects_among(parts: Iterable[Ints]) -> int:
        return len(distinct(np.concatenate(list(parts))))

    return Agenda(
        objects=Listing(len(names), lambda part: list(map(split_object, range(len(names))[part]))),
        sizes=counts[ids].tolist(),
        pairable=objects_among(one.ids[one.selection.labels.per_object > 1] for one in questions),
        split=objects_among(one.ids[one.split] for one in questions),
        queued=int(np.count_nonzero(counts)),
    )


def _at(contents: Sequence[Content], position: int) -> Content | None:
    return contents[position] if position < len(contents) else None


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
        first, second = (answers_of(labels, selection.reviewer_code(name)) for name in only.pair)
        passing &= (first >= 0) & (second >= 0)
        passing[passing] = selection.distance.between(first[passing], second[passing]) > 0
    if only.reviewer is not None:
        own = answers_of(labels, selection.reviewer_code(only.reviewer))
        is_own = cells.columns == own[cells.rows]
        rivals = ~is_own & (cells.counts >= cells.row_sums(cells.counts * is_own)[cells.rows])
        passing &= (own >= 0) & (cells.row_sums(rivals) > 0)
        if not selection.kind.has_categories:  # such answers seldom have a majority
            apart = selection.panel.to_rest.round(12)
            passing &= cells.row_sums(apart > cells.row_sums(apart * is_own)[cells.rows]) == 0
    return passing


def answers_of(labels: CodedLabels, reviewer: int) -> Ints:
    """One reviewer's category for each object, or −1."""
    answers = np.full(labels.n_objects, -1, dtype=np.intp)
    own = labels.reviewers == reviewer
    answers[labels.objects[own]] = labels.categories[own]
    return answers


def _most_split(
    study: Study, ids: Ints, scores: Floats, sizes: Ints, top: int | None
) -> tuple[Ints, list[str]]:
    """Rank objects by score, then size, then name; only the contenders' names are fetched."""
    rows = np.arange(len(ids))
    if top is not None and top < len(ids):
        rows = rows[scores >= -np.partition(-scores, top)[top]]
    names = study.names(ids[rows])
    order = np.array(sorted(range(len(names)), key=names.__getitem__), dtype=np.intp)
    order = order[np.lexsort((-sizes[rows[order]], -scores[rows[order]]))[:top]]
    return rows[order], list(map(names.__getitem__, order.tolist()))


def _rows_in_order(labels: CodedLabels, chosen: Ints, ranks: Ints) -> Ints:
    """The chosen objects' labels, object by object and then by the reviewer's rank."""
    place = np.full(labels.n_objects, -1, dtype=np.intp)
    place[chosen] = np.arange(len(chosen))
    rows = np.flatnonzero((place >= 0)[labels.objects])
    places = place[labels.objects[rows]]
    return rows[np.argsort(places * labels.n_reviewers + ranks[labels.reviewers[rows]])]


def _ruling_in_words(ruling: Decision | None) -> str | None:
    if ruling is None:
        return None
    return ruling.cause if ruling.category is None else in_words(ruling.category)
