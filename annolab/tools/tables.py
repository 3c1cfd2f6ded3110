"""Reading an export that is a CSV or TSV file."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from annolab.core.columns import MISSING
from annolab.core.options.reading import ReadOptions
from annolab.core.text import quoted
from annolab.ingest.files.delimited import CUT_SHORT, read_delimited
from annolab.ingest.files.sheet import Sheet
from annolab.ingest.files.sources import Source
from annolab.ingest.patterns import header_key
from annolab.tools.submissions import Format

T = TypeVar("T")


def load_sheet(
    source: Source,
    options: ReadOptions,
    tool: Format,
    needed: Sequence[str],
    known: Sequence[str] = (),
) -> Sheet:
    """Read a CSV or TSV file that must have some columns.

    The `known` names, and the prefixes among them, get back the tool's own spelling.
    """
    sheet = read_delimited(source, options)
    sheet = replace(sheet, header=[_tool_header(name, known) for name in sheet.header])
    if lacking := [name for name in needed if name not in sheet.header]:
        cause = f"This is not a {tool.title} export: it has no column {quoted(lacking)}."
        raise sheet.place.error(cause, tool.export)
    if repeated := {name for name in sheet.header if name and sheet.header.count(name) > 1}:
        raise sheet.place.error(f"It has two columns {quoted(sorted(repeated))}.", tool.export)
    if len(sheet) and _is_cut_short(sheet, source.read_text(options.encoding)):
        raise sheet.error(len(sheet) - 1, *CUT_SHORT)
    return sheet


def _tool_header(name: str, known: Sequence[str]) -> str:
    for own in known:
        if not own.endswith((".", ":")):
            if header_key(name.replace(":", "")) == header_key(own.replace(":", "")):
                return own
        elif prefix := re.match(rf"{own[:-1]}[.:_ ] ?", name, re.IGNORECASE):
            return own + name[prefix.end() :]
    return name


def _is_cut_short(sheet: Sheet, text: str) -> bool:
    """Say whether the last row stops earlier than the others, or inside a quotation."""
    if text.endswith(("\n", "\r")):
        return False
    filled = np.array([column.codes != MISSING for column in sheet.columns])
    always = np.flatnonzero(filled[:, :-1].all(axis=1))
    stops_early = len(sheet) > 1 and len(always) > 0 and not filled[always[-1] :, -1].any()
    return stops_early or text.count('"') % 2 == 1


def cells_with_prefix(prefix: str, row: Mapping[str, T]) -> dict[str, T]:
    """Return the cells whose columns begin with a prefix, by the rest of the name."""
    return {name[len(prefix) :]: cell for name, cell in row.items() if name.startswith(prefix)}


def seconds(cell: str | None) -> float | None:
    """Read a duration, which a spreadsheet may have saved with a decimal comma."""
    try:
        return float(cell.replace(",", ".")) if cell else None
    except ValueError:
        return None
