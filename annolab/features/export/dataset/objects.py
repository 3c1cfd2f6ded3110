"""The rows of the data set: each object once, however many rounds and ids it has had."""

from collections.abc import Container, Mapping
from dataclasses import dataclass

import numpy as np

from annolab.core.columns import MISSING, Column, Ints
from annolab.core.identity import match_objects, may_match
from annolab.core.joins import distinct
from annolab.core.study import FEW_ROUNDS, Study, shown_by
from annolab.study.overlaps import Overlaps


@dataclass(frozen=True, slots=True, kw_only=True)
class Rows:
    """The objects, in the order in which they were first stored."""

    ids: Ints  # the first that each had
    row_of: Ints  # by stored id, later ones too; `MISSING` for one that no round holds
    first_rounds: Column[str]
    last_rounds: Column[str]  # an onboarding one only if no other came before it

    def __len__(self) -> int:
        return len(self.ids)


def rows_of_rounds(study: Study, held: Mapping[str, Ints], onboarding: Container[str]) -> Rows:
    """Unite the distinct objects that each round holds, by id, or else by content."""
    size = max(int(objects.max(initial=0)) for objects in held.values()) + 1
    original = np.full(size, MISSING, np.int32)
    first, last = np.full((2, size), MISSING, np.int32)
    shown = [shown_by(study, objects) for objects in held.values()] if len(held) > 1 else []
    overlaps = Overlaps(shown) if len(shown) > FEW_ROUNDS else None
    for place, (name, objects) in enumerate(held.items()):
        new = original[objects] == MISSING
        found = np.where(new, objects, original[objects])
        near = overlaps.near(shown[place], new) if overlaps else range(place)
        for earlier in (shown[at] for at in near if at < place and new.any()):
            if may_match(shown[place], earlier):
                twins = match_objects(shown[place], earlier).ids
                # Two objects of one round stay two, even if they were once copies.
                taken = new & (twins != MISSING) & ~np.isin(original[twins], found)
                found[taken], new[taken] = original[twins[taken]], False
        original[objects], first[found[new]] = found, place
        last[found[new] if name in onboarding else found] = place
    ids = distinct(original[original != MISSING])
    row_of = np.where(original == MISSING, MISSING, np.searchsorted(ids, original))
    return Rows(
        ids=ids,
        row_of=row_of,
        first_rounds=Column(first[ids], list(held)),
        last_rounds=Column(last[ids], list(held)),
    )
