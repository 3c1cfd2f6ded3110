"""Recording, round by round, the answers of a batch that annolab cannot measure."""

import numpy as np

from annolab.core.columns import MISSING
from annolab.core.joins import find_rows
from annolab.core.table import Labels
from annolab.store.study import StoredStudy
from annolab.store.unmeasured import add_unmeasured, recorded_annotations


def record_unmeasured(study: StoredStudy, labels: Labels, batch_id: int) -> None:
    """Store them for labels whose objects are ids and whose reviewers are the roster's."""
    if labels.unmeasured is None:
        return
    round_ids = np.array(list(map(study.catalogue.round_id, labels.rounds.values)), np.int32)
    keys = [
        round_ids[labels.rounds.codes],
        labels.objects,
        study.roster.ids[labels.reviewers.codes],
    ]
    rows = labels.with_unmeasured()
    own = [key[rows] for key in keys]
    labelled = find_rows(own, keys, labels.answered()) != MISSING
    # An annotation with no label is known in later exports only by its object and reviewer.
    recorded = recorded_annotations(study.connection)
    before = find_rows(own[1:], recorded[1:])
    again = ~labelled & (before != MISSING)
    own[0][again] = recorded[0][before[again]]
    add_unmeasured(study.connection, batch_id, own[0], own[1], own[2], labels.unmeasured.take(rows))
