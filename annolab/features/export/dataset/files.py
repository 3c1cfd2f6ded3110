"""Writing a table of typed columns as CSV, XLSX, JSON Lines or Parquet."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from annolab.core.access import Access
from annolab.core.columns import Column
from annolab.render.files import FilePath, csv_lines, one_line_json, replacing, write_text

SUFFIXES = (".csv", ".xlsx", ".jsonl", ".parquet")


@dataclass(frozen=True, slots=True)
class Cells:
    """A column as text, and each of its values in JSON's types, if they are not that text."""

    text: Column[str]
    plain: list[Any] | None = None

    @staticmethod
    def of(column: Column[Any]) -> "Cells":
        """Take a column of numbers or truth values."""
        text = [str(value).upper().removesuffix(".0") for value in column.values]
        return Cells(Column(column.codes, text), column.values)

    @property
    def typed(self) -> Column[Any]:
        return self.text if self.plain is None else Column(self.text.codes, self.plain)

    @property
    def is_numeric(self) -> bool:
        return bool(self.plain) and all(type(value) in (int, float) for value in self.plain or ())


def write_table(path: FilePath, table: Mapping[str, Cells], access: Access) -> None:
    """Write the format that the file's suffix names."""
    suffix = Path(path).suffix.lower()
    if suffix == ".jsonl":
        write_text(path, _json_lines(table), access)
    elif suffix == ".parquet":
        with replacing(path, access) as scratch:
            _write_parquet(scratch, table)
    elif suffix == ".xlsx":
        from annolab.render.workbooks import table_bytes  # loads XlsxWriter

        columns = ((c.typed if c.is_numeric else c.text).to_list() for c in table.values())
        data = table_bytes("Data", chain([list(table)], zip(*columns, strict=True)))
        with replacing(path, access) as scratch:
            scratch.write_bytes(data)
    else:
        texts = {name: cells.text for name, cells in table.items()}
        write_text(path, csv_lines(list(table), [texts], bare_numbers=True), access)


def _json_lines(table: Mapping[str, Cells]) -> Iterator[str]:
    members = []
    for name, cells in table.items():
        key, column = one_line_json(name), cells.typed
        spelt = [f"{key}: {one_line_json(value)}" for value in (*column.values, None)]
        members.append(map(spelt.__getitem__, column.codes.tolist()))
    return (f"{{{', '.join(row)}}}\n" for row in zip(*members, strict=True))


def _write_parquet(path: Path, table: Mapping[str, Cells]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    def array(cells: Cells) -> Any:
        # The shapes of answers such as spans vary, so they stay JSON.
        is_flat = all(not isinstance(value, dict) for value in cells.plain or ())
        column = cells.typed if is_flat else cells.text
        values = pa.array(column.values) if column.values else pa.array([], pa.string())
        return values.take(pa.array(column.codes, mask=column.codes < 0))

    pq.write_table(pa.table({name: array(cells) for name, cells in table.items()}), path)
