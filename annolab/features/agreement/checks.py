"""How the reviewers did on the objects with known answers that were mixed into a round."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annolab.core.columns import MISSING
from annolab.core.joins import find_rows
from annolab.study.accuracy import known_by_age, mark
from annolab.study.labels import chosen_labels
from annolab.study.selection import Selection


@dataclass(frozen=True, slots=True, kw_only=True)
class Checks:
    """The objects that `next --gold` added, over all reviewers and questions."""

    objects: int
    counted: bool  # in the figures of agreement
    answers: int  # on categories, where the right one was known before the round
    correct: int


def checks_of(selections: Sequence[Selection]) -> Checks | None:
    """Mark the answers that the options choose. Without checks, there is nothing to say."""
    objects, right = set[int](), list[bool]()
    for selection in selections:
        history, options = selection.history, selection.options
        for round_ in selection.rounds:
            objects.update(round_.checks)
            if not (round_.checks and selection.kind.of_categories):
                continue
            known = known_by_age(history, round_)
            # What was first ruled on in this round was picked for being split.
            before = {o for o, r in known if r.round_name != round_.name} & set(round_.checks)
            marked = mark(history, round_, {o: ruling for o, ruling in known if o in before})
            chosen = chosen_labels(history, round_, options)
            rows = find_rows([marked.objects, marked.reviewers], [chosen.objects, chosen.reviewers])
            given = marked.last if options.revised else marked.first
            right += np.compress(rows != MISSING, given == marked.right).tolist()
    if not objects:
        return None
    counted = options.keep_gold and not options.fresh
    return Checks(objects=len(objects), counted=counted, answers=len(right), correct=sum(right))
