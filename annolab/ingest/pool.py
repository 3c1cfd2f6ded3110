"""A file of candidates: objects that nobody need have labelled."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from annolab.core.columns import MISSING, Column
from annolab.core.errors import InputError
from annolab.core.options.reading import ReadOptions
from annolab.core.options.values import as_list
from annolab.core.text import quoted
from annolab.ingest.cells import compound_id, paragraphs, tidied
from annolab.ingest.files.frames import sheet_of_frame
from annolab.ingest.files.sheet import Sheet
from annolab.ingest.files.sources import Source, expand
from annolab.ingest.grouping import filled_from
from annolab.ingest.headers import role_of
from annolab.ingest.layout.picker import Picker
from annolab.ingest.loading import load_sheets
from annolab.ingest.patterns import header_key
from annolab.ingest.proposals.contents import is_prose
from annolab.ingest.proposals.fields import describes, is_content
from annolab.ingest.proposals.ids import id_by_header
from annolab.ingest.proposals.margins import without_margins

_MEDIA = ("image", "file", "filename")
_JUDGED = ("label", "round")
_ROLES = ("object_column", "text_column", "group_column")


@dataclass(frozen=True, slots=True, kw_only=True)
class Pool:
    """A row per candidate. Where there is no id, the text is the name."""

    names: Column[str]
    texts: Column[str]
    groups: Column[str]
    fields: dict[str, Column[str]]
    unshown: dict[str, Column[str]]  # of `left_out`, those that may as well be content
    text_header: str | None
    left_out: tuple[str, ...]  # columns that may hold an answer
    named: dict[str, object]  # the options that named its columns, as a batch keeps them


def read_pool(source: Any, options: ReadOptions, earlier: Sequence[Mapping[str, Any]] = ()) -> Pool:
    """Read one table of ids, texts and other fields, from a path or a frame.

    Where no option or header says which is which, the options of `earlier` batches do.
    """
    is_path = isinstance(source, str | os.PathLike)
    sheet = _sheet(expand([source], options.limits), options) if is_path else sheet_of_frame(source)
    picker, size = Picker(sheet), len(sheet)
    ids = picker.named(options.object_column, "--object-column")
    texts = picker.named(options.text_column, "--text-column")
    group = picker.one(options.group_column, "--group-column")
    group = picker.first(picker.called("group")) if group is None else group
    ids = ids or _found(id_by_header(picker, None))
    texts = texts or _found(picker.first(picker.called("text")))
    texts = texts or _as_before(picker, earlier, "text_column")
    group = picker.first(_as_before(picker, earlier, "group_column")) if group is None else group
    ids = ids or _as_before(picker, earlier, "object_column")
    texts = texts or _found(picker.first(i for i in picker.free() if is_prose(sheet.columns[i])))
    if not (ids or texts):
        cause = f"No column is an id or a text. The columns are {picker.titles()}."
        raise picker.stop(cause, "Name one with --object-column or --text-column.")
    blank: Column[str] = Column.constant(None, size)
    text = paragraphs([sheet.columns[i] for i in texts]) or blank
    names = tidied(compound_id([sheet.columns[i] for i in ids]) if ids else text)
    if ids and (names.codes == MISSING).any():
        names = filled_from(names, tidied(text))
    if (nameless := names.codes == MISSING).any():
        raise sheet.error(int(nameless.argmax()), "This row has no id or text.", "Fill it in.")
    # A tool needs the column that names an image under its own header, even if it is the id.
    media = [i for i in ids if header_key(sheet.header[i]) in _MEDIA]
    others = [i for i in picker.free() if sheet.header[i]]
    kept = [
        i for i in others if is_content(sheet.header[i]) and role_of(sheet.header[i]) not in _JUDGED
    ]
    own = [i for i in others if i not in kept and describes(sheet, i, names)]
    if not texts:  # there may be nothing else to show
        kept, own = sorted(kept + own), []
    return Pool(
        names=names,
        texts=text,
        groups=blank if group is None else sheet.columns[group],
        fields={sheet.header[i]: sheet.columns[i] for i in (*media, *kept)},
        unshown={sheet.header[i]: sheet.columns[i] for i in own},
        text_header=sheet.header[texts[0]] if len(texts) == 1 else None,
        left_out=tuple(sheet.header[i] for i in others if i not in kept),
        named={role: given for role in _ROLES if (given := getattr(options, role))},
    )


def _as_before(picker: Picker, earlier: Sequence[Mapping[str, Any]], role: str) -> list[int]:
    """Take the columns that were last named for a role, of those that the pool has."""
    free = {picker.sheet.header[i]: i for i in picker.free()}
    for options in reversed(earlier):
        headers = as_list(options.get(role))
        if headers and all(header in free for header in headers):
            found = [free[header] for header in headers]
            if role != "object_column" or _is_id([picker.sheet.columns[i] for i in found]):
                return picker.take(found)
    return []


def _is_id(parts: Sequence[Column[str]]) -> bool:
    """Say whether columns tell all rows apart. A text that served as the id is still the text."""
    return not any(map(is_prose, parts)) and len(compound_id(parts).values) == len(parts[0])


def _found(index: int | None) -> list[int]:
    return [] if index is None else [index]


def _without_fence(sheet: Sheet) -> Sheet:
    """Drop the end of a Markdown code block. Its start is passed over as a title."""
    first, *rest = sheet.row(len(sheet) - 1)
    return sheet.take(slice(-1)) if first == "```" and not any(rest) else sheet


def _sheet(sources: list[Source], options: ReadOptions) -> Sheet:
    sheets = [sheet for source in sources for sheet in load_sheets(source, options) if len(sheet)]
    if len(sheets) != 1:
        names = quoted(sheet.place.short_name for sheet in sheets)
        cause = f"The pool must be one table, not {names}." if sheets else "The pool has no rows."
        raise InputError(cause, "Name one file, with a header and a row for each candidate.")
    sheet = _without_fence(sheets[0])
    if len(sheet.columns) > 1:  # in a bare list of texts, "Total" is one of them
        sheet = without_margins(sheet)
    # Label Studio's and Prodigy's task files nest an object's fields.
    plain = [name.removeprefix("data.").removeprefix("meta.") for name in sheet.header]
    return replace(sheet, header=plain) if len(set(plain)) == len(plain) else sheet
