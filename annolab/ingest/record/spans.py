"""Holding new spans against the texts that earlier batches stored."""

import numpy as np

from annolab.core.columns import Ints
from annolab.core.errors import InputError
from annolab.core.spans import OFFSETS, overrun, reaches, room_in, shifted
from annolab.core.study import Study
from annolab.core.table import LabelTable
from annolab.core.text import quoted


def check_stored_texts(study: Study, table: LabelTable, object_ids: Ints) -> None:
    """Refuse a span that the stored text cannot hold. `object_ids` has each label's object."""
    if not any(info.type == "spans" for info in table.questions.values()):
        return
    labels, ends = table.labels, reaches(table.labels.answers)
    rows = np.flatnonzero(ends)
    ids, places = np.unique(object_ids[rows], return_inverse=True)
    contents = study.contents(ids)
    texts = table.objects.texts.take(labels.objects[rows]).to_list()
    for row, place, text in zip(rows.tolist(), places.tolist(), texts, strict=True):
        stored = contents[place]
        if text == stored.text:
            continue  # it was checked when it was read
        answer, name = labels.answers.at(row), table.objects.names[labels.objects[row]]
        if ends[row] > (room := room_in(stored.text, stored.fields.values())):
            cause, remedy = overrun(answer, name, room), OFFSETS
        elif shifted(answer, text, stored.text):
            cause = (
                f"The text of {quoted([name])} is spaced differently from the stored one, so the "
                "same offsets are other characters."
            )
            remedy = "Give the spans on the text as it was first loaded."
        else:
            continue
        file, line = table.locate(row)
        raise InputError(cause, remedy, file=file, line=line)
