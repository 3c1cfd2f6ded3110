"""The installed `annolab`, which ends its process early."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.labels import write

SCRIPT = [sys.executable, "-c", "from annolab.cli import script; script()"]
SPLIT = [(f"o{i}", who, label) for i in range(5_000) for who, label in ("aA", "bB")]


def test_long_output_arrives_whole_with_the_exit_code(run):
    run("ingest", write("split.csv", SPLIT), "--round", "r1")
    listed = subprocess.run([*SCRIPT, "queue", "--all", "--csv"], capture_output=True)
    assert (listed.returncode, len(listed.stdout.splitlines())) == (0, 5_001)
    gate = subprocess.run([*SCRIPT, "gate", "r1", "--min", "0.9", "--json"], capture_output=True)
    assert (gate.returncode, json.loads(gate.stdout)["round"]) == (3, "r1")
    refused = subprocess.run([*SCRIPT, "queue", "r2"], capture_output=True, text=True)
    assert (refused.returncode, 'no round "r2"' in refused.stderr) == (1, True)


def test_a_reader_that_stops_early_causes_no_traceback(run):
    run("ingest", write("split.csv", SPLIT), "--round", "r1")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*SCRIPT, "queue", "--all"], **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("form", [[], ["--csv"], ["--json"]])
def test_output_sent_to_a_full_disk_is_a_clear_error(run, form):
    run("ingest", write("split.csv", SPLIT), "--round", "r1")
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*SCRIPT, "agreement", *form], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1
    assert done.stderr.decode().splitlines() == [
        "Error: The output is cut short: No space left on device. "
        "Free some disk space and try again."
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
def test_a_gate_with_its_output_closed_still_gives_its_exit_code(run):
    run("ingest", write("split.csv", SPLIT), "--round", "r1")
    closed = ["sh", "-c", '"$@" >&-', "sh", *SCRIPT, "gate", "--min", "0.9"]
    done = subprocess.run(closed, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (3, b"")
