"""The files that Potato's versions write, brought to one shape."""

import ast
import html
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from annolab.ingest.files.sources import Source
from annolab.tools.detection import is_json
from annolab.tools.neighbours import folders
from annolab.tools.records import Record, parse_cell, records
from annolab.tools.sheets import load_sheet
from annolab.tools.submissions import Format, Submissions

POTATO = Format(
    name="potato",
    title="Potato",
    export="Give the annotation_output folder, which has a folder for each annotator.",
    omits_unanswered=True,
)
_TIME_SPENT = re.compile(r"(\d{1,9})d (\d{1,9})h (\d{1,9})m (\d{1,9})s")
_SURVEY_PAGE = re.compile(r".*\.html?|__phase_page__")
Spans = dict[str, list[tuple[Any, Any, Any]]]


@dataclass(frozen=True, slots=True, kw_only=True)
class Page:
    """One annotator's work on one instance."""

    line: int
    user: Any
    object_id: Any
    labels: dict[str, Record]  # by schema, then by the name of an option, a row or a box
    spans: Spans
    text: str | None = None
    duration: float | None = None
    changes: Sequence[Record] = ()
    keeps_clicks: bool = False  # a radio button that was clicked and then left may be among them


def pages(source: Source, work: Submissions) -> Iterator[Page]:
    """Yield a file's annotated instances; consent and survey pages are not among them."""
    for page in _pages(source, work):
        if _SURVEY_PAGE.fullmatch(str(page.object_id)):
            work.skipped["survey page"] += 1
        else:
            yield page


def _pages(source: Source, work: Submissions) -> Iterator[Page]:
    if not is_json(source):
        sheet = load_sheet(source, work.options, POTATO, ["instance_id"])
        yield from (_row(line, row, work) for line, row in sheet.records())
        return
    folder = next(reversed(folders(source)), None)
    for line, record in records(source, work.options):
        if "instance_id_ordering" in record:
            yield from _user_state(record)
        elif "label_annotations" in record:
            yield _version_1(line, record, record.get("user_id", folder))
        else:
            yield Page(
                line=line,
                user=record["user_id"],
                object_id=record["instance_id"],
                labels=record["labels"],
                spans={schema: _triples(found) for schema, found in record["spans"].items()},
            )


def _triples(found: list[Record]) -> list[tuple[Any, Any, Any]]:
    return [
        (s["start"], s["end"], s.get("annotation") or s.get("name") or s["label"]) for s in found
    ]


def _plain(markup: str) -> str:
    return html.unescape(re.sub(r"<[^<>]*>", "", markup))


def _version_1(line: int, record: Record, user: Any) -> Page:
    spent = _TIME_SPENT.search((record.get("behavioral_data") or {}).get("time_string", ""))
    days, hours, minutes, seconds = map(int, spent.groups()) if spent else (0, 0, 0, 0)
    marked = _triples(record.get("span_annotations") or [])
    return Page(
        line=line,
        user=user,
        object_id=record.get("id", record.get("instance_id")),
        labels=record["label_annotations"],
        spans={"spans": marked} if marked else {},
        text=_plain(record.get("displayed_text") or ""),
        duration=((days * 24 + hours) * 60 + minutes) * 60 + seconds,
    )


def _user_state(state: Record) -> Iterator[Page]:
    labelled = state["instance_id_to_label_to_value"]
    marked = state.get("instance_id_to_span_to_value") or {}
    for object_id in labelled | marked:
        labels: dict[str, Record] = defaultdict(dict)
        for label, value in labelled.get(object_id, ()):
            labels[label["schema"]][label["name"]] = value
        spans: Spans = defaultdict(list)
        for one, value in marked.get(object_id, ()):
            if value is not None:  # a span that was deleted
                spans[one["schema"]] += _triples([one])
        behaviour = (state.get("instance_id_to_behavioral_data") or {}).get(object_id) or {}
        if labels or spans:
            yield Page(
                line=0,
                user=state["user_id"],
                object_id=object_id,
                labels=labels,
                spans=spans,
                duration=(behaviour.get("total_time_ms") or 0) / 1000,
                changes=behaviour.get("annotation_changes") or (),
                keeps_clicks=True,
            )


def _row(line: int, row: dict[str, str], work: Submissions) -> Page:
    separator = ":::" if "displayed_text" in row else "."
    labels: dict[str, Record] = defaultdict(dict)
    spans: Spans = defaultdict(list)
    for column, cell in row.items():
        schema, found, name = column.partition(separator)
        if not found or not cell:
            continue
        if name == "_spans":
            spans[schema] += _triples(parse_cell(cell, work.options))
        elif schema == "span_annotation":
            spans["spans"] += _triples(_python_list(cell))
        elif not name.startswith("_"):
            labels[schema][name] = cell.removesuffix(".0")  # pandas made the column decimal
    return Page(
        line=line,
        user=row.get("user_id") or row.get("user"),
        object_id=row["instance_id"],
        labels=labels,
        spans=spans,
        text=_plain(row.get("displayed_text", "")),
    )


def _python_list(cell: str) -> Any:
    try:
        return ast.literal_eval(cell)
    except (SyntaxError, MemoryError, RecursionError) as error:
        raise ValueError("not a list of spans") from error
