"""Matching a batch's rows to the annotations, tasks and objects that stored rounds hold."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from annolab.core import clock
from annolab.core.columns import MISSING, Ints, Mask, recode
from annolab.core.joins import combine, find_rows, pick
from annolab.core.known import Arrivals
from annolab.core.stamps import Stamps, task_digests
from annolab.core.table import Labels
from annolab.ingest.record.label_cache import LabelCache
from annolab.stats.arrays import ParallelArrays
from annolab.store.labels import holding
from annolab.store.objects import ANY_ROUND

_NOWHERE = -2  # an object or a reviewer that equals no stored one, nor `MISSING`


@dataclass(frozen=True, slots=True, kw_only=True)
class Annotations(ParallelArrays):
    """What identifies each stored or incoming label's annotation; 0 where it is not known."""

    rounds: Ints  # places in the study's rounds
    objects: Ints
    reviewers: Ints  # places in the roster
    instants: Ints
    changed: Ints
    tags: Ints
    tasks: Ints

    @property
    def who(self) -> list[Ints]:
        return [self.objects, self.reviewers]


def same_minute(one: Ints, other: Ints) -> Mask:
    """Compare times, of which a spreadsheet may have cut the seconds."""
    close: Mask = np.abs(one - other) < 60 * clock.SECOND
    return close


def incoming_annotations(cache: LabelCache, arrivals: Arrivals) -> Annotations:
    """Give a batch's rows the store's ids for objects and reviewers, and no rounds yet."""
    labels, roster = arrivals.labels, cache.study.roster
    places, scopes, ids = cache.find_objects(arrivals.names)
    stored = np.full(len(arrivals.names), _NOWHERE, np.int32)
    stored[places[scopes == ANY_ROUND]] = ids[scopes == ANY_ROUND]
    stored[~arrivals.lasting] = _NOWHERE
    people = [
        _NOWHERE if (p := roster.find(name)) is None else p for name in labels.reviewers.values
    ]
    objects = stored[labels.objects]
    for code, name in enumerate(labels.rounds.values if (scopes != ANY_ROUND).any() else ()):
        if name in cache.study.catalogue.by_name:  # there, a name may mean an object of its own
            own = places[(scopes != ANY_ROUND) & np.isin(ids, cache.objects(name))]
            objects[(labels.rounds.codes == code) & np.isin(labels.objects, own)] = _NOWHERE
    stamps = Stamps.of_labels(labels)
    return Annotations(
        rounds=np.broadcast_to(np.int32(MISSING), len(labels)),
        objects=objects,
        reviewers=recode(labels.reviewers.codes, people),
        instants=stamps.instants,
        changed=stamps.changed,
        tags=stamps.tags,
        tasks=task_digests(labels),
    )


def stored_annotations(cache: LabelCache, objects: Ints) -> Annotations:
    """Gather every label of the rounds that hold one of these objects, in the rounds' order."""
    study = cache.study
    live = [rq.id for rq in study.catalogue.by_id.values() if rq.parts]
    names = {study.catalogue.by_id[i].round_name for i in holding(study.connection, live, objects)}
    found: list[list[Ints]] = [[np.empty(0, np.int32)] * len(Annotations.__slots__)]
    for place, round_ in enumerate(study.rounds()):
        for rq in study.catalogue.of_round(round_.name) if round_.name in names else ():
            history, stamps = cache.history(rq), cache.stamps(rq)
            who = history.objects, history.reviewers
            marks = stamps.instants, stamps.changed, stamps.tags, cache.tasks(round_.name, *who)
            found.append([np.full(len(history), place, np.int32), *who, *marks])
    columns = map(np.concatenate, zip(*found, strict=True))
    return Annotations(**dict(zip(Annotations.__slots__, columns, strict=True)))


