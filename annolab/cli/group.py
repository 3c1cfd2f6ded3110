"""The `annolab` command: finding its sub-commands, and turning failures into exit codes."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pkgutil import resolve_name
from typing import Any

import click

from annolab.cli.shared import db_option, json_option, project, run, shared_value
from annolab.core.errors import AnnolabError
from annolab.render.literal import literal
from annolab.render.result import encode

# Each command and where it is defined, in the order in which the help lists them.
COMMANDS = {
    "ingest": "features.loading.cli:ingest",
    "agreement": "features.agreement.cli:agreement",
    "queue": "features.queue.cli:queue",
    "review": "features.meeting.cli:review",
    "next": "features.sampling.cli:next_round",
    "compare": "features.compare.cli:compare",
    "report": "features.report.cli:report",
    "demo": "demo.cli:demo",
    "check": "features.check.cli:check",
    "init": "features.loading.cli:init",
    "codebook": "features.codebooks.cli:codebook",
    "plan": "features.planning.cli:plan",
    "rounds": "features.rounds.cli:rounds",
    "pairs": "features.pairs.cli:pairs",
    "pair": "features.pair.cli:pair",
    "reviewers": "features.reviewers.cli:reviewers",
    "categories": "features.categories.cli:categories",
    "history": "features.meeting.cli:history",
    "feedback": "features.meeting.cli:feedback",
    "calc": "features.planning.cli:calc",
    "serve": "web.cli:serve",
    "decide": "features.meeting.cli:decide",
    "gate": "features.gate.cli:gate",
    "judge": "features.judge.cli:judge",
    "monitor": "features.monitor.cli:monitor",
    "push": "features.server.cli:push",
    "sync": "features.server.cli:sync",
    "pull": "features.loading.cli:pull",
    "export": "features.export.cli:export",
    "round": "features.admin.cli:round_group",
    "reviewer": "features.admin.cli:reviewer",
    "batches": "features.loading.cli:batches",
    "undo": "features.loading.cli:undo",
    "db": "features.admin.cli:db",
    "erase": "features.admin.cli:erase",
}
OVERVIEW = "annolab.features.admin.overview:overview"  # what `annolab` alone shows

# The help's headings, each by the first command under it.
SECTIONS = {
    "ingest": "An ordinary week",
    "demo": "Try it, and set up",
    "rounds": "Look closer",
    "serve": "Rule in a browser, or from a script",
    "gate": "Pass or fail",
    "push": "Label Studio",
    "export": "Take data out",
    "round": "Keep the project in order",
}


@contextmanager
def _output_failures() -> Iterator[None]:
    """Name the cause when standard output goes to a full disk. Files and stores name their own."""
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except OSError as error:
        if sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename:
            # Windows's word for a reader that has left, as `more` may. Click ends quietly on it.
            raise BrokenPipeError(errno.EPIPE, error.strerror) from None
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        # What is still buffered would fail again as the process ends.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        cause = f"The output is cut short: {error.strerror}."
        raise AnnolabError(cause, "Free some disk space and try again.") from None


class _Commands(click.Group):
    """Loads only the command that is run, and lists them in the order of the work."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = resolve_name(f"annolab.{COMMANDS[cmd_name]}")
        return command

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        # click suggests names only from the commands that are loaded.
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            for near in get_close_matches(args[0], COMMANDS, n=1):
                ctx.fail(f"No such command {args[0]!r}. Did you mean {near!r}?")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        title, longest = "Commands", max(map(len, COMMANDS))
        for name in COMMANDS:
            title = SECTIONS.get(name, title)
            if command := self.get_command(ctx, name):
                about = command.get_short_help_str(formatter.width - longest - 4)
                sections.setdefault(title, []).append((name.ljust(longest), about))
        for title, rows in sections.items():
            with formatter.section(title):
                formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        # A job may be started with its output closed, for its exit code alone.
        sys.stdout = sys.stdout or io.StringIO()
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # for consoles without Unicode
        try:
            with _output_failures():
                return super().invoke(ctx)
        except AnnolabError as error:
            lines = [f"Error: {error.message}", *getattr(error, "__notes__", ())]
            click.echo(literal("\n".join(lines)), err=True)
            if shared_value("json"):
                click.echo(encode(error.to_dict()))
            ctx.exit(error.exit_code)
        except MemoryError:
            click.echo("Error: There is not enough memory. Nothing was stored.", err=True)
            ctx.exit(1)


@click.group(
    "annolab",
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="annolab-calibration", prog_name="annolab")
@db_option
@json_option
def commands() -> None:
    """Measure agreement, find what to discuss, and see whether calibration carried over.

    An object is a thing to be labelled, a reviewer labels it, and a round is one pass of the team
    over some objects. A fresh object is one that the team has not seen before.

    With no command, in a project's folder, it says where things stand and what to do next.

    \b
    New here? Try one of these:
      annolab demo
      annolab check labels.csv
    """
    context = click.get_current_context()
    if context.invoked_subcommand:
        return
    if shared_value("db") or project().database.exists():
        run("Looking at the latest round", resolve_name(OVERVIEW))
    else:
        click.echo(context.get_help())
