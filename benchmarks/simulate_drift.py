"""`monitor`'s false alarms and delays on simulated production, a part of `simulate`.

The lead looks at the end of every week. The week's sums say whether there could be an alarm, and
only then is the whole of `monitor` run, on the labels so far.
"""

from collections.abc import Iterator
from statistics import median

import numpy as np

from annolab.core.columns import Column
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.table import Labels, LabelTable, Objects, QuestionInfo, Reading, SheetRuling
from annolab.features.monitor.alarms import Alarms
from annolab.features.monitor.compute import QuestionMonitor, monitor, timelines
from annolab.stats.drift import TEAM_THRESHOLD, WEEKS, Finding, Watch, team_change
from annolab.study.memory import MemoryStudy
from benchmarks.production import CATEGORIES, NO_DRIFT, coded
from benchmarks.simulate_judges import print_table

WEEK, MONDAY = 7 * 86400, 1767571200  # 5 January 2026
CHANGE = 26
OPTIONS = AnalysisOptions()
MODEL = {"gold": 0, "singles": 80, "model": 0.8}
LONG = {"stay": 12, "overlap": 50}
# A title, a scenario, its sizes, and its share of the samples.
QUIET = [
    *((name, name, {}, 1 if name in ("batches", "everything") else 0.5) for name in NO_DRIFT),
    ("everything, with a model", "everything", MODEL | {"gold": 3}, 0.4),
    ("batches of up to twelve weeks, 50 overlaps", "batches", LONG, 1),
    ("the same, with no gold", "batches", LONG | {"gold": 0}, 0.5),
    ("the same, with gold and a model", "batches", MODEL | LONG | {"gold": 3}, 0.8),
]
FALLING = [
    ("20 overlaps", "drift", {}, 1),
    ("50 overlaps", "drift", {"overlap": 50}, 0.4),
    ("20 overlaps, and a model in gold's place", "drift", MODEL, 0.4),
    ("20 overlaps, in `everything`", "everything+drift", {"singles": 80}, 0.2),
    ("50 overlaps, in batches of up to twelve weeks", "batches+drift", LONG, 0.2),
]


def year(seed, scenario, *, model=None, singles=0, **sizes):
    """Return the columns of `coded`. A model of that accuracy is the reviewer −1."""
    rows = np.array(list(coded(seed, scenario, WEEKS, 12, singles=singles, **sizes)))
    if model:
        rng = np.random.default_rng(seed)
        own = rows[np.unique(rows[:, 0], return_index=True)[1]]
        slips = rng.choice([0, 1, 2, 3], len(own), p=[model, *(1 - model) * np.r_[0.6, 0.2, 0.2]])
        own[:, 1], own[:, 2] = -1, own[:, 5] ^ slips
        rows = np.vstack([rows, own])
    return rows


def study_of(rows):
    item, who, label, second, gold, _ = rows.T
    size, marked = int(item.max()) + 1, dict(rows[gold == 1][:, [0, 5]].tolist())
    nothing = Column.constant(None, size)
    table = LabelTable(
        labels=Labels(
            rounds=Column.constant("production", len(rows)),
            questions=Column.constant("label", len(rows)),
            objects=item,
            reviewers=Column(who + 1, ["model", *(f"r{n:02}" for n in range(who.max() + 1))]),
            answers=Column(label, list(CATEGORIES)),
            times=(MONDAY + second).astype(float),
        ),
        objects=Objects(
            names=["simulated"] * size,
            scopes=nothing,
            anonymous=np.zeros(size, bool),
            texts=nothing,
            groups=nothing,
        ),
        questions={"label": QuestionInfo()},
        reading=Reading(format="simulated"),
        models=frozenset({"model"}),
        rulings=tuple(
            SheetRuling(
                round_name="production",
                question="label",
                object_row=row,
                answer=CATEGORIES[answer],
                gold=True,
            )
            for row, answer in marked.items()
        ),
    )
    return MemoryStudy(table)


def alarms_in(rows, first=0) -> Iterator[tuple[int, QuestionMonitor]]:
    """Yield each week, from `first` on, at whose end `monitor` exits with 3."""
    study = study_of(rows)
    (line,) = timelines(study, study.rounds(), OPTIONS)
    whole = Alarms(line, {})
    team = line.team_tally(whole.colleagues)
    for week in range(first, WEEKS):
        so_far = slice(week + 1)
        tallies = {name: tally.take(so_far) for name, tally in whole.tallies.items()}
        watch = Watch(tallies, whole.mix[..., so_far])
        fires = watch.fires(watch.change).any() or watch.fires(watch.level).any()
        if fires or Finding.of(team_change(team.take(so_far))).evidence >= TEAM_THRESHOLD:
            found = monitor(study_of(rows[rows[:, 3] < (week + 1) * WEEK]), [], OPTIONS)
            if found.alarm:
                yield week, found.question()


def weeks_to_find(rows):
    """Count the weeks of worse labels until r00 is named alone; a miss counts as one too many."""
    named = (
        week
        for week, found in alarms_in(rows, CHANGE)
        if any(one.reviewer == "r00" and not one.or_partner for one in found.alarms)
    )
    return next(named, WEEKS) - CHANGE + 1


def drift(rng, samples):
    """Lone labels are slow to simulate, and are left out of most rows."""
    seeds = rng.integers(2**31, size=samples).tolist()

    def years(scenario, sizes, share):
        return (year(seed, scenario, **sizes) for seed in seeds[: round(share * samples)])

    rows = []
    for title, *design in QUIET:
        false = [next(alarms_in(one), None) is not None for one in years(*design)]
        rows.append([title, len(false), f"{sum(false)} ({np.mean(false):.1%})"])
    print_table("No drift", ["Scenario", "Years", "With any alarm"], rows)
    rows = []
    for title, *design in FALLING:
        weeks = list(map(weeks_to_find, years(*design)))
        missed = np.mean(np.array(weeks) > WEEKS - CHANGE)
        rows.append([title, len(weeks), f"{median(weeks):g}", f"{missed:.0%}"])
    headers = ["Each reviewer's week", "Runs", "Median weeks", "Not in 26 weeks"]
    print_table("A fall from 0.85 to 0.65", headers, rows)
