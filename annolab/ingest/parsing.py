"""Reading files into one raw table: the slow half of an ingest, which needs no store."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from annolab.core.errors import InputError, UnclearLayout, UsageError
from annolab.core.options.reading import ReadOptions
from annolab.core.table import SourceFile
from annolab.core.text import quoted
from annolab.ingest.files.frames import sheet_of_frame, with_declarations
from annolab.ingest.files.sheet import Sheet
from annolab.ingest.files.sources import Source, expand
from annolab.ingest.loading import is_table, load_sheets, table_format
from annolab.ingest.parsed import Parsed
from annolab.ingest.proposals.unasked import settled_options
from annolab.ingest.raw import RawTable
from annolab.ingest.readers import assign
from annolab.ingest.readings import Loader, ask
from annolab.ingest.stamped import LABELS, RULINGS, purpose_of
from annolab.ingest.tables import check_start, read_sheets


def parse(
    paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]], options: ReadOptions
) -> Parsed:
    """Read files, folders, zip files or `-`, with no store to say what its own sheets hold."""
    return parse_sources([paths], options)


def parse_sources(sources: Sequence[Any], options: ReadOptions) -> Parsed:
    """Do as `parse` does with any number of paths, or read one frame."""
    files = files_of(sources, options)
    if files is None:
        return parse_frame(sources[0], options)
    purpose = purpose_of(files, options)
    if purpose == RULINGS:
        cause = "This is a meeting's sheet, which holds rulings and no labels."
        raise InputError(cause, "To record them: annolab ingest FILE", file=files[0].name)
    if purpose == LABELS:
        cause = "These sheets were handed out by a project, which alone knows what their rows are."
        remedy = "In its folder, run annolab ingest on them, and then annolab agreement."
        raise InputError(cause, remedy)
    return parse_files(files, options)


def files_of(sources: Sequence[Any], options: ReadOptions) -> list[Source] | None:
    """List the files under any number of paths, or return `None` for one frame."""
    if len(sources) == 1 and hasattr(sources[0], "columns"):
        return None
    if not sources or any(hasattr(source, "columns") for source in sources):
        raise UsageError("Give one or more files, or a single frame.")
    listed = ([source] if isinstance(source, str | os.PathLike) else source for source in sources)
    return expand([path for paths in listed for path in paths], options.limits)


def parse_files(sources: list[Source], options: ReadOptions) -> Parsed:
    """Read each file with the reader that recognises it."""
    parts, read = [], []
    for reader, group in assign(sources, options.format):
        if reader:
            parts.append(Parsed.of_export(reader.read(group, options), options))
        elif group := [s for s in group if is_table(s, options)]:
            parts.append(_parse_tables(group, options))
        read += group
    taken = set(read)
    others = [source.parts[-1] for source in sources if source not in taken]
    if not (tables := [part.raw for part in parts]):
        cause = f"No file here is a table or an export that annolab reads: {quoted(others)}."
        raise InputError(cause, "Name a file itself, or check --name-pattern if you gave one.")
    raw = RawTable.concat([table for table in tables if len(table)] or tables)
    if others:
        raw = raw.remark(f"These files were not read: {quoted(others)}.")
    files = tuple(SourceFile(name=s.parts[-1], sha256=s.sha256()) for s in read)
    return replace(parts[0], raw=raw, files=files) if len(parts) == 1 else Parsed(raw, files)


def _parse_tables(sources: list[Source], options: ReadOptions) -> Parsed:
    loaded: dict[object, list[Sheet]] = {}

    def load(chosen: ReadOptions) -> list[Sheet]:
        if (key := (chosen.sheet, chosen.header)) not in loaded:
            preview = partial(check_start, options=chosen)
            loaded[key] = [s for source in sources for s in load_sheets(source, chosen, preview)]
        return loaded[key]

    formats = dict.fromkeys(table_format(source, options) for source in sources)
    return _laid_out(load, options, ", ".join(formats))


def _laid_out(load: Loader, options: ReadOptions, name: str) -> Parsed:
    """Read sheets of a format, or ask how to."""
    settled, remark = settled_options(load(options), options)
    chosen = options.adding(settled)
    asking = partial(ask, load=load, options=options, settled=settled)
    try:
        raw, implied = read_sheets(load(chosen), chosen)
    except UnclearLayout as error:
        asking(error)
        raise
    raw = replace(raw.remark(remark) if remark else raw, format=name)
    return Parsed(raw, added={**settled, **implied}, ask=asking)


def parse_frame(frame: Any, options: ReadOptions, title: str = "the frame") -> Parsed:
    """Read a pandas frame, long or wide, as a table in a file would be read."""
    sheets = [sheet_of_frame(frame, title)]
    # A frame's columns are its header, whatever they look like.
    parsed = _laid_out(lambda _: sheets, replace(options, header="1"), "frame")
    return replace(parsed, raw=with_declarations(parsed.raw, frame))
