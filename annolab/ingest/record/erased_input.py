"""Keeping erased names and texts out of a batch, and out of the record of one."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from annolab.core.erasure import Scrubber, stands
from annolab.core.options.reading import ReadOptions
from annolab.core.options.recording import IntakeOptions
from annolab.core.table import LabelTable
from annolab.core.text import quoted, tidy
from annolab.ingest.cells import spelling_key
from annolab.ingest.grouping import combined
from annolab.ingest.parsed import Parsed


def scrub_input(
    parsed: Parsed, reading: ReadOptions, options: IntakeOptions, scrubber: Scrubber
) -> tuple[Parsed, ReadOptions, IntakeOptions]:
    """Scrub all but the objects, before cleaning looks reviewers and rounds up in the store."""
    from annolab.codebook.scrubbing import scrub_source  # loads YAML

    raw, setup, person = parsed.raw, parsed.raw.setup, _person(scrubber)
    reviewers = raw.reviewers.map(person)
    if read_as := sorted(set(reviewers.values) - set(raw.reviewers.values)):
        raw = raw.remark(
            f"An erased name is read as {quoted(read_as)}. Somebody new of that name needs another "
            "in the files."
        )
    setup = setup and replace(
        setup,
        rounds={scrubber.round_name(name): one for name, one in setup.rounds.items()},
        codebooks=tuple(scrub_source(source, scrubber) for source in setup.codebooks),
    )
    raw = replace(
        raw,
        reviewers=reviewers,
        models=frozenset(map(person, raw.models)),
        prefills=raw.prefills and raw.prefills.map(person),
        authors=raw.authors and raw.authors.map(person),
        rounds=raw.rounds and raw.rounds.map(scrubber.round_name),
        notes=raw.notes and raw.notes.map(scrubber.prose),
        annotation_ids=raw.annotation_ids and raw.annotation_ids.map(scrubber.identifier),
        setup=setup,
    )
    reading = replace(
        reading,
        round=reading.round and scrubber.round_name(reading.round),
        alias=tuple((person(old), person(new)) for old, new in reading.alias),
        models=tuple(map(person, reading.models)),
    )
    files = tuple(replace(file, name=scrubber.file_name(file.name)) for file in parsed.files)
    newcomers = tuple(map(person, options.new_reviewer))
    return Parsed(raw, files), reading, replace(options, new_reviewer=newcomers)


def scrub_objects(table: LabelTable, scrubber: Scrubber) -> LabelTable:
    """Scrub the objects, once cleaning has named them and checked spans against their texts."""
    objects = table.objects
    texts = objects.texts.map(scrubber.text)
    with_text = texts.map(stands)

    def field(value: str | None, has_text: bool | None) -> str | None:
        return value and scrubber.field(value, has_text=bool(has_text))

    objects = replace(
        objects,
        names=list(map(scrubber.object_id, objects.names)),
        texts=texts,
        groups=objects.groups.map(scrubber.value),
        fields={
            scrubber.identifier(name): combined([column, with_text], field)
            for name, column in objects.fields.items()
        },
    )
    return replace(table, objects=objects)


def scrub_record(record: Any, scrubber: Scrubber, key: str = "") -> Any:
    """Scrub a batch's `files`, `options` or `receipt`, as the store spells them."""
    if isinstance(record, dict):
        if key in ("kept_in_other_rounds", "taken_as_repeats"):
            return {scrubber.round_name(name): count for name, count in record.items()}
        return {name: scrub_record(member, scrubber, name) for name, member in record.items()}
    if isinstance(record, list | tuple):
        return [scrub_record(member, scrubber, key) for member in record]
    if not isinstance(record, str) or key in ("sha256", "format", "type", "what", "question"):
        return record
    person = _person(scrubber)
    if key == "alias":
        return "=".join(map(person, record.split("=", 1)))
    if key in ("reviewer", "reviewers", "models", "new_reviewer"):
        return person(record)
    return scrubber.round_name(record) if key in ("round", "rounds") else scrubber.file_name(record)


def _person(scrubber: Scrubber) -> Callable[[str], str]:
    return lambda name: scrubber.reviewer(name, spelling_key(tidy(name)))
