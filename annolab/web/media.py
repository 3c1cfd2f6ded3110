"""An object's images, audio and video: from the media folder, or from elsewhere on request."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from annolab.features.meeting.card import Card

_SUFFIXES = {
    "image": (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp", ".svg"),
    "audio": (".mp3", ".wav", ".ogg", ".oga", ".opus", ".flac", ".m4a", ".aac"),
    "video": (".mp4", ".webm", ".mov"),
}
_KINDS = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes}
_ORIGIN = re.compile(r"https?://[a-z0-9.-]+(:[0-9]{1,5})?(?=[/?#]|\Z)", re.IGNORECASE)
_LONGEST = 2_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Media:
    """Something that an object names. With neither `file` nor `origin`, it was not found."""

    kind: str
    source: str
    file: str | None  # within the media folder
    origin: str | None


def media_of(card: Card, folder: Path | None) -> list[Media]:
    """Find the files and addresses that an object's id, text and fields name."""
    values = {value.strip(): name for name, value in (("", card.name), ("", card.text or ""))}
    values |= {value.strip(): name.lower() for name, value in card.fields.items()}
    found: dict[str, Media] = {}
    for value, field in values.items():
        if len(value) > _LONGEST or "\n" in value:
            continue
        origin = origin_of(value)
        path = unquote(re.split("[?#]", value)[0] if origin else value.rpartition("?d=")[2])
        by_field = next((kind for kind in _SUFFIXES if origin and kind in field), None)
        if kind := _KINDS.get(PurePosixPath(path).suffix.lower(), by_field):
            file = _search(folder, path) or _search(folder, value)
            found.setdefault(
                file or value, Media(kind=kind, source=value, file=file, origin=origin)
            )
    return list(found.values())


def origin_of(address: str) -> str | None:
    """Return a web address's scheme, host and port, if they are plain enough for a policy."""
    found = _ORIGIN.match(address)
    return found[0] if found else None


def inside(folder: Path | None, name: str) -> Path | None:
    """Return a media file only if it really lies in the folder, once links are followed."""
    if folder is None:
        return None
    try:
        path = (folder / name).resolve()
        fits = path.is_relative_to(folder) and path.suffix.lower() in _KINDS and path.is_file()
    except (OSError, ValueError, RuntimeError):
        return None
    return path if fits else None


def _search(folder: Path | None, path: str) -> str | None:
    """Find a file by ever shorter endings of its path, since tools export their server's paths."""
    parts = [part for part in re.split(r"[/\\]", path) if part not in ("", ".")]
    if ".." in parts:
        return None
    endings = ("/".join(parts[start:]) for start in range(len(parts)))
    return next((ending for ending in endings if inside(folder, ending)), None)
