"""Reading a project from a running Label Studio: all of it, or what has changed."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from datetime import UTC, timedelta
from email.utils import parsedate_to_datetime
from itertools import count
from typing import Any

from annolab.core.answers import Answer
from annolab.core.errors import InputError, UsageError
from annolab.core.options.reading import ReadOptions
from annolab.core.settings import ServerSettings
from annolab.core.table import ROUND_FIELD, TEXT_FIELD, SourceFile
from annolab.core.text import fold
from annolab.ingest.cells import cell_text
from annolab.ingest.files.sources import Source
from annolab.ingest.raw import Place, RawTable
from annolab.tools.files import Record, records
from annolab.tools.label_studio.client import Client, Refusal, require_encryption
from annolab.tools.label_studio.config import Config
from annolab.tools.label_studio.tasks import LABEL_STUDIO, is_ruling, read_task
from annolab.tools.servers import Changes
from annolab.tools.submissions import Submissions

_PAGE_SIZE = 250
_LONGEST_TIMEOUT = 86_400
_EMAIL = re.compile(r"(\S+@\S+), \d+$")  # the end of `created_username`
_IN_FLIGHT = timedelta(minutes=2)  # a change is stamped before others can see it
_Unmarked = Callable[[str | None], Mapping[str, Answer]]


def fetch_project(
    settings: ServerSettings, options: ReadOptions, timeout: float
) -> tuple[RawTable, SourceFile]:
    """Return a project's answers, and a name and hash that stand for the file they would be."""
    with closing(Project(settings, timeout)) as project:
        project.limits = ReadOptions(limits=options.limits)
        load = _Load(project, Config(project.settings()["label_config"] or "<View/>"), options)
        users = project.users()
        for task in project.listed():
            load.add(task, users)
    return load.table()


class _Load:
    """Tasks that are read as one file."""

    def __init__(self, project: "Project", config: Config, options: ReadOptions) -> None:
        self.work, self._digest = Submissions(LABEL_STUDIO, options), hashlib.sha256()
        self.place = Place(project.name, str(project.project))
        self.work.begin(self.place)
        config.declare(self.work.questions)

    def add(self, task: Record, users: dict[int, str]) -> None:
        with self.work.shapes_checked():
            for annotation in task.get("annotations") or ():
                _learn_name(annotation, users)
                self._digest.update(f"{annotation['id']} {annotation.get('updated_at')}\n".encode())
            read_task(task, self.work, users)

    def table(self) -> tuple[RawTable, SourceFile]:
        return self.work.table(), SourceFile(name=self.place.name, sha256=self._digest.hexdigest())


def _learn_name(annotation: Record, users: dict[int, str]) -> None:
    """Name someone who has left the organisation, or whom this token may not look up."""
    user = annotation.get("completed_by")
    if isinstance(user, int) and user not in users:
        found = _EMAIL.search((annotation.get("created_username") or "")[-300:])
        users[user] = found[1] if found else str(user)


