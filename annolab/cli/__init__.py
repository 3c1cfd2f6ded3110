"""The command line: each command parses its options, makes one call and shows the result."""

import atexit
import gc
import os
import sys
from contextlib import suppress

from annolab.cli.group import commands


def main() -> None:
    """Run the command line."""
    # Most of a command's time goes on imports and on lists that hold no cycles. The collector's
    # usual pace, and starting BLAS threads that our small products never use, would add a third.
    gc.set_threshold(500_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

    # On Windows, Click would take a pattern of columns or sheets for one of files.
    commands(prog_name="annolab", windows_expand_args=False)


def script() -> None:
    """Run it as the installed `annolab`, which has the process to itself.

    It ends without taking every module apart, which would add a twentieth to a command's time.
    """
    status: list[int] = []
    atexit.register(_leave, status)  # registered first, so it runs after the libraries' handlers
    try:
        main()
    except SystemExit as ending:
        status.append(int(ending.code or 0))
        raise


def _leave(status: list[int]) -> None:
    with suppress(OSError):  # the interpreter's own ending reports a failed write
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
        if status:
            os._exit(*status)
