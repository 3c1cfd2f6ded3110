"""Reading an export's files: JSON records, tables, and the files that lie beside them."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from annolab.core.columns import MISSING
from annolab.core.errors import InputError
from annolab.core.options.reading import ReadOptions
from annolab.core.text import quoted
from annolab.ingest.files.delimited import CUT_SHORT, read_delimited
from annolab.ingest.files.json_values import json_batches
from annolab.ingest.files.sheet import Sheet
from annolab.ingest.files.sources import Source
from annolab.ingest.limits import too_deep, too_large
from annolab.ingest.patterns import header_key
from annolab.tools.submissions import Format

Record = dict[str, Any]
_CHUNK = 1 << 16
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_STEP = np.zeros(256, dtype=np.int8)
_STEP[list(b"[{")], _STEP[list(b"]}")] = 1, -1
# A browser can cut an emoji in two. Whole pairs and escaped backslashes are matched to be kept.
_HALF_EMOJI = re.compile(r"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w", re.IGNORECASE)
T = TypeVar("T")


def folders(source: Source) -> tuple[str, ...]:
    """Return the folders that hold a file, outermost first, however its path was typed."""
    return Path(os.path.abspath(source.path)).parts[:-1] if source.path else source.parts[:-1]


def beside(source: Source, given: Mapping[tuple[str, ...], Source], *names: str) -> Source | None:
    """Find a file from a source's folder: on disk, or among those `given`, by their `parts`."""
    if source.path and (path := source.path.parent.joinpath(*names)).is_file():
        return Source(name="/".join((*source.parts[:-1], *names)), opener=lambda: path.open("rb"))
    return given.get((*source.parts[:-1], *names))


def records(source: Source, options: ReadOptions) -> Iterator[tuple[int, Record]]:
    """Yield each record with the line on which it starts."""
    for batch in json_batches(_chunks(source, options), source.name, options.limits):
        for line, record in zip(batch.lines, batch.values, strict=True):
            if not isinstance(record, dict):
                cause = "It holds something other than JSON records."
                raise InputError(cause, "Export it again.", file=source.name, line=line)
            yield line, record


def parse_cell(cell: str, options: ReadOptions) -> Any:
    """Read a table's cell as JSON if it is a list or a record; otherwise it is text."""
    if not cell.startswith(("[", "{")):
        return cell
    try:
        parsed = json.loads(_without_halves(cell))
    except ValueError:
        return cell
    except RecursionError:
        raise InputError(*too_deep(options.limits)) from None
    _Nesting(options).follow(cell.encode())
    return parsed


def _chunks(source: Source, options: ReadOptions) -> Iterator[str]:
    """Yield the file in chunks that end at a quote and so never inside an escape."""
    nesting, rest = _Nesting(options, source.name), ""
    with source.open_text(options.encoding) as stream:
        while True:
            more = stream.read(min(_CHUNK, options.limits.cell_bytes))
            end = more.rfind('"') + 1
            if more and not end:
                rest += more
                nesting.check_size(len(rest))
                continue
            text, rest = rest + more[:end], more[end:]
            if chunk := _without_halves(text):
                nesting.follow(chunk.encode())
                yield chunk
            if not more:
                return


def _without_halves(text: str) -> str:
    if "\\" in text and ("\\ud" in text or "\\uD" in text):
        return _HALF_EMOJI.sub(lambda match: match[1] or "\\ufffd", text)
    return text


class _Nesting:
    """Follows depth and the length of strings across chunks, before a parser spends memory."""

    def __init__(self, options: ReadOptions, file: str | None = None) -> None:
        self._options = options
        self._file = file
        self._depth = 0
        self._quotes = 0
        self._since_quote = 0

    def follow(self, chunk: bytes) -> None:
        if b"\\" in chunk:
            chunk = chunk.replace(b"\\\\", b"_").replace(b'\\"', b"_")
        first = chunk.find(b'"')
        self._since_quote += len(chunk) if first < 0 else first
        self.check_size(self._since_quote)
        if first >= 0:
            self._since_quote = len(chunk) - chunk.rfind(b'"') - 1
        marks = np.frombuffer(chunk.translate(None, _NOT_STRUCTURE), dtype=np.uint8)
        brackets = np.flatnonzero(marks != ord('"'))
        outside = brackets[(brackets - np.arange(len(brackets)) + self._quotes) & 1 == 0]
        depths = self._depth + np.cumsum(_STEP[marks[outside]])
        self._quotes += len(marks) - len(brackets)
        if len(depths):
            if depths.max() > self._options.limits.json_depth:
                raise InputError(*too_deep(self._options.limits), file=self._file)
            self._depth = int(depths[-1])

    def check_size(self, size: int) -> None:
        if size > self._options.limits.cell_bytes:
            raise InputError(*too_large(self._options.limits), file=self._file)


def load_sheet(
    source: Source,
    options: ReadOptions,
    tool: Format,
    needed: Sequence[str],
    known: Sequence[str] = (),
) -> Sheet:
    """Read a CSV or TSV file that must have some columns.

    The `known` names, and the prefixes among them, get back the tool's own spelling.
    """
    sheet = read_delimited(source, options)
    sheet = replace(sheet, header=[_tool_header(name, known) for name in sheet.header])
    if lacking := [name for name in needed if name not in sheet.header]:
        cause = f"This is not a {tool.title} export: it has no column {quoted(lacking)}."
        raise sheet.place.error(cause, tool.export)
    if repeated := {name for name in sheet.header if name and sheet.header.count(name) > 1}:
        raise sheet.place.error(f"It has two columns {quoted(sorted(repeated))}.", tool.export)
    if len(sheet) and _is_cut_short(sheet, source.read_text(options.encoding)):
        raise sheet.error(len(sheet) - 1, *CUT_SHORT)
    return sheet


def _tool_header(name: str, known: Sequence[str]) -> str:
    for own in known:
        if not own.endswith((".", ":")):
            if header_key(name.replace(":", "")) == header_key(own.replace(":", "")):
                return own
        elif prefix := re.match(rf"{own[:-1]}[.:_ ] ?", name, re.IGNORECASE):
            return own + name[prefix.end() :]
    return name


def _is_cut_short(sheet: Sheet, text: str) -> bool:
    """Say whether the last row stops earlier than the others, or inside a quotation."""
    if text.endswith(("\n", "\r")):
        return False
    filled = np.array([column.codes != MISSING for column in sheet.columns])
    always = np.flatnonzero(filled[:, :-1].all(axis=1))
    stops_early = len(sheet) > 1 and len(always) > 0 and not filled[always[-1] :, -1].any()
    return stops_early or text.count('"') % 2 == 1


def cells_with_prefix(prefix: str, row: Mapping[str, T]) -> dict[str, T]:
    """Return the cells whose columns begin with a prefix, by the rest of the name."""
    return {name[len(prefix) :]: cell for name, cell in row.items() if name.startswith(prefix)}


def seconds(cell: str | None) -> float | None:
    """Read a duration, which a spreadsheet may have saved with a decimal comma."""
    try:
        return float(cell.replace(",", ".")) if cell else None
    except ValueError:
        return None
