"""The CSV that `annolab export labels` writes."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from annolab.core.answers import Answer
from annolab.core.columns import MISSING, Column, Floats, Mask, recode
from annolab.core.kinds import is_kind, kind_of
from annolab.core.options.reading import ReadOptions
from annolab.core.setup import FIELD_PREFIX, ID_SCOPES, SETUP_COLUMN, Setup
from annolab.core.text import number, quoted
from annolab.ingest.cells import plain_number
from annolab.ingest.files.delimited import read_delimited
from annolab.ingest.files.sheet import Sheet
from annolab.ingest.files.sources import Source
from annolab.ingest.grouping import combined, first_row, rows_where
from annolab.ingest.raw import RawTable, RowKind
from annolab.ingest.times import parse_times

name = "annolab"
_NEEDED = ("round", "question", "object", "reviewer", "label")
_OTHERS = (
    *("type", "model", "note", "time", "created", "revised_time", "duration", "annotation_id"),
    *("prefilled", "deleted", "gold_by"),
)
_OF_OBJECTS = ("id_scope", "text", "group", SETUP_COLUMN)
# A changed or late label never counts in a file's own figures; a store takes it in afterwards.
_KINDS = {
    "label": RowKind.LABEL,
    "revised": RowKind.SUPERSEDED,
    "ruling": RowKind.RULING,
    "gold": RowKind.GOLD,
}
_HEADER = re.compile(rf'[^\n{{\0]*[,;\t]"?{SETUP_COLUMN}"?[,;\t\r\n]'.encode())
_AGAIN = "Export it again: annolab export labels -o FILE"


def recognises(source: Source) -> bool:
    """Say whether a file's header has the column that only annolab writes."""
    return bool(_HEADER.match(source.head))


def read(sources: Sequence[Source], options: ReadOptions) -> RawTable:
    """Read one export, or several of the same store."""
    sheets = [read_delimited(source, options) for source in sources]
    setups = list(map(_setup, sheets))
    setup = Setup(
        rounds={key: value for setup in setups for key, value in setup.rounds.items()},
        codebooks=max((setup.codebooks for setup in setups), key=len),
        categories={key: value for setup in setups for key, value in setup.categories.items()},
    )
    raw = RawTable.concat([table for sheet in sheets for table in _tables(sheet, options)])
    infos = {q: info for round_ in setup.rounds.values() for q, info in round_.questions.items()}
    types = {question: info.type for question, info in infos.items() if kind_of(info.type).ordered}
    return replace(
        raw, setup=setup, categories=setup.categories, types={**types, **raw.types}, none_apply=True
    )


def _column(sheet: Sheet, header: str) -> Column[str]:
    if header not in sheet.header:
        return Column.constant(None, len(sheet))
    return sheet.columns[sheet.header.index(header)]


def _setup(sheet: Sheet) -> Setup:
    if lacking := [header for header in _NEEDED if header not in sheet.header]:
        raise sheet.place.error(f"This export has lost its column {quoted(lacking)}.", _AGAIN)
    cells = _column(sheet, SETUP_COLUMN)
    if not cells.values:
        cause = (
            f"The row that fills {SETUP_COLUMN} is gone, and with it the codebooks and the order."
        )
        raise sheet.place.error(cause, f"Keep that cell, or give --format table. {_AGAIN}")
    try:
        return Setup.from_json(cells.values[0])
    except ValueError:
        row = first_row(cells, cells.values[0])
        raise sheet.error(row, f"The cell under {SETUP_COLUMN} is damaged.", _AGAIN) from None


def _tables(sheet: Sheet, options: ReadOptions) -> list[RawTable]:
    """Make a table of the filled cells of each column of answers."""
    tables = []
    for header, kind in _KINDS.items():
        filled = _column(sheet, header).codes != MISSING
        if filled.any() or kind == RowKind.LABEL:
            tables.append(_table(sheet if filled.all() else sheet.take(filled), header, options))
    return tables


def _table(sheet: Sheet, header: str, options: ReadOptions) -> RawTable:
    def cells(title: str) -> Column[str]:
        return _column(sheet, title)

    def times(title: str) -> Floats | None:
        column = cells(title)
        return parse_times(column, options.time_format, sheet.error) if column.values else None

    def flagged(title: str) -> Mask:
        return rows_where(cells(title), lambda cell: cell.strip().upper() == "TRUE")

    kind, size, scopes = _KINDS[header], len(sheet), cells("id_scope")
    typed = combined([cells("question"), cells("type")], lambda *pair: pair).values
    seconds = [number(plain_number(cell)) for cell in cells("duration").values]
    fields = [title for title in sheet.header if title.startswith(FIELD_PREFIX)]
    known = {*_NEEDED, *_KINDS, *_OTHERS, *_OF_OBJECTS, *fields}
    reach = [ID_SCOPES.index(cell) + 1 if cell in ID_SCOPES else 0 for cell in scopes.values]
    return RawTable(
        format=name,
        places=Column.constant(sheet.place, size),
        positions=sheet.positions,
        objects=cells("object"),
        id_scopes=np.maximum(recode(scopes.codes, reach), 0) if reach else None,
        reviewers=cells("reviewer"),
        questions=cells("question"),
        answers=_answers(sheet, header),
        kinds=np.full(size, kind, np.int8) if kind else None,
        rounds=cells("round"),
        texts=cells("text"),
        groups=cells("group"),
        notes=cells("note"),
        annotation_ids=cells("annotation_id"),
        prefills=cells("prefilled"),
        authors=cells("gold_by") if kind == RowKind.GOLD else None,
        deleted=flagged("deleted") if kind == RowKind.LABEL and "deleted" in sheet.header else None,
        times=times("revised_time" if header == "revised" else "time"),
        created=times("created"),
        durations=np.array([*seconds, None], float)[cells("duration").codes] if seconds else None,
        fields={title.removeprefix(FIELD_PREFIX): cells(title) for title in fields},
        models=frozenset(cells("reviewer").take(flagged("model")).compact().values),
        types={str(question): said for question, said in typed if said and is_kind(said)},
        used_columns=tuple(title for title in sheet.header if title in known),
        ignored_columns=tuple(title for title in sheet.header if title not in known),
    )


def _answers(sheet: Sheet, header: str) -> Column[Answer]:
    column = _column(sheet, header)

    def answer(cell: str | None, kind: str | None) -> Answer | None:
        if cell is None or kind is None:
            return cell
        try:
            found: Answer = kind_of(kind).from_cell(cell)
        except ValueError as error:
            cause = f"{quoted([cell])} is not an answer of type {kind}."
            raise sheet.error(first_row(column, cell), cause, str(error)) from None
        return found

    return combined([column, _column(sheet, "type")], answer)
