"""One question's last year of blind labels, each with its day and its scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import NamedTuple

import numpy as np

from annolab.core.answers import categories_in
from annolab.core.columns import MISSING, Column, Floats, Ints, Mask
from annolab.core.joins import find_rows, kept
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.study import Round, RoundLabels, Ruling, TimedLabels
from annolab.stats.arrays import divide, sum_by
from annolab.stats.drift import WEEKS, Tally
from annolab.stats.labels import CodedLabels
from annolab.stats.weights import Distance
from annolab.study.history import QuestionHistory, rows_of
from annolab.study.labels import find_reviewers
from annolab.study.references import on_scale, stacked
from annolab.study.results import Skipped
from annolab.study.selection import Selection, code_rounds

# The day from which a reviewer, by their index in the study, is judged; `None` is everybody.
Restarts = Mapping[int | None, date]
_EPOCH = date(1970, 1, 1)  # a Thursday
_NEVER = np.iinfo(np.int32).max


class Scores(NamedTuple):
    """Some labels, as rows of a timeline, and how far each is from what it is compared with."""

    rows: Ints
    values: Floats

    def where(self, keep: Mask) -> "Scores":
        return self if keep.all() else Scores(self.rows[keep], self.values[keep])


@dataclass(frozen=True, kw_only=True, eq=False)
class Timeline:
    """Arrays have a row for each of `labels`, which are the humans' that count."""

    selection: Selection  # on whose scale they are; it also holds the three below
    labels: CodedLabels
    gold: Ints  # the answer's code for each object, or `MISSING`
    models: dict[int, Ints]  # the same for each model
    again: CodedLabels  # labels on objects that were drawn to be labelled again
    authors: Ints  # the reviewer behind each object's gold answer, or `MISSING`
    days: Ints
    durations: Floats
    rounds: Ints  # places in the selection's rounds
    repeated: Mask  # in a later round than its object's first, as only gold can be
    prefilled: Mask
    ruled: Mask  # for each object: it has a ruling or gold
    alone: Mask  # and whether it has just one human label, counted or not
    monday: int  # the day on which the first of the weeks begins
    notes: tuple[str, ...]

    @cached_property
    def weeks(self) -> Ints:
        return (self.days - self.monday) // 7

    @cached_property
    def names(self) -> list[str]:
        """The name for each reviewer code."""
        people = self.selection.study.reviewers()
        return [people[index].name for index in self.labels.reviewer_ids.tolist()]

    @cached_property
    def categories(self) -> tuple[Ints, int]:
        """Each label's category and their number: one for all, unless answers are categories."""
        if self.selection.kind.single:
            return self.labels.categories, self.labels.n_categories
        return np.zeros(self.labels.n_labels, np.intp), 1

    @cached_property
    def distance(self) -> Distance:
        """The distance in the panel's own units, which for scores come from their spread."""
        return self.selection.kind.measure.panel(self.labels, self.selection.distance).distance

    def start_of(self, week: int) -> date:
        return date_of(self.monday + 7 * week)

    def watched(self, restarts: Restarts) -> Mask:
        """Mark the labels that were made since their reviewers' restarts."""
        starts = (
            max(restarts.get(index, _EPOCH), restarts.get(None, _EPOCH))
            for index in self.labels.reviewer_ids.tolist()
        )
        first = np.array([(start - _EPOCH).days for start in starts], np.int32)
        return self.days >= first[self.labels.reviewers]

    def against_colleagues(self, among: Mask) -> Scores:
        """Score labels by their mean distance to the others `among` them on the same object."""
        labels = self.labels
        among = among & (self.gold == MISSING)[labels.objects]
        among &= (np.bincount(labels.objects, among) > 1)[labels.objects]
        if not among.any():
            return Scores(np.empty(0, np.intp), np.empty(0))
        shared = labels.subset(among)
        panel = self.selection.kind.measure.panel(shared, self.selection.distance)
        sums = panel.to_rest[shared.object_cells.cell_of]
        means = sums / (shared.per_object - 1)[shared.objects]
        return Scores(np.flatnonzero(among), means.clip(0, 1))

    @cached_property
    def against_gold(self) -> Scores:
        labels = self.labels
        found = self.against(self.gold)
        own = labels.reviewer_ids[labels.reviewers[found.rows]]
        return found.where(self.authors[labels.objects[found.rows]] != own)

    @cached_property
    def against_models(self) -> Scores:
        """Score the labels that began from no prediction by their mean distance to the models."""
        each = [
            self.against(np.where(self.gold == MISSING, m, MISSING)) for m in self.models.values()
        ]
        rows = np.concatenate([np.empty(0, np.intp), *(one.rows for one in each)])
        values = np.concatenate([np.empty(0), *(one.values for one in each)])
        times = np.bincount(rows)
        scored = np.flatnonzero(times)
        means = divide(sum_by(rows, values, 0)[scored], times[scored])
        return Scores(scored, means).where(~self.prefilled[scored])

    def against(self, answers: Ints) -> Scores:
        """Score labels by their distance to an answer for each object, where there is one."""
        rows = np.flatnonzero((answers != MISSING)[self.labels.objects])
        if not len(rows):
            return Scores(rows, np.empty(0))
        own, other = self.labels.categories[rows], answers[self.labels.objects[rows]]
        apart = np.minimum(self.distance.between(own, other), 1)
        return Scores(rows, apart).where(~np.isnan(apart))  # two rankings may share no options

    def tally(self, scores: Scores) -> Tally:
        """Sum some scores by reviewer and week."""
        labels, rows = self.labels, scores.rows
        return Tally.of(labels.reviewers[rows], self.weeks[rows], scores.values, labels.n_reviewers)

    def team_tally(self, colleagues: Scores) -> Tally:
        """Sum colleagues' scores by category and week, so that each object counts once."""
        rows, (categories, size) = colleagues.rows, self.categories
        objects = self.labels.objects[rows]
        shares = 1 / np.bincount(objects)[objects]
        return Tally.of(categories[rows], self.weeks[rows], colleagues.values, size, shares)


