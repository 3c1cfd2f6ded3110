"""Checking new reviewers against those whom the store already holds."""

from collections.abc import Collection

import numpy as np

from annolab.core.table import Labels
from annolab.ingest.record.duplicate_reviewers import Work, check_replaced, check_twins, marked
from annolab.ingest.record.ledger import Ledger, Stored


def check_reviewers(
    ledger: Ledger, labels: Labels, new: Collection[str], *, reloaded: bool
) -> None:
    """Refuse a reviewer, among those `new`, who is somebody already stored."""
    people = ledger.study.reviewers()
    names = [person.name for person in people]
    humans = np.array([not person.is_model for person in people])
    suspects = marked(names, new) & humans
    if not suspects.any() or not ledger.study.rounds():
        return
    timed = labels.times is not None or labels.created is not None
    for (round_name, question), part in labels.parts():
        asking = ledger.asking(question)
        incoming, works = Work.of(part), [_work(ledger.stored(rq), timed) for rq in asking]
        if timed:
            check_twins([*works, incoming], names, suspects, humans)
        for rq, work in zip(asking, works, strict=True):
            here = rq.round_name == round_name
            check_replaced(
                incoming, work, names, suspects, humans, reloaded=reloaded, same_round=here
            )


def _work(stored: Stored, timed: bool) -> Work:
    history, rows = stored.history, stored.history.standing.last
    unknown = np.zeros(len(rows), np.int64)
    return Work(
        objects=history.objects[rows],
        reviewers=history.reviewers[rows],
        answers=history.answers.codes[rows],
        instants=stored.stamps.instants[rows] if timed else unknown,
        tags=stored.stamps.tags[rows] if timed else unknown,
    )
