"""Agreement period by period, the alarms, and the labels to look at again."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, Literal, get_args

import numpy as np

from annolab.core.columns import Ints, count_by
from annolab.core.errors import AnnolabError, InputError, UsageError
from annolab.core.joins import distinct
from annolab.core.options.analysis import ON_SCREEN, AnalysisOptions
from annolab.core.study import Round, Study
from annolab.core.text import natural_key, quoted
from annolab.features.monitor.alarms import Alarms, Standing, Team
from annolab.features.monitor.doubts import Doubt, Doubts
from annolab.features.monitor.habits import Habits, Share, habits
from annolab.features.monitor.timeline import Restarts, Timeline, date_of, monday_of, timeline
from annolab.render.listing import check_top
from annolab.render.result import NOT_JSON, json_key
from annolab.stats.arrays import densify, positions_by_code, sum_by
from annolab.stats.drift import RECENT_WEEKS
from annolab.stats.estimates import Estimate
from annolab.study.estimates import headline_estimate, report_fields
from annolab.study.history import QuestionHistory, rounds_before
from annolab.study.questions import answer_each, find_rounds, histories
from annolab.study.results import Basis, Counts, Report, Skipped, flat
from annolab.study.scale import weights_name
from annolab.study.snapshot import Snapshot

Every = Literal["day", "week", "month"]
ALARM, BLIND = 3, 4  # exit codes
_FEWEST_WEEKS = 3  # of a trend on a page


@dataclass(frozen=True, slots=True, kw_only=True)
class Period:
    """A day, week or month. An object counts in that of its last label."""

    start: date
    labels: int
    pairable: int
    kappa: Estimate
    gold: float | None  # one less the mean distance from gold: for categories, the share right


@dataclass(frozen=True, kw_only=True)
class Watched(Standing):
    """A reviewer's standing, with their habits in the last four weeks and the last seven days."""

    shares: dict[str, Share]
    overused: str | None
    pace: float | None
    last_week: Habits | None


@dataclass(frozen=True, kw_only=True)
class QuestionMonitor(Basis):
    """One question. `members` has the alarms first."""

    reviewers: int = field(metadata=json_key("total_reviewers"))
    weeks: int  # that hold a label
    last_day: date
    headline: str
    trend: tuple[Period, ...]
    team: Team
    members: tuple[Watched, ...] = field(metadata=json_key("reviewers"))
    tested: int  # reviewers with something to be compared with
    sees: bool  # some label of the last four weeks could add to an alarm
    weeks_to_notice: int | None  # a doubling of a typical reviewer's disagreement
    models: tuple[str, ...]
    long_batches: bool  # reviewers keep their own topics for weeks, so alarms need more evidence
    second_opinions: Sequence[Doubt]  # the lone labels that most need one
    overturned: Sequence[Doubt]  # labels from which a second opinion differs
    recheck: Sequence[Doubt] | None  # one reviewer's labels, if they were asked for
    total_recheck: int | None

    @property
    def alarms(self) -> list[Watched]:
        """The reviewers who are flagged."""
        return [one for one in self.members if one.flags]

    def rows(self) -> list[dict[str, Any]]:
        if self.recheck is not None:
            return [doubt.row() for doubt in self.recheck]
        return [
            {
                "start": one.start.isoformat(),
                "labels": one.labels,
                "pairable": one.pairable,
                "coefficient": self.headline,
                **flat(one.kappa),
                "gold": one.gold,
            }
            for one in self.trend
        ]


@dataclass(frozen=True, kw_only=True, repr=False)
class MonitorReport(Report[QuestionMonitor]):
    """What `monitor` finds."""

    every: str
    alarm: bool
    since: dict[str, date]  # the restarts, by reviewer; `*` is everybody
    recheck: str | None
    top: int | None = field(metadata=NOT_JSON)
    chosen: tuple[str, ...] = field(default=(), metadata=NOT_JSON)  # the words that gave these

    @property
    def exit_code(self) -> int:
        """3 on any alarm, 4 if nothing recent can be compared, else 0."""
        if self.alarm:
            return ALARM
        return 0 if any(one.sees for one in self.answered()) else BLIND


def timelines(
    study: Study, rounds: Sequence[Round], options: AnalysisOptions
) -> tuple[Timeline | Skipped, ...]:
    """Gather each question's labels in these rounds."""

    def gather(history: QuestionHistory) -> Timeline | Skipped:
        return timeline(history, rounds, options)

    return answer_each(histories(Snapshot(study), rounds, options), rounds, gather)


def monitor(
    study: Study,
    round_names: Sequence[str],
    options: AnalysisOptions,
    *,
    restarts: Restarts | None = None,
    every: Every = "week",
    recheck: int | None = None,
    top: int | None = None,
) -> MonitorReport:
    """Watch the rounds, by default all. `recheck` is a reviewer's index in the study."""
    check_top(top)
    if every not in get_args(Every):
        raise UsageError(f'--every cannot be "{every}".', f"Give {quoted(get_args(Every))}.")
    options = replace(options, revised=False, fresh=False, complete_only=False, keep_singles=False)
    rounds = find_rounds(study, round_names or [one.name for one in study.rounds()])
    restarts, people = restarts or {}, study.reviewers()
    lines = timelines(study, rounds, options)
    watched = sum(isinstance(line, Timeline) for line in lines)
    questions = tuple(
        line
        if isinstance(line, Skipped)
        else _question(line, restarts, watched, every, recheck, top)
        for line in lines
    )
    answered = [one for one in questions if not isinstance(one, Skipped)]
    if not answered:  # a job that watches nothing must not pass
        reason = next(one.skipped for one in questions if isinstance(one, Skipped))
        raise InputError(f"There is nothing to watch: {reason}.", "Name the rounds to watch.")
    return MonitorReport(
        **report_fields(rounds, options),
        questions=questions,
        every=every,
        alarm=any(one.alarms or one.team.verdict == "fell" for one in answered),
        since={"*" if who is None else people[who].name: day for who, day in restarts.items()},
        recheck=None if recheck is None else people[recheck].name,
        top=top,
        chosen=tuple(round_names),
    )


