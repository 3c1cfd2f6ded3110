"""Finding an object's images, audio and video in the media folder."""

import os
import re
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from annolab.core.table import Content
from annolab.features.meeting.media import MEDIA_TYPES, Media, media_named
from annolab.store.objects import all_objects
from annolab.store.study import StoredStudy

Parts = tuple[str, ...]
_AT_ONCE = 20_000  # objects


class Found(NamedTuple):
    """Something that an object names, and its file if the folder has it."""

    media: Media
    file: Path | None


class MediaFolder:
    """The folder given with `--media`, if any."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._named: dict[str, set[Parts]] = {}  # every path in the store, by its file's name

    def of(self, study: StoredStudy, name: str, content: Content) -> list[Found]:
        """Look up all that an object names."""
        return [Found(one, self._find(study, one)) for one in media_named(name, content)]

    def _find(self, study: StoredStudy, media: Media) -> Path | None:
        """Try ever shorter endings of the path, since tools export their own server's.

        A file found so is refused if it could as well be that of another path in the store.
        """
        parts = _parts(media.path)
        if self._folder is None or ".." in parts:
            return None
        if file := self._inside(media.source) or self._inside(*parts):
            return file
        for start in range(1, len(parts)):
            if os.path.isdir(self._folder.joinpath(*parts[start - 1 : -1])):
                return None  # its own folder is there, without it
            if file := self._inside(*parts[start:]):
                whole = (*self._folder.parts, *parts[start:])
                rivals = self._namesakes(study, parts) - {parts}
                own = _common_ending(parts, whole)
                return file if all(_common_ending(r, whole) < own for r in rivals) else None
        return None

    def _inside(self, *parts: str) -> Path | None:
        """Return a media file only if it really lies in the folder, once links are followed."""
        assert self._folder
        try:
            path = self._folder.joinpath(*parts)
            if path.drive.lower() != self._folder.drive.lower():
                return None  # to resolve \\host\share, Windows would log in to that host
            path = path.resolve()
            fits = path.is_relative_to(self._folder) and path.suffix.lower() in MEDIA_TYPES
            return path if fits and path.is_file() else None
        except (OSError, ValueError, RuntimeError):
            return None

    def _namesakes(self, study: StoredStudy, parts: Parts) -> set[Parts]:
        """Read every object's paths once, and again when one turns out to be new."""
        if parts not in self._named.get(parts[-1], ()):
            named, ids = {parts[-1]: {parts}}, all_objects(study.connection)
            for some in (ids[at : at + _AT_ONCE] for at in range(0, len(ids), _AT_ONCE)):
                for name, content in zip(study.names(some), study.contents(some), strict=True):
                    for path in filter(None, (_parts(m.path) for m in media_named(name, content))):
                        named.setdefault(path[-1], set()).add(path)
            self._named = named
        return self._named.get(parts[-1], set())


def _parts(path: str) -> Parts:
    return tuple(part for part in re.split(r"[/\\]", path) if part not in ("", "."))


def _common_ending(first: Parts, second: Parts) -> int:
    return sum(takewhile(bool, map(str.__eq__, first[::-1], second[::-1])))
