"""Objects to be labelled, as files that labelling tools import."""

import json
import os
import re
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from annolab.core.access import Access
from annolab.core.columns import Column
from annolab.core.errors import InputError, UsageError
from annolab.core.table import TEXT_FIELD, UPLOAD_OF, Content
from annolab.core.text import quoted, suggest
from annolab.ingest.cells import cell_text
from annolab.render.files import (
    FilePath,
    csv_lines,
    one_line_json,
    real_path,
    require_suffix,
    write_text,
)

TaskFormat = Literal["csv", "mturk", "label-studio", "prodigy", "doccano"]
_SUFFIXES = {
    "csv": (".csv",),
    "mturk": (".csv",),
    "label-studio": (".json",),
    "prodigy": (".jsonl",),
    "doccano": (".jsonl",),
}
_OWN_ID = "annolab_id"
_PRODIGY_MEDIA = frozenset({"image", "audio", "video", "html"})  # shown instead of a text
_LONGEST_HEADER = 10_000
# Prodigy and doccano give these keys a meaning of their own.
_RESERVED = ("id", "label", "answer", "accept", "spans", "options", "tokens", "filename")


@dataclass(frozen=True, slots=True)
class Task:
    """An object, under the name by which ingest will know it again."""

    name: str
    content: Content
    text_header: str | None = None  # as its tool had it
    addresses: Mapping[str, str] = field(default_factory=dict)  # of uploaded files, by name

    @staticmethod
    def stored(name: str, content: Content) -> "Task":
        """Make a task of a stored object, which remembers how its tool had it."""
        header = content.fields.get(TEXT_FIELD)
        cells = {header or "text": content.text, **content.fields}
        folders = {key: content.fields.get(UPLOAD_OF + key) for key in cells}
        addresses = {
            cell: folder + cell for key, cell in cells.items() if cell and (folder := folders[key])
        }
        return Task(name, content.shown(), header, addresses)

    def without(self, fields: Container[str]) -> "Task":
        """Drop some fields."""
        kept = {name: cell for name, cell in self.content.fields.items() if name not in fields}
        return replace(self, content=replace(self.content, fields=kept))


def task_format(path: FilePath, named: str | None) -> str:
    """Return the format named, else the one that the file's suffix stands for."""
    if named and named not in _SUFFIXES:
        raise UsageError(f'"{named}" is not a format of tasks.', suggest(named, _SUFFIXES))
    require_suffix(path, *(_SUFFIXES[named] if named else (".csv", ".json", ".jsonl")))
    suffix = Path(path).suffix.lower()
    return named or next((name for name, own in _SUFFIXES.items() if suffix in own), "csv")


def write_tasks(
    path: FilePath,
    tasks: Sequence[Task],
    tool: str,
    text_header: str | None,
    access: Access,
    *,
    spare: FilePath | None,
) -> None:
    """Write tasks, but not over a sheet of them in which somebody has begun to label."""
    if _SUFFIXES[tool] == (".csv",) and _is_labelled(real_path(path)):
        cause = "It has a label column, so it may hold someone's work."
        raise InputError(cause, "Choose another name.", file=os.fspath(path))
    write_text(path, _lines(tasks, tool, text_header), access, spare=[spare])


def _is_labelled(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            header = re.split("[,;\t]", file.readline(_LONGEST_HEADER).lower())
    except OSError:
        return False  # writing it will say what is wrong
    return "label" in (name.strip('" \n') for name in header)


def _lines(tasks: Sequence[Task], tool: str, text_header: str | None) -> Iterable[str]:
    if tool in ("prodigy", "doccano"):
        return _json_lines(_columns(tasks, "text", _RESERVED), tool)
    if tool in ("csv", "mturk"):
        columns = _columns(tasks, text_header or "text")
        cells = {key: Column.of(column) for key, column in columns.items()}
        return csv_lines(list(columns), [cells], for_excel=tool == "csv")
    records = task_records(tasks, text_key(tasks, text_header))
    return ["[\n", ",\n".join(one_line_json({"data": record}) for record in records), "\n]\n"]


def text_key(tasks: Sequence[Task], pool_header: str | None) -> str:
    """Name the text as the tool did, which its project needs, or else as the pool does."""
    return next((task.text_header for task in tasks if task.text_header), pool_header or "text")


def task_records(tasks: Sequence[Task], text_key: str) -> list[dict[str, Any]]:
    """Give each task's data as a tool takes it: lists as lists, and uploads at their addresses."""
    columns: dict[str, list[Any]] = {}
    for key, cells in _columns(tasks, text_key).items():
        addressed = [task.addresses.get(c, c) for task, c in zip(tasks, cells, strict=True)]
        columns[key] = cells if key == _OWN_ID else _lists(addressed) or addressed
    return _records(columns)


def _lists(cells: Sequence[str]) -> list[Any]:
    """Read a column back, if every cell is a list as annolab spells those."""
    try:
        found = [json.loads(cell or "[]") for cell in cells if cell[:1] in "["]
    except (ValueError, RecursionError):
        return []
    spelt = [cell_text(value) for value in found]
    return found if spelt == [cell or "[]" for cell in cells] else []


def _columns(
    tasks: Sequence[Task], text_key: str, reserved: Sequence[str] = ()
) -> dict[str, list[str]]:
    """Give all tasks the same keys: the id, the text, and whatever else any of them has."""
    # What a tool had as the text, such as an image, may be a field in the pool.
    rows = [
        {**own.fields, "group": own.group, text_key: own.text or own.fields.get(text_key)}
        for own in (task.content for task in tasks)
    ]
    filled = dict.fromkeys(key for row in rows for key, cell in row.items() if cell)
    keys = sorted(filled, key=lambda key: key != text_key)
    cells = {k: [row.get(k) or "" for row in rows] for k in keys if k not in (_OWN_ID, *reserved)}
    return {_OWN_ID: [task.name for task in tasks], **cells}


def _records(columns: dict[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _json_lines(columns: dict[str, list[str]], tool: str) -> Iterable[str]:
    records = _records(columns)
    bare = [r[_OWN_ID] for r in records if not r.get("text")]
    if bare and (tool == "doccano" or _PRODIGY_MEDIA.isdisjoint(columns)):
        raise InputError(
            f"{tool} needs a text for each task, and there is none for {quoted(bare, 3)}.",
            "Name the pool's column with --text-column, or write CSV.",
        )
    # doccano reports a file without its label column as faulty.
    extra: dict[str, list[str]] = {"label": []} if tool == "doccano" else {}
    return (one_line_json({**record, **extra}) + "\n" for record in records)
