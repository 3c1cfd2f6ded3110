"""Langfuse's scores, from its table, its API or its export to blob storage."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from annolab.core.options.reading import ReadOptions
from annolab.core.text import quoted
from annolab.ingest.files.sources import Source
from annolab.ingest.patterns import header_key
from annolab.ingest.raw import Place, RawTable
from annolab.tools.detection import is_json
from annolab.tools.fields import named_columns
from annolab.tools.files import Record, records
from annolab.tools.scores import Score, scores_table
from annolab.tools.submissions import Format, Submissions
from annolab.tools.tables import load_sheet

LANGFUSE = Format(
    name="langfuse",
    title="Langfuse",
    export="Open Scores, and export the table as CSV, JSON or JSONL.",
    name_reviewers="Export the scores with their authors (authorUserId).",
    in_utc=True,
)
_MACHINES = {"EVAL": "evaluator", "API": "API"}
# The key that holds each type's answer. A category's `value` is only its code.
_VALUES = {"NUMERIC": "value", "BOOLEAN": "stringvalue", "CATEGORICAL": "stringvalue"}
_TEXTS = ("TEXT", "CORRECTION")


def read(sources: Sequence[Source], options: ReadOptions) -> RawTable:
    """Read people's scores, and those of evaluators and programs as models' labels."""
    # Options written for the file as a plain table name the column of values, not a question.
    asked = tuple(name for name in options.label_column if header_key(name) not in _VALUES.values())
    work = Submissions(LANGFUSE, replace(options, label_column=asked))
    files: dict[Source | Place, list[tuple[int, Score]]] = {}
    for source in sources:
        if is_json(source):
            origin, rows = Place.of(source), _json_rows(source, options)
        else:
            sheet = load_sheet(source, options, LANGFUSE, [])
            origin, rows = sheet.place, sheet.records()
        named: dict[tuple[str, ...], list[str]] = {}
        with work.file(origin):
            files[origin] = []
            for line, row in work.numbered(rows):
                if (keys := tuple(row)) not in named:
                    named[keys] = named_columns(keys, options)
                if score := _score(row, named[keys], work):
                    files[origin].append((line, score))
    return scores_table(files, work)


def _json_rows(source: Source, options: ReadOptions) -> Iterator[tuple[int, Record]]:
    """Yield scores, from a page of the API or a downloaded trace too."""
    for line, record in records(source, options):
        holder = next((key for key in ("data", "scores") if key in record), None)
        for row in record[holder] if holder else [record]:
            yield line, row


def _score(row: Record, named: list[str], work: Submissions) -> Score | None:
    own = {header_key(key): value for key, value in row.items()}  # some exports write `trace_id`
    kind, source, author = own["datatype"], own["source"], own.get("authoruserid") or None
    if kind in _TEXTS:
        work.skipped["free text"] += 1
        return None
    if kind not in _VALUES:
        raise work.error(f"A score has the unknown type {quoted([str(kind)])}.", LANGFUSE.export)
    if source not in ("ANNOTATION", *_MACHINES):
        cause = f"A score has the unknown source {quoted([str(source)])}."
        raise work.error(cause, LANGFUSE.export)
    subject = own.get("traceid") or own.get("sessionid") or own.get("datasetrunid")
    if not subject:
        raise work.error("A score names no trace, session or run.", LANGFUSE.export)
    is_model = source == "EVAL" or (source == "API" and not author)
    return Score(
        object_id="/".join(filter(None, [subject, own.get("observationid")])),
        name=own["name"].strip(),
        value=own[_VALUES[kind]],
        reviewer=_MACHINES[source] if is_model else author,
        is_model=is_model,
        id=own.get("id"),
        comment=own.get("comment"),
        created=own.get("createdat") or own.get("timestamp"),
        updated=own.get("updatedat"),
        data={name: row[name] for name in named},
    )
