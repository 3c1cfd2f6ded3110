"""Every meeting of two reviewers on an object, a bounded number at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from annolab.core.columns import Ints, Mask, count_by
from annolab.core.joins import combine, sorting_order
from annolab.stats.arrays import CHUNK, Numbers, densify, keys_of, slices, starts_of, sum_by, unroll
from annolab.stats.labels import CodedLabels

# The most that is measured: so many in all, or so many for each label if that is more.
MOST_PAIRS, PAIRS_A_LABEL = 3_000_000, 10
MOST_MEETINGS, MEETINGS_A_LABEL = 180_000_000, 250
_LARGE = 4 * CHUNK  # meetings


@dataclass(frozen=True, kw_only=True, eq=False)
class Meetings:
    """Some pairs' meetings. `first` and `second` run over pairs, the rest over meetings.

    Those have 32 bits, as the codes of `CodedLabels` do.
    """

    first: Ints
    second: Ints
    pairs: Ints
    objects: Ints
    first_categories: Ints
    second_categories: Ints


def crowded_objects(labels: CodedLabels) -> Mask:
    """Mark the objects with most labels, as far as they take pairs or meetings past their limits.

    Both grow with the square of an object's labels, so one attention check can make billions.
    """
    objects = np.bincount(labels.per_object)
    sizes = np.arange(len(objects))
    met = np.cumsum(objects * (sizes * (sizes - 1) // 2))
    pairs = np.minimum(met, labels.n_reviewers**2 // 2)
    fits = pairs <= max(MOST_PAIRS, PAIRS_A_LABEL * labels.n_labels)
    fits &= met <= max(MOST_MEETINGS, MEETINGS_A_LABEL * labels.n_labels)
    return ~fits[labels.per_object]


def meetings(labels: CodedLabels, crowded: Mask | None = None) -> Iterator[Meetings]:
    """Yield the pairs that share an object, ordered by first and then second reviewer.

    Those who share only `crowded` objects are left out; the other pairs meet there too.
    No pair is divided between two chunks.
    """
    n_reviewers = labels.n_reviewers
    objects, reviewers, categories = _by_object(labels)
    # In this order a label meets exactly the labels that follow it within its object.
    lasts = np.cumsum(labels.per_object, dtype=np.int32) - 1
    partners = np.empty(labels.n_labels, np.min_scalar_type(labels.per_object.max(initial=0)))
    for part in slices(labels.n_labels):
        partners[part] = lasts[objects[part]] - np.arange(*part.indices(labels.n_labels))
    del lasts
    crowd = None
    if crowded is not None and crowded.any():
        partners[crowded[objects]] = 0
        crowd = _Crowd(labels, crowded)
    by_reviewer = sorting_order(reviewers)
    work = sum_by(reviewers, partners, n_reviewers) * (1 + crowd.per_reviewer if crowd else 1)
    last_of_chunk = np.diff(np.cumsum(work) // CHUNK, prepend=0) > 0
    last_of_chunk[:-1] |= work[1:] > _LARGE - CHUNK  # so a large chunk has one first reviewer
    for own in np.split(by_reviewer, np.cumsum(labels.per_reviewer)[last_of_chunk]):
        counts = partners[own]
        if not counts.any():
            continue
        right = np.repeat(own + 1 + counts - np.cumsum(counts, dtype=np.int32), counts)
        right += np.arange(len(right), dtype=np.int32)
        lowest, highest = reviewers[own[[0, -1]]].tolist()
        narrow = np.min_scalar_type((highest - lowest + 1) * n_reviewers)
        keys = np.repeat((reviewers[own] - lowest).astype(narrow) * n_reviewers, counts)
        keys += reviewers[right]
        given = np.repeat(categories[own], counts)
        for some in _whole_pairs(keys):
            rows = right[some]
            index = np.intp if len(rows) <= _LARGE else np.int32  # the quicker, or the smaller
            found, pairs = densify(keys[some], index)
            first = found // n_reviewers
            met = Meetings(
                first=first + lowest,
                second=found - first * n_reviewers,
                pairs=pairs,
                objects=objects[rows].astype(index, copy=False),
                first_categories=given[some].astype(np.int32),
                second_categories=categories[rows].astype(np.int32),
            )
            del rows, some
            yield crowd.added_to(met) if crowd else met
            del met, pairs  # before the next are made


def _whole_pairs(keys: Numbers) -> Iterator[Ints | slice]:
    """Part the meetings of a reviewer who has very many, by the keys of their pairs."""
    if len(keys) <= _LARGE:
        yield slice(None)
        return
    sizes = count_by(keys, int(keys.max()) + 1)
    used = np.flatnonzero(sizes)
    for part in np.split(used, np.flatnonzero(np.diff(starts_of(sizes[used]) // _LARGE)) + 1):
        yield np.flatnonzero((keys >= int(part[0])) & (keys <= int(part[-1])))


def _by_object(labels: CodedLabels) -> list[Numbers]:
    """Sort by object and reviewer."""
    cells = labels.reviewer_cells  # they are in order of reviewer, and say the category too
    keys = combine([labels.objects, cells.locate()])
    keys.sort()
    places = keys % len(cells.rows)
    keys //= len(cells.rows)
    narrow = map(_narrow, (cells.rows, cells.columns))
    return [keys.astype(np.int32, copy=False), *(codes[places] for codes in narrow)]


def _narrow(numbers: Numbers) -> Numbers:
    """The narrowest type saves memory."""
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))


class _Crowd:
    """The labels on crowded objects, in order of reviewer and object."""

    def __init__(self, labels: CodedLabels, crowded: Mask) -> None:
        rows, self._n_objects = np.flatnonzero(crowded[labels.objects]), labels.n_objects
        keys = keys_of(labels.reviewers[rows], labels.objects[rows], labels.n_objects)
        order = np.argsort(keys)
        self._keys, self._categories = keys[order], labels.categories[rows[order]]
        self.per_reviewer = np.bincount(labels.reviewers[rows], minlength=labels.n_reviewers)
        self._starts = starts_of(self.per_reviewer)

    def added_to(self, met: Meetings) -> Meetings:
        """Give some pairs their meetings on the crowded objects too."""
        pairs, left = unroll(self._starts[met.first], self.per_reviewer[met.first])
        objects = self._keys[left] % self._n_objects
        wanted = met.second[pairs] * self._n_objects + objects
        right = np.searchsorted(self._keys[:-1], wanted)
        both = self._keys[right] == wanted
        return replace(
            met,
            pairs=np.append(met.pairs, pairs[both]),
            objects=np.append(met.objects, objects[both]),
            first_categories=np.append(met.first_categories, self._categories[left[both]]),
            second_categories=np.append(met.second_categories, self._categories[right[both]]),
        )
