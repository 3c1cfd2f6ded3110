"""Which server and project a command is about."""

import json
from dataclasses import replace
from pathlib import Path

from annolab.core.errors import UsageError
from annolab.core.settings import SETTINGS_FILE, ServerSettings, load_settings
from annolab.render.files import file_errors
from annolab.workspace import Workspace

_WHERE = f"under [server] in {SETTINGS_FILE}"


def chosen_server(
    workspace: Workspace,
    url: str | None,
    project: int | None,
    *,
    allow_http: bool,
    is_new: bool = False,
) -> ServerSettings:
    """Lay the options over the settings. Those say nothing of another address."""
    saved = workspace.settings.server or ServerSettings()
    if url and saved.url and url.rstrip("/") != saved.url.rstrip("/"):
        saved = ServerSettings()
    found = replace(
        saved,
        url=url or saved.url,
        project=saved.project if project is None else project,
        allow_http=allow_http or saved.allow_http,
    )
    if not found.url:
        raise UsageError("No server is named.", f"Give --url, or put url {_WHERE}.")
    if found.project is None and not is_new:
        raise UsageError("No project is named.", f"Give --project, or put project {_WHERE}.")
    return found


def remember_server(workspace: Workspace, settings: ServerSettings) -> bool:
    """Write a server to the settings file, unless that names one already."""
    if load_settings().server:
        return False
    lines = [f"{key} = {json.dumps(getattr(settings, key))}" for key in ("tool", "url", "project")]
    if settings.allow_http:
        lines.append("allow_http = true")
    with file_errors(SETTINGS_FILE), Path(SETTINGS_FILE).open("a", encoding="utf-8") as file:
        file.write("\n".join(["", "[server]", *lines, ""]))
    workspace.settings = replace(workspace.settings, server=settings)
    return True
