"""What the commands share: the store, the output options, and showing a result."""

import io
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

import click

from annolab.cli.completion import FILE, ROUNDS
from annolab.core.errors import UsageError
from annolab.core.settings import is_url
from annolab.render.blocks import Block, Next, view
from annolab.render.literal import write_csv
from annolab.render.result import Result, encode

if TYPE_CHECKING:
    from annolab.workspace import Workspace

F = TypeVar("F", bound=Callable[..., Any])
P = ParamSpec("P")
R = TypeVar("R", bound=Result)


def _remember(context: click.Context, parameter: click.Parameter, value: Any) -> None:
    if value:
        context.meta[f"annolab.{parameter.name}"] = value


def shared_option(*names: str, **settings: Any) -> Callable[[F], F]:
    """Add an option that is read with `shared_value`, also by other options' callbacks."""
    return click.option(*names, expose_value=False, callback=_remember, is_eager=True, **settings)


def shared_value(name: str) -> Any:
    """Return what was given for `db`, `json`, `csv`, `all` or `named_round`."""
    return click.get_current_context().meta.get(f"annolab.{name}")


def db_option(command: F) -> F:
    """Add `--db`, which `project` reads."""
    text = "The store: a path or a postgresql:// URL."
    return shared_option("--db", type=FILE, metavar="STORE", help=text)(command)


def unused_db_option(command: F) -> F:
    """Accept `--db` where no store is read, so that a script may give it to every command."""
    return click.option("--db", hidden=True, expose_value=False)(command)


def output_option(metavar: str, text: str, *, required: bool = True) -> Callable[[F], F]:
    """Add `-o`, as the keyword `output`."""
    return click.option("-o", "--output", type=FILE, metavar=metavar, required=required, help=text)


def json_option(command: F) -> F:
    """Add `--json`, which `show` reads."""
    return shared_option("--json", is_flag=True, help="Print one JSON object.")(command)


def csv_option(command: F) -> F:
    """Add `--csv`, which `show` reads."""
    return shared_option("--csv", is_flag=True, help="Print the table as CSV.")(command)


def round_option(command: F) -> F:
    """Add `--round`, in place of a ROUND that comes first."""
    text = "The same as ROUND."
    return shared_option(
        "--round", "named_round", metavar="NAME", shell_complete=ROUNDS, help=text
    )(command)


def with_round(words: tuple[str, ...]) -> tuple[str, ...]:
    """Put what was given as `--round` before a command's other arguments."""
    return (named, *words) if (named := shared_value("named_round")) else words


def round_argument(command: F) -> F:
    """Add an optional ROUND, which may be given as `--round` too, as the keyword `round`."""

    def either(context: click.Context, parameter: click.Parameter, name: str | None) -> Any:
        named = shared_value("named_round")
        if name and named and name != named:
            raise click.UsageError("Name the round once: as ROUND, or with --round.")
        return name or named

    return stack(
        click.argument(
            "round", metavar="[ROUND]", required=False, callback=either, shell_complete=ROUNDS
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
    from annolab.workspace import Workspace  # loads SQLAlchemy, which `check` does not need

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


def run(
    doing: str,
    function: Callable[Concatenate["Workspace", P], R],
    /,
    *arguments: P.args,
    **options: P.kwargs,
) -> R:
    """Call a feature on the project, say what it is `doing` if it is slow, and show the result."""
    with working(doing):
        result = function(project(), *arguments, **options)
    show(result)
    return result


def show(result: Result, *, then: Sequence[str] = ()) -> None:
    """Print a result as JSON, as CSV, or as a screen that may end with the command `then`."""
    if shared_value("json") and shared_value("csv"):
        raise UsageError("--json and --csv cannot be combined.", "Choose one.")
    if (shared_value("json") or shared_value("csv")) and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Windows would redirect in its own code page
    if shared_value("json"):
        click.echo(encode(result.to_dict()))
    elif shared_value("csv"):
        write_csv(result.rows(), sys.stdout)
    else:
        show_blocks([*view(result), Next(*then)] if then else view(result))


def show_blocks(blocks: Sequence[Block]) -> None:
    """Print a screen. If `--db` named the store, the command that it suggests names it too."""
    from annolab.render import terminal  # loads rich, which the help, JSON and CSV do not need

    store, last = shared_value("db"), blocks[-1]
    if store and isinstance(last, Next) and "--db" not in last.words:
        named = "URL" if is_url(store) else store
        blocks = [*blocks[:-1], Next(*last.words, "--db", named)]
    terminal.show(blocks)
