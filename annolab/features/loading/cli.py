"""The commands that start a project, load labels and take a load back."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from annolab.cli.analysis_options import categories_option
from annolab.cli.completion import FILE, ROUNDS
from annolab.cli.reading_options import ReadingCommand, new_reviewer_option, reading_options
from annolab.cli.shared import (
    F,
    csv_option,
    db_option,
    json_option,
    project,
    run,
    show,
    stack,
    working,
)
from annolab.core.errors import AnnolabError
from annolab.core.options.reading import FieldKeywords, ReadingKeywords

_ONLY_FOR_FILES = ReadingKeywords.__annotations__.keys() - FieldKeywords.__annotations__.keys()


def intake_options(command: F) -> F:
    """Add the options that say how labels meet those already stored."""
    flags = {
        "--dry-run": "Show the receipt, and store nothing.",
        "--correction": "The changes mend mistakes, so they count; a blank withdraws its label.",
        "--blind": "Labels with no clear time came before the ruling or close, so they count.",
        "--late": "Such labels came after it, so they count only with --revised.",
        "--new-only": "The file is a running total: earlier rounds keep their objects.",
        "--repeat": "Objects of an earlier round were labelled again.",
        "--update-text": "Accept new text for an id that is already stored.",
    }
    return stack(
        click.option(
            "--round",
            metavar="NAME",
            shell_complete=ROUNDS,
            help="The round, unless the labels name their own.",
        ),
        click.option("--codebook", metavar="VERSION", help="For a new round.  [default: newest]"),
        categories_option,
        *(click.option(name, is_flag=True, help=text) for name, text in flags.items()),
        new_reviewer_option,
    )(command)


def server_options(*, required: bool) -> Callable[[F], F]:
    """Add the options that say which project to talk to, and how."""
    return stack(
        click.option(
            "--url", required=required, help="The address at which you open Label Studio."
        ),
        click.option("--project", type=int, required=required, help="The N in /projects/N."),
        click.option(
            "--timeout", default=60.0, metavar="SECONDS", help="For each request.  [default: 60]"
        ),
        click.option(
            "--allow-http", is_flag=True, help="Send the token unencrypted to another machine."
        ),
    )


def without_file_options(command: click.Command) -> click.Command:
    """Take away the reading options that mean nothing for a server's tasks."""
    command.params = [p for p in command.params if p.name not in _ONLY_FOR_FILES]
    return command


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """Add to a failed load's error that nothing was stored."""
    try:
        yield
    except AnnolabError as error:
        error.add_note("Nothing was imported.")
        raise


@click.command()
@db_option
@json_option
def init() -> None:
    """Create a store, annolab.toml and a starter codebook.

    \b
    Examples:
      annolab init
      annolab init --db postgresql://lead@localhost/labels
    """
    from annolab.features.loading import init

    show(init.init(project()))


@click.command(cls=ReadingCommand)
@click.argument("files", type=FILE, metavar="FILE...", nargs=-1, required=True)
@intake_options
@reading_options
@db_option
@json_option
def ingest(files: tuple[str, ...], **options: Any) -> None:
    """Load labels into a round, and print a receipt.

    FILE is a table, a labelling tool's export, a folder, or - for standard input. The store is
    created if there is none.

    \b
    Examples:
      annolab ingest week1.csv --round week-1
      annolab ingest sheet.xlsx --round-column Phase --wide "Rater*" --dry-run
    """
    from annolab.features.loading import api

    with all_or_nothing(), working("Loading labels"):
        receipt = api.ingest(project(), files, **options)
    show(receipt)


@click.command()
@db_option
@json_option
@csv_option
def batches() -> None:
    """List what was loaded.

    \b
    Example:
      annolab batches
    """
    from annolab.features.loading import api

    show(api.batches(project()))


@click.command()
@click.argument("batch", type=int)
@click.option(
    "--correction", is_flag=True, help="Later edits of its labels mend mistakes, so they count."
)
@db_option
@json_option
def undo(**options: Any) -> None:
    """Withdraw one batch; nothing is deleted.

    The labels, rulings and texts that came only in its files no longer count.

    \b
    Example:
      annolab undo 3
    """
    from annolab.features.loading import api

    run("Undoing the batch", api.undo, **options)


@click.group()
@db_option
def pull() -> None:
    """Load labels from a labelling tool's server.

    \b
    Example:
      annolab pull label-studio --url http://localhost:8080 --project 3 --round week-1
    """


@without_file_options
@pull.command("label-studio", cls=ReadingCommand)
@server_options(required=True)
@intake_options
@reading_options
@db_option
@json_option
def label_studio(**options: Any) -> None:
    """Load a Label Studio project into a round.

    The token, personal or legacy, is read from LABEL_STUDIO_API_KEY and never stored. Options
    that name a column take a field of the tasks' data, such as data.item_id.

    \b
    Example:
      annolab pull label-studio --url http://localhost:8080 --project 3 --round week-1
    """
    from annolab.features.loading import api

    with all_or_nothing(), working("Reading the project"):
        receipt = api.pull_label_studio(project(), **options)
    show(receipt)
