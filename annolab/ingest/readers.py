"""The protocol that readers of exports follow, and the choice of one for each file."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import Protocol

from annolab.core.errors import AnnolabError, InputError, UsageError
from annolab.core.options.reading import ReadOptions
from annolab.core.text import quoted, suggest
from annolab.ingest import own_export
from annolab.ingest.files.sources import Source
from annolab.ingest.raw import RawTable

BUILT_IN = "annolab.tools:READERS"  # they build on this package, as plug-ins do
ENTRY_POINTS = "annolab.readers"
TABLE_FORMATS = ("table", "csv", "tsv", "xlsx", "ods", "json", "jsonl", "parquet", "stata")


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


@dataclass(frozen=True, slots=True)
class _PlugIn:
    """An installed reader, whose failures name the file as a built-in reader's do."""

    name: str
    reader: Reader

    def recognises(self, source: Source) -> bool:
        with self._input_errors([source]):
            return self.reader.recognises(source)

    def read(self, sources: Sequence[Source], options: ReadOptions) -> RawTable:
        with self._input_errors(sources):
            return self.reader.read(sources, options)

    @contextmanager
    def _input_errors(self, sources: Sequence[Source]) -> Iterator[None]:
        files = [source.name for source in sources]
        place = files[0] if len(files) == 1 else f"One of {quoted(files)}"
        try:
            yield
        except AnnolabError as error:
            error.file = error.file or place
            raise
        except MemoryError:
            raise
        except Exception as error:
            why = f"{error} is missing" if isinstance(error, KeyError) else repr(error)
            cause = f'The reader plug-in "{self.name}" cannot read it: {why}.'
            remedy = "Check that the file is in its format, or name another with --format."
            raise InputError(cause, remedy, file=place) from error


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
    readers: list[Reader] = []
    for entry in entry_points(group=ENTRY_POINTS):
        try:
            loaded = entry.load()
            reader = loaded() if isinstance(loaded, type) else loaded
            readers.append(_PlugIn(reader.name, reader))
        except Exception as error:
            cause = f'The reader plug-in "{entry.name}" cannot be loaded: {error}.'
            raise InputError(cause, "Mend or uninstall it, or give --format table.") from None
    return readers
