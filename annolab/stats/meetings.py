"""Every meeting of two reviewers on an object, a bounded number at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from annolab.core.columns import Ints
from annolab.stats.arrays import CHUNK, Numbers, densify
from annolab.stats.labels import CodedLabels


@dataclass(frozen=True, kw_only=True, eq=False)
class Meetings:
    """Some pairs' meetings. `first` and `second` run over pairs, the rest over meetings."""

    first: Ints
    second: Ints
    pairs: Ints
    objects: Ints
    first_categories: Ints
    second_categories: Ints


def _by_object(labels: CodedLabels) -> list[Numbers]:
    """Sort by object and reviewer. The narrowest types save memory, and get NumPy's radix sort."""
    order = np.argsort(labels.objects * labels.n_reviewers + labels.reviewers, kind="stable")
    columns = labels.objects, labels.reviewers, labels.categories
    return [codes.astype(np.min_scalar_type(codes.max(initial=0)))[order] for codes in columns]


def meetings(labels: CodedLabels) -> Iterator[Meetings]:
    """Yield the pairs that share an object, ordered by first and then second reviewer.

    Chunks end where the first reviewer changes, so no pair is divided between two of them.
    """
    n_reviewers = labels.n_reviewers
    objects, reviewers, categories = _by_object(labels)
    # In this order a label meets exactly the labels that follow it within its object.
    partners = (np.cumsum(labels.per_object) - 1).astype(np.int32)[objects]
    partners -= np.arange(labels.n_labels, dtype=np.int32)
    by_reviewer = np.argsort(reviewers, kind="stable")
    label_ends = np.cumsum(labels.per_reviewer)
    meeting_ends = np.cumsum(partners[by_reviewer])[label_ends - 1]
    last_of_chunk = np.flatnonzero(np.diff(meeting_ends // CHUNK, prepend=0))
    for own in np.split(by_reviewer, label_ends[last_of_chunk]):
        counts = partners[own]
        total = int(counts.sum())
        if total == 0:
            continue
        left = np.repeat(own, counts)
        right = np.repeat(own + 1 - (np.cumsum(counts) - counts), counts) + np.arange(total)
        keys, pairs = densify(reviewers[left].astype(np.intp) * n_reviewers + reviewers[right])
        first = keys // n_reviewers
        yield Meetings(
            first=first,
            second=keys - first * n_reviewers,
            pairs=pairs,
            objects=objects[left].astype(np.intp),
            first_categories=categories[left].astype(np.intp),
            second_categories=categories[right].astype(np.intp),
        )
