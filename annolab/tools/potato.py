"""Potato 1 and 2: each annotator's own file, or the export of everyone's."""

import ast
import html
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from annolab.core.options.reading import ReadOptions
from annolab.core.text import shell_word
from annolab.ingest.cells import cell_text
from annolab.ingest.collector import spans
from annolab.ingest.files.sources import Source
from annolab.ingest.raw import RawTable
from annolab.tools.detection import POTATO_SIDE_FILES, is_json
from annolab.tools.fields import matches
from annolab.tools.files import Record, folders, parse_cell, records
from annolab.tools.offsets import span
from annolab.tools.submissions import Answers, Format, Submissions, choice
from annolab.tools.tables import load_sheet

POTATO = Format(
    name="potato",
    title="Potato",
    export="Give the annotation_output folder, which has a folder for each annotator.",
    omits_unanswered=True,
)
_TIME_SPENT = re.compile(r"(\d{1,9})d (\d{1,9})h (\d{1,9})m (\d{1,9})s")
_SURVEY_PAGE = re.compile(r".*\.html?|__phase_page__")
_Triples = dict[str, list[tuple[Any, Any, Any]]]
_TEXT_BOXES = ("text_box", "free_response")
_LONE_FIELDS = ("", "slider", "number", "select-one")
_DRAWN = "_data"  # all that was marked on an image, a sound or a video, as JSON
_LINKS = ("instance_id_to_link_to_value", "instance_id_to_event_to_value")
_OWN_COLUMNS = ("instance_id", "user_id", "user", "displayed_text", "annotator_origin")
_SCALE_POINT = re.compile(r"scale_(\d+)")


@dataclass(frozen=True, slots=True, kw_only=True)
class _Page:
    """One annotator's work on one instance."""

    line: int
    user: Any
    object_id: Any
    labels: dict[str, Record]  # by schema, then by the name of an option, a row or a box
    spans: _Triples
    text: str | None = None
    duration: float | None = None
    changes: Sequence[Record] = ()
    origin: Any = None  # what the annotator was declared to be
    links: int = 0  # relations and events
    keeps_clicks: bool = False  # a radio button that was clicked and then left may be among them


def _annotated_pages(source: Source, work: Submissions) -> Iterator[_Page]:
    """Leave out consent and survey pages."""
    for page in _pages(source, work):
        if _SURVEY_PAGE.fullmatch(str(page.object_id)):
            work.skipped["survey page"] += 1
        else:
            yield page


def _pages(source: Source, work: Submissions) -> Iterator[_Page]:
    if not is_json(source):
        sheet = load_sheet(source, work.options, POTATO, ["instance_id"])
        own = [*_OWN_COLUMNS, *work.questions.named]
        work.columns |= {n: "." in n or ":::" in n or matches(n, own) for n in sheet.header}
        yield from (_row(line, row, work) for line, row in sheet.records())
        return
    folder = next(reversed(folders(source)), None)
    for line, record in records(source, work.options):
        if "instance_id_ordering" in record:
            yield from _user_state(record)
        elif "label_annotations" in record:
            yield _version_1(line, record, record.get("user_id", folder))
        else:
            yield _Page(
                line=line,
                user=record["user_id"],
                object_id=record["instance_id"],
                labels=record["labels"],
                spans={schema: _triples(found) for schema, found in record["spans"].items()},
                origin=record.get("annotator_origin"),
                links=sum(map(len, (record.get("links") or {}).values())),
            )


def _triples(found: list[Record]) -> list[tuple[Any, Any, Any]]:
    return [
        (s["start"], s["end"], s.get("annotation") or s.get("name") or s["label"]) for s in found
    ]


def _plain(markup: str) -> str:
    return html.unescape(re.sub(r"<[^<>]*>", "", markup))


