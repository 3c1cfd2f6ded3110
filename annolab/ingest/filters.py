"""The options that apply alike to every format: data fields, file names and `--where`."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from annolab.core.columns import MISSING, Column, Mask
from annolab.core.errors import InputError
from annolab.core.options.reading import Pairs, ReadOptions
from annolab.core.table import ROUND_FIELD
from annolab.core.text import fold, quoted, suggest
from annolab.ingest.cells import compound_id, paragraphs
from annolab.ingest.grouping import filled_from, groups, rows_where, without
from annolab.ingest.patterns import SLOTS, exactly, fill_slots, header_key, matching
from annolab.ingest.raw import Place, RawTable
from annolab.ingest.times import parse_times, zone_offsets


def use_fields(raw: RawTable, options: ReadOptions) -> RawTable:
    """Apply the column options to a tool's export, where they name its data fields."""

    def named(patterns: Sequence[str]) -> list[Column[str]]:
        return [column for pattern in patterns for column in _fields(raw, pattern)]

    if options.text_column:
        raw = replace(raw, texts=paragraphs(named(options.text_column)))
    if options.object_column:
        objects = compound_id(named(options.object_column))
        _require_filled(raw, objects, options.object_column[0])
        raw = replace(raw, objects=objects, id_columns=options.object_column)
    elif "annolab_id" in raw.fields:
        raw = replace(raw, objects=filled_from(raw.fields["annolab_id"], raw.objects))
    if options.group_column:
        raw = replace(raw, groups=named([options.group_column])[0])
    if options.round_column:
        raw = replace(raw, rounds=named([options.round_column])[0])
    if carried := raw.fields.get(ROUND_FIELD):
        rounds = carried if raw.rounds is None and MISSING not in carried.codes else raw.rounds
        fields = {name: cells for name, cells in raw.fields.items() if name != ROUND_FIELD}
        raw = replace(raw, rounds=rounds, fields=fields)
    if options.reviewer_column:
        people = without(named([options.reviewer_column])[0], ~raw.is_human())
        raw = replace(raw, reviewers=filled_from(people, raw.reviewers).compact())
    if options.time_column:
        cells = named([options.time_column])[0]
        times = parse_times(cells, options.time_format, raw.error)
        raw = replace(raw, times=times, created=None, zone_offsets=zone_offsets(cells))
    return raw


def _fields(raw: RawTable, pattern: str) -> list[Column[str]]:
    names = list(raw.fields)
    found = matching(pattern, names) or matching(pattern.removeprefix("data."), names)
    if found:
        return [raw.fields[names[i]] for i in found]
    roles = {
        "object": raw.objects,
        "id": raw.objects,
        "reviewer": raw.reviewers,
        "question": raw.questions,
        "text": raw.texts,
        "round": raw.rounds,
        "group": raw.groups,
    }
    if (column := roles.get(header_key(pattern))) and column.values:
        return [column]
    choices = [*raw.used_columns, *raw.ignored_columns] or [f"data.{name}" for name in names]
    cause = f'There is no column or data field "{pattern}".'
    raise InputError(cause, suggest(pattern, choices), file=raw.places.values[0].name)


def _require_filled(raw: RawTable, column: Column[str], name: str) -> None:
    if (blank := (column.codes == MISSING) & (raw.answers.codes != MISSING)).any():
        raise raw.error(blank.argmax(), f'An object has no "{name}".', "Choose a field all have.")


def rows_failing_where(where: Pairs, column_named: Callable[[str], Column[str]], size: int) -> Mask:
    """Find the rows that fail `--where`. Values given for one column are alternatives."""
    wanted: dict[tuple[str, bool], tuple[str, set[str]]] = {}
    for name, value in where:
        key = (header_key(name), name.endswith("!"))
        wanted.setdefault(key, (name.removesuffix("!").strip(), set()))[1].add(fold(value))
    kept = np.ones(size, bool)
    for (_, negated), (name, values) in wanted.items():
        column = column_named(name).map(fold)
        found = rows_where(column, values.__contains__)
        kept &= (found | ((column.codes == MISSING) & ("" in values))) != negated
    return ~kept


