"""Run one command for each number on standard input, and stop it at that point.

    python interrupter.py SIGNAL WORDS...

A point counts statements and commits. With SIGXFSZ it counts bytes, and the system kills the
command in the middle of the write that would take a file past them. Each run is a fork, so that
the libraries load only once, and its exit code is printed.
"""

import os
import resource
import signal
import sys
from itertools import count
from pathlib import Path

import alembic.command  # noqa: F401
from sqlalchemy import Engine, event

import annolab.ingest.record.recording
import annolab.project  # noqa: F401
from annolab.cli.group import commands
from annolab.store import versions


def stop_at(point, how):
    if how == signal.SIGXFSZ:
        signal.signal(how, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (point, point))
        return
    steps = count(1)

    def step(*arguments):
        if next(steps) == point:
            os.kill(os.getpid(), how)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    event.listen(Engine, "after_cursor_execute", step)
    event.listen(Engine, "commit", step)


if __name__ == "__main__":
    sys.dont_write_bytecode = True  # the limit on a file's size would cut those too
    if folder := os.environ.get("NEXT_MIGRATIONS"):
        versions.HEAD, versions.bundled = "annolab_9998", lambda name: Path(folder)
    for line in sys.stdin:
        if not (child := os.fork()):
            stop_at(int(line), getattr(signal, sys.argv[1]))
            sys.stdout = Path(os.devnull).open("w")  # noqa: SIM115
            commands(sys.argv[2:])
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
