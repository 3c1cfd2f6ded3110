"""Finding an export's files, and reading JSON records from them within the limits."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from annolab.core.errors import InputError
from annolab.core.options.reading import ReadOptions
from annolab.ingest.files.json_values import json_batches
from annolab.ingest.files.sources import Source
from annolab.ingest.limits import too_deep, too_large

Record = dict[str, Any]
_CHUNK = 1 << 16
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_STEP = np.zeros(256, dtype=np.int8)
_STEP[list(b"[{")], _STEP[list(b"]}")] = 1, -1
# A browser can cut an emoji in two. Whole pairs and escaped backslashes are matched to be kept.
_HALF_EMOJI = re.compile(r"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w", re.IGNORECASE)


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
