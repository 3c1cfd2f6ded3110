"""Rule 4: a log that has both a reviewer's first answer and their later one."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from annolab.core.columns import MISSING
from annolab.core.joins import find_rows
from annolab.ingest.record.ledger import Ledger
from annolab.ingest.record.parts import Part


def in_order(ledger: Ledger, part: Part) -> Iterator[Part]:
    """Yield a part's labels, and then the later answers that revise those which are new.

    Where the round holds the label already, only the later answer is compared with it.
    """
    labels, revisions = part.labels, part.labels.revisions
    if revisions is None or labels.superseded is None or not revisions.any():
        yield part
        return
    stored = ledger.stored(ledger.study.catalogue.ensure(part.round_name, part.question))
    known, who = stored.find(labels) != MISSING, [labels.objects, labels.reviewers.codes]
    revised = known & (find_rows(who, who, revisions) != MISSING)
    labels = replace(labels, superseded=np.where(revised, ~revisions, labels.superseded))
    later = revisions & ~known
    yield replace(part, labels=labels.take(~later))
    if later.any():
        yield replace(part, labels=replace(labels.take(later), superseded=None), reloaded=False)
