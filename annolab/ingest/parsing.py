"""Reading files into one raw table: the slow half of an ingest, which needs no store."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from annolab.core.errors import InputError, UsageError
from annolab.core.options.reading import ReadOptions
from annolab.core.table import SourceFile
from annolab.core.text import quoted
from annolab.ingest.files.frames import sheet_of_frame, with_declarations
from annolab.ingest.files.sources import Source, expand
from annolab.ingest.filters import apply_names, apply_where, use_fields
from annolab.ingest.layout import is_table, read_sheets, read_tables
from annolab.ingest.raw import RawTable
from annolab.ingest.readers import assign
from annolab.ingest.stamped import LABELS, is_stamped, refuse_meetings


@dataclass(frozen=True, slots=True)
class Parsed:
    """What some files hold, ready for `clean`."""

    raw: RawTable
    files: tuple[SourceFile, ...] = ()

    @staticmethod
    def of_export(raw: RawTable, options: ReadOptions, *files: SourceFile) -> "Parsed":
        """Apply the options that all formats share to what a tool's reader returned."""
        if len(raw):
            raw = apply_where(apply_names(use_fields(raw, options), options), options.where)
        return Parsed(replace(raw, is_export=True), files)


ReadReturned = Callable[
    [Sequence[Source], ReadOptions], Parsed
]  # reads sheets that were handed out


def _needs_store(sources: Sequence[Source], options: ReadOptions) -> Parsed:
    cause = "These sheets were handed out by a project, which alone knows what their rows are."
    raise InputError(
        cause, "In its folder, run annolab ingest on them, and then annolab agreement."
    )


def parse(
    paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    options: ReadOptions,
    returned: ReadReturned = _needs_store,
) -> Parsed:
    """Read files, folders, zip files or `-`, each with the reader that recognises it."""
    sources = expand([paths] if isinstance(paths, str | os.PathLike) else paths, options.limits)
    refuse_meetings(sources)
    if not options.format and any(is_stamped(source, LABELS) for source in sources):
        return returned(sources, options)
    tables, read = [], []
    for reader, group in assign(sources, options.format):
        if reader:
            tables.append(Parsed.of_export(reader.read(group, options), options).raw)
        elif group := [s for s in group if is_table(s, options)]:
            tables.append(read_tables(group, options))
        read += group
    taken = set(read)
    others = [source.parts[-1] for source in sources if source not in taken]
    if not tables:
        cause = f"No file here is a table or an export that annolab reads: {quoted(others)}."
        raise InputError(cause, "Name a file itself, or check --name-pattern if you gave one.")
    raw = RawTable.concat([table for table in tables if len(table)] or tables)
    if others:
        raw = raw.remark(f"These files were not read: {quoted(others)}.")
    return Parsed(raw, tuple(SourceFile(name=s.parts[-1], sha256=s.sha256()) for s in read))


def parse_frame(frame: Any, options: ReadOptions, title: str = "the frame") -> Parsed:
    """Read a pandas frame, long or wide, as a table in a file would be read."""
    raw = read_sheets([sheet_of_frame(frame, title)], options)
    return Parsed(replace(with_declarations(raw, frame), format="frame"))


def parse_sources(
    sources: Sequence[Any], options: ReadOptions, returned: ReadReturned = _needs_store
) -> Parsed:
    """Read one frame, or any number of paths."""
    if len(sources) == 1 and hasattr(sources[0], "columns"):
        return parse_frame(sources[0], options)
    if not sources or any(hasattr(source, "columns") for source in sources):
        raise UsageError("Give one or more files, or a single frame.")
    listed = ([source] if isinstance(source, str | os.PathLike) else source for source in sources)
    return parse([path for paths in listed for path in paths], options, returned)