def monitor_until(
    study: Study, last: Round, options: AnalysisOptions, restarts: Restarts | None
) -> MonitorReport | str | None:
    """Watch the rounds up to one, for a page, if their labels' own times span a few weeks.

    A string says why they cannot be watched.
    """
    rounds = [*rounds_before(study.rounds(), last), last]
    mondays: set[int] = set()
    for timed in (study.timed(one.name, question) for one in rounds for question in one.questions):
        mondays.update(monday_of(distinct(timed.days[~timed.undated])).tolist())
    if len(mondays) < _FEWEST_WEEKS:
        return None
    try:
        return monitor(study, [one.name for one in rounds], options, restarts=restarts)
    except AnnolabError as error:
        return error.cause


def _question(
    line: Timeline,
    restarts: Restarts,
    watched: int,
    every: Every,
    recheck: int | None,
    top: int | None,
) -> QuestionMonitor:
    selection, labels = line.selection, line.labels
    headline = "alpha" if selection.kind.single else selection.headline
    trend, people = _trend(line, every, headline), selection.study.reviewers()
    alarms = Alarms(line, restarts, watched)  # after the trend, which needs much room for a while
    doubts, standings = Doubts(line, alarms.colleagues), alarms.reviewers()
    month, week = habits(line, 7 * RECENT_WEEKS), habits(line, 7)
    idle = Habits(labels=0, shares={}, overused=None, pace=None)
    members = [
        Watched(
            **vars(standing),
            shares=(own := month.get(code, idle)).shares,
            overused=own.overused,
            pace=own.pace,
            last_week=week.get(code),
        )
        for code, standing in enumerate(standings)
    ]
    members.sort(key=lambda one: (not one.flags, -one.evidence, natural_key(one.reviewer)))
    doubtful = np.zeros(0, bool)
    for code in np.flatnonzero(labels.reviewer_ids == recheck).tolist():
        doubtful = doubts.of_reviewer(code, standings[code].recheck_from)
    return QuestionMonitor(
        question=selection.question,
        type=selection.type,
        objects=labels.n_objects,
        pairable=sum(period.pairable for period in trend),
        reviewers=labels.n_reviewers,
        labels=labels.n_labels,
        counted=Counts.of(labels),
        groups=None if labels.groups is None else labels.n_pairable_groups,
        weights=weights_name(selection.weights),
        scale=selection.scale,
        notes=(*selection.changes, *line.notes),
        weeks=len(distinct(line.weeks)),
        last_day=date_of(line.days.max()),
        headline=headline,
        trend=trend,
        team=alarms.team(standings),
        members=tuple(members),
        tested=int(alarms.watch.usable.any(axis=1).sum()),
        sees=alarms.sees(),
        weeks_to_notice=alarms.weeks_to_notice(),
        models=tuple(people[index].name for index in line.models),
        long_batches=alarms.watch.long_batches,
        second_opinions=doubts.lone(ON_SCREEN if top is None else top),
        overturned=doubts.overturned(),
        recheck=None if recheck is None else doubts.ranked(doubtful, top),
        total_recheck=None if recheck is None else int(doubtful.sum()),
    )


def _trend(line: Timeline, every: Every, headline: str) -> tuple[Period, ...]:
    labels, calendar = line.labels, np.arange(line.monday, line.days.max() + 1)
    starts, periods = densify(_starts(calendar, every))
    periods, size = periods.astype(np.int16)[line.days - line.monday], len(starts)
    shared = ~line.repeated
    shared &= (sum_by(labels.objects, shared, 0) > 1)[labels.objects]
    last = np.zeros(labels.n_objects, np.int16)
    np.maximum.at(last, labels.objects[shared], periods[shared])
    # An object counts in the period of its last label. The other labels go after the last period.
    parts = positions_by_code(np.where(shared, last[labels.objects], size), size + 1)[:size]
    gold = line.against_gold
    marked = np.bincount(periods[gold.rows], minlength=size)
    missed = sum_by(periods[gold.rows], gold.values, size)
    counts, found = count_by(periods, size), []
    for at, rows in enumerate(parts):
        if not counts[at]:
            continue
        own = labels.subset(rows)
        found.append(
            Period(
                start=date_of(starts[at]),
                labels=int(counts[at]),
                pairable=own.n_objects,
                kappa=headline_estimate(line.selection.narrowed(own), headline),
                gold=float(1 - missed[at] / marked[at]) if marked[at] else None,
            )
        )
    return tuple(found)


def _starts(days: Ints, every: Every) -> Ints:
    if every == "month":
        return (
            days.astype("datetime64[D]").astype("datetime64[M]").astype("datetime64[D]").astype(int)
        )
    return monday_of(days) if every == "week" else days
