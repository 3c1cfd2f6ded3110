"""Reading a codebook from YAML, a CSV or a workbook."""

import difflib
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from annolab.codebook.parsing import Node, compose, read_source
from annolab.codebook.table import codebook_nodes
from annolab.core.errors import InputError
from annolab.core.options.reading import ReadOptions
from annolab.core.text import quoted, tidy
from annolab.ingest.files.sheet import Sheet
from annolab.ingest.files.sources import expand
from annolab.ingest.loading import load_sheets
from annolab.ingest.patterns import header_key

TABLES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")
# In turn, each column takes the first of its headers that is still free. So beside "Variable",
# "Question" is the wording, and beside "Category", "Code" is another spelling.
_HEADERS = {
    "question": "variable|variable name|question name|question|dimension|criterion|field|item",
    "category": "category|category name|code|code name|answer|option|label|value label|value",
    "definition": "definition|description|meaning|explanation|code definition|category definition",
    "question definition": "question definition|question text|wording|variable label|question",
    "example": "example|examples|example quote|example quotes|quote|quotes",
    "only if": "only if|ask if|applies if|show if|if|condition|skip logic|depends on",
    "type": "type|question type|variable type",
    "range": "range",
    "weights": "weights",
    "value": "value",
    "aliases": "aliases|alias|synonyms|code|label|value label",
    "replaces": "replaces",
    "split from": "split from",
    "clause": "clause|clauses",
}
_ALL_HEADERS = tuple(header for headers in _HEADERS.values() for header in headers.split("|"))
_MISSPELT = 0.85  # difflib's likeness: a letter or two


@dataclass(frozen=True, slots=True, kw_only=True)
class CodebookFile:
    """A file that is yet to be checked, by `codebook_from`."""

    root: Node
    source: str  # as YAML, which is what stores and exports keep
    unread: tuple[str, ...] = ()  # a table's other columns


def read_codebook(path: str | os.PathLike[str]) -> CodebookFile:
    """Read a file, which is a table if its name says so."""
    name = Path(path).name
    if Path(path).suffix.lower() not in TABLES:
        source = read_source(path)
        return CodebookFile(root=compose(source, name), source=source)
    sheet = _sheet(path)
    places = _columns(sheet.header)
    unread = [sheet.title(at) for at in range(len(sheet.header)) if at not in places.values()]
    for header in unread:
        lacking = {header_key(column): column for column in _HEADERS if column not in places}
        for key in difflib.get_close_matches(header_key(header), lacking, 1, _MISSPELT):
            cause = f'"{header}" is not a column of a codebook.'
            raise InputError(cause, f'Did you mean "{lacking[key]}"?', file=name)
    rows = []
    for row, position in enumerate(sheet.positions.tolist()):
        texts = sheet.row(row)
        if cells := {column: text for column, at in places.items() if (text := tidy(texts[at]))}:
            rows.append((position, cells))  # its number in a spreadsheet
    nodes = codebook_nodes(rows, name)
    source = yaml.serialize(nodes, allow_unicode=True, width=sys.maxsize)
    return CodebookFile(root=Node(nodes, name, "The codebook"), source=source, unread=tuple(unread))


def _sheet(path: str | os.PathLike[str]) -> Sheet:
    """Find the one sheet that has a codebook's columns."""
    # Naming the columns lets the header be found under a title.
    options = ReadOptions(label_column=_ALL_HEADERS)
    sheets = [s for source in expand([path], options.limits) for s in load_sheets(source, options)]
    found = [sheet for sheet in sheets if "category" in _columns(sheet.header)]
    if len(found) > 1:
        found = [sheet for sheet in found if "definition" in _columns(sheet.header)] or found
    if len(found) > 1:
        cause = f"Several sheets could be the codebook: {quoted(s.place.stem for s in found)}."
        raise InputError(cause, "Put all the questions on one sheet.", file=Path(path).name)
    if not found:
        raise InputError(
            f"No column holds the categories. The columns are {quoted(sheets[0].header)}.",
            'Head them "question", "category", "definition", "example" and "only if".',
            file=Path(path).name,
        )
    return found[0]


def _columns(header: Sequence[str]) -> dict[str, int]:
    """Find the place of each of a codebook's columns."""
    free = {header_key(name): at for at, name in reversed(list(enumerate(header)))}
    places = {}
    for column, headers in _HEADERS.items():
        if key := next((key for key in map(header_key, headers.split("|")) if key in free), None):
            places[column] = free.pop(key)
    return places
