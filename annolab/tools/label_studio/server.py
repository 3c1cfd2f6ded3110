"""Reading a whole project, with its labelling configuration, from a running Label Studio."""

import hashlib
import re
from collections.abc import Iterator
from itertools import count
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from annolab.core.errors import InputError
from annolab.core.options.reading import ReadOptions
from annolab.core.table import SourceFile
from annolab.ingest.files.sources import Source
from annolab.ingest.raw import Place, RawTable
from annolab.tools.fields import Questions
from annolab.tools.files import Record, records
from annolab.tools.label_studio.client import Client, Refusal
from annolab.tools.label_studio.tasks import LABEL_STUDIO, read_task
from annolab.tools.submissions import Submissions

_PAGE_SIZE = 250
_EMAIL = re.compile(r"(\S+@\S+), \d+$")  # the end of `created_username`
_REGION_TAGS = ("rectangle", "polygon", "ellipse", "brush", "timeline")
_DEFAULT_STARS = "5"


def fetch_project(
    url: str, project: int, options: ReadOptions, timeout: float
) -> tuple[RawTable, SourceFile]:
    """Return a project's answers, and a name and hash that stand for the file they would be."""
    work, digest = Submissions(LABEL_STUDIO, options), hashlib.sha256()
    with Client(url, timeout) as client:
        server = _Project(client, project, options)
        name = f"{client.address}/projects/{project}"
        with work.file(Place(name, str(project))):
            declare_questions(server.configuration(), work.questions)
            users = server.users()
            for task in server.tasks():
                for annotation in task.get("annotations") or ():
                    _learn_name(annotation, users)
                    digest.update(f"{annotation['id']} {annotation.get('updated_at')}\n".encode())
                read_task(task, work, users)
    return work.table(), SourceFile(name=name, sha256=digest.hexdigest())


def _learn_name(annotation: Record, users: dict[int, str]) -> None:
    """Name someone who has left the organisation, or whom this token may not look up."""
    user = annotation.get("completed_by")
    if isinstance(user, int) and user not in users:
        found = _EMAIL.search((annotation.get("created_username") or "")[-300:])
        users[user] = found[1] if found else str(user)


class _Project:
    def __init__(self, client: Client, number: int, options: ReadOptions) -> None:
        self._client = client
        self._number = number
        self._options = ReadOptions(limits=options.limits)

    def configuration(self) -> str:
        found = self._get(f"/api/projects/{self._number}/")
        if len(found) != 1 or "label_config" not in found[0]:
            raise self._client.not_label_studio()
        return str(found[0]["label_config"] or "<View/>")

    def users(self) -> dict[int, str]:
        try:
            found = self._get("/api/users/")
        except Refusal as refusal:
            if refusal.status != 403:
                raise
            return {}
        return {user["id"]: user["email"] for user in found if user.get("email")}

    def tasks(self) -> Iterator[Record]:
        """Yield every task once. They come in order of id, so only a deletion shifts the pages."""
        seen: set[int] = set()
        total = 0
        for number in count(1):
            page = self._page(number)
            ids = {task["id"] for task in page["tasks"]}
            if page["total"] < total or ids & seen or (page["total"] and not ids):
                raise _changed()
            total = page["total"]
            seen |= ids
            yield from page["tasks"]
            if len(seen) >= total:  # a page past the last is an error
                return

    def _page(self, number: int) -> Record:
        # Without `resolve_uri`, files in cloud storage come as links that differ from an export's.
        query = {"project": self._number, "fields": "all", "resolve_uri": "false"}
        try:
            (page,) = self._get("/api/tasks/", **query, page_size=_PAGE_SIZE, page=number)
        except Refusal as refusal:
            raise _changed() if refusal.status == 404 and number > 1 else refusal from None
        return page

    def _get(self, path: str, **query: Any) -> list[Record]:
        body = self._client.get(path, **query)
        if not body.lstrip().startswith((b"{", b"[")):
            raise self._client.not_label_studio()
        source = Source.of(self._client.address + path, body)
        return [record for _, record in records(source, self._options)]


def _changed() -> InputError:
    return InputError("Tasks were deleted while the project was being read.", "Pull it again.")


def declare_questions(config: str, questions: Questions) -> None:
    """Declare the questions about a whole object, and those that ask for spans or regions."""
    try:
        root = fromstring(config)
    except (ParseError, DefusedXmlException):
        cause = "The project's labelling configuration cannot be read."
        raise InputError(cause, "Open Settings, Labeling Interface and save it again.") from None
    for tag in root.iter():
        settings = _settings(tag)
        kind, name = tag.tag.lower(), settings.get("name")
        if not name or settings.get("perregion") == "true":
            continue
        # Options that come from each task's data are not listed here.
        options = [] if "value" in settings else _option_names(tag)
        if kind == "choices":
            several = settings.get("choice", "").startswith("multiple")
            questions.declare(name, "multi" if several else "nominal", options)
        elif kind in ("labels", "hypertextlabels"):
            questions.declare(name, "spans", options)
        elif kind.endswith("labels") and kind.removesuffix("labels") in _REGION_TAGS:
            questions.declare(name, "regions", options)
        elif kind == "rating":
            stars = settings.get("maxrating", _DEFAULT_STARS)
            top = int(stars) if stars.isdecimal() and len(stars) < 4 else 0
            questions.declare(name, "ordinal", [str(star + 1) for star in range(top)])


def _settings(tag: Element) -> dict[str, str]:
    return {name.lower(): value for name, value in tag.attrib.items()}


def _option_names(tag: Element) -> list[str]:
    """List what the editor stores for each option: its alias if it has one."""
    found = [_settings(child) for child in tag.iter() if child.tag.lower() in ("choice", "label")]
    names = (option.get("alias") or option.get("value") for option in found)
    return list(dict.fromkeys(filter(None, names)))
