"""The marks that tell one annotation from a later one of the same object by the same reviewer."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from annolab.core import clock
from annolab.core.columns import Column, Ints
from annolab.core.identity import content_digest
from annolab.core.table import Labels


@dataclass(frozen=True, slots=True, kw_only=True)
class Stamps:
    """A row per label; 0 where the source does not say."""

    made: Ints  # when it was created, else last changed
    changed: Ints
    tags: Ints  # the tool's annotation id, hashed

    @staticmethod
    def of(created: Ints, updated: Ints, ids: Column[str] | None) -> "Stamps":
        return Stamps(
            made=np.where(created != 0, created, updated),
            changed=np.where(updated != 0, updated, created),
            tags=_hashed(ids, hash, len(created)),
        )

    @staticmethod
    def of_labels(labels: Labels) -> "Stamps":
        created, updated = (
            clock.from_seconds(t, len(labels)) for t in (labels.created, labels.times)
        )
        return Stamps.of(created, updated, labels.annotation_ids)

    @property
    def instants(self) -> Ints:
        """`made`, but for bare dates, which a second pass on the same day would share."""
        return np.where(self.made % clock.DAY != 0, self.made, 0)


def task_digests(labels: Labels) -> Ints:
    """Give each label its task's id as the store keeps it, or 0."""
    return _hashed(labels.tasks, content_digest, len(labels))


def _hashed(ids: Column[str] | None, digest: Callable[[str], int], size: int) -> Ints:
    if not ids:
        return np.zeros(size, np.int64)
    return np.array([*map(digest, ids.values), 0], np.int64)[ids.codes]
