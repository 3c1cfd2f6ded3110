"""Storing the decisions that a sheet has beside its labels."""

from collections.abc import Sequence

from annolab.model.columns import Ints
from annolab.model.study import Ruling
from annolab.model.table import SheetRuling
from annolab.store.rulings import add_rulings, read_ruling_columns
from annolab.store.study import StoredStudy


def record_rulings(
    study: StoredStudy, found: Sequence[SheetRuling], objects: Ints, batch_id: int
) -> int:
    """Store and count those that no earlier copy of the sheet brought."""
    wanted: dict[tuple[str, str], list[Ruling]] = {}
    for one, object_id in zip(found, objects.tolist(), strict=True):
        wanted.setdefault((one.round_name, one.question), []).append(
            Ruling.of_sheet(one, object_id)
        )
    added = 0
    for key, rulings in wanted.items():
        rq = study.catalogue.ensure(*key)
        stored = read_ruling_columns(study.connection, [rq])
        columns = stored.objects.tolist(), stored.answers.to_list(), stored.is_gold.tolist()
        had = set(zip(*columns, strict=True))
        new = [r for r in rulings if (r.object_id, r.answer, r.cause == "gold") not in had]
        add_rulings(study.connection, rq, new, batch_id)
        added += len(new)
    return added
