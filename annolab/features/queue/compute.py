"""The objects to discuss: those that split the reviewers, most split first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from annolab.core.answers import Answer, categories_of, in_words, to_plain
from annolab.core.columns import Floats, Ints, Mask
from annolab.core.errors import UsageError
from annolab.core.options.analysis import AnalysisOptions, names
from annolab.core.study import Study
from annolab.core.text import fold
from annolab.render.listing import Listing, check_top
from annolab.render.result import NOT_JSON, json_key, plain
from annolab.stats.labels import CodedLabels
from annolab.stats.split import split_scores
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

    @property
    def differing(self) -> list[str]:
        """The categories that some reviewers gave, and not all."""
        return _differing([categories_of(answer) for answer in self.labels.values()])


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class QueueList(Listing[QueueEntry]):
    """Split objects in order. Entry `i` has the labels from `starts[i]` to `starts[i + 1]`."""

    object_ids: Ints
    names: Sequence[str]
    texts: Sequence[str | None]  # of the first entries, or of all
    scores: Floats
    starts: Ints
    reviewers: Ints
    categories: Ints
    reviewer_names: Sequence[str]
    answers: Sequence[Answer]
    rulings: Mapping[int, Decision]
    multi: bool  # so that the JSON has a list for every label, and the ticks that differ

    def __len__(self) -> int:
        return len(self.object_ids)

    def entries(self, part: slice) -> list[QueueEntry]:
        positions = range(len(self))[part]
        return [
            QueueEntry(
                name=self.names[at],
                object_id=int(self.object_ids[at]),
                score=float(self.scores[at]),
                labels=labels,
                ruling=self.rulings.get(int(self.object_ids[at])),
                text=self.texts[at] if at < len(self.texts) else None,
            )
            for at, labels in zip(positions, self._labels(part, self.answers), strict=True)
        ]

    def records(self, part: slice) -> list[dict[str, Any]]:
        ruling = {object_id: plain(ruling) for object_id, ruling in self.rulings.items()}.get
        records: list[dict[str, Any]] = [
            {"object": name, "score": score, "labels": labels, "ruling": ruling(object_id)}
            for name, score, labels, object_id in zip(
                self.names[part],
                self.scores[part].tolist(),
                self._labels(
                    part, list(map(categories_of if self.multi else to_plain, self.answers))
                ),
                self.object_ids[part].tolist(),
                strict=True,
            )
        ]
        for record in records if self.multi else ():
            record["differing"] = _differing(list(record["labels"].values()))
        return records

    def _labels(self, part: slice, answers: Sequence[Any]) -> list[dict[str, Any]]:
        starts, ends = self.starts[:-1][part], self.starts[1:][part]
        if not len(starts):
            return []
        held = slice(starts.min(), ends.max())
        given = list(
            zip(
                map(self.reviewer_names.__getitem__, self.reviewers[held].tolist()),
                map(answers.__getitem__, self.categories[held].tolist()),
                strict=True,
            )
        )
        runs = zip((starts - held.start).tolist(), (ends - held.start).tolist(), strict=True)
        return [dict(given[start:end]) for start, end in runs]


def _differing(answers: Sequence[Sequence[str]]) -> list[str]:
    return sorted(set().union(*answers) - set(answers[0]).intersection(*answers))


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
                **({"differing": "; ".join(entry.differing)} if self.type == "multi" else {}),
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
        found = queue_fields(selection, wanted, top, None if texts else 0)
        return QuestionQueue(**basis_fields(selection), **found)

    questions = each_question(study, rounds, options, analyse, any_type=True)
    return QueueReport(**report_fields(rounds, options), questions=questions, only=wanted, top=top)


def queue_fields(
    selection: Selection, only: QueueFilter, top: int | None, texts: int | None
) -> dict[str, Any]:
    """Return the keywords that `QuestionQueue` adds; the first `texts` entries get their text."""
    labels, scores = selection.labels, split_scores(selection.panel)
    rulings = _standing_rulings(selection)
    discussed = [object_id for object_id, ruling in rulings.items() if ruling.cause != "gold"]
    split, ruled = scores > 0, np.isin(labels.object_ids, discussed)
    queued = np.flatnonzero(split & _passing(selection, only) & (only.ruled | ~ruled))
    chosen, names = _most_split(selection, scores, queued, top)
    object_ids = labels.object_ids[chosen]
    rows = _rows_in_order(labels, chosen, selection.reviewer_ranks)
    listing = QueueList(
        object_ids=object_ids,
        names=names,
        texts=[content.text for content in selection.study.contents(object_ids[:texts])],
        scores=scores[chosen],
        starts=np.concatenate([[0], np.cumsum(labels.per_object[chosen])]),
        reviewers=labels.reviewers[rows],
        categories=labels.categories[rows],
        reviewer_names=selection.reviewer_names,
        answers=selection.answers,
        rulings=rulings,
        multi=selection.type == "multi",
    )
    return {
        "queue": listing,
        "split": int(split.sum()),
        "ruled": int((split & ruled).sum()),
        "queued": len(queued),
        "causes": tally(selection.history.rulings(selection.rounds)),
    }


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
        has_it = np.array([category in categories_of(one) for one in selection.answers], bool)
        given = cells.row_sums(cells.counts * has_it[cells.columns])
        # A tick that everyone gave is on no boundary.
        passing &= (given > 0) & ((given < labels.per_object) | (selection.type == "spans"))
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