def date_of(day: int) -> date:
    return _EPOCH + timedelta(int(day))


def monday_of(days: Ints) -> Ints:
    return days - (days + 3) % 7


def timeline(
    history: QuestionHistory, rounds: Sequence[Round], options: AnalysisOptions
) -> Timeline | Skipped:
    """Gather the 52 weeks that end with the latest label's.

    An object counts in the first round that has it, unless it is gold.
    """
    study, everyone = history.study, history.study.reviewers()
    is_model = np.array([person.is_model for person in everyone], bool)
    chosen = np.ones(len(everyone), bool)
    if options.reviewers:
        chosen = is_model | np.isin(
            np.arange(len(chosen)), find_reviewers(study, options.reviewers)
        )
    chosen[find_reviewers(study, options.without, models=True)] = False
    rounds, asking = history.asked_in(rounds), history.asked_in(study.rounds())
    timed = {one.name: study.timed(one.name, _asked(history, one)) for one in rounds}
    rulings = history.rulings(asking)
    gold = _gold(rulings)
    largest = [int(one.labels.objects.max(initial=0)) for one in timed.values()]
    size = max([*largest, *(ruling.object_id for ruling in rulings)]) + 1
    is_gold, first = np.zeros(size, bool), np.full(size, _NEVER, np.int32)
    is_gold[list(gold)] = True
    given, blind = np.zeros(size, np.intp), {}  # every human label, and those that may count
    for place, round_ in enumerate(rounds):
        labels = timed[round_.name].labels
        human = ~is_model[labels.reviewers]
        (objects,) = kept(human, labels.objects)
        first[objects] = np.minimum(first[objects], place)
        np.add.at(given, objects, 1)
        blind[round_.name] = human & chosen[labels.reviewers] & (labels.blind != MISSING)
        blind[round_.name] &= ~history.applies(round_, labels, revised=False)[1]
    latest = max(int(own.days.max(initial=0, where=blind[name])) for name, own in timed.items())
    monday = int(monday_of(np.array(latest))) - 7 * (WEEKS - 1)

    parts: dict[str, _Part] = {}
    wanted = np.zeros(size, bool)
    for place, round_ in enumerate(rounds):
        own = timed[round_.name]
        objects, recent = own.labels.objects, blind[round_.name] & (own.days >= monday)
        repeated = (first < place)[objects]
        counted = recent & (is_gold[objects] | ~(repeated | own.requested))
        parts[round_.name] = _Part(own, counted, recent & own.requested & ~counted, repeated)
        wanted[objects[counted]] = True
    if not wanted.any():
        kind = history.info_in(rounds[-1]).type
        return Skipped(question=history.question, type=kind, skipped="it has no blind human label")

    humans = {name: rows_of(part.timed.labels, part.counted) for name, part in parts.items()}
    gold = {object_id: ruling for object_id, ruling in gold.items() if wanted[object_id]}
    keys = _as_labels(gold, len(everyone))
    spelt = (Column(own.blind, own.answers).compact() for own in (*humans.values(), *keys.values()))
    used = {name for column in spelt for name in categories_in(column.values)}
    held: list[Round] = []
    pieces, roles = [], []
    for round_ in asking:
        some = [keys[round_.name]] if round_.name in keys else []
        if part := parts.get(round_.name):
            labels = part.timed.labels
            some.append(rows_of(labels, (is_model & chosen)[labels.reviewers] | part.again))
        some = [on_scale(history, round_, rows_of(x, wanted[x.objects]), used) for x in some]
        counted_here = [humans[round_.name]] if part else []
        if total := sum(len(x.objects) for x in (*counted_here, *some)):
            held.append(round_)
            pieces.append(stacked([*counted_here, *some]))
            roles.append(np.arange(total) < sum(len(x.objects) for x in counted_here))
    selection = code_rounds(history, held, pieces, options, any_type=True)
    if isinstance(selection, Skipped):
        return selection

    counts = np.concatenate(roles)
    coded, others = selection.labels.subset(counts), selection.labels.subset(~counts)
    ids = coded.object_ids
    who = others.reviewer_ids[others.reviewers]

    def answers_of(index: int) -> Ints:
        codes = np.full(size, MISSING, np.int32)
        codes[others.object_ids[others.objects[who == index]]] = others.categories[who == index]
        return codes[ids]

    models = {
        i: answers_of(i) for i in others.reviewer_ids.tolist() if i < len(everyone) and is_model[i]
    }
    authors, ruled = np.full(size, MISSING, np.int32), np.zeros(size, bool)
    authors[list(gold)] = [MISSING if r.author is None else r.author for r in gold.values()]
    ruled[[ruling.object_id for ruling in rulings]] = True
    own_parts = [
        (place, one, parts[one.name]) for place, one in enumerate(held) if one.name in parts
    ]
    columns = [
        (
            part.timed.days[part.counted],
            part.timed.durations[part.counted],
            part.repeated[part.counted],
            np.full(len(humans[one.name].objects), place, np.int32),
            _prefilled(history, one, humans[one.name]) if models else np.zeros(0, bool),
        )
        for place, one, part in own_parts
    ]
    days, durations, repeats, places, prefilled = map(np.concatenate, zip(*columns, strict=True))
    undated = sum(int(np.count_nonzero(p.timed.undated & p.counted)) for p in parts.values())
    old = sum(int(np.count_nonzero(blind[n] & (own.days < monday))) for n, own in timed.items())
    left_out = {
        "Labels with no time, dated by the day on which they were loaded": undated,
        f"Labels left out for being over {WEEKS} weeks older than the latest": old,
        "Labels not compared with a model, as they began from a prediction": int(prefilled.sum()),
    }
    return Timeline(
        selection=selection,
        labels=coded,
        gold=answers_of(len(everyone)),
        models=models,
        again=others.subset(~np.append(is_model, True)[who]),
        authors=authors[ids],
        days=days,
        durations=durations,
        rounds=places,
        repeated=repeats,
        prefilled=prefilled,
        ruled=ruled[ids],
        alone=given[ids] == 1,
        monday=monday,
        notes=tuple(f"{text}: {number:,}." for text, number in left_out.items() if number),
    )


