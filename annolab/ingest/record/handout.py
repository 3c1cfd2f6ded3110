"""Recording a round before it has labels: its objects, and who is to label which."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from annolab.core.columns import Column, Ints
from annolab.core.table import Content, Labels, LabelTable, Objects, Reading
from annolab.core.text import natural_key
from annolab.ingest.cleaning.names import storable
from annolab.ingest.record.erased_input import scrub_objects, scrub_record
from annolab.ingest.record.label_cache import LabelCache
from annolab.ingest.record.objects import place_objects
from annolab.ingest.record.receipt import receipt_of
from annolab.store.assignments import add_sheet
from annolab.store.batches import CHECKS, add_batch, next_batch_id
from annolab.store.study import StoredStudy


def record_handout(
    study: StoredStudy,
    round_name: str,
    codebook_id: int,
    objects: Sequence[tuple[str, Content]],
    sheets: Mapping[str, Ints],
    checks: Sequence[int],
    layout: Mapping[str, object],
) -> None:
    """Store a batch with no labels. The sheets and `checks` list places in `objects`."""
    batch = next_batch_id(study.connection)
    study.catalogue.open_rounds([round_name], codebook_id)
    # Stored in order of name, which the data set then has too.
    order = sorted(range(len(objects)), key=lambda place: natural_key(objects[place][0]))
    table = _unlabelled(round_name, [objects[place] for place in order])
    if study.scrubber:
        table = scrub_objects(table, study.scrubber)
    ids = place_objects(LabelCache(study), table, batch, update_text=False).labels[
        np.argsort(order)
    ]
    round_id = study.catalogue.round_id(round_name)
    people = study.roster.enrol(list(sheets))
    for reviewer_id, rows in zip(study.roster.ids[people].tolist(), sheets.values(), strict=True):
        add_sheet(study.connection, batch, round_id, reviewer_id, ids[rows])
    receipt = replace(receipt_of(table), batch=batch, objects=len(ids), reviewers=tuple(sheets))
    options = {"round": round_name, **layout, CHECKS: {str(round_id): ids[list(checks)].tolist()}}
    record = {"files": [], "options": options, "receipt": receipt.to_dict()}
    add_batch(study.connection, **scrub_record(record, study.scrubber))
    study.catalogue.reload()


def _unlabelled(round_name: str, objects: Sequence[tuple[str, Content]]) -> LabelTable:
    """Make the table of a file that has these objects, and a blank for each."""
    names, contents = zip(*objects, strict=True)
    none: Column[str] = Column.constant(None, len(names))
    fields = dict.fromkeys(name for content in contents for name in content.fields)
    return LabelTable(
        labels=Labels(
            rounds=Column.constant(round_name, len(names)),
            questions=none,
            objects=np.arange(len(names), dtype=np.int32),
            reviewers=none,
            answers=Column.constant(None, len(names)),
        ),
        objects=Objects(
            names=list(names),
            scopes=none,
            anonymous=np.zeros(len(names), bool),
            texts=storable(Column.of(content.text for content in contents)),
            groups=storable(Column.of(content.group for content in contents)),
            fields={f: storable(Column.of(c.fields.get(f) for c in contents)) for f in fields},
        ),
        questions={},
        reading=Reading(format="handed out"),
    )
