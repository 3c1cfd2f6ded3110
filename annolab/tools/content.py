"""An object's data: which field is its text, and keeping credentials out of it."""

import re
from collections.abc import Mapping

import numpy as np

from annolab.core.columns import Column

OWN_ID = "annolab_id"
_TEXT_FIELDS = ("text", "content", "html", "image", "audio", "video", "url")
_URL_QUERY = re.compile(r"(://[^\s\"'<>?]{1,2000})\?([^\s\"'<>\\]+)")
_SIGNATURE = re.compile(
    r"(^|[&;])([\w.-]{0,30}(signature|token|credential|accesskeyid|api_?key)|sig|hmac|key|auth)=",
    re.IGNORECASE,
)


def unsigned(text: str) -> str:
    """Drop the query of signed URLs, which grants access and differs in every export.

    >>> unsigned("https://a.example/1.jpg?Expires=5&Signature=x https://a.example/?v=2")
    'https://a.example/1.jpg https://a.example/?v=2'
    """
    if "?" not in text or "://" not in text:
        return text
    return _URL_QUERY.sub(lambda url: url[1] if _SIGNATURE.search(url[2]) else url[0], text)


def text_field(fields: Mapping[str, Column[str]]) -> str | None:
    """Choose the field to show as the text: one named so, or else the one that says most."""
    filled = {name: column for name, column in fields.items() if column.values and name != OWN_ID}
    for name in _TEXT_FIELDS:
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
