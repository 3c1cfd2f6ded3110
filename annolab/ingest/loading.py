"""Telling a plain table's format, and loading its cells."""

import re

from annolab.core.errors import InputError
from annolab.core.options.reading import ReadOptions
from annolab.ingest.files.delimited import Preview, read_delimited
from annolab.ingest.files.frames import read_frame
from annolab.ingest.files.records import read_records
from annolab.ingest.files.sheet import Sheet
from annolab.ingest.files.sources import ZIP_MAGIC, Source
from annolab.ingest.files.workbooks import OLD_EXCEL_MAGIC, read_workbook
from annolab.ingest.filters import name_parts
from annolab.ingest.layout.size import check_length
from annolab.ingest.raw import Place

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_JSON = (".json", ".jsonl", ".ndjson")
_DELIMITED = (".csv", ".tsv", ".tab")
_FRAMES = (".parquet", ".dta")
_JSON_START = re.compile(rb'\s*(\[\s*)?\{\s*"[^"]*"\s*:')
_OTHER_FORMATS = {
    b"%PDF-": "a PDF file",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"\x1f\x8b": "compressed with gzip",
    b"SQLite format": "a database",
    b"<?xml": "XML that no reader recognises",
    b"<!DOCTYPE": "a web page",
    b"<!doctype": "a web page",
    b"<html": "a web page",
    b"{\\rtf": "a word-processor document",
}


def is_table(source: Source, options: ReadOptions) -> bool:
    """Say whether to read a file. Of those found in a folder, some are not tables of labels."""
    if source.named:
        return True
    suffixes = (*_WORKBOOKS, *_JSON, *_DELIMITED, *_FRAMES)
    if source.suffix not in suffixes or source.parts[-1][0] == ".":
        return False
    if not options.name_pattern or source.suffix in _WORKBOOKS:
        return True
    return name_parts([Place.of(source)], options.name_pattern) != [None]


def load_sheets(
    source: Source, options: ReadOptions, preview: Preview | None = None
) -> list[Sheet]:
    """Read a file's cells, whatever its format."""
    name = table_format(source, options)
    if name in ("xlsx", "ods"):
        return read_workbook(source, options)
    if name in ("parquet", "stata"):
        return [read_frame(source, name)]
    if name != "json":
        check_length(source, options, quoting=name != "jsonl")
    if name in ("json", "jsonl"):
        return [read_records(source, options)]
    return [read_delimited(source, options, preview)]


def table_format(source: Source, options: ReadOptions) -> str:
    """Name a file's format, or refuse one that holds no table."""
    if options.format not in (None, "table"):
        return str(options.format)
    if source.head.startswith((ZIP_MAGIC, OLD_EXCEL_MAGIC)):
        return "ods" if source.suffix == ".ods" else "xlsx"
    if source.head.startswith(b"PAR1\x15") or source.suffix == ".parquet":
        return "parquet"
    if source.head.startswith(b"<stata_dta>") or source.suffix == ".dta":
        return "stata"
    for start, what in _OTHER_FORMATS.items():
        if source.head.startswith(start):
            remedy = "annolab reads CSV, workbooks, JSON, Parquet, Stata and tools' exports."
            raise InputError(f"This is {what}.", remedy, file=source.name)
    if source.suffix in _JSON:
        return "json" if source.suffix == ".json" else "jsonl"
    if _JSON_START.match(source.head):
        return "json" if source.head.lstrip().startswith(b"[") else "jsonl"
    return "tsv" if source.suffix in (".tsv", ".tab") else "csv"
