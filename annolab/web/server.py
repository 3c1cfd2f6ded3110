"""Listening for a browser."""

import logging
import os
import secrets
import socket
from contextlib import suppress
from pathlib import Path
from typing import Any

from waitress.server import create_server

from annolab.core.errors import InputError, UsageError
from annolab.web.app import make_app
from annolab.web.guard import Access, is_loopback
from annolab.workspace import Workspace, queue_choices

_LARGEST_POST = 1_000_000


def listen(
    project: Workspace, *, port: int, host: str, media: str | os.PathLike[str] | None, token: bool
) -> tuple[Any, str, str]:
    """Open the port. Returns the server, not yet running, the lead's link and the followers'."""
    if not token and not is_loopback(host):
        raise UsageError(
            f"--no-token would let anyone who can reach {host} read and rule.",
            "Keep the token, or listen on 127.0.0.1.",
        )
    folder = None if media is None else Path(media).resolve()
    if folder and not folder.is_dir():
        raise InputError("It is not a folder.", "Give --media a folder.", file=str(media))
    queue_choices(project)  # a missing or empty store is an error here, not in the browser
    lead, follower = (secrets.token_urlsafe(24) if token else None for _ in range(2))
    access = Access(host=host, token=lead, follower_token=follower)
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Nothing can listen on {host}, port {port}: {error}.",
            "Choose another with --port; 0 takes any free one.",
        ) from None
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short wait is no news
    server = create_server(
        make_app(project, access, folder),
        sockets=[listener],
        ident="annolab",
        max_request_body_size=_LARGEST_POST,
    )
    name = socket.gethostname() if host in ("", "0.0.0.0", "::") else host
    address = f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}/"
    if not token:
        return server, address, f"{address}follow"
    return server, f"{address}?token={lead}", f"{address}follow?token={follower}"


def run_server(project: Workspace, *, host: str, **options: Any) -> None:
    """Print the links, and answer until interrupted."""
    server, link, following = listen(project, host=host, **options)
    lines = ["Open this link. Whoever has it can read and rule.", "", f"  {link}", ""]
    lines += ["Colleagues can follow your screen with this one:", "", f"  {following}", ""]
    if is_loopback(host):
        lines.append("Only this machine can reach them; --host 0.0.0.0 lets others in.")
    else:
        lines.append("Other machines can reach them, unencrypted: use a network you trust.")
    print(
        *lines, "Ctrl-C stops the server. Each ruling is saved as it is made.", sep="\n", flush=True
    )
    try:
        with suppress(KeyboardInterrupt):
            server.run()
    finally:
        server.close()
