"""Starting a real Label Studio on this machine, offline, with a few simulated users."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager

import httpx

PASSWORD = "simulated-password-1"


@contextmanager
def running(executable, folder):
    """Yield the server's address, once it is ready. The first start takes minutes."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    homes = ("LABEL_STUDIO_BASE_DATA_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")
    settings = dict.fromkeys(homes, str(folder)) | {
        "COLLECT_ANALYTICS": "false",
        "LATEST_VERSION_CHECK": "false",
        "SENTRY_DSN": "",
        "FRONTEND_SENTRY_DSN": "",
        "FEATURE_FLAGS_OFFLINE": "true",
    }
    command = [executable, "start", "--no-browser", "--internal-host", "127.0.0.1"]
    command += ["--port", str(port), "--username", "ana@example.com", "--password", PASSWORD]
    url, log = f"http://127.0.0.1:{port}", folder / "server.log"
    with log.open("wb") as output:
        server = subprocess.Popen(command, env=os.environ | settings, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 600
        while not _is_ready(url):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()[-2000:]
            time.sleep(1)
        yield url
    finally:
        server.terminate()
        server.wait(60)


def _is_ready(url):
    try:
        return httpx.get(f"{url}/health", trust_env=False, follow_redirects=True).is_success
    except httpx.TransportError:
        return False


def signed_in(url, page, email):
    """Return a function that posts to the API as a user; `page` is `login` or `signup`."""
    browser = httpx.Client(base_url=url, trust_env=False, timeout=60)
    browser.get(f"/user/{page}/")
    form = {"email": email, "password": PASSWORD}
    answer = browser.post(
        f"/user/{page}/", data=form | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]}
    )
    assert answer.is_redirect, answer.text[:2000]

    def call(path, body=None, method="POST"):
        headers = {"X-CSRFToken": browser.cookies["csrftoken"]}
        answer = browser.request(method, path, json=body, headers=headers).raise_for_status()
        return answer.json() if answer.content else None

    return call
