"""Reading sheets as one long table, by the options and what the headers make plain."""

from dataclasses import replace
from typing import Any

from annolab.core.errors import InputError, UnclearLayout
from annolab.core.options.reading import ReadOptions, flag
from annolab.core.text import quoted
from annolab.ingest.cells import count_filled
from annolab.ingest.files.sheet import Sheet
from annolab.ingest.filters import apply_names, apply_where, name_mismatch, name_parts, split_where
from annolab.ingest.headers import role_of
from annolab.ingest.layout.long_table import Layout, to_raw, with_numbered_reviewers
from annolab.ingest.layout.picker import Picker, no_such_column
from annolab.ingest.layout.reshape import Shaped, chosen_rows, shaped
from annolab.ingest.layout.roles import Roles
from annolab.ingest.layout.size import check_variety
from annolab.ingest.layout.texts import split_off_texts, texts_alone, with_texts
from annolab.ingest.layout.wide import panel_columns, question_columns
from annolab.ingest.layout.words import layout_words
from annolab.ingest.proposals.fields import object_fields
from annolab.ingest.proposals.leftovers import check_leftovers
from annolab.ingest.proposals.margins import without_margins, without_strays
from annolab.ingest.proposals.places import are_cut_beforehand
from annolab.ingest.proposals.plain import find_roles
from annolab.ingest.raw import RawTable

# What these options name may be absent from some of the files.
_FINDERS = {
    "label_column": question_columns,
    "wide": panel_columns,
    "ruling_column": Picker.find,
    "gold_column": Picker.find,
}


def read_sheets(sheets: list[Sheet], options: ReadOptions) -> tuple[RawTable, dict[str, Any]]:
    """Lay sheets out as one long table; also return the options that follow from those given."""
    _check_chosen(sheets, options)
    sheets, texts = split_off_texts(sheets, options)
    if not sheets:
        return texts_alone(texts), {}
    filled = sheets_to_read(sheets, options)
    chosen = (chosen_rows(sheet, options) for sheet in filled)
    shapes = [shaped(without_margins(s, cross_table=options.cross_table), options) for s in chosen]
    options = options.adding(shapes[0].implied)
    _check_patterns([shape.whole for shape in shapes], options)
    layouts = [_laid_out(shape, options) for shape in shapes]
    if are_cut_beforehand(layouts, options):
        classified = replace(options, type=(("*", "nominal"), *options.type))
        layouts = [_laid_out(shape, classified) for shape in shapes]
    check_leftovers([(layout.sheet, layout.roles) for layout in layouts], options)
    tables = [to_raw(layout, options) for layout in layouts]
    wheres = [split_where(options.where, shape.sheet.header)[1] for shape in shapes]
    if len(set(wheres)) > 1:
        tables, wheres = list(map(apply_where, tables, wheres)), [()]
    raw = apply_where(apply_names(RawTable.concat(tables), options), wheres[0])
    if options.unnamed_reviewers:
        raw = with_numbered_reviewers(raw)
    read = {id(sheet) for sheet in filled}
    if others := [sheet.place.short_name for sheet in sheets if id(sheet) not in read]:
        raw = raw.remark(f"These were empty or did not fit the pattern: {quoted(others)}.")
    raw = replace(raw, layout=layout_words(layouts[0].sheet, layouts[0].roles, options))
    return with_texts(raw, texts), shapes[0].implied


def check_start(sheet: Sheet, options: ReadOptions) -> None:
    """Refuse a file by its first rows, if its labels or reviewers are far past a limit already."""
    reshaped = options.explode or options.split or options.by_category or options.header
    if reshaped or options.remembered:
        return
    try:
        roles = find_roles(sheet, options)
    except InputError:
        return  # the rest of the file may settle it
    headed = all(role_of(sheet.header[label.index]) == "label" for label in roles.labels)
    if headed or options.label_column or options.wide:
        check_variety(sheet, roles, options)


def _check_chosen(sheets: list[Sheet], options: ReadOptions) -> None:
    names = list(dict.fromkeys(sheet.place.stem for sheet in sheets if sheet.place.in_sheets))
    if names and not (options.sheet or options.name_pattern):
        first = next(sheet.place for sheet in sheets if sheet.place.in_sheets)
        raise UnclearLayout(
            f"It has several filled sheets: {quoted(names, 20)}.",
            'Choose with --sheet NAME, or --sheet "*" for all. If each is one reviewer\'s, '
            'add --name-pattern "{reviewer}".',
            file=first.name.removesuffix(f" [{first.stem}]"),
        )


def sheets_to_read(sheets: list[Sheet], options: ReadOptions) -> list[Sheet]:
    """Leave out empty sheets, and those that nobody chose and `--name-pattern` does not fit."""
    if options.name_pattern:
        parts = name_parts([sheet.place for sheet in sheets], options.name_pattern)
        for sheet, found in zip(sheets, parts, strict=True):
            if not found and (sheet.place.chosen or not any(parts)):
                raise name_mismatch(sheet.place, options.name_pattern)
        sheets = [sheet for sheet, found in zip(sheets, parts, strict=True) if found]
    if not (filled := [sheet for sheet in sheets if len(sheet)]):
        raise sheets[0].place.error("There are no rows of labels.", "Check the export.")
    return filled


def _laid_out(shape: Shaped, options: ReadOptions) -> Layout:
    """Find a sheet's roles, and drop the rows that are no labels."""
    sheet, whole = shape.sheet, shape.whole
    try:
        roles = _roles(shape, options)
        check_variety(sheet, roles, options)
        unselected = (len(whole) - len(sheet)) * bool(roles.one_hot) + sum(
            count_filled(whole.columns[label.index]) - count_filled(sheet.columns[label.index])
            for label in roles.labels
            if whole is not sheet
        )
        sheet = without_strays(sheet, roles, options)
    except InputError as error:
        if not (sheet.place.chosen or error.line):
            others = (
                "choose the others with --sheet" if sheet.place.in_sheets else "name the others"
            )
            error.remedy += f" If it holds no labels, {others}."
        raise
    return Layout(sheet, roles, object_fields(sheet, roles, options), unselected)


def _roles(shape: Shaped, options: ReadOptions) -> Roles:
    """Prefer the roles of the whole sheet, so that all selections from it have the same ids."""
    try:
        return find_roles(shape.whole, options)
    except UnclearLayout:
        if len(shape.sheet) in (0, len(shape.whole)):
            raise
    return find_roles(shape.sheet, options)


def _check_patterns(sheets: list[Sheet], options: ReadOptions) -> None:
    """Refuse a pattern that no file matches."""
    pickers = list(map(Picker, sheets))
    for option, find in _FINDERS.items():
        for pattern in getattr(options, option):
            if not any(find(picker, pattern) for picker in pickers):
                raise no_such_column(sheets[0], pattern, flag(option))
