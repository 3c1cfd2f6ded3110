"""Holding new answers against the contents that earlier batches stored."""

import numpy as np

from annolab.core.columns import MISSING, Ints
from annolab.core.errors import InputError
from annolab.core.kinds import kind_of
from annolab.core.study import Study
from annolab.core.table import LabelTable
from annolab.ingest.grouping import rows_where


def check_stored_texts(study: Study, table: LabelTable, object_ids: Ints) -> None:
    """Refuse an answer that the stored text cannot hold. `object_ids` has each label's object."""
    labels = table.labels
    for question, info in table.questions.items():
        if not (kind := kind_of(info.type)).checks_content:
            continue
        asked = rows_where(labels.questions, question.__eq__)
        rows = np.flatnonzero(asked & (labels.answers.codes != MISSING))
        ids, places = np.unique(object_ids[rows], return_inverse=True)
        contents = study.contents(ids)
        texts = table.objects.texts.take(labels.objects[rows]).to_list()
        for row, place, text in zip(rows.tolist(), places.tolist(), texts, strict=True):
            if text == contents[place].text:
                continue  # it was checked when it was read
            answer, name = labels.answers.at(row), table.objects.names[labels.objects[row]]
            if problem := kind.misfit(answer, name, contents[place], text, stored=True):
                file, line = table.locate(row)
                raise InputError(*problem, file=file, line=line)