class _Part(NamedTuple):
    timed: TimedLabels
    counted: Mask
    again: Mask
    repeated: Mask


def _asked(history: QuestionHistory, round_: Round) -> str:
    return history.name_in(round_) or history.question


def _gold(rulings: Sequence[Ruling]) -> dict[int, Ruling]:
    """Return each gold object's last answer, which a ruling may have corrected."""
    gold: dict[int, Ruling] = {}
    for ruling in rulings:
        if ruling.answer is not None and (ruling.cause == "gold" or ruling.object_id in gold):
            gold[ruling.object_id] = ruling
    return gold


def _as_labels(gold: Mapping[int, Ruling], nobody: int) -> dict[str, RoundLabels]:
    """Make each round's gold answers the labels of a further reviewer."""
    by_round: dict[str, list[Ruling]] = {}
    for ruling in gold.values():
        by_round.setdefault(ruling.round_name, []).append(ruling)
    found = {}
    for name, rulings in by_round.items():
        answers = Column.of([ruling.answer for ruling in rulings])
        found[name] = RoundLabels(
            objects=np.array([ruling.object_id for ruling in rulings], np.int32),
            reviewers=np.full(len(rulings), nobody, np.int32),
            blind=answers.codes,
            revised=answers.codes,
            answers=answers.values,
        )
    return found


def _prefilled(history: QuestionHistory, round_: Round, labels: RoundLabels) -> Mask:
    begun = history.study.prefilled(round_.name, _asked(history, round_))
    rows = find_rows([labels.objects, labels.reviewers], [begun.objects, begun.reviewers])
    return np.asarray(rows != MISSING)
