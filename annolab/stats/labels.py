"""Labels as parallel arrays of dense codes: the one input of every statistic."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from annolab.core.columns import Ints, Mask, count_by
from annolab.stats.arrays import Cells, count_cells, densify


@dataclass(frozen=True, kw_only=True, eq=False)
class CodedLabels:
    """One entry per label, at most one per object and reviewer. Build it with `code_labels`.

    Every object, reviewer and group code has a label; a category may be unused. Codes have 32
    bits, so make one number of two with `keys_of`.
    """

    objects: Ints
    reviewers: Ints
    categories: Ints
    n_categories: int
    object_ids: Ints
    """The caller's id for each object code, ascending."""
    reviewer_ids: Ints
    """The caller's id for each reviewer code, ascending."""
    object_group_ids: Ints | None = None
    """The caller's group id for each object code; negative for an object that stands alone."""

    @property
    def n_labels(self) -> int:
        return len(self.objects)

    @property
    def n_objects(self) -> int:
        return len(self.object_ids)

    @property
    def n_reviewers(self) -> int:
        return len(self.reviewer_ids)

    @cached_property
    def per_object(self) -> Ints:
        """How many labels each object has."""
        return count_by(self.objects, self.n_objects)

    @cached_property
    def per_reviewer(self) -> Ints:
        return count_by(self.reviewers, self.n_reviewers)

    @cached_property
    def per_category(self) -> Ints:
        return count_by(self.categories, self.n_categories)

    @cached_property
    def pairable(self) -> Mask:
        """Whether each object has two labels or more."""
        return self.per_object >= 2

    @cached_property
    def has_colleagues(self) -> Mask:
        """Whether each object has three labels or more, so that a pair has others to go by."""
        return self.per_object >= 3

    @cached_property
    def n_pairable(self) -> int:
        return int(np.count_nonzero(self.pairable))

    @cached_property
    def pairable_per_category(self) -> Ints:
        """How many labels each category has on pairable objects."""
        if self.n_pairable == self.n_objects:
            return self.per_category
        alone = self.categories[~self.pairable[self.objects]]
        return self.per_category - np.bincount(alone, minlength=self.n_categories)

    @cached_property
    def object_cells(self) -> Cells:
        """Label counts by object (rows) and category (columns)."""
        return count_cells(self.objects, self.categories, self.n_objects, self.n_categories)

    @cached_property
    def reviewer_cells(self) -> Cells:
        """Label counts by reviewer (rows) and category (columns)."""
        return count_cells(self.reviewers, self.categories, self.n_reviewers, self.n_categories)

    @cached_property
    def groups(self) -> Ints | None:
        """A dense group code for each object, or None without groups."""
        return None if self.object_group_ids is None else densify(self.object_group_ids)[1]

    @property
    def unit_ids(self) -> Ints:
        """The id of each object's independent unit: its group, or a negative one of its own."""
        return -1 - self.object_ids if self.object_group_ids is None else self.object_group_ids

    @cached_property
    def n_pairable_groups(self) -> int:
        """How many independent units hold a pairable object: groups, or else objects."""
        if self.groups is None:
            return self.n_pairable
        return int(np.count_nonzero(np.bincount(self.groups[self.pairable])))

    def grouped(self, groups: Ints) -> "CodedLabels":
        """Give each object code a group id; a negative one means that the object has none."""
        if not (groups >= 0).any():
            return self
        # An ungrouped object is its own group, under an id that is the same in every round.
        return replace(self, object_group_ids=np.where(groups < 0, -1 - self.object_ids, groups))

    def subset(self, keep: Ints | Mask | slice) -> "CodedLabels":
        """Keep some of the labels, in order. Codes close up; the caller's ids stay."""
        objects = self.objects[keep]
        if len(objects) == self.n_labels:
            return self
        kept_objects, objects = densify(objects, np.int32)
        kept_reviewers, reviewers = densify(self.reviewers[keep], np.int32)
        group_ids = self.object_group_ids
        return CodedLabels(
            objects=objects,
            reviewers=reviewers,
            categories=self.categories[keep],
            n_categories=self.n_categories,
            object_ids=self.object_ids[kept_objects],
            reviewer_ids=self.reviewer_ids[kept_reviewers],
            object_group_ids=None if group_ids is None else group_ids[kept_objects],
        )

    def of_objects(self, object_ids: ArrayLike) -> "CodedLabels":
        """Keep the labels on these objects, given by the caller's ids."""
        return self.subset(np.isin(self.object_ids, object_ids)[self.objects])

    def of_reviewers(self, reviewer_ids: ArrayLike) -> "CodedLabels":
        """Keep the labels by these reviewers, given by the caller's ids."""
        return self.subset(np.isin(self.reviewer_ids, reviewer_ids)[self.reviewers])

    def complete(self) -> "CodedLabels":
        """Keep the objects that every reviewer labelled."""
        return self.subset((self.per_object == self.n_reviewers)[self.objects])

    def recoded(self, new_codes: ArrayLike, n_categories: int) -> "CodedLabels":
        """Replace category k by `new_codes[k]`, to merge or reorder categories."""
        categories = np.asarray(new_codes, dtype=np.int32)[self.categories]
        return replace(self, categories=categories, n_categories=n_categories)


def code_labels(
    objects: ArrayLike,
    reviewers: ArrayLike,
    categories: ArrayLike,
    n_categories: int,
    *,
    groups: ArrayLike | None = None,
) -> CodedLabels:
    """Code parallel arrays, one entry per label, keeping their order.

    Object, reviewer and group ids are any non-negative integers; a negative group means that the
    object has none. Categories are positions on the scale, from 0 to `n_categories` − 1.

    >>> labels = code_labels([70, 70, 9], [3, 5, 3], [0, 1, 1], 2)
    >>> labels.objects, labels.object_ids, labels.n_pairable
    (array([1, 1, 0], dtype=int32), array([ 9, 70]), 1)
    """
    object_ids, object_codes = densify(objects, np.int32)
    reviewer_ids, reviewer_codes = densify(reviewers, np.int32)
    labels = CodedLabels(
        objects=object_codes,
        reviewers=reviewer_codes,
        categories=np.asarray(categories, dtype=np.int32),
        n_categories=n_categories,
        object_ids=object_ids,
        reviewer_ids=reviewer_ids,
    )
    if groups is None:
        return labels
    by_object = np.empty_like(object_ids)
    by_object[object_codes] = groups
    return labels.grouped(by_object)