def _version_1(line: int, record: Record, user: Any) -> _Page:
    spent = _TIME_SPENT.search((record.get("behavioral_data") or {}).get("time_string", ""))
    days, hours, minutes, seconds = map(int, spent.groups()) if spent else (0, 0, 0, 0)
    marked = _triples(record.get("span_annotations") or [])
    return _Page(
        line=line,
        user=user,
        object_id=record.get("id", record.get("instance_id")),
        labels=record["label_annotations"],
        spans={"spans": marked} if marked else {},
        text=_plain(record.get("displayed_text") or ""),
        duration=((days * 24 + hours) * 60 + minutes) * 60 + seconds,
    )


def _user_state(state: Record) -> Iterator[_Page]:
    labelled = state["instance_id_to_label_to_value"]
    marked = state.get("instance_id_to_span_to_value") or {}
    for object_id in labelled | marked:
        labels: dict[str, Record] = defaultdict(dict)
        for label, value in labelled.get(object_id, ()):
            labels[label["schema"]][label["name"]] = value
        spans: _Triples = defaultdict(list)
        for mark, value in marked.get(object_id, ()):
            if value is not None:  # a span that was deleted
                spans[mark["schema"]] += _triples([mark])
        behaviour = (state.get("instance_id_to_behavioral_data") or {}).get(object_id) or {}
        if labels or spans:
            yield _Page(
                line=0,
                user=state["user_id"],
                object_id=object_id,
                labels=labels,
                spans=spans,
                duration=(behaviour.get("total_time_ms") or 0) / 1000,
                changes=behaviour.get("annotation_changes") or (),
                origin=state.get("origin"),
                links=sum(len((state.get(key) or {}).get(object_id, ())) for key in _LINKS),
                keeps_clicks=True,
            )


def _row(line: int, row: dict[str, str], work: Submissions) -> _Page:
    separator = ":::" if "displayed_text" in row else "."
    labels: dict[str, Record] = defaultdict(dict)
    spans: _Triples = defaultdict(list)
    for column, cell in row.items():
        schema, found, name = column.partition(separator)
        if not found or not cell:
            continue
        if name == "_spans":
            spans[schema] += _triples(parse_cell(cell, work.options))
        elif schema == "span_annotation":
            spans["spans"] += _triples(_python_list(cell))
        elif name == _DRAWN or not name.startswith("_"):
            labels[schema][name] = cell.removesuffix(".0")  # pandas made the column decimal
    for schema, cell in row.items():
        if cell and schema in labels:
            # Beside every click that was kept, this column has the value of the last.
            last = {name: value for name, value in labels[schema].items() if value == cell}
            labels[schema] = last or labels[schema]
        elif cell and separator not in schema and matches(schema, work.questions.named):
            labels[schema][""] = cell
    return _Page(
        line=line,
        user=row.get("user_id") or row.get("user"),
        object_id=row["instance_id"],
        labels=labels,
        spans=spans,
        text=_plain(row.get("displayed_text", "")),
        origin={"kind": row["annotator_origin"]} if row.get("annotator_origin") else None,
    )


def _python_list(cell: str) -> Any:
    try:
        return ast.literal_eval(cell)
    except (SyntaxError, MemoryError, RecursionError) as error:
        raise ValueError("not a list of spans") from error


@dataclass(slots=True)
class _Schema:
    """What all the answers show of one of Potato's annotation schemes."""

    values: dict[str, set[str | None]] = field(default_factory=lambda: defaultdict(set))
    unticked: bool = False  # someone cleared an option, which only a checkbox allows

    def is_grid(self) -> bool:
        """Tell a grid's rows, whose values are answers, from options' ticks and shortcut keys."""
        values = [value for found in self.values.values() for value in found]
        keys = all(len(value or "") == 1 for value in values)
        return not keys or len(values) > min(len(self.values), len(set(values)))


