"""The commands that start a project, load labels and take a load back."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from annolab.cli.analysis_options import categories_option
from annolab.cli.completion import FILE, ROUNDS
from annolab.cli.reading import ReadingCommand, new_reviewer_option, reading_options
from annolab.cli.shared import (
    F,
    csv_option,
    db_option,
    json_option,
    project,
    show,
    stack,
    workflow,
    working,
)
from annolab.errors import AnnolabError


def intake_options(command: F) -> F:
    """Add the options that say how labels meet those already stored."""
    flags = {
        "--dry-run": "Show the receipt, and store nothing.",
        "--correction": "The changes mend mistakes, so they count; a blank withdraws its label.",
        "--blind": "Labels whose time cannot tell were made before the ruling or the close.",
        "--late": "They were made after it.",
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


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """Assure the user that a load that failed left no trace."""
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
    show(project().init())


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
      annolab ingest sheet.xlsx --round-column Phase --wide 'Rater*' --dry-run
    """
    from annolab.api.loading import Loading

    with all_or_nothing(), working("Loading labels"):
        receipt = workflow(Loading).ingest(files, **options)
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
    show(project().batches())


@click.command()
@click.argument("batch", type=int)
@click.option(
    "--correction", is_flag=True, help="Later edits of its labels mend mistakes, and become blind."
)
@db_option
@json_option
def undo(batch: int, correction: bool) -> None:
    """Withdraw one batch; nothing is deleted.

    The labels, rulings and texts that came only in its files no longer count.

    \b
    Example:
      annolab undo 3
    """
    with working("Undoing the batch"):
        result = project().undo(batch, correction=correction)
    show(result)
