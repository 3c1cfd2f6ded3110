"""The images, audio and video that an object names."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from annolab.core.table import Content

_SUFFIXES = {
    "image": (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp", ".svg"),
    "audio": (".mp3", ".wav", ".ogg", ".oga", ".opus", ".flac", ".m4a", ".aac"),
    "video": (".mp4", ".webm", ".mov"),
}
MEDIA_TYPES = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes}
_ORIGIN = re.compile(r"https?://[a-z0-9.-]+(:[0-9]{1,5})?(?=[/?#]|\Z)", re.IGNORECASE)
_LONGEST = 2_000


class Media(NamedTuple):
    """A file or a web address."""

    medium: str  # image, audio or video
    source: str  # as the object spells it
    path: str
    origin: str | None  # the scheme, host and port, if they are plain enough for a policy


def media_named(name: str, content: Content) -> list[Media]:
    """Find the files and addresses in an object's text and fields, or else in its id."""
    values = {content.text or "": ""} | {cell: header for header, cell in content.fields.items()}
    found = {one.path: one for value, header in values.items() if (one := _media(value, header))}
    return list(found.values()) or list(filter(None, [_media(name, "")]))


def _media(value: str, header: str) -> Media | None:
    value = value.strip()
    if len(value) > _LONGEST or "\n" in value:
        return None
    origin = found[0] if (found := _ORIGIN.match(value)) else None
    path = unquote(re.split("[?#]", value)[0] if origin else value.rpartition("?d=")[2])
    by_header = next((kind for kind in _SUFFIXES if origin and kind in header.lower()), None)
    kind = MEDIA_TYPES.get(PurePosixPath(path).suffix.lower(), by_header)
    return Media(kind, value, path, origin) if kind else None
