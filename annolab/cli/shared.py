"""What the commands share: the store, the output options, and showing a result."""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import click

from annolab.cli.completion import FILE, ROUNDS
from annolab.core.errors import UsageError

if TYPE_CHECKING:
    from annolab.render.blocks import Block
    from annolab.render.result import Result
    from annolab.workspace import Workspace

F = TypeVar("F", bound=Callable[..., Any])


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
    return _shared("--db", type=FILE, metavar="STORE", help=text)(command)


def unused_db_option(command: F) -> F:
    """Accept `--db` where no store is read, so that a script may give it to every command."""
    return click.option("--db", hidden=True, expose_value=False)(command)


def output_option(metavar: str, text: str, *, required: bool = True) -> Callable[[F], F]:
    """Add `-o`, as the keyword `output`."""
    return click.option("-o", "--output", type=FILE, metavar=metavar, required=required, help=text)


def json_option(command: F) -> F:
    """Add `--json`, which `show` reads."""
    return _shared("--json", is_flag=True, help="Print one JSON object.")(command)


def csv_option(command: F) -> F:
    """Add `--csv`, which `show` reads."""
    return _shared("--csv", is_flag=True, help="Print the table as CSV.")(command)


def round_option(command: F) -> F:
    """Add `--round`, in place of a ROUND that comes first."""
    text = "The same as ROUND."
    return _shared("--round", metavar="NAME", is_eager=True, shell_complete=ROUNDS, help=text)(
        command
    )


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
        click.argument(
            "round_name", metavar="[ROUND]", required=False, callback=either, shell_complete=ROUNDS
        ),
        round_option,
    )(command)


def stack(*decorators: Callable[[F], F]) -> Callable[[F], F]:
    """Bundle options, to be listed in the help in this order."""

    def apply(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def project() -> "Workspace":
    """Open the project that the command line, the environment or `annolab.toml` names."""
    from annolab.workspace import Workspace

    opened = Workspace(shared_value("db"))
    click.get_current_context().call_on_close(opened.close)
    return opened


@contextmanager
def working(message: str) -> Iterator[None]:
    """Say on standard error what is going on, once it has taken a second."""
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


def show(result: "Result", *, then: Sequence[str] = ()) -> None:
    """Print a result as JSON, as CSV, or as a screen that may end with the command `then`."""
    if shared_value("json") and shared_value("csv"):
        raise UsageError("--json and --csv cannot be combined.", "Choose one.")
    if shared_value("json"):
        from annolab.render.result import encode

        click.echo(encode(result.to_dict()))
    elif shared_value("csv"):
        from annolab.render.literal import write_csv

        write_csv(result.rows(), sys.stdout)
    else:
        from annolab.render.blocks import Next, view

        show_blocks([*view(result), *[Next(*then)] * bool(then)])


def show_blocks(blocks: Sequence["Block"]) -> None:
    """Print a screen. If `--db` named the store, the command that it suggests names it too."""
    from annolab.core.settings import is_url
    from annolab.render import terminal
    from annolab.render.blocks import Next

    store, last = shared_value("db"), blocks[-1]
    if store and isinstance(last, Next) and "--db" not in last.words:
        named = "URL" if is_url(store) else store
        blocks = [*blocks[:-1], Next(*last.words, "--db", named)]
    terminal.show(blocks)
