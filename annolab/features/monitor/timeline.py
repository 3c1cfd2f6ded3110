"""One question's last year of blind labels, each with its day and its scores."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from annolab.core.answers import categories_in
from annolab.core.columns import MISSING, Column, Floats, Ints, Mask, count_by, rows_in
from annolab.core.joins import find_rows, joined, selected
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.study import Round, RoundLabels, Ruling, TimedLabels
from annolab.stats.arrays import divide, keys_of, slices, sum_by
from annolab.stats.drift import WEEKS, Tally
from annolab.stats.labels import CodedLabels
from annolab.stats.weights import Distance
from annolab.study.history import QuestionHistory, rows_of
from annolab.study.labels import find_reviewers
from annolab.study.references import OwnSkips, on_scale, stacked
from annolab.study.results import Skipped
from annolab.study.selection import Selection, code_rounds

# The day from which a reviewer, by their index in the study, is judged; `None` is everybody.
Restarts = Mapping[int | None, date]
_EPOCH = date(1970, 1, 1)  # a Thursday
_MIXED = 6  # categories, which are enough to tell topics apart


class Scores(NamedTuple):
    """Some rows of a timeline, ascending, and how far each is from what it is compared with."""

    rows: Ints
    values: Floats

    def where(self, keep: Mask) -> "Scores":
        return self if keep.all() else Scores(self.rows[keep], self.values[keep])


_NO_SCORES = Scores(np.empty(0, np.intp), np.empty(0))


@dataclass(frozen=True, kw_only=True, eq=False)
class Timeline:
    """`labels` are the humans' that count. Answers are codes of `selection`, or `MISSING`."""

    selection: Selection  # which holds the answers beside them too
    labels: CodedLabels
    # For each object:
    gold: Ints
    models: dict[int, Ints]  # by the model's index in the study
    second: Ints  # the answer that came after it was drawn to be labelled again
    authors: Ints  # the reviewer whose annotation its gold answer is
    ruled: Mask  # it has a ruling or gold
    alone: Mask  # it has just one human label, counted or not
    # For each label:
    days: Ints
    durations: Floats
    rounds: Column[str]
    checks: Mask  # it is on gold, or on a ruled object that `next` mixed into its round as gold
    repeated: Mask  # in a later round than its object's first, as only a check can be
    prefilled: Mask

    monday: int  # the day on which the first of the weeks begins
    notes: tuple[str, ...]

    @cached_property
    def weeks(self) -> Ints:
        return ((self.days - self.monday) // 7).astype(np.int8)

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
        return np.broadcast_to(np.int32(0), self.labels.n_labels), 1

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
        among = among & ~self.checks
        among &= (sum_by(labels.objects, among, 0) > 1)[labels.objects]
        if not among.any():
            return _NO_SCORES
        shared = labels.subset(among)
        panel = self.selection.kind.measure.panel(shared, self.selection.distance)
        cells = shared.object_cells
        means = (panel.to_rest / (shared.per_object - 1)[cells.rows]).clip(0, 1)
        return Scores(np.flatnonzero(among).astype(np.int32), means[cells.locate()])

    @cached_property
    def against_gold(self) -> Scores:
        labels = self.labels
        found = self.against(self.gold)
        own = labels.reviewer_ids[labels.reviewers[found.rows]]
        return found.where(
            self.checks[found.rows] & (self.authors[labels.objects[found.rows]] != own)
        )

    @cached_property
    def against_models(self) -> Scores:
        """Score the labels that began from no prediction by their mean distance to the models."""
        each = list(map(self.against, self.models.values()))
        if not each:
            return _NO_SCORES
        rows = np.concatenate([one.rows for one in each])
        values = np.concatenate([one.values for one in each])
        times = np.bincount(rows)
        scored = np.flatnonzero(times)
        means = divide(sum_by(rows, values, 0)[scored], times[scored])
        return Scores(scored, means).where(~(self.prefilled | self.checks)[scored])

    def against(self, answers: Ints) -> Scores:
        """Score labels by their distance to an answer for each object, where there is one."""
        rows = np.flatnonzero((answers != MISSING)[self.labels.objects])
        if not len(rows):
            return _NO_SCORES
        own, other = self.labels.categories[rows], answers[self.labels.objects[rows]]
        apart = np.minimum(self.distance.between(own, other), 1)
        return Scores(rows, apart).where(~np.isnan(apart))  # two rankings may share no options

    def tally(self, scores: Scores) -> Tally:
        """Sum some scores by reviewer and week."""
        labels, rows = self.labels, scores.rows
        return Tally.of(labels.reviewers[rows], self.weeks[rows], scores.values, labels.n_reviewers)

    def mix(self) -> Floats:
        """Count the labels by reviewer, category and week, with the rarer categories as one."""
        categories, size = self.categories
        ranks = np.minimum(np.argsort(np.argsort(-count_by(categories, size))), _MIXED - 1)
        counts = np.zeros((self.labels.n_reviewers, _MIXED, WEEKS))
        for part in slices(len(categories)):
            rows = keys_of(self.labels.reviewers[part], ranks[categories[part]], _MIXED)
            np.add.at(counts.ravel(), keys_of(rows, self.weeks[part], WEEKS), 1.0)
        return counts

    def team_tally(self, colleagues: Scores) -> Tally:
        """Sum colleagues' scores by category and week, so that each object counts once."""
        rows, (categories, size) = colleagues.rows, self.categories
        objects = self.labels.objects[rows]
        shares = divide(1, count_by(objects, self.labels.n_objects))[objects]
        del objects
        return Tally.of(categories[rows], self.weeks[rows], colleagues.values, size, shares)


def date_of(day: int) -> date:
    return _EPOCH + timedelta(int(day))


def monday_of(days: Ints) -> Ints:
    return days - (days + 3) % 7


class _Part(NamedTuple):
    """A round's labels, and marks on its rows."""

    round: Round
    timed: TimedLabels
    counted: Mask
    beside: Mask  # models' answers and second opinions
    checks: Mask
    repeated: Mask


class _Sorted(NamedTuple):
    parts: dict[str, _Part]
    given: Ints  # how many human labels each of the study's objects has
    monday: int
    old: int  # labels from before that


def timeline(
    history: QuestionHistory, rounds: Sequence[Round], options: AnalysisOptions
) -> Timeline | Skipped:
    """Gather the 52 weeks that end with the latest label's."""
    asking, everyone = history.asked_in(history.study.rounds()), history.study.reviewers()
    rulings = history.rulings(asking)
    parts, given, monday, old = _sort(history, history.asked_in(rounds), rulings, options)
    humans = {name: rows_of(part.timed.labels, part.counted) for name, part in parts.items()}
    wanted, checked, ruled = np.zeros((3, len(given)), bool)
    for part in parts.values():
        wanted[part.timed.labels.objects[part.counted]] = True
        checked[part.timed.labels.objects[part.counted & part.checks]] = True
    if not wanted.any():
        kind = history.info_in(asking[-1]).type
        return Skipped(
            question=history.question, type=kind, skipped="it has no human label to count"
        )
    # The last answer stands, so a ruling can correct gold.
    gold = {r.object_id: r for r in rulings if r.answer is not None and checked[r.object_id]}
    beside = _as_labels(gold, len(everyone))
    own = (*humans.values(), *(labels for (labels,) in beside.values()))
    used = {
        c for one in own for c in categories_in(Column(one.blind, one.answers).compact().values)
    }
    for name, part in parts.items():
        labels = part.timed.labels
        beside.setdefault(name, []).append(rows_of(labels, part.beside & wanted[labels.objects]))

    held, pieces, roles = [], [], []
    for round_ in asking:
        counted = [humans[round_.name]] if round_.name in humans else []
        rest = [on_scale(history, round_, one, used) for one in beside.get(round_.name, ())]
        if size := sum(len(one.objects) for one in (*counted, *rest)):
            held.append(round_)
            pieces.append(stacked([*counted, *rest]))
            roles.append(np.arange(size, dtype=np.int32) < sum(len(one.objects) for one in counted))
    selection = code_rounds(history, held, pieces, options, any_type=True)
    if isinstance(selection, Skipped):
        return selection
    counts = np.concatenate(roles)
    coded, others = selection.labels.subset(counts), selection.labels.subset(~counts)
    ids, who = coded.object_ids, others.reviewer_ids[others.reviewers]

    def answers_of(rows: Mask) -> Ints:
        codes = np.full(len(given), MISSING, np.int32)
        codes[others.object_ids[others.objects[rows]]] = others.categories[rows]
        return codes[ids]

    def column(of: Callable[[_Part], Any]) -> Any:
        return joined([rows_in(of(part), selected(part.counted)) for part in parts.values()])

    models = [index for index, one in enumerate(everyone) if one.is_model and index in who]
    authors = np.full(len(given), MISSING, np.int32)
    authors[list(gold)] = [MISSING if r.author is None else r.author for r in gold.values()]
    ruled[[ruling.object_id for ruling in rulings]] = True
    prefilled = column(partial(_prefilled, history)) if models else np.zeros(coded.n_labels, bool)
    undated = column(lambda part: part.timed.undated).sum()
    notes = {
        "Labels with no time, dated by the day on which they were loaded": undated,
        f"Labels left out for being over {WEEKS} weeks older than the latest": old,
        "Labels not compared with a model, as they began from a prediction": prefilled.sum(),
    }
    sizes = [len(labels.objects) for labels in humans.values()]
    return Timeline(
        selection=selection,
        labels=coded,
        gold=answers_of(who == len(everyone)),
        models={index: answers_of(who == index) for index in models},
        second=answers_of(~np.isin(who, [*models, len(everyone)])),
        authors=authors[ids],
        ruled=ruled[ids],
        alone=given[ids] == 1,
        days=column(lambda part: part.timed.days),
        durations=column(lambda part: part.timed.durations),
        rounds=Column(np.repeat(np.arange(len(sizes), dtype=np.int32), sizes), list(humans)),
        checks=column(lambda part: part.checks),
        repeated=column(lambda part: part.repeated),
        prefilled=prefilled,
        monday=monday,
        notes=tuple(f"{text}: {number:,}." for text, number in notes.items() if number),
    )


def _sort(
    history: QuestionHistory,
    rounds: Sequence[Round],
    rulings: Sequence[Ruling],
    options: AnalysisOptions,
) -> _Sorted:
    """Say which labels count. An object does so in the first round that has it, unless as gold."""
    study = history.study
    is_model = np.array([person.is_model for person in study.reviewers()], bool)
    chosen = is_model | (not options.reviewers)
    chosen[find_reviewers(study, options.reviewers)] = True
    chosen[find_reviewers(study, options.without, models=True)] = False
    timed = [study.timed(round_.name, _asked(history, round_)) for round_ in rounds]
    largest = [int(own.labels.objects.max(initial=0)) for own in timed]
    size = max([*largest, *(ruling.object_id for ruling in rulings)]) + 1
    is_gold, given = np.zeros(size, bool), np.zeros(size, np.intp)
    is_gold[[r.object_id for r in rulings if r.cause == "gold" and r.answer is not None]] = True
    blind = [
        (chosen & ~is_model)[own.labels.reviewers]
        & (own.labels.blind != MISSING)
        & ~history.applies(round_, own.labels, revised=False)[1]
        for round_, own in zip(rounds, timed, strict=True)
    ]
    latest = max(
        own.days.max(initial=0, where=rows) for own, rows in zip(timed, blind, strict=True)
    )
    monday, parts, old = int(monday_of(latest)) - 7 * (WEEKS - 1), {}, 0
    for round_, own, rows in zip(rounds, timed, blind, strict=True):
        objects, reviewers = own.labels.objects, own.labels.reviewers
        recent, repeated = rows & (own.days >= monday), (given > 0)[objects]
        checks = is_gold[objects] | np.isin(objects, round_.checks)
        counted = recent & (checks | ~(repeated | own.requested))
        beside = (chosen & is_model)[reviewers] | (recent & own.requested & ~counted)
        if beside.any():
            beside &= ~OwnSkips(history, round_, revised=False).of(reviewers, objects)
        parts[round_.name] = _Part(round_, own, counted, beside, checks, repeated)
        np.add.at(given, objects[~is_model[reviewers]], 1)
        old += int(np.count_nonzero(rows & ~recent))
    return _Sorted(parts, given, monday, old)


def _asked(history: QuestionHistory, round_: Round) -> str:
    return history.name_in(round_) or history.question


def _as_labels(gold: Mapping[int, Ruling], nobody: int) -> dict[str, list[RoundLabels]]:
    """Make each round's gold answers the labels of a further reviewer."""
    by_round: dict[str, list[Ruling]] = {}
    for ruling in gold.values():
        by_round.setdefault(ruling.round_name, []).append(ruling)
    found = {}
    for name, rulings in by_round.items():
        answers = Column.of([ruling.answer for ruling in rulings])
        labels = RoundLabels(
            objects=np.array([ruling.object_id for ruling in rulings], np.int32),
            reviewers=np.full(len(rulings), nobody, np.int32),
            blind=answers.codes,
            revised=answers.codes,
            answers=answers.values,
        )
        found[name] = [labels]
    return found


def _prefilled(history: QuestionHistory, part: _Part) -> Mask:
    labels = part.timed.labels
    begun = history.study.prefilled(part.round.name, _asked(history, part.round))
    rows = find_rows([labels.objects, labels.reviewers], [begun.objects, begun.reviewers])
    return np.asarray(rows != MISSING)
