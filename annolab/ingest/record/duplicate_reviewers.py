"""Refusing one person under two names, who would pass for two reviewers in perfect agreement."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annolab.core.columns import MISSING, Ints, Mask
from annolab.core.errors import InputError
from annolab.core.joins import combine, distinct, find_rows
from annolab.core.stamps import Stamps
from annolab.core.table import Labels, LabelTable
from annolab.core.text import fold, shell_word
from annolab.stats.arrays import ParallelArrays

_FEWEST = 3  # shared instants; chance explains fewer
_FEWEST_REPLACED = 5  # labels of somebody who is gone; fewer match a newcomer's by chance
_NEARLY_ALL = 0.8  # of a person's labels: the rest may have been edited or added
_MOST_LISTED = 20  # pairs, in a remedy


@dataclass(frozen=True, slots=True, kw_only=True)
class GivenLabels(ParallelArrays):
    """Labels on one question, with only the columns that tell people apart."""

    objects: Ints
    reviewers: Ints
    answers: Ints
    instants: Ints
    tags: Ints

    @staticmethod
    def of(labels: Labels) -> "GivenLabels":
        labels = labels.take(labels.answered())
        stamps = Stamps.of_labels(labels)
        return GivenLabels(
            objects=labels.objects,
            reviewers=labels.reviewers.codes,
            answers=labels.answers.codes,
            instants=stamps.instants,
            tags=stamps.tags,
        )


def check_table(table: LabelTable, vouched: Collection[str]) -> None:
    """Refuse files that hold one person under two names, unless the user vouches for either."""
    labels, names = table.labels, table.labels.reviewers.values
    if labels.times is not None or labels.created is not None:
        humans = ~mark_names(names, table.models)
        unvouched = humans & ~mark_names(names, vouched)
        for _, part in labels.parts():
            check_same_times([GivenLabels.of(part)], names, humans, unvouched)


def check_same_times(
    works: Sequence[GivenLabels], names: Sequence[str], suspects: Mask, humans: Mask
) -> None:
    """Refuse a suspect whose labels were made at the very instants at which another's were."""
    work = GivenLabels.concat(works)
    rows, together = _shared_instants(work, humans)
    if not len(together):
        return
    one, other = rows[together], rows[together + 1]
    # Where a sheet has one time for a whole row, everybody shares it: only the tool's ids tell.
    if any(_one_time_an_object(source, humans) for source in (work, *works)):
        tagged = (work.tags[one] != 0) & (work.tags[one] == work.tags[other])
        one, other = one[tagged], other[tagged]
    loads = np.bincount(work.reviewers[rows], minlength=len(names))
    pairs = combine([work.reviewers[one], work.reviewers[other]])
    _, first, counts = np.unique(pairs, return_index=True, return_counts=True)
    a, b = work.reviewers[one[first]], work.reviewers[other[first]]
    same_id = (work.tags[one[first]] != 0) & (work.tags[one[first]] == work.tags[other[first]])
    likely = same_id | (counts >= _NEARLY_ALL * np.minimum(loads[a], loads[b]))
    likely &= suspects[a] | suspects[b]
    twins = []
    for place in np.flatnonzero(likely & (counts >= _FEWEST)).tolist():
        shared = pairs == pairs[first[place]]
        alike = work.answers[one[shared]] == work.answers[other[shared]]
        tagged = (work.tags[one[shared]] != 0) & (work.tags[other[shared]] != 0)
        apart = (work.tags[one[shared]] != work.tags[other[shared]])[tagged].any()
        instants = len(np.unique(work.instants[one[shared]]))
        # The same annotation ids are proof, however many answers were edited since.
        if (tagged.all() or alike.mean() >= _NEARLY_ALL) and instants >= _FEWEST and not apart:
            old, new = (a[place], b[place]) if suspects[b[place]] else (b[place], a[place])
            twins.append((names[old], names[new]))
    if twins:
        raise _one_person(twins, "they have the same labels at the same times")


def _shared_instants(work: GivenLabels, humans: Mask) -> tuple[Ints, Ints]:
    """Sort the timed rows, and find those whose object and instant the next row shares."""
    rows = np.flatnonzero((work.instants != 0) & humans[work.reviewers])
    moments = combine([work.objects[rows], work.instants[rows]])
    order = np.unique(combine([moments, work.reviewers[rows]]), return_index=True)[1]
    return rows[order], np.flatnonzero(np.diff(moments[order]) == 0)


