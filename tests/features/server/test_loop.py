"""The whole loop: with a simulated server that keeps failing and, on request, a real one."""

import os
from pathlib import Path
from urllib.parse import urlsplit

import pytest

import annolab
from annolab.tools.label_studio import client
from tests.features.server.story import PEOPLE, whole_loop
from tests.tools import real_studio
from tests.tools.loopback import PERSONAL, Studio, serving

EXECUTABLE = "ANNOLAB_TEST_LABEL_STUDIO"


def test_the_loop_survives_a_failure_at_each_request(monkeypatch):
    """Each request fails once. One that writes fails again, after it has had its effect."""
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", PERSONAL)
    monkeypatch.setattr(client, "PAUSES", ())
    users = [{"id": n, "email": email} for n, email in enumerate(PEOPLE, 1)]
    studio = Studio({}, users, [], page_size=100)
    behave, failed = studio.answer, []

    def do(method, **options):
        tried, start = set(), len(studio.writes)

        def fail(verb, target, *rest):
            request = verb, target, verb == "GET" and len(studio.writes) > start
            if request not in tried:
                tried.add(request)
                return 503, b""
            if verb == "GET" or "token" in target:
                return behave(verb, target, *rest)
            behave(verb, target, *rest)
            failed.append((verb, urlsplit(target).path.split("/")[2]))
            return None, b""

        studio.wait()
        studio.answer = fail
        for _ in range(40):
            try:
                result = method(**options)
            except annolab.InputError as error:
                assert "answered 503" in str(error) or "connection" in str(error)
            else:
                studio.answer = behave
                return result
        pytest.fail("It never came to an end.")

    with serving(studio):
        whole_loop(studio.url, studio.signed_in(1), studio.signed_in(2), do).close()
    assert {verb for verb, _ in failed} == {"POST", "PATCH", "DELETE"}
    assert {what for _, what in failed} == {"projects", "tasks", "annotations"}
    for name in ("annolab.db", "annolab.toml"):
        assert b"simulated.refresh" not in Path(name).read_bytes()
        assert b"simulated.access" not in Path(name).read_bytes()


@pytest.mark.skipif(
    not os.environ.get(EXECUTABLE), reason=f"{EXECUTABLE} does not name a label-studio executable"
)
def test_the_loop_on_a_real_label_studio(tmp_path, monkeypatch):
    with real_studio.running(os.environ[EXECUTABLE], tmp_path) as url:
        ana = real_studio.signed_in(url, "login", PEOPLE[0])
        ben = real_studio.signed_in(url, "signup", PEOPLE[1])
        monkeypatch.setenv("LABEL_STUDIO_API_KEY", ana("/api/token/", {})["token"])
        whole_loop(url, ana, ben, lambda method, **options: method(**options)).close()
