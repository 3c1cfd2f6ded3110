"""The command line: each command parses its options, makes one call and shows the result."""

import atexit
import gc
import os
import sys
from contextlib import suppress

# Each command and where it is defined, in the order in which the help lists them.
COMMANDS = {
    "demo": "demo.cli:demo",
    "check": "features.check.cli:check",
    "init": "features.loading.cli:init",
    "ingest": "features.loading.cli:ingest",
    "pull": "features.loading.cli:pull",
    "batches": "features.loading.cli:batches",
    "undo": "features.loading.cli:undo",
    "codebook": "features.codebooks.cli:codebook",
    "rounds": "features.rounds.cli:rounds",
    "round": "features.admin.cli:round_group",
    "reviewer": "features.admin.cli:reviewer",
    "agreement": "features.agreement.cli:agreement",
    "pairs": "features.pairs.cli:pairs",
    "pair": "features.pair.cli:pair",
    "reviewers": "features.reviewers.cli:reviewers",
    "categories": "features.categories.cli:categories",
    "queue": "features.queue.cli:queue",
    "review": "features.meeting.cli:review",
    "decide": "features.meeting.cli:decide",
    "history": "features.meeting.cli:history",
    "feedback": "features.meeting.cli:feedback",
    "next": "features.sampling.cli:next_round",
    "compare": "features.compare.cli:compare",
    "gate": "features.gate.cli:gate",
    "judge": "features.judge.cli:judge",
    "report": "features.report.cli:report",
    "serve": "web.cli:serve",
    "plan": "features.planning.cli:plan",
    "calc": "features.planning.cli:calc",
    "export": "features.export.cli:export",
    "db": "features.admin.cli:db",
    "erase": "features.admin.cli:erase",
}
OVERVIEW = "annolab.features.admin.overview:overview"  # what `annolab` alone shows


def main() -> None:
    """Run the command line."""
    # Most of a command's time goes on imports and on lists that hold no cycles. The collector's
    # usual pace, and starting BLAS threads that our small products never use, would add a third.
    gc.set_threshold(500_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Arrow's own allocator keeps the memory that parsing freed, which NumPy then cannot reuse.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    from annolab.cli.group import commands

    commands(prog_name="annolab")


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
