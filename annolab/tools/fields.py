"""An export's fields: which is the text, which an option names, and which are free text."""

import re
from collections.abc import Iterable, Mapping

import numpy as np

from annolab.core.columns import Column
from annolab.core.options import values
from annolab.core.options.reading import ReadOptions
from annolab.core.table import BOOKKEEPING, ROUND_FIELD, TEXT_FIELD
from annolab.core.text import fold
from annolab.ingest.cells import MOST_CATEGORIES, shortened
from annolab.ingest.patterns import matching

OWN_ID = "annolab_id"
_TEXT_FIELDS = ("text", "content", "html", "image", "audio", "video", "url")
_URL_QUERY = re.compile(r"(://[^\s\"'<>?]{1,2000})\?([^\s\"'<>\\]+)")
_SIGNATURE = re.compile(
    r"(^|[&;])([\w.-]{0,30}(signature|token|credential|accesskeyid|api_?key)|sig|hmac|key|auth)=",
    re.IGNORECASE,
)
_NOTE_NAME = re.compile(r"(.*[\W_])?(note|comment|remark|feedback)s?")
_PROSE_NAME = re.compile(r"reason|rationale|expla|justif|why|descri|other|text")
_LONGEST_ID = 200
_PHRASE_WORDS = 1.5  # on average; many different single words may still be categories
_SENTENCE_WORDS = 5  # on average; categories are shorter


def without_credentials(text: str) -> str:
    """Drop the query of signed URLs, which grants access and differs in every export.

    >>> without_credentials("https://a.example/1.jpg?Expires=5&Signature=x https://a.example/?v=2")
    'https://a.example/1.jpg https://a.example/?v=2'
    """
    if "?" not in text or "://" not in text:
        return text
    return _URL_QUERY.sub(lambda url: url[1] if _SIGNATURE.search(url[2]) else url[0], text)


def text_field(fields: Mapping[str, Column[str]]) -> str | None:
    """Choose the field to show as the text: one named so, or else the one that says most."""
    own = (OWN_ID, ROUND_FIELD, *BOOKKEEPING)
    filled = {
        key: cells for key, cells in fields.items() if cells.values and not key.startswith(own)
    }
    for name in (*(fields[TEXT_FIELD].values if TEXT_FIELD in fields else ()), *_TEXT_FIELDS):
        if name in filled:
            return name
    # An id is no text: it would make objects of two projects look alike, or one look changed.
    lengths = {
        name: int(np.fromiter(map(len, column.values), np.int64).sum())
        for name, column in sorted(filled.items())
        if not re.search(r"(^|[_ .-])(id|key)$", name, re.IGNORECASE)
        and any(re.search(r"[^\w-]", value) or not value.isascii() for value in column.values)
    }
    return max(lengths, key=lengths.__getitem__, default=None)


def matches(name: str, patterns: Iterable[str]) -> bool:
    """Say whether an option names a field, outright, in a list or with a glob."""
    return any(
        matching(part, [name]) for whole in patterns for part in {whole, *values.names(whole)}
    )


def names_field(name: str, options: ReadOptions) -> bool:
    """Say whether an option gives a data field a role, as `KEY` or as `data.KEY`."""
    single = (
        options.reviewer_column,
        options.round_column,
        options.group_column,
        options.time_column,
    )
    patterns = [*options.object_column, *options.text_column, *filter(None, single)]
    patterns += options.option_columns
    patterns += [column.removesuffix("!").strip() for column, _ in options.where]
    return matches(name, {pattern.removeprefix("data.") for pattern in patterns})


def named_columns(header: Iterable[str], options: ReadOptions) -> list[str]:
    """List the tool's own columns that an option names, and that must therefore be fields."""
    return [name for name in header if names_field(name, options)]


def id_of_fields(fields: Mapping[str, str]) -> str | None:
    """Make an id of what was shown, for an export without ids."""
    whole = " | ".join(without_credentials(cell) for _, cell in sorted(fields.items()) if cell)
    return shortened(whole, _LONGEST_ID) or None


def is_note_name(name: str) -> bool:
    """Say whether a field is called a note or a comment."""
    return bool(_NOTE_NAME.fullmatch(fold(name)))


def is_free_text(name: str, counts: Mapping[str, int]) -> bool:
    """Judge a field by its name and by how often each of its values occurs.

    >>> is_free_text("why", {"Too vague": 1, "Sarcasm": 1}), is_free_text("why", {"Vague": 9})
    (True, False)
    """
    if is_note_name(name):
        return True
    if 2 * sum(count == 1 for count in counts.values()) <= len(counts):
        return False
    words = sum(len(text.split()) for text in counts) / len(counts)
    many = len(counts) > MOST_CATEGORIES and words > _PHRASE_WORDS
    return many or words >= _SENTENCE_WORDS or bool(_PROSE_NAME.search(fold(name)))
