"""Turning values from a workbook, a JSON file or a frame into text, and tidying columns of it."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

import numpy as np

from annolab.core.columns import MISSING, Column
from annolab.core.text import INVISIBLE, fold, tidy
from annolab.ingest.grouping import combined

MOST_CATEGORIES = 25  # in a column that nothing but its contents marks as labels
# As `fold` spells them: what programs write for a blank, and what people may mean as one.
BLANKS = frozenset(
    {"nan", "null", "#n/a", "<na>", "#ref!", "#div/0!", "#value!", "#name?", "#num!", "#null!"}
)
DOUBTFUL = frozenset({"na", "n/a", "n.a.", "-", "--", "–", "—", "?", "."})
NO_ANSWER = BLANKS | DOUBTFUL
_DIGEST_CHARACTERS = 16
_RUN = 512
_FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}
_WIDE = re.compile("[\uff01-\uff5e]")
_EXPONENT = re.compile(r"[+-]?\d(\.\d+)?e[+-]\d\d?", re.ASCII | re.IGNORECASE)
_SEVERAL = (list, tuple, set, frozenset, np.ndarray)


def cell_text(value: Any) -> str | None:
    """Write a value as a person would have typed it; a blank is `None`.

    >>> [cell_text(value) for value in (7.0, 7.5, True, "", float("nan"), ["a", 1])]
    ['7', '7.5', 'TRUE', None, None, '["a", "1"]']
    """
    if value is None or isinstance(value, str):
        return value or None
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float):
        if value != value:
            return None
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    if isinstance(value, datetime | date | time):
        return value.isoformat()
    if isinstance(value, _SEVERAL):
        items = sorted(value, key=str) if isinstance(value, set | frozenset) else value
        value = [i if isinstance(i, list | dict) else cell_text(i) or "" for i in items]
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)
    return str(value)


def text_column(cells: Sequence[Any]) -> Column[str]:
    """Code cells of any type as text."""
    kinds = set(map(type, cells))
    if kinds <= {str, type(None)}:
        return without_blanks(Column.of(cells))
    # Lists cannot be keys, and True is the same key as 1.
    if kinds <= {str, type(None), int, float, date, datetime} or kinds <= {str, type(None), bool}:
        return without_blanks(Column.of(cells).map(cell_text))
    return without_blanks(Column.of(list(map(cell_text, cells))))


def without_blanks(column: Column[str]) -> Column[str]:
    """Make cells that hold only spaces missing."""
    if all(map(str.strip, column.values)):
        return column
    return column.map(lambda value: value if value.strip() else None)


def in_chunks(texts: list[str], between: str = "\n") -> Iterator[str]:
    """Join texts some hundreds at a time, to search them at the speed of one and copy few."""
    return (between.join(texts[start : start + _RUN]) for start in range(0, len(texts), _RUN))


def may_exceed(texts: list[str], limit: int) -> bool:
    """Say whether a text could take more bytes than the limit, going by its characters."""
    return 4 * max(map(len, texts), default=0) > limit


def tidied(column: Column[str]) -> Column[str]:
    """Trim and normalise ids and names, at almost no cost where there is nothing to do."""
    column = column.map(tidy if any(map(_is_untidy, in_chunks(column.values))) else str.strip)
    return column if all(column.values) else without_blanks(column)


def _is_untidy(text: str) -> bool:
    return not text.isascii() and (
        not unicodedata.is_normalized("NFC", text) or any(mark in text for mark in INVISIBLE)
    )


def to_half_width(text: str) -> str:
    """Turn the full-width letters and digits of East Asian keyboards into plain ones."""
    return text.translate(_FULL_WIDTH) if not text.isascii() and _WIDE.search(text) else text


def spelling_key(text: str) -> str:
    """Return the key that the ways of typing one name or label share.

    >>> {spelling_key(text) for text in ("Yes", "yes.", "ＹＥＳ")}, spelling_key("...")
    ({'yes'}, '...')
    """
    key = fold(to_half_width(text))
    return key[:-1] if key.endswith(".") and key[-2:-1].isalpha() else key


def plain_number(text: str) -> str:
    """Write out a number that a spreadsheet saved as `2.00E+00`."""
    return f"{Decimal(text).normalize():f}" if _EXPONENT.fullmatch(text) else text


def compound_id(columns: Sequence[Column[str]]) -> Column[str]:
    """Join the parts of an id with slashes."""
    if len(columns) == 1:
        return columns[0]
    parts: Column[tuple[str, ...]] = combined(
        [tidied(column) for column in columns],
        lambda *cells: tuple(cell or "" for cell in cells) if any(cells) else None,
    )
    names = parts.map("/".join)
    if len(names.values) == len(parts.values):
        return names
    # (a/b, c) and (a, b/c) are different objects.
    return parts.map(lambda p: "/".join(s.replace("%", "%25").replace("/", "%2F") for s in p))


def shortened(text: str, limit: int) -> str:
    """Make an id of a text, within `limit` bytes: its start, and a digest of it all."""
    whole = text.encode(errors="replace")
    if len(whole) <= limit:
        return text
    start = whole[: max(min(200, limit - _DIGEST_CHARACTERS - 4), 0)].decode(errors="ignore")
    return f"{start}… {hashlib.sha256(whole).hexdigest()[:_DIGEST_CHARACTERS]}"


def paragraphs(columns: Sequence[Column[str]]) -> Column[str] | None:
    """Join texts or notes that are kept in several columns."""
    if len(columns) < 2:
        return columns[0] if columns else None
    return combined(columns, lambda *cells: "\n\n".join(filter(None, cells)) or None)


def count_filled(column: Column[Any]) -> int:
    """Count the cells that are not blank."""
    return int(np.count_nonzero(column.codes != MISSING))
