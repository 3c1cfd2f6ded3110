"""The commands that look after the store."""

import click

from annolab.cli.completion import FILE
from annolab.cli.shared import db_option, json_option, output_option, project, show, working


@click.group()
@db_option
def db() -> None:
    """Upgrade, back up or move the store.

    \b
    Example:
      annolab db backup
    """


@db.command()
@db_option
@json_option
def upgrade() -> None:
    """Bring an older store up to date.

    Any command does this when it has to. A SQLite file is backed up first.

    \b
    Example:
      annolab db upgrade
    """
    with working("Upgrading the store"):
        result = project().db_upgrade()
    show(result)


@db.command()
@click.argument("file", type=FILE, required=False)
@output_option("FILE", "The same as FILE.", required=False)
@db_option
@json_option
def backup(file: str | None, output: str | None) -> None:
    """Save the store to a new SQLite file, even while in use.

    \b
    Example:
      annolab db backup before-week-4.db
    """
    if file and output:
        raise click.UsageError("Name the backup once: as FILE, or with -o.")
    with working("Backing up"):
        result = project().db_backup(file or output)
    show(result)


@db.command()
@click.argument("url", type=FILE, metavar="STORE")
@db_option
@json_option
def copy(url: str) -> None:
    """Copy the store to a new file or an empty Postgres database.

    \b
    Example:
      annolab db copy postgresql://lead@localhost/labels
    """
    with working("Copying the store"):
        result = project().db_copy(url)
    show(result)
