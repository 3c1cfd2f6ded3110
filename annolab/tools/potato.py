"""Potato 1 and 2: each annotator's own file, or the export of everyone's."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from annolab.core.options.reading import ReadOptions
from annolab.ingest.cells import cell_text
from annolab.ingest.collector import spans
from annolab.ingest.files.sources import Source
from annolab.ingest.raw import RawTable
from annolab.tools.detection import POTATO_SIDE_FILES
from annolab.tools.offsets import span
from annolab.tools.potato_files import POTATO, Page, pages
from annolab.tools.submissions import Answers, Submissions, choice

_TEXT_BOXES = ("text_box", "free_response")
_LONE_FIELDS = ("", "slider", "number", "select-one")
_SCALE_POINT = re.compile(r"scale_(\d+)")


@dataclass(slots=True)
class _Schema:
    """What all the answers show of one of Potato's annotation schemes."""

    values: dict[str, set[str | None]] = field(default_factory=lambda: defaultdict(set))
    unticked: bool = False  # someone cleared an option, which only a checkbox allows

    def is_grid(self) -> bool:
        """An option's value is a tick or its own shortcut key; a row's value is its answer."""
        values = [value for found in self.values.values() for value in found]
        keys = all(len(value or "") == 1 for value in values)
        return not keys or len(values) > min(len(self.values), len(set(values)))


def read(sources: Sequence[Source], options: ReadOptions) -> RawTable:
    """Read an `annotation_output` folder, or files from one."""
    work = Submissions(POTATO, options)
    files = [source for source in sources if source.parts[-1] not in POTATO_SIDE_FILES]
    schemas: dict[str, _Schema] = defaultdict(_Schema)
    by_file: dict[Source, list[Page]] = {}
    for source in files:
        with work.file(source):
            found = list(pages(source, work))
            for page in found:
                _learn(page, schemas)
        by_file[source] = found
    grids = {name for name, schema in schemas.items() if schema.is_grid()}
    for source, found in by_file.items():
        with work.file(source):
            for page in work.each((page.line, page) for page in found):
                _submit(page, schemas, grids, work)
    return work.table()


def _is_tick(schema: str, name: str, value: Any) -> bool:
    return str(value).lower() in ("true", "on", name.lower(), f"{schema}:::{name}".lower())


def _learn(page: Page, schemas: dict[str, _Schema]) -> None:
    for schema, fields in page.labels.items():
        for name, value in fields.items():
            plain = name in _TEXT_BOXES or name in _LONE_FIELDS or _SCALE_POINT.fullmatch(name)
            if not plain and value and not _is_tick(schema, name, value):
                schemas[schema].values[name].add(cell_text(value))
    for change in page.changes:
        if change.get("action") == "deselect":
            schemas[change["schema_name"]].unticked = True


def _submit(page: Page, schemas: dict[str, _Schema], grids: set[str], work: Submissions) -> None:
    answers: Answers = {}
    for schema, fields in page.labels.items():
        ticked = []
        for name, value in fields.items():
            question = schema if name in _LONE_FIELDS else f"{schema}/{name}"
            if name in _TEXT_BOXES:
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
    work.submit(
        page.user,
        answers,
        updated=max(times, default=None),
        created=min(times, default=None),
        duration=page.duration or None,
    )


def _settled(schema: str, ticked: list[str], page: Page, work: Submissions) -> list[str]:
    """Up to 2.7.1, a single-choice question could keep every option that was clicked."""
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
        f"Add --type '{schema}=multi' or --type '{schema}=nominal'.",
    )