def read(sources: Sequence[Source], options: ReadOptions) -> RawTable:
    """Read an `annotation_output` folder, or files from one."""
    work = Submissions(POTATO, options)
    files = [source for source in sources if source.parts[-1] not in POTATO_SIDE_FILES]
    schemas: dict[str, _Schema] = defaultdict(_Schema)
    by_file: dict[Source, list[_Page]] = {}
    for source in files:
        with work.file(source):
            by_file[source] = list(_annotated_pages(source, work))
            for page in by_file[source]:
                _learn(page, schemas)
    grids = {name for name, schema in schemas.items() if schema.is_grid()}
    for source, found in by_file.items():
        with work.file(source):
            for page in work.each((page.line, page) for page in found):
                _submit(page, schemas, grids, work)
    return work.table()


def _is_tick(schema: str, name: str, value: Any) -> bool:
    return str(value).lower() in ("true", "on", name.lower(), f"{schema}:::{name}".lower())


def _learn(page: _Page, schemas: dict[str, _Schema]) -> None:
    for schema, fields in page.labels.items():
        for name, value in fields.items():
            plain = name in _TEXT_BOXES or name in _LONE_FIELDS or _SCALE_POINT.fullmatch(name)
            if not plain and value and not _is_tick(schema, name, value):
                schemas[schema].values[name].add(cell_text(value))
    for change in page.changes:
        if change.get("action") == "deselect":
            schemas[change["schema_name"]].unticked = True


def _submit(page: _Page, schemas: dict[str, _Schema], grids: set[str], work: Submissions) -> None:
    answers: Answers = {}
    for schema, fields in page.labels.items():
        ticked = []
        for name, value in fields.items():
            question = schema if name in _LONE_FIELDS else f"{schema}/{name}"
            if name == _DRAWN or isinstance(value, dict | list):
                work.cannot_measure("other kind of answer", schema, "answers")
            elif name in _TEXT_BOXES:
                work.questions.free_text.add(question)
                answers[question] = cell_text(value)
            elif name in _LONE_FIELDS or schema in grids:
                work.questions.unknown.add(question)
                answers[question] = cell_text(value)
            elif value not in (None, "", False, "false"):
                ticked.append(name)
        if len(ticked) > 1 and page.keeps_clicks and not schemas[schema].unticked:
            ticked = _settled(schema, ticked, page, work)
        if ticked:
            answers[schema] = choice([_SCALE_POINT.sub(r"\1", name) for name in ticked])
    for schema, marked in page.spans.items():
        answers[schema] = spans(span(*triple) for triple in marked)
    times = [change["timestamp"] for change in page.changes if change.get("timestamp")]
    work.item(page.object_id, {"text": page.text})
    work.cannot_measure("relation", "relations", "relations", page.links)
    if page.origin and page.origin.get("kind") != "human":  # Potato's own rule
        work.predict(page.user, answers, updated=max(times, default=None))
        return
    work.submit(
        page.user,
        answers,
        updated=max(times, default=None),
        created=min(times, default=None),
        duration=page.duration or None,
    )


def _settled(schema: str, ticked: list[str], page: _Page, work: Submissions) -> list[str]:
    """Choose among options kept together: up to 2.7.1, a single choice kept every click."""
    clicks = [c for c in page.changes if c.get("schema_name") == schema and c.get("label_name")]
    typed = work.questions.typed(schema)
    single = typed in ("nominal", "ordinal") or all(map(_SCALE_POINT.fullmatch, ticked))
    if single and clicks:
        return [max(clicks, key=lambda click: click.get("timestamp") or 0)["label_name"]]
    if single:
        cause = f'"{schema}" holds several options, and nothing shows which was clicked last.'
        raise work.error(cause, "Run potato repair-annotations first.")
    if typed or any("old_label" in click for click in clicks):  # only mended versions write it
        return ticked
    raise work.error(
        f'"{schema}" holds several options for "{page.object_id}": either they were all ticked, '
        "or Potato kept each radio button that was clicked.",
        f"Add --type {shell_word(f'{schema}=multi')} or --type {shell_word(f'{schema}=nominal')}.",
    )
