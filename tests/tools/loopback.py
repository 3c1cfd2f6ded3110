"""A server on this machine that answers as Label Studio 1.23 does."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

PERSONAL = "simulated.refresh.token"
LEGACY = "0123456789" * 4
LEGACY_OFF = (
    "Authentication token no longer valid: "
    "legacy token authentication has been disabled for this organization"
)


class Studio:
    """One project, number 1. `interrupt(path, query)` may return an answer to give instead."""

    def __init__(self, project, users, tasks, *, page_size=5):
        self.project, self.users, self.tasks, self.page_size = project, users, tasks, page_size
        self.legacy_tokens = False
        self.access = None
        self.refreshes = 0
        self.requests = []
        self.interrupt = lambda path, query: None

    def answer(self, method, target, authorization, body):
        path, query = urlsplit(target).path, dict(parse_qsl(urlsplit(target).query))
        self.requests.append((path, query, authorization))
        if other := self.interrupt(path, query):
            return other
        if method == "POST" and path.rstrip("/") == "/api/token/refresh":
            if json.loads(body) != {"refresh": PERSONAL}:
                return 401, {"detail": "Token is invalid"}
            self.refreshes += 1
            self.access = f"simulated.access.{self.refreshes}"
            return 200, {"access": self.access}
        if not path.startswith("/api/"):
            return 404, b"<html>Not found</html>"
        if denial := self._denial(authorization):
            return 401, {"detail": denial}
        if path == "/api/tasks/":
            return self._page(query)
        found = {"/api/projects/1/": self.project, "/api/users/": self.users}.get(path)
        return (200, found) if found else (404, {"detail": "No Project matches the given query."})

    def _denial(self, authorization):
        if authorization == f"Token {LEGACY}":
            return None if self.legacy_tokens else LEGACY_OFF
        if authorization.startswith("Token "):
            return "Invalid token."
        valid = self.access and authorization == f"Bearer {self.access}"
        return None if valid else "Authentication credentials were not provided."

    def _page(self, query):
        size, page = (
            min(int(query.get("page_size", 100)), self.page_size),
            int(query.get("page", 1)),
        )
        tasks = self.tasks[(page - 1) * size : page * size]
        if page > 1 and not tasks:
            return 404, {"detail": "Invalid page."}
        if query.get("fields") != "all":
            tasks = [{k: v for k, v in task.items() if k != "annotations"} for task in tasks]
        return 200, {"total": len(self.tasks), "tasks": tasks}


@contextmanager
def serving(studio):
    """Serve on a free loopback port, which becomes `studio.url`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            token = self.headers.get("Authorization", "")
            status, body, *headers = studio.answer(self.command, self.path, token, sent)
            if status is None:
                return  # hang up
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            for name, value in [("Content-Length", len(body)), *headers]:
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_GET

        def log_message(self, *details):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        studio.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield studio
        finally:
            server.shutdown()
