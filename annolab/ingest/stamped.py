"""Recognising and reading the spreadsheets that annolab wrote to be filled in."""

import io
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import replace

from annolab.core.errors import InputError
from annolab.core.options.reading import ReadOptions
from annolab.core.sheet_stamp import STAMP_MARK, SheetStamp
from annolab.core.text import quoted
from annolab.ingest.files.sheet import Sheet
from annolab.ingest.files.sources import ZIP_MAGIC, Source
from annolab.ingest.loading import load_sheets
from annolab.ingest.raw import Place

LABELS = "labels"  # the purpose of the sheets that reviewers are handed
RULINGS = "rulings"  # and of a meeting's
_SEARCHED_BYTES = 1 << 20  # of each part of a workbook; headers come early in theirs


def purpose_of(sources: Sequence[Source], options: ReadOptions) -> str | None:
    """Say whether these are a meeting's sheets, or reviewers', or else ordinary files."""
    meetings = [source for source in sources if is_stamped(source, RULINGS)]
    if meetings and len(meetings) < len(sources):
        cause = "This is a meeting's sheet, which cannot be read together with other files."
        raise InputError(cause, "Ingest it by itself.", file=meetings[0].name)
    if meetings:
        return RULINGS
    returned = not options.format and any(is_stamped(source, LABELS) for source in sources)
    return LABELS if returned else None


def is_stamped(source: Source, purpose: str) -> bool:
    """Say whether a workbook or a CSV has a stamp with this purpose."""
    mark = f"{STAMP_MARK}{purpose}{{".encode()
    if not source.head.startswith(ZIP_MAGIC):
        return mark in source.head
    try:
        with zipfile.ZipFile(io.BytesIO(source.read_bytes())) as archive:
            parts = (name for name in archive.namelist() if name.endswith(".xml"))
            return any(mark in archive.open(name).read(_SEARCHED_BYTES) for name in parts)
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError):
        return False  # reading it as a table will say that it is damaged


def read_stamped(source: Source, options: ReadOptions) -> tuple[SheetStamp, Sheet]:
    """Return a file's stamp, and the table that has it, with whatever columns were added."""
    place = Place.of(source)
    found = [
        (sheet, header)
        for sheet in load_sheets(
            source, replace(options, format=None, sheet=options.sheet or ("*",))
        )
        for header in sheet.header
        if header.startswith(STAMP_MARK)
    ]
    if not found:
        cause = "annolab wrote this sheet, but its row of headers is no longer at the top."
        raise place.error(cause, "It may have been sorted with the other rows. Move it back.")
    if len(found) > 1:
        tabs = quoted(sheet.place.stem for sheet, _ in found)
        remedy = "Delete the copy, or choose one with --sheet NAME."
        raise place.error(f"It has annolab's table more than once: {tabs}.", remedy)
    sheet, header = found[0]
    try:
        return SheetStamp.of_header(header), replace(sheet, place=place)
    except ValueError:
        cause = "The header of its hidden column, by which annolab knows it, was changed."
        raise place.error(cause, "Copy that cell from the sheet as it was handed out.") from None
