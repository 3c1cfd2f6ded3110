"""The protocol that readers of exports follow, and the choice of one for each file."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Protocol

from annolab.core.errors import InputError, UsageError
from annolab.core.options.reading import ReadOptions
from annolab.core.text import suggest
from annolab.ingest import own_export
from annolab.ingest.files.sources import Source
from annolab.ingest.raw import RawTable

BUILT_IN = "annolab.tools:READERS"  # they build on this package, as plug-ins do
ENTRY_POINTS = "annolab.readers"
TABLE_FORMATS = ("table", "csv", "tsv", "xlsx", "json", "jsonl")


class Reader(Protocol):
    """A reader of one tool's exports. An instance or a module will do."""

    @property
    def name(self) -> str:
        """What `--format` calls it."""

    def recognises(self, source: Source) -> bool:
        """Say cheaply, from `source.name` and `source.head`, whether a file is this tool's.

        Claim an export's side files too, or they will be read as plain tables.
        """

    def read(self, sources: Sequence[Source], options: ReadOptions) -> RawTable:
        """Read all the files it recognised, usually through a `Collector`."""


def assign(sources: list[Source], name: str | None) -> list[tuple[Reader | None, list[Source]]]:
    """Group files by the reader that is to read them; plain tables have `None`."""
    if name in TABLE_FORMATS:
        return [(None, sources)]
    readers: list[Reader] = [own_export, *resolve_name(BUILT_IN), *_plug_ins()]
    if name:
        reader = _named(name, readers)
        return [(reader, [s for s in sources if s.named or reader.recognises(s)] or sources)]
    groups: dict[str | None, tuple[Reader | None, list[Source]]] = {}
    for source in sources:
        found = next((reader for reader in readers if reader.recognises(source)), None)
        groups.setdefault(found.name if found else None, (found, []))[1].append(source)
    return list(groups.values())


def _named(name: str, readers: list[Reader]) -> Reader:
    for reader in readers:
        if reader.name == name:
            return reader
    names = [*TABLE_FORMATS, *(reader.name for reader in readers)]
    raise UsageError(f'"{name}" is not a format.', suggest(name, names))


def _plug_ins() -> list[Reader]:
    from importlib.metadata import entry_points

    readers = []
    for entry in entry_points(group=ENTRY_POINTS):
        try:
            loaded = entry.load()
            readers.append(loaded() if isinstance(loaded, type) else loaded)
        except Exception as error:
            cause = f'The reader plug-in "{entry.name}" cannot be loaded: {error}.'
            raise InputError(cause, "Mend or uninstall it, or give --format table.") from None
    return readers