class Project:
    """The reading half of a `Server`."""

    def __init__(self, settings: ServerSettings, timeout: float) -> None:
        if not 0 < timeout <= _LONGEST_TIMEOUT:
            raise UsageError(f"--timeout takes seconds, above 0 and up to {_LONGEST_TIMEOUT:,}.")
        if settings.project is not None and not str(settings.project).isdecimal():
            raise UsageError("--project is the number in the project's address, as in /projects/3.")
        if not settings.allow_http:
            require_encryption(settings.url or "")
        self.client = Client(settings.url or "", timeout)
        self.address, self.project = self.client.address, settings.project
        self.limits = ReadOptions()

    @property
    def name(self) -> str:
        return f"{self.address}/projects/{self.project}"

    def close(self) -> None:
        self.client.close()

    def settings(self) -> Record:
        """Return the project's own record."""
        return self.one(f"/api/projects/{self.project}/", "label_config")

    def users(self) -> dict[int, str]:
        """Return each user's e-mail address, if this token may list them."""
        try:
            found = self._get("/api/users/")
        except Refusal as refusal:
            if refusal.status != 403:
                raise
            return {}
        return {user["id"]: user["email"] for user in found if user.get("email")}

    def now(self) -> str | None:
        """Return a time, by the server's clock, after which all that is not yet seen is stamped."""
        try:
            moment = parsedate_to_datetime(self.client.clock or "").astimezone(UTC)
        except ValueError:
            return None
        return (moment - _IN_FLIGHT).strftime("%Y-%m-%dT%H:%M:%S.%fZ")

    def changes(
        self, mark: Any, options: ReadOptions, unmarked: _Unmarked, *, full: bool
    ) -> Changes:
        """The mark has a time, the text's field, and how many predictions each task has.

        Deleting a task or importing predictions stamps nothing, so those show only in the totals.
        """
        self.limits = ReadOptions(limits=options.limits)
        config = Config(self.settings()["label_config"] or "<View/>")
        now, users = self.now(), self.users()
        before = (
            {n: size for first, last, size in mark["tasks"] for n in range(first, last + 1)}
            if mark
            else {}
        )
        text = mark and mark["text"]
        for since in (mark["since"] if mark and not full else None, None):
            known = dict(before) if since else {}
            loads: dict[str | None, _Load] = {}
            annotations = {}
            for task in self.listed(since):
                name = cell_text(task["data"].get(ROUND_FIELD))
                if name is None and text:  # a few tasks might suggest another
                    task["data"][TEXT_FIELD] = text
                if name not in loads:
                    load = loads[name] = _Load(self, config, options)
                    silent = {fold(question): a for question, a in unmarked(name).items()}
                    asked = (c.name for c in config.controls if fold(c.name) in silent)
                    load.work.unmarked = {question: silent[fold(question)] for question in asked}
                loads[name].add(task, users)
                annotations[str(task["id"])] = _authors(task, users)
                known[task["id"]] = task.get("total_predictions") or 0
            if not since or self._totals() == (len(known), sum(known.values())):
                break
        tables = {name: load.table() for name, load in loads.items() if load.work.has_answers()}
        if None in tables and (chosen := tables[None][0].fields.get(TEXT_FIELD)):
            text = chosen.at(0)
        # While nothing changes, the old time serves as well.
        since = now if annotations or not since else since
        return Changes(
            loads=tables,
            annotations=annotations,
            deleted_tasks=len(before.keys() - known.keys()),
            mark={"since": since, "text": text, "tasks": _runs(known)},
        )

    def _totals(self) -> tuple[int, int]:
        page = self.one("/api/tasks/", "total", project=self.project, page_size=1)
        return page["total"], page.get("total_predictions", 0)

    def listed(self, since: str | None = None) -> Iterator[Record]:
        """Yield every task once, or those changed since a time, in order of id."""
        seen: set[int] = set()
        total = 0
        for number in count(1):
            page = self._page(number, since)
            if not all(
                isinstance(task, dict) and task.keys() >= {"id", "data"} for task in page["tasks"]
            ):
                raise InputError("A task is not as Label Studio writes them.", "Check --url.")
            new = [task for task in page["tasks"] if task["id"] not in seen]
            if page["total"] < total or (page["total"] and not page["tasks"]):
                raise _changed()
            # A task that changes meanwhile joins the list, and moves others on to the next page.
            # If this reading misses it, the next has it.
            if len(new) < len(page["tasks"]) and not (since and page["total"] > total):
                raise _changed()
            if number == 1:
                size = len(new)
            total = page["total"]
            seen.update(task["id"] for task in new)
            yield from new
            if number * size >= total:  # a page past the last is an error
                return

    def _page(self, number: int, since: str | None) -> Record:
        # Without `resolve_uri`, files in cloud storage come as links that differ from an export's.
        query = {"project": self.project, "fields": "all", "resolve_uri": "false"}
        if since:
            item = {"filter": "filter:tasks:updated_at", "operator": "greater", "type": "Datetime"}
            filters = {"conjunction": "and", "items": [{**item, "value": since}]}
            query["query"] = json.dumps({"filters": filters})
        try:
            return self.one("/api/tasks/", "tasks", **query, page_size=_PAGE_SIZE, page=number)
        except Refusal as refusal:
            raise _changed() if refusal.status == 404 and number > 1 else refusal from None

    def one(self, path: str, key: str, **query: Any) -> Record:
        """Fetch a record, which must have some key."""
        found = self._get(path, **query)
        if len(found) != 1 or key not in found[0]:
            raise self.client.not_label_studio()
        return found[0]

    def _get(self, path: str, **query: Any) -> list[Record]:
        body = self.client.get(path, **query)
        if not body.lstrip().startswith((b"{", b"[")):
            raise self.client.not_label_studio()
        source = Source.of(self.address + path, body)
        return [record for _, record in records(source, self.limits)]


def _authors(task: Record, users: Mapping[int, str]) -> dict[str, str]:
    found = {}
    for annotation in task.get("annotations") or ():
        if not (annotation.get("was_cancelled") or is_ruling(annotation)):
            user = annotation.get("completed_by")
            name = user.get("email") or user["id"] if isinstance(user, dict) else users.get(user)
            found[str(annotation.get("import_id") or annotation["id"])] = str(name)
    return found


def _runs(sizes: Mapping[int, int]) -> list[list[int]]:
    """Join neighbouring ids that have the same number.

    >>> _runs({1: 0, 2: 0, 3: 1, 5: 1})
    [[1, 2, 0], [3, 3, 1], [5, 5, 1]]
    """
    runs: list[list[int]] = []
    for number, size in sorted(sizes.items()):
        if runs and runs[-1][1:] == [number - 1, size]:
            runs[-1][1] = number
        else:
            runs.append([number, number, size])
    return runs


def _changed() -> InputError:
    return InputError("Tasks were deleted while the project was being read.", "Run this again.")
