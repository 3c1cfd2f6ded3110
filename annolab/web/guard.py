"""Who may read and post, and what a page may load."""

import secrets
import socket
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlencode, urlsplit

from flask import Flask, abort, g, redirect, request
from werkzeug import Response

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; media-src 'self'; "
    "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_PAGES = ("overview", "queue", "codebook", "progress")
# All that a follower may ask for. Only the lead's own screen is among it, and nothing writes.
_FOLLOWING = ("follow", "followed", "media", "remote", "static", "styles")


@dataclass(frozen=True, slots=True, kw_only=True)
class Access:
    """The address listened on, and the tokens. With none for the lead, anyone may lead."""

    host: str
    token: str | None
    follower_token: str | None = None

    def knows(self, name: str) -> bool:
        """Refuse other names, which a foreign site could point at this machine."""
        if is_loopback(name) or name == self.host.lower():
            return True
        own = name == socket.gethostname().lower() or _address(name) is not None
        return own and not is_loopback(self.host)


def is_loopback(host: str) -> bool:
    """Say whether only this machine can reach the address."""
    return host == "localhost" or bool(_address(host))


def _address(name: str) -> bool | None:
    """Return whether a numeric address is loopback, or `None` for anything else."""
    try:
        return ip_address(name).is_loopback
    except ValueError:
        return None


def guard(app: Flask, access: Access) -> None:
    """Check every request, and set every response's policy."""

    @app.before_request
    def check() -> Response | None:
        if not access.knows(_hostname()):
            abort(400, "This server does not answer to that name. Use the link that it printed.")
        posting = request.method not in ("GET", "HEAD")
        if posting and request.headers.get("Origin") != f"{request.scheme}://{request.host}":
            abort(403, "Rulings are taken only from this server's own pages.")
        g.leading = access.token is None
        return _check_tokens(access) if access.token else None

    @app.after_request
    def protect(response: Response) -> Response:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response


def _hostname() -> str:
    try:
        return urlsplit(f"//{request.host}").hostname or ""
    except ValueError:
        return ""


def _check_tokens(access: Access) -> Response | None:
    # Browsers share cookies between ports, so each server needs names of its own.
    lead = f"annolab-{request.environ['SERVER_PORT']}"
    follower = f"{lead}-follow"
    for cookie, token, pages in (
        (lead, access.token, _PAGES),
        (follower, access.follower_token, ("follow",)),
    ):
        if token and request.endpoint in pages and _is(token, request.args.get("token")):
            # The token leaves the address bar, which a meeting's shared screen would show.
            rest = urlencode(
                [pair for pair in request.args.items(multi=True) if pair[0] != "token"]
            )
            response = redirect(f"{request.path}?{rest}" if rest else request.path)
            response.set_cookie(cookie, token, httponly=True, samesite="Lax")
            return response
    g.leading = _is(access.token, request.cookies.get(lead))
    if g.leading:
        return None
    if not _is(access.follower_token, request.cookies.get(follower)):
        abort(403, "Open the link that annolab serve printed: it carries the token.")
    if request.endpoint not in _FOLLOWING:
        abort(403, "This link only follows the lead.")
    return None


def _is(token: str | None, given: str | None) -> bool:
    return bool(token and secrets.compare_digest((given or "").encode(), token.encode()))