def find_same(new: Annotations, past: Annotations, labels: Labels) -> tuple[Ints, Ints]:
    """Find the stored row that is each row's annotation, and the one that has its id.

    An annotation is known by the instant of its making, or by its id. Another server can give out
    the same ids, so an id with another time counts only after an import, which renews the times.
    """
    by_tag = find_rows([*new.who, new.tags], [*past.who, past.tags], past.tags != 0)
    then = pick(past.instants, by_tag, 0)
    apart = (new.instants != 0) & (then != 0) & ~same_minute(new.instants, then)
    same = np.where(apart if labels.imported is None else apart & ~labels.imported, MISSING, by_tag)
    # An earlier ingest may not have been told the zone, and then took the clock's reading for UTC.
    offsets = clock.from_seconds(labels.zone_offsets, len(labels))
    for instants in (new.instants + offsets, new.instants) if offsets.any() else (new.instants,):
        by_time = find_rows([*new.who, instants], [*past.who, past.instants], past.instants != 0)
        same = np.where((by_time != MISSING) & (new.instants != 0), by_time, same)
    return same, by_tag


def pair_rows(
    new: Annotations, past: Annotations, labels: Ints, same: Ints, *, newest_first: bool
) -> tuple[Ints, Ints, Ints]:
    """Pair a sheet's several rows for one label with the rounds that had it, both in order.

    `labels` numbers each row's label, or is `MISSING`; `same` has the rounds of the rows that are
    known already. Returns the other rows, a round for each, and the rows left over.
    Times give the order, and where they cannot, the rows do: perhaps with the `newest_first`.
    """
    counted = np.flatnonzero(labels != MISSING)
    rows = counted[np.bincount(labels[counted])[labels[counted]] > 1]
    if (new.reviewers[rows] == _NOWHERE).all():
        return rows[:0], rows[:0], rows[:0]
    held: dict[int, dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
    some = past.take(np.isin(past.objects, new.objects[rows]))
    for owner, person, place in zip(*(c.tolist() for c in (*some.who, some.rounds)), strict=True):
        held[owner][place].add(person)
    firsts = np.unique(combine([past.reviewers, past.rounds]), return_index=True)[1]
    worked = set(zip(past.reviewers[firsts].tolist(), past.rounds[firsts].tolist(), strict=True))
    paired: dict[int, int] = {}
    left: list[int] = []
    times = np.where(new.instants != 0, new.instants, new.changed)[rows]
    times[np.isin(labels[rows], labels[rows][times == 0])] = 0
    ordered = rows[np.lexsort((-rows if newest_first else rows, times, labels[rows]))].tolist()
    for _, group in groupby(ordered, labels.__getitem__):
        own = list(group)
        rounds, person = held[new.objects[own[0]]], new.reviewers[own[0]]
        unknown = [row for row in own if same[row] == MISSING]
        # Their own stored labels come first, and then those that they still owed a round.
        places = [
            place for place in sorted(rounds) if person == _NOWHERE or (person, place) in worked
        ]
        places.sort(key=lambda place: person in rounds[place])
        if not (unknown and places):
            continue
        free = sorted([place for place in places if place not in same[own]][-len(unknown) :])
        paired.update(zip(unknown, free, strict=False))
        left += unknown[len(free) :]
    return np.array(list(paired), int), np.array(list(paired.values()), int), np.array(left, int)


def old_rows_come_first(series: Ints, old: Mask, new: Mask, *, newest_first: bool) -> bool:
    """Say whether, in each series of rows, all that are `old` were added before any that is `new`.

    A series is one reviewer's answers to one question: in a wide sheet, a column.
    """
    places = np.arange(len(series))[:: -1 if newest_first else 1]
    last_old = np.full(series.max() + 1, -1)
    np.maximum.at(last_old, series[old], places[old])
    return bool((places[new] > last_old[series[new]]).all())


def choose_row_order(blocks: Sequence[bool], misses: Sequence[int]) -> int | None:
    """Choose one of two readings of a sheet, or neither.

    A reading may find its old and new rows in `blocks`. It `misses` the stored answers that
    only the other reading finds; edits after a meeting explain some of those.
    """
    better = int(misses[1] < misses[0])
    clear = (misses[0] - misses[1]) ** 2 > 4 * sum(misses)  # by over two standard errors
    if blocks[0] != blocks[1]:
        return None if clear and not blocks[better] else int(blocks[1])
    return better if min(misses) == 0 < max(misses) or (clear and blocks[better]) else None
