"""What the commands share: the store, the output options, and showing a result."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import click

from annolab.errors import UsageError
from annolab.preload import expect

if TYPE_CHECKING:
    from annolab.api.base import ProjectBase
    from annolab.api.project import Project
    from annolab.model.result import Result

F = TypeVar("F", bound=Callable[..., Any])
W = TypeVar("W", bound="ProjectBase")


def _remember(context: click.Context, parameter: click.Parameter, value: Any) -> None:
    if value:
        context.meta[f"annolab.{parameter.name}"] = value


def _shared(*names: str, **settings: Any) -> Callable[[F], F]:
    return click.option(*names, expose_value=False, callback=_remember, **settings)


def shared_value(name: str) -> Any:
    """Return what was given for `db`, `json`, `csv` or `round`."""
    return click.get_current_context().meta.get(f"annolab.{name}")


def db_option(command: F) -> F:
    """Add `--db`, which `project` reads."""
    text = "The store: a path or a postgresql:// URL."
    return _shared("--db", metavar="STORE", help=text)(command)


def json_option(command: F) -> F:
    """Add `--json`, which `show` reads."""
    return _shared("--json", is_flag=True, help="Print one JSON object.")(command)


def csv_option(command: F) -> F:
    """Add `--csv`, which `show` reads."""
    return _shared("--csv", is_flag=True, help="Print the table as CSV.")(command)


def round_option(command: F) -> F:
    """Add `--round`, in place of a ROUND that comes first."""
    return _shared("--round", metavar="NAME", is_eager=True, help="The same as ROUND.")(command)


def with_round(words: tuple[str, ...]) -> tuple[str, ...]:
    """Put what was given as `--round` before a command's other arguments."""
    return (named, *words) if (named := shared_value("round")) else words


def round_argument(command: F) -> F:
    """Add an optional ROUND, which may be given as `--round` too, as the keyword `round_name`."""

    def either(context: click.Context, parameter: click.Parameter, name: str | None) -> Any:
        named = shared_value("round")
        if name and named and name != named:
            raise click.UsageError("Name the round once: as ROUND, or with --round.")
        return name or named

    return stack(
        click.argument("round_name", metavar="[ROUND]", required=False, callback=either),
        round_option,
    )(command)


def stack(*decorators: Callable[[F], F]) -> Callable[[F], F]:
    """Bundle options, to be listed in the help in this order."""

    def apply(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def project() -> "Project":
    """Open the project that the command line, the environment or `annolab.toml` names."""
    from annolab.api.project import Project

    return workflow(Project)


def workflow(kind: type[W]) -> W:
    """Open only one part of the project, for the commands whose start-up time matters most."""
    opened = kind(shared_value("db"))
    click.get_current_context().call_on_close(opened.close)
    return opened


@contextmanager
def working(message: str) -> Iterator[None]:
    """Say on standard error what is going on, once it has taken a second."""
    if not (shared_value("json") or shared_value("csv")):
        expect("annolab.views.terminal")
    with ExitStack() as shown:

        def announce() -> None:
            if sys.stderr.isatty():
                from rich.console import Console

                shown.enter_context(Console(stderr=True).status(f"{message}…"))

        timer = threading.Timer(1, announce)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()


def show(result: "Result") -> None:
    """Print a result as a screen, as JSON or as CSV."""
    if shared_value("json") and shared_value("csv"):
        raise UsageError("--json and --csv cannot be combined.", "Choose one.")
    if shared_value("json"):
        import json

        click.echo(json.dumps(result.to_dict(), allow_nan=False))
    elif shared_value("csv"):
        from annolab.views.literal import write_csv

        write_csv(result.rows(), sys.stdout)
    else:
        from annolab.views import blocks, terminal

        terminal.show(blocks.describe(result))
