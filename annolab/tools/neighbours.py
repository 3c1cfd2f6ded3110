"""Where a file lies: some tools name a folder after the reviewer, or keep a file beside it."""

import os
from collections.abc import Mapping
from pathlib import Path

from annolab.ingest.files.sources import Source


def folders(source: Source) -> tuple[str, ...]:
    """Return the folders that hold a file, outermost first, however its path was typed."""
    return Path(os.path.abspath(source.path)).parts[:-1] if source.path else source.parts[:-1]


def beside(source: Source, given: Mapping[tuple[str, ...], Source], *names: str) -> Source | None:
    """Find a file from a source's folder: on disk, or among those `given`, by their `parts`."""
    if source.path and (path := source.path.parent.joinpath(*names)).is_file():
        return Source(name="/".join((*source.parts[:-1], *names)), opener=lambda: path.open("rb"))
    return given.get((*source.parts[:-1], *names))
