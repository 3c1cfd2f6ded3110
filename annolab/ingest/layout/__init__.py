"""Plain tables: CSV, TSV, workbooks and flat JSON, long or wide."""

import re
from dataclasses import replace

from annolab.core.errors import InputError
from annolab.core.options.reading import ReadOptions, flag
from annolab.core.text import quoted
from annolab.ingest.files.delimited import read_delimited
from annolab.ingest.files.frames import read_frame
from annolab.ingest.files.records import read_records
from annolab.ingest.files.sheet import Sheet
from annolab.ingest.files.sources import ZIP_MAGIC, Source
from annolab.ingest.files.workbooks import OLD_EXCEL_MAGIC, read_workbook
from annolab.ingest.filters import apply_names, apply_where, name_mismatch, name_parts, split_where
from annolab.ingest.layout.label_column import check_label_column
from annolab.ingest.layout.long_table import Layout, lay_out, to_raw
from annolab.ingest.layout.picker import no_such_column
from annolab.ingest.layout.size import check_length
from annolab.ingest.layout.texts import split_off_texts, with_texts
from annolab.ingest.patterns import fill_slots, has_slots, matching
from annolab.ingest.raw import Place, RawTable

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


def read_tables(sources: list[Source], options: ReadOptions) -> RawTable:
    """Read files as plain tables."""
    formats = [_format(source, options) for source in sources]
    sheets = [sheet for source in sources for sheet in load_sheets(source, options)]
    return replace(read_sheets(sheets, options), format=", ".join(dict.fromkeys(formats)))


def load_sheets(source: Source, options: ReadOptions) -> list[Sheet]:
    """Read a file's cells, whatever its format."""
    name = _format(source, options)
    if name in ("xlsx", "ods"):
        return read_workbook(source, options)
    if name in ("parquet", "stata"):
        return [read_frame(source, name)]
    if name != "json":
        check_length(source, options, quoting=name != "jsonl")
    if name in ("json", "jsonl"):
        return [read_records(source, options)]
    return [read_delimited(source, options)]


def _format(source: Source, options: ReadOptions) -> str:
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


def read_sheets(sheets: list[Sheet], options: ReadOptions) -> RawTable:
    """Lay sheets out as one long table."""
    sheets, texts = split_off_texts(sheets, options)
    fitting = _fitting(sheets, options)
    filled = [sheet for sheet in fitting if len(sheet)]
    if not filled:
        raise fitting[0].place.error("There are no rows of labels.", "Check the export.")
    _check_patterns(filled, options)
    layouts = [_laid_out(sheet, options) for sheet in filled]
    check_label_column([(layout.sheet, layout.roles) for layout in layouts], options)
    tables = [to_raw(layout, options) for layout in layouts]
    wheres = [split_where(options.where, sheet.header)[1] for sheet in filled]
    if len(set(wheres)) > 1:
        tables, wheres = list(map(apply_where, tables, wheres)), [()]
    raw = apply_where(apply_names(RawTable.concat(tables), options), wheres[0])
    read = {id(sheet) for sheet in filled}
    if others := [sheet.place.short_name for sheet in sheets if id(sheet) not in read]:
        raw = raw.remark(f"These were empty or did not fit the pattern: {quoted(others)}.")
    return with_texts(raw, texts)


def _laid_out(sheet: Sheet, options: ReadOptions) -> Layout:
    try:
        return lay_out(sheet, options)
    except InputError as error:
        if sheet.place.chosen or error.line:
            raise
        others = "choose the others with --sheet" if sheet.place.in_sheets else "name the others"
        raise sheet.place.error(
            error.cause, f"{error.remedy} If it holds no labels, {others}."
        ) from None


def _fitting(sheets: list[Sheet], options: ReadOptions) -> list[Sheet]:
    """Leave out the sheets that nobody chose and that `--name-pattern` does not fit."""
    if not options.name_pattern:
        return sheets
    parts = name_parts([sheet.place for sheet in sheets], options.name_pattern)
    for sheet, found in zip(sheets, parts, strict=True):
        if not found and (sheet.place.chosen or not any(parts)):
            raise name_mismatch(sheet.place, options.name_pattern)
    return [sheet for sheet, found in zip(sheets, parts, strict=True) if found]


def _check_patterns(sheets: list[Sheet], options: ReadOptions) -> None:
    """Refuse a pattern that no file matches. It may be absent from some."""
    for option in ("label_column", "wide"):
        for pattern in getattr(options, option):
            if not any(_finds(pattern, sheet.header, option) for sheet in sheets):
                raise no_such_column(sheets[0], pattern, flag(option))


def _finds(pattern: str, header: list[str], option: str) -> bool:
    if option == "wide" and has_slots(pattern):
        return any(fill_slots(pattern, header, "--wide"))
    return bool(matching(pattern, header))
