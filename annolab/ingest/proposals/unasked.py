"""Options that apply without asking the user: remembered ones, and those the sheets settle."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from annolab.core.errors import AnnolabError
from annolab.core.options.reading import HEADERS, NO_HEADER, ReadOptions, profile_keywords
from annolab.core.options.values import as_list
from annolab.core.text import quoted
from annolab.ingest.files.sheet import Sheet, header_is_data
from annolab.ingest.headers import mentions, names_no_person, own_parts, reviewer_in, role_of
from annolab.ingest.layout.lists import exploded
from annolab.ingest.layout.picker import Picker
from annolab.ingest.layout.words import LAYOUT_OPTIONS
from annolab.ingest.patterns import header_key
from annolab.ingest.proposals.contents import is_cross_table


def settled_options(sheets: Sequence[Sheet], options: ReadOptions) -> tuple[dict[str, Any], str]:
    """Return keywords to add to the options, and a sentence about them for the receipt."""
    given = options.to_dict()
    if not given.keys() & set(LAYOUT_OPTIONS):
        for name, profile in options.remembered.items():
            if _fits(sheets, as_list(profile[HEADERS])):
                keywords = {k: v for k, v in profile_keywords(profile).items() if k not in given}
                remark = f"The headers are those of the profile {quoted([name])}, which was used."
                return keywords, remark
    if not options.header and all(map(_cannot_be_header, sheets)):
        return {"header": NO_HEADER}, "There is no header, so the columns are known by number."
    if _names_slots(sheets[0], options):
        return {"collect": True}, ""
    if not given.keys() & {*LAYOUT_OPTIONS, "reviewer"}:
        if _are_peoples_files(sheets):
            remark = (
                "Each file's name was taken for its reviewer; --name-pattern reads it otherwise."
            )
            return {"name_pattern": "{reviewer}"}, remark
        if nested := _annotations(sheets[0]):
            return {"explode": nested}, ""
        if all({"option", "rank"} <= set(map(header_key, sheet.header)) for sheet in sheets):
            return {"option_column": "option", "label_column": "rank"}, "Rank 1 is the best."
    return {}, ""


def _fits(sheets: Sequence[Sheet], headers: list[Any]) -> bool:
    wanted = [header_key(str(name)) for name in headers]
    fitting = [list(map(header_key, sheet.header)) == wanted for sheet in sheets]
    return any(fitting) and all(
        f or s.place.in_sheets for f, s in zip(fitting, sheets, strict=True)
    )


def _cannot_be_header(sheet: Sheet) -> bool:
    names = list(filter(None, sheet.header))
    return len(set(names)) < len(names) and header_is_data(sheet) and not is_cross_table(sheet)


def _names_slots(sheet: Sheet, options: ReadOptions) -> bool:
    """Say whether `--type multi` is for columns such as `Code 1` to `Code 4`."""
    if ("*", "multi") not in options.type or options.multi:
        return False
    picker = Picker(sheet)
    names = [sheet.header[i] for pattern in options.label_column for i in picker.find(pattern)]
    numbered = len(names) > 1 and all(map(str.isdigit, own_parts(names)))
    return numbered and all(role_of(name.rstrip("0123456789")) == "label" for name in names)


def _are_peoples_files(sheets: Sequence[Sheet]) -> bool:
    """Say whether files of ids and labels, all headed alike, are each called after a person."""
    header, names = sheets[0].header, [sheet.place.stem for sheet in sheets]
    roles = set(map(role_of, header))
    if len(set(names)) < max(len(sheets), 2) or any(
        s.header != header or s.place.in_sheets for s in sheets
    ):
        return False
    if "label" not in roles or not roles & {"object", "text"}:
        return False
    if any(mentions(name, "reviewer") or reviewer_in(name) for name in header):
        return False
    if Picker(sheets[0]).called("reviewer", "doubtful"):
        return False
    first = [Picker(sheet).called("object") or Picker(sheet).called("text") for sheet in sheets]
    ids = [set(s.columns[found[0]].values) for s, found in zip(sheets, first, strict=True)]
    return all(map(_is_person, names)) and sum(map(len, ids)) > len(set().union(*ids))


def _is_person(name: str) -> bool:
    if (titled := reviewer_in(name)) and not titled[1]:
        return True
    others = ("part", "impersonal", "label", "text", "derived", "note", "decision")
    is_word = name.isalpha() and name[1:] == name[1:].lower()
    return is_word and not (names_no_person(name) or mentions(name, *others))


def _annotations(sheet: Sheet) -> str | None:
    """Find the one column of records, if their keys name a reviewer and a label."""
    nested = [
        name
        for name, column in zip(sheet.header, sheet.columns, strict=True)
        if name and any(cell.startswith("[{") for cell in column.values[:3])
    ]
    if len(nested) != 1 or "reviewer" in map(role_of, sheet.header):
        return None
    with suppress(AnnolabError):
        inner = set(exploded(sheet.take(slice(20)), nested, None).header) - set(sheet.header)
        if {"reviewer", "label"} <= set(map(role_of, inner)):
            return nested[0]
    return None
