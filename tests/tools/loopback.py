"""A server on this machine that answers as Label Studio 1.23 does."""

import json
import re
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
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
        self.now = datetime.now(UTC) - timedelta(days=1)
        self.writes = []
        self.drops_imports = False  # while answering 201
        self._annotations = 0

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
        return self.route(1, method, path, query, json.loads(body or "null"))

    def route(self, user, method, path, query, body):
        """Answer a user who is signed in."""
        if method != "GET":
            self.writes.append((method, path))
            return self._write(user, f"{method} {path}", body)
        if path == "/api/tasks/":
            return self._page(query)
        if path == "/api/projects/":
            return 200, {"results": [self.project] if self.project else []}
        found = {"/api/projects/1/": self.project, "/api/users/": self.users}.get(path)
        return (200, found) if found else (404, {"detail": "No Project matches the given query."})

    def signed_in(self, user):
        """Return a function like that of `real_studio.signed_in`."""

        def call(target, body=None, method="POST"):
            parts = urlsplit(target)
            status, answer = self.route(
                user, method, parts.path, dict(parse_qsl(parts.query)), body
            )
            assert status < 300, answer
            return json.loads(json.dumps(answer))

        return call

    def wait(self):
        self.now += timedelta(minutes=10)

    def _write(self, user, request, body):
        self.now += timedelta(seconds=1)
        stamp = self.now.strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        number = int(found[0]) if (found := re.search(r"\d+", request)) else None
        match re.sub(r"\d+", "N", request):
            case "POST /api/projects/":
                assert not self.project, "a second project"
                self.project = {"id": 1, "maximum_annotations": 1, **body}
                return 201, self.project
            case "PATCH /api/projects/N/":
                self.project |= body
                return 200, self.project
            case "POST /api/projects/N/import":
                return self._import(body, stamp)
            case "DELETE /api/tasks/N/":
                self.tasks.remove(self._task(number))
                return 204, None
            case "PATCH /api/tasks/N/":
                self._task(number).update(body, updated_at=stamp)
                return 200, self._task(number)
            case "POST /api/tasks/N/annotations/":
                self._annotations += 1
                task, own = self._task(number), {"id": self._annotations, "created_at": stamp}
                own |= {"completed_by": user, "ground_truth": False, "was_cancelled": False}
                task["annotations"].append(own)
            case _:
                task, own = next(
                    (t, a) for t in self.tasks for a in t["annotations"] if a["id"] == number
                )
        if request.startswith("DELETE"):
            task["annotations"].remove(own)
        else:
            for other in task["annotations"] if body.get("ground_truth") else ():
                other["ground_truth"] = False
            own.update(body, updated_at=stamp, updated_by=user)
        people = {a["completed_by"] for a in task["annotations"] if not a["was_cancelled"]}
        task.update(updated_at=stamp, is_labeled=len(people) >= task["overlap"])
        return 200, own

    def _task(self, number):
        return next(task for task in self.tasks if task["id"] == number)

    def _import(self, tasks, stamp):
        for key in re.findall(r'value="\$(\w+)"', self.project["label_config"]):
            if any(key not in task["data"] for task in tasks):
                errors = {"non_field_errors": [f'"{key}" key is expected in task data']}
                return 400, {"detail": "Validation error", "validation_errors": errors}
        new = {
            "overlap": self.project["maximum_annotations"],
            "is_labeled": False,
            "updated_at": stamp,
        }
        for task in () if self.drops_imports else tasks:
            number = self.tasks[-1]["id"] + 1 if self.tasks else 1
            self.tasks.append({"id": number, "data": task["data"], "annotations": [], **new})
        return 201, {"task_count": len(tasks)}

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
        found = self.tasks
        if "query" in query:
            (item,) = json.loads(query["query"])["filters"]["items"]
            assert (item["filter"], item["operator"]) == ("filter:tasks:updated_at", "greater")
            found = [task for task in found if task["updated_at"] > item["value"]]
        tasks = found[(page - 1) * size : page * size]
        if page > 1 and not tasks:
            return 404, {"detail": "Invalid page."}
        if query.get("fields") != "all":
            tasks = [{k: v for k, v in task.items() if k != "annotations"} for task in tasks]
        predictions = sum(task.get("total_predictions", 0) for task in found)
        return 200, {"total": len(found), "total_predictions": predictions, "tasks": tasks}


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

        do_POST = do_PATCH = do_DELETE = do_GET

        def date_time_string(self, timestamp=None):
            return format_datetime(studio.now, usegmt=True)

        def log_message(self, *details):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        studio.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield studio
        finally:
            server.shutdown()
