"""What tells the names of several files or sheets apart."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from annolab.core.text import fold
from annolab.ingest.filters import path_of
from annolab.ingest.raw import Place

_JOINT = re.compile(r"([/_ .-]+)")
_MOST_PARTS = 3


@dataclass(frozen=True, slots=True)
class FileNames:
    """Each of `parts` has a word for each file, and stands at one of `places` in `pieces`."""

    parts: list[list[str]]
    places: list[int]
    pieces: list[str]  # of one name: words and joints by turns

    @staticmethod
    def of(places: Sequence[Place]) -> "FileNames":
        """Cut the names into words if all have as many, and else into folders."""
        paths = list(map(path_of, places))
        if len(paths) < 2:
            return FileNames([], [], [])
        depth = min(map(len, paths))
        top = next((n for n in range(-depth, 0) if len({path[n] for path in paths}) > 1), -1)
        names = ["/".join(path[top:]) for path in paths]
        for joint in (_JOINT, re.compile("(/)")):
            split = list(map(joint.split, names))
            if len({tuple(pieces[1::2]) for pieces in split}) > 1:
                continue
            at = [
                n
                for n, each in enumerate(zip(*split, strict=True))
                if len(set(map(fold, each))) > 1
            ]
            parts = [[pieces[n] for pieces in split] for n in at]
            # Words that always come together, as first and last names do, are one part.
            apart = len({tuple(map(part.index, part)) for part in parts}) == len(parts)
            if joint is not _JOINT or (apart and len(at) <= _MOST_PARTS):
                return FileNames(parts, at, split[0])
        return FileNames([], [], [])

    def pattern(self, slots: Mapping[int, str]) -> str:
        """Write the `--name-pattern` that gives some parts these roles."""
        pieces = [piece if n % 2 else "*" for n, piece in enumerate(self.pieces)]
        for part, role in slots.items():
            pieces[self.places[part]] = f"{{{role}}}"
        # A name's start and end need no account of their words.
        return re.sub(r"(?:^|(?<=/))(\*[_ .-]+)+\*|\*([_ .-]+\*)+(?=$|/)", "*", "".join(pieces))
