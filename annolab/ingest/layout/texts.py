"""A table of ids and texts beside the tables of labels, as span studies often have."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from annolab.core.answers import DEFAULT_QUESTION
from annolab.core.columns import Column
from annolab.core.options.reading import ReadOptions
from annolab.core.text import quoted
from annolab.ingest.cells import tidied
from annolab.ingest.files.sheet import Sheet
from annolab.ingest.grouping import filled_from
from annolab.ingest.headers import role_of
from annolab.ingest.raw import RawTable, RowKind


def split_off_texts(sheets: list[Sheet], options: ReadOptions) -> tuple[list[Sheet], list[Sheet]]:
    """Part the sheets of labels from those that hold only an id and a text."""
    texts = [sheet for sheet in sheets if _is_texts(sheet, options)]
    return [sheet for sheet in sheets if not _is_texts(sheet, options)], texts


def _is_texts(sheet: Sheet, options: ReadOptions) -> bool:
    if len(sheet.header) != 2 or set(sheet.header) & {*options.label_column, *options.wide}:
        return False
    name, text = sheet.header
    return (name in options.object_column or role_of(name) == "object") and role_of(text) == "text"


def texts_alone(sheets: Sequence[Sheet]) -> RawTable:
    """Give each text a row that answers nothing."""
    ids, texts = (Column.concat([sheet.columns[i] for sheet in sheets]) for i in (0, 1))
    nothing: Column[Any] = Column.constant(None, len(ids))
    return RawTable(
        format="table",
        places=Column.concat([Column.constant(sheet.place, len(sheet)) for sheet in sheets]),
        positions=np.concatenate([sheet.positions for sheet in sheets]),
        objects=ids,
        texts=texts,
        reviewers=nothing,
        questions=Column.constant(DEFAULT_QUESTION, len(ids)),
        answers=nothing,
        kinds=np.full(len(ids), RowKind.GOLD, np.int8),
        used_columns=tuple(sheets[0].header),
    )


def with_texts(raw: RawTable, sheets: Sequence[Sheet]) -> RawTable:
    """Give their objects' texts to the rows that have none."""
    if not sheets:
        return raw
    texts: dict[str, str] = {}
    for sheet in sheets:
        rows = zip(tidied(sheet.columns[0]).to_list(), sheet.columns[1].to_list(), strict=True)
        for row, (name, text) in enumerate(rows):
            if name and text and texts.setdefault(name, text) != text:
                raise sheet.error(row, f"The id {quoted([name])} has two texts.", "Keep one.")
    found = tidied(raw.objects).map(texts.get)
    if not found.values:
        cause = "This holds ids and texts, and none of its ids has a label."
        raise sheets[0].place.error(cause, "Check that both files use the same ids.")
    names = quoted(sheet.place.short_name for sheet in sheets)
    raw = replace(raw, texts=found if raw.texts is None else filled_from(raw.texts, found))
    return raw.remark(f"Texts were taken from {names}.")