def apply_where(raw: RawTable, where: Pairs) -> RawTable:
    """Keep the rows that `--where` selects by a data field or a role."""
    if not where:
        return raw
    rows = rows_failing_where(where, lambda name: _fields(raw, name)[0], len(raw))
    return raw.skip(rows, "not selected")


def split_where(where: Pairs, header: list[str]) -> tuple[Pairs, Pairs]:
    """Tell the conditions on a sheet's own columns from those on a role."""
    own = tuple(pair for pair in where if exactly(pair[0].removesuffix("!"), header, numbered=True))
    return own, tuple(pair for pair in where if pair not in own)


def name_parts(places: Sequence[Place], pattern: str) -> list[dict[str, str] | None]:
    """Match `--name-pattern` against sheet names where several are read, else file stems."""
    with_suffix = pattern.lower().endswith((".csv", ".tsv", ".xlsx", ".json", ".jsonl"))
    paths = (path_of(place, with_suffix=with_suffix) for place in places)
    names = ["/".join(path[-pattern.count("/") - 1 :]) for path in paths]
    return fill_slots(pattern, names, "--name-pattern")


def path_of(place: Place, *, with_suffix: bool = False) -> list[str]:
    """Return a place's folders and then its file, or its file and sheet."""
    path = place.name.removesuffix(f" [{place.stem}]") if place.in_sheets else place.name
    *folders, file = path.replace("\\", "/").split("/")
    if with_suffix:
        return [*folders, file]
    return [*folders, *([file.rpartition(".")[0] or file] if place.in_sheets else []), place.stem]


def apply_names(raw: RawTable, options: ReadOptions) -> RawTable:
    """Take reviewers, rounds, questions and objects from `--name-pattern` and `--reviewer`."""
    if options.name_pattern:
        places = raw.places.values
        parts = dict(zip(places, name_parts(places, options.name_pattern), strict=True))
        for place, found in parts.items():
            if found is None:
                raise name_mismatch(place, options.name_pattern)
        slots = {
            slot: Column.of([(parts[place] or {}).get(slot) for place in places]).take(
                raw.places.codes
            )
            for slot in SLOTS
        }
        if slots["object"].values:
            parts_of_id = [slots["object"], *([raw.objects] if raw.objects.values else [])]
            raw = replace(raw, objects=compound_id(parts_of_id))
        if slots["round"].values:
            raw = replace(raw, rounds=slots["round"])
        if slots["question"].values:
            _require_one_each(raw, raw.questions, "questions", "{question}")
            raw = replace(raw, questions=slots["question"], lone_questions=frozenset())
        if slots["reviewer"].values:
            raw = _with_reviewers(raw, slots["reviewer"], "{reviewer}")
    if options.reviewer:
        raw = _with_reviewers(raw, Column.constant(options.reviewer, len(raw)), "--reviewer")
    return raw


def name_mismatch(place: Place, pattern: str) -> InputError:
    """Make the error for a name that `--name-pattern` does not fit."""
    cause = f'The name "{place.stem}" does not fit the pattern "{pattern}".'
    return place.error(cause, "Change --name-pattern, or leave this one out.")


def _with_reviewers(raw: RawTable, names: Column[str], option: str) -> RawTable:
    human = raw.is_human()
    people = without(raw.reviewers, ~human | (raw.answers.codes == MISSING))
    _require_one_each(raw, people, "reviewers", option)
    return replace(raw, reviewers=filled_from(without(names, ~human), raw.reviewers).compact())


def _require_one_each(raw: RawTable, column: Column[str], plural: str, option: str) -> None:
    """Refuse to give one name to a file that holds several, which would merge them."""
    files = raw.places.map(lambda place: place.name)
    found: dict[str | None, dict[str, str]] = {}
    for row in groups(files.codes, column.codes)[1].tolist():
        if name := column.at(row):
            found.setdefault(files.at(row), {})[fold(name)] = name
    for file, names in found.items():
        if len(names) > 1:
            cause = f"It names several {plural} itself: {quoted(names.values())}."
            raise InputError(cause, f"Leave out {option}, which would merge them.", file=file)
