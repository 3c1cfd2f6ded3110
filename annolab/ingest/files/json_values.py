"""Decoding the items of a JSON array, or values that follow one another as in JSON Lines.

The standard library decodes each value, so that a large export is never held whole.
"""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise, repeat
from typing import Any, NamedTuple

from annolab.core.errors import InputError
from annolab.core.options.limits import Limits
from annolab.core.text import quoted
from annolab.ingest.limits import too_deep

_BATCH = 2_000  # values; few enough to stay in the processor's cache
_SPACE = r"[ \t\r\n\ufeff]*+"
# What may lie before a value. A group matches if that value is in an array.
_OUTSIDE = re.compile(rf"(?:{_SPACE}\[{_SPACE}\])*+{_SPACE}(\[{_SPACE})?")
_INSIDE = re.compile(rf"{_SPACE}(?:(,){_SPACE}|\]{_OUTSIDE.pattern}|(\Z))")
_AGAIN = "Mend it or, if it was cut short, export it again."


class Batch(NamedTuple):
    """Some values, and the line on which each starts. Lines are counted only on request."""

    values: list[Any]
    lines: Iterator[int]


class _RepeatedKeyError(Exception):
    pass


def json_batches(
    chunks: Iterable[str], file: str, limits: Limits, *, unique_keys: bool = False
) -> Iterator[Batch]:
    """Decode a text whose chunks, but for the last, each end with a quotation mark.

    >>> [batch.values for batch in json_batches(['[{"a"', ': 1}, 2] {"b": 3}'], "x", Limits())]
    [[{'a': 1}, 2, {'b': 3}]]
    """
    decoder = json.JSONDecoder(object_pairs_hook=_with_unique_keys if unique_keys else None)
    return _Decoding(iter(chunks), file, limits, decoder).batches()


def _with_unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        keys = sorted(key for key, _ in pairs)
        raise _RepeatedKeyError(quoted({a for a, b in pairwise(keys) if a == b}, 1))
    return record


class _Decoding:
    """Holds the text that is not yet decoded, and reads more when a value runs past its end."""

    def __init__(
        self, chunks: Iterator[str], file: str, limits: Limits, decoder: json.JSONDecoder
    ) -> None:
        self._chunks, self._file, self._limits, self._decoder = chunks, file, limits, decoder
        self._text = ""
        self._at = 0
        self._line = 1  # of `_at`
        self._line_end = "\n"
        self._gap = _OUTSIDE

    def batches(self) -> Iterator[Batch]:
        while self._read_more():
            while (batch := self._batch()).values:
                yield batch
        gap = self._gap.match(self._text, self._at)
        if gap and (gap.lastindex or gap.end() < len(self._text)):
            raise self._error("This is not valid JSON (it ends too soon).", _AGAIN, gap.end())

    def _read_more(self) -> bool:
        """At least double what is left, so that a huge value is not begun again too often."""
        pieces, added = [], 0
        for chunk in self._chunks:
            pieces.append(chunk)
            if (added := added + len(chunk)) > len(self._text) - self._at:
                break
        if added:
            self._text, self._at = self._text[self._at :] + "".join(pieces), 0
            self._line_end = "\n" if "\n" in self._text else "\r"
        return added > 0

    def _batch(self) -> Batch:
        text, at, decode = self._text, self._at, self._decoder.raw_decode
        values, starts, start = [], [at], at
        try:
            for _ in range(_BATCH):
                if not (gap := self._gap.match(text, at)):
                    raise json.JSONDecodeError("Expecting ',' delimiter", text, start := at)
                value, at = decode(text, start := gap.end())
                self._gap = _INSIDE if gap.lastindex else _OUTSIDE
                values.append(value)
                starts.append(start)
        except json.JSONDecodeError as error:
            self._refuse_unless_unfinished(error, start)
        except _RepeatedKeyError as error:
            cause = f"A record holds the key {error} twice."
            raise self._error(cause, "Keep one.", start) from None
        except RecursionError:
            raise self._error(*too_deep(self._limits), start) from None
        except ValueError:
            cause, remedy = "A number has too many digits.", "Put it in quotation marks."
            raise self._error(cause, remedy, start) from None
        breaks = map(text.count, repeat(self._line_end), starts, starts[1:])
        lines = accumulate(breaks, initial=self._line)
        next(lines)
        self._at, self._line = at, self._line_of(at)
        return Batch(values, lines)

    def _refuse_unless_unfinished(self, error: json.JSONDecodeError, start: int) -> None:
        if error.pos < len(self._text) and not error.msg.startswith("Unterminated"):
            # What is missing at the end of a line is noticed only on the next.
            at = start + len(self._text[start : error.pos].rstrip())
            cause = f"This is not valid JSON ({error.msg.removesuffix(' at').lower()})."
            raise self._error(cause, _AGAIN, at) from None

    def _line_of(self, at: int) -> int:
        return self._line + self._text.count(self._line_end, self._at, at)

    def _error(self, cause: str, remedy: str, at: int) -> InputError:
        return InputError(cause, remedy, file=self._file, line=self._line_of(at))
