"""Every meeting of two reviewers on an object, a bounded number at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from annolab.core.columns import Ints, Mask
from annolab.stats.arrays import CHUNK, Numbers, densify, starts_of, unroll
from annolab.stats.labels import CodedLabels

# The most that is measured: so many in all, or so many for each label if that is more.
MOST_PAIRS, PAIRS_A_LABEL = 3_000_000, 10
MOST_MEETINGS, MEETINGS_A_LABEL = 250_000_000, 250


@dataclass(frozen=True, kw_only=True, eq=False)
class Meetings:
    """Some pairs' meetings. `first` and `second` run over pairs, the rest over meetings."""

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
    Chunks end where the first reviewer changes, so no pair is divided between two of them.
    """
    n_reviewers = labels.n_reviewers
    objects, reviewers, categories = _by_object(labels)
    # In this order a label meets exactly the labels that follow it within its object.
    partners = (np.cumsum(labels.per_object) - 1).astype(np.int32)[objects]
    partners -= np.arange(labels.n_labels, dtype=np.int32)
    crowd = None
    if crowded is not None and crowded.any():
        partners[crowded[objects]] = 0
        crowd = _Crowd(labels, crowded)
    by_reviewer = np.argsort(reviewers, kind="stable")
    label_ends = np.cumsum(labels.per_reviewer)
    meeting_ends = np.cumsum(partners[by_reviewer])[label_ends - 1]
    if crowd:
        meeting_ends = np.cumsum(np.diff(meeting_ends, prepend=0) * (1 + crowd.per_reviewer))
    last_of_chunk = np.flatnonzero(np.diff(meeting_ends // CHUNK, prepend=0))
    for own in np.split(by_reviewer, label_ends[last_of_chunk]):
        counts = partners[own].astype(np.intp)
        total = int(counts.sum())
        if total == 0:
            continue
        right = np.repeat(own + 1 - starts_of(counts), counts)
        right += np.arange(total)
        lowest = int(reviewers[own[0]])
        keys = np.repeat((reviewers[own].astype(np.intp) - lowest) * n_reviewers, counts)
        keys += reviewers.take(right)
        keys, pairs = densify(keys)
        first = keys // n_reviewers
        met = Meetings(
            first=first + lowest,
            second=keys - first * n_reviewers,
            pairs=pairs,
            objects=np.repeat(objects[own].astype(np.intp), counts),
            first_categories=np.repeat(categories[own].astype(np.intp), counts),
            second_categories=categories.take(right).astype(np.intp),
        )
        yield crowd.added_to(met) if crowd else met


def _by_object(labels: CodedLabels) -> list[Numbers]:
    """Sort by object and reviewer. The narrowest types save memory, and get NumPy's radix sort."""
    order = np.argsort(labels.objects * labels.n_reviewers + labels.reviewers, kind="stable")
    columns = labels.objects, labels.reviewers, labels.categories
    return [codes.astype(np.min_scalar_type(codes.max(initial=0)))[order] for codes in columns]


class _Crowd:
    """The labels on crowded objects, in order of reviewer and object."""

    def __init__(self, labels: CodedLabels, crowded: Mask) -> None:
        rows, self._n_objects = np.flatnonzero(crowded[labels.objects]), labels.n_objects
        keys = labels.reviewers[rows].astype(np.intp) * labels.n_objects + labels.objects[rows]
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
