"""Cutting a file of separated values into blocks of whole rows, so that it is never held whole."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import IO

from annolab.core.errors import InputError
from annolab.core.options.limits import Limits
from annolab.core.options.reading import ReadOptions
from annolab.ingest.files.dialect import find_top
from annolab.ingest.files.quoting import ends_in_quotes, without_spaces_before_quotes

LARGEST_BLOCK = 1 << 30  # bytes; Arrow takes little more at a time
_BLOCK = 1 << 21  # characters; few enough to stay in the processor's cache
_BLOCK_PER_COLUMN = 1 << 14  # as each column of each block has a cost of its own
# Where files were joined, a byte-order mark would hide the quotation mark that opens a row.
_JOIN_MARK = re.compile(r'\ufeff(?<![^\r\n].)(?="[^"]|""[,;\t|])')


def longest_row(limits: Limits) -> int:
    """Bound a row, so that one endless cell is not read to its end."""
    return min(max(3 * limits.cell_bytes, _BLOCK), LARGEST_BLOCK // 4)


class Blocks:
    """A text stream as UTF-8, which Arrow reads. The first block begins with the file's top.

    A block stops short of a row's end only at the end of the file, or past `longest_row`.
    """

    def __init__(self, stream: IO[str], name: str, options: ReadOptions) -> None:
        self._stream, self._name = stream, name
        self._longest_row = longest_row(options.limits)
        first = self._lines(_BLOCK).removeprefix(BOM_UTF8)
        while first.isspace() and (more := self._lines(len(first))):
            first += more
        if not first or first.isspace():
            raise InputError("The file is empty.", "Export it again.", file=name)
        self.top = find_top(first, options)
        if self.top.is_spaced:
            # Until the spaces are gone, nothing says where a row ends: such a file is one block.
            first = without_spaces_before_quotes(first + self._lines(-1), self.top.separator)
            self.top = find_top(first, options)
        self._first = first

    def __iter__(self) -> Iterator[bytes]:
        block, size = self._first, max(_BLOCK, _BLOCK_PER_COLUMN * len(self.top.header))
        while block:
            yield self._to_end_of_row(block)
            block = self._lines(size)

    def _lines(self, size: int) -> bytes:
        """Read `size` characters, or all for -1, and then to the end of the line."""
        text = self._stream.read(size) + self._stream.readline(self._longest_row + 1)
        if "\0" in text:
            cause = "It holds NUL bytes, so it is not plain text."
            remedy = "Save it as CSV in UTF-8 or, if it is UTF-16, give --encoding utf-16-le."
            raise InputError(cause, remedy, file=self._name)
        if "\ufeff" in text:
            text = _JOIN_MARK.sub("", text)
        return text.encode(errors="replace")

    def _to_end_of_row(self, block: bytes) -> bytes:
        """Read on while a quoted cell is open."""
        parts, room = [block], self._longest_row
        is_open = ends_in_quotes(block, self.top.separator)
        while is_open and room >= 0 and (line := self._lines(0)):
            is_open = ends_in_quotes(line, self.top.separator, starts_in_quotes=True)
            parts.append(line)
            room -= len(line)
        return b"".join(parts)
