"""The commands that look after rounds, reviewers and the store."""

from typing import Any

import click

from annolab.cli.completion import FILE, REVIEWERS, ROUNDS
from annolab.cli.shared import (
    csv_option,
    db_option,
    json_option,
    output_option,
    project,
    round_argument,
    run,
    show,
)


@click.group("round")
@db_option
def round_group() -> None:
    """See who owes labels; close, move or rename a round.

    \b
    Example:
      annolab round status week-2
    """


@round_group.command()
@round_argument
@click.option(
    "--reviewer",
    metavar="NAME",
    shell_complete=REVIEWERS,
    help="List every object that this person owes.",
)
@db_option
@json_option
@csv_option
def status(**options: Any) -> None:
    """Show who still owes labels; by default in the latest round.

    \b
    Example:
      annolab round status week-2 --reviewer ana
    """
    from annolab.features.admin.status import round_status

    run("Counting labels", round_status, **options)


@round_group.command()
@click.argument("name", shell_complete=ROUNDS)
@db_option
@json_option
def close(name: str) -> None:
    """Close a round: labels made from now on are late.

    \b
    Example:
      annolab round close week-2
    """
    from annolab.features.admin.rounds import round_close

    show(round_close(project(), name))


@round_group.command()
@click.argument("name", shell_complete=ROUNDS)
@db_option
@json_option
def reopen(name: str) -> None:
    """Let new labels count in a round again.

    \b
    Example:
      annolab round reopen week-2
    """
    from annolab.features.admin.rounds import round_reopen

    show(round_reopen(project(), name))


@round_group.command()
@click.argument("name", shell_complete=ROUNDS)
@click.option(
    "--before", metavar="ROUND", shell_complete=ROUNDS, help="Put it just before this round."
)
@click.option(
    "--after", metavar="ROUND", shell_complete=ROUNDS, help="Put it just after this round."
)
@click.option("--to", type=int, metavar="N", help="Put it in this place; 1 is the first.")
@db_option
@json_option
def move(name: str, **place: Any) -> None:
    """Correct the order of the rounds.

    \b
    Example:
      annolab round move pilot --before week-1
    """
    from annolab.features.admin.rounds import round_move

    show(round_move(project(), name, **place))


@round_group.command("rename")
@click.argument("name", shell_complete=ROUNDS)
@click.argument("new_name")
@db_option
@json_option
def rename_round(name: str, new_name: str) -> None:
    """Give a round another name; the old one still finds it.

    \b
    Example:
      annolab round rename test pilot
    """
    from annolab.features.admin.rounds import round_rename

    show(round_rename(project(), name, new_name))


@click.group()
@db_option
def reviewer() -> None:
    """Rename a reviewer, or merge and unmerge two names.

    \b
    Example:
      annolab reviewer merge ben@example.com ben
    """


@reviewer.command("rename")
@click.argument("old", shell_complete=REVIEWERS)
@click.argument("new")
@db_option
@json_option
def rename_reviewer(old: str, new: str) -> None:
    """Give a reviewer another name, in later files too.

    \b
    Example:
      annolab reviewer rename 7 ana
    """
    from annolab.features.admin.reviewers import reviewer_rename

    show(reviewer_rename(project(), old, new))


@reviewer.command()
@click.argument("old", shell_complete=REVIEWERS)
@click.argument("new")
@click.option("--force", is_flag=True, help="Merge them even if they gave different answers.")
@db_option
@json_option
def merge(old: str, new: str, force: bool) -> None:
    """Count OLD's labels as NEW's, in later files too.

    To reverse it, unmerge OLD.

    \b
    Example:
      annolab reviewer merge ben@example.com ben
    """
    from annolab.features.admin.reviewers import reviewer_merge

    run("Comparing their labels", reviewer_merge, old, new, force=force)


@reviewer.command()
@click.argument("old")
@db_option
@json_option
def unmerge(old: str) -> None:
    """Give OLD their own labels again.

    It reverses a merge, or an --alias.

    \b
    Example:
      annolab reviewer unmerge ben@example.com
    """
    from annolab.features.admin.reviewers import reviewer_unmerge

    run("Parting their labels", reviewer_unmerge, old)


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
    from annolab.features.admin.database import db_upgrade

    run("Upgrading the store", db_upgrade)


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
    from annolab.features.admin.database import db_backup

    if file and output:
        raise click.UsageError("Name the backup once: as FILE, or with -o.")
    run("Backing up", db_backup, file or output)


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
    from annolab.features.admin.database import db_copy

    run("Copying the store", db_copy, url)


@click.command()
@click.option(
    "--reviewer", metavar="NAME", shell_complete=REVIEWERS, help="Give this person a pseudonym."
)
@click.option("--object", metavar="ID", help="Remove this object's text and fields.")
@click.option(
    "--round", metavar="NAME", shell_complete=ROUNDS, help="The object's, if ids start again."
)
@click.option("--keep", metavar="WORD", multiple=True, help="A word that only looks like the name.")
@click.option("--yes", is_flag=True, help="Erase it, which cannot be taken back.")
@db_option
@json_option
def erase(**options: Any) -> None:
    """Remove a person's name or an object's content for good.

    No figure changes. Without --yes, shows what would be erased and exits with 1.

    \b
    Examples:
      annolab erase --reviewer "Ana Silva"
      annolab erase --object essay-17 --yes
    """
    from annolab.features.admin import erase

    result = run("Searching the store", erase.erase, **options)
    if not result.done:
        click.get_current_context().exit(1)
