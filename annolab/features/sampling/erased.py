"""Keeping erased content out of the next round's tasks."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from annolab.core.columns import MISSING, Ints
from annolab.core.erasure import is_placeholder
from annolab.ingest.grouping import rows_where
from annolab.store.study import StoredStudy

if TYPE_CHECKING:
    from annolab.ingest.pool import Pool


def without_erased(pool: "Pool", study: StoredStudy) -> "Pool":
    """Drop the candidates whose content was erased, and those stored under a scrubbed id."""
    scrubber = study.scrubber
    ids = {name: new for name in pool.names.values if (new := scrubber.object_id(name)) != name}
    stored = study.find(list(ids.values()))
    gone = rows_where(pool.names, lambda name: ids.get(name) in stored)
    for column in (pool.texts, *pool.fields.values()):
        erased = rows_where(column, lambda cell: is_placeholder(scrubber.value(cell)))
        gone |= erased & ((pool.texts.codes == MISSING) | (column is pool.texts))
    return replace(
        pool,
        names=pool.names.take(~gone).compact(),
        texts=pool.texts.take(~gone),
        groups=pool.groups.take(~gone),
        fields={name: column.take(~gone) for name, column in pool.fields.items()},
        unshown={name: column.take(~gone) for name, column in pool.unshown.items()},
    )


def still_whole(study: StoredStudy, objects: Ints) -> Ints:
    """Keep the stored objects that can be labelled again, since they were not erased."""
    if not study.scrubber:
        return objects
    shown = (
        [content.text] if content.text else [name, *content.fields.values()]
        for name, content in zip(study.names(objects), study.contents(objects), strict=True)
    )
    whole = objects.compress([not any(map(is_placeholder, one)) for one in shown])
    return whole.compress(~np.isin(whole, study.scrubber.objects))