def _one_time_an_object(work: GivenLabels, humans: Mask) -> bool:
    rows, together = _shared_instants(work, humans)
    return len(together) > 0 and len(rows) - len(together) == len(distinct(work.objects[rows]))


def check_replaced(
    incoming: GivenLabels,
    stored: GivenLabels,
    names: Sequence[str],
    suspects: Mask,
    humans: Mask,
    *,
    reloaded: bool,
    same_round: bool,
) -> None:
    """Refuse a suspect who, in a file loaded before, stands label for label where another stood.

    Some labels may have been edited or deleted, if they are beside the others' of the
    `same_round`, or if most of a panel is replaced at once.
    """
    present = (np.bincount(incoming.reviewers, minlength=len(names)) > 0) & humans
    loads = np.bincount(stored.reviewers, minlength=len(names))
    again = find_rows([incoming.objects, incoming.reviewers], [stored.objects, stored.reviewers])
    beside_others = bool((again != MISSING).any())
    if not (reloaded or beside_others or (same_round and present.sum() > 1)):
        return
    gone = humans & ~present & (loads >= _FEWEST_REPLACED)
    places = sorted(
        _replacements(incoming, stored, present & (suspects | (loads == 0)), gone, loads),
        key=lambda p: (p.alike < loads[p.old], -_overlap(names[p.old], names[p.new]), -p.alike),
    )
    paired: dict[int, Replacement] = {}
    taken: set[int] = set()
    for place in places:
        if place.old not in taken and place.new not in paired:
            paired[place.new] = place
            taken.add(place.old)
    panel = 2 * len(paired) > max(present.sum(), 2) and (same_round or reloaded)
    edited = panel or (same_round and beside_others)
    pairs = [
        (names[place.old], names[new])
        for new, place in paired.items()
        if suspects[new]
        and (edited or (place.alike == loads[place.old] and (reloaded or beside_others)))
    ]
    if pairs:
        raise _one_person(pairs, "one is gone from the file, and the other has their objects")


class Replacement(NamedTuple):
    """A newcomer who has over half of the objects of somebody who is gone."""

    old: int
    new: int
    alike: int  # answers


def _replacements(
    incoming: GivenLabels, stored: GivenLabels, new: Mask, gone: Mask, loads: Ints
) -> Iterator[Replacement]:
    rows = np.flatnonzero(gone[stored.reviewers] & np.isin(stored.objects, incoming.objects))
    for person in np.flatnonzero(new).tolist() if len(rows) else ():
        own = np.flatnonzero(incoming.reviewers == person)
        met = rows[np.isin(stored.objects[rows], incoming.objects[own])]
        found = own[find_rows([stored.objects[met]], [incoming.objects[own]])]
        same = incoming.answers[found] == stored.answers[met]
        shared, alike = (
            np.bincount(stored.reviewers[some], minlength=len(loads)) for some in (met, met[same])
        )
        for old in np.flatnonzero(2 * shared > loads).tolist():
            yield Replacement(old, person, int(alike[old]))


def _overlap(one: str, other: str) -> bool:
    """Say whether one name has the other in it, which edited answers may leave as the only clue."""
    return fold(one) in fold(other) or fold(other) in fold(one)


def mark_names(names: Sequence[str], chosen: Collection[str]) -> Mask:
    """Mark the names that are among those chosen."""
    keys = set(map(fold, chosen))
    return np.array([fold(name) in keys for name in names], bool)


def _one_person(pairs: Sequence[tuple[str, str]], evidence: str) -> InputError:
    (old, new), *others = pairs
    aliases = " ".join(f"--alias {shell_word('='.join(pair))}" for pair in pairs[:_MOST_LISTED])
    vouched = " ".join(f"--new-reviewer {shell_word(name)}" for _, name in pairs[:_MOST_LISTED])
    more = f" So do {len(others):,} more pair(s)." if others else ""
    return InputError(
        f'"{new}" and "{old}" look like one person: {evidence}.{more}',
        f"If so, give {aliases}. If they are two, give {vouched}.",
    )
